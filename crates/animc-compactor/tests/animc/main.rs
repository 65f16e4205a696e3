//! `.animc` files, made by the compactor and played by the player that games embed.
#![allow(clippy::unwrap_used)]

mod generated;
mod player;
mod promises;
mod tolerance;

use animc_compactor::animc::{Options, compact};
use animc_core::measure::{ErrorMetric, Playback, difference, max_distance, sample_times};
use animc_core::{Asset, Validated};
use animc_format::File;
use glam::DAffine3;

fn pack(asset: &Asset, options: &Options) -> Vec<u8> {
    compact(&asset.clone().validate().unwrap(), options).unwrap().bytes
}

fn round_trip(asset: &Asset) -> Validated {
    File::open(pack(asset, &Options::default())).unwrap().to_asset().unwrap()
}

/// Each node's worst error, as the player poses it at many instants.
fn node_errors(asset: &Asset, bytes: &[u8], options: &Options) -> Vec<f64> {
    let (asset, file) = (asset.clone().validate().unwrap(), File::open(bytes).unwrap());
    let mut errors = vec![0.0_f64; asset.rig.nodes.len()];
    for (index, clip) in asset.clips.iter().enumerate() {
        let decoded = file.decode_clip(index).unwrap();
        let (times, mut played) = (sample_times(clip), vec![DAffine3::IDENTITY; asset.rig.nodes.len()]);
        let metric = ErrorMetric::of_nodes(index, Playback::new(&asset.rig, clip), options.shell.metres(), 1.0);
        let (mut rng, jumps) = (generated::Rng(0), clip.jump_times());
        let random = (0..300).map(|_| clip.start + rng.real() * clip.duration);
        for time in times.into_iter().chain(random.filter(|time| jumps.iter().all(|jump| (jump - time).abs() > 3e-4))) {
            decoded.sample_world(time - clip.start, &mut played);
            for (node, source) in clip.world_pose(&asset.rig, time).iter().enumerate() {
                errors[node] =
                    errors[node].max(max_distance(&difference(&played[node], source), &metric.probes[node].points));
            }
        }
    }
    errors
}

fn largest(errors: &[f64]) -> f64 {
    errors.iter().copied().fold(0.0, f64::max)
}
