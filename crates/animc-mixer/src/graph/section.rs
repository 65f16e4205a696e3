//! The graph's section of an `.animc` file, as `docs/internals/graph-section.md` specifies it.
//!
//! The records here are the file format, and stay as they are when the public types change. Trees and conditions are
//! stored flat, each node before its inputs, so that decoding never recurses further than the limit on nesting.

use animc_core::Result;
use animc_core::glam::DVec3;
use animc_format::wire;
use serde::{Deserialize, Serialize};

use super::check::{check_nesting, fault};
use super::{
    Comparison, Condition, Graph, Layer, Mask, Parameter, Reference, State, Transition, Tree, Value, Zone, ZoneKind,
};

/// The tag of the graph's section.
pub const SECTION_TAG: [u8; 4] = *b"GRPH";
const VERSION: u8 = 1;
/// Decoded records are up to a hundred times the size of their bytes.
const MAX_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
struct GraphRecord {
    version: u8,
    parameters: Vec<ParameterRecord>,
    layers: Vec<LayerRecord>,
    zones: Vec<ZoneRecord>,
}

#[derive(Serialize, Deserialize)]
struct ParameterRecord {
    name: String,
    min: f64,
    max: f64,
    default: f64,
    choices: Vec<String>,
}

#[derive(Serialize, Deserialize)]
enum ValueRecord {
    Fixed(f64),
    Parameter(usize),
}

#[derive(Serialize, Deserialize)]
struct Weighting(ValueRecord, Option<Vec<f64>>);

#[derive(Serialize, Deserialize)]
struct LayerRecord {
    name: String,
    weighting: Weighting,
    states: Vec<(String, Vec<TreeRecord>)>,
    transitions: Vec<TransitionRecord>,
}

#[derive(Serialize, Deserialize)]
enum TreeRecord {
    Below,
    Clip(usize),
    ByParameter(usize, Vec<(f64, usize)>),
    Blend(Weighting),
    Add(Weighting, Option<(usize, f64)>),
}

#[derive(Serialize, Deserialize)]
struct TransitionRecord {
    from: Vec<usize>,
    to: usize,
    fade: f64,
    when: Vec<ConditionRecord>,
}

#[derive(Serialize, Deserialize)]
enum ConditionRecord {
    End,
    Compare(ValueRecord, u8, ValueRecord),
    Not,
    All(usize),
    Any(usize),
}

#[derive(Serialize, Deserialize)]
struct ZoneRecord {
    name: String,
    strikes: bool,
    node: usize,
    ends: [[f64; 3]; 2],
    radius: f64,
    damage: f64,
    states: Vec<(usize, usize)>,
}

impl Graph {
    /// The bytes of the section with the tag [`SECTION_TAG`].
    ///
    /// # Errors
    /// If they would be more than a reader accepts.
    pub fn to_section(&self) -> Result<Vec<u8>> {
        let parameters = self.parameters.iter().cloned();
        let bytes = wire::encode(&GraphRecord {
            version: VERSION,
            parameters: parameters
                .map(|Parameter { name, min, max, default, choices }| ParameterRecord {
                    name,
                    min,
                    max,
                    default,
                    choices,
                })
                .collect(),
            layers: self.layers.iter().map(write_layer).collect(),
            zones: self.zones.iter().map(write_zone).collect(),
        })?;
        check_size(&bytes)?;
        Ok(bytes)
    }

    /// Reads the section of a file whose rig has `nodes` nodes and which holds `clips` clips.
    ///
    /// # Errors
    /// If the bytes are damaged, of a later version, or fail [`Graph::check`].
    pub fn from_section(bytes: &[u8], nodes: usize, clips: usize) -> Result<Self> {
        if let Some(version) = bytes.first().filter(|&&version| version != VERSION) {
            let message = format!("the graph is of version {version}, and this program reads version {VERSION}");
            return Err(fault(message).with_cure("use a newer animc"));
        }
        let graph = read_graph(bytes).and_then(|graph| graph.check(nodes, clips).map(|()| graph));
        graph.map_err(|error| error.about("the graph is damaged").with_cure("build the file again"))
    }
}

fn check_size(bytes: &[u8]) -> Result<()> {
    if bytes.len() > MAX_BYTES {
        return Err(fault(format!("a graph of {} bytes is larger than the limit of {MAX_BYTES}", bytes.len())));
    }
    Ok(())
}

fn write_value(value: Value) -> ValueRecord {
    match value {
        Value::Fixed(number) => ValueRecord::Fixed(number),
        Value::Parameter(index) => ValueRecord::Parameter(index),
    }
}

fn write_weighting(weight: Value, mask: Option<&Mask>) -> Weighting {
    Weighting(write_value(weight), mask.map(|mask| mask.weights().to_vec()))
}

fn write_layer(layer: &Layer) -> LayerRecord {
    let write_state = |state: &State| {
        let mut records = Vec::new();
        state.tree.walk(&mut |node| records.push(write_tree_node(node)));
        (state.name.clone(), records)
    };
    let write_transition = |transition: &Transition| {
        let mut when = Vec::new();
        write_condition(&transition.when, &mut when);
        TransitionRecord { from: transition.from.clone(), to: transition.to, fade: transition.fade, when }
    };
    LayerRecord {
        name: layer.name.clone(),
        weighting: write_weighting(layer.weight, layer.mask.as_ref()),
        states: layer.states.iter().map(write_state).collect(),
        transitions: layer.transitions.iter().map(write_transition).collect(),
    }
}

fn write_tree_node(node: &Tree) -> TreeRecord {
    match node {
        Tree::Below => TreeRecord::Below,
        Tree::Clip(clip) => TreeRecord::Clip(*clip),
        Tree::ByParameter { parameter, points } => TreeRecord::ByParameter(*parameter, points.clone()),
        Tree::Blend { weight, mask, .. } => TreeRecord::Blend(write_weighting(*weight, mask.as_ref())),
        Tree::Add { reference, weight, mask, .. } => {
            let moment = if let Reference::Clip(clip, seconds) = *reference { Some((clip, seconds)) } else { None };
            TreeRecord::Add(write_weighting(*weight, mask.as_ref()), moment)
        }
    }
}

fn write_condition(condition: &Condition, records: &mut Vec<ConditionRecord>) {
    records.push(match *condition {
        Condition::End => ConditionRecord::End,
        Condition::Compare(left, how, right) => {
            ConditionRecord::Compare(write_value(left), how as u8, write_value(right))
        }
        Condition::Not(_) => ConditionRecord::Not,
        Condition::All(ref parts) => ConditionRecord::All(parts.len()),
        Condition::Any(ref parts) => ConditionRecord::Any(parts.len()),
    });
    condition.parts().iter().for_each(|part| write_condition(part, records));
}

fn write_zone(zone: &Zone) -> ZoneRecord {
    let Zone { name, kind, node, ends, radius, damage, states } = zone.clone();
    let (strikes, ends) = (kind == ZoneKind::Striker, ends.map(|end| end.to_array()));
    ZoneRecord { name, strikes, node, ends, radius, damage, states }
}

fn read_graph(bytes: &[u8]) -> Result<Graph> {
    check_size(bytes)?;
    let record: GraphRecord = wire::decode(bytes)?;
    let parameters = record.parameters.into_iter();
    Ok(Graph {
        parameters: parameters
            .map(|ParameterRecord { name, min, max, default, choices }| Parameter { name, min, max, default, choices })
            .collect(),
        layers: record.layers.into_iter().map(read_layer).collect::<Result<_>>()?,
        zones: record.zones.into_iter().map(read_zone).collect(),
    })
}

fn read_value(record: ValueRecord) -> Value {
    match record {
        ValueRecord::Fixed(number) => Value::Fixed(number),
        ValueRecord::Parameter(index) => Value::Parameter(index),
    }
}

fn read_weighting(Weighting(weight, mask): Weighting) -> (Value, Option<Mask>) {
    (read_value(weight), mask.map(Mask::from_weights))
}

fn read_layer(record: LayerRecord) -> Result<Layer> {
    let (weight, mask) = read_weighting(record.weighting);
    let states = record.states.into_iter().map(|(name, tree)| Ok(State { name, tree: read_whole(tree, read_tree)? }));
    let transitions = record.transitions.into_iter().map(|TransitionRecord { from, to, fade, when }| {
        Ok(Transition { from, to, fade, when: read_whole(when, read_condition)? })
    });
    let (states, transitions) = (states.collect::<Result<_>>()?, transitions.collect::<Result<_>>()?);
    Ok(Layer { name: record.name, weight, mask, states, transitions })
}

type Records<R> = std::vec::IntoIter<R>;

fn read_whole<R, T>(records: Vec<R>, read: fn(&mut Records<R>, usize) -> Result<T>) -> Result<T> {
    let mut records = records.into_iter();
    let whole = read(&mut records, 1)?;
    if records.len() == 0 { Ok(whole) } else { Err(fault("a tree or a condition has nodes left over")) }
}

fn next_node<R>(records: &mut Records<R>, depth: usize) -> Result<R> {
    check_nesting(depth)?;
    records.next().ok_or_else(|| fault("a tree or a condition lacks a node"))
}

fn read_tree(records: &mut Records<TreeRecord>, depth: usize) -> Result<Tree> {
    let node = next_node(records, depth)?;
    let mut input = || read_tree(records, depth + 1);
    Ok(match node {
        TreeRecord::Below => Tree::Below,
        TreeRecord::Clip(clip) => Tree::Clip(clip),
        TreeRecord::ByParameter(parameter, points) => Tree::ByParameter { parameter, points },
        TreeRecord::Blend(weighting) => {
            let (weight, mask) = read_weighting(weighting);
            input()?.blend(input()?, weight, mask)
        }
        TreeRecord::Add(weighting, moment) => {
            let (weight, mask) = read_weighting(weighting);
            let reference = moment.map_or(Reference::Rest, |(clip, seconds)| Reference::Clip(clip, seconds));
            input()?.plus(input()?, reference, weight, mask)
        }
    })
}

fn read_condition(records: &mut Records<ConditionRecord>, depth: usize) -> Result<Condition> {
    let node = next_node(records, depth)?;
    let mut part = || read_condition(records, depth + 1);
    Ok(match node {
        ConditionRecord::End => Condition::End,
        ConditionRecord::Compare(left, how, right) => {
            let how = Comparison::ALL.get(usize::from(how)).ok_or_else(|| fault("a comparison is of no known kind"))?;
            Condition::Compare(read_value(left), *how, read_value(right))
        }
        ConditionRecord::Not => Condition::Not(Box::new(part()?)),
        ConditionRecord::All(count) => Condition::All((0..count).map(|_| part()).collect::<Result<_>>()?),
        ConditionRecord::Any(count) => Condition::Any((0..count).map(|_| part()).collect::<Result<_>>()?),
    })
}

fn read_zone(ZoneRecord { name, strikes, node, ends, radius, damage, states }: ZoneRecord) -> Zone {
    let kind = if strikes { ZoneKind::Striker } else { ZoneKind::Target };
    Zone { name, kind, node, ends: ends.map(DVec3::from_array), radius, damage, states }
}
