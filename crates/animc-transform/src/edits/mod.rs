//! Changes that a user asks for on the way from an input to an output.

mod asset;
mod clip;

pub use asset::{Edits, Facing, edit};
pub(crate) use asset::{place, strip_root_motion};
pub use clip::ClipEdit;
