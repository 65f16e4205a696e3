//! The vertices of a convex hull, by the incremental algorithm, farthest point first.
//!
//! A point's error is a convex function of the point, so of all the corners on a bone only the hull's can be worst.

use std::collections::BTreeSet;

use glam::DVec3;

/// So few points are not worth a hull.
const FEW: usize = 16;
/// Once the hull has this many faces, points outside it are kept without joining it, which keeps the time linear.
const MAX_FACES: usize = 1024;

struct Face {
    /// Counter-clockwise from outside.
    corners: [usize; 3],
    normal: DVec3,
    offset: f64,
}

impl Face {
    fn new(points: &[DVec3], corners: [usize; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner]);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        Self { corners, normal, offset: normal.dot(a) }
    }

    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// Some of `points`, in their order, whose hull holds all the others to within a billionth of its size.
pub fn hull_vertices(points: Vec<DVec3>) -> Vec<DVec3> {
    if points.len() <= FEW {
        return points;
    }
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[b].distance_squared(centre).total_cmp(&points[a].distance_squared(centre)));
    let slack = 1e-9 * points[order[0]].distance(centre);
    let Some(mut faces) = tetrahedron(&points, order[0], slack) else { return points };

    let mut kept = BTreeSet::new();
    for index in order {
        let sees = |face: &Face| face.height(points[index]) > slack;
        if !faces.iter().any(sees) {
            continue;
        }
        if faces.len() >= MAX_FACES {
            kept.insert(index);
            continue;
        }
        // The faces that the point sees give way to a cone from it to their rim.
        let mut edges = BTreeSet::new();
        for Face { corners: [a, b, c], .. } in faces.extract_if(.., |face| sees(face)) {
            edges.extend([[a, b], [b, c], [c, a]]);
        }
        let rim = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
        faces.extend(rim.map(|&[from, to]| Face::new(&points, [from, to, index])));
    }
    kept.extend(faces.iter().flat_map(|face| face.corners));
    kept.into_iter().map(|index| points[index]).collect()
}

/// The faces of a large tetrahedron with a corner at `first`, unless the points are flat.
fn tetrahedron(points: &[DVec3], first: usize, slack: f64) -> Option<Vec<Face>> {
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        let index = (0..points.len()).max_by(|&a, &b| distance(points[a]).total_cmp(&distance(points[b])))?;
        (distance(points[index]) > 1e3 * slack).then_some(index)
    };
    let second = farthest(&|point| point.distance(points[first]))?;
    let along = (points[second] - points[first]).normalize();
    let third = farthest(&|point| (point - points[first]).cross(along).length())?;
    let base = Face::new(points, [first, second, third]);
    let apex = farthest(&|point| base.height(point).abs())?;
    let [a, b, c] = if base.height(points[apex]) < 0.0 { base.corners } else { [first, third, second] };
    Some([[a, b, c], [b, a, apex], [c, b, apex], [a, c, apex]].map(|corners| Face::new(points, corners)).into())
}
