//! Entities. Unless it is a project's, a client entity is shared with the user, so it only ever gains entries.

use animc_core::Result;
use animc_files::json::{Editor, Json};
use animc_files::names::Identifier;
use animc_files::record::fingerprint;
use animc_files::warning_listing;
use serde_json::{Value, json};

use super::{Kind, PackBuilder};

const ROOT: &str = "minecraft:client_entity";
const DESCRIPTION: &str = "description";

impl PackBuilder {
    /// Whether the pack has this entity, and it plays animations but does not list the controller `short`.
    pub fn plays_without(&self, identifier: &Identifier, short: &str) -> Result<bool> {
        let holder = self.holder(Kind::ClientEntity, &identifier.to_string()).filter(|_| !self.is_project);
        let Some(name) = holder else { return Ok(false) };
        let file = self.folder.read_json(&name)?;
        let part = |path: &[&str]| file.root().at(&[ROOT, DESCRIPTION])?.at(path);
        let lists = [part(&["scripts", "animate"]), part(&["animation_controllers"])];
        let listed = part(&["animations", short]).and_then(Json::as_str);
        let plays = lists.into_iter().flatten().any(|list| !list.items().is_empty());
        Ok(plays && listed != Some(&identifier.controller(short)))
    }

    pub fn add_client_entity(&mut self, identifier: &Identifier, description: &Value) -> Result<()> {
        let kind = Kind::ClientEntity;
        let (home, ours) = (self.file_name(kind, identifier.id()), kind.file(json!({DESCRIPTION: description})));
        match self.holder(kind, &identifier.to_string()) {
            _ if self.is_project => self.add_file(kind, &home, ours)?,
            None => self.folder.put_json(&self.free_name(&home)?, &ours),
            Some(name) => {
                let kept = self.folder.edit_json(&name, |file| add_missing(file, description))?;
                let warning = warning_listing(
                    kept,
                    "these entries point elsewhere than at what animc wrote, and stay as they are",
                );
                self.warnings.extend(warning.map(|warning| warning.in_file(self.folder.path_of(&name))));
            }
        }
        Ok(())
    }

    /// `entity` holds `description`, `components` and `events`.
    pub fn add_server_entity(&mut self, identifier: &Identifier, entity: Value) -> Result<()> {
        let kind = Kind::ServerEntity;
        self.add_file(kind, &self.file_name(kind, identifier.id()), kind.file(entity))
    }

    /// Whether the `old` statements of an installed script may give way to `new` ones, which are then recorded. They are
    /// in the client entity of the file `name`, which is otherwise the user's.
    pub fn may_replace_statements(&mut self, entity: &str, script: &str, name: &str, old: &str, new: &str) -> bool {
        let key = format!("#script/{entity}/{script}");
        self.folder.keep(&key);
        // A project has just written its entity, and guards it as a whole.
        let is_replaced = !self.is_project && !old.is_empty() && old != new;
        if is_replaced && !self.folder.may_replace(&key, name, &fingerprint(old.as_bytes()), || true) {
            return false;
        }
        self.folder.note(&key, fingerprint(new.as_bytes()));
        true
    }

    /// Changes the server entity, if the pack has it.
    pub fn edit_server_entity(
        &mut self,
        identifier: &Identifier,
        change: impl FnOnce(&mut Editor) -> Result<()>,
    ) -> Result<()> {
        let name = self.holder(Kind::ServerEntity, &identifier.to_string());
        name.map_or(Ok(()), |name| self.folder.edit_json(&name, change))
    }
}

/// Adds what the entity lacks, and gives the geometries and animations that it has with other values.
fn add_missing(file: &mut Editor, ours: &Value) -> Result<Vec<String>> {
    let known = file.get(&[ROOT, DESCRIPTION, "animations"]).unwrap_or_default();
    crate::materials::update(file, [ROOT, DESCRIPTION], ours)?;
    let mut kept = Vec::new();
    for (key, value) in ours.as_object().into_iter().flatten() {
        let theirs = file.get(&[ROOT, DESCRIPTION, key]);
        if theirs.is_none() && key != "scripts" {
            file.set(&[ROOT, DESCRIPTION, key], value)?;
            continue;
        }
        for (name, entry) in value.as_object().into_iter().flatten() {
            let path = [ROOT, DESCRIPTION, key, name];
            match (entry.as_array(), file.get(&path)) {
                // An animation that the entity knows already and does not play, the user has chosen not to play.
                (Some(items), _) => {
                    for item in items.iter().filter(|item| item.as_str().is_none_or(|short| known[short].is_null())) {
                        file.push_unique(&path, item)?;
                    }
                }
                (None, None) => file.set(&path, entry)?,
                (None, Some(other)) if other != *entry && matches!(&**key, "geometry" | "animations") => {
                    kept.push(format!("{key}.{name}"));
                }
                _ => {}
            }
        }
    }
    Ok(kept)
}
