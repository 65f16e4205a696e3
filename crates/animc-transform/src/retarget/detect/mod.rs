//! Finds the humanoid in a rig, from its shape and its symmetry, with names as evidence.
//!
//! 1. Each joint is read as the start of an arm and of a leg, and gets a score ([`limb`]).
//! 2. Limbs that mirror each other form pairs. The best body is a pair that points down, with another pair above it.
//! 3. Toes, knees and names vote on which way it faces, which tells left from right.
//! 4. The head and the spine are found between the limbs ([`trunk`]).
//!
//! A rig with only some limbs is found by its names alone. Of several skeletons in a file, one that moves comes first.

pub(super) mod limb;
mod trunk;

use std::collections::BTreeMap;

use glam::DVec3;

use super::figure::Figure;
use super::humanoid::{Humanoid, Limb};
use super::labels::{LEFT, RIGHT};
use super::sampling::{Moment, Pose};
use limb::{Candidate, Kind, LENGTH_WEIGHT, limb_at};

/// How many of the best limbs, and of the best pairs, are combined.
const LIMBS_KEPT: usize = 120;
const PAIRS_KEPT: usize = 24;
const SKELETONS_TRIED: usize = 16;

/// Two limbs that mirror each other.
struct Pair<'a> {
    limbs: [&'a Candidate; 2],
    centre: DVec3,
    /// From the second's start to the first's.
    across: DVec3,
    length: f64,
    score: f64,
}

/// With `faces_z`, the rig is known to face +Z, as Minecraft's models do, whatever its names say.
pub(super) fn find(figure: &Figure, faces_z: bool) -> Option<Humanoid> {
    for joints in skeletons(figure).into_iter().take(SKELETONS_TRIED) {
        let [arms, legs] = [Kind::Arm, Kind::Leg].map(|kind| candidates(figure, &joints, kind));
        let upright =
            [DVec3::Y, DVec3::Z, DVec3::NEG_Z].into_iter().find_map(|up| by_shape(figure, &joints, &arms, &legs, up));
        let found = upright.map(|body| face_forward(figure, body, faces_z));
        if let Some(mut body) = found.or_else(|| by_names(figure, &arms, &legs)) {
            for (index, limb) in body.limbs.iter_mut().enumerate() {
                limb.iter_mut().for_each(|limb| limb::complete(figure, limb, kind_of(index)));
            }
            trunk::add_trunk(figure, &joints, &mut body);
            return Some(body);
        }
    }
    None
}

pub(super) fn kind_of(limb: usize) -> Kind {
    if limb < 2 { Kind::Arm } else { Kind::Leg }
}

/// Finds the trunk again, after the limbs were changed.
pub(super) fn refit_trunk(figure: &Figure, body: &mut Humanoid) {
    let Some(first) = body.limbs.iter().flatten().next().map(|limb| limb.upper) else { return };
    let joints = skeletons(figure).into_iter().find(|joints| joints.contains(&first)).unwrap_or_default();
    *body = Humanoid { limbs: body.limbs.clone(), up: body.up, ..Humanoid::default() };
    trunk::add_trunk(figure, &joints, body);
}

/// The joints, grouped by the object that holds them: first those that move, then those that are drawn.
fn skeletons(figure: &Figure) -> Vec<Vec<usize>> {
    let mut holders: Vec<Option<Option<usize>>> = Vec::new();
    let mut groups: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for node in 0..figure.len() {
        let inherited = figure.parent(node).and_then(|parent| holders[parent]);
        let is_bone = figure.is_joint[node] || figure.rig.nodes[node].role == animc_core::Role::Control;
        holders.push(inherited.or(is_bone.then_some(figure.parent(node))));
        if let Some(holder) = holders[node].filter(|_| figure.is_joint[node]) {
            groups.entry(holder).or_default().push(node);
        }
    }
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    groups.sort_by_cached_key(|joints| {
        let any = |flags: &[bool]| joints.iter().any(|&node| flags[node]);
        std::cmp::Reverse((any(&figure.moves), any(&figure.is_drawn), joints.len()))
    });
    groups
}

fn candidates(figure: &Figure, joints: &[usize], kind: Kind) -> Vec<Candidate> {
    // No character has so many joints, and a scene that does would take long.
    let joints = joints.iter().take(4096);
    let mut found: Vec<Candidate> = joints.filter_map(|&joint| limb_at(figure, joint, kind, false)).collect();
    found.retain(|candidate| candidate.score.is_finite());
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    found.truncate(LIMBS_KEPT);
    found
}

/// The shape of one bone proves too little to outweigh its name, and an animal's parts are never a humanoid's.
fn is_ruled_out(figure: &Figure, pair: &Pair, kind: Kind) -> bool {
    pair.limbs.iter().any(|Candidate { limb, .. }| {
        let is_animal = figure.labels[limb.upper].has_any("front back hind rear wing tail ear");
        limb::upper_name(figure, limb.upper, kind) < 0.0 && (limb.lower.is_none() || is_animal)
    })
}

/// How far two limbs are from being mirror images, if they can be at all.
fn asymmetry(figure: &Figure, [first, second]: [&Candidate; 2], up: DVec3) -> Option<f64> {
    let [a, b] = [first.limb.upper, second.limb.upper];
    let across = figure.position(a) - figure.position(b);
    let upper_share =
        |own: &Candidate| figure.position(own.limb.upper).distance(figure.position(own.limb.last())) / own.length;
    let unlike = libm::log(first.length / second.length).abs() + (upper_share(first) - upper_share(second)).abs();
    let tilt = across.dot(up).abs() / across.length();
    let levels = figure.depths[a].abs_diff(figure.depths[b]);
    let same_side = figure.labels[a].side.is_some() && figure.labels[a].side == figure.labels[b].side;
    let is_apart = across.length() > 0.02 * first.length && !figure.is_under(a, b) && !figure.is_under(b, a);
    (unlike < 0.25 && tilt < 0.4 && levels < 3 && is_apart && !same_side)
        .then_some(2.0 * unlike + tilt + 0.2 * levels as f64)
}

/// The limbs that are each other's likest, best first.
fn pairs<'a>(figure: &Figure, limbs: &[&'a Candidate], up: DVec3) -> Vec<Pair<'a>> {
    let mut found = Vec::new();
    let mut least = vec![f64::INFINITY; limbs.len()];
    for (a, b) in (0..limbs.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        if let Some(asymmetry) = asymmetry(figure, [limbs[a], limbs[b]], up) {
            found.push(([a, b], asymmetry));
            least[a] = least[a].min(asymmetry);
            least[b] = least[b].min(asymmetry);
        }
    }
    let mut pairs = Vec::new();
    for (both, asymmetry) in found.into_iter().filter(|&([a, b], own)| own < least[a].max(least[b]) + 0.1) {
        let [first, second] = both.map(|index| limbs[index]);
        let [a, b] = [first.limb.upper, second.limb.upper];
        let across = figure.position(a) - figure.position(b);
        let length = first.length.midpoint(second.length);
        let mut score = first.score.midpoint(second.score) - asymmetry;
        // A limb starts where its chain leaves the trunk: not below a joint that is as far out, nor at its copy.
        if let Some((above_a, above_b)) = figure.parent(a).zip(figure.parent(b))
            && figure.position(above_a).distance(figure.position(above_b)) > 0.7 * across.length()
        {
            let stub = figure.position(above_a).distance(figure.position(a)) / length;
            score -= if stub > 0.2 { 0.5 } else { 0.05 };
        }
        pairs.push(Pair {
            limbs: [first, second],
            centre: figure.position(a).midpoint(figure.position(b)),
            across,
            length,
            score,
        });
    }
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score));
    pairs
}

/// Both pairs are in the same order, which may be right before left.
fn by_shape(figure: &Figure, joints: &[usize], arms: &[Candidate], legs: &[Candidate], up: DVec3) -> Option<Humanoid> {
    // A rig that rests on its back must be plainly a humanoid, or any creature would be one from some side.
    let is_upright = up == DVec3::Y;
    let points_down = |leg: &&Candidate| {
        let line = (leg.limb.tip - figure.position(leg.limb.upper)).normalize_or_zero();
        let is_named = is_upright && limb::upper_name(figure, leg.limb.upper, Kind::Leg) == 1.0;
        -line.dot(up) > if is_upright { 0.6 } else { 0.92 } || is_named
    };
    let mut legs = pairs(figure, &Vec::from_iter(legs.iter().filter(points_down)), up);
    let mut arms = pairs(figure, &Vec::from_iter(arms), up);
    arms.retain(|arms| !is_ruled_out(figure, arms, Kind::Arm));
    legs.truncate(PAIRS_KEPT);
    let bottom = |pair: &Pair| pair.limbs[0].limb.tip.dot(up);
    let floor = legs.iter().map(bottom).reduce(f64::min)?;

    let points = joints.iter().flat_map(|&node| figure.surface[node].iter().copied().chain([figure.position(node)]));
    let top = points.map(|point| point.dot(up)).fold(f64::MIN, f64::max);
    let mut best: Option<(f64, &Pair, &Pair)> = None;
    for legs in legs.iter().filter(|legs| !is_ruled_out(figure, legs, Kind::Leg)) {
        let off_floor = ((bottom(legs) - floor) / legs.length - 0.35).clamp(0.0, 1.0);
        let fitting = arms.iter().filter_map(|arms| Some((arms, fit(figure, arms, legs, up, top)?)));
        for (arms, fit) in fitting.take(PAIRS_KEPT) {
            let score = legs.score + arms.score + fit - off_floor;
            if best.is_none_or(|best| score > best.0) {
                best = Some((score, arms, legs));
            }
        }
    }
    let (_, arms, own) = best?;
    let is_other_pair_of_legs = |other: &Pair| {
        let apart = (other.centre - own.centre).reject_from(up).reject_from(own.across).length();
        let stands = other.length > 0.6 * own.length && (bottom(other) - bottom(own)).abs() < 0.3 * own.length;
        let upper = other.limbs[0].limb.upper;
        let is_arm = arms.limbs.iter().any(|arm| figure.is_under(upper, arm.limb.upper));
        let is_same_body = figure
            .common_ancestor(&[upper, own.limbs[0].limb.upper])
            .is_some_and(|node| figure.parent(node).is_some() || figure.rig.nodes[node].role == animc_core::Role::Bone);
        stands && apart > 0.5 * own.length && !is_arm && is_same_body && limb::evidence(figure, upper) >= 0.0
    };
    if legs.iter().any(is_other_pair_of_legs) {
        return None;
    }
    let first_arm = usize::from(arms.across.dot(own.across) < 0.0);
    let limbs = [arms.limbs[first_arm], arms.limbs[1 - first_arm], own.limbs[0], own.limbs[1]];
    Some(Humanoid { limbs: limbs.map(|candidate| Some(candidate.limb.clone())), up, ..Humanoid::default() })
}

/// How well a pair of arms sits on a pair of legs, if it can at all. `top` is the height of the whole body.
fn fit(figure: &Figure, arms: &Pair, legs: &Pair, up: DVec3, top: f64) -> Option<f64> {
    let trunk = arms.centre - legs.centre;
    let upright = trunk.normalize_or_zero().dot(up);
    let parallel = arms.across.normalize().dot(legs.across.normalize()).abs();
    let off_centre = trunk.dot(arms.across).abs() / arms.across.length_squared();
    let is_apart = |arm: &&Candidate| {
        let apart = |a, b| !figure.is_under(a, b) && !figure.is_under(b, a);
        legs.limbs.iter().all(|leg| apart(arm.limb.upper, leg.limb.upper))
    };
    let fits = upright > if up == DVec3::Y { 0.75 } else { 0.94 }
        && parallel > 0.65
        && legs.across.length() < 1.5 * legs.length
        && off_centre < 0.5
        && (0.2..5.0).contains(&(trunk.length() / legs.length))
        && (0.3..4.0).contains(&(arms.length / legs.length))
        && arms.limbs.iter().all(is_apart);
    // Clavicles, wings and pigtails start closer to the middle than shoulders do. Wings are too long, and pigtails
    // have no head above them.
    let width = arms.across.length() / legs.across.length();
    let is_topmost = top - arms.centre.dot(up) < 0.1 * trunk.length();
    let doubt = 0.3 * f64::from(width < 0.85) - 0.2 * libm::log(width.clamp(0.5, 1.8)) + 0.4 * f64::from(is_topmost);
    // A joint that is further out than the hips is no clavicle, so the arm starts there or before.
    let above = arms.limbs.map(|arm| figure.position(figure.parent(arm.limb.upper).unwrap_or(arm.limb.upper)));
    let stub = above[0].distance(figure.position(arms.limbs[0].limb.upper));
    let starts_late = above[0].distance(above[1]) > 1.15 * legs.across.length() && stub > 0.15 * arms.length;
    let excess = libm::log(arms.length / legs.length.max(trunk.length())).max(0.0);
    let offset = (1.0 - upright) + (1.0 - parallel) + off_centre;
    fits.then_some(-doubt - 0.7 * f64::from(starts_late) - 1.5 * LENGTH_WEIGHT * excess - 2.0 * offset)
}

/// Swaps the sides if the evidence says that the first limbs are the right ones.
fn face_forward(figure: &Figure, mut body: Humanoid, faces_z: bool) -> Humanoid {
    let limbs: Vec<&Limb> = body.limbs.iter().flatten().collect();
    let across = figure.position(limbs[2].upper) - figure.position(limbs[3].upper);
    let forward = across.cross(body.up).normalize_or_zero();
    let usual = if body.up == DVec3::Y { DVec3::Z } else { DVec3::X.cross(body.up) };
    let mut votes = forward.dot(usual) * if faces_z { 10.0 } else { 1.0 };
    for (index, limb) in limbs.iter().enumerate() {
        votes += figure.labels[limb.upper].side.map_or(0.0, |side| if side == index % 2 { 0.65 } else { -0.65 });
    }
    for &leg in &limbs[2..] {
        let mut leg = leg.clone();
        limb::complete(figure, &mut leg, Kind::Leg);
        let length = leg.tip.distance(figure.position(leg.upper));
        let toe = leg.extra.map(|toe| figure.position(toe)).or(leg.end.and_then(|foot| figure.surface_centre(foot)));
        votes += toe.map_or(0.0, |toe| ((toe - leg.tip).dot(forward) / (0.06 * length)).clamp(-1.0, 1.0));
        votes += (knee_lead(figure, &leg, forward) / (0.03 * length)).clamp(-1.0, 1.0);
    }
    if votes < 0.0 {
        body.limbs.swap(0, 1);
        body.limbs.swap(2, 3);
    }
    body
}

/// How far the knee is ahead of the line from hip to ankle, on average over the rest pose and some poses of the clips.
fn knee_lead(figure: &Figure, leg: &Limb, forward: DVec3) -> f64 {
    let Some(knee) = leg.lower else { return 0.0 };
    let mut poses = vec![Pose::rest(figure)];
    for clip in figure.clips.iter().step_by(figure.clips.len().div_ceil(4).max(1)) {
        let times = (0..6).map(|step| clip.start + clip.duration * f64::from(step) / 6.0);
        poses.extend(times.map(|time| Pose::of(figure, clip, Moment::at(time), true)));
    }
    let lead = |pose: &Pose| {
        let hip = pose.positions[leg.upper];
        let ahead = (pose.positions[knee] - hip).reject_from(pose.carry(figure, knee, leg.tip) - hip);
        ahead.dot(pose.rotations[leg.upper] * forward)
    };
    poses.iter().map(lead).filter(|lead| lead.is_finite()).sum::<f64>() / poses.len() as f64
}

/// A body that lacks limbs. One that has all four and still does not stand is another creature.
fn by_names(figure: &Figure, arms: &[Candidate], legs: &[Candidate]) -> Option<Humanoid> {
    let named = |candidates: &[Candidate], kind: Kind, side: usize| {
        let is_named = |candidate: &&Candidate| {
            let upper = candidate.limb.upper;
            figure.labels[upper].side == Some(side) && limb::upper_name(figure, upper, kind) > 0.0
        };
        candidates.iter().find(is_named).map(|candidate| candidate.limb.clone())
    };
    let [left_arm, right_arm] = [LEFT, RIGHT].map(|side| named(arms, Kind::Arm, side));
    let [left_leg, right_leg] = [LEFT, RIGHT].map(|side| named(legs, Kind::Leg, side));
    let body = Humanoid { limbs: [left_arm, right_arm, left_leg, right_leg], up: DVec3::Y, ..Humanoid::default() };
    (body.limbs.iter().any(Option::is_some) && !body.is_complete()).then_some(body)
}
