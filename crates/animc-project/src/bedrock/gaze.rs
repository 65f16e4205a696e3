//! Bones that turn with the entity's gaze.

use animc_addon::{Addon, Skeleton};
use animc_bedrock::Offsets;
use animc_bedrock::space::angles_to_model;
use animc_core::{Diagnostic, Result, Role};
use glam::{DMat3, DVec3};
use serde_json::{Map, json};

use super::expr::Expr::Number;
use crate::Entity;
use crate::config::Source;
use crate::entity::bone;

/// The yaw and the pitch: the query, its angle on an upright bone, and the degrees that all bones turn each way together.
const TURNS: [(&str, usize, f64); 2] = [("q.target_y_rotation", 1, 70.0), ("q.target_x_rotation", 0, 40.0)];
/// The least cosine between the axis of a turn and that of the angle which makes it.
const ALIGNED: f64 = 0.3;

/// The nodes of the key `gaze`, each with its share. A joint wins over a mesh of its name.
pub(super) fn nodes(entity: &Entity, source: &Source) -> Result<Vec<(usize, f64)>> {
    let rig = &entity.asset.rig;
    let mut nodes = Vec::new();
    for (name, share) in entity.written.gaze.iter() {
        if !(0.0..=1.0).contains(share) {
            return Err(source.fault(name, format!("the share {share} is out of range"), "give a number from 0 to 1"));
        }
        let joint = rig.nodes.iter().position(|node| node.role == Role::Bone && node.name == name.value);
        nodes.push((joint.map_or_else(|| bone(rig, name, source), Ok)?, *share));
    }
    Ok(nodes)
}

/// Adds the turn to the pose of the layers, for as long as the entity lives. `standing` has poses that it often has.
pub(super) fn add(
    addon: &mut Addon,
    nodes: &[(usize, f64)],
    skeleton: &Skeleton,
    standing: &[Vec<Offsets>],
) -> Result<()> {
    let mut bones = Map::new();
    for &(node, share) in nodes.iter().filter(|(_, share)| *share > 0.0) {
        let joint = skeleton.bone_of(node).and_then(|bone| skeleton.joints().find(bone));
        let joint = joint.ok_or_else(|| Diagnostic::new("a bone of its gaze has no bone on Bedrock"))?;
        let mut axes = euler_axes(skeleton.joints(), joint, standing);
        let mut rotation = json!([0, 0, 0]);
        // The game adds angles to angles, so on a bone that the clips turn far from rest another one may nod, or nod back.
        for (query, upright, limit) in TURNS {
            let cosines = axes.transpose() * euler_axis(DVec3::ZERO, upright);
            let angle = cosines.abs().max_position();
            if cosines[angle].abs() > ALIGNED {
                let factor = Number(share.copysign(cosines[angle]));
                rotation[angle] = format!("math.clamp({query}, -{limit}, {limit}) * {factor}").into();
                *axes.col_mut(angle) = DVec3::ZERO;
            }
        }
        bones.insert(skeleton.joints().joints()[joint].name.clone(), json!({"rotation": rotation}));
    }
    if bones.is_empty() {
        return Ok(());
    }
    let short = addon.add_written_animation("gaze", json!({"loop": true, "bones": bones}));
    let alive = json!({"animations": [short], "transitions": [{"dead": "!q.is_alive"}], "blend_transition": 0.2});
    let controller = json!({"initial_state": "alive", "states": {"alive": alive, "dead": {}}});
    addon.add_controller(&addon.free_short("looking"), controller);
    Ok(())
}

/// The axis in model space about which each of a joint's three angles turns it, as a mean over the `poses`.
fn euler_axes(skeleton: &animc_bedrock::Skeleton, joint: usize, poses: &[Vec<Offsets>]) -> DMat3 {
    let own = &skeleton.joints()[joint];
    let mut sum = DMat3::ZERO;
    for offsets in poses {
        let parent = own.parent.map_or(DMat3::IDENTITY, |parent| skeleton.pose(offsets)[parent].matrix3);
        let angles = own.rotation + offsets[joint].rotation;
        for angle in 0..3 {
            // A mirror reverses the sense of a turn.
            *sum.col_mut(angle) +=
                (parent * euler_axis(angles, angle)).normalize_or_zero() * parent.determinant().signum();
        }
    }
    sum / poses.len() as f64
}

/// The axis in the parent's space about which a bone with these `angles` turns as one of them grows.
fn euler_axis(angles: DVec3, angle: usize) -> DVec3 {
    let change = angles_to_model(angles + DVec3::AXES[angle]) * angles_to_model(angles).inverse();
    change.xyz().normalize() * change.w.signum()
}
