//! Finds the boxes among triangles: closed ones, open ones and flat ones, touching or not.

use std::collections::HashMap;

use animc_core::{Cube, Side};
use glam::DVec3;

use super::frames::{cube_around, frame_of};
use super::rectangles::{Rectangle, Surface};
use super::triangles::Triangle;

/// A shape of more rectangles than this that are no closed boxes is a dense mesh, which gets fitted cubes.
const MAX_LOOSE_RECTANGLES: usize = 512;
/// What a rectangle counts for if the shape curves at it, as a tube does: a few such are a prism, many are a limb.
const CURVED_WEIGHT: usize = 16;
/// How many faces on one edge are tried, of those nearest in the source.
const NEIGHBOURS: usize = 16;

/// A box, and the rectangle on each of its sides.
pub(super) struct Found {
    pub cube: Cube,
    pub sides: [Option<Rectangle>; 6],
}

/// The boxes in source order, and the triangles that belong to none.
pub(super) fn find<'a>(node: usize, triangles: &[Triangle<'a>]) -> (Vec<Found>, Vec<Triangle<'a>>) {
    let surface = Surface::new(triangles);
    let mut search = Search::new(&surface);
    search.take_each(|search, seed| search.enclose(seed, -1.0, 6));
    // Applying a mirror can leave a box inside out.
    search.take_each(|search, seed| search.enclose(seed, 1.0, 6));
    let spare = search.set_aside_other_shapes();
    for faces in [5, 4] {
        search.take_each(|search, seed| search.enclose(seed, -1.0, faces));
    }
    search.take_each(Search::back_to_back);
    for faces in [3, 2] {
        search.take_each(|search, seed| search.enclose(seed, -1.0, faces));
    }
    search.take_each(|_, seed| Some(vec![seed]));
    search.boxes.sort_by_key(|faces| faces.iter().copied().min());
    let found = search
        .boxes
        .iter()
        .map(|faces| assemble(node, &Vec::from_iter(faces.iter().map(|&face| surface.rectangles[face]))));
    (found.collect(), spare.into_iter().map(|index| triangles[index]).collect())
}

struct Search<'a> {
    surface: &'a Surface,
    /// Every edge as its two points, its rectangle and the corner at which it starts, sorted.
    edges: Vec<([u32; 2], usize, usize)>,
    taken: Vec<bool>,
    boxes: Vec<Vec<usize>>,
}

/// A rectangle across an edge.
#[derive(Clone, Copy)]
struct Neighbour {
    face: usize,
    /// The corner at which its opposite edge starts.
    far_edge: usize,
    /// From the shared edge to that one.
    reach: DVec3,
}

impl<'a> Search<'a> {
    fn new(surface: &'a Surface) -> Self {
        let faces = surface.rectangles.iter().enumerate();
        let mut edges: Vec<_> = faces
            .flat_map(|(face, found)| (0..4).map(move |at| ([found.points[at], found.points[(at + 1) % 4]], face, at)))
            .collect();
        edges.sort_unstable();
        Self { surface, edges, taken: vec![false; surface.rectangles.len()], boxes: Vec::new() }
    }

    fn take_each(&mut self, grow: impl Fn(&Self, usize) -> Option<Vec<usize>>) {
        for seed in 0..self.taken.len() {
            if !self.taken[seed]
                && let Some(faces) = grow(self, seed)
            {
                faces.iter().for_each(|&face| self.taken[face] = true);
                self.boxes.push(faces);
            }
        }
    }

    /// The free rectangles that run the other way along an edge of `face`.
    fn neighbours(&self, face: usize, edge: usize) -> impl Iterator<Item = Neighbour> {
        let points = self.surface.rectangles[face].points;
        let reversed = [points[(edge + 1) % 4], points[edge]];
        let middle = self.edges.partition_point(|&entry| entry < (reversed, face, 0));
        let near = self.edges[middle.saturating_sub(NEIGHBOURS / 2)..].iter().take(NEIGHBOURS);
        near.filter(move |entry| entry.0 == reversed && !self.taken[entry.1]).map(|&(_, face, at)| {
            let corners = &self.surface.rectangles[face].corners;
            Neighbour { face, far_edge: (at + 2) % 4, reach: corners[(at + 2) % 4] - corners[(at + 1) % 4] }
        })
    }

    fn neighbour_along(&self, face: usize, edge: usize, reach: DVec3) -> Option<Neighbour> {
        let fitting = self
            .neighbours(face, edge)
            .filter(|other| self.surface.is_close(other.reach.distance(reach), reach.length()));
        fitting.min_by_key(|other| other.face.abs_diff(face))
    }

    /// At least `wanted` faces of a box that lies on the side of `seed` that `side` times its normal points to.
    fn enclose(&self, seed: usize, side: f64, wanted: usize) -> Option<Vec<usize>> {
        let Rectangle { corners, .. } = &self.surface.rectangles[seed];
        let inward = self.surface.rectangles[seed].normal() * side;
        let square = |reach: &DVec3| {
            let leans = |edge: DVec3| {
                let shorter = edge.length().min(reach.length());
                !self.surface.is_close(edge.normalize().dot(reach.normalize()) * shorter, shorter)
            };
            reach.dot(inward) > 0.0 && !leans(corners[1] - corners[0]) && !leans(corners[2] - corners[1])
        };
        let mut depths = (0..4).flat_map(|edge| self.neighbours(seed, edge)).map(|wall| wall.reach).filter(square);
        depths.find_map(|depth| {
            let (mut faces, mut back) = (vec![seed], None);
            for edge in 0..4 {
                let Some(wall) = self.neighbour_along(seed, edge, depth) else { continue };
                let across = corners[(edge + 2) % 4] - corners[(edge + 1) % 4];
                back = back.or_else(|| self.neighbour_along(wall.face, wall.far_edge, across));
                faces.push(wall.face);
            }
            faces.extend(back.map(|back| back.face));
            (faces.len() >= wanted).then_some(faces)
        })
    }

    fn back_to_back(&self, seed: usize) -> Option<Vec<usize>> {
        let corners = &self.surface.rectangles[seed].corners;
        Some(vec![seed, self.neighbour_along(seed, 0, corners[2] - corners[1])?.face])
    }

    /// Whether a free neighbour meets `face` neither flat nor at a right angle.
    fn curves_at(&self, face: usize) -> bool {
        let normal = self.surface.rectangles[face].normal();
        let slope = |other: Neighbour| other.reach.normalize().dot(normal).abs();
        (0..4).flat_map(|edge| self.neighbours(face, edge)).any(|other| (0.02..0.999).contains(&slope(other)))
    }

    /// Withdraws every connected shape that is dense or not all rectangles, such as a cylinder, and gives its triangles.
    fn set_aside_other_shapes(&mut self) -> Vec<usize> {
        let mut face_of = vec![None; self.surface.points.len()];
        for (face, rectangle) in self.surface.rectangles.iter().enumerate() {
            rectangle.triangles.iter().for_each(|&triangle| face_of[triangle] = Some(face));
        }
        let islands = self.surface.islands(|triangle| face_of[triangle].is_none_or(|face| !self.taken[face]));
        let mut halves: HashMap<usize, usize> = HashMap::new();
        for (island, face) in islands.iter().zip(&face_of).filter_map(|(island, face)| Some(((*island)?, face))) {
            let count = halves.entry(island).or_default();
            let weight = face.map_or(usize::MAX, |face| if self.curves_at(face) { CURVED_WEIGHT } else { 1 });
            *count = count.saturating_add(weight);
        }
        let is_other =
            |triangle: &usize| islands[*triangle].is_some_and(|island| halves[&island] > 2 * MAX_LOOSE_RECTANGLES);
        let spare: Vec<usize> = (0..islands.len()).filter(is_other).collect();
        spare.iter().filter_map(|&triangle| face_of[triangle]).for_each(|face| self.taken[face] = true);
        spare
    }
}

fn assemble(node: usize, faces: &[Rectangle]) -> Found {
    let edges = |face: &Rectangle| {
        let [a, b, c, d] = face.corners;
        [b - a + c - d, d - a + c - b]
    };
    let area = |face: &&Rectangle| edges(face).map(DVec3::length_squared).iter().product::<f64>();
    // The largest face gives the axes with the least rounding.
    let [first, second] = edges(faces.iter().max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or(&faces[0]));
    let mut cube = cube_around(node, frame_of(first, second), faces.iter().flat_map(|face| face.corners));
    let is_flat = faces.iter().all(|face| face.normal().dot(faces[0].normal()).abs() > 0.5);
    if is_flat {
        cube.size[(cube.rotation.inverse() * faces[0].normal()).abs().max_position()] = 0.0;
    }
    let mut sides = [None; 6];
    for face in faces {
        let normal = face.normal();
        let inside_out = !is_flat && normal.dot(face.corners[0] - cube.center) < 0.0;
        let outward = cube.rotation.inverse() * if inside_out { -normal } else { normal };
        let side = Side::ALL.iter().position(|side| side.normal().dot(outward) > 0.7);
        side.into_iter().for_each(|side| sides[side] = Some(*face));
    }
    Found { cube, sides }
}
