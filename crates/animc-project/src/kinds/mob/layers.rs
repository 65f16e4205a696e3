//! The parameters and the layers of a mob, as keys of `animc.toml`.

use animc_core::Clip;
use serde_json::{Map, Value, json};

use super::behavior::{Habitat, Speeds};
use super::rounded;
use crate::kinds::Cast;

/// Blocks a second at which a mob starts to walk, and at which it stands again.
const MOVING: f64 = 0.08;
const STILL: f64 = 0.04;

/// `idle` is what it plays when it stands; without one, it shows its rest pose.
pub(super) fn keys(cast: &Cast, idle: Option<usize>, clips: &[Clip], speeds: &Speeds) -> (Value, Value) {
    let name = |role: &str| cast.get(role).map(|clip| json!(clips[clip].name));
    let mut parameters = Map::new();
    let mut layers = Map::new();
    layers.insert("body".into(), body(cast, idle.map(|clip| json!(clips[clip].name)), name, speeds, &mut parameters));

    let (mut states, mut transitions) = (Map::from_iter([("ready".to_owned(), json!({}))]), Vec::new());
    let actions: Vec<&str> = ["attack", "hurt"].into_iter().filter(|role| cast.get(role).is_some()).collect();
    if let Some(clip) = name("death") {
        parameters.insert("dead".into(), json!({"molang": "!q.is_alive"}));
        states.insert("death".into(), clip);
        transitions.push(json!({"to": "death", "when": "dead", "fade": 0.1}));
    }
    // Each starts as its query turns on, and then plays out. A blow is not broken off, since its damage is not.
    for (role, query, from) in [
        ("attack", "q.is_delayed_attacking", [&["ready"], &actions[..]].concat()),
        ("hurt", "(q.hurt_time > 0)", vec!["ready", "hurt"]),
    ] {
        let Some(clip) = name(role) else { continue };
        parameters.insert(format!("{role}_starts"), json!({"molang": format!("{query} && !v.param_{role}_on")}));
        parameters.insert(format!("{role}_on"), json!({"molang": query}));
        states.insert(role.into(), clip);
        transitions.push(json!({"from": from, "to": role, "when": format!("{role}_starts"), "fade": 0.1}));
    }
    if !actions.is_empty() {
        transitions.push(json!({"from": actions, "to": "ready", "when": "end"}));
    }
    if states.len() > 1 {
        layers.insert("action".into(), json!({"states": states, "transitions": transitions}));
    }
    (parameters.into(), layers.into())
}

/// The layer of what goes on for as long as its cause does.
fn body(
    cast: &Cast,
    idle: Option<Value>,
    name: impl Fn(&str) -> Option<Value>,
    speeds: &Speeds,
    parameters: &mut Map<String, Value>,
) -> Value {
    let habitat = Habitat::of(cast);
    let only = match habitat {
        Habitat::Water if idle.is_none() => Some("swim"),
        Habitat::Air => Some("fly"),
        _ => None,
    };
    if let Some(role) = only {
        return json!({"states": {role: name(role)}});
    }
    parameters.insert("speed".into(), json!({"range": [0, 10], "molang": "q.ground_speed"}));
    let mut states = Map::from_iter([("idle".to_owned(), idle.unwrap_or(json!({})))]);
    let mut transitions = Vec::new();
    let mut on_land = Vec::new();
    for (role, parameter, query) in
        [("swim", "swimming", "q.is_in_water"), ("fly", "flying", "!q.is_on_ground && !q.is_in_water")]
    {
        let Some(clip) = name(role).filter(|_| habitat != Habitat::Water) else { continue };
        parameters.insert(parameter.into(), json!({"molang": query}));
        states.insert(role.into(), clip);
        transitions.push(json!({"to": role, "when": parameter}));
        on_land.push(format!("not {parameter} and "));
    }

    // Between the speed that starts a gait and the one that ends it, the mob keeps the gait that it has.
    let wanted: &[&str] = if habitat == Habitat::Water { &["swim"] } else { &["walk", "run"] };
    let gaits: Vec<&str> = wanted.iter().copied().filter(|role| cast.get(role).is_some()).collect();
    let change = (speeds.stroll * speeds.hurry).sqrt();
    let [slower, faster] = [0.92, 1.08].map(|share| rounded(change * share));
    let others: Vec<String> = states.keys().skip(1).cloned().collect();
    let mut add = |from: Vec<&str>, to: &str, test: String| {
        if !from.is_empty() {
            transitions.push(json!({"from": from, "to": to, "when": format!("{}{test}", on_land.concat())}));
        }
    };
    if let [walk, run] = gaits[..] {
        add(vec!["idle", walk], run, format!("speed > {faster}"));
        add(vec![run], walk, format!("speed < {slower}"));
    }
    if let Some(first) = gaits.first() {
        add(vec!["idle"], first, format!("speed > {MOVING}"));
    }
    add(gaits.clone(), "idle", format!("speed < {STILL}"));
    add(others.iter().map(String::as_str).collect(), "idle", "true".to_owned());
    states.extend(gaits.iter().filter_map(|role| Some(((*role).to_owned(), name(role)?))));
    if states.len() == 1 {
        parameters.clear();
    }
    json!({"states": states, "transitions": transitions})
}
