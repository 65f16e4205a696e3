//! Four points to a vector.
//!
//! These run for every point, sample and trial, so they are spelled out: `array::map` is not always inlined.

use glam::{Affine3A, Mat3A, Vec3A, Vec4};

/// The X, the Y and the Z of four points.
pub type Wide = [Vec4; 3];

#[inline(always)]
pub fn combine(base: &Wide, [a, b, c]: &[Wide; 3], [x, y, z]: Wide) -> Wide {
    [
        base[0] + a[0] * x + b[0] * y + c[0] * z,
        base[1] + a[1] * x + b[1] * y + c[1] * z,
        base[2] + a[2] * x + b[2] * y + c[2] * z,
    ]
}

#[inline(always)]
pub fn scale(wide: &Wide, by: Vec4) -> Wide {
    [wide[0] * by, wide[1] * by, wide[2] * by]
}

#[inline(always)]
pub fn dot(a: &Wide, b: &Wide) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn spread(vector: Vec3A) -> Wide {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}

#[inline(always)]
pub fn transform(map: &Affine3A, points: Wide) -> Wide {
    let Mat3A { x_axis, y_axis, z_axis } = map.matrix3;
    combine(&spread(map.translation), &[spread(x_axis), spread(y_axis), spread(z_axis)], points)
}

#[inline(always)]
pub fn sum(wide: &Wide) -> Vec3A {
    Vec3A::new(wide[0].element_sum(), wide[1].element_sum(), wide[2].element_sum())
}

#[inline]
pub fn lane(wide: &Wide, index: usize) -> Vec3A {
    Vec3A::new(wide[0][index], wide[1][index], wide[2][index])
}

/// Points that tell quickly whether any has an error over a limit.
#[derive(Clone, Debug, Default)]
pub struct PointCloud(Vec<Wide>);

impl PointCloud {
    pub fn new(points: &[Vec3A]) -> Self {
        let four = |points: &[Vec3A]| {
            let filled = [0, 1, 2, 3].map(|index| points[index % points.len()]);
            [0, 1, 2].map(|axis| Vec4::from_array(filled.map(|point| point[axis])))
        };
        Self(points.chunks(4).map(four).collect())
    }

    /// Whether `errors` maps every point to a vector that is no longer than `limit`.
    #[inline(always)]
    pub fn is_within(&self, errors: &Affine3A, limit: f32) -> bool {
        let mut most = Vec4::ZERO;
        for &points in &self.0 {
            let errors = transform(errors, points);
            most = most.max(dot(&errors, &errors));
        }
        most.max_element() <= limit * limit
    }
}
