//! Runs the commands that pose a model, tick by tick, and records what the server would send.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use animc_core::{Diagnostic, Event, EventKind, Place, Result};
use animc_display::{Fields, TICKS_PER_SECOND, Update};
use glam::{DQuat, DVec3};
use serde_json::Value;

use super::files::{FUNCTION, PackFiles};
use crate::instance::Look;
use crate::snbt;

/// How deep functions may call each other. A table of ticks takes five levels at most.
const MAX_DEPTH: usize = 16;
/// The commands that one pack may run, over all its clips.
const MAX_COMMANDS: usize = 200_000_000;
/// Ticks in one clip, as for writing.
const MAX_TICKS: u32 = 36_000;

/// A display as it is summoned.
pub struct Passenger {
    /// The number in its entity tag.
    number: usize,
    pub look: Look,
    pub rest: Fields,
}

impl Passenger {
    pub fn name(&self) -> String {
        match &self.look {
            Look::Item(id) => id.rsplit('/').next().unwrap_or(id).to_owned(),
            Look::Block(id) => format!("{} {}", self.number, id.strip_prefix("minecraft:").unwrap_or(id)),
        }
    }
}

/// One pass of a clip.
pub struct Recording {
    pub name: String,
    pub last_tick: u32,
    /// Whether it loops without a snap back to its first pose.
    pub is_seamless: bool,
    /// For each display: its pose before tick 0, and what it is sent on each tick.
    pub first: Vec<Fields>,
    pub updates: Vec<BTreeMap<u32, Update>>,
    pub events: Vec<Event>,
}

enum Action {
    Call(String),
    /// The number of a display, and its new data.
    Merge(usize, Value),
    Event(EventKind, String),
}

/// An action, and the ticks on which it runs.
type Command = (RangeInclusive<i64>, Action);

pub struct Interpreter<'a> {
    pack: &'a PackFiles,
    /// `NAMESPACE:ID`.
    model: &'a str,
    parsed: BTreeMap<String, Rc<Vec<Command>>>,
    commands_run: usize,
    /// The functions that hold commands of other kinds.
    pub skipped: BTreeSet<String>,
}

impl<'a> Interpreter<'a> {
    pub fn new(pack: &'a PackFiles, model: &'a str) -> Self {
        Self { pack, model, parsed: BTreeMap::new(), commands_run: 0, skipped: BTreeSet::new() }
    }

    fn text(&self, function: &str) -> Result<(std::path::PathBuf, String)> {
        self.pack.text(FUNCTION, function)?.ok_or_else(|| damaged(format!("the function {function} is missing")))
    }

    pub fn clips(&self) -> Result<Vec<String>> {
        self.pack.list(FUNCTION, &format!("{}/play", self.model))
    }

    pub fn passengers(&self) -> Result<Vec<Passenger>> {
        let (path, text) = self.text(&format!("{}/summon", self.model))?;
        let summon = text.lines().find(|line| line.trim_start().starts_with("summon ") && line.contains("Passengers"));
        let root = summon.and_then(|line| snbt::parse(&line[line.find('{')?..]));
        let listed = root.as_ref().and_then(|root| root["Passengers"].as_array());
        let listed = listed.ok_or_else(|| damaged("it has no `summon` command that can be read").in_file(&path))?;
        Ok(listed.iter().filter_map(passenger).collect())
    }

    pub fn record(&mut self, name: String, passengers: &[Passenger]) -> Result<Recording> {
        let home = format!("{}/internal/clip/{name}", self.model);
        let (path, step) = self.text(&format!("{home}/step"))?;
        let past_the_end = step.lines().find_map(|line| {
            line.trim().strip_prefix("execute unless score @s animc.tick matches ")?.split_once("..")?.0.parse().ok()
        });
        let past_the_end: u32 = past_the_end
            .filter(|tick| (1..=MAX_TICKS + 1).contains(tick))
            .ok_or_else(|| damaged("it does not say on which tick the clip ends").in_file(&path))?;
        let mut recording = Recording {
            name,
            last_tick: past_the_end - 1,
            is_seamless: step.lines().any(|line| line.trim() == "scoreboard players set @s animc.tick 0"),
            first: passengers.iter().map(|passenger| passenger.rest).collect(),
            updates: vec![BTreeMap::new(); passengers.len()],
            events: Vec::new(),
        };
        let by_number: BTreeMap<usize, usize> = passengers.iter().map(|it| it.number).zip(0..).collect();
        // A display keeps whatever a command leaves out.
        let mut held: Vec<Update> = passengers.iter().map(|passenger| Update::snap(0, passenger.rest)).collect();
        for tick in -1..i64::from(past_the_end) {
            self.run(&format!("{home}/ticks"), tick, 0, &mut |action| match action {
                Action::Merge(number, data) => {
                    let Some(&display) = by_number.get(number) else { return };
                    let update = &mut held[display];
                    update.fields = merged(update.fields, &data["transformation"]);
                    update.duration = data["interpolation_duration"].as_f64().map_or(update.duration, |it| it as u32);
                    update.delay = data["start_interpolation"].as_f64().map_or(update.delay, |it| it as i32);
                    match u32::try_from(tick) {
                        Ok(tick) => _ = recording.updates[display].insert(tick, Update { tick, ..*update }),
                        Err(_) => recording.first[display] = update.fields,
                    }
                }
                Action::Event(kind, name) => {
                    recording.events.push(Event::new(tick.max(0) as f64 / TICKS_PER_SECOND, *kind, name));
                }
                Action::Call(_) => {}
            })?;
        }
        Ok(recording)
    }

    fn run(&mut self, function: &str, tick: i64, depth: usize, act: &mut impl FnMut(&Action)) -> Result<()> {
        let commands = self.commands(function)?;
        self.commands_run += commands.len() + 1;
        if depth > MAX_DEPTH || self.commands_run > MAX_COMMANDS {
            return Err(damaged(format!("the function {function} calls itself, or runs without end")));
        }
        for (_, action) in commands.iter().filter(|(ticks, _)| ticks.contains(&tick)) {
            match action {
                Action::Call(callee) => self.run(callee, tick, depth + 1, act)?,
                _ => act(action),
            }
        }
        Ok(())
    }

    fn commands(&mut self, function: &str) -> Result<Rc<Vec<Command>>> {
        if let Some(known) = self.parsed.get(function) {
            return Ok(Rc::clone(known));
        }
        let (path, text) = self.text(function)?;
        let mut commands = Vec::new();
        for (index, line) in text.lines().map(str::trim).enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let place = Place::Text { line: index + 1, column: 1 };
            match parse(line, self.model).map_err(|error| error.at(place).in_file(&path))? {
                Some(command) => commands.push(command),
                None => _ = self.skipped.insert(function.to_owned()),
            }
        }
        Ok(Rc::clone(self.parsed.entry(function.to_owned()).or_insert(Rc::new(commands))))
    }
}

fn damaged(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).with_cure("write the model again with `animc convert FILE --to datapack`")
}

/// `None` for a command of a kind that animc does not write.
fn parse(line: &str, model: &str) -> Result<Option<Command>> {
    let mut rest = line.strip_prefix("execute ").unwrap_or(line);
    let mut ticks = i64::MIN..=i64::MAX;
    if let Some((range, tail)) =
        rest.strip_prefix("if score #tick animc.tick matches ").and_then(|it| it.split_once(' '))
    {
        let (low, high) = range.split_once("..").unwrap_or((range, range));
        let bound = |text: &str, open: i64| if text.is_empty() { Ok(open) } else { text.parse() };
        let (Ok(low), Ok(high)) = (bound(low, i64::MIN), bound(high, i64::MAX)) else {
            return Err(damaged(format!("{range:?} is no range of ticks")));
        };
        (ticks, rest) = (low..=high, tail);
    }
    if let Some(tail) = rest.strip_prefix("on passengers if entity @s[tag=animc_")
        && let Some((number, data)) = tail.split_once("] run data merge entity @s ")
        && let Ok(number) = number.parse()
    {
        let data = snbt::parse(data).ok_or_else(|| damaged("the data of this command cannot be read"))?;
        return Ok(Some((ticks, Action::Merge(number, data))));
    }
    if rest.starts_with("positioned ") {
        rest = rest.split_once(" run ").map_or(rest, |(_, command)| command);
    }
    let Some(function) = rest.trim_start_matches("run ").strip_prefix("function ") else { return Ok(None) };
    if function.strip_prefix(model).is_some_and(|path| path.starts_with("/internal/clip/")) {
        return Ok(Some((ticks, Action::Call(function.to_owned()))));
    }
    let hook = function.strip_prefix(&format!("#{model}/")).and_then(|path| path.split_once('/'));
    Ok(hook.and_then(|(kind, name)| Some((ticks, Action::Event(EventKind::from_name(kind)?, name.to_owned())))))
}

fn passenger(data: &Value) -> Option<Passenger> {
    let number = data["Tags"].as_array()?.iter().find_map(|tag| tag.as_str()?.strip_prefix("animc_")?.parse().ok())?;
    let block = data["block_state"]["id"].as_str().or(data["block_state"]["Name"].as_str());
    let look = match block {
        Some(id) => Look::Block(id.to_owned()),
        None => Look::Item(data["item"]["components"]["minecraft:item_model"].as_str()?.to_owned()),
    };
    Some(Passenger { number, look, rest: merged(Fields::IDENTITY, &data["transformation"]) })
}

fn merged(old: Fields, transformation: &Value) -> Fields {
    let vector = |key: &str| serde_json::from_value(transformation[key].clone()).ok().map(DVec3::from_array);
    let rotation = |key: &str| serde_json::from_value(transformation[key].clone()).ok().map(DQuat::from_array);
    Fields {
        translation: vector("translation").unwrap_or(old.translation),
        left: rotation("left_rotation").unwrap_or(old.left),
        scale: vector("scale").unwrap_or(old.scale),
        right: rotation("right_rotation").unwrap_or(old.right),
    }
}
