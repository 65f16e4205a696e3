//! Chooses how a group is predicted: which channels move, and each track's mode.
//!
//! It works from the source's values, so it is done once, however often the group is then quantised.

use std::borrow::Cow;

use animc_core::Result;
use animc_format::codec::{Channel, Grid, Group, Property, Track, Visit, Weights, schedule};
use glam::{BVec3, DVec3, DVec4};

use super::lanes::Lane;
use super::{Job, grid, references};
use crate::Effort;

/// The variance that quantising a channel and its neighbours puts into its residual, in steps squared.
pub(super) const NOISE: f32 = 0.15;
/// The step of a value that never changes, as a share of its allowance.
pub(super) const CONSTANT_STEP: f64 = 0.6;
/// The share of its allowance that a channel may range over and still count as not moving.
const STILL_CHANNEL: f64 = 0.05;
/// The bits that straight prediction must save to pay for being named.
const MODE_TOLL: f32 = 8.0;

/// A group and the values that it is to come near.
pub(super) struct Draft<'a> {
    pub group: Group,
    pub times: Vec<f64>,
    pub visits: Vec<(Visit, Weights)>,
    pub lanes: Vec<&'a Lane<'a>>,
    /// For each track, a value for each frame.
    pub targets: Vec<Cow<'a, [DVec4]>>,
}

/// About the bits that a residual costs, from its square in steps.
#[inline]
pub(super) fn bits(square: f32) -> f32 {
    log2(1.0 + square * (1.0 / NOISE)) / 2.0
}

/// The bits of a float that is at least 1 are its logarithm, near enough, and the same on every platform.
#[inline]
pub(super) fn log2(value: f32) -> f32 {
    (value.to_bits() - 1.0_f32.to_bits()) as f32 / (1 << 23) as f32
}

/// The rung of the largest step that is not above `step`.
pub(super) fn step_rung(step: f64) -> i32 {
    let rung = (step.to_bits() as i64 - 1.0_f64.to_bits() as i64) >> (52 - Channel::STEP_BITS);
    (rung as i32).clamp(-Channel::MAX_STEP_RUNG, Channel::MAX_STEP_RUNG)
}

impl<'a> Draft<'a> {
    /// `times` hold those of every lane. Steps are still to be set.
    pub fn new(job: &Job, lanes: Vec<&'a Lane<'a>>, times: &[f64], frame_rate: Option<f64>) -> Result<Self> {
        let targets: Vec<_> = lanes.iter().map(|lane| lane.values_at(times)).collect();
        let track = |(lane, values): (&&Lane, &Cow<[DVec4]>)| {
            let closed = values.len() > 2 && lane.alike(values[0], values[values.len() - 1], 0.01);
            Track { slot: lane.slot, closed, ..Track::default() }
        };
        let group = Group {
            grid: if times.len() > 1 { grid::fit(times, frame_rate) } else { Grid::instant() },
            stepped: times.len() > 1 && lanes.iter().all(|lane| lane.stepped),
            tracks: lanes.iter().zip(&targets).map(track).collect(),
            refines: vec![0; times.len()],
            residuals: Vec::new(),
        };
        let times = group.grid.times()?;
        let visits = schedule(times.len()).into_iter().map(|visit| (visit, visit.weights(&times))).collect();
        let mut draft = Self { times, visits, group, lanes, targets };
        draft.find_moving_channels(job);
        Ok(draft)
    }

    pub fn set_steps(&mut self, track: usize, steps: DVec3) {
        let width = self.lanes[track].property.width();
        for (channel, step) in self.group.tracks[track].channels.iter_mut().zip(steps.to_array()).take(width) {
            channel.step_rung = step_rung(step);
        }
    }

    fn find_moving_channels(&mut self, job: &Job) {
        for ((track, lane), values) in self.group.tracks.iter_mut().zip(&self.lanes).zip(&self.targets) {
            let (floor, mut range) = (lane.allowance * STILL_CHANNEL, DVec3::ZERO);
            for &value in values.iter() {
                range = range.max(lane.property.offset(values[0], value).abs());
                if range.cmpgt(floor).all() {
                    break;
                }
            }
            let mut moves = range.cmpgt(floor);
            if lane.property == Property::Rotation && moves.any() {
                // Turns do not commute, so error leaks into the still axes of anything but a hinge on one axis.
                let first = lane.property.offset(job.skeleton.rest_value(lane.node, lane.property), values[0]);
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
        for ((track, lane), values) in self.group.tracks.iter_mut().zip(&self.lanes).zip(&self.targets) {
            let per_step =
                DVec3::from(track.channels.map(|channel| if channel.moves { 1.0 / channel.step() } else { 0.0 }));
            let misses = |straight: bool, stride: usize| {
                self.visits.iter().skip(1).step_by(stride).map(move |(visit, weights)| {
                    let around = visit.neighbours.map(|frame| values[frame]);
                    let predicted = lane.property.predict(around, weights[usize::from(straight)]);
                    (lane.property.offset(predicted, values[visit.frame]) * per_step).as_vec3().to_array()
                })
            };
            let stride = self.visits.len() / if thorough { 48 } else { 12 } + 1;
            let cost = |straight| {
                misses(straight, stride).flatten().map(|miss| bits(miss * miss)).sum::<f32>() * stride as f32
            };
            track.straight = cost(true) + MODE_TOLL < cost(false);
            if thorough {
                residuals.push(misses(track.straight, 1).take(references::VISITS).collect());
            }
        }
        if thorough {
            references::choose(&mut self.group, &residuals);
        }
    }
}
