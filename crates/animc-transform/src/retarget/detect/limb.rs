//! Reads the nodes below one joint as an arm or a leg, and scores how well they fit.
//!
//! Every choice of an elbow and a wrist below the joint is tried. A long limb of two like segments scores best. Joints
//! that a segment passes over cost much, unless they divide it evenly, as twist bones do. Names add or take away.

use glam::DVec3;

use crate::retarget::figure::Figure;
use crate::retarget::humanoid::Limb;
use crate::retarget::labels::Anatomy;
use crate::retarget::surface::bounds;

/// The nodes below a joint that are looked at. A hand with all its fingers has about 25.
const NEARBY: usize = 64;
/// The most levels from one joint of a limb to the next.
const MAX_LEVELS: usize = 5;
/// The score of a limb grows by this times the logarithm of its length.
pub(super) const LENGTH_WEIGHT: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::retarget) enum Kind {
    Arm,
    Leg,
}

#[derive(Clone, Debug)]
pub(in crate::retarget) struct Candidate {
    pub limb: Limb,
    pub length: f64,
    pub score: f64,
}

/// The best limb that starts at `upper`. Unless `insist`, a lone bone with no surface needs a limb's name.
pub(in crate::retarget) fn limb_at(figure: &Figure, upper: usize, kind: Kind, insist: bool) -> Option<Candidate> {
    let below = figure.descendants(upper, NEARBY);
    let mut best = jointed(figure, upper, &below, kind).or_else(|| rigid(figure, upper, &below, kind, insist))?;
    best.score += evidence(figure, upper) + upper_name(figure, upper, kind);
    Some(best)
}

pub(super) fn upper_name(figure: &Figure, node: usize, kind: Kind) -> f64 {
    match (kind, figure.labels[node].anatomy) {
        (Kind::Arm, Anatomy::Arm) | (Kind::Leg, Anatomy::Thigh) => 1.0,
        (Kind::Leg, Anatomy::Leg) => 0.7,
        (Kind::Arm, Anatomy::Shoulder) | (_, Anatomy::Unknown) => 0.0,
        _ => -1.0,
    }
}

/// What speaks for a node being part of the body, rather than a control or a copy.
pub(super) fn evidence(figure: &Figure, node: usize) -> f64 {
    let is_control = figure.labels[node].is_control && !figure.is_drawn[node];
    0.5 * f64::from(figure.is_drawn[node]) + 0.1 * f64::from(figure.moves[node])
        - f64::from(is_control)
        - f64::from(!figure.deforms[node])
}

fn jointed(figure: &Figure, upper: usize, below: &[usize], kind: Kind) -> Option<Candidate> {
    let start = figure.position(upper);
    let joints = below.iter().filter(|&&node| figure.is_joint[node] && !figure.is_grip(node));
    let reach = joints.map(|&node| figure.position(node).distance(start)).fold(0.0, f64::max);
    let mut best: Option<Candidate> = None;
    for &lower in below.iter().filter(|&&node| figure.is_joint[node]) {
        let middle = figure.position(lower);
        let first = middle.distance(start);
        let name = match (kind, figure.labels[lower].anatomy) {
            (Kind::Arm, Anatomy::Forearm) | (Kind::Leg, Anatomy::Shin) => 0.5,
            (Kind::Leg, Anatomy::Leg) => 0.3,
            (_, Anatomy::Hand | Anatomy::Foot | Anatomy::Toe | Anatomy::Grip) => continue,
            (_, Anatomy::Unknown) => 0.0,
            _ => -0.3,
        };
        if figure.depths[lower] > figure.depths[upper] + MAX_LEVELS || first <= 0.1 * reach {
            continue;
        }
        let common = name + 0.5 * evidence(figure, lower) - skip_cost(figure, upper, lower);
        for (end, tip, worth) in wrists(figure, upper, lower, below, kind) {
            let second = tip.distance(middle);
            let length = first + second;
            if !(0.4..2.5).contains(&(second / first)) || length < 0.45 * reach {
                continue;
            }
            let imbalance = (libm::log(second / first).abs() - 0.25).max(0.0);
            let bend = ((middle - start).angle_between(tip - middle) - 0.8).max(0.0);
            let overhang = (reach / length - 1.6).max(0.0);
            let score = LENGTH_WEIGHT * libm::log(length) + common + worth - 0.5 * imbalance - 0.2 * bend - overhang;
            if best.as_ref().is_none_or(|best| score > best.score) {
                let limb = Limb { lower: Some(lower), end, ..Limb::rigid(upper, tip) };
                best = Some(Candidate { limb, length, score });
            }
        }
    }
    best
}

/// The places at which the segment `lower` may end: the hand there, the place, and what it adds to the score.
fn wrists(
    figure: &Figure,
    upper: usize,
    lower: usize,
    below: &[usize],
    kind: Kind,
) -> Vec<(Option<usize>, DVec3, f64)> {
    let middle = figure.position(lower);
    let first = middle - figure.position(upper);
    let mut found = Vec::new();
    let mut has_far_joint = false;
    for &node in below {
        let is_near = figure.depths[node] <= figure.depths[lower] + MAX_LEVELS;
        if node == lower || !is_near || figure.is_grip(node) || !figure.is_under(node, lower) {
            continue;
        }
        let place = figure.position(node);
        let is_far = place.distance(middle) > 0.4 * first.length();
        // Any other object is a mesh, whose origin says nothing.
        if !is_far || !figure.is_joint[node] && figure.is_drawn[node] {
            continue;
        }
        has_far_joint |= figure.is_joint[node];
        let siblings = figure.parent(node).map_or(&[][..], |parent| &figure.children[parent]);
        let is_beside =
            |&&other: &&usize| figure.is_joint[other] && figure.position(other).distance(place) < 0.01 * first.length();
        let name = match (kind, figure.labels[node].anatomy) {
            (Kind::Arm, Anatomy::Hand) | (Kind::Leg, Anatomy::Foot) => 0.4,
            (_, Anatomy::Finger(_) | Anatomy::Toe) => -0.3,
            _ => 0.0,
        };
        // Several bones from one point are the palm of a hand that has no bone.
        let is_end = figure.is_joint[node] && (name > 0.0 || siblings.iter().filter(is_beside).count() == 1);
        let fingers = figure.children[node].iter().filter(|&&child| figure.is_joint[child]).count();
        let worth = name + 0.25 * f64::from(kind == Kind::Arm && fingers > 2) - skip_cost(figure, lower, node);
        found.push((is_end.then_some(node), place, worth));
    }
    if has_far_joint {
        return found;
    }
    let direction = leaf_direction(figure, upper, lower);
    let along = figure.surface[lower].iter().map(|&point| (point - middle).dot(direction));
    match along.clone().reduce(f64::max).zip(along.reduce(f64::min)) {
        // A box around its own origin is the upper segment's mesh.
        Some((far, near)) if -near < 0.7 * far => found.push((None, middle + direction * far, -0.2)),
        None if figure.surface[upper].is_empty() && skip_cost(figure, upper, lower) == 0.0 => {
            found.push((None, middle + direction * first.length(), -0.45));
        }
        _ => {}
    }
    found
}

/// A last bone points along the axis that its parent points along, if that one has such an axis; else at its
/// surface, if that is well off the straight line.
fn leaf_direction(figure: &Figure, upper: usize, lower: usize) -> DVec3 {
    let first = (figure.position(lower) - figure.position(upper)).normalize_or(DVec3::NEG_Y);
    let local = (figure.rest[upper].matrix3.inverse() * first).normalize_or_zero();
    let own = (figure.rest[lower].matrix3 * local).normalize_or(first);
    if local.abs().max_element() > 0.99 && own.dot(first) > -0.2 {
        return own;
    }
    let to_surface = figure.surface_centre(lower).and_then(|centre| (centre - figure.position(lower)).try_normalize());
    to_surface.filter(|direction| (0.0..0.94).contains(&direction.dot(first))).unwrap_or(first)
}

/// What it costs to take the nodes from `from` to `to` as one segment.
fn skip_cost(figure: &Figure, from: usize, to: usize) -> f64 {
    let start = figure.position(from);
    let line = figure.position(to) - start;
    let mut cost = 0.0;
    let mut between = Vec::new();
    for node in figure.path(Some(from), to).into_iter().filter(|&node| node != to && figure.is_joint[node]) {
        let offset = figure.position(node) - start;
        if offset.length().min(offset.distance(line)) < 0.02 * line.length() {
            cost += 0.02;
        } else {
            between.push(offset);
        }
    }
    for (index, offset) in between.iter().enumerate() {
        let even = line * (index + 1) as f64 / (between.len() + 1) as f64;
        cost += if offset.distance(even) < 0.012 * line.length() { 0.04 } else { 0.5 };
    }
    cost
}

fn rigid(figure: &Figure, upper: usize, below: &[usize], kind: Kind, insist: bool) -> Option<Candidate> {
    let start = figure.position(upper);
    let is_end = |&node: &usize| matches!(figure.labels[node].anatomy, Anatomy::Hand | Anatomy::Foot);
    let end = below.iter().copied().filter(|&node| figure.is_joint[node]).find(is_end);
    let mut points = figure.surface[upper].clone();
    if points.is_empty() {
        points.extend(below.iter().filter(|&&node| !figure.is_grip(node)).flat_map(|&node| &figure.surface[node]));
    }
    let is_named = insist || upper_name(figure, upper, kind) > 0.0;
    let tip = match (surface_tip(figure, upper, &points), end) {
        (Some(tip), _) => tip,
        (None, Some(end)) if figure.position(end) != start => figure.position(end),
        (None, _) if is_named => {
            // Blender's bones point along their Y; a bone with the world's axes is a Minecraft limb, which hangs.
            let axis = figure.rest[upper].matrix3.y_axis.normalize_or_zero();
            let length = if kind == Kind::Leg && start.y > 0.0 { start.y } else { 0.5 * figure.size() };
            start + if axis.y < 0.9 { axis } else { DVec3::NEG_Y } * length.max(1e-3)
        }
        (None, _) => return None,
    };
    let length = tip.distance(start);
    Some(Candidate {
        limb: Limb { end, ..Limb::rigid(upper, tip) },
        length,
        score: LENGTH_WEIGHT * libm::log(length) - 0.5,
    })
}

/// The far end of a rigid limb. A box that hangs beside its pivot, as the player's arm does, runs along the bone's axis.
fn surface_tip(figure: &Figure, node: usize, points: &[DVec3]) -> Option<DVec3> {
    let start = figure.position(node);
    let [low, high] = bounds(points.iter().copied())?;
    let offset = low.midpoint(high) - start;
    if offset.length() <= 0.12 * low.distance(high) {
        return None;
    }
    let mut direction = offset.normalize();
    for axis in DVec3::AXES.map(|axis| (figure.rest[node].matrix3 * axis).normalize_or_zero()) {
        if axis.dot(direction).abs() > 0.9 {
            direction = axis * axis.dot(direction).signum();
        }
    }
    Some(start + direction * points.iter().map(|&point| (point - start).dot(direction)).fold(0.0, f64::max))
}

/// Adds what hangs on a limb: a foot that is not its child, as in rigs whose feet are IK targets; toes; a held item.
pub(in crate::retarget) fn complete(figure: &Figure, limb: &mut Limb, kind: Kind) {
    if kind == Kind::Arm {
        limb.extra = figure.descendants(limb.upper, NEARBY).into_iter().find(|&node| figure.is_grip(node));
        return;
    }
    if let (Some(lower), None) = (limb.lower, limb.end) {
        let near = 0.4 * limb.tip.distance(figure.position(lower));
        let away = |node: usize| figure.position(node).distance(limb.tip);
        let is_foot = |&node: &usize| {
            let label = &figure.labels[node];
            let fits = figure.is_drawn[node] || label.anatomy == Anatomy::Foot && !label.is_control;
            fits && figure.is_joint[node]
                && away(node) < near
                && !figure.is_under(node, limb.upper)
                && !figure.is_under(limb.upper, node)
        };
        limb.end = (0..figure.len()).filter(is_foot).min_by(|&a, &b| away(a).total_cmp(&away(b)));
        limb.tip = limb.end.map_or(limb.tip, |foot| figure.position(foot));
    }
    let Some(foot) = limb.end else { return };
    let away = |node: usize| figure.position(node).distance(figure.position(foot));
    let toes = figure.children[foot].iter().copied().filter(|&node| figure.is_joint[node] && away(node) > 0.0);
    let worth = |node: usize| (figure.labels[node].anatomy == Anatomy::Toe, figure.is_drawn[node], away(node));
    limb.extra = toes.max_by(|&a, &b| worth(a).partial_cmp(&worth(b)).unwrap_or(std::cmp::Ordering::Equal));
}
