//! Animation controllers.

use animc_files::json::{Json, Member, Span, Text};

use super::animation::Effect;
use super::reader::{Expr, Reader};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controller {
    pub id: Text,
    pub initial_state: Option<Text>,
    pub states: Vec<State>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub name: Text,
    pub animations: Vec<Play>,
    /// Where `"animations": []` stands, if it does.
    pub empty_animations: Option<Span>,
    /// The first that holds is taken.
    pub transitions: Vec<Transition>,
    /// How it fades when it is left.
    pub fade: Fade,
    pub via_shortest_path: bool,
    pub on_entry: Vec<Text>,
    pub on_exit: Vec<Text>,
    pub variables: Vec<StateVariable>,
    pub sounds: Vec<Effect>,
    pub particles: Vec<Effect>,
}

/// A short name to play, and its weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Play {
    pub name: Text,
    pub weight: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub target: Text,
    pub condition: Expr,
}

/// The weight of a state that was left, as points in rising time. With none, it is gone at once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fade(pub Vec<(f64, f64)>);

#[derive(Clone, Debug, PartialEq)]
pub struct StateVariable {
    pub name: Text,
    pub input: Expr,
    /// Points in rising input; with none, the input passes as it is.
    pub remap_curve: Vec<(f64, f64)>,
}

impl Controller {
    pub(super) fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let json = reader.record(&member.value, "initial_state states")?;
        Some(Self {
            id: member.key.clone(),
            initial_state: reader.field(json, "initial_state", Reader::text),
            states: reader.required(json, "states", |reader, states| Some(reader.map(states, State::read)))?,
            span: member.span(),
        })
    }

    /// The place of a state, ignoring case.
    pub fn state(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|state| state.name.eq_ignore_ascii_case(name))
    }

    /// The place of `initial_state`, or of `default` where none is named.
    pub fn initial(&self) -> Option<usize> {
        self.state(self.initial_state.as_deref().unwrap_or("default"))
    }
}

impl State {
    fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let known = "animations transitions blend_transition blend_via_shortest_path on_entry on_exit variables \
            particle_effects sound_effects parameters";
        let json = reader.record(&member.value, known)?;
        let is_empty = |list: &&Member| list.value.is_array() && list.value.items().is_empty();
        Some(Self {
            name: member.key.clone(),
            animations: Play::read_list(reader, json, "animations"),
            empty_animations: json.member("animations").filter(is_empty).map(Member::span),
            transitions: reader.pairs_in(json, "transitions", |reader, Member { key, value }| {
                Some(Transition { target: key.clone(), condition: reader.expr(value)? })
            }),
            fade: reader.field(json, "blend_transition", Fade::read).unwrap_or_default(),
            via_shortest_path: reader.field(json, "blend_via_shortest_path", Reader::flag).unwrap_or_default(),
            on_entry: reader.script_in(json, "on_entry"),
            on_exit: reader.script_in(json, "on_exit"),
            variables: reader.map_in(json, "variables", StateVariable::read),
            sounds: reader.list_in(json, "sound_effects", Effect::read),
            particles: reader.list_in(json, "particle_effects", Effect::read),
        })
    }
}

impl Play {
    /// A field that lists names and `{name: weight}` objects.
    pub(super) fn read_list(reader: &mut Reader, object: &Json, key: &str) -> Vec<Self> {
        let entries = reader.list_in(object, key, |reader, item| match item.as_text() {
            Some(name) => Some(vec![Self { name, weight: Expr::Number(1.0) }]),
            None if item.is_object() => Some(reader.map(item, Self::read_weighted)),
            None => reader.wrong(item, "a name or { \"name\": \"Molang\" }"),
        });
        entries.into_iter().flatten().collect()
    }

    pub(super) fn read_weighted(reader: &mut Reader, Member { key, value }: &Member) -> Option<Self> {
        Some(Self { name: key.clone(), weight: reader.expr(value)? })
    }
}

impl Fade {
    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        if json.is_object() {
            return Some(Self(read_curve(reader, json)));
        }
        reader.seconds(json).filter(|&seconds| seconds > 0.0).map(|seconds| Self(vec![(0.0, 1.0), (seconds, 0.0)]))
    }

    pub fn seconds(&self) -> f64 {
        self.0.last().map_or(0.0, |&(time, _)| time)
    }
}

impl StateVariable {
    fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let json = reader.record(&member.value, "input remap_curve")?;
        Some(Self {
            name: member.key.clone(),
            input: reader.required(json, "input", Reader::expr)?,
            remap_curve: json.get("remap_curve").map_or_else(Vec::new, |curve| read_curve(reader, curve)),
        })
    }
}

fn read_curve(reader: &mut Reader, json: &Json) -> Vec<(f64, f64)> {
    let mut points = reader.map(json, |reader, point| Some((reader.time(&point.key)?, reader.number(&point.value)?)));
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}
