//! Changes that a user asks for on the way from an input to an output.

mod asset;
mod clip;

pub use asset::{Edits, Facing, edit, size_warning};
pub(crate) use asset::{height_factor, place, select_clips, stand, strip_root_motion};
pub use clip::ClipEdit;
