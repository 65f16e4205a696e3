//! The one error measure: the largest world-space distance between points of a source and of its playback.
//!
//! A [`Probe`] pins points to a node of each, as ACL's virtual vertices do. Searches may estimate the error as they
//! like, but every verdict comes from an [`ErrorMetric`], given the playback of what is written.

use glam::{DAffine3, DVec3};

use crate::clip::merge_times;
use crate::{Clip, Length, Rig};

/// How far from each node its three outer points lie, unless the user says otherwise.
pub const DEFAULT_SHELL: Length = Length::from_cm(10.0);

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

/// The times at which a clip is measured, rising.
pub fn sample_times(clip: &Clip) -> Vec<f64> {
    let keys = clip.key_times();
    if keys.is_empty() { vec![clip.start] } else { times_around_keys(&keys) }
}

/// The rising `keys`, their midpoints, and a 60 Hz grid from the first.
pub fn times_around_keys(keys: &[f64]) -> Vec<f64> {
    let Some((&first, &last)) = keys.first().zip(keys.last()) else { return Vec::new() };
    let midpoints: Vec<f64> = keys.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    let grid: Vec<f64> =
        (0..((last - first) * 60.0).ceil() as u32).map(|tick| first + f64::from(tick) / 60.0).collect();
    merge_times([keys, &midpoints, &grid])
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

/// Measures any playback of one source clip.
#[derive(Clone, Debug)]
pub struct ErrorMetric {
    /// The index of the clip in the source.
    pub clip: usize,
    /// What is followed.
    pub probes: Vec<Probe>,
}

impl ErrorMetric {
    /// Follows every node at `shell` metres, by the longest that its axes get at `times`.
    pub fn of_nodes(rig: &Rig, (index, clip): (usize, &Clip), times: &[f64], shell: f64) -> Self {
        let mut longest = vec![DVec3::ZERO; rig.nodes.len()];
        for &time in times {
            for (length, world) in longest.iter_mut().zip(clip.world_pose(rig, time)) {
                *length = length.max(axis_lengths(&world));
            }
        }
        let probe = |(node, axes)| Probe::shell(node, shell_offsets(axes, shell), 1.0);
        Self { clip: index, probes: longest.into_iter().enumerate().map(probe).collect() }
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

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::{Curve, Node, Transform};

    #[test]
    fn the_shell_is_a_world_length_whatever_the_rig_is_scaled_by() {
        for scale in [0.01, 1.0, 100.0] {
            let rest = Transform { scale: DVec3::splat(scale), ..Transform::IDENTITY };
            let rig = Rig::new(vec![Node::new("root", None).with_rest(rest)]);
            let turning = |angle: f64| {
                let mut clip = Clip::new("turn");
                let values = vec![DQuat::IDENTITY, DQuat::from_rotation_y(angle)];
                clip.tracks_mut(0).rotation = Some(Curve::linear(vec![0.0, 2.0], values));
                clip
            };
            let (source, played) = (turning(1.0), turning(1.01));
            let end = |clip: &Clip| clip.world_pose(&rig, 2.0)[0];
            let worst =
                ErrorMetric::of_nodes(&rig, (0, &source), &[0.0], 0.1).at(2.0, |_| end(&source), |_| end(&played));
            assert!((worst.error - 0.001).abs() < 1e-8 && worst.time == 2.0, "{worst:?}");
        }
    }

    #[test]
    fn a_pose_that_is_not_a_number_is_the_worst() {
        let broken = DAffine3::from_scale(DVec3::new(1.0, f64::NAN, 1.0));
        assert_eq!(max_distance(&broken, &[DVec3::ONE]), f64::INFINITY);
    }

    #[test]
    fn keys_midpoints_and_the_grid_are_all_judged() {
        assert_eq!(times_around_keys(&[1.0, 1.025]), [1.0, 1.0125, 1.0 + 1.0 / 60.0, 1.025]);
    }
}
