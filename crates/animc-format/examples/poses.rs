//! Plays every clip of a file and prints what a game would draw: `cargo run --example poses -- FILE.animc [SAMPLES]`.
//!
//! The samples divide each clip evenly, and two more lie past its end. Each line is one of these, with numbers that
//! read back exactly. Other players are tested against them.
//!
//! ```text
//! clip INDEX DURATION
//! time TIME                         of play, from the clip's start
//! node VISIBLE LOCAL(10) WORLD(12)  translation, rotation, scale; then the matrix by columns
//! scalar NAME VALUE                 of that node
//! event TIME KIND                   from this sample up to the next
//! ```

use std::error::Error;
use std::io::{BufWriter, Write, stdout};

use animc_core::Transform;
use animc_core::glam::DAffine3;
use animc_format::File;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let file = File::open(std::fs::read(arguments.next().ok_or("usage: poses FILE.animc [SAMPLES]")?)?)?;
    let samples: u32 = arguments.next().map_or(Ok(7), |count| count.parse())?;
    let mut out = BufWriter::new(stdout().lock());

    // The buffers are made once; sampling allocates nothing.
    let nodes = file.rig().nodes.len();
    let (mut local, mut world) = (vec![Transform::IDENTITY; nodes], vec![DAffine3::IDENTITY; nodes]);
    let mut visible = vec![true; nodes];

    for index in 0..file.clips().len() {
        let clip = file.decode_clip(index)?;
        let step = clip.info().duration / f64::from(samples.max(1));
        writeln!(out, "clip {index} {}", clip.info().duration)?;
        for sample in 0..=samples.saturating_add(2) {
            let played = f64::from(sample) * step;
            let time = clip.wrap(played);
            clip.sample_local(time, &mut local);
            clip.sample_world(time, &mut world);
            clip.sample_visibility(time, &mut visible);
            writeln!(out, "time {played}")?;
            for (node, rest) in file.rig().nodes.iter().enumerate() {
                let (Transform { translation, rotation, scale }, world) = (local[node], world[node]);
                let numbers =
                    [&translation.to_array()[..], &rotation.to_array(), &scale.to_array(), &world.to_cols_array()];
                let numbers: Vec<String> = numbers.concat().iter().map(f64::to_string).collect();
                writeln!(out, "node {} {}", u8::from(visible[node]), numbers.join(" "))?;
                for name in rest.scalars.keys() {
                    writeln!(out, "scalar {name} {}", clip.scalar(node, name, time).unwrap_or(0.0))?;
                }
            }
            for event in clip.events_between(played, played + step) {
                writeln!(out, "event {} {}", event.time - clip.info().start, event.kind.name())?;
            }
        }
    }
    Ok(out.flush()?)
}
