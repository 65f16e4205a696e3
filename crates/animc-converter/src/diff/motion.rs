//! The distance between two clips.

use animc_core::measure::{ErrorMetric, MaxError, Probe, axis_lengths, sample_times, shell_offsets};
use animc_core::{Asset, Clip, Rig, Transform};
use glam::{DAffine3, DVec3};

use super::pairing::Pairs;

/// How far apart two formats may put one jump, in seconds, since Bedrock's times are decimals.
const JUMP_SLACK: f64 = 2e-4;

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
        let mut probe = Probe::shell(node, shell_offsets(axis_lengths(&source_rest[node]), shell), 1.0);
        probe.points.iter_mut().for_each(|point| *point = node_to_other.transform_point3(*point));
        probe.points.extend(corners[partner].iter().filter(|_| nodes.partners[node] == Some(partner)));
        let is_sound = node_to_other.is_finite() && other_to_node.is_finite();
        is_sound.then_some(Probe { played: partner, played_to_node: other_to_node, ..probe })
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
    /// Whether the other's key times are measured too. Not so for an output, whose error is defined at its source's.
    pub both_keys: bool,
    /// Whether a jump may come a little early or late.
    pub loose_jumps: bool,
}

impl Timing {
    pub fn times(self, source: &Clip, other: &Clip) -> Vec<f64> {
        let mut times = sample_times(source);
        let span = times[0] - JUMP_SLACK..=times[times.len() - 1] + JUMP_SLACK;
        if self.both_keys {
            times.extend(other.key_times().into_iter().map(|time| time - self.shift));
        }
        times.extend(sample_times(other).into_iter().map(|time| time - self.shift).filter(|time| !span.contains(time)));
        if self.loose_jumps {
            let mut jumps = source.jump_times();
            jumps.extend(other.jump_times().into_iter().map(|time| time - self.shift));
            jumps.sort_by(f64::total_cmp);
            // A jump at the very end is measured from after it, where both sides hold still.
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

/// The worst node at each sample time of `source`, which is clip number `index`, against `other`. It follows
/// `from_rest` if that is given, and else the places of all paired `nodes` in the world.
pub(super) fn errors(
    index: usize,
    [source, other]: [Playing; 2],
    (nodes, from_rest): (&Pairs, Option<&[Probe]>),
    timing: Timing,
    shell: f64,
) -> Vec<MaxError> {
    let times = timing.times(source.clip, other.clip);
    let in_world = || {
        let all = ErrorMetric::of_nodes(source.rig, (index, source.clip), &times, shell).probes.into_iter();
        all.filter_map(|probe| Some(Probe { played: nodes.partners[probe.node]?, ..probe })).collect()
    };
    let metric = ErrorMetric { clip: index, probes: from_rest.map_or_else(in_world, <[Probe]>::to_vec) };
    // A hidden node's motion still counts where both formats keep it, and so does its being hidden.
    let poses: &[Posing] = match from_rest {
        Some(_) => &[Clip::drawn_pose],
        None if source.hides() || other.hides() => &[Clip::world_pose, Clip::drawn_pose],
        None => &[Clip::world_pose],
    };
    let error = |pose: &Posing, time: f64| {
        let (ours, theirs) = (pose(source.clip, source.rig, time), pose(other.clip, other.rig, time + timing.shift));
        metric.at(time, |node| ours[node], |node| theirs[node])
    };
    times.iter().filter_map(|&time| poses.iter().map(|pose| error(pose, time)).reduce(MaxError::max)).collect()
}
