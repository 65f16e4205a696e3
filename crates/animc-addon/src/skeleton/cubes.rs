//! Boxes as cubes with a UV for each face.

use animc_bedrock::space::{gltf_to_angles, gltf_to_file};
use animc_core::{Cube, Face, Side, Texture, Transform};
use animc_files::json::{number, vector};
use animc_transform::cubes::is_translucent_cube;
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

/// How far apart the two faces of a flat cube are put if they differ, in px. Both show from both sides, and would z-fight.
const FLAT_THICKNESS: f64 = 0.02;

/// A cube of a geometry, in file space.
#[derive(Clone, Debug)]
pub struct FileCube {
    middle: DVec3,
    size: DVec3,
    angles: DVec3,
    /// In the order of [`Side::ALL`].
    faces: [Option<Face>; 6],
    /// Whether it needs a material that blends.
    pub is_translucent: bool,
}

impl FileCube {
    pub fn to_json(&self) -> Value {
        let Self { middle, size, angles, .. } = *self;
        let mut json =
            json!({"origin": vector(tidy(middle - size / 2.0), DECIMALS), "size": vector(tidy(size), DECIMALS)});
        if angles.abs().max_element().to_radians() * size.max_element() > 1e-4 {
            json["pivot"] = vector(tidy(middle), DECIMALS);
            json["rotation"] = vector(angles, DECIMALS);
        }
        let sides = [Side::PosZ, Side::NegX, Side::NegZ, Side::PosX, Side::PosY, Side::NegY].map(|side| side as usize);
        let faces =
            sides.into_iter().filter_map(|side| Some((FACE_NAMES[side].to_owned(), face_json(self.faces[side]?))));
        json["uv"] = faces.collect::<Map<_, _>>().into();
        json
    }
}

pub struct Placed {
    pub cube: FileCube,
    /// In the bone's space, in metres.
    pub corners: [DVec3; 8],
    /// How far a corner is from that of the box, which may be sheared.
    pub misfit: f64,
}

/// The cube for a box, in a bone that has its pivot at `pivot` of file space.
pub fn place(cube: &Cube, texture: &Texture, node_to_bone: &DAffine3, pivot: DVec3) -> Placed {
    let is_translucent = is_translucent_cube(cube, texture);
    // The cut-out material shows both sides of a face, and the one that blends only its front.
    let cube = &if is_translucent { cube.clone() } else { without_twin(cube) };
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

    let (middle, mut extent) = (pivot + gltf_to_file(upright.center), gltf_to_file(upright.size).abs());
    let faces = Side::ALL.map(|side| {
        let from = Side::ALL.into_iter().find(|from| from.normal() == order * side.normal())?;
        let face = cube.faces[from as usize]?;
        let uv_of = |corner: usize| from.corners().iter().position(|&at| at == source_corner[corner]).unwrap_or(0);
        Some(Face { uv: side.corners().map(|at| face.uv[uv_of(at)]) })
    });
    for axis in 0..3 {
        if !is_translucent && tidy(extent)[axis] == 0.0 && faces[2 * axis].is_some() && faces[2 * axis + 1].is_some() {
            extent[axis] = FLAT_THICKNESS;
        }
    }
    let angles = tidy(gltf_to_angles(upright.rotation, DVec3::ZERO));

    let corners = upright.corners();
    let gaps = (0..8).map(|at| corners[at].distance(matrix.transform_point3(unit[source_corner[at]])));
    Placed {
        cube: FileCube { middle, size: extent, angles, faces, is_translucent },
        corners,
        misfit: gaps.fold(0.0, f64::max),
    }
}

/// A flat cube without the face that only shows its other one from behind.
fn without_twin(cube: &Cube) -> Cube {
    let mut single = cube.clone();
    for axis in (0..3).filter(|&axis| cube.size[axis] == 0.0) {
        let [front, back] = [2 * axis, 2 * axis + 1].map(|side| {
            let face = cube.faces[side]?;
            let mut by_corner: Vec<_> = Side::ALL[side].corners().into_iter().zip(face.uv).collect();
            by_corner.sort_by_key(|(corner, _)| *corner);
            Some(by_corner)
        });
        if front.zip(back).is_some_and(|(front, back)| front.iter().zip(back).all(|(a, b)| a.1.abs_diff_eq(b.1, 1e-3)))
        {
            single.faces[2 * axis + 1] = None;
        }
    }
    single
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
