//! What is known of the largest error on one interval, as its probes are examined.

use super::bernstein::{self, Enclosure, Wide};
use super::lanes::Affines;
use super::playback::Posed;
use super::{MaxError, PRECISION};

/// A stretch of the source's time in which neither side has a key. It may be a single instant.
pub type Interval = [f64; 2];

/// How often a polynomial may be halved before its interval is.
const MAX_DEPTH: u32 = 10;

/// A [`super::Probe`] as the checker needs it.
pub(super) struct BoundProbe {
    pub node: usize,
    /// In the source and in the playback.
    pub slots: [usize; 2],
    /// `None` for the identity.
    pub played_to_node: Option<Affines>,
    pub points: Vec<Wide>,
    /// How far its points lie from the origin of each side's node.
    pub radii: [f64; 2],
    pub limit: f64,
    pub per_limit: f64,
}

impl BoundProbe {
    /// The map from a point to its error in limits, at each of one pair of instants.
    #[inline(always)]
    pub fn errors(&self, posed: &[Vec<Posed>; 2], pair: usize) -> [Wide; 2] {
        let source = &posed[0][self.slots[0]].world[pair];
        let played = &posed[1][self.slots[1]].world[pair];
        match &self.played_to_node {
            Some(frame) => bernstein::differences(played, &source.times(frame), self.per_limit as f32),
            None => bernstein::differences(played, source, self.per_limit as f32),
        }
    }
}

/// The search of one interval.
pub(super) struct Search {
    pub max: MaxError,
    /// Errors up to this share of their limit are of no interest.
    pub floor: f64,
    /// The largest remainder that kept the last piece from being settled, with its probe.
    pub unsettled: Option<(f64, usize)>,
}

impl Search {
    /// What the errors on a piece must be shown not to exceed.
    #[inline(always)]
    pub fn threshold(&self) -> f64 {
        self.max.share.max(self.floor) + self.precision()
    }

    #[inline(always)]
    fn precision(&self) -> f64 {
        PRECISION * self.max.share.max(1.0)
    }

    #[inline(always)]
    pub fn record(&mut self, probe: &BoundProbe, share: f64, time: f64) {
        if share > self.max.share {
            self.max = MaxError { error: share * probe.limit, share, node: probe.node, time, ..self.max };
        }
    }

    /// Records the largest error of probe number `index` on a piece, and whether it may hide one that matters.
    #[inline(always)]
    pub fn examine<const N: usize>(
        &mut self,
        (index, probe): (usize, &BoundProbe),
        controls: &[Wide; N],
        (remainder, taper): (f64, f32),
        piece: Interval,
    ) {
        // Where a bound is not a number, `min` gives the other.
        let remainder = remainder.min(1e30);
        let mut is_settled = true;
        for points in &probe.points {
            let errors = Enclosure::new(bernstein::control_points(controls, points), remainder as f32, taper);
            // Every value counts in the middle control point, so one that is not a number shows there or at the start.
            let squares =
                bernstein::squared_lengths(&errors.controls[0]) + bernstein::squared_lengths(&errors.controls[N / 2]);
            if !squares.is_finite() {
                return self.record(probe, f64::INFINITY, piece[0]);
            }
            if f64::from(errors.upper_bound()) > self.max.share.max(self.floor) {
                is_settled &= self.look_into(&errors, probe, piece);
            }
        }
        if !is_settled && self.unsettled.is_none_or(|(largest, _)| remainder > largest) {
            self.unsettled = Some((remainder, index));
        }
    }

    /// Records the largest error of four points on a piece, and gives whether they can hide none that matters.
    #[inline(never)]
    fn look_into<const N: usize>(&mut self, errors: &Enclosure<N>, probe: &BoundProbe, piece: Interval) -> bool {
        for (control, time) in [0, N - 1].into_iter().zip(piece) {
            self.record(probe, bernstein::squared_lengths(&errors.controls[control]).max_element().sqrt().into(), time);
        }
        self.subdivide(errors, probe, piece, 0)
    }

    fn subdivide<const N: usize>(
        &mut self,
        errors: &Enclosure<N>,
        probe: &BoundProbe,
        [start, end]: Interval,
        depth: u32,
    ) -> bool {
        if f64::from(errors.upper_bound()) <= self.threshold() {
            return true;
        }
        let [left, right] = errors.halves();
        let [least, most] = right.at_start().map(f64::from);
        let middle = start.midpoint(end);
        self.record(probe, least, middle);
        most <= self.threshold()
            && depth < MAX_DEPTH
            && self.subdivide(&left, probe, [start, middle], depth + 1)
            && self.subdivide(&right, probe, [middle, end], depth + 1)
    }
}
