//! What each side of a box shows: a rectangle of a source image, or a picture of its triangles.

use std::collections::VecDeque;

use animc_core::{Cube, Face, Side, Texture};
use glam::{DVec2, DVec3, UVec2, Vec4};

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

    /// The layout of the two triangles that fill this side.
    pub fn layout<'a>(&self, halves: &[Triangle; 2], shading: &'a Shading) -> Layout<'a> {
        let material = shading.material(&halves[0]);
        let image = shading.image(material).or_else(|| shading.image(shading.material(&halves[1])));
        let size = image.map_or(DVec2::ZERO, texture_size);
        let mut uv = [None::<DVec2>; 4];
        let (mut even_colour, mut seamless) = (true, material == shading.material(&halves[1]));
        for (half, corner) in halves.iter().flat_map(|half| (0..3).map(move |corner| (half, corner))) {
            let far = self.place(half.corners[corner]).cmpgt(DVec2::splat(0.5));
            let at = half.uv(corner) * size;
            seamless &= uv[[[0, 1], [3, 2]][usize::from(far.x)][usize::from(far.y)]]
                .replace(at)
                .is_none_or(|other| near(other, at));
            even_colour &= half.colour(corner) == halves[0].colour(0);
        }
        let uv = uv.map(Option::unwrap_or_default);
        let [top_left, bottom_left, bottom_right, top_right] = uv;
        let level = |edge: DVec2| edge.abs().min_element() <= SAME_TEXEL;
        let (right, down) = (top_right - top_left, bottom_left - top_left);
        let upright = seamless
            && near(top_left + right + down, bottom_right)
            && level(right)
            && level(down)
            && right.perp_dot(down).abs() > SAME_TEXEL;
        if image.is_some()
            && seamless
            && even_colour
            && halves[0].colour(0) == Vec4::ONE
            && let Some(face) = inside_image(uv, upright, size, material.wrap)
        {
            return Layout::Direct(material, face);
        }
        let texels = DVec2::new(
            right.length().max(bottom_left.distance(bottom_right)),
            down.length().max(top_right.distance(bottom_right)),
        );
        // Slanted texels need finer ones to keep their edges.
        let texels = if upright { texels } else { texels * 2.0 };
        let least = if even_colour && seamless { 1.0 } else { GRADIENT_TEXELS };
        Layout::Redrawn(picture_size(texels.max(DVec2::splat(least))))
    }

    /// The triangles as seen straight from outside. Gaps take the colour of the nearest texel that they cover.
    pub fn draw(&self, triangles: &[Triangle], size: UVec2, shading: &Shading) -> Texture {
        let (width, height) = (size.x as usize, size.y as usize);
        let mut nearest: Vec<Option<(f64, &Triangle, DVec3)>> = vec![None; width * height];
        for triangle in triangles {
            let [a, b, c] = triangle.corners.map(|corner| self.place(corner) * size.as_dvec2() - 0.5);
            let low = (a.min(b).min(c) - 1e-6).ceil().as_uvec2();
            let high = (a.max(b).max(c) + (1.0 + 1e-6)).as_uvec2().min(size);
            let area = (b - a).perp_dot(c - a);
            for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
                let at = DVec2::new(x.into(), y.into());
                let weights =
                    DVec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area;
                let depth = weights.dot(DVec3::from_array(triangle.corners.map(|corner| corner.dot(self.normal))));
                let slot = &mut nearest[y as usize * width + x as usize];
                if area.abs() > 1e-9 && weights.min_element() > -1e-6 && slot.is_none_or(|(other, ..)| depth > other) {
                    *slot = Some((depth, triangle, weights));
                }
            }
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

/// The face for these UVs, if they lie in one copy of the image and are upright or within a single texel.
fn inside_image(uv: [DVec2; 4], upright: bool, size: DVec2, wrap: [Wrap; 2]) -> Option<Face> {
    let snapped =
        uv.map(|at| at.map(|value| if (value - value.round()).abs() <= SAME_TEXEL { value.round() } else { value }));
    let low = snapped.into_iter().fold(DVec2::INFINITY, DVec2::min);
    let high = snapped.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max);
    let repeats = DVec2::from_array(wrap.map(|mode| f64::from(mode == Wrap::Repeat)));
    let shift = (low / size).floor() * size * repeats;
    let face = if upright {
        Face { uv: snapped.map(|at| DVec2::select(at.cmplt(low.midpoint(high)), low, high) - shift) }
    } else if high.cmple(low.floor() + 1.0).all() {
        // Palette models point a whole face at one texel.
        Face::upright((uv.iter().sum::<DVec2>() / 4.0).floor() - shift, DVec2::ONE)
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
