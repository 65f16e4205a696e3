//! Bedrock's pack files, spaces and player. Internal to animc: it may change freely.

pub mod atlas;
pub mod boxes;
pub mod easing;
pub mod files;
pub mod pack;
pub mod player;
mod scale_bound;
pub mod script;
mod skeleton;
pub mod space;

pub use pack::{Library, Pack};
pub use scale_bound::largest_scale;
pub use skeleton::{Joint, Offsets, Skeleton};

/// The root node that holds what a client entity's `scale` scripts give, in an asset that was read from it.
pub const ENTITY_SCALE: &str = "entity_scale";
/// The most properties that one entity may declare.
pub const MAX_PROPERTIES: usize = 32;
/// The version of the script API that generated scripts are written for.
pub const SCRIPT_API: &str = "2.0.0";
/// The file of a behaviour pack that imports every other script.
pub const SCRIPT_ENTRY: &str = "scripts/main.js";
