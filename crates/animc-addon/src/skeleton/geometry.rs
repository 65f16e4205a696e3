//! The geometry file.

use std::collections::BTreeMap;

use animc_compactor::bedrock::Bounds;
use animc_files::json::{number, vector};
use animc_files::names::{Identifier, Names};
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::{Map, Value, json};

use super::Skeleton;
use super::cubes::{DECIMALS, FileCube};

/// Where the cubes come from.
#[derive(Clone, Debug)]
pub enum Look {
    /// From the source, for each bone.
    Own(Vec<Shapes>),
    /// From the user's geometry: its id and the text of its file.
    Given { id: String, file: String },
    /// From the game.
    Player,
}

#[derive(Clone, Debug, Default)]
pub struct Shapes {
    pub cubes: Vec<FileCube>,
    pub locators: Vec<Locator>,
}

/// In file space.
#[derive(Clone, Debug)]
pub struct Locator {
    pub name: String,
    pub offset: DVec3,
    pub rotation: DVec3,
}

impl Skeleton {
    fn shapes(&self) -> &[Shapes] {
        if let Look::Own(shapes) = &self.look { shapes } else { &[] }
    }

    pub fn cube_count(&self) -> usize {
        self.shapes().iter().map(|shapes| shapes.cubes.len()).sum()
    }

    /// Whether it has cubes, and all need a material that blends.
    pub fn is_translucent(&self) -> bool {
        self.cube_count() > 0 && self.shapes().iter().flat_map(|shapes| &shapes.cubes).all(|cube| cube.is_translucent)
    }

    /// A material is for a whole bone. So where only some cubes are translucent, each bone that has any gets a still child
    /// for them, of this name.
    pub fn translucent_bones(&self) -> BTreeMap<usize, String> {
        let mut names = Names::without(self.bones().iter().map(|joint| joint.name.as_str()));
        let is_mixed = !self.is_translucent();
        let bones = self.shapes().iter().enumerate();
        let bones = bones.filter(|(_, shapes)| is_mixed && shapes.cubes.iter().any(|cube| cube.is_translucent));
        bones
            .map(|(index, _)| (index, names.claim(&format!("{}_translucent", self.bones()[index].name), "bone")))
            .collect()
    }

    /// What the model covers at rest.
    pub fn rest_bounds(&self) -> Bounds {
        let pose = self.joints().to_rig().rest_world();
        let pins = self.armature.probes().iter();
        Bounds::around(pins.flat_map(|pin| pin.points.iter().map(|&point| pose[pin.played].transform_point3(point))))
    }

    /// The whole `.geo.json`, with visible bounds around the rest pose. `None` where the geometry is not animc's.
    pub fn geometry(&self, identifier: &Identifier) -> Option<Value> {
        let Look::Own(shapes) = &self.look else { return None };
        let mut bones = Vec::new();
        let apart = self.translucent_bones();
        for (index, (joint, shapes)) in self.bones().iter().zip(shapes).enumerate() {
            let cubes = |is_apart: bool| {
                let own =
                    shapes.cubes.iter().filter(|cube| is_apart == (cube.is_translucent && apart.contains_key(&index)));
                Some(Vec::from_iter(own.map(FileCube::to_json))).filter(|cubes| !cubes.is_empty()).map(Value::from)
            };
            let locators: Map<_, _> = shapes.locators.iter().map(|at| (at.name.clone(), at.to_json())).collect();
            let fields = [
                ("name", Some(joint.name.as_str().into())),
                ("parent", joint.parent.map(|parent| self.bones()[parent].name.as_str().into())),
                ("pivot", Some(vector(joint.pivot, DECIMALS))),
                ("rotation", (joint.rotation != DVec3::ZERO).then(|| vector(joint.rotation, DECIMALS))),
                ("cubes", cubes(false)),
                ("locators", (!locators.is_empty()).then(|| locators.into())),
            ];
            bones.push(fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect::<Value>());
            if let Some(name) = apart.get(&index) {
                let mut child = json!({"name": name, "parent": joint.name, "pivot": vector(joint.pivot, DECIMALS)});
                child["cubes"] = cubes(true).into();
                bones.push(child);
            }
        }
        let cubes = bones.iter().filter_map(|bone| bone["cubes"].as_array()).flatten();
        let mut faces = cubes.filter_map(|cube| cube["uv"].as_object()).flat_map(Map::values);
        let turns_uv = faces.any(|face| face.get("uv_rotation").is_some());
        let mut file = json!({
            "format_version": if turns_uv { "1.21.0" } else { "1.16.0" },
            "minecraft:geometry": [{
                "description": {
                    "identifier": identifier.geometry(),
                    "texture_width": self.texture.width,
                    "texture_height": self.texture.height,
                },
            }],
        });
        // `json!` would copy them.
        file["minecraft:geometry"][0]["bones"] = bones.into();
        set_visible_bounds(&mut file, self.rest_bounds());
        Some(file)
    }
}

impl Locator {
    fn to_json(&self) -> Value {
        let offset = vector(self.offset, DECIMALS);
        if self.rotation == DVec3::ZERO {
            offset
        } else {
            json!({"offset": offset, "rotation": vector(self.rotation, DECIMALS)})
        }
    }
}

/// Makes the visible bounds of a geometry file cover `bounds` at every yaw, in whole quarters of a block.
pub fn set_visible_bounds(file: &mut Value, bounds: Bounds) {
    let Some(description) = file.pointer_mut("/minecraft:geometry/0/description") else { return };
    let radius = DVec2::max(bounds.min.xz().abs(), bounds.max.xz().abs()).length();
    let up = |blocks: f64| (blocks * 4.0).ceil() / 4.0;
    let (bottom, top) = (-up(-bounds.min.y), up(bounds.max.y));
    description["visible_bounds_width"] = number(2.0 * up(radius), 3);
    description["visible_bounds_height"] = number(top - bottom, 3);
    description["visible_bounds_offset"] = vector(DVec3::Y * top.midpoint(bottom), 3);
}
