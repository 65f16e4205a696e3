//! Scanline rasterisation of triangles, and the orthographic views that it draws.

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3};

/// Which pixels a triangle covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    /// Those whose centre it holds.
    Centres,
    /// All that it touches, even if it has no area. Their weights are those of a point of the triangle nearby.
    Conservative,
}

/// Calls `visit` with the index of each covered pixel, row by row, and the barycentric weights there.
#[inline]
pub(super) fn fill(corners: [Vec2; 3], size: UVec2, coverage: Coverage, mut visit: impl FnMut(usize, Vec3)) {
    let reach = if coverage == Coverage::Centres { 1e-4 } else { 0.499 };
    // Pixel centres are at whole numbers from here on.
    let [a, b, c] = corners.map(|corner| corner - 0.5);
    let (low, high) = (a.min(b).min(c) - reach, a.max(b).max(c) + reach);
    let rows = span(low.y, high.y, size.y);
    if rows.is_empty() || span(low.x, high.x, size.x).is_empty() {
        return;
    }
    let area = (b - a).perp_dot(c - a);
    if area.abs() < 1e-9 && coverage == Coverage::Centres {
        return;
    }
    // Each corner's edge function, from `a`: 0 on the opposite edge, and the doubled area at the corner.
    let per_x = Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y) * area.signum();
    let per_y = Vec3::new(c.x - b.x, a.x - c.x, b.x - a.x) * area.signum();
    let slack = (per_x.abs() + per_y.abs()) * reach;
    let (run, per_area) = (per_x.recip(), area.abs().recip());
    for y in rows {
        let at_a = Vec3::new(area.abs(), 0.0, 0.0) + per_y * (y as f32 - a.y);
        let (mut left, mut right) = (low.x, high.x);
        for edge in 0..3 {
            let inside = at_a[edge] + slack[edge];
            let crossing = a.x - inside * run[edge];
            if per_x[edge] > 0.0 {
                left = left.max(crossing);
            } else if per_x[edge] < 0.0 {
                right = right.min(crossing);
            }
        }
        for x in span(left, right, size.x) {
            let values = at_a + per_x * (x as f32 - a.x);
            let weights = if coverage == Coverage::Centres {
                values * per_area
            } else {
                let inside = values.max(Vec3::splat(1e-6));
                inside / inside.element_sum()
            };
            visit((y * size.x + x) as usize, weights);
        }
    }
}

/// The whole numbers from `low` to `high` that are below `count`. Casts round, as `ceil` is a call on most targets.
#[inline]
fn span(low: f32, high: f32, count: u32) -> std::ops::Range<u32> {
    let below = low as u32;
    below.saturating_add(u32::from((below as f32) < low))..((high + 1.0) as u32).min(count)
}

/// A sphere around some points.
#[derive(Clone, Copy)]
pub(super) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

impl Sphere {
    pub fn around(points: impl Iterator<Item = DVec3> + Clone) -> Self {
        let bounds = super::frames::Bounds::of(points.clone());
        let center = bounds.min.midpoint(bounds.max);
        Self { center, radius: points.map(|point| point.distance_squared(center)).fold(0.0, f64::max).sqrt() }
    }

    /// From the world to the pixels of a square picture of the sphere. Z is the height towards the eye, in pixels too.
    pub fn view(self, to_eye: DVec3, pixels: u32) -> DAffine3 {
        let (right, up) = to_eye.any_orthonormal_pair();
        let half = f64::from(pixels) / 2.0;
        let matrix = DMat3::from_cols(right, up, to_eye).transpose() * (half / self.radius);
        DAffine3::from_mat3_translation(matrix, DVec3::new(half, half, 0.0) - matrix * self.center)
    }
}

/// One of `count` directions of a Fibonacci spiral, whose heights reach up to `steepest`.
pub(super) fn direction(index: usize, count: usize, steepest: f64) -> DVec3 {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let height = steepest * (1.0 - (2 * index + 1) as f64 / count as f64);
    let (sine, cosine) = libm::sincos(GOLDEN_ANGLE * index as f64);
    let level = (1.0 - height * height).sqrt();
    DVec3::new(sine * level, height, cosine * level)
}
