//! Two instants side by side, which the compiler keeps in one vector register.

use std::f64::consts::PI;
use std::ops::{Add, Div, Mul, Sub};

use glam::{DAffine3, DMat3, DVec3};

/// One number at two instants.
#[derive(Clone, Copy, Debug)]
pub struct Lanes(pub [f64; 2]);

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }

        impl $name<f64> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

/// The Taylor coefficients of sine over x and of cosine in x squared, highest first. Up to a quarter turn, what they
/// leave out is below 1e-11.
const SINE: [f64; 8] = series(1.0);
const COSINE: [f64; 9] = series(0.0);

const fn series<const TERMS: usize>(mut power: f64) -> [f64; TERMS] {
    let mut terms = [1.0; TERMS];
    let mut index = TERMS - 1;
    while index > 0 {
        terms[index - 1] = -terms[index] / ((power + 1.0) * (power + 2.0));
        power += 2.0;
        index -= 1;
    }
    terms
}

impl Lanes {
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; 2])
    }

    #[inline(always)]
    fn polynomial<const TERMS: usize>(self, coefficients: [f64; TERMS]) -> Self {
        let mut sum = Self::splat(coefficients[0]);
        let mut term = 1;
        while term < TERMS {
            sum = sum * self + coefficients[term];
            term += 1;
        }
        sum
    }

    /// The sine of angles up to a quarter turn.
    #[inline(always)]
    pub fn sine(self) -> Self {
        (self * self).polynomial(SINE) * self
    }

    /// The sine and the cosine, or both negated: as parts of a quaternion, those give the same rotation.
    #[inline(always)]
    pub fn sin_cos_up_to_sign(self) -> (Self, Self) {
        // Adding and taking away 1.5 * 2^52 rounds to a whole number.
        const ROUNDER: f64 = 6_755_399_441_055_744.0;
        let reduced = self - (self * PI.recip() + ROUNDER - ROUNDER) * PI;
        (reduced.sine(), (reduced * reduced).polynomial(COSINE))
    }
}

pub type Vectors = [Lanes; 3];

#[inline(always)]
pub fn splat(vector: DVec3) -> Vectors {
    [Lanes::splat(vector.x), Lanes::splat(vector.y), Lanes::splat(vector.z)]
}

#[inline(always)]
pub fn scaled([x, y, z]: Vectors, by: Lanes) -> Vectors {
    [x * by, y * by, z * by]
}

/// The axes of a quaternion's rotation. `two` is 2 over its squared length.
#[inline(always)]
pub fn rotation_axes([x, y, z, w]: [Lanes; 4], two: Lanes) -> [Vectors; 3] {
    let one = Lanes::splat(1.0);
    let [x2, y2, z2] = scaled([x, y, z], two);
    let [xx, yy, zz] = [x * x2, y * y2, z * z2];
    let [xy, xz, yz] = [x * y2, x * z2, y * z2];
    let [wx, wy, wz] = scaled([x2, y2, z2], w);
    [[one - (yy + zz), xy + wz, xz - wy], [xy - wz, one - (xx + zz), yz + wx], [xz + wy, yz - wx, one - (xx + yy)]]
}

/// One matrix at two instants.
#[derive(Clone, Copy, Debug)]
pub struct Affines {
    pub axes: [Vectors; 3],
    pub origin: Vectors,
}

impl Affines {
    #[inline(always)]
    pub fn splat(matrix: &DAffine3) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
        Self { axes: [splat(x_axis), splat(y_axis), splat(z_axis)], origin: splat(matrix.translation) }
    }

    #[inline(always)]
    fn vector(&self, &[x, y, z]: &Vectors) -> Vectors {
        let [a, b, c] = &self.axes;
        [a[0] * x + b[0] * y + c[0] * z, a[1] * x + b[1] * y + c[1] * z, a[2] * x + b[2] * y + c[2] * z]
    }

    /// `self * inner`.
    #[inline(always)]
    pub fn times(&self, inner: &Self) -> Self {
        let [x, y, z] = self.vector(&inner.origin);
        Self {
            axes: [self.vector(&inner.axes[0]), self.vector(&inner.axes[1]), self.vector(&inner.axes[2])],
            origin: [x + self.origin[0], y + self.origin[1], z + self.origin[2]],
        }
    }

    pub fn at(&self, lane: usize) -> DAffine3 {
        let column = |[x, y, z]: &Vectors| DVec3::new(x.0[lane], y.0[lane], z.0[lane]);
        DAffine3::from_cols(column(&self.axes[0]), column(&self.axes[1]), column(&self.axes[2]), column(&self.origin))
    }
}
