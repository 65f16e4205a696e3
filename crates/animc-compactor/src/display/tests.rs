use animc_core::{Asset, Cube, Curve, Node};
use glam::DQuat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const TOLERANCE: f64 = 0.25 / 16.0;

/// Plays a clip on a parent (node 0) and a child (node 1) that carries one box.
fn compacted(looping: LoopMode, effort: Effort, animate: impl FnOnce(&mut Clip)) -> Compacted {
    let mut clip = Clip::new("clip");
    animate(&mut clip);
    clip.span_keys();
    clip.looping = looping;
    let rig = Rig::new(vec![Node::new("parent", None), Node::new("child", Some(0))]);
    let corners = Cube::new(1, DVec3::ZERO, DVec3::ONE).corners().to_vec();
    let part = DisplayEntity { node: 1, frame: DAffine3::from_translation(DVec3::X), corners, node_spaces: Vec::new() };
    let compacted = compact(
        &Asset::new(rig, vec![clip]).validate().unwrap(),
        &[part],
        ErrorLimits { tolerance: TOLERANCE, shell: 0.1 },
        effort,
    );
    assert!(compacted.on_ticks.error <= TOLERANCE, "{:?}", compacted.on_ticks);
    compacted
}

/// The tick, duration and delay of each update.
fn timing(compacted: &Compacted) -> Vec<(u32, u32, i32)> {
    compacted.clips[0].tracks[0].updates.iter().map(|update| (update.tick, update.duration, update.delay)).collect()
}

fn along_x(values: &[f64]) -> Vec<DVec3> {
    values.iter().map(|&x| DVec3::X * x).collect()
}

#[test]
fn a_hold_sends_nothing() {
    let moved = compacted(LoopMode::Once, Effort::Normal, |clip| {
        let curve = Curve::linear(vec![0.0, 1.0, 9.0, 10.0], along_x(&[0.0, 1.0, 1.0, 3.0]));
        clip.tracks_mut(0).translation = Some(curve);
    });
    assert_eq!(timing(&moved), [(0, 20, 0), (180, 20, 0)]);
}

#[test]
fn a_parents_step_snaps_its_child_which_then_catches_up() {
    let stepped = compacted(LoopMode::Once, Effort::Normal, |clip| {
        clip.tracks_mut(0).translation = Some(Curve::step(vec![0.0, 0.5], vec![DVec3::ZERO, DVec3::Y]));
        clip.tracks_mut(1).translation = Some(Curve::linear(vec![0.0, 1.0], along_x(&[0.0, 2.0])));
    });
    assert_eq!(timing(&stepped), [(0, 10, 0), (10, 0, 0), (11, 10, -1)]);
}

#[test]
fn a_hidden_part_gets_no_update_however_it_moves() {
    let hidden = compacted(LoopMode::Once, Effort::Normal, |clip| {
        clip.tracks_mut(0).visibility = Some(Curve::step(vec![0.0, 1.0], vec![false, true]));
        clip.tracks_mut(1).translation = Some(Curve::linear(vec![0.0, 0.5, 1.0], along_x(&[0.0, 5.0, 1.0])));
    });
    assert_eq!(hidden.clips[0].tracks[0].first.scale, DVec3::ZERO);
    assert_eq!(timing(&hidden), [(20, 0, 0)]);
}

#[test]
fn a_loop_that_does_not_close_opens_with_a_snap() {
    let slide = |clip: &mut Clip| {
        clip.tracks_mut(0).translation = Some(Curve::linear(vec![0.0, 1.0], along_x(&[0.0, 2.0])));
    };
    assert_eq!(timing(&compacted(LoopMode::Loop, Effort::Normal, slide)), [(0, 0, 0), (1, 20, -1)]);
    assert!(!compacted(LoopMode::Once, Effort::Normal, slide).clips[0].seamless);
}

#[test]
fn more_effort_sends_less_around_a_circle() {
    let [fast, normal] = [Effort::Fast, Effort::Normal].map(|effort| {
        let circle = compacted(LoopMode::Once, effort, |clip| {
            let turns = (0..=4).map(|quarter| DQuat::from_rotation_y(f64::from(quarter * 90).to_radians()));
            clip.tracks_mut(0).rotation = Some(Curve::linear(vec![0.0, 2.0, 4.0, 6.0, 8.0], turns.collect()));
        });
        assert!(circle.clips[0].seamless);
        timing(&circle).len()
    });
    assert!(normal < fast && fast < 25, "{normal} and {fast}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_motion_keeps_the_tolerance_in_its_second_pass_too(
        keys in prop::collection::vec((0.01..0.6, prop::array::uniform3(-1..3), any::<bool>()), 1..7),
        steps: [bool; 2],
        closed: bool,
    ) {
        let mut keys = keys;
        keys.extend(closed.then(|| keys[0]));
        let times: Vec<f64> = keys.iter().scan(0.0, |time, key| { *time += key.0; Some(*time) }).collect();
        let vectors: Vec<DVec3> = keys.iter().map(|key| DVec3::from_array(key.1.map(f64::from))).collect();
        let looped = compacted(LoopMode::Loop, Effort::Normal, |clip| {
            let curve = if steps[0] { Curve::step } else { Curve::linear };
            clip.tracks_mut(0).scale = Some(curve(times.clone(), vectors.clone()));
            let turns = vectors.iter().map(|&vector| DQuat::from_scaled_axis(vector * 0.2)).collect();
            clip.tracks_mut(1).rotation = Some(Curve::linear(times.clone(), turns));
            let shown = keys.iter().map(|key| key.2).collect();
            clip.tracks_mut(1).visibility = steps[1].then(|| Curve::step(times.clone(), shown));
        });

        let once = &looped.clips[0].tracks[0];
        prop_assert!(once.updates.is_sorted_by(|a, b| a.tick < b.tick));
        let period = (((times[times.len() - 1] - times[0]) * 20.0 - 2e-4).ceil() as u32).max(1);
        let first_pass = once.updates.iter().copied().filter(|update| update.tick < period);
        let second_pass = once.updates.iter().map(|&update| Update { tick: update.tick + period, ..update });
        let twice = Track { first: once.first, updates: first_pass.chain(second_pass).collect() };
        let again = twice.play((period..=2 * period).map(f64::from));
        for (expected, played) in once.play((0..=period).map(f64::from)).zip(again) {
            prop_assert!(expected.to_affine().abs_diff_eq(played.to_affine(), 1e-9));
        }
    }
}
