//! Bounds on derivatives, by Cauchy's method of majorants.
//!
//! Term `k` of a [`Majorant`] bounds the norm of a function's `k`th derivative over `k!`, anywhere on an interval
//! whose length counts as 1. By Leibniz's rule, the product of two such series bounds the product of the functions, so
//! the bounds follow the matrices down a chain of bones.

/// The highest derivative that is ever bounded.
pub const MAX_ORDER: usize = 6;

/// Its methods keep only the terms up to the `ORDER` that they are given.
#[derive(Clone, Copy, Debug)]
pub struct Majorant(pub [f64; MAX_ORDER + 1]);

impl Majorant {
    #[inline(always)]
    pub const fn constant(size: f64) -> Self {
        Self([size, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    /// Of a cubic polynomial, given the norms of its coefficients.
    #[inline(always)]
    pub fn of_cubic([a, b, c, d]: [f64; 4]) -> Self {
        Self([a + b + c + d, b + 2.0 * c + 3.0 * d, c + 3.0 * d, d, 0.0, 0.0, 0.0])
    }

    /// Of a rotation by `angle` at a constant speed: the exponential series.
    #[inline(always)]
    pub fn of_rotation(angle: f64) -> Self {
        let square = angle * angle;
        let cube = square * angle;
        let fourth = square * square * (1.0 / 24.0);
        Self([1.0, angle, square * 0.5, cube * (1.0 / 6.0), fourth, fourth * angle * 0.2, cube * cube * (1.0 / 720.0)])
    }

    /// Of rotations about fixed axes, given a bound on the sum of their cubic angles: its exponential.
    pub fn of_angles<const ORDER: usize>(angles: Self) -> Self {
        let mut terms = Self::constant(1.0).0;
        for order in 1..=ORDER {
            for step in 1..=order.min(3) {
                terms[order] += step as f64 * angles.0[step] * terms[order - step] / order as f64;
            }
        }
        Self(terms)
    }

    /// Of `p v / p` for a cubic quaternion `p` that is never shorter than `shortest`. With `p = p0 (1 + x)` and `u` a
    /// bound on `x`, that is `(1 + u) / (1 - u)`.
    pub fn of_quaternion<const ORDER: usize>(quaternion: Self, shortest: f64) -> Self {
        let mut geometric = Self::constant(1.0).0;
        for order in 1..=ORDER {
            for step in 1..=order.min(3) {
                geometric[order] += quaternion.0[step] / shortest * geometric[order - step];
            }
        }
        let mut terms = geometric.map(|term| 2.0 * term);
        terms[0] = 1.0;
        Self(terms)
    }

    #[inline(always)]
    pub fn scaled(&self, by: f64) -> Self {
        let [a, b, c, d, e, f, g] = self.0;
        Self([a * by, b * by, c * by, d * by, e * by, f * by, g * by])
    }

    /// One term of the product of two series.
    #[inline(always)]
    pub fn product_term(&self, other: &Self, order: usize) -> f64 {
        let mut sum = 0.0;
        for own in 0..order + 1 {
            sum += self.0[own] * other.0[order - own];
        }
        sum
    }

    #[inline(always)]
    pub fn times<const ORDER: usize>(&self, other: &Self) -> Self {
        let term = |order: usize| if order <= ORDER { self.product_term(other, order) } else { 0.0 };
        Self([term(0), term(1), term(2), term(3), term(4), term(5), term(6)])
    }
}
