//! Groups of flags that several commands share, each resolved once into the libraries' options.

pub mod bedrock_read;
pub mod bedrock_write;
pub mod blender;
pub mod datapack;
mod kind;
mod look;
mod overwrite;
mod read;
mod rig;
mod write;

pub use kind::KindArgs;
pub use look::LookArgs;
pub use overwrite::{ForceArgs, OverwriteArgs};
pub use read::{EditArgs, ReadArgs};
pub use rig::RigArgs;
pub use write::{AnimcArgs, WriteArgs};

/// The parser of every flag that takes a plain number.
pub fn number(text: &str) -> Result<f64, &'static str> {
    let refusal = if text.contains(',') { "write decimals with a point, not a comma" } else { "give a finite number" };
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or(refusal)
}
