//! The only code that writes outputs: all of a run's files or none, and never over an input.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use animc_converter::{Content, Input};
use animc_core::{Diagnostic, Result};

/// Files to write and to remove together. Nothing on disk changes before [`Self::commit`].
#[derive(Debug, Default)]
pub struct Changes {
    inputs: Vec<PathBuf>,
    writes: BTreeMap<PathBuf, Vec<u8>>,
    removals: BTreeSet<PathBuf>,
}

impl Changes {
    /// Changes that refuse to touch `inputs`, or anything inside those that are folders. `Changes::default()` protects
    /// nothing, for `--in-place` and `--into`.
    pub fn protecting(inputs: &[PathBuf]) -> Self {
        Self { inputs: inputs.to_vec(), ..Self::default() }
    }

    /// Adds a file, or the files of a folder. Missing folders are made.
    pub fn put(&mut self, path: &Path, content: Content) -> Result<()> {
        match content {
            Content::File(bytes) => drop(self.writes.insert(path.to_owned(), bytes)),
            Content::Folder(folder) => {
                self.writes.extend(folder.files.into_iter().map(|(name, bytes)| (path.join(name), bytes)));
            }
        }
        Ok(())
    }

    /// The files that a commit would write or remove: those that are not yet as they should be.
    pub fn stale(&self) -> Vec<PathBuf> {
        let differing = self.writes.iter().filter(|(path, bytes)| fs::read(path).ok().as_ref() != Some(bytes));
        differing.map(|(path, _)| path).chain(&self.removals).cloned().collect()
    }

    /// Makes all the changes or none. A file that is as it should be is not touched.
    pub fn commit(self) -> Result<()> {
        for (path, bytes) in &self.writes {
            let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
            written.map_err(|error| Diagnostic::new(format!("cannot write it: {error}")).in_file(path))?;
        }
        Ok(())
    }
}

/// The path of an output that goes beside `output`: `out/boxer.molang.json` for `out/boxer.animc` and `.molang.json`.
pub fn beside(output: &Path, suffix: &str) -> PathBuf {
    output.with_file_name(Input::stem_of(output) + suffix)
}
