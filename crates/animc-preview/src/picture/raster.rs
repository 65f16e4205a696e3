//! A perspective camera, and a rasteriser by edge functions with perspective-correct barycentric weights.

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::canvas::Canvas;
use crate::style;

/// A point on the canvas.
#[derive(Clone, Copy)]
pub struct Projected {
    pub at: DVec2,
    /// One over its distance along the view, which is linear across the canvas.
    pub inverse_depth: f64,
}

pub struct Camera {
    pub eye: DVec3,
    axes: DMat3,
    middle: DVec2,
    /// In pixels.
    focal_length: f64,
}

impl Camera {
    /// `half_view` is the tangent of half the angle from the canvas's top to its bottom.
    pub fn new(focus: DVec3, axes: DMat3, distance: f64, half_view: f64, canvas: &Canvas) -> Self {
        let middle = DVec2::new(canvas.width as f64, canvas.height as f64) / 2.0;
        Self { eye: focus + axes.z_axis * distance, axes, middle, focal_length: middle.y / half_view }
    }

    /// `None` behind the camera.
    pub fn project(&self, point: DVec3) -> Option<Projected> {
        let seen = self.axes.transpose() * (point - self.eye);
        let inverse_depth = -1.0 / seen.z;
        let at = self.middle + DVec2::new(seen.x, -seen.y) * inverse_depth * self.focal_length;
        (inverse_depth > 0.0 && at.is_finite()).then_some(Projected { at, inverse_depth })
    }

    pub fn project_all<const N: usize>(&self, points: [DVec3; N]) -> Option<[Projected; N]> {
        let mut projected = [Projected { at: DVec2::ZERO, inverse_depth: 0.0 }; N];
        for (slot, point) in projected.iter_mut().zip(points) {
            *slot = self.project(point)?;
        }
        Some(projected)
    }

    /// The pixels that a length covers at a point.
    pub fn pixels(&self, length: f64, at: Projected) -> f64 {
        length * at.inverse_depth * self.focal_length
    }

    /// The X and Z of the ground under a pixel, which are not finite above the horizon.
    fn ground(&self, pixel: DVec2) -> DVec2 {
        let offset = (pixel - self.middle) / self.focal_length;
        let ray = self.axes * DVec3::new(offset.x, -offset.y, -1.0);
        let reach = -self.eye.y / ray.y;
        if reach > 0.0 { DVec2::new(self.eye.x + ray.x * reach, self.eye.z + ray.z * reach) } else { DVec2::NAN }
    }
}

/// The block grid and its axes, fading out `reach` metres from `focus`.
pub fn draw_ground(canvas: &mut Canvas, camera: &Camera, focus: DVec3, reach: f64) {
    for (index, pixel) in canvas.within(DVec2::ZERO, DVec2::INFINITY) {
        let at = camera.ground(pixel);
        let fade = 1.0 - (at.distance(DVec2::new(focus.x, focus.z)) / reach).powi(2);
        if fade.is_nan() || fade <= 0.0 {
            continue;
        }
        let pixel_size = (camera.ground(pixel + DVec2::X) - at).abs() + (camera.ground(pixel + DVec2::Y) - at).abs();
        let coverage = |distance: DVec2, half_width: f64| {
            (half_width + 0.5 - distance.abs() / pixel_size).max(DVec2::ZERO).min(DVec2::ONE).as_vec2()
        };
        let crowding = (1.0 - pixel_size.max_element() * 6.0).max(0.0) as f32;
        let (lines, axes) = (coverage(at - at.round(), 1.0), coverage(at, 1.4));
        let colour = style::GROUND.lerp(style::GRID, lines.max_element() * crowding);
        canvas.blend(index, colour.lerp(style::AXES[0], axes.y * 0.7).lerp(style::AXES[2], axes.x * 0.7), fade as f32);
    }
}

/// Calls `visit` with each pixel's index, its inverse_depth and the weights of the corners. Each pixel is visited once.
pub fn fill_quad(
    canvas: &mut Canvas,
    corners: [Projected; 4],
    mut visit: impl FnMut(&mut Canvas, usize, f64, [f64; 4]),
) {
    let places = corners.map(|corner| corner.at);
    let low = places.into_iter().fold(DVec2::INFINITY, DVec2::min);
    let high = places.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max);
    let winding = (places[2] - places[0]).perp_dot(places[3] - places[1]).signum();
    for (index, at) in canvas.within(low, high) {
        let edge = |from: usize, to: usize| (places[from] - at).perp_dot(places[to] - at) * winding;
        let diagonal = edge(2, 0);
        let areas = if diagonal >= 0.0 {
            [edge(1, 2), diagonal, edge(0, 1), 0.0]
        } else {
            [edge(2, 3), 0.0, edge(3, 0), -diagonal]
        };
        let area: f64 = areas.iter().sum();
        if area > 1e-9 && areas.iter().all(|&part| part >= 0.0) {
            let weights: [f64; 4] = std::array::from_fn(|corner| areas[corner] / area * corners[corner].inverse_depth);
            let inverse_depth: f64 = weights.iter().sum();
            visit(canvas, index, inverse_depth, weights.map(|weight| weight / inverse_depth));
        }
    }
}

/// A solid stroke with a pale rim, so that it shows on any colour.
pub fn outlined_stroke(canvas: &mut Canvas, ends: [DVec2; 2], radii: [f64; 2], colour: Vec3) {
    canvas.stroke(ends, radii.map(|radius| radius + 1.5), style::PAPER, |_, _, _| 0.9);
    canvas.stroke(ends, radii, colour, |_, _, _| 1.0);
}
