//! Cuts clips into the animations whose weighted sum is the mixer's pose.
//!
//! Bedrock only adds, and gives a whole animation one weight. So each bone's blend is written as a sum of clips, in
//! which a layer takes from those below what it adds itself, and the bones of a clip that weigh alike form a piece.

use animc_mixer::{Mask, Reference, Tree};

use super::expr::Expr;
use super::program::{Machine, Program, State};

/// A clip in a state: the places of its layer, its state, its leaf and its voice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot {
    pub layer: usize,
    pub state: usize,
    pub leaf: usize,
    pub voice: usize,
}

pub(super) struct Piece {
    pub slot: Slot,
    /// What is subtracted from it, where it is additive.
    pub reference: Option<Reference>,
    pub nodes: Vec<usize>,
    pub weight: Expr,
}

/// The weight of each leaf of a tree on one node, with its reference, and the weight of the layers below.
struct Sum {
    leaves: Vec<(Expr, Option<Reference>)>,
    below: Expr,
}

/// The pieces of a rig of `nodes` nodes, and for each node the weight that they leave to the rest pose.
pub(super) fn pieces(program: &Program, nodes: usize) -> (Vec<Piece>, Vec<Expr>) {
    let mut pieces: Vec<Piece> = Vec::new();
    // What the layers above let through, for each node.
    let mut through = vec![Expr::ONE; nodes];
    for (layer, machine) in program.machines.iter().enumerate().rev() {
        // For each node, how much each state shows of the layers below.
        let mut belows = vec![Vec::new(); nodes];
        let strength = |node| program.weight(machine.layer.weight) * masked(machine.layer.mask.as_ref(), node);
        for (index, state) in machine.states.iter().enumerate() {
            let first = pieces.len();
            for (node, belows) in belows.iter_mut().enumerate() {
                let sum = Sum::new(program, state.tree, node);
                belows.push(sum.below);
                for (slot, weight, reference) in voices(state, (layer, index), &sum.leaves) {
                    let weight = machine.share(index) * weight * strength(node) * through[node].clone();
                    if weight == Expr::ZERO {
                        continue;
                    }
                    match pieces[first..].iter_mut().find(|piece| piece.slot == slot && piece.weight == weight) {
                        Some(piece) => piece.nodes.push(node),
                        None => pieces.push(Piece { slot, reference, nodes: vec![node], weight }),
                    }
                }
            }
        }
        for (node, belows) in belows.into_iter().enumerate() {
            through[node] = through[node].clone() * (covered(machine, belows) * strength(node)).complement();
        }
    }
    pieces.sort_by_key(|piece| (piece.slot.layer, piece.slot.state, piece.slot.leaf, piece.slot.voice));
    (pieces, through)
}

/// How much a layer hides of those below. The shares of its states sum to 1, so the shorter of two sums tells.
fn covered(machine: &Machine, belows: Vec<Expr>) -> Expr {
    let count = |value: Expr| belows.iter().filter(|below| **below == value).count();
    let sums_what_shows = count(Expr::ZERO) > count(Expr::ONE);
    let sum = belows.into_iter().enumerate().fold(Expr::ZERO, |sum, (state, below)| {
        sum + machine.share(state) * if sums_what_shows { below } else { below.complement() }
    });
    if sums_what_shows { sum.complement() } else { sum }
}

fn voices<'a>(
    state: &'a State,
    (layer, index): (usize, usize),
    weights: &'a [(Expr, Option<Reference>)],
) -> impl Iterator<Item = (Slot, Expr, Option<Reference>)> + 'a {
    state.leaves.iter().zip(weights).enumerate().flat_map(move |(leaf, (own, (weight, reference)))| {
        own.voices.iter().enumerate().map(move |(voice, own)| {
            (Slot { layer, state: index, leaf, voice }, weight.clone() * own.weight.clone(), *reference)
        })
    })
}

fn masked(mask: Option<&Mask>, node: usize) -> Expr {
    Expr::Number(mask.map_or(1.0, |mask| mask.weights()[node]))
}

impl Sum {
    fn new(program: &Program, tree: &Tree, node: usize) -> Self {
        let mut sum = Self { leaves: Vec::new(), below: Expr::ZERO };
        sum.gather(program, tree, node, Expr::ONE, None);
        sum
    }

    fn gather(&mut self, program: &Program, tree: &Tree, node: usize, outer: Expr, against: Option<Reference>) {
        match tree {
            Tree::Below => self.below = self.below.clone() + outer,
            Tree::Clip(_) | Tree::ByParameter { .. } => self.leaves.push((outer, against)),
            Tree::Blend { from, to, weight, mask } => {
                let weight = program.weight(*weight) * masked(mask.as_ref(), node);
                self.gather(program, from, node, outer.clone() * weight.clone().complement(), against);
                self.gather(program, to, node, outer * weight, against);
            }
            Tree::Add { base, motion, reference, weight, mask } => {
                let weight = program.weight(*weight) * masked(mask.as_ref(), node);
                self.gather(program, base, node, outer.clone(), against);
                self.gather(program, motion, node, outer * weight, Some(*reference));
            }
        }
    }
}

/// For each clip of each state, an expression that is 1 while its events are heard.
pub(super) fn listeners(program: &Program) -> Vec<(Slot, Expr)> {
    fn hear(program: &Program, tree: &Tree, heard: Expr, leaves: &mut Vec<(Expr, Option<Reference>)>) {
        match tree {
            Tree::Below => {}
            Tree::Clip(_) | Tree::ByParameter { .. } => leaves.push((heard, None)),
            Tree::Blend { from, to, weight, mask: None } => {
                let second = program.weight(*weight).outweighs();
                hear(program, from, heard.clone() * second.clone().complement(), leaves);
                hear(program, to, heard * second, leaves);
            }
            Tree::Blend { from: first, to: second, weight, .. }
            | Tree::Add { base: first, motion: second, weight, .. } => {
                hear(program, first, heard.clone(), leaves);
                hear(program, second, heard * program.weight(*weight).shows(), leaves);
            }
        }
    }

    let mut listeners = Vec::new();
    for (layer, machine) in program.machines.iter().enumerate() {
        for (index, state) in machine.states.iter().enumerate().take(machine.layer.states.len()) {
            let mut leaves = Vec::new();
            hear(program, state.tree, program.weight(machine.layer.weight).shows(), &mut leaves);
            listeners.extend(voices(state, (layer, index), &leaves).map(|(slot, ..)| {
                (slot, leaves[slot.leaf].0.clone() * state.leaves[slot.leaf].voices[slot.voice].leads.clone())
            }));
        }
    }
    listeners.retain(|(_, heard)| *heard != Expr::ZERO);
    listeners
}
