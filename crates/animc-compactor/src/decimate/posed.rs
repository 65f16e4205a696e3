//! One geometry playing one animation: its poses as they were, and as they are with the keys that have gone.

use std::ops::Range;

use animc_bedrock::files::{Animation, ChannelKind, Geometry};
use animc_bedrock::player::BoundAnimation;
use animc_bedrock::script::Compiler;
use animc_bedrock::{Offsets, Skeleton};
use animc_core::measure::{
    ErrorMetric, MaxError, Probe, axis_lengths, difference, max_distance, shell_offsets, times_around_keys,
};
use animc_core::{Diagnostic, Result};
use glam::{DAffine3, DVec3};

use super::Line;

/// Joints times measured times. Each takes about 300 bytes.
const MAX_POSES: usize = 3_000_000;

/// A geometry that an animation is played on.
#[derive(Clone, Copy, Debug)]
pub struct TargetGeometry<'a> {
    pub geometry: &'a Geometry,
    pub skeleton: &'a Skeleton,
    /// How much the entity is enlarged.
    pub scale: f64,
}

/// The keys, their midpoints, a 60 Hz grid, and the moment before each jump.
pub(super) fn sample_times(animation: &Animation) -> Vec<f64> {
    let keys = animation.channels().flat_map(|(_, channel)| &channel.keys);
    let mut times: Vec<f64> =
        keys.flat_map(|key| [Some(key.time), key.pre.as_ref().map(|_| key.time - 1e-6)]).flatten().collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times_around_keys(&times)
}

/// Tables are by time, then by joint.
pub(super) struct PosedGeometry<'a> {
    target: TargetGeometry<'a>,
    times: &'a [f64],
    weight: f64,
    offsets: Vec<Offsets>,
    local: Vec<DAffine3>,
    /// In model space.
    original: Vec<DAffine3>,
    /// What is followed of each joint, in its own frame.
    points: Vec<Vec<DVec3>>,
    children: Vec<Vec<usize>>,
    reaches: Vec<f64>,
    /// Joints whose channels do not simply add up, so that their keys are left alone.
    is_locked: Vec<bool>,
}

impl<'a> PosedGeometry<'a> {
    /// Channels with Molang are played by the time alone, since nothing else is known.
    pub fn new(animation: &Animation, target: &TargetGeometry<'a>, times: &'a [f64], shell: f64) -> Result<Self> {
        let TargetGeometry { geometry, skeleton, .. } = *target;
        let count = skeleton.joints().len();
        if count * times.len() > MAX_POSES {
            let refusal = Diagnostic::new(format!("{count} bones at {} times are too many to measure", times.len()));
            return Err(refusal.with_code("limit").with_cure("split the animation"));
        }
        let motion = BoundAnimation::new(animation, skeleton, Compiler::default())
            .map_err(|problem| Diagnostic::new(problem.message).with_cure(problem.help))?;
        let (weight, mut offsets) =
            (motion.constant_weight().unwrap_or(1.0).max(1.0), vec![Offsets::REST; count * times.len()]);
        let (mut is_listed, mut is_locked) = (vec![false; count], vec![false; count]);
        for bone in &motion.bones {
            is_locked[bone.joint] |= std::mem::replace(&mut is_listed[bone.joint], true);
            // With the keys of its parents left alone, turning it back from them changes no distance.
            if bone.relative_to_entity {
                skeleton.lineage(bone.joint).skip(1).for_each(|above| is_locked[above] = true);
            }
            for (pose, &time) in offsets.chunks_mut(count).zip(times) {
                for track in &bone.tracks {
                    let value = track.value_by_time_alone(time);
                    // A scale that waits on something unknown may come out as 0, which would hide every error.
                    let is_guess = track.kind == ChannelKind::Scale && !track.is_numeric();
                    let value = if is_guess { value.abs().max(DVec3::ONE) } else { value };
                    pose[bone.joint].add(track.kind, value, weight);
                }
            }
        }
        let local = offsets.iter().enumerate().map(|(at, own)| skeleton.local_matrix(at % count, own)).collect();
        let original: Vec<DAffine3> = offsets.chunks(count.max(1)).flat_map(|pose| skeleton.pose(pose)).collect();
        let points_of = |joint: usize| {
            let longest = original.iter().skip(joint).step_by(count).map(axis_lengths).fold(DVec3::ZERO, DVec3::max);
            let (bone, tips) = (&geometry.bones[skeleton.joints()[joint].bone], shell_offsets(longest, shell));
            let frames = bone.locators.iter().map(|locator| bone.locator_matrix(locator)).chain([DAffine3::IDENTITY]);
            let around = frames.flat_map(|frame| {
                [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|axis| frame.transform_point3(axis * tips))
            });
            around.chain(bone.cubes.iter().flat_map(|cube| bone.cube_corners(cube))).collect()
        };
        let (points, children) = ((0..count).map(points_of).collect(), skeleton.to_rig().children());
        let reaches = skeleton.reaches(geometry, shell);
        Ok(Self { target: *target, times, weight, offsets, local, original, points, children, reaches, is_locked })
    }

    /// How many px one unit of a channel moves something at most, if this geometry has the bone.
    pub fn lever_arm(&self, bone: &str, kind: ChannelKind) -> Option<f64> {
        let reach = self.reaches[self.target.skeleton.find(bone)?];
        Some([1.0, reach.to_radians(), reach][kind as usize] * self.target.scale)
    }

    /// The measured times inside a line.
    fn rows(&self, line: &Line) -> Range<usize> {
        self.times.partition_point(|&time| time <= line.times[0])
            ..self.times.partition_point(|&time| time < line.times[1])
    }

    /// The offsets and the matrix that a joint would have in one row with a channel on `line`.
    fn moved(&self, row: usize, joint: usize, kind: ChannelKind, line: &Line) -> (Offsets, DAffine3) {
        let mut own = self.offsets[row * self.points.len() + joint];
        *[&mut own.position, &mut own.rotation, &mut own.scale][kind as usize] = kind.neutral();
        own.add(kind, line.at(self.times[row]), self.weight);
        (own, self.target.skeleton.local_matrix(joint, &own))
    }

    pub fn allows(&self, bone: &str, kind: ChannelKind, line: &Line, tolerance: f64) -> bool {
        let (skeleton, mut waiting) = (self.target.skeleton, Vec::new());
        let Some(joint) = skeleton.find(bone) else { return true };
        let holds = |row: usize| {
            let start = row * self.points.len();
            let (local, original) = (&self.local[start..], &self.original[start..]);
            let own = self.moved(row, joint, kind, line).1;
            waiting.push((joint, skeleton.lineage(joint).skip(1).fold(own, |matrix, above| local[above] * matrix)));
            while let Some((joint, matrix)) = waiting.pop() {
                if max_distance(&difference(&matrix, &original[joint]), &self.points[joint]) * self.target.scale
                    > tolerance
                {
                    return false;
                }
                waiting.extend(self.children[joint].iter().map(|&child| (child, matrix * local[child])));
            }
            true
        };
        !self.is_locked[joint] && self.rows(line).all(holds)
    }

    pub fn accept(&mut self, bone: &str, kind: ChannelKind, line: &Line) {
        let Some(joint) = self.target.skeleton.find(bone) else { return };
        for row in self.rows(line) {
            let at = row * self.points.len() + joint;
            (self.offsets[at], self.local[at]) = self.moved(row, joint, kind, line);
        }
    }

    /// Against the same geometry playing another animation at the same times.
    pub fn worst(&self, other: &Self) -> MaxError {
        let (count, limit) = (self.points.len(), self.target.scale.recip());
        let probe =
            |joint: usize| Probe { points: self.points[joint].clone(), ..Probe::shell(joint, DVec3::ZERO, limit) };
        let metric = ErrorMetric { clip: 0, probes: (0..count).map(probe).collect() };
        let rows = self.original.chunks(count.max(1)).zip(other.original.chunks(count.max(1))).zip(self.times);
        let each = rows.map(|((ours, theirs), &time)| metric.at(time, |joint| ours[joint], |joint| theirs[joint]));
        each.fold(MaxError::default(), MaxError::max)
    }
}
