//! Rounds keys to the fewest decimals that do not show.

use glam::DVec3;

use super::cutting_planes::Knot;
use super::keys::{Key, round};
use super::sample_times::SampleTimes;

/// The part of the tolerance that rounding a key's time may cost.
const TIME_SHARE: f64 = 0.004;
/// A key's time is never off by more than this, in seconds, so that it still reads as its frame.
const TIME_SLIP: f64 = 5.1e-5;
const MOST_DECIMALS: i32 = 9;
/// Enough for a whole turn between two keys that are one step of single precision apart.
const MOST_TIME_DECIMALS: i32 = 13;

/// Rounds a value whose unit moves a point by `lever_arm` tolerances, at a cost of at most `share` of the tolerance.
pub fn round_value(value: DVec3, lever_arm: f64, share: f64) -> DVec3 {
    let rounded = |decimals| value.map(|number| round(number, decimals));
    let is_near = |near: &DVec3| near.distance(value) * lever_arm <= share;
    (1..MOST_DECIMALS).map(rounded).find(is_near).unwrap_or_else(|| rounded(MOST_DECIMALS))
}

/// The keys of a line, with `rest` taken off. Knots on the two sides of a jump become one key.
pub fn to_keys(line: &[Knot], samples: &SampleTimes, rest: DVec3, lever_arm: f64, share: f64) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::with_capacity(line.len());
    let jumps = |from: &Knot, to: &Knot| samples.candidate(from.sample).before_jump && to.sample == from.sample + 1;
    for (index, knot) in line.iter().enumerate() {
        let value = round_value(knot.value - rest, lever_arm, share);
        if let Some(key) = keys.last_mut().filter(|_| jumps(&line[index - 1], knot)) {
            key.post = value;
            continue;
        }
        let clock = samples.candidate(knot.sample).clock;
        let neighbours =
            line[index.saturating_sub(1)..(index + 2).min(line.len())].iter().filter(|&other| other != knot);
        // No slip may pass a neighbour, or move a point by more than its share at the speed towards it.
        let slip = neighbours.fold(TIME_SLIP, |slip, other| {
            let gap = (samples.candidate(other.sample).clock - clock).abs();
            slip.min(gap * (TIME_SHARE / (other.value.distance(knot.value) * lever_arm)).min(0.25))
        });
        let time = if samples.candidate(knot.sample).before_jump {
            samples.candidate(knot.sample + 1).clock
        } else {
            let near = (4..MOST_TIME_DECIMALS)
                .map(|decimals| round(clock, decimals))
                .find(|time| (time - clock).abs() <= slip);
            near.unwrap_or(round(clock, MOST_TIME_DECIMALS))
        };
        let is_end = knot.sample + 1 == samples.candidate_count() && index > 0;
        let time =
            if is_end && (samples.length - clock).abs() <= slip { samples.length } else { time.min(samples.length) };
        if keys.last().is_none_or(|last| last.time < time) {
            keys.push(Key::new(time, value));
        }
    }
    keys
}
