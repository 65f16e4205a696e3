//! Boxes around points, and stand-ins for shapes that are no boxes.

use animc_core::{Cube, angle_between};
use glam::{DMat3, DQuat, DVec3};

use super::triangles::Triangle;

/// A turn of fewer radians than this is the rounding of positions.
const NO_TURN: f64 = 2e-5;
/// A stand-in is turned only if that leaves at most this share of its bulk.
const WORTH_TURNING: f64 = 0.75;
/// It is cut in two only if that leaves at most this share.
const WORTH_CUTTING: f64 = 0.6;
const MAX_CUTS: usize = 3;
const SLICES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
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

/// A few boxes that cover the triangles, each with those that it stands for.
pub(super) fn stand_ins<'a>(node: usize, triangles: Vec<Triangle<'a>>) -> Vec<(Cube, Vec<Triangle<'a>>)> {
    let mut fitted = Vec::new();
    let mut pending = Vec::from_iter((!triangles.is_empty()).then_some((triangles, MAX_CUTS)));
    while let Some((triangles, cuts)) = pending.pop() {
        let around = |rotation| cube_around(node, rotation, triangles.iter().flat_map(|triangle| triangle.corners));
        let (upright, turned) = (around(DQuat::IDENTITY), around(principal_axes(&triangles)));
        // Volume with a skin, so that flat shapes compare by their area.
        let skin = upright.size.max_element() * 0.02;
        let bulk = move |size: DVec3| (size + skin).element_product();
        let mut cube = if bulk(turned.size) < WORTH_TURNING * bulk(upright.size) { turned } else { upright };
        match best_cut(&cube, &triangles, bulk).filter(|_| cuts > 0) {
            Some((axis, slice)) => {
                let (low, high) = triangles.iter().partition(|triangle| slices_of(&cube, triangle)[axis] < slice);
                pending.extend([(high, cuts - 1), (low, cuts - 1)]);
            }
            None => {
                cube.stand_in = true;
                fitted.push((cube, triangles));
            }
        }
    }
    fitted
}

/// The slice of the box that holds the triangle's middle, along each axis.
fn slices_of(cube: &Cube, triangle: &Triangle) -> [usize; 3] {
    let share = cube.rotation.inverse() * (triangle.centroid() - cube.center) / cube.size + 0.5;
    share.to_array().map(|share| ((share * SLICES as f64) as usize).min(SLICES - 1))
}

/// The axis and the slice at which two boxes are much smaller than one.
fn best_cut(cube: &Cube, triangles: &[Triangle], bulk: impl Fn(DVec3) -> f64) -> Option<(usize, usize)> {
    let to_box = DMat3::from_quat(cube.rotation.inverse());
    let mut slices = [[Bounds::EMPTY; SLICES]; 3];
    for triangle in triangles {
        let bounds = Bounds::of(triangle.corners.map(|corner| to_box * corner));
        for (slices, slice) in slices.iter_mut().zip(slices_of(cube, triangle)) {
            slices[slice] = slices[slice].union(bounds);
        }
    }
    let cuts = (0..3).flat_map(|axis| (1..SLICES).map(move |slice| (axis, slice)));
    let priced = cuts.map(|(axis, slice)| {
        let halves = <[_; 2]>::from(slices[axis].split_at(slice));
        let sizes = halves.map(|half| half.iter().copied().fold(Bounds::EMPTY, Bounds::union).size());
        (bulk(sizes[0]) + bulk(sizes[1]), (axis, slice))
    });
    let (price, cut) = priced.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (price < WORTH_CUTTING * bulk(cube.size)).then_some(cut)
}

/// The directions in which the surface spreads most and least.
fn principal_axes(triangles: &[Triangle]) -> DQuat {
    let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let origin = triangles[0].corners[0];
    let (mut area, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
    for triangle in triangles {
        let (weight, corners) = (triangle.normal().length(), triangle.corners.map(|corner| corner - origin));
        let sum: DVec3 = corners.iter().sum();
        area += weight;
        first += sum * (weight / 3.0);
        second += (outer(sum) + corners.into_iter().map(outer).sum::<DMat3>()) * (weight / 12.0);
    }
    let spread = second / area - outer(first / area);
    // Squaring a matrix again and again leaves only its strongest direction.
    let strongest = |matrix: DMat3| {
        let power = (0..12).fold(matrix, |power, _| {
            let scaled = power / (power.x_axis.x + power.y_axis.y + power.z_axis.z);
            scaled * scaled
        });
        power.col(DVec3::new(power.x_axis.x, power.y_axis.y, power.z_axis.z).max_position()).normalize_or_zero()
    };
    let along = strongest(spread);
    let flatten = DMat3::IDENTITY - outer(along);
    frame_of(along * 2.0, strongest(flatten * spread * flatten))
}
