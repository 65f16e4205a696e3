//! Events as the timeline, the sounds and the particles of an animation.

use animc_core::{Clip, Diagnostic, Event, EventKind, LoopMode};
use animc_files::json::decimal;
use animc_files::names::{self, Names};
use animc_molang::{ProblemKind, Program, Site, Version};
use serde_json::{Map, Value, json};

use super::Skeleton;
use super::animation::time_key;

/// Who reads the events.
pub enum Listener<'a> {
    /// The game, which finds effects by short names in the description of this client entity.
    Entity(&'a mut Value),
    /// A mod, which hands the text to its own code, and takes one entry of a kind at a time.
    Mod,
}

/// How far apart a mod gets events that happen at once, in seconds.
const NUDGE: f64 = 1e-4;

/// Adds the events of `clip` to its animation.
pub fn add(
    animation: &mut Map<String, Value>,
    clip: &Clip,
    skeleton: &Skeleton,
    mut listener: Listener<'_>,
    warnings: &mut Vec<Diagnostic>,
) {
    let mut timed: Vec<(f64, &Event)> = clip.events.iter().map(|event| (clock(clip, event), event)).collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (mut time, event) in timed {
        let about = |warning: Diagnostic| {
            warning.about(format_args!("clip {:?}, {} {:?} at {time} s", clip.name, event.kind.name(), event.payload))
        };
        let (table, value) = match (event.kind, &mut listener) {
            (EventKind::Sound | EventKind::Particle, listener) => {
                let table = if event.kind == EventKind::Sound { "sound_effects" } else { "particle_effects" };
                let mut effect = match listener {
                    Listener::Entity(description) => {
                        json!({"effect": short_name(&mut description[table], &event.payload)})
                    }
                    Listener::Mod => json!({"effect": event.payload}),
                };
                match event.locator.map(|node| skeleton.locator_of(node)) {
                    Some(Some(locator)) => effect["locator"] = locator.into(),
                    Some(None) => {
                        let lost = about(Diagnostic::new("the model lacks its locator, so it plays at the origin"));
                        // Nobody hears where in a body a sound starts.
                        let is_sound = event.kind == EventKind::Sound;
                        warnings.push(if is_sound { lost.with_summary("sounds play at the origin") } else { lost });
                    }
                    None => {}
                }
                (table, effect)
            }
            (EventKind::Marker | EventKind::Molang, Listener::Mod) => ("timeline", event.payload.as_str().into()),
            (EventKind::Marker, _) => {
                let counter = format!("v.marker_{}", names::legal(&event.payload, "at"));
                ("timeline", format!("{counter} = ({counter} ?? 0) + 1;").into())
            }
            (EventKind::Molang, _) => match statements(&event.payload) {
                Ok(text) => ("timeline", text.into()),
                Err(fault) => {
                    warnings.push(about(fault.about("it is left out, since the game would refuse the whole file")));
                    continue;
                }
            },
            _ => continue,
        };
        let entries = animation.entry(table).or_insert(json!({}));
        while matches!(listener, Listener::Mod) && entries.get(time_key(time)).is_some() {
            time = rounded(time + NUDGE);
        }
        match &mut entries[time_key(time)] {
            slot @ Value::Null => *slot = value,
            Value::Array(list) => list.push(value),
            slot => *slot = json!([slot.take(), value]),
        }
    }
}

fn rounded(time: f64) -> f64 {
    decimal(time, 4).parse().unwrap_or(time)
}

/// The time of an event in the animation. In a loop, an entry at the very end would never fire.
fn clock(clip: &Clip, event: &Event) -> f64 {
    let (time, end) =
        (rounded((event.time - clip.start).max(0.0)), rounded((clip.duration * 1e4 + 0.01).floor() / 1e4));
    if clip.looping == LoopMode::Loop && time >= end { 0.0 } else { time.min(end) }
}

/// The short name of an effect in a table of the client entity, added if it is new.
fn short_name(table: &mut Value, id: &str) -> String {
    let entries = table.as_object().into_iter().flatten();
    if let Some((known, _)) = entries.clone().find(|(_, value)| *value == id) {
        return known.clone();
    }
    let short = Names::without(entries.map(|(name, _)| name.as_str())).claim(id, "effect");
    table[&short] = id.into();
    short
}

/// Molang as a timeline takes it.
fn statements(source: &str) -> Result<String, Diagnostic> {
    let source = source.trim();
    let text = if source.ends_with(';') { source.to_owned() } else { format!("{source};") };
    let refuse = |problem: animc_molang::Problem| {
        Diagnostic::new(problem.message()).with_cure(problem.help().unwrap_or("mend the marker in the source"))
    };
    let problems = Program::parse(&text, Version::LATEST).map_err(refuse)?.check(Site::default());
    let is_fatal =
        |kind| matches!(kind, ProblemKind::UnknownQuery | ProblemKind::QueryArguments | ProblemKind::Misplaced);
    problems.into_iter().find(|problem| is_fatal(problem.kind())).map_or(Ok(text), |problem| Err(refuse(problem)))
}
