//! A cluster of facets as a flat rectangle that reaches its neighbours.

use animc_core::Cube;
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};

use super::clusters::Plane;
use crate::cubes::binding::Facet;
use crate::cubes::frames::is_similarity;

/// Where two planes meet far away, the patches overlap instead, by this many times the step between them.
const STEP_OVERLAP: f64 = 2.0;

/// A strip beyond an edge of a patch, which closes the crack to the next.
pub(super) struct Flap {
    /// The edge's two ends, and then the two beyond them, round the strip.
    pub corners: [DVec3; 4],
    /// Whether it ends on the neighbour's plane. If not, it only overlaps the neighbour.
    pub meets: bool,
    pub facet: usize,
    /// The corner of the facet at which the edge starts.
    pub edge: usize,
}

pub(super) struct Patch {
    pub facets: Vec<usize>,
    pub flaps: Vec<Flap>,
    /// In the world at rest. It is flat along Z, which points outward.
    pub rectangle: Cube,
    /// How far its facets are from the rectangle, at most.
    pub depth: f64,
}

impl Patch {
    /// `plane_of` gives the plane of any facet's cluster, or `None` for one that needs no flap towards it.
    pub fn new(
        members: Vec<usize>,
        plane: &Plane,
        facets: &[Facet],
        plane_of: impl Fn(u32) -> Option<Plane>,
        rest: &DAffine3,
    ) -> Self {
        let mut flaps = Vec::new();
        for &facet in &members {
            for (edge, across) in facets[facet].neighbours.into_iter().enumerate() {
                let ends = [edge, (edge + 1) % 3].map(|corner| facets[facet].corners[corner]);
                flaps.extend(plane_of(across).map(|other| Flap::new(ends, plane, &other, facet, edge)));
            }
        }
        let corners = members.iter().flat_map(|&facet| facets[facet].corners);
        let depth = corners.clone().map(|corner| plane.height(corner).abs()).fold(0.0, f64::max);
        let points = corners.chain(flaps.iter().flat_map(|flap| [flap.corners[2], flap.corners[3]]));
        let rectangle = rectangle_around(facets[members[0]].node, points, plane, rest);
        Self { facets: members, flaps, rectangle, depth }
    }
}

impl Plane {
    fn height(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    fn project(&self, point: DVec3) -> DVec3 {
        point - self.normal * self.height(point)
    }
}

impl Flap {
    /// Extends an edge in its own plane as far as the neighbour's plane and no further, so that sharp edges get no fins.
    fn new(ends: [DVec3; 2], own: &Plane, other: &Plane, facet: usize, edge: usize) -> Self {
        let [a, b] = ends.map(|end| own.project(end));
        let along = (b - a).normalize_or_zero();
        let slope = other.normal.reject_from_normalized(own.normal);
        let mut meets = true;
        let [at_a, at_b] = ends.map(|end| {
            let from = own.project(end);
            let longest = STEP_OVERLAP * from.distance(other.project(end));
            let to_crossing = slope * (-other.height(from) / slope.length_squared());
            let is_near = to_crossing.length() <= longest;
            meets &= is_near;
            if is_near { to_crossing } else { along.cross(own.normal) * longest }
        });
        Self { corners: [a, b, b + at_b, a + at_a], meets, facet, edge }
    }
}

/// The smallest rectangle in the plane around the points, of those that stay rectangles in the node's own space.
fn rectangle_around(node: usize, points: impl Iterator<Item = DVec3>, plane: &Plane, rest: &DAffine3) -> Cube {
    let (u, v) = plane.normal.any_orthonormal_pair();
    let hull = convex_hull(
        points.map(|point| DVec2::new((point - plane.point).dot(u), (point - plane.point).dot(v))).collect(),
    );
    let bounds = |axis: DVec2| {
        let turned = hull.iter().map(|point| DVec2::new(axis.dot(*point), axis.perp_dot(*point)));
        turned.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
    };
    let size = |axis: DVec2| bounds(axis).1 - bounds(axis).0;
    let mut axis = DVec2::X;
    if is_similarity(&rest.matrix3) {
        // The smallest has a side along an edge of the hull.
        let edges = (0..hull.len()).step_by(hull.len().div_ceil(32)).map(|at| hull[(at + 1) % hull.len()] - hull[at]);
        let areas = edges.filter_map(DVec2::try_normalize).map(|axis| (size(axis).element_product(), axis));
        axis = areas.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(axis, |(_, axis)| axis);
    } else {
        // Under an uneven scale, only the principal directions of the stretch stay square.
        let [a, b] = [u, v].map(|direction| rest.matrix3.inverse() * direction);
        axis = DVec2::from_angle(0.5 * libm::atan2(2.0 * a.dot(b), a.length_squared() - b.length_squared()));
    }
    // Rectangles that lie on their long sides pack best.
    if size(axis).y > size(axis).x {
        axis = axis.perp();
    }
    let (low, high) = bounds(axis);
    let middle = axis.rotate(low.midpoint(high));
    let right = u * axis.x + v * axis.y;
    let mut rectangle = Cube::new(node, plane.point + u * middle.x + v * middle.y, (high - low).extend(0.0));
    rectangle.rotation =
        DQuat::from_mat3(&DMat3::from_cols(right, plane.normal.cross(right), plane.normal)).normalize();
    rectangle
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<DVec2>) -> Vec<DVec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<DVec2> = Vec::new();
    for _ in ["lower", "upper"] {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}
