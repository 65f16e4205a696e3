//! Makes a summoned entity play its clips: one at a time, chosen by an event or by interacting with it.

use animc_core::{Clip, LoopMode};
use animc_files::names::Names;
use serde_json::{Map, Value, json};

use super::Addon;

/// Up to this many clips, each state leads straight to every other. Beyond it they meet in a hub, which costs a frame.
const MAX_DIRECT: usize = 16;
const HUB: &str = "default";

/// `shorts` holds the short name of each clip's animation. `has_behavior` is whether animc's behavior pack goes along.
pub fn add(addon: &mut Addon, shorts: &[String], clips: &[Clip], has_behavior: bool) {
    if clips.is_empty() {
        return;
    }
    let namespace = addon.identifier.namespace().to_owned();
    let property = format!("{namespace}:clip");
    let mut taken = Names::without(shorts.iter().map(String::as_str).chain([HUB]));
    let states: Vec<String> =
        shorts.iter().map(|short| if short == HUB { taken.claim(short, "clip") } else { short.clone() }).collect();
    // The user's own behavior pack may lack the property. Reading it would then log an error in every frame.
    let guard = if has_behavior { String::new() } else { format!("q.has_property('{property}') && ") };
    let compare = |operator: &str, clip: usize| format!("{guard}q.property('{property}') {operator} {clip}");
    let choose = |clip: usize| json!({&states[clip]: compare("==", clip)});

    let mut all = Map::new();
    if clips.len() > MAX_DIRECT {
        all.insert(HUB.to_owned(), json!({"transitions": (0..clips.len()).map(choose).collect::<Value>()}));
    }
    for (index, (clip, state)) in clips.iter().zip(&states).enumerate() {
        let leave: Vec<Value> = match clips.len() {
            ..=MAX_DIRECT => (0..clips.len()).filter(|&other| other != index).map(choose).collect(),
            _ => vec![json!({HUB: compare("!=", index)})],
        };
        let mut add_state = |name: &str, next: Option<&str>| {
            let repeat = next.map(|next| json!({next: "q.all_animations_finished"}));
            let transitions: Vec<Value> = leave.iter().cloned().chain(repeat).collect();
            let mut state = json!({"animations": [shorts[index]]});
            if !transitions.is_empty() {
                state["transitions"] = transitions.into();
            }
            all.insert(name.to_owned(), state);
        };
        // Only entering a state starts an animation anew, so a clip that plays once repeats between two.
        if clip.looping == LoopMode::Once && clip.duration > 0.0 {
            let again = taken.claim(&format!("{state}_again"), "clip");
            add_state(state, Some(&again));
            add_state(&again, Some(state));
        } else {
            add_state(state, None);
        }
    }
    let short = taken.claim("clips", "clip");
    addon.add_controller(&short, json!({"initial_state": states[0], "states": all}));
    addon.switcher = Some(short);
    if clips.len() > 1 {
        add_choice(&mut addon.behavior, &namespace, &property, shorts);
    }
}

/// The property that holds the clip's number, and the events that set it.
fn add_choice(behavior: &mut Value, namespace: &str, property: &str, shorts: &[String]) {
    let next = format!("{namespace}:next_clip");
    behavior["description"]["properties"][property] =
        json!({"type": "int", "range": [0, shorts.len() - 1], "default": 0, "client_sync": true});
    behavior["components"]["minecraft:interact"] =
        json!({"interactions": [{"interact_text": "Next clip", "on_interact": {"event": next, "target": "self"}}]});
    let following = format!("math.mod(q.property('{property}') + 1, {})", shorts.len());
    behavior["events"][&next] = json!({"set_property": {property: following}});
    for (index, short) in shorts.iter().enumerate() {
        behavior["events"][format!("{namespace}:play_{short}")] = json!({"set_property": {property: index}});
    }
}
