//! The definitions of one entity, open to edits until they become files.

use std::collections::BTreeMap;

use animc_compactor::bedrock::{Bounds, Keys};
use animc_core::{Clip, Diagnostic, LoopMode, Texture};
use animc_files::json::number;
use animc_files::names::{Identifier, Names};
use serde_json::{Map, Value, json};

use super::events::{self, Listener};
use super::skeleton::{Look, set_visible_bounds};
use super::{Skeleton, animation};

#[derive(Clone, Debug)]
pub(super) enum Geometry {
    Own(Value),
    /// The text of the user's file.
    Given(String),
}

#[derive(Clone, Debug)]
pub struct Addon {
    pub identifier: Identifier,
    /// The `description` of the client entity.
    pub client: Value,
    /// What `minecraft:entity` holds: `description`, `components`, `events`.
    pub behavior: Value,
    /// By id.
    pub animations: Map<String, Value>,
    /// By id.
    pub controllers: Map<String, Value>,
    /// By id.
    pub(super) render_controllers: Map<String, Value>,
    /// Modules of the behavior pack by file name, all of which its entry imports.
    pub scripts: BTreeMap<String, String>,
    pub texture: Texture,
    /// Whether the resource pack gets the animations alone, for an entity that the user has.
    pub animations_only: bool,
    pub warnings: Vec<Diagnostic>,
    pub(super) geometry: Geometry,
    /// The short name of each clip that the switcher plays, and whether the switcher must repeat it.
    pub(super) switched: Vec<(String, bool)>,
    /// The version of the script API that [`Self::scripts`] need.
    pub(super) script_api: &'static str,
    bounds: Bounds,
}

impl Addon {
    /// An entity that can be summoned and stands at rest.
    pub fn new(identifier: Identifier, skeleton: &Skeleton) -> Self {
        let (geometry_id, geometry) = match &skeleton.look {
            Look::Given { id, file } => (id.clone(), Geometry::Given(file.clone())),
            _ => (identifier.geometry(), Geometry::Own(skeleton.geometry(&identifier).unwrap_or_default())),
        };
        let bounds = skeleton.rest_bounds();
        let size = bounds.max - bounds.min;
        let blocks = |length: f64| number(length.clamp(0.25, 4.0), 2);
        let mut client = json!({
            "identifier": identifier.to_string(),
            "materials": {},
            "textures": {},
            "geometry": {"default": geometry_id},
        });
        let render_controllers = crate::materials::choose(&mut client, &identifier, skeleton);
        let behavior = json!({
            "description": {"identifier": identifier.to_string(), "is_spawnable": false, "is_summonable": true},
            "components": {
                "minecraft:physics": {},
                "minecraft:collision_box": {"width": blocks(size.x.midpoint(size.z)), "height": blocks(bounds.max.y)},
            },
        });
        Self {
            identifier,
            client,
            behavior,
            animations: Map::new(),
            controllers: Map::new(),
            render_controllers,
            scripts: BTreeMap::new(),
            texture: skeleton.texture.clone(),
            animations_only: false,
            warnings: Vec::new(),
            geometry,
            switched: Vec::new(),
            script_api: animc_bedrock::SCRIPT_API,
            bounds,
        }
    }

    /// Adds an animation with the loop mode and the events of `clip`, and gives the entity its `short` name and
    /// the effects that it plays. The visible bounds grow to cover it.
    pub fn add_animation(&mut self, short: &str, skeleton: &Skeleton, clip: &Clip, keys: &Keys) {
        let id = self.identifier.animation(short);
        self.client["animations"][short] = id.as_str().into();
        let mut entry = animation::entry(skeleton.bones(), keys, clip.looping);
        events::add(&mut entry, clip, skeleton, Listener::Entity(&mut self.client), &mut self.warnings);
        self.animations.insert(id, entry.into());
        self.cover(keys.bounds);
    }

    /// Adds an animation as it is written, under a short name like `wanted`, which it gives.
    pub fn add_written_animation(&mut self, wanted: &str, animation: Value) -> String {
        let short = self.free_short(wanted);
        let id = self.identifier.animation(&short);
        self.client["animations"][&short] = id.as_str().into();
        self.animations.insert(id, animation);
        short
    }

    /// A short name like `wanted` that no animation or controller has.
    pub fn free_short(&self, wanted: &str) -> String {
        let taken = self.client["animations"].as_object().into_iter().flat_map(Map::keys);
        Names::without(taken.map(String::as_str)).claim(wanted, "clip")
    }

    /// Puts a bone at the origin above all others, and gives its name. `None` if the geometry is the user's.
    pub fn add_root_bone(&mut self) -> Option<String> {
        let Geometry::Own(file) = &mut self.geometry else { return None };
        let bones = file["minecraft:geometry"][0]["bones"].as_array_mut()?;
        let name = Names::without(bones.iter().filter_map(|bone| bone["name"].as_str())).claim("origin", "bone");
        for bone in bones.iter_mut().filter_map(Value::as_object_mut).filter(|bone| !bone.contains_key("parent")) {
            bone.shift_insert(1, "parent".into(), name.as_str().into());
        }
        bones.insert(0, json!({"name": name, "pivot": [0, 0, 0]}));
        Some(name)
    }

    /// Adds a controller, and makes the entity play it after those before it.
    pub fn add_controller(&mut self, short: &str, controller: Value) {
        let id = self.identifier.controller(short);
        self.client["animations"][short] = id.as_str().into();
        match &mut self.client["scripts"]["animate"] {
            Value::Array(list) => list.push(short.into()),
            slot => *slot = json!([short]),
        }
        self.controllers.insert(id, controller);
    }

    /// Makes the entity play these clips one at a time, as events choose.
    pub fn switch_between(&mut self, shorts: &[String], clips: &[Clip]) {
        let repeats = |clip: &Clip| clip.looping == LoopMode::Once && clip.duration > 0.0;
        self.switched = shorts.iter().cloned().zip(clips.iter().map(repeats)).collect();
    }

    /// Makes the visible bounds cover `bounds` too.
    pub fn cover(&mut self, bounds: Bounds) {
        self.bounds = self.bounds.union(bounds);
        if let Geometry::Own(file) = &mut self.geometry {
            set_visible_bounds(file, self.bounds);
        }
    }
}
