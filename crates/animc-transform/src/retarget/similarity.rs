//! Whether two rigs are so alike that curves can be copied from one to the other, and at which scale.

use glam::DVec3;

use super::TargetKind;
use super::figure::Figure;
use super::humanoid::{Humanoid, Limb, Slot};
use super::surface::bounds;

/// Limbs are parallel within so many radians.
const SAME_DIRECTION: f64 = 0.1;
/// A ratio of sizes that is so near to 1 is 1.
const SAME_SIZE: f64 = 0.03;

/// What lays the source over the target: a scale about the origin, and then an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    pub scale: f64,
    pub offset: DVec3,
}

impl Placement {
    pub const NONE: Self = Self { scale: 1.0, offset: DVec3::ZERO };
}

fn snapped(ratio: f64) -> f64 {
    if ratio.is_normal() && (ratio - 1.0).abs() > SAME_SIZE { ratio } else { 1.0 }
}

fn pairs(nodes: &[Option<usize>]) -> impl DoubleEndedIterator<Item = [usize; 2]> + Clone + '_ {
    nodes.iter().enumerate().filter_map(|(target, source)| Some([(*source)?, target]))
}

/// The nearest paired node above one of the target.
pub(super) fn leader(target: &Figure, nodes: &[Option<usize>], node: usize) -> Option<usize> {
    target.rig.lineage(node).skip(1).find(|&above| nodes[above].is_some())
}

/// The placement under which two humanoids have the same joints and the same stance, if there is one. Joints
/// may be `near` times the length of a limb apart.
pub(super) fn same_stance(
    [source, target]: [&Figure; 2],
    [from, to]: [&Humanoid; 2],
    nodes: &[Option<usize>],
    kind: TargetKind,
    near: f64,
) -> Option<Placement> {
    let mut places: Vec<[DVec3; 2]> = Vec::new();
    for (_, node) in from.parts() {
        let slot = from.slot_of(node);
        let is_optional =
            matches!(slot, Some(Slot::Base | Slot::Extra(_))) || slot == Some(Slot::Head) && to.head.is_none();
        // An emote keeps the source's path, so where its one-piece trunk turns does not matter.
        let is_free = kind == TargetKind::Emote && from.spine == [node];
        match pairs(nodes).rfind(|pair| pair[0] == node) {
            _ if is_optional || is_free => {}
            Some([_, partner]) => places.push([source.position(node), target.position(partner)]),
            None if source.moves[node] && source.deforms[node] => return None,
            None => {}
        }
    }
    let mut longest = 0.0f64;
    for (own, other) in from.limbs.iter().zip(&to.limbs) {
        let Some(own) = own else { continue };
        let other = other.as_ref().filter(|other| nodes[other.upper] == Some(own.upper))?;
        let lines = [own.tip - source.position(own.upper), other.tip - target.position(other.upper)];
        let is_guess = |figure: &Figure, limb: &Limb| limb.lower.is_none() && figure.surface[limb.upper].is_empty();
        let same_axes = source.axes[own.upper].abs_diff_eq(target.axes[other.upper], 1e-3);
        let is_unknown = same_axes && (is_guess(source, own) || is_guess(target, other));
        // The places of its joints say all about a limb that has them.
        let is_jointed = own.lower.is_some() && other.lower.is_some_and(|lower| nodes[lower] == own.lower);
        let needs_hinge = kind == TargetKind::Emote && own.lower.is_some();
        if needs_hinge || !is_unknown && !is_jointed && lines[0].angle_between(lines[1]) > SAME_DIRECTION {
            return None;
        }
        longest = longest.max(lines[1].length());
    }

    let means = [0, 1].map(|side| places.iter().map(|place| place[side]).sum::<DVec3>() / places.len() as f64);
    let spreads = [0, 1].map(|side| places.iter().map(|place| place[side].distance_squared(means[side])).sum::<f64>());
    let scale = snapped((spreads[1] / spreads[0]).sqrt());
    let fits = |offset: &DVec3| places.iter().all(|[a, b]| (*a * scale + *offset).distance(*b) <= near * longest);
    let offset = [DVec3::ZERO, means[1] - means[0] * scale].into_iter().find(fits)?;
    Some(Placement { scale, offset })
}

/// The target's size over the source's: by the legs if they have any, else the median of their bones' ratios.
pub(super) fn growth(source: &Figure, target: &Figure, nodes: &[Option<usize>]) -> f64 {
    let mut ratios = Vec::new();
    let mut legs = [0.0; 2];
    for [from, to] in pairs(nodes).filter(|&[from, _]| source.is_joint[from]) {
        let above = leader(target, nodes, to);
        let origins = [
            above.and_then(|above| nodes[above]).map(|node| source.position(node)),
            above.map(|node| target.position(node)),
        ];
        let lengths = [
            source.position(from) - origins[0].unwrap_or_default(),
            target.position(to) - origins[1].unwrap_or_default(),
        ];
        ratios.extend(Some(lengths[1].length() / lengths[0].length()).filter(|ratio| ratio.is_normal()));
        let is_branch = above.is_some_and(|above| is_leg(target, above));
        if !is_branch && is_leg(source, from) && is_leg(target, to) {
            legs = [legs[0] + source.position(from).y, legs[1] + target.position(to).y];
        }
    }
    ratios.sort_by(f64::total_cmp);
    let middle =
        [ratios.len().saturating_sub(1) / 2, ratios.len() / 2].map(|index| ratios.get(index).copied().unwrap_or(1.0));
    let median = if (middle[0] - 1.0).abs() < (middle[1] - 1.0).abs() { middle[0] } else { middle[1] };
    snapped(if legs[0] > 0.0 { legs[1] / legs[0] } else { median })
}

/// Whether a branch starts off the middle and reaches down to the floor.
fn is_leg(figure: &Figure, node: usize) -> bool {
    let start = figure.position(node);
    let branch = figure.descendants(node, 32).into_iter().chain([node]);
    let points = branch.flat_map(|node| figure.surface[node].iter().copied().chain([figure.position(node)]));
    start.x.abs() > 0.04 * start.y && bounds(points).is_some_and(|[low, _]| low.y.abs() < 0.3 * start.y)
}

/// Whether all paired nodes rest at the same places.
pub(super) fn coincide(source: &Figure, target: &Figure, nodes: &[Option<usize>], scale: f64) -> bool {
    let near = 0.01 * target.size();
    pairs(nodes).all(|[from, to]| (source.position(from) * scale).distance(target.position(to)) <= near)
}

/// Whether each paired node hangs on the partner of what its partner hangs on, with nothing that moves between.
pub(super) fn same_hierarchy(source: &Figure, target: &Figure, nodes: &[Option<usize>]) -> bool {
    let mut is_taken = vec![false; source.len()];
    pairs(nodes).all(|[from, to]| {
        let above = leader(target, nodes, to).and_then(|above| nodes[above]);
        let mut between = source.rig.lineage(from).skip(1).take_while(|&link| Some(link) != above);
        let is_first = !std::mem::replace(&mut is_taken[from], true);
        is_first && above.is_none_or(|above| source.is_under(from, above)) && between.all(|link| !source.moves[link])
    })
}
