//! Filters for values that are sampled at uneven times.

use std::ops::{Add, Mul, Range};

pub(super) trait Value: Copy + Default + Add<Output = Self> + Mul<f64, Output = Self> {}

impl<T: Copy + Default + Add<Output = T> + Mul<f64, Output = T>> Value for T {}

/// The stretches in which a flag is set.
pub(super) fn runs(flags: &[bool]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..flags.len()).filter(|&index| flags[index]) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

/// The samples from `reach` seconds before one to as long after it.
pub(super) fn window(times: &[f64], index: usize, reach: f64) -> [usize; 2] {
    let first = times.partition_point(|&time| time <= times[index] - reach + 1e-4).saturating_sub(1);
    let last = times.partition_point(|&time| time < times[index] + reach - 1e-4);
    [first.min(index), last.clamp(index, times.len() - 1)]
}

/// An exponential low-pass filter with the time constant `seconds`, run both ways so that it has no lag.
pub(super) fn smooth<T: Value>(times: &[f64], values: &[T], seconds: f64) -> Vec<T> {
    let mut values = values.to_vec();
    let forward = (1..times.len()).map(|index| (index - 1, index));
    for (from, to) in forward.clone().chain(forward.rev().map(|(from, to)| (to, from))) {
        let kept = libm::exp(-(times[to] - times[from]).abs() / seconds);
        values[to] = values[from] * kept + values[to] * (1.0 - kept);
    }
    values
}

/// Fills each gap: the known value on either side eases out within `seconds`, or with none, across the whole gap.
pub(super) fn fill<T: Value>(times: &[f64], known: &[Option<T>], seconds: Option<f64>) -> Vec<T> {
    let mut values: Vec<T> = known.iter().map(|value| value.unwrap_or_default()).collect();
    for gap in runs(&Vec::from_iter(known.iter().map(Option::is_none))) {
        let sides = [gap.start.checked_sub(1), Some(gap.end).filter(|&end| end < times.len())];
        let length = sides[0].zip(sides[1]).map_or(f64::INFINITY, |(before, after)| times[after] - times[before]);
        for index in gap {
            for side in sides.into_iter().flatten() {
                let left = 1.0 - (times[index] - times[side]).abs() / length.min(seconds.unwrap_or(length)).max(1e-9);
                let left = left.max(0.0);
                let weight = if seconds.is_some() { left * left * (3.0 - 2.0 * left) } else { left };
                values[index] = values[index] + values[side] * weight;
            }
        }
    }
    values
}

/// Tilts the values until the last is the first.
pub(super) fn close_loop<T: Value>(times: &[f64], values: &mut [T]) {
    let last = times.len() - 1;
    let gap = values[last] + values[0] * -1.0;
    for (value, time) in values.iter_mut().zip(times).filter(|_| times[last] > times[0]) {
        *value = *value + gap * (0.5 - (time - times[0]) / (times[last] - times[0]));
    }
}
