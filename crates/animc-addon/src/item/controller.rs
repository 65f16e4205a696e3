//! Makes an attachable play its clips as its holder holds, uses and swings it.

use serde_json::{Map, Value, json};

use crate::Addon;

/// The seconds in which one clip gives way to the next. A swing lasts only 0.3.
const FADE: f64 = 0.08;
const IN_MAIN_HAND: &str = "c.item_slot == 'main_hand'";
/// Counting swings, in place of flagging one, holds however often the game runs the script in a frame.
const COUNT_SWINGS: &str = "v.swings = v.swings + ((v.attack_time > 0) && ((v.last_attack_time <= 0) || \
    (v.attack_time < v.last_attack_time)));";
const HAS_NEW_SWING: &str = "v.swings > v.swings_played";

/// Plays those of the animations `hold`, `use` and `swing` that `addon` has.
pub fn add(addon: &mut Addon) {
    let animation = |role: &str| addon.animations.get(&addon.identifier.animation(role)).cloned();
    let (hold, using, swing) = (animation("hold"), animation("use"), animation("swing"));
    let scripts = &mut addon.client["scripts"];
    // Where the others leave its bones alone, it goes on under them.
    let is_apart = |hold: &Value| using.iter().chain(&swing).all(|other| !shares_a_bone(hold, other));
    let holds_always = hold.as_ref().is_some_and(is_apart);
    if let Some(animate) = scripts["animate"].as_array_mut().filter(|_| holds_always) {
        animate.push("hold".into());
    }
    if using.is_none() && swing.is_none() {
        return;
    }

    let (mut states, mut statements, mut from_rest) = (Map::new(), Vec::new(), Vec::new());
    if let Some(swing) = &swing {
        let variables = ["attack_time", "swings", "swings_played"];
        scripts["initialize"] = variables.iter().map(|name| format!("v.{name} = 0;")).collect();
        statements.push("v.last_attack_time = v.attack_time;".to_owned());
        statements.push(format!("v.attack_time = ({IN_MAIN_HAND}) ? (c.owning_entity->v.attack_time) : 0;"));
        statements.push(COUNT_SWINGS.to_owned());
        from_rest.push(json!({"swing": HAS_NEW_SWING}));
        let is_over = if has_length(swing) { "q.all_animations_finished" } else { "v.attack_time <= 0" };
        // A state cannot enter itself, so two take turns.
        for (name, other) in [("swing", "swing_again"), ("swing_again", "swing")] {
            let mut own = state(Some("swing"), vec![json!({other: HAS_NEW_SWING}), json!({"default": is_over})]);
            own["on_entry"] = json!(["v.swings_played = v.swings;"]);
            states.insert(name.to_owned(), own);
        }
    }
    if let Some(using) = &using {
        statements.push(format!("v.is_using = ({IN_MAIN_HAND}) && (q.main_hand_item_use_duration > 0);"));
        // A tap plays the whole clip.
        let is_over = if has_length(using) { "(!v.is_using) && q.all_animations_finished" } else { "!v.is_using" };
        let transitions = from_rest.iter().cloned().chain([json!({"default": is_over})]).collect();
        states.insert("use".to_owned(), state(Some("use"), transitions));
        from_rest.push(json!({"use": "v.is_using"}));
    }
    scripts["pre_animation"] = statements.into();
    let at_rest = state((hold.is_some() && !holds_always).then_some("hold"), from_rest);
    states.shift_insert(0, "default".to_owned(), at_rest);
    addon.add_controller("wield", json!({"initial_state": "default", "states": states}));
}

fn state(animation: Option<&str>, transitions: Vec<Value>) -> Value {
    // The game refuses a whole file for one empty list of animations.
    let mut state = animation.map_or(json!({}), |short| json!({"animations": [short]}));
    state["transitions"] = transitions.into();
    state["blend_transition"] = FADE.into();
    state["blend_via_shortest_path"] = true.into();
    state
}

fn has_length(animation: &Value) -> bool {
    animation.get("animation_length").is_some()
}

fn shares_a_bone(a: &Value, b: &Value) -> bool {
    a["bones"].as_object().is_some_and(|bones| bones.keys().any(|bone| b["bones"].get(bone).is_some()))
}
