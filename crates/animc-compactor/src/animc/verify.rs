//! Measures decoded curves against the source's, a partition and a run of times at a time.

use std::collections::HashMap;

use animc_core::measure::{ErrorMetric, MaxError, Probe, axis_lengths, shell_offsets};
use animc_core::{Clip, Curve, Diagnostic, JUMP_LEAD, KeyValue, Result, Rig, Role, Transform, merge_times};
use animc_format::codec::Property;
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Job;
use super::linear_track::{self, LinearTrack};
use super::partitions::Partition;

/// How many matrices are posed in one go; it keeps them in the cache.
const BATCH: usize = 2048;
/// The room, in metres, for the noise in Blender's matrices, which the reader has smoothed away.
const BLENDER_NOISE: f64 = 1e-4;

/// Says that the tolerance cannot be met, and where.
pub(super) fn refusal(job: &Job, MaxError { error, clip, node, time, .. }: MaxError) -> Diagnostic {
    let tolerance = job.options.tolerance.same_unit(job.tolerances[node]);
    let (node, error) = (job.asset.rig.label(node), tolerance.same_unit(error));
    let place = job.asset.clips.get(clip).map(|_| format!(" at {time:.3} s of clip {:?}", job.asset.clip_label(clip)));
    let place = place.unwrap_or_default();
    let help = "loosen --tolerance; single precision cannot hold less than about a ten-millionth of the scene's size";
    Diagnostic::new(format!("the tolerance of {tolerance} cannot be met: node {node:?} is {error} off{place}"))
        .with_code("tolerance")
        .with_cure(help)
}

/// How one partition of a clip is measured.
pub(super) struct PartitionCheck {
    pub times: Vec<f64>,
    parents: Vec<Option<usize>>,
    /// By the nodes' places in the partition. Their limits are a little under the tolerances.
    pub probes: Vec<Probe>,
}

impl PartitionCheck {
    /// `span` runs from the clip's first key to its last; `alone` says that no other partition has keys.
    pub fn new(
        job: &Job,
        clip: &Clip,
        part: &Partition,
        inputs: &[LinearTrack],
        span: (f64, f64),
        alone: bool,
    ) -> Self {
        let rig = &job.asset.rig;
        let index_of: HashMap<usize, usize> = part.nodes.iter().copied().zip(0..).collect();
        let parents = part.nodes.iter().map(|&node| rig.nodes[node].parent.map(|parent| index_of[&parent])).collect();
        let inputs_of = |&node: &usize| {
            inputs[inputs.partition_point(|input| input.node < node)..]
                .iter()
                .take_while(move |input| input.node == node)
        };
        let tracks = || part.nodes.iter().filter_map(|node| clip.tracks.get(node));
        let source_keys =
            if alone { clip.key_times() } else { merge_times(tracks().flat_map(|tracks| tracks.key_times())) };
        let own_keys = merge_times(part.nodes.iter().flat_map(inputs_of).map(|input| &input.times[..]));
        let halved = |keys: &[f64]| merge_times([keys, &midpoints(keys)]);
        // Another partition's key times may fall anywhere between this one's, so those are measured more closely.
        let (defined, own) = if alone {
            (with_grid(&halved(&source_keys), span), halved(&own_keys))
        } else {
            (with_grid(&source_keys, span), merge_times([&halved(&source_keys)[..], &halved(&halved(&own_keys))]))
        };
        let mut check = Self { times: merge_times([&defined[..], &own]), parents, probes: Vec::new() };

        // The longest that an axis is at some of the defined times is never too long, so the points never lie too near.
        let uneven = |scale: DVec3| scale.abs().max_element() > scale.abs().min_element() * 1.0001;
        let scales = |input: &LinearTrack| input.property == Property::Scale && input.moves();
        let stretches = part.nodes.iter().any(|&node| uneven(clip.local(rig, node, span.0).scale))
            || part.nodes.iter().flat_map(inputs_of).any(scales);
        let samples: Vec<f64> =
            defined.iter().copied().step_by(if stretches { 1 } else { defined.len().div_ceil(4) }).collect();
        let (mut longest, mut farthest) = (vec![DVec3::ZERO; part.nodes.len()], vec![0.0_f64; part.nodes.len()]);
        let mut worlds = Vec::new();
        for times in samples.chunks(check.run()) {
            check.pose(rig, clip, part, times, &mut worlds);
            for (index, world) in worlds.iter().enumerate().map(|(at, world)| (at / times.len(), world)) {
                longest[index] = longest[index].max(axis_lengths(world));
                farthest[index] = farthest[index].max(world.translation.length());
            }
        }
        for (index, &node) in part.nodes.iter().enumerate() {
            // Room for a GLB's single precision, and for another partition's key times, which fall between these.
            let noise = if job.options.from_blender { BLENDER_NOISE.min(job.tolerances[node] / 10.0) } else { 0.0 };
            let tolerance = job.tolerances[node] - noise;
            let limit = tolerance * if alone { 0.998 } else { 0.98 } - 2e-7 * (farthest[index] + 1.0);
            let offsets = shell_offsets(longest[index], job.options.shell.metres());
            let mut probe = Probe::shell(index, offsets, limit.max(tolerance / 2.0));
            if job.options.from_blender && !matches!(rig.nodes[node].role, Role::Bone | Role::Control | Role::Camera) {
                probe.points.push(DVec3::NEG_Z * offsets);
            }
            check.probes.push(probe);
        }
        check
    }

    fn run(&self) -> usize {
        (BATCH / self.parents.len()).max(8)
    }

    /// Fills `worlds` with a row of matrices for each node.
    fn pose(&self, rig: &Rig, clip: &Clip, part: &Partition, times: &[f64], worlds: &mut Vec<DAffine3>) {
        fn overlay<'a, T: KeyValue + 'a>(
            curve: &Option<Curve<T>>,
            times: &[f64],
            out: impl Iterator<Item = &'a mut T>,
        ) {
            curve.iter().flat_map(|curve| curve.sample_rising(times)).zip(out).for_each(|(value, out)| *out = value);
        }
        worlds.clear();
        let mut locals = Vec::with_capacity(times.len());
        for (&node, parent) in part.nodes.iter().zip(&self.parents) {
            let (rest, start) = (rig.nodes[node].rest, worlds.len());
            if let Some(tracks) = clip.tracks.get(&node) {
                locals.clear();
                locals.resize(times.len(), rest);
                overlay(&tracks.translation, times, locals.iter_mut().map(|local| &mut local.translation));
                overlay(&tracks.rotation, times, locals.iter_mut().map(|local| &mut local.rotation));
                overlay(&tracks.scale, times, locals.iter_mut().map(|local| &mut local.scale));
                worlds.extend(locals.iter().map(Transform::to_affine));
            } else {
                worlds.resize(start + times.len(), rest.to_affine());
            }
            if let Some(parent) = parent {
                let (earlier, own) = worlds.split_at_mut(start);
                for (world, above) in own.iter_mut().zip(&earlier[parent * times.len()..]) {
                    *world = *above * *world;
                }
            }
        }
    }

    /// The worst error, and for each time at which some node is over its limit, the worst there.
    pub fn measure(&self, job: &Job, clip: usize, part: &Partition, decoded: &Clip) -> (MaxError, Vec<MaxError>) {
        let metric = ErrorMetric { clip, probes: self.probes.clone() };
        let measure_run = |(source, played): &mut (Vec<DAffine3>, Vec<DAffine3>), times: &[f64]| {
            self.pose(&job.asset.rig, &job.asset.clips[clip], part, times, source);
            self.pose(&job.skeleton.rig, decoded, part, times, played);
            let at = |(at, &time): (usize, &f64)| {
                let max =
                    metric.at(time, |node| source[node * times.len() + at], |node| played[node * times.len() + at]);
                MaxError { node: part.nodes[max.node], ..max }
            };
            times.iter().enumerate().map(at).collect::<Vec<_>>()
        };
        let runs = self.times.par_chunks(self.run()).with_min_len(4).map_init(Default::default, measure_run);
        let mut misses: Vec<MaxError> = runs.flatten_iter().collect();
        let worst = misses.iter().copied().fold(MaxError::default(), MaxError::max);
        misses.retain(|miss| miss.share > 1.001);
        (worst, misses)
    }
}

fn midpoints(keys: &[f64]) -> Vec<f64> {
    keys.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect()
}

/// `times`, and the ticks of a 60 Hz grid from the clip's first key that lie among them and not next to one.
fn with_grid(times: &[f64], (first, last): (f64, f64)) -> Vec<f64> {
    let (Some(&from), Some(&to)) = (times.first(), times.last()) else { return vec![first] };
    let ticks = ((from - first) * 60.0) as u32..((to.min(last) - first) * 60.0).ceil() as u32;
    let apart = |&tick: &f64| {
        times.get(times.partition_point(|&time| time < tick - JUMP_LEAD)).is_none_or(|&time| time > tick + JUMP_LEAD)
    };
    let grid: Vec<f64> = ticks.map(|tick| first + f64::from(tick) / 60.0).filter(apart).collect();
    merge_times([times, &grid])
}

/// A node with a scalar outside its tolerance or a visibility that differs, if there is one.
pub(super) fn wrong_scalar(job: &Job, source: &Clip, decoded: &Clip) -> Option<usize> {
    let (rig, decoded_rig) = (&job.asset.rig, &job.skeleton.rig);
    let wrong = |&(&node, tracks): &(&usize, &animc_core::Tracks)| {
        let shows_wrongly =
            |time: &f64| source.is_visible(rig, node, *time) != decoded.is_visible(decoded_rig, node, *time);
        tracks.visibility.as_ref().is_some_and(|curve| curve.times.iter().any(shows_wrongly))
            || tracks.scalars.iter().any(|(name, curve)| {
                let tolerance = linear_track::scalar_tolerance(job, node, curve);
                let error = |time: f64| {
                    (decoded.scalar(decoded_rig, node, name, time).unwrap_or(0.0) - curve.sample(time)).abs()
                };
                let midpoints = curve.times.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0);
                curve.times.iter().copied().chain(midpoints).any(|time| error(time) > tolerance)
            })
    };
    source.tracks.iter().find(wrong).map(|(&node, _)| node)
}

/// The error of the nodes that no track reaches, which is that of the stored rest pose.
pub(super) fn rest_pose(job: &Job) -> Result<MaxError> {
    let (source, stored) = (job.asset.rig.rest_world(), job.skeleton.rig.rest_world());
    let mut metric = ErrorMetric::of_nodes(&job.asset.rig, (0, &Clip::default()), &[0.0], job.options.shell.metres());
    metric.probes.iter_mut().for_each(|probe| probe.limit = job.tolerances[probe.node]);
    let worst = metric.at(0.0, |node| source[node], |node| stored[node]);
    if worst.share > 1.0 { Err(refusal(job, worst)) } else { Ok(worst) }
}
