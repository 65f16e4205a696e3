//! What a BVH file does not store, its unit and its up axis, from the size and the stance of its skeleton.

use glam::{DAffine3, DVec3};

use super::capture::Capture;
use crate::read_options::{Unit, Up};

/// The metres along the bones of an adult, from a toe to a fingertip.
const ADULT_REACH: f64 = 2.3;
/// The frames that are looked at, spread over the capture.
const SAMPLES: usize = 32;
/// A body is on the floor if its lowest joint is at most this share of its reach above 0,
const MOST_ABOVE: f64 = 0.1;
/// and at most this share of its extent below.
const MOST_BELOW: f64 = 0.15;

/// A joint that strays by more than this share of its bone's length travels by itself. Limbs stretch less.
const MOST_STRETCH: f64 = 0.25;

/// The box around all joints.
#[derive(Clone, Copy)]
struct Bounds {
    low: DVec3,
    extent: DVec3,
}

/// The size and the stance of a skeleton, in its file's unit and axes.
pub(super) struct Shape {
    /// The longest way along the bones from one tip to another, which no pose changes.
    reach: f64,
    rest: Bounds,
    poses: Vec<Bounds>,
}

impl Shape {
    pub fn of(capture: &Capture) -> Self {
        let count = capture.frames.min(SAMPLES);
        let frames: Vec<usize> = (0..count).map(|sample| (2 * sample + 1) * capture.frames / (2 * count)).collect();
        let lengths = bone_lengths(capture, &frames);
        let in_body = in_body(capture, &lengths);
        let pose = |frame: Option<usize>| bounds(capture, &in_body, frame);
        Self {
            reach: reach(capture, &lengths),
            rest: pose(None),
            poses: frames.into_iter().map(Some).map(pose).collect(),
        }
    }

    /// The usual unit that brings the skeleton nearest to an adult's size.
    pub fn unit(&self) -> Unit {
        let misfit = |unit: &Unit| libm::log(self.reach * unit.metres() / ADULT_REACH).abs();
        let best = Unit::usual().filter(|unit| misfit(unit).is_finite()).min_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        best.unwrap_or(Unit::CENTIMETRE)
    }

    /// Y, as nearly all files have it, unless the floor or the stance speaks for Z. The floor counts most, since an
    /// actor may lie and an animal is longer than it is tall.
    pub fn up(&self) -> Up {
        let rests_along_z = self.rest.extent.z > self.rest.extent.y;
        let moves_along_z = self.mostly(|pose| pose.extent.z > pose.extent.y) || self.poses.is_empty() && rests_along_z;
        let is_z = match [1, 2].map(|axis| self.is_on_floor(axis)) {
            [true, false] => false,
            [false, true] => moves_along_z || rests_along_z,
            [true, true] => moves_along_z,
            [false, false] => moves_along_z && rests_along_z,
        };
        if is_z { Up::Z } else { Up::Y }
    }

    /// Whether the offsets alone stand along Y. Some files turn such a skeleton to Z in every frame.
    pub fn rests_along_y(&self) -> bool {
        self.rest.extent.y > 2.0 * self.rest.extent.z
    }

    fn is_on_floor(&self, axis: usize) -> bool {
        self.mostly(|pose| (-MOST_BELOW * pose.extent[axis]..=MOST_ABOVE * self.reach).contains(&pose.low[axis]))
    }

    fn mostly(&self, holds: impl Fn(&Bounds) -> bool) -> bool {
        2 * self.poses.iter().filter(|pose| holds(pose)).count() > self.poses.len()
    }
}

/// The length of the bone to each joint; 0 for a root, and for a joint that travels by itself, as IK targets do.
fn bone_lengths(capture: &Capture, frames: &[usize]) -> Vec<f64> {
    let mut lengths = Vec::new();
    for joint in &capture.joints {
        let mut places = frames.iter().map(|&frame| capture.local(joint, frame).translation);
        let first = places.next().unwrap_or(joint.offset);
        let is_rigid = places.all(|place| place.distance(first) <= MOST_STRETCH * first.length());
        lengths.push(if is_rigid && joint.parent.is_some() { first.length() } else { 0.0 });
    }
    lengths
}

/// The diameter of the tree of bones, between two of its leaves; or the length of a single chain.
fn reach(capture: &Capture, lengths: &[f64]) -> f64 {
    let mut deepest: Vec<Option<f64>> = vec![None; lengths.len()];
    let (mut across, mut down) = (0.0_f64, 0.0_f64);
    for (index, joint) in capture.joints.iter().enumerate().rev() {
        let depth = deepest[index].unwrap_or(0.0) + lengths[index];
        down = down.max(depth);
        let Some(parent) = joint.parent else { continue };
        across = across.max(deepest[parent].map_or(0.0, |other| other + depth));
        deepest[parent] = Some(deepest[parent].unwrap_or(0.0).max(depth));
    }
    if across > 0.5 * down { across } else { down }
}

/// Whether each joint belongs to the body. A reference joint above the hips stays at the origin, and does not.
fn in_body(capture: &Capture, lengths: &[f64]) -> Vec<bool> {
    let mut in_body: Vec<bool> = lengths.iter().map(|&length| length > 0.0).collect();
    if !in_body.contains(&true) {
        in_body = vec![true; capture.joints.len()];
    }
    in_body
}

/// In a frame, or else at rest.
fn bounds(capture: &Capture, in_body: &[bool], frame: Option<usize>) -> Bounds {
    let mut world: Vec<DAffine3> = Vec::with_capacity(capture.joints.len());
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for (joint, &counts) in capture.joints.iter().zip(in_body) {
        let local = frame.map_or(DAffine3::from_translation(joint.offset), |at| capture.local(joint, at).to_affine());
        let matrix = joint.parent.map_or(local, |parent| world[parent] * local);
        if counts {
            (low, high) = (low.min(matrix.translation), high.max(matrix.translation));
        }
        world.push(matrix);
    }
    Bounds { low, extent: high - low }
}
