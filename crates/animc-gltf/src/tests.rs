use animc_core::{
    Asset, Clip, Cube, Curve, Diagnostic, Event, EventKind, Face, Interpolation, LoopMode, Model, Node, Result, Rig,
    Role, Tangents, Texture, Transform, Validated,
};
use animc_files::Content;
use animc_reader::{LinkedFiles, ReadLog};
use animc_transform::Transforms;
use glam::{DQuat, DVec2, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{read, write};

fn to_glb(asset: &Validated) -> Vec<u8> {
    let Content::File(bytes) = write(asset).unwrap().content else { panic!("a GLB is one file") };
    bytes
}

struct Loaded {
    asset: Validated,
    warnings: Vec<Diagnostic>,
}

fn from_glb(bytes: Vec<u8>) -> Result<Loaded> {
    let mut log = ReadLog::default();
    let source = read(&bytes, &LinkedFiles::beside("test.glb".as_ref(), false), true, &mut log)?;
    let (asset, _) = Transforms::default().apply(source, &mut log.warnings)?;
    Ok(Loaded { asset, warnings: log.warnings })
}

fn round_trip(asset: &Validated) -> Validated {
    let loaded = from_glb(to_glb(asset)).unwrap();
    assert_eq!(loaded.warnings, []);
    loaded.asset
}

/// One of everything, in numbers that an `f32` holds.
fn everything() -> Validated {
    let names = ["root", "", "剑 \"x\"", "locator.1", "eye", "root"];
    let roles = [Role::Bone, Role::Control, Role::Locator, Role::Object, Role::Camera, Role::Helper];
    let nodes = (0..6).map(|index: usize| Node::new(names[index], index.checked_sub(2)).with_role(roles[index]));
    let mut rig = Rig::new(nodes.collect());
    rig.nodes[1].rest = Transform {
        translation: DVec3::X * 0.1,
        rotation: DQuat::from_rotation_y(0.3),
        scale: DVec3::new(-1.0, 0.0, 2.0),
    };
    rig.nodes[3].visible = false;
    rig.nodes[4].scalars.insert("lens".into(), 35.0);

    let mut clip = Clip::new("all");
    let slopes = vec![Tangents { arrive: DVec3::X, leave: DVec3::Y }; 2];
    let tracks = clip.tracks_mut(0);
    tracks.translation =
        Some(Curve::linear(vec![-0.5, 0.25, 0.25, 1.0], vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]));
    tracks.scale =
        Some(Curve { times: vec![0.0, 1.0], values: vec![DVec3::ONE; 2], interpolation: Interpolation::Cubic(slopes) });
    tracks.rotation = Some(Curve::step(vec![0.0, 0.5], vec![DQuat::IDENTITY, DQuat::from_array([0.5; 4])]));
    tracks.scalars.insert("weight.3".into(), Curve::step(vec![0.1, 0.2], vec![0.3, 0.4]));
    clip.tracks_mut(3).visibility = Some(Curve::step(vec![0.0, 0.75], vec![false, true]));
    clip.tracks_mut(4).scalars.insert("lens".into(), Curve::linear(vec![0.0, 1.0], vec![35.0, 80.0]));
    clip.span_keys();
    (clip.looping, clip.frame_rate) = (LoopMode::Hold, Some(29.97));
    clip.events.push(Event::new(0.1, EventKind::Sound, "punch").with_locator(Some(2)));
    let mut pause = Clip::new("");
    pause.duration = 2.0;

    let mut cube = Cube::new(2, DVec3::Y, DVec3::new(1.0, 0.5, 2.0));
    cube.faces = std::array::from_fn(|side| {
        (side > 0).then(|| Face::upright(DVec2::new(side as f64, 0.0), DVec2::new(-1.0, 2.0)))
    });
    cube.stand_in = true;
    let mut model = Model::new(vec![cube], Texture { width: 8, height: 2, rgba: (0..64).collect() });
    model.deformers.insert(1);
    let mut asset = Asset::new(rig, vec![pause, clip]);
    asset.model = Some(model);
    asset.validate().unwrap()
}

#[test]
fn everything_comes_back() {
    assert_eq!(round_trip(&everything()), everything());
}

#[test]
fn an_asset_with_no_nodes_keeps_its_clips() {
    let asset = Asset::new(Rig::default(), vec![Clip::new("nothing")]).validate().unwrap();
    assert_eq!(round_trip(&asset), asset);
}

#[test]
fn every_truncation_is_refused_and_no_changed_byte_panics() {
    let bytes = to_glb(&everything());
    assert!((0..bytes.len()).all(|length| from_glb(bytes[..length].to_vec()).is_err()));
    // A digit for a digit keeps the JSON whole, and so reaches the checks behind the parser.
    let changed = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() || !bytes[at].is_ascii_graphic()).step_by(2);
    let refused = changed.filter(|&at| {
        let mut bytes = bytes.clone();
        bytes[at] = if bytes[at] == b'9' { b'1' } else { b'9' };
        from_glb(bytes).is_err()
    });
    assert!(refused.count() > 40);
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_curve_plays_the_same_on_its_frames(
        keys in prop::collection::vec((0..3_u32, -2..3_i32), 1..12),
        first in -40..3000_i32,
        kind in 0..3,
    ) {
        let (mut frame, mut times, mut values) = (first, Vec::new(), Vec::new());
        for (gap, value) in keys {
            let doubled = times.len() > 1 && times[times.len() - 1] == times[times.len() - 2];
            frame += gap.max(doubled.into()) as i32;
            times.push(f64::from(frame) / 29.97);
            values.push(DVec3::X * f64::from(value));
        }
        let slopes = vec![Tangents { arrive: DVec3::Y, leave: DVec3::Z }; times.len()];
        let interpolation = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic(slopes)][kind as usize].clone();
        let mut clip = Clip::new("any");
        clip.tracks_mut(0).translation = Some(Curve { times, values, interpolation });
        (clip.start, clip.duration) = (f64::from(first - 1) / 29.97, f64::from(frame - first + 3) / 29.97);
        let asset = Asset::new(Rig::new(vec![Node::new("a", None)]), vec![clip]).validate().unwrap();
        let back = round_trip(&asset);
        prop_assert_eq!((back.clips[0].start, back.clips[0].duration), (asset.clips[0].start, asset.clips[0].duration));
        for half_frame in 2 * (first - 1)..=2 * (frame + 2) {
            let [ours, theirs] = [&asset, &back].map(|asset| asset.clips[0].local(&asset.rig, 0, f64::from(half_frame) / 59.94));
            prop_assert!(ours.translation.distance(theirs.translation) < 2e-3, "at half frame {}", half_frame);
        }
    }
}
