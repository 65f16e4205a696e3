//! Fillers for the seams between nodes, which would open as cracks when a joint bends.
//!
//! For each point of a seam, find the pose in which its copy on the other node has moved furthest away, and extend this
//! side a little over half of the way there. The other side does the same, so the two meet. The extension is a chord of
//! the arc about the joint, so in every other pose it lies inside the limb. Where a joint stretches and does not turn, the
//! extension is kept inside the ball around the seam, and so rounds the limb off.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::binding::Facet;
use super::poses::Poses;
use super::raster::Sphere;
use super::skin::{OPEN, Skin};

/// The share of the gap that each side covers.
const OVERLAP: f64 = 0.6;
/// A gap narrower than this share of the model's size is under a texel wide.
const NO_GAP: f64 = 0.0007;
/// How many times the seam's own radius a filler may reach from its middle.
const BALL: f64 = 1.15;
/// How far the tip dips into the limb, for each unit of length. It keeps a straight filler under the other side.
const DIP: f64 = 0.08;

/// A point of a seam, as one side has it.
#[derive(Default)]
struct SeamPoint {
    own: DVec3,
    /// Its copy on the other node.
    other: DVec3,
    /// Along the surface, away from this side.
    outward: DVec3,
    normal: DVec3,
}

/// Adds two facets for each edge of a seam that opens.
pub(super) fn fill(facets: &mut Vec<Facet>, skin: &Skin, poses: &Poses) {
    // By this side's node, the other side's, and the point.
    let mut points: BTreeMap<(usize, usize, u32), SeamPoint> = BTreeMap::new();
    let mut edges = Vec::new();
    for (index, facet) in facets.iter().enumerate() {
        for (corner, across) in skin.neighbours[index].into_iter().enumerate() {
            let Some(other) = facets.get(across as usize).filter(|other| other.node != facet.node) else { continue };
            let ends = [corner, (corner + 1) % 3];
            let normal = facet.normal().normalize_or_zero();
            let outward = (facet.corners[ends[1]] - facet.corners[ends[0]]).cross(normal).normalize_or_zero();
            let keys = ends.map(|end| (facet.node, other.node, skin.points[index][end]));
            for (key, end) in keys.into_iter().zip(ends) {
                let copy = skin.points[across as usize].iter().position(|&point| point == key.2).unwrap_or(0);
                let point = points.entry(key).or_default();
                point.own = facet.corners[end];
                point.other = other.corners[copy];
                point.outward += outward;
                point.normal += normal;
            }
            edges.push((index, ends, keys));
        }
    }

    let mut seams: BTreeMap<(usize, usize), Vec<DVec3>> = BTreeMap::new();
    points.iter().for_each(|(&(node, other, _), point)| seams.entry((node, other)).or_default().push(point.own));
    let balls: BTreeMap<_, _> =
        seams.into_iter().map(|(pair, seam)| (pair, Sphere::around(seam.into_iter()))).collect();
    // For each pair of nodes, the other's motion as this side sees it.
    let mut relative = BTreeMap::new();
    let mut extensions = BTreeMap::new();
    for (&key @ (node, other, _), point) in &points {
        let motions: &Vec<_> = relative.entry((node, other)).or_insert_with(|| {
            let shown = poses.motions.iter().enumerate().filter(|(pose, _)| poses.are_alike(*pose, node, other));
            shown.map(|(_, motions)| motions[node].inverse() * motions[other]).collect()
        });
        let normal = point.normal.normalize_or_zero();
        // A step down is this side's to cover, as it is a step up for the other.
        let opening = point.outward.normalize_or_zero() - normal * 0.5;
        let gaps = motions.iter().map(|motion| motion.transform_point3(point.other) - point.own);
        let widest = gaps.fold(DVec3::ZERO, |best, gap| if gap.dot(opening) > best.dot(opening) { gap } else { best });
        let Sphere { center, radius } = balls[&(node, other)];
        let tip = point.own + (widest - normal * (DIP * widest.length())) * OVERLAP;
        extensions.insert(key, center + (tip - center).clamp_length_max(BALL * radius) - point.own);
    }

    // The filler that has each point's extension as an edge, for the next one along the seam to join.
    let mut waiting = BTreeMap::new();
    for (index, [from, to], keys) in edges {
        let [at_from, at_to] = keys.map(|key| extensions[&key]);
        if at_from.length().max(at_to.length()) < NO_GAP * skin.size {
            continue;
        }
        let facet = facets[index];
        let [a, b] = [facet.corners[from], facet.corners[to]];
        // Just inside the edge, since the texels on it may belong to the next island of the image.
        let [colour_a, colour_b] = [from, to].map(|corner| Vec3::AXES[corner].lerp(Vec3::splat(1.0 / 3.0), 0.15));
        let first = facets.len() as u32;
        facets[index].neighbours[from] = first;
        facets.push(Facet {
            corners: [b, a, a + at_from],
            neighbours: [index as u32, OPEN, first + 1],
            filler: Some([colour_b, colour_a, colour_a]),
            ..facet
        });
        facets.push(Facet {
            corners: [b, a + at_from, b + at_to],
            neighbours: [first, OPEN, OPEN],
            filler: Some([colour_b, colour_a, colour_b]),
            ..facet
        });
        for (key, filler, edge) in [(keys[0], first, 1), (keys[1], first + 1, 2)] {
            if let Some((other, its_edge)) = waiting.remove(&key) {
                facets[filler as usize].neighbours[edge] = other;
                facets[other as usize].neighbours[its_edge] = filler;
            } else {
                waiting.insert(key, (filler, edge));
            }
        }
    }
}
