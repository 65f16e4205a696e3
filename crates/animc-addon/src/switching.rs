//! Makes a summoned entity play its clips: one at a time, chosen by an event or by interacting with it.
//!
//! An entity property holds the number of the clip. Worlds save it, and the two packs may be written at different
//! times, so a clip keeps its number for good.

use std::collections::BTreeMap;

use animc_core::Result;
use animc_files::json::Editor;
use animc_files::names::{Identifier, Names};
use serde_json::{Map, Value, json};

/// Up to this many clips, each state leads straight to every other. Beyond it they meet in a hub.
const MAX_DIRECT: usize = 16;
const HUB: &str = "default";
/// A clip that is left on its last frame would miss the events of about this many seconds.
const LAST_FRAMES: f64 = 0.1;
const HOLD: &str = "hold_on_last_frame";
/// The text on the button that touch screens show, and its key.
pub const INTERACT_TEXT: (&str, &str) = ("action.interact.next_clip", "Next clip");

/// By short name.
pub type Numbers = BTreeMap<String, usize>;

pub struct SwitchedClip {
    pub short: String,
    pub number: usize,
    /// When it starts again, if it does not loop by itself.
    pub repeat: Option<String>,
}

/// The short name of the controller, and the name of the state of each clip.
pub fn names(shorts: &[String]) -> (String, Vec<String>) {
    let mut taken = Names::without(shorts.iter().map(String::as_str).chain([HUB]));
    let states =
        shorts.iter().map(|short| if short == HUB { taken.claim(short, "clip") } else { short.clone() }).collect();
    (taken.claim("clips", "clip"), states)
}

fn property(identifier: &Identifier) -> String {
    format!("{}:clip", identifier.namespace())
}

/// Lets an animation that plays once hold its last pose, if it has an event that [`repeat_condition`] would cut off.
pub fn hold_for_late_events(animation: &mut Value) {
    let end = animation["animation_length"].as_f64().unwrap_or_default();
    let tables = ["timeline", "sound_effects", "particle_effects"].map(|table| animation[table].as_object());
    let times = tables.into_iter().flatten().flat_map(Map::keys).filter_map(|time| time.parse::<f64>().ok());
    let last = times.fold(0.0, f64::max);
    if last > (end - LAST_FRAMES).max(0.0) {
        animation["loop"] = HOLD.into();
    }
}

/// A finished animation shows the rest pose, and a controller learns of it a frame late. So it goes by the clock, unless
/// the animation holds its last pose.
pub fn repeat_condition(animation: &Value) -> String {
    match animation["animation_length"].as_f64().filter(|_| animation["loop"] != HOLD) {
        Some(length) => format!("(q.state_time + q.delta_time >= {length}) || q.all_animations_finished"),
        None => "q.all_animations_finished".to_owned(),
    }
}

/// The controller for `clips`, which rise by number. `has_behavior` is whether animc's behavior pack goes along.
pub fn controller(identifier: &Identifier, clips: &[SwitchedClip], has_behavior: bool) -> Value {
    let property = property(identifier);
    let (own_name, states) = names(&clips.iter().map(|clip| clip.short.clone()).collect::<Vec<_>>());
    let mut taken = Names::without(states.iter().map(String::as_str).chain([HUB, &own_name]));
    // The user's own behavior pack may lack the property. Reading it would then log an error in every frame.
    let guard = if has_behavior { String::new() } else { format!("q.has_property('{property}') && ") };
    let compare =
        |operator: &str, clip: usize| format!("{guard}q.property('{property}') {operator} {}", clips[clip].number);
    let choose = |clip: usize| json!({&states[clip]: compare("==", clip)});

    let mut all = Map::new();
    if clips.len() > MAX_DIRECT {
        // Passing through takes a frame, in which the hub shows the start of the chosen clip.
        let animations: Value = (0..clips.len()).map(|clip| json!({&clips[clip].short: compare("==", clip)})).collect();
        let transitions: Value = (0..clips.len()).map(choose).collect();
        all.insert(HUB.to_owned(), json!({"animations": animations, "transitions": transitions}));
    }
    for (index, (clip, state)) in clips.iter().zip(&states).enumerate() {
        let leave: Vec<Value> = match clips.len() {
            ..=MAX_DIRECT => (0..clips.len()).filter(|&other| other != index).map(choose).collect(),
            _ => vec![json!({HUB: compare("!=", index)})],
        };
        let mut add_state = |name: &str, repeat: Option<Value>| {
            let transitions: Vec<Value> = leave.iter().cloned().chain(repeat).collect();
            let mut state = json!({"animations": [clip.short]});
            if !transitions.is_empty() {
                state["transitions"] = transitions.into();
            }
            all.insert(name.to_owned(), state);
        };
        // Only entering a state starts an animation anew, so a clip that plays once repeats between two.
        if let Some(condition) = &clip.repeat {
            let again = taken.claim(&format!("{state}_again"), "clip");
            add_state(state, Some(json!({&again: condition})));
            add_state(&again, Some(json!({state: condition})));
        } else {
            add_state(state, None);
        }
    }
    json!({"initial_state": states[0], "states": all})
}

/// The server entity's property that holds the clip's number, and what sets it: each entry with its path.
pub fn choice(identifier: &Identifier, clips: &[SwitchedClip]) -> Vec<(Vec<String>, Value)> {
    let [SwitchedClip { number: first, .. }, .., SwitchedClip { number: last, .. }] = clips else { return Vec::new() };
    let (namespace, property) = (identifier.namespace(), property(identifier));
    let (current, next) = (format!("q.property('{property}')"), format!("{namespace}:next_clip"));
    // The numbers of clips that have gone are stepped over.
    let mut following = format!("math.mod({current} + 1, {})", last + 1);
    if *first > 0 {
        following = format!("math.max({following}, {first})");
    }
    for pair in clips.windows(2).filter(|pair| pair[1].number > pair[0].number + 1) {
        following =
            format!("({current} >= {} && {current} < {1}) ? {1} : ({following})", pair[0].number, pair[1].number);
    }
    let path = |steps: &[&str]| steps.iter().map(|&step| step.to_owned()).collect();
    let interaction = json!({"interact_text": INTERACT_TEXT.0, "on_interact": {"event": next, "target": "self"}});
    let declaration = json!({"type": "int", "range": [0, last], "default": first, "client_sync": true});
    let mut entries = vec![
        (path(&["description", "properties", &property]), declaration),
        (path(&["components", "minecraft:interact"]), json!({"interactions": [interaction]})),
        (path(&["events", &next]), json!({"set_property": {&property: following}})),
    ];
    for SwitchedClip { short, number, .. } in clips {
        entries.push((
            path(&["events", &format!("{namespace}:play_{short}")]),
            json!({"set_property": {&property: number}}),
        ));
    }
    entries
}

/// Gives a server entity that exists, and that the user may have changed, the entries of [`choice`] for new clips.
/// The event of a clip that has gone is removed, unless the user has added to it.
pub fn update_choice(file: &mut Editor, identifier: &Identifier, clips: &[SwitchedClip]) -> Result<()> {
    let property = property(identifier);
    for (short, number) in numbers_of_events(identifier, &file.get(&["minecraft:entity"]).unwrap_or_default()) {
        let event = format!("{}:play_{short}", identifier.namespace());
        let path = ["minecraft:entity", "events", &event];
        let found = file.text_at(&path).and_then(|text| serde_json::from_str::<Value>(text).ok());
        let has_gone = !clips.is_empty() && clips.iter().all(|clip| clip.number != number);
        if has_gone && found == Some(json!({"set_property": {&property: number}})) {
            file.remove(&path)?;
        }
    }
    for (path, ours) in choice(identifier, clips) {
        let path: Vec<&str> = ["minecraft:entity"].into_iter().chain(path.iter().map(String::as_str)).collect();
        let Some(theirs) = file.get(&path) else {
            file.set(&path, &ours)?;
            continue;
        };
        let step = theirs["set_property"][&property].as_str();
        if theirs["range"][1].as_u64() < ours["range"][1].as_u64() {
            file.set(&[&path[..], &["range", "1"]].concat(), &ours["range"][1])?;
        } else if ours["set_property"][&property].is_string()
            && step.is_some_and(|step| step.contains(&format!("math.mod(q.property('{property}') + 1, ")))
        {
            file.set(&[&path[..], &["set_property", &property]].concat(), &ours["set_property"][&property])?;
        }
    }
    Ok(())
}

/// The numbers that the events of a server entity give.
pub fn numbers_of_events(identifier: &Identifier, entity: &Value) -> Vec<(String, usize)> {
    let (prefix, property) = (format!("{}:play_", identifier.namespace()), property(identifier));
    let number = |(name, event): (&String, &Value)| {
        Some((name.strip_prefix(&prefix)?.to_owned(), event["set_property"][&property].as_u64()? as u16 as usize))
    };
    entity["events"].as_object().into_iter().flatten().filter_map(number).collect()
}

/// The numbers that a switcher gives. Its first clip is 0 where it has no other.
pub fn numbers_of_controller(controller: &Value) -> Vec<(String, usize)> {
    let short = |state: &str| controller["states"][state]["animations"][0].as_str().map(str::to_owned);
    let states = controller["states"].as_object().into_iter().flat_map(Map::values);
    let transitions =
        states.filter_map(|state| state["transitions"].as_array()).flatten().filter_map(Value::as_object).flatten();
    let number = |(target, condition): (&String, &Value)| {
        Some((short(target)?, condition.as_str()?.rsplit_once(":clip') == ")?.1.parse::<u16>().ok()?.into()))
    };
    let first = controller["initial_state"].as_str().and_then(short).map(|short| (short, 0));
    transitions.filter_map(number).chain(first).collect()
}
