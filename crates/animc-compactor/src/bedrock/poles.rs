//! Makes the key search look closely where a bone passes a pole of its Euler angles.
//!
//! The search fits a clip at its keys and at 60 Hz. Near a pole the angles swing far between two such samples, and
//! the game, whose clock runs freely, shows those in between.

use animc_bedrock::space::{angles_to_gltf, gltf_to_angles};
use animc_core::{Clip, Interpolation, Rig, Tracks, angle_between, slerp};
use glam::{DQuat, DVec3};
use rayon::prelude::*;

const RATE: f64 = 60.0;
const MAX_HALVINGS: u8 = 6;
/// The part of the tolerance that one bone may lose between two samples.
const SHARE: f64 = 0.25;

/// The further times at which to fit a clip, in no order.
pub(super) fn times(clip: &Clip, rig: &Rig, tolerance: f64) -> Vec<f64> {
    let origins = rig.rest_world().into_iter().map(|world| world.translation.length());
    let slack = SHARE * tolerance / origins.fold(1.0, f64::max);
    let at_rest = |node: Option<usize>| {
        node.into_iter()
            .flat_map(|node| rig.lineage(node))
            .fold(DQuat::IDENTITY, |below, node| rig.nodes[node].rest.rotation * below)
    };
    let of_node = |(&node, tracks): (&usize, &Tracks)| {
        let mut times = Vec::new();
        let Some(curve) = tracks.rotation.as_ref().filter(|curve| curve.interpolation != Interpolation::Step) else {
            return times;
        };
        // A bone has the axes of the model at rest.
        let (parent, own) = (at_rest(rig.nodes[node].parent), at_rest(Some(node)).conjugate());
        let rotation = |time: f64| parent * curve.sample(time) * own;
        for pair in curve.times.windows(2).filter(|pair| pair[1] - pair[0] > 1e-3) {
            let parts = ((pair[1] - pair[0]) * RATE - 1e-3).ceil();
            // It stops short of the next key, which may jump.
            let at = |part: u32| pair[0] + (pair[1] - pair[0] - 1e-4) * f64::from(part) / parts;
            (0..parts as u32)
                .for_each(|part| halve(&rotation, [at(part), at(part + 1)], slack, MAX_HALVINGS, &mut times));
        }
        times
    };
    clip.tracks.par_iter().flat_map_iter(of_node).collect()
}

/// Adds times until straight angles between them stay within `slack` radians of `rotation`.
fn halve(rotation: &impl Fn(f64) -> DQuat, [from, to]: [f64; 2], slack: f64, halvings: u8, times: &mut Vec<f64>) {
    let middle = from.midpoint(to);
    let splits = halvings > 0 && may_stray(rotation(from), rotation(to), slack);
    if splits || halvings < MAX_HALVINGS {
        times.push(middle);
    }
    if splits {
        halve(rotation, [from, middle], slack, halvings - 1, times);
        halve(rotation, [middle, to], slack, halvings - 1, times);
    }
}

fn may_stray(first: DQuat, last: DQuat, slack: f64) -> bool {
    // Most steps are small and far from a pole, which shows with no trigonometry: the angles leave the arc by less than
    // a quarter of the step squared, over the cosine of the middle angle.
    let cos_middle = |rotation: DQuat| (1.0 - (rotation * DVec3::X).z.powi(2)).max(0.0).sqrt();
    let (chord, to_pole) = (2.0 * (first.conjugate() * last).xyz().length(), cos_middle(first).min(cos_middle(last)));
    if chord <= slack || (to_pole > 4.0 * chord && chord * chord / 4.0 <= slack * to_pole) {
        return false;
    }
    let start = gltf_to_angles(first, DVec3::ZERO);
    let end = gltf_to_angles(last, start);
    // Beside a pole the search is free to trade one angle for another, so no path between two samples is safe.
    to_pole < 2.0 * chord || angle_between(angles_to_gltf(start.midpoint(end)), slerp(first, last, 0.5)) > slack
}
