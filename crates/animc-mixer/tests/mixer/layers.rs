use animc_core::glam::{DQuat, DVec3};
use animc_core::{Clip, angle_between};
use animc_mixer::{Character, Graph, Mask, Player, Timeline, Tree, Value, bake};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::fighter::*;

#[track_caller]
fn assert_turned(player: &mut Player<Clip>, node: usize, expected: DQuat) {
    let found = player.local_pose()[node].rotation;
    assert!(angle_between(found, expected) < 1e-9, "{found} is not {expected}");
}

#[test]
fn the_cloth_follows_the_base_layer_through_a_punch() {
    let (mut punching, mut walking) = (player(), player());
    punching.set(ATTACK, 1.0);
    let mut chest_gap: f64 = 0.0;
    for _ in 0..20 {
        step(&mut punching, 0.05);
        step(&mut walking, 0.05);
        punching.set(ATTACK, 0.0);
        let (with, without) = (punching.local_pose(), walking.local_pose());
        assert_eq!((with[CLOTH], with[HIPS]), (without[CLOTH], without[HIPS]));
        chest_gap = chest_gap.max(angle_between(with[CHEST].rotation, without[CHEST].rotation));
    }
    assert!(chest_gap > 0.5);
}

#[test]
fn one_layer_changes_state_while_another_does_not() {
    let mut player = player();
    let mut states = Vec::new();
    for tick in 0..20 {
        player.set(ATTACK, f64::from(tick == 2));
        player.set(DOWN, f64::from(tick >= 16));
        step(&mut player, 0.05);
        states.push((player.state(0), player.state(1)));
    }
    // The punch lasts ten ticks.
    assert_eq!(states, [vec![(0, 0); 2], vec![(0, 1); 10], vec![(0, 0); 4], vec![(1, 0); 4]].concat());
}

#[test]
fn a_fade_is_linear_in_time() {
    let mut player = player();
    player.set(DOWN, 1.0);
    step(&mut player, 0.0);
    step(&mut player, 0.1);
    let (walk, fall) = (0.2 * 0.2, -1.0 - 0.4 * 0.2);
    assert_turned(&mut player, HIPS, DQuat::from_rotation_x(walk + (fall - walk) / 3.0));
    step(&mut player, 0.2);
    assert!(!player.is_fading(0));
}

#[test]
fn a_blend_by_speed_keeps_its_clips_in_phase() {
    let mut player = player();
    step(&mut player, 0.25);
    // A quarter through the cycle, whatever its length now is.
    player.set(SPEED, 0.5);
    assert_turned(&mut player, HIPS, DQuat::from_rotation_x(0.2));
    assert_eq!(step(&mut player, 0.75 / 4.0), ["run"]);
    assert_turned(&mut player, HIPS, DQuat::from_rotation_x(0.4));
}

#[test]
fn an_additive_layer_adds_only_the_change_from_its_reference() {
    let mut player = player();
    player.set(PAIN, 1.0);
    assert_turned(&mut player, CHEST, DQuat::IDENTITY);
    step(&mut player, 0.1);
    assert_turned(&mut player, CHEST, DQuat::from_rotation_x(0.04) * DQuat::from_rotation_y(0.3));
    player.set(PAIN, 0.5);
    assert_turned(&mut player, CHEST, DQuat::from_rotation_x(0.04) * DQuat::from_rotation_y(0.15));
}

#[test]
fn a_masked_blend_weighs_each_bone_and_each_side_keeps_its_own_clock() {
    let mask = Mask::from_weights(vec![0.0, 1.0, 0.5, 0.0]);
    let tree = Tree::Clip(WALK).blend(Tree::Clip(RUN), Value::Fixed(0.5), Some(mask));
    let mut player = player_of(Graph::of_tree(Vec::new(), tree));
    step(&mut player, 0.25);
    for (node, angle) in [(HIPS, 0.1), (CHEST, 0.35), (CLOTH, 0.225)] {
        assert_turned(&mut player, node, DQuat::from_rotation_x(angle));
    }
}

#[test]
fn each_event_is_heard_once_at_any_rate_even_on_the_first_and_last_frame() {
    for rate in [3, 20, 60, 144] {
        let mut player = player();
        player.set(ATTACK, 1.0);
        let mut heard = step(&mut player, 0.0);
        player.set(ATTACK, 0.0);
        heard.extend((0..3 * rate).flat_map(|_| step(&mut player, 1.0 / f64::from(rate))));
        let (walks, punch): (Vec<_>, Vec<_>) = heard.into_iter().partition(|event| event == "walk");
        assert_eq!(walks.len(), 3);
        assert_eq!(punch, ["first", "punch", "last"]);
    }
}

#[test]
fn absurd_steps_and_values_do_no_harm() {
    let mut player = player();
    player.set(SPEED, f64::NAN);
    player.set(PAIN, f64::NEG_INFINITY);
    assert_eq!(step(&mut player, 1e9).len(), 8);
    for seconds in [f64::NAN, f64::INFINITY, -1.0, f64::MAX, f64::MAX] {
        step(&mut player, seconds);
        assert!(player.world_pose().iter().all(|matrix| matrix.is_finite()));
    }
}

#[test]
fn visibility_and_scalars_mix_too() {
    let mut player = player();
    player.set(ATTACK, 1.0);
    step(&mut player, 0.0);
    step(&mut player, 0.025);
    assert_eq!((player.scalar(FIST, "weight.0"), player.visibility()[FIST]), (0.25, true));
    step(&mut player, 0.05);
    assert_eq!(player.visibility(), [true, true, true, false]);
}

#[test]
fn a_baked_timeline_holds_the_poses_and_events_of_the_player() {
    let character = Character::new(rig(), clips(), graph()).unwrap();
    let timeline = Timeline::parse("0 attack=1\n0.05 attack=0\n0.4", character.graph()).unwrap();
    let baked = bake(&character, &timeline, 20.0).unwrap();
    assert!(baked.local(&rig(), FIST, 0.25).translation.abs_diff_eq(DVec3::Z, 1e-9));
    assert!(!baked.is_visible(&rig(), FIST, 0.25) && baked.tracks[&HIPS].translation.is_none());
    let events: Vec<_> = baked.events.iter().map(|event| (event.time, &event.payload[..])).collect();
    assert_eq!(events, [(0.0, "first"), (0.25, "punch")]);
    assert!(bake(&character, &Timeline::new(20_000.0), 1e6).is_err());
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    /// Fades here are interrupted, states restarted, and left and entered again faster than they fade.
    #[test]
    fn a_pose_never_jumps_in_a_transition(script in prop::collection::vec((0..3u8, any::<bool>(), 1..60u32), 40)) {
        let mut player = player();
        let mut before = player.local_pose().to_vec();
        for (attack, down, ticks) in script {
            player.set(ATTACK, attack.into());
            player.set(DOWN, down.into());
            for _ in 0..ticks {
                step(&mut player, 0.001);
                for (old, new) in before.iter_mut().zip(player.local_pose()) {
                    // The fastest fade turns 2 radians in 100 steps, and the least cut would be 0.3 radians.
                    prop_assert!(angle_between(old.rotation, new.rotation) < 0.03);
                    prop_assert!(old.translation.distance(new.translation) < 0.03);
                    *old = *new;
                }
            }
        }
    }
}
