//! Packs as an `.mcaddon`.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use animc_bedrock::pack::{MAX_ARCHIVE_BYTES, MAX_FILES};
use animc_core::{Diagnostic, Result};
use zip::write::SimpleFileOptions;

use crate::builder::is_own_manifest;

pub type Files = BTreeMap<String, Vec<u8>>;

/// The archive of an export. It has the same bytes on every run and system.
pub fn zip(files: &Files) -> Result<Vec<u8>> {
    zip_dated(files, zip::DateTime::default())
}

/// The archive of a folder, which may hold anyone's work. Its entries are dated a day after an export's, so that
/// [`is_own_archive`] never takes it for one.
///
/// # Errors
/// If a file is too large for a zip.
pub fn zip_copy(files: &Files) -> Result<Vec<u8>> {
    zip_dated(files, zip::DateTime::from_date_and_time(1980, 1, 2, 0, 0, 0).unwrap_or_default())
}

fn zip_dated(files: &Files, date: zip::DateTime) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default().system(zip::System::Unix).last_modified_time(date);
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            archive.start_file(name, options)?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|error| Diagnostic::new(format!("cannot zip the packs: {error}")))
}

/// Every entry, hidden ones too. `None` if the archive is damaged or beyond the limits.
pub fn unzip(bytes: &[u8]) -> Option<Files> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok().filter(|archive| archive.len() <= MAX_FILES)?;
    let (mut files, mut room) = (Files::new(), MAX_ARCHIVE_BYTES);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).ok().filter(|entry| entry.size() <= room)?;
        let (name, mut content) = (String::from_utf8_lossy(entry.name_raw()).replace('\\', "/"), Vec::new());
        room = room.checked_sub(entry.take(room + 1).read_to_end(&mut content).ok()? as u64)?;
        files.insert(name, content);
    }
    Some(files)
}

/// Whether an archive is an export of animc's, and no other program has saved it since.
pub fn is_own_archive(bytes: &[u8]) -> bool {
    let Some(files) = unzip(bytes) else { return false };
    let is_own = |(name, content): (&String, &Vec<u8>)| {
        name.ends_with("_rp/manifest.json")
            && serde_json::from_slice(content).is_ok_and(|manifest| is_own_manifest(&manifest, []))
    };
    files.iter().any(is_own) && zip(&files).is_ok_and(|again| again == bytes)
}
