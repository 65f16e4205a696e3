//! An animation bound to a skeleton, and the clock of one playing of it.

use animc_core::{EventKind, LoopMode, Result};
use animc_files::json::Problem;
use animc_molang::Program;
use glam::DVec3;

use super::frame::{Cue, Frame};
use super::track::{Number, SAME_TIME, Track, Triple};
use crate::files::{Animation, ChannelKind, Dialect};
use crate::script::Compiler;
use crate::{Offsets, Skeleton};

/// An animation that is ready to play on one skeleton. Bones that the skeleton lacks are left out, as in the game.
#[derive(Clone, Debug)]
pub struct BoundAnimation {
    pub looping: LoopMode,
    /// With a length of 0 it never ends, and its clock runs on.
    pub length: f64,
    pub bones: Vec<BoundBone>,
    override_previous: bool,
    time_update: Option<Number>,
    start_delay: Option<Number>,
    loop_delay: Option<Number>,
    blend_weight: Option<Number>,
    /// In rising time.
    cues: Vec<(f64, Cue, Option<Program>)>,
}

#[derive(Clone, Debug)]
pub struct BoundBone {
    pub joint: usize,
    pub relative_to_entity: bool,
    pub tracks: Vec<Track>,
}

/// Where one playing of a [`BoundAnimation`] has got to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// `q.anim_time`.
    pub time: f64,
    /// Whether it has reached its end at least once.
    pub finished: bool,
    /// The seconds left of a delay.
    pub wait: f64,
    started: bool,
    /// How many cues of this round have fired.
    fired: usize,
}

impl BoundAnimation {
    /// # Errors
    /// If its Molang does not parse.
    pub fn new(animation: &Animation, skeleton: &Skeleton, compiler: Compiler<'_>) -> Result<Self, Problem> {
        let mut bones = Vec::with_capacity(animation.bones.len());
        for bone in &animation.bones {
            for joint in skeleton.moved_by(&bone.name) {
                let loops = animation.looping == LoopMode::Loop;
                let tracks = bone.channels.iter().map(|channel| Track::new(channel, loops, compiler));
                let tracks = tracks.filter_map(Result::transpose).collect::<Result<_, _>>()?;
                bones.push(BoundBone { joint, relative_to_entity: bone.relative_to_entity, tracks });
            }
        }
        let mut cues = Vec::new();
        for line in &animation.timeline {
            // Commands and entity events run on the server, and a mod hands its instructions to its own code.
            let kind = if animation.dialect == Dialect::GeckoLib { EventKind::Marker } else { EventKind::Molang };
            let is_molang = kind == EventKind::Molang && !line.value.starts_with(['/', '@']);
            let program = is_molang.then(|| compiler.expression(&line.value)).transpose()?.map(|parsed| parsed.program);
            let cue = Cue { kind, payload: line.value.value.clone(), locator: None };
            cues.push((line.time, cue, program));
        }
        for (kind, effects) in [(EventKind::Sound, &animation.sounds), (EventKind::Particle, &animation.particles)] {
            cues.extend(effects.iter().map(|effect| (effect.time, Cue::of_effect(kind, &effect.value), None)));
        }
        cues.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self {
            looping: animation.looping,
            length: animation.length(),
            bones,
            override_previous: animation.override_previous,
            time_update: Number::optional(animation.anim_time_update.as_ref(), compiler)?,
            start_delay: Number::optional(animation.start_delay.as_ref(), compiler)?,
            loop_delay: Number::optional(animation.loop_delay.as_ref(), compiler)?,
            blend_weight: Number::optional(animation.blend_weight.as_ref(), compiler)?,
            cues,
        })
    }

    /// Each cue and its time, rising.
    pub fn cues(&self) -> impl Iterator<Item = (f64, &Cue)> {
        self.cues.iter().map(|(time, cue, _)| (*time, cue))
    }

    /// Whether its clock is anything but the seconds since it started.
    pub fn has_own_clock(&self) -> bool {
        self.time_update.is_some() || self.start_delay.is_some()
    }

    /// Lets its clock count seconds, whatever `anim_time_update` says.
    pub fn count_seconds(&mut self) {
        self.time_update = None;
    }

    /// Its `blend_weight`, unless that takes Molang.
    pub fn constant_weight(&self) -> Option<f64> {
        self.blend_weight.as_ref().map_or(Some(1.0), Number::constant).map(|weight| weight.max(0.0))
    }

    pub(super) fn play(
        &self,
        clock: &mut Clock,
        frame: &mut Frame<'_>,
        weight: f64,
        offsets: &mut [Offsets],
    ) -> Result<()> {
        if !self.tick(clock, frame)? || weight == 0.0 {
            return Ok(());
        }
        let own = self.blend_weight.as_ref().map_or(Ok(1.0), |weight| frame.number(weight, 0.0))?;
        let weight = weight * own.max(0.0);
        if weight == 0.0 {
            return Ok(());
        }
        for bone in &self.bones {
            let total = &mut offsets[bone.joint];
            if self.override_previous {
                *total = Offsets::REST;
            }
            total.relative_to_entity |= bone.relative_to_entity;
            for track in &bone.tracks {
                let this = frame.rest(bone.joint, track.kind) + total.channel(track.kind);
                let value = track.between(track.next_key(clock.time), clock.time, |triple, along| match triple {
                    Triple::Constant(value) => Ok(*value),
                    Triple::Scripted(parts) => {
                        frame.queries.key_frame_lerp_time = along;
                        let mut part = |axis: usize| frame.number(&parts[axis], this[axis]);
                        Ok(DVec3::new(part(0)?, part(1)?, part(2)?))
                    }
                })?;
                total.add(track.kind, value, weight);
            }
        }
        Ok(())
    }

    /// Moves the clock on by one frame and fires the cues that it passes. Gives whether the animation shows.
    fn tick(&self, clock: &mut Clock, frame: &mut Frame<'_>) -> Result<bool> {
        let delay = |delay: &Option<Number>, frame: &mut Frame<'_>| {
            delay.as_ref().map_or(Ok(0.0), |delay| frame.number(delay, 0.0).map(|seconds| seconds.max(0.0)))
        };
        frame.queries.anim_time = clock.time;
        let mut step = frame.queries.delta_time;
        if !clock.started {
            (clock.started, clock.wait, step) = (true, delay(&self.start_delay, frame)?, 0.0);
        }
        if clock.wait > 0.0 {
            (clock.wait, step) = ((clock.wait - step).max(0.0), (step - clock.wait).max(0.0));
            if clock.wait > 0.0 {
                // Between two rounds the last pose stays.
                return Ok(clock.finished);
            } else if clock.finished {
                (clock.time, frame.queries.anim_time) = (0.0, 0.0);
            }
        }
        clock.time = match &self.time_update {
            None => clock.time + step,
            Some(update) => {
                let whole = std::mem::replace(&mut frame.queries.delta_time, step);
                let time = frame.number(update, clock.time)?;
                frame.queries.delta_time = whole;
                time
            }
        };
        let at_end = clock.time >= self.length - SAME_TIME;
        clock.finished |= at_end;
        if self.length > 0.0 && self.looping == LoopMode::Loop && (at_end || clock.time < 0.0) {
            // An entry at the very end of a loop never fires.
            self.fire(clock, self.length - 2.0 * SAME_TIME, frame)?;
            let (pause, beyond) = (delay(&self.loop_delay, frame)?, clock.time - self.length);
            // A clock that a script sets outright passes the length on every frame.
            let is_new_round = self.time_update.is_none() || beyond < self.length;
            clock.fired = if is_new_round { 0 } else { clock.fired };
            if pause > beyond.max(0.0) {
                (clock.wait, clock.time, frame.queries.anim_time) = (pause - beyond, self.length, self.length);
                return Ok(true);
            }
            clock.time = ((clock.time - pause + SAME_TIME).rem_euclid(self.length) - SAME_TIME).max(0.0);
        }
        let is_over = self.length > 0.0 && clock.time > self.length + SAME_TIME;
        if self.length > 0.0 && self.looping == LoopMode::Hold {
            clock.time = clock.time.min(self.length);
        }
        frame.queries.anim_time = clock.time;
        self.fire(clock, if is_over { self.length } else { clock.time }, frame)?;
        Ok(!is_over || self.looping == LoopMode::Hold)
    }

    fn fire(&self, clock: &mut Clock, until: f64, frame: &mut Frame<'_>) -> Result<()> {
        while let Some((_, cue, program)) = self.cues.get(clock.fired).filter(|cue| cue.0 <= until + SAME_TIME) {
            clock.fired += 1;
            frame.run(program.as_slice())?;
            frame.cues.push(cue.clone());
        }
        Ok(())
    }
}

impl Offsets {
    pub fn channel(&self, kind: ChannelKind) -> DVec3 {
        [self.position, self.rotation, self.scale][kind as usize]
    }

    /// Adds the value of one animation's channel as the game does: per component, and scales by multiplying.
    pub fn add(&mut self, kind: ChannelKind, value: DVec3, weight: f64) {
        match kind {
            ChannelKind::Position => self.position += value * weight,
            ChannelKind::Rotation => self.rotation += value * weight,
            ChannelKind::Scale => self.scale *= value * weight + (1.0 - weight),
        }
    }
}
