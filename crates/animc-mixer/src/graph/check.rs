//! The invariants that let a player index freely and finish quickly.

use animc_core::limits::{MAX_MAGNITUDE, MAX_SECONDS};
use animc_core::{Diagnostic, Result};

use super::{Condition, Graph, Layer, Mask, Parameter, Reference, Transition, Tree, Value, Zone};

const MAX_PARAMETERS: usize = 1024;
const MAX_LAYERS: usize = 64;
const MAX_STATES: usize = 1024;
const MAX_ZONES: usize = 256;
const MAX_CLOCKS: usize = 256;
/// Of a tree or a condition.
const MAX_NESTING: usize = 16;

pub(super) fn fault(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).with_code("graph")
}

fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(fault(message)) }
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(fault(format!("{count} {what} are more than the limit of {limit}"))) }
}

pub(super) fn check_nesting(depth: usize) -> Result<()> {
    at_most(depth, MAX_NESTING, "levels of nesting")
}

fn check_index(index: usize, count: usize, what: &str) -> Result<()> {
    if index < count { Ok(()) } else { Err(fault(format!("it names {what} {index}, but there are {count}"))) }
}

fn check_numbers(numbers: &[f64]) -> Result<()> {
    match numbers.iter().find(|number| number.is_nan() || number.abs() > MAX_MAGNITUDE) {
        Some(number) => Err(fault(format!("{number:e} is not a number within {MAX_MAGNITUDE:e}"))),
        None => Ok(()),
    }
}

fn check_seconds(seconds: f64) -> Result<()> {
    require((0.0..=MAX_SECONDS).contains(&seconds), "a time is below 0 or above six hours")
}

impl Graph {
    /// Checks the graph against a rig of `nodes` nodes with `clips` clips, as [`crate::Character::new`] does.
    ///
    /// # Errors
    /// The first index, number or count that is out of range, with the code `graph`.
    pub fn check(&self, nodes: usize, clips: usize) -> Result<()> {
        at_most(self.parameters.len(), MAX_PARAMETERS, "parameters")?;
        at_most(self.layers.len(), MAX_LAYERS, "layers")?;
        at_most(self.zones.len(), MAX_ZONES, "zones")?;
        let checker = Checker { graph: self, nodes, clips };
        for parameter in &self.parameters {
            check_parameter(parameter).map_err(|error| error.about(format_args!("parameter {:?}", parameter.name)))?;
        }
        for layer in &self.layers {
            checker.layer(layer).map_err(|error| error.about(format_args!("layer {:?}", layer.name)))?;
        }
        for zone in &self.zones {
            checker.zone(zone).map_err(|error| error.about(format_args!("zone {:?}", zone.name)))?;
        }
        Ok(())
    }
}

fn check_parameter(parameter: &Parameter) -> Result<()> {
    check_numbers(&[parameter.min, parameter.max])?;
    require((parameter.min..=parameter.max).contains(&parameter.default), "its default is outside its range")
}

struct Checker<'a> {
    graph: &'a Graph,
    nodes: usize,
    clips: usize,
}

impl Checker<'_> {
    fn layer(&self, layer: &Layer) -> Result<()> {
        require(!layer.states.is_empty(), "it has no state")?;
        at_most(layer.states.len(), MAX_STATES, "states")?;
        self.weighting(layer.weight, layer.mask.as_ref())?;
        for state in &layer.states {
            self.tree(&state.tree, 1)
                .and_then(|()| at_most(state.tree.clock_count(), MAX_CLOCKS, "nodes that play clips"))
                .map_err(|error| error.about(format_args!("state {:?}", state.name)))?;
        }
        for (index, transition) in layer.transitions.iter().enumerate() {
            self.transition(transition, layer).map_err(|error| error.about(format_args!("transition {index}")))?;
        }
        Ok(())
    }

    fn transition(&self, transition: &Transition, layer: &Layer) -> Result<()> {
        let mut states = transition.from.iter().chain([&transition.to]);
        states.try_for_each(|&state| check_index(state, layer.states.len(), "state"))?;
        check_seconds(transition.fade)?;
        self.condition(&transition.when, 1)
    }

    fn condition(&self, condition: &Condition, depth: usize) -> Result<()> {
        check_nesting(depth)?;
        if let Condition::Compare(left, _, right) = condition {
            self.value(*left)?;
            self.value(*right)?;
        }
        condition.parts().iter().try_for_each(|part| self.condition(part, depth + 1))
    }

    fn tree(&self, tree: &Tree, depth: usize) -> Result<()> {
        check_nesting(depth)?;
        tree.clips().try_for_each(|clip| check_index(clip, self.clips, "clip"))?;
        match tree {
            Tree::Below | Tree::Clip(_) => {}
            Tree::ByParameter { parameter, points } => {
                self.value(Value::Parameter(*parameter))?;
                points.iter().try_for_each(|point| check_numbers(&[point.0]))?;
                require(!points.is_empty(), "a blend by a parameter has no clip")?;
                require(points.is_sorted_by(|a, b| a.0 < b.0), "the positions of a blend by a parameter do not rise")?;
            }
            Tree::Blend { weight, mask, .. } => self.weighting(*weight, mask.as_ref())?,
            Tree::Add { reference, weight, mask, .. } => {
                self.weighting(*weight, mask.as_ref())?;
                if let Reference::Clip(clip, seconds) = *reference {
                    check_index(clip, self.clips, "clip")?;
                    check_seconds(seconds)?;
                }
            }
        }
        tree.inputs().into_iter().flatten().try_for_each(|input| self.tree(input, depth + 1))
    }

    fn weighting(&self, weight: Value, mask: Option<&Mask>) -> Result<()> {
        if let Some(weights) = mask.map(Mask::weights) {
            require(weights.len() == self.nodes, "a mask was made for a rig with another number of nodes")?;
            require(weights.iter().all(|weight| (0.0..=1.0).contains(weight)), "a mask has a weight outside 0 to 1")?;
        }
        self.value(weight)
    }

    fn value(&self, value: Value) -> Result<()> {
        match value {
            Value::Fixed(number) => check_numbers(&[number]),
            Value::Parameter(index) => check_index(index, self.graph.parameters.len(), "parameter"),
        }
    }

    fn zone(&self, zone: &Zone) -> Result<()> {
        check_index(zone.node, self.nodes, "node")?;
        zone.ends.iter().try_for_each(|end| check_numbers(&end.to_array()))?;
        check_numbers(&[zone.radius, zone.damage])?;
        require(zone.radius >= 0.0, "its radius is below 0")?;
        zone.states.iter().try_for_each(|&(layer, state)| {
            check_index(layer, self.graph.layers.len(), "layer")?;
            check_index(state, self.graph.layers[layer].states.len(), "state")
        })
    }
}
