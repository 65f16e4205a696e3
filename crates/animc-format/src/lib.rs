//! Opens and plays `.animc` files. This is the crate that a game embeds.
//!
//! [`File::open`] checks a file and reads its rig. [`File::decode_clip`] unpacks one clip, once, into a
//! [`DecodedClip`], which then gives poses at any time without allocating.
//!
//! ```no_run
//! use animc_core::glam::DAffine3;
//! use animc_format::File;
//!
//! let file = File::open(std::fs::read("boxer.animc")?)?;
//! let jab = file.decode_clip(file.find_clip("jab").ok_or("no such clip")?)?;
//! let mut pose = vec![DAffine3::IDENTITY; file.rig().nodes.len()];
//!
//! for tick in 0..20 {
//!     let (now, next) = (f64::from(tick) / 20.0, f64::from(tick + 1) / 20.0);
//!     jab.sample_world(jab.wrap(now), &mut pose);
//!     for event in jab.events_between(now, next) {
//!         println!("{} at tick {tick}", event.payload);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/internals/animc-format.md` specifies the bytes.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod codec;
mod container;
mod file;
mod meta;
mod model;
mod player;
#[doc(hidden)]
pub mod wire;
mod write;

pub use container::{MAGIC, Section, Tag, VERSION};
pub use file::File;
pub use meta::ClipInfo;
pub use player::DecodedClip;

/// The error for bytes that pass their checksum and still make no sense.
fn malformed(what: impl std::fmt::Display) -> animc_core::Diagnostic {
    animc_core::Diagnostic::new(format!("the file is malformed: {what}"))
        .with_code("structure")
        .with_cure("convert it again from its source; if a newer animc wrote it, update animc")
}
