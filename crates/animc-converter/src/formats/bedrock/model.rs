//! The drawn parts of an entity as one model.

use std::collections::BTreeSet;

use animc_bedrock::boxes::convert;
use animc_bedrock::files::Bone;
use animc_core::limits::MAX_CUBES;
use animc_core::{Diagnostic, Model, Result};
use glam::DVec2;

use super::layers::{Drawing, DrawnPart};
use super::texture::Atlas;
use super::warn_of;
use crate::ReadLog;

pub(super) fn build(drawing: &Drawing, parts: &[DrawnPart<'_>], atlas: Atlas, log: &mut ReadLog) -> Result<Model> {
    let count: usize = drawing.merged.bones.iter().map(|bone| bone.cubes.len()).sum();
    if count > MAX_CUBES {
        let message = format!("{count} cubes are more than the limit of {MAX_CUBES}");
        return Err(Diagnostic::new(message).with_code("limit").with_cure("split the model"));
    }
    let mut cubes = Vec::with_capacity(count);
    for (part, &(corner, size)) in parts.iter().zip(&atlas.pages) {
        let geometry = &drawing.geometries[part.geometry].0;
        let stated = [0, 1].map(|axis| geometry.texture_size[axis].filter(|&side| side >= 1.0).unwrap_or(size[axis]));
        let bone = &geometry.bones[part.bone];
        for cube in bone.drawn_cubes() {
            let mut cube = convert(bone, cube, part.node, size / DVec2::from(stated));
            cube.faces.iter_mut().flatten().for_each(|face| face.uv = face.uv.map(|uv| uv + corner));
            cubes.push(cube);
        }
    }
    let shown: BTreeSet<_> = parts.iter().map(|part| (part.geometry, part.bone)).collect();
    let mut bones = Vec::new();
    for (index, (geometry, _)) in drawing.geometries.iter().enumerate() {
        bones.extend(geometry.bones.iter().enumerate().map(|(at, bone)| (bone, shown.contains(&(index, at)))));
    }
    let hidden = bones.iter().filter(|(bone, is_shown)| !bone.cubes.is_empty() && !is_shown);
    warn_of(
        log,
        "the render controller hides these bones, so their cubes are left out",
        hidden.map(|it| it.0.name.as_str()),
    );
    let mut warn = |what: &str, test: &dyn Fn(&Bone) -> bool| {
        warn_of(log, what, bones.iter().filter(|(bone, _)| test(bone)).map(|(bone, _)| bone.name.as_str()));
    };
    warn("the cubes of these `neverRender` bones are left out", &|bone| bone.drawn_cubes().len() < bone.cubes.len());
    warn("the `poly_mesh` or `texture_meshes` of these bones are left out", &|bone| {
        bone.poly_mesh.or(bone.texture_meshes).is_some()
    });
    Ok(Model::new(cubes, atlas.texture))
}
