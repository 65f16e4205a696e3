//! Chooses how a group is predicted: the order of its frames, their tweaks, and each track's filter.
//!
//! It works from the source's values, so it is done once, however often the group is then quantised.

use std::borrow::Cow;
use std::convert::Infallible;

use animc_core::Result;
use animc_format::codec::{Channel, Filter, Frame, Grid, Group, Property, TWEAK_UNIT, Track, Visit, schedule};
use glam::{DMat3, DQuat, DVec3, DVec4};

use super::lanes::Lane;
use super::{Job, grid, references, tune};
use crate::Effort;

/// The variance that quantising a channel and its neighbours puts into its residual, in steps squared.
pub(super) const NOISE: f32 = 0.15;

/// A group and the values that it is to come near.
pub(super) struct Draft<'a> {
    pub group: Group,
    pub times: Vec<f64>,
    pub lanes: Vec<&'a Lane<'a>>,
    /// For each track, a value for each frame.
    pub targets: Vec<Cow<'a, [DVec4]>>,
}

/// About the bits that a residual costs, from its square in steps.
#[inline]
pub(super) fn bits(square: f32) -> f32 {
    // The bits of a float are its logarithm, near enough.
    ((1.0 + square * (1.0 / NOISE)).to_bits() - 1.0_f32.to_bits()) as f32 * (0.5 / (1 << 23) as f32)
}

/// The rung of the largest step that is not above `step`.
pub(super) fn step_rung(step: f64) -> i32 {
    let rung = (step.to_bits() as i64 - 1.0_f64.to_bits() as i64) >> (52 - Channel::STEP_BITS);
    (rung as i32).clamp(-Channel::MAX_STEP_RUNG, Channel::MAX_STEP_RUNG)
}

impl<'a> Draft<'a> {
    /// `times` hold those of every lane. Steps are still to be set.
    pub fn new(lanes: Vec<&'a Lane<'a>>, times: &[f64], frame_rate: Option<f64>) -> Result<Self> {
        let targets: Vec<_> = lanes.iter().map(|lane| lane.values_at(times)).collect();
        let track = |(lane, values): (&&Lane, &Cow<[DVec4]>)| {
            let closed = values.len() > 2 && lane.alike(values[0], values[values.len() - 1], 0.01);
            Track { slot: lane.slot, closed, ..Track::default() }
        };
        let Ok(visits) = schedule::<Infallible>(times.len(), |_, left, right| Ok((left + right) / 2));
        let group = Group {
            grid: if times.len() > 1 { grid::fit(times, frame_rate) } else { Grid::instant() },
            stepped: times.len() > 1 && lanes.iter().all(|lane| lane.stepped),
            tracks: lanes.iter().zip(&targets).map(track).collect(),
            visits,
            frames: vec![Frame::default(); times.len()],
            residuals: Vec::new(),
        };
        let mut draft = Self { times: group.grid.times()?, group, lanes, targets };
        draft.find_moving_channels();
        Ok(draft)
    }

    pub fn set_steps(&mut self, track: usize, steps: DVec3) {
        let width = self.lanes[track].property.width();
        for (channel, step) in self.group.tracks[track].channels.iter_mut().zip(steps.to_array()).take(width) {
            channel.step_rung = step_rung(step);
        }
    }

    fn find_moving_channels(&mut self) {
        let share = tune("STILL", 0.05);
        for ((track, lane), values) in self.group.tracks.iter_mut().zip(&self.lanes).zip(&self.targets) {
            let (floor, mut range) = (lane.allowance * share, DVec3::ZERO);
            for &value in values.iter() {
                range = range.max(lane.property.offset(values[0], value).abs());
                if range.cmpgt(floor).all() {
                    break;
                }
            }
            // A hinge's first frame is a little off its axis, and a wide swing turns that error into the other axes.
            for (axis, channel) in track.channels.iter_mut().enumerate() {
                channel.moves = range[axis] > floor[axis];
            }
        }
    }

    /// Steps must be set, at least roughly.
    pub fn choose_prediction(&mut self, job: &Job) {
        if self.times.len() <= 2 {
            return;
        }
        let thorough = job.options.effort > Effort::Fast;
        if thorough && tune("SPLIT", 1.0) > 0.0 {
            self.choose_splits();
        }
        let scales: Vec<DVec3> = self.group.tracks.iter().map(per_step).collect();
        let (turns, mut tried, mut tweaked) = (self.times.len(), 0, 0);
        // For each filter and track, the residual at each visit.
        let mut residuals = [(); 3].map(|()| vec![[0.0_f32; 3]; scales.len() * turns]);
        let mut samples = Vec::new();
        for (turn, visit) in self.group.visits.iter().enumerate().skip(1) {
            let weights = Frame::default().weights(visit, &self.times);
            // Motion that tweaks do not help, such as a capture, is not tried to its end.
            let trying = thorough && turn >= 2 && (tried < 48 || tweaked * 8 > tried) && tune("TWEAK", 1.0) > 0.0;
            samples.clear();
            for (track, scale) in scales.iter().enumerate() {
                let sample =
                    Sample::new(self.lanes[track].property, &self.targets[track], visit, &weights[1], *scale, trying);
                let straight =
                    sample_miss(self.lanes[track].property, &self.targets[track], visit, &weights[2]) * *scale;
                residuals[Filter::Cubic as usize][track * turns + turn] = sample.miss.as_vec3().into();
                residuals[Filter::Linear as usize][track * turns + turn] = straight.as_vec3().into();
                samples.push(sample);
            }
            let tweaks = if trying { fit_tweaks(&samples) } else { [0; 3] };
            (tried, tweaked) = (tried + usize::from(trying), tweaked + usize::from(tweaks != [0; 3]));
            self.group.frames[turn].tweaks = tweaks;
            for (track, sample) in samples.iter().enumerate() {
                residuals[Filter::Tweaked as usize][track * turns + turn] =
                    sample.left_by(shares(tweaks)).as_vec3().into();
            }
        }

        let bias = [0.0, tune("FB1", 2.0) as f32, tune("FB2", 2.0) as f32];
        let mut chosen = Vec::with_capacity(scales.len());
        for (index, track) in self.group.tracks.iter_mut().enumerate() {
            let rows = |filter: Filter| &residuals[filter as usize][index * turns..][..turns];
            let cost = |filter: Filter| {
                let calm = if filter == Filter::Linear { tune("CALM", 0.02) as f32 * turns as f32 } else { 0.0 };
                rows(filter).as_flattened().iter().map(|miss| bits(miss * miss)).sum::<f32>() + bias[filter as usize]
                    - calm
            };
            let costs = Filter::ALL.map(|filter| (filter, cost(filter)));
            track.filter = costs.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(track.filter, |best| best.0);
            chosen.push(rows(track.filter));
        }
        if self.group.tracks.iter().all(|track| track.filter != Filter::Tweaked) {
            self.group.frames.fill(Frame::default());
        }
        if thorough && tune("REF", 1.0) > 0.0 {
            references::choose(&mut self.group, &chosen, job.options.effort);
        }
    }

    /// Splits gaps at the frames where the motion has corners, which are mostly the animator's own keys.
    fn choose_splits(&mut self) {
        let count = self.times.len();
        let mut corners = vec![0.0_f32; count];
        for ((track, lane), values) in self.group.tracks.iter().zip(&self.lanes).zip(&self.targets) {
            let scale = per_step(track);
            for frame in 1..count - 1 {
                let neighbours = [frame.saturating_sub(2), frame - 1, frame + 1, (frame + 2).min(count - 1)];
                let weights = if frame < 2 || frame + 2 >= count || tune("SLIN", 0.0) > 0.0 {
                    [0.0, 0.5, 0.5, 0.0]
                } else {
                    [-1.0 / 6.0, 4.0 / 6.0, 4.0 / 6.0, -1.0 / 6.0]
                };
                let miss = sample_miss(lane.property, values, &Visit { frame, neighbours }, &weights) * scale;
                corners[frame] += bits(miss.length_squared() as f32);
            }
        }
        let (pull, toll) = (tune("PULL", 1.0) as f32, tune("TOLL", 4.0) as f32);
        let Ok(visits) = schedule::<Infallible>(count, |_, left, right| {
            let middle = (left + right) / 2;
            let worth = |frame: usize| {
                let off = (2 * frame).abs_diff(left + right) as f32 / (right - left) as f32;
                corners[frame] * (1.0 - pull * off * off) - if frame == middle { 0.0 } else { toll }
            };
            let margin = (right - left).div_ceil(6);
            Ok((left + margin..=right - margin).max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(middle))
        });
        self.group.visits = visits;
    }
}

/// What turns an offset into steps; 0 on the axes that do not move.
fn per_step(track: &Track) -> DVec3 {
    track.channels.map(|channel| if channel.moves { 1.0 / channel.step() } else { 0.0 }).into()
}

#[inline]
fn sample_miss(property: Property, values: &[DVec4], visit: &Visit, weights: &[f64; 4]) -> DVec3 {
    property.offset(property.predict(visit.neighbours.map(|frame| values[frame]), weights), values[visit.frame])
}

/// One track at one frame, in steps.
struct Sample {
    /// What the cubic leaves.
    miss: DVec3,
    /// How each of the three tweaks moves the prediction.
    slopes: DMat3,
}

impl Sample {
    #[inline]
    fn new(
        property: Property,
        values: &[DVec4],
        visit: &Visit,
        weights: &[f64; 4],
        scale: DVec3,
        slopes: bool,
    ) -> Self {
        let around = visit.neighbours.map(|frame| values[frame]);
        let predicted = property.predict(around, weights);
        let slope = |difference: DVec4| match property {
            Property::Rotation => {
                (DQuat::from_vec4(predicted).conjugate() * DQuat::from_vec4(difference)).xyz() * 2.0 * scale
            }
            _ => difference.truncate() * scale,
        };
        let [a, b, c] = if slopes { property.differences(around).map(slope) } else { [DVec3::ZERO; 3] };
        Self { miss: property.offset(predicted, values[visit.frame]) * scale, slopes: DMat3::from_cols(a, b, c) }
    }

    #[inline]
    fn left_by(&self, shares: DVec3) -> DVec3 {
        self.miss - self.slopes * shares
    }
}

fn shares(tweaks: [i32; 3]) -> DVec3 {
    DVec3::from(tweaks.map(f64::from)) * TWEAK_UNIT
}

/// The tweaks that save the most bits, by reweighted least squares; none if they would not pay for themselves.
fn fit_tweaks(samples: &[Sample]) -> [i32; 3] {
    let cost = |shares: DVec3| -> f32 {
        samples.iter().flat_map(|sample| sample.left_by(shares).to_array()).map(|miss| bits((miss * miss) as f32)).sum()
    };
    let plain = cost(DVec3::ZERO);
    if plain < 16.0 {
        return [0; 3];
    }
    let (mut fitted, floor, ridge) = (DVec3::ZERO, tune("TFLOOR", 0.5), tune("RIDGE", 20.0));
    for _ in 0..tune("TITER", 4.0) as usize {
        let (mut normal, mut right) = (DMat3::IDENTITY * ridge, DVec3::ZERO);
        for sample in samples {
            let left = sample.left_by(fitted);
            let weights = (left * left + floor).recip();
            let weighted = (DMat3::from_diagonal(weights) * sample.slopes).transpose();
            normal += weighted * sample.slopes;
            right += weighted * sample.miss;
        }
        fitted = normal.inverse() * right;
    }
    let tweaks = (fitted / TWEAK_UNIT).round().to_array().map(|tweak| (tweak as i32).clamp(-1024, 1024));
    let price: f32 = tweaks.iter().map(|tweak| 3.0 + (tweak.unsigned_abs() + 1).ilog2() as f32).sum();
    if cost(shares(tweaks)) + price * (tune("TPRICE", 1.5) as f32) < plain { tweaks } else { [0; 3] }
}
