//! What animc authors for Bedrock, and for Java Edition mods. Internal to animc: it may change freely.
//!
//! The stages can be called apart: a [`Skeleton`] maps nodes to bones, [`Skeleton::animate`] turns clips into keys, an
//! [`Addon`] gathers the definitions, and a [`PackBuilder`] puts each into a pack, new or not. [`Export`] does it all.

mod addon;
mod animation;
mod archive;
mod builder;
mod camera;
mod companion;
mod conversion;
pub mod copy;
mod deploy;
pub mod emote;
mod emotecraft;
mod events;
mod export;
mod game;
mod installed;
pub mod item;
mod materials;
mod mods;
mod options;
mod packs;
mod skeleton;
mod switching;
mod versions;

pub use addon::Addon;
pub use animc_compactor::bedrock::{Animated, Mixing};
pub use archive::{is_own_archive, zip_copy};
pub use builder::{Kind, PackBuilder, PackVersion, SUBFOLDER};
pub use conversion::dropped_tracks;
pub use deploy::{Deployed, Deployment};
pub use export::{Export, Packaging};
pub use game::Game;
pub use options::{Options, Profile};
pub use packs::Packs;
pub use skeleton::{GivenRig, Precision, Skeleton, player_geometry};
pub use versions::raise_versions;
