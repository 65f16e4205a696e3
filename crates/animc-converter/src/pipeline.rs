//! Read, transform, write.

use std::path::PathBuf;

use animc_core::{Diagnostic, Result, Validated};
use animc_files::Written;
use animc_transform::retarget::Report;
use animc_transform::{Source, Transforms};

use crate::{Destination, Input, ReadLog, ReadOptions, WriteOptions, targets};

/// An input as it was read.
#[derive(Clone, Debug)]
pub struct Document {
    pub source: Source,
    pub warnings: Vec<Diagnostic>,
    /// The input and every other file that was read.
    pub files: Vec<PathBuf>,
}

/// An input after its transforms.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub asset: Validated,
    pub retarget: Option<Report>,
    pub warnings: Vec<Diagnostic>,
    /// The input and every other file that was read.
    pub files: Vec<PathBuf>,
}

/// Reads an input of any format and checks its invariants.
pub fn read(input: &Input, options: &ReadOptions) -> Result<Document> {
    let mut log = ReadLog { warnings: Vec::new(), files: vec![input.path.clone()] };
    let locate = |diagnostic: Diagnostic| diagnostic.in_file(&input.path);
    let source = (input.format.read)(input, options, &mut log).map_err(locate)?;
    Ok(Document { source, warnings: log.warnings.into_iter().map(locate).collect(), files: log.files })
}

/// Reads an input and transforms it.
pub fn load(input: &Input, options: &ReadOptions, transforms: &Transforms) -> Result<Loaded> {
    // A retarget needs the source's shape, even for an output that holds none.
    let options = ReadOptions { model: options.model || transforms.rig.is_some(), ..options.clone() };
    let Document { source, mut warnings, files } = read(input, &options)?;
    let locate = |diagnostic: Diagnostic| diagnostic.in_file(&input.path);
    let (asset, retarget) = transforms.run(source, &mut warnings).map_err(locate)?;
    Ok(Loaded { asset, retarget, warnings: warnings.into_iter().map(locate).collect(), files })
}

/// Turns an asset into files in memory, inside the tolerance.
pub fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    let write = if options.targets.is_empty() { options.format.row().write } else { targets::write };
    write(asset, options, destination)?.within_tolerance()
}
