//! The polynomial through some errors, in Bernstein form.
//!
//! Such a polynomial lies in the convex hull of its control points, so the longest of them bounds it. Halving it (de
//! Casteljau's algorithm) makes that bound four times as tight. Errors are differences already, so 32 bits hold them.

use glam::{DVec3, Vec4, Vec4Swizzles};

use super::lanes::{Affines, Lanes};

/// The X, the Y and the Z of four points, or the three rows of a matrix.
pub type Wide = [Vec4; 3];

/// Interpolation at `N` fractions of an interval, the first and the last of which are its ends.
pub struct Scheme<const N: usize> {
    /// Two at a time.
    pub fractions: [Lanes; 3],
    /// The most that the product of a fraction's distances from those can be, as in Lagrange's remainder.
    pub remainder: f64,
    /// For each control point, how much the value at each fraction counts.
    weights: [[f32; N]; N],
}

/// At the fractions of the cubic and the quintic, the remainder leaves each end at this many times its largest value,
/// times the degree.
pub const TAPER: f32 = 4.0;

const UNUSED: Lanes = Lanes([0.0; 2]);

pub const LINE: Scheme<2> =
    Scheme { fractions: [Lanes([0.0, 1.0]), UNUSED, UNUSED], remainder: 0.25, weights: [[1.0, 0.0], [0.0, 1.0]] };

/// At the Chebyshev-Lobatto points, as is [`QUINTIC`].
pub const CUBIC: Scheme<4> = Scheme {
    fractions: [Lanes([0.0, 0.25]), Lanes([0.75, 1.0]), UNUSED],
    remainder: 1.0 / 64.0,
    weights: [
        [1.0, 0.0, 0.0, 0.0],
        [-10.0 / 9.0, 24.0 / 9.0, -8.0 / 9.0, 3.0 / 9.0],
        [3.0 / 9.0, -8.0 / 9.0, 24.0 / 9.0, -10.0 / 9.0],
        [0.0, 0.0, 0.0, 1.0],
    ],
};

pub const QUINTIC: Scheme<6> = Scheme {
    fractions: [
        Lanes([0.0, 0.095_491_502_812_5]),
        Lanes([0.345_491_502_812_5, 0.654_508_497_187_5]),
        Lanes([0.904_508_497_187_5, 1.0]),
    ],
    remainder: 1.0 / 1024.0,
    weights: [
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [-2.4, 4.188_854, -1.157_771, 0.611_145_6, -0.442_229_1, 0.2],
        [2.52, -5.294_427, 5.849_969, -3.505_573, 2.630_031, -1.2],
        [-1.2, 2.630_031, -3.505_573, 5.849_969, -5.294_427, 2.52],
        [0.2, -0.442_229_1, 0.611_145_6, -1.157_771, 4.188_854, -2.4],
        [0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
    ],
};

impl<const N: usize> Scheme<N> {
    /// The control matrices of a polynomial through `N` matrices.
    #[inline(always)]
    pub fn control_matrices(&self, values: &[Wide; N]) -> [Wide; N] {
        let mut controls = *values;
        for (control, weights) in controls[1..N - 1].iter_mut().zip(&self.weights[1..]) {
            let mut sum = [Vec4::ZERO; 3];
            for (&[x, y, z], &weight) in values.iter().zip(weights) {
                sum = [sum[0] + x * weight, sum[1] + y * weight, sum[2] + z * weight];
            }
            *control = sum;
        }
        controls
    }
}

/// `(played - source) * unit` at each of two instants.
#[inline(always)]
pub fn differences(played: &Affines, source: &Affines, unit: f32) -> [Wide; 2] {
    let row = |row: usize| {
        let cell = |column: usize| (played.axes[column][row] - source.axes[column][row]).0;
        let [x, y, z, w] = [cell(0), cell(1), cell(2), (played.origin[row] - source.origin[row]).0];
        let left = Vec4::new(x[0] as f32, x[1] as f32, y[0] as f32, y[1] as f32) * unit;
        let right = Vec4::new(z[0] as f32, z[1] as f32, w[0] as f32, w[1] as f32) * unit;
        [Vec4::new(left.x, left.z, right.x, right.z), Vec4::new(left.y, left.w, right.y, right.w)]
    };
    let [x, y, z] = [row(0), row(1), row(2)];
    [[x[0], y[0], z[0]], [x[1], y[1], z[1]]]
}

/// Points four at a time. The last four may repeat some.
pub fn in_fours(points: &[DVec3]) -> Vec<Wide> {
    let four = |points: &[DVec3]| {
        let filled = [0, 1, 2, 3].map(|index| points[index % points.len()].as_vec3());
        [0, 1, 2].map(|axis| Vec4::from_array(filled.map(|point| point[axis])))
    };
    points.chunks(4).map(four).collect()
}

/// The control points of the errors of four points.
#[inline(always)]
pub fn control_points<const N: usize>(matrices: &[Wide; N], &[x, y, z]: &Wide) -> [Wide; N] {
    let apply = |row: Vec4| row.xxxx() * x + row.yyyy() * y + row.zzzz() * z + row.wwww();
    let mut controls = *matrices;
    for rows in &mut controls {
        *rows = [apply(rows[0]), apply(rows[1]), apply(rows[2])];
    }
    controls
}

#[inline(always)]
pub fn squared_lengths(&[x, y, z]: &Wide) -> Vec4 {
    x * x + y * y + z * z
}

/// The errors of four points on part of an interval: a polynomial, and how far the truth can be from it.
#[derive(Clone, Copy)]
pub struct Enclosure<const N: usize> {
    pub controls: [Wide; N],
    /// The most that it is anywhere.
    pub remainder: f32,
    /// The control points of another bound on that, which is 0 at the interval's ends, where the errors are exact.
    taper: [f32; N],
}

impl<const N: usize> Enclosure<N> {
    /// Of a whole interval. The inner control points of the bound that is 0 at its ends are `taper` remainders.
    #[inline(always)]
    pub fn new(controls: [Wide; N], remainder: f32, taper: f32) -> Self {
        // A line has no inner control point.
        let mut taper = [if N == 2 { remainder } else { taper * remainder }; N];
        if N > 2 {
            taper[0] = 0.0;
            taper[N - 1] = 0.0;
        }
        Self { controls, remainder, taper }
    }

    /// What no error exceeds.
    #[inline(always)]
    pub fn upper_bound(&self) -> f32 {
        let mut plain = Vec4::ZERO;
        let mut tapered = Vec4::ZERO;
        for (control, &taper) in self.controls.iter().zip(&self.taper) {
            let lengths = lengths(control);
            plain = plain.max(lengths);
            tapered = tapered.max(lengths + taper);
        }
        (plain + self.remainder).min(tapered).max_element()
    }

    /// The least and the most that the largest error can be at the start.
    #[inline(always)]
    pub fn at_start(&self) -> [f32; 2] {
        let length = squared_lengths(&self.controls[0]).max_element().sqrt();
        let remainder = self.remainder.min(self.taper[0]);
        [length - remainder, length + remainder]
    }

    #[inline(always)]
    pub fn halves(&self) -> [Self; 2] {
        let [mut left, mut right] = [*self; 2];
        for level in 1..N {
            for index in 0..N - level {
                let [[a, b, c], [d, e, f]] = [right.controls[index], right.controls[index + 1]];
                right.controls[index] = [(a + d) * 0.5, (b + e) * 0.5, (c + f) * 0.5];
                right.taper[index] = (right.taper[index] + right.taper[index + 1]) * 0.5;
            }
            left.controls[level] = right.controls[0];
            left.taper[level] = right.taper[0];
        }
        [left, right]
    }
}

#[inline(always)]
fn lengths(points: &Wide) -> Vec4 {
    squared_lengths(points).sqrt()
}
