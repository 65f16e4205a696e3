//! A group: tracks that share their key times, as integers, and the values that those stand for.

use glam::{DVec3, DVec4};

use super::{Grid, Property, schedule};

/// A rung of a ladder that doubles every `1 << bits` rungs and is 1 at rung 0. Each is exact in floating point.
#[inline]
pub fn ladder(rung: i32, bits: u32) -> f64 {
    f64::from_bits((1.0_f64.to_bits() as i64 + (i64::from(rung) << (52 - bits))) as u64)
}

/// By how many rungs every step is finer at one frame may lie this far from 0.
pub const MAX_REFINE: i32 = 32 << REFINE_BITS;
pub const REFINE_BITS: u32 = 3;

/// What a frame's refinement multiplies every step by.
#[inline]
pub fn step_factor(refine: i32) -> f64 {
    ladder(-refine, REFINE_BITS)
}

/// An earlier channel whose departure from its prediction this one follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reference {
    /// How many moving channels back it is; 0 for none.
    pub back: usize,
    pub rung: i32,
    pub negated: bool,
}

impl Reference {
    pub const GAIN_BITS: u32 = 4;

    pub fn gain(self) -> f64 {
        ladder(self.rung, Self::GAIN_BITS) * if self.negated { -1.0 } else { 1.0 }
    }
}

/// One axis of a track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Channel {
    pub step_rung: i32,
    /// Its residual at the first frame, from the rest pose.
    pub first: i64,
    /// Whether it has residuals at the other frames.
    pub moves: bool,
    pub reference: Reference,
}

impl Channel {
    pub const STEP_BITS: u32 = 2;
    pub const MAX_STEP_RUNG: i32 = 64 << Self::STEP_BITS;

    pub fn step(&self) -> f64 {
        ladder(self.step_rung, Self::STEP_BITS)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Track {
    pub slot: usize,
    /// Whether it is predicted by straight lines, not by cubics.
    pub straight: bool,
    /// Whether its last frame repeats its first.
    pub closed: bool,
    /// Those beyond the width of its property stay as they are by default.
    pub channels: [Channel; 3],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub grid: Grid,
    /// Whether each value holds until the next key.
    pub stepped: bool,
    /// In rising slot order.
    pub tracks: Vec<Track>,
    /// One for each visit.
    pub refines: Vec<i32>,
    /// A row for each visit but the first, with one for each moving channel.
    pub residuals: Vec<i64>,
}

impl Group {
    pub fn moving_channels(&self) -> impl Iterator<Item = &Channel> {
        self.tracks.iter().flat_map(|track| &track.channels).filter(|channel| channel.moves)
    }

    /// A row for each frame, with a value for each track. `origins` has each track's property and rest value.
    pub fn values(&self, times: &[f64], origins: &[(Property, DVec4)]) -> Vec<DVec4> {
        let width = self.tracks.len();
        let mut values = vec![DVec4::ZERO; times.len() * width];
        for ((track, &(property, rest)), value) in self.tracks.iter().zip(origins).zip(&mut values) {
            let offset =
                track.channels.map(|channel| channel.first as f64 * (channel.step() * step_factor(self.refines[0])));
            *value = property.apply(rest, offset.into());
        }

        let mut offsets = vec![0.0; self.moving_channels().count()];
        for (visit_index, (visit, &refine)) in schedule(times.len()).iter().zip(&self.refines).enumerate().skip(1) {
            let (weights, factor) = (visit.weights(times), step_factor(refine));
            let residuals = &self.residuals[(visit_index - 1) * offsets.len()..];
            let mut next = 0;
            for (column, (track, &(property, _))) in self.tracks.iter().zip(origins).enumerate() {
                let repeats = visit_index == 1 && track.closed;
                let mut offset = DVec3::ZERO;
                for (axis, channel) in track.channels.iter().enumerate().filter(|(_, channel)| channel.moves) {
                    if !repeats {
                        let Reference { back, .. } = channel.reference;
                        let followed = if back > 0 { offsets[next - back] * channel.reference.gain() } else { 0.0 };
                        offset[axis] = followed + residuals[next] as f64 * (channel.step() * factor);
                    }
                    offsets[next] = offset[axis];
                    next += 1;
                }
                let around = visit.neighbours.map(|frame| values[frame * width + column]);
                values[visit.frame * width + column] = if repeats {
                    around[0]
                } else {
                    property.apply(property.predict(around, weights[usize::from(track.straight)]), offset)
                };
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ladder_is_linear_within_each_octave() {
        assert_eq!([-5, -1, 0, 1, 3, 4, 6].map(|rung| ladder(rung, 2)), [0.4375, 0.875, 1.0, 1.25, 1.75, 2.0, 3.0]);
    }
}
