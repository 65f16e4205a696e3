//! A finished script, and its forms as JSON.

use std::fmt;

use animc_bedrock::files::ChannelKind;
use animc_core::{Diagnostic, PIXELS_PER_METRE};
use animc_files::json::decimal;
use animc_files::names::legal;
use glam::DVec3;
use serde_json::{Map, Value, json};

use super::builder::ScriptBuilder;
use super::clip::Clip;
use super::code::Statement;
use super::server::Synced;
use super::{Point, Request};

/// In bytes. The game runs all of a script on every frame, for every such entity.
const LONG_SCRIPT: usize = 64_000;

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
    /// For an animation that loops and always plays: a bone, one of its channels, and the Molang.
    pub channels: Vec<(String, ChannelKind, [String; 3])>,
    /// The id of the clip that plays meanwhile.
    pub clip: Option<String>,
    /// The `anim_time_update` through which that clip tells the script when it started.
    pub clip_clock: Option<String>,
    /// A bone that the geometry needs.
    pub new_bone: Option<Value>,
    /// Of `locate`: the variables that hold the world position.
    pub variables: Option<[String; 3]>,
    /// Of `locate`: the script-API module.
    pub module: Option<String>,
    pub miss: MaxError,
    pub warnings: Vec<Diagnostic>,
    /// The points that the server sets.
    pub(super) synced: Vec<Synced>,
    /// The point without which the bone has nothing to go for.
    pub(super) awaited: Option<Point>,
}

impl Script {
    /// Fills in the Molang, and gives its statements.
    pub(super) fn take_code(&mut self, builder: &ScriptBuilder, clip: Option<&Clip>) -> Vec<Statement> {
        let name_of = |joint: usize| builder.skeleton.joints()[joint].name.clone();
        self.channels =
            builder.channels.iter().map(|(joint, kind, value)| (name_of(*joint), *kind, value.clone())).collect();
        let results = self.channels.iter().map(|channel| &channel.2).chain(&self.variables).flatten();
        let statements = builder.code.needed_for(results);
        self.pre_animation = statements.iter().map(|line| format!("{} = {};", line.variable, line.value)).collect();

        let is_followed = |hook: &&(String, String)| statements.iter().any(|line| line.value.contains(&hook.0));
        let hook = clip.and_then(|clip| clip.hook.as_ref()).filter(is_followed);
        let variables = hook.map(|hook| &hook.0).into_iter().chain(statements.iter().map(|line| &line.variable));
        self.initialize = variables.map(|variable| format!("{variable} = 0;")).collect();
        self.clip = clip.map(|clip| clip.during.animation.id.value.clone());
        self.clip_clock = hook.map(|hook| hook.1.clone());

        let bytes: usize = self.pre_animation.iter().map(String::len).sum();
        if bytes > LONG_SCRIPT {
            let warning = Diagnostic::new(format!("the script for {:?} is {} kB long", self.bone, bytes / 1000));
            self.warnings.push(warning.with_cure("shorten the clip, or thin its keys with animc compact"));
        }
        statements
    }

    /// `pivot` is where the bone rests, in file space.
    pub(super) fn describe_points(&mut self, request: &Request, pivot: DVec3) {
        for (index, (label, point)) in request.goal.points().into_iter().enumerate() {
            if let Point::Property(name) = point {
                self.synced.push(Synced::new(name, request, index == 0, pivot, &mut self.warnings));
                self.awaited = self.awaited.take().or((label == "at").then(|| point.clone()));
            }
            let farthest = point.constant().unwrap_or_default().abs().max_element() as f32;
            let step = f64::from(farthest.next_up() - farthest) * PIXELS_PER_METRE;
            if step > 2.0 * request.allowed_miss() {
                let (step, help) = (decimal(step, 2), "build nearer to the origin");
                let message = format!("{farthest} blocks out, Molang knows a position only in steps of {step} px");
                self.warnings.push(Diagnostic::new(message).with_cure(help));
            }
        }
    }

    /// The `bones` of its animation.
    pub fn bones(&self) -> Map<String, Value> {
        let mut bones = Map::new();
        for (bone, kind, value) in &self.channels {
            bones.entry(bone).or_insert(Value::Null)[kind.name()] = json!(value);
        }
        bones
    }

    /// Its animation, as it stands under an id in a file. One of length 0 must loop to play at all.
    pub fn animation(&self) -> Value {
        json!({ "loop": true, "bones": self.bones() })
    }

    /// The short name and the id of its animation in the entity with this identifier.
    pub fn animation_names(&self, entity: &str) -> (String, String) {
        let owner: Vec<_> = entity.split(':').map(|part| legal(part, "entity")).collect();
        (format!("animc_{}", self.name), format!("animation.{}.animc_{}", owner.join("."), self.name))
    }

    /// Its entry in `animate`. Properties are 0 until the server sets them, and the bone would fly to the world's origin.
    pub fn animate_entry(&self, short: &str) -> Value {
        match self.awaited.as_ref().map(Point::terms) {
            Some([x, y, z]) => json!({ short: format!("(({x} != 0) || ({y} != 0)) || ({z} != 0)") }),
            None => json!(short),
        }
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

/// Scripts as one JSON document: `initialize`, `pre_animation` and `bones`, then whatever else they come with.
pub fn document(scripts: &[Script], entity: Option<&str>) -> Value {
    let lines = |of: fn(&Script) -> &Vec<String>| Value::from_iter(scripts.iter().flat_map(of).cloned());
    let mut document = json!({
        "initialize": lines(|script| &script.initialize),
        "pre_animation": lines(|script| &script.pre_animation),
        "bones": scripts.iter().flat_map(Script::bones).collect::<Map<_, _>>(),
    });
    for script in scripts {
        script.properties().into_iter().for_each(|(name, value)| document["properties"][name] = value);
        script.modules(entity).into_iter().for_each(|(name, text)| document["modules"][name] = text.into());
        if let (Some(clip), Some(clock)) = (&script.clip, &script.clip_clock) {
            document["anim_time_update"][clip] = json!(clock);
        }
        script.new_bone.iter().for_each(|bone| document["new_bone"] = bone.clone());
        script.variables.iter().for_each(|variables| document["variables"] = json!(variables));
        let MaxError { worst, unit, trials } = script.miss;
        document["miss"][&script.bone] =
            json!({ "worst": animc_files::json::number(worst, 6), "unit": unit, "trials": trials });
    }
    document
}
