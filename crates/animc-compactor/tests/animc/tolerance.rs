//! The tolerance holds, whatever the rig, the curves and the options.

use std::collections::BTreeMap;

use animc_compactor::Effort;
use animc_compactor::animc::{Options, compact};
use animc_core::measure::{ErrorMetric, Playback, sample_times};
use animc_core::{Asset, Clip, Curve, Interpolation, Length, Node, Rig, Tangents};
use animc_format::File;
use glam::{DQuat, DVec3};

use crate::generated::{Rng, anything, chain, swaying, swaying_chain};
use crate::{largest, node_errors, pack};

fn error_at(times: &[f64], source: (&Rig, &Clip), played: (&Rig, &Clip)) -> f64 {
    let metric = ErrorMetric::of_nodes(0, Playback::new(source.0, source.1), 0.1, 1.0);
    let poses = |&time: &f64| [source, played].map(|(rig, clip)| clip.world_pose(rig, time));
    times.iter().map(poses).map(|[a, b]| metric.at(0.0, |node| a[node], |node| b[node]).error).fold(0.0, f64::max)
}

#[test]
fn any_rig_with_any_curves_is_inside_it() {
    let seeds = std::env::var("ANIMC_CASES").map_or(60, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let effort = [Effort::Fast, Effort::Normal, Effort::Fast, Effort::Normal, Effort::Max][seed as usize % 5];
        let tolerance = Length::from_mm([1.0, 0.1, 20.0][seed as usize % 3]);
        let options = Options { effort, tolerance, open_loop: seed % 4 == 0, ..Options::default() };
        let asset = anything(seed).validate().unwrap();
        let compacted = compact(&asset, &options).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let error = largest(&node_errors(&asset, &compacted.bytes, &options));
        assert!(error <= tolerance.metres(), "seed {seed}: {error}");
        assert!(error <= compacted.worst.error + tolerance.metres() * 0.03, "seed {seed} reports too little");

        let decoded = File::open(compacted.bytes).unwrap().to_asset().unwrap();
        for (source, played) in asset.clips.iter().zip(&decoded.clips) {
            for (time, node) in (0..200).map(|tick| (f64::from(tick) / 97.0, tick as usize % asset.rig.nodes.len())) {
                assert_eq!(source.is_visible(&asset.rig, node, time), played.is_visible(&decoded.rig, node, time));
                let lens = |clip: &Clip| clip.scalar(&asset.rig, node, "lens", time).unwrap_or(0.0);
                assert!((lens(source) - lens(played)).abs() <= 100.0 * tolerance.metres(), "seed {seed}");
            }
        }
    }
}

#[test]
fn long_clips_and_wide_turns_are_inside_it_between_their_keys() {
    // Nodes, keys, seconds from key to key, radians, and whether the curves are splines.
    let cases =
        [(20, 400, 0.033, 0.15, false), (12, 40, 0.5, 1.2, false), (30, 6, 1.0, 2.0, false), (10, 20, 0.3, 0.5, true)];
    for (seed, (nodes, keys, gap, radians, spline)) in (0..).zip(cases) {
        let (mut rng, mut clip) = (Rng(seed), Clip::new("wild"));
        for node in 0..nodes {
            let times = (0..keys).map(|key| f64::from(key) * gap).collect();
            let mut curve = Curve::linear(times, (0..keys).map(|_| rng.rotation(radians)).collect());
            if spline {
                let flat = DQuat::from_array([0.0; 4]);
                curve.interpolation = Interpolation::Cubic(vec![Tangents { arrive: flat, leave: flat }; keys as usize]);
            }
            clip.tracks_mut(node).rotation = Some(curve);
        }
        clip.span_keys();
        let asset = Asset::new(chain(nodes, 0.1), vec![clip]);
        for effort in [Effort::Fast, Effort::Normal] {
            let options = Options { effort, ..Options::default() };
            assert!(largest(&node_errors(&asset, &pack(&asset, &options), &options)) <= 1e-3, "case {seed}");
        }
    }
}

#[test]
fn more_effort_gives_fewer_bytes() {
    let asset = swaying_chain(12);
    let [fast, normal, max] = [Effort::Fast, Effort::Normal, Effort::Max]
        .map(|effort| pack(&asset, &Options { effort, ..Options::default() }));
    assert!(fast.len() > normal.len() && normal.len() > max.len(), "{} {} {}", fast.len(), normal.len(), max.len());
}

#[test]
fn chosen_nodes_have_their_own() {
    let asset = swaying_chain(6);
    let with = |nodes: &[usize], mm: f64| {
        let node_tolerances: BTreeMap<_, _> = nodes.iter().map(|&node| (node, Length::from_mm(mm))).collect();
        let options = Options { node_tolerances, ..Options::default() };
        let bytes = pack(&asset, &options);
        (node_errors(&asset, &bytes, &options), bytes.len())
    };
    let (plain, tight, loose) = (with(&[], 1.0), with(&[5], 0.05), with(&[3, 4, 5], 20.0));
    assert!(tight.0[5] <= 5e-5 && plain.0[5] > 5e-5 && largest(&tight.0) <= 1e-3);
    assert!(loose.0[5] > 1e-3 && largest(&loose.0) <= 0.02 && largest(&loose.0[..3]) <= 1e-3);
    assert!(loose.1 < plain.1 && plain.1 < tight.1);
}

#[test]
fn the_open_loop_bears_being_masked() {
    let asset = swaying_chain(10).validate().unwrap();
    let source = &asset.clips[0];
    let masked_error = |open_loop: bool| {
        let bytes = pack(&asset, &Options { open_loop, ..Options::default() });
        let mut masked = File::open(bytes).unwrap().to_asset().unwrap().clips[0].clone();
        masked.tracks.extend(source.tracks.clone().split_off(&3));
        error_at(&sample_times(source), (&asset.rig, source), (&asset.rig, &masked))
    };
    let (open, closed) = (masked_error(true), masked_error(false));
    assert!(open < 1.2e-3 && closed > 2.0 * open, "{open} {closed}");
}

#[test]
fn a_chain_of_200_bones_is_inside_it() {
    let rig = chain(200, 0.05);
    let asset = Asset::new(rig.clone(), vec![swaying(&rig, 7, 0.05)]);
    for open_loop in [false, true] {
        let options = Options { open_loop, ..Options::default() };
        assert!(largest(&node_errors(&asset, &pack(&asset, &options), &options)) <= 1e-3);
    }
}

#[test]
fn the_key_times_of_2000_objects_do_not_multiply() {
    let (mut rng, mut clip, mut rig) = (Rng(3), Clip::new("scene"), Rig::new(vec![Node::new("root", None)]));
    for _ in 0..2000 {
        let tracks = clip.tracks_mut(rig.push(Node::new("", Some(0))));
        tracks.translation = Some(Curve::linear(rng.times(6), (0..6).map(|_| rng.vector(20.0)).collect()));
        tracks.rotation = Some(Curve::linear(rng.times(5), (0..5).map(|_| rng.rotation(1.0)).collect()));
    }
    clip.span_keys();
    let asset = Asset::new(rig, vec![clip]);
    let decoded = crate::round_trip(&asset);
    let (source, played) = (&asset.clips[0], &decoded.clips[0]);
    assert!(played.key_count() <= 3 * source.key_count());
    let times: Vec<f64> = (0..60).map(|_| rng.real() * 1.4).collect();
    assert!(error_at(&times, (&asset.rig, source), (&decoded.rig, played)) <= 1e-3);
}

#[test]
fn one_that_cannot_be_met_is_refused_with_its_place() {
    let mut asset = swaying_chain(2);
    asset.rig.nodes[0].rest.rotation = DQuat::from_rotation_z(1.0);
    asset.rig.nodes[1].rest.translation = DVec3::X * 1e7;
    let error = compact(&asset.validate().unwrap(), &Options::default()).unwrap_err().to_string();
    assert!(error.contains("the tolerance of 1 mm cannot be met: node \"bone1\" is"), "{error}");
}
