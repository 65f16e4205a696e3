//! A finished script, and its forms as JSON.

use std::collections::BTreeMap;
use std::fmt;

use animc_core::{Diagnostic, PIXELS_PER_METRE};
use animc_files::json::{decimal, number};
use animc_files::names::legal;
use animc_molang::{Expr, Kind, Program};
use glam::DVec3;
use serde_json::{Map, Value, json};

use super::clip::Hook;
use super::formula::Point;
use super::request::Request;
use super::server::Synced;

/// The worst that a script did when it was played.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MaxError {
    pub worst: f64,
    /// `px` or `degrees`.
    pub unit: &'static str,
    /// How many placements were judged.
    pub trials: usize,
}

impl fmt::Display for MaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "worst miss {} {} in {} trials", decimal(self.worst, 5), self.unit, self.trials)
    }
}

/// One animation of a script. It loops, as one of length 0 must to play at all.
#[derive(Clone, Debug)]
pub struct ScriptAnimation {
    /// What follows the script's name in its own, such as `_read`. The one that moves the bone has nothing there.
    pub suffix: String,
    pub bones: Map<String, Value>,
    /// The Molang on which it plays, unless it always does.
    pub condition: Option<String>,
    /// The variant of the geometry that it is for, unless it is for all.
    pub(super) variant: Option<usize>,
}

impl ScriptAnimation {
    /// As it stands under its id in a file.
    pub fn definition(&self) -> Value {
        json!({ "loop": true, "bones": self.bones })
    }

    /// Whether it belongs before all that the entity plays. The others belong after it.
    pub fn plays_first(&self) -> bool {
        self.suffix == "_rest"
    }
}

/// What ties one bone to the world.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Such as `head_look`. No other bone or goal of the rig has it.
    pub name: String,
    /// As the geometry spells it.
    pub bone: String,
    /// For the client entity's `scripts.initialize`.
    pub initialize: Vec<String>,
    /// For the end of its `scripts.pre_animation`.
    pub pre_animation: Vec<String>,
    /// In the order of play.
    pub animations: Vec<ScriptAnimation>,
    /// A bone that the geometry needs.
    pub new_bone: Option<Value>,
    /// The `visible_bounds_width` and `visible_bounds_height` that the geometry needs, if its own are too small.
    pub visible_bounds: Option<[f64; 2]>,
    /// Of `locate`: the variables that hold the world position.
    pub variables: Option<[String; 3]>,
    /// Of `locate`: the script-API module.
    pub module: Option<String>,
    pub miss: MaxError,
    pub warnings: Vec<Diagnostic>,
    /// The points that the server sets.
    pub(super) synced: Vec<Synced>,
    pub(super) hooks: Vec<Hook>,
}

/// Whether a short name is that of an animation of the script `name`.
pub(super) fn is_animation_of(short: &str, name: &str) -> bool {
    let suffix = short.strip_prefix("animc_").and_then(|rest| rest.strip_prefix(name));
    suffix.is_some_and(|suffix| {
        let word = suffix.trim_end_matches(|c: char| c.is_ascii_digit());
        suffix.is_empty() || ["_", "_rest", "_read", "_solve"].contains(&word)
    })
}

/// The operators, functions and queries that one evaluation runs at most.
fn count_operations(expr: &Expr) -> usize {
    let inner = expr.children().iter().map(count_operations);
    match expr.kind {
        Kind::IfElse(_) => 1 + inner.clone().take(1).sum::<usize>() + inner.skip(1).max().unwrap_or(0),
        Kind::Binary(..) | Kind::Negate(_) | Kind::Not(_) | Kind::If(_) | Kind::Math(..) | Kind::Query(..) => {
            1 + inner.sum::<usize>()
        }
        _ => inner.sum(),
    }
}

impl Script {
    /// The most operators, functions and queries that it runs in a frame.
    pub fn operations(&self) -> usize {
        let count = |text: &str| text.parse::<Program>().map_or(0, |program| count_operations(program.body()));
        let mut always: usize = self.pre_animation.iter().map(|line| count(line)).sum();
        let mut by_variant: BTreeMap<usize, usize> = BTreeMap::new();
        for animation in &self.animations {
            always += animation.condition.as_deref().map_or(0, count);
            let channels = animation.bones.values().filter_map(Value::as_object).flat_map(Map::values);
            let own: usize = channels.filter_map(Value::as_array).flatten().filter_map(Value::as_str).map(count).sum();
            match animation.variant {
                Some(variant) => *by_variant.entry(variant).or_default() += own,
                None => always += own,
            }
        }
        always + by_variant.into_values().max().unwrap_or(0)
    }

    /// The fields that clips need, through which they tell the script their clocks or weights: an id, a key and Molang.
    pub fn clip_fields(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.hooks.iter().map(|hook| (hook.clip.as_str(), hook.field, hook.value.as_str()))
    }

    /// `pivot` is where the bone rests, in file space.
    pub(super) fn describe_points(&mut self, request: &Request, pivot: DVec3, allowed_miss: f64) {
        for (index, (_, point)) in request.goal.points().into_iter().enumerate() {
            if let Point::Property(name) = point {
                self.synced.push(Synced::new(name, request, index == 0, pivot, &mut self.warnings));
            }
            let farthest = point.constant().unwrap_or_default().abs().max_element() as f32;
            let step = f64::from(farthest.next_up() - farthest) * PIXELS_PER_METRE;
            if step > 2.0 * allowed_miss {
                let (step, help) = (decimal(step, 2), "build nearer to the origin");
                let message = format!("{farthest} blocks out, Molang knows a position only in steps of {step} px");
                self.warnings.push(Diagnostic::new(message).with_cure(help));
            }
        }
    }

    /// The short name and the id of one of its animations in the entity with this identifier.
    pub fn animation_names(&self, animation: &ScriptAnimation, entity: &str) -> (String, String) {
        let short = format!("animc_{}{}", self.name, animation.suffix);
        (short.clone(), format!("animation.{}.{short}", dotted(entity)))
    }

    /// The entry of one of its animations in `animate`.
    pub fn animate_entry(&self, animation: &ScriptAnimation) -> Value {
        let short = self.animation_names(animation, "").0;
        animation.condition.as_ref().map_or(json!(short), |condition| json!({ &short: condition }))
    }

    /// The entries for the behaviour entity's `description.properties`.
    pub fn properties(&self) -> Map<String, Value> {
        self.synced.iter().flat_map(Synced::declarations).collect()
    }

    /// Each script-API module and its file name. `entity` is the identifier of the entity, where that is known.
    pub fn modules(&self, entity: Option<&str>) -> Vec<(String, String)> {
        let helpers = self.synced.iter().map(|point| (point.name(), point.helper(entity)));
        let all = helpers.chain(self.module.iter().map(|module| (self.name.as_str(), module.clone())));
        let owner = entity.map(|entity| format!("{}/", legal(entity, "entity"))).unwrap_or_default();
        all.map(|(name, text)| (format!("{owner}{}.js", name.replace(':', ".")), text)).collect()
    }
}

/// An entity's identifier as part of an id.
pub(super) fn dotted(entity: &str) -> String {
    entity.split(':').map(|part| legal(part, "entity")).collect::<Vec<_>>().join(".")
}

/// Scripts as one JSON document: `initialize`, `pre_animation` and `bones`, then whatever else they come with.
pub fn document(scripts: &[Script], entity: Option<&str>) -> Value {
    let lines = |of: fn(&Script) -> &Vec<String>| Value::from_iter(scripts.iter().flat_map(of).cloned());
    let mut document = json!({
        "initialize": lines(|script| &script.initialize),
        "pre_animation": lines(|script| &script.pre_animation),
        "bones": {},
    });
    for script in scripts {
        for animation in &script.animations {
            if animation.suffix.is_empty() {
                for (bone, channels) in &animation.bones {
                    for (key, value) in channels.as_object().into_iter().flatten() {
                        document["bones"][bone][key] = value.clone();
                    }
                }
            }
            // `bones` says it all for scripts that are one animation each.
            if scripts.iter().any(|script| script.animations.iter().any(|it| !it.suffix.is_empty())) {
                let (name, id) = script.animation_names(animation, entity.unwrap_or("demo:entity"));
                let entry = json!({ "name": name, "id": id, "animate": script.animate_entry(animation), "animation": animation.definition() });
                let list = &mut document[if animation.plays_first() { "play_first" } else { "play_last" }];
                *list = list.as_array().into_iter().flatten().cloned().chain([entry]).collect();
            }
        }
        script.properties().into_iter().for_each(|(name, value)| document["properties"][name] = value);
        script.modules(entity).into_iter().for_each(|(name, text)| document["modules"][name] = text.into());
        script.clip_fields().for_each(|(clip, field, value)| document[field][clip] = value.into());
        script.visible_bounds.iter().for_each(|bounds| document["visible_bounds"] = json!(bounds));
        script.new_bone.iter().for_each(|bone| document["new_bone"] = bone.clone());
        script.variables.iter().for_each(|variables| document["variables"] = json!(variables));
        let MaxError { worst, unit, trials } = script.miss;
        document["miss"][&script.bone] =
            json!({ "worst": number(worst, 6), "unit": unit, "trials": trials, "operations": script.operations() });
    }
    document
}
