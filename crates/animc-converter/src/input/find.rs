//! Finds the inputs in a folder.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use walkdir::WalkDir;

use super::{Format, Input, has_extension};

/// Every file at or under `root`, by name. `enter` decides about each file and folder below it. Links to folders are
/// listed as files, not followed.
pub fn files_under(root: &Path, mut enter: impl FnMut(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || enter(entry.path())) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            super::unreadable(&path, &error.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into()))
        })?;
        if !(entry.file_type().is_dir() || entry.depth() == 0 && root.is_dir()) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Whether a file or folder is one that people do not mean when they name its folder, such as `.git` or macOS's `._a`.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

/// Whether `folder` is the top of a Bedrock pack or a data pack.
pub fn is_pack(folder: &Path) -> bool {
    folder.join("pack.mcmeta").is_file() || format_of(&folder.join("manifest.json")) == Some(Format::BedrockJson)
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
        // A file that is named like an input is one even if it is damaged, so that the damage is reported.
        let named =
            has_extension(&file, &["animc", "glb", "gltf", "blend", "mcpack", "mcaddon"]) || is_dump_name(&file);
        let format = if !named && has_extension(&file, &["json"]) { format_of(&file) } else { None };
        loose_bedrock |= format == Some(Format::BedrockJson);
        if named || matches!(format, Some(Format::Dump | Format::Gltf)) {
            inputs.push(file);
        }
    }
    if inputs.is_empty() && packs.len() < 2 {
        let nothing = Diagnostic::new("the folder holds nothing that animc reads").with_cure(super::detect::READABLE);
        return if loose_bedrock || !packs.is_empty() { Ok(vec![path.to_owned()]) } else { Err(nothing.in_file(path)) };
    }
    inputs.extend(packs);
    inputs.sort();
    Ok(inputs)
}

pub(super) fn is_dump_name(path: &Path) -> bool {
    has_extension(path, &["json"]) && has_extension(&path.with_extension(""), &["dump"])
}

fn format_of(file: &Path) -> Option<Format> {
    file.is_file().then(|| Input::open(file).ok()).flatten().map(|input| input.format)
}
