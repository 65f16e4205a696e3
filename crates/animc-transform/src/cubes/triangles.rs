//! A mesh's triangles, sorted by the node that carries them and moved into its space.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec2, DVec3, Vec4};

use crate::mesh::{Mesh, Primitive, Scene};

const MAX_TRIANGLES: usize = 2_000_000;
/// The share of a vertex's weight at which one joint counts as its only one.
const RIGID_SHARE: f32 = 0.995;

#[derive(Clone, Copy)]
pub(super) struct Triangle<'a> {
    /// Counter-clockwise from outside.
    pub corners: [DVec3; 3],
    pub vertices: [u32; 3],
    pub primitive: &'a Primitive,
}

impl Triangle<'_> {
    pub fn uv(&self, corner: usize) -> DVec2 {
        self.primitive.uvs.get(self.vertices[corner] as usize).map_or(DVec2::ZERO, |uv| uv.as_dvec2())
    }

    pub fn colour(&self, corner: usize) -> Vec4 {
        self.primitive.colours.get(self.vertices[corner] as usize).copied().unwrap_or(Vec4::ONE)
    }

    pub fn centroid(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }

    /// Outward, and twice as long as the triangle is large.
    pub fn normal(&self) -> DVec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }
}

/// What one node carries of a mesh.
#[derive(Default)]
pub(super) struct Carried<'a> {
    /// Moved by that node alone.
    pub rigid: Vec<Triangle<'a>>,
    /// Moved mostly by that node.
    pub bending: Vec<Triangle<'a>>,
}

/// Says what is wrong with a mesh that later steps could not index freely.
pub(super) fn check(mesh: &Mesh, scene: &Scene, nodes: usize) -> Result<(), &'static str> {
    let demand = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
    demand(
        mesh.node < nodes && mesh.joints.iter().all(|joint| joint.node < nodes),
        "it names a node that does not exist",
    )?;
    demand(mesh.joints.iter().all(|joint| joint.mesh_to_joint.is_finite()), "a bind matrix is not finite")?;
    let triangles: usize = mesh.primitives.iter().map(|primitive| primitive.triangles.len()).sum();
    demand(triangles <= MAX_TRIANGLES, "it has more than two million triangles")?;
    mesh.primitives.iter().try_for_each(|part| {
        let count = part.positions.len();
        demand(
            part.triangles.as_flattened().iter().all(|&index| (index as usize) < count),
            "a triangle names a vertex that does not exist",
        )?;
        let matching = [part.uvs.len(), part.colours.len()].iter().all(|&length| length == 0 || length == count);
        demand(matching && part.influences.len().is_multiple_of(count), "its attributes differ in length")?;
        demand(
            part.material.is_none_or(|index| index < scene.materials.len()),
            "it names a material that does not exist",
        )?;
        let known = part.influences.iter().all(|pull| pull.weight == 0.0 || (pull.joint as usize) < mesh.joints.len());
        demand(known, "a vertex names a joint that does not exist")?;
        let finite = part.positions.iter().all(|at| at.is_finite()) && part.uvs.iter().all(|uv| uv.is_finite());
        demand(finite, "a position or a UV is not finite")
    })
}

/// The parts of a mesh by node. Every joint with any weight is added to `movers`.
pub(super) fn split<'a>(mesh: &'a Mesh, movers: &mut BTreeSet<usize>) -> BTreeMap<usize, Carried<'a>> {
    let mut parts: BTreeMap<usize, Carried> = BTreeMap::new();
    let mut weighted = vec![false; mesh.joints.len()];
    let mut shares: Vec<(usize, f32)> = Vec::new();
    for primitive in &mesh.primitives {
        let each = primitive.influences.len() / primitive.positions.len().max(1);
        primitive
            .influences
            .iter()
            .filter(|pull| pull.weight > 0.0)
            .for_each(|pull| weighted[pull.joint as usize] = true);
        for &(mut vertices) in &primitive.triangles {
            shares.clear();
            let pulls = vertices.iter().flat_map(|&vertex| &primitive.influences[vertex as usize * each..][..each]);
            for pull in pulls.filter(|pull| pull.weight > 0.0) {
                match shares.iter_mut().find(|(joint, _)| *joint == pull.joint as usize) {
                    Some((_, weight)) => *weight += pull.weight,
                    None => shares.push((pull.joint as usize, pull.weight)),
                }
            }
            let total: f32 = shares.iter().map(|(_, weight)| weight).sum();
            let strongest = shares.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let joint = strongest.map(|&(joint, _)| &mesh.joints[joint]);
            let (node, matrix) =
                joint.map_or((mesh.node, &DAffine3::IDENTITY), |joint| (joint.node, &joint.mesh_to_joint));
            if matrix.matrix3.determinant() < 0.0 {
                vertices.swap(1, 2);
            }
            let corners =
                vertices.map(|vertex| matrix.transform_point3(primitive.positions[vertex as usize].as_dvec3()));
            let part = parts.entry(node).or_default();
            let is_rigid = strongest.is_none_or(|&(_, weight)| weight >= total * RIGID_SHARE);
            if is_rigid { &mut part.rigid } else { &mut part.bending }.push(Triangle { corners, vertices, primitive });
        }
    }
    movers.extend(mesh.joints.iter().zip(weighted).filter(|(_, weighted)| *weighted).map(|(joint, _)| joint.node));
    parts
}
