//! Rigid binding: gives each triangle of a skin to one node, as cubes cannot bend.
//!
//! 1. Each point gets its best place on each node that pulls it or a neighbour, and the error that is left there.
//! 2. A triangle takes the node with the least error at its corners. Where the clips do not tell nodes apart, the skin's
//!    weights do, so that a bone which a script will turn later still carries its part.
//! 3. A triangle that sticks out into another node's region joins it, if that costs little. This shortens the seams.
//! 4. Small regions that are not worth their seams go to a neighbour.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::placement::{Placement, PointFitter};
use super::poses::Poses;
use super::regions;
use super::skin::{OPEN, Skin};

/// How many times its least squared error a triangle accepts to join two of its neighbours.
const SMOOTHING: f64 = 1.6;

/// A triangle that rides one node.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub node: usize,
    /// In the world, with the node at rest.
    pub corners: [DVec3; 3],
    /// The facet across the edge from each corner, if it rides the same node, or [`OPEN`].
    pub neighbours: [u32; 3],
    /// The triangle of the skin that gives its colours.
    pub source: usize,
    /// For a facet that fills a seam, where in that triangle each corner takes its colour.
    pub filler: Option<[Vec3; 3]>,
}

impl Facet {
    /// Outward, and twice as long as the facet is large.
    pub fn normal(&self) -> DVec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }

    pub fn centroid(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }

    /// The weights in the source triangle of the point that has these in the facet.
    pub fn source_weights(&self, weights: Vec3) -> DVec3 {
        self.filler.map_or(weights, |[a, b, c]| a * weights.x + b * weights.y + c * weights.z).as_dvec3()
    }
}

/// A facet for each triangle of the skin, in its order.
pub(super) fn bind(skin: &Skin, poses: &Poses) -> Vec<Facet> {
    let candidates =
        |triangle: usize| skin.points[triangle].into_iter().flat_map(|point| skin.pulls(point)).map(|pull| pull.node);
    let mut nodes_of_point: Vec<Vec<usize>> = vec![Vec::new(); skin.point_count()];
    for (triangle, points) in skin.points.iter().enumerate() {
        for node in candidates(triangle) {
            for point in points.map(|point| point as usize) {
                if !nodes_of_point[point].contains(&node) {
                    nodes_of_point[point].push(node);
                }
            }
        }
    }
    let fitter = PointFitter::new(skin, poses);
    let placements: Vec<Vec<Placement>> =
        nodes_of_point.into_par_iter().enumerate().map(|(point, nodes)| fitter.place(point as u32, &nodes)).collect();
    let find = |point: u32, node: usize| placements[point as usize].iter().find(|placed| placed.node == node);
    let error = |triangle: usize, node: usize| -> f64 {
        skin.points[triangle].iter().map(|&point| find(point, node).map_or(f64::INFINITY, |it| it.squared_error)).sum()
    };

    let best: Vec<(f64, usize)> = (0..skin.points.len())
        .into_par_iter()
        .map(|triangle| {
            let first = skin.pulls(skin.points[triangle][0])[0].node;
            let nodes = placements[skin.points[triangle][0] as usize].iter().map(|placed| placed.node);
            let errors = nodes.map(|node| (error(triangle, node), node));
            errors.fold((error(triangle, first), first), |best, next| if next.0 < best.0 { next } else { best })
        })
        .collect();
    let mut nodes: Vec<usize> = best.iter().map(|best| best.1).collect();
    for triangle in (0..nodes.len()).cycle().take(2 * nodes.len()) {
        let [a, b, c] = skin.neighbours[triangle].map(|other| nodes.get(other as usize).copied());
        let majority = if a == b || a == c { a } else { b.filter(|_| b == c) };
        if let Some(node) = majority.filter(|&node| node != nodes[triangle])
            && error(triangle, node) <= SMOOTHING * best[triangle].0
        {
            nodes[triangle] = node;
        }
    }

    let place = |point: u32, node: usize| find(point, node).copied().unwrap_or_else(|| fitter.place(point, &[node])[0]);
    regions::absorb_small(&mut nodes, skin, poses, place);

    let facet = |(triangle, &node): (usize, &usize)| Facet {
        node,
        corners: skin.points[triangle].map(|point| place(point, node).position),
        neighbours: skin.neighbours[triangle].map(|it| if nodes.get(it as usize) == Some(&node) { it } else { OPEN }),
        source: triangle,
        filler: None,
    };
    nodes.iter().enumerate().map(facet).collect()
}
