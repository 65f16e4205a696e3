//! Curves as glTF can hold them: at strictly rising 32-bit times from 0, and so without jumps.

use animc_core::{Curve, Interpolation, JUMP_LEAD, KeyValue, Tangents};
use glam::{DQuat, DVec3};
use gltf::json::animation::Interpolation as Kind;

/// How long a jump takes: too short to be seen, and longer than the [`JUMP_LEAD`] by which players round.
const JUMP_SECONDS: f64 = 5e-5;

/// A value that a sampler can hold.
pub(super) trait Stored: KeyValue {
    const ZERO: Self;

    /// As 32 bits hold it.
    fn narrowed(self) -> Self;

    /// The weighted sum that a spline makes, before any normalising.
    fn sum(terms: [(Self, f64); 4]) -> Self {
        Self::combine(terms)
    }

    /// As the value of a key.
    fn as_key(self) -> Self {
        self
    }
}

impl Stored for DVec3 {
    const ZERO: Self = Self::ZERO;

    fn narrowed(self) -> Self {
        self.as_vec3().as_dvec3()
    }
}

impl Stored for DQuat {
    const ZERO: Self = Self::from_xyzw(0.0, 0.0, 0.0, 0.0);

    fn narrowed(self) -> Self {
        self.as_quat().as_dquat()
    }

    fn sum(terms: [(Self, f64); 4]) -> Self {
        terms.iter().map(|&(value, weight)| value * weight).sum()
    }

    /// Normalising would bend a spline, so it waits until Khronos' validator would object.
    fn as_key(self) -> Self {
        if (self.length() - 1.0).abs() < 0.005 { self } else { Self::combine([(self, 0.25); 4]) }
    }
}

impl Stored for f64 {
    const ZERO: Self = 0.0;

    fn narrowed(self) -> Self {
        f64::from(self as f32)
    }
}

impl Stored for bool {
    const ZERO: Self = false;

    fn narrowed(self) -> Self {
        self
    }
}

/// The content of a sampler.
pub(super) struct Keys<T> {
    pub times: Vec<f32>,
    values: Vec<T>,
    /// Empty unless the kind is a spline.
    tangents: Vec<Tangents<T>>,
    pub kind: Kind,
    /// The keys that were moved back from the moment of the next.
    pub jumps: Vec<usize>,
    /// The keys that were added before those, so that moving them does not hurry the whole segment.
    pub approaches: Vec<usize>,
}

fn round_down(time: f64) -> f32 {
    let nearest = time as f32;
    if f64::from(nearest) > time { nearest.next_down() } else { nearest }
}

/// Whether a curve of straight segments is flat between its jumps.
fn only_holds_and_jumps<T: KeyValue>(curve: &Curve<T>) -> bool {
    let flat = |key: usize| curve.times[key - 1] == curve.times[key] || curve.values[key - 1] == curve.values[key];
    curve.jump_times().next().is_some() && (1..curve.times.len()).all(flat)
}

/// The value at `time` on the way to key `next`, and the slope there if the curve is a spline.
fn on_segment<T: Stored>(curve: &Curve<T>, next: usize, time: f64) -> (T, T) {
    let Interpolation::Cubic(tangents) = &curve.interpolation else {
        return (curve.value_towards(next, time), T::ZERO);
    };
    let span = curve.times[next] - curve.times[next - 1];
    let u = (time - curve.times[next - 1]) / span;
    let v = 1.0 - u;
    let parts = [curve.values[next - 1], tangents[next - 1].leave, curve.values[next], tangents[next].arrive];
    let sum = |weights: [f64; 4]| T::sum(std::array::from_fn(|part| (parts[part], weights[part])));
    let value = sum([v * v * (1.0 + 2.0 * u), v * v * u * span, u * u * (3.0 - 2.0 * u), -u * u * v * span]);
    (value.as_key(), sum([-6.0 * u * v / span, v * (v - 2.0 * u), 6.0 * u * v / span, u * (u - 2.0 * v)]))
}

impl<T: Stored> Keys<T> {
    /// The keys of `curve`, `shift` seconds later. `span` adds keys that hold its ends out to these times.
    pub fn new(curve: &Curve<T>, shift: f64, span: [Option<f64>; 2]) -> Self {
        let zero = T::ZERO;
        let (kind, slopes) = match &curve.interpolation {
            Interpolation::Cubic(slopes) if slopes.len() > 1 => (Kind::CubicSpline, &slopes[..]),
            Interpolation::Step => (Kind::Step, &[][..]),
            _ if only_holds_and_jumps(curve) => (Kind::Step, &[][..]),
            _ => (Kind::Linear, &[][..]),
        };
        let mut keys = Self {
            times: Vec::new(),
            values: Vec::new(),
            tangents: Vec::new(),
            kind,
            jumps: Vec::new(),
            approaches: Vec::new(),
        };
        let (times, values, last) = (&curve.times, &curve.values, curve.times.len() - 1);
        let flat = Tangents { arrive: zero, leave: zero };
        if let Some(start) = span[0] {
            keys.push((start + shift) as f32, values[0], flat);
        }
        for key in 0..=last {
            let time = times[key] + shift;
            let mut slope = slopes.get(key).copied().unwrap_or(flat);
            slope.arrive = if key == 0 && span[0].is_some() { zero } else { slope.arrive };
            slope.leave = if key == last && span[1].is_some() { zero } else { slope.leave };
            if times.get(key + 1) == Some(&times[key]) {
                // A step needs the value before its jump only where no earlier key holds it.
                if time > 0.0 && (kind != Kind::Step || keys.times.is_empty()) {
                    let earlier = keys.times.last().map_or(0.0, |&earlier| f64::from(earlier));
                    let before = (time - JUMP_SECONDS).max((earlier + time) / 2.0) as f32;
                    let before = before.min(round_down(time).next_down()).max(0.0);
                    let approach = ((time - 2.0 * JUMP_SECONDS) as f32).min(before.next_down());
                    let moves = key > 0 && (kind == Kind::CubicSpline || values[key - 1] != values[key]);
                    if moves && f64::from(approach) > earlier {
                        let (value, rate) = on_segment(curve, key, f64::from(approach) - shift);
                        keys.approaches.push(keys.times.len());
                        keys.push(approach, value, Tangents { arrive: rate, leave: rate });
                    }
                    keys.jumps.push(keys.times.len());
                    keys.push(before, values[key], slope);
                }
                continue;
            }
            // A player that samples at the very time of a change must find it done.
            let lands = match kind {
                Kind::Step => key > 0 && f64::from(time as f32) - time > JUMP_LEAD / 2.0,
                _ => key > 0 && times[key - 1] == times[key],
            };
            keys.push(if lands { round_down(time) } else { time as f32 }, values[key], slope);
        }
        if let Some(end) = span[1] {
            keys.push((end + shift) as f32, values[last], flat);
        }
        if keys.times.len() == 1 && kind == Kind::CubicSpline {
            keys.kind = Kind::Step;
        }
        keys
    }

    fn push(&mut self, time: f32, value: T, slope: Tangents<T>) {
        self.times.push(self.times.last().map_or(time, |last| time.max(last.next_up())));
        self.values.push(value);
        self.tangents.extend((self.kind == Kind::CubicSpline).then_some(slope));
    }

    /// What another program plays, which knows nothing of jumps.
    pub fn played(&self) -> Curve<T> {
        let narrowed =
            |slope: &Tangents<T>| Tangents { arrive: slope.arrive.narrowed(), leave: slope.leave.narrowed() };
        let interpolation = match self.kind {
            Kind::Step => Interpolation::Step,
            Kind::Linear => Interpolation::Linear,
            Kind::CubicSpline => Interpolation::Cubic(self.tangents.iter().map(narrowed).collect()),
        };
        let times = self.times.iter().copied().map(f64::from).collect();
        Curve { times, values: self.values.iter().copied().map(T::narrowed).collect(), interpolation }
    }

    /// The output, in glTF's order.
    pub fn rows(&self) -> Vec<T> {
        if self.kind != Kind::CubicSpline {
            return self.values.clone();
        }
        self.values.iter().zip(&self.tangents).flat_map(|(&value, slope)| [slope.arrive, value, slope.leave]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(times: &[f64], values: &[f64]) -> Keys<f64> {
        Keys::new(&Curve::linear(times.to_vec(), values.to_vec()), 0.0, [None; 2])
    }

    #[test]
    fn a_jump_is_done_by_its_time() {
        // The nearest f32 to 0.1 lies above it.
        let keys = keys(&[0.0, 0.1, 0.1, 1.0], &[0.0, 1.0, 5.0, 6.0]);
        assert_eq!(keys.times, [0.0, 0.0999, 0.09995, 0.1_f32.next_down(), 1.0]);
        assert_eq!((keys.kind, &keys.approaches[..], &keys.jumps[..]), (Kind::Linear, &[1][..], &[2][..]));
        assert!((keys.played().sample(0.05) - 0.5).abs() < 1e-7);
    }

    #[test]
    fn holds_and_jumps_are_steps() {
        let keys = keys(&[0.0, 1.0, 1.0, 2.0], &[3.0, 3.0, 5.0, 5.0]);
        assert_eq!((keys.kind, keys.rows(), keys.times), (Kind::Step, vec![3.0, 5.0, 5.0], vec![0.0, 1.0, 2.0]));
    }

    #[test]
    fn times_rise_from_zero_however_close_or_late_they_are() {
        let keys = keys(&[0.0, 0.0, 1.0, 1.0 + 1e-9, 2e4, 2e4], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(keys.times, [0.0, 1.0, 1_f32.next_up(), 2e4_f32.next_down().next_down(), 2e4_f32.next_down(), 2e4]);
        assert_eq!(Vec::from_iter(keys.rows().into_iter().map(f64::round)), [1.0, 2.0, 3.0, 4.0, 4.0, 5.0]);
    }
}
