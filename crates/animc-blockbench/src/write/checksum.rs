//! The checksum by which a project of animc's is known to be unchanged. Blockbench drops it when it saves.

use animc_files::record::fingerprint;
use animc_files::text;

/// A key of `meta`, and its value until [`sign`] replaces it.
pub(super) const KEY: &str = "animc_checksum";
pub(super) const UNSIGNED: &str = "0000000000000000";

/// Writes into a project the checksum of all else in it. `None` if it has no place for one.
pub(super) fn sign(project: &str) -> Option<String> {
    let after_key = project.find(&format!("\"{KEY}\""))? + KEY.len() + 2;
    let start = after_key + project[after_key..].find('"')? + 1;
    let (before, after) = (&project[..start], project.get(start + UNSIGNED.len()..)?);
    let checksum = fingerprint([before, UNSIGNED, after].concat().as_bytes());
    Some([before, &checksum, after].concat())
}

/// Whether a file is a project as animc wrote it, whatever its layout and line ends have become.
pub fn is_own_project(bytes: &[u8]) -> bool {
    text::decode(bytes).is_ok_and(|project| sign(&project).is_some_and(|signed| signed == project))
}
