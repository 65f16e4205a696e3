//! Plays a built character against a twin, as a game would, and prints its states, its events and its hits.
//!
//! ```sh
//! animc build samples/opponent
//! cargo run -p animc-mixer --example spar samples/opponent/build/opponent.animc samples/opponent/timeline.txt
//! ```
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::f64::consts::PI;
use std::{env, fs};

use animc_core::glam::{DAffine3, DQuat, DVec3};
use animc_format::File;
use animc_mixer::{Body, Character, Player, Signal, Timeline};

fn main() -> Result<(), Box<dyn Error>> {
    let [file, timeline] = [1, 2].map(|place| env::args_os().nth(place).ok_or("usage: spar FILE.animc TIMELINE"));
    let character = Character::from_file(&File::open(fs::read(file?)?)?)?;
    let graph = character.graph();
    let timeline = Timeline::parse(&fs::read_to_string(timeline?)?, graph)?;

    let (mut fighter, mut fighter_body) = (Player::new(&character), Body::new(&graph.zones));
    let (mut twin, mut twin_body) = (Player::new(&character), Body::new(&graph.zones));
    let across = DAffine3::from_rotation_translation(DQuat::from_rotation_y(PI), DVec3::Z * 0.9);

    for (tick, (seconds, changes)) in timeline.ticks(20.0).enumerate() {
        changes.for_each(|(parameter, value)| fighter.set(parameter, value));
        fighter.advance(seconds, |signal| match signal {
            Signal::Entered { layer, state } => {
                let layer = &graph.layers[layer];
                println!("{tick:4}  {} enters {}", layer.name, layer.states[state].name);
            }
            Signal::Event { event, .. } => println!("{tick:4}  {} {}", event.kind.name(), event.payload),
            _ => {}
        });
        twin.advance(seconds, |_| {});

        fighter.place(&DAffine3::IDENTITY, &mut fighter_body);
        twin.place(&across, &mut twin_body);
        for hit in fighter_body.contacts(&twin_body) {
            println!(
                "{tick:4}  {} touches {} for {}",
                graph.zones[hit.striker].name, graph.zones[hit.zone].name, hit.damage
            );
        }
    }
    Ok(())
}
