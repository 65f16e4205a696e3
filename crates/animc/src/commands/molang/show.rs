//! A script as pieces to paste, each under a comment that says where.

use animc_files::json::print;
use animc_targeting::Script;
use serde_json::{Value, json};

pub fn to_paste(script: &Script, entity: Option<&str>) -> String {
    let (short, id) = script.animation_names(entity.unwrap_or("demo:entity"));
    let mut scripts = json!({ "initialize": script.initialize, "pre_animation": script.pre_animation });
    let mut pieces = Vec::new();
    let mut add = |place: &str, members: Value| pieces.push(format!("// {place}\n{}", without_braces(&members)));
    if script.channels.is_empty() {
        add("In the client entity's description", json!({ "scripts": scripts }));
    } else {
        scripts["animate"] = json!([script.animate_entry(&short)]);
        add("In the client entity's description", json!({ "animations": { short: id }, "scripts": scripts }));
        add("In an animation file, under \"animations\"", json!({ id: script.animation() }));
    }
    if let (Some(clip), Some(clock)) = (&script.clip, &script.clip_clock) {
        add(&format!("In {clip:?}, to tell the script when it starts"), json!({ "anim_time_update": clock }));
    }
    if !script.properties().is_empty() {
        add("In the behavior entity's description", json!({ "properties": script.properties() }));
    }
    pieces.extend(script.new_bone.iter().map(|bone| format!("// In the geometry's bones\n{}", print(bone))));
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
