//! Finds the inputs in a folder.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use animc_files::{files_under, has_extension, is_hidden};

use crate::detect::READABLE;
use crate::formats::INPUTS;
use crate::{Family, Format, Input};

/// Whether `folder` is the top of a Bedrock pack or a data pack.
pub fn is_pack(folder: &Path) -> bool {
    folder.join("pack.mcmeta").is_file() || format_of(&folder.join("manifest.json")).is_some_and(Format::is_bedrock)
}

/// The inputs that `path` stands for: itself if it is a file or holds one Bedrock pack, else the files and packs in it.
pub fn find_inputs(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() || is_pack(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut packs = Vec::new();
    let files = files_under(path, |entry| {
        let pack = !is_hidden(entry) && is_pack(entry);
        if pack && ["models", "entity", "attachables"].iter().any(|name| entry.join(name).is_dir()) {
            packs.push(entry.to_owned());
        }
        !pack && !is_hidden(entry)
    })?;
    let (mut inputs, mut loose_bedrock) = (Vec::new(), false);
    for file in files.into_iter().filter(|file| file.is_file()) {
        let named = INPUTS.iter().any(|format| format.names(&file));
        let format = if !named && has_extension(&file, &["json"]) { format_of(&file) } else { None };
        loose_bedrock |= format.is_some_and(Format::is_bedrock);
        if named || format.is_some_and(|format| format.family == Family::Source) {
            inputs.push(file);
        }
    }
    if inputs.is_empty() && packs.len() < 2 {
        let nothing = Diagnostic::new("the folder holds nothing that animc reads").with_cure(READABLE);
        return if loose_bedrock || !packs.is_empty() { Ok(vec![path.to_owned()]) } else { Err(nothing.in_file(path)) };
    }
    inputs.extend(packs);
    inputs.sort();
    Ok(inputs)
}

fn format_of(file: &Path) -> Option<&'static Format> {
    file.is_file().then(|| Input::open(file).ok()).flatten().map(|input| input.format)
}
