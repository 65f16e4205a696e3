//! Where a Bedrock entity gets its parameters and its targets from.

use animc_addon::Skeleton;
use animc_bedrock::MAX_PROPERTIES;
use animc_core::Result;
use animc_files::names::Identifier;
use animc_targeting::{Direction, Feed, Goal, Point, Request};
use serde_json::{Value, json};

use super::expr::Expr;
use super::program::Program;
use crate::Entity;
use crate::config::{self, Name, Source};
use crate::entity::{bone, states};

/// One parameter.
pub(super) struct Input {
    /// `float`, `int` or `bool`.
    pub kind: &'static str,
    /// The entity property that holds it, unless Molang gives it.
    pub property: Option<String>,
    pub expression: String,
    /// Its entry in the behavior entity's `properties`.
    pub declaration: Value,
    /// The entity events that set its property, by name.
    pub events: Vec<(String, Value)>,
}

pub(super) fn read_property(name: &str) -> String {
    format!("q.property('{name}')")
}

pub(super) fn inputs(entity: &Entity, id: &Identifier, source: &Source) -> Result<Vec<Input>> {
    let inputs = entity.graph.parameters.iter().zip(entity.written.parameters.iter()).map(|(own, (_, written))| {
        let (kind, mut declaration) = match (written.range, own.choices.len()) {
            (Some(range), _) => ("float", json!({"range": range, "default": own.default})),
            (None, 0) => ("bool", json!({"default": own.default != 0.0})),
            (None, count) => ("int", json!({"range": [0, count - 1], "default": own.default as u32})),
        };
        (declaration["type"], declaration["client_sync"]) = (kind.into(), true.into());
        let property = format!("{}:{}", id.namespace(), own.name);
        if let Some(molang) = &written.molang {
            return Input { kind, property: None, expression: molang.0.to_string(), declaration, events: Vec::new() };
        }
        let choices = own.choices.iter().enumerate().map(|(index, choice)| (choice.clone(), json!(index)));
        let flags = [true, false].into_iter().filter(|_| kind == "bool").map(|flag| (flag.to_string(), json!(flag)));
        let events = choices.chain(flags).map(|(word, value)| {
            (format!("{}:set_{}_{word}", id.namespace(), own.name), json!({"set_property": {&property: value}}))
        });
        let events = events.collect();
        Input { kind, expression: read_property(&property), property: Some(property), declaration, events }
    });
    let inputs: Vec<Input> = inputs.collect();
    if inputs.iter().filter(|input| input.property.is_some()).count() > MAX_PROPERTIES {
        let message = format!("a Bedrock entity can have only {MAX_PROPERTIES} properties");
        return Err(source.fault(&entity.name, message, "give some parameters `molang`, or join flags into `choices`"));
    }
    Ok(inputs)
}

pub(super) fn target(
    entity: &Entity,
    (name, written): &(Name, config::Target),
    id: &Identifier,
    skeleton: &Skeleton,
    program: &Program,
    source: &Source,
) -> Result<Request> {
    let own = skeleton.bone_of(bone(&entity.asset.rig, name, source)?);
    let own = own.ok_or_else(|| source.fault(name, format!("{name:?} has no bone on Bedrock"), "name its parent"))?;
    let feed = written.at.as_ref().and_then(|at| at.parse::<Feed>().ok());
    let at = match written.at.as_ref().filter(|_| feed.is_none()) {
        Some(at) => at.parse().map_err(|error| source.locate(at.offset, error))?,
        None => Point::Property(format!("{}:{own}", id.namespace())),
    };
    let (yaw_limit, pitch_limit) = (written.yaw.map(|limit| limit.0), written.pitch.map(|limit| limit.0));
    let goal = match (written.goal, yaw_limit.or(pitch_limit), &written.pole) {
        (config::Goal::LookAt, _, None) => Goal::LookAt { at, axis: Direction::FRONT, yaw_limit, pitch_limit },
        (config::Goal::Target, None, None) => Goal::Target { at },
        (config::Goal::Ik, None, pole) => Goal::Ik { at, pole: pole.clone().map(|pole| pole.0) },
        _ => {
            let help = "`yaw` and `pitch` are for \"look-at\", and `pole` is for \"ik\"";
            return Err(source.fault(name, "a key of this target does not fit its goal", help));
        }
    };
    let mut weight = written.weight.clone().map(|weight| weight.0);
    if !written.states.is_empty() {
        let own = weight.map_or(Expr::ONE, |weight| Expr::Code(format!("({weight})")));
        let product = own * program.activity(&states(&entity.graph, &written.states, source)?);
        weight = Some(product.to_string().parse().map_err(|error| source.locate(name.offset, error))?);
    }
    let smoothing = source.seconds(written.smoothing.as_ref(), 0.0)?;
    Ok(Request { weight, smoothing, feed, ..Request::new(own, goal) })
}
