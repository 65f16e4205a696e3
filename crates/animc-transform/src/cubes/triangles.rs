//! A mesh's triangles, and the joints that carry them.

use glam::{DAffine3, DVec2, DVec3, Vec4};

use crate::mesh::{Influence, Mesh, Primitive, Scene};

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

    pub fn influences(&self, corner: usize) -> &[Influence] {
        let each = self.primitive.influences.len() / self.primitive.positions.len();
        &self.primitive.influences[self.vertices[corner] as usize * each..][..each]
    }

    /// In another space, and still counter-clockwise if that is mirrored.
    pub fn transformed(mut self, matrix: &DAffine3) -> Self {
        if matrix.matrix3.determinant() < 0.0 {
            self.vertices.swap(1, 2);
            self.corners.swap(1, 2);
        }
        Self { corners: self.corners.map(|corner| matrix.transform_point3(corner)), ..self }
    }

    /// Outward, and twice as long as the triangle is large.
    pub fn normal(&self) -> DVec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }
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

/// The joint with the most weight on a triangle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Carrier {
    /// An index into [`Mesh::joints`]; `None` for the mesh's own node.
    pub joint: Option<usize>,
    /// Whether it alone moves the triangle.
    pub is_rigid: bool,
}

pub(super) fn carrier(triangle: &Triangle) -> Carrier {
    let pulls = || (0..3).flat_map(|corner| triangle.influences(corner)).filter(|pull| pull.weight > 0.0);
    let Some(strongest) = pulls().max_by(|a, b| a.weight.total_cmp(&b.weight)) else {
        return Carrier { joint: None, is_rigid: true };
    };
    let own: f32 = pulls().filter(|pull| pull.joint == strongest.joint).map(|pull| pull.weight).sum();
    let total: f32 = pulls().map(|pull| pull.weight).sum();
    Carrier { joint: Some(strongest.joint as usize), is_rigid: own >= total * RIGID_SHARE }
}

/// The nodes of the joints that have any weight.
pub(super) fn weighted_nodes(mesh: &Mesh) -> impl Iterator<Item = usize> {
    let mut is_weighted = vec![false; mesh.joints.len()];
    for pull in mesh.primitives.iter().flat_map(|primitive| &primitive.influences).filter(|pull| pull.weight > 0.0) {
        is_weighted[pull.joint as usize] = true;
    }
    mesh.joints.iter().zip(is_weighted).filter(|(_, is_weighted)| *is_weighted).map(|(joint, _)| joint.node)
}
