//! Plays every combination of states, however hard the real transitions make it to reach.

use std::collections::BTreeSet;

use animc_core::{Clip, Result};
use animc_mixer::{Character, Comparison, Condition, Graph, Parameter, Timeline, Transition};

use super::{MAX_HOLD, RATE, Rng, Scenario, parameter_of, weights_in};

/// Beyond this many, each state is still played, but with states of the other layers drawn by lot.
const MAX_COMBINATIONS: usize = 1024;
/// Of the parameters that weigh one combination.
const MAX_SETTINGS: usize = 12;
/// A longer sweep takes longer steps.
const MAX_TICKS: f64 = 12_000.0;

/// `values` holds those to try, for each parameter.
pub(super) fn state_sweep(character: &Character<Clip>, values: &[Vec<f64>]) -> Result<Scenario> {
    let (graph, mut rng) = (character.graph(), Rng::new());
    let counts: Vec<usize> = graph.layers.iter().map(|layer| layer.states.len()).collect();
    let mut timelines = Vec::new();
    for states in picks(&counts, MAX_COMBINATIONS, &mut rng) {
        let (mut read, mut lengths) = (BTreeSet::new(), Vec::new());
        for (layer, &state) in graph.layers.iter().zip(&states) {
            let mut length = 0.0f64;
            weights_in(layer, state, |weight, _| read.extend(parameter_of(weight)));
            layer.states[state].tree.walk(&mut |node| {
                length = node.clips().map(|clip| character.clips()[clip].duration).fold(length, f64::max);
            });
            lengths.push(length.min(MAX_HOLD));
        }
        let counts: Vec<usize> = read.iter().map(|&parameter| values[parameter].len()).collect();
        for setting in picks(&counts, MAX_SETTINGS, &mut rng) {
            let mut timeline = Timeline::new(0.0);
            read.iter().zip(setting).for_each(|(&parameter, pick)| timeline.set(parameter, values[parameter][pick]));
            // The layers start one after another, so that their clips meet at varying moments.
            for (layer, &state) in states.iter().enumerate() {
                timeline.wait(if layer == 0 { 0.0 } else { rng.below(4) as f64 / RATE });
                timeline.set(graph.parameters.len() + layer, state as f64);
            }
            timeline.wait(lengths.iter().copied().fold(0.0, f64::max));
            timelines.push(timeline);
        }
    }
    let rate = RATE.min(MAX_TICKS / timelines.iter().map(Timeline::duration).sum::<f64>());
    Ok(Scenario {
        character: Character::new(character.rig().clone(), character.clips().to_vec(), with_direct_cuts(graph))?,
        timelines: timelines.into_iter().map(|timeline| (timeline, rate)).collect(),
    })
}

/// The graph with one more parameter for each layer, which names the state to cut to.
fn with_direct_cuts(graph: &Graph) -> Graph {
    let mut cued = Graph::new(graph.parameters.clone(), graph.layers.clone());
    for layer in &mut cued.layers {
        let cue = cued.parameters.len();
        let cut = |to| Transition::new(vec![0], to, Condition::compare(cue, Comparison::Equal, to as f64), 0.0);
        layer.transitions = (1..layer.states.len()).map(cut).collect();
        cued.parameters.push(Parameter::new("cue", 0.0, layer.states.len() as f64));
    }
    cued
}

/// Every way to pick one number below each of `counts`, or else `most` ways in which each number occurs.
fn picks(counts: &[usize], most: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    let all = counts.iter().fold(1usize, |all, &count| all.saturating_mul(count));
    let widest = counts.iter().copied().max().unwrap_or(1);
    let pick = |way: usize| {
        let mut rest = way;
        let digit = |&count: &usize| {
            let (digit, higher) = (rest % count, rest / count);
            rest = higher;
            match all <= most {
                true => digit,
                false if way < widest => way % count,
                false => rng.below(count),
            }
        };
        counts.iter().map(digit).collect()
    };
    (0..all.min(most)).map(pick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_are_all_there_are_or_else_leave_no_state_out() {
        let all: BTreeSet<_> = picks(&[3, 1, 4], 12, &mut Rng::new()).into_iter().collect();
        assert_eq!(all.len(), 12);
        let some = picks(&[9, 7, 8], 10, &mut Rng::new());
        let seen = |layer: usize| some.iter().map(|pick| pick[layer]).collect::<BTreeSet<_>>().len();
        assert_eq!((some.len(), [0, 1, 2].map(seen)), (10, [9, 7, 8]));
    }
}
