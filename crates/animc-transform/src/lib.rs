//! From an asset to an asset. Internal to animc: it may change freely.
//!
//! Each transform is one function that takes its options and reports what it changed or lost:
//! [`cubes::from_meshes`], [`edits::edit`] and [`retarget::retarget`]. [`Transforms`] runs them in their order.

pub mod camera_path;
pub mod cubes;
pub mod edits;
pub mod mesh;
mod pipeline;
pub mod retarget;
mod source;
pub mod textures;

pub use edits::{ClipEdit, Edits, Facing};
pub use pipeline::{Report, Transforms};
pub use source::Source;
