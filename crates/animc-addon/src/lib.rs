//! What animc authors for Bedrock, and for Java Edition mods. Internal to animc: it may change freely.
//!
//! The stages can be called apart: a [`Skeleton`] maps nodes to bones, [`Skeleton::animate`] turns clips into keys, an
//! [`Addon`] gathers the definitions, and [`Packs`] holds its files, merged into a pack that exists or zipped.

mod addon;
mod animation;
mod camera;
mod events;
mod export;
mod manifest;
mod merge;
mod mods;
mod options;
mod packs;
mod skeleton;
pub mod switching;

pub use addon::{Addon, Entity};
pub use animc_compactor::bedrock::{Animated, Mixing};
pub use export::{Packaging, export};
pub use mods::Profile;
pub use options::{Hook, Options};
pub use packs::Packs;
pub use skeleton::{GivenRig, Precision, Skeleton};
