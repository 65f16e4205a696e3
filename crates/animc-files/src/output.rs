//! Outputs as files in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use animc_core::measure::MaxError;
use animc_core::{Asset, Diagnostic, Length, Result};
use serde_json::{Map, Value};

/// Changes to a folder. Whatever else it holds stays. Names are relative paths, with `/` between their parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folder {
    pub files: BTreeMap<String, Vec<u8>>,
    /// Files that an earlier run wrote and this one does not.
    pub removed: Vec<String>,
    /// The files where these changes would destroy what someone else made. While there is one, nothing is written.
    pub conflicts: BTreeSet<String>,
}

impl From<BTreeMap<String, Vec<u8>>> for Folder {
    fn from(files: BTreeMap<String, Vec<u8>>) -> Self {
        Self { files, ..Self::default() }
    }
}

/// One output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    File(Vec<u8>),
    Folder(Folder),
}

impl Content {
    /// The size of all its files.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::File(bytes) => bytes.len() as u64,
            Self::Folder(folder) => folder.files.values().map(|bytes| bytes.len() as u64).sum(),
        }
    }
}

/// The worst error of a playback, by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Accuracy {
    /// In the unit of the tolerance.
    pub error: Length,
    pub tolerance: Length,
    pub clip: String,
    pub node: String,
    /// In seconds on the source clip's clock.
    pub time: f64,
}

impl Accuracy {
    /// Names the clip and the node that `worst` points at in `source`.
    pub fn new(source: &Asset, worst: MaxError, tolerance: Length) -> Self {
        let (clip, node) = (source.clip_label(worst.clip), source.rig.label(worst.node));
        Self { error: tolerance.same_unit(worst.error), tolerance, clip, node, time: worst.time }
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "worst {}", self.error)?;
        if self.error.metres() > 0.0 {
            write!(f, " ({}, {}, {:.2} s)", self.node, self.clip, self.time)
        } else {
            Ok(())
        }
    }
}

/// What a writer made.
#[derive(Clone, Debug)]
pub struct Written {
    pub content: Content,
    /// Further outputs, each named by a suffix to the output's name without its extension, such as `.molang.json`.
    pub beside: Vec<(String, Content)>,
    /// Changes to a pack that belongs with the output, and where that is.
    pub companion: Option<(PathBuf, Folder)>,
    /// `None` where no motion is lost.
    pub accuracy: Option<Accuracy>,
    /// Whatever was dropped or changed.
    pub warnings: Vec<Diagnostic>,
    /// Short figures for the closing line, such as `612 keys`.
    pub summary: Vec<String>,
    /// More keys for the conversion's entry in `--json`, such as `keys` or `renames`.
    pub details: Map<String, Value>,
}

impl Written {
    /// An output with nothing to report yet.
    pub fn new(content: Content) -> Self {
        Self {
            content,
            beside: Vec::new(),
            companion: None,
            accuracy: None,
            warnings: Vec::new(),
            summary: Vec::new(),
            details: Map::new(),
        }
    }

    /// # Errors
    /// If the worst error is over the tolerance.
    pub fn within_tolerance(self) -> Result<Self> {
        match &self.accuracy {
            Some(accuracy) if accuracy.error.metres() > accuracy.tolerance.metres() => {
                let message = format!("the tolerance of {} cannot be met: {accuracy}", accuracy.tolerance);
                Err(Diagnostic::new(message).with_code("tolerance").with_cure("give a larger --tolerance"))
            }
            _ => Ok(self),
        }
    }
}
