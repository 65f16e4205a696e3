//! One animated value over time.

use glam::{DQuat, DVec3};

/// How early a step or a jump takes effect, in seconds, so that the rounding of its time never shows the old value.
pub const JUMP_LEAD: f64 = 1e-5;

/// What a [`Curve`] can hold: `DVec3`, `DQuat`, `f64` or `bool`.
pub trait KeyValue: Copy + PartialEq {
    /// The value `fraction` of the way to `to`.
    fn lerp(self, to: Self, fraction: f64) -> Self;
    /// The weighted sum that a spline makes of four values.
    fn combine(terms: [(Self, f64); 4]) -> Self;
    /// The largest absolute component; NaN if any is.
    fn magnitude(self) -> f64;
}

impl KeyValue for f64 {
    #[inline]
    fn lerp(self, to: Self, fraction: f64) -> Self {
        self + (to - self) * fraction
    }

    fn combine(terms: [(Self, f64); 4]) -> Self {
        terms.iter().map(|(value, weight)| value * weight).sum()
    }

    fn magnitude(self) -> f64 {
        self.abs()
    }
}

impl KeyValue for DVec3 {
    #[inline]
    fn lerp(self, to: Self, fraction: f64) -> Self {
        self + (to - self) * fraction
    }

    fn combine(terms: [(Self, f64); 4]) -> Self {
        terms.iter().map(|&(value, weight)| value * weight).sum()
    }

    fn magnitude(self) -> f64 {
        if self.is_nan() { f64::NAN } else { self.abs().max_element() }
    }
}

impl KeyValue for DQuat {
    #[inline]
    fn lerp(self, to: Self, fraction: f64) -> Self {
        crate::slerp(self, to, fraction)
    }

    fn combine(terms: [(Self, f64); 4]) -> Self {
        let sum: DQuat = terms.iter().map(|&(value, weight)| value * weight).sum();
        // A spline between opposite quaternions passes through zero.
        if sum.length_squared() > 1e-24 { sum.normalize() } else { terms[0].0 }
    }

    fn magnitude(self) -> f64 {
        if self.is_nan() { f64::NAN } else { self.xyz().abs().max_element().max(self.w.abs()) }
    }
}

impl KeyValue for bool {
    fn lerp(self, _: Self, _: f64) -> Self {
        self
    }

    fn combine(terms: [(Self, f64); 4]) -> Self {
        terms[0].0
    }

    fn magnitude(self) -> f64 {
        0.0
    }
}

/// The slopes of a spline at one key, per second, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tangents<T> {
    /// The slope with which the curve reaches the key.
    pub arrive: T,
    /// The slope with which it goes on.
    pub leave: T,
}

/// How a curve gets from one key to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Interpolation<T> {
    /// Each value holds until the next key.
    Step,
    /// Straight lines; the shortest arc for rotations.
    Linear,
    /// A Hermite spline, with tangents for each key.
    Cubic(Vec<Tangents<T>>),
}

/// Keys in rising time. Two keys at one time are a **jump**: the curve arrives at the first and goes on from the
/// second. Outside its keys a curve holds the end value.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// At least one. Never falling, and at most two alike.
    pub times: Vec<f64>,
    /// One for each time.
    pub values: Vec<T>,
    /// The same for every segment; a hold inside a linear curve is a flat segment and a jump.
    pub interpolation: Interpolation<T>,
}

impl<T: KeyValue> Curve<T> {
    /// A curve of straight segments.
    pub fn linear(times: Vec<f64>, values: Vec<T>) -> Self {
        Self { times, values, interpolation: Interpolation::Linear }
    }

    /// A curve that holds each value until the next.
    pub fn step(times: Vec<f64>, values: Vec<T>) -> Self {
        Self { times, values, interpolation: Interpolation::Step }
    }

    /// A curve with a single key.
    pub fn constant(time: f64, value: T) -> Self {
        Self::step(vec![time], vec![value])
    }

    /// The value at `time`; at a jump, the value after it.
    ///
    /// # Panics
    /// If the curve has no key, which a [`crate::Validated`] asset rules out.
    #[inline]
    pub fn sample(&self, time: f64) -> T {
        self.segment_value(self.times.partition_point(|&key| key <= time), time)
    }

    /// The value that the curve arrives with at `time`: [`Self::sample`], but before any jump there.
    pub fn sample_before(&self, time: f64) -> T {
        let next = self.times.partition_point(|&key| key < time - JUMP_LEAD);
        if self.times.get(next).is_some_and(|&key| key <= time + JUMP_LEAD) && self.jumps_at(next) {
            let held = matches!(self.interpolation, Interpolation::Step);
            return self.values[if held { next - 1 } else { next }];
        }
        self.sample(time)
    }

    /// [`Self::sample`] at each of the rising `times`, in one pass over the keys.
    pub fn sample_rising<'a>(&'a self, times: &'a [f64]) -> impl ExactSizeIterator<Item = T> + 'a {
        let mut next = times.first().map_or(0, |&first| self.times.partition_point(|&key| key <= first));
        times.iter().map(move |&time| {
            while self.times.get(next).is_some_and(|&key| key <= time) {
                next += 1;
            }
            self.segment_value(next, time)
        })
    }

    /// The first key after `time`. It is quickest if that is `guess` or the one after it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn next_key(&self, guess: usize, time: f64) -> usize {
        let is_later = |key: usize| self.times.get(key).is_none_or(|&key| key > time);
        if guess == 0 || !is_later(guess - 1) {
            if is_later(guess) {
                return guess;
            } else if is_later(guess + 1) {
                return guess + 1;
            }
        }
        self.times.partition_point(|&key| key <= time)
    }

    /// The times at which the value changes at once.
    pub fn jump_times(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.times.len()).filter(|&key| self.jumps_at(key)).map(|key| self.times[key])
    }

    /// The value, if the curve never leaves it.
    pub fn constant_value(&self) -> Option<T> {
        let first = *self.values.first()?;
        let flat = match &self.interpolation {
            Interpolation::Cubic(tangents) if tangents.len() > 1 => {
                tangents.iter().all(|key| key.arrive.magnitude() == 0.0 && key.leave.magnitude() == 0.0)
            }
            _ => true,
        };
        (flat && self.values.iter().all(|&value| value == first)).then_some(first)
    }

    /// Applies a linear map to values and tangents alike.
    pub fn map_linear(&mut self, map: impl Fn(T) -> T) {
        self.values.iter_mut().for_each(|value| *value = map(*value));
        if let Interpolation::Cubic(tangents) = &mut self.interpolation {
            tangents.iter_mut().for_each(|key| *key = Tangents { arrive: map(key.arrive), leave: map(key.leave) });
        }
    }

    /// Whether a step lands on `key`, or `key` is the first of a jump's two.
    fn jumps_at(&self, key: usize) -> bool {
        match self.interpolation {
            Interpolation::Step => key > 0 && self.values[key] != self.values[key - 1],
            _ => self.times.get(key + 1) == Some(&self.times[key]) && self.values[key] != self.values[key + 1],
        }
    }

    /// `next` is the first key after `time`.
    #[inline]
    fn segment_value(&self, next: usize, time: f64) -> T {
        let Some(&end) = self.times.get(next) else { return self.values[next - 1] };
        if end <= time + JUMP_LEAD {
            let reached = next + self.times[next..].partition_point(|&key| key <= time + JUMP_LEAD) - 1;
            if matches!(self.interpolation, Interpolation::Step) || self.times.get(next + 1) == Some(&end) {
                return self.values[reached];
            }
        }
        self.value_towards(next, time)
    }

    /// The value at `time` on the way to key `next`, with no [`JUMP_LEAD`].
    #[doc(hidden)]
    #[inline]
    pub fn value_towards(&self, next: usize, time: f64) -> T {
        let Some(&end) = self.times.get(next) else { return self.values[next - 1] };
        let Some(key) = next.checked_sub(1) else { return self.values[0] };
        let (span, elapsed) = (end - self.times[key], time - self.times[key]);
        let (from, to) = (self.values[key], self.values[next]);
        match &self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if elapsed == 0.0 || from == to => from,
            Interpolation::Linear => from.lerp(to, elapsed / span),
            Interpolation::Cubic(tangents) => {
                let (u, v) = (elapsed / span, 1.0 - elapsed / span);
                T::combine([
                    (from, v * v * (1.0 + 2.0 * u)),
                    (tangents[key].leave, v * v * u * span),
                    (to, u * u * (3.0 - 2.0 * u)),
                    (tangents[next].arrive, -u * u * v * span),
                ])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_has_two_sides_and_lands_a_little_early() {
        let curve = Curve::linear(vec![0.0, 1.0, 1.0, 2.0], vec![0.0, 1.0, 5.0, 7.0]);
        let times = [-1.0, 0.5, 1.0 - JUMP_LEAD / 2.0, 1.0, 1.5, 9.0];
        assert_eq!(times.map(|time| curve.sample(time)), [0.0, 0.5, 5.0, 5.0, 6.0, 7.0]);
        assert!(curve.sample_rising(&times).eq(times.map(|time| curve.sample(time))));
        assert_eq!(curve.sample_before(1.0), 1.0);
        assert_eq!(curve.jump_times().collect::<Vec<_>>(), [1.0]);
    }

    #[test]
    fn a_step_jumps_only_where_its_value_changes() {
        let curve = Curve::step(vec![0.0, 1.0, 2.0], vec![3.0, 3.0, 4.0]);
        assert_eq!([curve.sample(1.9), curve.sample_before(2.0), curve.sample(2.0)], [3.0, 3.0, 4.0]);
        assert_eq!(curve.jump_times().collect::<Vec<_>>(), [2.0]);
    }

    #[test]
    fn a_spline_follows_its_tangents() {
        // x = t^3 on 0..2.
        let tangents = vec![Tangents { arrive: 0.0, leave: 0.0 }, Tangents { arrive: 12.0, leave: 0.0 }];
        let curve =
            Curve { times: vec![0.0, 2.0], values: vec![0.0, 8.0], interpolation: Interpolation::Cubic(tangents) };
        assert_eq!(curve.sample(0.5), 0.125);
        assert_eq!(curve.constant_value(), None);
    }
}
