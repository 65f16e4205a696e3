//! New clips from old ones. Each edit takes a clip of a validated asset, and seconds count from the clip's start.

mod curves;
mod transfer;

use animc_core::glam::DVec3;
use animc_core::{Clip, Curve, Diagnostic, Interpolation, LoopMode, Result, Rig};

use crate::SLACK;
use curves::AnyCurve;
pub use transfer::{mirror, mirror_pairs, retarget, retarget_pairs};

fn curves(clip: &mut Clip) -> impl Iterator<Item = &mut dyn AnyCurve> {
    fn erase(curve: &mut impl AnyCurve) -> &mut dyn AnyCurve {
        curve
    }
    clip.tracks.values_mut().flat_map(|tracks| {
        (tracks.translation.iter_mut().chain(&mut tracks.scale).map(erase))
            .chain(tracks.rotation.iter_mut().map(erase))
            .chain(tracks.visibility.iter_mut().map(erase))
            .chain(tracks.scalars.values_mut().map(erase))
    })
}

fn retime(clip: &mut Clip, offset: f64, factor: f64) {
    curves(clip).for_each(|curve| curve.retime(offset, factor));
    clip.events.iter_mut().for_each(|event| event.time = offset + event.time * factor);
    clip.start = (offset + clip.start * factor).min(offset + clip.end() * factor);
    clip.duration *= factor.abs();
}

/// Keeps the motion and the events from `from` to `to`, as a clip that starts at 0. Splines become straight segments
/// that stay within 0.01 mm and 0.00001 radians of them.
///
/// # Errors
/// If that is no part of the clip.
pub fn trim(clip: &mut Clip, from: f64, to: f64) -> Result<()> {
    // A user reads a duration rounded to the millisecond.
    if !(0.0 <= from && from <= to && to <= clip.duration + 1e-3) {
        let message = format!("{from} s to {to} s is no part of a clip of {:.3} s", clip.duration);
        return Err(Diagnostic::new(message).with_cure("give two rising times in seconds from the clip's start"));
    }
    let [from, to] = [from, to].map(|seconds| clip.start + seconds.min(clip.duration));
    curves(clip).for_each(|curve| curve.cut(from, to));
    clip.events.retain(|event| (from - SLACK..=to + SLACK).contains(&event.time));
    clip.events.iter_mut().for_each(|event| event.time = event.time.clamp(from, to));
    (clip.start, clip.duration) = (from, to - from);
    retime(clip, -from, 1.0);
    Ok(())
}

/// Plays the clip `factor` times as fast.
///
/// # Errors
/// If the factor is not from 0.001 to 1000.
pub fn speed(clip: &mut Clip, factor: f64) -> Result<()> {
    if !(1e-3..=1e3).contains(&factor) {
        let message = format!("a speed of {factor} is not from 0.001 to 1000");
        return Err(Diagnostic::new(message).with_cure("2 is twice as fast; to play a clip backwards, reverse it"));
    }
    retime(clip, clip.start - clip.start / factor, factor.recip());
    clip.frame_rate = clip.frame_rate.map(|rate| rate * factor);
    Ok(())
}

/// Plays the clip backwards, events too.
pub fn reverse(clip: &mut Clip) {
    let (start, end) = (clip.start, clip.end());
    // The last value of a stepped curve holds until the end, and has to hold from the start.
    for tracks in clip.tracks.values_mut() {
        (tracks.translation.iter_mut().chain(&mut tracks.scale)).for_each(|curve| hold_until(curve, end));
        tracks.rotation.iter_mut().for_each(|curve| hold_until(curve, end));
        tracks.visibility.iter_mut().for_each(|curve| hold_until(curve, end));
        tracks.scalars.values_mut().for_each(|curve| hold_until(curve, end));
    }
    retime(clip, start + end, -1.0);
    clip.start = start;
    clip.events.reverse();
}

fn hold_until<T: Copy>(curve: &mut Curve<T>, end: f64) {
    let last = curve.times.len() - 1;
    if matches!(curve.interpolation, Interpolation::Step) && curve.times[last] < end {
        curve.times.push(end);
        curve.values.push(curve.values[last]);
    }
}

/// Makes the clip a loop whose end meets its start, by spreading their difference over its last `seconds`. Stepped
/// tracks stay as they are.
///
/// # Errors
/// If `seconds` is not above 0.
pub fn close_loop(clip: &mut Clip, seconds: f64) -> Result<()> {
    if seconds.is_nan() || seconds < SLACK {
        let message = format!("a loop cannot be closed in {seconds} s");
        return Err(
            Diagnostic::new(message).with_cure("give the seconds over which the end bends to the start, like 0.2")
        );
    }
    let (start, end) = (clip.start, clip.end());
    if start < end {
        curves(clip).for_each(|curve| curve.close(start, (end - seconds).max(start), end));
    }
    clip.looping = LoopMode::Loop;
    Ok(())
}

/// The node that carries the character along: of the topmost nodes that move along the ground, the one that goes
/// furthest.
pub fn root_of_motion(clip: &Clip, rig: &Rig) -> Option<usize> {
    let rest = rig.rest_world();
    let reach = |(&node, tracks): (&usize, &animc_core::Tracks)| {
        let values = &tracks.translation.as_ref()?.values;
        let frame = rig.nodes[node].parent.map(|parent| rest[parent]).unwrap_or_default();
        let ground = |value: &DVec3| frame.transform_vector3(*value - values[0]).with_y(0.0).length();
        Some((node, values.iter().map(ground).fold(0.0, f64::max))).filter(|found| found.1 > 1e-6)
    };
    let moving: Vec<(usize, f64)> = clip.tracks.iter().filter_map(reach).collect();
    let topmost = |node: usize| !rig.lineage(node).skip(1).any(|above| moving.iter().any(|found| found.0 == above));
    moving.iter().filter(|found| topmost(found.0)).min_by(|a, b| b.1.total_cmp(&a.1)).map(|found| found.0)
}

/// Keeps `node` above the spot where it starts: its travel along the ground goes, its rise and its turning stay. Gives
/// the travel, in metres from that spot, for the game to move the character by.
pub fn take_root_motion(clip: &mut Clip, rig: &Rig, node: usize) -> Curve<DVec3> {
    let start = clip.start;
    let frame = rig.nodes[node].parent.map(|parent| clip.world_pose(rig, start)[parent].matrix3).unwrap_or_default();
    let curve = clip.tracks.get_mut(&node).and_then(|tracks| tracks.translation.as_mut());
    let Some(curve) = curve.filter(|_| frame.determinant() != 0.0) else { return Curve::constant(start, DVec3::ZERO) };
    let (origin, inverse) = (curve.sample(start), frame.inverse());
    curve.values.iter_mut().for_each(|value| *value -= origin);
    let mut travel = curve.clone();
    travel.map_linear(|value| (frame * value).with_y(0.0));
    curve.map_linear(|value| inverse * (frame * value * DVec3::Y));
    curve.values.iter_mut().for_each(|value| *value += origin);
    travel
}
