//! The bytes behind a buffer's or an image's URI.

use animc_core::{Diagnostic, Result};
use animc_reader::LinkedFiles;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

fn refuse(message: String, help: &str) -> Diagnostic {
    Diagnostic::new(message).with_code("uri").with_cure(help)
}

/// The data in `uri`, or at most `limit` bytes of the file that it names.
pub(super) fn load(files: &LinkedFiles, uri: &str, limit: usize) -> Result<Vec<u8>> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return decode_data(uri);
    }
    if uri.contains("://") {
        let message = format!("{uri:?} is an address, and animc reads only files");
        return Err(refuse(message, "put the file beside this one and name it by a relative path"));
    }
    // Exporters that do not encode their names leave a bare `%` in them.
    for name in [&String::from_utf8_lossy(&percent_decode(uri)), uri] {
        if let Some(bytes) = files.read(name, limit)? {
            return Ok(bytes);
        }
    }
    Err(refuse(format!("the file {uri:?} is missing"), "put it beside this file, or export a single .glb"))
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let broken = |why: String| refuse(format!("the embedded data {why}"), "export the file again");
    let (kind, data) = uri.split_once(',').ok_or_else(|| broken("has no comma after its type".into()))?;
    if !kind.ends_with(";base64") {
        return Ok(percent_decode(data));
    }
    let tidied = |_| {
        let mut bytes = percent_decode(data);
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        BASE64.decode(bytes)
    };
    BASE64.decode(data).or_else(tidied).map_err(|error| broken(format!("is not base64: {error}")))
}

fn percent_decode(text: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(text).collect()
}
