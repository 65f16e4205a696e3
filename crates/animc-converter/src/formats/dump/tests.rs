use animc_core::{Interpolation, Place, Transform, Validated};
use base64::Engine;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

/// As Blender would give them: rounded to 32 bits.
fn rows(matrices: &[DAffine3]) -> Vec<f32> {
    let row = |matrix: DAffine3, row: usize| [0, 3, 6, 9].map(|column| matrix.to_cols_array()[column + row] as f32);
    matrices.iter().flat_map(|&matrix| [0, 1, 2].map(|index| row(matrix, index))).flatten().collect()
}

/// Each node is the child of the one before, and has one world matrix a second.
fn chain(worlds: &[Vec<DAffine3>]) -> Value {
    let node = |index: usize| json!({"name": format!("n{index}"), "parent": index.checked_sub(1)});
    let track = |(index, matrices): (usize, &Vec<_>)| json!({"node": index, "world": rows(matrices)});
    let tracks: Value = worlds.iter().enumerate().map(track).collect();
    json!({
        "format": "animc-dump", "version": 1, "up": "y", "frame_rate": 1,
        "nodes": (0..worlds.len()).map(node).collect::<Value>(),
        "clips": [{"name": "take", "length": worlds[0].len() - 1, "tracks": tracks}],
    })
}

fn load(dump: &Value) -> Result<(Validated, Vec<Diagnostic>)> {
    let mut warnings = Vec::new();
    let source = read_bytes(dump.to_string().as_bytes(), true, &mut warnings)?;
    Ok((animc_transform::Transforms::default().apply(source, &mut warnings)?.0, warnings))
}

fn world(asset: &Asset, name: &str, time: f64) -> DAffine3 {
    asset.clips[0].world_pose(&asset.rig, time)[asset.rig.find(name).unwrap()]
}

fn names(asset: &Asset) -> Vec<&str> {
    asset.rig.nodes.iter().map(|node| &*node.name).collect()
}

fn along_x(offsets: &[f64]) -> Vec<DAffine3> {
    offsets.iter().map(|&x| DAffine3::from_translation(DVec3::X * x)).collect()
}

fn transforms() -> impl Strategy<Value = DAffine3> {
    let vector = || prop::array::uniform3(-2.0..2.0).prop_map(DVec3::from_array);
    let scale = prop::array::uniform3(prop::sample::select(&[1.0, 1.0, 1.0, 0.5, 2.0, -1.0, 0.0]));
    (vector(), vector(), scale).prop_map(|(translation, turn, scale)| {
        Transform { translation, rotation: DQuat::from_scaled_axis(turn), scale: scale.into() }.to_affine()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    /// Nodes that ignore their parents need every device: shear, mirrors, and leaving a flat parent.
    #[test]
    fn any_world_matrices_come_back(
        mut worlds in prop::collection::vec(prop::collection::vec(transforms(), 4), 4),
        inherits in prop::array::uniform4(any::<bool>()),
    ) {
        for node in (1..4).filter(|&node| inherits[node]) {
            worlds[node] = worlds[node - 1].iter().zip(&worlds[node]).map(|(&parent, &local)| parent * local).collect();
        }
        let (asset, _) = load(&chain(&worlds)).unwrap();
        for (node, matrices) in worlds.iter().enumerate() {
            for (frame, &matrix) in matrices.iter().enumerate() {
                let played = world(&asset, &format!("n{node}"), frame as f64);
                prop_assert!(played.abs_diff_eq(matrix, 2e-4), "node {node}, frame {frame}: {played} {matrix}");
            }
        }
    }
}

#[test]
fn rounding_far_from_the_origin_gives_no_track() {
    let turning = |frame| DAffine3::from_rotation_translation(DQuat::from_rotation_z(frame), DVec3::splat(500.0));
    let parent: Vec<DAffine3> = (0..20).map(f64::from).map(turning).collect();
    let fixed = DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.7), DVec3::Y);
    let (asset, _) = load(&chain(&[parent.clone(), parent.iter().map(|&above| above * fixed).collect()])).unwrap();
    let tracks = &asset.clips[0].tracks;
    assert!(tracks.len() == 1 && tracks[&0].translation.is_none() && tracks[&0].scale.is_none());
    assert_eq!(asset.rig.nodes[1].rest.scale, DVec3::ONE);
}

#[test]
fn a_child_keeps_its_place_under_a_parent_that_starts_at_scale_zero() {
    let parent = [0.0, 0.0, 1.0, 0.0].map(|scale| DAffine3::from_scale(DVec3::splat(scale)));
    let child = parent.map(|above| above * DAffine3::from_translation(DVec3::Y));
    let (asset, warnings) = load(&chain(&[parent.into(), child.into()])).unwrap();
    assert_eq!((asset.rig.nodes[1].rest.translation, warnings), (DVec3::Y, Vec::new()));
    assert_eq!(world(&asset, "n1", 1.5).translation, DVec3::Y / 2.0);
}

#[test]
fn a_child_that_does_not_shrink_with_its_parent_leaves_it() {
    let vanishing = [1.0, 0.0].map(|scale| DAffine3::from_scale(DVec3::splat(scale)));
    let (asset, warnings) = load(&chain(&[along_x(&[0.0, 0.0]), vanishing.into(), along_x(&[1.0, 2.0])])).unwrap();
    assert_eq!(asset.rig.nodes[2].parent, Some(0));
    assert!(warnings[0].message().starts_with("\"n2\" is taken out from under \"n1\""));
}

#[test]
fn growing_shear_is_smooth_between_frames() {
    let sheared = |amount: f64| DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::new(amount, 1.0, 0.0), DVec3::Z));
    let (asset, _) = load(&chain(&[(-5..=5).map(|step| sheared(f64::from(step) / 20.0)).collect()])).unwrap();
    assert_eq!(names(&asset), ["n0.shear", "n0"]);
    for time in (0..10).map(|frame| f64::from(frame) + 0.5) {
        assert!(world(&asset, "n0", time).abs_diff_eq(sheared((time - 5.0) / 20.0), 1e-3), "{time}");
    }
}

#[test]
fn z_up_turns_the_axes_of_objects_but_not_of_bones() {
    let mut dump = chain(&vec![vec![DAffine3::from_translation(DVec3::new(1.0, 2.0, 3.0))]; 2]);
    (dump["up"], dump["nodes"][1]["role"]) = ("z".into(), "bone".into());
    let (asset, _) = load(&dump).unwrap();
    assert_eq!(world(&asset, "n0", 0.0), DAffine3::from_translation(DVec3::new(1.0, 3.0, -2.0)));
    assert!(world(&asset, "n1", 0.0).matrix3.y_axis.abs_diff_eq(DVec3::NEG_Z, 1e-12));
}

#[test]
fn a_frame_listed_twice_is_a_step_and_base64_is_the_same() {
    let mut dump = chain(&[along_x(&[0.0, 1.0, 2.0]), along_x(&[0.0, 1.0, 1.0, 7.0])]);
    dump["clips"][0]["tracks"][1] =
        json!({"node": 1, "frames": [0, 1, 1, 2], "world": rows(&along_x(&[0.0, 1.0, 6.0, 7.0]))});
    let (asset, _) = load(&dump).unwrap();
    let curve = asset.clips[0].tracks[&1].translation.as_ref().unwrap();
    assert_eq!((&curve.interpolation, &curve.times[..]), (&Interpolation::Step, &[0.0, 1.0, 2.0][..]));
    assert_eq!([0.9, 1.0].map(|time| world(&asset, "n1", time).translation.x), [0.9, 6.0]);

    let bytes: Vec<u8> = rows(&along_x(&[0.0, 1.0, 2.0])).into_iter().flat_map(f32::to_le_bytes).collect();
    dump["clips"][0]["tracks"][0]["world"] = base64::engine::general_purpose::STANDARD.encode(bytes).into();
    assert_eq!(load(&dump).unwrap().0, asset);
}

#[test]
fn a_node_without_a_track_rides_on_its_parent_in_any_order() {
    let mut dump = chain(&[along_x(&[3.0, 9.0]), along_x(&[0.0, 5.0])]);
    dump["nodes"] = json!([
        {"name": "hand", "parent": 2}, {"name": "body"}, {"name": "arm", "parent": 1, "rest": rows(&along_x(&[1.0]))},
    ]);
    let (asset, _) = load(&dump).unwrap();
    assert_eq!(names(&asset), ["body", "arm", "hand"]);
    assert_eq!(["arm", "hand"].map(|name| world(&asset, name, 1.0).translation.x), [6.0, 9.0]);
}

#[test]
fn faults_have_a_place_a_code_and_help() {
    let track = |frames: Value| json!({"node": 1, "frames": frames, "world": rows(&along_x(&[0.0, 1.0]))});
    let mesh = json!([{"node": 0, "positions": [0, 0, 0], "parts": [{"triangles": [0, 0, 1]}]}]);
    for (edit, value, code, place, message) in [
        ("/version", json!(2), "version", "", "has version 2"),
        ("/frame_rate", json!(0), "not-finite", "", "frame rate is 0"),
        ("/nodes/0/parent", json!(1), "hierarchy", "", "form a loop"),
        ("/nodes/1/parent", json!(7), "hierarchy", "", "no node 7"),
        ("/nodes/1", json!({"name": "", "role": "Bone"}), "structure", "/role", "\"Bone\" is unknown"),
        ("/clips/0/length", json!(1e300), "limit", "", "not between 0"),
        ("/clips/0/tracks/1/node", json!(0), "structure", "", "same node"),
        ("/clips/0/tracks/1/world", json!(vec![0; 32]), "structure", "", "node \"n1\": 32 numbers"),
        ("/clips/0/tracks/1/world", json!(vec![0; 48]), "structure", "", "4 samples"),
        ("/clips/0/tracks/1/world", json!("/".repeat(64)), "not-finite", "", "NaN"),
        ("/clips/0/tracks/1/world", json!("not base64"), "structure", "", "base64"),
        ("/clips/0/tracks/1", track(json!([1, 0])), "key-order", "/world", "is not after 1"),
        ("/clips/0/tracks/1", track(json!([1, 2])), "key-order", "/world", "the clip's length"),
        ("/clips/0/tracks/1", track(json!([0, 0.5])), "key-order", "/world", "\"n0\" has no sample at frame 0.5"),
        ("/meshes", mesh, "hierarchy", "/0/parts/0/triangles", "no vertex 1"),
    ] {
        let mut dump = chain(&[along_x(&[0.0, 1.0]), along_x(&[0.0, 1.0])]);
        dump["meshes"] = json!([]);
        *dump.pointer_mut(edit).unwrap() = value;
        let error = load(&dump).unwrap_err();
        assert!(error.message().contains(message) && error.cure().is_some(), "{error}");
        assert_eq!((error.code(), error.place()), (Some(code), Some(&Place::Pointer(format!("{edit}{place}")))));
    }
}

#[test]
fn a_syntax_error_is_placed_by_characters_and_a_mistyped_key_is_named() {
    let error = read_bytes("{\n\"generator\": \"剑剑\", }".as_bytes(), false, &mut Vec::new()).unwrap_err();
    assert_eq!((error.code(), error.place()), (Some("json"), Some(&Place::Text { line: 2, column: 20 })));

    let mut dump = chain(&[along_x(&[0.0])]);
    dump["clips"][0]["loops"] = "loop".into();
    assert_eq!(load(&dump).unwrap().1[0].place(), Some(&Place::Pointer("/clips/0/loops".into())));
}

#[test]
fn what_scripts_write_by_habit_is_read_or_named() {
    let dump = chain(&[along_x(&[0.0, 1.0]), along_x(&[0.0, 2.0])]);
    let read = |from, to| read_bytes(dump.to_string().replace(from, to).as_bytes(), false, &mut Vec::new());
    let plain = read("", "").unwrap();
    for (from, to) in [("version\":1", "version\":1.0"), ("parent\":0", "parent\":0.0"), ("node\":1", "node\":1e0")] {
        assert_eq!(read(from, to).unwrap().asset, plain.asset);
    }
    for (from, to, cause) in [
        ("2.0", "NaN", "no NaN"),
        ("\"up\"", "/* axis */ \"up\"", "no comments"),
        ("2.0", "\"2\"", "expected a number"),
        ("parent\":0", "parent\":0.5", "expected a whole number"),
    ] {
        assert!(read(from, to).unwrap_err().message().contains(cause), "{to}");
    }
}
