//! The description of a character. Nodes, clips, parameters, layers and states are named by their index.

mod check;
mod condition;
mod mask;
mod section;
mod tree;

use animc_core::glam::DVec3;

pub use condition::{Comparison, Condition};
pub use mask::Mask;
pub use section::SECTION_TAG;
pub use tree::{Reference, Tree};

/// Everything about a character but its rig and its clips.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Graph {
    /// What the game sets.
    pub parameters: Vec<Parameter>,
    /// From the bottom up: each lies over the pose of those before it.
    pub layers: Vec<Layer>,
    /// Where it hits and is hit.
    pub zones: Vec<Zone>,
}

impl Graph {
    /// A graph with no zones.
    pub fn new(parameters: Vec<Parameter>, layers: Vec<Layer>) -> Self {
        Self { parameters, layers, zones: Vec::new() }
    }

    /// A graph that plays one tree for ever.
    pub fn of_tree(parameters: Vec<Parameter>, tree: Tree) -> Self {
        Self::new(parameters, vec![Layer::new("base", vec![State::new("default", tree)])])
    }

    /// The index of the first parameter of that name.
    pub fn find_parameter(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }
}

/// A number that the game sets, and that trees and conditions read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// How the game finds it.
    pub name: String,
    /// Lower values are raised to this.
    pub min: f64,
    /// Higher values are lowered to this.
    pub max: f64,
    /// Its value until it is set.
    pub default: f64,
    /// Names for the values 0, 1, 2 and so on, where it picks one of a few things.
    pub choices: Vec<String>,
}

impl Parameter {
    /// A number that starts as near to 0 as its range allows.
    pub fn new(name: impl Into<String>, min: f64, max: f64) -> Self {
        Self { name: name.into(), min, max, default: 0f64.min(max).max(min), choices: Vec::new() }
    }

    /// One of a few named things, starting as the first.
    pub fn choice(name: impl Into<String>, choices: Vec<String>) -> Self {
        let max = choices.len().saturating_sub(1) as f64;
        Self { choices, ..Self::new(name, 0.0, max) }
    }

    /// The value that `text` stands for: one of the choices, `true`, `false`, or a finite number.
    pub fn parse(&self, text: &str) -> Option<f64> {
        let choice = self.choices.iter().position(|choice| choice == text);
        let choice = choice.or_else(|| text.parse::<bool>().ok().map(usize::from));
        choice.map(|index| index as f64).or_else(|| text.parse().ok().filter(|number: &f64| number.is_finite()))
    }
}

/// A number that is either fixed or set by the game. As a weight it is clamped to 0..=1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// Always this.
    Fixed(f64),
    /// The value of this parameter.
    Parameter(usize),
}

impl Value {
    pub(crate) fn get(self, parameters: &[f64]) -> f64 {
        match self {
            Self::Fixed(value) => value,
            Self::Parameter(index) => parameters[index],
        }
    }

    pub(crate) fn weight(self, parameters: &[f64]) -> f64 {
        self.get(parameters).clamp(0.0, 1.0)
    }
}

/// A state machine whose pose lies over the layers below it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// For the game and for messages.
    pub name: String,
    /// How much of its pose shows.
    pub weight: Value,
    /// The nodes on which it shows; all, if there is none.
    pub mask: Option<Mask>,
    /// At least one. The layer starts in the first.
    pub states: Vec<State>,
    /// Tried in order after each step; the first that holds is taken.
    pub transitions: Vec<Transition>,
}

impl Layer {
    /// A layer at full weight on every node, with no transitions yet.
    pub fn new(name: impl Into<String>, states: Vec<State>) -> Self {
        Self { name: name.into(), weight: Value::Fixed(1.0), mask: None, states, transitions: Vec::new() }
    }
}

/// One thing that a layer can be doing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// For the game and for messages.
    pub name: String,
    /// Its pose. Its clips start anew each time that the state is entered.
    pub tree: Tree,
}

impl State {
    /// A state that plays `tree`.
    pub fn new(name: impl Into<String>, tree: Tree) -> Self {
        Self { name: name.into(), tree }
    }
}

/// A way from some states of a layer to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// The states that it leaves; if empty, every state but `to`. Listing `to` here restarts that state.
    pub from: Vec<usize>,
    /// The state that it enters.
    pub to: usize,
    /// When it is taken.
    pub when: Condition,
    /// The seconds of its linear cross-fade; 0 cuts.
    pub fade: f64,
}

impl Transition {
    /// A transition of these parts.
    pub fn new(from: Vec<usize>, to: usize, when: Condition, fade: f64) -> Self {
        Self { from, to, when, fade }
    }

    /// Whether it leads out of `state`.
    pub fn leaves(&self, state: usize) -> bool {
        if self.from.is_empty() { state != self.to } else { self.from.contains(&state) }
    }
}

/// Which side of a hit a zone is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZoneKind {
    /// It is hit.
    Target,
    /// It hits.
    Striker,
}

/// A named sphere or capsule that moves with a node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// For the game and for messages.
    pub name: String,
    /// Whether it hits or is hit.
    pub kind: ZoneKind,
    /// The node that carries it.
    pub node: usize,
    /// The centres of its two ends, in the node's space; the same point twice for a sphere.
    pub ends: [DVec3; 2],
    /// In the node's space: it grows with the node's longest axis.
    pub radius: f64,
    /// A hit does the striker's damage times the target's.
    pub damage: f64,
    /// Pairs of a layer and one of its states. The zone is on while any of them is current; always, if there is none.
    pub states: Vec<(usize, usize)>,
}

impl Zone {
    /// A zone that is always on, with a damage of 1.
    pub fn new(name: impl Into<String>, kind: ZoneKind, node: usize, ends: [DVec3; 2], radius: f64) -> Self {
        Self { name: name.into(), kind, node, ends, radius, damage: 1.0, states: Vec::new() }
    }
}
