//! A bound on the error of every steady mix, whatever moments of whichever clips meet in it.
//!
//! In a steady mix each node plays one clip. The masks cut the rig into *segments*: connected nodes that every mask
//! treats alike, and that so play the same moment of the same clip. A point's error is at most the sum of what each
//! segment above it adds (the triangle inequality, on the product of their matrices). So each segment is measured alone
//! in each clip that it can play, at every instant: on its own points, and on a ball that holds all that can hang
//! below each of its *exits*.

use std::collections::{BTreeMap, BTreeSet};

use animc_core::measure::{ErrorMetric, EulerTracks, PRECISION, Playback, Probe};
use animc_core::{Asset, Clip, Curve, Interpolation, Rig};
use animc_mixer::{Graph, Layer, Mask, Tree};
use glam::DVec3;

/// An output's clips as it plays them.
pub(crate) struct Output<'a> {
    /// What it follows; the limits give the precision.
    pub metric: ErrorMetric,
    pub rig: &'a Rig,
    /// For each node of that rig, the source's node that moves it.
    pub drivers: Vec<Option<usize>>,
    /// By the source's clip. `None` is the rest pose.
    pub clips: BTreeMap<Option<usize>, Playback<'a>>,
    /// Whether its rig is a geometry: hidden nodes have no size in its clips, and rest at their full size.
    pub is_geometry: bool,
}

/// The bound, in metres.
pub(super) fn bound(asset: &Asset, graph: &Graph, output: &Output<'_>) -> f64 {
    let nodes = &asset.rig.nodes;
    let tops = segment_tops(&asset.rig, graph);
    let ranges: Vec<NodeRange> = (0..nodes.len()).map(|node| NodeRange::of(asset, node)).collect();
    let mut reach = vec![0.0_f64; nodes.len()];
    let mut probes_of = vec![Vec::new(); nodes.len()];
    for probe in &output.metric.probes {
        let distances = probe.points.iter().map(|&point| probe.played_to_node.transform_point3(point).length());
        reach[probe.node] = distances.fold(reach[probe.node], f64::max);
        probes_of[tops[probe.node]].push(probe.clone());
    }
    for node in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[node].parent.filter(|_| reach[node] > 0.0) {
            let own = nodes[node].rest.translation.length() + ranges[node].travel + ranges[node].scale * reach[node];
            reach[parent] = reach[parent].max(own);
        }
    }

    // For each node, the most that it and its parents enlarge what is below, beyond what they do at rest.
    let mut gains: Vec<f64> = Vec::with_capacity(nodes.len());
    // For each segment's top, what the segments above add to its error.
    let mut inherited = vec![0.0; nodes.len()];
    let mut worst = 0.0_f64;
    for (node, range) in ranges.iter().enumerate() {
        let gain_above = |node: usize| nodes[node].parent.map_or(1.0, |parent| gains[parent]);
        let segment_error = |top, probes| gain_above(top) * measure(asset, graph, output, (&tops, top), probes);
        if tops[node] == node && reach[node] > 0.0 {
            let exit =
                nodes[node].parent.and_then(|parent| output.metric.probes.iter().find(|probe| probe.node == parent));
            if let Some(exit) = exit {
                let to_played = exit.played_to_node.inverse();
                let radius = range.travel + range.scale * reach[node];
                let ball = around_unit_ball()
                    .map(|way| to_played.transform_point3(nodes[node].rest.translation + way * radius));
                let above = tops[exit.node];
                inherited[node] =
                    inherited[above] + segment_error(above, vec![Probe { points: ball.collect(), ..exit.clone() }]);
            }
            worst = worst.max(inherited[node] + segment_error(node, std::mem::take(&mut probes_of[node])));
        }
        let gain = gain_above(node) * range.growth;
        gains.push(gain);
    }
    worst
}

/// For each node, the first node of its segment.
fn segment_tops(rig: &Rig, graph: &Graph) -> Vec<usize> {
    let mut masks: Vec<&Mask> = graph.layers.iter().filter_map(|layer| layer.mask.as_ref()).collect();
    for state in graph.layers.iter().flat_map(|layer| &layer.states) {
        state.tree.walk(&mut |tree| {
            if let Tree::Blend { mask: Some(mask), .. } = tree {
                masks.push(mask);
            }
        });
    }
    // A mask with partial weights is never on in a steady mix.
    masks.retain(|mask| mask.weights().iter().all(|&weight| weight == 0.0 || weight == 1.0));
    let mut tops = Vec::with_capacity(rig.nodes.len());
    for (index, node) in rig.nodes.iter().enumerate() {
        let is_alike = |&parent: &usize| masks.iter().all(|mask| mask.weights()[parent] == mask.weights()[index]);
        tops.push(node.parent.filter(is_alike).map_or(index, |parent| tops[parent]));
    }
    tops
}

/// The largest error at `probes` of the segment that starts at `top`, with all other nodes at rest and showing.
fn measure(
    asset: &Asset,
    graph: &Graph,
    output: &Output<'_>,
    (tops, top): (&[usize], usize),
    probes: Vec<Probe>,
) -> f64 {
    let mut clips = BTreeSet::from([None]);
    let reaches_it = |layer: &&Layer| layer.mask.as_ref().is_none_or(|mask| mask.weights()[top] > 0.0);
    for state in graph.layers.iter().filter(reaches_it).flat_map(|layer| &layer.states) {
        state.tree.walk(&mut |tree| clips.extend(tree.clips().map(Some)));
    }
    let precision = probes.iter().map(|probe| probe.limit * PRECISION).fold(0.0, f64::max);
    let mut metric = ErrorMetric { probes, ..output.metric.clone() };
    let is_inside = |node: usize| tops[node] == top;
    let mut largest = 0.0_f64;
    for (clip, whole) in clips.into_iter().filter_map(|clip| Some((clip, *output.clips.get(&clip)?))) {
        let at_rest = Clip::default();
        let clip = clip.map_or(&at_rest, |clip| &asset.clips[clip]);
        let is_played = |node: usize| output.drivers[node].is_some_and(is_inside);
        let mut source = only(clip, is_inside);
        let mut played = only(whole.clip, is_played);
        for above in asset.rig.lineage(top).skip(1) {
            let scale = Some(Curve::constant(0.0, drawn_scale(asset.rig.nodes[above].rest.scale)));
            if !output.is_geometry {
                played.tracks_mut(above).scale.clone_from(&scale);
            }
            source.tracks_mut(above).scale = scale;
            source.tracks_mut(above).visibility = Some(Curve::constant(0.0, true));
        }
        let angles = whole.euler.into_iter().flatten().filter(|&(&node, _)| is_played(node));
        let euler: EulerTracks = angles.map(|(&node, curve)| (node, curve.clone())).collect();
        metric.span = Some([clip.start, clip.end()]);
        let source = Playback { hides: output.is_geometry, ..Playback::new(&asset.rig, &source) };
        let played = Playback { rig: output.rig, clip: &played, euler: Some(&euler), ..whole };
        let max = metric.measure(source, played).max;
        largest = largest.max(max.error + precision * max.share.max(1.0));
    }
    largest
}

fn only(clip: &Clip, keeps: impl Fn(usize) -> bool) -> Clip {
    let mut kept = Clip::default();
    kept.tracks
        .extend(clip.tracks.iter().filter(|&(&node, _)| keeps(node)).map(|(&node, tracks)| (node, tracks.clone())));
    kept
}

/// A node that rests at a scale of 0 to hide is drawn at 1.
fn drawn_scale(scale: DVec3) -> DVec3 {
    scale.map(|axis| if axis.abs() < 1e-7 { 1.0 } else { axis })
}

/// Bounds on one node's local transform over all clips.
struct NodeRange {
    /// How far it moves from its rest position.
    travel: f64,
    /// Its largest scale.
    scale: f64,
    /// That over its least scale at rest.
    growth: f64,
}

impl NodeRange {
    fn of(asset: &Asset, node: usize) -> Self {
        let rest = &asset.rig.nodes[node].rest;
        let (mut travel, mut scale) = (0.0_f64, rest.scale.abs().max_element());
        for tracks in asset.clips.iter().filter_map(|clip| clip.tracks.get(&node)) {
            travel =
                tracks.translation.iter().flat_map(hull).map(|at| at.distance(rest.translation)).fold(travel, f64::max);
            scale = tracks.scale.iter().flat_map(hull).map(|axes| axes.abs().max_element()).fold(scale, f64::max);
        }
        // Rotating an uneven scale changes which way it stretches, so it counts even where the node itself is still.
        let growth = scale / drawn_scale(rest.scale).abs().min_element();
        Self { travel, scale, growth }
    }
}

/// Points whose convex hull holds a curve: its keys, and the Bézier handles of a spline.
fn hull(curve: &Curve<DVec3>) -> Vec<DVec3> {
    let mut points = curve.values.clone();
    if let Interpolation::Cubic(tangents) = &curve.interpolation {
        for (key, times) in curve.times.windows(2).enumerate() {
            let third = (times[1] - times[0]) / 3.0;
            points.push(curve.values[key] + tangents[key].leave * third);
            points.push(curve.values[key + 1] - tangents[key + 1].arrive * third);
        }
    }
    points
}

/// The 32 corners of an icosahedron and of its dual, far enough out that their hull holds the unit ball.
fn around_unit_ball() -> impl Iterator<Item = DVec3> {
    const INRADIUS: f64 = 0.9226;
    let golden = 1.0_f64.midpoint(5.0_f64.sqrt());
    let mut corners = Vec::new();
    for [a, b] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
        for [y, z] in [[a, b * golden], [a * golden, b / golden]] {
            corners.extend([DVec3::new(0.0, y, z), DVec3::new(y, z, 0.0), DVec3::new(z, 0.0, y)]);
        }
        corners.extend([DVec3::new(a, b, 1.0), DVec3::new(a, b, -1.0)]);
    }
    corners.into_iter().map(|corner| corner.normalize() / INRADIUS)
}

#[cfg(test)]
mod tests {
    use animc_core::measure::shell_offsets;
    use animc_core::{Node, Transform};
    use animc_mixer::State;
    use glam::DQuat;

    use super::*;

    #[test]
    fn the_corners_hold_the_unit_ball() {
        let directions = (1..4000).map(|step| {
            DQuat::from_scaled_axis(DVec3::new(1.013, 1.727, 2.939).map(|rate| rate * f64::from(step) % 6.0 - 3.0))
                * DVec3::X
        });
        for direction in directions {
            let reach = around_unit_ball().map(|corner| corner.dot(direction)).fold(0.0, f64::max);
            assert!((1.0..1.09).contains(&reach), "{direction}");
        }
    }

    #[test]
    fn errors_that_cancel_in_a_clip_add_up_under_a_mask() {
        let rest = Transform { translation: DVec3::Y, ..Transform::IDENTITY };
        let rig = Rig::new(vec![Node::new("hips", None), Node::new("chest", Some(0)).with_rest(rest)]);
        let swaying = |off: f64| {
            let mut clip = Clip::new("sway");
            for (node, way) in [(0, DVec3::X * off), (1, DVec3::X * -off)] {
                let at = rig.nodes[node].rest.translation;
                clip.tracks_mut(node).translation = Some(Curve::linear(vec![0.0, 1.0], vec![at + way, at - way]));
            }
            clip.span_keys();
            clip
        };
        let (asset, played) = (Asset::new(rig.clone(), vec![swaying(0.0)]), swaying(1e-3));
        let output = Output {
            metric: ErrorMetric::new(
                0,
                [0, 1].map(|node| Probe::shell(node, shell_offsets(DVec3::ONE, 0.1), 1e-3)).into(),
            ),
            rig: &rig,
            drivers: vec![Some(0), Some(1)],
            clips: BTreeMap::from([(Some(0), Playback::new(&rig, &played))]),
            is_geometry: false,
        };
        let layer = |name| Layer::new(name, vec![State::new("sway", Tree::Clip(0))]);
        let mut upper = layer("upper");
        upper.mask = Some(Mask::from_weights(vec![0.0, 1.0]));
        let bound_of = |layers| bound(&asset, &Graph::new(Vec::new(), layers), &output);
        assert!((bound_of(vec![layer("base")]) - 1e-3).abs() < 1e-5);
        assert!((bound_of(vec![layer("base"), upper]) - 2e-3).abs() < 1e-5);
    }
}
