//! Turns a draft's values into integers, frame by frame, as the decoder will turn them back.

use animc_format::codec::Property;
use glam::{DVec3, DVec4};

use super::Job;
use super::analysis::Draft;
use super::references::log2;

/// One track at the frame in hand.
#[derive(Clone, Copy, Default)]
pub(super) struct Prediction {
    pub predicted: DVec4,
    /// The offset that would reach the target exactly.
    pub exact: DVec3,
    /// For each axis that has a residual here, its place in the row of residuals.
    pub places: [Option<usize>; 3],
}

/// One channel at the frame in hand.
#[derive(Clone, Copy, Default)]
pub(super) struct ChannelState {
    pub step: f64,
    pub leader: usize,
    /// 0 where it follows no other.
    pub gain: f64,
    pub offset: f64,
    pub residual: i64,
    /// The recent mean size of its residuals, each counted up to 2.
    pub liveliness: f64,
    /// From 1, where its residuals have been 0, down to a fifth.
    pub silence: f64,
}

/// The state of one pass over a group.
pub(super) struct Pass {
    /// For each track, the decoded value of each frame so far.
    pub values: Vec<Vec<DVec4>>,
    pub predictions: Vec<Prediction>,
    /// Three for each track.
    pub places: Vec<ChannelState>,
    /// The place of each moving channel.
    moving: Vec<usize>,
}

impl Pass {
    pub fn new(draft: &mut Draft) -> Self {
        let tracks = &draft.group.tracks;
        let channels = || tracks.iter().flat_map(|track| &track.channels);
        let moving: Vec<usize> =
            channels().enumerate().filter(|(_, channel)| channel.moves).map(|(place, _)| place).collect();
        let mut places: Vec<ChannelState> = channels()
            .map(|channel| ChannelState {
                step: channel.step(),
                liveliness: 1.0,
                silence: 1.0 / 3.0,
                ..ChannelState::default()
            })
            .collect();
        for (index, &place) in moving.iter().enumerate() {
            let reference = tracks[place / 3].channels[place % 3].reference;
            if reference.back > 0 {
                (places[place].leader, places[place].gain) = (moving[index - reference.back], reference.gain());
            }
        }
        let values = vec![vec![DVec4::ZERO; draft.times.len()]; tracks.len()];
        Self { values, predictions: vec![Prediction::default(); tracks.len()], places, moving }
    }

    /// Predicts every track at visit number `visit_index`.
    pub fn begin(&mut self, job: &Job, draft: &Draft, visit_index: usize) {
        let (visit, weights) = &draft.visits[visit_index];
        for (index, (track, input)) in draft.group.tracks.iter().zip(&draft.inputs).enumerate() {
            let (property, values) = (input.property, &self.values[index]);
            let repeats = visit_index == 1 && track.closed;
            let predicted = match visit_index {
                0 => job.skeleton.rest_value(input.node, property),
                _ if repeats => values[0],
                _ => {
                    property.predict(visit.neighbours.map(|frame| values[frame]), weights[usize::from(track.straight)])
                }
            };
            let has_residual = |axis: usize| {
                if visit_index == 0 { axis < property.width() } else { track.channels[axis].moves && !repeats }
            };
            let places = [0, 1, 2].map(|axis| has_residual(axis).then_some(index * 3 + axis));
            self.predictions[index] =
                Prediction { predicted, exact: property.offset(predicted, draft.targets[index][visit.frame]), places };
        }
        self.places.iter_mut().for_each(|place| (place.offset, place.residual) = (0.0, 0));
    }

    /// What a channel takes over from its leader. The first frame has no references.
    #[inline]
    pub fn followed(&self, place: usize, visit_index: usize) -> f64 {
        let ChannelState { leader, gain, .. } = self.places[place];
        if visit_index > 0 { self.places[leader].offset * gain } else { 0.0 }
    }

    #[inline]
    pub fn set(&mut self, place: usize, followed: f64, residual: f64, step: f64) -> f64 {
        let place = &mut self.places[place];
        (place.residual, place.offset) = (residual as i64, followed + residual * step);
        place.offset
    }

    /// Gives each of a track's channels its nearest residual, leaning towards 0 by up to `dead_zone` steps.
    #[inline]
    pub fn round(&mut self, track: usize, visit_index: usize, factor: f64, dead_zone: f64) {
        let Prediction { exact, places, .. } = self.predictions[track];
        for axis in 0..3 {
            let Some(place) = places[axis] else { continue };
            let (followed, step) = (self.followed(place, visit_index), self.places[place].step * factor);
            let wanted = (exact[axis] - followed) / step;
            let dead_zone = dead_zone * self.places[place].silence;
            self.set(place, followed, nearest(wanted - dead_zone.copysign(wanted)), step);
        }
    }

    /// A track's value with the residuals that it has now.
    #[inline]
    pub fn value(&self, track: usize, property: Property) -> DVec4 {
        property
            .apply(self.predictions[track].predicted, [0, 1, 2].map(|axis| self.places[track * 3 + axis].offset).into())
    }

    /// Roughly what the residuals in hand will cost. One that breaks a silence costs more.
    pub fn estimated_bits(&self) -> f64 {
        let surprise = |place: &ChannelState| place.residual.abs() as f64 * (1.0 + 1.0 / (place.liveliness + 0.1));
        self.places.iter().map(|place| f64::from(log2((1.0 + surprise(place)) as f32))).sum()
    }

    /// Works out the values that the residuals in hand decode to.
    pub fn decode(&mut self, draft: &Draft, visit_index: usize) {
        let frame = draft.visits[visit_index].0.frame;
        for (track, input) in draft.inputs.iter().enumerate() {
            self.values[track][frame] = self.value(track, input.property);
        }
    }

    /// Keeps the residuals of this visit, once they are decoded.
    pub fn commit(&mut self, draft: &mut Draft, visit_index: usize) {
        if visit_index == 0 {
            draft.group.residuals.clear();
            let channels = draft.group.tracks.iter_mut().flat_map(|track| &mut track.channels);
            channels.zip(&self.places).for_each(|(channel, place)| channel.first = place.residual);
        } else {
            draft.group.residuals.extend(self.moving.iter().map(|&place| self.places[place].residual));
        }
        if visit_index > 1 {
            for &place in &self.moving {
                let place = &mut self.places[place];
                place.liveliness += (place.residual.unsigned_abs().min(2) as f64 - place.liveliness) * 0.25;
                place.silence = 1.0 / (1.0 + 2.0 * place.liveliness);
            }
        }
    }
}

/// The nearest whole number that the stream can hold. Adding and taking away 1.5 * 2^52 rounds without a library call.
#[inline]
pub(super) fn nearest(value: f64) -> f64 {
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    (value.clamp(-1e14, 1e14) + ROUNDER) - ROUNDER
}

/// Quantises a group with no look at the pose: each value lands within half a step of its target.
pub(super) fn open_loop(job: &Job, draft: &mut Draft) {
    let mut pass = Pass::new(draft);
    for visit_index in 0..draft.times.len() {
        pass.begin(job, draft, visit_index);
        (0..draft.inputs.len()).for_each(|track| pass.round(track, visit_index, 1.0, 0.0));
        pass.decode(draft, visit_index);
        pass.commit(draft, visit_index);
    }
}
