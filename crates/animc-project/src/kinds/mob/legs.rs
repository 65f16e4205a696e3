//! Finds the legs of a rig by how they move in a walk, whatever their names and their number.
//!
//! A *foot* is the topmost node that stands near the floor, touches it, and swings along it. Its *leg* is the nodes
//! above it that carry no other foot. Rigs made for IK often hang a foot from the root: such a foot is *carried* by the
//! node in whose space it stays still.

use animc_core::Rig;
use animc_transform::mesh::bounds;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::body::{Body, Pose, quantile};

/// In heights of the body: how near a foot comes to the floor in the walk, and when standing; and its least swing.
const TOUCHING: f64 = 0.04;
const STANDING: f64 = 0.12;
const LEAST_SWING: f64 = 0.04;
/// What swings less than this share of the widest swing is a belly or a tail.
const SWING_SHARE: f64 = 0.35;
/// No leg holds more of the surface.
const LARGEST_LEG: f64 = 0.35;
const MOST_JOINTS: usize = 3;

pub(super) struct Leg {
    pub foot: usize,
    /// The foot and all that it carries.
    pub sole: Vec<usize>,
    /// The nodes that turn, from the foot up, each with all that it carries.
    joints: Vec<(usize, Vec<usize>)>,
    /// The point of the foot that is placed, in its own space.
    tip: DVec3,
}

/// The legs in the `poses` of a cycle that plays in place.
pub(super) fn find(rig: &Rig, body: &Body, standing: &Pose, poses: &[Pose]) -> Vec<Leg> {
    let nodes = 0..rig.nodes.len();
    let floor = quantile(poses.iter().map(|pose| body.bounds(pose)[0].y), 0.25);
    let standing_floor = body.bounds(standing)[0].y;
    let mut swings = vec![0.0; nodes.len()];
    for node in nodes.clone() {
        let touches = poses.iter().any(|pose| body.lowest(pose, node) < floor + TOUCHING * body.height);
        if touches && body.lowest(standing, node) < standing_floor + STANDING * body.height {
            let point = underside(body, standing, node);
            let [low, high] = bounds(poses.iter().map(|pose| pose[node].transform_point3(point)));
            swings[node] = (high - low).with_y(0.0).length();
        }
    }
    let widest = swings.iter().copied().fold(0.0, f64::max);
    let least = (SWING_SHARE * widest).max(LEAST_SWING * body.height);
    let touching: Vec<usize> = nodes.clone().filter(|&node| swings[node] > least).collect();

    let parents = carriers(rig, body, poses, &touching, least);
    let carried = |top: usize| -> Vec<usize> {
        nodes.clone().filter(|&node| lineage(&parents, node).any(|above| above == top)).collect()
    };
    let is_limb = |top: usize| {
        let own = carried(top);
        body.share(|node| own.contains(&node)) <= LARGEST_LEG
    };
    let touching: Vec<usize> = touching.into_iter().filter(|&node| is_limb(node)).collect();
    let is_topmost = |node: &usize| !lineage(&parents, *node).skip(1).any(|above| touching.contains(&above));
    let feet: Vec<usize> = touching.iter().copied().filter(is_topmost).collect();

    let mut legs = Vec::new();
    for &foot in &feet {
        let is_own = |node: &usize| {
            let own = carried(*node);
            is_limb(*node) && feet.iter().all(|other| *other == foot || !own.contains(other))
        };
        let mut joints: Vec<usize> = lineage(&parents, foot).skip(1).take_while(is_own).take(MOST_JOINTS).collect();
        // A foot keeps its tilt, unless it is most of a leg that has too few joints to place it.
        let mut tip = underside(body, standing, foot);
        if joints.len() < 2 && standing[foot].transform_vector3(tip).length() > STANDING * body.height {
            joints.insert(0, foot);
        } else {
            tip = DVec3::ZERO;
        }
        let joints = joints.into_iter().map(|joint| (joint, carried(joint))).collect();
        legs.push(Leg { foot, sole: carried(foot), joints, tip });
    }
    legs
}

/// The middle of a node's lowest points, in its own space.
fn underside(body: &Body, pose: &Pose, node: usize) -> DVec3 {
    let top = body.lowest(pose, node) + TOUCHING * body.height;
    let low = body.hull[node].iter().filter(|point| pose[node].transform_point3(**point).y <= top);
    low.clone().sum::<DVec3>() / low.count().max(1) as f64
}

fn lineage(parents: &[Option<usize>], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| parents[node])
}

/// The parent of each node; but for a node above a foot that strays `least` from its parent, what carries it.
fn carriers(rig: &Rig, body: &Body, poses: &[Pose], touching: &[usize], least: f64) -> Vec<Option<usize>> {
    // How far a node's origin strays in the space of another, in metres.
    let stray = |node: usize, other: Option<usize>| {
        let frame = |pose: &Pose| other.map_or(DAffine3::IDENTITY, |other| pose[other]);
        let seen = poses.iter().map(|pose| frame(pose).inverse().transform_point3(pose[node].translation));
        let [low, high] = bounds(seen.map(|point| frame(&poses[0]).transform_point3(point)));
        low.distance(high)
    };
    let mut parents: Vec<Option<usize>> = rig.nodes.iter().map(|node| node.parent).collect();
    for node in 0..parents.len() {
        let is_above_foot = touching.iter().any(|&foot| rig.lineage(foot).any(|above| above == node));
        let own = if is_above_foot { stray(node, parents[node]) } else { 0.0 };
        if own < least {
            continue;
        }
        let is_other = |other: &usize| !body.hull[*other].is_empty() && !lineage(&parents, *other).any(|up| up == node);
        // The opposite foot of a trot moves alike, but is far away.
        let is_near = |other: &usize| {
            let points = body.hull[*other].iter().map(|point| poses[0][*other].transform_point3(*point));
            let [low, high] = bounds(points);
            let origin = poses[0][node].translation;
            origin.distance(origin.clamp(low, high)) < STANDING * body.height
        };
        let others = (0..parents.len()).filter(is_other).filter(is_near).map(|other| (stray(node, Some(other)), other));
        let best = others.filter(|(strays, _)| *strays < 0.4 * own).min_by(|a, b| a.0.total_cmp(&b.0));
        parents[node] = best.map(|(_, other)| other).or(parents[node]);
    }
    parents
}

impl Leg {
    /// All its nodes, from the hip down.
    pub fn nodes(&self) -> &[usize] {
        self.joints.last().map_or(&self.sole, |(_, carried)| carried)
    }

    /// Of the lowest point of its sole.
    pub fn height(&self, body: &Body, pose: &Pose) -> f64 {
        self.sole.iter().map(|&node| body.lowest(pose, node)).fold(f64::INFINITY, f64::min)
    }

    /// Moves the foot in each pose of a cycle, whose last pose is its first again. Each solution starts from the one
    /// before it, since a straight leg that must shorten could buckle either way, and would flip from frame to frame.
    pub fn shift_foot(&self, poses: &mut [Pose], shifts: &[DVec3]) {
        let Some((last, cycle)) = poses.split_last_mut() else { return };
        let mut turns = vec![DVec3::ZERO; self.joints.len()];
        // One lap finds the solution that comes before the first.
        for (pose, &shift) in cycle.iter().zip(shifts) {
            self.solve(&mut pose.clone(), shift, &mut turns);
        }
        self.solve(last, shifts[0], &mut turns.clone());
        for (pose, &shift) in cycle.iter_mut().zip(shifts) {
            self.solve(pose, shift, &mut turns);
        }
    }

    /// Inverse kinematics by damped least squares. What the joints cannot reach by turning, they share out by moving
    /// apart. `turns` has a rotation vector for each joint: the first guess, and then the solution.
    fn solve(&self, pose: &mut Pose, shift: DVec3, turns: &mut [DVec3]) {
        /// The share of the guess that is used. Less than all, so that a leg returns to its own pose.
        const KEPT: f64 = 0.8;
        const ROUNDS: usize = 12;
        const DAMPING: f64 = 0.12;
        let before = pose[self.foot];
        let tip = |pose: &Pose| pose[self.foot].transform_point3(self.tip);
        let goal = tip(pose) + shift;
        let length = self.joints.last().map_or(0.0, |(hip, _)| tip(pose).distance(pose[*hip].translation));
        for (joint, turn) in turns.iter_mut().enumerate() {
            *turn *= KEPT;
            self.turn(pose, joint, *turn);
        }
        for _ in (0..ROUNDS).filter(|_| length > 0.0) {
            let arms: Vec<DVec3> = self.joints.iter().map(|(joint, _)| tip(pose) - pose[*joint].translation).collect();
            // J·Jᵀ of ball joints, and the damping.
            let mut normal = DMat3::IDENTITY * (DAMPING * length) * (DAMPING * length);
            for &arm in &arms {
                normal +=
                    DMat3::IDENTITY * arm.length_squared() - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            }
            let pull = normal.inverse() * (goal - tip(pose)).clamp_length_max(0.1 * length);
            for (joint, arm) in arms.into_iter().enumerate() {
                turns[joint] += arm.cross(pull);
                self.turn(pose, joint, arm.cross(pull));
            }
        }
        let rest = (goal - tip(pose)) / (self.joints.len() + 1) as f64;
        for carried in self.joints.iter().map(|(_, carried)| carried).chain([&self.sole]) {
            apply(pose, carried, DAffine3::from_translation(rest));
        }
        if self.tip == DVec3::ZERO {
            apply(pose, &self.sole, DAffine3::from_translation(shift) * before * pose[self.foot].inverse());
        }
    }

    fn turn(&self, pose: &mut Pose, joint: usize, by: DVec3) {
        let (node, carried) = &self.joints[joint];
        let pivot = pose[*node].translation;
        let turn = DQuat::from_scaled_axis(by);
        apply(pose, carried, DAffine3::from_rotation_translation(turn, pivot - turn * pivot));
    }
}

fn apply(pose: &mut Pose, nodes: &[usize], change: DAffine3) {
    for &node in nodes {
        pose[node] = change * pose[node];
    }
}
