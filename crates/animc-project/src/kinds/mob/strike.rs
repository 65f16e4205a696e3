//! When an attack lands.

use animc_core::{Clip, EventKind, Rig};
use glam::DVec3;

use super::body::{Body, poses, times};
use crate::kinds::roles::words_of;

/// The first words of a marker that says when.
const MARKERS: [&str; 4] = ["hit", "strike", "impact", "damage"];
/// What travels this share of the longest path is the weapon.
const WEAPON: f64 = 0.7;
/// The share of its whole thrust that the weapon may still have to go.
const ARRIVED: f64 = 0.06;

pub(super) struct Strike {
    /// From the start of the clip.
    pub seconds: f64,
    /// How far the mob then reaches in front of its origin.
    pub reach: f64,
}

/// At the clip's marker; else when the points that travel most arrive furthest forward; and for a blow that does not
/// go forward, when they are fastest.
pub(super) fn find(clip: &Clip, rig: &Rig, body: &Body) -> Strike {
    let is_named = |label: &str| words_of(label).first().is_some_and(|word| MARKERS.contains(&word.as_str()));
    let marker = clip.events.iter().find(|event| event.kind == EventKind::Marker && is_named(&event.payload));
    let time = marker.map_or_else(|| times(clip)[frame(clip, rig, body)], |event| event.time);
    Strike { seconds: time - clip.start, reach: body.bounds(&clip.world_pose(rig, time))[1].z }
}

fn frame(clip: &Clip, rig: &Rig, body: &Body) -> usize {
    let frames: Vec<Vec<DVec3>> = poses(clip, rig).iter().map(|pose| body.points(pose)).collect();
    let step = |frame: usize, point: usize| frames[frame][point].distance(frames[frame - 1][point]);
    let path = |point: usize| (1..frames.len()).map(|frame| step(frame, point)).sum();
    let paths: Vec<f64> = (0..frames[0].len()).map(path).collect();
    let longest = paths.iter().copied().fold(0.0, f64::max);
    let weapon: Vec<usize> = (0..paths.len()).filter(|&point| paths[point] >= WEAPON * longest).collect();

    let front = |points: &Vec<DVec3>| weapon.iter().map(|&point| points[point].z).fold(f64::MIN, f64::max);
    let fronts: Vec<f64> = frames.iter().map(front).collect();
    // The thrust is the greatest advance from any earlier moment, so a wind-up does not count as the blow.
    let (mut drawn_back, mut thrust) = (0, [0, 0]);
    for (frame, &front) in fronts.iter().enumerate() {
        if front < fronts[drawn_back] {
            drawn_back = frame;
        }
        if front - fronts[drawn_back] > fronts[thrust[1]] - fronts[thrust[0]] {
            thrust = [drawn_back, frame];
        }
    }
    let [from, to] = thrust;
    let goal = fronts[to] - ARRIVED * (fronts[to] - fronts[from]);
    let arrival = (from..=to).find(|&frame| fronts[frame] >= goal).unwrap_or(to);
    // An advance that only brings the weapon home is the recovery.
    if fronts[to] - fronts[0].max(fronts[frames.len() - 1]) > 0.02 * body.height {
        return arrival;
    }
    let speed = |frame: &usize| weapon.iter().map(|&point| step(*frame, point)).sum::<f64>();
    (1..frames.len()).max_by(|a, b| speed(a).total_cmp(&speed(b))).unwrap_or(0)
}
