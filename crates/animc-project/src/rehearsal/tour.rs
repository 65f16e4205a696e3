//! Finds a timeline that takes a character through the combinations of states that its parameters can reach.
//!
//! It is a greedy search: of some settings of the parameters, it keeps the one that shows the most that is new.

use std::collections::BTreeSet;

use animc_core::Clip;
use animc_mixer::{Character, Condition, Graph, Player, Timeline, Tree, Value};

use super::weights_in;

/// Ticks a second. No usual frame rate divides it, so each lap of a loop is seen at other moments.
pub(super) const RATE: f64 = 19.7;
const MAX_TICKS: usize = 12_000;
/// The longest that one setting is held, in seconds.
const MAX_HOLD: f64 = 6.0;
const TRIES: usize = 96;
/// After so many moves in a row that show nothing new, the search ends.
const PATIENCE: usize = 8;

/// The state of each layer, and then the values that weigh their trees.
type Situation = (Vec<usize>, Vec<u64>);

pub(super) fn tour(character: &Character<Clip>, whole: &[bool]) -> Timeline {
    let graph = character.graph();
    let values: Vec<Vec<f64>> =
        (0..graph.parameters.len()).map(|index| telling_values(graph, index, whole[index])).collect();
    let longest_clip = character.clips().iter().map(|clip| clip.duration).fold(0.0, f64::max);
    let longest_fade = graph.layers.iter().flat_map(|layer| &layer.transitions).map(|way| way.fade).fold(0.0, f64::max);
    let hold = ((longest_clip + longest_fade).min(MAX_HOLD) * RATE) as usize + 2;

    let mut search = Search { player: Player::new(character), seen: BTreeSet::new(), random: 0x9E37_79B9_7F4A_7C15 };
    search.player.advance(0.0, |_| {});
    let (mut timeline, mut ticks, mut barren) = (Timeline::new(RATE.recip()), 0, 0);
    while ticks < MAX_TICKS && barren < PATIENCE {
        let settings: Vec<Vec<f64>> = (0..TRIES).map(|_| search.setting(&values)).collect();
        let tried = settings.into_iter().map(|setting| (search.prospect(&setting, hold), setting));
        let Some(((gain, last_new), setting)) = tried.max_by_key(|((gain, _), _)| *gain) else { break };
        barren = if gain == (0, 0) { barren + 1 } else { 0 };
        // A move that shows nothing may still lead somewhere, and is cut short to leave states half way too.
        let length = if barren > 0 { 1 + search.below(hold) } else { last_new };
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
    random: u64,
}

impl Search {
    fn below(&mut self, count: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % count
    }

    /// Leaves a varying share of the parameters at their defaults, as conditions on many of them mostly want.
    fn setting(&mut self, values: &[Vec<f64>]) -> Vec<f64> {
        let odds = 1 + self.below(values.len().max(1));
        values.iter().map(|values| values[if self.below(odds) == 0 { self.below(values.len()) } else { 0 }]).collect()
    }

    /// How many new combinations of states and how many new situations a setting shows, and in how many ticks.
    fn prospect(&self, setting: &[f64], hold: usize) -> ((usize, usize), usize) {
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

fn parameter_of(value: Value) -> Option<usize> {
    if let Value::Parameter(index) = value { Some(index) } else { None }
}

/// The default, and then the values at which the graph does something else and one between each two of those.
fn telling_values(graph: &Graph, index: usize, whole: bool) -> Vec<f64> {
    fn thresholds(condition: &Condition, index: usize, marks: &mut Vec<f64>) {
        match *condition {
            Condition::Compare(Value::Parameter(left), _, Value::Fixed(number)) if left == index => marks.push(number),
            _ => condition.parts().iter().for_each(|part| thresholds(part, index, marks)),
        }
    }

    let parameter = &graph.parameters[index];
    let mut marks = vec![parameter.min, parameter.max];
    for layer in &graph.layers {
        layer.transitions.iter().for_each(|way| thresholds(&way.when, index, &mut marks));
        for state in 0..layer.states.len() {
            weights_in(layer, state, |weight, node| match node {
                _ if weight != Value::Parameter(index) => {}
                Some(Tree::ByParameter { points, .. }) => marks.extend(points.iter().map(|point| point.0)),
                _ => marks.extend([0.0, 1.0]),
            });
        }
    }
    marks.retain(|mark| (parameter.min..=parameter.max).contains(mark));
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    let between = marks.windows(2).map(|pair| pair[0].midpoint(pair[1]));
    let values = [parameter.default].into_iter().chain(marks.iter().copied()).chain(between);
    values.map(|value| if whole { value.round() } else { value }).collect()
}
