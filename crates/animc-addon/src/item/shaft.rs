//! Finds the shaft of a sword, an axe or a staff by principal component analysis of its surface.
//!
//! The first component is the shaft, and the second the edge. Each snaps to a coordinate axis that is near, since a
//! heavy head tilts them. Points are given from the grip.

use animc_transform::mesh::bounds;
use glam::{DMat3, DQuat, DVec3};

use super::surface::{Surfel, centroid};

/// How many times more a long model spreads along its shaft than across it.
const ELONGATION: f64 = 1.6;
/// The cosine of the angle within which a component snaps to an axis: 25 degrees.
const SNAP: f64 = 0.906;
/// The slices into which the model is cut along its shaft.
const SLICES: usize = 16;

/// The rotation that stands a long model up, with its tip at +Y and its edge at +Z. `None` if it is not long, or if its
/// shaft does not run through the grip, as the barrel of a gun does not.
pub fn upright(surfels: &[Surfel]) -> Option<DQuat> {
    let (mut rotation, is_round) = principal_axes(surfels)?;
    let slices = slices(surfels, rotation);
    let [low, high] = bounds(slices.iter().flatten().copied().filter(|corner| corner.is_finite()));
    let slack = 0.04 * (high.y - low.y);
    let is_pierced = |[low, high]: &&[DVec3; 2]| low.x.max(low.z) <= slack && high.x.min(high.z) >= -slack;
    if slices.iter().filter(is_pierced).count() < SLICES * 2 / 3 {
        return None;
    }
    let is_centred = high.y < -1.3 * low.y && -low.y < 1.3 * high.y;
    let is_tip_down = match is_centred {
        true if (rotation * DVec3::Y).y > SNAP => false,
        true => has_head_below(&slices),
        false => -low.y > high.y,
    };
    if is_tip_down {
        rotation = DQuat::from_rotation_z(std::f64::consts::PI) * rotation;
    }
    if is_round {
        // A round one has no edge to turn.
        return Some(DQuat::from_rotation_arc(rotation.inverse() * DVec3::Y, DVec3::Y));
    }
    // The side that reaches farther, such as the bit of an axe, goes to the front.
    let is_backwards = -low.z > 1.1 * high.z;
    Some(if is_backwards { DQuat::from_rotation_y(std::f64::consts::PI) * rotation } else { rotation })
}

/// The point halfway along the shaft of a long model. A head pulls the centroid aside, but not the median of the slices.
pub fn middle(surfels: &[Surfel]) -> Option<DVec3> {
    let (rotation, _) = principal_axes(surfels)?;
    let middles = slices(surfels, rotation).map(|[low, high]| low.midpoint(high));
    let median = |axis: usize| {
        let mut values: Vec<f64> =
            middles.iter().map(|middle| middle[axis]).filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    Some(rotation.inverse() * DVec3::new(median(0)?, middles[0].y.midpoint(middles[SLICES - 1].y), median(2)?))
}

/// The rotation that puts the shaft along Y and the edge along Z, and whether the model is round. `None` if it is not long.
fn principal_axes(surfels: &[Surfel]) -> Option<(DQuat, bool)> {
    let [(shaft, length), (edge, width), (_, thickness)] = components(surfels)?;
    let shaft = snapped(shaft);
    let edge = snapped(edge).reject_from(shaft).try_normalize()?;
    let rotation = DQuat::from_mat3(&DMat3::from_cols(shaft.cross(edge), shaft, edge)).inverse();
    (length >= ELONGATION * width).then_some((rotation, width < 1.15 * thickness))
}

/// The direction and the standard deviation of each component, the largest first, by power iteration.
fn components(surfels: &[Surfel]) -> Option<[(DVec3, f64); 3]> {
    let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let (middle, area) = (centroid(surfels)?, surfels.iter().map(|surfel| surfel.area).sum::<f64>());
    let covariance: DMat3 = surfels.iter().map(|surfel| outer(surfel.point - middle) * (surfel.area / area)).sum();
    let dominant = |matrix: DMat3| {
        let start = DVec3::AXES[DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z).max_position()];
        (0..64).try_fold(start, |direction, _| (matrix * direction).try_normalize())
    };
    let first = dominant(covariance)?;
    let across = DMat3::IDENTITY - outer(first);
    let second = dominant(across * covariance * across)?;
    Some([first, second, first.cross(second)].map(|axis| (axis, axis.dot(covariance * axis).max(0.0).sqrt())))
}

/// The direction or its opposite, whichever is more positive; and the coordinate axis, if one is near.
fn snapped(direction: DVec3) -> DVec3 {
    let nearest = direction.abs().max_position();
    if direction[nearest].abs() > SNAP { DVec3::AXES[nearest] } else { direction * direction[nearest].signum() }
}

/// The bounds of each slice of the rotated model, from the lowest up.
fn slices(surfels: &[Surfel], rotation: DQuat) -> [[DVec3; 2]; SLICES] {
    let points = || surfels.iter().map(|surfel| rotation * surfel.point);
    let [low, high] = bounds(points());
    let slice_of = |point: &DVec3| (((point.y - low.y) / (high.y - low.y) * SLICES as f64) as usize).min(SLICES - 1);
    std::array::from_fn(|slice| bounds(points().filter(|point| slice_of(point) == slice)))
}

/// The widest part is a head if it is at an end, and else a guard, which is nearer to the handle's end.
fn has_head_below(slices: &[[DVec3; 2]; SLICES]) -> bool {
    let width = |slice: &usize| slices[*slice][1].z - slices[*slice][0].z;
    let widest = (0..SLICES).max_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or_default();
    let [bottom, top] = [[0, 1], [SLICES - 2, SLICES - 1]].map(|end| width(&end[0]).max(width(&end[1])));
    if bottom.max(top) > 0.6 * width(&widest) { bottom > top } else { widest >= SLICES / 2 }
}
