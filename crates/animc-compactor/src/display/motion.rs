//! The source's motion as one part must show it: a pose for each tick, and the jumps between them.

use std::collections::BTreeMap;

use animc_core::measure::{axis_lengths, difference, max_distance, shell_offsets};
use animc_core::{Clip, Rig, Tracks, Transform};
use animc_display::{Decimals, Fields, Ticks};
use glam::{DAffine3, DMat3, DVec3};

use super::{DisplayEntity, ErrorLimits};

/// The share of the tolerance by which rounding one number may move a point.
const ROUNDING: f64 = 0.002;
/// The share of the tolerance up to which shear is dropped.
const SHEAR: f64 = 0.05;
/// The share of the tolerance that the search uses. The rest is for the client's 32-bit floats, and for versions
/// that do not normalise the rounded quaternions.
const USED: f64 = 0.99;

/// The share of the tolerance within which a part does not count as moving.
const STILL: f64 = 0.1;

/// A world matrix, or `None` while hidden.
pub(super) type Pose = Option<DAffine3>;

/// The poses on both sides of the jumps that one tick is the first to show.
pub(super) type Jumps = BTreeMap<u32, [Pose; 2]>;

/// A part with the points whose error counts in one clip.
pub(super) struct Shape {
    frame: DAffine3,
    /// In the space that the display draws in.
    probes: Vec<DVec3>,
}

impl Shape {
    /// The part's corners, and the shells of its nodes as they are over `poses`.
    pub fn new(part: &DisplayEntity, poses: &[Pose], shell: f64) -> Self {
        let mut probes = part.corners.clone();
        for space in &part.node_spaces {
            let lengths = poses.iter().flatten().map(|world| axis_lengths(&(*world * part.frame * *space)));
            let offsets = shell_offsets(lengths.fold(DVec3::ZERO, DVec3::max), shell);
            probes.push(space.translation);
            probes.extend(DVec3::AXES.map(|axis| space.transform_point3(axis * offsets)));
        }
        Self { frame: part.frame, probes }
    }

    /// Where the display is when its node is in `pose`.
    pub fn place(&self, pose: &Pose) -> Pose {
        pose.map(|world| world * self.frame)
    }

    /// How far the farthest probe is from where it belongs. A hidden part may be anywhere, if it has no size.
    pub fn error(&self, wanted: &Pose, played: &DAffine3) -> f64 {
        let wanted = wanted.unwrap_or(DAffine3 { matrix3: DMat3::ZERO, ..*played });
        max_distance(&difference(played, &wanted), &self.probes)
    }

    /// How different the part looks in two poses of its node.
    pub fn distance(&self, a: &Pose, b: &Pose) -> f64 {
        match (self.place(a), self.place(b)) {
            (other, Some(shown)) | (Some(shown), other) => self.error(&other, &shown),
            (None, None) => 0.0,
        }
    }

    fn reach(&self, matrix: &DMat3) -> f64 {
        self.probes.iter().map(|&probe| (*matrix * probe).length()).fold(1e-9, f64::max)
    }

    fn split(&self, wanted: &Pose, near: &Fields, tolerance: f64) -> Fields {
        match wanted {
            Some(matrix) => Fields::split(matrix, near, SHEAR * tolerance / self.reach(&DMat3::IDENTITY)),
            None => Fields { scale: DVec3::ZERO, ..*near },
        }
    }

    fn decimals<'a>(&self, placed: impl IntoIterator<Item = &'a DAffine3>, tolerance: f64) -> Decimals {
        let world_reach = placed.into_iter().map(|matrix| self.reach(&matrix.matrix3)).fold(0.0, f64::max);
        Decimals::within(ROUNDING * tolerance, self.reach(&DMat3::IDENTITY), world_reach)
    }
}

/// The fields of a part when no clip plays.
pub(super) fn rest(part: &DisplayEntity, world: &DAffine3, shows: bool, limits: ErrorLimits) -> Fields {
    let (shape, placed) = (Shape::new(part, &[Some(*world)], limits.shell), *world * part.frame);
    let shown = shape.split(&Some(placed), &Fields::IDENTITY, limits.tolerance);
    let fields = if shows { shown } else { shape.split(&None, &shown, limits.tolerance) };
    fields.rounded(shape.decimals([&placed], limits.tolerance))
}

/// One node in one clip.
pub(super) struct NodeMotion<'a> {
    rig: &'a Rig,
    ticks: Ticks,
    /// The node and its ancestors.
    lineage: Vec<(usize, Option<&'a Tracks>)>,
}

impl<'a> NodeMotion<'a> {
    pub fn new(rig: &'a Rig, clip: &'a Clip, node: usize) -> Self {
        let lineage = rig.lineage(node).map(|node| (node, clip.tracks.get(&node))).collect();
        Self { rig, ticks: Ticks::of(clip), lineage }
    }

    pub fn at(&self, time: f64) -> Pose {
        self.compose(|tracks, rest| (tracks.sample(rest, time), tracks.visibility.as_ref().map(|on| on.sample(time))))
    }

    fn before(&self, time: f64) -> Pose {
        self.compose(|tracks, rest| {
            (tracks.sample_before(rest, time), tracks.visibility.as_ref().map(|on| on.sample_before(time)))
        })
    }

    fn compose(&self, sample: impl Fn(&Tracks, &Transform) -> (Transform, Option<bool>)) -> Pose {
        self.lineage.iter().try_fold(DAffine3::IDENTITY, |below, &(node, tracks)| {
            let node = &self.rig.nodes[node];
            let (local, visible) = tracks.map_or((node.rest, None), |tracks| sample(tracks, &node.rest));
            visible.unwrap_or(node.visible).then(|| local.to_affine() * below)
        })
    }

    /// The node's own jumps and those that it inherits.
    pub fn jumps(&self) -> Jumps {
        let mut spans: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
        let times = self.lineage.iter().filter_map(|(_, tracks)| *tracks).flat_map(Tracks::jump_times);
        for time in times.filter(|&time| self.ticks.contains(time)) {
            let span = spans.entry(self.ticks.reaching(time)).or_insert((time, time));
            *span = (span.0.min(time), span.1.max(time));
        }
        let seen = spans.range(1..=self.ticks.last());
        seen.map(|(&tick, &(first, last))| (tick, [self.before(first), self.at(last)])).collect()
    }
}

/// What a part should show at one tick.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub wanted: Pose,
    /// The nearest that can be written.
    pub fields: Fields,
    /// The error allowed. It is raised where even `fields` exceeds it, so that the search always ends.
    pub limit: f64,
}

/// Ticks with no jump between them. If a jump ends the run, its last sample is the pose before that jump, and shares
/// its tick with the first sample of the next run.
#[derive(Clone)]
pub(super) struct Run {
    pub start: u32,
    pub samples: Vec<Sample>,
}

/// One part in one clip.
pub(super) struct DisplayMotion<'a> {
    pub shape: &'a Shape,
    pub decimals: Decimals,
    /// At least one.
    pub runs: Vec<Run>,
}

impl<'a> DisplayMotion<'a> {
    /// `poses` are the node's, by tick. A jump within the tolerance is not worth a snap.
    pub fn new(shape: &'a Shape, poses: &[Pose], jumps: &Jumps, rest: &Fields, tolerance: f64) -> Self {
        let placed: Vec<Pose> = poses.iter().map(|pose| shape.place(pose)).collect();
        let decimals = shape.decimals(placed.iter().flatten(), tolerance);
        let mut near = *rest;
        let mut sample = |wanted: Pose| {
            near = shape.split(&wanted, &near, tolerance);
            let fields = near.rounded(decimals);
            Sample { wanted, fields, limit: shape.error(&wanted, &fields.to_affine()).max(USED * tolerance) }
        };
        let (mut runs, mut run) = (Vec::new(), Run { start: 0, samples: Vec::new() });
        for (tick, &wanted) in (0..).zip(&placed) {
            if let Some([before, _]) = jumps.get(&tick).filter(|[a, b]| shape.distance(a, b) > tolerance) {
                run.samples.push(sample(shape.place(before)));
                runs.push(std::mem::replace(&mut run, Run { start: tick, samples: Vec::new() }));
            }
            run.samples.push(sample(wanted));
        }
        runs.push(run);
        Self { shape, decimals, runs }
    }

    pub fn first(&self) -> Fields {
        self.runs[0].samples[0].fields
    }

    pub fn moves(&self) -> bool {
        let first = self.first().to_affine();
        self.runs
            .iter()
            .flat_map(|run| &run.samples)
            .any(|sample| self.shape.error(&sample.wanted, &first) > sample.limit * STILL)
    }

    pub fn fits(&self, sample: &Sample, played: &DAffine3) -> bool {
        self.shape.error(&sample.wanted, played) <= sample.limit
    }
}
