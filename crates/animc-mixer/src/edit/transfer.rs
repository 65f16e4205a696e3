//! Hands the motion of each node to another: its twin on the other side, or its partner in another rig.
//!
//! What carries over is the change from the rest pose as seen in the world, so bones may have any axes and rigs any
//! unit. Every map here is linear, which keeps splines exact.

use animc_core::glam::{DAffine3, DMat3, DQuat, DVec3};
use animc_core::{Clip, Rig, Tracks};

use crate::bone_names::{Bone, match_by_name};

const SIDES: [(&str, &str); 4] = [("left", "right"), ("Left", "Right"), ("LEFT", "RIGHT"), ("lft", "rgt")];

/// For each node, the one whose name differs only in its side (`arm.L` and `arm.R`, `l_leg`, `LeftHand`, `footL`), or
/// the node itself.
pub fn mirror_pairs(rig: &Rig) -> Vec<usize> {
    let twin = |name: &str| other_sides(name).find_map(|other| rig.find(&other));
    rig.nodes.iter().enumerate().map(|(index, node)| twin(&node.name).unwrap_or(index)).collect()
}

fn other_sides(name: &str) -> impl Iterator<Item = String> + '_ {
    let words = SIDES.into_iter().flat_map(|(left, right)| [(left, right), (right, left)]);
    let words = words.filter(|(side, _)| name.contains(side)).map(|(side, other)| name.replace(side, other));
    let letters = name.char_indices().rev().filter_map(|(at, letter)| {
        let other = [('l', 'r'), ('r', 'l'), ('L', 'R'), ('R', 'L')].into_iter().find(|pair| pair.0 == letter)?.1;
        let (before, after) = (name[..at].chars().next_back(), name[at + 1..].chars().next());
        // The letter is a word of its own: between separators, or where the case changes.
        let opens =
            before.is_none_or(|before| !before.is_alphabetic() || (before.is_lowercase() && letter.is_uppercase()));
        let closes = after.is_none_or(|after| !after.is_lowercase());
        (opens && closes).then(|| format!("{}{other}{}", &name[..at], &name[at + 1..]))
    });
    words.chain(letters)
}

/// Swaps left and right, across the plane X = 0. `pairs` gives each node's twin, as [`mirror_pairs`] does.
///
/// # Panics
/// If `pairs` does not hold a node of the rig for each node of the rig.
pub fn mirror(clip: &mut Clip, rig: &Rig, pairs: &[usize]) {
    let rest = RestPose::new(rig);
    transfer(clip, &rest, &rest, |node| Some(pairs[node]), DVec3::new(-1.0, 1.0, 1.0));
}

/// Makes a clip of the rig `from` one of the rig `to`, pairing nodes by name, or failing that by name without case,
/// separators and a prefix such as `mixamorig:`, wherever its side stands (`arm.R` is `rightArm`). The rigs should
/// rest in the same stance. Translations scale with the rigs' sizes. Gives the animated nodes of `from` that have no
/// partner, whose motion is lost.
pub fn retarget(clip: &mut Clip, from: &Rig, to: &Rig) -> Vec<usize> {
    let mut partners = vec![None; to.nodes.len()];
    match_by_name(&Bone::all_of(from, &[]), &Bone::all_of(to, &[]), &mut partners);
    let pairs: Vec<_> = (0..from.nodes.len()).map(|node| partners.iter().position(|&it| it == Some(node))).collect();
    retarget_pairs(clip, from, to, &pairs, None)
}

/// Like [`retarget`], with each node of `from` given its node of `to`, if it has one. Translations are
/// multiplied by `growth`, or else by the ratio of the rigs' sizes.
///
/// # Panics
/// If `pairs` is shorter than `from`, or names a node that `to` does not have.
pub fn retarget_pairs(
    clip: &mut Clip,
    from: &Rig,
    to: &Rig,
    pairs: &[Option<usize>],
    growth: Option<f64>,
) -> Vec<usize> {
    let (source, target) = (RestPose::new(from), RestPose::new(to));
    let source_size = source.size((0..pairs.len()).filter(|&node| pairs[node].is_some()));
    let target_size = target.size(pairs.iter().flatten().copied());
    let growth =
        growth.unwrap_or(if source_size > 1e-9 && target_size > 1e-9 { target_size / source_size } else { 1.0 });
    let lost = clip.tracks.keys().copied().filter(|&node| pairs[node].is_none()).collect();
    transfer(clip, &source, &target, |node| pairs[node], DVec3::splat(growth));
    lost
}

struct RestPose<'a> {
    rig: &'a Rig,
    world: Vec<DAffine3>,
    rotations: Vec<DQuat>,
}

impl<'a> RestPose<'a> {
    fn new(rig: &'a Rig) -> Self {
        let mut rotations: Vec<DQuat> = Vec::with_capacity(rig.nodes.len());
        for node in &rig.nodes {
            rotations.push(node.parent.map_or(DQuat::IDENTITY, |parent| rotations[parent]) * node.rest.rotation);
        }
        Self { rig, world: rig.rest_world(), rotations }
    }

    fn parent(&self, node: usize) -> (DMat3, DQuat) {
        let parent = self.rig.nodes[node].parent;
        parent.map_or((DMat3::IDENTITY, DQuat::IDENTITY), |parent| (self.world[parent].matrix3, self.rotations[parent]))
    }

    /// The diagonal of the box around these nodes.
    fn size(&self, nodes: impl Iterator<Item = usize>) -> f64 {
        let points = nodes.map(|node| (self.world[node].translation, self.world[node].translation));
        points.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map_or(0.0, |(low, high)| low.distance(high))
    }
}

/// `stretch` scales the world's axes on the way; a negative X reflects.
fn transfer(clip: &mut Clip, from: &RestPose, to: &RestPose, pair: impl Fn(usize) -> Option<usize>, stretch: DVec3) {
    let tracks = std::mem::take(&mut clip.tracks).into_iter().filter_map(|(node, mut tracks)| {
        let target = pair(node)?;
        transfer_tracks(&mut tracks, (from, node), (to, target), stretch);
        Some((target, tracks))
    });
    clip.tracks = tracks.collect();
    clip.events.iter_mut().for_each(|event| event.locator = event.locator.and_then(&pair));
}

fn transfer_tracks(
    tracks: &mut Tracks,
    (from, node): (&RestPose, usize),
    (to, target): (&RestPose, usize),
    stretch: DVec3,
) {
    let (old_rest, new_rest) = (from.rig.nodes[node].rest, to.rig.nodes[target].rest);
    let ((old_frame, old_parent), (new_frame, new_parent)) = (from.parent(node), to.parent(target));
    // On rotations, a reflection of X acts as a half turn about X does.
    let flip = if stretch.x < 0.0 { DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0) } else { DQuat::IDENTITY };
    let parents = new_parent.conjugate() * flip.conjugate() * old_parent;
    let axes = from.rotations[node].conjugate() * flip * to.rotations[target];

    if let Some(curve) = &mut tracks.rotation {
        curve.map_linear(|rotation| parents * rotation * axes);
    }
    if let Some(curve) = &mut tracks.translation {
        let into_parent = if new_frame.determinant() == 0.0 { DMat3::ZERO } else { new_frame.inverse() };
        curve.values.iter_mut().for_each(|value| *value -= old_rest.translation);
        curve.map_linear(|offset| into_parent * (old_frame * offset * stretch));
        curve.values.iter_mut().for_each(|value| *value += new_rest.translation);
    }
    if let Some(curve) = &mut tracks.scale {
        let nearest_old_axis = DVec3::AXES.map(|axis| (axes * axis).abs().max_position());
        let per_rest = old_rest.scale.map(|rest| if rest == 0.0 { 1.0 } else { rest.recip() });
        let new_size = DVec3::select(new_rest.scale.cmpeq(DVec3::ZERO), DVec3::ONE, new_rest.scale);
        curve.map_linear(|scale| DVec3::from_array(nearest_old_axis.map(|axis| (scale * per_rest)[axis])) * new_size);
    }
}

#[cfg(test)]
mod tests {
    use animc_core::Node;

    use super::*;

    #[test]
    fn sides_are_found_in_every_usual_spelling() {
        let twins = [
            ["arm.L", "arm.R"],
            ["l_leg", "r_leg"],
            ["x:LeftHand", "x:RightHand"],
            ["footL", "footR"],
            ["toe_l.001", "toe_r.001"],
            ["LFemur", "RFemur"],
        ];
        let alone = ["tail", "tair", "lower", "rower", "left_only"];
        let rig = Rig::new(twins.into_iter().flatten().chain(alone).map(|name| Node::new(name, None)).collect());
        let expected: Vec<usize> = (0..rig.nodes.len()).map(|node| if node < 12 { node ^ 1 } else { node }).collect();
        assert_eq!(mirror_pairs(&rig), expected);
    }
}
