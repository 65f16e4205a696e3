//! Times one tick of a crowd, for the benchmark: a built character with its first tree alone, and with all its layers.
//!
//! Usage: `layer_cost FILE.animc TIMELINE`. Prints a label and the nanoseconds for one character, a line each.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use animc_core::glam::{DAffine3, DVec3};
use animc_format::{DecodedClip, File};
use animc_mixer::{Body, Character, Graph, Player, Timeline, Tree};

const CROWD: usize = 100;
const ROUNDS: usize = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let [file, timeline] = [1, 2].map(|place| env::args_os().nth(place).ok_or("usage: layer_cost FILE.animc TIMELINE"));
    let file = File::open(fs::read(file?)?)?;
    let layered = Character::from_file(&file)?;
    let timeline = Timeline::parse(&fs::read_to_string(timeline?)?, layered.graph())?;
    let variant = |graph: Graph| {
        let clips = (0..file.clips().len()).map(|clip| file.decode_clip(clip)).collect::<Result<_, _>>()?;
        Character::new(file.rig().clone(), clips, graph)
    };

    // The worst case: each layer stays in its first state that plays something.
    let mut busy = Graph::new(layered.graph().parameters.clone(), layered.graph().layers.clone());
    for layer in &mut busy.layers {
        layer.states.retain(|state| state.tree != Tree::Below);
        layer.transitions.clear();
    }
    let first_state =
        busy.layers.first().and_then(|layer| layer.states.first()).ok_or("the character plays nothing")?;
    let one_tree = Graph::of_tree(busy.parameters.clone(), first_state.tree.clone());
    for (label, character, contacts) in [
        ("tree", variant(one_tree)?, false),
        ("layers", layered.clone(), false),
        ("busy", variant(busy)?, false),
        ("contacts", layered.clone(), true),
    ] {
        let fastest = (0..ROUNDS).map(|_| nanoseconds(&character, &timeline, contacts)).fold(f64::MAX, f64::min);
        println!("{label} {fastest:.0}");
    }
    Ok(())
}

fn nanoseconds(character: &Character<DecodedClip>, timeline: &Timeline, contacts: bool) -> f64 {
    let mut crowd = vec![(Player::new(character), Body::default()); CROWD];
    let mut opponent = Body::default();
    Player::new(character).place(&DAffine3::from_translation(DVec3::Z * 0.9), &mut opponent);
    let (start, mut ticks) = (Instant::now(), 0);
    for (seconds, changes) in timeline.ticks(20.0) {
        let changes: Vec<_> = changes.collect();
        for (player, body) in &mut crowd {
            changes.iter().for_each(|&(parameter, value)| player.set(parameter, value));
            player.advance(seconds, |signal| _ = black_box(signal));
            if contacts {
                player.place(&DAffine3::IDENTITY, body);
                black_box(body.contacts(&opponent).count());
            } else {
                black_box(player.world_pose());
            }
        }
        ticks += CROWD;
    }
    start.elapsed().as_nanos() as f64 / ticks as f64
}
