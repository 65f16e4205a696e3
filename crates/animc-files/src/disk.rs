//! Reads files within a limit, and lists folders.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use walkdir::WalkDir;

/// The size of one file that animc reads whole.
pub const MAX_INPUT_BYTES: u64 = 512 << 20;

/// Every file at or under `root`, by name. `enter` decides about each file and folder below it. Links to folders are
/// listed as files, not followed.
pub fn files_under(root: &Path, mut enter: impl FnMut(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || enter(entry.path())) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            unreadable(&path, &error.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into()))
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

/// The absolute path through any links, also of something that is not there yet.
pub fn resolved(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = whole.ancestors().find_map(|above| Some((above.canonicalize().ok()?, whole.strip_prefix(above).ok()?)));
    real.map_or_else(|| whole.clone(), |(above, rest)| above.iter().chain(rest).collect())
}

/// Whether `path` ends in one of the lower-case `extensions`, in any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// The bytes of a file of at most [`MAX_INPUT_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_start(path, |_| false)
}

/// Like [`read_file`], but it gives only the first few bytes if `is_enough` says so of them.
pub fn read_start(path: &Path, is_enough: impl FnOnce(&[u8]) -> bool) -> Result<Vec<u8>> {
    let mut file = File::open(path).map_err(|error| unreadable(path, &error))?;
    let mut bytes = Vec::new();
    (&mut file).take(8).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if !is_enough(&bytes) {
        read_rest(file, path, &mut bytes)?;
    }
    Ok(bytes)
}

fn read_rest(file: File, path: &Path, bytes: &mut Vec<u8>) -> Result<()> {
    let too_large = || {
        let message = format!("the file is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20);
        Diagnostic::new(message).with_code("limit").with_cure("export fewer clips or no meshes").in_file(path)
    };
    // A pipe states no size, so the read itself is bounded too.
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    if stated > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    bytes.try_reserve_exact(stated as usize).map_err(|_| unreadable(path, &io::ErrorKind::OutOfMemory.into()))?;
    let room = MAX_INPUT_BYTES - bytes.len() as u64;
    let mut rest = file.take(room);
    rest.read_to_end(bytes).map_err(|error| unreadable(path, &error))?;
    match rest.into_inner().read(&mut [0]) {
        Ok(1..) => Err(too_large()),
        _ => Ok(()),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let refusal = match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::new("there is no such file").with_cure("check the spelling of the path"),
        _ => Diagnostic::new(format!("cannot read it: {error}")),
    };
    refusal.with_code("io").in_file(path)
}
