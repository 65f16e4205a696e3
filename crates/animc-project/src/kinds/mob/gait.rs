//! Measures the stride of a cycle, and removes its foot skate by foot locking.
//!
//! In a cycle that plays in place, a planted foot moves backwards as fast as the ground. In cycles made by hand it
//! speeds up and slows down, and the legs disagree, so no one rate of playback keeps them still.
//!
//! 1. A foot is in *stance* while it is low and moves backwards, and else in *swing*.
//! 2. The *stride* is the distance that the ground passes in one cycle, at the mean speed of the feet in stance.
//! 3. Through each stance the foot is shifted so that its lowest points move at exactly that speed. The shift averages
//!    zero, and eases to the next one through the swing. A foot that would drag in its swing is lifted.

use animc_core::{Clip, Rig};
use glam::DVec3;

use super::body::{Body, Pose, poses, quantile};
use super::clips::write_poses;
use super::legs::{self, Leg};

/// In heights of the body: the points of a sole that bear weight, the feet that count for [`Gait::slide`], the feet
/// that may be in stance, and how high a swinging foot must be.
const SOLE: f64 = 0.004;
const ON_FLOOR: f64 = 0.01;
const LOW: f64 = 0.025;
const CLEARANCE: f64 = 0.035;
/// The share of a cycle, before and after each end of a stance, in which a foot is lifted.
const LIFTING: f64 = 0.035;
/// A cycle that slides less is left as it is.
const STEADY: f64 = 0.04;
/// So is one that would still slide more than this: what was taken for feet is something else.
const LOCKED: f64 = 0.3;
/// A foot that turns as it is shifted rolls differently, which the next pass corrects.
const PASSES: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    /// Metres in one cycle.
    pub stride: f64,
    /// How fast the feet on the floor move along it, as a share of the mob's speed.
    pub slide: f64,
    /// The furthest that a foot was shifted, in metres.
    pub shift: f64,
}

/// One foot from one pose to the next.
#[derive(Clone, Copy)]
struct Step {
    height: f64,
    /// How its lowest points move along the floor.
    motion: DVec3,
}

/// A run of steps in stance. It may wrap around the end of the cycle.
#[derive(Clone, Copy)]
struct Stance {
    first: usize,
    length: usize,
}

struct Track {
    steps: Vec<Step>,
    floor: f64,
}

/// The way that a cycle in place walks. Feet go forward high and come back low, and the length, up to 1, tells how
/// clearly they do: it is 0 for legs that swing like pendulums, and for a mob with fewer than two.
pub(super) fn heading(clip: &Clip, rig: &Rig, body: &Body, standing: &Pose) -> DVec3 {
    let poses = poses(clip, rig);
    let legs = legs::find(rig, body, standing, &poses);
    let (mut sum, mut most) = (DVec3::ZERO, 0.0);
    for leg in &legs {
        // The middle of a foot also rises as it rolls over the ground, which its lowest point does not.
        let place = |pose: &Pose| mean(sole(leg, &body.hull, pose)).with_y(leg.height(body, pose));
        let path: Vec<DVec3> = poses.iter().map(place).collect();
        let level = mean(path.iter().copied()).y;
        for pair in path.windows(2) {
            let weighted = (pair[1] - pair[0]).with_y(0.0) * (pair[0].y.midpoint(pair[1].y) - level);
            sum += weighted;
            most += weighted.length();
        }
    }
    if legs.len() < 2 || most < 1e-4 * body.height * body.height { DVec3::ZERO } else { sum / most }
}

/// The gait of a cycle that walks towards +Z in place, after locking its feet if `locks`. `None` if it plants fewer
/// than two, as a snake does, or if no stride fits them.
pub(super) fn plant(clip: &mut Clip, rig: &Rig, body: &Body, standing: &Pose, locks: bool) -> Option<Gait> {
    let original = poses(clip, rig);
    let legs = legs::find(rig, body, standing, &original);
    let tracks = |poses: &[Pose]| Vec::from_iter(legs.iter().map(|leg| Track::new(leg, body, poses)));
    let before = tracks(&original);
    let stances: Vec<Vec<Stance>> = before.iter().map(|track| track.stances(body)).collect();
    if stances.iter().filter(|own| !own.is_empty()).count() < 2 {
        return None;
    }
    let ground = ground_motion(&before, &stances)?;
    let count = original.len() - 1;
    let gait = Gait { stride: ground.length() * count as f64, slide: slide(&before, ground, body), shift: 0.0 };
    if gait.stride < 0.05 * body.height {
        return None;
    }
    if !locks || gait.slide < STEADY {
        return Some(gait);
    }

    let mut locked = original.clone();
    for ((leg, track), stances) in legs.iter().zip(&before).zip(&stances) {
        let height =
            |pose: &Pose| sole(leg, &body.corners, pose).iter().fold(f64::INFINITY, |low, point| low.min(point.y));
        let heights: Vec<f64> =
            original.iter().zip(track.lifts(stances, body)).map(|(pose, lift)| height(pose) + lift).collect();
        for _ in 0..PASSES {
            let mut shifts = Track::new(leg, body, &locked).shifts(stances, ground);
            for (frame, shift) in shifts.iter_mut().enumerate() {
                shift.y = heights[frame] - height(&locked[frame]);
            }
            leg.shift_foot(&mut locked, &shifts);
        }
    }
    if locked.iter().flatten().all(|world| world.is_finite()) {
        let mut edited = clip.clone();
        write_poses(&mut edited, rig, &locked);
        let mut after = tracks(&poses(&edited, rig));
        for (new, old) in after.iter_mut().zip(&before) {
            new.floor = old.floor;
        }
        let slide = slide(&after, ground, body);
        if slide < gait.slide.min(LOCKED) {
            *clip = edited;
            let shift = original.iter().zip(&locked).map(|(old, new)| body.distance(old, new)).fold(0.0, f64::max);
            return Some(Gait { slide, shift, ..gait });
        }
    }
    // Feet that slide as fast as the mob moves are no better than feet that stand still.
    (gait.slide < 1.0).then_some(gait)
}

fn sole(leg: &Leg, points: &[Vec<DVec3>], pose: &Pose) -> Vec<DVec3> {
    leg.sole
        .iter()
        .flat_map(|&node| points[node].iter().map(move |point| pose[node].transform_point3(*point)))
        .collect()
}

fn mean(points: impl IntoIterator<Item = DVec3>) -> DVec3 {
    let points = Vec::from_iter(points);
    points.iter().sum::<DVec3>() / points.len().max(1) as f64
}

/// How the ground moves in one step. The harmonic mean over the legs favours the slow ones, since a leg can always
/// take a shorter step, and not always a longer one.
fn ground_motion(tracks: &[Track], stances: &[Vec<Stance>]) -> Option<DVec3> {
    let mut speeds = Vec::new();
    for (track, stances) in tracks.iter().zip(stances).filter(|(_, stances)| !stances.is_empty()) {
        let frames = stances.iter().flat_map(|stance| stance.first..stance.first + stance.length);
        speeds.push(-mean(frames.map(|frame| track.step(frame).motion)).z);
    }
    let usual = quantile(speeds.iter().copied(), 0.5);
    speeds.retain(|speed| *speed > 0.3 * usual.max(0.0));
    let slowness: f64 = speeds.iter().map(|speed| speed.recip()).sum();
    (!speeds.is_empty()).then(|| DVec3::NEG_Z * speeds.len() as f64 / slowness)
}

fn slide(tracks: &[Track], ground: DVec3, body: &Body) -> f64 {
    let mut misses = Vec::new();
    for track in tracks {
        let planted = track.steps.iter().filter(|step| step.height < track.floor + ON_FLOOR * body.height);
        misses.extend(planted.map(|step| step.motion.distance(ground)));
    }
    misses.iter().sum::<f64>() / (misses.len().max(1) as f64 * ground.length())
}

impl Track {
    fn new(leg: &Leg, body: &Body, poses: &[Pose]) -> Self {
        let soles: Vec<Vec<DVec3>> = poses.iter().map(|pose| sole(leg, &body.corners, pose)).collect();
        let mut steps = Vec::new();
        for pair in soles.windows(2) {
            let points = || pair[0].iter().zip(&pair[1]).map(|(from, to)| (from.y.midpoint(to.y), *to - *from));
            let height = points().map(|(height, _)| height).fold(f64::INFINITY, f64::min);
            let bearing = points().filter(|(own, _)| *own <= height + SOLE * body.height);
            steps.push(Step { height, motion: mean(bearing.map(|(_, motion)| motion)).with_y(0.0) });
        }
        // Not the very lowest: a toe often dips through the floor for a moment.
        Self { floor: quantile(steps.iter().map(|step| step.height), 0.12), steps }
    }

    fn step(&self, frame: usize) -> Step {
        self.steps[frame % self.steps.len()]
    }

    /// In the order of their first steps.
    fn stances(&self, body: &Body) -> Vec<Stance> {
        let count = self.steps.len();
        let is_low = |frame: usize| self.step(frame).height < self.floor + LOW * body.height;
        let is_down = |frame: usize| is_low(frame) && self.step(frame).motion.z < 0.0;
        // A step or two that go astray do not end a stance.
        let is_in_gap = |frame: usize| {
            let beside = |offset: usize| is_down(frame + offset) || is_down(frame + offset + 1);
            is_low(frame) && beside(count - 2) && beside(1)
        };
        let planted: Vec<bool> = (0..count).map(|frame| is_down(frame) || is_in_gap(frame)).collect();
        let mut stances = Vec::new();
        for first in (0..count).filter(|&frame| planted[frame] && !planted[(frame + count - 1) % count]) {
            let length = (0..count).take_while(|offset| planted[(first + offset) % count]).count();
            stances.push(Stance { first, length });
        }
        let reach = |stance: &Stance| -(0..stance.length).map(|at| self.step(stance.first + at).motion.z).sum::<f64>();
        let longest = stances.iter().map(reach).fold(0.0, f64::max);
        stances.retain(|stance| reach(stance) > 0.15 * longest);
        stances
    }

    /// For each pose, the shift along the floor that locks the foot to a ground that moves so far each step.
    fn shifts(&self, stances: &[Stance], ground: DVec3) -> Vec<DVec3> {
        let count = self.steps.len();
        let lag = |frame: usize| ground - self.step(frame).motion;
        let mut shifts = vec![DVec3::ZERO; count];
        for stance in stances {
            let mut sums = vec![DVec3::ZERO];
            for offset in 0..stance.length {
                sums.push(sums[offset] + lag(stance.first + offset));
            }
            let middle = mean(sums.iter().copied());
            for (offset, sum) in sums.into_iter().enumerate() {
                shifts[(stance.first + offset) % count] = sum - middle;
            }
        }
        for (index, stance) in stances.iter().enumerate() {
            let (start, next) = (stance.first + stance.length, stances[(index + 1) % stances.len()].first);
            let length = (next + 2 * count - start) % count;
            let (from, to) = (shifts[start % count], shifts[next]);
            // The foot leaves and meets the ground at the ground's speed, which fades over these steps.
            let fading = (length as f64 / 2.0).min(0.1 * count as f64);
            let carried = |steps: f64| steps * (1.0 - steps / fading).max(0.0).powi(2);
            for offset in 1..length {
                let (gone, left) = (offset as f64, (length - offset) as f64);
                let eased = from.lerp(to, smoothstep(gone / length as f64));
                shifts[(start + offset) % count] = eased + lag(start - 1) * carried(gone) - lag(next) * carried(left);
            }
        }
        shifts
    }

    /// For each pose, how far the foot must rise to clear the floor in its swing.
    fn lifts(&self, stances: &[Stance], body: &Body) -> Vec<f64> {
        let count = self.steps.len();
        let lift = |frame: usize| {
            let mut share: f64 = if stances.is_empty() { 0.0 } else { 1.0 };
            for stance in stances {
                let (offset, length) = (((frame + count - stance.first) % count) as f64, stance.length as f64);
                let outside = (offset - length).min(count as f64 - offset).max(-offset);
                let ramp = (LIFTING * count as f64).min(length / 4.0);
                share = share.min(smoothstep(0.5 + 0.5 * outside / ramp));
            }
            let height = self.step(frame).height.midpoint(self.step(frame + count - 1).height);
            share * (self.floor + CLEARANCE * body.height - height).max(0.0)
        };
        (0..count).map(lift).collect()
    }
}

fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
