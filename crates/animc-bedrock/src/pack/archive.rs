//! `.mcpack`, `.mcaddon` and other zips.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use animc_core::{Diagnostic, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{
    Entry, IMAGE_EXTENSIONS, MAX_ARCHIVE_BYTES, MAX_FILE_BYTES, MAX_FILES, beyond_limit, has_extension, is_clutter,
};

/// An add-on holds packs, and a download may hold the add-on.
const MAX_NESTING: usize = 2;
const NESTED: [&str; 3] = ["mcpack", "mcaddon", "zip"];

pub(super) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

pub(super) fn unpack(bytes: &[u8]) -> Result<BTreeMap<String, Entry>> {
    let mut unpacker = Unpacker { files: BTreeMap::new(), room: MAX_ARCHIVE_BYTES, entries: 0 };
    unpacker.unpack(bytes, "", 0)?;
    Ok(unpacker.files)
}

struct Unpacker {
    files: BTreeMap<String, Entry>,
    /// How many more bytes may be unpacked.
    room: u64,
    entries: usize,
}

impl Unpacker {
    fn unpack(&mut self, bytes: &[u8], prefix: &str, depth: usize) -> Result<()> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        self.entries += archive.len();
        if self.entries > MAX_FILES {
            return Err(beyond_limit(format!("the archive holds more than {MAX_FILES} files")));
        }
        for index in 0..archive.len() {
            let Some(name) = entry_name(&mut archive, index)? else { continue };
            let (nested, name) = (has_extension(&name, &NESTED), format!("{prefix}{name}"));
            let about = |error: Diagnostic| error.about(format_args!("{name:?}"));
            let entry = if nested
                || has_extension(&name, &["json", "js", "mcfunction"])
                || has_extension(&name, &IMAGE_EXTENSIONS)
            {
                let limit = if nested { self.room } else { self.room.min(MAX_FILE_BYTES) };
                let content = read_entry(&mut archive, index, limit).map_err(about)?;
                self.room -= content.len() as u64;
                if nested && depth == MAX_NESTING {
                    return Err(about(beyond_limit(format!("archives nest more than {MAX_NESTING} deep"))));
                } else if nested {
                    self.unpack(&content, &format!("{name}/"), depth + 1).map_err(about)?;
                    continue;
                }
                Entry::Loaded(content)
            } else {
                Entry::Listed
            };
            self.files.insert(name, entry);
        }
        Ok(())
    }
}

/// The archive with new content for the files in `changed`, which are named as [`super::Pack`] names them. Every
/// other entry is copied as it is.
///
/// # Errors
/// If the archive is damaged.
pub fn replace_in_archive(bytes: &[u8], changed: &BTreeMap<String, Vec<u8>>) -> Result<Vec<u8>> {
    if changed.is_empty() {
        return Ok(bytes.to_vec());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let name = entry_name(&mut archive, index)?.unwrap_or_default();
        let inside = |(path, new): (&String, &Vec<u8>)| {
            Some((path.strip_prefix(&name)?.strip_prefix('/')?.to_owned(), new.clone()))
        };
        let within: BTreeMap<_, _> = changed.iter().filter_map(inside).collect();
        let content = if has_extension(&name, &NESTED) && !within.is_empty() {
            Some(replace_in_archive(&read_entry(&mut archive, index, MAX_ARCHIVE_BYTES)?, &within)?)
        } else {
            changed.get(&name).cloned()
        };
        let old = archive.by_index_raw(index).map_err(damaged)?;
        match content {
            None => writer.raw_copy_file(old).map_err(damaged)?,
            Some(content) => {
                let options = SimpleFileOptions::default()
                    .compression_method(CompressionMethod::Deflated)
                    .system(zip::System::Unix)
                    .last_modified_time(old.last_modified().unwrap_or_default());
                writer.start_file(&name, options).map_err(damaged)?;
                writer.write_all(&content).map_err(damaged)?;
            }
        }
    }
    Ok(writer.finish().map_err(damaged)?.into_inner())
}

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// The name of an entry that is a file of the pack. Some Windows tools write backslashes.
fn entry_name(archive: &mut Archive<'_>, index: usize) -> Result<Option<String>> {
    let raw = String::from_utf8_lossy(archive.by_index_raw(index).map_err(damaged)?.name_raw()).replace('\\', "/");
    let parts: Vec<&str> = raw.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") || (raw.starts_with('/') && !parts.is_empty()) || raw.get(1..2) == Some(":") {
        let escapes = Diagnostic::new(format!("the entry {raw:?} names a path outside the archive"));
        return Err(escapes.with_code("archive").with_cure("zip the pack's folder again"));
    }
    let is_file = !raw.ends_with('/') && !parts.is_empty() && !parts.iter().copied().any(is_clutter);
    Ok(is_file.then(|| parts.join("/")))
}

fn read_entry(archive: &mut Archive<'_>, index: usize, limit: u64) -> Result<Vec<u8>> {
    let too_large = || {
        let (what, most) = if limit == MAX_FILE_BYTES { ("it", limit) } else { ("the archive", MAX_ARCHIVE_BYTES) };
        beyond_limit(format!("{what} unpacks to more than the {} MiB that are allowed", most >> 20))
    };
    let entry = archive.by_index(index).map_err(damaged)?;
    if entry.size() > limit {
        return Err(too_large());
    }
    // The stated size may be false.
    let mut content = Vec::new();
    entry.take(limit + 1).read_to_end(&mut content).map_err(damaged)?;
    if content.len() as u64 > limit { Err(too_large()) } else { Ok(content) }
}

fn damaged(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read the archive: {error}"))
        .with_code("archive")
        .with_cure("zip the pack again, with Deflate and no password")
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::Pack;

    fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files {
            writer.start_file(*name, SimpleFileOptions::default()).unwrap();
            writer.write_all(content).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    fn open(bytes: &[u8]) -> Result<Pack> {
        Pack::from_bytes(Path::new("a.mcaddon"), bytes.to_vec())
    }

    #[test]
    fn a_nested_pack_is_a_folder_and_can_be_rewritten() {
        let inner = zipped(&[("animations\\a.json", b"old"), ("__MACOSX/._a.json", b""), ("s.ogg", b"sound")]);
        let outer = zipped(&[("rp.mcpack", &inner), ("b.json", b"kept")]);
        let name = "rp.mcpack/animations/a.json";
        let pack =
            open(&replace_in_archive(&outer, &BTreeMap::from([(name.to_owned(), b"new".to_vec())])).unwrap()).unwrap();
        assert_eq!(pack.names().collect::<Vec<_>>(), ["b.json", name, "rp.mcpack/s.ogg"]);
        assert_eq!([&*pack.read(name).unwrap(), &*pack.read("b.json").unwrap()], [&b"new"[..], b"kept"]);
    }

    #[test]
    fn a_name_that_leads_out_is_refused() {
        for name in ["../a.json", "x\\..\\..\\a.json", "/a.json", "C:/a.json"] {
            assert!(open(&zipped(&[(name, b"{}")])).unwrap_err().message().contains("outside"), "{name}");
        }
    }

    #[test]
    fn deep_nesting_a_large_entry_and_every_truncation_are_refused() {
        let whole = zipped(&[("a.json", &[b' '; 2000])]);
        assert!((2..whole.len()).all(|length| open(&whole[..length]).is_err()));
        let mut archive = ZipArchive::new(Cursor::new(&whole[..])).unwrap();
        assert_eq!(read_entry(&mut archive, 0, 1999).unwrap_err().code(), Some("limit"));
        let deep = (0..=MAX_NESTING).fold(whole.clone(), |inner, _| zipped(&[("a.zip", &inner)]));
        assert_eq!(open(&deep).unwrap_err().code(), Some("limit"));
    }
}
