//! One geometry playing one animation, as it was and as it is with the keys that have gone.

use animc_bedrock::Skeleton;
use animc_bedrock::files::{Animation, ChannelKind, Geometry};
use animc_bedrock::player::{AnimationCurves, BoundAnimation, ChannelMap};
use animc_bedrock::script::Compiler;
use animc_bedrock::space::model_to_gltf;
use animc_core::measure::{
    Checker, ErrorMetric, Interval, MaxError, PRECISION, Probe, Subset, extents, hull_vertices, shell_offsets,
};
use animc_core::{Diagnostic, Interpolation, PIXELS_PER_METRE, Result, Tangents};
use glam::{DAffine3, DVec3};

use super::Line;

/// Joints times key times, which is about the work of one measurement.
const MAX_POSES: usize = 20_000_000;
/// The share of the tolerance that the search uses. The rest is for what it, the final check and `diff` can miss.
const SEARCHED_SHARE: f64 = 1.0 - 4.0 * PRECISION;

/// A geometry that an animation is played on.
#[derive(Clone, Copy, Debug)]
pub struct TargetGeometry<'a> {
    pub geometry: &'a Geometry,
    pub skeleton: &'a Skeleton,
    /// The most that the entity is enlarged.
    pub scale: f64,
}

/// An animation on a geometry, with what is followed of each joint.
pub(super) struct PosedGeometry<'a> {
    target: TargetGeometry<'a>,
    curves: AnimationCurves,
    weight: f64,
    metric: ErrorMetric,
    reaches: Vec<f64>,
    /// Joints whose channels do not simply add up, so that their keys are left alone.
    is_locked: Vec<bool>,
}

fn bind(animation: &Animation, skeleton: &Skeleton) -> Result<BoundAnimation> {
    BoundAnimation::new(animation, skeleton, Compiler::default())
        .map_err(|problem| Diagnostic::new(problem.message).with_cure(problem.help))
}

impl<'a> PosedGeometry<'a> {
    /// `tolerance` and `shell` are in px.
    pub fn new(animation: &Animation, target: &TargetGeometry<'a>, tolerance: f64, shell: f64) -> Result<Self> {
        let TargetGeometry { geometry, skeleton, scale } = *target;
        let joints: Vec<usize> = (0..skeleton.joints().len()).collect();
        let bound = bind(animation, skeleton)?;
        let mut is_listed = vec![false; joints.len()];
        let mut is_locked = vec![false; joints.len()];
        for bone in &bound.bones {
            let is_doubled = |kind| bone.tracks.iter().filter(|track| track.kind == kind).count() > 1;
            is_locked[bone.joint] |= is_listed[bone.joint] || ChannelKind::ALL.into_iter().any(is_doubled);
            is_listed[bone.joint] = true;
            // With the keys of its parents left alone, turning it back from them changes no distance.
            if bone.relative_to_entity {
                skeleton.lineage(bone.joint).skip(1).for_each(|above| is_locked[above] = true);
            }
        }
        let weight = bound.constant_weight().unwrap_or(1.0).max(1.0);
        let curves = AnimationCurves::new(&bound, skeleton, weight);

        let limit = tolerance * SEARCHED_SHARE / scale / PIXELS_PER_METRE;
        let mut probes = Vec::with_capacity(joints.len());
        for (joint, extent) in extents(curves.playback(), &joints).into_iter().enumerate() {
            let bone = &geometry.bones[skeleton.joints()[joint].bone];
            let tips = shell_offsets(extent.axes, shell);
            let mut points: Vec<DVec3> = bone.cubes.iter().flat_map(|cube| bone.cube_corners(cube)).collect();
            for frame in bone.locators.iter().map(|locator| bone.locator_matrix(locator)).chain([DAffine3::IDENTITY]) {
                // A shell lies along the axes of model space here, and along glTF's once the pack is read.
                let axes = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z];
                points.extend(axes.map(|axis| frame.transform_point3(axis * tips)));
            }
            let points = hull_vertices(points.into_iter().map(model_to_gltf).collect());
            probes.push(Probe { points, ..Probe::shell(joint, DVec3::ZERO, limit) });
        }
        let reaches = skeleton.reaches(geometry, shell);
        Ok(Self { target: *target, curves, weight, metric: ErrorMetric::new(0, probes), reaches, is_locked })
    }

    /// The joint of a bone, if this geometry has it.
    pub fn joint(&self, bone: &str) -> Option<usize> {
        self.target.skeleton.find(bone)
    }

    pub fn is_locked(&self, joint: usize) -> bool {
        self.is_locked[joint]
    }

    /// How many px one unit of a channel moves something at most.
    pub fn lever_arm(&self, joint: usize, kind: ChannelKind) -> f64 {
        let reach = self.reaches[joint];
        [1.0, reach.to_radians(), reach][kind as usize] * self.target.scale
    }

    /// Against the same geometry playing another animation. The error is in px, at the entity's scale.
    pub fn measure(&self, other: &Animation) -> Result<MaxError> {
        let other = AnimationCurves::new(&bind(other, self.target.skeleton)?, self.target.skeleton, self.weight);
        let max = self.metric.measure(self.curves.playback(), other.playback()).max;
        Ok(MaxError { error: max.error * PIXELS_PER_METRE * self.target.scale, ..max })
    }
}

/// A copy of the animation whose channels can be made straight, to be checked against the original.
pub(super) struct Trial<'a> {
    posed: &'a PosedGeometry<'a>,
    checker: Checker<'a>,
    intervals: Vec<Interval>,
    children: Vec<Vec<usize>>,
    /// For each joint that has been tried, what it carries.
    subtrees: Vec<Option<Subset>>,
}

impl<'a> Trial<'a> {
    pub fn new(posed: &'a PosedGeometry<'a>) -> Result<Self> {
        let checker = Checker::new(&posed.metric, posed.curves.playback(), posed.curves.playback());
        let intervals = checker.intervals(&checker.everything());
        let joints = posed.metric.probes.len();
        if joints * intervals.len() > MAX_POSES {
            let refusal =
                Diagnostic::new(format!("{joints} bones at {} times are too many to measure", intervals.len()));
            return Err(refusal.with_code("limit").with_cure("split the animation"));
        }
        Ok(Self { posed, checker, intervals, children: posed.curves.rig.children(), subtrees: vec![None; joints] })
    }

    /// Puts a channel's keys between the ends of `line` on it, which plays as if they were gone.
    pub fn straighten(&mut self, joint: usize, kind: ChannelKind, line: &Line) {
        let map = ChannelMap::new(self.posed.target.skeleton, joint, kind, self.posed.weight);
        let line = Line { times: line.times, values: line.values.map(|value| map.value(value)) };
        let curve = match kind {
            ChannelKind::Position => self.checker.played_tracks(joint).translation.as_mut(),
            ChannelKind::Rotation => self.checker.played_angles(joint),
            ChannelKind::Scale => self.checker.played_tracks(joint).scale.as_mut(),
        };
        let Some(curve) = curve else { return };
        let first = curve.times.partition_point(|&time| time <= line.times[0]) - 1;
        let last = first + curve.times[first..].iter().take_while(|&&time| time < line.times[1]).count();
        for key in first + 1..last {
            curve.values[key] = line.at(curve.times[key]);
        }
        [curve.values[first], curve.values[last]] = line.values;
        if let Interpolation::Cubic(tangents) = &mut curve.interpolation {
            let slope = (line.values[1] - line.values[0]) / (line.times[1] - line.times[0]);
            tangents[first + 1..last].fill(Tangents { arrive: slope, leave: slope });
            tangents[first].leave = slope;
            tangents[last].arrive = slope;
        }
    }

    /// Whether all that a joint carries is inside the tolerance between two times. It looks at `likeliest` first.
    pub fn is_inside(&mut self, joint: usize, times: [f64; 2], likeliest: f64) -> bool {
        let subtree = self.subtrees[joint].get_or_insert_with(|| {
            let mut joints = vec![joint];
            let mut next = 0;
            while let Some(&joint) = joints.get(next) {
                joints.extend(&self.children[joint]);
                next += 1;
            }
            self.checker.subset(joints)
        });
        let first_after = |time: f64| self.intervals.partition_point(|&[start, end]| start.midpoint(end) < time);
        let [first, middle, end] = [times[0], likeliest, times[1]].map(first_after);
        self.checker.is_inside(subtree, &self.intervals[middle..end])
            && self.checker.is_inside(subtree, &self.intervals[first..middle])
    }
}
