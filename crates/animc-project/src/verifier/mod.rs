//! Plays a character through its states, and measures how far an output strays from the mixer.
//!
//! The [`state_sweep`] cuts to each combination of states. The [`transition_walk`] takes the real transitions.
//! Both see some moments only, so [`steady`] bounds the steady mixes at all of them.

mod state_sweep;
mod steady;
mod transition_walk;

use std::collections::{BTreeMap, BTreeSet};

use animc_core::measure::{ErrorMetric, Probe, axis_lengths, shell_offsets};
use animc_core::{Clip, Length, Result};
use animc_mixer::{Character, Condition, Graph, Layer, Player, Timeline, Tree, Value};
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::Entity;
pub(crate) use steady::Output;

/// The rate at which an entity's own timeline is played: the game's.
const TICKS_PER_SECOND: f64 = 20.0;
/// Ticks a second otherwise. No usual frame rate divides it, so each lap of a loop is seen at other moments.
const RATE: f64 = 19.7;
/// The longest that one setting of the parameters is held, in seconds.
const MAX_HOLD: f64 = 6.0;

/// What kind of mix a pose is. Only in a steady one does adding Euler angles give what blending quaternions gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mixture {
    /// Every weight is 0 or 1.
    Steady,
    Partial,
    Additive,
    Fade,
}

/// The worst error in one kind of mix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixError {
    pub mixture: Mixture,
    /// In metres.
    pub error: f64,
    pub node: String,
    /// The current state of each layer, as `LAYER.STATE`.
    pub states: Vec<String>,
    /// How many combinations of states were seen in this kind of mix.
    pub combinations: usize,
    /// Of steady mixes: what the error cannot exceed at any instant, in metres.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<f64>,
}

/// An output being played.
pub(crate) trait Playback: Clone {
    /// Advances with these parameters, and gives the world matrix of each node that the output has.
    fn step(&mut self, seconds: f64, parameters: &[f64], pose: &mut [Option<DAffine3>]) -> Result<()>;
}

/// A graph over the entity's rig and clips, and what to play on it.
struct Scenario {
    character: Character<Clip>,
    /// Each with its ticks a second.
    timelines: Vec<(Timeline, f64)>,
}

impl Scenario {
    /// Calls `tick` after each step of the mixer, with a copy of `state` for each timeline.
    fn play<S: Clone>(
        &self,
        state: &S,
        mut tick: impl FnMut(&mut S, f64, &mut Player<Clip>) -> Result<()>,
    ) -> Result<()> {
        for (timeline, rate) in &self.timelines {
            let (mut player, mut state) = (Player::new(&self.character), state.clone());
            for (seconds, changes) in timeline.ticks(*rate) {
                changes.for_each(|(parameter, value)| player.set(parameter, value));
                player.advance(seconds, |_| {});
                tick(&mut state, seconds, &mut player)?;
            }
        }
        Ok(())
    }
}

pub(crate) struct GraphVerifier<'a> {
    entity: &'a Entity,
    /// None, if it has no layers.
    scenarios: Vec<Scenario>,
    metric: ErrorMetric,
    /// The lowest and the highest corner of the box that holds the model in every pose.
    pub bounds: [DVec3; 2],
}

impl<'a> GraphVerifier<'a> {
    pub fn new(entity: &'a Entity, shell: Length) -> Result<Self> {
        let (asset, graph) = (&entity.asset, &entity.graph);
        let mut scenarios = Vec::new();
        if !graph.layers.is_empty() {
            let parameters = entity.written.parameters.iter().enumerate();
            let values: Vec<_> =
                parameters.map(|(index, (_, own))| boundary_values(graph, index, own.range.is_none())).collect();
            let character = entity.character()?;
            let own = entity.timeline.clone().map(|timeline| (timeline, TICKS_PER_SECOND));
            let timelines =
                [(transition_walk::transition_walk(&character, &values), RATE)].into_iter().chain(own).collect();
            scenarios.extend([state_sweep::state_sweep(&character, &values)?, Scenario { character, timelines }]);
        }

        let (mut longest, mut bounds) = (vec![DVec3::ZERO; asset.rig.nodes.len()], [DVec3::ZERO; 2]);
        let cubes = asset.model.iter().flat_map(|model| &model.cubes);
        let mut corners: Vec<(usize, DVec3)> =
            cubes.flat_map(|cube| cube.corners().map(|corner| (cube.node, corner))).collect();
        if corners.is_empty() {
            corners.extend((0..longest.len()).map(|node| (node, DVec3::ZERO)));
        }
        for scenario in &scenarios {
            scenario.play(&(), |(), _, player| {
                let pose = player.world_pose();
                let points = corners.iter().map(|&(node, corner)| pose[node].transform_point3(corner));
                bounds = points.fold(bounds, |[low, high], point| [low.min(point), high.max(point)]);
                longest.iter_mut().zip(pose).for_each(|(axes, world)| *axes = axes.max(axis_lengths(world)));
                Ok(())
            })?;
        }
        let probe = |(node, axes)| Probe::shell(node, shell_offsets(axes, shell.metres()), 1.0);
        let metric = ErrorMetric::new(0, longest.into_iter().enumerate().map(probe).collect());
        Ok(Self { entity, scenarios, metric, bounds })
    }

    /// Follows every node, with the precision that suits `tolerance`.
    pub fn metric(&self, tolerance: Length) -> ErrorMetric {
        let probe = |probe: &Probe| Probe { limit: tolerance.metres(), ..probe.clone() };
        ErrorMetric::new(0, self.metric.probes.iter().map(probe).collect())
    }

    /// The worst error in each kind of mix that occurs, where `start` plays the output's clips by a graph. What is
    /// hidden is not measured.
    pub fn gaps<P: Playback>(&self, output: &Output<'_>, start: impl Fn(&Graph) -> Result<P>) -> Result<Vec<MixError>> {
        let (rig, layers) = (&self.entity.asset.rig, &self.entity.graph.layers);
        let mut played = vec![None; rig.nodes.len()];
        let mut worst: BTreeMap<Mixture, (f64, usize, Vec<usize>)> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let mut measure = |playback: &mut P, seconds, player: &mut Player<Clip>| {
            playback.step(seconds, player.parameters(), &mut played)?;
            let (mixture, states) =
                (mixture(player), (0..layers.len()).map(|layer| player.state(layer)).collect::<Vec<_>>());
            let record = worst.entry(mixture).or_insert((0.0, 0, states.clone()));
            let visible = player.visibility().to_vec();
            let source = player.world_pose();
            let shown = |node: usize| played[node].filter(|_| rig.lineage(node).all(|above| visible[above]));
            let max = self.metric.at(0.0, |node| source[node], |node| shown(node).unwrap_or(source[node]));
            if max.error > record.0 {
                *record = (max.error, max.node, states.clone());
            }
            seen.insert((mixture, states));
            Ok(())
        };
        self.scenarios
            .iter()
            .try_for_each(|scenario| scenario.play(&start(scenario.character.graph())?, &mut measure))?;
        let label = |(layer, state): (&Layer, usize)| format!("{}.{}", layer.name, layer.states[state].name);
        let gaps = worst.into_iter().map(|(mixture, (error, node, states))| MixError {
            mixture,
            error,
            node: rig.label(node),
            states: layers.iter().zip(states).map(label).collect(),
            combinations: seen.iter().filter(|seen| seen.0 == mixture).count(),
            bound: (mixture == Mixture::Steady)
                .then(|| steady::bound(&self.entity.asset, &self.entity.graph, output).max(error)),
        });
        Ok(gaps.collect())
    }
}

fn mixture(player: &Player<Clip>) -> Mixture {
    let value = |value| match value {
        Value::Fixed(number) => number,
        Value::Parameter(index) => player.parameters()[index],
    };
    let mut mixture = Mixture::Steady;
    for (index, layer) in player.character().graph().layers.iter().enumerate() {
        if value(layer.weight) <= 0.0 {
            continue;
        }
        if player.is_fading(index) {
            return Mixture::Fade;
        }
        if layer.states[player.state(index)].tree == Tree::Below {
            continue;
        }
        weights_in(layer, player.state(index), |weight, node| {
            let weight = value(weight);
            let partial = |mask: &Option<animc_mixer::Mask>| {
                let between = |weight: &f64| 0.0 < *weight && *weight < 1.0;
                between(&weight) || weight > 0.0 && mask.iter().flat_map(|mask| mask.weights()).any(between)
            };
            mixture = mixture.max(match node {
                Some(Tree::Add { .. }) if weight > 0.0 => Mixture::Additive,
                Some(Tree::Blend { mask, .. }) if partial(mask) => Mixture::Partial,
                None if partial(&layer.mask) => Mixture::Partial,
                Some(Tree::ByParameter { points, .. })
                    if points.windows(2).any(|pair| pair[0].0 < weight && weight < pair[1].0) =>
                {
                    Mixture::Partial
                }
                _ => Mixture::Steady,
            });
        });
    }
    mixture
}

/// Visits what weighs a state's pose: its layer's weight, and the weight or parameter of each node of its tree.
fn weights_in(layer: &Layer, state: usize, mut visit: impl FnMut(Value, Option<&Tree>)) {
    visit(layer.weight, None);
    layer.states[state].tree.walk(&mut |node| match *node {
        Tree::Blend { weight, .. } | Tree::Add { weight, .. } => visit(weight, Some(node)),
        Tree::ByParameter { parameter, .. } => visit(Value::Parameter(parameter), Some(node)),
        Tree::Below | Tree::Clip(_) => {}
    });
}

fn parameter_of(value: Value) -> Option<usize> {
    if let Value::Parameter(index) = value { Some(index) } else { None }
}

/// The default, and then the values at which the graph does something else and one between each two of those.
fn boundary_values(graph: &Graph, index: usize, whole: bool) -> Vec<f64> {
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
    let mut values = vec![parameter.default];
    for value in marks.iter().copied().chain(between).map(|value| if whole { value.round() } else { value }) {
        values.extend(Some(value).filter(|value| !values.contains(value)));
    }
    values
}

/// The same numbers on every run.
struct Rng(u64);

impl Rng {
    fn new() -> Self {
        Self(0x9E37_79B9_7F4A_7C15)
    }

    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }
}
