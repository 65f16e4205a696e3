//! Read, transform, write.

use std::path::PathBuf;

use animc_core::{Diagnostic, Result, Validated};
use animc_files::{Written, read_file};
use animc_transform::edits::size_warning;
use animc_transform::{Facing, Report, Source, Transforms, textures};

use crate::{Destination, EulerClips, FileKeys, Input, OutputFormat, ReadLog, ReadOptions, WriteOptions, targets};

/// An input as it was read.
#[derive(Clone, Debug)]
pub struct Document {
    pub source: Source,
    pub warnings: Vec<Diagnostic>,
    /// The input and every other file that was read.
    pub files: Vec<PathBuf>,
    pub euler: EulerClips,
    pub keys: FileKeys,
}

/// An input after its transforms.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub asset: Validated,
    pub report: Report,
    pub warnings: Vec<Diagnostic>,
    /// The input and every other file that was read.
    pub files: Vec<PathBuf>,
    pub euler: EulerClips,
}

/// Reads an input of any format and checks its invariants.
pub fn read(input: &Input, options: &ReadOptions) -> Result<Document> {
    let mut log = ReadLog { files: vec![input.path.clone()], ..ReadLog::default() };
    let locate = |diagnostic: Diagnostic| diagnostic.in_file(&input.path);
    let mut source = (input.format.read)(input, options, &mut log).map_err(locate)?;
    // A pack's reader takes the texture itself, since it lays the UVs out for it.
    if let Some(path) = options.texture.as_ref().filter(|_| !input.format.is_bedrock()) {
        log.files.push(path.clone());
        let warning = textures::replace(&mut source, &path.to_string_lossy(), read_file(path)?);
        log.warnings.extend(warning.map_err(|error| error.in_file(path))?);
    }
    Ok(Document {
        source,
        warnings: log.warnings.into_iter().map(locate).collect(),
        files: log.files,
        euler: log.euler,
        keys: log.keys,
    })
}

/// Reads an input and transforms it.
pub fn load(input: &Input, options: &ReadOptions, transforms: &Transforms) -> Result<Loaded> {
    // A retarget needs the source's shape, even for an output that holds none.
    let options = ReadOptions { model: options.model || transforms.rig.is_some(), ..options.clone() };
    let Document { mut source, mut warnings, files, mut euler, .. } = read(input, &options)?;
    let locate = |diagnostic: Diagnostic| diagnostic.in_file(&input.path);
    if let Some(target) = &transforms.rig {
        source = crate::motion_file::prepare(source, target, &mut warnings).map_err(locate)?;
    }
    let nodes = source.asset.rig.nodes.len();
    let (asset, report) = transforms.apply(source, &mut warnings).map_err(locate)?;
    // The angles hold for as long as the nodes keep their places in the rig and their axes.
    if transforms.rig.is_some() || transforms.edits.facing != Facing::PosZ || asset.rig.nodes.len() != nodes {
        euler.clear();
    }
    Ok(Loaded { asset, report, warnings: warnings.into_iter().map(locate).collect(), files, euler })
}

/// Narrows the transforms to the cubes that an output can draw.
///
/// # Errors
/// If they ask for a look that it cannot.
pub fn drawable(transforms: &Transforms, options: &WriteOptions, destination: &Destination) -> Result<Transforms> {
    let mut transforms = transforms.clone();
    if options.format == OutputFormat::Datapack {
        transforms.cubes =
            animc_datapack::drawable(&options.datapack, destination.existing.as_deref(), transforms.cubes)?;
    }
    Ok(transforms)
}

/// Turns an asset into files in memory, inside the tolerance.
pub fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    let write = if targets::are_needed(options, destination) { targets::write } else { options.format.row().write };
    let mut written = write(asset, options, destination)?;
    if !matches!(options.format, OutputFormat::Animc | OutputFormat::Glb) {
        written.warnings.extend(size_warning(asset));
    }
    written.within_tolerance()
}
