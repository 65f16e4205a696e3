//! Readers into the model and writers out of it, one module for each format. Internal to animc: it may change freely.
//!
//! Every command takes one path: [`Input::open`] recognises a file, [`read`] loads it, [`Edits`] change it, and
//! [`write`] turns it into files in memory. Nothing here writes an output to disk.

pub mod animc;
pub mod bedrock_read;
pub mod bedrock_write;
pub mod blend;
mod capped;
pub mod datapack;
pub mod diff;
pub mod dump;
mod edit;
pub mod gltf;
mod input;
mod json;
pub mod mesh;
mod naming;
mod output;
mod parts;
mod read;
mod write;

pub use edit::{Edits, Facing, Pattern};
pub use input::{
    Format, Input, MAX_INPUT_BYTES, files_under, find_inputs, has_extension, is_hidden, is_pack, read_file,
};
pub(crate) use naming::naming;
pub use output::{Accuracy, Content, Folder, Written};
pub use parts::{Part, parts};
pub use read::{Loaded, ReadLog, ReadOptions, read};
pub use write::{Destination, Target, WriteOptions, write};
