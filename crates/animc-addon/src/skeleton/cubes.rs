//! Boxes as cubes with a UV for each face.

use animc_bedrock::space::{gltf_to_angles, gltf_to_file};
use animc_core::{Cube, Face, Side, Transform};
use animc_files::json::{number, vector};
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use serde_json::{Map, Value, json};

use super::frames::nearest_axes;

/// Places in the numbers of a geometry.
pub const DECIMALS: usize = 5;
/// The name of each of [`Side::ALL`]. On all six, a file's upright is that of [`Face::upright`].
const FACE_NAMES: [&str; 6] = ["west", "east", "up", "down", "north", "south"];

/// Pixels or degrees as they are written. The noise of 32-bit floats does not spoil a round number.
pub fn tidy(value: DVec3) -> DVec3 {
    value.map(|number| {
        let round = (number * 1e3).round() / 1e3;
        if (round - number).abs() < 3e-5 { round } else { (number * 1e5).round() / 1e5 }
    })
}

pub struct Placed {
    pub json: Value,
    /// In the bone's space, in metres.
    pub corners: [DVec3; 8],
    /// How far a corner is from that of the box, which may be sheared.
    pub misfit: f64,
}

/// The cube for a box, in a bone that has its pivot at `pivot` of file space.
pub fn place(cube: &Cube, node_to_bone: &DAffine3, pivot: DVec3) -> Placed {
    // A flat side keeps a trace of length, and so its direction.
    let size = cube.size.max(DVec3::splat(cube.size.max_element().max(1e-3) * 1e-7));
    let matrix = *node_to_bone * DAffine3::from_scale_rotation_translation(size, cube.rotation, cube.center);
    let split = Transform::from_affine(&matrix, &Transform::IDENTITY);
    let axes = DMat3::from_quat(split.rotation).mul_diagonal_scale(split.scale.signum());
    // The box's own axes are renamed so that the cube turns as little as it can, and is not mirrored.
    let order = nearest_axes(axes);
    let mut upright = Cube::new(cube.node, split.translation, order.transpose().abs() * split.scale.abs());
    upright.rotation = DQuat::from_mat3(&(axes * order)).normalize();
    let unit = Cube::new(0, DVec3::ZERO, DVec3::ONE).corners();
    let source_corner = unit.map(|corner| (order * corner).cmpgt(DVec3::ZERO).bitmask() as usize);

    let (middle, extent) = (pivot + gltf_to_file(upright.center), gltf_to_file(upright.size).abs());
    let mut json =
        json!({"origin": vector(tidy(middle - extent / 2.0), DECIMALS), "size": vector(tidy(extent), DECIMALS)});
    let angles = tidy(gltf_to_angles(upright.rotation, DVec3::ZERO));
    if angles.abs().max_element().to_radians() * extent.max_element() > 1e-4 {
        json["pivot"] = vector(tidy(middle), DECIMALS);
        json["rotation"] = vector(angles, DECIMALS);
    }
    let faces =
        [Side::PosZ, Side::NegX, Side::NegZ, Side::PosX, Side::PosY, Side::NegY].into_iter().filter_map(|side| {
            let from = Side::ALL.into_iter().find(|from| from.normal() == order * side.normal())?;
            let face = cube.faces[from as usize]?;
            let uv_of = |corner: usize| from.corners().iter().position(|&at| at == source_corner[corner]).unwrap_or(0);
            Some((
                FACE_NAMES[side as usize].to_owned(),
                face_json(Face { uv: side.corners().map(|at| face.uv[uv_of(at)]) }),
            ))
        });
    json["uv"] = faces.collect::<Map<_, _>>().into();

    let corners = upright.corners();
    let gaps = (0..8).map(|at| corners[at].distance(matrix.transform_point3(unit[source_corner[at]])));
    Placed { json, corners, misfit: gaps.fold(0.0, f64::max) }
}

fn face_json(Face { uv: [top_left, bottom_left, bottom_right, top_right] }: Face) -> Value {
    let pair = |value: DVec2| json!([number(value.x, 4), number(value.y, 4)]);
    let (across, down) = ((top_right - top_left).abs(), (bottom_left - top_left).abs());
    if across.x + down.y >= across.y + down.x {
        return json!({"uv": pair(top_left), "uv_size": pair(bottom_right - top_left)});
    }
    // A quarter turn clockwise puts the rectangle's top left at the face's top right. Negative sizes give the rest.
    json!({"uv": pair(top_right), "uv_size": pair(bottom_left - top_right), "uv_rotation": 90})
}
