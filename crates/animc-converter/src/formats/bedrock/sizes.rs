//! Where the bytes of a pack go.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use animc_core::{Asset, Result};
use animc_files::{files_under, is_hidden};

use crate::Input;
use crate::input::Sizes;

pub(crate) fn sizes(input: &Input, _: &Asset) -> Result<Sizes> {
    Ok(if input.is_folder() {
        (folder_parts(&input.path)?, "other files")
    } else {
        (archive_parts(&input.bytes).unwrap_or_default(), "the zip's own records")
    })
}

fn folder_parts(root: &Path) -> Result<Vec<(String, u64)>> {
    let files = files_under(root, |entry| !is_hidden(entry))?;
    Ok(by_folder(files.iter().filter_map(|file| {
        Some((file.strip_prefix(root).ok()?.to_string_lossy().into_owned(), file.metadata().ok()?.len()))
    })))
}

fn archive_parts(bytes: &[u8]) -> Option<Vec<(String, u64)>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    Some(by_folder((0..archive.len()).filter_map(|index| {
        let entry = archive.by_index_raw(index).ok()?;
        Some((String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.compressed_size()))
    })))
}

/// Sums files by the first two folders of their paths.
fn by_folder(files: impl Iterator<Item = (String, u64)>) -> Vec<(String, u64)> {
    let mut sums: BTreeMap<String, u64> = BTreeMap::new();
    for (path, bytes) in files {
        let folders: Vec<&str> = path.split(['/', '\\']).collect();
        let sum = sums.entry(folders[..(folders.len() - 1).clamp(1, 2)].join("/")).or_default();
        *sum = sum.saturating_add(bytes);
    }
    sums.into_iter().collect()
}
