//! Tells animc's own work by its content, where no record lists it: version 0.1 kept none, and one can be deleted.
//!
//! The evidence is animc's exact layout and its few fields. A number that was changed in place cannot be seen.

use animc_core::Result;
use animc_files::json::{Editor, Json};
use animc_files::names::{Identifier, legal};
use animc_files::record::fingerprint;
use serde_json::Value;

use super::definitions::{steps, texts};
use super::hand_work::is_point_declaration;
use super::{Kind, PackBuilder, is_in_subfolder};

const ANIMATION_FIELDS: &str =
    "loop animation_length anim_time_update bones timeline sound_effects particle_effects player_animation_library";
const GEOMETRY_DESCRIPTION_FIELDS: &str =
    "identifier texture_width texture_height visible_bounds_width visible_bounds_height visible_bounds_offset";
const SCRIPT_HEADER: &str = "// Written by animc";
/// The [`code_fingerprint`] of each module that version 0.1 wrote.
const FIRST_MODULES: [&str; 6] = [
    "a759f218cf0e3ac2",
    "70773b428f5427f5",
    "9f83522764871e1b",
    "98de1dd5e187f8ff",
    "1d6b2301558b94fb",
    "42dc70863f5f7a33",
];

fn has_only(json: &Json, fields: &str) -> bool {
    json.members().iter().all(|member| fields.split(' ').any(|field| field == member.key.as_str()))
}

fn items<'a>(json: &'a Json, key: &str) -> &'a [Json] {
    json.get(key).map_or(&[], Json::items)
}

fn members<'a>(json: &'a Json, key: &str) -> impl Iterator<Item = &'a Json> {
    json.get(key).into_iter().flat_map(Json::members).map(|member| &member.value)
}

fn holds_text(json: &Json) -> bool {
    json.as_str().is_some() || json.members().iter().map(|member| &member.value).chain(json.items()).any(holds_text)
}

impl PackBuilder {
    /// Whether a later run would replace this definition. It only adds to the entities that are not a project's.
    pub(super) fn is_replaced_whole(&self, kind: Kind, name: &str) -> bool {
        is_in_subfolder(kind, name) || !kind.is_entity()
    }

    /// `file` is the file `name`, which holds the definition. `new` is what would replace it, or null if that is unknown.
    pub(super) fn looks_generated(&self, kind: Kind, id: &str, name: &str, file: &Editor, new: &Value) -> bool {
        let old = || file.get(&steps(&kind.path(file.root(), id))).unwrap_or_default();
        self.has_generated_form(kind, id, name, file) && !(kind.is_entity() && self.has_hand_work(&old(), new))
    }

    fn has_generated_form(&self, kind: Kind, id: &str, name: &str, file: &Editor) -> bool {
        let path = kind.path(file.root(), id);
        let path = steps(&path);
        let (Some(json), Some(text)) = (file.root().at(&path), file.text_at(&path)) else { return false };
        let (is_printed, is_projects) = (file.is_as_printed(&path), is_in_subfolder(kind, name));
        match kind {
            Kind::RenderController | Kind::Attachable | Kind::Item => false,
            Kind::Animation => {
                let has_molang = json.get("bones").is_some_and(holds_text);
                let has_own_clock =
                    json.get("anim_time_update").and_then(Json::as_str).is_some_and(|clock| !clock.contains("animc"));
                let is_plain = has_only(json, ANIMATION_FIELDS)
                    && members(json, "bones").all(|bone| has_only(bone, "position rotation scale"))
                    && (id.contains("animc_") || !(has_molang || has_own_clock));
                is_printed && (is_projects || is_plain)
            }
            Kind::Controller => {
                is_printed
                    && (is_projects || members(json, "states").all(|state| has_only(state, "animations transitions")))
            }
            Kind::Geometry => {
                let is_plain = |bone: &Json| {
                    has_only(bone, "name parent pivot rotation cubes locators")
                        && items(bone, "cubes").iter().all(|cube| has_only(cube, "origin size pivot rotation uv"))
                };
                is_printed
                    && json.get("description").is_some_and(|own| has_only(own, GEOMETRY_DESCRIPTION_FIELDS))
                    && items(json, "bones").iter().all(is_plain)
            }
            Kind::ClientEntity | Kind::ServerEntity => {
                // Installing a script changes the layout. One that `animc molang` installed would be lost.
                let has_point = |property: &Json| is_point_declaration(&property.to_value());
                let has_points = json.get("description").is_some_and(|own| members(own, "properties").any(has_point));
                let has_script = (text.contains("animc_") || has_points) && serde_json::from_str::<Value>(text).is_ok();
                let is_installed = self.folder.is_on_disk(&format!("animations/{}.animc.json", legal(id, "entity")));
                is_projects && !is_installed && (is_printed || has_script)
            }
        }
    }

    /// Whether this project filled the subfolders with version 0.1, which cleared them in each build and wrote no texts.
    pub fn is_first_version_of(&self, entities: &[Identifier]) -> bool {
        let is_there = |entity: &Identifier| {
            let holder = self.holder(Kind::ClientEntity, &entity.to_string());
            holder.is_some_and(|name| is_in_subfolder(Kind::ClientEntity, &name))
                && !self.has_text(&format!("entity.{entity}.name"))
        };
        self.folder.owned().next().is_none() && entities.iter().any(is_there)
    }

    /// Enters what such a build left as the owner's, so that it goes once it is stale. The `entities` that the project
    /// still has are judged later, against what replaces them.
    pub fn adopt_subfolders(&mut self, entities: &[Identifier]) -> Result<()> {
        let mut names: Vec<String> = self
            .holders
            .iter()
            .filter(|((kind, _), name)| is_in_subfolder(*kind, name))
            .map(|(_, name)| name.clone())
            .collect();
        names.dedup();
        for name in names {
            let file = self.folder.read_json(&name)?;
            for ((kind, id), text) in texts(&file) {
                let key = kind.record_key(&id);
                let is_rebuilt = kind.is_entity() && entities.iter().any(|entity| entity.to_string() == id);
                if is_rebuilt
                    || self.folder.record.written.contains_key(&key)
                    || !self.has_generated_form(kind, &id, &name, &file)
                {
                    continue;
                }
                // No text has the empty fingerprint, so removing an entity with hand work is a conflict.
                let is_intact = self.looks_generated(kind, &id, &name, &file, &Value::Null);
                self.folder.note(&key, if is_intact { fingerprint(text.as_bytes()) } else { String::new() });
            }
        }
        for name in self.indexed_modules()? {
            let Some(bytes) = self.folder.read(&name)? else { continue };
            // A copy of a script that the project no longer has cannot be told from one that the user put here.
            if is_generated_script(&bytes, "") && !self.folder.record.written.contains_key(&name) {
                self.folder.note(&name, fingerprint(&bytes));
            }
        }
        Ok(())
    }
}

/// Whether a module is one of animc's, or is `new`, in all but its data.
pub(super) fn is_generated_script(old: &[u8], new: &str) -> bool {
    let old = String::from_utf8_lossy(old);
    let code = code_fingerprint(&old);
    old.starts_with(SCRIPT_HEADER) && (FIRST_MODULES.contains(&&*code) || code == code_fingerprint(new))
}

/// The fingerprint of a module without its top-level constants in capitals, which hold its data. Comments count.
fn code_fingerprint(script: &str) -> String {
    let (mut code, mut is_data) = (String::new(), false);
    for line in script.lines() {
        let declared =
            line.trim_start_matches("export ").strip_prefix("const ").and_then(|rest| rest.split(' ').next());
        is_data |= declared.is_some_and(|name| name == name.to_uppercase());
        if !is_data || line.contains("//") || line.contains("/*") {
            code.extend([line, "\n"]);
        }
        is_data &= !line.ends_with(';');
    }
    fingerprint(code.as_bytes())
}
