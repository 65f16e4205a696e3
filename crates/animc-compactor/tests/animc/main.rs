//! `.animc` files, made by the compactor and played by the player that games embed.
#![allow(clippy::unwrap_used)]

mod made_up;
mod player;
mod promises;
mod tolerance;

use animc_compactor::animc::{Options, compact};
use animc_core::measure::Judge;
use animc_core::{Asset, Validated};
use animc_format::File;
use glam::DAffine3;

fn pack(asset: &Asset, options: &Options) -> Vec<u8> {
    compact(&asset.clone().validate().unwrap(), options).unwrap().bytes
}

fn round_trip(asset: &Asset) -> Validated {
    File::open(pack(asset, &Options::default())).unwrap().to_asset().unwrap()
}

/// Each node's worst error, by the plain measure that shares no code with the compactor's own.
fn node_errors(asset: &Asset, bytes: &[u8], options: &Options) -> Vec<f64> {
    let (asset, file) = (asset.clone().validate().unwrap(), File::open(bytes).unwrap());
    let mut errors = vec![0.0_f64; asset.rig.nodes.len()];
    for (index, clip) in asset.clips.iter().enumerate() {
        let decoded = file.decode_clip(index).unwrap();
        let play = |time: f64| {
            let mut pose = vec![DAffine3::IDENTITY; asset.rig.nodes.len()];
            decoded.sample_world(time - clip.start, &mut pose);
            pose
        };
        let judge = Judge::new(&asset.rig, clip, options.shell.metres());
        judge.for_each(play, |_, node, error| errors[node] = errors[node].max(error));
    }
    errors
}

fn largest(errors: &[f64]) -> f64 {
    errors.iter().copied().fold(0.0, f64::max)
}
