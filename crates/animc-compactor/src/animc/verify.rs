//! The final check: what the integers decode to is measured against the source, a partition at a time.

use animc_core::measure::{ErrorMetric, MaxError, Measurement, PRECISION, Playback, Probe, extents, shell_offsets};
use animc_core::{Clip, Curve, Diagnostic, Interpolation, Node, Result, Rig, Role, Tangents, Tracks};
use glam::DVec3;

use super::Job;
use super::linear_track;

/// The room, in metres, for the noise in Blender's matrices, which the reader has smoothed away.
const BLENDER_NOISE: f64 = 1e-4;
/// The room for a GLB's single precision, as a share of a point's distance from the origin.
const SINGLE_PRECISION: f64 = 2e-7;
/// The search and the final check can each miss [`PRECISION`], and a third is left for whoever measures again.
const SEARCHED_SHARE: f64 = 1.0 - 3.0 * PRECISION;

/// Says that the tolerance cannot be met, and where.
pub(super) fn refusal(job: &Job, MaxError { error, clip, node, time, .. }: MaxError) -> Diagnostic {
    let size = job.asset.rig.rest_world().iter().map(|world| world.translation.length()).fold(1.0, f64::max);
    let help = match job.tolerances[node] < 100.0 * SINGLE_PRECISION * size {
        true => "loosen --tolerance; single precision cannot hold less than about a ten-millionth of the scene's size",
        false => "loosen --tolerance, or make that motion less abrupt",
    };
    let tolerance = job.options.tolerance.same_unit(job.tolerances[node]);
    let (node, error) = (job.asset.rig.label(node), tolerance.same_unit(error));
    let place = job.asset.clips.get(clip).map(|_| format!(" at {time:.3} s of clip {:?}", job.asset.clip_label(clip)));
    let place = place.unwrap_or_default();
    Diagnostic::new(format!("the tolerance of {tolerance} cannot be met: node {node:?} is {error} off{place}"))
        .with_code("tolerance")
        .with_cure(help)
}

/// The metric that a search of these nodes must meet, with a probe for each in their order.
pub(super) fn search_metric(job: &Job, clip: usize, nodes: &[usize]) -> ErrorMetric {
    let rig = &job.asset.rig;
    let shell = job.options.shell.metres();
    let mut probes = Vec::with_capacity(nodes.len());
    for (&node, extent) in nodes.iter().zip(extents(Playback::new(rig, &job.asset.clips[clip]), nodes)) {
        let noise = if job.options.from_blender { BLENDER_NOISE.min(job.tolerances[node] / 10.0) } else { 0.0 };
        let tolerance = job.tolerances[node] - noise;
        let limit = tolerance * SEARCHED_SHARE - SINGLE_PRECISION * (extent.distance + 2.0 * shell);
        let offsets = shell_offsets(extent.axes, shell);
        let mut probe = Probe::shell(node, offsets, limit.max(tolerance / 2.0));
        if job.options.from_blender && !matches!(rig.nodes[node].role, Role::Bone | Role::Control | Role::Camera) {
            probe.points.push(DVec3::NEG_Z * offsets);
        }
        probes.push(probe);
    }
    ErrorMetric::new(clip, probes)
}

/// Measures `decoded`, with limits that pass whatever the search could not tell from its own.
pub(super) fn measure(job: &Job, searched: &ErrorMetric, decoded: &Clip) -> Measurement {
    let mut metric = searched.clone();
    for probe in &mut metric.probes {
        probe.limit *= 1.0 + 1.1 * PRECISION;
    }
    let source = Playback::new(&job.asset.rig, &job.asset.clips[metric.clip]);
    metric.measure(source, Playback::new(&job.skeleton.rig, decoded))
}

/// A node with a scalar outside its tolerance or a visibility that differs, if there is one.
pub(super) fn wrong_scalar(job: &Job, source: &Clip, decoded: &Clip) -> Option<usize> {
    let (rig, decoded_rig) = (&job.asset.rig, &job.skeleton.rig);
    let is_wrong = |node: usize, tracks: &Tracks| {
        let shows_wrongly =
            |time: &f64| source.is_visible(rig, node, *time) != decoded.is_visible(decoded_rig, node, *time);
        let strays = |(name, curve): (&String, &Curve<f64>)| {
            let at_rest = Curve::constant(0.0, decoded_rig.nodes[node].scalars.get(name).copied().unwrap_or(0.0));
            let played = decoded.tracks.get(&node).and_then(|tracks| tracks.scalars.get(name)).unwrap_or(&at_rest);
            !is_scalar_inside(curve, played, linear_track::scalar_tolerance(job, node, curve))
        };
        tracks.visibility.as_ref().is_some_and(|curve| curve.times.iter().any(shows_wrongly))
            || tracks.scalars.iter().any(strays)
    };
    source.tracks.iter().find(|&(&node, tracks)| is_wrong(node, tracks)).map(|(&node, _)| node)
}

/// Measures a scalar as the place of a point on a line.
fn is_scalar_inside(source: &Curve<f64>, played: &Curve<f64>, tolerance: f64) -> bool {
    let rig = Rig::new(vec![Node::new("", None)]);
    let [source, played] = [source, played].map(|curve| {
        let along = |key: &Tangents<f64>| Tangents { arrive: DVec3::X * key.arrive, leave: DVec3::X * key.leave };
        let interpolation = match &curve.interpolation {
            Interpolation::Step => Interpolation::Step,
            Interpolation::Linear => Interpolation::Linear,
            Interpolation::Cubic(tangents) => Interpolation::Cubic(tangents.iter().map(along).collect()),
        };
        let values = curve.values.iter().map(|&value| DVec3::X * value).collect();
        let mut clip = Clip::default();
        clip.tracks_mut(0).translation = Some(Curve { times: curve.times.clone(), values, interpolation });
        clip
    });
    let metric = ErrorMetric::new(0, vec![Probe::shell(0, DVec3::ZERO, tolerance * (1.0 - PRECISION))]);
    metric.measure(Playback::new(&rig, &source), Playback::new(&rig, &played)).misses.is_empty()
}

/// The error of the nodes that no track reaches, which is that of the stored rest pose.
pub(super) fn rest_pose(job: &Job) -> Result<MaxError> {
    let still = Clip::default();
    let source = Playback::new(&job.asset.rig, &still);
    let mut metric = ErrorMetric::of_nodes(0, source, job.options.shell.metres(), 1.0);
    for probe in &mut metric.probes {
        probe.limit = job.tolerances[probe.node];
    }
    let worst = metric.measure(source, Playback::new(&job.skeleton.rig, &still)).max;
    if worst.share > 1.0 { Err(refusal(job, worst)) } else { Ok(worst) }
}
