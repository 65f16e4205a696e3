//! Plays every clip of a file and prints what a game would draw: `cargo run --example poses -- FILE.animc [SAMPLES]`.
//!
//! Each line is one of these, with numbers that read back exactly. Other players are tested against them.
//!
//! ```text
//! clip INDEX DURATION
//! event TIME KIND                   between the last sample and the next
//! time TIME
//! node VISIBLE LOCAL(10) WORLD(12)  translation, rotation, scale; then the matrix by columns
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
        for time in (0..=samples).map(|sample| f64::from(sample) * step) {
            clip.sample_local(time, &mut local);
            clip.sample_world(time, &mut world);
            clip.sample_visibility(time, &mut visible);
            writeln!(out, "time {time}")?;
            for ((local, world), &visible) in local.iter().zip(&world).zip(&visible) {
                let Transform { translation, rotation, scale } = local;
                let numbers =
                    [&translation.to_array()[..], &rotation.to_array(), &scale.to_array(), &world.to_cols_array()];
                let numbers: Vec<String> = numbers.concat().iter().map(f64::to_string).collect();
                writeln!(out, "node {} {}", u8::from(visible), numbers.join(" "))?;
            }
            for event in clip.events_between(time, time + step) {
                writeln!(out, "event {} {}", event.time, event.kind.name())?;
            }
        }
    }
    Ok(out.flush()?)
}
