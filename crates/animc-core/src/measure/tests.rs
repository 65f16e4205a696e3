use std::f64::consts::{PI, TAU};

use glam::{DQuat, EulerRot};

use super::*;
use crate::{Curve, Interpolation, KeyValue, Node, Rig, Tangents, Transform};

struct Rng(u64);

impl Rng {
    /// From 0 to 1.
    fn real(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        ((self.0 ^ self.0 >> 29) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn vector(&mut self) -> DVec3 {
        DVec3::new(self.real(), self.real(), self.real()) * 2.0 - 1.0
    }

    /// Linear or cubic, with up to five keys from 0 to 1 s.
    fn curve<T: KeyValue>(&mut self, value: impl Fn(&mut Self) -> T, slope: impl Fn(T) -> T) -> Curve<T> {
        let mut times: Vec<f64> = (0..(self.real() * 4.0) as usize).map(|_| self.real()).chain([0.0, 1.0]).collect();
        times.sort_by(f64::total_cmp);
        let mut curve = Curve::linear(times.clone(), times.iter().map(|_| value(self)).collect());
        if self.real() < 0.5 {
            let tangents = times.iter().map(|_| Tangents { arrive: slope(value(self)), leave: slope(value(self)) });
            curve.interpolation = Interpolation::Cubic(tangents.collect());
        }
        curve
    }
}

fn chain(nodes: usize) -> Rig {
    let rest = Transform { translation: DVec3::Y * 0.3, ..Transform::IDENTITY };
    Rig::new((0..nodes).map(|node| Node::new("", node.checked_sub(1)).with_rest(rest)).collect())
}

fn rotating(times: &[f64], angles: &[f64]) -> Clip {
    let mut clip = Clip::new("");
    let values = angles.iter().map(|&angle| DQuat::from_rotation_y(angle)).collect();
    clip.tracks_mut(0).rotation = Some(Curve::linear(times.to_vec(), values));
    clip
}

fn max_error(rig: &Rig, source: &Clip, played: Playback<'_>) -> MaxError {
    let source = Playback::new(rig, source);
    ErrorMetric::of_nodes(0, source, 0.1, 1e-3).measure(source, played).max
}

#[test]
fn the_shell_is_a_world_length_whatever_the_rig_is_scaled_by() {
    for scale in [0.01, 1.0, 100.0] {
        let rest = Transform { scale: DVec3::splat(scale), ..Transform::IDENTITY };
        let rig = Rig::new(vec![Node::new("root", None).with_rest(rest)]);
        let [source, played] = [1.0, 1.01].map(|angle| rotating(&[0.0, 2.0], &[0.0, angle]));
        let worst = max_error(&rig, &source, Playback::new(&rig, &played));
        assert!((worst.error - 0.001).abs() < 1e-8 && (worst.time - 2.0).abs() < 1e-9, "{worst:?}");
    }
}

#[test]
fn a_pose_that_is_not_a_number_is_the_worst() {
    let broken = DVec3::new(1.0, f64::NAN, 1.0);
    assert_eq!(max_distance(&DAffine3::from_scale(broken), &[DVec3::ONE]), f64::INFINITY);
    let (rig, mut played) = (chain(1), Clip::new(""));
    played.tracks_mut(0).scale = Some(Curve::linear(vec![0.0, 1.0], vec![DVec3::ONE, broken]));
    assert_eq!(max_error(&rig, &Clip::new(""), Playback::new(&rig, &played)).error, f64::INFINITY);
}

#[test]
fn keys_midpoints_and_the_grid_are_all_sampled() {
    assert_eq!(sample_times(&rotating(&[1.0, 1.025], &[0.0; 2])), [1.0, 1.0125, 1.0 + 1.0 / 60.0, 1.025]);
}

#[test]
fn whole_turns_cannot_hide_between_samples() {
    let (rig, still) = (chain(1), Clip::new(""));
    for turns in [1.0, 2.0, 60.0, 4096.0, 1e9] {
        let euler = EulerTracks::from([(0, Curve::linear(vec![0.0, 1.0], vec![DVec3::ZERO, DVec3::Y * TAU * turns]))]);
        let found = max_error(&rig, &still, Playback { euler: Some(&euler), ..Playback::new(&rig, &still) });
        assert!((0.19..0.2001).contains(&found.error), "{turns}: {found:?}");
    }
}

#[test]
fn only_the_guard_before_a_jump_is_left_out() {
    let (rig, source) = (chain(1), rotating(&[0.0, 0.5, 0.5, 1.0], &[0.0, 0.0, 1.0, 1.0]));
    let late = |by: f64| rotating(&[0.0, 0.5 + by, 0.5 + by, 1.0], &[0.0, 0.0, 1.0, 1.0]);
    let error = |by: f64| max_error(&rig, &source, Playback::new(&rig, &late(by))).error;
    assert_eq!([error(0.9 * EXACT_JUMP_GUARD), error(-0.9 * EXACT_JUMP_GUARD)], [0.0; 2]);
    assert!(error(1.1 * EXACT_JUMP_GUARD).min(error(-1.1 * EXACT_JUMP_GUARD)) > 0.09);

    let [ends_well, ends_badly] = [1.0, 1.0 + PI].map(|angle| rotating(&[0.0, 1.0, 1.0], &[0.0, 0.0, angle]));
    assert!(max_error(&rig, &ends_well, Playback::new(&rig, &ends_badly)).error > 0.199);
}

#[test]
fn the_hold_before_a_jump_at_the_first_key_counts() {
    let rig = chain(1);
    let [mut source, played] = [0.0, PI].map(|before| rotating(&[0.5, 0.5, 1.0], &[before, 1.0, 1.0]));
    (source.start, source.duration) = (0.0, 1.0);
    assert!(max_error(&rig, &source, Playback::new(&rig, &played)).error > 0.199);
}

#[test]
fn what_is_found_occurs_and_no_instant_is_worse() {
    for seed in 0..60 {
        let (mut rng, rig) = (Rng(seed), chain(1 + seed as usize % 4));
        let (mut source, mut euler) = (Clip::new(""), EulerTracks::new());
        for node in 0..rig.nodes.len() {
            let tracks = source.tracks_mut(node);
            tracks.translation = Some(rng.curve(|rng| rng.vector(), |slope| slope * 5.0));
            tracks.rotation = Some(rng.curve(|rng| DQuat::from_scaled_axis(rng.vector() * 2.0), |slope| slope * 5.0));
            tracks.scale = Some(rng.curve(|rng| 0.8 + rng.vector(), |slope| slope));
        }
        // Half of the playbacks are near the source, where a peak is easiest to miss.
        let mut played = source.clone();
        for (&node, tracks) in &mut played.tracks {
            let values = tracks.rotation.iter_mut().flat_map(|curve| &mut curve.values);
            values.for_each(|value| *value *= DQuat::from_scaled_axis(rng.vector() * 5e-4));
            euler.extend((seed % 2 == 1).then(|| (node, rng.curve(|rng| rng.vector() * 4.0, |slope| slope))));
        }
        let metric = ErrorMetric::of_nodes(0, Playback::new(&rig, &source), 0.1, 1e-3);
        let playback = Playback { euler: Some(&euler), ..Playback::new(&rig, &played) };
        let found = metric.measure(Playback::new(&rig, &source), playback).max;

        let share_at = |time: f64| {
            let wanted = source.world_pose(&rig, time);
            let got = rig.local_to_world(|node| {
                let mut local = played.local(&rig, node, time);
                if let Some(DVec3 { x, y, z }) = euler.get(&node).map(|curve| curve.sample(time)) {
                    local.rotation = DQuat::from_euler(EulerRot::ZYX, z, y, x);
                }
                local.to_affine()
            });
            metric.at(time, |node| wanted[node], |node| got[node]).share
        };
        let sampled = (0..=5000).map(|step| share_at(f64::from(step) / 5000.0)).fold(0.0, f64::max);
        assert!(sampled <= found.share + PRECISION * found.share.max(1.0), "seed {seed}: {sampled} {found:?}");
        assert!(share_at(found.time) >= found.share * (1.0 - 1e-5), "seed {seed}: {found:?}");
    }
}

#[test]
fn a_long_chain_is_bounded_as_closely_as_a_short_one() {
    for (seed, nodes) in [(1, 60), (2, 200), (3, 700)] {
        let (mut rng, rig) = (Rng(seed), chain(nodes));
        let (mut source, mut played) = (Clip::new(""), Clip::new(""));
        for node in 0..nodes {
            let values = vec![DQuat::from_scaled_axis(rng.vector() * 0.1); 2];
            let mut curve = Curve::linear(vec![0.0, 1.0], values);
            curve.values[1] *= DQuat::from_scaled_axis(rng.vector() * 0.05);
            source.tracks_mut(node).rotation = Some(curve.clone());
            curve.times.insert(1, 0.4);
            let middle = crate::slerp(curve.values[0], curve.values[1], 0.4);
            curve.values.insert(1, middle * DQuat::from_scaled_axis(rng.vector() * 1e-5));
            played.tracks_mut(node).rotation = Some(curve);
        }
        let metric = ErrorMetric::of_nodes(0, Playback::new(&rig, &source), 0.1, 1e-3);
        let found = metric.measure(Playback::new(&rig, &source), Playback::new(&rig, &played)).max;
        let share_at = |time: f64| {
            let [wanted, got] = [&source, &played].map(|clip| clip.world_pose(&rig, time));
            metric.at(time, |node| wanted[node], |node| got[node]).share
        };
        let sampled = (0..=200).map(|step| share_at(f64::from(step) / 200.0)).fold(0.0, f64::max);
        assert!((sampled - found.share).abs() <= PRECISION * found.share.max(1.0), "{nodes}: {sampled} {found:?}");
    }
}

#[test]
fn a_hull_keeps_the_farthest_point_in_every_direction() {
    let mut rng = Rng(1);
    let grid: Vec<DVec3> = (0..1000).map(|at| DVec3::from([at % 10, at / 10 % 10, at / 100].map(f64::from))).collect();
    let cloud: Vec<DVec3> = (0..5000).map(|_| rng.vector() * DVec3::new(3.0, 1.0, 0.01)).collect();
    let sphere: Vec<DVec3> = (0..2000).map(|_| rng.vector().normalize()).collect();
    let flat: Vec<DVec3> = grid.iter().map(|point| point.with_z(0.0)).collect();
    for (points, most) in [(grid, 12), (cloud, 250), (sphere, 2000), (flat, 1000)] {
        let hull = hull_vertices(points.clone());
        assert!(hull.len() <= most, "{}", hull.len());
        for direction in (0..300).map(|_| rng.vector() * DVec3::new(1.0, 1.0, 30.0)).collect::<Vec<_>>() {
            let reach = |points: &[DVec3]| points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
            assert!(reach(&points) - reach(&hull) < 1e-6);
        }
    }
}
