//! The distance between two clips.

use animc_core::measure::{
    Checker, ErrorMetric, EulerTracks, MaxError, Playback, Probe, WIDEST_JUMP_GUARD, axis_lengths, hull_vertices,
    sample_times, shell_offsets,
};
use animc_core::{Asset, Clip, Rig, Transform, merge_times};
use glam::{DAffine3, DVec3};

use super::pairing::Pairs;

/// The least limit that errors are measured against, in metres.
const FINEST_LIMIT: f64 = 1e-7;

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
        probe.points = hull_vertices(probe.points);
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

/// A clip on its rig.
#[derive(Clone, Copy)]
pub(super) struct Playing<'a> {
    pub rig: &'a Rig,
    pub clip: &'a Clip,
    pub euler: Option<&'a EulerTracks>,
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
    /// Whether only the time from each clip's start to its end counts, as when Bedrock plays a source.
    pub inside_clips: bool,
}

impl Timing {
    /// The sample times of both clips on the source's clock, rising, without those at which only one has jumped.
    pub fn times(self, source: &Clip, other: &Clip) -> Vec<f64> {
        let shifted = |times: Vec<f64>| times.into_iter().map(|time| time - self.shift).collect::<Vec<_>>();
        let mut times = sample_times(source);
        let span = times[0] - WIDEST_JUMP_GUARD..=times[times.len() - 1] + WIDEST_JUMP_GUARD;
        times.extend(shifted(sample_times(other)).into_iter().filter(|time| !span.contains(time)));
        let jumps = merge_times([&source.jump_times()[..], &shifted(other.jump_times())]);
        times.retain(|&time| {
            let next = jumps.get(jumps.partition_point(|&jump| jump <= time));
            next.is_none_or(|&jump| jump > time + WIDEST_JUMP_GUARD)
        });
        merge_times([&times[..]])
    }
}

/// Two clips, and what is followed on them.
pub(super) struct ClipPair<'a> {
    metric: ErrorMetric,
    /// Each way in which the two are played.
    playbacks: Vec<[Playback<'a>; 2]>,
    timing: Timing,
}

impl<'a> ClipPair<'a> {
    /// `source` is clip number `index`. It follows `from_rest` if that is given, and else the places of all paired
    /// `nodes` in the world. The lengths are the shell and the tolerance, in metres.
    pub fn new(
        index: usize,
        [source, other]: [Playing<'a>; 2],
        (nodes, from_rest): (&Pairs, Option<&[Probe]>),
        timing: Timing,
        [shell, limit]: [f64; 2],
    ) -> Self {
        let play = |side: Playing<'a>, hides, shift| Playback {
            rig: side.rig,
            clip: side.clip,
            euler: side.euler,
            hides,
            shift,
        };
        // The precision goes with the limit, and has an end.
        let limit = limit.max(FINEST_LIMIT);
        let probes = match from_rest {
            Some(probes) => probes.iter().map(|probe| Probe { limit, ..probe.clone() }).collect(),
            None => {
                let all = ErrorMetric::of_nodes(index, play(source, false, 0.0), shell, limit).probes.into_iter();
                all.filter_map(|probe| Some(Probe { played: nodes.partners[probe.node]?, ..probe })).collect()
            }
        };
        let end = source.clip.end().max(other.clip.end() - timing.shift);
        let span = timing.inside_clips.then_some([source.clip.start, end]);
        // A hidden node's motion still counts where both formats keep it, and so does its being hidden.
        let hidings: &[bool] = match from_rest {
            Some(_) => &[true],
            None if source.hides() || other.hides() => &[false, true],
            None => &[false],
        };
        let playbacks =
            hidings.iter().map(|&hides| [play(source, hides, 0.0), play(other, hides, timing.shift)]).collect();
        Self { metric: ErrorMetric { clip: index, probes, span, jump_guard: WIDEST_JUMP_GUARD }, playbacks, timing }
    }

    /// The largest error at any instant.
    pub fn max_error(&self) -> MaxError {
        let each = self.playbacks.iter().map(|&[source, other]| self.metric.measure(source, other).max);
        each.reduce(MaxError::max).unwrap_or_default()
    }

    /// The worst node at each sample time and at `peak`, rising.
    pub fn errors_over_time(&self, peak: MaxError) -> Vec<MaxError> {
        let [source, other] = self.playbacks[0];
        let at = |time| MaxError { clip: self.metric.clip, time, ..MaxError::default() };
        let mut errors: Vec<MaxError> = self.timing.times(source.clip, other.clip).into_iter().map(at).collect();
        for &[source, other] in &self.playbacks {
            let mut checker = Checker::new(&self.metric, source, other);
            let everything = checker.everything();
            for error in &mut errors {
                *error = error.max(checker.max_error(&everything, [error.time; 2], 0.0));
            }
        }
        let place = errors.partition_point(|error| error.time < peak.time);
        let is_listed = errors.get(place).is_some_and(|error| error.time == peak.time);
        errors.splice(place..place + usize::from(is_listed), [peak]);
        errors
    }
}
