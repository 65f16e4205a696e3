//! Makes clips fit their roles: in place, looping, and as long as the game allows.

use animc_core::{Clip, Curve, LoopMode, Result, Rig, Transform};
use animc_mixer::edit;
use glam::{DAffine3, DQuat, DVec3};

use super::body::{Body, Pose, poses, times};

/// In heights of the body: the least travel, the least gap at the end of a loop, and the gap of a clip that is no cycle.
const LEAST_TRAVEL: f64 = 0.15;
const SEAM: f64 = 0.005;
const OPEN: f64 = 0.2;
/// The seconds of the shortest cycle that is cut from a longer take, and of the longest bend that closes a loop.
const SHORTEST_CYCLE: f64 = 0.5;
const CLOSING: f64 = 0.3;

/// How far a clip carries the body along the ground; zero if it plays in place.
pub(super) fn travel(clip: &Clip, rig: &Rig, body: &Body) -> DVec3 {
    let [first, last] = [clip.start, clip.end()].map(|time| clip.world_pose(rig, time));
    let whole = (body.centre(&last) - body.centre(&first)).with_y(0.0);
    let moves = |node: &usize| (last[*node].translation - first[*node].translation).with_y(0.0);
    // The body's centre also moves with the limbs, so the node that carries it tells the distance.
    let carrier =
        moved_nodes(clip, rig).iter().map(moves).min_by(|a, b| a.distance(whole).total_cmp(&b.distance(whole)));
    carrier.filter(|own| own.length().min(whole.length()) > LEAST_TRAVEL * body.height).unwrap_or_default()
}

/// The topmost nodes whose translation changes.
fn moved_nodes(clip: &Clip, rig: &Rig) -> Vec<usize> {
    let moves = |node: usize| {
        let curve = clip.tracks.get(&node).and_then(|tracks| tracks.translation.as_ref());
        curve.is_some_and(|curve| curve.values.iter().any(|value| !value.abs_diff_eq(curve.values[0], 1e-5)))
    };
    (0..rig.nodes.len()).filter(|&node| moves(node) && !rig.lineage(node).skip(1).any(moves)).collect()
}

/// Takes out the steady part of a clip's travel, so that the body still sways, and brings it over its place at rest.
/// If it `turns`, it is turned to travel towards +Z. Gives the distance that it travelled.
pub(super) fn put_in_place(clip: &mut Clip, rig: &Rig, body: &Body, turns: bool) -> f64 {
    let travel = travel(clip, rig, body);
    let mut poses = poses(clip, rig);
    let home = body.centre(&rig.rest_world()).with_y(0.0);
    let start = body.centre(&poses[0]).with_y(0.0);
    let is_away = start.distance(home) > 0.5 * body.height;
    if travel == DVec3::ZERO && !is_away {
        return 0.0;
    }
    let heading = travel.try_normalize().filter(|_| turns).unwrap_or(DVec3::Z);
    let turn = DQuat::from_rotation_y(-libm::atan2(heading.x, heading.z));
    let settle = DAffine3::from_rotation_translation(turn, if is_away { home } else { start } - turn * start);
    let tops = moved_nodes(clip, rig);
    let count = (poses.len() - 1) as f64;
    let is_moved = |node: usize| tops.is_empty() || rig.lineage(node).any(|above| tops.contains(&above));
    for (frame, pose) in poses.iter_mut().enumerate() {
        let change = settle * DAffine3::from_translation(-travel * frame as f64 / count);
        for node in (0..rig.nodes.len()).filter(|&node| is_moved(node)) {
            pose[node] = change * pose[node];
        }
    }
    write_poses(clip, rig, &poses);
    travel.length()
}

/// Of a take that does not end as it starts, keeps the part that most nearly does. Gives that part's seconds.
pub(super) fn cut_cycle(clip: &mut Clip, rig: &Rig, body: &Body) -> Result<Option<[f64; 2]>> {
    let times = times(clip);
    let shape = |time: &f64| -> Vec<DVec3> {
        let pose = clip.world_pose(rig, *time);
        let centre = body.centre(&pose).with_y(0.0);
        let tips =
            body.hull.iter().zip(&pose).filter_map(|(points, world)| Some(world.transform_point3(*points.first()?)));
        tips.map(|point| point - centre).collect()
    };
    let shapes: Vec<Vec<DVec3>> = times.iter().map(shape).collect();
    let gap = |a: usize, b: usize| shapes[a].iter().zip(&shapes[b]).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
    let last = times.len() - 1;
    let mut best = (gap(0, last) / 2.0, None);
    // A clip that is too short for two cycles only lacks its last frames.
    if gap(0, last) < OPEN * body.height || clip.duration < 3.0 * SHORTEST_CYCLE {
        return Ok(None);
    }
    for from in 0..last {
        let mut has_moved = false;
        for to in from + 1..last {
            let apart = gap(from, to);
            has_moved |= apart > OPEN * body.height;
            // The next poses must match too, or the limbs may be passing the other way.
            if has_moved && apart < best.0 && times[to] - times[from] >= SHORTEST_CYCLE {
                let ahead = (last - to).min(3);
                let cost = apart.max(gap(from + ahead, to + ahead));
                best = if cost < best.0 { (cost, Some([times[from], times[to]])) } else { best };
            }
        }
    }
    let Some(span) = best.1.map(|span| span.map(|time| time - clip.start)) else { return Ok(None) };
    edit::trim(clip, span[0], span[1])?;
    Ok(Some(span))
}

/// Makes a clip that plays in place loop without a jump.
pub(super) fn close(clip: &mut Clip, rig: &Rig, body: &Body) -> Result<()> {
    clip.looping = LoopMode::Loop;
    let [first, last] = [clip.start, clip.end()].map(|time| clip.world_pose(rig, time));
    if body.distance(&first, &last) > SEAM * body.height && clip.duration > 0.01 {
        edit::close_loop(clip, CLOSING.min(clip.duration / 2.0))?;
    }
    Ok(())
}

/// Makes a clip end within `seconds`: it loses its still end, and then plays faster. Gives how much faster.
pub(super) fn shorten(clip: &mut Clip, rig: &Rig, body: &Body, seconds: f64) -> Result<f64> {
    if clip.duration <= seconds {
        return Ok(1.0);
    }
    let (times, poses) = (times(clip), poses(clip, rig));
    let last = &poses[poses.len() - 1];
    let moving = poses.iter().rposition(|pose| body.distance(pose, last) > SEAM * body.height);
    let end = moving.map_or(0.0, |frame| times[frame + 1] - clip.start).max(seconds);
    if end < clip.duration {
        edit::trim(clip, 0.0, end)?;
    }
    edit::speed(clip, end / seconds)?;
    Ok(end / seconds)
}

/// Whether anything that shows moves in a clip.
pub(super) fn moves(clip: &Clip, rig: &Rig, body: &Body) -> bool {
    let poses = poses(clip, rig);
    poses.iter().any(|pose| body.distance(pose, &poses[0]) > SEAM * body.height)
}

/// Gives new keys to the nodes that have other places on their parents in `poses`, which are at the clip's [`times`].
pub(super) fn write_poses(clip: &mut Clip, rig: &Rig, poses: &[Pose]) {
    let times = times(clip);
    for (index, node) in rig.nodes.iter().enumerate() {
        let (mut locals, mut moves, mut turns) = (Vec::new(), false, false);
        for (pose, &time) in poses.iter().zip(&times) {
            let old = clip.local(rig, index, time);
            let parent = node.parent.map(|parent| pose[parent]).unwrap_or_default();
            let matrix = parent.inverse() * pose[index];
            // Under a node that is scaled away, there is nothing to place.
            let new = if matrix.is_finite() { Transform::from_affine(&matrix, &old) } else { old };
            moves |= parent.transform_vector3(new.translation - old.translation).length() > 1e-6;
            turns |= animc_core::angle_between(new.rotation, old.rotation) > 1e-5;
            locals.push(new);
        }
        let count = if clip.duration > 0.0 { times.len() } else { 1 };
        let (times, locals) = (&times[..count], locals[..count].iter());
        if moves {
            let values = locals.clone().map(|local| local.translation).collect();
            clip.tracks_mut(index).translation = Some(Curve::linear(times.to_vec(), values));
        }
        if turns {
            let values = locals.map(|local| local.rotation).collect();
            clip.tracks_mut(index).rotation = Some(Curve::linear(times.to_vec(), values));
        }
    }
}
