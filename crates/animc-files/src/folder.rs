//! An output folder while it is being made: new files in memory, over those that are on disk.

use std::path::{Path, PathBuf};

use animc_core::Result;
use serde_json::Value;

use crate::json::{Editor, print};
use crate::{Folder, read_file};

/// Names are relative, with `/` between their parts.
#[derive(Clone, Debug, Default)]
pub struct FolderBuilder {
    /// Where the folder is, unless it is made from nothing.
    root: Option<PathBuf>,
    pub output: Folder,
}

impl FolderBuilder {
    pub fn open(root: Option<&Path>) -> Self {
        Self { root: root.map(Path::to_owned), output: Folder::default() }
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        name.split('/').fold(self.root.clone().unwrap_or_default(), |path, part| path.join(part))
    }

    /// Whether there is such a file or folder on disk, where it will stay.
    pub fn is_on_disk(&self, name: &str) -> bool {
        let is_cleared = self.output.owned.iter().any(|owned| Path::new(name).starts_with(owned));
        self.root.is_some() && !is_cleared && self.path_of(name).exists()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.output.files.contains_key(name) || self.is_on_disk(name)
    }

    /// A file as it stands now.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match self.output.files.get(name) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.is_on_disk(name).then(|| read_file(&self.path_of(name))).transpose(),
        }
    }

    pub fn read_json(&self, name: &str) -> Result<Editor> {
        Editor::open(&self.read(name)?.unwrap_or_default()).map_err(|error| error.in_file(self.path_of(name)))
    }

    pub fn put(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.output.files.insert(name.to_owned(), bytes.into());
    }

    pub fn put_json(&mut self, name: &str, value: &Value) {
        self.put(name, print(value));
    }

    /// Changes some entries of a JSON file. Its other entries, comments and layout stay.
    pub fn edit_json<T>(&mut self, name: &str, change: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        let mut file = self.read_json(name)?;
        let outcome = change(&mut file).map_err(|error| error.in_file(self.path_of(name)))?;
        self.put(name, file.to_bytes());
        Ok(outcome)
    }
}
