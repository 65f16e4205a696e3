//! The largest error over continuous time, by branch and bound.

use glam::{DAffine3, DVec3, Vec4};

use super::bernstein::{self, CUBIC, LINE, QUINTIC, Scheme, Wide};
use super::lanes::{Affines, Lanes};
use super::long_chains;
use super::playback::{NodeCurves, Playback, Posed, Poser};
use super::search::{BoundProbe, Interval, Search};
use super::{ErrorMetric, MaxError};
use crate::{Clip, Curve, Tracks};

/// Up to this many seconds, a line is tried first. Such slivers lie between a key and its rounded time.
const SLIVER: f64 = 2e-4;
/// After a cubic has left an interval in doubt, so many go straight to the quintic.
const CUBIC_PAUSE: u8 = 3;
/// Above this remainder, in limits, the quintic would need several halvings, so [`long_chains`] is tried first.
const LARGE_REMAINDER: f64 = 1.0;
/// That is given up where its own remainder is above this.
const HOPEFUL_REMAINDER: f64 = 0.1;
/// An interval this short is not halved. Only a spline through a quaternion of length 0 gets there.
const INSTANT: f64 = 1e-9;
/// How many halvings a measurement starts with, and how many each interval adds. They end a spin of millions of turns.
const FIRST_HALVINGS: usize = 200_000;
const HALVINGS_PER_INTERVAL: usize = 256;
/// How many halvings an interval gets once it is known to be over a limit.
const HALVINGS_WHEN_OVER: usize = 64;

/// Some probes, and the nodes of each side that they depend on.
#[derive(Clone, Debug)]
pub struct Subset {
    pub(super) probes: Vec<usize>,
    pub(super) slots: [Vec<usize>; 2],
}

/// Bounds the error of a playback at every instant.
///
/// Between two keys both sides are smooth, so a point's error is a smooth curve in space. On each such [`Interval`]:
///
/// 1. Both sides are posed at `N` instants, and a polynomial is put through each point's errors.
/// 2. The true error is within a *remainder* of that polynomial (Lagrange's). It comes from bounds on the `N`th
///    derivative of each side, which are carried down the chain of bones along with the matrices.
/// 3. The polynomial's largest norm is found from its Bernstein form. Less the remainder, that is an error which
///    occurs; plus the remainder, it is one that nothing exceeds.
/// 4. Where the second is more than [`super::PRECISION`] above all errors that occur, `N` is raised from 4 to 6, and
///    then the interval is halved, which makes the remainder 64 times smaller.
pub struct Checker<'a> {
    pub(super) sides: [Poser<'a>; 2],
    pub(super) probes: Vec<BoundProbe>,
    pub(super) span: Option<[f64; 2]>,
    pub(super) clip_start: f64,
    pub(super) jump_guard: f64,
    clip: usize,
    posed: [Vec<Posed>; 2],
    /// For how many more intervals no cubic is tried.
    cubic_pause: u8,
    /// For each probe of the subset in hand, the control matrices of the last quintic.
    quintics: Vec<[Wide; 6]>,
    halvings_left: usize,
}

impl<'a> Checker<'a> {
    /// A checker of `played` against `source`.
    pub fn new(metric: &ErrorMetric, source: Playback<'a>, played: Playback<'a>) -> Self {
        let sides = [
            Poser::new(source, metric.probes.iter().map(|probe| probe.node)),
            Poser::new(played, metric.probes.iter().map(|probe| probe.played)),
        ];
        let mut probes = Vec::with_capacity(metric.probes.len());
        for probe in &metric.probes {
            let radius = |frame: &DAffine3| {
                probe.points.iter().map(|&point| frame.transform_point3(point).length()).fold(0.0, f64::max)
            };
            probes.push(BoundProbe {
                node: probe.node,
                slots: [sides[0].slot(probe.node), sides[1].slot(probe.played)],
                played_to_node: Some(probe.played_to_node)
                    .filter(|frame| *frame != DAffine3::IDENTITY)
                    .map(|frame| Affines::splat(&frame)),
                points: bernstein::in_fours(&probe.points),
                radii: [radius(&probe.played_to_node), radius(&DAffine3::IDENTITY)],
                limit: probe.limit,
                per_limit: probe.limit.recip(),
            });
        }
        Self {
            posed: sides.each_ref().map(|side| vec![Posed::identity(); side.nodes.len()]),
            cubic_pause: 0,
            quintics: Vec::new(),
            sides,
            probes,
            span: metric.span,
            clip_start: source.clip.start - source.shift,
            jump_guard: metric.jump_guard,
            clip: metric.clip,
            halvings_left: FIRST_HALVINGS,
        }
    }

    /// The checker's own copy of the tracks that a followed node plays, for a search to try other values in.
    pub fn played_tracks(&mut self, node: usize) -> &mut Tracks {
        let slot = self.sides[1].slot(node);
        self.sides[1].nodes[slot].tracks.to_mut()
    }

    /// The same for its Euler angles.
    pub fn played_angles(&mut self, node: usize) -> Option<&mut Curve<DVec3>> {
        let slot = self.sides[1].slot(node);
        self.sides[1].nodes[slot].euler.as_mut().map(|curve| curve.to_mut())
    }

    /// Whether it plays the very same tracks as `clip` has, for every node that it follows.
    pub fn plays(&self, clip: &Clip) -> bool {
        let none = Tracks::default();
        self.sides[1].nodes.iter().all(|NodeCurves { index, tracks, .. }| {
            let other = clip.tracks.get(index).unwrap_or(&none);
            tracks.translation == other.translation && tracks.rotation == other.rotation && tracks.scale == other.scale
        })
    }

    /// Whether no error is found over its limit. None is then more than [`super::PRECISION`] over.
    pub fn is_inside(&mut self, subset: &Subset, intervals: &[Interval]) -> bool {
        intervals.iter().all(|&interval| self.search(subset, interval, 1.0, 0).share <= 1.0)
    }

    /// The largest error on an interval. If that is below `floor` times its limit, a smaller one may be given.
    pub fn max_error(&mut self, subset: &Subset, interval: Interval, floor: f64) -> MaxError {
        self.search(subset, interval, floor, HALVINGS_WHEN_OVER)
    }

    fn search(&mut self, subset: &Subset, interval: Interval, floor: f64, mut halvings_when_over: usize) -> MaxError {
        let max = MaxError { clip: self.clip, time: interval[0], ..MaxError::default() };
        let mut search = Search { max, floor, unsettled: None };
        if interval[1] - interval[0] <= SLIVER && self.settle(&LINE, subset, interval, &mut search, |_| {}) {
            return search.max;
        }
        if self.cubic_pause > 0 {
            self.cubic_pause -= 1;
        } else if self.settle(&CUBIC, subset, interval, &mut search, |_| {}) {
            return search.max;
        } else {
            self.cubic_pause = CUBIC_PAUSE;
        }
        self.halvings_left += HALVINGS_PER_INTERVAL;
        let mut waiting = Vec::new();
        let mut next = Some(interval);
        while let Some(piece @ [start, end]) = next {
            let mut quintics = std::mem::take(&mut self.quintics);
            quintics.clear();
            self.settle(&QUINTIC, subset, piece, &mut search, |controls| quintics.push(controls));
            if search.unsettled.is_some_and(|(remainder, _)| remainder > LARGE_REMAINDER) {
                self.settle_long_chains(&quintics, subset, piece, &mut search);
                self.cubic_pause = CUBIC_PAUSE;
            }
            self.quintics = quintics;
            let is_final = end - start <= INSTANT || search.max.share == f64::INFINITY;
            if let Some((remainder, probe)) = search.unsettled.filter(|_| !is_final) {
                if search.max.share > 1.0 {
                    let Some(left) = halvings_when_over.checked_sub(1) else { break };
                    halvings_when_over = left;
                } else if self.halvings_left == 0 {
                    // What cannot be shown to be inside counts as outside.
                    search.record(&self.probes[probe], (search.threshold() + remainder).max(2.0), start);
                    break;
                }
                self.halvings_left = self.halvings_left.saturating_sub(1);
                let middle = start.midpoint(end);
                waiting.extend([[middle, end], [start, middle]]);
            }
            next = waiting.pop();
        }
        search.max
    }

    /// Steps 1 to 3 on one piece of an interval. It gives whether the piece can hide no error that matters, and `keep`
    /// each probe's control matrices.
    #[inline(never)]
    fn settle<const N: usize>(
        &mut self,
        scheme: &Scheme<N>,
        subset: &Subset,
        piece: Interval,
        search: &mut Search,
        mut keep: impl FnMut([Wide; N]),
    ) -> bool {
        self.pose::<N>(subset, piece, &scheme.fractions);
        search.unsettled = None;
        for &index in &subset.probes {
            let probe = &self.probes[index];
            let derivative = |side: usize| {
                let node = &self.posed[side][probe.slots[side]];
                node.origin_bound + node.axes_bound.0[N] * probe.radii[side]
            };
            let remainder = (derivative(0) + derivative(1)) * scheme.remainder * probe.per_limit;
            let mut values = [[Vec4::ZERO; 3]; N];
            for pair in 0..N / 2 {
                [values[2 * pair], values[2 * pair + 1]] = probe.errors(&self.posed, pair);
            }
            let controls = scheme.control_matrices(&values);
            search.examine((index, probe), &controls, (remainder, bernstein::TAPER), piece);
            keep(controls);
        }
        search.unsettled.is_none()
    }

    /// Examines the `quintics` of a piece that has just been posed once more, with the remainders of [`long_chains`].
    #[inline(never)]
    fn settle_long_chains(&mut self, quintics: &[[Wide; 6]], subset: &Subset, piece: Interval, search: &mut Search) {
        let mut remainders = vec![0.0; subset.probes.len()];
        let mut of_nodes = Vec::new();
        for side in 0..2 {
            long_chains::remainders(&self.sides[side], &subset.slots[side], &self.posed[side], &mut of_nodes);
            for (remainder, probe) in remainders.iter_mut().zip(subset.probes.iter().map(|&index| &self.probes[index]))
            {
                let [origin, per_metre] = of_nodes[probe.slots[side]];
                *remainder += (origin + per_metre * probe.radii[side]) * probe.per_limit;
            }
        }
        if !remainders.iter().all(|&remainder| remainder <= HOPEFUL_REMAINDER) {
            return;
        }
        let mut misses = vec![0.0_f64; subset.probes.len()];
        for (fractions, pairs) in long_chains::FRACTIONS.iter().zip([3, 2]) {
            if pairs == 3 {
                self.pose::<6>(subset, piece, fractions)
            } else {
                self.pose::<4>(subset, piece, fractions)
            }
            for ((&index, controls), miss) in subset.probes.iter().zip(quintics).zip(&mut misses) {
                let probe = &self.probes[index];
                for (pair, at) in fractions[..pairs].iter().enumerate() {
                    for (value, fraction) in probe.errors(&self.posed, pair).iter().zip(at.0) {
                        *miss = miss.max(long_chains::miss(controls, fraction, value, probe.radii[1]));
                    }
                }
            }
        }
        search.unsettled = None;
        for (at, &index) in subset.probes.iter().enumerate() {
            let remainder = remainders[at] + long_chains::LEBESGUE * misses[at];
            search.examine((index, &self.probes[index]), &quintics[at], (remainder, long_chains::TAPER), piece);
        }
    }

    #[inline(always)]
    fn pose<const N: usize>(&mut self, subset: &Subset, piece: Interval, fractions: &[Lanes; 3]) {
        for ((side, slots), out) in self.sides.iter_mut().zip(&subset.slots).zip(&mut self.posed) {
            side.pose::<N>(slots, piece, fractions, out);
        }
    }
}
