//! FBX's meshes and skins.

use animc_core::Diagnostic;
use animc_transform::mesh::{Influence, Joint, Mesh, Primitive, Scene};
use glam::{DAffine3, DVec3, Vec2, Vec4};

use crate::materials::{Looks, base_texture};
use crate::maths;
use crate::nodes::Nodes;

/// Corners and joints of all meshes, counted again for each node that shows them.
const MAX_ELEMENTS: usize = 8_000_000;
/// The joints of a vertex that count. ufbx lists the heaviest first.
const MAX_INFLUENCES: usize = 8;

pub(crate) fn read(scene: &ufbx::Scene, nodes: &Nodes, looks: Looks, warnings: &mut Vec<Diagnostic>) -> Scene {
    let mut found = Scene::default();
    let (mut elements, mut left_out) = (0, 0);
    for holder in scene.nodes.iter().filter(|node| !is_coarser_level(node)) {
        let (Some(mesh), Some(node)) = (&holder.mesh, nodes.place(holder)) else { continue };
        let skin = mesh.skin_deformers.first().map(AsRef::as_ref);
        elements += mesh.num_indices + skin.map_or(0, |skin: &ufbx::SkinDeformer| skin.clusters.len());
        if elements > MAX_ELEMENTS {
            found.deformers.insert(node);
            left_out += 1;
            continue;
        }
        // The geometric transform moves a node's mesh but not its children, so it goes into the vertices.
        let to_node = maths::scaling(nodes.units[node]) * maths::affine(&holder.geometry_to_node);
        let joint = |cluster: &ufbx::SkinCluster| match cluster.bone_node.as_ref().and_then(|bone| nodes.place(bone)) {
            Some(bone) => {
                let to_bone = maths::scaling(nodes.units[bone]) * maths::affine(&cluster.geometry_to_bone);
                Joint { node: bone, mesh_to_joint: to_bone * to_node.inverse() }
            }
            None => Joint { node, mesh_to_joint: DAffine3::IDENTITY },
        };
        let joints = skin.into_iter().flat_map(|skin| &skin.clusters).map(joint).collect();
        let mut primitives = Vec::new();
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let material = holder.materials.get(part.index as usize).map(AsRef::as_ref);
            primitives.push(Part { mesh, skin, material, to_node }.primitive(&part.face_indices));
        }
        if !primitives.is_empty() {
            found.meshes.push(Mesh { node, primitives, joints });
        }
    }
    if left_out > 0 {
        let message = format!("{left_out} meshes are left out, as all have more than {MAX_ELEMENTS} corners");
        warnings.push(Diagnostic::new(message).with_code("limit").with_cure("use simpler meshes"));
        let bones = scene.skin_clusters.iter().filter_map(|cluster| nodes.place(cluster.bone_node.as_ref()?));
        found.deformers.extend(bones);
    }
    if !(scene.nurbs_surfaces.is_empty() && scene.nurbs_trim_surfaces.is_empty()) {
        let warning = Diagnostic::new("the NURBS surfaces are left out").with_code("unsupported");
        warnings.push(warning.with_cure("convert them to polygons before the export"));
    }
    Scene { materials: looks.materials, images: looks.images, ..found }
}

/// Whether a node is a child of a level-of-detail group, and not its first. An engine shows only one at a time.
fn is_coarser_level(node: &ufbx::Node) -> bool {
    let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
    let finest = group.and_then(|group| group.children.first());
    finest.is_some_and(|finest| finest.element.element_id != node.element.element_id)
}

/// The faces of a mesh that share a material.
struct Part<'a> {
    mesh: &'a ufbx::Mesh,
    skin: Option<&'a ufbx::SkinDeformer>,
    material: Option<&'a ufbx::Material>,
    to_node: DAffine3,
}

impl Part<'_> {
    /// Each corner of a face becomes a vertex.
    fn primitive(&self, faces: &[u32]) -> Primitive {
        let mesh = self.mesh;
        let material = self.material.map(|material| material.element.typed_id as usize);
        let mut primitive = Primitive { material, ..Primitive::default() };
        let texture = self.material.and_then(base_texture);
        let named_set = texture.and_then(|texture| mesh.uv_sets.iter().find(|set| *set.name == *texture.uv_set));
        let uvs = named_set.map_or(&mesh.vertex_uv, |set| &set.vertex_uv);
        let to_image = texture.map_or(DAffine3::IDENTITY, |texture| maths::affine(&texture.uv_to_texture));
        // Beside a texture they are masks for a shader, and an unused set is all black.
        let is_painted = texture.is_none() && mesh.vertex_color.values.iter().any(|it| it.x + it.y + it.z > 0.0);
        let is_mirrored = self.to_node.matrix3.determinant() < 0.0;

        let mut corners = Vec::new();
        for face in faces.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3) {
            let first = primitive.positions.len() as u32;
            for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
                let position = self.to_node.transform_point3(maths::vector(mesh.vertex_position[corner]));
                primitive.positions.push(position.as_vec3());
                if uvs.exists {
                    let uv = to_image.transform_point3(DVec3::new(uvs[corner].x, uvs[corner].y, 0.0));
                    primitive.uvs.push(Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
                }
                if is_painted && mesh.vertex_color.exists {
                    primitive.colours.push(srgb_to_linear(mesh.vertex_color[corner]));
                }
                self.add_influences(mesh.vertex_indices[corner] as usize, &mut primitive.influences);
            }
            let count = ufbx::triangulate_face_vec(&mut corners, mesh, face) as usize;
            for triangle in corners.as_chunks::<3>().0.iter().take(count) {
                let [a, b, c] = triangle.map(|corner| first + corner - face.index_begin);
                primitive.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
            }
        }
        primitive
    }

    fn add_influences(&self, vertex: usize, influences: &mut Vec<Influence>) {
        let Some(skin) = self.skin else { return };
        let weights = skin
            .vertices
            .get(vertex)
            .and_then(|vertex| skin.weights.get(vertex.weight_begin as usize..)?.get(..vertex.num_weights as usize));
        let own =
            weights.into_iter().flatten().map(|it| Influence { joint: it.cluster_index, weight: it.weight as f32 });
        let width = skin.max_weights_per_vertex.min(MAX_INFLUENCES);
        influences.extend(own.chain(std::iter::repeat(Influence::default())).take(width));
    }
}

fn srgb_to_linear(colour: ufbx::Vec4) -> Vec4 {
    let linear = |value: f64| if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) };
    Vec4::new(linear(colour.x) as f32, linear(colour.y) as f32, linear(colour.z) as f32, 1.0)
}
