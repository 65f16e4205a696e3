//! glTF's nodes as a rig.

use animc_core::limits::MAX_NODES;
use animc_core::{Diagnostic, Node, Result, Rig, Role, Transform};
use animc_display::Fields;
use animc_files::names::is_locator_name;
use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde::Deserialize;
use serde_json::Value;

use super::document::{self, Camera, Whole};
use super::{Source, fault, lookup, over_limit};
use crate::extras::{DEFAULT_ASPECT, LENS, NodeExtras, half_sensor_height};

/// Morph targets of one mesh.
pub(super) const MAX_WEIGHTS: usize = 1024;
/// Shear below this share of a matrix's size is the rounding of its decimals.
const NO_SHEAR: f64 = 1e-4;

/// A rig, and how the document's nodes map to it.
pub(super) struct Nodes {
    pub rig: Rig,
    /// The place in the rig of each node of the document.
    pub places: Vec<usize>,
    /// For each node of the document.
    pub extras: Vec<NodeExtras>,
}

pub(super) fn read(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Nodes> {
    let nodes = &source.document.nodes;
    if nodes.len() > MAX_NODES {
        return Err(over_limit("/nodes", nodes.len(), MAX_NODES, "nodes"));
    }
    let parents = parents(nodes)?;
    let mut is_joint = vec![false; nodes.len()];
    for (index, skin) in source.skins.iter().enumerate() {
        for &joint in &skin.joints {
            match lookup(nodes, joint, "node", || format!("/skins/{index}/joints")) {
                Ok(_) => is_joint[joint.get()] = true,
                Err(error) => warnings.push(error),
            }
        }
    }
    let extras: Vec<NodeExtras> = nodes.iter().map(|node| source.json.extras(node.extras, warnings)).collect();
    let (mut rig, mut places) = (Rig::default(), vec![0; nodes.len()]);
    for index in parents_first(&parents)? {
        let given = &nodes[index];
        let mut node = Node::new(given.name.clone().unwrap_or_default(), parents[index].map(|parent| places[parent]));
        let (outer, rest) = rest(given);
        if let Some(outer) = outer {
            let message =
                format!("the matrix of node {:?} has shear, which glTF forbids; a helper node holds it", node.name);
            warnings.push(fault("structure", format!("/nodes/{index}/matrix"), message));
            let helper =
                Node::new(format!("{}.shear", node.name), node.parent).with_rest(outer).with_role(Role::Helper);
            node.parent = Some(rig.push(helper));
        }
        node.rest = rest;
        node.role =
            extras[index].role.as_deref().and_then(Role::from_name).unwrap_or_else(|| role(given, is_joint[index]));
        node.visible = given.extensions.as_ref().and_then(|found| found.visibility.as_ref()?.visible).unwrap_or(true);
        node.scalars = scalars(given, source).chain(extras[index].scalars.clone()).collect();
        places[index] = rig.push(node);
    }
    Ok(Nodes { rig, places, extras })
}

/// The morph weights that are not 0, and the lens.
fn scalars<'a>(node: &'a document::Node, source: &'a Source) -> impl Iterator<Item = (String, f64)> + use<'a> {
    let weights = node.weights.as_ref().or_else(|| Some(&source.meshes.get(node.mesh?.get())?.weights));
    let weights = weights.into_iter().flatten().take(MAX_WEIGHTS).enumerate().filter(|(_, weight)| **weight != 0.0);
    let camera = node.camera.and_then(|camera| source.cameras.get(camera.get()));
    let lens = camera.and_then(|camera| Some((LENS.to_owned(), camera.lens(camera.perspective.as_ref()?.yfov))));
    weights.map(|(target, &weight)| (weight_name(target), weight)).chain(lens)
}

pub(super) fn weight_name(target: usize) -> String {
    format!("weight.{target}")
}

impl Camera {
    /// The focal length that shows this vertical angle.
    pub fn lens(&self, yfov: f64) -> f64 {
        let aspect = self.perspective.as_ref().and_then(|view| view.aspect_ratio).unwrap_or(DEFAULT_ASPECT);
        half_sensor_height(aspect) / libm::tan(yfov.clamp(1e-6, std::f64::consts::PI) / 2.0)
    }
}

fn parents(nodes: &[document::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let pointer = || format!("/nodes/{index}/children");
        for &child in &node.children {
            find_node(nodes, child, pointer)?;
            if let Some(other) = parents[child.get()].replace(index).filter(|&other| other != index) {
                return Err(fault("hierarchy", pointer(), format!("node {} is a child of node {other} too", child.0)));
            }
        }
    }
    Ok(parents)
}

pub(super) fn find_node<T>(nodes: &[T], index: Whole, owner: impl Fn() -> String) -> Result<&T> {
    lookup(nodes, index, "node", owner).map_err(|error| error.with_code("hierarchy"))
}

/// The document's order, but with each parent moved up to just before its first descendant.
fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let mut order = Vec::with_capacity(parents.len());
    let mut reached_from = vec![None; parents.len()];
    for index in 0..parents.len() {
        let start = order.len();
        for node in std::iter::successors(Some(index), |&node| parents[node]) {
            match reached_from[node] {
                None => reached_from[node] = Some(index),
                Some(from) if from < index => break,
                Some(_) => {
                    let message = format!("node {node} is its own ancestor: the nodes form a cycle");
                    return Err(fault("hierarchy", format!("/nodes/{node}"), message));
                }
            }
            order.push(node);
        }
        order[start..].reverse();
    }
    Ok(order)
}

/// The node's transform, after that of a parent to add if its matrix has shear.
fn rest(node: &document::Node) -> (Option<Transform>, Transform) {
    let (mut outer, mut rest) = (None, Transform::IDENTITY);
    if let Some(numbers) = &node.matrix {
        let matrix = DAffine3::from_mat4(DMat4::from_cols_array(numbers));
        rest = Transform::from_affine(&matrix, &rest);
        if matrix.is_finite() && !rest.to_affine().abs_diff_eq(matrix, NO_SHEAR * rest.scale.abs().max_element()) {
            let Fields { translation, left, scale, right } = Fields::split(&matrix, &Fields::IDENTITY, 0.0);
            outer = Some(Transform { translation, rotation: left, scale });
            rest = Transform { rotation: right, ..Transform::IDENTITY };
        }
    }
    let translation = node.translation.map_or(rest.translation, DVec3::from_array);
    let rotation = node.rotation.map_or(rest.rotation, DQuat::from_array);
    (outer, Transform { translation, rotation, scale: node.scale.map_or(rest.scale, DVec3::from_array) })
}

fn role(node: &document::Node, is_joint: bool) -> Role {
    /// Blender exports an object's custom properties as extras.
    #[derive(Deserialize)]
    struct Properties {
        animc_locator: Value,
    }
    let properties = node.extras.and_then(|raw| serde_json::from_str::<Properties>(raw.get()).ok());
    let marked = properties
        .map(|found| found.animc_locator == true || found.animc_locator.as_f64().is_some_and(|flag| flag != 0.0));
    let is_empty_leaf = node.mesh.is_none() && node.children.is_empty() && !is_joint;
    if node.camera.is_some() {
        Role::Camera
    } else if marked.unwrap_or_else(|| is_empty_leaf && node.name.as_deref().is_some_and(is_locator_name)) {
        Role::Locator
    } else if is_joint {
        Role::Bone
    } else {
        Role::Object
    }
}
