//! Records a character as a clip.

use std::collections::BTreeSet;

use animc_core::limits::MAX_KEYS;
use animc_core::{Clip, Curve, Diagnostic, Event, KeyValue, Result};

use crate::{Character, Player, Signal, Timeline};

/// Plays `timeline` and records the pose, the visibility, the scalars and the events, at `rate` keys a second or the
/// little more that puts a key on its end. What stays at rest gets no track. The clip has no name and does not loop.
///
/// # Errors
/// If the rate is not above 0, or the clip would hold more keys than an asset may.
pub fn bake(character: &Character<Clip>, timeline: &Timeline, rate: f64) -> Result<Clip> {
    let (rig, duration) = (character.rig(), timeline.duration());
    let steps = (duration * rate - 1e-3).ceil().max(1.0);
    if !(rate > 0.0 && duration >= 0.0 && steps * 3.0 * rig.nodes.len().max(1) as f64 <= MAX_KEYS as f64) {
        let message = format!("{duration} s at {rate} keys a second are not between 0 and {MAX_KEYS} keys");
        return Err(Diagnostic::new(message).with_code("limit").with_cure("bake a shorter time, or at another rate"));
    }
    let rate = if duration > 0.0 { steps / duration } else { rate };
    let tracks = character.clips().iter().flat_map(|clip| &clip.tracks);
    let scalars: BTreeSet<(usize, &String)> =
        tracks.flat_map(|(&node, tracks)| tracks.scalars.keys().map(move |name| (node, name))).collect();

    let mut clip = Clip::default();
    (clip.duration, clip.frame_rate) = (duration, Some(rate));
    let (mut times, mut poses, mut shown, mut numbers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut player = Player::new(character);
    for (tick, (seconds, changes)) in timeline.ticks(rate).enumerate() {
        let time = (tick as f64 / rate).min(duration);
        changes.for_each(|(parameter, value)| player.set(parameter, value));
        player.advance(seconds, |signal| {
            if let Signal::Event { event, .. } = signal {
                clip.events.push(Event::new(time, event.kind, &event.payload).with_locator(event.locator));
            }
        });
        times.push(time);
        poses.push(player.local_pose().to_vec());
        shown.push(player.visibility().to_vec());
        numbers.push(scalars.iter().map(|&(node, name)| player.scalar(node, name)).collect::<Vec<_>>());
    }

    for (index, node) in rig.nodes.iter().enumerate() {
        let (tracks, poses) = (clip.tracks_mut(index), poses.iter().map(|pose| &pose[index]));
        tracks.translation = track(&times, poses.clone().map(|pose| pose.translation), node.rest.translation);
        tracks.rotation = track(&times, poses.clone().map(|pose| pose.rotation), node.rest.rotation);
        tracks.scale = track(&times, poses.map(|pose| pose.scale), node.rest.scale);
        tracks.visibility = track(&times, shown.iter().map(|shown| shown[index]), node.visible)
            .map(|curve| Curve::step(curve.times, curve.values));
    }
    for (index, &(node, name)) in scalars.iter().enumerate() {
        let rest = rig.nodes[node].scalars.get(name).copied().unwrap_or(0.0);
        let curve = track(&times, numbers.iter().map(|numbers| numbers[index]), rest);
        clip.tracks_mut(node).scalars.extend(curve.map(|curve| (name.clone(), curve)));
    }
    clip.tracks.retain(|_, tracks| !tracks.is_empty());
    Ok(clip)
}

fn track<T: KeyValue>(times: &[f64], values: impl Iterator<Item = T>, rest: T) -> Option<Curve<T>> {
    let curve = Curve::linear(times.to_vec(), values.collect());
    (curve.constant_value() != Some(rest)).then_some(curve)
}
