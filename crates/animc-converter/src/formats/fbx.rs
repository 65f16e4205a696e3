//! FBX, which `animc-fbx` reads.

use animc_core::Result;
use animc_files::text;
use animc_reader::{LinkedFiles, ReadLog, Source};

use crate::input::Sniffer;
use crate::{Input, ReadOptions};

const BINARY: &[u8] = b"Kaydara FBX Binary";

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[BINARY, b"; FBX"],
    owns_key: |_, _| false,
    resembles: |_, text, _| text.lines().take(64).any(|line| line.trim_start().starts_with("FBXHeaderExtension:")),
};

pub(super) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    // ufbx takes neither UTF-16 nor a byte order mark, but does take names in a legacy code page.
    let text = (!input.bytes.starts_with(BINARY)).then(|| text::decode(&input.bytes).ok()).flatten();
    // Only a line feed ends one of its comments.
    let text = text.map(|text| if text.contains('\n') { text } else { text.replace('\r', "\n").into() });
    let bytes = text.as_ref().map_or(&input.bytes[..], |text| text.as_bytes());
    let files = LinkedFiles::beside(&input.path, options.allow_outside);
    animc_fbx::read(bytes, &input.file_stem(), &files, options.model, log)
}
