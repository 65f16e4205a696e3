//! Opening and playing files.

use animc_compactor::animc::Options;
use animc_core::{Event, EventKind, LoopMode, Transform};
use animc_format::File;
use glam::DAffine3;

use crate::generated::{anything, swaying_chain};
use crate::pack;

#[test]
fn every_truncation_flipped_bit_and_added_byte_is_refused() {
    let bytes = pack(&swaying_chain(3), &Options::default());
    assert!(File::open(&bytes[..]).is_ok());
    assert!(File::open([&bytes[..], &[0]].concat()).is_err());
    for at in 0..bytes.len() {
        assert!(File::open(&bytes[..at]).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(File::open(flipped).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn an_unknown_section_is_skipped() {
    let asset = swaying_chain(3);
    let plain = File::open(pack(&asset, &Options::default())).unwrap();
    let file = File::open(pack(&asset, &Options { sections: vec![(*b"next", vec![7; 9])], ..Options::default() }));
    let file = file.unwrap();
    assert_eq!(file.section(*b"next"), Some(&[7; 9][..]));
    assert_eq!(file.to_asset().unwrap().clips, plain.to_asset().unwrap().clips);
}

#[test]
fn ticks_give_each_event_once_for_each_pass() {
    let mut asset = swaying_chain(1);
    let events = [(0.0, "start"), (0.5, "middle"), (1.0, "end")];
    asset.clips[0].events = events.map(|(time, name)| Event::new(time, EventKind::Marker, name)).into();
    let mut heard = |looping: LoopMode| {
        asset.clips[0].looping = looping;
        let clip = File::open(pack(&asset, &Options::default())).unwrap().decode_clip(0).unwrap();
        let ticks = (0..45).flat_map(|tick| clip.events_between(f64::from(tick) / 20.0, f64::from(tick + 1) / 20.0));
        ticks.map(|event| event.payload.clone()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(heard(LoopMode::Once), "start middle end");
    assert_eq!(heard(LoopMode::Loop), "start middle end start middle end start");
}

#[test]
fn sampling_matches_the_curves_and_allocates_nothing() {
    for seed in 0..8 {
        let file = File::open(pack(&anything(seed), &Options::default())).unwrap();
        let (clip, curves, nodes) = (file.decode_clip(1).unwrap(), file.to_asset().unwrap(), file.rig().nodes.len());
        let (mut local, mut world) = (vec![Transform::IDENTITY; nodes], vec![DAffine3::IDENTITY; nodes]);
        let mut visible = vec![true; nodes];
        for time in (0..20).map(|part| clip.info().duration * f64::from(part) / 19.0) {
            let mut lens = None;
            let counted = allocation_counter::measure(|| {
                clip.sample_local(time, &mut local);
                clip.sample_world(clip.wrap(time), &mut world);
                clip.sample_visibility(time, &mut visible);
                lens = clip.scalar(0, "lens", time);
                assert_eq!(clip.events_between(0.0, time).count(), 0);
            });
            assert_eq!(counted.count_total, 0);

            let (source, clock) = (&curves.clips[1], clip.info().start + time);
            let expected = source.world_pose(&curves.rig, clock);
            assert!(world.iter().zip(expected).all(|(world, expected)| world.abs_diff_eq(expected, 1e-9)));
            assert!(local[0].to_affine().abs_diff_eq(world[0], 1e-9));
            assert_eq!(visible[0], source.is_visible(&curves.rig, 0, clock));
            assert!((lens.unwrap_or(0.0) - source.scalar(&curves.rig, 0, "lens", clock).unwrap_or(0.0)).abs() < 1e-9);
        }
    }
}
