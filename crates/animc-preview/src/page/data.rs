//! A scene as the JSON that the page's script reads.

use std::collections::BTreeMap;

use animc_core::{Clip, Curve, Interpolation, JUMP_LEAD, KeyValue, Result, Tracks, angle_between, merge_times};
use animc_files::image::encode_png;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::pool::{Pool, data_url};
use super::{frame_rate, graph, mesh};
use crate::framing::{Framing, HALF_VIEW, SCREEN_ASPECT, View};
use crate::scene::{Against, ClipComparison, Scene, Subject, Zone};
use crate::{compare, style};

/// A curve that stays within this many metres, radians or parts of its scale is constant. Exporters leave such noise.
const NOISE: f64 = 1e-5;
/// The clips that the camera makes room for while the user plays the layers.
const FRAMED_CLIPS: usize = 24;

pub fn document(scene: &Scene, view: View) -> Result<Value> {
    let (shown, pool) = (&scene.subject, &mut Pool::default());
    let frame = if scene.beside.is_some() { Framing::of_one_in_pair } else { Framing::of };
    let mut main = framed_subject(shown, frame, view, pool)?;
    let partners = scene.beside.as_ref().map(|beside| compare::partners_beside(shown, beside));
    for (index, clip) in shown.clips().iter().enumerate() {
        let entry = &mut main["clips"][index];
        let spans = |zone: &Zone| Vec::from_iter(zone.spans_in(clip).iter().map(|span| [span.start, span.end]));
        entry["zones"] = Value::from_iter(shown.zones.iter().map(spans));
        entry["beside"] = json!(partners.as_ref().and_then(|partners| *partners.get(index)?));
        if let Some(against) = &scene.against
            && let Some(found) = against.comparison_of(index)
        {
            entry["against"] = clip_comparison(shown, against, found, pool);
        }
    }
    let mut other = scene.against.as_ref().map(|against| subject(&against.subject, pool));
    let mut beside = scene.beside.as_ref().map(|beside| framed_subject(beside, frame, view, pool)).transpose()?;
    // One figure stands beside the model.
    match (&scene.beside, &scene.against) {
        (Some(source), _) => beside.iter_mut().for_each(|entry| entry["mesh"] = mesh::to_json(source, pool)),
        (_, Some(against)) if shown.meshes.is_none() => {
            other.iter_mut().for_each(|entry| entry["mesh"] = mesh::to_json(&against.subject, pool));
        }
        _ => main["mesh"] = mesh::to_json(shown, pool),
    }

    let mut subjects = [shown].into_iter().chain(scene.against.as_ref().map(|against| &against.subject));
    let mut layers = subjects.find_map(graph::to_json).unwrap_or_default();
    if let Some(first) = shown.layers.as_ref().and_then(|layers| layers.first_clip).filter(|_| scene.against.is_none())
    {
        let played = &shown.asset.clips[first..];
        layers["live"] = json!({"firstClip": first, "framing": framing(&frame(shown, &played[..played.len().min(FRAMED_CLIPS)]), view)});
    }
    Ok(json!({
        "main": main,
        "other": other,
        "beside": beside,
        "comparison": scene.against.as_ref().map(|against| comparison(shown, against, view)),
        "graph": layers,
        "view": {"yaw": view.yaw.to_radians(), "pitch": view.pitch.to_radians(), "half": HALF_VIEW},
        "markers": scene.markers,
        "jumpLead": JUMP_LEAD,
        "style": style::to_json(),
        "pool": pool.to_base64(),
    }))
}

fn framing(framing: &Framing, view: View) -> Value {
    // Near enough to fill a square view, with some room to orbit.
    let distance = (framing.distance(view, 1.0) * 1.1).min(framing.radius() * 1.2 / HALF_VIEW);
    let screen = framing.first_person.map(|half_view| json!({"half": half_view, "aspect": SCREEN_ASPECT}));
    json!({
        "center": framing.center.to_array(),
        "radius": framing.radius(),
        "distance": if screen.is_some() { framing.distance(view, 1.0) } else { distance },
        "anchor": framing.anchor,
        "screen": screen,
    })
}

/// A subject that has a view of its own.
fn framed_subject(
    shown: &Subject,
    frame: fn(&Subject, &[Clip]) -> Framing,
    view: View,
    pool: &mut Pool,
) -> Result<Value> {
    let mut entry = subject(shown, pool);
    for (index, clip) in shown.clips().iter().enumerate() {
        entry["clips"][index]["framing"] = framing(&frame(shown, std::slice::from_ref(clip)), view);
    }
    entry["restFraming"] = framing(&frame(shown, &[Clip::default()]), view);
    if let Some(model) = &shown.asset.model {
        entry["texture"] = data_url("png", &encode_png(&model.texture)?).into();
    }
    Ok(entry)
}

fn subject(subject: &Subject, pool: &mut Pool) -> Value {
    let rig = &subject.asset.rig;
    let nodes = rig.nodes.iter().enumerate().map(|(index, node)| {
        let (rest, visible) = (node.rest, [f64::from(node.visible)]);
        let rest = pool.add(
            [&rest.translation.to_array()[..], &rest.rotation.to_array(), &rest.scale.to_array(), &visible].concat(),
        );
        json!({"name": rig.label(index), "parent": node.parent, "role": node.role.name(), "rest": rest})
    });
    let nodes = Vec::from_iter(nodes);
    let mut clips = Vec::new();
    for (index, found) in subject.clips().iter().enumerate() {
        clips.push(clip(subject.clip_label(index), found, subject.keys.get(&found.name), pool));
    }
    // For each quad its node, then the position and the UV of each corner.
    let quads = subject.quads().into_iter().flat_map(|quad| {
        let corners = quad.corners.into_iter().zip(quad.uv).flat_map(|(at, uv)| [at.x, at.y, at.z, uv.x, uv.y]);
        std::iter::once(quad.node as f64).chain(corners)
    });
    let zones = subject.zones.iter().map(|zone| {
        let ends = zone.ends.map(|end| end.to_array());
        json!({"name": zone.name, "strikes": zone.strikes, "node": zone.node, "ends": ends, "radius": zone.radius})
    });
    let targets = subject
        .targets
        .iter()
        .map(|target| json!({"name": target.label, "point": target.point.to_array(), "node": target.node}));
    json!({
        "name": subject.name,
        "nodes": nodes,
        "clips": clips,
        "quads": pool.add(quads),
        "boxes": subject.asset.model.as_ref().map_or(0, |model| model.cubes.len()),
        "isOutlined": subject.is_outlined(),
        "links": Vec::from_iter(subject.links().iter().map(|link| [link.from, link.to, link.limb as usize])),
        "zones": Vec::from_iter(zones),
        "targets": Vec::from_iter(targets),
    })
}

fn clip(name: String, clip: &Clip, file_keys: Option<&BTreeMap<usize, Vec<f64>>>, pool: &mut Pool) -> Value {
    let events = clip.events.iter().map(|event| {
        json!({"time": event.time - clip.start, "kind": event.kind.name(), "payload": event.payload, "node": event.locator})
    });
    let own_keys = || clip.tracks.iter().map(|(&node, tracks)| (node, merge_times(tracks.key_times()))).collect();
    let keys = file_keys.cloned().unwrap_or_else(own_keys);
    let mut by_node = serde_json::Map::new();
    for (node, found) in &clip.tracks {
        let mut entry = tracks(found, clip.start, pool);
        entry["keys"] = pool.add(keys.get(node).into_iter().flatten().map(|time| time - clip.start));
        by_node.insert(node.to_string(), entry);
    }
    let times = Vec::from_iter(merge_times(keys.values().map(Vec::as_slice)).iter().map(|time| time - clip.start));
    json!({
        "name": name,
        "duration": clip.duration,
        "rate": clip.frame_rate.unwrap_or_else(|| frame_rate::of_keys(&times, clip.duration)),
        "loop": clip.looping.name(),
        "events": Vec::from_iter(events),
        "keys": pool.add(times.iter().copied()),
        "tracks": by_node,
    })
}

fn tracks(tracks: &Tracks, start: f64, pool: &mut Pool) -> Value {
    let vector = |value: DVec3| value.to_array();
    let curves = [
        tracks.translation.as_ref().map(|curve| pool.curve(curve, start, vector)),
        tracks.rotation.as_ref().map(|curve| pool.curve(curve, start, |value: DQuat| value.to_array())),
        tracks.scale.as_ref().map(|curve| pool.curve(curve, start, vector)),
        tracks.visibility.as_ref().map(|curve| pool.curve(curve, start, |value| [f64::from(value)])),
    ];
    let moves = changes(tracks.translation.as_ref(), DVec3::distance)
        || changes(tracks.rotation.as_ref(), angle_between)
        || changes(tracks.scale.as_ref(), DVec3::distance)
        || changes(tracks.visibility.as_ref(), |a, b| f64::from(a != b))
        || tracks.scalars.values().any(|curve| changes(Some(curve), |a, b| (a - b).abs()));
    json!({"curves": curves, "moves": moves})
}

fn changes<T: KeyValue>(curve: Option<&Curve<T>>, distance: impl Fn(T, T) -> f64) -> bool {
    let Some(curve) = curve else { return false };
    let strays = |value: T| distance(value, curve.values[0]) > NOISE;
    // A spline may leave equal keys and come back.
    let bends = |ends: &[f64]| strays(curve.sample(ends[0] + (ends[1] - ends[0]) / 3.0));
    curve.values.iter().copied().any(strays)
        || matches!(curve.interpolation, Interpolation::Cubic(_)) && curve.times.windows(2).any(bends)
}

fn comparison(shown: &Subject, against: &Against, view: View) -> Value {
    let theirs = &against.subject;
    let lacking = against.unpaired[1].iter().map(
        |&clip| json!({"clip": clip, "framing": framing(&Framing::of(theirs, &theirs.asset.clips[clip..=clip]), view)}),
    );
    let worst =
        against.worst.as_ref().map(|worst| json!({"metres": worst.error.metres(), "text": worst.error.to_string()}));
    json!({
        "tolerance": {"metres": against.tolerance.metres(), "text": against.tolerance.to_string()},
        "worst": worst,
        "isSideBySide": !against.is_same_rig,
        "differsAtRest": against.rest_gap.is_some(),
        "compared": against.clips.len(),
        "total": shown.asset.clips.len() + against.unpaired[1].len(),
        "onlyHere": against.unpaired[0],
        "onlyThere": Value::from_iter(lacking),
        "notes": against.notes,
    })
}

fn clip_comparison(shown: &Subject, against: &Against, found: &ClipComparison, pool: &mut Pool) -> Value {
    let (ours, theirs) = (&shown.asset.clips[found.clip], &against.subject.asset.clips[found.partner]);
    let error = found.worst.error;
    json!({
        "clip": found.partner,
        "offset": ours.start + found.shift - theirs.start,
        "times": pool.add(found.errors.iter().map(|sample| sample.0)),
        "errors": pool.add(found.errors.iter().map(|sample| sample.1)),
        "worst": {"metres": error.metres(), "text": error.to_string(), "node": found.worst_node, "time": found.worst_time},
        "differences": found.differences,
    })
}
