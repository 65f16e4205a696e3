//! The cutting-plane method: moves the values of a few knots until their line lies inside a region.
//!
//! With the times fixed, this is a convex problem. Each round finds the worst sample of each segment and adds a cut
//! there, then projects onto the cuts in turn (Kaczmarz's method). Giving up early costs a key, never accuracy.

use std::ops::Range;

use glam::DVec3;

use super::region::{Cut, FeasibleRegion};

/// Stepping past a cut gets out of a narrow wedge sooner.
const OVERSHOOT: f64 = 1.4;
/// A cut aims a little inside the region, so it may be missed by this much.
const SLACK: f64 = 0.004;
/// The squared error of twice the limit. Moving knots hardly ever brings such a segment inside.
const GIVE_UP: f32 = 4.0;
/// A long segment that is far out shows it in this many samples.
const COARSE_SAMPLES: usize = 4;

/// A key that sits on a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    pub sample: usize,
    pub value: DVec3,
}

/// A cut on the segment between two knots.
struct Placed {
    cut: Cut,
    knots: [usize; 2],
    /// How much each knot counts at the cut's sample.
    weights: [f64; 2],
    /// How far each gives way.
    yields: [f64; 2],
}

/// A stretch of a line. Outside its knots the end values hold.
pub struct Stretch<'a> {
    pub knots: &'a mut [Knot],
    /// The knots that may move.
    pub free: Range<usize>,
    /// The samples that must be inside.
    pub samples: Range<usize>,
    /// A bit for each segment that is not known to be inside. Segment `k` ends at knot `k`.
    pub unchecked: u32,
}

pub struct CuttingPlanes<'a> {
    pub region: &'a FeasibleRegion,
    rounds: usize,
    sweeps: usize,
    cuts: Vec<Placed>,
}

impl<'a> CuttingPlanes<'a> {
    pub fn new(region: &'a FeasibleRegion, rounds: usize, sweeps: usize) -> Self {
        Self { region, rounds, sweeps, cuts: Vec::new() }
    }

    /// How far `sample` lies on the way between two knots.
    #[inline]
    pub fn fraction(&self, from: &Knot, to: &Knot, sample: usize) -> f64 {
        let clocks = &self.region.clocks;
        let span = clocks[to.sample] - clocks[from.sample];
        if span > 0.0 { (clocks[sample] - clocks[from.sample]) / span } else { 0.0 }
    }

    /// Of `samples`, the one at which the line through two knots is farthest outside, and its value and squared error there.
    #[inline]
    pub fn worst(&self, from: &Knot, to: &Knot, samples: Range<usize>) -> Option<(usize, DVec3, f32)> {
        let clocks = &self.region.clocks;
        let (start, span) = (clocks[from.sample], clocks[to.sample] - clocks[from.sample]);
        let slope = if span > 0.0 { (to.value - from.value) / span } else { DVec3::ZERO };
        let value = |sample: usize| from.value + slope * (clocks[sample] - start);
        let scan = |stride: usize| {
            let (mut most, mut found, mut sample) = (1.0, None, samples.end.wrapping_sub(1));
            while samples.contains(&sample) {
                let squared_error = self.region.squared_error(sample, value(sample));
                if squared_error > most {
                    (most, found) = (squared_error, Some(sample));
                }
                sample = sample.wrapping_sub(stride);
            }
            found.map(|sample| (sample, value(sample), most))
        };
        let coarse = samples.len() / COARSE_SAMPLES;
        (coarse > 1).then(|| scan(coarse)).flatten().or_else(|| scan(1))
    }

    /// Whether the stretch could be brought inside. If not, its values are of no use.
    pub fn solve(&mut self, stretch: Stretch<'_>) -> bool {
        let Stretch { knots, free, samples, mut unchecked } = stretch;
        self.cuts.clear();
        for round in 0..=self.rounds {
            let known = self.cuts.len();
            for segment in (0..=knots.len()).rev().filter(|segment| unchecked >> segment & 1 == 1) {
                let ends = [segment.saturating_sub(1), segment.min(knots.len() - 1)];
                let [from, to] = ends.map(|knot| &knots[knot]);
                let first = if segment == 0 { samples.start } else { from.sample + 1 };
                let end = if segment == knots.len() { samples.end } else { to.sample + 1 };
                let Some((sample, value, squared_error)) = self.worst(from, to, first..end) else { continue };
                let along = self.fraction(from, to, sample);
                let weights = [1.0 - along, along];
                let movable = [0, 1].map(|side| if free.contains(&ends[side]) { weights[side] } else { 0.0 });
                let norm = movable[0] * movable[0] + movable[1] * movable[1];
                if round == self.rounds || norm < 1e-12 || squared_error > GIVE_UP {
                    return false;
                }
                let (cut, yields) = (self.region.cut(sample, value), movable.map(|weight| weight * OVERSHOOT / norm));
                self.cuts.push(Placed { cut, knots: ends, weights, yields });
            }
            if self.cuts.len() == known {
                return true;
            }
            match self.project(knots) {
                Some(moved) => unchecked = moved | moved << 1,
                None => return false,
            }
        }
        false
    }

    /// Meets every cut, and gives a bit for each knot that moved.
    fn project(&self, knots: &mut [Knot]) -> Option<u32> {
        let mut moved = 0;
        for _ in 0..self.sweeps {
            let mut settled = true;
            for Placed { cut, knots: ends, weights, yields } in self.cuts.iter().rev() {
                let value = knots[ends[0]].value * weights[0] + knots[ends[1]].value * weights[1];
                let excess = cut.normal.dot(value) - cut.bound;
                if !excess.is_finite() || !cut.step.is_finite() {
                    return None;
                }
                if excess > SLACK {
                    settled = false;
                    for side in [0, 1].into_iter().filter(|&side| yields[side] > 0.0) {
                        knots[ends[side]].value -= cut.step * (excess * yields[side]);
                        moved |= 1 << ends[side];
                    }
                }
            }
            if settled {
                return Some(moved);
            }
        }
        None
    }
}
