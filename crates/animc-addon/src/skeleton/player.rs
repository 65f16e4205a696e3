//! The player as Emotecraft poses it.

use animc_bedrock::Joint;
use animc_bedrock::space::file_to_gltf;
use animc_core::{Cube, Result, Rig, Role, Validated};
use animc_files::warning_listing;
use animc_mixer::bone_names::canonical_bone_name;
use animc_transform::retarget::BoneMap;
use glam::DVec3;

use super::geometry::Look;
use super::given::Binding;
use super::{Precision, Skeleton};

/// A bone with its pivot, and its box's middle and size, in file space. The last holds other names for it.
type PlayerBone = (&'static str, [f64; 3], [f64; 3], [f64; 3], &'static [&'static str]);

/// `body` is the whole player, and the parent of all others.
const PARTS: [PlayerBone; 7] = [
    ("body", [0.0, 12.0, 0.0], [0.0, 12.0, 0.0], [0.0; 3], &[]),
    ("torso", [0.0, 24.0, 0.0], [0.0, 18.0, 0.0], [8.0, 12.0, 4.0], &["chest", "body", "spine"]),
    ("head", [0.0, 24.0, 0.0], [0.0, 28.0, 0.0], [8.0; 3], &[]),
    ("right_arm", [-5.0, 22.0, 0.0], [-6.0, 18.0, 0.0], [4.0, 12.0, 4.0], &["upper_arm.R"]),
    ("left_arm", [5.0, 22.0, 0.0], [6.0, 18.0, 0.0], [4.0, 12.0, 4.0], &["upper_arm.L"]),
    ("right_leg", [-2.0, 12.0, 0.0], [-2.0, 6.0, 0.0], [4.0, 12.0, 4.0], &["thigh.R", "upper_leg.R", "up_leg.R"]),
    ("left_leg", [2.0, 12.0, 0.0], [2.0, 6.0, 0.0], [4.0, 12.0, 4.0], &["thigh.L", "upper_leg.L", "up_leg.L"]),
];
const BODY: usize = 0;
const TORSO: usize = 1;
/// A limb whose pivot is farther than this from the player's, in metres, comes visibly loose.
const LOOSE: f64 = 3.0 / 16.0;

pub fn skeleton(asset: &Validated, map: &BoneMap, precision: Precision) -> Result<Skeleton> {
    let joints = PARTS.iter().enumerate().map(|(bone, &(name, pivot, ..))| {
        let parent = (bone != BODY).then_some(BODY);
        Joint { name: name.to_owned(), parent, bone, pivot: DVec3::from_array(pivot), rotation: DVec3::ZERO }
    });
    let joints = animc_bedrock::Skeleton::from_joints(joints.collect());
    let corners = PARTS.map(|(_, pivot, middle, size, _)| {
        let [pivot, middle, size] = [pivot, middle, size].map(|value| file_to_gltf(DVec3::from_array(value)));
        Cube::new(0, middle - pivot, size.abs()).corners().to_vec()
    });

    let rig = &asset.rig;
    let mut nodes = map.pair(rig, &joints.to_rig())?;
    let is_body_mapped = map.names_bone("body");
    if !is_body_mapped {
        nodes[BODY] = None;
    }
    for (node, (.., others)) in nodes.iter_mut().zip(PARTS) {
        *node = node.or_else(|| others.iter().find_map(|other| find(rig, other)));
    }
    // Bedrock's own `body` is the chest, so the whole player is found by the hierarchy and not by a name.
    if !is_body_mapped && nodes[TORSO..].iter().flatten().count() > 1 {
        nodes[BODY] = common_ancestor(rig, &nodes[TORSO..].iter().flatten().copied().collect::<Vec<_>>());
    }

    let binding = Binding { joints: &joints, corners: &corners, nodes, shifts: Vec::new() };
    let mut loose = binding.pivots_apart(rig, LOOSE);
    loose.retain(|name| !PARTS[..=TORSO].iter().any(|part| part.0 == name));
    let mut skeleton = binding.bind(asset, precision, Look::Player)?;
    let warning = warning_listing(loose, "these parts turn about other points than the player's, and will come loose");
    let help = "give the rig the player's proportions: 2 blocks tall, by --scale if need be";
    skeleton.warnings.extend(warning.map(|warning| warning.with_cure(help)));
    Ok(skeleton)
}

fn find(rig: &Rig, name: &str) -> Option<usize> {
    let alike =
        (0..rig.nodes.len()).filter(|&node| canonical_bone_name(&rig.nodes[node].name) == canonical_bone_name(name));
    alike.min_by_key(|&node| rig.nodes[node].role != Role::Bone)
}

fn common_ancestor(rig: &Rig, nodes: &[usize]) -> Option<usize> {
    rig.lineage(*nodes.first()?).find(|&above| nodes.iter().all(|&node| rig.lineage(node).any(|link| link == above)))
}
