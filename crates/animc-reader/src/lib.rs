//! What the readers of all formats share. Internal to animc: it may change freely.

mod linked_files;

use std::collections::BTreeMap;
use std::path::PathBuf;

use animc_core::Diagnostic;
pub use animc_transform::Source;
pub use linked_files::LinkedFiles;

/// What a reader has to tell besides the asset.
#[derive(Clone, Debug, Default)]
pub struct ReadLog {
    /// Whatever was dropped or changed. One that names no file gets the input's name.
    pub warnings: Vec<Diagnostic>,
    /// The other files that were read, such as buffers and images. They are watched, and never overwritten.
    pub files: Vec<PathBuf>,
    pub euler: EulerClips,
    /// For the clips whose curves were baked, and so have other keys than the file.
    pub keys: FileKeys,
}

/// By a clip's name: the rotations that the input itself plays as Euler angles, which quaternions only come near.
pub type EulerClips = BTreeMap<String, animc_core::measure::EulerTracks>;

/// By a clip's name, and then by node: the times of the keys that the file holds.
pub type FileKeys = BTreeMap<String, BTreeMap<usize, Vec<f64>>>;
