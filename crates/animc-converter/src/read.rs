//! From any input to the model.

use std::path::PathBuf;

use animc_core::{Diagnostic, Result, Validated};

use crate::{Format, Input, animc, bedrock_read, blend, dump, gltf};

/// How inputs are read.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Whether to load the boxes and their texture, which takes time that most conversions to `.animc` can save.
    pub model: bool,
    /// Whether a URI inside an input may name a file outside that input's folder.
    pub allow_outside: bool,
    pub blend: blend::Options,
    pub bedrock: bedrock_read::Options,
}

/// What a reader has to tell besides the asset.
#[derive(Clone, Debug, Default)]
pub struct ReadLog {
    /// Whatever was dropped or changed. One that names no file gets the input's name.
    pub warnings: Vec<Diagnostic>,
    /// The other files that were read, such as buffers and images. They are watched, and never overwritten.
    pub files: Vec<PathBuf>,
}

/// An input in the model.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub asset: Validated,
    pub warnings: Vec<Diagnostic>,
    /// The input and every other file that was read.
    pub files: Vec<PathBuf>,
}

/// Reads an input of any format and checks its invariants.
pub fn read(input: &Input, options: &ReadOptions) -> Result<Loaded> {
    let mut log = ReadLog { warnings: Vec::new(), files: vec![input.path.clone()] };
    let reader = match input.format {
        Format::Animc => animc::read,
        Format::Gltf => gltf::read,
        Format::Dump => dump::read,
        Format::Blend => blend::read,
        Format::BedrockJson | Format::BedrockFolder | Format::BedrockArchive => bedrock_read::read,
    };
    let locate = |diagnostic: Diagnostic| diagnostic.in_file(&input.path);
    let asset = reader(input, options, &mut log).and_then(|asset| asset.validate()).map_err(locate)?;
    Ok(Loaded { asset, warnings: log.warnings.into_iter().map(locate).collect(), files: log.files })
}
