//! The flags for reading and editing an input.

use std::path::Path;

use animc_converter::{BedrockOptions, Input, Loaded, ReadOptions};
use animc_core::Result;
use animc_files::Pattern;
use animc_transform::{Edits, Facing};

use super::bedrock_read::BedrockReadArgs;
use super::blender::BlenderArgs;
use crate::report::Reporter;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct ReadArgs {
    /// Follow the paths in a glTF, and the links in a pack, that lead out of its folder
    #[arg(long)]
    pub allow_outside: bool,

    #[command(flatten)]
    blender: BlenderArgs,

    #[command(flatten)]
    bedrock: BedrockReadArgs,
}

impl ReadArgs {
    /// `model` says whether the boxes and their texture are wanted.
    pub fn options(&self, model: bool) -> Result<ReadOptions> {
        let (blend, bedrock) = (self.blender.options()?, self.bedrock.options()?);
        Ok(ReadOptions {
            model,
            allow_outside: self.allow_outside,
            blend,
            bedrock: BedrockOptions { allow_outside: self.allow_outside, ..bedrock },
        })
    }

    /// Reads one input of any format, and prints its warnings.
    pub fn load(&self, path: &Path, model: bool, reporter: &Reporter) -> Result<Loaded> {
        let loaded = animc_converter::load(&Input::open(path)?, &self.options(model)?, &Default::default())?;
        reporter.warn_all(&loaded.warnings);
        Ok(loaded)
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Edits")]
pub struct EditArgs {
    /// Keep only the clips whose name matches; * and ? are wildcards (repeatable)
    #[arg(long = "clip", value_name = "GLOB")]
    clips: Vec<Pattern>,

    /// Multiply every length by F
    #[arg(long, value_name = "F", allow_negative_numbers = true, value_parser = super::number)]
    scale: Option<f64>,

    /// The way that the source's front points, to be turned to +z; Blender's -Y is +z
    #[arg(long, value_name = "+z|-z|+x|-x", allow_hyphen_values = true)]
    facing: Option<Facing>,
}

impl EditArgs {
    pub fn edits(&self) -> Edits {
        Edits {
            clips: self.clips.clone(),
            scale: self.scale,
            facing: self.facing.unwrap_or_default(),
            ..Edits::default()
        }
    }
}
