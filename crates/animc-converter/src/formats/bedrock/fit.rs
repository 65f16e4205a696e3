//! Piecewise-linear fitting: adaptive subdivision samples a function of time, and decimation drops needless samples.

use std::sync::atomic::{AtomicUsize, Ordering};

use animc_core::limits::MAX_KEYS;
use animc_core::{Curve, Diagnostic, KeyValue, Result};

/// What is still apart over so short a time is a jump. It is longer than `JUMP_LEAD`, so that both sides stay exact.
const INSTANT: f64 = 5e-5;
/// The most samples that one segment of a thinned curve replaces, unless they are all alike.
const LONGEST_RUN: usize = 32;

/// The most samples between two keys or frames. The [`Budget`] is charged only once they are made.
const MAX_SPAN_SAMPLES: usize = 500_000;

/// Where a span is tried beside its middle. An S-shaped curve passes through the middle, and a staircase may pass
/// through the quarters too, but not through the golden section.
const PROBES: [f64; 3] = [0.25, 0.75, 0.381_966_011];

/// How many more samples one input may take.
pub(super) struct Budget(AtomicUsize);

impl Budget {
    pub fn new() -> Self {
        Self(AtomicUsize::new(MAX_KEYS / 2))
    }

    pub fn spend(&self, samples: usize) -> Result<()> {
        let left = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(samples));
        left.map(drop).map_err(|_| {
            let message = format!("baking takes more than the limit of {} keys", MAX_KEYS / 2);
            Diagnostic::new(message).with_code("limit").with_cure("shorten or slow the animations, or split the file")
        })
    }
}

/// A time and the value at it.
pub(super) type Sample<T> = (f64, T);

/// Halves a span until each part is straight.
pub(super) struct Refiner<'a, T> {
    pub sample: &'a dyn Fn(f64) -> Result<T>,
    /// Whether the last value lies that fraction of the way from the first to the second.
    pub lies_between: &'a dyn Fn(&T, &T, f64, &T) -> bool,
    /// Whether the [`PROBES`] are tried as well as the middle.
    pub thorough: bool,
}

impl<T: Clone> Refiner<'_, T> {
    /// Adds samples after the last of `out`, up to and including `end`.
    pub fn extend(&self, out: &mut Vec<Sample<T>>, end: Sample<T>) -> Result<()> {
        let mut waiting = vec![end];
        let most = out.len() + MAX_SPAN_SAMPLES;
        while let Some((start, end)) = out.last().zip(waiting.last()) {
            if out.len() > most {
                let message =
                    format!("the way between two keys takes more than the limit of {MAX_SPAN_SAMPLES} samples");
                return Err(Diagnostic::new(message).with_code("limit").with_cure("make that motion smaller"));
            }
            let at = |fraction: f64| start.0 + (end.0 - start.0) * fraction;
            let holds = |fraction: f64, value: &T| (self.lies_between)(&start.1, &end.1, fraction, value);
            let middle = (self.sample)(at(0.5))?;
            let mut is_straight = holds(0.5, &middle);
            for probe in PROBES {
                is_straight = is_straight && (!self.thorough || holds(probe, &(self.sample)(at(probe))?));
            }
            if !is_straight && end.0 - start.0 > INSTANT {
                waiting.push((at(0.5), middle));
                continue;
            }
            if !is_straight {
                out.push((end.0, start.1.clone()));
            }
            out.extend(waiting.pop());
        }
        Ok(())
    }
}

/// A linear curve through `samples`, without those that their neighbours account for.
pub(super) fn decimate<T: KeyValue>(samples: &[Sample<T>], lies_between: impl Fn(&T, &T, f64, &T) -> bool) -> Curve<T> {
    let spans = |from: usize, to: usize| {
        let ((start, first), (end, last)) = (&samples[from], &samples[to]);
        let inner = &samples[from + 1..to];
        end > start
            && inner.iter().all(|(time, value)| lies_between(first, last, (time - start) / (end - start), value))
    };
    let (mut kept, mut from): (Vec<Sample<T>>, _) = (samples.first().copied().into_iter().collect(), 0);
    while from + 1 < samples.len() {
        let alike = samples[from + 1..].iter().take_while(|(_, value)| *value == samples[from].1).count();
        let mut to = from + alike.max(1);
        while to + 1 < samples.len() && to - from < LONGEST_RUN && spans(from, to + 1) {
            to += 1;
        }
        if kept.len() >= 2 && kept[kept.len() - 2].0 == samples[to].0 {
            kept.pop();
        }
        if kept.last() != Some(&samples[to]) {
            kept.push(samples[to]);
        }
        from = to;
    }
    let (times, values) = kept.into_iter().unzip();
    Curve::linear(times, values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(function: fn(f64) -> f64) -> Curve<f64> {
        let lies_between = |a: &f64, b: &f64, fraction: f64, value: &f64| (a.lerp(*b, fraction) - value).abs() < 1e-4;
        let refiner = Refiner { sample: &|time| Ok(function(time)), lies_between: &lies_between, thorough: true };
        let mut samples = vec![(0.0, function(0.0))];
        refiner.extend(&mut samples, (2.0, function(2.0))).unwrap();
        decimate(&samples, lies_between)
    }

    #[test]
    fn an_s_curve_is_followed() {
        let curve = fitted(|time| (time - 1.0).powi(3));
        assert!(
            (0..200)
                .map(|step| f64::from(step) / 100.0)
                .all(|time| (curve.sample(time) - (time - 1.0).powi(3)).abs() < 3e-4)
        );
    }

    #[test]
    fn a_step_becomes_a_jump_on_the_right_side_of_its_time() {
        let (after, from) = (fitted(|time| f64::from(time > 1.0)), fitted(|time| f64::from(time >= 1.0)));
        assert_eq!((after.times.len(), after.sample(1.0), after.sample(1.0001)), (4, 0.0, 1.0));
        assert_eq!((from.times, from.values), (vec![0.0, 1.0, 1.0, 2.0], vec![0.0, 0.0, 1.0, 1.0]));
    }
}
