//! Changes that a user asks for on the way from an input to an output.

mod asset;
mod clip;

pub use asset::{Edits, Facing, edit};
pub use clip::ClipEdit;
