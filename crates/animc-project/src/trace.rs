//! What a player does on a timeline, as JSON, for other runtimes to be checked against.

use animc_core::{Diagnostic, Result};
use animc_mixer::{Body, Character, ClipSource, Player, Signal, Timeline};
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use crate::entity::facing_origin;

/// The poses of nodes in one trace; each takes some hundred bytes while it is built.
const MAX_POSES: f64 = 500_000.0;

/// One item for each tick, as `docs/internals/graph-section.md` describes them. `opponent` is where a twin stands.
pub fn trace<C: ClipSource>(
    character: &Character<C>,
    timeline: &Timeline,
    rate: f64,
    opponent: Option<DVec3>,
) -> Result<Value> {
    if !(rate > 0.0 && timeline.duration() * rate * character.rig().nodes.len().max(1) as f64 <= MAX_POSES) {
        let message = format!("a trace at {rate} ticks a second is not between 0 and {MAX_POSES} poses of nodes");
        return Err(Diagnostic::new(message)
            .with_code("limit")
            .with_cure("shorten the timeline, or give another --fps"));
    }
    let [mut player, mut twin] = [(); 2].map(|()| Player::new(character));
    let [mut body, mut twin_body] = [(); 2].map(|()| Body::default());
    let ticks = timeline.ticks(rate).enumerate().map(|(tick, (seconds, changes))| {
        changes.for_each(|(parameter, value)| player.set(parameter, value));
        let mut signals = Vec::new();
        player.advance(seconds, |signal| signals.extend(signal_json(signal)));
        player.place(&DAffine3::IDENTITY, &mut body);
        if let Some(spot) = opponent {
            twin.advance(seconds, |_| {});
            twin.place(&facing_origin(spot), &mut twin_body);
        }
        let contacts = body.contacts(&twin_body).map(|hit| {
            let point = hit.point.to_array();
            json!({"striker": hit.striker, "zone": hit.zone, "fraction": hit.fraction, "point": point, "damage": hit.damage})
        });
        let pose: Vec<Vec<f64>> = (player.local_pose().iter())
            .map(|local| [&local.translation.to_array()[..], &local.rotation.to_array(), &local.scale.to_array()].concat())
            .collect();
        json!({
            "time": tick as f64 / rate,
            "states": Value::from_iter((0..character.graph().layers.len()).map(|layer| player.state(layer))),
            "signals": signals,
            "pose": pose,
            "visible": player.visibility(),
            "contacts": Value::from_iter(contacts),
        })
    });
    Ok(ticks.collect())
}

fn signal_json(signal: Signal<'_>) -> Option<Value> {
    match signal {
        Signal::Entered { layer, state } => Some(json!({"layer": layer, "entered": state})),
        Signal::Event { layer, clip, event } => {
            Some(json!({"layer": layer, "clip": clip, "kind": event.kind.name(), "payload": event.payload}))
        }
        _ => None,
    }
}
