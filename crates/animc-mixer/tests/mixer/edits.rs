use animc_core::glam::{DQuat, DVec3};
use animc_core::{
    Asset, Clip, Curve, Event, EventKind, Interpolation, LoopMode, Node, Rig, Tangents, Transform, angle_between,
};
use animc_mixer::edit;

fn node(name: &str, parent: Option<usize>, translation: [f64; 3], turn: [f64; 3]) -> Node {
    let (translation, rotation) = (translation.into(), DQuat::from_scaled_axis(turn.into()));
    Node::new(name, parent).with_rest(Transform { translation, rotation, ..Transform::IDENTITY })
}

/// A symmetric body whose bones have axes that are not: `roll` turns each one's, and `unit` is the size of its numbers.
fn body(roll: f64, unit: f64) -> Rig {
    let places = [
        ("hips", None, [0.0, 1.0, 0.0]),
        ("arm.L", Some(0), [0.3, 1.5, 0.0]),
        ("arm.R", Some(0), [-0.3, 1.5, 0.0]),
        ("hand.L", Some(1), [0.8, 1.5, 0.1]),
        ("hand.R", Some(2), [-0.8, 1.5, 0.1]),
    ];
    let mut rig = Rig::default();
    for (index, (name, parent, place)) in places.into_iter().enumerate() {
        let turn = [roll, roll * index as f64, 0.0];
        let world = node(name, None, place.map(|at| at * unit), turn).rest.to_affine();
        let local = parent.map_or(world, |parent: usize| rig.rest_world()[parent].inverse() * world);
        rig.push(Node::new(name, parent).with_rest(Transform::from_affine(&local, &Transform::IDENTITY)));
    }
    rig
}

/// From 1 s to 3 s, with a spline, a jump and steps.
fn wave() -> Clip {
    let mut clip = Clip::new("wave");
    let slope = Tangents { arrive: DVec3::X, leave: DVec3::Z };
    clip.tracks_mut(0).translation = Some(Curve {
        times: vec![1.0, 2.0, 3.0],
        values: vec![DVec3::Y, DVec3::new(0.2, 1.2, 1.0), DVec3::new(0.0, 1.1, 2.0)],
        interpolation: Interpolation::Cubic(vec![slope; 3]),
    });
    let turns = [0.0, 0.8, 0.2, 1.1].map(|angle| DQuat::from_scaled_axis(DVec3::new(0.6, 0.0, 0.8) * angle));
    clip.tracks_mut(1).rotation = Some(Curve::linear(vec![1.0, 2.0, 2.0, 3.0], turns.into()));
    clip.tracks_mut(3).translation = Some(Curve::step(vec![1.2, 1.5, 2.4], vec![DVec3::X, DVec3::Y, DVec3::Z]));
    clip.events = [1.2, 2.5].map(|time| Event::new(time, EventKind::Marker, "mark").with_locator(Some(3))).into();
    clip.span_keys();
    clip
}

fn edited(edit: impl FnOnce(&mut Clip)) -> Clip {
    let mut clip = wave();
    edit(&mut clip);
    Asset::new(body(0.7, 1.0), vec![clip]).validate().unwrap().into_inner().clips.remove(0)
}

fn times(clip: &Clip) -> impl Iterator<Item = f64> + '_ {
    (0..97).map(|step| clip.start + clip.duration * (f64::from(step) + 0.31) / 97.0)
}

#[track_caller]
fn assert_plays(clip: &Clip, source_time: impl Fn(f64) -> f64, events: &[f64]) {
    let rig = body(0.7, 1.0);
    for time in times(clip) {
        for (found, expected) in clip.world_pose(&rig, time).iter().zip(wave().world_pose(&rig, source_time(time))) {
            assert!(found.abs_diff_eq(expected, 2e-5), "at {time} s");
        }
    }
    assert_eq!(clip.events.len(), events.len());
    assert!(clip.events.iter().zip(events).all(|(event, time)| (event.time - time).abs() < 1e-9));
}

#[test]
fn trim_keeps_the_motion_inside() {
    let clip = edited(|clip| edit::trim(clip, 0.4, 1.7).unwrap());
    assert_plays(&clip, |time| time + 1.4, &[1.1]);
    assert!(clip.start == 0.0 && (clip.duration - 1.3).abs() < 1e-9);
    assert!(edit::trim(&mut wave(), 1.0, 2.5).is_err() && edit::trim(&mut wave(), f64::NAN, 1.0).is_err());
}

#[test]
fn speed_scales_time_about_the_start() {
    let clip = edited(|clip| edit::speed(clip, 2.0).unwrap());
    assert_plays(&clip, |time| 1.0 + (time - 1.0) * 2.0, &[1.1, 1.75]);
    assert_eq!((clip.start, clip.duration), (1.0, 1.0));
    assert!(edit::speed(&mut wave(), 0.0).is_err());
}

#[test]
fn reverse_turns_splines_jumps_and_steps_round() {
    assert_plays(&edited(edit::reverse), |time| 4.0 - time, &[1.5, 2.8]);
}

#[test]
fn a_closed_loop_meets_itself_and_changes_only_its_end() {
    let (clip, rig) = (edited(|clip| edit::close_loop(clip, 0.5).unwrap()), body(0.7, 1.0));
    assert_eq!(clip.looping, LoopMode::Loop);
    for (first, second, other) in [(1.0, 3.0, &clip), (2.45, 2.45, &wave())] {
        assert!(clip.local(&rig, 0, first).translation.abs_diff_eq(other.local(&rig, 0, second).translation, 2e-5));
        assert!(angle_between(clip.local(&rig, 1, first).rotation, other.local(&rig, 1, second).rotation) < 1e-9);
    }
}

#[test]
fn a_mirror_image_has_each_twin_at_the_opposite_x() {
    let rig = body(0.7, 1.0);
    let pairs = edit::mirror_pairs(&rig);
    let clip = edited(|clip| edit::mirror(clip, &rig, &pairs));
    assert_eq!(clip.events[0].locator, Some(4));
    for time in times(&clip) {
        let (mirrored, source) = (clip.world_pose(&rig, time), wave().world_pose(&rig, time));
        for (node, &twin) in pairs.iter().enumerate() {
            assert!(
                mirrored[twin].translation.abs_diff_eq(source[node].translation * DVec3::new(-1.0, 1.0, 1.0), 1e-9)
            );
        }
    }
}

#[test]
fn a_clip_moves_a_rig_of_other_axes_and_size_in_the_same_way() {
    let (from, mut to) = (body(0.7, 1.0), body(-0.4, 100.0));
    to.nodes[1].name = "mixamorig:Arm.L".into();
    let clip = edited(|clip| assert_eq!(edit::retarget(clip, &from, &to), [0; 0]));
    for time in times(&clip) {
        for (found, source) in clip.world_pose(&to, time).iter().zip(wave().world_pose(&from, time)) {
            assert!(found.translation.abs_diff_eq(source.translation * 100.0, 1e-6));
        }
    }
    to.nodes[3].name = "paw".into();
    assert_eq!(edit::retarget(&mut wave(), &from, &to), [3]);
}

#[test]
fn root_motion_comes_out_along_the_ground_under_a_turned_parent() {
    let rig = Rig::new(vec![node("z_up", None, [0.0; 3], [-1.2, 0.0, 0.0]), node("hips", Some(0), [0.0; 3], [0.0; 3])]);
    let mut source = Clip::new("stride");
    source.tracks_mut(1).translation = wave().tracks[&0].translation.clone();
    source.span_keys();
    assert_eq!(edit::root_of_motion(&source, &rig), Some(1));
    let mut clip = source.clone();
    let travel = edit::take_root_motion(&mut clip, &rig, 1);
    let place = |clip: &Clip, time| clip.world_pose(&rig, time)[1].translation;
    for time in times(&source) {
        assert!(place(&clip, time).abs_diff_eq(place(&source, 1.0).with_y(place(&source, time).y), 1e-9));
        assert!((place(&clip, time) + travel.sample(time)).abs_diff_eq(place(&source, time), 1e-9));
    }
}
