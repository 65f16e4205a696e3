//! The bytes behind a buffer's or an image's URI.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use animc_core::{Diagnostic, Result};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Where a document's files are looked for.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub path: &'a Path,
    pub allow_outside: bool,
    /// Collects the files that were read.
    pub opened: &'a RefCell<Vec<PathBuf>>,
}

fn refuse(message: String, help: &str) -> Diagnostic {
    Diagnostic::new(message).with_code("uri").with_cure(help)
}

impl Folder<'_> {
    /// The data in `uri`, or at most `limit` bytes of the file that it names.
    pub fn load(self, uri: &str, limit: usize) -> Result<Vec<u8>> {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return decode_data(uri);
        }
        let path = self.locate(uri)?;
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes));
        read.map_err(|error| refuse(format!("cannot read {uri:?}: {error}"), "check the file's permissions"))?;
        self.opened.borrow_mut().push(path);
        Ok(bytes)
    }

    fn locate(self, uri: &str) -> Result<PathBuf> {
        if uri.contains("://") {
            let message = format!("{uri:?} is an address, and animc reads only files");
            return Err(refuse(message, "put the file beside this one and name it by a relative path"));
        }
        let outside = || {
            let message = format!("{uri:?} lies outside the folder of this file");
            refuse(message, "move it into the folder, or pass --allow-outside if you trust this file")
        };
        let folder = if self.path.as_os_str().is_empty() { Path::new(".") } else { self.path };
        // Exporters that do not encode their names leave a bare `%` in them, and Windows ones a backslash.
        for name in [&String::from_utf8_lossy(&percent_decode(uri)), uri] {
            let relative = PathBuf::from(name.replace('\\', "/"));
            // Judged before the disk is asked, since on Windows a mere look at `//host/share` goes to the network.
            if !self.allow_outside && climbs_out(&relative) {
                return Err(outside());
            }
            let Some(path) = folder.join(relative).canonicalize().ok().filter(|path| path.is_file()) else { continue };
            let inside = folder.canonicalize().is_ok_and(|folder| path.starts_with(folder));
            return if inside || self.allow_outside { Ok(path) } else { Err(outside()) };
        }
        Err(refuse(format!("the file {uri:?} is missing"), "put it beside this file, or export a single .glb"))
    }
}

fn climbs_out(path: &Path) -> bool {
    let depth = path.components().try_fold(0_usize, |depth, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_none()
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let broken = |why: String| refuse(format!("the embedded data {why}"), "export the file again");
    let (kind, data) = uri.split_once(',').ok_or_else(|| broken("has no comma after its type".into()))?;
    if !kind.ends_with(";base64") {
        return Ok(percent_decode(data));
    }
    let tidied = |_| {
        let mut bytes = percent_decode(data);
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        BASE64.decode(bytes)
    };
    BASE64.decode(data).or_else(tidied).map_err(|error| broken(format!("is not base64: {error}")))
}

fn percent_decode(text: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(text).collect()
}
