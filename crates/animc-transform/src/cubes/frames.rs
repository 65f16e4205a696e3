//! Boxes around points, and their axes.

use animc_core::{Cube, angle_between};
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A turn of fewer radians than this is the rounding of positions.
const NO_TURN: f64 = 2e-5;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }
}

/// Of the 24 rotations with an axis along each of two directions, the one that turns least.
pub(super) fn frame_of(first: DVec3, second: DVec3) -> DQuat {
    let (long, short) =
        if first.length_squared() >= second.length_squared() { (first, second) } else { (second, first) };
    let Some(along) = long.try_normalize() else { return DQuat::IDENTITY };
    let beside = short.reject_from_normalized(along).try_normalize().filter(|beside| beside.dot(along).abs() < 1e-6);
    let beside = beside.unwrap_or_else(|| along.any_orthonormal_vector());
    let axes = [along, beside, along.cross(beside)];
    let signed = || axes.into_iter().chain(axes.map(|axis| -axis));
    let frames = signed()
        .flat_map(|x| signed().filter(move |y| x.dot(*y).abs() < 0.5).map(move |y| DMat3::from_cols(x, y, x.cross(y))));
    let trace = |frame: &DMat3| frame.x_axis.x + frame.y_axis.y + frame.z_axis.z;
    let nearest = frames.max_by(|a, b| trace(a).total_cmp(&trace(b))).unwrap_or_default();
    Some(DQuat::from_mat3(&nearest).normalize())
        .filter(|&turn| angle_between(turn, DQuat::IDENTITY) > NO_TURN)
        .unwrap_or_default()
}

/// The smallest box of that rotation around the points.
pub(super) fn cube_around(node: usize, rotation: DQuat, points: impl Iterator<Item = DVec3>) -> Cube {
    let to_box = DMat3::from_quat(rotation.inverse());
    let bounds = Bounds::of(points.map(|point| to_box * point));
    let mut cube = Cube::new(node, rotation * bounds.min.midpoint(bounds.max), bounds.size());
    cube.rotation = rotation;
    cube
}

/// Whether the columns of a matrix are at right angles.
pub(super) fn is_square(matrix: &DMat3) -> bool {
    (0..3).all(|axis| matrix.col(axis).normalize().dot(matrix.col((axis + 1) % 3).normalize()).abs() < 1e-4)
}

/// Whether a matrix keeps all angles.
pub(super) fn is_similarity(matrix: &DMat3) -> bool {
    let lengths = DVec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
    is_square(matrix) && lengths.min_element() > (1.0 - 1e-4) * lengths.max_element()
}

/// A cube in another space, where its X and Y stay at right angles. Its Z points to the same side as before.
pub(super) fn transformed(cube: &Cube, matrix: &DAffine3) -> Cube {
    let [x, y, z] = DVec3::AXES.map(|axis| matrix.transform_vector3(cube.rotation * axis));
    let normal = x.cross(y).normalize() * x.cross(y).dot(z).signum();
    let mut moved = cube.clone();
    moved.center = matrix.transform_point3(cube.center);
    moved.size *= DVec3::new(x.length(), y.length(), z.length());
    moved.rotation =
        DQuat::from_mat3(&DMat3::from_cols(x.normalize(), normal.cross(x.normalize()), normal)).normalize();
    moved
}
