//! Tells formats apart by their content, and names the ones that animc does not read.

use std::path::Path;

use animc_core::{Diagnostic, Result, text};

use super::{Format, has_extension};

/// How many bytes [`is_blend`] needs.
pub(super) const HEAD: u64 = 8;

/// The extensions of the files that animc reads.
pub(super) const EXTENSIONS: [&str; 8] = ["animc", "glb", "gltf", "blend", "json", "mcpack", "mcaddon", "zip"];

pub(super) fn is_blend(path: &Path, head: &[u8]) -> bool {
    // Blender compresses with zstd, and did with gzip. Only the name tells such a file from any other.
    let compressed = head.starts_with(&[0x28, 0xB5, 0x2F, 0xFD]) || head.starts_with(&[0x1F, 0x8B]);
    head.starts_with(b"BLENDER") || (compressed && has_extension(path, &["blend", "blend1", "blend2"]))
}

pub(super) fn format(path: &Path, bytes: &[u8]) -> Result<Format> {
    if is_blend(path, bytes) {
        return Ok(Format::Blend);
    }
    if bytes.starts_with(b"glTF") {
        return Ok(Format::Gltf);
    }
    if bytes.starts_with(b"PK") {
        return Ok(Format::BedrockArchive);
    }
    if has_extension(path, &["animc"]) {
        return Ok(Format::Animc);
    }
    let text = text::decode(bytes)?;
    if text.contains("\"format_version\"") {
        Ok(Format::BedrockJson)
    } else if text.contains("\"asset\"") {
        Ok(Format::Gltf)
    } else if text.contains('{') {
        Ok(Format::Dump)
    } else {
        Err(Diagnostic::new("this is no format that animc reads"))
    }
}
