//! Puts a file together from motion that the compactor has chosen.

use std::collections::HashMap;

use animc_core::{Result, Validated};

use crate::container::{self, META, MODEL, MOTION, REST, Tag};
use crate::meta::{self, StreamPlace};
use crate::model;

/// The coded parts of a file.
pub struct Streams<'a> {
    /// The rest pose.
    pub rest: &'a [u8],
    /// The tracks that clips share.
    pub shared: &'a [u8],
    /// One for each clip; equal ones are stored once.
    pub clips: &'a [Vec<u8>],
}

/// The bytes of a file, with `extra` sections after the built-in ones.
pub fn write(asset: &Validated, streams: &Streams, with_model: bool, extra: &[(Tag, Vec<u8>)]) -> Result<Vec<u8>> {
    let mut motion = streams.shared.to_vec();
    let mut first_with: HashMap<&[u8], usize> = HashMap::new();
    let mut places = Vec::with_capacity(streams.clips.len());
    for (clip, stream) in streams.clips.iter().enumerate() {
        let first = *first_with.entry(stream).or_insert(clip);
        if first == clip {
            motion.extend(stream);
            places.push(StreamPlace::Own(stream.len() as u32));
        } else {
            places.push(StreamPlace::SameAs(first as u32));
        }
    }
    let meta = meta::write(asset, streams.shared.len(), &places)?;
    let model = asset.model.as_ref().filter(|_| with_model).map(model::write).transpose()?;

    let mut sections = vec![(META, &meta[..]), (REST, streams.rest), (MOTION, &motion[..])];
    sections.extend(model.as_deref().map(|model| (MODEL, model)));
    sections.extend(extra.iter().map(|(tag, bytes)| (*tag, &bytes[..])));
    container::join(&sections)
}
