//! Plays animations, or a whole client entity, by Bedrock's rules.
//!
//! Each frame starts from the geometry's pose. Animations add to it in order, per component, and the sums become
//! matrices only at the end. An animation or a state shows its time 0 in the frame in which it starts. Transitions are
//! tried before a frame's animations move on, so `q.all_animations_finished` tells of the frame before.

mod animation;
mod compiled;
mod controller;
mod curves;
mod frame;
mod inputs;
mod render;
mod track;

use std::collections::BTreeSet;
use std::sync::Arc;

use animc_core::{Diagnostic, Result};
use animc_molang::{Memory, Program, Value};
use glam::{DAffine3, DVec3};

pub use animation::{BoundAnimation, BoundBone, Clock};
pub use compiled::CompiledEntity;
pub use curves::{AnimationCurves, ChannelMap};
pub use frame::Cue;
pub use inputs::Inputs;
pub use render::{Layer, Renderer, matches_bone};
pub use track::{Interpolator, Segment, Track};

use crate::files::Entity;
use crate::pack::{Found, Library};
use crate::{Offsets, Skeleton};
use compiled::{Playable, Slot};
use controller::{Progress, play_slots};
use frame::{Frame, Queries};

/// Stands in [`Player::unset`] once an expression has given NaN or an infinity, which plays as 0.
pub const NOT_FINITE: &str = "not finite";

/// Scripts run on every frame, so their loops get fewer steps than a single evaluation would.
const STEP_LIMIT: u64 = 100_000;

/// One entity in motion. Cloning it is cheap, and the clone plays on by itself.
#[derive(Clone, Debug)]
pub struct Player {
    /// May change between frames.
    pub inputs: Inputs,
    /// The entity's variables.
    pub memory: Memory,
    entity: Arc<CompiledEntity>,
    /// `None` before the first frame.
    life_time: Option<f64>,
    progress: Vec<Progress>,
    offsets: Vec<Offsets>,
    scale: DVec3,
    cues: Vec<Cue>,
    unset: BTreeSet<String>,
}

impl Player {
    /// A player at rest. Its first [`Self::advance`] runs `initialize` and shows time 0, whatever the step.
    pub fn new(entity: CompiledEntity) -> Self {
        Self {
            inputs: Inputs::default(),
            memory: Memory::default().with_step_limit(STEP_LIMIT),
            offsets: entity.rig.skeleton.rest_offsets(),
            entity: Arc::new(entity),
            life_time: None,
            progress: Vec::new(),
            scale: DVec3::ONE,
            cues: Vec::new(),
            unset: BTreeSet::new(),
        }
    }

    /// A player of a whole client entity on its default geometry, and a warning for each name that leads nowhere.
    ///
    /// # Errors
    /// If the geometry is missing, or something that the entity plays is not sound.
    pub fn for_entity(library: &Library, entity: Found<'_, Entity>) -> Result<(Self, Vec<Diagnostic>)> {
        let geometry = library.geometries_of(entity).next().ok_or_else(|| {
            let missing = Diagnostic::new(format!("the geometry of {} is not defined", entity.identifier));
            missing
                .with_code("missing-geometry")
                .with_cure("add its .geo.json to the pack")
                .in_file(&entity.source.path)
        })?;
        let (_, skeleton) = library.skeleton(geometry)?;
        let mut warnings = Vec::new();
        let compiled =
            CompiledEntity::with_scripts(skeleton, library, entity)?.animating(library, entity, &mut warnings)?;
        Ok((Self::new(compiled), warnings))
    }

    /// Plays the next frame, `seconds` after the last.
    ///
    /// # Errors
    /// If a script runs past a limit.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let is_first = self.life_time.is_none();
        let step = if is_first { 0.0 } else { seconds };
        self.life_time = Some(self.life_time() + step);
        self.cues.clear();
        self.offsets.fill(Offsets::REST);
        let entity = Arc::clone(&self.entity);
        self.scale = self.in_frame(step, |frame, progress, offsets| {
            frame.refresh_inputs()?;
            if is_first {
                frame.run(&entity.initialize)?;
                frame.pin_variables();
            }
            frame.run(&entity.pre_animation)?;
            frame.pin_variables();
            play_slots(&entity.animate, progress, frame, 1.0, offsets)?;
            let [all, x, y, z] =
                entity.scales.each_ref().map(|scale| scale.as_ref().map_or(Ok(1.0), |scale| frame.number(scale, 1.0)));
            Ok(DVec3::new(x?, y?, z?) * all?)
        })?;
        Ok(())
    }

    /// Plays the first frame if it is still to come, then one at `time` since the start.
    ///
    /// # Errors
    /// As for [`Self::advance`].
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        if self.life_time.is_none() {
            self.advance(0.0)?;
        }
        if time > self.life_time() { self.advance(time - self.life_time()) } else { Ok(()) }
    }

    /// Runs Molang as one of the entity's scripts would, between two frames.
    ///
    /// # Errors
    /// As for [`Self::advance`].
    pub fn evaluate(&mut self, program: &Program) -> Result<Value> {
        self.in_frame(0.0, |frame, _, _| frame.evaluate(program, 0.0))
    }

    fn in_frame<T>(
        &mut self,
        step: f64,
        act: impl FnOnce(&mut Frame<'_>, &mut Vec<Progress>, &mut [Offsets]) -> Result<T>,
    ) -> Result<T> {
        let life_time = self.life_time();
        let queries = Queries {
            rig: &self.entity.rig,
            inputs: &mut self.inputs,
            unset: &mut self.unset,
            life_time,
            delta_time: step,
            anim_time: life_time,
            key_frame_lerp_time: 0.0,
            state_time: 0.0,
            finished: (false, false),
            arrays: Vec::new(),
        };
        let mut frame = Frame { queries, memory: &mut self.memory, cues: &mut self.cues, played: 0 };
        act(&mut frame, &mut self.progress, &mut self.offsets)
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.entity.rig.skeleton
    }

    /// The seconds since the first frame.
    pub fn life_time(&self) -> f64 {
        self.life_time.unwrap_or_default()
    }

    /// What the last frame added to each joint.
    pub fn offsets(&self) -> &[Offsets] {
        &self.offsets
    }

    /// The matrix of each joint in model space, without [`Self::scale`].
    pub fn pose(&self) -> Vec<DAffine3> {
        self.entity.rig.skeleton.pose(&self.offsets)
    }

    /// The entity's `scale` times its `scaleX`, `scaleY` and `scaleZ`.
    pub fn scale(&self) -> DVec3 {
        self.scale
    }

    /// The sounds, particle effects and timeline entries of the last frame.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    /// The queries and variables that have been read without a value, such as `query.is_baby` and `variable.x`.
    pub fn unset(&self) -> &BTreeSet<String> {
        &self.unset
    }

    /// The clock of the entity's animation number `index`.
    pub fn clock(&self, index: usize) -> Clock {
        self.progress.get(index).map(|progress| progress.clock).unwrap_or_default()
    }

    /// The state that the controller with this short name is in.
    pub fn state(&self, controller: &str) -> Option<&str> {
        state_among(&self.entity.animate, &self.progress, controller)
    }
}

fn state_among<'a>(slots: &'a [Slot], progress: &[Progress], name: &str) -> Option<&'a str> {
    slots.iter().zip(progress).find_map(|(slot, progress)| {
        let (Playable::Controller(controller), Some(active)) = (&slot.plays, &progress.current) else { return None };
        let state = &controller.states[active.state];
        if slot.name.eq_ignore_ascii_case(name) {
            Some(&*state.name)
        } else {
            state_among(&state.slots, &active.slots, name)
        }
    })
}
