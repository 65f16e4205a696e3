//! Region merging for a rigid binding. A region is a connected set of triangles on one node.
//!
//! A small region joins a larger one beside it if the volume by which it then strays is less than the volume that their
//! seam sweeps, or if it would float free in some pose, like a toe on an IK bone that its leg cannot reach.

use std::collections::BTreeMap;

use glam::DVec3;

use super::disjoint_sets::DisjointSets;
use super::frames::Bounds;
use super::placement::Placement;
use super::poses::Poses;
use super::skin::{OPEN, Skin, skinned};

/// A region larger than this share of the model's size always keeps its node.
const SMALL: f64 = 0.08;
/// What a seam costs for each unit of its length times its mean gap times its widest.
const SEAM_COST: f64 = 1.0;
/// A region floats if every point of its seams is further from its copy than this share of the region's size.
const FLOATING: f64 = 0.5;

struct Region {
    triangles: Vec<usize>,
    bounds: Bounds,
    /// The cost of the seam with each region beside it.
    seams: BTreeMap<u32, f64>,
    /// The narrowest gap of its seams, in each pose.
    narrowest: Vec<f64>,
}

impl Region {
    fn size(&self) -> f64 {
        self.bounds.size().length()
    }
}

/// `nodes` holds the node of each triangle, and `place` puts a point on a node.
pub(super) fn absorb_small(nodes: &mut [usize], skin: &Skin, poses: &Poses, place: impl Fn(u32, usize) -> Placement) {
    let at_rest: Vec<DVec3> =
        (0..skin.point_count() as u32).map(|point| skinned(skin.pulls(point), &poses.rest)).collect();
    let corners = |triangle: usize| skin.points[triangle].map(|point| at_rest[point as usize]);
    let mut sets = DisjointSets::new(nodes.len());
    let mut seam_edges = Vec::new();
    for (triangle, neighbours) in (0..).zip(&skin.neighbours) {
        for (corner, &other) in neighbours.iter().enumerate().filter(|(_, other)| **other != OPEN) {
            if nodes[triangle as usize] == nodes[other as usize] {
                sets.join(triangle, other);
            } else {
                seam_edges.push((triangle, corner, other));
            }
        }
    }
    // By their first triangle.
    let mut regions: BTreeMap<u32, Region> = BTreeMap::new();
    for triangle in 0..nodes.len() {
        let new =
            || Region { triangles: Vec::new(), bounds: Bounds::EMPTY, seams: BTreeMap::new(), narrowest: Vec::new() };
        let region = regions.entry(sets.root(triangle as u32)).or_insert_with(new);
        region.triangles.push(triangle);
        region.bounds = region.bounds.union(Bounds::of(corners(triangle)));
    }

    let mut gaps = Vec::new();
    for (triangle, corner, other) in seam_edges {
        let Some(region) = regions.get_mut(&sets.root(triangle)).filter(|it| it.size() <= SMALL * skin.size) else {
            continue;
        };
        let (triangle, own, beside) = (triangle as usize, nodes[triangle as usize], nodes[other as usize]);
        let [here, there] = [own, beside].map(|node| place(skin.points[triangle][corner], node).position);
        gaps.clear();
        for (pose, motions) in poses.motions.iter().enumerate() {
            let gap = motions[own].transform_point3(here).distance(motions[beside].transform_point3(there));
            gaps.push(if poses.are_alike(pose, own, beside) { gap } else { 0.0 });
        }
        region.narrowest.resize(gaps.len(), f64::MAX);
        region.narrowest.iter_mut().zip(&gaps).for_each(|(narrowest, &gap)| *narrowest = narrowest.min(gap));
        let length = corners(triangle)[corner].distance(corners(triangle)[(corner + 1) % 3]);
        let (mean, widest) = (gaps.iter().sum::<f64>() / gaps.len() as f64, gaps.iter().copied().fold(0.0, f64::max));
        *region.seams.entry(sets.root(other)).or_default() += SEAM_COST * length * mean * widest;
    }

    let straying = |region: &Region, node: usize| -> f64 {
        let volume = |&triangle: &usize| {
            let [a, b, c] = corners(triangle);
            let errors: f64 = skin.points[triangle].iter().map(|&point| place(point, node).squared_error.sqrt()).sum();
            (b - a).cross(c - a).length() / 2.0 * errors / 3.0
        };
        region.triangles.iter().map(volume).sum()
    };
    // Larger regions decide first, so a small one sees where its neighbours went.
    let mut order: Vec<(&u32, &Region)> = regions.iter().filter(|(_, region)| !region.seams.is_empty()).collect();
    order.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
    for (&first, region) in order {
        let own = nodes[first as usize];
        let mut saved: BTreeMap<usize, f64> = BTreeMap::new();
        for (&other, cost) in region.seams.iter().filter(|(other, _)| regions[other].size() > region.size()) {
            *saved.entry(nodes[other as usize]).or_default() += cost;
        }
        let floats = region.narrowest.iter().any(|&gap| gap > FLOATING * region.size());
        let staying = if floats { f64::MAX } else { straying(region, own) };
        let costs = saved.into_iter().map(|(node, saved)| (straying(region, node) - saved, node));
        if let Some((_, node)) = costs.filter(|(cost, _)| *cost < staying).min_by(|a, b| a.0.total_cmp(&b.0)) {
            region.triangles.iter().for_each(|&triangle| nodes[triangle] = node);
        }
    }
}
