//! A Bedrock geometry as elements and an outliner.

use std::collections::BTreeMap;

use animc_addon::Skeleton;
use animc_bedrock::files::{Bone, Cube, Definitions, FACE_NAMES, FaceUv, Uv};
use animc_bedrock::space::{angles_to_model, file_to_model};
use animc_core::{Diagnostic, Result};
use animc_files::json::{number, print, vector};
use animc_files::names::{Identifier, Names};
use glam::DVec3;
use serde_json::{Map, Value, json};

use super::ids::Ids;
use crate::read::outliner::{ROTATED_GROUP, model_to_file_angles};

const DECIMALS: usize = 5;
/// The turns about one axis that a cube of a Java Edition model may have in every version, in degrees.
const CUBE_ANGLES: [f64; 3] = [0.0, 22.5, 45.0];
/// The most that the cubes of one group may span in ModelEngine, in px.
pub(super) const LARGEST_GROUP: f64 = 112.0;
/// The axis that each of [`FACE_NAMES`] faces along, and the face opposite it.
const AXES: [usize; 6] = [2, 0, 2, 0, 1, 1];
const OPPOSITES: [usize; 6] = [2, 3, 0, 1, 5, 4];

#[derive(Default)]
pub(super) struct Tree {
    pub elements: Vec<Value>,
    pub outliner: Vec<Value>,
    pub group_count: usize,
    /// The bones with a group that is larger than [`LARGEST_GROUP`].
    pub oversized: Vec<String>,
}

struct Builder<'a> {
    tree: Tree,
    ids: &'a Ids,
    names: Names,
}

/// A cube, and whether it is drawn with blending.
type Drawn<'a> = (&'a Cube, bool);

/// `group_names` has a name for each bone.
pub(super) fn tree(skeleton: &Skeleton, group_names: &[String], identifier: &Identifier, ids: &Ids) -> Result<Tree> {
    let file = skeleton.geometry(identifier).ok_or_else(|| Diagnostic::new("the model is not the source's own"))?;
    let geometries = Definitions::parse(print(&file).as_bytes())?.geometries;
    let bones: BTreeMap<&str, &Bone> =
        geometries.iter().flat_map(|geometry| &geometry.bones).map(|bone| (bone.name.as_str(), bone)).collect();
    // Bedrock needs bones of their own for translucent cubes, and Blockbench does not.
    let (translucent_bones, is_translucent) = (skeleton.translucent_bones(), skeleton.is_translucent());

    let locators = bones.values().flat_map(|bone| &bone.locators).map(|locator| locator.name.as_str());
    let taken = bones.keys().copied().chain(locators).chain([ROTATED_GROUP]);
    let mut builder = Builder { tree: Tree::default(), ids, names: Names::without(taken) };
    let mut children = Vec::new();
    for (index, joint) in skeleton.bones().iter().enumerate() {
        let bone = bones[joint.name.as_str()];
        let mut cubes: Vec<Drawn<'_>> = bone.cubes.iter().map(|cube| (cube, is_translucent)).collect();
        if let Some(name) = translucent_bones.get(&index) {
            cubes.extend(bones[name.as_str()].cubes.iter().map(|cube| (cube, true)));
        }
        children.push(builder.contents(bone, &cubes));
    }
    // Children come after their parents, so from the end each group is whole when its parent takes it.
    let mut groups: Vec<Vec<Value>> = vec![Vec::new(); children.len()];
    for (index, joint) in skeleton.bones().iter().enumerate().rev() {
        let mut own = std::mem::take(&mut children[index]);
        own.extend(std::mem::take(&mut groups[index]).into_iter().rev());
        let group = builder.group(&group_names[index], file_to_model(joint.pivot), joint.rotation, own);
        joint.parent.map_or(&mut builder.tree.outliner, |parent| &mut groups[parent]).push(group);
    }
    builder.tree.outliner.reverse();
    Ok(builder.tree)
}

impl Builder<'_> {
    /// The entries of a bone's cubes and locators. Cubes that turn more freely than Java Edition's may go into groups
    /// that turn for them, one for each rotation.
    fn contents(&mut self, bone: &Bone, cubes: &[Drawn<'_>]) -> Vec<Value> {
        let pivot = file_to_model(bone.pivot());
        let mut upright = Vec::new();
        let mut rotated: BTreeMap<[u64; 3], Vec<Drawn<'_>>> = BTreeMap::new();
        for &(cube, is_translucent) in cubes {
            let angles = cube.rotation.abs();
            if CUBE_ANGLES.contains(&angles.max_element()) && angles.element_sum() == angles.max_element() {
                upright.push((cube, is_translucent));
            } else {
                rotated.entry(cube.rotation.to_array().map(f64::to_bits)).or_default().push((cube, is_translucent));
            }
        }
        let mut entries = self.cubes(bone, &upright, None);
        for locator in &bone.locators {
            let uuid = self.ids.of("locator", &locator.name);
            self.tree.elements.push(json!({
                "name": locator.name.as_str(),
                "type": "locator",
                "uuid": uuid,
                "position": vector(file_to_model(locator.offset), DECIMALS),
                "rotation": vector(model_to_file_angles(locator.rotation), DECIMALS),
            }));
            entries.push(uuid.into());
        }
        for cubes in rotated.values() {
            // With the bone's name, it would have the bone's job in a plugin too.
            let name = self.names.claim(ROTATED_GROUP, "group");
            let angles = cubes[0].0.rotation;
            let children = self.cubes(bone, cubes, Some(angles));
            entries.push(self.group(&name, pivot, angles, children));
        }
        entries
    }

    /// Adds the cubes of one group, and gives their UUIDs. The group may turn about the bone's pivot in their place.
    fn cubes(&mut self, bone: &Bone, cubes: &[Drawn<'_>], group_angles: Option<DVec3>) -> Vec<Value> {
        let pivot = file_to_model(bone.pivot());
        let undo = angles_to_model(group_angles.unwrap_or_default()).inverse();
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut uuids = Vec::new();
        for &(cube, is_translucent) in cubes {
            let middle = pivot + undo * bone.cube_matrix(cube).translation;
            let (from, to) = (middle - cube.size / 2.0, middle + cube.size / 2.0);
            low = low.min(from);
            high = high.max(to);
            let is_turned = group_angles.is_none() && cube.rotation != DVec3::ZERO;
            let uuid = self.ids.of("cube", &self.tree.elements.len().to_string());
            let mut element = json!({
                "name": bone.name.as_str(),
                "type": "cube",
                "uuid": uuid,
                "box_uv": false,
                "from": vector(from, DECIMALS),
                "to": vector(to, DECIMALS),
                "origin": vector(if is_turned { middle } else { pivot }, DECIMALS),
            });
            if is_turned {
                element["rotation"] = vector(model_to_file_angles(cube.rotation), DECIMALS);
            }
            element["faces"] = faces(cube, is_translucent).into();
            self.tree.elements.push(element);
            uuids.push(uuid.into());
        }
        if (high - low).max_element() > LARGEST_GROUP {
            self.tree.oversized.push(bone.name.value.clone());
        }
        uuids
    }

    fn group(&mut self, name: &str, origin: DVec3, file_angles: DVec3, children: Vec<Value>) -> Value {
        self.tree.group_count += 1;
        let mut group = json!({
            "name": name,
            "uuid": self.ids.of("group", name),
            "origin": vector(origin, DECIMALS),
            "rotation": vector(model_to_file_angles(file_angles), DECIMALS),
            "export": true,
            "visibility": true,
            "isOpen": false,
        });
        // `json!` would copy them.
        group["children"] = children.into();
        group
    }
}

/// All six, as the plugins need. One that is not drawn has no texture.
fn faces(cube: &Cube, is_translucent: bool) -> Map<String, Value> {
    let uvs = match &cube.uv {
        Uv::Faces(faces) => **faces,
        Uv::Box(_) => [None; 6],
    };
    let mut faces = Map::new();
    for (index, name) in FACE_NAMES.into_iter().enumerate() {
        let is_level = AXES[index] == 1;
        // Bedrock shows a flat cube's one face from behind too, and Java Edition does not.
        let twin = uvs[OPPOSITES[index]].filter(|_| cube.size[AXES[index]] == 0.0 && !is_translucent);
        let face = match uvs[index].or(twin.map(|twin| seen_from_behind(twin, is_level))) {
            Some(uv) => face(uv, is_level),
            None => json!({"uv": [0, 0, 0, 0], "texture": null}),
        };
        faces.insert(name.to_owned(), face);
    }
    faces
}

fn quarters(face: FaceUv) -> usize {
    face.rotation.map_or(0, |(quarters, _)| quarters)
}

/// Opposite walls share their up, and the top and the bottom share their right.
fn seen_from_behind(mut face: FaceUv, is_level: bool) -> FaceUv {
    let axis = (usize::from(is_level) + quarters(face)) % 2;
    let mut size = face.size.unwrap_or_default();
    face.uv[axis] += size[axis];
    size[axis] = -size[axis];
    FaceUv { size: Some(size), ..face }
}

fn face(face: FaceUv, is_level: bool) -> Value {
    let mut corners = [face.uv, face.uv + face.size.unwrap_or_default()];
    // Blockbench counts the top and the bottom from the other end than Bedrock does.
    if is_level {
        corners.reverse();
    }
    let uv: Vec<Value> = corners.iter().flat_map(|corner| corner.to_array()).map(|value| number(value, 4)).collect();
    let mut json = json!({"uv": uv, "texture": 0});
    if quarters(face) != 0 {
        json["rotation"] = (90 * quarters(face)).into();
    }
    json
}
