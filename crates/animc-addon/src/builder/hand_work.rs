//! Finds what a user has added to a project's entity that no record lists.
//!
//! Each key, list item and text of the old entity must be in the new one too, or be of a kind that every build writes.

use serde_json::{Value, json};

use super::is_in_subfolder;
use super::{Kind, PackBuilder};
use crate::switching::INTERACT_TEXT;

/// The edge of the world, which bounds the property of a point.
const POINT_RANGE: f64 = 30_000_000.0;

/// Whether `old` holds something that `new` lacks, and that `is_generated` does not claim by its path and value.
fn has_more(old: &Value, new: &Value, path: &str, is_generated: &dyn Fn(&str, &Value) -> bool) -> bool {
    match old {
        _ if old == new || is_generated(path, old) => false,
        Value::Object(members) if !members.is_empty() => {
            members.iter().any(|(key, member)| has_more(member, &new[key], &format!("{path}/{key}"), is_generated))
        }
        Value::Array(items) if !items.iter().any(Value::is_number) => {
            let known = new.as_array().map_or(&[][..], Vec::as_slice);
            items.iter().any(|item| !known.contains(item) && !is_generated(path, item))
        }
        Value::String(_) => true,
        // Numbers follow the source.
        _ => new.is_null(),
    }
}

/// The first variable of a statement, without `v.`.
fn first_variable(statement: &str) -> Option<&str> {
    statement
        .split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter))
        .find_map(|word| word.strip_prefix("v."))
}

fn first_word(name: &str) -> &str {
    name.split('_').next().unwrap_or(name)
}

/// Whether an entry of a server entity is one by which the switcher's clip is chosen.
fn is_switcher_entry(path: &str, value: &Value, identifier: &str) -> bool {
    let namespace = identifier.split(':').next().unwrap_or_default();
    let (property, next) = (format!("{namespace}:clip"), format!("{namespace}:next_clip"));
    if let Some(event) = path.strip_prefix("/events/") {
        let only_chooses = *value == json!({"set_property": {&property: value["set_property"][&property]}});
        return only_chooses && (event == next || event.starts_with(&format!("{namespace}:play_")));
    }
    let interaction = json!({"interact_text": INTERACT_TEXT.0, "on_interact": {"event": next, "target": "self"}});
    path == format!("properties/{property}")
        || (path == "/components/minecraft:interact/interactions" && *value == interaction)
}

/// Whether a property is a coordinate of a target's point. A build adds those after the entity.
pub(super) fn is_point_declaration(value: &Value) -> bool {
    value["type"] == "float"
        && value["range"][1].as_f64() == Some(POINT_RANGE)
        && value["default"].as_f64() == Some(0.0)
}

impl PackBuilder {
    /// Whether replacing the entity `old` with `new`, which may be null, would lose something that no build wrote.
    pub(super) fn has_hand_work(&self, old: &Value, new: &Value) -> bool {
        let identifier = old["description"]["identifier"].as_str().unwrap_or_default();
        let is_built = |id: &Value| {
            [Kind::Animation, Kind::Controller, Kind::Geometry].into_iter().any(|kind| {
                id.as_str().and_then(|id| self.holder(kind, id)).is_some_and(|name| is_in_subfolder(kind, &name))
            })
        };
        let shorts = &old["description"]["animations"];
        let new_scripts = new["description"]["scripts"].to_string();
        // A layer's variables and animations start with its name.
        let is_built_variable = |variable: &str| {
            let mut built = shorts.as_object().into_iter().flatten().filter(|(_, id)| is_built(id));
            matches!(first_word(variable), "animc" | "param")
                || new_scripts.contains(&format!("v.{variable} "))
                || built.any(|(short, _)| first_word(short) == first_word(variable))
        };
        let is_generated = |path: &str, value: &Value| {
            let text = value.as_str().unwrap_or_default();
            match path.strip_prefix("/description/").unwrap_or(path) {
                "identifier" | "scripts/should_update_bones_and_effects_offscreen" => true,
                "is_spawnable" => *value == false,
                "is_summonable" => *value == true,
                "/components/minecraft:physics" => value.as_object().is_some_and(|fields| fields.is_empty()),
                "/components/minecraft:collision_box/width" | "/components/minecraft:collision_box/height" => true,
                "materials/default" => matches!(text, "entity_alphatest" | "entity_alphablend"),
                "textures/default" => text == format!("textures/entity/{}", identifier.replace(':', "/")),
                "render_controllers" => text == "controller.render.default",
                "geometry/default" => is_built(value),
                "scripts/initialize" | "scripts/pre_animation" => first_variable(text).is_some_and(is_built_variable),
                "scripts/animate" => {
                    let conditional = value.as_object().and_then(|entry| entry.keys().next());
                    is_built(&shorts[conditional.map_or(text, String::as_str)])
                }
                other if other.starts_with("animations/") => is_built(value),
                other => {
                    is_switcher_entry(other, value, identifier)
                        || (other.starts_with("properties/") && is_point_declaration(value))
                }
            }
        };
        has_more(old, new, "", &is_generated)
    }
}
