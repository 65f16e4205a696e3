//! An output folder while it is being made: new files in memory, over those that are on disk.
//!
//! A file is either *shared* with the user, and then only gains entries, or *generated*. A generated file is replaced
//! or removed only if the [`Record`] shows that animc wrote it as it is. Where the record does not list it, as in the
//! packs of version 0.1, the writer must recognise it by its content. Any other file in the way is a conflict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use serde_json::Value;

use crate::json::{Editor, encode_like, print};
use crate::record::{self, Entry, Record, fingerprint};
use crate::{Folder, read_file, text, warning_listing};

/// What happens to work of the user's that is in the way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnEdit {
    /// Nothing is written.
    #[default]
    Stop,
    /// It stays, and the rest is written.
    Keep,
    Replace,
}

/// Names are relative, with `/` between their parts.
#[derive(Clone, Debug, Default)]
pub struct FolderBuilder {
    /// Where the folder is, unless it is made from nothing.
    root: Option<PathBuf>,
    pub output: Folder,
    pub record: Record,
    /// The model or project that is being written.
    pub owner: String,
    on_edit: OnEdit,
    /// The keys that this run has written or kept.
    claimed: BTreeSet<String>,
    /// The files that stay for [`OnEdit::Keep`].
    kept: BTreeSet<String>,
}

impl FolderBuilder {
    pub fn open(root: Option<&Path>, owner: &str, on_edit: OnEdit) -> Self {
        let mut folder = Self { root: root.map(Path::to_owned), owner: owner.to_owned(), on_edit, ..Self::default() };
        let saved = folder.read(record::FILE_NAME).ok().flatten();
        folder.record = saved.and_then(|bytes| Record::parse(&bytes)).unwrap_or_default();
        folder
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        name.split('/').fold(self.root.clone().unwrap_or_default(), |path, part| path.join(part))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.output.files.contains_key(name) || self.is_on_disk(name)
    }

    pub fn is_on_disk(&self, name: &str) -> bool {
        self.root.is_some() && self.path_of(name).is_file()
    }

    /// A file as it was before this run.
    pub fn read_old(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.is_on_disk(name).then(|| read_file(&self.path_of(name))).transpose()
    }

    /// A file as it stands now.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.output.files.get(name).map_or_else(|| self.read_old(name), |bytes| Ok(Some(bytes.clone())))
    }

    /// A text file as it stands now; empty if there is none.
    pub fn read_text(&self, name: &str) -> Result<String> {
        let bytes = self.read(name)?.unwrap_or_default();
        Ok(text::decode(&bytes).map_err(|error| error.in_file(self.path_of(name)))?.into_owned())
    }

    /// Changes a shared text file, which keeps its encoding. `change` gets the text and its kind of line end.
    pub fn edit_text(&mut self, name: &str, change: impl FnOnce(&str, &str) -> String) -> Result<()> {
        let old = self.read_text(name)?;
        let new = change(&old, if old.contains("\r\n") { "\r\n" } else { "\n" });
        self.put(name, encode_like(&self.read(name)?.unwrap_or_default(), &new));
        Ok(())
    }

    pub fn read_json(&self, name: &str) -> Result<Editor> {
        Editor::open(&self.read(name)?.unwrap_or_default()).map_err(|error| error.in_file(self.path_of(name)))
    }

    /// Adds a file that is new, or that holds all that the one on disk does.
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

    /// Adds a generated file. `is_generated` judges one that is there and that the record does not list.
    pub fn put_generated(
        &mut self,
        name: &str,
        bytes: Vec<u8>,
        is_generated: impl FnOnce(&[u8]) -> bool,
    ) -> Result<()> {
        let (old, new) = (self.read(name)?, fingerprint(&bytes));
        self.keep(name);
        if let Some(old) = &old {
            let found = fingerprint(old);
            if found != new && !self.may_replace(name, name, &found, || is_generated(old)) {
                return Ok(());
            }
        }
        self.note(name, new);
        self.put(name, with_line_ends_of(old.as_deref(), bytes));
        Ok(())
    }

    /// Whether to replace or remove what the file `name` holds under `key`, which has the fingerprint `found`.
    pub fn may_replace(&mut self, key: &str, name: &str, found: &str, is_generated: impl FnOnce() -> bool) -> bool {
        if !self.record.written.get(key).map_or_else(is_generated, |Entry(written, _)| written == found) {
            match self.on_edit {
                OnEdit::Stop => drop(self.output.conflicts.insert(name.to_owned())),
                OnEdit::Keep => {
                    self.kept.insert(name.to_owned());
                    return false;
                }
                OnEdit::Replace => {}
            }
        }
        true
    }

    /// Enters something in the record as the owner's.
    pub fn note(&mut self, key: &str, fingerprint: String) {
        self.record.written.insert(key.to_owned(), Entry(fingerprint, self.owner.clone()));
    }

    /// Keeps something of the owner's from being stale.
    pub fn keep(&mut self, key: &str) {
        self.claimed.insert(key.to_owned());
    }

    /// The keys that the record gives to the owner.
    pub fn owned(&self) -> impl Iterator<Item = &String> {
        self.record.written.iter().filter(|(_, Entry(_, owner))| *owner == self.owner).map(|(key, _)| key)
    }

    /// What the owner wrote earlier, and has neither written nor kept in this run.
    pub fn stale(&self) -> Vec<String> {
        self.owned().filter(|key| !self.claimed.contains(*key)).cloned().collect()
    }

    /// Removes the files that are [`Self::stale`].
    pub fn remove_stale_files(&mut self) -> Result<()> {
        for name in self.stale().into_iter().filter(|key| !key.starts_with('#')) {
            let old = self.read_old(&name)?;
            if old.is_some_and(|old| self.may_replace(&name, &name, &fingerprint(&old), || false)) {
                self.output.removed.push(name.clone());
            }
            self.record.written.remove(&name);
        }
        Ok(())
    }

    /// Whether the folder will differ from what is on disk.
    pub fn has_changes(&self) -> bool {
        let differs = |(name, new): (&String, &Vec<u8>)| self.read_old(name).ok().flatten().as_ref() != Some(new);
        !self.output.removed.is_empty() || self.output.files.iter().any(differs)
    }

    /// The changes, with the record.
    pub fn finish(mut self, warnings: &mut Vec<Diagnostic>) -> Result<Folder> {
        let old = self.read_old(record::FILE_NAME)?;
        if old.as_ref().is_some_and(|old| Record::parse(old).is_none()) {
            let warning = Diagnostic::new("this record is damaged, so animc tells its files by their content");
            warnings.push(warning.in_file(self.path_of(record::FILE_NAME)));
        }
        if old.is_some() || self.record != Record::default() {
            let new = print(&serde_json::to_value(&self.record).unwrap_or_default()).into_bytes();
            self.put(record::FILE_NAME, with_line_ends_of(old.as_deref(), new));
        }
        let kept = "these keep their edits, which the reported error does not cover";
        warnings.extend(warning_listing(std::mem::take(&mut self.kept), kept));
        Ok(self.output)
    }
}

/// A checkout on Windows has CRLF, and an export that changes nothing should leave it clean.
fn with_line_ends_of(old: Option<&[u8]>, new: Vec<u8>) -> Vec<u8> {
    let has_crlf = old.is_some_and(|old| str::from_utf8(old).is_ok_and(|old| old.contains("\r\n")));
    match str::from_utf8(&new) {
        Ok(text) if has_crlf && !text.contains('\r') => text.replace('\n', "\r\n").into_bytes(),
        _ => new,
    }
}
