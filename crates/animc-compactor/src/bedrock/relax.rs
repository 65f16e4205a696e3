//! Moves the values of a few knots until their line lies inside a tube.
//!
//! With the times fixed, this is a convex problem. Each round finds the worst moment of each segment and adds a cut
//! there, then projects onto the cuts in turn (Kaczmarz's method). Giving up early costs a key, never accuracy.

use std::ops::Range;

use glam::DVec3;

use super::tube::{Cut, Tube};

/// Stepping past a cut gets out of a narrow wedge sooner.
const OVERSHOOT: f64 = 1.4;
/// A cut aims a little inside the tube, so it may be missed by this much.
const SLACK: f64 = 0.004;
/// The strain of twice the limit. Moving knots hardly ever brings such a segment inside.
const HOPELESS: f32 = 4.0;
/// A long segment that is far out shows it in this many samples.
const COARSE_SAMPLES: usize = 4;

/// A key that sits on a moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    pub moment: usize,
    pub value: DVec3,
}

/// A cut on the segment between two knots.
struct Placed {
    cut: Cut,
    knots: [usize; 2],
    /// How much each knot counts at the cut's moment.
    weights: [f64; 2],
    /// How far each gives way.
    yields: [f64; 2],
}

/// A stretch of a line. Outside its knots the end values hold.
pub struct Stretch<'a> {
    pub knots: &'a mut [Knot],
    /// The knots that may move.
    pub free: Range<usize>,
    /// The moments that must be inside.
    pub moments: Range<usize>,
    /// A bit for each segment that is not known to be inside. Segment `k` ends at knot `k`.
    pub unchecked: u32,
}

pub struct Relaxer<'a> {
    pub tube: &'a Tube,
    rounds: usize,
    sweeps: usize,
    cuts: Vec<Placed>,
}

impl<'a> Relaxer<'a> {
    pub fn new(tube: &'a Tube, rounds: usize, sweeps: usize) -> Self {
        Self { tube, rounds, sweeps, cuts: Vec::new() }
    }

    /// How far `moment` lies on the way between two knots.
    #[inline]
    pub fn fraction(&self, from: &Knot, to: &Knot, moment: usize) -> f64 {
        let clocks = &self.tube.clocks;
        let span = clocks[to.moment] - clocks[from.moment];
        if span > 0.0 { (clocks[moment] - clocks[from.moment]) / span } else { 0.0 }
    }

    /// Of `moments`, the one at which the line through two knots is farthest outside, and its value and strain there.
    #[inline]
    pub fn worst(&self, from: &Knot, to: &Knot, moments: Range<usize>) -> Option<(usize, DVec3, f32)> {
        let clocks = &self.tube.clocks;
        let (start, span) = (clocks[from.moment], clocks[to.moment] - clocks[from.moment]);
        let slope = if span > 0.0 { (to.value - from.value) / span } else { DVec3::ZERO };
        let value = |moment: usize| from.value + slope * (clocks[moment] - start);
        let scan = |stride: usize| {
            let (mut most, mut found, mut moment) = (1.0, None, moments.end.wrapping_sub(1));
            while moments.contains(&moment) {
                let strain = self.tube.strain(moment, value(moment));
                if strain > most {
                    (most, found) = (strain, Some(moment));
                }
                moment = moment.wrapping_sub(stride);
            }
            found.map(|moment| (moment, value(moment), most))
        };
        let coarse = moments.len() / COARSE_SAMPLES;
        (coarse > 1).then(|| scan(coarse)).flatten().or_else(|| scan(1))
    }

    /// Whether the stretch could be brought inside. If not, its values are of no use.
    pub fn relax(&mut self, stretch: Stretch<'_>) -> bool {
        let Stretch { knots, free, moments, mut unchecked } = stretch;
        self.cuts.clear();
        for round in 0..=self.rounds {
            let known = self.cuts.len();
            for segment in (0..=knots.len()).rev().filter(|segment| unchecked >> segment & 1 == 1) {
                let ends = [segment.saturating_sub(1), segment.min(knots.len() - 1)];
                let [from, to] = ends.map(|knot| &knots[knot]);
                let first = if segment == 0 { moments.start } else { from.moment + 1 };
                let end = if segment == knots.len() { moments.end } else { to.moment + 1 };
                let Some((moment, value, strain)) = self.worst(from, to, first..end) else { continue };
                let along = self.fraction(from, to, moment);
                let weights = [1.0 - along, along];
                let movable = [0, 1].map(|side| if free.contains(&ends[side]) { weights[side] } else { 0.0 });
                let norm = movable[0] * movable[0] + movable[1] * movable[1];
                if round == self.rounds || norm < 1e-12 || strain > HOPELESS {
                    return false;
                }
                let (cut, yields) = (self.tube.cut(moment, value), movable.map(|weight| weight * OVERSHOOT / norm));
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
