//! What differs between two clips besides their motion.

use std::collections::BTreeSet;

use animc_core::{Asset, Clip, Event, LoopMode, Rig};
use glam::DVec3;

use super::motion::{Playing, Timing};
use super::pairing::Pairs;

/// How far apart two times may be and still be the same, in seconds.
const SAME_TIME: f64 = 1e-3;
/// How far apart two values of a scalar may be, as a share of the larger or of 1.
const SAME_SCALAR: f64 = 0.01;

/// How far apart two Bedrock loops may be in length: a tick, since one may have been through an editor's frames.
const SAME_PERIOD: f64 = 0.05;
/// Boxes are compared each with each, so only up to so many.
const MAX_COMPARED_CUBES: usize = 5000;

/// What would make two Bedrock animations play differently, besides their poses.
pub(super) fn playback_differences(ours: &Clip, theirs: &Clip) -> Vec<(String, [String; 2])> {
    let clips = [ours, theirs];
    let mut found = Vec::new();
    match clips.map(|clip| clip.looping == LoopMode::Loop) {
        [true, true] if (ours.duration - theirs.duration).abs() > SAME_PERIOD => {
            found.push(("duration".into(), clips.map(|clip| format!("{:.3} s", clip.duration))));
        }
        [a, b] if a != b => found.push(("loop mode".into(), clips.map(|clip| clip.looping.name().into()))),
        _ => {}
    }
    if ours.events.len() != theirs.events.len() {
        found.push(("events".into(), clips.map(|clip| clip.events.len().to_string())));
    }
    found
}

/// Whether both have boxes, and these take the same places at rest, whatever the axes of their bones.
pub(super) fn look_alike_at_rest(ours: &Asset, theirs: &Asset, tolerance: f64) -> bool {
    let [ours, theirs] = [ours, theirs].map(|asset| {
        let (worlds, cubes) = (asset.rig.rest_world(), asset.model.iter().flat_map(|model| &model.cubes));
        cubes.map(|cube| cube.corners().map(|corner| worlds[cube.node].transform_point3(corner))).collect::<Vec<_>>()
    });
    let alike = |a: &[DVec3; 8], b: &[DVec3; 8]| a.iter().all(|a| b.iter().any(|b| a.distance(*b) <= tolerance));
    (1..=MAX_COMPARED_CUBES).contains(&ours.len())
        && ours.len() == theirs.len()
        && ours.iter().all(|a| theirs.iter().any(|b| alike(a, b)))
}

/// What differs, each with its value on both sides.
pub(super) fn differences(
    source: Playing,
    other: Playing,
    nodes: &Pairs,
    timing: Timing,
) -> Vec<(String, [String; 2])> {
    let mut found = Vec::new();
    let mut differ = |what: String, ours: String, theirs: String| found.push((what, [ours, theirs]));
    let (ours, theirs) = (source.clip, other.clip);
    if (ours.duration - theirs.duration).abs() > SAME_TIME {
        differ("duration".into(), format!("{:.3} s", ours.duration), format!("{:.3} s", theirs.duration));
    }
    if ours.looping != theirs.looping {
        differ("loop mode".into(), ours.looping.name().into(), theirs.looping.name().into());
    }

    let same_event = |a: &Event, b: &Event| {
        (a.kind, &a.payload, a.locator.map(|node| nodes.partners[node])) == (b.kind, &b.payload, b.locator.map(Some))
            && (a.time + timing.shift - b.time).abs() <= SAME_TIME
    };
    let shared = ours.events.iter().zip(&theirs.events).take_while(|(a, b)| same_event(a, b)).count();
    if shared < ours.events.len().max(theirs.events.len()) {
        let [a, b] = [source, other].map(|side| describe(side.clip.events.get(shared), side.rig));
        differ(format!("event {}", shared + 1), a, b);
    }

    let mut times = None;
    for (node, partner) in nodes.iter() {
        let tracks = ours.tracks.get(&node).into_iter().chain(theirs.tracks.get(&partner));
        for name in tracks.flat_map(|tracks| tracks.scalars.keys()).collect::<BTreeSet<_>>() {
            let mut values = times.get_or_insert_with(|| timing.times(ours, theirs)).iter().map(|&time| {
                let a = ours.scalar(source.rig, node, name, time).unwrap_or(0.0);
                (time, a, theirs.scalar(other.rig, partner, name, time + timing.shift).unwrap_or(0.0))
            });
            if let Some((time, a, b)) =
                values.find(|(_, a, b)| (a - b).abs() > SAME_SCALAR * a.abs().max(b.abs()).max(1.0))
            {
                differ(
                    format!("{name} of {} at {time:.2} s", source.rig.label(node)),
                    format!("{a:.3}"),
                    format!("{b:.3}"),
                );
            }
        }
    }
    found
}

fn describe(event: Option<&Event>, rig: &Rig) -> String {
    let Some(event) = event else { return "none".to_owned() };
    let place = event.locator.map(|node| format!(" on {}", rig.label(node))).unwrap_or_default();
    format!("{} {:?} at {:.3} s{place}", event.kind.name(), event.payload, event.time)
}
