//! The definitions of one entity, open to edits until they become files.

use std::collections::BTreeMap;

use animc_compactor::bedrock::{Bounds, Keys};
use animc_core::{Clip, Diagnostic, LoopMode, Texture};
use animc_files::json::number;
use animc_files::names::Identifier;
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
