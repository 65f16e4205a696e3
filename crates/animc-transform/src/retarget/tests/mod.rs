mod generator;

use animc_core::{Node, Rig, Role, Transform, angle_between};
use glam::DQuat;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use generator::{Build, Generated, build};

fn times() -> impl Iterator<Item = f64> + Clone {
    (0..=10).map(|step| f64::from(step) / 10.0)
}

fn retargeted(source: &Asset, target: &Asset, options: &Options) -> Result<(Asset, Report)> {
    let (mut asset, target) = (source.clone(), Target::new(target.clone(), Scene::default(), TargetKind::Character));
    let report = retarget(&mut asset, &Scene::default(), &target, options, &mut Vec::new())?;
    Ok((asset.validate()?.into_inner(), report))
}

/// Squats on its left foot, lifts its right knee, nods and waves.
fn exercise(body: &Generated, time: f64) -> (Vec<(usize, DQuat)>, DVec3) {
    let [left_arm, right_arm, left_leg, right_leg] = body.limbs;
    let rest = body.asset.rig.rest_world();
    let length =
        |a: usize, b: usize| body.world.inverse().transform_vector3(rest[a].translation - rest[b].translation).length();
    let (thigh, shin) = (length(left_leg[0], left_leg[1]), length(left_leg[1], left_leg[2]));
    let pitch = DQuat::from_rotation_x;
    let squat = 0.3 + 0.4 * time;
    let rotations = vec![
        (body.pelvis, DQuat::IDENTITY),
        (body.head, pitch(0.4 * time)),
        (left_arm[0], pitch(-time)),
        (left_arm[1], pitch(-time - 0.8)),
        (right_arm[0], DQuat::from_rotation_z(-0.2 - 0.8 * time)),
        (left_leg[0], pitch(-squat)),
        (left_leg[1], pitch(squat)),
        (left_leg[2], DQuat::IDENTITY),
        (right_leg[0], pitch(-1.4)),
        (right_leg[1], pitch(0.9)),
    ];
    (rotations, DVec3::new(0.0, (thigh + shin) * (libm::cos(squat) - 1.0), (shin - thigh) * libm::sin(squat)))
}

fn moving(build: &Build) -> Generated {
    let mut body = Generated::new(build);
    body.animate(exercise);
    body
}

fn part(asset: &Asset, name: &str) -> Option<usize> {
    humanoid_parts(asset, &Scene::default()).into_iter().find(|part| part.0 == name).map(|part| part.1)
}

proptest! {
    #![proptest_config(Config { cases: 200, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_limbs_of_any_humanoid_are_found(build in build()) {
        let body = Generated::new(&build);
        let parts = humanoid_parts(&body.asset, &Scene::default());
        let names = [["upper arm", "forearm", "hand"], ["thigh", "shin", "foot"]];
        for (index, limb) in body.limbs.iter().enumerate() {
            for (name, &node) in names[index / 2].iter().zip(limb) {
                let name = format!("{} {name}", ["left", "right"][index % 2]);
                prop_assert!(parts.contains(&(name.clone(), node)), "{name} is {node}, but {parts:?}");
            }
        }
        prop_assert!(parts.contains(&("pelvis".to_owned(), body.pelvis)), "{parts:?}");
        // Nothing tells a bare head from the mark of its top.
        if build.boxes || build.extras || build.neck < 2 {
            prop_assert!(parts.contains(&("head".to_owned(), body.head)), "the head is {}, but {parts:?}", body.head);
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_humanoid_acts_out_any_other(from in build(), to in build()) {
        let (source, target) = (moving(&from), Generated::new(&to));
        let (result, report) = retargeted(&source.asset, &target.asset, &Options::default()).unwrap();
        let rest = target.asset.rig.rest_world();
        let mut worst = 0.0f64;
        for (wanted, played) in source.limbs.iter().zip(&target.limbs) {
            for (segment, time) in (0..2).flat_map(|segment| times().map(move |time| (segment, time))) {
                let line = |body: &Generated, asset, limb: &[usize; 3]| {
                    body.joint(asset, limb[segment + 1], time) - body.joint(asset, limb[segment], time)
                };
                let own = line(&target, &result, played);
                worst = worst.max(line(&source, &source.asset, wanted).angle_between(own).to_degrees());
                let length = rest[played[segment]].translation.distance(rest[played[segment + 1]].translation);
                prop_assert!((own.length() * to.unit / length - 1.0).abs() < 1e-4);
            }
        }
        prop_assert!(worst < 10.0, "{worst} degrees");
        let error = report.worst().unwrap();
        prop_assert!(error.arms.max(error.legs) <= worst + 0.01 && error.slide < 5e-3 * to.unit, "{error:?}");
        let ankles = times().map(|time| target.joint(&result, target.limbs[2][2], time));
        for ankle in ankles.clone() {
            prop_assert!(ankle.distance(ankles.clone().next().unwrap()) < 0.003 && (ankle.y - 0.08).abs() < 0.01, "{ankle}");
        }
        let socket = |time| target.joint(&result, target.limbs[3][0], time).distance(target.joint(&result, target.pelvis, time));
        prop_assert!((socket(1.0) - libm::hypot(0.09, 0.04)).abs() < 1e-4);
    }
}

#[test]
fn a_jump_leaves_the_floor_and_travel_scales_with_the_legs() {
    let mut source = Generated::new(&Build::default());
    source.animate(|body, time| {
        let flight = ((time - 0.25) * 2.0).clamp(0.0, 1.0);
        (vec![(body.pelvis, DQuat::IDENTITY)], DVec3::new(0.0, 1.6 * flight * (1.0 - flight), flight))
    });
    let target = Generated::new(&Build { lengths: [0.21, 0.21, 0.5, 0.2, 0.2], boxes: true, ..Build::default() });
    for (strip_root_motion, travel) in [(false, 0.5), (true, 0.0)] {
        let (result, _) =
            retargeted(&source.asset, &target.asset, &Options { strip_root_motion, ..Options::default() }).unwrap();
        let [start, top, end] = [0.0, 0.5, 1.0].map(|time| target.joint(&result, target.limbs[2][2], time));
        assert!((top.y - start.y - 0.2).abs() < 0.01, "{start} {top}");
        assert!((end - start).abs_diff_eq(DVec3::Z * travel, 0.01), "{start} {end}");
    }
}

#[test]
fn fingers_tails_and_props_follow_whatever_the_stance() {
    let from = Build { extras: true, ..Build::default() };
    let mut source = Generated::new(&from);
    let (curl, wag) = (DQuat::from_rotation_z(-1.0), DQuat::from_rotation_y(0.7));
    let find = |body: &Generated, name: &str| body.asset.rig.find(name).unwrap();
    source.animate(|body, _| (vec![(find(body, "Left_Index2"), curl), (find(body, "tail2"), wag)], DVec3::ZERO));
    let target = Generated::new(&Build { scheme: 1, arm_angle: 0.3, roll: 2.0, ..from });
    let (result, _) = retargeted(&source.asset, &target.asset, &Options::default()).unwrap();
    for (wanted, played) in
        [(["Left_Index2", "Left_Index3"], ["l_Index2", "l_Index3"]), (["tail2", "tail3"], ["tail2", "tail3"])]
    {
        let line = |body: &Generated, asset, [a, b]: [&str; 2]| {
            body.joint(asset, find(body, b), 0.5) - body.joint(asset, find(body, a), 0.5)
        };
        assert!(
            line(&source, &source.asset, wanted).angle_between(line(&target, &result, played)) < 1e-3,
            "{played:?}"
        );
    }
}

#[test]
fn an_arm_across_the_belly_stays_out_of_the_player() {
    let mut source = Generated::new(&Build { arm_angle: 0.0, ..Build::default() });
    let across = DQuat::from_rotation_x(-0.15) * DQuat::from_rotation_z(-0.5);
    source.animate(|body, _| (vec![(body.limbs[0][0], across)], DVec3::ZERO));
    let (result, report) =
        retargeted(&source.asset, &player::asset(&player::Player::Wide.bones()), &Options::default()).unwrap();
    let arm = result.clips[0].world_pose(&result.rig, 0.5)[result.rig.find("leftArm").unwrap()];
    let hand = arm.transform_point3(DVec3::NEG_Y * 10.0 / 16.0) * 16.0;
    // Without the turn it would be 1.3 px ahead of the middle of a chest that reaches to 2.
    assert!(hand.z > 3.0 && hand.x < 3.0 && report.worst().unwrap().arms > 3.0, "{hand}");
}

#[test]
fn a_rig_of_the_same_bones_and_stance_keeps_the_curves() {
    let source = moving(&Build::default());
    let (result, report) =
        retargeted(&source.asset, &Generated::new(&Build::default()).asset, &Options::default()).unwrap();
    assert_eq!(report.method, Method::Direct);
    for (node, tracks) in &source.asset.clips[0].tracks {
        let [own, copy] = [tracks, &result.clips[0].tracks[node]].map(|tracks| tracks.rotation.clone().unwrap());
        assert!(
            own.times == copy.times && own.values.iter().zip(&copy.values).all(|(&a, &b)| angle_between(a, b) < 1e-9)
        );
    }
}

#[test]
fn names_that_were_shuffled_are_not_believed() {
    let mut body = Generated::new(&Build::default());
    let names: Vec<String> = body.asset.rig.nodes.iter().map(|node| node.name.clone()).collect();
    for (index, node) in body.asset.rig.nodes.iter_mut().enumerate() {
        node.name = names[index * index * 7 % 5 + index * 11 % (names.len() - 5)].clone();
    }
    assert_eq!(part(&body.asset, "right forearm"), Some(body.limbs[1][1]));
    assert_eq!(part(&body.asset, "left thigh"), Some(body.limbs[2][0]));
}

#[test]
fn a_rig_that_rests_on_its_back_is_stood_up() {
    let upright = moving(&Build::default());
    let mut lying = upright.asset.clone();
    // Only the rest pose lies, as where an exporter left the change of axes to the clips.
    lying.rig.nodes[0].rest.rotation =
        DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2) * lying.rig.nodes[0].rest.rotation;
    let mut all_lying = lying.clone();
    all_lying.clips[0].tracks.remove(&0);
    let target = Generated::new(&Build { scheme: 1, arm_angle: 0.7, ..Build::default() });
    let place = |source: &Asset| {
        let (result, _) = retargeted(source, &target.asset, &Options::default()).unwrap();
        target.joint(&result, target.limbs[1][2], 0.8) - target.joint(&result, target.limbs[2][2], 0.8)
    };
    assert!(place(&lying).abs_diff_eq(place(&upright.asset), 0.01));
    assert!(place(&all_lying).abs_diff_eq(place(&upright.asset), 0.01));
}

#[test]
fn a_capture_whose_rest_pose_is_no_pose_is_read_from_its_first_frame() {
    let source = moving(&Build { fingers: false, roll: 2.0, ..Build::default() });
    let mut crumpled = source.asset.clone();
    crumpled.rig.nodes.iter_mut().for_each(|node| node.rest.rotation = DQuat::IDENTITY);
    let clip = &mut crumpled.clips[0];
    // Such files open with a T-pose.
    for (node, tracks) in &mut clip.tracks {
        tracks.rotation.iter_mut().for_each(|curve| curve.values[0] = source.asset.rig.nodes[*node].rest.rotation);
    }
    let target = Generated::new(&Build { scheme: 1, arm_angle: 0.7, ..Build::default() });
    let (result, _) = retargeted(&crumpled, &target.asset, &Options::default()).unwrap();
    let forearm =
        |body: &Generated, asset| body.joint(asset, body.limbs[0][2], 0.8) - body.joint(asset, body.limbs[0][1], 0.8);
    assert!(forearm(&source, &source.asset).angle_between(forearm(&target, &result)) < 0.01);
}

/// Four legs, a neck and a tail, with `spine` bones between the pairs of legs.
fn quadruped(prefix: &str, leg: f64, spine: u8) -> Asset {
    let mut rig = Rig::default();
    let mut chain = |mut parent: Option<usize>, first: DVec3, step: DVec3, count: u8| {
        for link in 0..count {
            let rest = Transform { translation: if link == 0 { first } else { step }, ..Transform::IDENTITY };
            parent =
                Some(rig.push(
                    Node::new(format!("{prefix}{}", rig.nodes.len()), parent).with_rest(rest).with_role(Role::Bone),
                ));
        }
        parent
    };
    let hips = chain(None, DVec3::Y * 2.0 * leg, DVec3::ZERO, 1);
    let step = DVec3::Z / f64::from(spine);
    let chest = chain(hips, step, step, spine);
    for (holder, x) in [(hips, 0.15), (hips, -0.15), (chest, 0.15), (chest, -0.15)] {
        chain(holder, DVec3::X * x, DVec3::NEG_Y * leg, 3);
    }
    chain(chest, DVec3::new(0.0, 0.1, 0.1), DVec3::new(0.0, 0.2, 0.2), 3);
    chain(hips, DVec3::new(0.0, 0.1, -0.1), DVec3::new(0.0, 0.05, -0.25), 3);
    Asset::new(rig, Vec::new())
}

fn pawing() -> Asset {
    let mut asset = quadruped("dog", 0.3, 3);
    let mut clip = Clip::new("paw");
    let rotations = vec![DQuat::IDENTITY, DQuat::from_rotation_x(-1.0)];
    clip.tracks_mut(10).rotation = Some(animc_core::Curve::linear(vec![0.0, 1.0], rotations));
    let places = vec![DVec3::Y * 0.6, DVec3::new(0.0, 0.6, 1.0)];
    clip.tracks_mut(0).translation = Some(animc_core::Curve::linear(vec![0.0, 1.0], places));
    clip.span_keys();
    asset.clips.push(clip);
    asset
}

#[test]
fn other_creatures_pair_by_their_hierarchy_across_proportions() {
    assert!(humanoid_parts(&pawing(), &Scene::default()).is_empty());
    let (result, _) = retargeted(&pawing(), &quadruped("horse", 0.6, 2), &Options::default()).unwrap();
    let pose = result.clips[0].world_pose(&result.rig, 1.0);
    assert!(pose[0].translation.abs_diff_eq(DVec3::new(0.0, 1.2, 2.0), 1e-6));
    let front_left = pose[10].translation - pose[9].translation;
    assert!(front_left.abs_diff_eq(DQuat::from_rotation_x(-1.0) * DVec3::NEG_Y * 0.6, 1e-6), "{front_left}");
}

#[test]
fn a_limb_without_a_partner_is_an_error_until_it_is_left_out() {
    let source = moving(&Build::default());
    let mut one_armed =
        Generated::new(&Build { scheme: 1, arm_angle: 0.5, clavicles: false, fingers: false, ..Build::default() });
    let first = one_armed.limbs[1][0];
    for node in &mut one_armed.asset.rig.nodes[first..first + 3] {
        (node.name, node.role) = ("mark".to_owned(), Role::Locator);
    }
    let error = retargeted(&source.asset, &one_armed.asset, &Options::default()).unwrap_err();
    assert!(error.to_string().contains("RightArm (right arm)"), "{error}");
    let mut options = Options::default();
    options.map.insert("RightArm", "");
    assert_eq!(retargeted(&source.asset, &one_armed.asset, &options).unwrap().1.method, Method::Humanoid);

    assert!(retargeted(&source.asset, &pawing(), &Options::default()).is_err());
    assert!(retargeted(&pawing(), &source.asset, &Options::default()).is_err());
    let still = retargeted(&Generated::new(&Build::default()).asset, &source.asset, &Options::default());
    assert!(still.unwrap_err().to_string().contains("nothing would move"));
}
