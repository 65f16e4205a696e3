//! A clip's motion as Molang, for a clip that no entity is known to play.
//!
//! The keys of each parent are repeated as they are, and the script composes the rotations. A table of matrices would
//! be shorter, but its error would grow with the distance to the point.

use animc_bedrock::Skeleton;
use animc_bedrock::files::{Animation, Channel, ChannelKind, Definitions, Expr, Key};
use animc_bedrock::pack::{Library, Pack};
use animc_bedrock::player::{BoundAnimation, CompiledEntity, Player, Track};
use animc_bedrock::script::Compiler;
use animc_core::{Diagnostic, LoopMode, Result};
use animc_files::json::print;
use animc_molang::Version;
use glam::DVec3;
use serde_json::{Value, json};

use super::code::{Code, words};
use super::formula::Formula;
use super::term::{Term, Triple, piecewise};

/// The keys in one channel that a script will repeat.
const MAX_KEYS: usize = 20_000;
/// A clip that plays once still shows at its very end, which 32 bits may put this many seconds late.
const END_SLACK: f64 = 1e-4;
const CLIP_WEIGHT: &str = "v.animc_clip_weight";
/// How many hooked clips have played in this frame.
pub(super) const CLIP_COUNT: &str = "v.animc_clip_count";
const UNREPEATABLE_CLOCK: &str = "give the pack whose entity plays it as RIG, or its time as --time";

/// A clip that a request names.
#[derive(Clone, Debug)]
pub(super) struct During {
    pub animation: Animation,
    /// The engine version that its Molang is written for.
    pub version: Version,
}

/// A field of a clip that tells scripts something through a variable, and has the value that it had.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hook {
    /// The id of the clip.
    pub clip: String,
    pub field: &'static str,
    pub variable: String,
    /// Another variable that it sets.
    pub also: Option<String>,
    pub value: String,
}

impl Hook {
    /// All scripts that follow a clip share its variables.
    fn variable(animation: &Animation, label: &str) -> String {
        let name = animation.id.trim_start_matches("animation.").to_lowercase();
        format!("v.animc_{}_clip_{label}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    /// The hook that keeps a clip's time, and the clip's own `anim_time_update`, which may be that hook already.
    fn of_clock(animation: &Animation, update: &Expr, version: Version) -> Result<(Self, Formula)> {
        let variable = Self::variable(animation, "time");
        let (start, end) = (format!("{variable} = "), format!("; return {variable};"));
        let formula = match update.as_molang().and_then(|text| text.strip_prefix(&start)?.strip_suffix(&end)) {
            Some(inner) => Formula::parse(inner, version)?,
            None => Formula::of(update, version)?,
        };
        let value = format!("{start}{formula}{end}");
        Ok((Self { clip: animation.id.value.clone(), field: "anim_time_update", variable, also: None, value }, formula))
    }

    /// The hook whose variable is above 0 in a frame in which the clip has played, and higher if it played later.
    /// Other entities may play the clip too, and they initialise nothing.
    pub fn of_turn(animation: &Animation, version: Version) -> Result<Self> {
        let hook = |variable: String, value: String| Self {
            clip: animation.id.value.clone(),
            field: "blend_weight",
            variable,
            also: None,
            value,
        };
        let own = animation.blend_weight.clone().unwrap_or(Expr::Number(1.0));
        // A copy of a clip has another id, and keeps its variable.
        if let Some(text) = own.as_molang().filter(|text| text.starts_with(CLIP_WEIGHT))
            && let Some(variable) = words(text).find(|word| word.ends_with("_clip_turn"))
        {
            return Ok(hook(variable.to_owned(), text.value.clone()));
        }
        let (variable, weight) = (Self::variable(animation, "turn"), Formula::of(&own, version)?);
        let value = format!(
            "{CLIP_WEIGHT} = {weight}; {CLIP_COUNT} = ({CLIP_COUNT} ?? 0) + 1; \
            {variable} = ({CLIP_WEIGHT} > 0) ? {CLIP_COUNT} : ({variable} ?? 0); return {CLIP_WEIGHT};"
        );
        Ok(hook(variable, value))
    }
}

pub(super) struct Clip {
    pub during: During,
    pub length: f64,
    /// How the clip tells the script its time, if it must.
    pub hook: Option<Hook>,
    /// Whether the clip comes and goes, so that its hook's variable is a stamp: it changes whenever the clip plays.
    pub is_stamped: bool,
    clock: Term,
}

/// Takes out of an `anim_time_update` what [`Clip::stamped`] has put in.
fn remove_stamp(update: &mut Expr) {
    let Expr::Molang(text) = update else { return };
    let Some((first, rest)) = text.value.split_once("; ") else { return };
    if first.starts_with("v.animc_") && first.contains("_clip_stamp = ") {
        text.value = rest.strip_prefix("return ").and_then(|it| it.strip_suffix(';')).unwrap_or(rest).to_owned();
    }
}

/// A client entity that runs these scripts.
pub(super) fn compile_entity(
    skeleton: &Skeleton,
    initialize: &[String],
    pre_animation: &[String],
) -> Result<CompiledEntity> {
    let scripts = json!({ "initialize": initialize, "pre_animation": pre_animation });
    let file = json!({ "minecraft:client_entity": { "description": { "identifier": "a:b", "scripts": scripts } } });
    let library = Library::new(Pack::from_files([("script.json".to_owned(), print(&file).into_bytes())]));
    let entity = library.entities().next().ok_or_else(|| Diagnostic::new("the script cannot be played"))?;
    CompiledEntity::with_scripts(skeleton.clone(), &library, entity)
}

/// `entity`, also playing an animation that is read from its text.
pub(super) fn playing(entity: CompiledEntity, animation: &Value) -> Result<CompiledEntity> {
    let file = json!({ "animations": { "animation.script": animation } });
    entity.playing(&Definitions::parse(print(&file).as_bytes())?.animations)
}

impl Clip {
    /// With no `time`, the script follows the clip's own clock.
    pub fn new(mut during: During, time: Option<&Formula>) -> Result<Self> {
        during.animation.anim_time_update.iter_mut().for_each(remove_stamp);
        let length = during.animation.length();
        let mut clip = Self { length, during, hook: None, is_stamped: false, clock: Term::default() };
        if let Some(time) = time {
            return Ok(Self { clock: time.term(), ..clip });
        }
        let (animation, version) = (&clip.during.animation, clip.during.version);
        if animation.loop_delay.is_some() {
            let message = format!("{} waits between its rounds, which a script cannot repeat", animation.id);
            return Err(Diagnostic::new(message).with_cure(UNREPEATABLE_CLOCK));
        }
        let (variable, next) = (Hook::variable(animation, "start"), "q.anim_time + q.delta_time");
        let value = format!("{variable} = q.life_time - ({next}); return {next};");
        let is_ours = |expr: &&Expr| expr.as_molang().is_some_and(|text| text.as_str() == value);
        let Some(update) = animation.anim_time_update.as_ref().filter(|expr| !is_ours(expr)) else {
            clip.clock = Term::atom("q.life_time") - Term::atom(&variable);
            clip.hook =
                Some(Hook { clip: animation.id.value.clone(), field: "anim_time_update", variable, also: None, value });
            return Ok(clip);
        };
        let (hook, update) = Hook::of_clock(animation, update, version).map_err(|_| {
            Diagnostic::new(format!("the clock of {} is more than one expression", animation.id))
                .with_cure(UNREPEATABLE_CLOCK)
        })?;
        // The script runs before the clip, so it takes the same step from the time that the clip last showed.
        let last = clip.wrapped(Term::atom(&hook.variable));
        clip.clock = update.term_with(&[("q.anim_time", &last), ("this", &last)]);
        clip.hook = (update.mentions("q.anim_time") || update.mentions("this")).then_some(hook);
        Ok(clip)
    }

    /// The clip, also telling the script whether it plays at all. The stamp counts its frames, within 32 bits.
    pub fn stamped(self) -> Self {
        let animation = &self.during.animation;
        let update = match (&self.hook, &animation.anim_time_update) {
            (Some(hook), _) => hook.value.clone(),
            (None, Some(Expr::Molang(text))) if text.value.contains(';') => text.value.clone(),
            (None, Some(Expr::Molang(text))) => format!("return {};", text.value),
            (None, Some(other)) => format!("return {};", other.as_number().unwrap_or_default()),
            (None, None) => "return q.anim_time + q.delta_time;".to_owned(),
        };
        let variable = Hook::variable(animation, "stamp");
        let value = format!("{variable} = math.mod(({variable} ?? 0) + 1, 1000); {update}");
        let also = self.hook.as_ref().map(|hook| hook.variable.clone());
        let hook = Hook { clip: animation.id.value.clone(), field: "anim_time_update", variable, also, value };
        Self { hook: Some(hook), is_stamped: true, ..self }
    }

    /// 1 if the clip played in the last frame, or is taken to play always, and else 0.
    pub fn is_playing(&self, code: &mut Code) -> Term {
        let Some(hook) = self.hook.as_ref().filter(|_| self.is_stamped) else { return 1.0.into() };
        let last = code.variable("stamp");
        let is_playing = code.input("playing", Term::atom(format!("({} != {last})", hook.variable)));
        code.set(&last, &Term::atom(&hook.variable));
        is_playing
    }

    /// What `q.anim_time` is in the clip.
    pub fn time(&self, code: &mut Code) -> Term {
        let clock = code.input("clock", self.clock.clone());
        code.bind("time", self.wrapped(clock))
    }

    fn wrapped(&self, clock: Term) -> Term {
        match self.during.animation.looping {
            LoopMode::Loop if self.length > 0.0 => clock.at_least(0.0).modulo(self.length),
            LoopMode::Hold if self.length > 0.0 => clock.clamp(0.0, self.length),
            _ => clock,
        }
    }

    /// The time after which the bones are back at rest, if they ever are.
    pub fn end(&self) -> Option<f64> {
        (self.during.animation.looping == LoopMode::Once && self.length > 0.0).then_some(self.length + END_SLACK)
    }

    /// The clip's clock, if it stands still.
    pub fn fixed_time(&self) -> Option<f64> {
        self.clock.constant()
    }

    /// The clip for the player, showing the time that `clock` gives.
    pub fn bound(&self, skeleton: &Skeleton, clock: &str) -> Result<BoundAnimation> {
        let mut animation = self.during.animation.clone();
        animation.anim_time_update =
            Some(Expr::Molang(Box::new(animc_files::json::Text { value: clock.into(), ..Default::default() })));
        (animation.start_delay, animation.loop_delay) = (None, None);
        animation.stated_length = Some(self.length);
        animation.timeline.clear();
        BoundAnimation::new(&animation, skeleton, self.compiler()).map_err(|problem| self.refusal(problem.message))
    }

    fn compiler(&self) -> Compiler<'static> {
        Compiler { text: "", version: self.during.version }
    }

    fn refusal(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).about(&self.during.animation.id)
    }

    /// What the clip writes to one channel at `time`.
    pub fn channel(&self, skeleton: &Skeleton, joint: usize, kind: ChannelKind, time: &Term) -> Result<Triple> {
        let (animation, neutral) = (&self.during.animation, Triple::from(kind.neutral()));
        let combine = |a: &Triple, b: &Triple| if kind == ChannelKind::Scale { a.times(b) } else { a.plus(b) };
        let mut total = neutral.clone();
        for bone in animation.bones.iter().filter(|bone| skeleton.find(&bone.name) == Some(joint)) {
            if bone.relative_to_entity {
                let refusal = self.refusal(format!("bone {} turns relative to the entity", bone.name));
                return Err(refusal.with_cure("give the pack whose entity plays it as RIG"));
            }
            for channel in bone.channels.iter().filter(|channel| channel.kind == kind) {
                let this = total.plus(&Self::this_at_rest(skeleton, joint, channel)?.into());
                let value =
                    self.curve(channel, time, &this).map_err(|error| error.about(format!("bone {}", bone.name)))?;
                let weight = animation.blend_weight.as_ref().map(|weight| self.term(weight, time, &0.0.into()));
                let weight = weight.transpose()?.map_or(1.0.into(), |weight| weight.at_least(0.0));
                total = combine(&total, &value.minus(&neutral).scaled(&weight).plus(&neutral));
            }
        }
        let Some(end) = self.end() else { return Ok(total) };
        Ok(Triple::from_fn(|axis| time.split_at(end, total.0[axis].clone(), neutral.0[axis].clone())))
    }

    /// What the player's `this` holds beyond what animations have written, if a channel has Molang to read it.
    fn this_at_rest(skeleton: &Skeleton, joint: usize, channel: &Channel) -> Result<DVec3> {
        if channel.keys.iter().flat_map(Key::molang).next().is_none() {
            return Ok(DVec3::ZERO);
        }
        let probe =
            json!({ "loop": true, "bones": { &skeleton.joints()[joint].name: { channel.kind.name(): "this" } } });
        let mut player = Player::new(playing(compile_entity(skeleton, &[], &[])?, &probe)?);
        player.advance(0.0)?;
        Ok(player.offsets()[joint].channel(channel.kind) - channel.kind.neutral())
    }

    fn term(&self, expr: &Expr, time: &Term, this: &Term) -> Result<Term> {
        let formula = Formula::of(expr, self.during.version).map_err(|error| error.about(&self.during.animation.id))?;
        if ["q.key_frame_lerp_time", "math.random", "math.random_integer"].iter().any(|word| formula.mentions(word)) {
            return Err(self
                .refusal(format!("`{formula}` cannot be repeated in a script"))
                .with_cure("use a variable"));
        }
        Ok(formula.term_with(&[("q.anim_time", time), ("this", this)]))
    }

    fn curve(&self, channel: &Channel, time: &Term, this: &Triple) -> Result<Triple> {
        let keys = channel.sorted_keys();
        if keys.len() > MAX_KEYS {
            let refusal = self.refusal(format!("{} keys are more than the limit of {MAX_KEYS}", keys.len()));
            return Err(refusal.with_cure("drop some with animc compact, or shorten the clip"));
        }
        let track = Track::new(channel, self.during.animation.looping == LoopMode::Loop, self.compiler());
        let Some(track) = track.map_err(|problem| self.refusal(problem.message))? else {
            return Ok(channel.kind.neutral().into());
        };
        if !track.is_numeric() && keys.iter().any(|key| key.smooth) {
            return Err(self.refusal("a smooth channel holds Molang, which the game refuses").with_cure("use numbers"));
        }
        let component = |axis: usize| {
            let term = |expr: &Expr| self.term(expr, time, &this.0[axis]);
            let mut pieces = vec![(f64::NEG_INFINITY, term(&keys[0].pre().0[axis])?)];
            for (index, from) in keys.iter().enumerate() {
                let start = term(&from.post.0[axis])?;
                pieces.push((
                    from.time,
                    match keys.get(index + 1).filter(|to| to.time > from.time) {
                        None => start,
                        Some(to) if from.smooth || to.smooth => spline(&track, [from, to], axis, time),
                        Some(to) => (term(&to.pre().0[axis])? - &start) * along([from, to], time) + start,
                    },
                ));
            }
            // No clock shows a time before 0.
            pieces.drain(..pieces.iter().rposition(|piece| piece.0 <= 0.0).unwrap_or(0));
            pieces.dedup_by(|later, earlier| later.1 == earlier.1);
            Ok(piecewise(&pieces, time))
        };
        Ok(Triple([component(0)?, component(1)?, component(2)?]))
    }
}

/// From 0 to 1 between two keys. The subtraction stays first: multiplied out, it would lose bits late in a clip.
fn along([from, to]: [&Key; 2], time: &Term) -> Term {
    (time - from.time).as_atom() * (to.time - from.time).recip()
}

/// The cubic that the player draws between two keys, found from four of its points.
fn spline(track: &Track, keys @ [from, to]: [&Key; 2], axis: usize, time: &Term) -> Term {
    let inside = |share: f64| track.value(from.time + (to.time - from.time) * share)[axis];
    let (start, end) = (inside(0.0), track.value_before(to.time)[axis]);
    let (first, second, step) = (inside(1.0 / 3.0) - start, inside(2.0 / 3.0) - start, end - start);
    let cubed = 4.5 * (3.0 * first - 3.0 * second + step);
    let squared = 4.5 * (-5.0 * first + 4.0 * second - step);
    let share = along(keys, time).as_atom();
    ((&share * cubed + squared) * &share + (step - squared - cubed)) * &share + start
}
