//! Prepares a file of motion with no model, such as a capture, for a retarget.

use std::collections::BTreeMap;

use animc_core::{Asset, Curve, Diagnostic, Result, Role, Transform};
use animc_mixer::bone_names::canonical_bone_name;
use animc_transform::Source;
use animc_transform::retarget::{Target, TargetKind};
use glam::DAffine3;

use crate::reference_pose;

/// A source as it is to be retargeted; one with a model stays as it is. `warnings` are those of its reader.
pub fn prepare(source: Source, target: &Target, warnings: &mut Vec<Diagnostic>) -> Result<Source> {
    if !source.meshes.meshes.is_empty() || source.asset.model.is_some() {
        return Ok(source);
    }
    rested_like(reference_pose::replace(source, warnings)?, target)
}

/// A skinless source with the character's rest pose, if it has that character's own skeleton. Its clips play as before.
///
/// Such a file often rests in a frame of its motion, so that a retarget would take it for another body and fit its
/// poses, where the curves can be copied exactly.
fn rested_like(source: Source, target: &Target) -> Result<Source> {
    let pairs = (target.kind == TargetKind::Character).then(|| same_bones(&source.asset, &target.asset));
    let Some(pairs) = pairs.flatten() else { return Ok(source) };
    let mut asset = source.asset.into_inner();
    for (node, new) in pairs {
        let old = std::mem::replace(&mut asset.rig.nodes[node].rest, new);
        for clip in &mut asset.clips {
            let start = clip.start;
            let tracks = clip.tracks_mut(node);
            if !old.translation.abs_diff_eq(new.translation, 1e-6) {
                tracks.translation.get_or_insert_with(|| Curve::constant(start, old.translation));
            }
            if !old.rotation.abs_diff_eq(new.rotation, 1e-6) {
                tracks.rotation.get_or_insert_with(|| Curve::constant(start, old.rotation));
            }
        }
    }
    Source::new(asset, source.meshes)
}

/// Each bone of `source` with the rest transform of its namesake, if they hang alike and have the same offsets.
fn same_bones(source: &Asset, target: &Asset) -> Option<Vec<(usize, Transform)>> {
    /// Fewer bones may be alike by chance.
    const LEAST_BONES: usize = 8;
    let bones = target.rig.nodes.iter().enumerate().filter(|(_, node)| node.role == Role::Bone);
    let by_name: BTreeMap<String, usize> =
        bones.map(|(index, node)| (canonical_bone_name(&node.name), index)).collect();
    let partner = |node: usize| by_name.get(&canonical_bone_name(&source.rig.nodes[node].name)).copied();
    let worlds = [source, target].map(|asset| asset.rig.rest_world());
    let travels = |node: usize| {
        let mut curves = source.clips.iter().filter_map(|clip| clip.tracks.get(&node)?.translation.as_ref());
        curves.any(|curve| curve.constant_value().is_none())
    };
    let (mut pairs, mut alike) = (Vec::new(), 0);
    for (index, own) in source.rig.nodes.iter().enumerate() {
        let Some(other) = partner(index).map(|node| &target.rig.nodes[node]) else { continue };
        let hangs_alike = own.parent.and_then(partner).is_some_and(|parent| other.parent == Some(parent));
        let (offset, wanted) = (own.rest.translation, other.rest.translation);
        if !hangs_alike {
            let above = |parent: Option<usize>, side: usize| parent.map_or(DAffine3::IDENTITY, |it| worlds[side][it]);
            above(own.parent, 0).abs_diff_eq(above(other.parent, 1), 1e-3).then_some(())?;
        } else if offset.distance(wanted) <= 0.01 * wanted.length() + 1e-5 {
            alike += 1;
        } else if !travels(index) {
            return None;
        }
        pairs.push((index, Transform { scale: own.rest.scale, ..other.rest }));
    }
    (alike >= LEAST_BONES).then_some(pairs)
}
