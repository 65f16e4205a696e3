//! Splits facets into pieces that each get a voxel grid of their own, and chooses the axes of those grids.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use crate::cubes::binding::Facet;
use crate::cubes::disjoint_sets::DisjointSets;
use crate::cubes::frames::{cube_around, frame_of, is_similarity};
use crate::cubes::raster::direction;
use crate::cubes::skin::{OPEN, Skin};

/// A grid is turned about one more axis only if that leaves at most this share of its volume.
const WORTH_TURNING: f64 = 0.8;
/// A shape, such as a horn, leaves its node's grid only if a grid of its own has at most this share of the volume.
const WORTH_PARTING: f64 = 0.7;
/// And only if it is this many voxels long.
const LONG: f64 = 5.0;

/// Facets of one node.
pub(super) struct Piece {
    pub node: usize,
    pub facets: Vec<usize>,
    /// The connected shapes of the skin that they are from.
    pub shapes: Vec<u32>,
    pub rotation: DQuat,
}

/// The connected shape of each triangle of the skin.
pub(super) fn shapes(skin: &Skin) -> Vec<u32> {
    let mut sets = DisjointSets::new(skin.neighbours.len());
    for (triangle, neighbours) in (0..).zip(&skin.neighbours) {
        neighbours.iter().filter(|&&other| other != OPEN).for_each(|&other| sets.join(triangle, other));
    }
    (0..skin.neighbours.len() as u32).map(|triangle| sets.root(triangle)).collect()
}

/// With `upright`, each node is one piece along its own axes.
pub(super) fn split(facets: &[Facet], shapes: &[u32], rest: &[DAffine3], voxel: f64, upright: bool) -> Vec<Piece> {
    let mut by_node: BTreeMap<usize, BTreeMap<u32, Vec<usize>>> = BTreeMap::new();
    for (index, facet) in facets.iter().enumerate() {
        by_node.entry(facet.node).or_default().entry(shapes[facet.source]).or_default().push(index);
    }
    let mut pieces = Vec::new();
    for (node, own) in by_node {
        let axes = frame_of(rest[node].matrix3.x_axis, rest[node].matrix3.y_axis);
        let is_fixed = upright || !is_similarity(&rest[node].matrix3);
        let hulls: Vec<Hull> = own.values().map(|members| Hull::of(members, facets, voxel)).collect();
        let largest = hulls.iter().max_by(|a, b| a.volume(axes).total_cmp(&b.volume(axes)));
        let rotation = largest.filter(|_| !is_fixed).map_or(axes, |hull| hull.orientation(axes));
        let mut main = Piece { node, facets: Vec::new(), shapes: Vec::new(), rotation };
        for ((shape, members), hull) in own.into_iter().zip(&hulls) {
            let is_long = !is_fixed && hull.size(rotation).length() > LONG * voxel;
            let better = is_long.then(|| hull.orientation(axes));
            if let Some(rotation) = better.filter(|&it| hull.volume(it) < WORTH_PARTING * hull.volume(rotation)) {
                pieces.push(Piece { node, facets: members, shapes: vec![shape], rotation });
            } else {
                main.facets.extend(members);
                main.shapes.push(shape);
            }
        }
        pieces.push(main);
    }
    pieces
}

/// The corners of a shape that lie furthest in some directions, which bound a box nearly as all do.
struct Hull {
    points: Vec<DVec3>,
    voxel: f64,
}

impl Hull {
    fn of(members: &[usize], facets: &[Facet], voxel: f64) -> Self {
        const DIRECTIONS: usize = 48;
        let some = members.iter().step_by(members.len().div_ceil(300));
        let corners: Vec<DVec3> = some.flat_map(|&facet| facets[facet].corners).collect();
        let furthest = |index: usize| {
            let direction = direction(index, DIRECTIONS, 1.0);
            let reaches = corners.iter().map(|corner| (corner.dot(direction), *corner));
            reaches.fold((f64::MIN, DVec3::ZERO), |best, next| if next.0 > best.0 { next } else { best }).1
        };
        Self {
            points: if corners.len() > DIRECTIONS { (0..DIRECTIONS).map(furthest).collect() } else { corners },
            voxel,
        }
    }

    fn size(&self, rotation: DQuat) -> DVec3 {
        cube_around(0, rotation, self.points.iter().copied()).size
    }

    /// With a skin, so that flat shapes compare by their area.
    fn volume(&self, rotation: DQuat) -> f64 {
        (self.size(rotation) + self.voxel / 2.0).element_product()
    }

    /// The model's axes, turned about as few of them as will do, as a modeller would; or else the node's `axes`.
    fn orientation(&self, axes: DQuat) -> DQuat {
        let mut best = DQuat::IDENTITY;
        for _ in 0..3 {
            let angles = (-9..9).map(|step| f64::to_radians(5.0 * f64::from(step)));
            let turns = angles.flat_map(|angle| DVec3::AXES.map(|axis| best * DQuat::from_axis_angle(axis, angle)));
            let least = turns.map(|turned| (self.volume(turned), turned)).min_by(|a, b| a.0.total_cmp(&b.0));
            match least.filter(|(volume, _)| *volume < WORTH_TURNING * self.volume(best)) {
                Some((_, turned)) => best = turned,
                None => break,
            }
        }
        if self.volume(axes) < WORTH_TURNING * self.volume(best) { axes } else { best }
    }
}
