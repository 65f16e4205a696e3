//! The surface look: a billboard cloud (Décoret et al. 2003) of connected patches, each one flat cube.
//!
//! 1. Weigh each facet by how much it shows, and cluster the facets of each node into as many patches as the budget has.
//! 2. Extend each patch to its neighbours' planes, and put the smallest rectangle around it.
//! 3. Share the atlas out, with finer texels for patches that have more than one colour.
//! 4. Paint each patch, and leave the rest of its rectangle clear.

mod clusters;
mod patch;
mod picture;

use std::collections::BTreeSet;

use animc_core::{Cube, Texture};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use self::patch::Patch;
use self::picture::Painter;
use super::binding::Facet;
use super::frames::transformed;
use super::poses::Poses;
use super::shading::{Shading, is_translucent};
use super::skin::Skin;
use super::{overlaps, visibility};

/// The weight of a facet that is never seen, against 1 for one that always is. It still must not show through.
const HIDDEN_WEIGHT: f64 = 0.06;
/// The most texels along the model's diagonal, on a patch of one colour.
const FINEST: f64 = 900.0;
/// How much finer the texels of a patch with several colours are.
const DETAIL: f64 = 1.5;
/// Colours that differ by more than this in a channel are told apart.
const DISTINCT: u8 = 20;

/// Flat cubes in their nodes' spaces, each with the picture for its outer side, +Z. `has_room` says whether pictures of
/// some sizes fit into the atlas, and `gap` is how far apart two faces must be not to flicker.
pub(super) fn cubes(
    skin: &Skin,
    facets: &[Facet],
    poses: &Poses,
    shading: &Shading,
    (budget, gap): (usize, f64),
    has_room: impl Fn(&[UVec2]) -> bool,
) -> Vec<(Cube, Texture)> {
    let colour =
        |facet: &Facet, weights: Vec3| shading.colour(&skin.triangles[facet.source], facet.source_weights(weights));
    let colours: Vec<[u8; 4]> = facets.par_iter().map(|facet| colour(facet, Vec3::splat(1.0 / 3.0))).collect();
    let exposure = visibility::exposure(facets, poses);
    let weights: Vec<f64> = exposure
        .iter()
        .zip(salience(facets, &colours))
        .map(|(seen, salience)| HIDDEN_WEIGHT + seen * salience)
        .collect();
    // A translucent patch needs another material than a cut-out one.
    let groups: Vec<usize> = facets
        .iter()
        .zip(&colours)
        .map(|(facet, colour)| 2 * facet.node + usize::from(is_translucent(colour[3])))
        .collect();
    let (mut labels, mut planes) = clusters::find(facets, &weights, &groups, skin.size, budget);
    // A translucent patch has a face for each side, and so counts twice.
    let twice = labels.iter().zip(&groups).filter(|(_, group)| *group % 2 == 1).map(|(label, _)| label);
    let faces = planes.len() + twice.collect::<BTreeSet<_>>().len();
    if faces > budget && faces > planes.len() {
        (labels, planes) = clusters::find(facets, &weights, &groups, skin.size, planes.len() * budget / faces * 9 / 10);
    }

    let mut members = vec![Vec::new(); planes.len()];
    labels.iter().enumerate().for_each(|(facet, &label)| members[label].push(facet));
    let patches = members.into_par_iter().enumerate().filter(|(_, members)| !members.is_empty());
    let patches = patches.map(|(label, members)| {
        // Where translucent patches overlap, they would show as a darker line.
        let has_flaps = !is_translucent(colours[members[0]][3]);
        let plane_of =
            |facet: u32| labels.get(facet as usize).filter(|&&it| it != label && has_flaps).map(|&it| planes[it]);
        let rest = &poses.rest[facets[members[0]].node];
        Patch::new(members, &planes[label], facets, plane_of, rest)
    });
    let mut patches: Vec<Patch> = patches.filter(|patch| patch.rectangle.size.y > 1e-5 * skin.size).collect();
    let importance =
        |patch: &Patch| patch.facets.iter().map(|&it| facets[it].normal().length() * weights[it]).sum::<f64>();
    if patches.len() > budget {
        patches.sort_by_cached_key(|patch| std::cmp::Reverse(importance(patch).to_bits()));
        patches.truncate(budget);
    }
    patches.sort_by_key(|patch| patch.rectangle.node);

    let extents: Vec<DVec2> = (patches.par_iter())
        .map(|patch| {
            let some = patch.facets.iter().step_by(patch.facets.len().div_ceil(16));
            let mut samples = some.flat_map(|&it| Vec3::AXES.map(|corner| colour(&facets[it], corner * 0.55 + 0.15)));
            let first = colours[patch.facets[0]];
            let is_detailed = samples.any(|sample| (0..4).any(|at| sample[at].abs_diff(first[at]) > DISTINCT));
            let seen = patch.facets.iter().map(|&facet| exposure[facet]).fold(0.0, f64::max);
            patch.rectangle.size.xy() / skin.size * (0.5 + 0.5 * seen) * if is_detailed { DETAIL } else { 1.0 }
        })
        .collect();
    let sizes = picture_sizes(&extents, has_room);

    let mut depths: Vec<f64> = patches.iter().map(|patch| patch.depth).collect();
    depths.sort_by(f64::total_cmp);
    let typical_depth = depths.get(depths.len() * 3 / 4).map_or(0.0, |depth| depth + gap);
    let painter = Painter { facets, triangles: &skin.triangles, shading, typical_depth };
    let mut rectangles: Vec<Cube> = patches.iter().map(|patch| patch.rectangle.clone()).collect();
    overlaps::separate(&mut rectangles, gap);
    let reaches: Vec<(DVec3, f64, DVec3)> =
        rectangles.iter().map(|it| (it.center, it.size.length() / 2.0, it.rotation * DVec3::Z)).collect();
    let finish = |index: usize| {
        let (patch, (center, radius, normal)) = (&patches[index], reaches[index]);
        let node = patch.rectangle.node;
        let own_node = patches.partition_point(|it| it.rectangle.node < node)
            ..patches.partition_point(|it| it.rectangle.node <= node);
        let nearby = own_node.filter(|&other| {
            let (its_center, its_radius, its_normal) = reaches[other];
            other != index && its_normal.dot(normal) > -0.2 && its_center.distance(center) < radius + its_radius
        });
        let to_node = poses.rest[node].inverse();
        let corners = transformed(&patch.rectangle, &to_node).corners().map(|at| poses.rest[node].transform_point3(at));
        (
            transformed(&rectangles[index], &to_node),
            painter.paint(patch, corners, sizes[index], nearby.map(|it| &patches[it])),
        )
    };
    (0..patches.len()).into_par_iter().map(finish).collect()
}

/// For each facet, how much the eye is drawn to it. Rare colours are those of eyes, teeth and badges.
fn salience(facets: &[Facet], colours: &[[u8; 4]]) -> Vec<f64> {
    /// A colour on this share of the surface counts as common.
    const COMMON: f64 = 0.05;
    const GREATEST: f64 = 6.0;
    let bin = |colour: &[u8; 4]| colour[..3].iter().fold(0, |bin, channel| bin * 4 + usize::from(channel / 64));
    let mut areas = [0.0; 64];
    facets.iter().zip(colours).for_each(|(facet, colour)| areas[bin(colour)] += facet.normal().length());
    let total: f64 = areas.iter().sum();
    let by_bin = areas.map(|area| (COMMON * total / area.max(f64::MIN_POSITIVE)).sqrt().clamp(1.0, GREATEST));
    colours.iter().map(|colour| by_bin[bin(colour)]).collect()
}

/// The largest pictures in these proportions that have room, by bisection.
fn picture_sizes(extents: &[DVec2], has_room: impl Fn(&[UVec2]) -> bool) -> Vec<UVec2> {
    let sizes = |density: f64| {
        Vec::from_iter(extents.iter().map(|extent| (extent * density).ceil().as_uvec2().max(UVec2::ONE)))
    };
    let (mut low, mut high) = (0.0, FINEST);
    if has_room(&sizes(high)) {
        return sizes(high);
    }
    for _ in 0..9 {
        let middle = f64::midpoint(low, high);
        if has_room(&sizes(middle)) { low = middle } else { high = middle }
    }
    sizes(low)
}
