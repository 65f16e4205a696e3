//! Zones, and the hit windows that follow from them.

use animc_core::{Asset, Diagnostic, Result, Rig};
use animc_mixer::{Body, Character, Graph, Player, Zone, ZoneKind, hit_windows};
use glam::{DAffine3, DVec3};

use super::bone;
use super::layers::named;
use crate::config::{self, Name, NameOr, Source};

pub(super) fn zones(entity: &config::Entity, rig: &Rig, source: &Source) -> Result<Vec<Zone>> {
    let rest = rig.rest_world();
    let states: Vec<(String, (usize, usize))> = (entity.layers.iter().enumerate())
        .flat_map(|(layer, (name, written))| {
            written
                .states
                .names()
                .enumerate()
                .map(move |(state, own)| (format!("{}.{own}", name.value), (layer, state)))
        })
        .collect();
    let state = |name: &Name| Ok(states[source.find("state", name, states.iter().map(|state| &state.0[..]))?].1);
    let zones = entity.zones.iter().map(|(name, written)| {
        let mut zone = shape(name, written, rig, &rest, source)?;
        zone.damage = written.damage.unwrap_or(1.0);
        zone.states = written.states.iter().map(state).collect::<Result<_>>()?;
        Ok(zone)
    });
    zones.collect()
}

fn shape(name: &Name, written: &config::Zone, rig: &Rig, rest: &[DAffine3], source: &Source) -> Result<Zone> {
    source.check_name("a zone", name)?;
    let (Some(carrier), Some(radius)) = (&written.bone, written.radius) else {
        let cure = "write it like { bone = \"head\", radius = \"25cm\" }";
        return Err(source.fault(name, format!("the zone {name:?} needs a bone and a radius"), cure));
    };
    let node = bone(rig, carrier, source)?;
    let axes = rest[node].matrix3;
    if axes.determinant() == 0.0 {
        return Err(source.fault(carrier, format!("{carrier:?} rests at a scale of 0"), "put the zone on its parent"));
    }
    let start = DVec3::from_array(written.offset);
    let end = match written.to.as_ref().map(|to| (to, &to.value)) {
        None => start,
        Some((_, NameOr::Other(offset))) => DVec3::from_array(*offset),
        Some((to, NameOr::Name(other))) => {
            rest[bone(rig, &named(to, other), source)?].translation - rest[node].translation
        }
    };
    let kind = if written.strikes { ZoneKind::Striker } else { ZoneKind::Target };
    let radius = radius.0.metres() / animc_core::measure::axis_lengths(&rest[node]).max_element();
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
        Player::new(&twin).place(&facing_origin(DVec3::from_array(spot.value)), &mut opponent);

        let plays_clip = |&(layer, state): &(usize, usize)| {
            let mut found = false;
            graph.layers[layer].states[state].tree.walk(&mut |node| found |= node.clips().any(|clip| clip == index));
            found
        };
        let is_on = |zone: &Zone| zone.states.is_empty() || zone.states.iter().any(plays_clip);
        let windows = hit_windows(&asset.rig, &asset.clips[index], &graph.zones, is_on, &opponent);
        if windows.is_empty() {
            let cure = "move the opponent nearer, or give the state that plays the clip a zone that strikes";
            warnings.push(source.fault(spot, format!("{name:?} hits nothing on an opponent there"), cure));
        }
        asset.clips[index].events.extend(windows.iter().flat_map(|window| window.events(&graph.zones, &graph.zones)));
    }
    Ok(())
}

/// The placement of an opponent who stands at `spot` and faces the origin; at the origin itself, who faces -Z.
pub fn facing_origin(spot: DVec3) -> DAffine3 {
    let front = DVec3::new(-spot.x, 0.0, -spot.z).try_normalize().unwrap_or(DVec3::NEG_Z);
    DAffine3::from_cols(DVec3::Y.cross(front), DVec3::Y, front, spot)
}
