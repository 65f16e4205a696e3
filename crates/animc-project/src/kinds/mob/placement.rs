//! Brings a model to a mob's size, facing and place, where the user has not.

use animc_core::{Asset, Result, Rig, Role};
use animc_transform::cubes::rest_bounds;
use animc_transform::mesh::bounds;
use animc_transform::{Edits, Facing, edits};
use glam::DVec3;

use super::body::{Body, Pose};
use crate::config::{self, NameOr};
use crate::kinds::roles::words_of;

/// In blocks: a mob's longest side is within the first two, and it is no taller than the third.
const SHORTEST: f64 = 0.15;
const LONGEST: f64 = 16.0;
const TALLEST: f64 = 8.0;
/// The heights that make another unit believable.
const USUAL: std::ops::RangeInclusive<f64> = 0.3..=4.0;

fn file(origin: Option<&config::Origin>) -> Option<&config::File> {
    match &origin?.value {
        NameOr::Other(file) => Some(file),
        NameOr::Name(_) => None,
    }
}

/// Scales a model that no mob is as large or as small as: by a slip of units if one explains it, and else to fit.
pub(in crate::kinds) fn place(
    entity: &config::Entity,
    model: &animc_transform::Source,
    edits: &mut Edits,
) -> Vec<(String, String)> {
    // Cubes were made for the game, at the size that they have.
    let is_chosen = entity.height.is_some() || edits.scale.is_some() || model.asset.model.is_some();
    let Some([low, high]) = extent(model).filter(|_| !is_chosen) else { return Vec::new() };
    let height = high.y - low.y;
    let longest = (high - low).max_element();
    if longest <= 0.0 || (SHORTEST..=LONGEST).contains(&longest) && height <= TALLEST {
        return Vec::new();
    }
    let is_usual = |unit: &f64| USUAL.contains(&(height * unit)) && longest * unit <= LONGEST;
    let [tall, long] = if longest < SHORTEST { [1.0, 2.0] } else { [3.0, 8.0] };
    let factor = [0.01, 0.001, 100.0].into_iter().find(is_usual).unwrap_or((tall / height).min(long / longest));
    edits.scale = Some(factor);
    let text = format!(
        "{} blocks tall, where the file has {}; --height or --scale chooses",
        short(height * factor),
        short(height)
    );
    vec![("scaled".to_owned(), text)]
}

/// The box around what shows. Of a scene without meshes, only the skeleton counts, and not its cameras and lights.
fn extent(model: &animc_transform::Source) -> Option<[DVec3; 2]> {
    let rig = &model.asset.rig;
    let nodes = rig.nodes.iter().zip(rig.rest_world());
    let joints = Vec::from_iter(nodes.filter(|(node, _)| node.role == Role::Bone).map(|(_, world)| world.translation));
    if model.meshes.meshes.is_empty() && joints.len() > 1 {
        return Some(bounds(joints));
    }
    rest_bounds(&model.meshes, &model.asset)
}

/// A length with about three digits.
fn short(length: f64) -> String {
    format!("{length:.*}", (2.0 - libm::log10(length).floor()).clamp(0.0, 6.0) as usize)
}

/// Whether the user said which way the model faces. With a rig, the source's facing is only that of its clips.
pub(super) fn has_facing(entity: &config::Entity) -> bool {
    file(entity.rig.as_ref().or(entity.source.as_ref())).is_some_and(|file| file.facing.is_some())
}

/// Turns the asset to face +Z, if the signs agree that it faces elsewhere, and gives that way. The signs are the
/// `heading` of its walk, the side on which its left bones are, and the end at which its head is.
pub(super) fn face_front(asset: &mut Asset, body: &Body, heading: DVec3) -> Result<Option<&'static str>> {
    let rest = asset.rig.rest_world();
    let mut left = DVec3::ZERO;
    for (node, world) in asset.rig.nodes.iter().zip(&rest) {
        let words = words_of(&node.name);
        let has = |names: [&str; 2]| f64::from(words.iter().any(|word| names.contains(&word.as_str())));
        left += (world.translation - body.centre(&rest)).with_y(0.0) * (has(["l", "left"]) - has(["r", "right"]));
    }
    let by_sides = (left / (0.2 * body.height)).clamp_length_max(1.0).cross(DVec3::Y);
    let by_head = head(&asset.rig, body).map_or(DVec3::ZERO, |head| {
        let off_centre = (rest[head].translation - body.centre(&rest)).with_y(0.0) / (0.25 * body.height);
        if off_centre.length() > 0.5 { off_centre.clamp_length_max(1.2) } else { DVec3::ZERO }
    });
    let front = heading + by_sides + by_head;
    let ways = [(Facing::NegZ, "-z", -front.z), (Facing::PosX, "+x", front.x), (Facing::NegX, "-x", -front.x)];
    let best = ways.into_iter().max_by(|a, b| a.2.total_cmp(&b.2)).filter(|way| way.2 > front.z.max(0.8));
    let Some((facing, name, _)) = best else { return Ok(None) };
    edits::edit(asset, &Edits { facing, ..Edits::default() })?;
    Ok(Some(name))
}

/// Moves an asset that stands beside the origin, or well above or below it, onto it. Says whether it did.
pub(super) fn stand(asset: &mut Asset, body: &Body, standing: &Pose, floor: f64) -> bool {
    let [low, high] = body.bounds(standing);
    let middle = DVec3::new(body.quantile(standing, 0, 0.5), floor, body.quantile(standing, 2, 0.5));
    let allowed = ((high - low) * 0.35).max(DVec3::splat(0.25 * body.height)).with_y(0.08 * body.height);
    let shift = DVec3::select(middle.abs().cmpgt(allowed), -middle, DVec3::ZERO);
    if shift == DVec3::ZERO {
        return false;
    }
    for (index, node) in asset.rig.nodes.iter_mut().enumerate().filter(|(_, node)| node.parent.is_none()) {
        node.rest.translation += shift;
        let curves = asset.clips.iter_mut().filter_map(|clip| clip.tracks.get_mut(&index)?.translation.as_mut());
        curves.flat_map(|curve| &mut curve.values).for_each(|value| *value += shift);
    }
    true
}

/// The topmost node that is called a head and carries some of the model, but not nearly all.
pub(super) fn head(rig: &Rig, body: &Body) -> Option<usize> {
    let is_head = |node: &usize| {
        let share = body.share(|own| rig.lineage(own).any(|above| above == *node));
        share > 0.0 && share < 0.8
    };
    ["head", "skull", "neck"].into_iter().find_map(|word| {
        let named = (0..rig.nodes.len()).filter(|&node| is_called(rig, node, word)).filter(is_head);
        named.min_by_key(|&node| rig.nodes[node].role != Role::Bone)
    })
}

pub(super) fn is_called(rig: &Rig, node: usize, word: &str) -> bool {
    words_of(&rig.nodes[node].name).iter().any(|own| own == word)
}
