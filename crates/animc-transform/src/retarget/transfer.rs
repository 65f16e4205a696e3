//! Makes one clip of the target from one of the source, by each method.

use animc_core::{Clip, Result};
use animc_mixer::edit::retarget_pairs;
use glam::DVec3;

use super::contacts::Contacts;
use super::detached;
use super::figure::Figure;
use super::ground::ground;
use super::humanoid::LEGS;
use super::measure::{Measured, measure};
use super::pairing::Pairing;
use super::posing::{Frame, Poser};
use super::sampling::{Pose, bake, moments};
use super::similarity::{coincide, leader, same_hierarchy};
use super::stance::Stance;

/// The curves themselves, turned to the target's axes. An event moves up to the nearest node that has a partner.
fn copy(source: &Figure, target: &Figure, pairing: &Pairing, clip: &Clip) -> Clip {
    let mut partners = vec![None; source.len()];
    for (to, from) in pairing.nodes.iter().enumerate() {
        from.iter().for_each(|&from| partners[from] = Some(to));
    }
    let mut clip = clip.clone();
    for event in &mut clip.events {
        event.locator = event.locator.and_then(|node| source.rig.lineage(node).find(|&link| partners[link].is_some()));
    }
    retarget_pairs(&mut clip, source.rig, target.rig, &partners, Some(pairing.placement.scale));
    clip
}

/// Each paired node turns in the world as its partner does, and slides as it does, to scale.
pub(super) fn by_pairs(source: &Figure, target: &Figure, pairing: &Pairing, clip: &Clip) -> Result<Clip> {
    let (nodes, scale) = (&pairing.nodes, pairing.placement.scale);
    let mut made = copy(source, target, pairing, clip);
    if same_hierarchy(source, target, nodes) {
        detached::carry(target, nodes, &mut made)?;
        return Ok(made);
    }
    let keeps_path = pairing.as_humanoids || coincide(source, target, nodes, scale);
    let follow = |from: Pose| {
        let away = |node: usize, carrier: Option<usize>| {
            let rest = source.position(node);
            from.positions[node] - carrier.map_or(rest, |carrier| from.carry(source, carrier, rest))
        };
        let mut pose = Pose::rest(target);
        for node in 0..target.len() {
            if let Some(parent) = target.parent(node) {
                pose.rotations[node] = pose.rotations[parent];
                pose.positions[node] = pose.carry(target, parent, target.position(node));
            }
            let Some(partner) = nodes[node] else { continue };
            let above = leader(target, nodes, node).and_then(|above| nodes[above]);
            // The bend of a bone that the target lacks would take a limb out of its socket.
            let slide = match above {
                Some(above) if !keeps_path && source.is_under(partner, above) => {
                    source.path(Some(above), partner).into_iter().map(|link| away(link, source.parent(link))).sum()
                }
                _ => away(partner, above),
            };
            pose.rotations[node] = from.rotations[partner];
            pose.positions[node] += slide * scale;
        }
        pose
    };
    let moments = moments(source, clip, source.len() + target.len())?;
    let times: Vec<f64> = moments.iter().map(|moment| moment.time).collect();
    let poses = moments.iter().map(|&moment| follow(Pose::of(source, clip, moment, false)));
    bake(target, &Vec::from_iter(nodes.iter().map(Option::is_some)), &times, poses, &mut made);
    detached::carry(target, nodes, &mut made)?;
    Ok(made)
}

/// The error of a clip that was made [`by_pairs`] between two humanoids. The source's own slide is not counted.
pub(super) fn error_of(stances: [&Stance; 2], clips: [&Clip; 2], scale: f64) -> Result<Measured> {
    let moments = moments(stances[0].figure, clips[0], stances[0].figure.len() + stances[1].figure.len())?;
    let times: Vec<f64> = moments.iter().map(|moment| moment.time).collect();
    let [wanted, played] = [0, 1].map(|side| {
        Vec::from_iter(moments.iter().map(|&moment| Pose::of(stances[side].figure, clips[side], moment, true)))
    });
    let contacts = Contacts::of(stances[0], &times, &wanted);
    let own = measure([stances[0]; 2], [&wanted; 2], &times, &[], &contacts).error.slide;
    let mut measured = measure(stances, [&wanted, &played], &times, &[], &contacts);
    measured.error.slide = (measured.error.slide - own * scale).max(0.0);
    Ok(measured)
}

/// The target acts out the source's poses, on the floor. `in_place` takes out the travel.
pub(super) fn as_humanoid(poser: &Poser, pairing: &Pairing, clip: &Clip, in_place: bool) -> Result<(Clip, Measured)> {
    let (source, target) = (poser.source, poser.target);
    let moments = moments(source.figure, clip, source.figure.len() + target.figure.len())?;
    let times: Vec<f64> = moments.iter().map(|moment| moment.time).collect();
    let across = target.world * source.world.inverse();
    let poses =
        Vec::from_iter(moments.iter().map(|&moment| Pose::of(source.figure, clip, moment, true).rotated(across)));
    let contacts = Contacts::of(source, &times, &poses);

    let stands = [source, target].iter().all(|stance| LEGS.iter().all(|&leg| stance.body.limbs[leg].is_some()));
    let (rest, start) = (across * source.centre, source.centre_in(&poses[0]));
    // A capture starts wherever its actor stood.
    let is_adrift =
        contacts.is_captured || source.body.up != DVec3::Y || (start - rest).with_y(0.0).length() > source.leg_length;
    let mut origin = if stands && is_adrift { start } else { rest };
    let mut home = if target.body.up == DVec3::Y { target.centre } else { DVec3::ZERO };
    if stands {
        origin.y = contacts.floor;
        home.y = 0.0;
    } else {
        // Without legs there is no floor, and the body keeps its own height.
        home = target.centre;
    }
    let mut frames = Vec::new();
    let tilts = contacts.foot_tilts(source, &poses);
    for mut pose in poses.iter().cloned() {
        for &(node, tilt) in &tilts {
            pose.rotations[node] *= tilt;
        }
        frames.push(Frame { centre: home + (source.centre_in(&pose) - origin) * poser.scale, ..poser.frame(&pose) });
    }
    if stands {
        ground(poser, &contacts, &times, &mut frames);
    }
    let travel = Vec::from_iter(frames.iter().map(|frame| (frame.centre - home).with_y(0.0) * f64::from(in_place)));
    for (frame, travel) in frames.iter_mut().zip(&travel) {
        frame.centre -= *travel;
    }

    let mut made = copy(source.figure, target.figure, pairing, clip);
    for (&node, tracks) in &mut made.tracks {
        (tracks.translation, tracks.rotation) = (None, None);
        tracks.scale.take_if(|_| target.neutrals[node].is_some());
    }
    bake(target.figure, &poser.keyed(&frames[0]), &times, frames.iter().map(|frame| poser.place(frame)), &mut made);
    drop(frames);
    let played = Vec::from_iter(moments.iter().map(|&moment| Pose::of(target.figure, &made, moment, true)));
    let error = measure([source, target], [&poses, &played], &times, &travel, &contacts);
    Ok((made, error))
}
