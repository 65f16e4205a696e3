//! The bones of a humanoid that are no part of its frame: fingers, tails, capes and props. Each turns against the part
//! that it hangs on as its partner does.

use glam::{DQuat, DVec3};

use super::figure::Figure;
use super::humanoid::{ARMS, Limb};
use super::labels::Anatomy;
use super::sampling::Pose;
use super::stance::Stance;

pub(super) struct Follower {
    pub source: usize,
    pub target: usize,
    /// The parts that the two hang on.
    holders: [Option<usize>; 2],
    /// Whether it also takes its partner's translation.
    slides: bool,
}

/// `by_name` has the namesake of each of the target's nodes, and `mapped` the pairs that the user gave.
pub(super) fn followers(stances: [&Stance; 2], by_name: &[Option<usize>], mapped: &[Option<usize>]) -> Vec<Follower> {
    // A node that holds a part moves with the body, or is a twist bone, which would bend its limb.
    let is_frame = stances.map(|stance| {
        let mut is_frame = vec![false; stance.figure.len()];
        for (_, part) in stance.body.parts() {
            stance.figure.rig.lineage(part).for_each(|link| is_frame[link] = true);
        }
        is_frame
    });
    let mut pairs: Vec<Option<(usize, bool)>> = vec![None; by_name.len()];
    for arm in ARMS {
        if let (Some(from), Some(to)) = (&stances[0].body.limbs[arm], &stances[1].body.limbs[arm]) {
            for (source, target) in pair_fingers([fingers(stances[0], from), fingers(stances[1], to)]) {
                pairs[target] = Some((source, false));
            }
        }
    }
    let is_part = stances[1].body.mask(by_name.len());
    let mut followers = Vec::new();
    for target in (0..by_name.len()).filter(|&target| !is_part[target]) {
        let namesake = by_name[target].filter(|&source| !is_frame[0][source] && !is_frame[1][target]);
        let named = |source: Option<usize>| source.map(|source| (source, true));
        let Some((source, slides)) = named(mapped[target]).or(pairs[target]).or(named(namesake)) else { continue };
        let holders = [(stances[0], source), (stances[1], target)].map(|(stance, node)| {
            stance.figure.rig.lineage(node).skip(1).find(|&link| stance.neutrals[link].is_some())
        });
        followers.push(Follower { source, target, holders, slides });
    }
    followers
}

impl Follower {
    pub fn follow(
        &self,
        stances: [&Stance; 2],
        poses: [&Pose; 2],
        scale: f64,
        rotations: &mut [Option<DQuat>],
        offsets: &mut Vec<(usize, DVec3)>,
    ) {
        let neutrals =
            [0, 1].map(|side| self.holders[side].map_or(stances[side].heading, |node| stances[side].neutral(node)));
        let held = [0, 1].map(|side| {
            self.holders[side].map_or(stances[1].world, |node| stances[side].orientation(poses[side], node))
        });
        let across = held[1] * held[0].inverse();
        rotations[self.target] = Some(across * poses[0].rotations[self.source] * neutrals[0] * neutrals[1].inverse());
        let figure = stances[0].figure;
        if let Some(parent) = figure.parent(self.source).filter(|_| self.slides) {
            let own = poses[0].positions[self.source] - poses[0].carry(figure, parent, figure.position(self.source));
            offsets.push((self.target, across * own * scale));
        }
    }
}

/// A finger's number, if its names give one, and its bones that bend.
type Finger = (Option<u8>, Vec<usize>);

/// From the thumb's side of the hand.
fn fingers(stance: &Stance, arm: &Limb) -> Vec<Finger> {
    let figure = stance.figure;
    let next = |node: usize| {
        let is_finger = move |&child: &usize| figure.is_joint[child] && !figure.is_grip(child) && figure.deforms[node];
        figure.children[node].iter().copied().filter(is_finger)
    };
    let mut hand = arm.end.unwrap_or(arm.last());
    while let [only] = next(hand).collect::<Vec<_>>()[..]
        && next(only).count() > 1
    {
        hand = only;
    }
    let chains = next(hand).map(|first| std::iter::successors(Some(first), |&node| next(node).next()).collect());
    let mut chains: Vec<Vec<usize>> = chains.collect();
    let forward = stance.neutral(arm.end.unwrap_or(arm.last())) * DVec3::Z;
    let ahead = |chain: &[usize]| figure.position(chain[chain.len() / 2]).dot(forward);
    chains.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
    chains.into_iter().map(|chain| finger(figure, chain)).filter(|finger| !finger.1.is_empty()).collect()
}

fn finger(figure: &Figure, mut chain: Vec<usize>) -> Finger {
    let number = chain.iter().find_map(|&node| match figure.labels[node].anatomy {
        Anatomy::Finger(number) => Some(number),
        _ => None,
    });
    chain.retain(|&node| {
        !figure.labels[node].has_any("palm base end")
            && (number == Some(0) || !figure.labels[node].has_any("metacarpal"))
    });
    // Of four bones, either the first lies in the palm or the last only marks the tip.
    if chain.len() > 3 && (figure.is_drawn[chain[3]] || figure.moves[chain[3]]) {
        chain.remove(0);
    }
    chain.truncate(3);
    (number, chain)
}

/// By their names, or else in their order if both hands have as many. Each bone takes the one that ends where it does.
fn pair_fingers([from, to]: [Vec<Finger>; 2]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (index, (number, bones)) in to.iter().enumerate() {
        let namesake = from.iter().find(|finger| number.is_some() && finger.0 == *number);
        let in_order = from
            .get(index)
            .filter(|finger| from.len() == to.len() && to.len() > 2 && (finger.0.is_none() || number.is_none()));
        let Some((_, source)) = namesake.or(in_order) else { continue };
        for (place, &bone) in bones.iter().enumerate() {
            pairs.push((source[((place + 1) * source.len()).div_ceil(bones.len()) - 1], bone));
        }
    }
    pairs
}
