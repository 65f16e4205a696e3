//! Writes and edits one Bedrock pack, which may exist. The user's entries, comments and formatting stay.
//!
//! [`FolderBuilder`] guards whole files. This module does the same for definitions, which share files with the user's:
//! one is known by its id, and is replaced in whichever file holds it.

mod additions;
mod definitions;
mod earlier;
mod entity;
mod hand_work;
mod icons;
mod kind;
mod manifest;
mod recognise;
mod scripts;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use animc_bedrock::Pack;
use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::{encode_png, is_as_encoded};
use animc_files::names::{Identifier, short_path};
use animc_files::{Folder, FolderBuilder, OnEdit};
use serde_json::json;

pub use kind::Kind;
pub use manifest::{PackVersion, Side, Usage, is_own_manifest};

/// The subfolder for scripts, and for a project's definitions.
pub const SUBFOLDER: &str = "animc";

fn is_in_subfolder(kind: Kind, name: &str) -> bool {
    name.starts_with(&format!("{}/{SUBFOLDER}/", kind.row().folder))
}
/// The owner of what `animc molang` installs.
const INSTALLER: &str = "molang";
const TEXTS: &str = "texts/en_US.lang";

#[derive(Clone, Debug, Default)]
pub struct PackBuilder {
    pub folder: FolderBuilder,
    pub warnings: Vec<Diagnostic>,
    /// Whether the owner is a project. Its files go into subfolders, its entities are replaced whole, and what it no
    /// longer has is removed.
    is_project: bool,
    /// The file that holds each definition that was indexed or added.
    holders: BTreeMap<(Kind, String), String>,
    /// The names of the indexed files in lower case, as Windows tells them apart.
    taken: BTreeSet<String>,
    /// The definitions of this run, as they were generated. Text takes a tenth of the memory of a tree.
    generated: BTreeMap<(Kind, String), String>,
    /// New files, with their definitions and their hashes. While they stay as they are, they need no parsing.
    fresh: BTreeMap<String, (Vec<(Kind, String)>, u64)>,
    /// What the UUIDs derive from, if the manifest is a new one.
    uuid_key: Option<String>,
}

impl PackBuilder {
    /// The pack in the folder `root`, or a new one, for the model `owner` to be written into.
    pub fn open(root: Option<&Path>, owner: &str, on_edit: OnEdit) -> Self {
        Self { folder: FolderBuilder::open(root, owner, on_edit), ..Self::default() }
    }

    /// A pack to install scripts in.
    pub fn for_scripts(root: &Path, on_edit: OnEdit) -> Self {
        Self::open(Some(root), INSTALLER, on_edit)
    }

    /// A pack for a project.
    ///
    /// # Errors
    /// If it cannot be listed.
    pub fn for_project(root: &Path, owner: &str, on_edit: OnEdit) -> Result<Self> {
        let mut pack = Self { is_project: true, ..Self::open(Some(root), owner, on_edit) };
        pack.index_all().map(|()| pack)
    }

    /// [`Self::index`] of all the folders in which the game looks for definitions.
    pub fn index_all(&mut self) -> Result<()> {
        let folders = Kind::ALL.map(|kind| kind.row().folder.trim_end_matches("/entity"));
        folders.into_iter().try_for_each(|folder| self.index(folder))
    }

    /// Finds the definitions under `folder` from now on. A broken file matters only if animc must write to it.
    pub fn index(&mut self, folder: &str) -> Result<()> {
        let path = self.folder.path_of(folder);
        if self.folder.root().is_none() || !path.is_dir() {
            return Ok(());
        }
        // Links are followed only to find what is defined. Writing through one is refused later.
        for name in Pack::from_folder(&path, true)?.names().filter(|name| name.ends_with(".json")) {
            self.index_file(&format!("{folder}/{name}"));
        }
        Ok(())
    }

    /// [`Self::index`] of one file, if it is there.
    pub fn index_file(&mut self, name: &str) {
        let Ok(file) = self.folder.read_json(name) else { return };
        self.taken.insert(name.to_lowercase());
        for kind in Kind::ALL {
            for (id, _) in kind.definitions(file.root()) {
                self.holders.entry((kind, id.to_owned())).or_insert_with(|| name.to_owned());
            }
        }
    }

    fn holder(&self, kind: Kind, id: &str) -> Option<String> {
        self.holders.get(&(kind, id.to_owned())).cloned()
    }

    pub fn defines(&self, kind: Kind, id: &str) -> bool {
        self.holder(kind, id).is_some()
    }

    /// The usual name of a file of definitions.
    pub fn file_name(&self, kind: Kind, stem: &str) -> String {
        self.name_in(kind, &format!("{stem}{}", kind.row().suffix))
    }

    /// The name of `file` in the folder for a kind of definition.
    pub fn name_in(&self, kind: Kind, file: &str) -> String {
        let subfolder = if self.is_project { format!("{SUBFOLDER}/") } else { String::new() };
        let (stem, suffix) = file.split_at(file.find('.').unwrap_or(file.len()));
        short_path(&format!("{}/{subfolder}{stem}", kind.row().folder), suffix)
    }

    /// The name of an entity's texture. The namespace's folder keeps it clear of the user's textures and the game's.
    pub fn texture_name(&self, identifier: &Identifier) -> String {
        let stem = format!("textures/entity/{}/{}", identifier.namespace(), identifier.id());
        // An entity that is there points at it, however long its path is.
        let whole = format!("{stem}.png");
        if self.folder.contains(&whole) { whole } else { short_path(&stem, ".png") }
    }

    pub fn add_texture(&mut self, name: &str, texture: &Texture) -> Result<()> {
        self.folder.put_generated(name, encode_png(texture)?, is_as_encoded)
    }

    /// Adds an English text, unless the pack has one for `key`.
    pub fn add_text(&mut self, key: &str, text: &str) -> Result<()> {
        let has_key = self.has_text(key);
        self.folder.edit_text(TEXTS, |old, newline| {
            let gap = if old.is_empty() || old.ends_with('\n') { "" } else { newline };
            if has_key { old.to_owned() } else { format!("{old}{gap}{key}={text}{newline}") }
        })?;
        let languages = "texts/languages.json";
        if !self.folder.contains(languages) {
            self.folder.put_json(languages, &json!(["en_US"]));
        }
        self.folder.edit_json(languages, |file| file.push_unique(&[], &json!("en_US")))
    }

    fn has_text(&self, key: &str) -> bool {
        let texts = self.folder.read_text(TEXTS).unwrap_or_default();
        texts.lines().any(|line| line.split_once('=').is_some_and(|(known, _)| known.trim() == key))
    }

    /// Removes what a project no longer has. It comes after all else is added.
    pub fn remove_stale(&mut self) -> Result<()> {
        if self.is_project {
            self.folder.remove_stale_files()?;
            self.remove_stale_definitions()?;
            self.tidy_imports()?;
            self.tidy_icons()?;
        }
        Ok(())
    }

    /// The changes, with the record of them.
    pub fn finish(mut self, warnings: &mut Vec<Diagnostic>) -> Result<Folder> {
        warnings.append(&mut self.warnings);
        if self.folder.owner == INSTALLER && !self.folder.has_changes() {
            return Ok(self.folder.output);
        }
        self.record_definitions()?;
        self.folder.finish(warnings)
    }
}
