//! Splits a sheared matrix into two transforms: a helper that turns and scales, and under it a turn.

use animc_core::Transform;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::locals::AXIS_NOISE;

/// Jacobi sweeps; three or four reach the noise.
const MAX_SWEEPS: usize = 16;

/// `matrix = helper * turn`: a singular value decomposition.
#[derive(Clone, Copy, Default)]
pub struct Split {
    pub helper: Transform,
    pub turn: Transform,
}

impl Split {
    /// The split that lies nearest to `self`, so that both parts move smoothly from frame to frame.
    pub fn follow(&self, matrix: &DAffine3) -> Self {
        let mut basis = self.turn.rotation.conjugate();
        for _ in 0..MAX_SWEEPS {
            let before = basis;
            for axis in 0..3 {
                let columns = matrix.matrix3 * DMat3::from_quat(basis);
                let (a, b) = (columns.col((axis + 1) % 3), columns.col((axis + 2) % 3));
                let (skew, spread) = (2.0 * a.dot(b), a.length_squared() - b.length_squared());
                if skew.abs() > AXIS_NOISE * a.length() * b.length() {
                    let angle = libm::atan(skew / spread) / 2.0;
                    basis = (basis * DQuat::from_axis_angle(DVec3::AXES[axis], angle)).normalize();
                }
            }
            if basis == before {
                break;
            }
        }
        let helper = Transform::from_affine(&(*matrix * DAffine3::from_quat(basis)), &self.helper);
        Self { helper, turn: Transform { rotation: basis.conjugate(), ..Transform::IDENTITY } }
    }

    /// Splits a run of matrices. It starts from the most sheared, since an even scale leaves the turn open.
    pub fn follow_all(&self, matrices: &[DAffine3], most_sheared: usize) -> Vec<Self> {
        let mut splits = vec![self.follow(&matrices[most_sheared]); matrices.len()];
        for key in most_sheared + 1..matrices.len() {
            splits[key] = splits[key - 1].follow(&matrices[key]);
        }
        for key in (0..most_sheared).rev() {
            splits[key] = splits[key + 1].follow(&matrices[key]);
        }
        splits
    }
}
