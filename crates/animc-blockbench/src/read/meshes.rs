//! Mesh elements, and the weights that an armature's bones give their vertices.

use std::collections::BTreeMap;

use animc_bedrock::space::model_to_gltf;
use animc_core::PIXELS_PER_METRE;
use animc_files::json::{Member, Problem};
use animc_transform::mesh::{Influence, Joint, Mesh, Primitive};
use glam::{DAffine3, DQuat, DVec2, DVec3, EulerRot};

use super::fields::{Fields, Result, to_number, to_numbers};
use super::outliner::{Element, Outliner};
use super::textures::Textures;

/// The heaviest so many weights of a vertex count.
const MAX_INFLUENCES: usize = 8;
/// How many characters of a mesh's UUID the key of a weight starts with.
const UUID_PREFIX: usize = 6;

/// By the key of a vertex: joints and their weights, the heaviest first.
type VertexWeights<'a> = BTreeMap<&'a str, Vec<(usize, f64)>>;

/// By an armature's joint.
pub(super) struct Weights<'a>(BTreeMap<usize, VertexWeights<'a>>);

impl<'a> Weights<'a> {
    pub fn read(outliner: &Outliner<'a>) -> Result<Self> {
        let mut all: BTreeMap<usize, VertexWeights> = BTreeMap::new();
        for (joint, member) in outliner.members.iter().enumerate() {
            let (Some(fields), Some(armature)) = (member.fields, member.armature) else { continue };
            for Member { key, value } in fields.members("vertex_weights")? {
                let weight = to_number(value)?;
                if weight > 0.0 {
                    let weights = all.entry(armature).or_default().entry(key.as_str()).or_default();
                    weights.insert(weights.partition_point(|other| other.1 >= weight), (joint, weight));
                    weights.truncate(MAX_INFLUENCES);
                }
            }
        }
        Ok(Self(all))
    }

    fn of(&self, armature: Option<usize>, mesh_uuid: &str, vertex: &str) -> &[(usize, f64)] {
        let Some(weights) = armature.and_then(|armature| self.0.get(&armature)) else { return &[] };
        let key = format!("{}:{vertex}", &mesh_uuid[..mesh_uuid.floor_char_boundary(UUID_PREFIX)]);
        // The first versions with armatures did not name the mesh.
        weights.get(key.as_str()).or_else(|| weights.get(vertex)).map_or(&[], Vec::as_slice)
    }
}

struct Vertex<'a> {
    /// In the joint's frame, in glTF space.
    position: DVec3,
    weights: &'a [(usize, f64)],
}

/// What [`read`] needs of the project.
pub(super) struct Context<'a> {
    pub outliner: &'a Outliner<'a>,
    pub textures: &'a Textures<'a>,
    pub weights: &'a Weights<'a>,
    /// Of each joint, in glTF space.
    pub rest_world: &'a [DAffine3],
}

/// A mesh with a primitive for each page, whose number is its material.
pub(super) fn read(element: &Element<'_>, context: &Context<'_>) -> Result<Mesh> {
    let vertices = vertices(element, context)?;
    let influences = vertices.values().map(|vertex| vertex.weights.len()).max().unwrap_or_default();
    let mut mesh = Mesh { node: element.joint, ..Mesh::default() };
    let mut slots: BTreeMap<usize, u32> = BTreeMap::new();
    for &(node, _) in vertices.values().flat_map(|vertex| vertex.weights) {
        slots.entry(node).or_insert_with(|| {
            let mesh_to_joint = context.rest_world[node].inverse() * context.rest_world[element.joint];
            mesh.joints.push(Joint { node, mesh_to_joint });
            mesh.joints.len() as u32 - 1
        });
    }

    let mut primitives: BTreeMap<usize, Primitive> = BTreeMap::new();
    for face in element.fields.members("faces")? {
        let face = Fields::of(&face.value)?;
        let Some(page) = context.textures.page_of(Some(face)) else { continue };
        let corners = corners(face, &vertices)?;
        // Two vertices are an edge, which shows only in the editor.
        if corners.len() < 3 {
            continue;
        }
        let primitive = primitives.entry(page).or_default();
        primitive.material = Some(page);
        let first = primitive.positions.len() as u32;
        primitive.triangles.extend((2..corners.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
        for (vertex, uv) in corners {
            primitive.positions.push(vertex.position.as_vec3());
            primitive.uvs.push((uv / context.textures.pages[page].uv_size).as_vec2());
            let own =
                vertex.weights.iter().map(|(node, weight)| Influence { joint: slots[node], weight: *weight as f32 });
            primitive.influences.extend(own.chain(std::iter::repeat(Influence::default())).take(influences));
        }
    }
    mesh.primitives = primitives.into_values().collect();
    Ok(mesh)
}

/// How far a vertex is from the mesh's joint at most, in px.
pub(super) fn reach(mesh: &Mesh) -> f64 {
    let positions = mesh.primitives.iter().flat_map(|primitive| &primitive.positions);
    positions.map(|position| position.as_dvec3().length() * PIXELS_PER_METRE).fold(0.0, f64::max)
}

fn vertices<'a>(element: &Element<'a>, context: &Context<'a>) -> Result<BTreeMap<&'a str, Vertex<'a>>> {
    let fields = element.fields;
    // Unlike all else, a mesh turns about Z first.
    let [x, y, z] = fields.vector("rotation")?.to_array().map(f64::to_radians);
    let rotation = DQuat::from_euler(EulerRot::XYZ, x, y, z);
    let to_joint = element.to_joint * DAffine3::from_rotation_translation(rotation, fields.vector("origin")?);
    let (armature, uuid) = (context.outliner.members[element.joint].armature, fields.text("uuid")?);
    let mut vertices = BTreeMap::new();
    for Member { key, value } in fields.members("vertices")? {
        let position = model_to_gltf(to_joint.transform_point3(to_numbers(value)?.into()));
        vertices.insert(key.as_str(), Vertex { position, weights: context.weights.of(armature, uuid, key) });
    }
    Ok(vertices)
}

/// The vertices of a face in their order around it, with their UVs.
fn corners<'v>(face: Fields<'_>, vertices: &'v BTreeMap<&str, Vertex<'v>>) -> Result<Vec<(&'v Vertex<'v>, DVec2)>> {
    let uvs: BTreeMap<&str, _> = face.members("uv")?.into_iter().map(|uv| (uv.key.as_str(), &uv.value)).collect();
    let mut corners = Vec::new();
    for json in face.list("vertices")? {
        let name = json.as_str().unwrap_or_default();
        let vertex = vertices.get(name).ok_or_else(|| {
            let message = format!("the mesh has no vertex {name:.40?}");
            Problem::new("structure", json.span, message, "delete this face in Blockbench")
        })?;
        corners.push((vertex, uvs.get(name).map_or(Ok([0.0; 2]), |uv| to_numbers(uv))?.into()));
    }
    // The fourth vertex of a quad goes into that edge of the first three which it lies beyond.
    if let [a, b, c, d] = corners[..] {
        let is_beyond = |edge: [DVec3; 2], opposite: DVec3| {
            let normal = |point: DVec3| (edge[1] - edge[0]).cross(point - edge[0]);
            normal(opposite).dot(normal(d.0.position)) < 0.0
        };
        if is_beyond([b.0.position, c.0.position], a.0.position) {
            corners = vec![c, a, b, d];
        } else if is_beyond([a.0.position, b.0.position], c.0.position) {
            corners = vec![a, c, b, d];
        }
    }
    Ok(corners)
}
