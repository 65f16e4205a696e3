//! Ten thousand seeded mutations of the samples give no panic, no hang and no runaway memory.
//!
//! `ANIMC_MUTATION_SEED` tries another ten thousand.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../../../../fuzz/harness.rs"]
mod harness;
mod mutate;
mod seeds;

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use mutate::Random;

/// Thousands of times what one input takes.
const HANG: Duration = Duration::from_secs(60);

struct Target {
    name: &'static str,
    run: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
    mutations: usize,
}

macro_rules! targets {
    ($($name:ident: $mutations:expr),*) => {
        const TARGETS: &[Target] =
            &[$(Target { name: stringify!($name), run: harness::$name, seeds: seeds::$name, mutations: $mutations }),*];

        $(#[test]
        fn $name() {
            survive(TARGETS.iter().find(|target| target.name == stringify!($name)).unwrap());
        })*
    };
}

targets!(animc: 2000, dump: 1500, gltf: 1500, bvh: 1500, fbx: 600, bedrock: 1000, bbmodel: 400, molang: 2500, project: 1500, round_trip: 200);

#[test]
fn a_scale_that_overshoots_between_the_judged_times_is_inside_the_tolerance() {
    assert!(harness::round_trip(include_bytes!("findings/overshooting_scale.bin")));
}

#[test]
fn the_pose_before_a_jump_at_a_limbs_first_key_is_inside_the_tolerance() {
    assert!(harness::round_trip(include_bytes!("findings/jump_at_the_first_key.bin")));
}

fn survive(target: &'static Target) {
    let seed = env::var("ANIMC_MUTATION_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (started, inputs) = mpsc::channel();
    let worker = thread::spawn(move || {
        let (seeds, mut random) = ((target.seeds)(), Random(seed));
        assert!(seeds.iter().all(|seed| (target.run)(seed)), "a sample is refused as it stands");
        let accepted = |index: &usize| {
            let input = random.mutated(&seeds[index % seeds.len()]);
            started.send(input.clone()).is_ok() && (target.run)(&input)
        };
        (0..target.mutations).filter(accepted).count()
    });

    let mut last = Vec::new();
    let hung = loop {
        match inputs.recv_timeout(HANG) {
            Ok(input) => last = input,
            Err(end) => break end == RecvTimeoutError::Timeout,
        }
    };
    let Some(accepted) = (!hung).then(|| worker.join().ok()).flatten() else {
        let saved = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{seed}", target.name));
        fs::write(&saved, last).unwrap();
        panic!("{} {} on the input in {}", target.name, if hung { "hangs" } else { "panics" }, saved.display());
    };
    assert!(accepted > target.mutations / 20, "only {accepted} mutations got past the parser");
    assert!(peak_kilobytes() < 1 << 20, "{} kB were in use", peak_kilobytes());
}

/// The most memory that this process has used, where the system tells.
fn peak_kilobytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.split_once("VmHWM:").map_or(0, |(_, rest)| rest.split_whitespace().next().unwrap().parse().unwrap())
}

/// `scripts/fuzz` has this test write the seeds to the folder `ANIMC_SEEDS`.
#[test]
fn seeds_are_small_enough_to_fuzz_from() {
    for target in TARGETS {
        for (number, seed) in (target.seeds)().iter().enumerate() {
            assert!(seed.len() <= 65_536, "{}: {} bytes", target.name, seed.len());
            if let Some(folder) = env::var_os("ANIMC_SEEDS").map(|root| PathBuf::from(root).join(target.name)) {
                fs::create_dir_all(&folder).unwrap();
                fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
            }
        }
    }
}
