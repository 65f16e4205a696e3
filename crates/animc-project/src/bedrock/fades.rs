//! Which states can be in a layer's cross-fade together. A controller's state lists only these.
//!
//! A forward data-flow analysis with a worklist: each transition that fades carries what shows in its source state on
//! to its target, until nothing changes. A state that is entered again becomes an earlier visit to itself.

use std::collections::BTreeSet;

use animc_core::{Clip, LoopMode};
use animc_mixer::{Condition, Layer, Tree};

/// One stay in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visit {
    Latest(usize),
    Earlier(usize),
}

/// For each state, the visits that may show while it is current, its own among them.
pub(super) fn showing(layer: &Layer, clips: &[Clip]) -> Vec<BTreeSet<Visit>> {
    let states = 0..layer.states.len();
    let outlasts_its_fade = |state: usize| {
        let fades = layer.transitions.iter().filter(|way| way.to == state).map(|way| way.fade);
        fades.fold(0.0, f64::max) <= 0.99 * soonest_end(&layer.states[state].tree, clips)
    };
    let mut showing: Vec<_> = states.clone().map(|state| BTreeSet::from([Visit::Latest(state)])).collect();
    let mut worklist: BTreeSet<usize> = states.collect();
    while let Some(from) = worklist.pop_first() {
        for way in layer.transitions.iter().filter(|way| way.fade > 0.0 && way.leaves(from)) {
            let is_alone = waits_for_end(&way.when) && outlasts_its_fade(from);
            let carried = if is_alone { BTreeSet::from([Visit::Latest(from)]) } else { showing[from].clone() };
            for visit in carried {
                // A state that plays no clip has no clock to reset.
                let is_reset = visit == Visit::Latest(way.to) && layer.states[way.to].tree != Tree::Below;
                if showing[way.to].insert(if is_reset { Visit::Earlier(way.to) } else { visit }) {
                    worklist.insert(way.to);
                }
            }
        }
    }
    showing
}

fn waits_for_end(condition: &Condition) -> bool {
    match condition {
        Condition::End => true,
        Condition::All(parts) => parts.iter().any(waits_for_end),
        _ => false,
    }
}

/// No visit to a state of this tree ends in fewer seconds.
fn soonest_end(tree: &Tree, clips: &[Clip]) -> f64 {
    let (mut one_shots, mut all) = (None, 0.0f64);
    tree.walk(&mut |node| {
        let Some(shortest) = node.clips().map(|clip| clips[clip].duration).reduce(f64::min) else { return };
        all = all.max(shortest);
        if !node.clips().any(|clip| clips[clip].looping == LoopMode::Loop && clips[clip].duration > 0.0) {
            one_shots = Some(shortest.max(one_shots.unwrap_or(0.0)));
        }
    });
    one_shots.unwrap_or(all)
}

#[cfg(test)]
mod tests {
    use animc_mixer::{Comparison, State, Transition};

    use super::Visit::{Earlier, Latest};
    use super::*;

    fn there_and_back(back: Condition, fade: f64) -> Vec<BTreeSet<Visit>> {
        let mut clip = Clip::default();
        clip.duration = 1.0;
        let mut layer = Layer::new("", vec![State::new("", Tree::Clip(0)); 2]);
        let there = Transition::new(vec![0], 1, Condition::compare(0, Comparison::Greater, 0.0), fade);
        layer.transitions = vec![there, Transition::new(vec![1], 0, back, fade)];
        showing(&layer, &[clip])
    }

    #[test]
    fn only_a_state_that_can_be_entered_while_it_shows_has_a_fading_copy() {
        let waiting = there_and_back(Condition::End, 0.2);
        assert_eq!(waiting, [[Latest(0), Latest(1)].into(), [Latest(0), Latest(1), Earlier(1)].into()]);
        assert!(there_and_back(Condition::End, 2.0)[0].contains(&Earlier(0)));
        assert!(there_and_back(Condition::All(Vec::new()), 0.2)[0].contains(&Earlier(0)));
        assert_eq!(there_and_back(Condition::End, 0.0), [[Latest(0)].into(), [Latest(1)].into()]);
    }
}
