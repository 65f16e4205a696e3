//! What a reader hands over: triangles, materials and images, in glTF's conventions.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

/// The lowest and the highest corner of the box around some points. With none, they are infinite.
pub fn bounds(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    points.into_iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

/// Everything visible in a source. Indices need not be checked: a mesh with a bad one is left out with a warning.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// One for each node that shows a mesh.
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// Nodes that move something visible which is not among the meshes.
    pub deformers: BTreeSet<usize>,
    /// Nodes whose meshes are boxes that an earlier conversion fitted.
    pub fitted: BTreeSet<usize>,
}

impl Scene {
    /// Multiplies every length, to go with a rig whose translations were.
    pub(crate) fn scale(&mut self, factor: f64) {
        for mesh in &mut self.meshes {
            mesh.joints.iter_mut().for_each(|joint| joint.mesh_to_joint.translation *= factor);
            let positions = mesh.primitives.iter_mut().flat_map(|primitive| &mut primitive.positions);
            positions.for_each(|position| *position *= factor as f32);
        }
    }
}

/// The triangles that one node shows.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The node of the rig that carries it, and any vertex that has no weight.
    pub node: usize,
    /// Boxes may be split over several.
    pub primitives: Vec<Primitive>,
    /// The skin; empty for a rigid mesh.
    pub joints: Vec<Joint>,
}

/// One joint of a skin.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// The node of the rig.
    pub node: usize,
    /// From the mesh's positions into that node's local space: glTF's inverse bind matrix.
    pub mesh_to_joint: DAffine3,
}

/// Triangles of one material. Vertices need not be shared: equal positions are welded.
#[derive(Clone, Debug, Default)]
pub struct Primitive {
    /// In the local space of [`Mesh::node`], where the mesh is rigid.
    pub positions: Vec<Vec3>,
    /// None, or one a vertex: 0 to 1 across the image, from its top left.
    pub uvs: Vec<Vec2>,
    /// None, or one a vertex: linear RGBA, which multiplies the material.
    pub colours: Vec<Vec4>,
    /// None, or the same number for each vertex, vertex by vertex; pad with a weight of 0.
    pub influences: Vec<Influence>,
    /// Vertex indices, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// An index into [`Scene::materials`]; white without one.
    pub material: Option<usize>,
}

/// How much one joint moves one vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influence {
    /// An index into [`Mesh::joints`].
    pub joint: u32,
    /// A vertex's weights need not add up to 1.
    pub weight: f32,
}

/// The base colour of a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Linear RGBA, which multiplies the image.
    pub colour: Vec4,
    /// An index into [`Scene::images`].
    pub image: Option<usize>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// Whether alpha is ignored.
    pub opaque: bool,
    /// If set, an alpha below this is clear and any other opaque.
    pub cutoff: Option<f32>,
    /// Whether a lone rectangle shows from behind too.
    pub double_sided: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            colour: Vec4::ONE,
            image: None,
            wrap: [Wrap::Repeat; 2],
            opaque: false,
            cutoff: None,
            double_sided: true,
        }
    }
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// A base colour image.
#[derive(Clone, Debug)]
pub struct Image {
    /// For messages.
    pub name: String,
    /// An image file, decoded only if a face shows it. One that cannot be is a warning, and drawn white.
    pub bytes: Vec<u8>,
}
