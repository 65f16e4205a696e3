//! The times at which a clip is fitted and measured.

use std::ops::Deref;

use animc_core::measure::times_around_keys;
use animc_core::{Clip, Curve, Diagnostic, JUMP_LEAD, Result, Rig, Transform, angle_between};
use glam::{DQuat, DVec3};

use super::keys::round;
use super::poles;

/// Moments in one clip, and samples times bones. Both keep a fit within a few gigabytes.
const MAX_SAMPLES: usize = 1_000_000;
const MAX_POSES: usize = 12_000_000;
/// Euler angles leave the shortest arc, so a bone may rotate only this far, in radians, between two samples.
const MAX_ANGLE: f64 = 0.35;
/// Places in the time of a jump and in a clip's length.
const TIME_DECIMALS: i32 = 5;
/// How long before a jump its near side is played.
const INSTANT: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleTime {
    /// On the source's clock.
    pub time: f64,
    /// On the animation's clock; always rising.
    pub clock: f64,
    /// Whether it is the near side of a jump, whose far side is the next sample.
    pub before_jump: bool,
}

impl SampleTime {
    /// The local transform of a node, and whether the node itself shows.
    #[inline]
    pub fn sample(&self, rig: &Rig, clip: &Clip, node: usize) -> (Transform, bool) {
        let at_rest = &rig.nodes[node];
        let Some(tracks) = clip.tracks.get(&node) else { return (at_rest.rest, at_rest.visible) };
        let shows = tracks.visibility.as_ref();
        if self.before_jump {
            let visible = shows.map_or(at_rest.visible, |curve| curve.sample_before(self.time));
            return (tracks.sample_before(&at_rest.rest, self.time), visible);
        }
        (tracks.sample(&at_rest.rest, self.time), shows.map_or(at_rest.visible, |curve| curve.sample(self.time)))
    }

    /// The local transform of a node as Minecraft draws it: a hidden node has a scale of 0.
    #[inline]
    pub fn drawn(&self, rig: &Rig, clip: &Clip, node: usize) -> Transform {
        let (local, visible) = self.sample(rig, clip, node);
        if visible { local } else { Transform { scale: DVec3::ZERO, ..local } }
    }
}

/// The measured times of a clip, both sides of each jump, and more where a bone rotates fast or passes a pole. Never empty.
pub struct SampleTimes {
    list: Vec<SampleTime>,
    /// The clip's duration as it is written.
    pub length: f64,
}

impl Deref for SampleTimes {
    type Target = [SampleTime];

    fn deref(&self) -> &[SampleTime] {
        &self.list
    }
}

impl SampleTimes {
    pub fn of(clip: &Clip, rig: &Rig, bones: usize, tolerance: f64) -> Result<Self> {
        let (start, end) = (clip.start, clip.end());
        let mut keys = clip.key_times();
        keys.retain(|&time| start < time && time < end);
        let keys = [&[start][..], &keys, &[end]].concat();
        let mut times = times_around_keys(&keys);
        check_size(clip, times.len(), bones)?;
        for curve in clip.tracks.values().filter_map(|tracks| tracks.rotation.as_ref()) {
            times.extend(fast_rotations(curve).filter(|&time| start < time && time < end));
        }
        times.extend(poles::times(clip, rig, tolerance).into_iter().filter(|&time| start < time && time < end));
        times.sort_by(f64::total_cmp);

        let length = round(clip.duration, TIME_DECIMALS);
        let mut jumps = clip.jump_times().into_iter().filter(|&time| time > start + 2.0 * JUMP_LEAD).peekable();
        let mut list: Vec<SampleTime> = Vec::with_capacity(times.len());
        let (mut next_key, mut quiet_until) = (0, f64::MIN);
        for time in times {
            while let Some(jump) = jumps.next_if(|&jump| jump <= time + 2.0 * JUMP_LEAD) {
                push_jump(&mut list, jump, round(jump - start, TIME_DECIMALS).min(length), jump <= quiet_until);
                quiet_until = jump + 2.0 * JUMP_LEAD;
            }
            let is_key = keys.get(next_key).is_some_and(|&key| key <= time);
            next_key += usize::from(is_key);
            if time <= quiet_until {
                continue;
            }
            let sample = SampleTime { time, clock: time - start, before_jump: false };
            // Keys that were stored as 32-bit floats lie a hair beside the grid. The key stands for both.
            match list.last_mut() {
                Some(last) if time - last.time > 1e-6 + 1.5e-7 * time.abs() => list.push(sample),
                Some(last) if is_key && last.clock > 0.0 => *last = sample,
                Some(_) => {}
                None => list.push(sample),
            }
        }
        check_size(clip, list.len(), bones)?;
        Ok(Self { list, length })
    }
}

/// Jumps that follow each other within the lead of a jump are one.
fn push_jump(list: &mut Vec<SampleTime>, time: f64, clock: f64, joins_last: bool) {
    match list.last_mut() {
        Some(last) if joins_last => last.time = time,
        _ => list.extend([
            SampleTime { time, clock: clock - INSTANT, before_jump: true },
            SampleTime { time, clock, before_jump: false },
        ]),
    }
}

/// Times between the keys of a curve that rotates too far for the 60 Hz grid and the midpoints.
fn fast_rotations(curve: &Curve<DQuat>) -> impl Iterator<Item = f64> + '_ {
    let moves = curve.interpolation != animc_core::Interpolation::Step;
    curve.times.windows(2).zip(curve.values.windows(2)).flat_map(move |(times, values)| {
        let (from, span) = (times[0], times[1] - times[0]);
        let is_far = moves && values[0].dot(values[1]).abs() < 1.0 - MAX_ANGLE * MAX_ANGLE / 2.0;
        // A power of two, so that the bones of a clip share their times.
        let needed = if is_far { (angle_between(values[0], values[1]) / MAX_ANGLE).ceil() as u32 } else { 0 };
        let parts = if f64::from(needed) > span * 60.0 && span > 1e-3 { needed.next_power_of_two() } else { 0 };
        (1..parts).map(move |part| from + span * f64::from(part) / f64::from(parts))
    })
}

fn check_size(clip: &Clip, samples: usize, bones: usize) -> Result<()> {
    if samples <= MAX_SAMPLES && samples * bones <= MAX_POSES {
        return Ok(());
    }
    let message = format!(
        "clip {:?} is too long for a Bedrock animation: {:.0} s give {samples} poses of {bones} bones to check",
        clip.name, clip.duration
    );
    Err(Diagnostic::new(message).with_code("limit").with_cure("split it into shorter clips, or leave it out by --clip"))
}
