//! Linearises the layers: expands their blend trees into a weighted sum of clips, since Bedrock only adds.
//!
//! From the top layer down, each node's weight for a clip is the product of its state's share, the weights on its path
//! through the tree, the layer's mask and what the layers above let through. An animation has one weight, so the nodes
//! of a clip whose weights are the same expression form one *term* of the sum.

use animc_mixer::{Mask, Reference, Tree};

use super::expr::Expr;
use super::program::{Machine, Program, State};

/// A clip in a state: the places of its layer, its state, its leaf and its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot {
    pub layer: usize,
    pub state: usize,
    pub leaf: usize,
    pub input: usize,
}

pub(super) struct Term {
    pub slot: Slot,
    /// What is subtracted from it, where it is additive.
    pub reference: Option<Reference>,
    pub nodes: Vec<usize>,
    pub weight: Expr,
}

/// The weight of each leaf of a tree on one node, with its reference, and the weight of the layers below.
struct LeafWeights {
    leaves: Vec<(Expr, Option<Reference>)>,
    below: Expr,
}

/// The terms of a rig of `nodes` nodes, and for each node the weight that they leave to the rest pose.
pub(super) fn terms(program: &Program, nodes: usize) -> (Vec<Term>, Vec<Expr>) {
    let mut terms: Vec<Term> = Vec::new();
    // What the layers above let through, for each node.
    let mut through = vec![Expr::ONE; nodes];
    for (layer, machine) in program.machines.iter().enumerate().rev() {
        // For each node, how much each state shows of the layers below.
        let mut belows = vec![Vec::new(); nodes];
        let strength = |node| program.weight(machine.layer.weight) * masked(machine.layer.mask.as_ref(), node);
        for (index, state) in machine.states.iter().enumerate() {
            let first = terms.len();
            for (node, belows) in belows.iter_mut().enumerate() {
                let sum = LeafWeights::new(program, state.tree, node);
                belows.push(sum.below);
                for (slot, weight, reference) in slots(state, (layer, index), &sum.leaves) {
                    let weight = machine.share(index) * weight * strength(node) * through[node].clone();
                    if weight == Expr::ZERO {
                        continue;
                    }
                    match terms[first..].iter_mut().find(|term| term.slot == slot && term.weight == weight) {
                        Some(term) => term.nodes.push(node),
                        None => terms.push(Term { slot, reference, nodes: vec![node], weight }),
                    }
                }
            }
        }
        for (node, belows) in belows.into_iter().enumerate() {
            through[node] = through[node].clone() * (covered(machine, belows) * strength(node)).complement();
        }
    }
    terms.sort_by_key(|term| (term.slot.layer, term.slot.state, term.slot.leaf, term.slot.input));
    (terms, through)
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

fn slots<'a>(
    state: &'a State,
    (layer, index): (usize, usize),
    weights: &'a [(Expr, Option<Reference>)],
) -> impl Iterator<Item = (Slot, Expr, Option<Reference>)> + 'a {
    state.leaves.iter().zip(weights).enumerate().flat_map(move |(leaf, (own, (weight, reference)))| {
        own.inputs.iter().enumerate().map(move |(input, own)| {
            (Slot { layer, state: index, leaf, input }, weight.clone() * own.weight.clone(), *reference)
        })
    })
}

fn masked(mask: Option<&Mask>, node: usize) -> Expr {
    Expr::Number(mask.map_or(1.0, |mask| mask.weights()[node]))
}

impl LeafWeights {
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

/// For each clip of each state, an expression that is 1 while its events fire.
pub(super) fn event_gates(program: &Program) -> Vec<(Slot, Expr)> {
    fn gather(program: &Program, tree: &Tree, fires: Expr, leaves: &mut Vec<(Expr, Option<Reference>)>) {
        match tree {
            Tree::Below => {}
            Tree::Clip(_) | Tree::ByParameter { .. } => leaves.push((fires, None)),
            Tree::Blend { from, to, weight, mask: None } => {
                let second = program.weight(*weight).outweighs();
                gather(program, from, fires.clone() * second.clone().complement(), leaves);
                gather(program, to, fires * second, leaves);
            }
            Tree::Blend { from: first, to: second, weight, .. }
            | Tree::Add { base: first, motion: second, weight, .. } => {
                gather(program, first, fires.clone(), leaves);
                gather(program, second, fires * program.weight(*weight).shows(), leaves);
            }
        }
    }

    let mut gates = Vec::new();
    for (layer, machine) in program.machines.iter().enumerate() {
        for (index, state) in machine.states.iter().enumerate().take(machine.layer.states.len()) {
            let mut leaves = Vec::new();
            gather(program, state.tree, program.weight(machine.layer.weight).shows(), &mut leaves);
            gates.extend(slots(state, (layer, index), &leaves).map(|(slot, ..)| {
                (slot, leaves[slot.leaf].0.clone() * state.leaves[slot.leaf].inputs[slot.input].is_dominant.clone())
            }));
        }
    }
    gates.retain(|(_, fires)| *fires != Expr::ZERO);
    gates
}
