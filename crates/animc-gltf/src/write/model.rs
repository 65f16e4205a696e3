//! The boxes as one mesh for each node, and their texture as a material.

use std::collections::BTreeMap;

use animc_core::{Cube, Model, Result, Side};
use animc_files::image::encode_png;
use animc_transform::cubes::texture_size;
use glam::DVec2;
use gltf::json::accessor::UNSIGNED_INT;
use gltf::json::texture::{CLAMP_TO_EDGE, NEAREST};
use serde_json::{Value, json};

use super::binary::{Binary, Usage};

/// Gives the nodes their meshes, and the document its meshes and its material.
pub(super) fn attach(model: &Model, nodes: &mut [Value], document: &mut Value, binary: &mut Binary) -> Result<()> {
    let mut carried: BTreeMap<usize, Vec<&Cube>> = BTreeMap::new();
    model.cubes.iter().for_each(|cube| carried.entry(cube.node).or_default().push(cube));
    let size = texture_size(&model.texture);
    let mut meshes = Vec::new();
    for (node, cubes) in carried {
        let Some(primitive) = primitive(&cubes, size, binary) else { continue };
        let mut mesh = super::named(nodes[node]["name"].as_str().unwrap_or_default());
        mesh["primitives"] = json!([primitive]);
        nodes[node]["mesh"] = meshes.len().into();
        meshes.push(mesh);
    }
    if meshes.is_empty() {
        return Ok(());
    }
    let alphas = || model.texture.rgba.iter().skip(3).step_by(4);
    let alpha_mode = if alphas().all(|&alpha| alpha == u8::MAX) {
        "OPAQUE"
    } else if alphas().all(|&alpha| alpha == 0 || alpha == u8::MAX) {
        "MASK"
    } else {
        "BLEND"
    };
    let colour = json!({"baseColorTexture": {"index": 0}, "metallicFactor": 0});
    document["meshes"] = meshes.into();
    document["materials"] = json!([{"name": "atlas", "pbrMetallicRoughness": colour, "alphaMode": alpha_mode}]);
    document["textures"] = json!([{"source": 0, "sampler": 0}]);
    document["samplers"] =
        json!([{"magFilter": NEAREST, "minFilter": NEAREST, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}]);
    let view = binary.image(encode_png(&model.texture)?);
    document["images"] = json!([{"name": "atlas", "mimeType": "image/png", "bufferView": view}]);
    Ok(())
}

/// `None` if no face has an area.
fn primitive(cubes: &[&Cube], texels: DVec2, binary: &mut Binary) -> Option<Value> {
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for cube in cubes {
        let corners = cube.corners().map(|corner| corner.as_vec3().to_array());
        for (side, face) in Side::ALL.into_iter().zip(&cube.faces) {
            let quad = side.corners().map(|corner| corners[corner]);
            let Some(face) = face.filter(|_| quad[0] != quad[1] && quad[1] != quad[2]) else { continue };
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| positions.len() as u32 + corner));
            positions.extend(quad);
            normals.extend([(cube.rotation * side.normal()).as_vec3().to_array(); 4]);
            uvs.extend(face.uv.map(|uv| (uv / texels).as_vec2().to_array()));
        }
    }
    if indices.is_empty() {
        return None;
    }
    let attributes = json!({
        "POSITION": binary.floats(Usage::Positions, &positions),
        "NORMAL": binary.floats(Usage::Normals, &normals),
        "TEXCOORD_0": binary.floats(Usage::Uvs, &uvs),
    });
    let bytes = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
    let indices = binary.accessor(Usage::Indices, UNSIGNED_INT, 1, indices.len(), bytes);
    Some(json!({"attributes": attributes, "indices": indices, "material": 0}))
}
