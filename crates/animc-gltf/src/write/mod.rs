//! Writes a GLB that keeps every node, name and key.

mod animation;
mod binary;
mod keys;
mod model;

use std::borrow::Cow;
use std::collections::BTreeMap;

use animc_core::measure::MaxError;
use animc_core::{Asset, Diagnostic, Length, Node, Result, Rig, Role, Transform, Validated};
use animc_files::names::is_locator_name;
use animc_files::{Accuracy, Content, Written};
use gltf::binary::{Glb, Header};
use serde::Serialize;
use serde_json::{Value, json};

use self::binary::Binary;
use super::checksum::{UNSIGNED_GENERATOR, sign};
use super::extras::{DEFAULT_ASPECT, LENS, NodeExtras, half_sensor_height};

/// The focal length of a camera that has none, in mm.
const DEFAULT_LENS: f64 = 50.0;
/// Up to this error, which rounding to 32 bits gives ordinary clips, no motion counts as lost.
const UNNOTICED: Length = Length::from_mm(0.01);

/// The extensions that the document turns out to need.
#[derive(Default)]
struct Uses {
    pointer: bool,
    visibility: bool,
}

/// The asset as one GLB file.
pub fn write(asset: &Validated) -> Result<Written> {
    let rig = &asset.rig;
    let (mut binary, mut uses) = (Binary::default(), Uses::default());
    let mut document =
        json!({"asset": {"version": "2.0", "generator": UNSIGNED_GENERATOR}, "scene": 0, "scenes": [{}]});
    let cameras = Vec::from_iter((0..rig.nodes.len()).filter(|&node| rig.nodes[node].role == Role::Camera));
    let mut nodes = nodes(asset, &cameras, &mut uses);
    if let Some(model) = &asset.model {
        model::attach(model, &mut nodes, &mut document, &mut binary)?;
    }
    let mut animations = Vec::with_capacity(asset.clips.len());
    let mut worst = MaxError::default();
    for (index, clip) in asset.clips.iter().enumerate() {
        let (animation, error) = animation::animation(clip, rig, &cameras, &mut binary, &mut uses);
        animations.push(animation);
        worst = worst.max(MaxError { clip: index, ..error });
    }
    let packed = binary.pack();
    let roots = (0..rig.nodes.len()).filter(|&node| rig.nodes[node].parent.is_none());
    let extensions = [(uses.pointer, "KHR_animation_pointer"), (uses.visibility, "KHR_node_visibility")];
    set_list(&mut document["scenes"][0], "nodes", roots.map(Value::from).collect());
    for (key, list) in [
        ("extensionsUsed", extensions.iter().filter(|(used, _)| *used).map(|(_, name)| json!(name)).collect()),
        ("nodes", nodes),
        ("cameras", cameras.iter().map(|&node| camera(&rig.nodes[node])).collect()),
        ("skins", skins(rig)),
        ("animations", animations),
        ("accessors", packed.accessors),
        ("bufferViews", packed.views),
        ("buffers", Vec::from_iter((!packed.bytes.is_empty()).then(|| json!({"byteLength": packed.bytes.len()})))),
    ] {
        set_list(&mut document, key, list);
    }
    let mut written = Written::new(Content::File(sign(glb(&document, &packed.bytes)?)));
    if worst.error > UNNOTICED.metres() {
        // A GLB has no tolerance to miss: nothing in it could hold the motion better.
        written.accuracy = Some(Accuracy::new(asset, worst, UNNOTICED.same_unit(worst.error)));
    }
    for (index, clip) in asset.clips.iter().enumerate().filter(|(_, clip)| clip.start < 0.0) {
        let (name, start) = (asset.clip_label(index), clip.start);
        let message =
            format!("clip {name:?} starts at {start} s, and glTF has no times below 0: other programs play it from 0");
        written.warnings.push(Diagnostic::new(message));
    }
    Ok(written)
}

fn glb(document: &Value, binary: &[u8]) -> Result<Vec<u8>> {
    let failed = |error: &dyn std::error::Error| Diagnostic::new(format!("cannot write the GLB: {error}"));
    let json = serde_json::to_vec(document).map_err(|error| failed(&error))?;
    // The crate works out the length itself.
    let header = Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = Glb { header, json: json.into(), bin: (!binary.is_empty()).then_some(Cow::Borrowed(binary)) };
    glb.to_vec().map_err(|error| failed(&error))
}

/// glTF forbids empty lists.
fn set_list(object: &mut Value, key: &str, list: Vec<Value>) {
    if !list.is_empty() {
        object[key] = list.into();
    }
}

fn named(name: &str) -> Value {
    if name.is_empty() { json!({}) } else { json!({"name": name}) }
}

fn with_extras<T: Serialize + Default + PartialEq>(mut object: Value, extras: &T) -> Value {
    if *extras != T::default() {
        object["extras"] = json!({"animc": extras});
    }
    object
}

fn nodes(asset: &Asset, cameras: &[usize], uses: &mut Uses) -> Vec<Value> {
    let mut switched = vec![false; asset.rig.nodes.len()];
    for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        switched[node] |= tracks.visibility.is_some();
    }
    let mut fitted = BTreeMap::new();
    for cube in asset.model.iter().flat_map(|model| &model.cubes) {
        *fitted.entry(cube.node).or_insert(true) &= cube.stand_in;
    }
    let describe = |(index, (node, children)): (usize, (&Node, Vec<usize>))| {
        let mut object = named(&node.name);
        set_list(&mut object, "children", children.into_iter().map(Value::from).collect());
        let (rest, identity) = (node.rest, Transform::IDENTITY);
        for (key, numbers, default) in [
            ("translation", &rest.translation.to_array()[..], &identity.translation.to_array()[..]),
            ("rotation", &rest.rotation.to_array().map(|part| part.clamp(-1.0, 1.0)), &identity.rotation.to_array()),
            ("scale", &rest.scale.to_array(), &identity.scale.to_array()),
        ] {
            if numbers != default {
                object[key] = numbers.into();
            }
        }
        if let Ok(camera) = cameras.binary_search(&index) {
            object["camera"] = camera.into();
        }
        if switched[index] || !node.visible {
            object["extensions"] = json!({"KHR_node_visibility": {"visible": node.visible}});
            uses.visibility = true;
        }
        let implied = matches!(node.role, Role::Bone | Role::Camera)
            || (node.role == Role::Object && !is_locator_name(&node.name));
        let extras = NodeExtras {
            role: (!implied).then(|| node.role.name().into()),
            scalars: node.scalars.clone(),
            deforms: asset.model.as_ref().is_some_and(|model| model.deformers.contains(&index)),
            stand_in: fitted.get(&index) == Some(&true),
        };
        with_extras(object, &extras)
    };
    asset.rig.nodes.iter().zip(asset.rig.children()).enumerate().map(describe).collect()
}

/// A skin is how glTF says that nodes are bones, and its joints must have one root.
fn skins(rig: &Rig) -> Vec<Value> {
    let mut joints: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for node in (0..rig.nodes.len()).filter(|&node| matches!(rig.nodes[node].role, Role::Bone | Role::Control)) {
        joints.entry(rig.lineage(node).last()).or_default().push(node);
    }
    joints.into_values().map(|joints| json!({"joints": joints})).collect()
}

fn camera(node: &Node) -> Value {
    let yfov = lens_to_fov(node.scalars.get(LENS).copied().unwrap_or(DEFAULT_LENS));
    json!({"type": "perspective", "perspective": {"yfov": yfov, "aspectRatio": DEFAULT_ASPECT, "znear": 0.05}})
}

fn lens_to_fov(lens: f64) -> f64 {
    2.0 * libm::atan2(half_sensor_height(DEFAULT_ASPECT), lens.max(1e-3))
}
