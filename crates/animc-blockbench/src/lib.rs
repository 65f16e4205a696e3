//! Blockbench projects (`.bbmodel`, and Animated Java's `.ajblueprint`), in and out. Internal to animc: it may change
//! freely.
//!
//! Blockbench poses groups as Bedrock poses bones, so a [`Project`] is a skeleton and animations for the player of
//! `animc-bedrock`, whose `space` module names the spaces. A project's geometry is in *model* space.

mod read;
mod write;

pub use read::{Animation, IkChains, Project, ReadOptions};
pub use write::{is_own_project, write};
