//! A group: tracks that share their key times, as integers, and the values that those stand for.

use glam::{DVec3, DVec4};

use super::{Grid, Property, Visit};

/// A rung of a ladder that doubles every `1 << bits` rungs and is 1 at rung 0. Each is exact in floating point.
#[inline]
pub fn ladder(rung: i32, bits: u32) -> f64 {
    f64::from_bits((1.0_f64.to_bits() as i64 + (i64::from(rung) << (52 - bits))) as u64)
}

/// What a tweak of 1 adds to a weight.
pub const TWEAK_UNIT: f64 = 1.0 / 128.0;

/// How a track's frames are predicted from their neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// By the cubic with each frame's own tweaks.
    #[default]
    Tweaked,
    Cubic,
    Linear,
}

impl Filter {
    pub const ALL: [Self; 3] = [Self::Tweaked, Self::Cubic, Self::Linear];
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
    pub filter: Filter,
    /// Whether its last frame repeats its first.
    pub closed: bool,
    /// Those beyond the width of its property stay as they are by default.
    pub channels: [Channel; 3],
}

/// What all tracks share at one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// By how many rungs every step is finer here.
    pub refine: i32,
    /// Added shares of the three differences between the four neighbours.
    pub tweaks: [i32; 3],
}

impl Frame {
    pub const REFINE_BITS: u32 = 3;
    pub const MAX_REFINE: i32 = 32 << Self::REFINE_BITS;

    pub fn step_factor(&self) -> f64 {
        ladder(-self.refine, Self::REFINE_BITS)
    }

    /// The weights of the neighbours under each of [`Filter::ALL`].
    pub fn weights(&self, visit: &Visit, times: &[f64]) -> [[f64; 4]; 3] {
        let cubic = visit.cubic_weights(times);
        let [a, b, c] = self.tweaks.map(|tweak| f64::from(tweak) * TWEAK_UNIT);
        [[cubic[0] - a, cubic[1] + (a - b), cubic[2] + (b - c), cubic[3] + c], cubic, visit.linear_weights(times)]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub grid: Grid,
    /// Whether each value holds until the next key.
    pub stepped: bool,
    /// In rising slot order.
    pub tracks: Vec<Track>,
    pub visits: Vec<Visit>,
    /// One for each visit.
    pub frames: Vec<Frame>,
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
                track.channels.map(|channel| channel.first as f64 * (channel.step() * self.frames[0].step_factor()));
            *value = property.apply(rest, offset.into());
        }

        let mut offsets = vec![0.0; self.moving_channels().count()];
        for (turn, (visit, frame)) in self.visits.iter().zip(&self.frames).enumerate().skip(1) {
            let (weights, factor) = (frame.weights(visit, times), frame.step_factor());
            let residuals = &self.residuals[(turn - 1) * offsets.len()..];
            let mut next = 0;
            for (column, (track, &(property, _))) in self.tracks.iter().zip(origins).enumerate() {
                let repeats = turn == 1 && track.closed;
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
                    property.apply(property.predict(around, &weights[track.filter as usize]), offset)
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
