//! A model as points on its nodes, from which all else about a mob is measured.

use animc_core::{Asset, Clip, Rig, Role};
use animc_transform::mesh::bounds;
use glam::{DAffine3, DVec3};

/// The world matrix of each node.
pub(super) type Pose = Vec<DAffine3>;

/// Poses a second, and the fewest and the most for one clip.
const RATE: f64 = 60.0;
const FRAMES: [f64; 2] = [48.0, 360.0];

pub(super) struct Body {
    /// For each node, in its own space: the corners of its cubes. In a rig without cubes, its origin.
    pub corners: Vec<Vec<DVec3>>,
    /// The few of those that lie furthest out.
    pub hull: Vec<Vec<DVec3>>,
    /// Each corner's node, its place, and its share of its cube's surface.
    weighted: Vec<(usize, DVec3, f64)>,
    /// Thresholds are shares of this.
    pub height: f64,
}

impl Body {
    /// What shows at the start of `clip`.
    pub fn new(asset: &Asset, clip: &Clip) -> Self {
        let (nodes, pose) = (&asset.rig.nodes, clip.drawn_pose(&asset.rig, clip.start));
        let mut weighted = Vec::new();
        for cube in asset.model.iter().flat_map(|model| &model.cubes) {
            let corners = cube.corners();
            let [x, y, z] = [1, 2, 4].map(|far| pose[cube.node].transform_vector3(corners[far] - corners[0]).length());
            let area = x * y + y * z + z * x;
            weighted.extend(corners.into_iter().filter(|_| area > 0.0).map(|corner| (cube.node, corner, area)));
        }
        if weighted.is_empty() {
            // The top of a skeleton often stays behind on the floor.
            let is_joint = |node: &usize| nodes[*node].role == Role::Bone && nodes[*node].parent.is_some();
            let has_joints = (0..nodes.len()).any(|node| is_joint(&node));
            let shown = (0..nodes.len()).filter(|node| !has_joints || is_joint(node));
            weighted.extend(shown.map(|node| (node, DVec3::ZERO, 1.0)));
        }
        let mut corners = vec![Vec::new(); nodes.len()];
        for &(node, corner, _) in &weighted {
            corners[node].push(corner);
        }
        let hull = corners.iter().map(|points| outermost(points)).collect();
        let mut body = Self { corners, hull, weighted, height: 0.0 };
        let [low, high] = body.bounds(&pose);
        // A snake or a ray has next to no height.
        body.height = (high.y - low.y).max(0.15 * low.distance(high)).max(1e-6);
        body
    }

    /// The outermost points, in the world.
    pub fn points(&self, pose: &Pose) -> Vec<DVec3> {
        let nodes = self.hull.iter().zip(pose);
        nodes.flat_map(|(points, world)| points.iter().map(|point| world.transform_point3(*point))).collect()
    }

    pub fn bounds(&self, pose: &Pose) -> [DVec3; 2] {
        bounds(self.points(pose))
    }

    pub fn centre(&self, pose: &Pose) -> DVec3 {
        let points = self.points(pose);
        points.iter().sum::<DVec3>() / points.len().max(1) as f64
    }

    /// The furthest that any point lies from its place in the other pose.
    pub fn distance(&self, a: &Pose, b: &Pose) -> f64 {
        self.points(a).into_iter().zip(self.points(b)).map(|(a, b)| a.distance(b)).fold(0.0, f64::max)
    }

    /// The height of a node's lowest point; infinite if it has none.
    pub fn lowest(&self, pose: &Pose, node: usize) -> f64 {
        self.hull[node].iter().map(|point| pose[node].transform_point3(*point).y).fold(f64::INFINITY, f64::min)
    }

    /// The coordinate along an axis below which this share of the surface lies.
    pub fn quantile(&self, pose: &Pose, axis: usize, share: f64) -> f64 {
        let place = |&(node, point, area): &(usize, DVec3, f64)| (pose[node].transform_point3(point)[axis], area);
        let mut along: Vec<(f64, f64)> = self.weighted.iter().map(place).collect();
        along.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = share * along.iter().map(|(_, area)| area).sum::<f64>();
        for &(coordinate, area) in &along {
            left -= area;
            if left <= 0.0 {
                return coordinate;
            }
        }
        along.last().map_or(0.0, |last| last.0)
    }

    /// The share of the surface that lies on these nodes.
    pub fn share(&self, has: impl Fn(usize) -> bool) -> f64 {
        let own: f64 = self.weighted.iter().filter(|point| has(point.0)).map(|point| point.2).sum();
        own / self.weighted.iter().map(|point| point.2).sum::<f64>()
    }
}

/// The points that reach furthest in any of 26 directions.
fn outermost(points: &[DVec3]) -> Vec<DVec3> {
    let mut found = Vec::new();
    for index in (0..27).filter(|&index| index != 13) {
        let direction = DVec3::new(f64::from(index % 3), f64::from(index / 3 % 3), f64::from(index / 9)) - 1.0;
        let furthest = points.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        found.extend(furthest.filter(|point| !found.contains(*point)));
    }
    found
}

/// The value below which this share of the `values` lies.
pub(super) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    sorted.get((share * sorted.len() as f64) as usize).copied().unwrap_or(0.0)
}

/// Evenly spaced times from the start of a clip to its end.
pub(super) fn times(clip: &Clip) -> Vec<f64> {
    let count = (clip.duration * RATE).round().clamp(FRAMES[0], FRAMES[1]);
    (0..=count as usize).map(|frame| clip.start + clip.duration * frame as f64 / count).collect()
}

/// The poses at [`times`].
pub(super) fn poses(clip: &Clip, rig: &Rig) -> Vec<Pose> {
    times(clip).into_iter().map(|time| clip.world_pose(rig, time)).collect()
}
