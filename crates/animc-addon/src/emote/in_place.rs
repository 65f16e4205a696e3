//! Keeps an emote where the player stands, which is where the camera looks and the game hits, and facing as they do.

use animc_core::{Clip, Curve, Rig, merge_times};
use glam::{DQuat, DVec3};

/// How far the hips may stray along the ground before a clip is held in place, in blocks.
const REACH: f64 = 1.0;
/// The standard deviation of the Gaussian filter that tells travel from sway, in seconds.
const SMOOTHING: f64 = 0.4;
/// Samples of the path in a second.
const RATE: f64 = 20.0;
/// How far from the front a clip may face at its start, in degrees. A fighter's stance is within it.
const ASKEW: f64 = 50.0;

/// Turns a clip on the player's `rig` that starts facing elsewhere, as a capture may. Gives the degrees by which it did.
pub fn face_forward(clip: &mut Clip, rig: &Rig) -> Option<f64> {
    // The line through the hips stays level when the figure bows or lies down.
    let left = clip.world_pose(rig, clip.start)[rig.find("waist")?].matrix3.x_axis;
    let angle = libm::atan2(left.z, left.x);
    if left.with_y(0.0).length() < 0.5 || angle.abs() <= ASKEW.to_radians() {
        return None;
    }
    let (rotation, start) = (DQuat::from_rotation_y(angle), clip.start);
    let root = clip.tracks_mut(0);
    root.rotation.get_or_insert(Curve::constant(start, DQuat::IDENTITY)).map_linear(|value| rotation * value);
    root.translation.iter_mut().for_each(|curve| curve.map_linear(|value| rotation * value));
    Some(angle.abs().to_degrees())
}

/// Takes the travel out of a clip on the player's `rig` that strays, and leaves its sway. Gives the length of
/// that travel, in blocks.
pub fn keep_in_place(clip: &mut Clip, rig: &Rig) -> Option<f64> {
    let hips = rig.find("waist").filter(|_| clip.duration > 0.0)?;
    let steps = (clip.duration * RATE).ceil().min(1e5) as usize;
    let step = clip.duration / steps as f64;
    let times: Vec<f64> = (0..=steps).map(|index| clip.start + step * index as f64).collect();
    let path: Vec<DVec3> = times.iter().map(|&time| clip.world_pose(rig, time)[hips].translation.with_y(0.0)).collect();
    if path.iter().all(|point| point.length() <= REACH) {
        return None;
    }
    let travel = Curve::linear(times, smoothed(&path, SMOOTHING / step));
    let own = clip.tracks.get(&0).and_then(|tracks| tracks.translation.as_ref());
    let times = merge_times([&travel.times[..], own.map_or(&[], |curve| &curve.times)]);
    let values = times.iter().map(|&time| clip.local(rig, 0, time).translation - travel.sample(time)).collect();
    clip.tracks_mut(0).translation = Some(Curve::linear(times, values));
    Some(travel.values.windows(2).map(|pair| pair[0].distance(pair[1])).sum())
}

/// The path goes on past each end as its reflection through that end. So both ends stay, and a loop still closes.
fn smoothed(path: &[DVec3], deviation: f64) -> Vec<DVec3> {
    let last = path.len() as isize - 1;
    let at = |index: isize| {
        let end = index.clamp(0, last);
        2.0 * path[end as usize] - path[(2 * end - index) as usize]
    };
    let radius = ((3.0 * deviation).ceil() as isize).min(last);
    let weight = |offset: isize| libm::exp(-0.5 * (offset as f64 / deviation).powi(2));
    let total: f64 = (-radius..=radius).map(weight).sum();
    let mean =
        |index: isize| (-radius..=radius).map(|offset| at(index + offset) * weight(offset)).sum::<DVec3>() / total;
    (0..=last).map(mean).collect()
}
