//! The files of packs, by the ids that commands and models call them.

use std::path::PathBuf;

use animc_core::{Diagnostic, Result};
use animc_files::{files_under, read_file, resolved, text};

/// Packs of which the first that has a file supplies it.
pub struct PackFiles {
    roots: Vec<PathBuf>,
    allow_outside: bool,
}

/// A kind of file: the pack's top folder, the folder in a namespace, and the extension.
#[derive(Clone, Copy)]
pub struct Kind(&'static str, &'static str, &'static str);

pub const FUNCTION: Kind = Kind("data", "function", ".mcfunction");
pub const ITEM: Kind = Kind("assets", "items", ".json");
pub const MODEL: Kind = Kind("assets", "models", ".json");
pub const TEXTURE: Kind = Kind("assets", "textures", ".png");

impl PackFiles {
    pub fn new(roots: impl IntoIterator<Item = PathBuf>, allow_outside: bool) -> Self {
        Self { roots: roots.into_iter().collect(), allow_outside }
    }

    /// The file, or with an empty `extension` the folder, if there is one.
    fn find(&self, Kind(top, folder, _): Kind, id: &str, extension: &str) -> Result<Option<PathBuf>> {
        let (namespace, name) = id.split_once(':').unwrap_or(("minecraft", id));
        for root in &self.roots {
            let path = root.join(format!("{top}/{namespace}/{folder}/{name}{extension}"));
            if !path.exists() {
                continue;
            }
            if !self.allow_outside && !resolved(&path).starts_with(resolved(root)) {
                let refusal = Diagnostic::new("it leads out of its pack").in_file(path);
                return Err(refusal.with_cure("give --allow-outside if you trust the pack"));
            }
            return Ok(Some(path));
        }
        Ok(None)
    }

    pub fn bytes(&self, kind: Kind, id: &str) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let Some(path) = self.find(kind, id, kind.2)? else { return Ok(None) };
        let bytes = read_file(&path)?;
        Ok(Some((path, bytes)))
    }

    pub fn text(&self, kind: Kind, id: &str) -> Result<Option<(PathBuf, String)>> {
        let Some((path, bytes)) = self.bytes(kind, id)? else { return Ok(None) };
        let text = text::decode(&bytes).map_err(|error| error.in_file(&path))?.into_owned();
        Ok(Some((path, text)))
    }

    /// The names of the files in the folder that has this id.
    pub fn list(&self, kind: Kind, id: &str) -> Result<Vec<String>> {
        let Some(folder) = self.find(kind, id, "")? else { return Ok(Vec::new()) };
        let name = |file: &PathBuf| Some(file.file_name()?.to_str()?.strip_suffix(kind.2)?.to_owned());
        Ok(files_under(&folder, |_| true)?.iter().filter_map(name).collect())
    }
}
