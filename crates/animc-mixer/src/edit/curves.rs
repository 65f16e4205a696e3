//! Edits of one curve, whatever it holds.

use animc_core::glam::{DQuat, DVec3};
use animc_core::{Curve, Interpolation, JUMP_LEAD, KeyValue, Tangents, angle_between};

/// How far a line may stray from the spline that it replaces, in metres or radians.
const FLAT_ENOUGH: f64 = 1e-5;
const MAX_HALVINGS: u8 = 8;

/// What the edits need of a value beyond [`KeyValue`].
pub(super) trait Editable: KeyValue {
    fn gap(self, other: Self) -> f64;
    /// A tangent, multiplied.
    fn times(self, factor: f64) -> Self;
    /// This value, changed by `part` of what takes `from` to `to`.
    fn shifted(self, from: Self, to: Self, part: f64) -> Self;
}

impl Editable for f64 {
    fn gap(self, other: Self) -> f64 {
        (self - other).abs()
    }

    fn times(self, factor: f64) -> Self {
        self * factor
    }

    fn shifted(self, from: Self, to: Self, part: f64) -> Self {
        self + (to - from) * part
    }
}

impl Editable for DVec3 {
    fn gap(self, other: Self) -> f64 {
        self.distance(other)
    }

    fn times(self, factor: f64) -> Self {
        self * factor
    }

    fn shifted(self, from: Self, to: Self, part: f64) -> Self {
        self + (to - from) * part
    }
}

impl Editable for DQuat {
    fn gap(self, other: Self) -> f64 {
        angle_between(self, other)
    }

    fn times(self, factor: f64) -> Self {
        self * factor
    }

    fn shifted(self, from: Self, to: Self, part: f64) -> Self {
        animc_core::slerp(Self::IDENTITY, to * from.conjugate(), part) * self
    }
}

impl Editable for bool {
    fn gap(self, other: Self) -> f64 {
        f64::from(self != other)
    }

    fn times(self, _: f64) -> Self {
        self
    }

    fn shifted(self, _: Self, _: Self, _: f64) -> Self {
        self
    }
}

/// The edits, behind one type for all of a clip's curves.
pub(super) trait AnyCurve {
    /// Keeps the motion from `from` to `to`, with a key on each.
    fn cut(&mut self, from: f64, to: f64);
    /// Moves each key from `time` to `offset + time * factor`.
    fn retime(&mut self, offset: f64, factor: f64);
    /// Bends the motion from `from` on, so that at `end` it arrives at its value at `start`.
    fn close(&mut self, start: f64, from: f64, end: f64);
}

impl<T: Editable> AnyCurve for Curve<T> {
    fn cut(&mut self, from: f64, to: f64) {
        flatten(self);
        let inside = |time: f64| from + JUMP_LEAD < time && time < to - JUMP_LEAD;
        let kept = self.times.iter().copied().zip(self.values.iter().copied()).filter(|key| inside(key.0));
        let last = (from < to).then(|| (to, self.sample_before(to)));
        (self.times, self.values) = [(from, self.sample(from))].into_iter().chain(kept).chain(last).unzip();
    }

    fn retime(&mut self, offset: f64, factor: f64) {
        self.times.iter_mut().for_each(|time| *time = offset + *time * factor);
        if let Interpolation::Cubic(tangents) = &mut self.interpolation {
            for key in tangents.iter_mut() {
                let (arrive, leave) = if factor < 0.0 { (key.leave, key.arrive) } else { (key.arrive, key.leave) };
                *key = Tangents { arrive: arrive.times(factor.recip()), leave: leave.times(factor.recip()) };
            }
        }
        if factor < 0.0 {
            self.times.reverse();
            self.values.reverse();
            match &mut self.interpolation {
                Interpolation::Cubic(tangents) => tangents.reverse(),
                // Each held value now belongs to the key at the other end of its segment.
                Interpolation::Step => {
                    let first = self.values[self.values.len() - 1];
                    self.values.remove(0);
                    self.values.push(first);
                }
                Interpolation::Linear => {}
            }
        }
    }

    fn close(&mut self, start: f64, from: f64, end: f64) {
        let (first, last) = (self.sample(start), self.sample_before(end));
        if first.gap(last) < 1e-12 || matches!(self.interpolation, Interpolation::Step) {
            return;
        }
        self.cut(start, end);
        let next = self.times.partition_point(|&time| time < from);
        if self.times[next] > from {
            self.values.insert(next, self.sample(from));
            self.times.insert(next, from);
        }
        for (time, value) in self.times.iter().zip(&mut self.values).skip(next) {
            *value = value.shifted(last, first, (time - from) / (end - from));
        }
    }
}

/// Replaces a spline by straight segments, which can be cut anywhere.
fn flatten<T: Editable>(curve: &mut Curve<T>) {
    if !matches!(curve.interpolation, Interpolation::Cubic(_)) {
        return;
    }
    let mut flat = Curve::linear(vec![curve.times[0]], vec![curve.values[0]]);
    for key in 1..curve.times.len() {
        let [from, to] = [key - 1, key].map(|key| (curve.times[key], curve.values[key]));
        follow(curve, from, to, MAX_HALVINGS, &mut flat);
    }
    *curve = flat;
}

fn follow<T: Editable>(spline: &Curve<T>, from: (f64, T), to: (f64, T), halvings: u8, flat: &mut Curve<T>) {
    let time = |part: f64| from.0 + (to.0 - from.0) * part;
    let strays = |part: f64| spline.sample(time(part)).gap(from.1.lerp(to.1, part)) > FLAT_ENOUGH;
    if halvings > 0 && to.0 - from.0 > 8.0 * JUMP_LEAD && [0.25, 0.5, 0.75].into_iter().any(strays) {
        let middle = (time(0.5), spline.sample(time(0.5)));
        follow(spline, from, middle, halvings - 1, flat);
        follow(spline, middle, to, halvings - 1, flat);
    } else {
        flat.times.push(to.0);
        flat.values.push(to.1);
    }
}
