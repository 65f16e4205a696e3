use animc_bedrock::space::{gltf_to_file, model_to_gltf_matrix};
use animc_bedrock::{Joint, Skeleton};
use animc_core::measure::{ErrorMetric, Probe};
use animc_core::{Curve, Node, Transform};
use glam::{DMat3, DQuat, DVec3};

use super::*;

const TOLERANCE: f64 = 0.1 / 16.0;
const SHELL: f64 = 0.1;
const OPTIONS: Options =
    Options { tolerance: TOLERANCE, effort: Effort::Normal, mixing: Mixing::Alone, key_ends: false };

/// Bones 0.4 m apart, one above the other.
fn chain(count: usize) -> (Rig, Armature) {
    let rest = Transform { translation: DVec3::Y * 0.4, ..Transform::IDENTITY };
    let rig =
        Rig::new((0..count).map(|node| Node::new(format!("b{node}"), node.checked_sub(1)).with_rest(rest)).collect());
    let joints = rig.rest_world().into_iter().enumerate().map(|(bone, world)| {
        let (name, parent) = (rig.label(bone), bone.checked_sub(1));
        Joint { name, parent, bone, pivot: gltf_to_file(world.translation), rotation: DVec3::ZERO }
    });
    let same = Some(DMat3::IDENTITY);
    let drive = |node| Drive::Follow(Follow { node, translation: same, rotation: Some(DQuat::IDENTITY), scale: same });
    let pin = |node| Probe::shell(node, DVec3::splat(SHELL), 1.0);
    let skeleton = Skeleton::from_joints(joints.collect());
    (rig, Armature::new(skeleton, (0..count).map(drive).collect(), (0..count).map(pin).collect()))
}

/// Two seconds at 30 frames a second.
fn baked<T: animc_core::KeyValue>(value: impl Fn(f64) -> T) -> Option<Curve<T>> {
    let times: Vec<f64> = (0..=60).map(|frame| f64::from(frame) / 30.0).collect();
    Some(Curve::linear(times.clone(), times.into_iter().map(value).collect()))
}

fn clip(edit: impl FnOnce(&mut Clip)) -> Clip {
    let mut clip = Clip::new("test");
    edit(&mut clip);
    clip.span_keys();
    clip
}

fn swaying(count: usize, phase: f64) -> Clip {
    clip(|clip| {
        for node in 0..count {
            let wave = |time: f64, rate: f64| 0.5 * libm::sin(time * rate * std::f64::consts::PI + phase + node as f64);
            clip.tracks_mut(node).rotation =
                baked(|time| DQuat::from_scaled_axis(DVec3::new(wave(time, 1.0), wave(time, 2.0), wave(time, 3.0))));
        }
    })
}

/// The error at 6,000 instants, by the pack's own pose maths and the model's own measure.
fn judged(rig: &Rig, armature: &Armature, clip: &Clip, bones: &[BoneKeys]) -> f64 {
    let metric = ErrorMetric::new(0, armature.probes.clone());
    let error = |time: f64| {
        let offsets: Vec<_> = bones.iter().map(|bone| bone.play(time)).collect();
        let (source, played) = (clip.world_pose(rig, time), armature.skeleton().pose(&offsets));
        metric.at(time, |node| source[node], |bone| model_to_gltf_matrix(&played[bone])).error
    };
    (0..=6000).map(|step| error(clip.duration * f64::from(step) / 6000.0)).fold(0.0, f64::max)
}

fn keys_of(count: usize, clip: &Clip, options: &Options) -> Keys {
    let (rig, armature) = chain(count);
    let Animated { keys, worst } = reduce(&armature, &rig, std::slice::from_ref(clip), options).unwrap().remove(0);
    assert!(worst.error <= options.tolerance, "{worst:?}");
    keys
}

#[test]
fn the_reported_error_is_that_of_the_keys_at_every_effort() {
    let ((rig, armature), clips) = (chain(6), [swaying(6, 0.0)]);
    let counts = [Effort::Fast, Effort::Normal, Effort::Max].map(|effort| {
        let done = reduce(&armature, &rig, &clips, &Options { effort, ..OPTIONS }).unwrap().remove(0);
        let error = judged(&rig, &armature, &clips[0], &done.keys.bones);
        assert!((error - done.worst.error).abs() < 2e-3 * TOLERANCE && error <= TOLERANCE && error > 0.9 * TOLERANCE);
        done.keys.count()
    });
    let source_keys = clips[0].key_count();
    assert!(counts[2] < counts[1] && counts.iter().all(|&count| count < source_keys * 4 / 5), "{counts:?}");
}

#[test]
fn keys_off_the_curve_beat_the_best_keys_on_it() {
    // A parabola y = a t^2 over T needs T * sqrt(a / 4e) chords, and 1 / sqrt(2) as many free segments.
    let fall = clip(|clip| clip.tracks_mut(0).translation = baked(|time| DVec3::Y * (0.4 + time * time)));
    let chords = 2.0 * (1.0 / (4.0 * TOLERANCE)).sqrt();
    let segments = keys_of(1, &fall, &OPTIONS).count() - 1;
    assert!((segments as f64) < 0.8 * chords, "{segments} of {chords}");
}

#[test]
fn two_turns_through_gimbal_lock_are_two_keys() {
    let spin =
        clip(|clip| clip.tracks_mut(0).rotation = baked(|time| DQuat::from_rotation_y(time * std::f64::consts::TAU)));
    let keys = keys_of(2, &spin, &Options { key_ends: true, ..OPTIONS });
    assert_eq!(keys.bones[0].rotation, [Key::new(0.0, DVec3::ZERO), Key::new(2.0, DVec3::Y * -720.0)]);
    assert_eq!(keys.count(), 2);
}

#[test]
fn a_plain_move_keeps_its_own_keys() {
    let slide = clip(|clip| clip.tracks_mut(0).translation = baked(|time| DVec3::new(time / 8.0, 0.4, 0.0)));
    let expected = [Key::new(0.0, DVec3::ZERO), Key::new(2.0, DVec3::X * 4.0)];
    assert_eq!(keys_of(1, &slide, &OPTIONS).bones[0].position, expected);
}

#[test]
fn a_step_is_one_key_with_its_exact_values() {
    let blink =
        clip(|clip| clip.tracks_mut(0).visibility = Some(Curve::step(vec![0.0, 0.35, 1.0], vec![true, false, false])));
    assert_eq!(keys_of(2, &blink, &OPTIONS).bones[0].scale, [Key { time: 0.35, pre: DVec3::ONE, post: DVec3::ZERO }]);
}

#[test]
fn a_loop_closes_without_a_seam() {
    let mut cycle = swaying(4, 0.3);
    cycle.looping = LoopMode::Loop;
    for bone in keys_of(4, &cycle, &OPTIONS).bones {
        let (first, last) = (bone.rotation[0], bone.rotation[bone.rotation.len() - 1]);
        assert_eq!((first.time, last.time, first.post), (0.0, 2.0, last.pre));
    }
}

#[test]
fn a_child_at_gimbal_lock_still_holds_the_tolerance() {
    let mut locked = swaying(3, 0.0);
    locked.tracks_mut(3).rotation =
        baked(|time| DQuat::from_rotation_y(1.5 + 0.1 * time) * DQuat::from_rotation_x(0.02 * time));
    keys_of(8, &locked, &OPTIONS);
}

#[test]
fn layered_clips_hold_the_tolerance_however_they_are_masked() {
    let ((rig, armature), clips) = (chain(4), [swaying(4, 0.0), swaying(4, 2.0)]);
    let done = reduce(&armature, &rig, &clips, &Options { mixing: Mixing::Layered, ..OPTIONS }).unwrap();
    for mask in 0..16 {
        let layer = |bone: usize| mask >> bone & 1;
        let mixed =
            clip(|clip| (0..4).for_each(|bone| *clip.tracks_mut(bone) = clips[layer(bone)].tracks[&bone].clone()));
        let bones: Vec<_> = (0..4).map(|bone| done[layer(bone)].keys.bones[bone].clone()).collect();
        assert!(judged(&rig, &armature, &mixed, &bones) <= TOLERANCE, "{mask:04b}");
    }
}

#[test]
fn a_clip_of_hours_is_refused_before_it_takes_the_memory() {
    let long =
        clip(|clip| clip.tracks_mut(0).translation = Some(Curve::linear(vec![0.0, 2e4], vec![DVec3::ZERO, DVec3::X])));
    let (rig, armature) = chain(1);
    assert_eq!(reduce(&armature, &rig, &[long], &OPTIONS).unwrap_err().code(), Some("limit"));
}
