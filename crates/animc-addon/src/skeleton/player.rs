//! The player's bones: as Bedrock has them, and as Emotecraft poses them.

use animc_bedrock::Joint;
use animc_bedrock::space::gltf_to_file;
use animc_core::{Cube, Validated};
use animc_files::json::vector;
use animc_transform::retarget::player::{self, Bone, Player, SkinCube};
use animc_transform::retarget::{Report, Target, TargetKind};
use glam::DVec3;
use serde_json::{Value, json};

use super::binding::Binding;
use super::geometry::Look;
use super::{PLANTED_FEET, Precision, Skeleton};

/// The game turns a held item a quarter about X before the mod's rotation applies.
const ITEM_FRAME: DVec3 = DVec3::new(-90.0, 0.0, 0.0);

fn to_file(px: DVec3) -> DVec3 {
    gltf_to_file(px / 16.0)
}

/// The corners of a bone's box, in its own space.
pub(super) fn corners(bone: &Bone) -> Vec<DVec3> {
    let of_cube = |cube: SkinCube| Cube::new(0, (cube.origin + cube.size / 2.0 - bone.pivot) / 16.0, cube.size / 16.0);
    bone.cube.into_iter().flat_map(|cube| of_cube(cube).corners()).collect()
}

pub(super) fn joint(index: usize, bone: &Bone) -> Joint {
    Joint {
        name: bone.name.clone(),
        parent: bone.parent,
        bone: index,
        pivot: to_file(bone.pivot),
        rotation: DVec3::ZERO,
    }
}

/// A geometry file of these bones, for an entity that is not the player itself.
pub(super) fn geometry_file(id: &str, bones: &[Bone]) -> Value {
    let entries = bones.iter().map(|bone| {
        let mut entry = json!({"name": bone.name, "pivot": vector(to_file(bone.pivot), 3)});
        if let Some(parent) = bone.parent {
            entry["parent"] = bones[parent].name.as_str().into();
        }
        if let Some(cube) = bone.cube {
            let origin = to_file(cube.origin).min(to_file(cube.origin + cube.size));
            let uv = cube.uv.to_array().map(|texels| texels as u32);
            entry["cubes"] = json!([{"origin": vector(origin, 3), "size": vector(cube.size, 3), "uv": uv}]);
        }
        entry
    });
    let description = json!({"identifier": id, "texture_width": 64, "texture_height": 64});
    json!({"format_version": "1.16.0", "minecraft:geometry": [{"description": description, "bones": Value::from_iter(entries)}]})
}

impl Skeleton {
    /// The bones of Bedrock's player for an asset that has its rig. `root` stays still, and its children move for it.
    pub(crate) fn of_player(asset: &Validated, player: Player, precision: Precision) -> Self {
        let bones = player.bones();
        let joints = bones.iter().enumerate().map(|(index, bone)| joint(index, bone));
        let joints = animc_bedrock::Skeleton::from_joints(joints.collect());
        let corners: Vec<_> = bones.iter().map(corners).collect();
        let nodes = bones.iter().enumerate().map(|(node, bone)| bone.parent.map(|_| node)).collect();
        let binding = Binding { joints: &joints, corners: &corners, nodes, shifts: Vec::new() };
        Self { strictness: PLANTED_FEET, ..binding.bind(asset, precision, Look::Player) }
    }
}

/// The geometry file of Bedrock's player, without its outer layers.
pub fn player_geometry() -> Value {
    geometry_file("geometry.animc.player", &Player::Wide.bones())
}

/// What an emote's clips are retargeted to.
pub fn emote_target() -> Target {
    Target::new(player::asset(&player::emote_bones()), Default::default(), TargetKind::Emote)
}

pub(super) fn emote_skeleton(asset: &Validated, retarget: &Report, precision: Precision) -> Skeleton {
    let (mut joints, mut nodes, mut points) = (Vec::new(), Vec::new(), Vec::new());
    let mut places: Vec<usize> = Vec::new();
    for (bone, &node) in player::emote_bones().iter().zip(&retarget.nodes) {
        let mut own = Joint { parent: bone.parent.map(|parent| places[parent]), ..joint(joints.len(), bone) };
        if bone.name.ends_with("_item") {
            joints.push(Joint { name: format!("{}_frame", bone.name), rotation: ITEM_FRAME, ..own.clone() });
            nodes.push(None);
            points.push(Vec::new());
            own.parent = Some(joints.len() - 1);
        }
        places.push(joints.len());
        joints.push(own);
        nodes.push(node);
        points.push(corners(bone));
    }
    let joints = animc_bedrock::Skeleton::from_joints(joints);
    let mut binding = Binding { joints: &joints, corners: &points, nodes, shifts: Vec::new() };
    if !retarget.keeps_path {
        binding.shift_onto_pivots(&asset.rig);
    }
    binding.bind(asset, precision, Look::Player)
}
