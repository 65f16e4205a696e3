//! The chunks of a GLB file. The `gltf` crate's splitter panics on a short length and refuses chunks it does not know.

use animc_core::{Diagnostic, Place, Result};

const HEADER_BYTES: usize = 12;

/// The JSON of a glTF file and the buffer that came with it.
pub(super) struct Chunks<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

pub(super) fn is_glb(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

fn damaged(offset: usize, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).with_code("structure").at(Place::Byte(offset)).with_cure("copy or export the file again")
}

fn word(bytes: &[u8], offset: usize) -> Result<usize> {
    let found = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    found.map(|&word| u32::from_le_bytes(word) as usize).ok_or_else(|| damaged(offset, "the GLB is cut short"))
}

/// Splits a GLB; any other file is all JSON.
pub(super) fn split(bytes: &[u8]) -> Result<Chunks<'_>> {
    if !is_glb(bytes) {
        return Ok(Chunks { json: bytes, binary: None });
    }
    let (version, length) = (word(bytes, 4)?, word(bytes, 8)?);
    if version != 2 {
        return Err(damaged(4, format!("this is a GLB of version {version}")).with_cure("export it as glTF 2.0"));
    }
    if length < HEADER_BYTES + 8 {
        return Err(damaged(8, format!("the GLB header gives a length of {length} bytes, too few to hold a chunk")));
    }
    let Some(bytes) = bytes.get(..length) else {
        return Err(damaged(8, format!("the GLB is cut short: it has {} of its {length} bytes", bytes.len())));
    };
    let (kind, json) = chunk(bytes, HEADER_BYTES)?;
    if kind != b"JSON" {
        return Err(damaged(HEADER_BYTES + 4, "the first chunk of the GLB is not JSON"));
    }
    let next = HEADER_BYTES + 8 + json.len();
    let second = (next + 8 <= length).then(|| chunk(bytes, next)).transpose()?;
    // Some exporters pad with zeros instead of spaces.
    let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok(Chunks { json: &json[..end], binary: second.filter(|(kind, _)| kind == b"BIN\0").map(|(_, data)| data) })
}

/// The type and the data of the chunk at `offset`.
fn chunk(bytes: &[u8], offset: usize) -> Result<(&[u8], &[u8])> {
    let length = word(bytes, offset)?;
    let data = bytes.get(offset + 8..).and_then(|rest| rest.get(..length));
    let data =
        data.ok_or_else(|| damaged(offset, format!("a chunk of {length} bytes runs past the end of the GLB")))?;
    Ok((&bytes[offset + 4..offset + 8], data))
}
