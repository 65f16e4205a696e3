//! When the feet of a source are planted, and how far its body is from the floor.

use std::ops::Range;

use animc_core::angle_between;
use glam::{DQuat, DVec3};

use super::humanoid::{LEGS, Limb};
use super::sampling::Pose;
use super::signal::{runs, window};
use super::stance::{Stance, arc};

/// A foot is planted while it is this low, in leg lengths, and its ankle or its toes are this slow along the floor
/// and up from it, in leg lengths a second.
pub(super) const PLANTED_HEIGHT: f64 = 0.15;
const PLANTED_SPEED: f64 = 0.3;
const PLANTED_RISE: f64 = 0.6;
/// The height for a sole that is modelled, and not a guess.
const MODELLED_HEIGHT: f64 = 0.06;
/// A foot that stops for less than these seconds only changes its direction.
const SHORTEST_CONTACT: f64 = 0.05;
/// A foot that stands at more than so many radians is on tiptoe.
const LARGEST_TILT: f64 = 0.45;
/// Speeds are taken from so many seconds before to as many after.
pub(super) const SPEED_WINDOW: f64 = 1.0 / 30.0;

pub(super) struct Contacts {
    /// The height of the floor in the clip.
    pub floor: f64,
    /// Whether the rig rests somewhere else than on that floor, as captures do.
    pub is_captured: bool,
    /// For each sample, the height of the body's lowest point above the floor.
    pub clearance: Vec<f64>,
    /// For each leg and sample, the height of its sole and its [`Stance::heel_lift`].
    pub feet: [Vec<(f64, f64)>; 2],
    /// For each leg, the samples in which it is planted.
    pub planted: [Vec<Range<usize>>; 2],
    /// For each leg and sample, which of [`Stance::pivots`] is the slower.
    pub pivot: [Vec<usize>; 2],
    /// Whether the clip ends in the pose that it starts in.
    pub is_cyclic: bool,
}

impl Contacts {
    pub fn of(source: &Stance, times: &[f64], poses: &[Pose]) -> Self {
        let length = source.leg_length;
        let soles =
            [0, 1].map(|side| Vec::from_iter(poses.iter().map(|pose| source.lowest(pose, &source.soles[side]))));
        let lowest = poses
            .iter()
            .enumerate()
            .map(|(at, pose)| source.lowest(pose, &source.hull).min(soles[0][at]).min(soles[1][at]));
        let lowest: Vec<f64> = lowest.collect();
        let mut sorted = lowest.clone();
        sorted.sort_by(f64::total_cmp);
        let usual = sorted[sorted.len() / 10];
        let is_captured = source.floor.abs() > 0.25 * length;
        let has_surface = source.figure.surface.iter().any(|points| !points.is_empty());
        // A clip that stays far from the floor of a standing rig flies, swims or hangs.
        let trusts_rest = !is_captured && (has_surface || (usual - source.floor).abs() > PLANTED_HEIGHT * length);
        let highest = if has_surface { MODELLED_HEIGHT } else { PLANTED_HEIGHT };
        let floor = if trusts_rest { source.floor } else { usual };

        let (first, last) = (&poses[0], &poses[poses.len() - 1]);
        let is_alike = |&(_, node): &(String, usize)| angle_between(first.rotations[node], last.rotations[node]) < 0.01;
        let mut contacts = Self {
            floor,
            is_captured,
            clearance: lowest.iter().map(|height| height - floor).collect(),
            feet: Default::default(),
            planted: Default::default(),
            pivot: Default::default(),
            is_cyclic: source.body.parts().iter().all(is_alike),
        };
        for (side, leg) in LEGS.into_iter().enumerate() {
            let Some(leg) = &source.body.limbs[leg] else { continue };
            let pivots = source.pivots(leg);
            let mut is_planted = Vec::new();
            for (index, sole) in soles[side].iter().enumerate() {
                let [from, to] = window(times, index, SPEED_WINDOW);
                let seconds = (times[to] - times[from]).max(1e-9);
                let velocities = pivots.map(|(node, point)| {
                    (poses[to].carry(source.figure, node, point) - poses[from].carry(source.figure, node, point))
                        / seconds
                        / length
                });
                let is_still =
                    |velocity: &DVec3| velocity.with_y(0.0).length() < PLANTED_SPEED && velocity.y.abs() < PLANTED_RISE;
                is_planted.push(
                    velocities.iter().any(is_still) && (-PLANTED_HEIGHT..highest).contains(&((sole - floor) / length)),
                );
                contacts.feet[side].push((sole - floor, source.heel_lift(&poses[index], side)));
                contacts.pivot[side].push(usize::from(velocities[1].length() < velocities[0].length()));
            }
            let lasts = |run: &Range<usize>| {
                run.len() == times.len() || times[run.end.min(times.len() - 1)] - times[run.start] >= SHORTEST_CONTACT
            };
            contacts.planted[side] = runs(&is_planted).into_iter().filter(lasts).collect();
        }
        contacts
    }

    /// A capture's feet are often some degrees off level when they stand flat. For each foot and its toes, this gives
    /// the rotation that takes that out, to go before the node's own.
    pub fn foot_tilts(&self, source: &Stance, poses: &[Pose]) -> Vec<(usize, DQuat)> {
        let mut tilts = Vec::new();
        for (runs, leg) in self.planted.iter().zip(LEGS) {
            let Some(&Limb { end: Some(foot), extra, .. }) = source.body.limbs[leg].as_ref() else { continue };
            let mut flat: Vec<&Pose> = runs.iter().flat_map(|run| &poses[run.clone()]).collect();
            flat.sort_by(|a, b| a.positions[foot].y.total_cmp(&b.positions[foot].y));
            flat.truncate(flat.len().div_ceil(2));
            for node in [Some(foot), extra].into_iter().flatten().filter(|_| source.figure.surface[foot].is_empty()) {
                let up: DVec3 = flat.iter().map(|pose| pose.rotations[node].inverse() * DVec3::Y).sum();
                let tilt = arc(source.neutral(node) * DVec3::Y, up);
                tilts.extend((angle_between(tilt, DQuat::IDENTITY) < LARGEST_TILT).then_some((node, tilt)));
            }
        }
        tilts
    }

    pub fn flags(&self, side: usize) -> Vec<bool> {
        let mut flags = vec![false; self.clearance.len()];
        for run in &self.planted[side] {
            flags[run.clone()].fill(true);
        }
        flags
    }
}
