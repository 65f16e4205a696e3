//! Zones, and the hit windows that follow from them.

use animc_core::{Asset, Clip, Diagnostic, Result, Rig};
use animc_mixer::{Body, Character, Graph, Player, Timeline, Tree, Value, Zone, ZoneKind, bake, hit_windows};
use glam::{DAffine3, DVec3};

use super::layers::named;
use super::{bone, states};
use crate::config::{self, Name, NameOr, Source};

const BAKE_RATE: f64 = 120.0;

pub(super) fn zones(entity: &config::Entity, rig: &Rig, graph: &Graph, source: &Source) -> Result<Vec<Zone>> {
    let rest = rig.rest_world();
    let zones = entity.zones.iter().map(|(name, written)| {
        let mut zone = shape(name, written, size(entity), rig, &rest, source)?;
        zone.damage = written.damage.unwrap_or(1.0);
        zone.states = states(graph, &written.states, source)?;
        Ok(zone)
    });
    zones.collect()
}

fn size(entity: &config::Entity) -> f64 {
    entity.scale.as_ref().map_or(1.0, |scale| scale.value)
}

fn shape(
    name: &Name,
    written: &config::Zone,
    size: f64,
    rig: &Rig,
    rest: &[DAffine3],
    source: &Source,
) -> Result<Zone> {
    source.check_name("a zone", name)?;
    let (Some(carrier), Some(radius)) = (&written.bone, written.radius) else {
        let help = "write it like { bone = \"head\", radius = \"25cm\" }";
        return Err(source.fault(name, format!("the zone {name:?} needs a bone and a radius"), help));
    };
    let node = bone(rig, carrier, source)?;
    let axes = rest[node].matrix3;
    if axes.determinant() == 0.0 {
        return Err(source.fault(carrier, format!("{carrier:?} rests at a scale of 0"), "put the zone on its parent"));
    }
    let start = DVec3::from_array(written.offset) * size;
    let end = match written.to.as_ref().map(|to| (to, &to.value)) {
        None => start,
        Some((_, NameOr::Other(offset))) => DVec3::from_array(*offset) * size,
        Some((to, NameOr::Name(other))) => {
            rest[bone(rig, &named(to, other), source)?].translation - rest[node].translation
        }
    };
    let kind = if written.strikes { ZoneKind::Striker } else { ZoneKind::Target };
    let radius = radius.0.metres() * size / animc_core::measure::axis_lengths(&rest[node]).max_element();
    Ok(Zone::new(name.as_str(), kind, node, [start, end].map(|offset| axes.inverse() * offset), radius))
}

/// Adds the hit windows of each clip that has an `opponent`, who stands in the character's first pose.
pub(super) fn add_hit_windows(
    entity: &config::Entity,
    asset: &mut Asset,
    graph: &Graph,
    source: &Source,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    for (name, spot) in entity.clips.iter().filter_map(|(name, clip)| Some((name, clip.opponent.as_ref()?))) {
        let index = source.find("clip", name, asset.clips.iter().map(|clip| &clip.name[..]))?;
        let mut opponent = Body::new(&graph.zones);
        let twin = Character::new(asset.rig.clone(), asset.clips.clone(), graph.clone())?;
        Player::new(&twin).place(&facing_origin(DVec3::from_array(spot.value) * size(entity)), &mut opponent);

        let plays_clip =
            |&(layer, state): &(usize, usize)| clips_of(&graph.layers[layer].states[state].tree).contains(&index);
        let is_on = |zone: &Zone| zone.states.is_empty() || zone.states.iter().any(plays_clip);
        let played = as_played(asset, graph, index).map_err(|error| source.locate(spot.offset, error))?;
        let windows = hit_windows(&asset.rig, &played, &graph.zones, is_on, &opponent);
        if windows.is_empty() {
            let help = "move the opponent nearer, or give the state that plays the clip a zone that strikes";
            warnings.push(source.fault(spot, format!("{name:?} hits nothing on an opponent there"), help));
        }
        let clip = &mut asset.clips[index];
        for mut event in windows.iter().flat_map(|window| window.events(&graph.zones, &graph.zones)) {
            event.time += clip.start - played.start;
            clip.events.push(event);
        }
    }
    Ok(())
}

/// A clip as the first state that plays it shows it: through its layer's mask, with the other layers as they start.
/// A punch that is masked to the arms loses the turn of the hips, and lands elsewhere.
fn as_played(asset: &Asset, graph: &Graph, clip: usize) -> Result<Clip> {
    let mut layers = graph.layers.clone();
    let found = layers.iter_mut().find_map(|layer| {
        let state = layer.states.iter().position(|state| clips_of(&state.tree).contains(&clip))?;
        Some((layer, state))
    });
    let Some((layer, state)) = found else { return Ok(asset.clips[clip].clone()) };
    layer.states.swap(0, state);
    layer.weight = Value::Fixed(1.0);
    if clips_of(&layer.states[0].tree) != [clip] {
        layer.states[0].tree = Tree::Clip(clip);
    }
    layers.iter_mut().for_each(|layer| layer.transitions.clear());
    let character =
        Character::new(asset.rig.clone(), asset.clips.clone(), Graph::new(graph.parameters.clone(), layers))?;
    bake(&character, &Timeline::new(asset.clips[clip].duration), BAKE_RATE)
}

fn clips_of(tree: &Tree) -> Vec<usize> {
    let mut clips = Vec::new();
    tree.walk(&mut |node| clips.extend(node.clips()));
    clips
}

/// The placement of an opponent who stands at `spot` and faces the origin; at the origin itself, who faces -Z.
pub fn facing_origin(spot: DVec3) -> DAffine3 {
    let front = DVec3::new(-spot.x, 0.0, -spot.z).try_normalize().unwrap_or(DVec3::NEG_Z);
    DAffine3::from_cols(DVec3::Y.cross(front), DVec3::Y, front, spot)
}
