//! A show as the JSON that the page's script reads.

use animc_converter::diff::ClipComparison;
use animc_core::{Clip, JUMP_LEAD, Result, Tracks};
use animc_files::image::encode_png;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::pool::Pool;
use crate::framing::{Framing, HALF_VIEW};
use crate::{Against, Scene, Subject, View, Zone, style};

pub fn document(scene: &Scene, view: View) -> Result<Value> {
    let (shown, pool) = (&scene.subject, &mut Pool::default());
    let mut main = subject(shown, pool);
    for (index, clip) in shown.clips().iter().enumerate() {
        let (framing, entry) = (Framing::of(shown, std::slice::from_ref(clip)), &mut main["clips"][index]);
        // Near enough to fill a square view, with some room to orbit.
        let distance = (framing.distance(view, 1.0) * 1.1).min(framing.radius() * 1.2 / HALF_VIEW);
        let (center, radius) = (framing.center.to_array(), framing.radius());
        entry["framing"] = json!({"center": center, "radius": radius, "distance": distance, "anchor": framing.anchor});
        let spans = |zone: &Zone| Vec::from_iter(zone.spans_in(clip).iter().map(|span| [span.start, span.end]));
        entry["zones"] = Value::from_iter(shown.zones.iter().map(spans));
        if let Some(against) = &scene.against
            && let Some(pairing) = against.pairing(index)
        {
            entry["against"] = comparison(shown, against, pairing, pool);
        }
    }
    if let Some(model) = &shown.asset.model {
        main["texture"] =
            format!("data:image/png;base64,{}", BASE64_STANDARD.encode(encode_png(&model.texture)?)).into();
    }
    let tolerance = scene.against.as_ref().map(|against| against.comparison.worst.tolerance);
    Ok(json!({
        "main": main,
        "other": scene.against.as_ref().map(|against| subject(&against.subject, pool)),
        "tolerance": tolerance.map(|length| json!({"metres": length.metres(), "text": length.to_string()})),
        "view": {"yaw": view.yaw.to_radians(), "pitch": view.pitch.to_radians(), "half": HALF_VIEW},
        "markers": scene.markers,
        "jumpLead": JUMP_LEAD,
        "style": style::to_json(),
        "pool": pool.to_base64(),
    }))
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
    let clips = Vec::from_iter(
        subject.clips().iter().enumerate().map(|(index, found)| clip(subject.clip_label(index), found, pool)),
    );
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
        "links": Vec::from_iter(subject.links().iter().map(|link| [link.from, link.to, link.limb as usize])),
        "zones": Vec::from_iter(zones),
        "targets": Vec::from_iter(targets),
    })
}

fn clip(name: String, clip: &Clip, pool: &mut Pool) -> Value {
    let events = clip.events.iter().map(|event| {
        json!({"time": event.time - clip.start, "kind": event.kind.name(), "payload": event.payload, "node": event.locator})
    });
    json!({
        "name": name,
        "duration": clip.duration,
        "rate": clip.frame_rate,
        "loop": clip.looping.name(),
        "events": Vec::from_iter(events),
        "keys": pool.add(clip.key_times().iter().map(|time| time - clip.start)),
        "tracks": Value::from_iter(clip.tracks.iter().map(|(node, found)| (node.to_string(), tracks(found, clip.start, pool)))),
    })
}

fn tracks(tracks: &Tracks, start: f64, pool: &mut Pool) -> Value {
    let vector = |value: DVec3| value.to_array();
    let mut keys = tracks.key_times().flatten().map(|time| time - start).collect::<Vec<_>>();
    keys.sort_by(f64::total_cmp);
    keys.dedup();
    let curves = [
        tracks.translation.as_ref().map(|curve| pool.curve(curve, start, vector)),
        tracks.rotation.as_ref().map(|curve| pool.curve(curve, start, |value: DQuat| value.to_array())),
        tracks.scale.as_ref().map(|curve| pool.curve(curve, start, vector)),
        tracks.visibility.as_ref().map(|curve| pool.curve(curve, start, |value| [f64::from(value)])),
    ];
    json!({"keys": pool.add(keys), "curves": curves})
}

fn comparison(shown: &Subject, against: &Against, pairing: &ClipComparison, pool: &mut Pool) -> Value {
    let (ours, theirs) = (&shown.asset.clips[pairing.indices[0]], &against.subject.asset.clips[pairing.indices[1]]);
    let to_elapsed = against.error_shift(pairing) - ours.start;
    let worst = &pairing.worst;
    json!({
        "clip": pairing.indices[1],
        "offset": ours.start + pairing.shift - theirs.start,
        "times": pool.add(pairing.errors.iter().map(|sample| sample.time + to_elapsed)),
        "errors": pool.add(pairing.errors.iter().map(|sample| sample.error)),
        "worst": {"metres": worst.error.metres(), "text": worst.error.to_string(), "node": worst.node, "time": worst.time + to_elapsed},
    })
}
