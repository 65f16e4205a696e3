//! The one error measure: the largest world-space distance, at any instant, between a source and its playback.
//!
//! A [`Probe`] pins points to a node of each, as ACL's virtual vertices do. Searches may estimate the error as they
//! like, but every verdict comes from an [`ErrorMetric`], given the [`Playback`] of what is written. [`Checker`]
//! explains how it covers continuous time.

mod bernstein;
mod checker;
mod hull;
mod lanes;
mod long_chains;
mod piece;
mod playback;
mod search;
mod subsets;
mod taylor;
#[cfg(test)]
mod tests;

use glam::{DAffine3, DVec3};

pub use checker::{Checker, Subset};
pub use hull::hull_vertices;
pub use playback::{EulerTracks, Playback};
pub use search::Interval;
pub use subsets::{Extent, extents};

use crate::clip::merge_times;
use crate::{Clip, JUMP_LEAD, Length};

/// How far from each node its three outer points lie, unless the user says otherwise.
pub const DEFAULT_SHELL: Length = Length::from_cm(10.0);

/// The true error is at most this share of its limit above the one that is found; of itself, once over the limit.
pub const PRECISION: f64 = 1e-3;

/// How long before a jump nothing is measured, in seconds, where both sides have the jump at the same time.
pub const EXACT_JUMP_GUARD: f64 = 2.0 * JUMP_LEAD;
/// The same for any two files, which may have rounded its time differently.
pub const WIDEST_JUMP_GUARD: f64 = 3e-4;

/// The largest error found, and where.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MaxError {
    /// In metres; infinite where a pose is not finite.
    pub error: f64,
    /// The error over its limit, by which errors are ranked.
    pub share: f64,
    /// The index of the clip in the source.
    pub clip: usize,
    /// The index of the node in the source.
    pub node: usize,
    /// On the source clip's clock.
    pub time: f64,
}

impl MaxError {
    /// The worse of the two; of equals, `self`.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        if other.share > self.share { other } else { self }
    }
}

/// Times that show a clip well, for charts and for outputs that only have ticks: its keys, their midpoints and a 60 Hz
/// grid, rising. They bound nothing.
pub fn sample_times(clip: &Clip) -> Vec<f64> {
    let keys = clip.key_times();
    let Some((&first, &last)) = keys.first().zip(keys.last()) else { return vec![clip.start] };
    let midpoints: Vec<f64> = keys.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    let grid: Vec<f64> =
        (0..((last - first) * 60.0).ceil() as u32).map(|tick| first + f64::from(tick) / 60.0).collect();
    merge_times([&keys[..], &midpoints, &grid])
}

/// The length of each axis of a world matrix.
#[inline]
pub fn axis_lengths(world: &DAffine3) -> DVec3 {
    DVec3::new(world.matrix3.x_axis.length(), world.matrix3.y_axis.length(), world.matrix3.z_axis.length())
}

/// The local offsets of a node's outer points, from the longest that each of its axes gets in the clip. So rigs in any
/// unit are measured alike, and a node that shrinks away does not throw its points far out.
#[inline]
pub fn shell_offsets(longest_axes: DVec3, shell: f64) -> DVec3 {
    longest_axes.map(|length| if length > 1e-9 { shell / length } else { shell })
}

/// `played` less `source`: the map from a point to its error.
#[inline]
pub fn difference(played: &DAffine3, source: &DAffine3) -> DAffine3 {
    DAffine3 { matrix3: played.matrix3 - source.matrix3, translation: played.translation - source.translation }
}

/// The largest error that a [`difference`] gives any of `points`; infinite if it is not a number.
#[inline]
pub fn max_distance(difference: &DAffine3, points: &[DVec3]) -> f64 {
    let squares = points.iter().map(|&point| difference.transform_point3(point).length_squared());
    if difference.is_finite() { squares.fold(0.0, f64::max).sqrt() } else { f64::INFINITY }
}

/// Points at which a node of the playback must stay with a node of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The source's node.
    pub node: usize,
    /// The playback's node.
    pub played: usize,
    /// From the space of the playback's node to that of the source's.
    pub played_to_node: DAffine3,
    /// In the space of the playback's node.
    pub points: Vec<DVec3>,
    /// The error that is allowed, in metres.
    pub limit: f64,
}

impl Probe {
    /// Follows a node that both sides have, at its origin and at its [`shell_offsets`].
    pub fn shell(node: usize, offsets: DVec3, limit: f64) -> Self {
        let points = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|axis| axis * offsets).to_vec();
        Self { node, played: node, played_to_node: DAffine3::IDENTITY, points, limit }
    }
}

/// What [`ErrorMetric::measure`] finds.
#[derive(Clone, Debug, Default)]
pub struct Measurement {
    /// An error that the playback does have, within [`PRECISION`] of the largest.
    pub max: MaxError,
    /// The largest error of each stretch between two keys that goes over a limit.
    pub misses: Vec<MaxError>,
}

/// Measures any playback of one source clip.
#[derive(Clone, Debug)]
pub struct ErrorMetric {
    /// The index of the clip in the source.
    pub clip: usize,
    /// What is followed.
    pub probes: Vec<Probe>,
    /// The times to cover, on the source's clock; by default, from the first key of either side to the last.
    pub span: Option<[f64; 2]>,
    /// How long before a jump of either side nothing is measured, in seconds.
    pub jump_guard: f64,
}

impl ErrorMetric {
    /// Follows `probes` over all keys.
    pub fn new(clip: usize, probes: Vec<Probe>) -> Self {
        Self { clip, probes, span: None, jump_guard: EXACT_JUMP_GUARD }
    }

    /// Follows every node of `source`, clip number `clip`, at `shell` metres.
    pub fn of_nodes(clip: usize, source: Playback<'_>, shell: f64, limit: f64) -> Self {
        let nodes: Vec<usize> = (0..source.rig.nodes.len()).collect();
        let probe = |(node, extent): (usize, Extent)| Probe::shell(node, shell_offsets(extent.axes, shell), limit);
        Self::new(clip, extents(source, &nodes).into_iter().enumerate().map(probe).collect())
    }

    /// The largest error at any instant.
    pub fn measure(&self, source: Playback<'_>, played: Playback<'_>) -> Measurement {
        let mut checker = Checker::new(self, source, played);
        let time = self.span.map_or(source.clip.start, |[start, _]| start);
        let mut found =
            Measurement { max: MaxError { clip: self.clip, time, ..MaxError::default() }, misses: Vec::new() };
        for subset in checker.independent_subsets() {
            for interval in checker.intervals(&subset) {
                let max = checker.max_error(&subset, interval, found.max.share.min(1.0));
                found.max = found.max.max(max);
                if max.share > 1.0 {
                    found.misses.push(max);
                }
            }
        }
        found
    }

    /// The largest error at one time, given the world matrix of each node in the source and in the playback.
    pub fn at(&self, time: f64, source: impl Fn(usize) -> DAffine3, played: impl Fn(usize) -> DAffine3) -> MaxError {
        let mut max = MaxError { clip: self.clip, time, ..MaxError::default() };
        for probe in &self.probes {
            let wanted = source(probe.node) * probe.played_to_node;
            let error = max_distance(&difference(&played(probe.played), &wanted), &probe.points);
            max = max.max(MaxError { error, share: error / probe.limit, node: probe.node, ..max });
        }
        max
    }
}
