//! Measures decoded curves against the source's, a part and a run of times at a time.

use std::collections::HashMap;

use animc_core::measure::{Worst, axis_lengths, point_error, shell_offsets};
use animc_core::{Clip, Curve, Diagnostic, JUMP_LEAD, KeyValue, Result, Rig, Role, Transform, merge_times};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Job;
use super::lanes::{self, Lane};
use super::parts::Part;

/// How many matrices are posed in one go; it keeps them in the cache.
const BATCH: usize = 2048;
/// The room, in metres, for the noise in Blender's matrices, which the reader has smoothed away.
const BLENDER_NOISE: f64 = 1e-4;

/// An error, and its share of its node's limit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Miss {
    pub worst: Worst,
    pub share: f64,
}

impl Miss {
    pub fn max(self, other: Self) -> Self {
        if other.share > self.share { other } else { self }
    }

    pub fn refusal(&self, job: &Job) -> Diagnostic {
        let Worst { error, clip, node, time } = self.worst;
        let tolerance = job.options.tolerance.same_unit(job.tolerances[node]);
        let (node, error) = (job.asset.rig.label(node), tolerance.same_unit(error));
        let place =
            job.asset.clips.get(clip).map(|_| format!(" at {time:.3} s of clip {:?}", job.asset.clip_label(clip)));
        Diagnostic::new(format!(
            "the tolerance of {tolerance} cannot be met: node {node:?} is {error} off{}",
            place.unwrap_or_default()
        ))
        .with_code("tolerance")
        .with_cure(
            "loosen --tolerance; single precision cannot hold less than about a ten-millionth of the scene's size",
        )
    }
}

/// The points at which one node is followed.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub offsets: DVec3,
    /// Whether there is a point on its -Z axis too.
    behind: bool,
}

impl Probe {
    #[inline]
    pub fn error(&self, source: &DAffine3, played: &DAffine3) -> f64 {
        let error = point_error(source, played, self.offsets);
        if self.behind { error.max(point_error(source, played, DVec3::NEG_Z * self.offsets)) } else { error }
    }
}

/// How one part of a clip is judged.
pub(super) struct Gauge {
    pub times: Vec<f64>,
    parents: Vec<Option<usize>>,
    pub probes: Vec<Probe>,
    /// A little under each node's tolerance.
    pub limits: Vec<f64>,
}

impl Gauge {
    /// `span` runs from the clip's first key to its last; `alone` says that no other part has keys.
    pub fn new(job: &Job, clip: &Clip, part: &Part, lanes: &[Lane], span: (f64, f64), alone: bool) -> Self {
        let rig = &job.asset.rig;
        let index_of: HashMap<usize, usize> = part.nodes.iter().copied().zip(0..).collect();
        let parents = part.nodes.iter().map(|&node| rig.nodes[node].parent.map(|parent| index_of[&parent])).collect();
        let lanes_of = |&node: &usize| {
            lanes[lanes.partition_point(|lane| lane.node < node)..].iter().take_while(move |lane| lane.node == node)
        };
        let tracks = || part.nodes.iter().filter_map(|node| clip.tracks.get(node));
        let source_keys =
            if alone { clip.key_times() } else { merge_times(tracks().flat_map(|tracks| tracks.key_times())) };
        let own_keys = merge_times(part.nodes.iter().flat_map(lanes_of).map(|lane| &lane.times[..]));
        let halved = |keys: &[f64]| merge_times([keys, &midpoints(keys)]);
        // Another part's key times may fall anywhere between this one's, so those are judged more closely.
        let (defined, own) = if alone {
            (with_grid(&halved(&source_keys), span), halved(&own_keys))
        } else {
            (with_grid(&source_keys, span), merge_times([&halved(&source_keys)[..], &halved(&halved(&own_keys))]))
        };
        let mut gauge =
            Self { times: merge_times([&defined[..], &own]), parents, probes: Vec::new(), limits: Vec::new() };

        // The longest that an axis is at some of the defined times is never too long, so the points never lie too near.
        let uneven = |scale: DVec3| scale.abs().max_element() > scale.abs().min_element() * 1.0001;
        let stretches = part.nodes.iter().any(|&node| uneven(clip.local(rig, node, span.0).scale))
            || part
                .nodes
                .iter()
                .flat_map(lanes_of)
                .any(|lane| lane.property == animc_format::codec::Property::Scale && lane.moves());
        let samples: Vec<f64> =
            defined.iter().copied().step_by(if stretches { 1 } else { defined.len().div_ceil(4) }).collect();
        let (mut longest, mut farthest) = (vec![DVec3::ZERO; part.nodes.len()], vec![0.0_f64; part.nodes.len()]);
        let mut worlds = Vec::new();
        for times in samples.chunks(gauge.run()) {
            gauge.pose(rig, clip, part, times, &mut worlds);
            for (index, world) in worlds.iter().enumerate().map(|(at, world)| (at / times.len(), world)) {
                longest[index] = longest[index].max(axis_lengths(world));
                farthest[index] = farthest[index].max(world.translation.length());
            }
        }
        let probe = |(&node, axes): (&usize, DVec3)| Probe {
            offsets: shell_offsets(axes, job.options.shell.metres()),
            behind: job.options.from_blender
                && !matches!(rig.nodes[node].role, Role::Bone | Role::Control | Role::Camera),
        };
        gauge.probes = part.nodes.iter().zip(longest).map(probe).collect();
        // Room for a GLB's single precision, and for another part's key times, which fall between these.
        let limit = |(&node, farthest): (&usize, f64)| {
            let noise = if job.options.from_blender { BLENDER_NOISE.min(job.tolerances[node] / 10.0) } else { 0.0 };
            let tolerance = job.tolerances[node] - noise;
            (tolerance * if alone { 0.998 } else { 0.98 } - 2e-7 * (farthest + 1.0)).max(tolerance / 2.0)
        };
        gauge.limits = part.nodes.iter().zip(farthest).map(limit).collect();
        gauge
    }

    fn run(&self) -> usize {
        (BATCH / self.parents.len()).max(8)
    }

    /// Fills `worlds` with a row of matrices for each node.
    fn pose(&self, rig: &Rig, clip: &Clip, part: &Part, times: &[f64], worlds: &mut Vec<DAffine3>) {
        fn overlay<T: KeyValue>(
            curve: &Option<Curve<T>>,
            times: &[f64],
            locals: &mut [Transform],
            field: impl Fn(&mut Transform) -> &mut T,
        ) {
            if let Some(curve) = curve {
                locals.iter_mut().zip(curve.sample_rising(times)).for_each(|(local, value)| *field(local) = value);
            }
        }
        worlds.clear();
        let mut locals = Vec::with_capacity(times.len());
        for (&node, parent) in part.nodes.iter().zip(&self.parents) {
            let (rest, start) = (rig.nodes[node].rest, worlds.len());
            if let Some(tracks) = clip.tracks.get(&node) {
                locals.clear();
                locals.resize(times.len(), rest);
                overlay(&tracks.translation, times, &mut locals, |local| &mut local.translation);
                overlay(&tracks.rotation, times, &mut locals, |local| &mut local.rotation);
                overlay(&tracks.scale, times, &mut locals, |local| &mut local.scale);
                worlds.extend(locals.iter().map(Transform::to_affine));
            } else {
                worlds.resize(start + times.len(), rest.to_affine());
            }
            if let Some(parent) = parent {
                let (earlier, own) = worlds.split_at_mut(start);
                own.iter_mut()
                    .zip(&earlier[parent * times.len()..])
                    .for_each(|(world, above)| *world = *above * *world);
            }
        }
    }

    /// The worst error, and for each time at which some node is over its limit, the worst there.
    pub fn judge(&self, job: &Job, clip: usize, part: &Part, decoded: &Clip) -> (Miss, Vec<Miss>) {
        let judge_run = |(source, played): &mut (Vec<DAffine3>, Vec<DAffine3>), times: &[f64]| {
            self.pose(&job.asset.rig, &job.asset.clips[clip], part, times, source);
            self.pose(&job.skeleton.rig, decoded, part, times, played);
            let mut misses = vec![Miss::default(); times.len()];
            for (index, (source, played)) in source.chunks(times.len()).zip(played.chunks(times.len())).enumerate() {
                let (node, per_limit) = (part.nodes[index], 1.0 / self.limits[index]);
                for (at, miss) in misses.iter_mut().enumerate() {
                    let error = self.probes[index].error(&source[at], &played[at]);
                    *miss = miss
                        .max(Miss { worst: Worst { error, clip, node, time: times[at] }, share: error * per_limit });
                }
            }
            let worst = misses.iter().copied().fold(Miss::default(), Miss::max);
            misses.retain(|miss| miss.share > 1.001);
            (worst, misses)
        };
        let runs: Vec<_> =
            self.times.par_chunks(self.run()).with_min_len(4).map_init(Default::default, judge_run).collect();
        (
            runs.iter().map(|run| run.0).fold(Miss::default(), Miss::max),
            runs.into_iter().flat_map(|run| run.1).collect(),
        )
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
                let tolerance = lanes::scalar_tolerance(job, node, curve);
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
pub(super) fn rest_pose(job: &Job) -> Result<Miss> {
    let miss = |(node, (source, stored)): (usize, (DAffine3, DAffine3))| {
        let error = point_error(&source, &stored, shell_offsets(axis_lengths(&source), job.options.shell.metres()));
        Miss { worst: Worst { error, node, ..Worst::default() }, share: error / job.tolerances[node] }
    };
    let pairs = job.asset.rig.rest_world().into_iter().zip(job.skeleton.rig.rest_world());
    let worst = pairs.enumerate().map(miss).fold(Miss::default(), Miss::max);
    if worst.share > 1.0 { Err(worst.refusal(job)) } else { Ok(worst) }
}
