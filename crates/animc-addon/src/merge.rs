//! Puts animc's definitions into a pack that may exist. The user's entries, comments and formatting stay.
//!
//! A definition is animc's by its id, and is replaced in whichever file holds it. A client entity is shared with the
//! user, so it only ever gains entries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use animc_bedrock::pack::Pack;
use animc_core::{Diagnostic, Result};
use animc_files::json::{Editor, Json, print};
use animc_files::names::Identifier;
use animc_files::warning_listing;
use serde_json::{Map, Value, json};

use super::packs::Files;
use super::{Entity, animation};

const GEOMETRIES: &str = "minecraft:geometry";
const DESCRIPTION: [&str; 2] = ["minecraft:client_entity", "description"];

/// A kind of file that holds definitions by id.
#[derive(Clone, Copy)]
pub enum Table {
    Animations,
    Controllers,
}

impl Table {
    fn key(self) -> &'static str {
        ["animations", "animation_controllers"][self as usize]
    }

    pub fn file(self, entries: Map<String, Value>) -> Value {
        let version = [animation::FORMAT_VERSION, "1.10.0"][self as usize];
        Value::from_iter([("format_version", Value::from(version)), (self.key(), entries.into())])
    }
}

pub struct Merger {
    pack: Pack,
    /// The files that were looked at, and parse.
    parsed: BTreeMap<String, Editor>,
    pub files: Files,
    pub warnings: Vec<Diagnostic>,
}

impl Merger {
    pub fn open(existing: Option<&Path>, warnings: Vec<Diagnostic>) -> Result<Self> {
        let pack = existing.map(Pack::from_folder).transpose()?.unwrap_or_default();
        Ok(Self { pack, parsed: BTreeMap::new(), files: Files::new(), warnings })
    }

    /// Finds the definitions under `folder` from now on. A broken file matters only if animc must write to it.
    pub fn look_in(&mut self, folder: &str) {
        let names = self.pack.names().filter(|name| name.starts_with(folder) && name.ends_with(".json"));
        let parse = |name: &str| Some((name.to_owned(), Editor::open(&self.pack.read(name).ok()?).ok()?));
        self.parsed.extend(names.filter_map(parse));
    }

    /// Whether there is no manifest yet.
    pub fn is_new_pack(&self) -> Result<bool> {
        if !self.pack.contains("manifest.json") {
            return Ok(true);
        }
        let manifest = Editor::open(&self.pack.read("manifest.json")?).ok();
        let modules =
            manifest.as_ref().and_then(|manifest| manifest.root().get("modules")).map_or(&[][..], Json::items);
        let kinds: Vec<&str> = modules.iter().filter_map(|module| module.get("type")?.as_str()).collect();
        if kinds.is_empty() || kinds.contains(&"resources") {
            return Ok(false);
        }
        let error = Diagnostic::new("this is not a resource pack").with_cure("give -o the resource pack's folder");
        Err(error.in_file(self.path_of("manifest.json")))
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.pack.path_of(name)
    }

    pub fn put(&mut self, name: &str, bytes: Vec<u8>) {
        self.files.insert(name.to_owned(), bytes);
    }

    pub fn put_if_absent(&mut self, name: &str, bytes: Vec<u8>) {
        if !self.pack.contains(name) {
            self.put(name, bytes);
        }
    }

    fn holder(&self, holds: impl Fn(&Json) -> bool) -> Option<String> {
        self.parsed.iter().find(|(_, file)| holds(file.root())).map(|(name, _)| name.clone())
    }

    /// Edits a file of the pack.
    fn edit<T>(&mut self, name: &str, change: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        let path = self.path_of(name);
        let mut file = match self.parsed.remove(name) {
            Some(file) => file,
            None => Editor::open(&self.pack.read(name)?).map_err(|error| error.in_file(&path))?,
        };
        let outcome = change(&mut file).map_err(|error| error.in_file(&path))?;
        self.put(name, file.to_bytes());
        self.parsed.insert(name.to_owned(), file);
        Ok(outcome)
    }

    /// The animations in the pack whose ids start with `prefix`, apart from `ours`.
    pub fn other_animations(&self, prefix: &str, ours: &Map<String, Value>) -> Vec<String> {
        let tables = self.parsed.values().filter_map(|file| file.root().get(Table::Animations.key()));
        let ids = tables.flat_map(Json::members).map(|member| member.key.value.clone());
        ids.filter(|id| id.starts_with(prefix) && !ours.contains_key(id)).collect()
    }

    /// Replaces each entry where it is defined, and puts the new ones into the file `home`.
    pub fn entries(&mut self, table: Table, home: &str, entries: Map<String, Value>) -> Result<()> {
        let mut by_file: BTreeMap<String, Map<String, Value>> = BTreeMap::new();
        for (id, entry) in entries {
            let holder = self.holder(|root| root.at(&[table.key(), &id]).is_some());
            by_file.entry(holder.unwrap_or_else(|| home.to_owned())).or_default().insert(id, entry);
        }
        for (name, entries) in by_file {
            if !self.pack.contains(&name) {
                self.put(&name, print(&table.file(entries)).into_bytes());
                continue;
            }
            self.edit(&name, |file| {
                // Each edit parses the file anew, which a large one that only animc has printed can do without.
                let mut whole = file.root().to_value();
                let is_plain = whole[table.key()].is_object() && print(&whole) == file.text();
                if !is_plain || file.to_bytes() != file.text().as_bytes() {
                    return entries.iter().try_for_each(|(id, entry)| file.set(&[table.key(), id], entry));
                }
                entries.into_iter().for_each(|(id, entry)| whole[table.key()][id] = entry);
                *file = Editor::open(print(&whole).as_bytes())?;
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Puts in the one geometry of `ours`, a whole file. Gives whether it replaces one with other bones.
    pub fn geometry(&mut self, home: &str, ours: &Value) -> Result<bool> {
        let geometry = &ours[GEOMETRIES][0];
        let id = geometry["description"]["identifier"].as_str();
        let is_ours = |item: &Json| item.at(&["description", "identifier"]).and_then(Json::as_str) == id;
        let place = |root: &Json| root.get(GEOMETRIES)?.items().iter().position(is_ours);
        let Some(name) = self.holder(|root| place(root).is_some()) else {
            let name = self.free_name(home)?;
            self.put(&name, print(ours).into_bytes());
            return Ok(false);
        };
        self.edit(&name, |file| {
            let index = place(file.root()).unwrap_or_default().to_string();
            let version = |text: &str| text.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>();
            let stated = file.root().get("format_version").and_then(Json::as_str).map(version);
            if stated < ours["format_version"].as_str().map(version) {
                file.set(&["format_version"], &ours["format_version"])?;
            }
            let changed = file.get(&[GEOMETRIES, &index, "bones"]).as_ref() != Some(&geometry["bones"]);
            for (key, value) in geometry["description"].as_object().into_iter().flatten() {
                file.set(&[GEOMETRIES, &index, "description", key], value)?;
            }
            file.set(&[GEOMETRIES, &index, "bones"], &geometry["bones"])?;
            Ok(changed)
        })
    }

    /// `name`, or else a numbered form of it that no file has.
    fn free_name(&self, name: &str) -> Result<String> {
        // A file there that does not parse may well be animc's own, with a slip of the user's in it.
        if self.pack.contains(name) && !self.parsed.contains_key(name) {
            Editor::open(&self.pack.read(name)?).map_err(|error| error.in_file(self.path_of(name)))?;
        }
        let (stem, extensions) = name.split_once('.').unwrap_or((name, ""));
        let numbered = (2..).map(|number| format!("{stem}_{number}.{extensions}"));
        let is_taken = |name: &String| {
            self.files.contains_key(name) || self.pack.names().any(|taken| taken.eq_ignore_ascii_case(name))
        };
        Ok(std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default())
    }

    fn entity_holder(&self, identifier: &Identifier) -> Option<String> {
        let wanted = identifier.to_string();
        self.holder(|root| root.at(&DESCRIPTION).and_then(|at| at.get("identifier")?.as_str()) == Some(&wanted))
    }

    /// Whether the pack has this entity, and it plays animations but does not list the controller `short`.
    pub fn plays_without(&self, identifier: &Identifier, short: &str) -> bool {
        let found = self.entity_holder(identifier).and_then(|name| self.parsed[&name].root().at(&DESCRIPTION));
        found.is_some_and(|entity| {
            let lists = [entity.at(&["scripts", "animate"]), entity.get("animation_controllers")];
            let listed = entity.at(&["animations", short]).and_then(Json::as_str);
            lists.into_iter().flatten().any(|list| !list.items().is_empty())
                && listed != Some(&identifier.controller(short))
        })
    }

    pub fn client_entity(&mut self, entity: &Entity) -> Result<()> {
        let Some(name) = self.entity_holder(&entity.identifier) else {
            let name = self.free_name(&format!("entity/{}.entity.json", entity.identifier.id()))?;
            let file = json!({"format_version": "1.10.0", DESCRIPTION[0]: {DESCRIPTION[1]: entity.client}});
            self.put(&name, print(&file).into_bytes());
            return Ok(());
        };
        let kept = self.edit(&name, |file| add_to_entity(file, &entity.client))?;
        let warning =
            warning_listing(kept, "these entries point elsewhere than at what animc wrote, and stay as they are");
        self.warnings.extend(warning.map(|warning| warning.in_file(self.pack.path_of(&name))));
        Ok(())
    }
}

/// Adds what the entity lacks, and gives the geometries and animations that it has with other values.
fn add_to_entity(file: &mut Editor, ours: &Value) -> Result<Vec<String>> {
    let [root, description] = DESCRIPTION;
    let known = file.get(&[root, description, "animations"]).unwrap_or_default();
    let mut kept = Vec::new();
    for (key, value) in ours.as_object().into_iter().flatten() {
        if key == "scripts" {
            add_scripts(file, value, &known)?;
            continue;
        }
        let Some(theirs) = file.get(&[root, description, key]) else {
            file.set(&[root, description, key], value)?;
            continue;
        };
        for (name, entry) in value.as_object().into_iter().flatten() {
            match theirs.get(name) {
                None => file.set(&[root, description, key, name], entry)?,
                Some(other) if other != entry && matches!(&**key, "geometry" | "animations") => {
                    kept.push(format!("{key}.{name}"));
                }
                Some(_) => {}
            }
        }
    }
    Ok(kept)
}

/// An animation that the entity has `known` already and does not play, the user has chosen not to play.
fn add_scripts(file: &mut Editor, scripts: &Value, known: &Value) -> Result<()> {
    for (name, script) in scripts.as_object().into_iter().flatten() {
        let path = [DESCRIPTION[0], DESCRIPTION[1], "scripts", name];
        let is_new = |item: &&Value| item.as_str().is_none_or(|short| known.get(short).is_none());
        match script.as_array() {
            Some(items) => items.iter().filter(is_new).try_for_each(|item| file.push_unique(&path, item))?,
            None if file.get(&path).is_none() => file.set(&path, script)?,
            None => {}
        }
    }
    Ok(())
}
