//! An animation as the curves that the error measure takes: Euler angles stay Euler angles, and nothing is baked.

use std::collections::BTreeMap;

use animc_core::measure::{EulerTracks, Playback};
use animc_core::{Clip, Curve, Rig, merge_times};
use glam::DVec3;

use super::{BoundAnimation, Track};
use crate::files::ChannelKind;
use crate::space::{angles_to_gltf_euler, file_to_gltf};
use crate::{Offsets, Skeleton};

/// Molang is followed at this many times a second, and at no more than so many times.
const SCRIPT_RATE: f64 = 60.0;
const MAX_SCRIPT_SAMPLES: f64 = 36_000.0;

/// Takes the values of a file's channel to those of a node's curve in glTF space.
#[derive(Clone, Copy, Debug)]
pub struct ChannelMap {
    factor: DVec3,
    offset: DVec3,
}

impl ChannelMap {
    /// For an animation that plays at `weight`.
    pub fn new(skeleton: &Skeleton, joint: usize, kind: ChannelKind, weight: f64) -> Self {
        let weights = DVec3::splat(weight);
        let [factor, offset] = match kind {
            ChannelKind::Position => [weights, skeleton.pivot_from_parent(joint)].map(file_to_gltf),
            ChannelKind::Rotation => [weights, skeleton.joints()[joint].rotation].map(angles_to_gltf_euler),
            ChannelKind::Scale => [weights, 1.0 - weights],
        };
        Self { factor, offset }
    }

    pub fn value(self, value: DVec3) -> DVec3 {
        self.offset + self.factor * value
    }

    pub fn curve(self, mut curve: Curve<DVec3>) -> Curve<DVec3> {
        curve.map_linear(|value| self.factor * value);
        for value in &mut curve.values {
            *value += self.offset;
        }
        curve
    }
}

/// One animation on one skeleton, with a node for each joint.
#[derive(Clone, Debug)]
pub struct AnimationCurves {
    pub rig: Rig,
    clip: Clip,
    euler: EulerTracks,
}

impl AnimationCurves {
    /// Numeric channels are exact, but for easings, which are sampled. Molang is played by the time alone, and `relative_to` is left out.
    pub fn new(animation: &BoundAnimation, skeleton: &Skeleton, weight: f64) -> Self {
        let mut channels: BTreeMap<(usize, usize), Vec<&Track>> = BTreeMap::new();
        for bone in &animation.bones {
            for track in &bone.tracks {
                channels.entry((bone.joint, track.kind as usize)).or_default().push(track);
            }
        }
        let last_keys = channels.values().flatten().filter_map(|track| track.times().last().copied());
        let mut clip = Clip::default();
        clip.duration = last_keys.fold(0.0, f64::max);
        let mut euler = EulerTracks::new();
        for ((joint, _), tracks) in channels {
            let kind = tracks[0].kind;
            let curve = match tracks[..] {
                [track] if track.has_exact_curve() => track.to_curve(),
                _ => sampled_sum(&tracks, clip.duration),
            };
            let curve = ChannelMap::new(skeleton, joint, kind, weight).curve(curve);
            match kind {
                ChannelKind::Position => clip.tracks_mut(joint).translation = Some(curve),
                ChannelKind::Rotation => drop(euler.insert(joint, curve)),
                ChannelKind::Scale => clip.tracks_mut(joint).scale = Some(curve),
            }
        }
        Self { rig: skeleton.to_rig(), clip, euler }
    }

    pub fn playback(&self) -> Playback<'_> {
        Playback { euler: Some(&self.euler), ..Playback::new(&self.rig, &self.clip) }
    }
}

/// Some tracks of one channel, added up at their keys and on a grid from 0 to `end`.
fn sampled_sum(tracks: &[&Track], end: f64) -> Curve<DVec3> {
    let steps = (end * SCRIPT_RATE).ceil().clamp(1.0, MAX_SCRIPT_SAMPLES);
    let grid: Vec<f64> = (0..=steps as u32).map(|step| end * f64::from(step) / steps).collect();
    let times = merge_times(tracks.iter().map(|track| track.times()).chain([&grid[..]]));
    if let [track] = tracks
        && track.is_numeric()
    {
        let mut curve = Curve::linear(Vec::new(), Vec::new());
        for time in times {
            let (before, after) = (track.value_before(time), track.value(time));
            for value in (before != after).then_some(before).into_iter().chain([after]) {
                curve.times.push(time);
                curve.values.push(value);
            }
        }
        return curve;
    }
    let sum = |&time: &f64| {
        let mut sum = Offsets::REST;
        for track in tracks {
            let value = track.value_by_time_alone(time);
            // A scale that waits on something unknown may come out as 0, which would hide every error.
            let is_guess = track.kind == ChannelKind::Scale && !track.is_numeric();
            sum.add(track.kind, if is_guess { value.abs().max(DVec3::ONE) } else { value }, 1.0);
        }
        sum.channel(tracks[0].kind)
    };
    let values = times.iter().map(sum).collect();
    Curve::linear(times, values)
}

#[cfg(test)]
mod tests {
    use animc_core::measure::{Checker, ErrorMetric};

    use super::*;
    use crate::files::Definitions;
    use crate::script::Compiler;

    #[test]
    fn the_curves_play_as_the_player_does() {
        let text = r#"{"geometry.a": {"bones": [{"name": "a", "pivot": [1, 2, 3], "rotation": [10, 20, 30]},
            {"name": "b", "parent": "a", "pivot": [4, 9, -2]}]},
            "animations": {"a": {"loop": true, "bones": {
                "a": {"rotation": {"0": [0, 0, 0], "0.4": {"pre": [90, 400, 10], "post": [5, -80, 0]}, "1": [0, 0, 70]},
                      "scale": {"0.2": [1, 2, 1], "0.9": [-1, 0.5, 3]}},
                "b": {"position": {"0": {"post": [0, 0, 0], "lerp_mode": "catmullrom"}, "0.3": [4, -3, 1], "0.5": [0, 9, 0],
                                   "1": {"post": [1, 1, 1], "lerp_mode": "catmullrom"}}}}}}}"#;
        let file = Definitions::parse(text.as_bytes()).unwrap();
        let skeleton = Skeleton::new(&file.geometries[0]).unwrap();
        let animation = BoundAnimation::new(&file.animations[0], &skeleton, Compiler::default()).unwrap();
        let curves = AnimationCurves::new(&animation, &skeleton, 1.5);
        for time in (0..50).map(|step| f64::from(step) / 47.0) {
            let mut offsets = skeleton.rest_offsets();
            for bone in &animation.bones {
                bone.tracks.iter().for_each(|track| offsets[bone.joint].add(track.kind, track.value(time), 1.5));
            }
            let (mut posed, still) = (skeleton.to_rig(), Clip::default());
            (0..2).for_each(|joint| posed.nodes[joint].rest = skeleton.gltf_transform(joint, &offsets));
            let source = Playback::new(&posed, &still);
            let mut checker = Checker::new(&ErrorMetric::of_nodes(0, source, 0.1, 1e-8), source, curves.playback());
            assert!(checker.is_inside(&checker.everything(), &[[time; 2]]), "at {time}");
        }
    }
}
