//! Readers into the model and writers out of it, one module for each format. Internal to animc: it may change freely.
//!
//! Every command takes one path: [`Input::open`] recognises a file, [`load`] reads and transforms it, and [`write`]
//! turns it into files in memory. Nothing here writes an output to disk.

mod compact;
mod deploy;
mod detect;
pub mod diff;
mod find;
pub mod formats;
mod input;
mod join;
pub mod motion_file;
mod own_output;
mod pipeline;
mod read_options;
mod reference_pose;
pub mod rig;
mod sizes;
mod targets;
mod write_options;

pub use animc_files::Destination;
pub use animc_reader::{EulerClips, FileKeys, ReadLog};
pub use compact::{compact, is_worth_compacting};
pub use deploy::{check_deployable, write_and_deploy};
pub use find::{find_inputs, is_pack};
pub use input::{Family, Format, Input};
pub use join::load_joined;
pub use own_output::is_own_output;
pub use pipeline::{Document, Loaded, drawable, load, read, write};
pub use read_options::{BedrockOptions, BlendOptions, BvhOptions, ClipsFrom, ReadOptions, Unit, Up};
pub use sizes::{SizeShare, size_shares};
pub use write_options::{AnimcOptions, OutputFormat, WriteOptions};
