//! Finds a timeline that takes a character through its transitions, by setting its parameters.
//!
//! It is a greedy search: of some settings of the parameters, it keeps the one that shows the most that is new.

use std::collections::BTreeSet;

use animc_core::Clip;
use animc_mixer::{Character, Player, Timeline};

use super::{MAX_HOLD, RATE, Rng, parameter_of, weights_in};

const MAX_TICKS: usize = 4000;
const TRIES: usize = 24;
/// After so many moves in a row that show nothing new, the search ends.
const PATIENCE: usize = 8;

/// The state of each layer, and then the values that weigh their trees.
type Situation = (Vec<usize>, Vec<u64>);

/// `values` holds those to try, for each parameter.
pub(super) fn transition_walk(character: &Character<Clip>, values: &[Vec<f64>]) -> Timeline {
    let graph = character.graph();
    let longest_clip = character.clips().iter().map(|clip| clip.duration).fold(0.0, f64::max);
    let longest_fade = graph.layers.iter().flat_map(|layer| &layer.transitions).map(|way| way.fade).fold(0.0, f64::max);
    let hold = ((longest_clip + longest_fade).min(MAX_HOLD) * RATE) as usize + 2;

    let mut search = Search { player: Player::new(character), seen: BTreeSet::new(), rng: Rng::new() };
    search.player.advance(0.0, |_| {});
    let (mut timeline, mut ticks, mut fruitless) = (Timeline::new(RATE.recip()), 0, 0);
    while ticks < MAX_TICKS && fruitless < PATIENCE {
        let settings: Vec<Vec<f64>> = (0..TRIES).map(|_| search.setting(values)).collect();
        let tried = settings.into_iter().map(|setting| (search.evaluate(&setting, hold), setting));
        let Some(((gain, last_new), setting)) = tried.max_by_key(|((gain, _), _)| *gain) else { break };
        fruitless = if gain == (0, 0) { fruitless + 1 } else { 0 };
        // A move that shows nothing may still lead somewhere, and is cut short to leave states half way too.
        let length = if fruitless > 0 { 1 + search.rng.below(hold) } else { last_new };
        let shown = run(&mut search.player, &setting, length);
        search.seen.extend(shown.into_iter().flatten());
        setting.iter().enumerate().for_each(|(parameter, &value)| timeline.set(parameter, value));
        timeline.wait(length as f64 / RATE);
        ticks += length;
    }
    timeline
}

struct Search {
    player: Player<Clip>,
    seen: BTreeSet<Situation>,
    rng: Rng,
}

impl Search {
    /// Leaves a varying share of the parameters at their defaults, as conditions on many of them mostly want.
    fn setting(&mut self, values: &[Vec<f64>]) -> Vec<f64> {
        let odds = 1 + self.rng.below(values.len().max(1));
        values
            .iter()
            .map(|values| values[if self.rng.below(odds) == 0 { self.rng.below(values.len()) } else { 0 }])
            .collect()
    }

    /// How many new combinations of states and how many new situations a setting shows, and in how many ticks.
    fn evaluate(&self, setting: &[f64], hold: usize) -> ((usize, usize), usize) {
        let shown = run(&mut self.player.clone(), setting, hold);
        let is_new = |situation: &&Situation| !self.seen.contains(*situation);
        let new: BTreeSet<&Situation> = shown.iter().flatten().filter(is_new).collect();
        let is_known = |states: &Vec<usize>| {
            self.seen.range((states.clone(), Vec::new())..).next().is_some_and(|seen| seen.0 == *states)
        };
        let last_new = shown.iter().rposition(|situation| situation.as_ref().filter(is_new).is_some());
        (
            (new.iter().filter(|situation| !is_known(&situation.0)).count(), new.len()),
            last_new.map_or(0, |tick| tick + 1),
        )
    }
}

/// The situation after each tick, unless a layer is fading.
fn run(player: &mut Player<Clip>, setting: &[f64], ticks: usize) -> Vec<Option<Situation>> {
    setting.iter().enumerate().for_each(|(parameter, &value)| player.set(parameter, value));
    let character = player.character().clone();
    let layers = &character.graph().layers;
    let tick = |_| {
        player.advance(RATE.recip(), |_| {});
        if (0..layers.len()).any(|layer| player.is_fading(layer)) {
            return None;
        }
        let states: Vec<usize> = (0..layers.len()).map(|layer| player.state(layer)).collect();
        let mut read = Vec::new();
        for (layer, &state) in layers.iter().zip(&states) {
            weights_in(layer, state, |weight, _| {
                read.extend(parameter_of(weight).map(|index| setting[index].to_bits()))
            });
        }
        Some((states, read))
    };
    (0..ticks).map(tick).collect()
}
