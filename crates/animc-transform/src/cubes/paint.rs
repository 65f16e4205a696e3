//! What each side of a box shows: a rectangle of a source image, or a picture of its triangles.

use std::collections::VecDeque;

use animc_core::{Cube, Face, Side, Texture};
use glam::{DAffine2, DVec2, DVec3, UVec2, Vec4};

use super::raster::{Coverage, fill};
use super::shading::{Shading, texture_size};
use super::triangles::Triangle;
use crate::mesh::{Material, Wrap};

/// UVs closer than this many texels are the same.
const SAME_TEXEL: f64 = 0.02;
/// Texels along a side across which vertex colours change.
const GRADIENT_TEXELS: f64 = 8.0;
const MAX_PICTURE_SIDE: f64 = 512.0;

/// One side of a box, as a flat canvas with its top left at (0, 0) and its bottom right at (1, 1).
pub(super) struct Canvas {
    origin: DVec3,
    right: DVec3,
    down: DVec3,
    normal: DVec3,
}

/// How the UVs of a rectangle lie in their image.
pub(super) enum Layout<'a> {
    /// An upright rectangle inside it, in texels, under no colour but the material's.
    Direct(&'a Material, Face),
    /// Anything else, with the size of a picture that does it justice.
    Redrawn(UVec2),
}

impl Canvas {
    /// `None` where the side has no area.
    pub fn new(cube: &Cube, side: Side) -> Option<Self> {
        let corners = cube.corners();
        let [origin, bottom_left, _, top_right] = side.corners().map(|corner| corners[corner]);
        let (right, down) = (top_right - origin, bottom_left - origin);
        (right.cross(down).length_squared() > 0.0).then(|| Self {
            origin,
            right,
            down,
            normal: cube.rotation * side.normal(),
        })
    }

    /// Its top edge and its left edge.
    pub fn edges(&self) -> [DVec3; 2] {
        [self.right, self.down]
    }

    fn place(&self, point: DVec3) -> DVec2 {
        DVec2::from_array(self.edges().map(|edge| (point - self.origin).dot(edge) / edge.length_squared()))
    }

    /// From the canvas to the texels of an image of this size, as one triangle lays them.
    fn texel_map(&self, triangle: &Triangle, size: DVec2) -> DAffine2 {
        let frame = |[a, b, c]: [DVec2; 3]| DAffine2::from_cols(b - a, c - a, a);
        let to_triangle = frame(triangle.corners.map(|corner| self.place(corner))).inverse();
        Some(frame([0, 1, 2].map(|corner| triangle.uv(corner) * size)) * to_triangle)
            .filter(DAffine2::is_finite)
            .unwrap_or(DAffine2::ZERO)
    }

    /// The layout of the triangles that fill this side.
    pub fn layout<'a>(&self, triangles: &[Triangle], shading: &'a Shading) -> Layout<'a> {
        let material = shading.material(&triangles[0]);
        let image = triangles.iter().find_map(|triangle| shading.image(shading.material(triangle)));
        let size = image.map_or(DVec2::ZERO, texture_size);
        let largest =
            triangles.iter().max_by(|a, b| a.normal().length_squared().total_cmp(&b.normal().length_squared()));
        let to_texels = self.texel_map(largest.unwrap_or(&triangles[0]), size);
        let uv = [DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X].map(|corner| to_texels.transform_point2(corner));
        let (mut even_colour, mut seamless) = (true, true);
        // The most texels that any triangle has along the top edge and the left edge.
        let mut texels = DVec2::ZERO;
        for triangle in triangles {
            seamless &= shading.material(triangle) == material;
            let own = self.texel_map(triangle, size).matrix2;
            texels = texels.max(DVec2::new(own.x_axis.length(), own.y_axis.length()));
            for corner in 0..3 {
                let (place, at) = (self.place(triangle.corners[corner]), triangle.uv(corner) * size);
                seamless &= near(to_texels.transform_point2(place), at);
                even_colour &= triangle.colour(corner) == triangles[0].colour(0);
            }
        }
        let [top_left, bottom_left, _, top_right] = uv;
        let level = |edge: DVec2| edge.abs().min_element() <= SAME_TEXEL;
        let (right, down) = (top_right - top_left, bottom_left - top_left);
        let upright = seamless && level(right) && level(down) && right.perp_dot(down).abs() > SAME_TEXEL;
        let is_untinted =
            even_colour && triangles.iter().all(|it| shading.material(it) == material && it.colour(0) == Vec4::ONE);
        if image.is_some() && is_untinted {
            let all = triangles.iter().flat_map(|triangle| (0..3).map(|corner| triangle.uv(corner) * size));
            let face = if upright {
                inside_image(&uv, true, size, material.wrap)
            } else {
                inside_image(&Vec::from_iter(all), false, size, material.wrap)
            };
            if let Some(face) = face {
                return Layout::Direct(material, face);
            }
        }
        // Slanted texels need finer ones to keep their edges.
        let texels = if upright { texels } else { texels * 2.0 };
        let least =
            if even_colour && seamless { 1.0 } else { GRADIENT_TEXELS * (triangles.len() as f64 / 2.0).sqrt().ceil() };
        Layout::Redrawn(picture_size(texels.max(DVec2::splat(least))))
    }

    /// The triangles as seen straight from outside. Gaps take the colour of the nearest texel that they cover.
    pub fn draw(&self, triangles: &[Triangle], size: UVec2, shading: &Shading) -> Texture {
        let (width, height) = (size.x as usize, size.y as usize);
        let mut nearest: Vec<Option<(f64, &Triangle, DVec3)>> = vec![None; width * height];
        for triangle in triangles {
            let depths = DVec3::from_array(triangle.corners.map(|corner| (corner - self.origin).dot(self.normal)));
            let corners = triangle.corners.map(|corner| (self.place(corner) * size.as_dvec2()).as_vec2());
            fill(corners, size, Coverage::Centres, |texel, weights| {
                let weights = weights.as_dvec3();
                if nearest[texel].is_none_or(|(other, ..)| depths.dot(weights) > other) {
                    nearest[texel] = Some((depths.dot(weights), triangle, weights));
                }
            });
        }
        let mut texels: Vec<_> =
            nearest.iter().map(|hit| hit.map(|(_, triangle, weights)| shading.colour(triangle, weights))).collect();
        spread(&mut texels, width);
        let unseen = shading.colour(&triangles[0], DVec3::splat(1.0 / 3.0));
        Texture {
            width: size.x,
            height: size.y,
            rgba: texels.into_iter().flat_map(|texel| texel.unwrap_or(unseen)).collect(),
        }
    }
}

pub(super) fn picture_size(texels: DVec2) -> UVec2 {
    texels.round().min(DVec2::splat(MAX_PICTURE_SIDE)).as_uvec2().max(UVec2::ONE)
}

fn near(a: DVec2, b: DVec2) -> bool {
    a.abs_diff_eq(b, SAME_TEXEL)
}

/// The face for these UVs, if they lie in one copy of the image and are an upright face's four, or within a single texel.
fn inside_image(uv: &[DVec2], upright: bool, size: DVec2, wrap: [Wrap; 2]) -> Option<Face> {
    let snap =
        |at: DVec2| at.map(|value| if (value - value.round()).abs() <= SAME_TEXEL { value.round() } else { value });
    let low = uv.iter().copied().map(snap).fold(DVec2::INFINITY, DVec2::min);
    let high = uv.iter().copied().map(snap).fold(DVec2::NEG_INFINITY, DVec2::max);
    let repeats = DVec2::from_array(wrap.map(|mode| f64::from(mode == Wrap::Repeat)));
    let shift = (low / size).floor() * size * repeats;
    let face = if upright {
        Face { uv: [0, 1, 2, 3].map(|at| DVec2::select(uv[at].cmplt(low.midpoint(high)), low, high) - shift) }
    } else if high.cmple(low.floor() + 1.0).all() {
        // Palette models point a whole face at one texel.
        Face::upright((uv.iter().sum::<DVec2>() / uv.len() as f64).floor() - shift, DVec2::ONE)
    } else {
        return None;
    };
    face.uv.iter().all(|at| at.cmpge(DVec2::ZERO).all() && at.cmple(size).all()).then_some(face)
}

/// Floods the empty texels from their neighbours.
fn spread(texels: &mut [Option<[u8; 4]>], width: usize) {
    let mut front: VecDeque<usize> = (0..texels.len()).filter(|&at| texels[at].is_some()).collect();
    while let Some(at) = front.pop_front() {
        let (left, right) = ((at % width > 0).then(|| at - 1), (at % width + 1 < width).then_some(at + 1));
        for next in [left, right, at.checked_sub(width), Some(at + width)].into_iter().flatten() {
            if texels.get(next) == Some(&None) {
                texels[next] = texels[at];
                front.push_back(next);
            }
        }
    }
}
