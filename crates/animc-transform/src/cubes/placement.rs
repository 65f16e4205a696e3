//! Where a point of a skin is best put on a node that carries it rigidly: the least-squares position, which is the mean,
//! in that node's space, of where the skin has it in the poses.

use glam::{DAffine3, DVec3};

use super::poses::Poses;
use super::skin::{Skin, skinned};

/// The error that a node without any weight on a point is charged, as a share of the model's size.
const UNWEIGHTED_ERROR: f64 = 0.003;

/// A point on a node.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub node: usize,
    /// In the world, with the node at rest.
    pub position: DVec3,
    /// The mean over the poses.
    pub squared_error: f64,
}

pub(super) struct PointFitter<'a> {
    skin: &'a Skin<'a>,
    poses: &'a Poses,
    /// For each typical pose and each node, the inverse of its motion.
    undo: Vec<Vec<DAffine3>>,
}

impl<'a> PointFitter<'a> {
    pub fn new(skin: &'a Skin, poses: &'a Poses) -> Self {
        let undo = poses.typical().map(|pose| poses.motions[pose].iter().map(DAffine3::inverse).collect());
        Self { skin, poses, undo: undo.collect() }
    }

    pub fn place(&self, point: u32, nodes: &[usize]) -> Vec<Placement> {
        let pulls = self.skin.pulls(point);
        if let ([pull], &[node]) = (pulls, nodes)
            && pull.node == node
        {
            let position = skinned(pulls, &self.poses.rest);
            return vec![Placement { node: pull.node, position, squared_error: 0.0 }];
        }
        let path: Vec<DVec3> = self.poses.typical().map(|pose| skinned(pulls, &self.poses.worlds[pose])).collect();
        let place = |&node: &usize| {
            let (mut sum, mut count) = (DVec3::ZERO, 0.0);
            for ((pose, undo), &at) in self.poses.typical().zip(&self.undo).zip(&path) {
                if pulls.iter().all(|pull| self.poses.are_alike(pose, node, pull.node)) {
                    sum += undo[node].transform_point3(at);
                    count += 1.0;
                }
            }
            let position = if count > 0.0 { sum / count } else { path[0] };
            let carried = self.poses.typical().map(|pose| self.poses.motions[pose][node].transform_point3(position));
            let misses: f64 = carried.zip(&path).map(|(carried, &at)| carried.distance_squared(at)).sum();
            let weight: f64 = pulls.iter().filter(|pull| pull.node == node).map(|pull| pull.weight).sum();
            let charge = (1.0 - weight) * UNWEIGHTED_ERROR * self.skin.size;
            Placement { node, position, squared_error: misses / path.len() as f64 + charge * charge }
        };
        nodes.iter().map(place).collect()
    }
}
