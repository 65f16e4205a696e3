//! Plays lists of animations and controllers, frame by frame.

use animc_core::{Diagnostic, Result};

use super::motion::Clock;
use super::stage::{Machine, MachineState, Part, Slot};
use super::world::Frame;
use crate::Offsets;
use crate::space::nearest_turns;

/// How many animations and controllers may play in one frame.
const MAX_PLAYED: usize = 10_000;

/// How far one [`Slot`] has got.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    /// Of an animation; a controller uses only `finished`.
    pub clock: Clock,
    pub current: Option<Visit>,
    /// The state that is fading out. A transition during a fade drops it.
    left: Option<Visit>,
}

/// One stay in a state.
#[derive(Clone, Debug)]
pub(super) struct Visit {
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
        frame.world.anim_time = progress.clock.time;
        let own = frame.number(&slot.weight, 0.0)?;
        match &slot.part {
            // A weight of 0 stops the clock.
            _ if own == 0.0 => {}
            Part::Motion(motion) => motion.play(&mut progress.clock, frame, weight * own, offsets)?,
            Part::Machine(machine) => {
                let outer = (frame.world.state_time, frame.world.finished);
                play_machine(machine, progress, frame, weight * own, offsets)?;
                (frame.world.state_time, frame.world.finished) = outer;
            }
        }
    }
    Ok(())
}

fn play_machine(
    machine: &Machine,
    progress: &mut Progress,
    frame: &mut Frame<'_>,
    weight: f64,
    offsets: &mut [Offsets],
) -> Result<()> {
    let step = frame.world.delta_time;
    let mut visit = match progress.current.take() {
        Some(visit) => Visit { time: visit.time + step, ..visit },
        None => Visit::enter(machine, machine.initial, frame)?,
    };
    progress.left.iter_mut().for_each(|left| left.time += step);
    visit.show_to(frame);
    let state = &machine.states[visit.state];
    for (target, condition) in &state.transitions {
        if frame.number(condition, 0.0)? != 0.0 {
            frame.run(&state.on_exit)?;
            progress.left = Some(std::mem::replace(&mut visit, Visit::enter(machine, *target, frame)?));
            break;
        }
    }
    progress.left.take_if(|left| visit.time >= machine.states[left.state].fade.seconds());
    match &mut progress.left {
        None => visit.play(machine, frame, weight, offsets)?,
        Some(left) => {
            let old = &machine.states[left.state];
            let share = remap(&old.fade.0, visit.time);
            if old.via_shortest_path {
                let mut from = offsets.to_vec();
                left.play(machine, frame, weight, &mut from)?;
                visit.play(machine, frame, weight, offsets)?;
                for (to, from) in offsets.iter_mut().zip(from) {
                    to.position = to.position.lerp(from.position, share);
                    to.rotation = to.rotation.lerp(nearest_turns(from.rotation, to.rotation), share);
                    to.scale = to.scale.lerp(from.scale, share);
                }
            } else {
                left.play(machine, frame, weight * share, offsets)?;
                visit.play(machine, frame, weight * (1.0 - share), offsets)?;
            }
        }
    }
    (progress.clock.finished, progress.clock.time) = (visit.finished().0, visit.time);
    progress.current = Some(visit);
    Ok(())
}

impl Visit {
    fn enter(machine: &Machine, state: usize, frame: &mut Frame<'_>) -> Result<Self> {
        let MachineState { on_entry, cues, slots, .. } = &machine.states[state];
        frame.run(on_entry)?;
        frame.cues.extend_from_slice(cues);
        Ok(Self { state, time: 0.0, slots: vec![Progress::default(); slots.len()] })
    }

    /// Whether all have finished, and whether any has. One that never had a weight has not.
    fn finished(&self) -> (bool, bool) {
        let finished = |slot: &Progress| slot.clock.finished;
        (self.slots.iter().all(finished), self.slots.iter().any(finished))
    }

    fn show_to(&self, frame: &mut Frame<'_>) {
        (frame.world.state_time, frame.world.anim_time, frame.world.finished) = (self.time, self.time, self.finished());
    }

    fn play(&mut self, machine: &Machine, frame: &mut Frame<'_>, weight: f64, offsets: &mut [Offsets]) -> Result<()> {
        let state = &machine.states[self.state];
        self.show_to(frame);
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
