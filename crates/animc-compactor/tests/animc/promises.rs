//! What a file keeps exactly, and what it stores once.

use animc_compactor::Effort;
use animc_compactor::animc::Options;
use animc_core::{Asset, Curve, Interpolation, Node, Transform};
use animc_format::File;
use glam::{DQuat, DVec3};

use crate::generated::{Rng, anything, chain, frames, swaying, swaying_chain};
use crate::{pack, round_trip};

#[test]
fn a_loop_ends_on_the_very_pose_that_it_starts_with() {
    let decoded = round_trip(&swaying_chain(8));
    let clip = &decoded.clips[0];
    assert_eq!(clip.world_pose(&decoded.rig, 0.0), clip.world_pose(&decoded.rig, 1.0));
    assert_ne!(clip.world_pose(&decoded.rig, 0.0), clip.world_pose(&decoded.rig, 0.5));
}

#[test]
fn steps_and_jumps_stay_sharp_beside_smooth_motion() {
    let mut asset = swaying_chain(4);
    let places = vec![DVec3::ZERO, DVec3::X * 0.3, DVec3::Z * 0.1, DVec3::Y];
    asset.clips[0].tracks_mut(1).translation = Some(Curve::step(vec![0.0, 0.21, 0.55, 0.9], places.clone()));
    asset.clips[0].tracks_mut(2).translation = Some(Curve::linear(vec![0.0, 0.41, 0.41, 1.0], places));
    let decoded = round_trip(&asset);
    let [stepped, jumping] = [1, 2].map(|node| decoded.clips[0].tracks[&node].translation.clone().unwrap());
    assert_eq!((&stepped.times[..], &stepped.interpolation), (&[0.0, 0.21, 0.55, 0.9][..], &Interpolation::Step));
    assert_eq!(jumping.jump_times().collect::<Vec<_>>(), [0.41]);
}

#[test]
fn a_node_at_rest_stays_exactly_at_rest_under_moving_parents() {
    let mut asset = swaying_chain(5);
    let tracks = asset.clips[0].tracks_mut(3);
    tracks.rotation = Some(Curve::linear(frames(31), vec![DQuat::IDENTITY; 31]));
    tracks.scale = Some(Curve::constant(0.0, DVec3::ONE));
    let rest = Transform { translation: DVec3::new(0.25, -1.5, 0.0), ..Transform::IDENTITY };
    asset.rig.push(Node::new("still", Some(4)).with_rest(rest));
    let decoded = round_trip(&asset);
    assert_eq!(decoded.clips[0].tracks.keys().copied().collect::<Vec<_>>(), [0, 1, 2, 4]);
    assert_eq!(decoded.rig.nodes[5].rest, rest);
}

#[test]
fn equal_clips_and_equal_tracks_are_stored_once() {
    let rig = chain(8, 0.2);
    let motion_bytes = |clips: Vec<_>| {
        let file = File::open(pack(&Asset::new(rig.clone(), clips), &Options::default())).unwrap();
        file.shared_motion_bytes() + file.clips().iter().map(|clip| clip.motion_bytes).sum::<usize>()
    };
    let first = swaying(&rig, 1, 0.4);
    assert_eq!(motion_bytes(vec![first.clone(); 3]), motion_bytes(vec![first.clone()]));

    let variant = |seed: u64| {
        let mut clip = swaying(&rig, seed, 0.4);
        clip.tracks.extend(first.tracks.clone().split_off(&1));
        clip
    };
    let unrelated = motion_bytes((1..7).map(|seed| swaying(&rig, seed, 0.4)).collect());
    assert!(motion_bytes((1..7).map(variant).collect()) < unrelated / 2);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let mut asset = anything(5);
    asset.clips.extend((0..6).map(|seed| swaying(&asset.rig, seed, Rng(seed).real())));
    for effort in [Effort::Normal, Effort::Max] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| pack(&asset, &Options { effort, ..Options::default() }))
        });
        assert_eq!(one, three);
    }
}
