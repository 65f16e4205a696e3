//! Bedrock's coordinate spaces and its Euler angles.
//!
//! | space | unit | front | +X | used by |
//! |---|---|---|---|---|
//! | file | px | -Z | the model's left (so it is left-handed) | geometry and animation files |
//! | model | px | -Z | the model's right | Blockbench, and the matrices of [`crate::Skeleton`] |
//! | glTF | m | +Z | the model's left | `animc_core` |
//! | world | block | by yaw | east | the game |
//!
//! Y is up in all four. *Angles* are always degrees as a file spells them: X is applied first, then Y, then Z.

use animc_core::PIXELS_PER_METRE;
use glam::{DAffine3, DMat3, DQuat, DVec3};

const FLIP_X: DVec3 = DVec3::new(-1.0, 1.0, 1.0);
const FLIP_Z: DVec3 = DVec3::new(1.0, 1.0, -1.0);
const HALF_TURN: DVec3 = DVec3::new(-1.0, 1.0, -1.0);
/// Below this cosine of the Y angle, X and Z turn about one axis and only their sum or difference is known.
const POLE: f64 = 1e-7;

/// A point or an offset of a file, in model space.
#[inline]
pub fn file_to_model(point: DVec3) -> DVec3 {
    point * FLIP_X
}

/// The inverse of [`file_to_model`].
#[inline]
pub fn model_to_file(point: DVec3) -> DVec3 {
    file_to_model(point)
}

/// A point or an offset of a file, in glTF space.
#[inline]
pub fn file_to_gltf(point: DVec3) -> DVec3 {
    point * FLIP_Z / PIXELS_PER_METRE
}

/// The inverse of [`file_to_gltf`].
#[inline]
pub fn gltf_to_file(point: DVec3) -> DVec3 {
    point * FLIP_Z * PIXELS_PER_METRE
}

/// A point or an offset of model space, in glTF space.
#[inline]
pub fn model_to_gltf(point: DVec3) -> DVec3 {
    point * HALF_TURN / PIXELS_PER_METRE
}

/// The inverse of [`model_to_gltf`].
#[inline]
pub fn gltf_to_model(point: DVec3) -> DVec3 {
    point * HALF_TURN * PIXELS_PER_METRE
}

/// A bone's matrix of model space as a node's matrix of glTF space: the local axes change as the outer ones do.
#[inline]
pub fn model_to_gltf_matrix(matrix: &DAffine3) -> DAffine3 {
    DAffine3 { matrix3: half_turned(&matrix.matrix3), translation: model_to_gltf(matrix.translation) }
}

/// A rotation of model space, in glTF space.
#[inline]
pub fn model_to_gltf_rotation(rotation: DQuat) -> DQuat {
    DQuat::from_xyzw(-rotation.x, rotation.y, -rotation.z, rotation.w)
}

/// The inverse of [`model_to_gltf_rotation`].
#[inline]
pub fn gltf_to_model_rotation(rotation: DQuat) -> DQuat {
    model_to_gltf_rotation(rotation)
}

#[inline]
fn half_turned(axes: &DMat3) -> DMat3 {
    DMat3::from_cols(-axes.x_axis * HALF_TURN, axes.y_axis * HALF_TURN, -axes.z_axis * HALF_TURN)
}

/// Takes model space to the world for an entity at `position` with a body yaw in degrees and a `scripts.scale`.
pub fn model_to_world(position: DVec3, yaw: f64, scale: f64) -> DAffine3 {
    let turn = DMat3::from_rotation_y((180.0 - yaw).to_radians());
    DAffine3 { matrix3: turn * (scale / PIXELS_PER_METRE), translation: position }
}

/// The inverse of [`model_to_world`].
pub fn world_to_model(position: DVec3, yaw: f64, scale: f64) -> DAffine3 {
    model_to_world(position, yaw, scale).inverse()
}

/// The rotation that angles mean in model space: `Rz(z) Ry(-y) Rx(-x)`.
#[inline]
pub fn angles_to_model(angles: DVec3) -> DQuat {
    zyx(angles * DVec3::new(-1.0, -1.0, 1.0))
}

/// The rotation that angles mean in glTF space: `Rz(-z) Ry(-y) Rx(x)`.
#[inline]
pub fn angles_to_gltf(angles: DVec3) -> DQuat {
    zyx(angles * DVec3::new(1.0, -1.0, -1.0))
}

/// The same as radians that mean `Rz(z) Ry(y) Rx(x)`.
pub fn angles_to_gltf_euler(angles: DVec3) -> DVec3 {
    angles * DVec3::new(1.0, -1.0, -1.0) * 1f64.to_radians()
}

#[inline]
fn zyx(degrees: DVec3) -> DQuat {
    let half = |axis: usize| libm::sincos(degrees[axis].to_radians() / 2.0);
    let ((sx, cx), (sy, cy), (sz, cz)) = (half(0), half(1), half(2));
    DQuat::from_xyzw(
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )
}

/// Of all angles that mean this rotation of model space, those nearest to `near`. Pass each result on as the next
/// `near` for curves that stay continuous through gimbal lock and past a full turn.
pub fn model_to_angles(rotation: DQuat, near: DVec3) -> DVec3 {
    let matrix = DMat3::from_quat(rotation.normalize());
    let (first, second, third) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let cos_y = libm::hypot(second.z, third.z);
    let at_pole = cos_y < POLE;
    let x = if at_pole { -near.x.to_radians() } else { libm::atan2(second.z, third.z) };
    // Z comes from what is left once X is undone, so the three recompose exactly however ill-conditioned X was.
    let (sin_x, cos_x) = libm::sincos(x);
    let turned_y = second * cos_x - third * sin_x;
    let y = libm::atan2(first.z, second.z * sin_x + third.z * cos_x);
    let angles = DVec3::new(-x, y, libm::atan2(-turned_y.x, turned_y.y)).map(f64::to_degrees);
    if !at_pole {
        return nearest_angles(angles, near);
    }
    // X and Z share the change between them.
    let angles = nearest_turns(angles, near);
    let share = (angles.z - near.z) / 2.0;
    angles - DVec3::new(share * first.z.signum(), 0.0, share)
}

/// [`model_to_angles`] for a rotation of glTF space.
pub fn gltf_to_angles(rotation: DQuat, near: DVec3) -> DVec3 {
    model_to_angles(gltf_to_model_rotation(rotation), near)
}

/// The other angles, apart from whole turns, that mean the same rotation.
pub fn other_branch(angles: DVec3) -> DVec3 {
    DVec3::new(angles.x + 180.0, 180.0 - angles.y, angles.z + 180.0)
}

/// `angles` with whole turns added to each, to lie nearest to `near`.
pub fn nearest_turns(angles: DVec3, near: DVec3) -> DVec3 {
    angles + ((near - angles) / 360.0).round() * 360.0
}

/// `angles` or their [`other_branch`], with whole turns added, whichever lies nearest to `near`.
pub fn nearest_angles(angles: DVec3, near: DVec3) -> DVec3 {
    let (this, other) = (nearest_turns(angles, near), nearest_turns(other_branch(angles), near));
    if other.distance_squared(near) < this.distance_squared(near) - 1e-6 { other } else { this }
}

#[cfg(test)]
mod tests {
    use animc_core::angle_between;

    use super::*;

    #[test]
    fn angles_recompose_at_and_beside_both_poles() {
        for y in [0.0, 33.0, 90.0, -90.0, 90.0 - 1e-12, 90.0 - 1e-6, -90.0 + 1e-4, 135.0] {
            for near in [DVec3::ZERO, DVec3::new(400.0, -80.0, -700.0)] {
                let rotation = angles_to_gltf(DVec3::new(25.0, y, -140.0));
                let back = angles_to_gltf(gltf_to_angles(rotation, near));
                assert!(angle_between(rotation, back) < 3e-7, "{y} near {near}");
            }
        }
    }

    #[test]
    fn a_spin_through_gimbal_lock_keeps_counting() {
        let mut angles = DVec3::new(20.0, 0.0, -35.0);
        for step in 0..=72 {
            let wanted = DVec3::new(20.0, f64::from(step) * 10.0, -35.0);
            angles = model_to_angles(angles_to_model(wanted), angles);
            assert!(angles.abs_diff_eq(wanted, 1e-6), "{angles} for {wanted}");
        }
    }

    #[test]
    fn positive_x_pitches_the_nose_down_in_both_spaces() {
        let angles = DVec3::new(90.0, 0.0, 0.0);
        assert!((angles_to_model(angles) * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_Y, 1e-12));
        assert!((angles_to_gltf(angles) * DVec3::Z).abs_diff_eq(DVec3::NEG_Y, 1e-12));
    }

    #[test]
    fn matrices_and_points_change_space_alike() {
        let (angles, offset) = (DVec3::new(10.0, 20.0, 30.0), DVec3::new(1.0, 2.0, 3.0));
        let model = DAffine3::from_rotation_translation(angles_to_model(angles), file_to_model(offset));
        let gltf = DAffine3::from_rotation_translation(angles_to_gltf(angles), file_to_gltf(offset));
        assert!(model_to_gltf_matrix(&model).abs_diff_eq(gltf, 1e-12));
    }

    #[test]
    fn a_world_point_lands_where_the_community_script_puts_it() {
        for (yaw, expected) in [(0.0, [48.0, 32.0, -64.0]), (90.0, [64.0, 32.0, 48.0])] {
            let to_model = world_to_model(DVec3::new(7.0, 64.0, 6.0), yaw, 1.0);
            let found = model_to_file(to_model.transform_point3(DVec3::new(10.0, 66.0, 10.0)));
            assert!(found.abs_diff_eq(DVec3::from_array(expected), 1e-9));
        }
    }
}
