//! FBX's nodes as a rig.

use animc_core::limits::MAX_NODES;
use animc_core::{Diagnostic, Node, Result, Rig, Role, Transform};
use animc_files::names::is_locator_name;
use glam::DVec3;

use crate::maths;

/// Half the width of the sensor that a camera's `lens` is for, in mm.
const HALF_SENSOR: f64 = 18.0;
pub(crate) const LENS: &str = "lens";

/// A rig, and how the scene's nodes map to it.
pub(crate) struct Nodes {
    pub rig: Rig,
    /// The place in the rig of each node of the scene.
    places: Vec<Option<usize>>,
    /// For each node of the rig: what the lengths in its own space were multiplied by.
    ///
    /// A file's unit arrives as a scale of its roots, such as 0.01, which Minecraft would have to carry. It is taken
    /// out of the roots and put into the lengths below them.
    pub units: Vec<f64>,
    /// For each node of the rig: whether it may be hidden. Artists hide a skeleton while its skin still shows.
    pub can_hide: Vec<bool>,
}

impl Nodes {
    pub fn place(&self, node: &ufbx::Node) -> Option<usize> {
        self.places.get(node.element.typed_id as usize).copied().flatten()
    }

    /// What a node's translation and its scale are multiplied by.
    pub fn factors(&self, node: usize) -> (f64, f64) {
        let outer = self.rig.nodes[node].parent.map_or(1.0, |parent| self.units[parent]);
        (outer, outer / self.units[node])
    }
}

pub(crate) fn read(scene: &ufbx::Scene) -> Result<Nodes> {
    if scene.nodes.len() > MAX_NODES {
        let message = format!("{} nodes are over the limit of {MAX_NODES}", scene.nodes.len());
        return Err(Diagnostic::new(message).with_code("limit").with_cure("split the asset into several files"));
    }
    let mut is_joint = vec![false; scene.nodes.len()];
    for bone in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        is_joint[bone.element.typed_id as usize] = true;
    }
    let places = vec![None; scene.nodes.len()];
    let mut nodes = Nodes { rig: Rig::default(), places, units: Vec::new(), can_hide: Vec::new() };
    let mut pending: Vec<&ufbx::Node> = scene.root_node.children.iter().rev().map(AsRef::as_ref).collect();
    while let Some(given) = pending.pop() {
        if is_editor_camera(given) || nodes.place(given).is_some() {
            continue;
        }
        pending.extend(given.children.iter().rev().map(AsRef::as_ref));
        let parent = given.parent.as_ref().and_then(|parent| nodes.place(parent));
        let name = match parent {
            Some(parent) if given.is_scale_helper => format!("{}.scale", nodes.rig.nodes[parent].name),
            _ => given.element.name.to_string(),
        };
        let mut node = Node::new(name, parent).with_role(role(given, is_joint[given.element.typed_id as usize]));
        node.visible = given.visible;
        node.scalars.extend(given.camera.as_ref().and_then(|camera| Some((LENS.to_owned(), lens(camera)?))));
        let weights = morph_channels(given).enumerate().filter(|(_, channel)| channel.weight != 0.0);
        node.scalars.extend(weights.map(|(target, channel)| (weight_name(target), channel.weight)));

        let local = maths::transform(&given.local_transform);
        let is_top = given.node_depth <= 1 + u32::from(given.is_scale_helper);
        let own_unit = Some(local.scale.x).filter(|_| is_top && is_uniform(local.scale));
        nodes.units.push(parent.map_or(1.0, |parent| nodes.units[parent]) * own_unit.unwrap_or(1.0));
        let place = nodes.rig.push(node);
        let (length, scale) = nodes.factors(place);
        let scale = without_noise(local.scale * scale);
        nodes.rig.nodes[place].rest = Transform { translation: local.translation * length, scale, ..local };
        nodes.places[given.element.typed_id as usize] = Some(place);
    }
    nodes.can_hide = vec![true; nodes.rig.nodes.len()];
    for (index, node) in nodes.rig.nodes.iter_mut().enumerate().rev() {
        nodes.can_hide[index] &= node.role != Role::Bone;
        node.visible |= !nodes.can_hide[index];
        if let Some(parent) = node.parent {
            nodes.can_hide[parent] &= nodes.can_hide[index];
        }
    }
    Ok(nodes)
}

fn is_uniform(scale: DVec3) -> bool {
    scale.x > 1e-6 && scale.abs_diff_eq(DVec3::splat(scale.x), 1e-5 * scale.x)
}

/// Exporters work scales out from matrices of 32 bits, which leaves a 1 slightly off.
pub(crate) fn without_noise(scale: DVec3) -> DVec3 {
    if scale.abs_diff_eq(DVec3::ONE, 5e-6) { DVec3::ONE } else { scale }
}

/// MotionBuilder saves the cameras of its own viewports into every file.
fn is_editor_camera(node: &ufbx::Node) -> bool {
    let name: &str = &node.element.name;
    let is_viewport = node.camera.is_some() && name.starts_with("Producer ");
    node.children.is_empty() && (is_viewport || node.attrib_type == ufbx::ElementType::CameraSwitcher)
}

fn role(node: &ufbx::Node, is_joint: bool) -> Role {
    if node.is_scale_helper {
        Role::Helper
    } else if node.camera.is_some() {
        Role::Camera
    } else if is_joint || node.bone.is_some() {
        Role::Bone
    } else if node.mesh.is_none() && node.children.is_empty() && is_locator_name(&node.element.name) {
        Role::Locator
    } else {
        Role::Object
    }
}

/// The focal length that shows as much across on animc's sensor.
pub(crate) fn lens(camera: &ufbx::Camera) -> Option<f64> {
    Some(HALF_SENSOR / camera.field_of_view_tan.x).filter(|lens| (1e-3..1e6).contains(lens))
}

/// The blend shapes of a node's mesh, in the order of their scalars.
pub(crate) fn morph_channels(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::BlendChannel> {
    /// As many as glTF's reader takes.
    const MAX_WEIGHTS: usize = 1024;
    let deformers = node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers);
    deformers.flat_map(|deformer| &deformer.channels).take(MAX_WEIGHTS)
}

pub(crate) fn weight_name(target: usize) -> String {
    format!("weight.{target}")
}
