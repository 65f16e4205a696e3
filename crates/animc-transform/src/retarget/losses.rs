//! What a pairing loses. A limb without a partner, or all the motion, is an error; anything less is a warning.

use animc_core::{Diagnostic, Result, Role};
use animc_files::warning_listing;

use super::figure::Figure;
use super::humanoid::{Humanoid, LIMB_NAMES, Slot};
use super::pairing::Pairing;
use super::{Method, TargetKind};

/// A branch that has a mirror image, and is this long beside the whole rig, is a limb.
const LIMB_SIZE: f64 = 0.2;
/// So is one of this length that is named or shaped like a limb, as the arms of a tyrannosaur are.
const SHORT_LIMB_SIZE: f64 = 0.05;
const HELP: &str =
    "pair them with --map NODE=BONE, or leave one out with --map NODE=; `animc inspect --rig` shows the pairs";

pub(super) fn check(source: &Figure, target: &Figure, pairing: &Pairing, kind: TargetKind) -> Result<Vec<Diagnostic>> {
    let refuse =
        |listing: Option<Diagnostic>| listing.map_or(Ok(()), |error| Err(error.with_code("retarget").with_cure(HELP)));
    let is_followed = followed(source, pairing);
    let is_lost = |node: usize| {
        let is_control =
            source.rig.nodes[node].role == Role::Control || source.labels[node].is_control && !source.is_drawn[node];
        let is_visible = (source.deforms[node] || !source.is_joint[node]) && !is_control;
        source.moves[node] && is_visible && !is_followed[node] && !pairing.is_dropped[node]
    };
    let what = match pairing.bodies {
        [Some(_), None] => "the rig holds no humanoid, and these limbs have no partner in it",
        _ => "these limbs have no partner in the rig",
    };
    refuse(warning_listing(lost_limbs(source, pairing, is_lost), what))?;
    if pairing.nodes.iter().all(Option::is_none) {
        let bones = (0..target.len()).map(|node| target.rig.label(node));
        refuse(
            warning_listing(bones, "no node pairs with any bone of the rig")
                .or(Some(Diagnostic::new("the rig has no bones"))),
        )?;
    }
    let is_part_of_body = |node: usize| pairing.bodies[0].as_ref().is_some_and(|body| body.slot_of(node).is_some());
    let lost: Vec<usize> = (0..source.len()).filter(|&node| is_lost(node)).collect();

    let mut warnings = Vec::new();
    if let Some(body) = &pairing.bodies[1] {
        let idle = body.limbs.iter().flatten().filter(|limb| pairing.nodes[limb.upper].is_none());
        let idle =
            warning_listing(idle.map(|limb| target.rig.label(limb.upper)), "these limbs of the rig have no partner");
        // A source with only some limbs means it. One whose bones are left over was not understood.
        let left_over = lost.iter().filter(|&&node| source.is_joint[node] && !is_part_of_body(node)).count();
        if body.is_complete() && left_over > 3 && !pairing.is_dropped.contains(&true) {
            refuse(idle.clone())?;
        }
        warnings.extend(idle.filter(|_| pairing.method == Method::Humanoid || kind == TargetKind::Emote));
    }

    let switches = |&node: &usize| {
        let tracks = source.clips.iter().filter_map(|clip| clip.tracks.get(&node));
        tracks.into_iter().any(|tracks| tracks.visibility.is_some() || !tracks.scalars.is_empty())
    };
    if !(0..source.len()).any(|node| is_followed[node] && (source.moves[node] || switches(&node))) {
        let moving = (0..source.len()).filter(|&node| source.moves[node]).map(|node| source.rig.label(node));
        refuse(warning_listing(moving, "nothing would move, since the rig has none of the bones that the clips move"))?;
        let error = Diagnostic::new("nothing would move, since nothing is animated").with_code("retarget");
        return Err(error.with_cure("export it with its animations"));
    }

    // Fingers and toes that the rig has no bones for are no surprise.
    let ends = pairing.bodies[0]
        .iter()
        .flat_map(|body| body.limbs.iter().flatten())
        .filter_map(|limb| limb.end.or(limb.lower));
    let ends: Vec<usize> = ends.filter(|_| pairing.method == Method::Humanoid).collect();
    let lost = lost.into_iter().filter(|&node| !ends.iter().any(|&end| source.is_under(node, end)));
    warnings.extend(warning_listing(
        lost.map(|node| source.rig.label(node)),
        "these nodes pair with no bone, so their motion is left out",
    ));
    if matches!(kind, TargetKind::Geometry { .. }) && pairing.method != Method::Humanoid {
        let resting = (0..target.len()).filter(|&node| pairing.nodes[node].is_none() && target.is_joint[node]);
        warnings.extend(warning_listing(
            resting.map(|node| target.rig.label(node)),
            "these bones pair with no node, so they get no keys",
        ));
    }
    let help = "pair a node with --map NODE=BONE, or leave it out with --map NODE=";
    Ok(warnings.into_iter().map(|warning| warning.with_cure(help)).collect())
}

/// For each node of the source, whether its motion reaches the target.
fn followed(source: &Figure, pairing: &Pairing) -> Vec<bool> {
    let mut used: Vec<usize> = pairing.nodes.iter().flatten().copied().collect();
    if let ([Some(from), Some(to)], Method::Humanoid) = (&pairing.bodies, pairing.method) {
        used.extend(from.spine.iter().chain(&from.base));
        for (limb, _) in from.limbs.iter().zip(&to.limbs).filter(|(_, partner)| partner.is_some()) {
            used.extend(limb.iter().flat_map(|limb| [Some(limb.last()), limb.end]).flatten());
        }
    }
    let mut is_followed = vec![false; source.len()];
    for link in used.into_iter().flat_map(|node| source.rig.lineage(node)) {
        is_followed[link] = true;
    }
    is_followed
}

fn lost_limbs(source: &Figure, pairing: &Pairing, is_lost: impl Fn(usize) -> bool) -> Vec<String> {
    let branch = |node: usize| source.descendants(node, 64).into_iter().chain([node]);
    if let Some(body) = pairing.bodies[0].as_ref().filter(|body| pairing.as_humanoids || Humanoid::is_complete(body)) {
        let uppers = (0..4).filter_map(|limb| Some((limb, body.get(Slot::Upper(limb))?)));
        let lost = uppers.filter(|&(_, upper)| !pairing.nodes.contains(&Some(upper)) && branch(upper).any(&is_lost));
        return lost.map(|(limb, upper)| format!("{} ({})", source.rig.label(upper), LIMB_NAMES[limb])).collect();
    }
    let size = source.size();
    let reach_of = |node: usize| {
        let points = branch(node).flat_map(|node| source.surface[node].iter().copied().chain([source.position(node)]));
        points.map(|point| point.distance(source.position(node))).fold(0.0, f64::max)
    };
    let is_limb = |&node: &usize| {
        let (start, reach) = (source.position(node), reach_of(node));
        let mirrors = |&other: &usize| {
            let place = source.position(other);
            let is_opposite = (0.25..4.0).contains(&(-place.x / start.x)) && (place.x - start.x).abs() > 0.01 * size;
            is_opposite
                && place.distance(start.with_x(-start.x)) < 0.25 * reach
                && (0.7..1.0 / 0.7).contains(&(reach_of(other) / reach))
        };
        let siblings = source.parent(node).map_or(&[][..], |parent| &source.children[parent]);
        let joints: Vec<usize> = branch(node).filter(|&link| source.is_joint[link]).collect();
        let is_named = joints.iter().any(|&link| source.labels[link].has_any("arm leg wing"));
        let hangs = joints.len() > 2 && joints.iter().any(|&link| start.y - source.position(link).y > 0.5 * reach);
        let is_on_head = source.rig.lineage(node).any(|link| source.labels[link].has_any("head ear"));
        let shortest = if is_named || hangs && !is_on_head { SHORT_LIMB_SIZE } else { LIMB_SIZE };
        reach > shortest * size && siblings.iter().any(mirrors)
    };
    let starts_loss =
        |&node: &usize| source.is_joint[node] && is_lost(node) && !source.parent(node).is_some_and(&is_lost);
    (0..source.len()).filter(starts_loss).filter(is_limb).map(|node| source.rig.label(node)).collect()
}
