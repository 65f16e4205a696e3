//! Solid voxelisation of a piece, by ray stabbing (Nooruddin and Turk 2003), which forgives open and crossing surfaces.
//!
//! From each voxel, six rays along the axes count the surface's winding number. A voxel is solid if most rays find it inside
//! the piece's whole shapes, and some find it inside the piece's own facets. Sheets and tips that pass between the centres
//! of voxels are added from points on the surface.

use animc_core::Cube;
use glam::{DAffine3, DVec3, UVec2, UVec3, Vec3};

use super::pieces::Piece;
use crate::cubes::binding::Facet;
use crate::cubes::frames::cube_around;
use crate::cubes::raster::{Coverage, fill};

/// How much smaller the grid is than the piece on each side, in voxels, since a box around a round part is too large.
const INSET: f64 = 0.3;
/// What it is worth to cover a solid voxel, by how many of its six neighbours are solid too. One of a thin part is more of
/// the outline than one of a thick part.
const SOLID: [i32; 7] = [THIN, THIN, THIN, 14, 9, 6, 2];
const THIN: i32 = 22;
/// A voxel whose centre is outside, but which the surface passes through; and one that is all outside.
const GRAZED: i32 = -7;
const EMPTY: i32 = -15;

pub(super) struct Grid {
    /// What it fills, in the world at rest.
    pub bounds: Cube,
    pub counts: UVec3,
    /// For each voxel, X first.
    pub worths: Vec<i32>,
}

impl Grid {
    /// `whole` are the facets of the piece's shapes on every node.
    pub fn of<'a>(piece: &Piece, facets: &'a [Facet], whole: impl Iterator<Item = &'a Facet>, voxel: f64) -> Self {
        let own = || piece.facets.iter().map(|&facet| &facets[facet]);
        let mut bounds = cube_around(piece.node, piece.rotation, own().flat_map(|facet| facet.corners));
        bounds.size = (bounds.size - 2.0 * INSET * voxel).max(bounds.size * 0.85).max(DVec3::splat(voxel / 4.0));
        let counts = (bounds.size / voxel).round().as_uvec3().clamp(UVec3::ONE, UVec3::splat(160));
        let from_grid = DAffine3::from_scale_rotation_translation(
            bounds.size / counts.as_dvec3(),
            bounds.rotation,
            bounds.corners()[0],
        );
        let to_grid = from_grid.inverse();
        let place = |facet: &Facet| facet.corners.map(|corner| to_grid.transform_point3(corner).as_vec3());
        let mut grid = Self { bounds, counts, worths: Vec::new() };

        let own_votes = grid.votes(&Vec::from_iter(own().map(place)));
        let whole_votes = grid.votes(&Vec::from_iter(whole.map(place)));
        let is_solid: Vec<bool> =
            own_votes.iter().zip(&whole_votes).map(|(&own, &whole)| own >= 2 && whole >= 3).collect();
        let is_inside = |index: usize| whole_votes[index] >= 3;
        let worth = |cell: UVec3| match grid.index(cell) {
            index if is_solid[index] => SOLID[grid.neighbours(cell).filter(|&other| is_solid[other]).count()],
            // It is another node's part of the shape.
            index if is_inside(index) => 0,
            _ => EMPTY,
        };
        let mut worths: Vec<i32> = grid.cells().map(worth).collect();

        // The first normal of the surface in each voxel.
        let mut normals = vec![Vec3::ZERO; worths.len()];
        for facet in own() {
            let normal = facet.normal().normalize_or_zero().as_vec3();
            for point in points_on(place(facet)) {
                let cell = point.as_uvec3().min(counts - 1);
                let index = grid.index(cell);
                if normals[index] == Vec3::ZERO {
                    normals[index] = normal;
                }
                let is_thin = || normals[index].dot(normal) < -0.6 || !grid.neighbours(cell).any(is_inside);
                worths[index] = match worths[index] {
                    EMPTY | GRAZED if facet.filler.is_none() && is_thin() => THIN,
                    EMPTY => GRAZED,
                    0 => SOLID[5],
                    worth => worth,
                };
            }
        }
        grid.worths = worths;
        grid
    }

    pub fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.counts.y + cell.y) * self.counts.x + cell.x) as usize
    }

    pub fn cells(&self) -> impl Iterator<Item = UVec3> + use<> {
        cells_between(UVec3::ZERO, self.counts)
    }

    fn neighbours(&self, cell: UVec3) -> impl Iterator<Item = usize> {
        let steps = UVec3::AXES.into_iter().flat_map(move |axis| [cell + axis, cell.wrapping_sub(axis)]);
        steps.filter(|other| other.cmplt(self.counts).all()).map(|other| self.index(other))
    }

    /// The cube that the voxels from `low` up to `high` fill.
    pub fn cube(&self, low: UVec3, high: UVec3) -> Cube {
        let step = self.bounds.size / self.counts.as_dvec3();
        let mut cube = self.bounds.clone();
        cube.center += cube.rotation * ((low + high).as_dvec3() / 2.0 * step - cube.size / 2.0);
        cube.size = (high - low).as_dvec3() * step;
        cube
    }

    /// For each voxel, how many of its six rays find it inside the triangles.
    fn votes(&self, triangles: &[[Vec3; 3]]) -> Vec<u8> {
        let mut votes = vec![0; self.counts.element_product() as usize];
        for axis in 0..3 {
            let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
            let (size, depth) = (UVec2::new(self.counts[u], self.counts[v]), self.counts[axis] as usize);
            // For each ray, the crossings before each voxel's centre and after the last.
            let mut crossings = vec![0_i32; size.element_product() as usize * (depth + 1)];
            for corners in triangles {
                // The rays are a little off centre, so that none runs along an edge of a regular mesh.
                let flat = corners.map(|corner| glam::Vec2::new(corner[u] + 0.0137, corner[v] + 0.0071));
                let sign = (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]).signum() as i32;
                let heights = Vec3::from_array(corners.map(|corner| corner[axis]));
                fill(flat, size, Coverage::Centres, |ray, weights| {
                    crossings[ray * (depth + 1) + ((heights.dot(weights) + 0.5) as usize).min(depth)] += sign;
                });
            }
            for (ray, crossings) in (0..).zip(crossings.chunks(depth + 1)) {
                let (total, mut behind) = (crossings.iter().sum::<i32>(), 0);
                let mut cell = UVec3::AXES[u] * (ray % size.x) + UVec3::AXES[v] * (ray / size.x);
                for crossing in &crossings[..depth] {
                    behind += crossing;
                    votes[self.index(cell)] += u8::from(behind != 0) + u8::from(behind != total);
                    cell[axis] += 1;
                }
            }
        }
        votes
    }
}

pub(super) fn cells_between(low: UVec3, high: UVec3) -> impl Iterator<Item = UVec3> {
    (low.z..high.z)
        .flat_map(move |z| (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| UVec3::new(x, y, z))))
}

/// Points all over a triangle, under a voxel apart.
fn points_on([a, b, c]: [Vec3; 3]) -> impl Iterator<Item = Vec3> {
    let steps = |length: f32| ((length * 1.3) as u32 + 1).min(400);
    let rows = steps(a.distance(c).max(b.distance(c)));
    (0..rows).flat_map(move |row| {
        let [from, to] = [a, b].map(|end| end.lerp(c, (row as f32 + 0.5) / rows as f32));
        let columns = steps(from.distance(to));
        (0..columns).map(move |column| from.lerp(to, (column as f32 + 0.5) / columns as f32))
    })
}
