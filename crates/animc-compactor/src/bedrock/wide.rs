//! Four points to a vector.
//!
//! These run for every point, sample and trial, so they are spelled out: `array::map` is not always inlined.

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Vec3A, Vec4};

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

/// Points in 32 bits, which tell quickly that none is near a limit. Whatever is near one is measured again in 64.
#[derive(Clone, Debug, Default)]
pub struct PointCloud(Vec<Wide>);

impl PointCloud {
    /// How far below a limit counts as not near it.
    const MARGIN: f64 = 0.999;

    pub fn new(points: &[DVec3]) -> Self {
        let four = |points: &[DVec3]| {
            let filled = [0, 1, 2, 3].map(|index| points[index % points.len()].as_vec3());
            [0, 1, 2].map(|axis| Vec4::from_array(filled.map(|point| point[axis])))
        };
        Self(points.chunks(4).map(four).collect())
    }

    /// Whether `errors` maps every point to a vector that is clearly shorter than `limit`.
    #[inline]
    pub fn is_well_within(&self, errors: &DAffine3, limit: f64) -> bool {
        let (errors, limit) = (errors.as_affine3a(), Vec4::splat((limit * Self::MARGIN) as f32));
        self.0.iter().all(|&points| {
            let errors = transform(&errors, points);
            dot(&errors, &errors).cmplt(limit * limit).all()
        })
    }
}
