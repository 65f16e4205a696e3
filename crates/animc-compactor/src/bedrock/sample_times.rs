//! The times at which a clip is fitted.
//!
//! A *candidate* is a time at which a channel may have a key. A *gap* lies between two neighbouring candidates. The
//! *samples* are the candidates and the middle of each gap, so candidate `k` is sample `2k`.

use animc_core::{Clip, Diagnostic, Result};

use super::keys::round;

/// Samples in one clip, and samples times bones. Both keep a fit within a few gigabytes.
const MAX_SAMPLES: usize = 1_000_000;
const MAX_POSES: usize = 12_000_000;
/// How long before a jump its near side is played.
const INSTANT: f64 = 1e-9;
/// Candidates are at least this many seconds apart, but for the two sides of a jump.
pub const SHORTEST_GAP: f64 = 2e-8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleTime {
    /// On the source's clock.
    pub time: f64,
    /// On the animation's clock.
    pub clock: f64,
    /// Whether it is the near side of a jump, whose far side is the next candidate.
    pub before_jump: bool,
}

impl SampleTime {
    /// The sample `fraction` of the way through the gap to `next`. Inside a jump, that is its near side.
    pub fn towards(self, next: Self, fraction: f64) -> Self {
        if self.before_jump {
            return self;
        }
        let time = self.time + (next.time - self.time) * fraction;
        Self { time, clock: self.clock + (next.clock - self.clock) * fraction, before_jump: false }
    }
}

/// The samples of a clip. There is at least one.
pub struct SampleTimes {
    pub all: Vec<SampleTime>,
    /// The clip's duration as it is written.
    pub length: f64,
}

impl SampleTimes {
    pub fn candidate(&self, index: usize) -> &SampleTime {
        &self.all[2 * index]
    }

    /// About how long the longer of the gaps around a time of the source is.
    pub fn gap_at(&self, time: f64) -> f64 {
        let next = self.all.partition_point(|sample| sample.time < time);
        let around = &self.all[next.saturating_sub(1)..self.all.len().min(next + 2)];
        2.0 * around.windows(2).map(|pair| pair[1].time - pair[0].time).fold(0.0, f64::max)
    }

    pub fn candidate_count(&self) -> usize {
        self.all.len().div_ceil(2)
    }
}

/// The first candidates: the source's keys, both sides of each jump, and more where those are fewer than `rate` a
/// second. The times of jumps have `decimals` places.
pub fn first_candidates(clip: &Clip, rate: f64, decimals: i32) -> Vec<SampleTime> {
    let (start, end) = (clip.start, clip.end());
    let length = round(clip.duration, decimals);
    // Times this near to a jump cannot be told from it once it is rounded, so they are part of it.
    let window = 2.0 / f64::from(10_i32.pow(decimals as u32));
    let mut keys = clip.key_times();
    keys.retain(|&time| start < time && time < end - SHORTEST_GAP);
    keys.push(end);

    let mut list = vec![SampleTime { time: start, clock: 0.0, before_jump: false }];
    let push = |list: &mut Vec<SampleTime>, next: SampleTime| {
        let last = list[list.len() - 1];
        let parts = ((next.time - last.time) * rate - 0.3).ceil();
        list.extend((1..parts as u32).map(|part| last.towards(next, f64::from(part) / parts)));
        list.push(next);
    };
    let mut jumps = clip.jump_times().into_iter().filter(|&time| time > start).peekable();
    let mut last_jump = start;
    for time in keys {
        while let Some(jump) = jumps.next_if(|&jump| jump <= time + window) {
            let last = list.len() - 1;
            if jump <= list[last].time + window {
                list[last].time = jump;
            } else {
                let clock = round(jump - start, decimals).min(length);
                push(&mut list, SampleTime { time: jump, clock: clock - INSTANT, before_jump: true });
                list.push(SampleTime { time: jump, clock, before_jump: false });
            }
            last_jump = jump;
        }
        let least_gap = if last_jump > start && list[list.len() - 1].time == last_jump { window } else { SHORTEST_GAP };
        if time > list[list.len() - 1].time + least_gap {
            push(&mut list, SampleTime { time, clock: time - start, before_jump: false });
        }
    }
    list
}

/// # Errors
/// If so many samples of so many bones would take too much memory.
pub fn check_size(clip: &Clip, samples: usize, bones: usize) -> Result<()> {
    if samples <= MAX_SAMPLES && samples * bones <= MAX_POSES {
        return Ok(());
    }
    let message = format!(
        "clip {:?} is too long for a Bedrock animation: {:.0} s give {samples} poses of {bones} bones to check",
        clip.name, clip.duration
    );
    Err(Diagnostic::new(message).with_code("limit").with_cure("split it into shorter clips, or leave it out by --clip"))
}
