//! The `MODL` section: boxes and their texture.

use animc_core::limits::{MAX_CUBES, MAX_TEXTURE_SIDE};
use animc_core::{Cube, Face, Model, Result, Texture};
use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{malformed, wire};

#[derive(Serialize, Deserialize)]
struct CubeRecord {
    node: u32,
    center: [f32; 3],
    rotation: [f32; 4],
    size: [f32; 3],
    faces: [Option<[[f32; 2]; 4]>; 6],
    stand_in: bool,
}

#[derive(Serialize, Deserialize)]
struct ModelRecord {
    cubes: Vec<CubeRecord>,
    deformers: Vec<u32>,
    width: u32,
    height: u32,
}

pub(crate) fn write(model: &Model) -> Result<Vec<u8>> {
    let cube_record = |cube: &Cube| CubeRecord {
        node: cube.node as u32,
        center: cube.center.as_vec3().into(),
        rotation: cube.rotation.as_quat().into(),
        size: cube.size.as_vec3().into(),
        faces: cube.faces.map(|face| face.map(|face| face.uv.map(|uv| uv.as_vec2().into()))),
        stand_in: cube.stand_in,
    };
    let record = wire::deflate(&wire::encode(&ModelRecord {
        cubes: model.cubes.iter().map(cube_record).collect(),
        deformers: model.deformers.iter().map(|&node| node as u32).collect(),
        width: model.texture.width,
        height: model.texture.height,
    })?);
    Ok([&(record.len() as u32).to_le_bytes(), &record[..], &wire::deflate(&model.texture.rgba)].concat())
}

pub(crate) fn read(section: &[u8]) -> Result<Model> {
    let (record, texels) = section
        .split_first_chunk()
        .and_then(|(&length, rest)| rest.split_at_checked(u32::from_le_bytes(length) as usize))
        .ok_or_else(|| malformed("its model is cut short"))?;
    let ModelRecord { cubes, deformers, width, height } =
        wire::decode(&wire::inflate(record, wire::MAX_RECORD_BYTES)?)?;
    if cubes.len() > MAX_CUBES || width.max(height) > MAX_TEXTURE_SIDE {
        return Err(malformed("its model is over the limits"));
    }
    let cube = |record: CubeRecord| {
        let [center, size] = [record.center, record.size].map(|vector| Vec3::from(vector).as_dvec3());
        let mut cube = Cube::new(record.node as usize, center, size);
        cube.rotation = Quat::from_array(record.rotation).as_dquat();
        cube.faces = record.faces.map(|face| face.map(|uv| Face { uv: uv.map(|uv| Vec2::from(uv).as_dvec2()) }));
        cube.stand_in = record.stand_in;
        cube
    };
    let rgba = wire::inflate(texels, width as usize * height as usize * 4)?;
    let mut model = Model::new(cubes.into_iter().map(cube).collect(), Texture { width, height, rgba });
    model.deformers = deformers.into_iter().map(|node| node as usize).collect();
    Ok(model)
}
