//! Puts a retargeted clip on the floor: footskate cleanup, after Kovar, Schreiner and Gleicher (2002).
//!
//! 1. The hips travel as the source's do, scaled by the length of the legs. Long feet and wide hips are turned towards
//!    level, so that they lift the body no more than the source's do.
//! 2. While a foot is planted in the source ([`Contacts`]), the target's has a *slip*: how far it is from its mean
//!    place in that contact. The hips take the smooth part of both feet's slips.
//! 3. Each leg takes the rest, eased in and out around the contact: a rigid leg by swinging, a jointed one by
//!    two-bone IK.
//! 4. The body is raised or lowered until its lowest point is as far above the floor as the source's, to scale. In
//!    flight the hips keep the source's arc instead, so that tucked legs do not throw them higher.

use animc_core::slerp;
use glam::{DQuat, DVec3};

use super::contacts::{Contacts, PLANTED_HEIGHT, SPEED_WINDOW};
use super::humanoid::{LEGS, Limb};
use super::posing::{Frame, Poser};
use super::sampling::Pose;
use super::signal::{Value, close_loop, fill, runs, smooth, window};
use super::stance::arc;

/// The seconds in which a correction comes and goes.
const EASE: f64 = 0.2;
/// The time constant with which the hips follow the feet.
const HIP_LAG: f64 = 0.06;
/// In leg lengths: the most that a foot is moved, that the hips sink to let it reach, and where flight starts.
const LARGEST_SLIP: f64 = 0.35;
const LARGEST_DROP: f64 = 0.12;
const FLIGHT: f64 = 0.06;
/// A planted foot may hover so high, in leg lengths, since a straight knee would bend by 20 degrees to close that gap.
const HOVER: f64 = 0.02;
/// The most that the pelvis is rolled, in radians.
const LARGEST_ROLL: f64 = 0.15;

struct Grounder<'a> {
    poser: &'a Poser<'a>,
    contacts: &'a Contacts,
    times: &'a [f64],
    /// The height of the target's floor.
    floor: f64,
}

/// `frames` come with their centres on the source's scaled path, measured from its floor.
pub(super) fn ground(poser: &Poser, contacts: &Contacts, times: &[f64], frames: &mut [Frame]) {
    let target = poser.target;
    let [.., Some(left), Some(right)] = &target.body.limbs else { return };
    // A bare skeleton that rests around the origin has no floor of its own.
    let is_modelled = target.body.up == DVec3::Y && !target.figure.surface[left.last()].is_empty();
    let grounder = Grounder { poser, contacts, times, floor: if is_modelled { target.floor } else { 0.0 } };
    let legs = [left, right];
    let weights = [0, 1].map(|side| {
        let known = Vec::from_iter(contacts.flags(side).into_iter().map(|is_planted| is_planted.then_some(1.0)));
        Vec::from_iter(
            grounder
                .closed(fill(times, &known, Some(0.5 * EASE)))
                .into_iter()
                .map(|weight: f64| weight.clamp(0.0, 1.0)),
        )
    });
    for (index, frame) in frames.iter_mut().enumerate() {
        (0..2).for_each(|side| grounder.level_foot(frame, side, index));
        grounder.level_hips(frame, legs, weights[0][index] * weights[1][index]);
    }
    let corrections = grounder.share_slips(legs, frames);
    for (index, frame) in frames.iter_mut().enumerate() {
        for side in (0..2).filter(|&side| legs[side].lower.is_none()) {
            grounder.swing(frame, legs[side], corrections[side][index]);
        }
    }
    grounder.set_heights(frames);
    for (index, frame) in frames.iter_mut().enumerate().filter(|_| left.lower.is_some() && right.lower.is_some()) {
        grounder.reach(frame, legs, [0, 1].map(|side| (corrections[side][index], weights[side][index])));
    }
    for (frame, &clearance) in frames.iter_mut().zip(&contacts.clearance) {
        frame.centre.y -= (grounder.clearance(&poser.place(frame)) - grounder.depth(clearance)).min(0.0);
    }
}

impl Grounder<'_> {
    /// A loop must still close after its corrections.
    fn closed<T: Value>(&self, mut values: Vec<T>) -> Vec<T> {
        if self.contacts.is_cyclic {
            close_loop(self.times, &mut values);
        }
        values
    }

    fn clearance(&self, pose: &Pose) -> f64 {
        let target = self.poser.target;
        let lowest = [&target.hull, &target.soles[0], &target.soles[1]].map(|points| target.lowest(pose, points));
        lowest.into_iter().fold(f64::INFINITY, f64::min) - self.floor
    }

    /// How far below the floor the target belongs. Only a source that is deep in it is there on purpose.
    fn depth(&self, source_clearance: f64) -> f64 {
        (source_clearance + 0.5 * self.poser.source.leg_length).min(0.0) * self.poser.scale
    }

    /// Moves the hips, and gives what is left for each leg to do.
    fn share_slips(&self, legs: [&Limb; 2], frames: &mut [Frame]) -> [Vec<DVec3>; 2] {
        let (times, target) = (self.times, self.poser.target);
        // The path of whichever point of the foot is held, without the steps from heel to toe.
        let mut paths = [vec![DVec3::ZERO], vec![DVec3::ZERO]];
        let mut before = self.poser.place(&frames[0]);
        for (index, frame) in frames.iter().enumerate().skip(1) {
            let pose = self.poser.place(frame);
            for (side, path) in paths.iter_mut().enumerate() {
                let (node, point) =
                    target.pivots(legs[side])[self.contacts.pivot[side].get(index).copied().unwrap_or(0)];
                let step = pose.carry(target.figure, node, point) - before.carry(target.figure, node, point);
                path.push(path[index - 1] + step.with_y(0.0));
            }
            before = pose;
        }
        let held = [0, 1].map(|side| {
            let mut flags = vec![false; times.len()];
            for run in &self.contacts.planted[side] {
                flags[window(times, run.start, SPEED_WINDOW)[0]..=window(times, run.end - 1, SPEED_WINDOW)[1]]
                    .fill(true);
            }
            runs(&flags)
        });
        let corrections = |shifts: &[DVec3], side: usize| {
            let mut corrections = vec![None; times.len()];
            for run in &held[side] {
                let place = |index: usize| paths[side][index] + shifts[index];
                let mean = run.clone().map(place).sum::<DVec3>() / run.len() as f64;
                for index in run.clone() {
                    corrections[index] = Some((mean - place(index)).clamp_length_max(LARGEST_SLIP * target.leg_length));
                }
            }
            corrections
        };

        let mut shifts = vec![DVec3::ZERO; times.len()];
        for _ in 0..3 {
            let [left, right] = [0, 1].map(|side| corrections(&shifts, side));
            let mut wanted = Vec::new();
            for (index, &shift) in shifts.iter().enumerate() {
                let both = [left[index], right[index]].into_iter().flatten();
                let count = both.clone().count();
                wanted.push((count > 0).then(|| shift + both.sum::<DVec3>() / count as f64));
            }
            shifts = self.closed(smooth(times, &fill(times, &wanted, Some(2.0 * EASE)), HIP_LAG));
        }
        for (frame, shift) in frames.iter_mut().zip(&shifts) {
            frame.centre += *shift;
        }
        [0, 1].map(|side| {
            let known = corrections(&shifts, side);
            let mut filled = fill(times, &known, Some(EASE));
            // A loop is closed while the foot is in the air, if it ever is.
            let mut airborne = vec![0.0];
            for index in 1..times.len() {
                let share = if known[index].is_some() { 1e-6 } else { 1.0 };
                airborne.push(airborne[index - 1] + (times[index] - times[index - 1]) * share);
            }
            if self.contacts.is_cyclic {
                close_loop(&airborne, &mut filled);
            }
            filled
        })
    }

    /// Turns a rigid leg until its sole has moved along the floor by `correction`.
    fn swing(&self, frame: &mut Frame, leg: &Limb, correction: DVec3) {
        let (target, pose) = (self.poser.target, self.poser.place(frame));
        let (node, point) = target.pivots(leg)[0];
        let line = pose.carry(target.figure, node, point) - pose.positions[leg.upper];
        // A leg that lies flat cannot move its sole that way.
        let steepness = ((-line.normalize_or_zero().y - 0.4) * 4.0).clamp(0.0, 1.0);
        if steepness > 0.0 {
            let flat = (line.with_y(0.0) + correction * steepness).clamp_length_max(0.95 * line.length());
            let swing = arc(line, flat.with_y(-(line.length_squared() - flat.length_squared()).sqrt()));
            frame.rotations[leg.upper] = Some(swing * pose.rotations[leg.upper]);
        }
    }

    fn set_heights(&self, frames: &mut [Frame]) {
        let (times, contacts, scale) = (self.times, self.contacts, self.poser.scale);
        // What the source's planted foot is above the floor is the error of its capture.
        let [left, right] = [0, 1].map(|side| contacts.flags(side));
        let errors =
            (0..times.len()).map(|index| (left[index] || right[index]).then_some(contacts.clearance[index].max(0.0)));
        let errors = self.closed(fill(times, &errors.collect::<Vec<_>>(), Some(EASE)));
        let mut wanted = Vec::new();
        let mut lifts = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let clearance = contacts.clearance[index];
            wanted.push((clearance - errors[index]).max(0.0) * scale + self.depth(clearance));
            lifts.push(wanted[index] - self.clearance(&self.poser.place(frame)));
        }
        let is_low = |index: usize| wanted[index] < FLIGHT * self.poser.target.leg_length;
        let on_floor: Vec<Option<f64>> = (0..times.len()).map(|index| is_low(index).then_some(lifts[index])).collect();
        let has_flight = on_floor.contains(&None) && on_floor.iter().any(Option::is_some);
        let in_flight = if has_flight { self.closed(fill(times, &on_floor, None)) } else { lifts.clone() };
        for (index, frame) in frames.iter_mut().enumerate() {
            // Even with legs that cannot tuck, a jump keeps half its height.
            let least = lifts[index] - 0.5 * wanted[index];
            frame.centre.y += if is_low(index) { lifts[index] } else { in_flight[index].max(least) };
        }
    }

    /// Turns a foot towards level until it lifts its ankle no more than the source's, to scale. A long foot on tiptoe
    /// would otherwise lift the whole body.
    fn level_foot(&self, frame: &mut Frame, side: usize, index: usize) {
        let (source, target) = (self.poser.source, self.poser.target);
        let Some(&Limb { end: Some(foot), extra, .. }) = target.body.limbs[LEGS[side]].as_ref() else { return };
        let (height, lift) = self.contacts.feet[side][index];
        let nearness = (2.0 - height / (PLANTED_HEIGHT * source.leg_length)).clamp(0.0, 1.0);
        let allowed = lift.max(0.0) * self.poser.scale + HOVER * target.leg_length;
        for _ in 0..3 {
            let pose = self.poser.place(frame);
            let own = target.heel_lift(&pose, side);
            if own <= allowed || nearness == 0.0 {
                return;
            }
            for node in [Some(foot), extra].into_iter().flatten() {
                let up = target.orientation(&pose, node) * DVec3::Y;
                // A sole that faces the sky has no nearest way down.
                let share = nearness * (1.0 - allowed / own) * (2.0 * up.y + 1.5).clamp(0.0, 1.0);
                frame.rotations[node] = Some(slerp(DQuat::IDENTITY, arc(up, DVec3::Y), share) * pose.rotations[node]);
            }
        }
    }

    /// Rolls the pelvis until both planted feet are equally high. Wide hips on short legs would lift one of them.
    fn level_hips(&self, frame: &mut Frame, legs: [&Limb; 2], weight: f64) {
        let (target, pose) = (self.poser.target, self.poser.place(frame));
        let [pelvis, _, ..] = target.body.spine[..] else { return };
        let [left, right] = [0, 1].map(|side| target.lowest(&pose, &target.soles[side]));
        let across = pose.positions[legs[0].upper] - pose.positions[legs[1].upper];
        let roll = (weight * (right - left) / across.length()).clamp(-LARGEST_ROLL, LARGEST_ROLL);
        let roll = DQuat::from_scaled_axis(across.normalize_or_zero().cross(DVec3::Y) * roll);
        frame.rotations[pelvis] = Some(roll * pose.rotations[pelvis]);
    }

    /// Moves the feet of jointed legs, each by its correction, and onto the floor as far as it is planted.
    fn reach(&self, frame: &mut Frame, legs: [&Limb; 2], feet: [(DVec3, f64); 2]) {
        let (target, pose) = (self.poser.target, self.poser.place(frame));
        let (hover, largest_drop) = (HOVER * target.leg_length, LARGEST_DROP * target.leg_length);
        let heights = [0, 1].map(|side| target.lowest(&pose, &target.soles[side]) - self.floor);
        let mut goals = [DVec3::ZERO; 2];
        // How far the hips should sink for the knees to keep their angles, and must for the feet to be in reach.
        let mut wanted = 0.0;
        let mut needed = f64::MIN;
        for (side, (correction, weight)) in feet.into_iter().enumerate() {
            let [hip, knee, ankle] = target.joints(&pose, legs[side]);
            goals[side] = ankle + correction - DVec3::Y * weight * (heights[side] - hover).clamp(0.0, largest_drop);
            let line = goals[side] - hip;
            let drop_for =
                |length: f64| -line.y - (length * length - line.with_y(0.0).length_squared()).max(0.0).sqrt();
            // A leg that is not below its hip gains nothing from the hip's height.
            let weight = weight * (-3.0 * line.normalize_or_zero().y).clamp(0.0, 1.0);
            wanted += weight * drop_for(hip.distance(ankle)) / (feet[0].1 + feet[1].1).max(1.0);
            let straight = drop_for(hip.distance(knee) + knee.distance(ankle));
            needed = needed.max(weight * straight - (1.0 - weight) * largest_drop);
        }
        let room = (target.lowest(&pose, &target.hull) - self.floor).clamp(0.0, largest_drop);
        let drop = wanted.max(needed).clamp(-largest_drop, room);
        frame.centre.y -= drop;
        for (side, (_, weight)) in feet.into_iter().enumerate() {
            goals[side].y -= ((1.0 - weight) * drop).min(heights[side].max(0.0));
            self.two_bone_ik(frame, LEGS[side], goals[side]);
        }
    }

    /// Bends the knee until the leg is as long as the way to `goal`, and then swings the whole leg at it.
    fn two_bone_ik(&self, frame: &mut Frame, leg: usize, goal: DVec3) {
        let (target, pose) = (self.poser.target, self.poser.place(frame));
        let Some(leg @ &Limb { lower: Some(lower), .. }) = target.body.limbs[leg].as_ref() else { return };
        let [hip, knee, ankle] = target.joints(&pose, leg);
        let (thigh, shin) = (knee - hip, ankle - knee);
        let own = target.orientation(&pose, leg.upper) * DVec3::X;
        let bent = thigh.normalize_or_zero().cross(shin.normalize_or_zero());
        let axis = if self.poser.hinged { own } else { (bent * bent.dot(own).signum() + own * 0.1).normalize_or(own) };
        let (a, b) = (thigh.reject_from_normalized(axis), shin.reject_from_normalized(axis));
        let angle = libm::atan2(a.cross(b).dot(axis), a.dot(b));
        let wanted = (hip.distance_squared(goal) - thigh.length_squared() - shin.length_squared()) / 2.0;
        let cosine = (wanted - thigh.dot(axis) * shin.dot(axis)) / (a.length() * b.length()).max(1e-18);
        // A bird's knee goes on bending backwards.
        let side = if angle < -0.2 { -1.0 } else { 1.0 };
        let bend = DQuat::from_axis_angle(axis, side * libm::acos(cosine.clamp(-1.0, 1.0)) - angle);
        let swing = arc(thigh + bend * shin, goal - hip);
        frame.rotations[leg.upper] = Some(swing * pose.rotations[leg.upper]);
        frame.rotations[lower] = Some(swing * bend * pose.rotations[lower]);
    }
}
