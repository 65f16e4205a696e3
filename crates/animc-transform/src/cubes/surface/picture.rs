//! Paints a patch: its facets as seen straight from outside, and clear texels around them.

use animc_core::{Side, Texture};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::patch::Patch;
use crate::cubes::binding::Facet;
use crate::cubes::raster::{Coverage, fill};
use crate::cubes::shading::{CLEAR, Shading};
use crate::cubes::triangles::Triangle;

/// The height of a texel that nothing has covered, and of one where the source is clear.
const EMPTY: f32 = f32::MIN;
const CUT_OUT: f32 = f32::MIN / 2.0;

pub(super) struct Painter<'a> {
    pub facets: &'a [Facet],
    pub triangles: &'a [Triangle<'a>],
    pub shading: &'a Shading<'a>,
    /// How far a patch may lie from its facets as a rule. A detail this near above another may sink under it.
    pub typical_depth: f64,
}

impl Painter<'_> {
    /// `corners` are those of the patch's cube in the world, and `nearby` the other patches of its node that face its way.
    pub fn paint<'p>(
        &self,
        patch: &Patch,
        corners: [DVec3; 8],
        size: UVec2,
        nearby: impl Iterator<Item = &'p Patch>,
    ) -> Texture {
        let [origin, bottom_left, _, top_right] = Side::PosZ.corners().map(|corner| corners[corner]);
        let per_length = |edge: DVec3, texels: u32| edge * (f64::from(texels) / edge.length_squared());
        let axes = [
            per_length(top_right - origin, size.x),
            per_length(bottom_left - origin, size.y),
            patch.rectangle.rotation * DVec3::Z,
        ];
        let place = |point: DVec3| DVec3::from_array(axes.map(|axis| axis.dot(point - origin))).as_vec3();
        let mut texels = vec![[0; 4]; size.element_product() as usize];
        let mut heights = vec![EMPTY; texels.len()];
        let slab = patch.depth.max(self.typical_depth) as f32;

        for facet in patch.facets.iter().map(|&facet| &self.facets[facet]) {
            let (at, colour) = (facet.corners.map(place), self.colours(facet));
            fill(at.map(Vec3::xy), size, Coverage::Centres, |texel, weights| {
                let colour = colour(weights);
                let height = if colour[3] < CLEAR { CUT_OUT } else { height_at(&at, weights) };
                if height > heights[texel] {
                    heights[texel] = height;
                    texels[texel] = colour;
                }
            });
        }

        // Every texel that the patch or a flap touches is drawn, or the stairs of two edges would leave pinholes.
        let mut touch = |at: [Vec2; 3], colour: &dyn Fn(Vec3) -> [u8; 4], height: f32| {
            fill(at, size, Coverage::Conservative, |texel, weights| {
                if heights[texel] == EMPTY {
                    texels[texel] = colour(weights);
                    heights[texel] = if texels[texel][3] < CLEAR { CUT_OUT } else { height };
                }
            });
        };
        let (floor, unconfirmed) = (-3.0 * slab, -3.1 * slab);
        for facet in patch.facets.iter().map(|&facet| &self.facets[facet]) {
            let colour = self.colours(facet);
            touch(facet.corners.map(|corner| place(corner).xy()), &|weights| colour(inset(weights)), floor);
        }
        for meets in [true, false] {
            for flap in patch.flaps.iter().filter(|flap| flap.meets == meets) {
                let [a, b, c, d] = flap.corners.map(|corner| place(corner).xy());
                let [from, to] = [flap.edge, (flap.edge + 1) % 3].map(|corner| Vec3::AXES[corner]);
                let (colour, height) =
                    (self.colours(&self.facets[flap.facet]), if meets { floor } else { unconfirmed });
                touch([a, b, c], &|weights| colour(inset(to.lerp(from, weights.x))), height);
                touch([a, c, d], &|weights| colour(inset(from.lerp(to, weights.y))), height);
            }
        }

        // What the source has there wins: under a flap the neighbour's colours, and elsewhere any detail on top.
        let normal = axes[2];
        for facet in nearby.flat_map(|other| &other.facets).map(|&facet| &self.facets[facet]) {
            let at = facet.corners.map(place);
            if at.iter().all(|corner| corner.z > slab) || facet.normal().dot(normal) <= 0.0 {
                continue;
            }
            // A filler lies under the surface of another node, and is no detail.
            let ceiling = if facet.filler.is_some() { floor } else { f32::MAX };
            let triangle = &self.triangles[facet.source];
            fill(at.map(Vec3::xy), size, Coverage::Centres, |texel, weights| {
                let height = height_at(&at, weights);
                if heights[texel] > CUT_OUT && heights[texel] <= ceiling && height > heights[texel] && height <= slab {
                    let colour = self.shading.colour(triangle, facet.source_weights(weights));
                    if colour[3] >= texels[texel][3] {
                        heights[texel] = height;
                        texels[texel] = colour;
                    }
                }
            });
        }
        // An overlap with no surface under it would stand out as a fin.
        texels
            .iter_mut()
            .zip(heights)
            .filter(|(_, height)| *height == unconfirmed)
            .for_each(|(texel, _)| *texel = [0; 4]);
        Texture { width: size.x, height: size.y, rgba: texels.into_flattened() }
    }

    fn colours<'f>(&'f self, facet: &'f Facet) -> impl Fn(Vec3) -> [u8; 4] + 'f {
        let triangle = &self.triangles[facet.source];
        let plain = self.shading.plain_colour(triangle);
        move |weights| plain.unwrap_or_else(|| self.shading.colour(triangle, facet.source_weights(weights)))
    }
}

fn height_at(corners: &[Vec3; 3], weights: Vec3) -> f32 {
    Vec3::from_array(corners.map(|corner| corner.z)).dot(weights)
}

/// Just inside the triangle, since the texels on its edge may belong to the next island of the image.
fn inset(weights: Vec3) -> Vec3 {
    weights.lerp(Vec3::splat(1.0 / 3.0), 0.05)
}
