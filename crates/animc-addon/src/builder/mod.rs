//! Writes and edits one Bedrock pack, which may exist. The user's entries, comments and formatting stay.
//!
//! A definition is known by its id, and is replaced in whichever file holds it.

mod entity;
mod kind;
mod manifest;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use animc_bedrock::Pack;
use animc_core::{Diagnostic, Result};
use animc_files::FolderBuilder;
use animc_files::json::{Editor, Json, print};
use serde_json::{Map, Value};

pub use kind::Kind;
pub use manifest::Side;

/// The subfolder for scripts, and for a project's definitions.
pub const SUBFOLDER: &str = "animc";

#[derive(Clone, Debug, Default)]
pub struct PackBuilder {
    pub folder: FolderBuilder,
    pub warnings: Vec<Diagnostic>,
    /// Whether definitions go into subfolders, and one script there imports the others.
    is_nested: bool,
    /// The file that holds each definition that was indexed.
    holders: BTreeMap<(Kind, String), String>,
    /// The names of the indexed files in lower case, as Windows tells them apart.
    taken: BTreeSet<String>,
    /// What the UUIDs derive from, if the manifest is a new one.
    uuid_key: Option<String>,
}

impl PackBuilder {
    /// The pack in the folder `root`, or a new one.
    pub fn open(root: Option<&Path>) -> Self {
        Self { folder: FolderBuilder::open(root), ..Self::default() }
    }

    /// [`Self::open`] for a project, whose files go into subfolders that nothing else fills.
    pub fn nested(root: &Path) -> Self {
        let mut pack = Self { is_nested: true, ..Self::open(Some(root)) };
        let parents = Kind::ALL.map(|kind| kind.row().folder).into_iter().chain(["scripts"]);
        pack.folder.output.owned = parents.map(|parent| format!("{parent}/{SUBFOLDER}")).collect();
        // The user's entry script imports it since an earlier build, and would not load without it.
        let index = format!("scripts/{SUBFOLDER}/main.js");
        if root.join(&index).exists() {
            pack.folder.put(&index, "");
        }
        pack
    }

    /// Finds the definitions under `folder` from now on. A broken file matters only if animc must write to it.
    pub fn index(&mut self, folder: &str) -> Result<()> {
        if !self.folder.is_on_disk(folder) {
            return Ok(());
        }
        for name in Pack::from_folder(&self.folder.path_of(folder))?.names().filter(|name| name.ends_with(".json")) {
            let name = format!("{folder}/{name}");
            self.taken.insert(name.to_lowercase());
            let Ok(file) = self.folder.read_json(&name) else { continue };
            for kind in Kind::ALL {
                for id in kind.ids(file.root()) {
                    self.holders.entry((kind, id.to_owned())).or_insert_with(|| name.clone());
                }
            }
        }
        Ok(())
    }

    /// The indexed ids of one kind.
    pub fn ids(&self, kind: Kind) -> impl Iterator<Item = &String> {
        self.holders.keys().filter(move |key| key.0 == kind).map(|key| &key.1)
    }

    fn holder(&self, kind: Kind, id: &str) -> Option<String> {
        self.holders.get(&(kind, id.to_owned())).cloned()
    }

    /// The usual name of a file of definitions.
    pub fn file_name(&self, kind: Kind, stem: &str) -> String {
        self.name_in(kind, &format!("{stem}{}", kind.row().suffix))
    }

    /// The name of `file` in the folder for a kind of definition.
    pub fn name_in(&self, kind: Kind, file: &str) -> String {
        let folder = kind.row().folder;
        if self.is_nested { format!("{folder}/{SUBFOLDER}/{file}") } else { format!("{folder}/{file}") }
    }

    /// Adds animations or controllers, by id. Those that are new go into the file `home`.
    pub fn add_definitions(&mut self, kind: Kind, home: &str, entries: Map<String, Value>) -> Result<()> {
        let key = kind.row().key;
        let mut by_file: BTreeMap<String, Map<String, Value>> = BTreeMap::new();
        for (id, entry) in entries {
            by_file.entry(self.holder(kind, &id).unwrap_or_else(|| home.to_owned())).or_default().insert(id, entry);
        }
        for (name, entries) in by_file {
            if !self.folder.contains(&name) {
                self.folder.put_json(&name, &kind.file(entries.into()));
                continue;
            }
            self.folder.edit_json(&name, |file| {
                // Each edit parses the file anew, which a large one that only animc has printed can do without.
                let mut whole = file.root().to_value();
                if !whole[key].is_object() || print(&whole).into_bytes() != file.to_bytes() {
                    return entries.iter().try_for_each(|(id, entry)| file.set(&[key, id], entry));
                }
                for (id, entry) in entries {
                    whole[key][id] = entry;
                }
                *file = Editor::open(print(&whole).as_bytes())?;
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Adds the one geometry of `ours`, a whole file. Gives whether it replaces one with other bones.
    pub fn add_geometry(&mut self, home: &str, ours: &Value) -> Result<bool> {
        let key = Kind::Geometry.row().key;
        let geometry = &ours[key][0];
        let id = geometry["description"]["identifier"].as_str().unwrap_or_default();
        let Some(name) = self.holder(Kind::Geometry, id) else { return self.add_file(home, ours).map(|()| false) };
        self.folder.edit_json(&name, |file| {
            let index = Kind::Geometry.ids(file.root()).iter().position(|known| *known == id);
            let index = index.unwrap_or_default().to_string();
            let version = |text: &str| text.parse::<animc_molang::Version>().ok();
            let stated = file.root().get("format_version").and_then(Json::as_str).and_then(version);
            if stated < ours["format_version"].as_str().and_then(version) {
                file.set(&["format_version"], &ours["format_version"])?;
            }
            let changed = file.get(&[key, &index, "bones"]).as_ref() != Some(&geometry["bones"]);
            for (field, value) in geometry["description"].as_object().into_iter().flatten() {
                file.set(&[key, &index, "description", field], value)?;
            }
            file.set(&[key, &index, "bones"], &geometry["bones"])?;
            Ok(changed)
        })
    }

    /// Adds a file called `home`, or else by a numbered form of that name which no file has.
    fn add_file(&mut self, home: &str, content: &Value) -> Result<()> {
        // A file there that does not parse may well be animc's own, with a mistake of the user's in it.
        if self.folder.contains(home) {
            self.folder.read_json(home)?;
        }
        let (stem, extensions) = home.split_once('.').unwrap_or((home, ""));
        let mut names =
            [home.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}.{extensions}")));
        let name = names.find(|name| !self.folder.contains(name) && !self.taken.contains(name));
        self.folder.put_json(&name.unwrap_or_default(), content);
        Ok(())
    }
}
