//! Greedy minimum-link path: a polyline with few knots inside a convex region that changes with time.
//!
//! Each new knot goes as far ahead as an exponential search can take it. The last few knots stay free to move off the
//! curve, and the newest may step back, since a segment that ends on the boundary often leaves the next no way on.

use std::ops::Range;

use glam::DVec3;

use super::cutting_planes::{CuttingPlanes, Knot, Stretch};
use super::region::FeasibleRegion;
use crate::Effort;

/// Knots in a [`Window`].
const CAPACITY: usize = 6;

/// A copy of the last knots of a line, on which to try things.
#[derive(Clone, Copy)]
struct Window {
    knots: [Knot; CAPACITY],
    len: usize,
    /// The place of its first knot in the line.
    offset: usize,
}

impl Window {
    fn of(line: &[Knot], range: Range<usize>) -> Self {
        let mut knots = [line[range.start]; CAPACITY];
        knots[..range.len()].copy_from_slice(&line[range.clone()]);
        Self { knots, len: range.len(), offset: range.start }
    }

    fn last(&self) -> Knot {
        self.knots[self.len - 1]
    }

    fn with_last(mut self, knot: Knot) -> Self {
        self.knots[self.len - 1] = knot;
        self
    }

    fn and(self, knot: Knot) -> Self {
        Self { len: self.len + 1, ..self }.with_last(knot)
    }

    /// Puts the window in place of `count` knots of the line.
    fn store(&self, line: &mut Vec<Knot>, count: usize) {
        line.splice(self.offset..self.offset + count, self.knots[..self.len].iter().copied());
    }
}

pub struct PolylineFitter<'a> {
    solver: CuttingPlanes<'a>,
    region: &'a FeasibleRegion,
    /// Whether the line has knots at the first and the last sample, in the middle of the region.
    pin_ends: bool,
    /// How many knots before the newest may still move.
    memory: usize,
    /// By how much each step back is longer than the one before.
    growth: f64,
}

impl<'a> PolylineFitter<'a> {
    pub fn new(region: &'a FeasibleRegion, effort: Effort, pin_ends: bool) -> Self {
        let (rounds, sweeps, memory, growth) = match effort {
            Effort::Fast => (3, 3, 1, 16.0),
            Effort::Normal => (4, 3, 1, 4.0),
            Effort::Max => (16, 24, 2, 1.5),
        };
        Self { solver: CuttingPlanes::new(region, rounds, sweeps), region, pin_ends, memory, growth }
    }

    /// A line inside the region. It has one knot if a constant will do.
    pub fn fit(&mut self) -> Vec<Knot> {
        let end = self.region.len();
        let held = self.longest_hold();
        if held.sample + 1 == end {
            return vec![Knot { sample: 0, ..held }];
        }
        let mut line = vec![if self.pin_ends { self.centred(0) } else { held }];
        loop {
            let window = Window::of(&line, line.len().saturating_sub(self.memory + 1)..line.len());
            if window.last().sample + 1 == end {
                return line;
            }
            let holding = (!self.pin_ends).then(|| self.solve(window, false, end, 1 << window.len)).flatten();
            holding.unwrap_or_else(|| self.advance(window)).store(&mut line, window.len);
            if holding.is_some() {
                return line;
            }
        }
    }

    fn centred(&self, sample: usize) -> Knot {
        Knot { sample, value: self.region.centre(sample) }
    }

    fn is_pinned(&self, knot: &Knot) -> bool {
        self.pin_ends && (knot.sample == 0 || knot.sample + 1 == self.region.len())
    }

    /// The window inside the region up to the sample `end`. Its first knot moves only if it starts the line.
    fn solve(&mut self, mut window: Window, fix_last: bool, end: usize, unchecked: u32) -> Option<Window> {
        let first = window.knots[0];
        let fix_first = window.offset > 0 || self.is_pinned(&first);
        let free = usize::from(fix_first)..window.len - usize::from(fix_last || self.is_pinned(&window.last()));
        let samples = if window.offset > 0 { first.sample + 1..end } else { 0..end };
        let stretch = Stretch { knots: &mut window.knots[..window.len], free, samples, unchecked };
        self.solver.solve(stretch).then_some(window)
    }

    /// The latest first knot whose value can hold from the start.
    fn longest_hold(&mut self) -> Knot {
        let pin_ends = std::mem::take(&mut self.pin_ends);
        let start = Window::of(&[self.centred(0)], 0..1);
        let longest = self.gallop(start, 0, 1, |last, sample| Knot { sample, ..last });
        self.pin_ends = pin_ends;
        longest.unwrap_or(start).last()
    }

    /// The window with one more knot, as late as can be found.
    fn advance(&mut self, window: Window) -> Window {
        let (region, last) = (self.region, window.last());
        let previous = if window.len > 1 { window.knots[window.len - 2] } else { Knot { sample: 0, ..last } };
        let span = last.sample - previous.sample;
        let extend = |fitter: &mut Self, window: Window, past: usize, step: usize| {
            let pin_ends = fitter.pin_ends;
            // A longer segment tends to end on the same side of the region as a shorter one.
            fitter.gallop(window.and(fitter.centred(past)), past, step, |known, sample| {
                let is_pinned = pin_ends && sample + 1 == region.len();
                let aside = if is_pinned { DVec3::ZERO } else { known.value - region.centre(known.sample) };
                Knot { sample, value: region.centre(sample) + aside }
            })
        };
        let mut best = extend(self, window, last.sample, (span * 3 / 4).max(1))
            .unwrap_or_else(|| window.and(self.centred(last.sample + 1)));
        // The first knot may go back all the way; any other stays after the one before.
        let most = if window.len > 1 { span * 2 / 3 } else { span };
        let mut back = (span / 16).max(1);
        while back <= most && best.last().sample + 1 < region.len() {
            let sample = last.sample - back;
            let value = previous.value.lerp(last.value, self.solver.fraction(&previous, &last, sample));
            best = extend(self, window.with_last(Knot { sample, value }), best.last().sample, 1).unwrap_or(best);
            let next = ((back as f64 * self.growth) as usize).max(back + 1);
            back = if back < most && window.len == 1 { next.min(most) } else { next };
        }
        best
    }

    /// Moves the window's last knot as far past the sample `past` as it goes, by doubling steps and then halving.
    fn gallop(
        &mut self,
        window: Window,
        past: usize,
        mut step: usize,
        moved: impl Fn(Knot, usize) -> Knot,
    ) -> Option<Window> {
        let end = self.region.len();
        let (mut low, mut high, mut best) = (past, end, None);
        while high - low > 1 + (low - past) / 32 * usize::from(high < end) {
            let sample = if high == end { (low + step).min(end - 1) } else { low.midpoint(high) };
            let known = best.unwrap_or(window);
            let trial = known.with_last(moved(known.last(), sample));
            match self.solve(trial, false, sample + 1, 1 << (trial.len - 1)) {
                Some(inside) => {
                    step = if best.is_none() { (step / 3).max(1) } else { step * 2 };
                    (low, best) = (sample, Some(inside));
                }
                None => high = sample,
            }
        }
        best
    }

    /// The samples that segment `index` answers for, and its ends. Segment `k` ends at knot `k`.
    fn segment(&self, line: &[Knot], index: usize) -> (Knot, Knot, Range<usize>) {
        let (from, to) = (line[index.saturating_sub(1)], line[index.min(line.len() - 1)]);
        let first = if index == 0 { 0 } else { from.sample + 1 };
        (from, to, first..if index == line.len() { self.region.len() } else { to.sample + 1 })
    }

    fn worst(&self, line: &[Knot], segment: usize) -> Option<usize> {
        let (from, to, samples) = self.segment(line, segment);
        self.solver.worst(&from, &to, samples).map(|(sample, ..)| sample)
    }

    /// Puts knots back on the source's curve, or nearer the middle, where that costs nothing. Holds and unused
    /// axes then keep their exact values, and the bones below get more room.
    pub fn snap_to_source(&self, line: &mut [Knot]) {
        self.reach_ends(line);
        let source = &self.region.source;
        let range = source.iter().fold(DVec3::ZERO, |range, value| range.max((*value - source[0]).abs()));
        let is_unused = range.cmplt(DVec3::splat(1e-3));
        for index in 0..line.len() {
            let knot = line[index];
            if self.is_pinned(&knot) && line.len() > 1 {
                continue;
            }
            let nearer = knot.value.lerp(self.region.centre(knot.sample), 0.4);
            let tidy = is_unused.any().then(|| DVec3::select(is_unused, source[0], knot.value));
            for value in [Some(source[knot.sample]), tidy, Some(nearer), Some(knot.value)].into_iter().flatten() {
                line[index].value = value;
                if value == knot.value || self.worst(line, index).or_else(|| self.worst(line, index + 1)).is_none() {
                    break;
                }
            }
        }
    }

    /// Moves the outer knots to the source's own ends where that costs nothing, so a plain move is written plainly.
    fn reach_ends(&self, line: &mut [Knot]) {
        let ends = [(0, 0), (line.len() - 1, self.region.len() - 1)];
        for (index, sample) in ends.into_iter().take(if line.len() > 1 { 2 } else { 0 }) {
            let knot = line[index];
            if knot.sample != sample {
                line[index] = Knot { sample, value: self.region.source[sample] };
                if self.worst(line, index).or_else(|| self.worst(line, index + 1)).is_some() {
                    line[index] = knot;
                }
            }
        }
    }

    /// Brings a line back inside a region that was relinearised, with more knots where moving some does not do.
    pub fn repair(&mut self, line: &mut Vec<Knot>) {
        let mut segment = 0;
        while segment <= line.len() {
            let Some(sample) = self.worst(line, segment) else {
                segment += 1;
                continue;
            };
            let range = segment.saturating_sub(3)..(segment + 3).min(line.len());
            let (window, is_inner) = (Window::of(line, range.clone()), range.end < line.len());
            let end = if is_inner { window.last().sample + 1 } else { self.region.len() };
            if let Some(inside) = self.solve(window, is_inner, end, u32::MAX) {
                inside.store(line, window.len);
                segment += 1;
                continue;
            }
            let knot = self.centred(sample);
            match line.binary_search_by_key(&sample, |knot| knot.sample) {
                Ok(index) if line[index] == knot => segment += 1,
                Ok(index) => line[index] = knot,
                Err(index) => line.insert(index, knot),
            }
        }
    }
}
