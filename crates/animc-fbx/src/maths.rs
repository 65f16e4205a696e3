//! ufbx's types as glam's.

use animc_core::Transform;
use glam::{DAffine3, DQuat, DVec3};

pub(crate) fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

pub(crate) fn quaternion(rotation: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w)
}

pub(crate) fn transform(given: &ufbx::Transform) -> Transform {
    Transform {
        translation: vector(given.translation),
        rotation: quaternion(given.rotation),
        scale: vector(given.scale),
    }
}

pub(crate) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

pub(crate) fn scaling(factor: f64) -> DAffine3 {
    DAffine3::from_scale(DVec3::splat(factor))
}
