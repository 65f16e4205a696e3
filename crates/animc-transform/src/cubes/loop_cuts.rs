//! Finds boxes whose sides are cut into many faces, or that a skin bends.
//!
//! Edges between triangles of one plane are dissolved, each flat region that is a rectangle is replaced by two triangles,
//! and the search for plain boxes runs on those.

use std::collections::BTreeMap;

use animc_core::Cube;
use glam::DVec3;

use super::boxes;
use super::disjoint_sets::DisjointSets;
use super::frames::Bounds;
use super::rectangles::Surface;
use super::triangles::Triangle;

/// The cosine of the angle below which two triangles lie in one plane.
const COPLANAR: f64 = 0.999_95;
/// The most triangles on one edge: those of four boxes, and of their doubles.
const MAX_SHARING: usize = 16;

/// A box, and the triangles on each of its sides.
pub(super) struct CutBox {
    pub cube: Cube,
    pub sides: [Vec<usize>; 6],
}

/// The boxes among the shapes that are all rectangles, and that have loop cuts or a triangle that `bends`.
pub(super) fn find(triangles: &[Triangle], bends: impl Fn(usize) -> bool) -> Vec<CutBox> {
    let surface = Surface::welded(triangles);
    let normals: Vec<DVec3> = triangles.iter().map(|triangle| triangle.normal().normalize_or_zero()).collect();
    let mut edges = Vec::new();
    for (triangle, points) in (0_u32..).zip(&surface.points) {
        let Some([a, b, c]) = *points else { continue };
        edges.extend([(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to), from.max(to), triangle)));
    }
    edges.sort_unstable();
    let mut regions = DisjointSets::new(triangles.len());
    let centroid = |triangle: u32| triangles[triangle as usize].corners.iter().sum::<DVec3>() / 3.0;
    for shared in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|shared| shared.len() <= MAX_SHARING) {
        for (index, &(.., a)) in shared.iter().enumerate() {
            let normal = normals[a as usize];
            let cosine = |other: u32| normals[other as usize].dot(normal);
            // A wall behind the edge parts two boxes. One in front is of another box that touches this one.
            let is_wall =
                |other: u32| cosine(other).abs() <= COPLANAR && (centroid(other) - centroid(a)).dot(normal) < 0.0;
            for &(.., b) in shared[..index].iter().filter(|edge| cosine(edge.2) > COPLANAR) {
                if !shared.iter().any(|edge| is_wall(edge.2)) {
                    regions.join(a, b);
                }
            }
        }
    }

    let islands = surface.islands(|_| true);
    let mut order: Vec<(usize, u32, usize)> =
        (0..triangles.len()).filter_map(|it| Some((islands[it]?, regions.root(it as u32), it))).collect();
    order.sort_unstable();
    let (mut halves, mut members) = (Vec::new(), BTreeMap::new());
    for island in order.chunk_by(|a, b| a.0 == b.0) {
        let regions = island.chunk_by(|a, b| a.1 == b.1).map(|region| Vec::from_iter(region.iter().map(|it| it.2)));
        let rectangles: Option<Vec<_>> =
            regions.map(|region| Some((rectangle(&region, triangles, &surface)?, region))).collect();
        let Some(rectangles) = rectangles else { continue };
        if island.len() == 2 * rectangles.len() && !island.iter().any(|it| bends(it.2)) {
            continue;
        }
        for ([a, b, c, d], region) in rectangles {
            halves.extend([[a, b, c], [a, c, d]].map(|corners| Triangle { corners, ..triangles[region[0]] }));
            members.insert(halves.len() / 2 - 1, region);
        }
    }
    let with_members = |found: boxes::Found| CutBox {
        sides: found
            .sides
            .map(|side| side.and_then(|side| members.remove(&(side.triangles[0] / 2))).unwrap_or_default()),
        cube: found.cube,
    };
    boxes::find(0, &halves).0.into_iter().map(with_members).collect()
}

/// The corners of a flat region, counter-clockwise, if it fills a rectangle.
fn rectangle(region: &[usize], triangles: &[Triangle], surface: &Surface) -> Option<[DVec3; 4]> {
    let points = || region.iter().flat_map(|&triangle| triangles[triangle].corners);
    let furthest = |score: &dyn Fn(DVec3) -> f64| points().max_by(|&a, &b| score(a).total_cmp(&score(b)));
    let doubled_area: DVec3 = region.iter().map(|&triangle| triangles[triangle].normal()).sum();
    let normal = doubled_area.try_normalize().filter(|_| region.len() > 1)?;
    // The corners of a rectangle are furthest from any point of it, and from its diagonal.
    let a = furthest(&|point| point.distance_squared(triangles[region[0]].corners[0]))?;
    let c = furthest(&|point| point.distance_squared(a))?;
    let across = (c - a).cross(normal);
    let (b, d) = (furthest(&|point| point.dot(across))?, furthest(&|point| -point.dot(across))?);
    let (first, second) = (b - a, d - a);
    let shorter = first.length().min(second.length());
    let thickness = Bounds::of(points().map(|point| DVec3::splat(point.dot(normal)))).size().x;
    let is_square = surface.is_close(first.normalize().dot(second.normalize()) * shorter, shorter);
    let is_flat = surface.is_close(thickness, shorter) && surface.is_close((b + second).distance(c), shorter);
    let is_filled = (doubled_area.length() / (2.0 * first.cross(second).length()) - 1.0).abs() < 2e-3;
    (is_square && is_flat && is_filled).then_some([a, b, c, d])
}
