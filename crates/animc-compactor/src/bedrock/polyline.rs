//! Threads a tube with few straight segments.
//!
//! Each new knot goes as far ahead as it can. The last few knots stay free to move off the curve meanwhile, and the
//! newest may step back in time, since a segment that ends at the very wall often leaves the next one no way on.

use std::ops::Range;

use glam::DVec3;

use super::relax::{Knot, Relaxer, Stretch};
use super::tube::Tube;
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

pub struct Threader<'a> {
    relaxer: Relaxer<'a>,
    tube: &'a Tube,
    /// Whether the line has knots at the first and the last moment, in the middle of the tube.
    pin_ends: bool,
    /// How many knots before the newest may still move.
    memory: usize,
    /// By how much each step back is longer than the one before.
    growth: f64,
}

impl<'a> Threader<'a> {
    pub fn new(tube: &'a Tube, effort: Effort, pin_ends: bool) -> Self {
        let (rounds, sweeps, memory, growth) = match effort {
            Effort::Fast => (3, 3, 1, 16.0),
            Effort::Normal => (4, 3, 1, 3.0),
            Effort::Max => (16, 24, 2, 1.5),
        };
        Self { relaxer: Relaxer::new(tube, rounds, sweeps), tube, pin_ends, memory, growth }
    }

    /// A line inside the tube. It has one knot if a constant will do.
    pub fn thread(&mut self) -> Vec<Knot> {
        let end = self.tube.len();
        let held = self.longest_hold();
        if held.moment + 1 == end {
            return vec![Knot { moment: 0, ..held }];
        }
        let mut line = vec![if self.pin_ends { self.anchored(0) } else { held }];
        loop {
            let window = Window::of(&line, line.len().saturating_sub(self.memory + 1)..line.len());
            if window.last().moment + 1 == end {
                return line;
            }
            let holding = (!self.pin_ends).then(|| self.relax(window, false, end, 1 << window.len)).flatten();
            holding.unwrap_or_else(|| self.advance(window)).store(&mut line, window.len);
            if holding.is_some() {
                return line;
            }
        }
    }

    fn anchored(&self, moment: usize) -> Knot {
        Knot { moment, value: self.tube.anchor(moment) }
    }

    fn is_pinned(&self, knot: &Knot) -> bool {
        self.pin_ends && (knot.moment == 0 || knot.moment + 1 == self.tube.len())
    }

    /// The window inside the tube up to the moment `end`. Its first knot moves only if it starts the line.
    fn relax(&mut self, mut window: Window, fix_last: bool, end: usize, unchecked: u32) -> Option<Window> {
        let first = window.knots[0];
        let fix_first = window.offset > 0 || self.is_pinned(&first);
        let free = usize::from(fix_first)..window.len - usize::from(fix_last || self.is_pinned(&window.last()));
        let moments = if window.offset > 0 { first.moment + 1..end } else { 0..end };
        let stretch = Stretch { knots: &mut window.knots[..window.len], free, moments, unchecked };
        self.relaxer.relax(stretch).then_some(window)
    }

    /// The latest first knot whose value can hold from the start.
    fn longest_hold(&mut self) -> Knot {
        let pin_ends = std::mem::take(&mut self.pin_ends);
        let start = Window::of(&[self.anchored(0)], 0..1);
        let longest = self.gallop(start, 0, 1, |last, moment| Knot { moment, ..last });
        self.pin_ends = pin_ends;
        longest.unwrap_or(start).last()
    }

    /// The window with one more knot, as late as can be found.
    fn advance(&mut self, window: Window) -> Window {
        let (tube, last) = (self.tube, window.last());
        let previous = if window.len > 1 { window.knots[window.len - 2] } else { Knot { moment: 0, ..last } };
        let span = last.moment - previous.moment;
        let extend = |threader: &mut Self, window: Window, past: usize, step: usize| {
            let pin_ends = threader.pin_ends;
            // A longer segment tends to end on the same side of the tube as a shorter one.
            threader.gallop(window.and(threader.anchored(past)), past, step, |known, moment| {
                let is_pinned = pin_ends && moment + 1 == tube.len();
                let aside = if is_pinned { DVec3::ZERO } else { known.value - tube.anchor(known.moment) };
                Knot { moment, value: tube.anchor(moment) + aside }
            })
        };
        let mut best = extend(self, window, last.moment, (span * 3 / 4).max(1))
            .unwrap_or_else(|| window.and(self.anchored(last.moment + 1)));
        // The first knot may go back all the way; any other stays after the one before.
        let most = if window.len > 1 { span * 2 / 3 } else { span };
        let mut back = (span / 16).max(1);
        while back <= most && best.last().moment + 1 < tube.len() {
            let moment = last.moment - back;
            let value = previous.value.lerp(last.value, self.relaxer.fraction(&previous, &last, moment));
            best = extend(self, window.with_last(Knot { moment, value }), best.last().moment, 1).unwrap_or(best);
            let next = ((back as f64 * self.growth) as usize).max(back + 1);
            back = if back < most && window.len == 1 { next.min(most) } else { next };
        }
        best
    }

    /// Moves the window's last knot as far past the moment `past` as it goes, by doubling steps and then halving.
    fn gallop(
        &mut self,
        window: Window,
        past: usize,
        mut step: usize,
        moved: impl Fn(Knot, usize) -> Knot,
    ) -> Option<Window> {
        let end = self.tube.len();
        let (mut low, mut high, mut best) = (past, end, None);
        while high - low > 1 + (low - past) / 32 * usize::from(high < end) {
            let moment = if high == end { (low + step).min(end - 1) } else { low.midpoint(high) };
            let known = best.unwrap_or(window);
            let trial = known.with_last(moved(known.last(), moment));
            match self.relax(trial, false, moment + 1, 1 << (trial.len - 1)) {
                Some(inside) => {
                    step = if best.is_none() { (step / 3).max(1) } else { step * 2 };
                    (low, best) = (moment, Some(inside));
                }
                None => high = moment,
            }
        }
        best
    }

    /// The moments that segment `index` answers for, and its ends. Segment `k` ends at knot `k`.
    fn segment(&self, line: &[Knot], index: usize) -> (Knot, Knot, Range<usize>) {
        let (from, to) = (line[index.saturating_sub(1)], line[index.min(line.len() - 1)]);
        let first = if index == 0 { 0 } else { from.moment + 1 };
        (from, to, first..if index == line.len() { self.tube.len() } else { to.moment + 1 })
    }

    fn worst(&self, line: &[Knot], segment: usize) -> Option<usize> {
        let (from, to, moments) = self.segment(line, segment);
        self.relaxer.worst(&from, &to, moments).map(|(moment, ..)| moment)
    }

    /// Puts knots back on the source's curve, or nearer the middle, where that costs nothing. Holds and unused
    /// axes then keep their exact values, and the bones below get more room.
    pub fn settle(&self, line: &mut [Knot]) {
        self.reach_ends(line);
        let source = &self.tube.source;
        let range = source.iter().fold(DVec3::ZERO, |range, value| range.max((*value - source[0]).abs()));
        let is_unused = range.cmplt(DVec3::splat(1e-3));
        for index in 0..line.len() {
            let knot = line[index];
            if self.is_pinned(&knot) && line.len() > 1 {
                continue;
            }
            let nearer = knot.value.lerp(self.tube.anchor(knot.moment), 0.4);
            let tidy = is_unused.any().then(|| DVec3::select(is_unused, source[0], knot.value));
            for value in [Some(source[knot.moment]), tidy, Some(nearer), Some(knot.value)].into_iter().flatten() {
                line[index].value = value;
                if value == knot.value || self.worst(line, index).or_else(|| self.worst(line, index + 1)).is_none() {
                    break;
                }
            }
        }
    }

    /// Moves the outer knots to the source's own ends where that costs nothing, so a plain move is written plainly.
    fn reach_ends(&self, line: &mut [Knot]) {
        let ends = [(0, 0), (line.len() - 1, self.tube.len() - 1)];
        for (index, moment) in ends.into_iter().take(if line.len() > 1 { 2 } else { 0 }) {
            let knot = line[index];
            if knot.moment != moment {
                line[index] = Knot { moment, value: self.tube.source[moment] };
                if self.worst(line, index).or_else(|| self.worst(line, index + 1)).is_some() {
                    line[index] = knot;
                }
            }
        }
    }

    /// Brings a line back inside a tube that was amended, with more knots where moving some does not do.
    pub fn mend(&mut self, line: &mut Vec<Knot>) {
        let mut segment = 0;
        while segment <= line.len() {
            let Some(moment) = self.worst(line, segment) else {
                segment += 1;
                continue;
            };
            let range = segment.saturating_sub(3)..(segment + 3).min(line.len());
            let (window, is_inner) = (Window::of(line, range.clone()), range.end < line.len());
            let end = if is_inner { window.last().moment + 1 } else { self.tube.len() };
            if let Some(inside) = self.relax(window, is_inner, end, u32::MAX) {
                inside.store(line, window.len);
                segment += 1;
                continue;
            }
            let knot = self.anchored(moment);
            match line.binary_search_by_key(&moment, |knot| knot.moment) {
                Ok(index) if line[index] == knot => segment += 1,
                Ok(index) => line[index] = knot,
                Err(index) => line.insert(index, knot),
            }
        }
    }
}
