//! `animc.toml` and the build, and the mixes of `animc blend`. Internal to animc: it may change freely.
//!
//! [`Project::open`] reads the file, a [`Loader`] turns its entities into assets and graphs, and [`build`] makes the
//! outputs in memory and verifies them against the mixer. Nothing here writes to disk.

mod animc;
mod bedrock;
pub mod blend;
mod build;
mod cache;
pub mod checks;
pub mod config;
mod entity;
mod kinds;
mod output;
mod setup;
mod trace;
mod verifier;

pub use bedrock::{PLAYER_SCRIPTS, layers_json};
pub use build::{Build, BuildOptions, build};
pub use config::Project;
pub use entity::{Entity, Loader};
pub use kinds::{KindReport, Plan};
pub use output::{Output, Report, packs_of};
pub use setup::{Converted, Setup};
pub use trace::trace;
pub use verifier::{MixError, Mixture};
