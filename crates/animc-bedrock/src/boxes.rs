//! Cubes and their UVs as the model's boxes.

use animc_core::{Cube, Face, PIXELS_PER_METRE, Side};
use glam::{DAffine3, DQuat, DVec2, DVec3};

use crate::files::{self, Bone, FaceUv, Uv};
use crate::space::model_to_gltf_matrix;

/// The side that each of [`files::FACE_NAMES`] is in glTF space. On all six, a face's UV is upright as [`Side`] counts.
pub const SIDES: [Side; 6] = [Side::PosZ, Side::NegX, Side::NegZ, Side::PosX, Side::PosY, Side::NegY];

/// A cube of `bone` as a box of `node`. One unit of its UVs is so many `texels`.
pub fn convert(bone: &Bone, cube: &files::Cube, node: usize, texels: DVec2) -> Cube {
    let faces = match &cube.uv {
        Uv::Box(corner) => unfold(*corner, cube.size, cube.mirror.or(bone.mirror).unwrap_or_default()).map(Some),
        Uv::Faces(faces) => std::array::from_fn(|at| faces[at].map(|face| place(face, SIDES[at], cube.size))),
    };
    let faces = faces.map(|face| face.map(|face| Face { uv: face.uv.map(|uv| uv * texels) }));
    to_box(node, &bone.cube_matrix(cube), bone.cube_size(cube), faces)
}

/// A box of `node`, from the matrix of its middle and its size in model space, and its faces in the order of [`SIDES`].
pub fn to_box(node: usize, matrix: &DAffine3, size: DVec3, faces: [Option<Face>; 6]) -> Cube {
    let matrix = model_to_gltf_matrix(matrix);
    let mut converted = Cube::new(node, matrix.translation, size.abs() / PIXELS_PER_METRE);
    converted.rotation = DQuat::from_mat3(&matrix.matrix3);
    // A negative size swaps the two ends of its axis, and their faces with them.
    let flips = size.cmplt(DVec3::ZERO).bitmask() as usize;
    for (side, face) in SIDES.into_iter().zip(faces) {
        let target = Side::ALL[side as usize ^ (flips >> (side as usize / 2) & 1)];
        let uv_at = |face: &Face, corner: usize| {
            face.uv[side.corners().iter().position(|&own| own ^ flips == corner).unwrap_or_default()]
        };
        converted.faces[target as usize] =
            face.map(|face| Face { uv: target.corners().map(|corner| uv_at(&face, corner)) });
    }
    converted
}

/// Box UV, in the order of [`SIDES`]. It counts whole texels.
pub fn unfold(corner: DVec2, size: DVec3, mirror: bool) -> [Face; 6] {
    let [w, h, d] = (size + 1e-7).floor().to_array();
    let (east, west) = if mirror { (d + w, 0.0) } else { (0.0, d + w) };
    let rectangles =
        [[d, d, w, h], [east, d, d, h], [2.0 * d + w, d, w, h], [west, d, d, h], [d, 0.0, w, d], [d + w, d, w, -d]];
    rectangles.map(|[u, v, across, down]| {
        let (u, across) = if mirror { (u + across, -across) } else { (u, across) };
        Face::upright(corner + DVec2::new(u, v), DVec2::new(across, down))
    })
}

/// The UV of one face of a cube of this size.
pub fn place(face: FaceUv, side: Side, size: DVec3) -> Face {
    let own = [DVec2::new(size.z, size.y), DVec2::new(size.x, size.z), DVec2::new(size.x, size.y)][side as usize / 2];
    let mut placed = Face::upright(face.uv, face.size.unwrap_or(own));
    placed.uv.rotate_left(face.rotation.map_or(0, |(quarters, _)| quarters));
    placed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boxed(size: [f64; 3], mirror: bool) -> Cube {
        let cube = files::Cube { size: size.into(), mirror: Some(mirror), ..files::Cube::default() };
        convert(&Bone::default(), &cube, 0, DVec2::ONE)
    }

    /// The texel of each face that meets at each corner.
    fn texels_at(cube: &Cube, corner: usize) -> Vec<[f64; 2]> {
        let at =
            |side: Side| Some(cube.faces[side as usize]?.uv[side.corners().iter().position(|&own| own == corner)?]);
        Side::ALL.into_iter().filter_map(at).map(Into::into).collect()
    }

    #[test]
    fn box_uv_folds_up_along_the_edges_of_the_front() {
        // The top of the front, on the model's right: where the east, top and north faces meet on the sheet.
        assert_eq!(texels_at(&boxed([8.0, 6.0, 4.0], false), 0b110), [[4.0, 4.0]; 3]);
        assert_eq!(texels_at(&boxed([8.0, 6.0, 4.0], false), 0b101), [[12.0, 10.0], [20.0, 4.0], [12.0, 10.0]]);
    }

    #[test]
    fn a_mirrored_box_is_the_plain_one_with_left_and_right_swapped() {
        for corner in 0..8 {
            assert_eq!(
                texels_at(&boxed([8.0, 6.0, 4.0], true), corner),
                texels_at(&boxed([8.0, 6.0, 4.0], false), corner ^ 1)
            );
        }
    }

    #[test]
    fn a_negative_size_keeps_each_texel_at_its_corner() {
        let faces = Uv::Faces(Box::new(
            [Some(FaceUv { uv: DVec2::ZERO, size: Some(DVec2::new(2.0, 3.0)), rotation: None }); 6],
        ));
        let [plain, inverted] = [1.0, -1.0].map(|x| {
            let cube = files::Cube { size: DVec3::new(x, 1.0, 1.0), uv: faces.clone(), ..files::Cube::default() };
            convert(&Bone::default(), &cube, 0, DVec2::ONE)
        });
        assert!((0..8).all(|corner| texels_at(&plain, corner) == texels_at(&inverted, corner ^ 1)));
    }
}
