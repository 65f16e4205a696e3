//! From a matrix to the four fields, continuously, by the one-sided Jacobi method.
//!
//! The fields are a singular value decomposition, which is not unique. The server's own split can give two close
//! matrices very different rotations, between which the client's blend wobbles. This one starts from the last pose and
//! turns no further than it must.

use animc_core::Transform;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::Fields;

/// Jacobi's method converges quadratically; three columns take about ten rotations.
const MAX_TURNS: usize = 48;

impl Fields {
    /// Splits `matrix` into the fields nearest to `near`.
    ///
    /// Shear that moves the tip of an axis by less than `slack` is dropped. Without that, noise would choose the
    /// right rotation wherever two scales tie.
    pub fn split(matrix: &DAffine3, near: &Self, slack: f64) -> Self {
        let mut right = near.right.normalize();
        let unturned = |right: DQuat| matrix.matrix3 * DMat3::from_quat(right.conjugate());
        for _ in 0..MAX_TURNS {
            let columns = unturned(right);
            let pairs = [0, 1, 2].map(|axis| (axis, columns.col((axis + 1) % 3), columns.col((axis + 2) % 3)));
            // The most skewed pair goes first. Two columns of tied lengths are then square before their turn comes,
            // which would be an arbitrary one.
            let skewed = pairs.into_iter().filter(|&(_, a, b)| is_skewed(a, b, slack));
            let Some((axis, a, b)) = skewed.max_by(|x, y| x.1.dot(x.2).abs().total_cmp(&y.1.dot(y.2).abs())) else {
                break;
            };
            let angle = libm::atan(2.0 * a.dot(b) / (a.length_squared() - b.length_squared())) / 2.0;
            right = DQuat::from_axis_angle(DVec3::AXES[axis], -angle) * right;
        }
        let near = Transform { translation: near.translation, rotation: near.left.normalize(), scale: near.scale };
        let plain = Transform::from_affine(&DAffine3 { matrix3: unturned(right), ..*matrix }, &near);
        Self { translation: plain.translation, left: plain.rotation, scale: plain.scale, right }
    }
}

fn is_skewed(a: DVec3, b: DVec3, slack: f64) -> bool {
    let longer = a.length().max(b.length());
    a.dot(b).abs() > longer * slack.max(longer * 1e-14)
}

#[cfg(test)]
mod tests {
    use animc_core::angle_between;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// Small whole numbers make ties, mirrors and flat matrices common.
        #[test]
        fn any_matrix_recomposes(cells in prop::array::uniform9(-2..3), turn in prop::array::uniform3(-3.0..3.0)) {
            let matrix = DAffine3::from_mat3(DMat3::from_cols_array(&cells.map(f64::from)));
            let near = Fields { right: DQuat::from_scaled_axis(DVec3::from_array(turn)), ..Fields::IDENTITY };
            prop_assert!(Fields::split(&matrix, &near, 0.0).to_affine().abs_diff_eq(matrix, 1e-8));
        }
    }

    #[test]
    fn a_child_that_spins_under_a_stretched_parent_never_flips() {
        let axis = DVec3::new(1.0, 2.0, 3.0).normalize();
        let mut last = Fields::IDENTITY;
        for step in 0..200 {
            let spin = DAffine3::from_axis_angle(axis, f64::from(step) * 0.05);
            let matrix = DAffine3::from_scale(DVec3::new(3.0, 1.0, 1.0)) * spin;
            let next = Fields::split(&matrix, &last, 1e-9);
            assert!(next.to_affine().abs_diff_eq(matrix, 1e-8));
            assert!(angle_between(last.left, next.left).max(angle_between(last.right, next.right)) < 0.06, "{step}");
            last = next;
        }
    }

    #[test]
    fn noise_does_not_turn_the_right_rotation_of_a_cube() {
        let mut matrix = DAffine3::from_rotation_z(0.7);
        matrix.matrix3.x_axis += DVec3::splat(1e-5);
        assert_eq!(Fields::split(&matrix, &Fields::IDENTITY, 1e-4).right, DQuat::IDENTITY);
    }
}
