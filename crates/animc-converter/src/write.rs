//! From the model to any output.

use std::path::{Path, PathBuf};

use animc_compactor::Effort;
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Diagnostic, Length, Result, Validated};

use crate::input::has_extension;
use crate::{Written, animc, bedrock_write, datapack, gltf};

/// A kind of output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    Animc,
    Glb,
    Bedrock,
    Mcaddon,
    Datapack,
}

impl Target {
    pub const ALL: [Self; 5] = [Self::Animc, Self::Glb, Self::Bedrock, Self::Mcaddon, Self::Datapack];

    /// The name that `--to` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Animc => "animc",
            Self::Glb => "glb",
            Self::Bedrock => "bedrock",
            Self::Mcaddon => "mcaddon",
            Self::Datapack => "datapack",
        }
    }

    /// The extension of the output, unless it is a folder.
    pub fn extension(self) -> Option<&'static str> {
        matches!(self, Self::Animc | Self::Glb | Self::Mcaddon).then(|| self.name())
    }

    /// The kind of output that a path's extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|target| has_extension(path, target.extension().as_slice()))
    }

    pub fn default_tolerance(self) -> Length {
        match self {
            Self::Animc | Self::Glb => Length::from_mm(1.0),
            Self::Bedrock | Self::Mcaddon => Length::from_px(0.1),
            Self::Datapack => Length::from_px(0.25),
        }
    }
}

/// How outputs are written.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    pub target: Target,
    pub tolerance: Length,
    pub shell: Length,
    pub effort: Effort,
    /// `NAMESPACE:ID` as the user typed it. Without it, a writer derives one from [`Destination::stem`].
    pub name: Option<String>,
    pub animc: animc::Options,
    pub bedrock: bedrock_write::Options,
    pub datapack: datapack::Options,
}

impl WriteOptions {
    /// The defaults for a kind of output.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            tolerance: target.default_tolerance(),
            shell: DEFAULT_SHELL,
            effort: Effort::default(),
            name: None,
            animc: Default::default(),
            bedrock: Default::default(),
            datapack: Default::default(),
        }
    }

    /// Whether the output shows the model, so that the input must be read with [`crate::ReadOptions::model`].
    pub fn needs_model(&self) -> bool {
        self.target != Target::Animc || self.animc.with_model
    }
}

/// What a writer may know about where its output goes.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The input's name without its extensions, in any Unicode: `boxer` for `boxer.dump.json`.
    pub stem: String,
    /// The output, if it is a folder that exists. The writer reads it to merge its own entries into the user's files.
    pub existing: Option<PathBuf>,
}

/// Turns an asset into files in memory, inside the tolerance.
pub fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    let written = match options.target {
        Target::Animc => animc::write(asset, options),
        Target::Glb => gltf::write(asset),
        Target::Bedrock | Target::Mcaddon => bedrock_write::write(asset, options, destination),
        Target::Datapack => datapack::write(asset, options, destination),
    }?;
    match &written.accuracy {
        Some(accuracy) if accuracy.error.metres() > accuracy.tolerance.metres() => {
            let message = format!("the tolerance of {} cannot be met: {accuracy}", accuracy.tolerance);
            Err(Diagnostic::new(message).with_code("tolerance").with_cure("give a larger --tolerance"))
        }
        _ => Ok(written),
    }
}
