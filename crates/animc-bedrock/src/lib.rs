//! Bedrock's pack files, spaces, player and targeting scripts. Internal to animc: it may change freely.

pub mod files;
pub mod json;
pub mod names;
pub mod pack;
pub mod player;
pub mod script;
mod skeleton;
pub mod space;
pub mod targeting;

pub use pack::{Library, Pack};
pub use skeleton::{Joint, Offsets, Skeleton};
