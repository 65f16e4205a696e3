//! Records as bytes, for the sections that hold no motion: bincode's standard encoding, with a size limit.

use animc_core::{Diagnostic, Result};
use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::malformed;

/// The most bytes that one record may take.
pub const MAX_RECORD_BYTES: usize = 32 << 20;

fn config() -> impl Config {
    // Without a limit, a false length makes bincode abort the process.
    standard().with_limit::<MAX_RECORD_BYTES>()
}

/// The bytes of a record.
///
/// # Errors
/// If they are more than [`MAX_RECORD_BYTES`].
pub fn encode(record: &impl Serialize) -> Result<Vec<u8>> {
    let refuse = |why: String| Diagnostic::new(why).with_code("limit").with_cure("split the asset into several files");
    let bytes = bincode::serde::encode_to_vec(record, config()).map_err(|error| refuse(error.to_string()))?;
    if bytes.len() > MAX_RECORD_BYTES {
        return Err(refuse(format!("a record of {} bytes is over the limit of {MAX_RECORD_BYTES}", bytes.len())));
    }
    Ok(bytes)
}

/// The record that fills `bytes`.
///
/// # Errors
/// If they hold anything else, or anything more.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((record, used)) if used == bytes.len() => Ok(record),
        Ok(_) => Err(malformed("bytes follow a record")),
        Err(error) => Err(malformed(format_args!("a record cannot be read ({error})"))),
    }
}

pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 9)
}

pub(crate) fn inflate(bytes: &[u8], limit: usize) -> Result<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, limit)
        .map_err(|error| malformed(format_args!("a section cannot be inflated ({error})")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_false_length_and_trailing_bytes_are_errors() {
        assert!(decode::<String>(&[253, 255, 255, 255, 255, 255, 255, 255, 127]).is_err());
        assert!(decode::<Vec<u64>>(&[252, 255, 255, 255, 127]).is_err());
        assert!(decode::<u8>(&[1, 2]).is_err());
        assert_eq!(decode::<(u32, String)>(&encode(&(300_u32, "剑")).unwrap()).unwrap(), (300, "剑".into()));
    }
}
