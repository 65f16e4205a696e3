//! The distance between two clips.

use animc_core::measure::{Judge, Worst, axis_lengths, judged_times, point_error, shell_offsets};
use animc_core::{Asset, Clip, Rig, Transform};
use glam::{DAffine3, DVec3};

use super::pairing::Pairs;

/// How far apart two formats may put one jump, in seconds, since Bedrock's times are decimals.
const JUMP_SLACK: f64 = 2e-4;

/// A node of the source, and the node of the other asset that should move as it does.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    node: usize,
    other: usize,
    /// Set when motion is compared from rest.
    pinned: Option<Pinned>,
}

#[derive(Clone, Debug)]
struct Pinned {
    /// Where the source's node rests in the space of the other.
    node_to_other: DAffine3,
    offsets: DVec3,
    /// The corners of the other node's boxes, in the source node's space.
    corners: Vec<DVec3>,
}

/// Compares each paired node's place in the world.
pub(super) fn world_probes(nodes: &Pairs) -> Vec<Probe> {
    nodes.iter().map(|(node, other)| Probe { node, other, pinned: None }).collect()
}

/// Compares how far each node has moved from its rest pose, which makes the nodes' own axes not matter.
///
/// With `only_drawn`, it takes the nodes that move something visible, as the writers do. One of those that has no
/// partner was folded into a parent's bone, so it is compared with that.
pub(super) fn rest_probes(source: &Asset, other: &Asset, nodes: &Pairs, shell: f64, only_drawn: bool) -> Vec<Probe> {
    let (source_rest, other_rest) = (unhidden_rest(&source.rig), unhidden_rest(&other.rig));
    let drawn = source.model.as_ref().filter(|_| only_drawn).map(|model| model.drawn_nodes()).unwrap_or_default();
    let mut corners = vec![Vec::new(); other.rig.nodes.len()];
    other.model.iter().flat_map(|model| &model.cubes).for_each(|cube| corners[cube.node].extend(cube.corners()));
    let probe = |node: usize| {
        let partner = match drawn.contains(&node) {
            true => source.rig.lineage(node).find_map(|above| nodes.partners[above])?,
            false => nodes.partners[node].filter(|_| drawn.is_empty() || has_boxes(&corners, nodes, node))?,
        };
        let node_to_other = other_rest[partner].inverse() * source_rest[node];
        let other_to_node = node_to_other.inverse();
        let own = if nodes.partners[node] == Some(partner) { &corners[partner][..] } else { &[] };
        let corners = own.iter().map(|&corner| other_to_node.transform_point3(corner)).collect();
        let pinned = Pinned { node_to_other, offsets: shell_offsets(axis_lengths(&source_rest[node]), shell), corners };
        (node_to_other.is_finite() && other_to_node.is_finite()).then_some(Probe {
            node,
            other: partner,
            pinned: Some(pinned),
        })
    };
    (0..source.rig.nodes.len()).filter_map(probe).collect()
}

fn has_boxes(corners: &[Vec<DVec3>], nodes: &Pairs, node: usize) -> bool {
    nodes.partners[node].is_some_and(|partner| !corners[partner].is_empty())
}

/// The rest pose with each scale of 0 as 1, which is how a geometry holds a part that starts hidden.
fn unhidden_rest(rig: &Rig) -> Vec<DAffine3> {
    rig.local_to_world(|node| {
        let rest = rig.nodes[node].rest;
        Transform { scale: rest.scale.map(|scale| if scale == 0.0 { 1.0 } else { scale }), ..rest }.to_affine()
    })
}

/// A way to pose a rig by a clip at a time.
type Posing = fn(&Clip, &Rig, f64) -> Vec<DAffine3>;

/// A clip on its rig.
#[derive(Clone, Copy)]
pub(super) struct Playing<'a> {
    pub rig: &'a Rig,
    pub clip: &'a Clip,
}

impl Playing<'_> {
    fn hides(self) -> bool {
        self.rig.nodes.iter().any(|node| !node.visible)
            || self.clip.tracks.values().any(|tracks| tracks.visibility.is_some())
    }
}

/// How the times of two clips relate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    /// What to add to a time of the source to get the other's.
    pub shift: f64,
    /// Whether the other's key times are judged too. Not so for an output, whose error is defined at its source's.
    pub both_keys: bool,
    /// Whether a jump may come a little early or late.
    pub loose_jumps: bool,
}

impl Timing {
    pub fn times(self, source: &Clip, other: &Clip) -> Vec<f64> {
        let mut times = judged_times(source);
        let span = times[0] - JUMP_SLACK..=times[times.len() - 1] + JUMP_SLACK;
        if self.both_keys {
            times.extend(other.key_times().into_iter().map(|time| time - self.shift));
        }
        times.extend(judged_times(other).into_iter().map(|time| time - self.shift).filter(|time| !span.contains(time)));
        if self.loose_jumps {
            let mut jumps = source.jump_times();
            jumps.extend(other.jump_times().into_iter().map(|time| time - self.shift));
            jumps.sort_by(f64::total_cmp);
            // A jump at the very end is judged from after it, where both sides hold still.
            let end = times.iter().copied().fold(f64::MIN, f64::max);
            times.extend(jumps.last().filter(|&&jump| jump > end - JUMP_SLACK).map(|_| end + 3.0 * JUMP_SLACK));
            times.retain(|time| {
                let next = jumps.get(jumps.partition_point(|jump| *jump < time - JUMP_SLACK));
                next.is_none_or(|jump| *jump > time + JUMP_SLACK)
            });
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}

/// The worst node at each judged time of `source`, which is clip number `index`, against `other`.
pub(super) fn errors(
    index: usize,
    source: Playing,
    other: Playing,
    probes: &[Probe],
    timing: Timing,
    shell: f64,
) -> Vec<Worst> {
    let judge = Judge::at_times(source.rig, source.clip, shell, timing.times(source.clip, other.clip));
    // A hidden node's motion still counts where both formats keep it, and so does its being hidden.
    let poses: &[Posing] = match probes.iter().any(|probe| probe.pinned.is_some()) {
        true => &[Clip::drawn_pose],
        false if source.hides() || other.hides() => &[Clip::world_pose, Clip::drawn_pose],
        false => &[Clip::world_pose],
    };
    let worst_at = |&time: &f64| {
        let mut worst = Worst { clip: index, time, ..Worst::default() };
        for pose in poses {
            let (ours, theirs) =
                (pose(source.clip, source.rig, time), pose(other.clip, other.rig, time + timing.shift));
            for probe in probes {
                let (expected, played) = (&ours[probe.node], &theirs[probe.other]);
                let error = match &probe.pinned {
                    None => point_error(expected, played, judge.offsets()[probe.node]),
                    Some(pinned) => pinned.error(expected, played),
                };
                worst = worst.max(Worst { error, node: probe.node, ..worst });
            }
        }
        worst
    };
    judge.times().iter().map(worst_at).collect()
}

impl Pinned {
    fn error(&self, expected: &DAffine3, other: &DAffine3) -> f64 {
        let played = *other * self.node_to_other;
        let apart = |&corner: &DVec3| played.transform_point3(corner).distance(expected.transform_point3(corner));
        self.corners.iter().map(apart).fold(point_error(expected, &played, self.offsets), f64::max)
    }
}
