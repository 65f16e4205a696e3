//! A project's animations, bound to its skeleton.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::Skeleton;
use animc_bedrock::files::{self, ChannelKind, Timed};
use animc_bedrock::player::{BoundAnimation, BoundBone};
use animc_bedrock::script::Compiler;
use animc_core::limits::MAX_CLIPS;
use animc_core::{Diagnostic, Event, EventKind, LoopMode, Role};
use animc_files::json::{Json, Kind, Member, Problem, Span, Text};
use animc_files::warning_listing;
use animc_molang::Program;

use super::dialect::Dialect;
use super::fields::{Fields, Result, over_limit, wrong_type};
use super::keys::{ChannelReader, Findings, Keyframe, seconds};
use super::molang::Placeholders;
use super::outliner::Outliner;

/// The fields that make an animation's clock differ from its timeline, in the game.
const CLOCK_FIELDS: [&str; 3] = ["anim_time_update", "start_delay", "loop_delay"];
/// Each takes a pass over the text to be placed.
const MAX_FAULT_WARNINGS: usize = 10;

#[derive(Clone, Debug)]
pub struct Animation {
    pub name: String,
    pub bound: BoundAnimation,
    /// Their locators are joints.
    pub events: Vec<Event>,
}

/// The keys of one group, or of the effects.
struct Animator<'a> {
    /// A UUID, or in old files a name.
    id: &'a str,
    name: &'a str,
    is_global: bool,
    slerps: bool,
    keyframes: Vec<Keyframe<'a>>,
}

impl<'a> Animator<'a> {
    fn all_of(animation: Fields<'a>) -> Result<Vec<Self>> {
        let key = if animation.get("animators").is_some() { "animators" } else { "bones" };
        animation.members(key)?.into_iter().map(Self::read).collect()
    }

    fn read(Member { key, value }: &'a Member) -> Result<Self> {
        // In version 3.2 it may be the bare list of its keys, which has no fields.
        let fields = if value.is_array() { Fields(value) } else { Fields::of(value)? };
        let keyframes = if value.is_array() { value.items() } else { fields.list("keyframes")? };
        Ok(Self {
            id: key.as_str(),
            name: Some(fields.text("name")?).filter(|name| !name.is_empty()).unwrap_or(key.as_str()),
            is_global: fields.is_on("rotation_global")?,
            slerps: fields.is_on("quaternion_interpolation")?,
            keyframes: keyframes.iter().map(|json| Keyframe::read(Fields::of(json)?)).collect::<Result<_>>()?,
        })
    }

    fn is_idle(&self) -> bool {
        self.keyframes.is_empty() && !self.is_global
    }
}

/// The animations of a project, not yet bound.
pub(super) struct Timelines<'a>(Vec<(Fields<'a>, Vec<Animator<'a>>)>);

impl<'a> Timelines<'a> {
    pub fn read(root: Fields<'a>) -> Result<Self> {
        let animations = root.objects("animations")?;
        if let Some(extra) = animations.get(MAX_CLIPS) {
            return Err(over_limit(extra.0, MAX_CLIPS, "animations"));
        }
        let with_animators = |animation| Ok((animation, Animator::all_of(animation)?));
        Ok(Self(animations.into_iter().map(with_animators).collect::<Result<_>>()?))
    }

    /// The UUIDs and the names of what moves.
    pub fn animated(&self) -> BTreeSet<&'a str> {
        let animators = self.0.iter().flat_map(|(_, animators)| animators).filter(|animator| !animator.is_idle());
        animators.flat_map(|animator| [animator.id, animator.name]).collect()
    }
}

/// Binds animations, and gathers what it has to leave out.
pub(super) struct Binder<'a> {
    outliner: &'a Outliner<'a>,
    skeleton: &'a Skeleton,
    dialect: Dialect,
    placeholders: Placeholders,
    /// By name in lower case.
    locators: BTreeMap<String, usize>,
    missing_groups: Vec<String>,
    unknown_channels: Vec<String>,
    with_own_clock: Vec<String>,
    findings: Findings,
}

impl<'a> Binder<'a> {
    pub fn new(
        outliner: &'a Outliner<'a>,
        skeleton: &'a Skeleton,
        dialect: Dialect,
        placeholders: Placeholders,
    ) -> Self {
        let mut locators = BTreeMap::new();
        for (index, (joint, member)) in skeleton.joints().iter().zip(&outliner.members).enumerate() {
            if member.role == Role::Locator {
                locators.entry(joint.name.to_lowercase()).or_insert(index);
            }
        }
        Self {
            outliner,
            skeleton,
            dialect,
            placeholders,
            locators,
            missing_groups: Vec::new(),
            unknown_channels: Vec::new(),
            with_own_clock: Vec::new(),
            findings: Findings::default(),
        }
    }

    /// `text` is the project's.
    pub fn bind_all(
        mut self,
        timelines: &Timelines<'_>,
        text: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Animation>> {
        let animations =
            timelines.0.iter().map(|(fields, animators)| self.bind(*fields, animators)).collect::<Result<_>>()?;
        let own_clock = "these clips play as on Blockbench's timeline, without their `anim_time_update` and delays";
        let listings = [
            (self.missing_groups, "the keys of these groups are left out, since the model has none of that name"),
            (self.unknown_channels, "the keys of these channels are left out"),
            (self.findings.unknown_easings, "these easings are not known, and play as linear"),
            (self.with_own_clock, own_clock),
        ];
        warnings.extend(listings.into_iter().filter_map(|(subjects, what)| warning_listing(subjects, what)));
        warnings.extend(fault_warnings(&self.findings.molang_faults, text));
        Ok(animations)
    }

    fn bind(&mut self, fields: Fields<'_>, animators: &[Animator<'_>]) -> Result<Animation> {
        let name = fields.text("name")?.to_owned();
        let times = animators.iter().flat_map(|animator| &animator.keyframes).map(|keyframe| keyframe.time);
        let mut animation = files::Animation {
            looping: fields.get("loop").map_or(Ok(LoopMode::Once), loop_mode)?,
            stated_length: Some(times.fold(seconds(fields, "length")?.max(0.0), f64::max)),
            ..files::Animation::default()
        };
        let is_written = |json: &&Json| json.as_str().is_none_or(|text| !text.trim().is_empty());
        if let Some(weight) = fields.get("blend_weight").filter(is_written) {
            animation.blend_weight =
                Some(self.placeholders.expression(weight, 1.0, 0.0, &mut self.findings.molang_faults)?);
        }
        if CLOCK_FIELDS.iter().any(|key| fields.get(key).filter(is_written).is_some()) {
            self.with_own_clock.push(name.clone());
        }

        let (mut bones, mut events) = (Vec::new(), Vec::new());
        let by_uuid = |animator: &Animator<'_>| self.outliner.by_uuid.get(animator.id).copied();
        let mut taken: BTreeSet<usize> = animators.iter().filter(|it| !it.is_idle()).filter_map(by_uuid).collect();
        for animator in animators.iter().filter(|animator| !animator.is_idle()) {
            if animator.id == "effects" {
                for &keyframe in &animator.keyframes {
                    self.add_effects(keyframe, &mut events, &mut animation.timeline)?;
                }
                continue;
            }
            // Keys that were pasted from another project find their group by its name.
            let by_name = || self.skeleton.find(animator.name).filter(|&joint| taken.insert(joint));
            let Some(joint) = self.outliner.by_uuid.get(animator.id).copied().or_else(by_name) else {
                self.missing_groups.push(animator.name.to_owned());
                continue;
            };
            let earlier = self.findings.molang_faults.len();
            bones.push(self.bone(animator, joint, animation.looping)?);
            // A project is mostly one line, so the place alone does not lead to the key.
            for fault in &mut self.findings.molang_faults[earlier..] {
                fault.message = format!("clip {name:.60?}, group {:.60?}: {}", animator.name, fault.message);
            }
        }
        let mut bound = BoundAnimation::new(&animation, self.skeleton, Compiler::default())?;
        bound.bones = bones;
        Ok(Animation { name, bound, events })
    }

    fn bone(&mut self, animator: &Animator<'_>, joint: usize, looping: LoopMode) -> Result<BoundBone> {
        let mut channels: [Vec<Keyframe<'_>>; 3] = Default::default();
        for &keyframe in &animator.keyframes {
            let name = keyframe.fields.text("channel")?;
            match ChannelKind::ALL.iter().position(|kind| kind.name() == name) {
                Some(index) => channels[index].push(keyframe),
                None => self.unknown_channels.push(name.to_owned()),
            }
        }
        let mut tracks = Vec::new();
        for (kind, keyframes) in ChannelKind::ALL.into_iter().zip(channels) {
            let slerps = animator.slerps && kind == ChannelKind::Rotation && self.dialect.is_generic;
            let reader = ChannelReader {
                kind,
                signs: self.dialect.key_signs(kind),
                loops: looping == LoopMode::Loop,
                slerps_from: slerps.then_some(self.skeleton.joints()[joint].rotation),
                placeholders: &self.placeholders,
            };
            tracks.extend(reader.track(keyframes, &mut self.findings)?);
        }
        Ok(BoundBone { joint, relative_to_entity: animator.is_global, tracks })
    }

    /// `scripts` gets the Molang that has to run, since keys may read what it sets.
    fn add_effects(
        &mut self,
        keyframe: Keyframe<'_>,
        events: &mut Vec<Event>,
        scripts: &mut Vec<Timed<Text>>,
    ) -> Result<()> {
        let time = keyframe.time.max(0.0);
        for point in keyframe.data_points()? {
            match keyframe.fields.text("channel")? {
                channel @ ("sound" | "particle") => {
                    let kind = if channel == "sound" { EventKind::Sound } else { EventKind::Particle };
                    let locator = self.locators.get(&point.text("locator")?.to_lowercase()).copied();
                    let effect = point.text("effect")?.trim();
                    events.extend((!effect.is_empty()).then(|| Event::new(time, kind, effect).with_locator(locator)));
                }
                "timeline" => {
                    let script = point.text(if point.get("script").is_some() { "script" } else { "instructions" })?;
                    for (kind, line) in script_lines(script) {
                        let runs = kind == EventKind::Molang && !line.starts_with(['/', '@']);
                        let translated = self.placeholders.translate(&line, 0.0).filter(|_| runs);
                        if let Some(value) = translated.filter(|text| text.parse::<Program>().is_ok()) {
                            scripts.push(Timed { time, time_span: Span::default(), value: value.as_str().into() });
                        }
                        events.push(Event::new(time, kind, line));
                    }
                }
                other => self.unknown_channels.push(other.to_owned()),
            }
        }
        Ok(())
    }
}

/// The first of the different faults in Molang.
fn fault_warnings(faults: &[Problem], text: &str) -> Vec<Diagnostic> {
    let mut seen = BTreeSet::new();
    let different = faults.iter().filter(|fault| seen.insert(&fault.message));
    let warning = |fault: &Problem| {
        let message = format!("{}; as in Blockbench, what cannot be read plays as 0", fault.message);
        Problem { message, ..fault.clone() }.to_diagnostic(text)
    };
    different.take(MAX_FAULT_WARNINGS).map(warning).collect()
}

/// A timeline's script as events. What is neither Molang nor a command is for a mod or a plugin, and becomes markers.
fn script_lines(script: &str) -> Vec<(EventKind, String)> {
    let as_molang = |text: &str| {
        let statements = if text.ends_with(';') { text.to_owned() } else { format!("{text};") };
        (text.contains('.') && text.parse::<f64>().is_err() && statements.parse::<Program>().is_ok())
            .then_some(statements)
    };
    if let Some(whole) = as_molang(script.trim()) {
        return vec![(EventKind::Molang, whole)];
    }
    let event = |line: &str| match as_molang(line) {
        Some(statements) => (EventKind::Molang, statements),
        None if line.starts_with(['/', '@']) => (EventKind::Molang, line.to_owned()),
        None => (EventKind::Marker, line.to_owned()),
    };
    script.lines().map(str::trim).filter(|line| !line.is_empty()).map(event).collect()
}

fn loop_mode(json: &Json) -> Result<LoopMode> {
    match &json.kind {
        Kind::Bool(repeats) => Ok(if *repeats { LoopMode::Loop } else { LoopMode::Once }),
        _ => (json.as_str().and_then(LoopMode::from_name))
            .ok_or_else(|| wrong_type(json, "\"once\", \"hold\" or \"loop\"")),
    }
}
