//! The error of an output: the largest world-space distance between source and playback.
//!
//! Each node is followed at its origin and at three points a `shell` along its axes, at the source's key times, their
//! midpoints and a 60 Hz grid.

use glam::{DAffine3, DVec3};

use crate::clip::merge_times;
use crate::{Clip, Length, Rig};

/// How far from each node its three outer points lie, unless the user says otherwise.
pub const DEFAULT_SHELL: Length = Length::from_cm(10.0);

/// The largest error found, and where.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Worst {
    /// In metres; infinite where a pose is not finite.
    pub error: f64,
    /// The index of the clip in the source.
    pub clip: usize,
    /// The index of the node in the source.
    pub node: usize,
    /// On the source clip's clock.
    pub time: f64,
}

impl Worst {
    /// The worse of the two; of equals, `self`.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        if other.error > self.error { other } else { self }
    }
}

/// The times at which a clip is judged, rising.
pub fn judged_times(clip: &Clip) -> Vec<f64> {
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

/// The largest distance between a node's four points under two world matrices; infinite if it is not a number.
#[inline]
pub fn point_error(source: &DAffine3, played: &DAffine3, offsets: DVec3) -> f64 {
    let origin = played.translation - source.translation;
    let tip =
        |axis: usize| (origin + (played.matrix3.col(axis) - source.matrix3.col(axis)) * offsets[axis]).length_squared();
    let squares = [origin.length_squared(), tip(0), tip(1), tip(2)];
    if squares.iter().sum::<f64>().is_finite() { squares.into_iter().fold(0.0, f64::max).sqrt() } else { f64::INFINITY }
}

/// Judges any playback of one source clip.
#[derive(Clone, Debug)]
pub struct Judge<'a> {
    rig: &'a Rig,
    clip: &'a Clip,
    times: Vec<f64>,
    offsets: Vec<DVec3>,
}

impl<'a> Judge<'a> {
    /// A judge of `clip` at its [`judged_times`], with `shell` in metres.
    pub fn new(rig: &'a Rig, clip: &'a Clip, shell: f64) -> Self {
        Self::at_times(rig, clip, shell, judged_times(clip))
    }

    /// A judge of `clip` at other times.
    pub fn at_times(rig: &'a Rig, clip: &'a Clip, shell: f64, times: Vec<f64>) -> Self {
        let scales = clip.tracks.values().any(|tracks| tracks.scale.is_some())
            || rig
                .nodes
                .iter()
                .any(|node| node.rest.scale.abs().max_element() - node.rest.scale.abs().min_element() > 1e-9);
        let mut longest = vec![DVec3::ZERO; rig.nodes.len()];
        for &time in times.iter().take(if scales { usize::MAX } else { 1 }) {
            for (length, world) in longest.iter_mut().zip(clip.world_pose(rig, time)) {
                *length = length.max(axis_lengths(&world));
            }
        }
        Self { rig, clip, times, offsets: longest.into_iter().map(|axes| shell_offsets(axes, shell)).collect() }
    }

    /// The times at which it judges.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The [`shell_offsets`] of each node.
    pub fn offsets(&self) -> &[DVec3] {
        &self.offsets
    }

    /// Calls `visit(time, node, error)` for every judged time and node. `play` gives the world matrices of the
    /// playback at a time, in the source's node order.
    pub fn for_each(&self, mut play: impl FnMut(f64) -> Vec<DAffine3>, mut visit: impl FnMut(f64, usize, f64)) {
        for &time in &self.times {
            let (source, played) = (self.clip.world_pose(self.rig, time), play(time));
            for (node, (source, played)) in source.iter().zip(&played).enumerate() {
                visit(time, node, point_error(source, played, self.offsets[node]));
            }
        }
    }

    /// The worst error of a playback, reported as being in clip number `clip`.
    pub fn worst(&self, clip: usize, play: impl FnMut(f64) -> Vec<DAffine3>) -> Worst {
        let mut worst = Worst { clip, time: self.clip.start, ..Worst::default() };
        self.for_each(play, |time, node, error| worst = worst.max(Worst { error, clip, node, time }));
        worst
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
            let worst = Judge::new(&rig, &source, 0.1).worst(0, |time| played.world_pose(&rig, time));
            assert!((worst.error - 0.001).abs() < 1e-8 && worst.time == 2.0, "{worst:?}");
        }
    }

    #[test]
    fn a_pose_that_is_not_a_number_is_the_worst() {
        let broken = DAffine3::from_scale(DVec3::new(1.0, f64::NAN, 1.0));
        assert_eq!(point_error(&DAffine3::IDENTITY, &broken, DVec3::ONE), f64::INFINITY);
    }

    #[test]
    fn keys_midpoints_and_the_grid_are_all_judged() {
        assert_eq!(times_around_keys(&[1.0, 1.025]), [1.0, 1.0125, 1.0 + 1.0 / 60.0, 1.025]);
    }
}
