//! Randomised verification: plays a script as it is installed, and measures its miss in every frame.
//!
//! Each frame is a *trial*, with a new placement of the entity and the point. An entity first plays by its own rules,
//! at three speeds and with random answers to its queries. Then each clip that touches the bone or its parents is
//! forced to play: its controllers fade into its state from the last one, and it runs at full and at half weight.
//! All of that is done on each variant of the geometry. Only the Molang that the user gave is swapped for test values.

mod judge;
mod trials;

use std::collections::BTreeMap;
use std::sync::Arc;

use animc_bedrock::files::{Entity, Property};
use animc_bedrock::pack::{Found, Library};
use animc_bedrock::player::{CompiledEntity, Player, Renderer};
use animc_core::{Diagnostic, Result};
use animc_files::json::decimal;

use super::clip::{compile_entity, playing};
use super::compile::{Compiled, Constraint};
use super::formula::Point;
use super::playlist::{PlayedClip, Playlist};
use super::request::{Goal, Request};
use super::script::MaxError;
use super::variants::Variant;
use trials::Trials;

/// In degrees, how far a bone may aim off.
const ALLOWED_ANGLE: f64 = 0.05;
/// The most clips that are forced to play. Of more, an even sample is taken.
const MAX_FORCED_CLIPS: usize = 200;
const SPEEDS: [f64; 3] = [0.0, 0.5, 1.0];
/// In seconds.
const FRAME: f64 = 1.0 / 60.0;

/// The entity that a script is installed in.
pub(super) struct Installed<'a> {
    pub library: &'a Library,
    pub entity: Found<'a, Entity>,
    pub playlist: &'a Playlist<'a>,
    /// The requests of its other scripts.
    pub others: Vec<&'a Request>,
    /// The short names of animations that are known to undo the script, and are kept off.
    pub muted: Vec<String>,
}

impl Installed<'_> {
    fn properties(&self) -> &[Property] {
        self.library.behaviour(&self.entity.identifier, self.entity.source).map_or(&[], |found| &found.item.properties)
    }
}

/// # Errors
/// If the script misses by more than is allowed, or gives a number that is not finite.
pub(super) fn verify(compiled: &Compiled, installed: Option<&Installed>) -> Result<MaxError> {
    let is_angle = matches!(compiled.request.goal, Goal::LookAt { .. });
    let (unit, allowed) = if is_angle { ("degrees", ALLOWED_ANGLE) } else { ("px", compiled.allowed_miss) };
    let (mut miss, mut situation) = (MaxError { unit, ..MaxError::default() }, String::new());
    for (index, constraint) in compiled.constraints.iter().enumerate() {
        let Some(constraint) = constraint else { continue };
        let trials = play(compiled, index, constraint, installed)?;
        miss.trials += trials.judged;
        if trials.worst > miss.worst {
            let geometry = if index > 0 { format!(", on {}", compiled.variants[index].ids[0]) } else { String::new() };
            (miss.worst, situation) = (trials.worst, trials.worst_situation + &geometry);
        }
    }
    let bone = &compiled.script.bone;
    if miss.trials == 0 {
        let message = format!("{bone:?} is hidden all the time, by a scale of 0");
        return Err(Diagnostic::new(message).with_cure("name another bone"));
    }
    if miss.worst <= allowed {
        return Ok(miss);
    }
    let message = format!("the script for {bone:?} is not within {} {unit}: {miss}{situation}", decimal(allowed, 6));
    let error = match &compiled.unfollowed[..] {
        [] if is_angle => Diagnostic::new(message)
            .with_cure("32-bit numbers give out over great distances and scales: bring them down"),
        [] => Diagnostic::new(message).with_cure(
            "32-bit numbers give out over great distances and scales: bring them down, or raise --tolerance",
        ),
        reasons => Diagnostic::new(format!("{message}; {}", reasons.join("; ")))
            .with_cure("change that in the pack, or give the pack that defines it with --base"),
    };
    Err(error.with_code("tolerance"))
}

/// The script's `pre_animation` lines that hold the user's Molang, each with the line that takes its place.
fn substitutions(compiled: &Compiled) -> BTreeMap<String, String> {
    let points = compiled.request.goal.points();
    let mut lines = BTreeMap::new();
    for statement in &compiled.inputs {
        let label = statement.input.as_deref().unwrap_or_default();
        let is_property = points.iter().any(|it| label.starts_with(it.0) && matches!(it.1, Point::Property(_)));
        let is_own_scale = compiled.has_own_scale && label.starts_with("size");
        if !is_property && !is_own_scale {
            lines.insert(statement.line(), format!("{} = v.verify_{label};", statement.variable));
        }
    }
    lines
}

fn player(compiled: &Compiled, variant: &Variant, installed: Option<&Installed>) -> Result<Player> {
    let (script, lines) = (&compiled.script, substitutions(compiled));
    let swap = |line: &String| lines.get(line).unwrap_or(line).clone();
    let mut entity = if let Some(installed) = installed {
        let mut item = installed.entity.item.clone();
        item.pre_animation.iter_mut().for_each(|line| line.value = swap(&line.value));
        let found = Found { source: installed.entity.source, item: &item };
        let scripted = CompiledEntity::with_scripts(variant.skeleton.clone(), installed.library, found)?;
        scripted.animating(installed.library, found, &mut Vec::new())?
    } else {
        compile_entity(
            &variant.skeleton,
            &script.initialize,
            &script.pre_animation.iter().map(swap).collect::<Vec<_>>(),
        )?
    };
    for clip in &compiled.clips {
        entity = entity.playing_bound(Arc::new(clip.bound(&variant.skeleton, "v.verify_clock")?));
    }
    for animation in script.animations.iter().filter(|_| installed.is_none()) {
        entity = playing(entity, &animation.definition())?;
    }
    Ok(Player::new(entity))
}

/// All the trials on one variant.
fn play<'a>(
    compiled: &'a Compiled,
    index: usize,
    constraint: &'a Constraint,
    installed: Option<&'a Installed<'a>>,
) -> Result<Trials<'a>> {
    let variant = &compiled.variants[index];
    let mut trials = Trials::new(compiled, index, constraint, player(compiled, variant, installed)?);
    let Some(installed) = installed else {
        trials.try_singular_points()?;
        for _ in 0..if compiled.clips.is_empty() { 62 } else { 254 } {
            trials.run(FRAME)?;
        }
        return Ok(trials);
    };
    trials.properties = installed.properties();
    trials.others = &installed.others;
    let muted: BTreeMap<String, f64> = installed.muted.iter().map(|short| (short.clone(), 0.0)).collect();
    trials.player.inputs.forced_weights = muted.clone();
    trials.try_singular_points()?;

    let renderer =
        (compiled.variants.len() > 1).then(|| Renderer::new(installed.library, installed.entity)).transpose()?;
    trials.renderer = renderer;
    for round in 0..if compiled.clips.is_empty() { 12 } else { 48 } {
        let speed = SPEEDS[round % SPEEDS.len()];
        trials.situation = format!(", at a speed of {speed}");
        trials.plays_named_clips = compiled.clips.is_empty() || round % 4 != 2;
        if !trials.plays_named_clips {
            trials.situation += ", while the named clips do not play";
        }
        trials.change_world(speed, round >= SPEEDS.len())?;
        for step in [FRAME, FRAME, 0.05, 0.1, 0.23, 0.41, 0.7] {
            trials.run(step)?;
        }
    }

    trials.renderer = None;
    let mut gates = muted;
    for animation in &compiled.script.animations {
        let short = compiled.script.animation_names(animation, "").0;
        gates.extend(animation.variant.map(|own| (short, f64::from(own == index))));
    }
    let chain: Vec<String> = variant.chain().collect();
    let touches = |clip: &&PlayedClip| chain.iter().any(|bone| clip.tracks(bone).count() > 0);
    let is_script = |clip: &&PlayedClip| clip.path[0].name.starts_with("animc_");
    let clips: Vec<_> = installed.playlist.clips.iter().filter(|clip| touches(clip) && !is_script(clip)).collect();
    trials.player.inputs.forced_weights = gates.clone();
    for _ in 0..4 {
        trials.run(FRAME)?;
    }
    for clip in clips.iter().step_by(clips.len().div_ceil(MAX_FORCED_CLIPS).max(1)) {
        force(&mut trials, clip, &gates)?;
    }
    Ok(trials)
}

/// Fades into a clip's state, and plays through the clip.
fn force(trials: &mut Trials, clip: &PlayedClip, gates: &BTreeMap<String, f64>) -> Result<()> {
    let states = clip.path.iter().filter_map(|step| Some((&step.name, step.state.as_ref()?)));
    let fade = states.clone().map(|(_, state)| state.2).fold(0.0, f64::max);
    let within: String = states.clone().map(|(name, state)| format!(" in state {:?} of {name}", state.1)).collect();
    trials.situation = format!(", while {} plays{within}", clip.animation.id);
    trials.player.inputs.forced_states = states.map(|(name, state)| (name.clone(), state.0)).collect();
    let length = if clip.animation.length() > 0.0 { clip.animation.length() } else { 1.0 };
    for weight in [1.0, 0.5] {
        let weighted = clip.path.iter().filter(|step| step.is_weighted).map(|step| (step.name.clone(), weight));
        trials.player.inputs.forced_weights = weighted.chain(gates.clone()).collect();
        trials.change_world(weight, true)?;
        let fading = if weight == 1.0 && fade > 0.0 { 5 } else { 1 };
        for _ in 0..fading {
            trials.run((fade / 4.5).max(FRAME))?;
        }
        for _ in 0..4 {
            trials.run(length / 8.3)?;
        }
    }
    Ok(())
}
