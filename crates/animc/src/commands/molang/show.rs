//! A script as pieces to paste, each under a comment that says where.

use animc_files::json::print;
use animc_targeting::Script;
use serde_json::{Map, Value, json};

pub fn to_paste(script: &Script, entity: Option<&str>) -> String {
    let mut scripts = json!({ "initialize": script.initialize, "pre_animation": script.pre_animation });
    let (mut ids, mut definitions, mut first, mut last) = (Map::new(), Map::new(), Vec::new(), Vec::new());
    for animation in &script.animations {
        let (short, id) = script.animation_names(animation, entity.unwrap_or("demo:entity"));
        ids.insert(short, json!(id));
        definitions.insert(id, animation.definition());
        let entries = if animation.plays_first() { &mut first } else { &mut last };
        entries.push(script.animate_entry(animation));
    }
    let mut pieces = Vec::new();
    let mut add = |place: &str, members: Value| pieces.push(format!("// {place}\n{}", without_braces(&members)));
    let place = "In the client entity's description, each list at the end of the one that it has";
    if ids.is_empty() {
        add(place, json!({ "scripts": scripts }));
    } else {
        scripts["animate"] = json!(last);
        add(place, json!({ "animations": ids, "scripts": scripts }));
        if !first.is_empty() {
            add("In its scripts, before all else that it plays", json!({ "animate": first }));
        }
        add("In an animation file, under \"animations\"", definitions.into());
    }
    for (clip, field, value) in script.clip_fields() {
        add(&format!("In {clip:?}, to tell the script when it plays"), json!({ field: value }));
    }
    if !script.properties().is_empty() {
        add("In the behavior entity's description", json!({ "properties": script.properties() }));
    }
    pieces.extend(script.new_bone.iter().map(|bone| format!("// In the geometry's bones\n{}", print(bone))));
    if let Some([width, height]) = script.visible_bounds {
        let bounds = json!({ "visible_bounds_width": width, "visible_bounds_height": height });
        pieces.push(format!("// In the geometry's description, to keep the line in view\n{}", without_braces(&bounds)));
    }
    pieces.extend(script.variables.iter().map(|names| format!("// The position is in {}\n", names.join(", "))));
    for (name, text) in script.modules(entity) {
        pieces.push(format!("// In the behavior pack, as scripts/animc/{name}\n{text}"));
    }
    pieces.join("\n") + "\n"
}

fn without_braces(object: &Value) -> String {
    let members = object.as_object().into_iter().flatten();
    let members: Vec<_> = members.map(|(key, value)| format!("{}: {}", json!(key), print(value).trim_end())).collect();
    members.join(",\n") + "\n"
}
