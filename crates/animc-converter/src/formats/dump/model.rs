//! The dump's meshes, skins and materials.

use std::collections::BTreeMap;

use animc_core::{Diagnostic, Result};
use animc_transform::mesh::{Image, Influence, Joint, Material, Mesh, Primitive, Scene, Wrap};
use glam::{DAffine3, DVec3, Vec2, Vec4};

use super::document::{self, Document};
use super::locals::Solver;
use super::numbers::{Numbers, decode_base64};
use super::world::{WorldNode, dump_to_model_local};
use super::{Placed, fault, no_such};

const INFLUENCES: usize = 4;

pub struct Meshes<'a> {
    pub document: &'a Document<'a>,
    pub nodes: &'a [WorldNode<'a>],
    pub solver: &'a Solver<'a>,
    pub placed: &'a [Placed],
}

fn check_index(index: Option<usize>, count: usize, what: &str) -> Result<()> {
    index.filter(|&index| index >= count).map_or(Ok(()), |index| Err(no_such(what, index, count)))
}

/// `WIDTH` numbers for each of `count` items, or none at all.
fn per_item<const WIDTH: usize>(numbers: Option<&Numbers>, count: usize, items: &str) -> Result<Vec<[f32; WIDTH]>> {
    let Some(numbers) = numbers else { return Ok(Vec::new()) };
    let values = numbers.floats(WIDTH)?;
    if values.len() != count * WIDTH {
        return Err(fault(
            "structure",
            format!("{} numbers are not {WIDTH} for each of {count} {items}", values.len()),
        ));
    }
    Ok(values.as_chunks::<WIDTH>().0.iter().map(|item| item.map(|value| value as f32)).collect())
}

impl Meshes<'_> {
    pub fn scene(&self) -> Result<Scene> {
        let document = self.document;
        let mut scene = Scene::default();
        for (index, image) in document.images.iter().enumerate() {
            let bytes =
                decode_base64(&image.data).map_err(|error| error.at_pointer(format!("/images/{index}/data")))?;
            scene.images.push(Image { name: image.name.clone(), bytes });
        }
        for (index, material) in document.materials.iter().enumerate() {
            check_index(material.image, scene.images.len(), "image")
                .map_err(|error| error.at_pointer(format!("/materials/{index}/image")))?;
            let wrap = match material.wrap {
                document::Wrap::Repeat => Wrap::Repeat,
                document::Wrap::Clamp => Wrap::Clamp,
                document::Wrap::Mirror => Wrap::Mirror,
            };
            let colour = material.colour.map_or(Vec4::ONE, Vec4::from_array);
            let (image, opaque, double_sided) =
                (material.image, material.opaque, material.double_sided.unwrap_or(true));
            scene.materials.push(Material { colour, image, wrap: [wrap; 2], opaque, cutoff: None, double_sided });
        }
        scene.meshes = (0..document.meshes.len()).map(|index| self.mesh(index)).collect::<Result<_>>()?;
        Ok(scene)
    }

    fn mesh(&self, index: usize) -> Result<Mesh> {
        let source = &self.document.meshes[index];
        let at = |key: &str| {
            let pointer = format!("/meshes/{index}/{key}");
            move |error: Diagnostic| error.at_pointer(pointer)
        };
        check_index(Some(source.node), self.nodes.len(), "node").map_err(at("node"))?;
        let turn = dump_to_model_local(self.document.up, self.nodes[source.node].role);
        let positions = source.positions.floats(3).map_err(at("positions"))?;
        let positions = positions.as_chunks::<3>().0;
        let (joints, influences) = self.skin(source, positions.len()).map_err(at("joints"))?;
        let mut primitives = Vec::new();
        for (number, part) in source.parts.iter().enumerate() {
            let at = |key: &str| at(&format!("parts/{number}/{key}"));
            check_index(part.material, self.document.materials.len(), "material").map_err(at("material"))?;
            let corners = part.triangles.indices(3, positions.len(), "vertex").map_err(at("triangles"))?;
            let uvs = per_item(part.uvs.as_ref(), corners.len(), "corners").map_err(at("uvs"))?;
            let colours = per_item(part.colours.as_ref(), corners.len(), "corners").map_err(at("colours"))?;
            primitives.push(Primitive {
                positions: corners.iter().map(|&vertex| (turn * DVec3::from(positions[vertex])).as_vec3()).collect(),
                uvs: uvs.into_iter().map(Vec2::from_array).collect(),
                colours: colours.into_iter().map(Vec4::from_array).collect(),
                influences: corners.iter().filter_map(|&vertex| influences.get(vertex)).flatten().copied().collect(),
                triangles: (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect(),
                material: part.material,
            });
        }
        Ok(Mesh { node: self.placed[source.node].shown, primitives, joints })
    }

    fn skin(&self, source: &document::Mesh, vertices: usize) -> Result<(Vec<Joint>, Vec<[Influence; INFLUENCES]>)> {
        let weights = per_item::<INFLUENCES>(source.weights.as_ref(), vertices, "vertices");
        let weights = weights.map_err(|error| error.about("weights"))?;
        let nodes = source.joints.as_ref().map(|joints| joints.indices(INFLUENCES, self.nodes.len(), "node"));
        let nodes = nodes.transpose()?.unwrap_or_default();
        if nodes.len() != weights.len() * INFLUENCES {
            return Err(fault("structure", "joints and weights go together, four of each for every vertex"));
        }
        let (mut joints, mut known) = (Vec::new(), BTreeMap::new());
        let mut joint_of = |node: usize| {
            *known.entry(node).or_insert_with(|| {
                let bind = self.solver.rest_world(node).inverse() * self.solver.rest_world(source.node);
                let mesh_to_joint = if bind.is_finite() { bind } else { DAffine3::IDENTITY };
                joints.push(Joint { node: self.placed[node].node, mesh_to_joint });
                joints.len() as u32 - 1
            })
        };
        let influences = (nodes.as_chunks::<INFLUENCES>().0.iter().zip(weights))
            .map(|(nodes, weights)| {
                std::array::from_fn(|i| Influence { joint: joint_of(nodes[i]), weight: weights[i] })
            })
            .collect();
        Ok((joints, influences))
    }
}
