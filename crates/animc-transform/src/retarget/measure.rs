//! The retarget's own error, measured on the clip that it made.

use glam::{DAffine3, DVec3};

use super::contacts::{Contacts, SPEED_WINDOW};
use super::humanoid::{ARMS, LEGS};
use super::sampling::Pose;
use super::signal::window;
use super::stance::Stance;

/// Each figure is a mean over a clip; of several limbs or clips, the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetargetError {
    /// The degrees between an arm and the source's. A rigid limb counts against the line from shoulder to wrist.
    pub arms: f64,
    pub legs: f64,
    /// The speed of a foot along the floor while the source's is planted, in metres a second.
    pub slide: f64,
}

impl RetargetError {
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self { arms: self.arms.max(other.arms), legs: self.legs.max(other.legs), slide: self.slide.max(other.slide) }
    }
}

/// Two samples between which a point of a foot should stay where it is.
#[derive(Clone, Debug)]
struct Step {
    node: usize,
    /// In the node's space.
    point: DVec3,
    times: [f64; 2],
    /// What was taken out of the clip between them.
    travel: DVec3,
}

/// When the feet of a clip are planted, so that a writer can measure their slide on its own keys.
#[derive(Clone, Debug, Default)]
pub struct Footfalls(Vec<Step>);

impl Footfalls {
    /// `world` gives a node's matrix at a time.
    pub fn slide(&self, world: impl Fn(usize, f64) -> DAffine3) -> f64 {
        let way = |step: &Step| {
            let [before, now] = step.times.map(|time| world(step.node, time).transform_point3(step.point));
            (now - before + step.travel).with_y(0.0).length()
        };
        self.speed(self.0.iter().map(way).sum())
    }

    fn speed(&self, way: f64) -> f64 {
        let seconds: f64 = self.0.iter().map(|step| step.times[1] - step.times[0]).sum();
        if seconds > 0.0 { way / seconds } else { 0.0 }
    }
}

/// How well one clip was retargeted.
#[derive(Clone, Debug)]
pub struct Measured {
    pub error: RetargetError,
    pub footfalls: Footfalls,
}

/// Both lists of poses are at `times`, and in the target's world. `travel` is what was taken out of each, if any.
pub(super) fn measure(
    stances: [&Stance; 2],
    poses: [&[Pose]; 2],
    times: &[f64],
    travel: &[DVec3],
    contacts: &Contacts,
) -> Measured {
    let [source, target] = stances;
    let angle = |limb: usize| {
        let (Some(from), Some(to)) = (&source.body.limbs[limb], &target.body.limbs[limb]) else { return 0.0 };
        let segments: &[[usize; 2]] = if to.lower.is_some() { &[[0, 1], [1, 2]] } else { &[[0, 2]] };
        let mut sum = 0.0;
        for (wanted, played) in poses[0].iter().zip(poses[1]) {
            let (wanted, played) = (source.joints(wanted, from), target.joints(played, to));
            for &[start, end] in segments {
                let (a, b): (DVec3, DVec3) = (wanted[end] - wanted[start], played[end] - played[start]);
                sum += libm::atan2(a.cross(b).length(), a.dot(b)).to_degrees();
            }
        }
        sum / (segments.len() * times.len()) as f64
    };
    let [arms, legs] = [ARMS, LEGS].map(|[left, right]| angle(left).max(angle(right)));
    let mut footfalls = Footfalls::default();
    let mut way = 0.0;
    for (side, leg) in LEGS.into_iter().enumerate() {
        let Some(leg) = &target.body.limbs[leg] else { continue };
        for index in contacts.planted[side].iter().cloned().flatten() {
            let (node, point) = target.pivots(leg)[contacts.pivot[side][index]];
            let ends = window(times, index, SPEED_WINDOW);
            let [before, now] = ends.map(|index| poses[1][index].carry(target.figure, node, point));
            let travel = travel.get(ends[1]).map_or(DVec3::ZERO, |now| *now - travel[ends[0]]);
            way += (now - before + travel).with_y(0.0).length();
            let point = target.figure.rest[node].inverse().transform_point3(point);
            footfalls.0.push(Step { node, point, times: ends.map(|end| times[end]), travel });
        }
    }
    Measured { error: RetargetError { arms, legs, slide: footfalls.speed(way) }, footfalls }
}
