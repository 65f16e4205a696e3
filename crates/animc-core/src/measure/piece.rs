//! What one curve does on an interval that holds none of its keys: its values, and bounds on its derivatives.

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::lanes::{Affines, Lanes, Vectors, rotation_axes, splat};
use super::taylor::Majorant;
use crate::{Curve, Interpolation, KeyValue};

/// A curve on an interval, as a function of the fraction of the interval that has passed.
pub enum Piece<T> {
    Constant(T),
    /// From `start` to `start + length` of the way between two keys.
    Line {
        from: T,
        to: T,
        start: f64,
        length: f64,
    },
    /// By rising power.
    Cubic([DVec4; 4]),
}

impl<T: KeyValue> Piece<T> {
    #[inline(always)]
    pub fn is_linear(&self) -> bool {
        !matches!(self, Self::Cubic(_))
    }

    /// `next` is a guess at the first key after the interval, and is put right.
    #[inline(always)]
    pub fn of(curve: &Curve<T>, next: &mut usize, [begin, end]: [f64; 2], widen: impl Fn(T) -> DVec4) -> Self {
        *next = curve.next_key(*next, (begin + end) * 0.5);
        let key = next.saturating_sub(1);
        let from = curve.values[key];
        let Some(&to) = curve.values.get(key + 1).filter(|_| *next > 0) else { return Self::Constant(from) };
        let span = curve.times[key + 1] - curve.times[key];
        match &curve.interpolation {
            Interpolation::Step => Self::Constant(from),
            Interpolation::Linear if from == to => Self::Constant(from),
            Interpolation::Linear => {
                let per_span = span.recip();
                Self::Line { from, to, start: (begin - curve.times[key]) * per_span, length: (end - begin) * per_span }
            }
            Interpolation::Cubic(tangents) => {
                let rise = widen(to) - widen(from);
                let leave = widen(tangents[key].leave) * span;
                let cube = leave + widen(tangents[key + 1].arrive) * span - 2.0 * rise;
                let square = rise - leave - cube;
                let start = (begin - curve.times[key]) / span;
                let length = (end - begin) / span;
                Self::Cubic([
                    widen(from) + (leave + (square + cube * start) * start) * start,
                    (leave + (2.0 * square + 3.0 * cube * start) * start) * length,
                    (square + 3.0 * cube * start) * (length * length),
                    cube * (length * length * length),
                ])
            }
        }
    }
}

#[inline(always)]
fn cubic_at([a, b, c, d]: &[DVec4; 4], axis: usize, at: Lanes) -> Lanes {
    ((at * d[axis] + c[axis]) * at + b[axis]) * at + a[axis]
}

impl Piece<DVec3> {
    /// The values at two fractions of the interval.
    #[inline(always)]
    pub fn at(&self, at: Lanes) -> Vectors {
        match self {
            &Self::Constant(value) => splat(value),
            &Self::Line { from, to, start, length } => {
                let (along, rise) = (at * length + start, to - from);
                [along * rise.x + from.x, along * rise.y + from.y, along * rise.z + from.z]
            }
            Self::Cubic(terms) => [cubic_at(terms, 0, at), cubic_at(terms, 1, at), cubic_at(terms, 2, at)],
        }
    }

    #[inline(always)]
    pub fn bound(&self, norm: impl Fn(DVec3) -> f64) -> Majorant {
        match self {
            &Self::Constant(value) => Majorant::constant(norm(value)),
            &Self::Line { from, to, start, length } => {
                Majorant::of_cubic([norm(from + (to - from) * start), norm(to - from) * length, 0.0, 0.0])
            }
            Self::Cubic(terms) => Majorant::of_cubic(terms.map(|term| norm(term.truncate()))),
        }
    }
}

/// Sets the axes of `out` to the rotation `Rz Ry Rx` of Euler angles at each pair of fractions, and gives its bound.
#[inline(always)]
pub fn euler_rotations<const ORDER: usize>(piece: &Piece<DVec3>, pairs: &[Lanes], out: &mut [Affines]) -> Majorant {
    for (pair, &at) in pairs.iter().enumerate() {
        let [x, y, z] = piece.at(at);
        let (sx, cx) = (x * 0.5).sin_cos_up_to_sign();
        let (sy, cy) = (y * 0.5).sin_cos_up_to_sign();
        let (sz, cz) = (z * 0.5).sin_cos_up_to_sign();
        let [cc, cs, sc, ss] = [cy * cz, cy * sz, sy * cz, sy * sz];
        let quaternion = [sx * cc - cx * ss, cx * sc + sx * cs, cx * cs - sx * sc, cx * cc + sx * ss];
        out[pair].axes = rotation_axes(quaternion, Lanes::splat(2.0));
    }
    let angles = piece.bound(|angles| angles.abs().element_sum());
    match piece {
        Piece::Cubic(_) => Majorant::of_angles::<ORDER>(angles),
        _ => Majorant::of_rotation(angles.0[1]),
    }
}

/// The same for quaternions. The bound is `None` if the rotation is constant.
#[inline(always)]
pub fn rotations<const ORDER: usize>(piece: &Piece<DQuat>, pairs: &[Lanes], out: &mut [Affines]) -> Option<Majorant> {
    match piece {
        &Piece::Constant(value) => {
            let DMat3 { x_axis, y_axis, z_axis } = DMat3::from_quat(value);
            for matrix in &mut out[..pairs.len()] {
                matrix.axes = [splat(x_axis), splat(y_axis), splat(z_axis)];
            }
            None
        }
        &Piece::Line { from, to, start, length } => {
            let slerp = Slerp::new(from, to);
            for (pair, &at) in pairs.iter().enumerate() {
                out[pair].axes = rotation_axes(slerp.at(at * length + start), Lanes::splat(2.0));
            }
            Some(Majorant::of_rotation(2.0 * slerp.half_angle * length))
        }
        Piece::Cubic(terms) => {
            for (pair, &at) in pairs.iter().enumerate() {
                out[pair].axes = spline_rotation(terms, at);
            }
            let norms = terms.map(DVec4::length);
            let shortest = (norms[0] - norms[1] - norms[2] - norms[3]).max(1e-30);
            Some(Majorant::of_quaternion::<ORDER>(Majorant::of_cubic(norms), shortest))
        }
    }
}

/// [`crate::slerp`] between one pair of rotations.
struct Slerp {
    from: DQuat,
    to: DQuat,
    dot: f64,
    /// Half the angle between the two; a little more, where that is small.
    half_angle: f64,
}

impl Slerp {
    const NEAR: f64 = 0.995;

    #[inline(always)]
    fn new(from: DQuat, to: DQuat) -> Self {
        let dot = from.dot(to);
        let (to, dot) = if dot < 0.0 { (-to, -dot) } else { (to, dot) };
        let half_angle = if dot > Self::NEAR { (2.01 * (1.0 - dot).abs()).sqrt() } else { libm::acos(dot) };
        Self { from, to, dot, half_angle }
    }

    #[inline(always)]
    fn at(&self, fraction: Lanes) -> [Lanes; 4] {
        let Self { from, to, dot, half_angle } = *self;
        let rest = Lanes::splat(1.0) - fraction;
        let (near, far) = if dot > Self::NEAR {
            (small_weight(rest, dot - 1.0), small_weight(fraction, dot - 1.0))
        } else {
            let per_sine = (1.0 - dot * dot).sqrt().recip();
            ((rest * half_angle).sine() * per_sine, (fraction * half_angle).sine() * per_sine)
        };
        [near * from.x + far * to.x, near * from.y + far * to.y, near * from.z + far * to.z, near * from.w + far * to.w]
    }
}

/// The series of `sin(u a) / sin(a)` in `x = cos(a) - 1`.
#[inline(always)]
fn small_weight(u: Lanes, x: f64) -> Lanes {
    let square = u * u;
    let third = (square - 9.0) * (x * (1.0 / 21.0)) + 1.0;
    let second = (square - 4.0) * (x * 0.1) * third + 1.0;
    u * ((square - 1.0) * (x * (1.0 / 3.0)) * second + 1.0)
}

fn spline_rotation(terms: &[DVec4; 4], mut at: Lanes) -> [Vectors; 3] {
    let parts = |at: Lanes| [0, 1, 2, 3].map(|axis| cubic_at(terms, axis, at));
    let squared = |[x, y, z, w]: [Lanes; 4]| x * x + y * y + z * z + w * w;
    // A spline between opposite quaternions passes through zero, where it points as it does just beside.
    for (lane, square) in squared(parts(at)).0.into_iter().enumerate() {
        if square <= 1e-24 {
            at.0[lane] += if at.0[lane] < 0.5 { 1e-3 } else { -1e-3 };
        }
    }
    rotation_axes(parts(at), Lanes::splat(2.0) / squared(parts(at)))
}
