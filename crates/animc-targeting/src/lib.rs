//! Molang that ties a bone to a point of the world, written for one rig and played before it is handed out.
//!
//! A script must know how the bone's parents are posed. For a client entity it reads that pose from the game: in a
//! channel, `this` is the sum of all that has played before, whatever the weights, clocks and fades were. Such a
//! script is up to four animations, of which only those that are needed are written:
//!
//! | animation | place in `animate` | job |
//! |---|---|---|
//! | `NAME_rest` | first | keeps `this` before anything has played, since sources differ on what it starts as |
//! | `NAME_read` | after the entity's own | keeps `this` of each component that some clip moves: a *probe* |
//! | `NAME_solve` | next | works out the result from the probes; it moves nothing |
//! | `NAME` | next | writes the result, less `this` |
//!
//! All that needs no probe runs in `pre_animation`. A bare geometry has no entity to read, so there the script repeats
//! the keys of the clips that the request names.
//!
//! [`Subject`] is the geometry and its entity. [`Installer`] writes scripts for it, puts them into its packs, and plays
//! the result; [`generate`] does the same and changes no pack.

mod aim;
mod assemble;
mod bones;
mod builder;
mod clip;
mod code;
mod compile;
mod formula;
mod ik;
mod install;
mod line;
mod locate;
mod playlist;
mod record;
mod request;
mod script;
mod server;
mod subject;
mod term;
#[cfg(test)]
mod tests;
mod texel;
mod variants;
mod verify;

pub use bones::Bones;
pub use formula::{Direction, Formula, Limit, Point, Pole, split_at_top_level_commas};
pub use install::{Installer, generate};
pub use record::file_name as record_name;
pub use request::{Feed, Goal, Request};
pub use script::{MaxError, Script, ScriptAnimation, document};
pub use subject::Subject;
