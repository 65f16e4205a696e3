//! A partition's nodes as the search sees them at one frame: where each should be, and how its channels move it.

use std::collections::HashMap;

use animc_core::measure::Probe;
use animc_core::{Clip, Curve, Interpolation, Tracks, Transform};
use animc_format::codec::Property;
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use super::Job;
use super::analysis::Draft;
use super::feedback::{Cost, Twist};
use super::partitions::Partition;
use super::quantise::Prediction;

pub(super) struct JointState<'a> {
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Its translation, rotation and scale tracks in the draft.
    pub tracks: [Option<usize>; 3],
    /// Its source's tracks, and those that are already decoded.
    curves: (&'a Tracks, &'a Tracks),
    /// Whether the draft leaves out some of its motion: another track's, or the bends of a spline.
    sampled: bool,
    rest: (Transform, Transform),
    pub probe: &'a Probe,
    /// How far its outer points lie along its axes.
    pub offsets: DVec3,
    /// How much its points count.
    pub weight: f64,

    local: Transform,
    /// Its decoded local transform, but for the draft's tracks.
    pub given: Transform,
    pub world: DAffine3,
    /// Its world matrix without its own scale.
    unscaled: DMat3,
    /// What its rotation is off by, where the draft has none for it.
    pub given_rotation: DVec3,
    /// The world-space axis of each translation channel and of each rotation channel.
    pub axes: [DMat3; 2],
    pub gains: [[Twist; 3]; 2],
    pub curvatures: [DVec3; 2],
    /// What keeps each channel near its own target, in the units of its curvature.
    pub stiffness: [DVec3; 2],
}

pub(super) struct FrameState<'a> {
    pub joints: Vec<JointState<'a>>,
    pub roots: Vec<usize>,
    costs: Vec<Cost>,
}

impl JointState<'_> {
    /// `local` with the values of the draft's tracks.
    #[inline]
    fn overlay(&self, local: Transform, value: impl Fn(usize) -> DVec4) -> Transform {
        let [translation, rotation, scale] = self.tracks;
        Transform {
            translation: translation.map_or(local.translation, |track| value(track).truncate()),
            rotation: rotation.map_or(local.rotation, |track| DQuat::from_vec4(value(track))),
            scale: scale.map_or(local.scale, |track| value(track).truncate()),
        }
    }
}

fn has_spline(tracks: &Tracks) -> bool {
    fn is_spline<T>(curve: &Option<Curve<T>>) -> bool {
        curve.as_ref().is_some_and(|curve| matches!(curve.interpolation, Interpolation::Cubic(_)))
    }
    is_spline(&tracks.translation) || is_spline(&tracks.rotation) || is_spline(&tracks.scale)
}

impl<'a> FrameState<'a> {
    /// `decoded` holds the tracks that are already quantised.
    pub fn new(
        job: &Job,
        source: &'a Clip,
        decoded: &'a Clip,
        part: &Partition,
        probes: &'a [Probe],
        draft: &Draft,
    ) -> Self {
        static NONE: std::sync::LazyLock<Tracks> = std::sync::LazyLock::new(Tracks::default);
        let index_of: HashMap<usize, usize> = part.nodes.iter().copied().zip(0..).collect();
        let (mut joints, mut roots) = (Vec::<JointState>::with_capacity(part.nodes.len()), Vec::new());
        for (index, &node) in part.nodes.iter().enumerate() {
            let parent = job.asset.rig.nodes[node].parent.map(|parent| index_of[&parent]);
            parent.map_or(&mut roots, |parent| &mut joints[parent].children).push(index);
            let [source, decoded] = [source, decoded].map(|clip| clip.tracks.get(&node).unwrap_or(&NONE));
            let rest = (job.asset.rig.nodes[node].rest, job.skeleton.rig.nodes[node].rest);
            joints.push(JointState {
                parent,
                children: Vec::new(),
                tracks: [None; 3],
                curves: (source, decoded),
                sampled: has_spline(source) || decoded.key_times().any(|times| times.len() > 1),
                rest,
                probe: &probes[index],
                offsets: probes[index].points[..4].iter().sum(),
                weight: probes[index].limit.powi(-2),
                local: source.sample(&rest.0, draft.times[0]),
                given: decoded.sample(&rest.1, draft.times[0]),
                world: DAffine3::IDENTITY,
                unscaled: DMat3::IDENTITY,
                given_rotation: DVec3::ZERO,
                axes: [DMat3::ZERO; 2],
                gains: Default::default(),
                curvatures: [DVec3::ZERO; 2],
                stiffness: [DVec3::ZERO; 2],
            });
        }
        for (track, input) in draft.inputs.iter().enumerate() {
            let kind =
                [Property::Translation, Property::Rotation].partition_point(|&property| property < input.property);
            joints[index_of[&input.node]].tracks[kind] = Some(track);
        }
        Self { joints, roots, costs: Vec::new() }
    }

    /// Poses the source at a frame.
    pub fn pose(&mut self, draft: &Draft, frame: usize) {
        for index in 0..self.joints.len() {
            let above = self.joints[index].parent.map_or(DAffine3::IDENTITY, |parent| self.joints[parent].world);
            let joint = &mut self.joints[index];
            if joint.sampled {
                joint.local = joint.curves.0.sample(&joint.rest.0, draft.times[frame]);
                joint.given = joint.curves.1.sample(&joint.rest.1, draft.times[frame]);
            }
            joint.local = joint.overlay(joint.local, |track| draft.targets[track][frame]);
            joint.unscaled = above.matrix3 * DMat3::from_quat(joint.local.rotation);
            joint.world = DAffine3 {
                matrix3: joint.unscaled.mul_diagonal_scale(joint.local.scale),
                translation: above.transform_point3(joint.local.translation),
            };
        }
    }

    /// Finds how each channel moves its joint at the posed frame. `predictions` are given if it is being coded.
    pub fn find_axes(&mut self, predictions: Option<&[Prediction]>) {
        for index in 0..self.joints.len() {
            let above = self.joints[index].parent.map_or(DMat3::IDENTITY, |parent| self.joints[parent].world.matrix3);
            let joint = &mut self.joints[index];
            // An axis of turning has no length, and a mirror reverses it.
            let size = joint.unscaled.x_axis.length().copysign(joint.unscaled.determinant());
            let frame = if size.abs() > 1e-12 { joint.unscaled * (1.0 / size) } else { DMat3::ZERO };
            joint.axes = [above, frame];
            match (joint.tracks[1], predictions) {
                (Some(track), Some(predictions)) if predictions[track].exact.length_squared() > 1e-3 => {
                    joint.axes[1] = frame * rotation_per_offset(predictions[track].exact);
                }
                (None, _) => {
                    let [wanted, given] = [joint.local.rotation, joint.given.rotation].map(Into::into);
                    joint.given_rotation = frame * Property::Rotation.offset(wanted, given);
                }
                _ => {}
            }
        }
    }

    /// Works out each channel's curvature at the posed frame and, in the closed loop, its gain.
    pub fn weigh(&mut self, has_residual: impl Fn(usize, usize) -> bool, closed_loop: bool) {
        self.costs.clear();
        let own =
            |joint: &JointState| Cost::of_points(&joint.world.matrix3.mul_diagonal_scale(joint.offsets), joint.weight);
        self.costs.extend(self.joints.iter().map(own));
        for index in (0..self.joints.len()).rev() {
            let (above, below) = self.costs.split_at_mut(index);
            let (joint, cost) = (&mut self.joints[index], &mut below[0]);
            for kind in [1, 0] {
                let Some(track) = joint.tracks[kind] else { continue };
                for axis in (0..3).rev() {
                    let direction = joint.axes[kind].col(axis);
                    let (slope, curvature) =
                        if kind == 1 { cost.along_rotation(direction) } else { cost.along_translation(direction) };
                    let curvature = curvature + joint.stiffness[kind][axis];
                    joint.curvatures[kind][axis] = curvature;
                    let answers = closed_loop && has_residual(track, axis);
                    joint.gains[kind][axis] =
                        if answers { cost.eliminate(&slope, curvature) } else { Twist::default() };
                }
            }
            let (parent, origin) = (joint.parent, joint.world.translation);
            if let Some(parent) = parent {
                above[parent].add_child(cost, origin - self.joints[parent].world.translation);
            }
        }
    }
}

/// How a change in a rotation's offset turns the result about its own axes.
fn rotation_per_offset(offset: DVec3) -> DMat3 {
    let p = offset / 4.0;
    let square = p.length_squared();
    let column =
        |axis: DVec3| (axis * (1.0 - square) - 2.0 * p.cross(axis) + 2.0 * p * p.dot(axis)) / (1.0 + square).powi(2);
    DMat3::from_cols(column(DVec3::X), column(DVec3::Y), column(DVec3::Z))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_of_a_large_offset_matches_its_finite_difference() {
        let (offset, change) = (DVec3::new(1.1, -0.7, 2.0), DVec3::new(2e-6, 1e-6, -3e-6));
        let [from, to] =
            [offset, offset + change].map(|offset| Property::Rotation.apply(DQuat::IDENTITY.into(), offset));
        assert!(Property::Rotation.offset(from, to).abs_diff_eq(rotation_per_offset(offset) * change, 1e-11));
    }
}
