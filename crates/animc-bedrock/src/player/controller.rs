//! Plays lists of animations and controllers. A controller is a finite state machine with cross-fades: on each frame
//! it takes the first transition that holds, and plays its state beside the one that is fading out.

use animc_core::{Diagnostic, Result};

use super::animation::Clock;
use super::compiled::{CompiledState, Playable, Slot, StateMachine};
use super::frame::Frame;
use crate::Offsets;
use crate::space::nearest_turns;

/// How many animations and controllers may play in one frame.
const MAX_PLAYED: usize = 10_000;

/// How far one [`Slot`] has got.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    /// Of an animation; a controller uses only `finished`.
    pub clock: Clock,
    pub current: Option<ActiveState>,
    /// The state that is fading out. A transition during a fade drops it.
    left: Option<ActiveState>,
}

/// One stay in a state.
#[derive(Clone, Debug)]
pub(super) struct ActiveState {
    pub state: usize,
    time: f64,
    pub slots: Vec<Progress>,
}

pub(super) fn play_slots(
    slots: &[Slot],
    progress: &mut Vec<Progress>,
    frame: &mut Frame<'_>,
    weight: f64,
    offsets: &mut [Offsets],
) -> Result<()> {
    frame.played += slots.len();
    if frame.played > MAX_PLAYED {
        let message = format!("more than {MAX_PLAYED} animations and controllers play at once");
        return Err(Diagnostic::new(message).with_code("limit").with_cure("nest the controllers less"));
    }
    progress.resize_with(slots.len(), Progress::default);
    for (slot, progress) in slots.iter().zip(progress) {
        frame.queries.anim_time = progress.clock.time;
        let own = frame.number(&slot.weight, 0.0)?;
        let own = frame.queries.inputs.forced_weights.get(&slot.name).copied().unwrap_or(own);
        match &slot.plays {
            // A weight of 0 stops the clock.
            _ if own == 0.0 => {}
            Playable::Animation(animation) => animation.play(&mut progress.clock, frame, weight * own, offsets)?,
            Playable::Controller(machine) => {
                let outer = (frame.queries.state_time, frame.queries.finished);
                let forced = frame.queries.inputs.forced_states.get(&slot.name).copied();
                play_controller(machine, forced, progress, frame, weight * own, offsets)?;
                (frame.queries.state_time, frame.queries.finished) = outer;
            }
        }
    }
    Ok(())
}

fn play_controller(
    machine: &StateMachine,
    forced: Option<usize>,
    progress: &mut Progress,
    frame: &mut Frame<'_>,
    weight: f64,
    offsets: &mut [Offsets],
) -> Result<()> {
    let step = frame.queries.delta_time;
    let mut active = match progress.current.take() {
        Some(active) => ActiveState { time: active.time + step, ..active },
        None => ActiveState::enter(machine, machine.initial, frame)?,
    };
    progress.left.iter_mut().for_each(|left| left.time += step);
    active.expose(frame);
    let state = &machine.states[active.state];
    let mut next = forced.filter(|&target| target != active.state);
    for (target, condition) in state.transitions.iter().filter(|_| forced.is_none()) {
        if frame.number(condition, 0.0)? != 0.0 {
            next = Some(*target);
            break;
        }
    }
    if let Some(target) = next {
        frame.run(&state.on_exit)?;
        progress.left = Some(std::mem::replace(&mut active, ActiveState::enter(machine, target, frame)?));
    }
    progress.left.take_if(|left| active.time >= machine.states[left.state].fade.seconds());
    match &mut progress.left {
        None => active.play(machine, frame, weight, offsets)?,
        Some(left) => {
            let old = &machine.states[left.state];
            let share = remap(&old.fade.0, active.time);
            if old.via_shortest_path {
                let mut from = offsets.to_vec();
                left.play(machine, frame, weight, &mut from)?;
                offsets.iter_mut().zip(&from).for_each(|(to, from)| to.relative_to_entity = from.relative_to_entity);
                active.play(machine, frame, weight, offsets)?;
                for (to, from) in offsets.iter_mut().zip(from) {
                    to.position = to.position.lerp(from.position, share);
                    to.rotation = to.rotation.lerp(nearest_turns(from.rotation, to.rotation), share);
                    to.scale = to.scale.lerp(from.scale, share);
                }
            } else {
                left.play(machine, frame, weight * share, offsets)?;
                active.play(machine, frame, weight * (1.0 - share), offsets)?;
            }
        }
    }
    (progress.clock.finished, progress.clock.time) = (active.finished().0, active.time);
    progress.current = Some(active);
    Ok(())
}

impl ActiveState {
    fn enter(machine: &StateMachine, state: usize, frame: &mut Frame<'_>) -> Result<Self> {
        let CompiledState { on_entry, cues, slots, .. } = &machine.states[state];
        frame.run(on_entry)?;
        frame.cues.extend_from_slice(cues);
        Ok(Self { state, time: 0.0, slots: vec![Progress::default(); slots.len()] })
    }

    /// Whether all have finished, and whether any has. One that never had a weight has not.
    fn finished(&self) -> (bool, bool) {
        let finished = |slot: &Progress| slot.clock.finished;
        (self.slots.iter().all(finished), self.slots.iter().any(finished))
    }

    fn expose(&self, frame: &mut Frame<'_>) {
        (frame.queries.state_time, frame.queries.anim_time, frame.queries.finished) =
            (self.time, self.time, self.finished());
    }

    fn play(
        &mut self,
        machine: &StateMachine,
        frame: &mut Frame<'_>,
        weight: f64,
        offsets: &mut [Offsets],
    ) -> Result<()> {
        let state = &machine.states[self.state];
        self.expose(frame);
        for variable in &state.variables {
            let value = remap(&variable.curve, frame.number(&variable.input, 0.0)?);
            frame.memory.set(&variable.name, value as f32);
        }
        play_slots(&state.slots, &mut self.slots, frame, weight, offsets)
    }
}

/// A piecewise-linear curve that holds its ends. With no points it gives `input`.
fn remap(points: &[(f64, f64)], input: f64) -> f64 {
    let next = points.partition_point(|&(at, _)| at <= input);
    match (next.checked_sub(1).map(|last| points[last]), points.get(next)) {
        (Some((x0, y0)), Some(&(x1, y1))) => y0 + (y1 - y0) * (input - x0) / (x1 - x0),
        (Some((_, value)), None) | (None, Some(&(_, value))) => value,
        (None, None) => input,
    }
}
