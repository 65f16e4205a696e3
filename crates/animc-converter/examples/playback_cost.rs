//! Times the player against a plain one, for the benchmark: `playback_cost SOURCE.glb FILE.animc`.
//!
//! It prints the seconds that opening the file and decoding every clip takes, and then the nanoseconds a node of a local
//! pose, of a world pose, and of a local pose by search and slerp over the source's keys.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use animc_converter::{Input, ReadOptions};
use animc_core::{Clip, Curve, Interpolation, Transform};
use animc_format::File;
use glam::{DAffine3, DQuat, DVec3};

/// How many times of each clip are sampled, in no order.
const SAMPLES: u32 = 200;

fn quickest(mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..15).map(time).fold(f64::MAX, f64::min)
}

fn search<T: Copy>(curve: &Curve<T>, time: f64, mix: impl Fn(T, T, f64) -> T) -> T {
    let next = curve.times.partition_point(|&key| key <= time);
    let key = next.saturating_sub(1);
    if next == 0 || next == curve.times.len() || matches!(curve.interpolation, Interpolation::Step) {
        return curve.values[key];
    }
    mix(curve.values[key], curve.values[next], (time - curve.times[key]) / (curve.times[next] - curve.times[key]))
}

fn plain_pose(clip: &Clip, rest: &[Transform], time: f64, pose: &mut [Transform]) {
    pose.copy_from_slice(rest);
    for (&node, tracks) in &clip.tracks {
        let local = &mut pose[node];
        local.translation =
            tracks.translation.as_ref().map_or(local.translation, |keys| search(keys, time, DVec3::lerp));
        local.rotation = tracks.rotation.as_ref().map_or(local.rotation, |keys| search(keys, time, DQuat::slerp));
        local.scale = tracks.scale.as_ref().map_or(local.scale, |keys| search(keys, time, DVec3::lerp));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, source, packed] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: playback_cost SOURCE.glb FILE.animc".into());
    };
    let source = animc_converter::read(&Input::open(Path::new(source))?, &ReadOptions::default())?.source.asset;
    let bytes = std::fs::read(packed)?;
    let decode = || {
        let file = File::open(&bytes[..])?;
        (0..file.clips().len()).map(|clip| file.decode_clip(clip)).collect::<Result<Vec<_>, _>>()
    };
    let clips = decode()?;
    let decoding = quickest(|| drop(black_box(decode())));

    let rest: Vec<Transform> = source.rig.nodes.iter().map(|node| node.rest).collect();
    let (mut local, mut world) = (rest.clone(), vec![DAffine3::IDENTITY; rest.len()]);
    let per_node = |sample: &mut dyn FnMut(usize, f64)| {
        let seconds = quickest(|| {
            for (index, clip) in source.clips.iter().enumerate() {
                (0..SAMPLES).for_each(|nth| sample(index, (f64::from(nth) * 0.618_034).fract() * clip.duration));
            }
        });
        seconds * 1e9 / f64::from(SAMPLES) / (clips.len() * rest.len()) as f64
    };
    let ours = per_node(&mut |clip, time| clips[clip].sample_local(time, black_box(&mut local)));
    let in_world = per_node(&mut |clip, time| clips[clip].sample_world(time, black_box(&mut world)));
    let plain = per_node(&mut |clip, time| {
        let clip = &source.clips[clip];
        plain_pose(clip, &rest, clip.start + time, black_box(&mut local));
    });
    println!("{decoding} {ours} {in_world} {plain}");
    Ok(())
}
