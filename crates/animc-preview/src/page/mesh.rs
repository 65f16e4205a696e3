//! A source's skinned meshes, as the page draws them: one part for each primitive.

use std::collections::BTreeMap;

use animc_core::Texture;
use animc_files::image::{decode_image, encode_png};
use animc_transform::mesh::{Image, Influence, Material, Mesh, Primitive, Wrap};
use glam::{DAffine3, DVec2};
use serde_json::{Value, json};

use super::pool::{Pool, data_url};
use crate::scene::Subject;

/// The joints that move one vertex; lighter ones are dropped.
const INFLUENCES: usize = 4;
/// Above this a mesh would add some 40 MB to the page, and is left out.
const MAX_TRIANGLES: usize = 1_000_000;
/// A PNG or JPEG of at most so many bytes goes into the page as it is.
const MAX_IMAGE_BYTES: usize = 1 << 20;
/// Any other image is reduced to so many texels a side.
const MAX_IMAGE_SIDE: u32 = 1024;

/// Null where the subject has no meshes.
pub fn to_json(subject: &Subject, pool: &mut Pool) -> Value {
    let Some(meshes) = &subject.meshes else { return Value::Null };
    let (scene, nodes) = (&meshes.scene, subject.asset.rig.nodes.len());
    let triangles: usize = scene.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|it| it.triangles.len()).sum();
    if triangles > MAX_TRIANGLES {
        return json!({"triangles": triangles, "joints": [], "parts": [], "images": {}});
    }
    let mut joints = Vec::new();
    let mut parts = Vec::new();
    let mut images = BTreeMap::new();
    for mesh in scene.meshes.iter().filter(|mesh| mesh.node < nodes && mesh.joints.iter().all(|it| it.node < nodes)) {
        let first_joint = joints.len();
        // After the skin's joints comes the mesh's own node, for the vertices that have no weight.
        let skin = mesh.joints.iter().map(|joint| (joint.node, joint.mesh_to_joint));
        for (node, mut matrix) in skin.chain([(mesh.node, DAffine3::IDENTITY)]) {
            matrix.translation *= meshes.scale;
            matrix.matrix3 *= meshes.scale;
            joints.push(json!({"node": node, "matrix": pool.add(matrix.to_cols_array())}));
        }
        for primitive in mesh.primitives.iter().filter(|primitive| is_sound(primitive)) {
            let material = primitive.material.and_then(|index| scene.materials.get(index)).cloned().unwrap_or_default();
            let image = material.image.filter(|&index| index < scene.images.len() && !primitive.uvs.is_empty());
            if let Some(index) = image {
                images.entry(index.to_string()).or_insert_with(|| image_url(&scene.images[index]));
            }
            let mut part = vertices(mesh, primitive, image.is_some(), pool);
            part["firstJoint"] = first_joint.into();
            part["material"] = material_json(&material, image);
            parts.push(part);
        }
    }
    json!({"triangles": triangles, "joints": joints, "parts": parts, "images": images})
}

fn is_sound(primitive: &Primitive) -> bool {
    let count = primitive.positions.len();
    count > 0
        && primitive.triangles.iter().flatten().all(|&index| (index as usize) < count)
        && [primitive.uvs.len(), primitive.colours.len()].iter().all(|&length| length == 0 || length == count)
        && primitive.influences.len().is_multiple_of(count)
}

fn vertices(mesh: &Mesh, primitive: &Primitive, is_textured: bool, pool: &mut Pool) -> Value {
    let fraction = |value: f32| ((value.clamp(0.0, 1.0) * 65535.0).round() as u16).to_le_bytes();
    let (mut joints, mut weights) = (Vec::new(), Vec::new());
    let each = primitive.influences.len() / primitive.positions.len();
    for influences in primitive.influences.chunks(each.max(1)) {
        for Influence { joint, weight } in heaviest(influences, mesh.joints.len() as u32) {
            joints.extend((joint as u16).to_le_bytes());
            weights.extend(fraction(weight));
        }
    }
    let uvs = primitive.uvs.iter().filter(|_| is_textured);
    json!({
        "positions": pool.add(primitive.positions.iter().flat_map(|position| position.to_array().map(f64::from))),
        "uvs": pool.add(uvs.flat_map(|uv| uv.to_array().map(f64::from))),
        "colours": pool.add_bytes(primitive.colours.iter().flat_map(|it| it.to_array()).flat_map(fraction).collect()),
        "joints": pool.add_bytes(joints),
        "weights": pool.add_bytes(weights),
        "ownJoint": mesh.joints.len(),
        "indices": pool.add_bytes(primitive.triangles.iter().flatten().flat_map(|index| index.to_le_bytes()).collect()),
    })
}

/// With weights that add up to 1. `own` is the joint after the skin's last.
fn heaviest(influences: &[Influence], own: u32) -> Vec<Influence> {
    let mut kept: Vec<Influence> = influences.iter().filter(|it| it.weight > 0.0 && it.joint < own).copied().collect();
    kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    if kept.is_empty() {
        kept.push(Influence { joint: own, weight: 1.0 });
    }
    kept.resize(INFLUENCES, Influence::default());
    let total: f32 = kept.iter().map(|it| it.weight).sum();
    kept.iter_mut().for_each(|it| it.weight /= total);
    kept
}

fn material_json(material: &Material, image: Option<usize>) -> Value {
    let wrap = material.wrap.map(|wrap| match wrap {
        Wrap::Repeat => "REPEAT",
        Wrap::Clamp => "CLAMP_TO_EDGE",
        Wrap::Mirror => "MIRRORED_REPEAT",
    });
    let cutoff = if material.opaque { Some(0.0) } else { material.cutoff };
    json!({"colour": material.colour.to_array(), "image": image, "wrap": wrap, "cutoff": cutoff})
}

/// `None` for one that cannot be read, which the fitting of the cubes has warned of.
fn image_url(image: &Image) -> Option<String> {
    let signatures = [("png", &b"\x89PNG"[..]), ("jpeg", b"\xFF\xD8\xFF")];
    match signatures.iter().find(|(_, signature)| image.bytes.starts_with(signature)) {
        Some((format, _)) if image.bytes.len() <= MAX_IMAGE_BYTES => Some(data_url(format, &image.bytes)),
        _ => Some(data_url("png", &encode_png(&reduced(&decode_image(&image.name, &image.bytes).ok()?)).ok()?)),
    }
}

fn reduced(texture: &Texture) -> Texture {
    let step = texture.width.max(texture.height).div_ceil(MAX_IMAGE_SIDE);
    let (width, height) = (texture.width.div_ceil(step), texture.height.div_ceil(step));
    let places = (0..height).flat_map(|y| (0..width).map(move |x| DVec2::new(x.into(), y.into())));
    Texture { width, height, rgba: places.flat_map(|place| texture.texel((place + 0.5) * f64::from(step))).collect() }
}
