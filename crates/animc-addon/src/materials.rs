//! The materials of a client entity, by what its cubes need.

use animc_core::Result;
use animc_files::json::Editor;
use animc_files::names::Identifier;
use serde_json::{Map, Value, json};

use crate::Skeleton;

/// It discards texels that are less than half opaque, and shows both sides of a face.
const CUT_OUT: &str = "entity_alphatest";
const BLENDED: &str = "entity_alphablend";
/// The game's own, which draws all bones in the default material.
const PLAIN_CONTROLLER: &str = "controller.render.default";

/// Sets the materials and the render controller of a client entity's description. Gives that controller by its id, unless
/// it is the game's.
pub(crate) fn choose(client: &mut Value, identifier: &Identifier, skeleton: &Skeleton) -> Map<String, Value> {
    client["materials"] = json!({"default": if skeleton.is_translucent() { BLENDED } else { CUT_OUT }});
    client["render_controllers"] = json!([PLAIN_CONTROLLER]);
    let bones = skeleton.translucent_bones();
    if bones.is_empty() {
        return Map::new();
    }
    let id = format!("controller.render.{}.{}", identifier.namespace(), identifier.id());
    client["materials"]["translucent"] = BLENDED.into();
    client["render_controllers"] = json!([id]);
    let blended = bones.into_values().map(|bone| json!({bone: "Material.translucent"}));
    let materials: Value = [json!({"*": "Material.default"})].into_iter().chain(blended).collect();
    Map::from_iter([(
        id,
        json!({"geometry": "Geometry.default", "materials": materials, "textures": ["Texture.default"]}),
    )])
}

/// Brings the entity at `path` in a file up to a model that has become translucent, unless the user chose otherwise there.
pub(crate) fn update(file: &mut Editor, path: [&str; 2], ours: &Value) -> Result<()> {
    for (keys, plain) in
        [(&["materials", "default"][..], json!(CUT_OUT)), (&["render_controllers"], json!([PLAIN_CONTROLLER]))]
    {
        let (path, wanted) = ([&path[..], keys].concat(), keys.iter().fold(ours, |value, key| &value[key]));
        if *wanted != plain && !wanted.is_null() && file.get(&path) == Some(plain) {
            file.set(&path, wanted)?;
        }
    }
    Ok(())
}
