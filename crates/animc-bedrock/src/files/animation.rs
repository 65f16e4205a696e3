//! Animation files.

use animc_core::LoopMode;
use animc_files::json::{Json, Kind, Member, Problem, Span, Text};
use glam::DVec3;

use super::geckolib;
use super::reader::{Dialect, Expr, Reader};
use crate::easing::Easing;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    pub id: Text,
    pub dialect: Dialect,
    pub looping: LoopMode,
    /// `animation_length`, where it is written. See [`Self::length`].
    pub stated_length: Option<f64>,
    pub anim_time_update: Option<Expr>,
    pub start_delay: Option<Expr>,
    pub loop_delay: Option<Expr>,
    pub blend_weight: Option<Expr>,
    pub override_previous: bool,
    pub bones: Vec<BoneTracks>,
    /// Where `"bones": {}` stands, if it does.
    pub empty_bones: Option<Span>,
    /// One entry for each string.
    pub timeline: Vec<Timed<Text>>,
    pub sounds: Vec<Timed<Effect>>,
    pub particles: Vec<Timed<Effect>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Timed<T> {
    pub time: f64,
    pub time_span: Span,
    pub value: T,
}

/// A sound or a particle effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// A short name of the client entity.
    pub effect: Text,
    pub locator: Option<Text>,
    pub pre_effect_script: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChannelKind {
    Position,
    Rotation,
    Scale,
}

impl ChannelKind {
    pub const ALL: [Self; 3] = [Self::Position, Self::Rotation, Self::Scale];

    /// Its key in a file.
    pub fn name(self) -> &'static str {
        ["position", "rotation", "scale"][self as usize]
    }

    /// The value that changes nothing.
    pub fn neutral(self) -> DVec3 {
        if self == Self::Scale { DVec3::ONE } else { DVec3::ZERO }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoneTracks {
    pub name: Text,
    pub relative_to_entity: bool,
    /// At most one of each kind, but for a rotation written as a list of one-axis objects: that gives one for each.
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub kind: ChannelKind,
    /// In the order of the file. A plain value is one key at time 0.
    pub keys: Vec<Key>,
    /// Whether it is written as an object of times.
    pub keyed: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub time: f64,
    /// The value from this time on: `post`, or the only one that is written.
    pub post: Vector,
    /// `pre`, where both are written.
    pub pre: Option<Box<Vector>>,
    /// Whether it is an object with `post` and no `pre`.
    pub post_only: bool,
    /// Whether `lerp_mode` is `catmullrom`.
    pub smooth: bool,
    /// GeckoLib's easing of the way to this key. `None` if that is plainly straight, and linear for an unknown name.
    pub easing: Option<Easing>,
    pub time_span: Span,
    /// From the time to the end of the value.
    pub span: Span,
}

/// Three components, however they were spelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector(pub [Expr; 3]);

impl Animation {
    pub(super) fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let known = "loop animation_length anim_time_update start_delay loop_delay blend_weight \
            override_previous_animation bones timeline sound_effects particle_effects";
        let json = reader.record(&member.value, known)?;
        let looping = |reader: &mut Reader, json: &Json| match &json.kind {
            _ if reader.is_geckolib() => Some(geckolib::loop_mode(json)),
            Kind::Bool(repeats) => Some(if *repeats { LoopMode::Loop } else { LoopMode::Once }),
            Kind::String(text) if text == "hold_on_last_frame" => Some(LoopMode::Hold),
            _ => reader.wrong(json, "true, false or \"hold_on_last_frame\""),
        };
        let is_empty = |bones: &&Member| bones.value.is_object() && bones.value.members().is_empty();
        Some(Self {
            id: member.key.clone(),
            dialect: reader.dialect,
            looping: reader.field(json, "loop", looping).unwrap_or_default(),
            stated_length: reader.field(json, "animation_length", Reader::seconds),
            anim_time_update: reader.field(json, "anim_time_update", Reader::expr),
            start_delay: reader.field(json, "start_delay", Reader::expr),
            loop_delay: reader.field(json, "loop_delay", Reader::expr),
            blend_weight: reader.field(json, "blend_weight", Reader::expr),
            override_previous: reader.field(json, "override_previous_animation", Reader::flag).unwrap_or_default(),
            bones: reader.map_in(json, "bones", BoneTracks::read),
            empty_bones: json.member("bones").filter(is_empty).map(Member::span),
            timeline: read_timed(reader, json, "timeline", Reader::text),
            sounds: read_timed(reader, json, "sound_effects", Effect::read),
            particles: read_timed(reader, json, "particle_effects", Effect::read),
            span: member.span(),
        })
    }

    /// `animation_length`, or else the time of the last key or event.
    pub fn length(&self) -> f64 {
        self.stated_length.unwrap_or_else(|| {
            let keys = self.channels().flat_map(|(_, channel)| &channel.keys).map(|key| key.time);
            keys.chain(self.event_times().map(|(time, _)| time)).fold(0.0, f64::max)
        })
    }

    pub fn channels(&self) -> impl Iterator<Item = (&BoneTracks, &Channel)> {
        self.bones.iter().flat_map(|bone| bone.channels.iter().map(move |channel| (bone, channel)))
    }

    /// The time of each timeline entry, sound and particle effect, and where it is written.
    pub fn event_times(&self) -> impl Iterator<Item = (f64, Span)> + '_ {
        let effects = self.sounds.iter().chain(&self.particles).map(|event| (event.time, event.time_span));
        self.timeline.iter().map(|event| (event.time, event.time_span)).chain(effects)
    }

    /// How many keys it holds; a plain value counts as one.
    pub fn key_count(&self) -> usize {
        self.channels().map(|(_, channel)| channel.keys.len()).sum()
    }

    /// The Molang of its clock, its weight and its keys. A string that stands for three components comes once.
    pub fn expressions(&self) -> impl Iterator<Item = &Text> {
        let fields = [&self.anim_time_update, &self.start_delay, &self.loop_delay, &self.blend_weight];
        let keys = self.channels().flat_map(|(_, channel)| &channel.keys).flat_map(Key::molang);
        fields.into_iter().flatten().filter_map(Expr::as_molang).chain(keys)
    }
}

fn read_timed<T>(
    reader: &mut Reader,
    json: &Json,
    key: &str,
    read: fn(&mut Reader, &Json) -> Option<T>,
) -> Vec<Timed<T>> {
    let entries = reader.map_in(json, key, |reader, Member { key, value }| {
        let (time, time_span) = (reader.time(key)?, key.span);
        Some(reader.one_or_list(value, read).into_iter().map(move |value| Timed { time, time_span, value }))
    });
    entries.into_iter().flatten().collect()
}

impl Effect {
    pub(super) fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        reader.record(json, "effect locator pre_effect_script bind_to_actor")?;
        Some(Self {
            effect: reader.required(json, "effect", Reader::text)?,
            locator: reader.field(json, "locator", Reader::text).filter(|name| !name.is_empty()),
            pre_effect_script: reader.field(json, "pre_effect_script", Reader::text),
        })
    }
}

impl BoneTracks {
    fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let json = reader.record(&member.value, "position rotation scale relative_to")?;
        let relative = |reader: &mut Reader, json: &Json| match json.get("rotation").and_then(Json::as_str) {
            Some("entity") => Some(()),
            _ => reader.wrong(json, "{ \"rotation\": \"entity\" }"),
        };
        let mut channels = Vec::new();
        for kind in ChannelKind::ALL {
            match json.get(kind.name()) {
                Some(list) if kind == ChannelKind::Rotation && list.items().first().is_some_and(Json::is_object) => {
                    channels.extend(reader.list(list, Channel::read_one_axis));
                }
                Some(value) => channels.push(Channel::read(reader, kind, value)),
                None => {}
            }
        }
        let relative_to_entity = reader.field(json, "relative_to", relative).is_some();
        Some(Self { name: member.key.clone(), relative_to_entity, channels })
    }
}

impl Channel {
    fn read(reader: &mut Reader, kind: ChannelKind, json: &Json) -> Self {
        let is_one_key = ["pre", "post", "vector"].iter().any(|name| json.get(name).is_some());
        let keyed = json.is_object() && !is_one_key;
        let keys = if keyed {
            reader.map(json, |reader, member| {
                // Old exporters put these beside the times, where the mod passes them over.
                if reader.is_geckolib() && ["easing", "easingArgs", "lerp_mode"].contains(&member.key.as_str()) {
                    return None;
                }
                let time = reader.time(&member.key)?;
                Some(Key { time, time_span: member.key.span, span: member.span(), ..Key::read(reader, &member.value)? })
            })
        } else {
            Key::read(reader, json).into_iter().collect()
        };
        Self { kind, keys, keyed, span: json.span }
    }

    fn read_one_axis(reader: &mut Reader, json: &Json) -> Option<Self> {
        reader.record(json, "x y z")?;
        let components =
            ["x", "y", "z"].map(|axis| reader.field(json, axis, Reader::expr).unwrap_or(Expr::Number(0.0)));
        let keys = vec![Key::plain(Vector(components), json.span)];
        Some(Self { kind: ChannelKind::Rotation, keys, keyed: false, span: json.span })
    }

    /// The keys in rising time. Of two at one time, the later in the file counts.
    pub fn sorted_keys(&self) -> Vec<&Key> {
        let mut keys: Vec<&Key> = self.keys.iter().rev().collect();
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        keys.dedup_by_key(|key| key.time);
        keys
    }
}

impl Key {
    /// A linear key at time 0.
    pub fn plain(post: Vector, span: Span) -> Self {
        Self { time: 0.0, post, pre: None, post_only: false, smooth: false, easing: None, time_span: span, span }
    }

    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        if !json.is_object() {
            return Some(Self::plain(Vector::read(reader, json)?, json.span));
        }
        if reader.is_geckolib() {
            return Self::read_geckolib(reader, json);
        }
        if let Some(member) = json.member("vector") {
            let message = "\"vector\" is GeckoLib's form of a key, which Bedrock does not read";
            let help = "convert the file, outside this pack, with `animc convert --to bedrock`";
            reader.problems.push(Problem::new("wrong-type", member.key.span, message, help));
            return None;
        }
        reader.record(json, "pre post lerp_mode");
        let smooth = reader.field(json, "lerp_mode", |reader, mode| match mode.as_str() {
            Some(name @ ("linear" | "catmullrom")) => Some(name == "catmullrom"),
            _ => reader.wrong(mode, "\"linear\" or \"catmullrom\""),
        });
        let pre = reader.field(json, "pre", Vector::read);
        let post_only = json.get("pre").is_none();
        let (pre, post) = if post_only || json.get("post").is_some() {
            (pre.map(Box::new), reader.required(json, "post", Vector::read)?)
        } else {
            (None, pre?)
        };
        Some(Self { pre, post_only, smooth: smooth.unwrap_or_default(), ..Self::plain(post, json.span) })
    }

    /// `vector`, `pre` and `post` may each stand inside another.
    fn read_geckolib(reader: &mut Reader, json: &Json) -> Option<Self> {
        let value = |names: [&str; 3]| {
            let mut value = json;
            while let Some(inner) = names.iter().find_map(|name| value.get(name)) {
                value = inner;
            }
            value
        };
        let (before, after) = (value(["vector", "pre", "post"]), value(["vector", "post", "pre"]));
        if after.is_object() {
            return reader.missing(after, "vector");
        }
        let pre = (before.span != after.span).then(|| Vector::read(reader, before)).flatten().map(Box::new);
        let (smooth, easing) = geckolib::interpolation(reader, json);
        Some(Self { pre, smooth, easing, ..Self::plain(Vector::read(reader, after)?, json.span) })
    }

    /// The value that the channel arrives with.
    pub fn pre(&self) -> &Vector {
        self.pre.as_deref().unwrap_or(&self.post)
    }

    /// Each Molang string of the key, once.
    pub fn molang(&self) -> impl Iterator<Item = &Text> {
        self.pre.as_deref().into_iter().chain([&self.post]).flat_map(|Vector(components)| {
            let written = if components[0] == components[1] && components[1] == components[2] { 1 } else { 3 };
            components[..written].iter().filter_map(Expr::as_molang)
        })
    }
}

impl Vector {
    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        let all = |value: Expr| Self([value.clone(), value.clone(), value]);
        let component = |reader: &mut Reader, json: &Json| match json.kind {
            Kind::Bool(_) => reader.wrong(json, "a number or a Molang string"),
            Kind::String(_) if reader.is_geckolib() => json.as_text().map(geckolib::expression),
            _ => reader.expr(json),
        };
        match json.items() {
            _ if !json.is_array() => component(reader, json).map(all),
            [only] => component(reader, only).map(all),
            [_, _, _] => reader.list(json, component).try_into().ok().map(Self),
            _ => reader.wrong(json, "an array of 3 values"),
        }
    }

    /// The value, if no component is Molang.
    pub fn as_numbers(&self) -> Option<DVec3> {
        Some(DVec3::new(self.0[0].as_number()?, self.0[1].as_number()?, self.0[2].as_number()?))
    }
}
