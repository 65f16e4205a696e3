//! Makes the pose in which the skin was bound the rest pose.
//!
//! A node's own transform is whatever frame showed at the export, perhaps the middle of a jump. Retargeting and the
//! cubes of a model want the pose that the artist modelled.

use animc_core::{Asset, Curve, Transform};
use glam::DAffine3;

use crate::maths;
use crate::nodes::Nodes;

/// Transforms that differ by less are the same but for rounding.
const ROUNDING: f64 = 1e-4;

/// Every clip plays as before. A file without clips keeps the pose that it shows.
pub(crate) fn rest_in_bind_pose(scene: &ufbx::Scene, nodes: &Nodes, asset: &mut Asset) {
    let Some(rests) = bind_pose(scene, nodes).filter(|_| !asset.clips.is_empty()) else { return };
    for (index, (node, new)) in asset.rig.nodes.iter_mut().zip(rests).enumerate() {
        let old = node.rest;
        if old.to_affine().abs_diff_eq(new.to_affine(), ROUNDING) {
            continue;
        }
        node.rest = new;
        for clip in &mut asset.clips {
            let start = clip.start;
            let tracks = clip.tracks_mut(index);
            tracks.translation.get_or_insert_with(|| Curve::constant(start, old.translation));
            tracks.rotation.get_or_insert_with(|| Curve::constant(start, old.rotation));
        }
    }
}

/// The local transform of each node, if the skin's matrices differ from the nodes' own only by turns and shifts.
fn bind_pose(scene: &ufbx::Scene, nodes: &Nodes) -> Option<Vec<Transform>> {
    // Meshes may have been bound in different poses, so only the largest counts.
    let skinned = scene.nodes.iter().filter_map(|node| {
        let mesh = node.mesh.as_ref()?;
        Some((node, mesh.num_vertices, mesh.skin_deformers.first()?))
    });
    let (holder, _, skin) = skinned.max_by_key(|&(_, vertices, _)| vertices)?;
    let mut bound: Vec<Option<DAffine3>> = vec![None; nodes.rig.nodes.len()];
    for cluster in &skin.clusters {
        let Some(bone) = cluster.bone_node.as_ref().and_then(|bone| nodes.place(bone)) else { continue };
        let world = maths::affine(&holder.geometry_to_world) * maths::affine(&cluster.geometry_to_bone).inverse();
        bound[bone] = Some(world * maths::scaling(1.0 / nodes.units[bone]));
    }
    let (mut worlds, mut rests): (Vec<DAffine3>, _) = (Vec::new(), Vec::new());
    for (node, bound) in nodes.rig.nodes.iter().zip(bound) {
        let parent = node.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
        let mut rest = node.rest;
        if let Some(local) = bound.map(|world| parent.inverse() * world) {
            if !local.is_finite() {
                return None;
            }
            rest = Transform { scale: rest.scale, ..Transform::from_affine(&local, &rest) };
            if !rest.to_affine().abs_diff_eq(local, 10.0 * ROUNDING * rest.scale.abs().max_element()) {
                return None;
            }
        }
        worlds.push(parent * rest.to_affine());
        rests.push(rest);
    }
    Some(rests)
}
