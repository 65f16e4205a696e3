//! Chooses how a group is predicted: which channels move, and each track's mode.
//!
//! It works from the source's values, so it is done once, however often the group is then quantised.

use std::borrow::Cow;

use animc_core::Result;
use animc_format::codec::{Channel, Grid, Group, Property, Track, Visit, Weights, schedule};
use glam::{BVec3, DVec3, DVec4};

use super::linear_track::LinearTrack;
use super::references::{self, bits};
use super::{Job, grid};
use crate::Effort;

/// The step of a value that never changes, as a share of its allowance.
pub(super) const CONSTANT_STEP: f64 = 0.6;
/// The share of its allowance that a channel may range over and still count as not moving.
const STILL_CHANNEL: f64 = 0.05;
/// The bits that straight prediction must save to pay for being named.
const MODE_BITS: f32 = 8.0;

/// A group and the values that it is to come near.
pub(super) struct Draft<'a> {
    pub group: Group,
    pub times: Vec<f64>,
    pub visits: Vec<(Visit, Weights)>,
    pub inputs: Vec<&'a LinearTrack<'a>>,
    /// For each track, a value for each frame.
    pub targets: Vec<Cow<'a, [DVec4]>>,
}

/// The rung of the largest step that is not above `step`.
pub(super) fn step_rung(step: f64) -> i32 {
    let rung = (step.to_bits() as i64 - 1.0_f64.to_bits() as i64) >> (52 - Channel::STEP_BITS);
    (rung as i32).clamp(-Channel::MAX_STEP_RUNG, Channel::MAX_STEP_RUNG)
}

impl<'a> Draft<'a> {
    /// `times` hold those of every track. Steps are still to be set.
    pub fn new(job: &Job, inputs: Vec<&'a LinearTrack<'a>>, times: &[f64], frame_rate: Option<f64>) -> Result<Self> {
        let targets: Vec<_> = inputs.iter().map(|input| input.values_at(times)).collect();
        let track = |(input, values): (&&LinearTrack, &Cow<[DVec4]>)| {
            let closed = values.len() > 2 && input.alike(values[0], values[values.len() - 1], 0.01);
            Track { slot: input.slot, closed, ..Track::default() }
        };
        let group = Group {
            grid: if times.len() > 1 { grid::fit(times, frame_rate) } else { Grid::instant() },
            stepped: times.len() > 1 && inputs.iter().all(|input| input.stepped),
            tracks: inputs.iter().zip(&targets).map(track).collect(),
            refines: vec![0; times.len()],
            residuals: Vec::new(),
        };
        let times = group.grid.times()?;
        let visits = schedule(times.len()).into_iter().map(|visit| (visit, visit.weights(&times))).collect();
        let mut draft = Self { times, visits, group, inputs, targets };
        draft.find_moving_channels(job);
        Ok(draft)
    }

    pub fn set_steps(&mut self, track: usize, steps: DVec3) {
        let width = self.inputs[track].property.width();
        for (channel, step) in self.group.tracks[track].channels.iter_mut().zip(steps.to_array()).take(width) {
            channel.step_rung = step_rung(step);
        }
    }

    fn find_moving_channels(&mut self, job: &Job) {
        for ((track, input), values) in self.group.tracks.iter_mut().zip(&self.inputs).zip(&self.targets) {
            let (floor, mut range) = (input.allowance * STILL_CHANNEL, DVec3::ZERO);
            for &value in values.iter() {
                range = range.max(input.property.offset(values[0], value).abs());
                if range.cmpgt(floor).all() {
                    break;
                }
            }
            let mut moves = range.cmpgt(floor);
            if input.property == Property::Rotation && moves.any() {
                // Turns do not commute, so error leaks into the still axes of anything but a hinge on one axis.
                let first = input.property.offset(job.skeleton.rest_value(input.node, input.property), values[0]);
                let hinge =
                    moves.bitmask().count_ones() == 1 && DVec3::select(moves, DVec3::ZERO, first).length() < 0.02;
                moves |= BVec3::splat(!hinge);
            }
            track.channels.iter_mut().zip(<[bool; 3]>::from(moves)).for_each(|(channel, moves)| channel.moves = moves);
        }
    }

    /// Steps must be set, at least roughly.
    pub fn choose_prediction(&mut self, job: &Job) {
        if self.times.len() <= 2 {
            return;
        }
        let thorough = job.options.effort > Effort::Fast;
        let mut residuals = Vec::new();
        for ((track, input), values) in self.group.tracks.iter_mut().zip(&self.inputs).zip(&self.targets) {
            let per_step =
                DVec3::from(track.channels.map(|channel| if channel.moves { 1.0 / channel.step() } else { 0.0 }));
            let misses = |straight: bool, stride: usize| {
                self.visits.iter().skip(1).step_by(stride).map(move |(visit, weights)| {
                    let around = visit.neighbours.map(|frame| values[frame]);
                    let predicted = input.property.predict(around, weights[usize::from(straight)]);
                    (input.property.offset(predicted, values[visit.frame]) * per_step).as_vec3().to_array()
                })
            };
            let stride = self.visits.len() / if thorough { 48 } else { 12 } + 1;
            let cost = |straight| {
                misses(straight, stride).flatten().map(|miss| bits(miss * miss)).sum::<f32>() * stride as f32
            };
            track.straight = cost(true) + MODE_BITS < cost(false);
            if thorough {
                residuals.push(misses(track.straight, 1).take(references::VISITS).collect());
            }
        }
        if thorough {
            references::choose(&mut self.group, &residuals);
        }
    }
}
