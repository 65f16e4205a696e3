//! When each hit zone is on.

use animc_core::{Clip, Result};
use animc_mixer::{Graph, Player, ZoneKind};
use animc_project::Entity;

use super::scenario::Scenario;
use crate::scene::Zone;

/// A zone that belongs to some states is on in the clips that those play.
pub fn in_clips(graph: &Graph, clips: &[Clip]) -> Vec<Zone> {
    let shown = |zone: &animc_mixer::Zone| {
        let mut spans = Vec::new();
        for &(layer, state) in &zone.states {
            let tree = &graph.layers[layer].states[state].tree;
            tree.walk(&mut |node| spans.extend(node.clips().map(|clip| (clips[clip].name.clone(), Zone::ALWAYS))));
        }
        Zone {
            name: zone.name.clone(),
            strikes: zone.kind == ZoneKind::Striker,
            node: zone.node,
            ends: zone.ends,
            radius: zone.radius,
            spans: (!zone.states.is_empty()).then_some(spans),
        }
    };
    graph.zones.iter().map(shown).collect()
}

/// Adds to each zone the seconds of a scenario in which one of its states is current.
pub fn add_scenario(zones: &mut [Zone], entity: &Entity, scenario: &Scenario) -> Result<()> {
    let (graph, rate) = (&entity.graph, scenario.rate());
    let mut player = Player::new(&entity.character()?);
    for (tick, (seconds, changes)) in scenario.timeline.ticks(rate).enumerate() {
        changes.for_each(|(parameter, value)| player.set(parameter, value));
        player.advance(seconds, |_| {});
        let [now, next] = [tick, tick + 1].map(|tick| tick as f64 / rate);
        let is_current = |&(layer, state): &(usize, usize)| match scenario.states.get(layer) {
            Some((_, held)) => graph.layers[layer].states[state].name == *held,
            None => player.state(layer) == state,
        };
        for (zone, own) in zones.iter_mut().zip(&graph.zones) {
            let Some(spans) = zone.spans.as_mut().filter(|_| own.states.iter().any(is_current)) else { continue };
            match spans.last_mut() {
                Some((name, span)) if *name == scenario.name && span.end == now => span.end = next,
                _ => spans.push((scenario.name.clone(), now..next)),
            }
        }
    }
    Ok(())
}
