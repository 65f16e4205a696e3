//! Sorts a script's code into `initialize`, `pre_animation` and animations.

use std::collections::BTreeSet;

use animc_core::Diagnostic;
use serde_json::{Map, Value, json};

use super::builder::ScriptBuilder;
use super::clip::CLIP_COUNT;
use super::code::Statement;
use super::formula::Point;
use super::request::Request;
use super::script::{Script, ScriptAnimation};
use super::term::Term;
use super::variants::Variant;

/// In bytes. The game runs all of a script on every frame, for every such entity.
const LONG_SCRIPT: usize = 64_000;

/// When the script's animations play.
pub(super) struct Conditions {
    /// The number of the variant that is drawn, if there are several.
    drawn: Option<Term>,
    /// Whether the server has set the point, if it must. Until then the bone would fly to the world's origin.
    has_point: Option<String>,
}

impl Conditions {
    pub fn new(builder: &mut ScriptBuilder, request: &Request, drawn: Option<Term>) -> Self {
        let Some(("at", point @ Point::Property(_))) = request.goal.points().first().copied() else {
            return Self { drawn, has_point: None };
        };
        let [x, y, z] = point.terms();
        let mut is_set = format!("(({x} != 0) || ({y} != 0)) || ({z} != 0)");
        if drawn.is_some() || !builder.probes.is_empty() {
            is_set = builder.code.name("on", &Term::atom(format!("({is_set})"))).bare();
        }
        Self { drawn, has_point: Some(is_set) }
    }
}

/// The condition on which a variant's animations play, unless they always do.
fn condition(builder: &ScriptBuilder, request: &Request, conditions: &Conditions, variant: usize) -> Option<String> {
    let mut parts = Vec::from_iter(conditions.drawn.as_ref().map(|drawn| format!("{drawn} == {variant}")));
    parts.extend(conditions.has_point.clone());
    // `relative_to` holds at any weight.
    let is_relative = builder.outputs.iter().any(|output| output.variant == variant && output.is_relative_to_entity);
    if is_relative && request.weight.is_some() {
        parts.push(format!("{} > 0", builder.weight));
    }
    parts.into_iter().reduce(|all, next| format!("({all}) && ({next})"))
}

/// Fills in the script's Molang, less what nothing depends on. Gives the statements whose values the user gave.
pub(super) fn assemble(
    script: &mut Script,
    builder: &ScriptBuilder,
    request: &Request,
    variants: &[Variant],
    shared: &Conditions,
) -> Vec<Statement> {
    let conditions: Vec<_> = (0..variants.len()).map(|it| condition(builder, request, shared, it)).collect();
    let variables = script.variables.clone();
    let results = builder.outputs.iter().map(|output| &output.value).chain(&variables).flatten();
    let (statements, used) = builder.code.needed_for(results.chain(conditions.iter().flatten()));
    let lines = |solver| statements.iter().filter(move |it| it.solver == solver).map(Statement::line);
    let mut add = |suffix: String, bones: Map<String, Value>, variant: Option<usize>| {
        if !bones.is_empty() {
            let condition = variant.map_or(&shared.has_point, |variant| &conditions[variant]).clone();
            script.animations.push(ScriptAnimation { suffix, bones, condition, variant });
        }
    };

    let probes: Vec<_> = builder.probes.iter().filter(|probe| used.contains(probe.variable.bare().as_str())).collect();
    for (suffix, is_rest) in [("_rest", true), ("_read", false)] {
        let mut bones = Map::new();
        for probe in probes.iter().filter(|probe| probe.is_rest == is_rest) {
            let neutral = probe.kind.neutral().x as u8;
            let channel = &mut bones.entry(&probe.bone).or_insert(Value::Null)[probe.kind.name()];
            if channel.is_null() {
                *channel = json!([neutral, neutral, neutral]);
            }
            channel[probe.axis] = json!(format!("{} = this; return {neutral};", probe.variable));
        }
        add(suffix.to_owned(), bones, None);
    }
    for (index, variant) in variants.iter().enumerate() {
        let number = if index == 0 { String::new() } else { (index + 1).to_string() };
        // In a channel, it is sure to run after the channels of the animations before it.
        let solver: Vec<String> = lines(Some(index)).collect();
        let host = (!solver.is_empty()).then(|| {
            let bone = variant.skeleton.joints()[variant.joint].name.clone();
            (bone, json!({ "rotation": [format!("{} return 0;", solver.join(" ")), 0, 0] }))
        });
        add(format!("_solve{number}"), host.into_iter().collect(), Some(index));
        let mut bones = Map::new();
        for output in builder.outputs.iter().filter(|output| output.variant == index) {
            let bone = bones.entry(&output.bone).or_insert(Value::Null);
            if output.is_relative_to_entity {
                bone["relative_to"] = json!({ "rotation": "entity" });
            }
            bone[output.kind.name()] = json!(output.value);
        }
        add(if index == 0 { number } else { format!("_{number}") }, bones, Some(index));
    }

    for hook in builder.hooks.iter().filter(|hook| used.contains(hook.variable.as_str())) {
        if !script.hooks.contains(hook) {
            script.hooks.push(hook.clone());
        }
    }
    // A clip that does not play publishes nothing, so each frame starts from 0.
    let turns =
        script.hooks.iter().filter(|hook| hook.field == "blend_weight").flat_map(|it| [CLIP_COUNT, &it.variable]);
    let resets: BTreeSet<String> = turns.map(|variable| format!("{variable} = 0;")).collect();
    script.pre_animation = resets.into_iter().chain(lines(None)).collect();
    let hooked = script.hooks.iter().flat_map(|hook| [&hook.variable].into_iter().chain(&hook.also));
    let published = hooked.cloned().chain(probes.iter().map(|it| it.variable.bare()));
    let mut seen = BTreeSet::new();
    let variables =
        published.chain(statements.iter().map(|it| it.variable.clone())).filter(|it| seen.insert(it.clone()));
    script.initialize = variables.map(|variable| format!("{variable} = 0;")).collect();

    let bytes: usize = statements.iter().map(|statement| statement.line().len()).sum();
    if bytes > LONG_SCRIPT {
        let warning = Diagnostic::new(format!("the script for {:?} is {} kB long", script.bone, bytes / 1000));
        script
            .warnings
            .push(warning.with_cure("give the pack whose entity plays the clip as RIG, or run animc compact on it"));
    }
    statements.into_iter().filter(|statement| statement.input.is_some()).collect()
}
