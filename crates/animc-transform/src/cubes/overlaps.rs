//! Keeps faces that lie in one plane from z-fighting.

use animc_core::{Cube, Side};
use glam::DVec3;

/// The cosine of the angle below which two faces count as parallel: half a degree.
const PARALLEL: f64 = 0.999_96;
/// How many gaps a face may move.
const MAX_LAYERS: u32 = 6;

struct Face {
    cube: usize,
    side: Side,
    center: DVec3,
    normal: DVec3,
    radius: f64,
}

/// Moves faces outward until none is within `gap` of a larger one that it may overlap. All cubes are in one space.
pub(super) fn separate(cubes: &mut [Cube], gap: f64) {
    let mut faces = Vec::new();
    for (index, cube) in cubes.iter().enumerate() {
        for &side in if cube.size.z == 0.0 { &[Side::PosZ] } else { &Side::ALL[..] } {
            let to_face = side.normal() * cube.size / 2.0;
            let radius = (cube.size / 2.0 - to_face.abs()).length();
            let (center, normal) = (cube.center + cube.rotation * to_face, cube.rotation * side.normal());
            faces.push(Face { cube: index, side, center, normal, radius });
        }
    }
    // Smaller faces end on top, as details are.
    faces.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let mut heights = Vec::new();
    for index in 0..faces.len() {
        let face = &faces[index];
        let is_flat = cubes[face.cube].size.z == 0.0;
        heights.clear();
        for other in &faces[..index] {
            // A flat cube shows from behind too.
            let cosine = other.normal.dot(face.normal);
            let apart = other.center - face.center;
            if (cosine > PARALLEL || is_flat && cosine < -PARALLEL) && apart.length() < face.radius + other.radius {
                heights.push(apart.dot(other.normal) / cosine);
            }
        }
        let is_free = |lift: &f64| heights.iter().all(|height| (height - lift).abs() > 0.99 * gap);
        let lift = (0..=MAX_LAYERS).map(|layer| f64::from(layer) * gap).find(is_free).unwrap_or_default();
        let (cube, normal) = (&mut cubes[face.cube], face.normal);
        if is_flat {
            cube.center += normal * lift;
        } else {
            cube.center += normal * (lift / 2.0);
            cube.size += face.side.normal().abs() * lift;
        }
        faces[index].center += normal * lift;
    }
}
