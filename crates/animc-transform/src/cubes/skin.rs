//! The triangles that are no boxes, welded into one skinned surface.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};

use super::frames::Bounds;
use super::triangles::Triangle;
use crate::mesh::{Mesh, Primitive};

/// A triangle's edge that no other shares.
pub(super) const OPEN: u32 = u32::MAX;

/// What one node does to one vertex.
#[derive(Clone, Copy)]
pub(super) struct Pull {
    pub node: usize,
    /// Those of a vertex add up to 1.
    pub weight: f64,
    /// In the node's space.
    pub local: DVec3,
}

/// Adds the pulls on a vertex to `pulls`. A vertex with no weight follows the mesh's own node.
pub(super) fn pulls_of(mesh: &Mesh, primitive: &Primitive, vertex: usize, pulls: &mut Vec<Pull>) {
    let position = primitive.positions[vertex].as_dvec3();
    let each = primitive.influences.len() / primitive.positions.len();
    let influences = primitive.influences[vertex * each..][..each].iter();
    let influences = influences.filter(|pull| pull.weight > 0.0 && pull.weight.is_finite());
    let total: f64 = influences.clone().map(|pull| f64::from(pull.weight)).sum();
    if total == 0.0 {
        pulls.push(Pull { node: mesh.node, weight: 1.0, local: position });
    }
    for influence in influences {
        let joint = &mesh.joints[influence.joint as usize];
        let local = joint.mesh_to_joint.transform_point3(position);
        pulls.push(Pull { node: joint.node, weight: f64::from(influence.weight) / total, local });
    }
}

/// Linear blend skinning.
pub(super) fn skinned(pulls: &[Pull], pose: &[DAffine3]) -> DVec3 {
    pulls.iter().map(|pull| pose[pull.node].transform_point3(pull.local) * pull.weight).sum()
}

/// The vertices of a primitive, in the world.
pub(super) fn posed_vertices(mesh: &Mesh, primitive: &Primitive, pose: &[DAffine3]) -> Vec<DVec3> {
    let mut pulls = Vec::new();
    let vertices = (0..primitive.positions.len()).map(|vertex| {
        pulls.clear();
        pulls_of(mesh, primitive, vertex, &mut pulls);
        skinned(&pulls, pose)
    });
    vertices.collect()
}

/// Vertices are one point if they lie together and have the same weights, so that they never part.
pub(super) struct Skin<'a> {
    /// Their own corners are not used.
    pub triangles: Vec<Triangle<'a>>,
    /// For each triangle, counter-clockwise from outside in the world.
    pub points: Vec<[u32; 3]>,
    /// For the edge from each corner of each triangle: the triangle across it, or [`OPEN`].
    pub neighbours: Vec<[u32; 3]>,
    /// The diagonal of the box around it at rest. Lengths of the fit are shares of this.
    pub size: f64,
    pulls: Vec<Pull>,
    /// Where each point's pulls start, and then their count.
    starts: Vec<usize>,
}

impl<'a> Skin<'a> {
    /// Each triangle comes with its mesh, and the node in whose space it winds counter-clockwise.
    pub fn new(given: Vec<(&'a Mesh, usize, Triangle<'a>)>, rest: &[DAffine3]) -> Self {
        let corners = given.iter().flat_map(|(_, node, it)| it.corners.map(|at| rest[*node].transform_point3(at)));
        let size = Bounds::of(corners).size().length();
        let (triangles, points, neighbours, pulls) = Default::default();
        let mut skin = Self { triangles, points, neighbours, size, pulls, starts: vec![0] };
        let mut point_of_vertex: HashMap<*const Primitive, Vec<u32>> = HashMap::new();
        let (mut point_at, mut seen) = (HashMap::new(), HashSet::new());
        for (mesh, node, mut triangle) in given {
            if rest[node].matrix3.determinant() < 0.0 {
                triangle.vertices.swap(1, 2);
            }
            let primitive = triangle.primitive;
            let known = point_of_vertex.entry(primitive).or_insert_with(|| vec![OPEN; primitive.positions.len()]);
            let [a, b, c] = triangle.vertices.map(|vertex| {
                if known[vertex as usize] == OPEN {
                    known[vertex as usize] = skin.weld(mesh, primitive, vertex as usize, rest, &mut point_at);
                }
                known[vertex as usize]
            });
            // Cubes show from both sides, so a copy that only gives a triangle a back is of no use.
            let mut looks = [(a, 0), (b, 1), (c, 2)]
                .map(|(point, corner)| (point, triangle.uv(corner).as_vec2().to_array().map(f32::to_bits)));
            looks.sort_unstable();
            if a != b && b != c && c != a && seen.insert((looks, primitive.material)) {
                skin.triangles.push(triangle);
                skin.points.push([a, b, c]);
            }
        }
        skin.neighbours = neighbours_of(&skin.points);
        skin
    }

    pub fn point_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn pulls(&self, point: u32) -> &[Pull] {
        &self.pulls[self.starts[point as usize]..self.starts[point as usize + 1]]
    }

    fn weld(
        &mut self,
        mesh: &Mesh,
        primitive: &Primitive,
        vertex: usize,
        rest: &[DAffine3],
        point_at: &mut HashMap<([u64; 3], u64), u32>,
    ) -> u32 {
        let (start, new) = (self.pulls.len(), self.point_count() as u32);
        pulls_of(mesh, primitive, vertex, &mut self.pulls);
        let pulls = &self.pulls[start..];
        let cell = (skinned(pulls, rest) * (1e6 / self.size)).round().to_array().map(|step| (step + 0.0).to_bits());
        let hash = |pull: &Pull| ((pull.weight * 32.0).round() as u64).wrapping_mul((pull.node as u64 + 7).pow(3));
        let point = *point_at.entry((cell, pulls.iter().map(hash).fold(0, u64::wrapping_add))).or_insert(new);
        if point == new {
            self.starts.push(self.pulls.len());
        } else {
            self.pulls.truncate(start);
        }
        point
    }
}

/// Where more than two triangles share an edge, they pair in their order.
fn neighbours_of(points: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut edges: Vec<(u64, u32)> = Vec::with_capacity(points.len() * 3);
    for (triangle, points) in (0..).zip(points) {
        for corner in 0..3 {
            let (from, to) = (points[corner], points[(corner + 1) % 3]);
            edges.push((u64::from(from.min(to)) << 32 | u64::from(from.max(to)), triangle * 3 + corner as u32));
        }
    }
    edges.sort_unstable();
    let mut neighbours = vec![[OPEN; 3]; points.len()];
    for &[(_, a), (_, b)] in edges.chunk_by(|a, b| a.0 == b.0).flat_map(|shared| shared.as_chunks().0) {
        neighbours.as_flattened_mut()[a as usize] = b / 3;
        neighbours.as_flattened_mut()[b as usize] = a / 3;
    }
    neighbours
}
