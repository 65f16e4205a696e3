//! The rest pose of a source in world space, and the axes that bones can have in it.

use animc_core::measure::Probe;
use animc_core::{Rig, Transform};
use animc_display::Fields;
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// The scale at which the geometry holds a node: a node that rests at 0 to hide is drawn at 1.
pub fn drawn_scale(rest: &Transform) -> DVec3 {
    rest.scale.map(|axis| if axis.abs() < 1e-7 { 1.0 } else { axis })
}

/// The world matrix of each node in the geometry.
pub fn rest_pose(rig: &Rig) -> Vec<DAffine3> {
    rig.local_to_world(|node| {
        let rest = &rig.nodes[node].rest;
        Transform { scale: drawn_scale(rest), ..*rest }.to_affine()
    })
}

/// The world matrix of the parent of `node`.
pub fn parent_pose(rig: &Rig, pose: &[DAffine3], node: usize) -> DAffine3 {
    rig.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| pose[parent])
}

/// A node's origin and three points `shell` along its axes, in world space.
pub fn shell_points(world: &DAffine3, shell: f64) -> [DVec3; 4] {
    let axes = [DVec3::ZERO, world.matrix3.x_axis, world.matrix3.y_axis, world.matrix3.z_axis];
    axes.map(|axis| world.translation + axis.normalize_or_zero() * shell)
}

/// Pins points of the world, at rest, to a node and to a bone.
pub fn pin(node: (usize, &DAffine3), bone: (usize, &DAffine3), points: impl IntoIterator<Item = DVec3>) -> Probe {
    let to_bone = bone.1.inverse();
    let points = points.into_iter().map(|point| to_bone.transform_point3(point)).collect();
    Probe { node: node.0, played: bone.0, points, played_to_node: node.1.inverse() * *bone.1, limit: 1.0 }
}

/// The signed permutation that makes the square `axes`, mirrored or not, the rotation nearest to none.
pub fn nearest_axes(axes: DMat3) -> DMat3 {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let signed = |order: [usize; 3]| {
        let along = DVec3::from_array([0, 1, 2].map(|axis| axes.col(order[axis])[axis]));
        let [x, y, z] = [0, 1, 2].map(|axis| DVec3::AXES[order[axis]] * along[axis].signum());
        let mut permutation = DMat3::from_cols(x, y, z);
        let mut trace = along.abs().element_sum();
        if (axes * permutation).determinant() < 0.0 {
            *permutation.col_mut(along.abs().min_position()) *= -1.0;
            trace -= 2.0 * along.abs().min_element();
        }
        (trace, permutation)
    };
    // Ties, as at 45 degrees, go to the earlier order whatever the noise.
    let best = orders.into_iter().map(signed).reduce(|best, next| if next.0 > best.0 + 1e-4 { next } else { best });
    best.map_or(DMat3::IDENTITY, |(_, permutation)| permutation)
}

/// A matrix as `axes * scale * axes^-1 * turn`, apart from an even scale and a mirror through the origin. Neither of
/// those changes how it carries a turn from one space to another.
pub struct Polar {
    pub turn: DQuat,
    pub axes: DQuat,
    /// Positive, with a largest of 1.
    pub scale: DVec3,
}

impl Polar {
    pub fn of(matrix: DMat3) -> Self {
        let size = matrix.to_cols_array().into_iter().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
        let matrix = matrix / size;
        let proper = DAffine3::from_mat3(matrix * matrix.determinant().signum());
        let Fields { left, scale, right, .. } = Fields::split(&proper, &Fields::IDENTITY, 1e-9);
        let left = DMat3::from_quat(left).mul_diagonal_scale(scale.signum());
        let order = nearest_axes(left);
        Self {
            turn: (DQuat::from_mat3(&left) * right).normalize(),
            axes: DQuat::from_mat3(&(left * order)).normalize(),
            scale: order.transpose().abs() * scale.abs() / scale.abs().max_element(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirrored_stretch_splits_into_its_parts() {
        let (outer, inner) = (DMat3::from_rotation_z(1.9), DMat3::from_rotation_x(0.7));
        let matrix = outer * DMat3::from_diagonal(DVec3::new(-4.0, 1.0, 2.0)) * inner;
        let Polar { turn, axes, scale } = Polar::of(matrix);
        let back = DMat3::from_quat(axes) * DMat3::from_diagonal(scale) * DMat3::from_quat(axes.inverse() * turn);
        assert!((back * -4.0).abs_diff_eq(matrix, 1e-9));
        assert!(axes.abs_diff_eq(DQuat::from_rotation_z(1.9 - std::f64::consts::FRAC_PI_2), 1e-9));
    }
}
