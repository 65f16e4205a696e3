//! glTF's meshes and skins.

use std::collections::BTreeSet;

use animc_core::{Diagnostic, Result};
use animc_transform::mesh::{self, Influence, Joint, Scene};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, Vec3};
use gltf::json::mesh::{TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};

use super::accessor::Accessor;
use super::document::{Node, Primitive, Whole};
use super::materials::{self, Mapping};
use super::nodes::{Nodes, find_node};
use super::{Source, fault, lookup, over_limit};

/// Elements of all the mesh accessors that are read, counted again for each node that shows them.
const MAX_ELEMENTS: usize = 16_000_000;

/// Whether each mesh names only accessors that exist. This much is told even where the look is not wanted.
pub(super) fn check(source: &Source, warnings: &mut Vec<Diagnostic>) -> Vec<bool> {
    let check_mesh = |(index, mesh): (usize, &super::document::Mesh)| {
        let mut named = mesh.primitives.iter().flat_map(|part| part.attributes.values().chain(&part.indices));
        let found = named.try_for_each(|&accessor| {
            lookup(&source.document.accessors, accessor, "accessor", || format!("/meshes/{index}")).map(drop)
        });
        found.map_err(|error| warnings.push(error.about("a mesh is left out"))).is_ok()
    };
    source.meshes.iter().enumerate().map(check_mesh).collect()
}

pub(super) fn read(source: &Source, nodes: &Nodes, sound: &[bool], warnings: &mut Vec<Diagnostic>) -> Scene {
    let looks = materials::read(source, warnings);
    let mut reader = Reader { source, nodes, mappings: &looks.mappings, elements: 0, warnings };
    let (mut meshes, mut unseen_skins, mut unseen) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (index, node) in source.document.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else { continue };
        let read = (sound.get(mesh.get()) != Some(&false)).then(|| reader.mesh(index, node, mesh));
        match read.and_then(|read| read.map_err(|error| reader.warn(index, error.about("its mesh is left out"))).ok()) {
            Some(mesh) if !mesh.primitives.is_empty() => meshes.push(mesh),
            // Nothing says which nodes matter to a mesh that is left out, so all that might are kept.
            _ => match node.skin {
                Some(skin) => _ = unseen_skins.insert(skin.get()),
                None => unseen.push(nodes.places[index]),
            },
        }
    }
    let mut scene = Scene { meshes, materials: looks.materials, images: looks.images, ..Scene::default() };
    let joints = unseen_skins.into_iter().filter_map(|skin| source.skins.get(skin)).flat_map(|skin| &skin.joints);
    scene.deformers.extend(joints.filter_map(|joint| nodes.places.get(joint.get())).chain(&unseen));
    for (extras, &place) in nodes.extras.iter().zip(&nodes.places) {
        scene.deformers.extend(extras.deforms.then_some(place));
        scene.fitted.extend(extras.stand_in.then_some(place));
    }
    scene
}

struct Reader<'a> {
    source: &'a Source<'a>,
    nodes: &'a Nodes,
    mappings: &'a [Option<Mapping>],
    elements: usize,
    warnings: &'a mut Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn warn(&mut self, node: usize, warning: Diagnostic) {
        self.warnings.push(warning.about(format_args!("node {:?}", self.nodes.rig.label(self.nodes.places[node]))));
    }

    fn mesh(&mut self, index: usize, node: &Node, mesh: Whole) -> Result<mesh::Mesh> {
        let owner = || format!("/nodes/{index}");
        let given = lookup(&self.source.meshes, mesh, "mesh", owner)?;
        let joints = node.skin.map_or(Ok(Vec::new()), |skin| self.joints(skin, owner))?;
        let mut found = mesh::Mesh { node: self.nodes.places[index], primitives: Vec::new(), joints };
        let unsupported =
            |pointer: String, message: &str, help: &str| fault("unsupported", pointer, message).with_cure(help);
        if node.extensions.as_ref().is_some_and(|extensions| extensions.instancing.is_some()) {
            self.warn(
                index,
                unsupported(owner(), "its GPU instances are drawn as one mesh", "export without GPU instances"),
            );
        }
        for (number, primitive) in given.primitives.iter().enumerate() {
            let pointer = format!("/meshes/{}/primitives/{number}", mesh.0);
            let Some(&positions) = primitive.attributes.get("POSITION") else { continue };
            let layout = &self.source.document.accessors[positions.get()];
            if !(TRIANGLES..=TRIANGLE_FAN).contains(&primitive.mode.map_or(TRIANGLES, |mode| mode.0)) {
                self.warn(index, unsupported(pointer, "its points or lines are left out", "give them faces"));
            } else if primitive.extensions.contains_key("KHR_draco_mesh_compression") && layout.buffer_view.is_none() {
                let message = "its Draco mesh is left out, as animc does not decode Draco";
                self.warn(index, unsupported(pointer, message, "export without Draco compression to keep the model"));
            } else {
                found.primitives.push(self.primitive(primitive, positions, !found.joints.is_empty(), &pointer)?);
            }
        }
        Ok(found)
    }

    fn joints(&mut self, index: Whole, owner: impl Fn() -> String) -> Result<Vec<Joint>> {
        let skin = lookup(&self.source.skins, index, "skin", owner)?;
        let pointer = format!("/skins/{}", index.0);
        self.spend(skin.joints.len() * 16, &pointer)?;
        let matrices = match skin.inverse_bind_matrices {
            Some(matrices) => self.accessor(matrices, &pointer)?.read::<16>("inverse bind matrices")?,
            None => vec![DMat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        if matrices.len() < skin.joints.len() {
            let message = format!("{} joints have {} inverse bind matrices", skin.joints.len(), matrices.len());
            return Err(fault("structure", pointer, message));
        }
        let joint = |(&node, matrix)| {
            let node = *find_node(&self.nodes.places, node, || pointer.clone())?;
            Ok(Joint { node, mesh_to_joint: DAffine3::from_mat4(DMat4::from_cols_array(matrix)) })
        };
        skin.joints.iter().zip(&matrices).map(joint).collect()
    }

    fn primitive(
        &mut self,
        given: &Primitive,
        positions: Whole,
        skinned: bool,
        pointer: &str,
    ) -> Result<mesh::Primitive> {
        let positions: Vec<Vec3> =
            convert(self.accessor(positions, pointer)?.read("positions")?, |at| DVec3::from_array(at).as_vec3());
        let indices: Vec<u32> = match given.indices {
            Some(indices) => convert(self.accessor(indices, pointer)?.read("indices")?, |[index]| index as u32),
            None => (0..positions.len() as u32).collect(),
        };
        let (count, material) =
            (positions.len(), given.material.map(Whole::get).filter(|&index| index < self.mappings.len()));
        let triangles = triangles(&indices, given.mode.map_or(TRIANGLES, |mode| mode.0));
        let mut primitive = mesh::Primitive { positions, triangles, material, ..mesh::Primitive::default() };
        let mapping = material.and_then(|index| self.mappings[index]);
        let mut attribute = |name: &str| {
            let Some(&index) = given.attributes.get(name) else { return Ok(None) };
            let accessor = self.accessor(index, pointer)?;
            if accessor.count() != count {
                return Err(accessor.fault(format!("{name} has {} elements for {count} positions", accessor.count())));
            }
            Ok(Some(accessor))
        };
        if let Some(mapping) = mapping
            && let Some(uvs) = attribute(&format!("TEXCOORD_{}", mapping.set))?
        {
            primitive.uvs =
                convert(uvs.read("UVs")?, |uv| mapping.transform.transform_point2(DVec2::from_array(uv).as_vec2()));
        } else if let Ok(Some(Ok(uvs))) = attribute("TEXCOORD_0").map(|uvs| uvs.map(|uvs| uvs.read("UVs"))) {
            // They may get an image later. Nothing shows them yet, so a fault in them is no fault of the mesh.
            let uvs = convert(uvs, |uv| DVec2::from_array(uv).as_vec2());
            primitive.uvs = if uvs.iter().all(|uv| uv.is_finite()) { uvs } else { Vec::new() };
        }
        primitive.colours = match attribute("COLOR_0")? {
            Some(rgb) if rgb.width() == 3 => {
                convert(rgb.read("colours")?, |rgb| DVec3::from_array(rgb).as_vec3().extend(1.0))
            }
            Some(rgba) => convert(rgba.read("colours")?, |rgba| DVec4::from_array(rgba).as_vec4()),
            None => Vec::new(),
        };
        let mut sets = Vec::new();
        while skinned
            && let Some(joints) = attribute(&format!("JOINTS_{}", sets.len()))?
            && let Some(weights) = attribute(&format!("WEIGHTS_{}", sets.len()))?
        {
            sets.push((joints.read::<4>("joints")?, weights.read::<4>("weights")?));
        }
        for vertex in 0..count {
            let pairs = sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
            primitive
                .influences
                .extend(pairs.map(|(joint, weight)| Influence { joint: joint as u32, weight: weight as f32 }));
        }
        Ok(primitive)
    }

    fn accessor(&mut self, index: Whole, pointer: &str) -> Result<Accessor<'a>> {
        let accessor = Accessor::find(self.source.buffers, index, || pointer.to_owned())?;
        self.spend(accessor.count().saturating_mul(accessor.width().div_ceil(3)), pointer)?;
        Ok(accessor)
    }

    fn spend(&mut self, elements: usize, pointer: &str) -> Result<()> {
        let total = self.elements.saturating_add(elements);
        if total > MAX_ELEMENTS {
            return Err(over_limit(pointer, total, MAX_ELEMENTS, "mesh elements").with_cure("use simpler meshes"));
        }
        self.elements = total;
        Ok(())
    }
}

fn convert<T, const N: usize>(elements: Vec<[f64; N]>, item: impl Fn([f64; N]) -> T) -> Vec<T> {
    elements.iter().copied().map(item).collect()
}

fn triangles(indices: &[u32], mode: u32) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match mode {
        TRIANGLE_STRIP => runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect(),
        TRIANGLE_FAN => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
