//! Translation, rotation and scale, and the rotation maths that must be exact.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A local transform, applied as scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's space.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// May be zero or negative.
    pub scale: DVec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// The matrix `T * R * S`.
    #[inline]
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Splits a matrix, choosing the signs of its scale and the direction of flattened axes that turn it least from
    /// `near`. Shear is lost: compare [`Self::to_affine`] of the result with `matrix` to find it.
    pub fn from_affine(matrix: &DAffine3, near: &Self) -> Self {
        let columns = [matrix.matrix3.x_axis, matrix.matrix3.y_axis, matrix.matrix3.z_axis];
        let frame = nearest_frame(columns, DMat3::from_quat(near.rotation));
        let mirrored = matrix.matrix3.determinant() < 0.0;
        let candidates =
            [DVec3::ONE, DVec3::new(1.0, -1.0, -1.0), DVec3::new(-1.0, 1.0, -1.0), DVec3::new(-1.0, -1.0, 1.0)].map(
                |signs| {
                    let axes = frame * DMat3::from_diagonal(signs);
                    let scale = DVec3::from_array([0, 1, 2].map(|i| columns[i].dot(axes.col(i))));
                    Self { translation: matrix.translation, rotation: DQuat::from_mat3(&axes).normalize(), scale }
                },
            );
        // Keeping the signs of the scale matters most, or a half turn between frames would read as two mirrors.
        let cost = |candidate: &Self| {
            let flips = (candidate.scale * near.scale).cmplt(DVec3::ZERO).bitmask().count_ones();
            let negatives = candidate.scale.cmplt(DVec3::ZERO).bitmask().count_ones();
            let needless = if near.scale.cmpeq(DVec3::ZERO).any() && !mirrored { negatives } else { 0 };
            f64::from(flips + needless) * 2.0 - candidate.rotation.dot(near.rotation).abs()
        };
        let mut best = candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(*near);
        if best.rotation.dot(near.rotation) < 0.0 {
            best.rotation = -best.rotation;
        }
        best
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A proper rotation whose axes lie along `columns`, longest first; `fallback` stands in for those of no length.
fn nearest_frame(columns: [DVec3; 3], fallback: DMat3) -> DMat3 {
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| columns[b].length_squared().total_cmp(&columns[a].length_squared()));
    let [first, second, third] = order;
    let Some(along) = columns[first].try_normalize() else { return fallback };
    let across = |v: DVec3, floor: f64| Some(v - along * v.dot(along)).filter(|v| v.length() > floor);
    let beside = across(columns[second], columns[first].length() * 1e-9)
        .or_else(|| across(fallback.col(second), 1e-6))
        .map_or_else(|| along.any_orthonormal_vector(), DVec3::normalize);
    let mut axes = [DVec3::ZERO; 3];
    axes[first] = along;
    axes[second] = beside;
    axes[third] = axes[(third + 1) % 3].cross(axes[(third + 2) % 3]);
    DMat3::from_cols(axes[0], axes[1], axes[2])
}

/// Shortest-arc interpolation of unit quaternions, at a constant speed.
#[inline]
pub fn slerp(from: DQuat, to: DQuat, fraction: f64) -> DQuat {
    let dot = from.dot(to);
    let (to, dot) = if dot < 0.0 { (-to, -dot) } else { (to, dot) };
    if dot > 0.995 {
        // The series of sin(u a) / sin(a) in (cos a - 1); the first term left out is below 1e-11.
        let weight = |u: f64| {
            let (x, square) = (dot - 1.0, u * u);
            u * (1.0 + (square - 1.0) / 3.0 * x * (1.0 + (square - 4.0) / 10.0 * x * (1.0 + (square - 9.0) / 21.0 * x)))
        };
        return from * weight(1.0 - fraction) + to * weight(fraction);
    }
    let angle = libm::acos(dot);
    (from * libm::sin((1.0 - fraction) * angle) + to * libm::sin(fraction * angle)).normalize()
}

/// The angle between two rotations in radians, from 0 to pi. Unlike glam's, it stays exact near 0.
pub fn angle_between(a: DQuat, b: DQuat) -> f64 {
    let turn = a.conjugate() * b;
    2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turned(scale: [f64; 3], degrees: f64) -> Transform {
        let rotation = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), degrees.to_radians());
        Transform { translation: DVec3::new(1.0, 2.0, 3.0), rotation, scale: DVec3::from_array(scale) }
    }

    #[test]
    fn splitting_recomposes_with_mirrors_and_flat_axes() {
        for scale in [[1.0, 2.0, 3.0], [-1.0, 1.0, 1.0], [2.0, 0.0, 1.0], [0.0, 0.0, 2.0], [0.0; 3], [-1.0, -2.0, -3.0]]
        {
            for degrees in [0.0, 40.0, 180.0, 250.0] {
                let matrix = turned(scale, degrees).to_affine();
                let split = Transform::from_affine(&matrix, &Transform::IDENTITY);
                assert!(split.to_affine().abs_diff_eq(matrix, 1e-12), "{scale:?} at {degrees}");
            }
        }
    }

    #[test]
    fn a_mirror_stays_on_its_axis() {
        let split = Transform::from_affine(&turned([1.0, -1.0, 1.0], 40.0).to_affine(), &turned([1.0, 0.1, 1.0], 35.0));
        assert!(split.scale.abs_diff_eq(DVec3::new(1.0, -1.0, 1.0), 1e-12));
    }

    #[test]
    fn a_half_turn_is_not_two_mirrors() {
        let split = Transform::from_affine(&turned([1.0; 3], 179.0).to_affine(), &Transform::IDENTITY);
        assert!(split.scale.abs_diff_eq(DVec3::ONE, 1e-12));
    }

    #[test]
    fn slerp_turns_at_a_constant_speed_on_both_branches() {
        for angle in [1e-7, 0.05, 0.19, 0.21, 3.0] {
            let between = slerp(DQuat::IDENTITY, -DQuat::from_rotation_y(angle), 0.3);
            assert!(angle_between(between, DQuat::from_rotation_y(0.3 * angle)) < 1e-10, "{angle}");
            assert!((between.length() - 1.0).abs() < 1e-10);
        }
    }
}
