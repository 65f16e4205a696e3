//! The flags for reading and editing an input.

use std::path::{Path, PathBuf};

use animc_converter::{BedrockOptions, BvhOptions, Input, Loaded, ReadOptions, Unit, Up};
use animc_core::{Length, Result};
use animc_files::Pattern;
use animc_transform::{Edits, Facing, Transforms};

use super::LookArgs;
use super::bedrock_read::BedrockReadArgs;
use super::blender::BlenderArgs;
use crate::report::Reporter;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Inputs")]
pub struct ReadArgs {
    /// Follow the paths in a glTF or an FBX, and the links in a pack, that lead out of its folder
    #[arg(long)]
    pub allow_outside: bool,

    /// An image for the input's UVs, in place of its own
    #[arg(long, value_name = "FILE")]
    texture: Option<PathBuf>,

    /// A BVH file's unit of length: mm, cm, in, cmu, dm, m or a length [default: guessed from its skeleton]
    #[arg(long)]
    unit: Option<Unit>,

    /// The axis that points up in a BVH file, like y or z [default: guessed from its skeleton]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    up: Option<Up>,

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
            texture: self.texture.clone(),
            blend,
            bedrock: BedrockOptions { allow_outside: self.allow_outside, ..bedrock },
            bvh: BvhOptions { unit: self.unit, up: self.up },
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
    pub facing: Option<Facing>,

    /// Scale the model to this height, like 2m or 32px
    #[arg(long, value_name = "LEN", conflicts_with = "scale")]
    height: Option<Length>,

    /// Stand the model on the origin
    #[arg(long)]
    ground: bool,

    #[command(flatten)]
    look: LookArgs,
}

impl EditArgs {
    /// Whether they depend on the size of the model.
    pub fn needs_model(&self) -> bool {
        self.height.is_some() || self.ground
    }

    pub fn transforms(&self) -> Transforms {
        let Self { scale, height, ground, .. } = *self;
        let edits = Edits {
            clips: self.clips.clone(),
            scale,
            facing: self.facing.unwrap_or_default(),
            height,
            ground,
            ..Edits::default()
        };
        Transforms { edits, cubes: self.look.options(), ..Transforms::default() }
    }
}
