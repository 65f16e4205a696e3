//! The checksum by which a GLB of animc's is known to be unchanged. It is part of `generator`, which editors keep or
//! replace as a whole.

use animc_files::record::fingerprint;

/// The `generator` until [`sign`] replaces its zeros.
pub(super) const UNSIGNED_GENERATOR: &str = "animc 0000000000000000";
/// How the JSON starts, after the headers of the file and of its chunk.
const START: &[u8] = br#"{"asset":{"version":"2.0","generator":"animc"#;
const HEADERS: usize = 20;
const DIGITS: std::ops::Range<usize> = HEADERS + START.len() + 1..HEADERS + START.len() + 17;

/// Writes into a GLB the checksum of all its other bytes.
pub(super) fn sign(mut glb: Vec<u8>) -> Vec<u8> {
    glb[DIGITS].fill(b'0');
    let checksum = fingerprint(&glb);
    glb[DIGITS].copy_from_slice(checksum.as_bytes());
    glb
}

/// Whether a GLB is as animc wrote it. One of version 0.1 has no checksum, and is known by its exact start.
pub fn is_own_glb(glb: &[u8]) -> bool {
    let Some(rest) = glb.get(HEADERS..).and_then(|json| json.strip_prefix(START)) else { return false };
    rest.starts_with(b"\"},") || (glb.len() >= DIGITS.end && sign(glb.to_vec()) == glb)
}
