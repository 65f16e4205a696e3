//! Groups of flags that several commands share, each resolved once into the libraries' options.

pub mod bedrock_read;
pub mod bedrock_write;
pub mod blender;
pub mod datapack;
mod read;
pub mod target;
mod write;

pub use read::{EditArgs, ReadArgs};
pub use write::{AnimcArgs, WriteArgs};
