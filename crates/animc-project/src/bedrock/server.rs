//! The script-API module: its fixed code, and the characters as data for it.

use std::collections::BTreeSet;

use animc_core::measure::axis_lengths;
use animc_core::{Clip, Curve, Interpolation, KeyValue, LoopMode, Result, Rig, angle_between};
use animc_files::json::{number, vector};
use animc_mixer::{Condition, Layer, Mask, Reference, Tree, Value, ZoneKind, edit};
use glam::{DQuat, DVec3};
use serde_json::{Value as Json, json};

use super::parameters::Input;
use crate::Entity;

/// The module that holds the characters.
pub(super) const CHARACTERS: &str = "animc_characters.js";
const DECIMALS: usize = 6;
/// How far a curve may stray, in metres, radians or parts of its size. A zone is then a few millimetres off at most.
const SLACK: f64 = 1e-3;
/// The most segments that become one, which bounds the search.
const MAX_SPAN: usize = 64;
const CODE: [(&str, &str); 3] = [
    ("animc.js", include_str!("js/animc.js")),
    ("animc_maths.js", PLAYER_SCRIPTS[0]),
    ("animc_player.js", PLAYER_SCRIPTS[1]),
];
/// The mixer in JavaScript: its maths, and then its `Player`. The preview page runs it too.
pub const PLAYER_SCRIPTS: [&str; 2] = [include_str!("js/animc_maths.js"), include_str!("js/animc_player.js")];

/// Layers as that `Player` takes them, with every node of the rig and each of so many clips at its own index.
pub fn layers_json(layers: &[Layer], rig: &Rig, clips: usize) -> Json {
    let mut writer = Writer { rig, nodes: (0..rig.nodes.len()).collect(), clips: (0..clips).collect() };
    layers.iter().map(|layer| writer.layer(layer)).collect()
}

#[derive(Default)]
pub(super) struct Module {
    /// Each once, however many characters play it.
    clips: Vec<Json>,
    characters: Vec<Json>,
}

impl Module {
    pub fn add(&mut self, entity: &Entity, id: &str, inputs: &[Input]) -> Result<()> {
        let (rig, graph) = (&entity.asset.rig, &entity.graph);
        let carriers: BTreeSet<usize> = graph.zones.iter().flat_map(|zone| rig.lineage(zone.node)).collect();
        let mut writer = Writer { rig, nodes: carriers.into_iter().collect(), clips: Vec::new() };

        let nodes = writer.nodes.iter().map(|&node| &rig.nodes[node]).map(|node| {
            let rest = [
                vector(node.rest.translation, DECIMALS),
                quaternion(node.rest.rotation),
                vector(node.rest.scale, DECIMALS),
            ];
            json!({"parent": node.parent.map(|parent| writer.node(parent)), "rest": rest})
        });
        let parameters = graph.parameters.iter().zip(inputs).map(|(own, input)| {
            json!({
                "name": own.name, "min": own.min, "max": own.max, "default": own.default, "choices": own.choices,
                "type": input.kind, "property": input.property,
            })
        });
        let zones = graph.zones.iter().map(|zone| {
            json!({
                "name": zone.name, "strikes": zone.kind == ZoneKind::Striker, "node": writer.node(zone.node),
                "ends": zone.ends.map(|end| vector(end, DECIMALS)), "radius": number(zone.radius, DECIMALS),
                "damage": zone.damage, "states": zone.states,
            })
        });
        let mut character = json!({"id": id, "nodes": Json::from_iter(nodes), "parameters": Json::from_iter(parameters), "zones": Json::from_iter(zones)});
        character["layers"] = graph.layers.iter().map(|layer| writer.layer(layer)).collect();
        let clips =
            writer.clips.iter().map(|&clip| Ok(place_in(&mut self.clips, writer.clip(&entity.asset.clips[clip])?)));
        character["clips"] = clips.collect::<Result<_>>()?;
        self.characters.push(character);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.characters.is_empty()
    }

    /// By name.
    pub fn files(&self) -> impl Iterator<Item = (String, String)> {
        let lines = |items: &[Json]| items.iter().map(|item| format!("  {item},\n")).collect::<String>();
        let data = format!(
            "// Written by animc, from animc.toml.\n\nconst CLIPS = [\n{}];\n\nexport const CHARACTERS = [\n{}]\
             .map((character) => ({{ ...character, clips: character.clips.map((clip) => CLIPS[clip]) }}));\n",
            lines(&self.clips),
            lines(&self.characters),
        );
        // A checkout on Windows may have given the sources other line ends.
        let code = CODE.into_iter().map(|(name, text)| (name.to_owned(), text.replace('\r', "")));
        code.chain([(CHARACTERS.to_owned(), data)])
    }
}

/// The place of `item` in `list`, to which it is added if it is new.
fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// Writes a graph for only the nodes that carry zones and the clips that it plays.
struct Writer<'a> {
    rig: &'a Rig,
    nodes: Vec<usize>,
    clips: Vec<usize>,
}

impl Writer<'_> {
    fn node(&self, node: usize) -> usize {
        self.nodes.partition_point(|&kept| kept < node)
    }

    fn mask(&self, mask: Option<&Mask>) -> Option<Vec<f64>> {
        mask.map(|mask| self.nodes.iter().map(|&node| mask.weights()[node]).collect())
    }

    fn layer(&mut self, layer: &Layer) -> Json {
        let states: Json =
            layer.states.iter().map(|state| json!({"name": state.name, "tree": self.tree(&state.tree)})).collect();
        let transitions = layer.transitions.iter();
        let transitions: Json = transitions
            .map(|way| json!({"from": way.from, "to": way.to, "fade": way.fade, "when": condition(&way.when)}))
            .collect();
        let mask = self.mask(layer.mask.as_ref());
        json!({"name": layer.name, "weight": value(layer.weight), "mask": mask, "states": states, "transitions": transitions})
    }

    fn tree(&mut self, tree: &Tree) -> Json {
        let inputs = tree.inputs().map(|inputs| inputs.map(|input| self.tree(input)));
        match tree {
            Tree::Below => json!({}),
            Tree::Clip(clip) => json!({"by": 0, "points": [[0, place_in(&mut self.clips, *clip)]]}),
            Tree::ByParameter { parameter, points } => {
                let points: Vec<_> = points.iter().map(|point| (point.0, place_in(&mut self.clips, point.1))).collect();
                json!({"by": value(Value::Parameter(*parameter)), "points": points})
            }
            Tree::Blend { weight, mask, .. } => {
                json!({"kind": "blend", "weight": value(*weight), "mask": self.mask(mask.as_ref()), "inputs": inputs})
            }
            Tree::Add { reference, weight, mask, .. } => {
                let reference = match *reference {
                    Reference::Rest => None,
                    Reference::Clip(clip, seconds) => Some((place_in(&mut self.clips, clip), seconds)),
                };
                let mask = self.mask(mask.as_ref());
                json!({"kind": "add", "weight": value(*weight), "mask": mask, "reference": reference, "inputs": inputs})
            }
        }
    }

    fn clip(&self, source: &Clip) -> Result<Json> {
        let mut clip = source.clone();
        clip.tracks.retain(|node, _| self.nodes.contains(node));
        // This leaves only straight segments, from time 0.
        edit::trim(&mut clip, 0.0, source.duration)?;
        let (point, rest) = (|point: DVec3| vector(point, DECIMALS), self.rig.rest_world());
        let tracks = self.nodes.iter().map(|&node| {
            let own = clip.tracks.get(&node).cloned().unwrap_or_default();
            let metres = self.rig.nodes[node].parent.map_or(1.0, |parent| axis_lengths(&rest[parent]).max_element());
            let size = self.rig.nodes[node].rest.scale.abs().max_element().max(SLACK);
            json!([
                own.translation.map(|keys| curve(&keys, |a, b| a.distance(b) * metres, point)),
                own.rotation.map(|keys| curve(&keys, angle_between, quaternion)),
                own.scale.map(|keys| curve(&keys, |a, b| a.distance(b) / size, point)),
            ])
        });
        let events =
            source.events.iter().map(|event| json!([event.time - source.start, event.kind.name(), event.payload]));
        let loops = source.looping == LoopMode::Loop && source.duration > 0.0;
        Ok(
            json!({"duration": source.duration, "loops": loops, "events": Json::from_iter(events), "tracks": Json::from_iter(tracks)}),
        )
    }
}

/// Writes the keys that are needed to stay within [`SLACK`] of a curve of straight or stepped segments.
fn curve<T: KeyValue>(curve: &Curve<T>, gap: impl Fn(T, T) -> f64, write: impl Fn(T) -> Json) -> Json {
    let (Curve { times, values, .. }, stepped) = (curve, matches!(curve.interpolation, Interpolation::Step));
    let spans = |from: usize, to: usize| {
        (from + 1..to).all(|key| {
            let part = if stepped { 0.0 } else { (times[key] - times[from]) / (times[to] - times[from]) };
            gap(values[from].lerp(values[to], part), values[key]) <= SLACK
        })
    };
    let mut kept = vec![0];
    if values.iter().any(|&value| gap(value, values[0]) > SLACK) {
        for key in 1..times.len() {
            let from = kept[kept.len() - 1];
            if key + 1 == times.len() || key - from == MAX_SPAN || !spans(from, key + 1) {
                kept.push(key);
            }
        }
    }
    let times: Json = kept.iter().map(|&key| number(times[key], DECIMALS)).collect();
    json!({"times": times, "values": Json::from_iter(kept.iter().map(|&key| write(values[key]))), "stepped": stepped})
}

fn quaternion(rotation: DQuat) -> Json {
    rotation.to_array().into_iter().map(|part| number(part, 4)).collect()
}

fn value(value: Value) -> Json {
    match value {
        Value::Fixed(number) => number.into(),
        Value::Parameter(index) => json!({"parameter": index}),
    }
}

fn condition(own: &Condition) -> Json {
    let test = match own {
        Condition::End => return json!({"test": "end"}),
        Condition::Compare(left, how, right) => {
            return json!({"test": how.symbol(), "left": value(*left), "right": value(*right)});
        }
        Condition::Not(_) => "not",
        Condition::All(_) => "all",
        Condition::Any(_) => "any",
    };
    json!({"test": test, "parts": Json::from_iter(own.parts().iter().map(condition))})
}
