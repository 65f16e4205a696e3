//! A pose to stand in, for a mob that has no idle clip. Its rest pose may be a T-pose, or lie on its back.

use animc_core::{Clip, Curve, Rig, Transform};
use glam::{DQuat, DVec3};

use super::body::{Body, Pose, poses, quantile, times};
use super::legs::{self, Leg};

/// In heights of the body. A rest pose that is this near to the pose which was found is the better one.
const LIKE_REST: f64 = 0.15;
/// The share of a cycle for which even a running foot is down, and how far above that it is still in stance.
const STANCE: f64 = 0.2;
const LOW: f64 = 0.015;

/// The mean pose of a cycle, in which the arms hang, with each leg as it is in mid-stance: the mean of a knee is bent.
/// `None` if the rest pose will do.
pub(super) fn of_cycle(cycle: &Clip, rig: &Rig, body: &Body) -> Option<Clip> {
    let times = times(cycle);
    let mut clip = still(cycle, |node| mean(&Vec::from_iter(times.iter().map(|&time| cycle.local(rig, node, time)))));
    let mean_pose = clip.world_pose(rig, 0.0);
    if is_like_rest(&mean_pose, rig, body) {
        return None;
    }
    let poses = poses(cycle, rig);
    for leg in legs::find(rig, body, &mean_pose, &poses) {
        let time = times[mid_stance(&leg, body, &poses)];
        for &node in leg.nodes().iter().filter(|node| cycle.tracks.contains_key(node)) {
            hold(&mut clip, node, cycle.local(rig, node, time));
        }
    }
    let pose = clip.world_pose(rig, 0.0);
    let floor = quantile(poses.iter().map(|pose| body.bounds(pose)[0].y), 0.25);
    let drop = DVec3::Y * (floor - body.bounds(&pose)[0].y);
    for node in (0..rig.nodes.len()).filter(|&node| rig.nodes[node].parent.is_none()) {
        clip.tracks_mut(node).translation = Some(Curve::constant(0.0, pose[node].translation + drop));
    }
    Some(clip)
}

/// Whether an action ends as it starts, so that it starts from a stance and not from a wind-up.
pub(super) fn returns(action: &Clip, rig: &Rig, body: &Body) -> bool {
    let [first, last] = [action.start, action.end()].map(|time| action.world_pose(rig, time));
    body.distance(&first, &last) < LIKE_REST * body.height
}

/// The pose from which an action starts. `None` if the rest pose will do.
pub(super) fn before(action: &Clip, rig: &Rig, body: &Body) -> Option<Clip> {
    let clip = still(action, |node| action.local(rig, node, action.start));
    (!is_like_rest(&clip.world_pose(rig, 0.0), rig, body)).then_some(clip)
}

fn is_like_rest(pose: &Pose, rig: &Rig, body: &Body) -> bool {
    body.distance(pose, &rig.rest_world()) < LIKE_REST * body.height
}

/// A clip that holds each node of `source` at one place, and shows what that shows at its start.
fn still(source: &Clip, local: impl Fn(usize) -> Transform) -> Clip {
    let mut clip = Clip::new("standing");
    for (&node, tracks) in &source.tracks {
        let place = local(node);
        hold(&mut clip, node, place);
        let own = clip.tracks_mut(node);
        own.scale = tracks.scale.as_ref().map(|_| Curve::constant(0.0, place.scale));
        own.visibility = tracks.visibility.as_ref().map(|curve| Curve::constant(0.0, curve.sample(source.start)));
    }
    clip
}

fn hold(clip: &mut Clip, node: usize, place: Transform) {
    let tracks = clip.tracks_mut(node);
    tracks.rotation = Some(Curve::constant(0.0, place.rotation));
    tracks.translation = Some(Curve::constant(0.0, place.translation));
}

fn mean(locals: &[Transform]) -> Transform {
    let first = locals[0];
    let rotations = locals.iter().map(|local| local.rotation * local.rotation.dot(first.rotation).signum());
    let translation = locals.iter().map(|local| local.translation).sum::<DVec3>() / locals.len() as f64;
    Transform { translation, rotation: rotations.sum::<DQuat>().normalize(), ..first }
}

/// The frame in which the foot is down, and nearest to the middle of its path on the ground.
fn mid_stance(leg: &Leg, body: &Body, poses: &[Pose]) -> usize {
    let height = |pose: &Pose| leg.height(body, pose);
    let ahead = |pose: &Pose| pose[leg.foot].transform_point3(body.hull[leg.foot][0]).z;
    let low = quantile(poses.iter().map(height), STANCE) + LOW * body.height;
    let down = Vec::from_iter((0..poses.len()).filter(|&frame| height(&poses[frame]) <= low));
    let middle = down.iter().map(|&frame| ahead(&poses[frame])).sum::<f64>() / down.len() as f64;
    let distance = |frame: &usize| (ahead(&poses[*frame]) - middle).abs();
    down.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
}
