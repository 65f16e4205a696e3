//! Adding, replacing and removing definitions, and keeping their record.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use animc_core::{Diagnostic, Result};
use animc_files::json::{Editor, Json, print};
use animc_files::record::{Entry, fingerprint};
use animc_molang::Version;
use serde_json::{Map, Value};

use super::{INSTALLER, Kind, PackBuilder, additions};

pub(super) fn steps(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}

/// Only for use within one run.
fn quick_hash(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

/// The text of each definition in a file.
pub(super) fn texts(file: &Editor) -> BTreeMap<(Kind, String), &str> {
    let mut texts = BTreeMap::new();
    for kind in Kind::ALL {
        for (id, json) in kind.definitions(file.root()) {
            texts.entry((kind, id.to_owned())).or_insert(&file.text()[json.span.range()]);
        }
    }
    texts
}

impl PackBuilder {
    /// The definitions of one kind whose ids start with `prefix`, as they stand now.
    pub fn definitions(&self, kind: Kind, prefix: &str) -> Result<Map<String, Value>> {
        let wanted = self.holders.iter().filter(|((own, id), _)| *own == kind && id.starts_with(prefix));
        let mut found = Map::new();
        for name in wanted.map(|(_, name)| name).collect::<BTreeSet<_>>() {
            let file = self.folder.read_json(name)?;
            for (id, json) in kind.definitions(file.root()).into_iter().filter(|(id, _)| id.starts_with(prefix)) {
                found.entry(id).or_insert_with(|| json.to_value());
            }
        }
        Ok(found)
    }

    /// The definition `id` as it stands now; null if there is none.
    pub fn definition(&self, kind: Kind, id: &str) -> Result<Value> {
        Ok(self.definitions(kind, id)?.remove(id).unwrap_or_default())
    }

    /// Adds animations or controllers, by id. Those that are new go into the file `home`.
    pub fn add_definitions(&mut self, kind: Kind, home: &str, entries: Map<String, Value>) -> Result<()> {
        self.index_file(home);
        let mut by_file: BTreeMap<String, Map<String, Value>> = BTreeMap::new();
        for (id, entry) in entries {
            by_file.entry(self.holder(kind, &id).unwrap_or_else(|| home.to_owned())).or_default().insert(id, entry);
        }
        for (name, entries) in by_file {
            let old = self.folder.contains(&name).then(|| self.folder.read_json(&name)).transpose()?;
            let mut admitted = Map::new();
            for (id, entry) in entries {
                admitted.extend(self.admit(kind, &id, entry, &name, old.as_ref()).map(|entry| (id, entry)));
            }
            match old {
                Some(_) => self.folder.edit_json(&name, |file| file.set_members(kind.row().key, admitted))?,
                None => {
                    let places = admitted.keys().map(|id| (kind, id.clone())).collect();
                    self.put_fresh(&name, places, &kind.file(admitted.into()));
                }
            }
        }
        Ok(())
    }

    /// Adds the geometry or the entity that is all of the file `ours`. If it is new, that file is called `home`.
    pub fn add_file(&mut self, kind: Kind, home: &str, mut ours: Value) -> Result<()> {
        let content = &mut ours[kind.row().key];
        let slot = if content.is_array() { &mut content[0] } else { content };
        let id = slot["description"]["identifier"].as_str().unwrap_or_default().to_owned();
        let Some(name) = self.holder(kind, &id) else {
            let name = self.free_name(home)?;
            *slot = self.admit(kind, &id, slot.take(), &name, None).unwrap_or_default();
            self.put_fresh(&name, vec![(kind, id)], &ours);
            return Ok(());
        };
        let admitted = self.admit(kind, &id, slot.take(), &name, Some(&self.folder.read_json(&name)?));
        self.folder.edit_json(&name, |file| {
            let Some(definition) = admitted else { return Ok(()) };
            let version = |text: &str| text.parse::<Version>().ok();
            let stated = file.root().get("format_version").and_then(Json::as_str).and_then(version);
            // Other definitions in the file may need its version.
            let is_alone = kind.definitions(file.root()).len() == 1;
            if is_alone || stated < ours["format_version"].as_str().and_then(version) {
                file.set(&["format_version"], &ours["format_version"])?;
            }
            file.replace(&steps(&kind.path(file.root(), &id)), &definition)
        })
    }

    fn put_fresh(&mut self, name: &str, places: Vec<(Kind, String)>, file: &Value) {
        let text = print(file);
        self.fresh.insert(name.to_owned(), (places, quick_hash(text.as_bytes())));
        self.folder.put(name, text);
    }

    /// Whether this run has written `id`, and has not left the user's version in its place.
    pub fn has_generated(&self, kind: Kind, id: &str) -> bool {
        self.generated.contains_key(&(kind, id.to_owned()))
    }

    /// `home`, or else a numbered form of that name which no file has.
    pub(super) fn free_name(&self, home: &str) -> Result<String> {
        // A file there that does not parse may well be animc's own, with a mistake of the user's in it.
        if self.folder.contains(home) {
            self.folder.read_json(home)?;
        }
        let (stem, extensions) = home.split_once('.').unwrap_or((home, ""));
        let numbered =
            (2..).map(|number| animc_files::names::short_path(&format!("{stem}_{number}"), &format!(".{extensions}")));
        let mut names = [home.to_owned()].into_iter().chain(numbered);
        Ok(names.find(|name| !self.folder.contains(name) && !self.taken.contains(name)).unwrap_or_default())
    }

    /// What to write for a definition into the file `name`, which holds `old`; `None` where the user's version stays.
    fn admit(&mut self, kind: Kind, id: &str, mut new: Value, name: &str, old: Option<&Editor>) -> Option<Value> {
        let key = kind.record_key(id);
        self.folder.keep(&key);
        self.holders.insert((kind, id.to_owned()), name.to_owned());
        let generated = new.to_string();
        let mut added = self.folder.record.additions.get(&key).cloned();
        if kind == Kind::Animation && !self.is_project && !self.folder.record.written.contains_key(&key) {
            // With no record, the clock through which a clip tells a script of its start is known by its variable.
            let clock = old.and_then(|file| file.get(&[kind.row().key, id, "anim_time_update"]));
            let clock = clock.filter(|clock| clock.as_str().is_some_and(|text| text.contains("animc")));
            added = clock.map(|clock| Value::from_iter([("anim_time_update", clock)]));
        }
        added.iter().for_each(|added| additions::apply(&mut new, added));
        if let Some(file) = old
            && let Some(text) = file.text_at(&steps(&kind.path(file.root(), id)))
        {
            let found = fingerprint(text.as_bytes());
            if found != fingerprint(new.to_string().as_bytes()) {
                let is_generated =
                    !self.folder.record.written.contains_key(&key) && self.looks_generated(kind, id, name, file, &new);
                if !self.folder.may_replace(&key, name, &found, || is_generated) {
                    return None;
                }
                if added.is_some() && matches!(kind, Kind::Animation | Kind::Geometry) {
                    let warning = Diagnostic::new(format!("{id} has changed under a script that was made for it"));
                    self.warnings.push(warning.with_cure("install the script again with animc molang"));
                }
            }
        }
        self.generated.insert((kind, id.to_owned()), generated);
        Some(new)
    }

    pub(super) fn remove_stale_definitions(&mut self) -> Result<()> {
        let stale: BTreeSet<String> = self.folder.stale().into_iter().collect();
        let mut by_file: BTreeMap<String, Vec<(Kind, String)>> = BTreeMap::new();
        for ((kind, id), name) in self.holders.iter().filter(|((kind, id), _)| stale.contains(&kind.record_key(id))) {
            by_file.entry(name.clone()).or_default().push((*kind, id.clone()));
        }
        for (name, definitions) in by_file {
            let mut file = self.folder.read_json(&name)?;
            for (kind, id) in definitions {
                let path = kind.path(file.root(), &id);
                let found = fingerprint(file.text_at(&steps(&path)).unwrap_or_default().as_bytes());
                if self.folder.may_replace(&kind.record_key(&id), &name, &found, || false) {
                    file.remove(&steps(&path))?;
                }
            }
            let is_bare = texts(&file).is_empty() && !file.text().contains('/') && file.root().members().len() <= 2;
            if is_bare {
                self.folder.output.files.remove(&name);
                self.folder.output.removed.push(name);
            } else {
                self.folder.put(&name, file.to_bytes());
            }
        }
        for key in stale {
            self.folder.record.written.remove(&key);
            self.folder.record.additions.remove(&key);
        }
        Ok(())
    }

    /// Records the definitions as they end up, since scripts edit them after they are added.
    pub(super) fn record_definitions(&mut self) -> Result<()> {
        let names: Vec<String> =
            self.folder.output.files.keys().filter(|name| name.ends_with(".json")).cloned().collect();
        for name in names {
            if let Some((places, printed)) = self.fresh.remove(&name)
                && printed == quick_hash(&self.folder.output.files[&name])
                && places.iter().all(|(kind, id)| !self.folder.record.additions.contains_key(&kind.record_key(id)))
            {
                for place in places {
                    if let Some(generated) = self.generated.remove(&place) {
                        self.folder.note(&place.0.record_key(&place.1), fingerprint(generated.as_bytes()));
                    }
                }
                continue;
            }
            let Ok(new) = self.folder.read_json(&name) else { continue };
            let old = self.folder.read_old(&name)?.and_then(|bytes| Editor::open(&bytes).ok());
            let old_texts = old.as_ref().map(texts).unwrap_or_default();
            for (place, text) in texts(&new) {
                let key = place.0.record_key(&place.1);
                if let Some(generated) = self.generated.remove(&place) {
                    self.folder.note(&key, fingerprint(text.as_bytes()));
                    // A project installs its own scripts anew in each build.
                    if !self.is_project {
                        self.note_additions(&key, &serde_json::from_str(&generated).unwrap_or_default(), text);
                    }
                } else if let (Some(old), Some(&old_text)) = (&old, old_texts.get(&place))
                    && old_text != text
                {
                    let is_generated = self.is_replaced_whole(place.0, &name)
                        && self.looks_generated(place.0, &place.1, &name, old, &Value::Null);
                    self.record_edit(&key, &name, is_generated, old_text, text);
                }
            }
        }
        Ok(())
    }

    /// An edit by animc to a definition that it wrote earlier leaves that definition its own.
    fn record_edit(&mut self, key: &str, name: &str, is_generated: bool, old: &str, new: &str) {
        let found = fingerprint(old.as_bytes());
        let adopted = is_generated.then(|| Entry(found.clone(), String::new()));
        let Some(Entry(written, owner)) = self.folder.record.written.get(key).cloned().or(adopted) else { return };
        if owner == INSTALLER {
            // A script's own animation is replaced, not added to.
            self.folder.may_replace(key, name, &found, || true);
        } else if written != found {
            return;
        } else if let (Ok(mut generated), INSTALLER) = (serde_json::from_str(old), self.folder.owner.as_str()) {
            self.folder.record.additions.get(key).into_iter().for_each(|added| additions::strip(&mut generated, added));
            self.note_additions(key, &generated, new);
        }
        self.folder.record.written.insert(key.to_owned(), Entry(fingerprint(new.as_bytes()), owner));
    }

    fn note_additions(&mut self, key: &str, generated: &Value, text: &str) {
        let added = serde_json::from_str(text).ok().and_then(|edited| additions::between(generated, &edited));
        match added {
            Some(added) => self.folder.record.additions.insert(key.to_owned(), added),
            None => self.folder.record.additions.remove(key),
        };
    }
}
