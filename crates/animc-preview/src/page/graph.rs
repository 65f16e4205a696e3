//! A character's layers as the page's mixer takes them.

use animc_core::{Clip, LoopMode};
use serde_json::{Value, json};

use crate::scene::{Subject, TIMELINE};

/// `None` where the subject has no layers.
pub fn to_json(subject: &Subject) -> Option<Value> {
    let layers = subject.layers.as_ref()?;
    let graph = &layers.graph;
    let parameters = graph.parameters.iter().map(
        |own| json!({"name": own.name, "min": own.min, "max": own.max, "default": own.default, "choices": own.choices}),
    );
    let baked = subject.asset.clips.iter().find(|clip| clip.name == TIMELINE);
    let timeline = layers.timeline.as_ref().zip(baked.and_then(|clip| clip.frame_rate)).map(|(timeline, rate)| {
        let mut changes = Vec::new();
        for (tick, (_, due)) in timeline.ticks(rate).enumerate() {
            changes.extend(due.map(|(parameter, value)| json!({"tick": tick, "parameter": parameter, "value": value})));
        }
        json!({"name": TIMELINE, "rate": rate, "changes": changes})
    });
    Some(json!({
        "parameters": Value::from_iter(parameters),
        "layers": animc_project::layers_json(&graph.layers, &subject.asset.rig, layers.clips.len()),
        "clips": Value::from_iter(layers.clips.iter().map(clip)),
        "zones": Value::from_iter(graph.zones.iter().map(|zone| json!(zone.states))),
        "timeline": timeline,
    }))
}

/// The mixer hands an event's payload on as it is, so the locator goes with it.
fn clip(clip: &Clip) -> Value {
    let events = clip.events.iter().map(
        |event| json!([event.time - clip.start, event.kind.name(), {"payload": event.payload, "node": event.locator}]),
    );
    let loops = clip.looping == LoopMode::Loop && clip.duration > 0.0;
    json!({"duration": clip.duration, "loops": loops, "events": Value::from_iter(events)})
}
