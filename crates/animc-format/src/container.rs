//! The outer layer: magic bytes, a version and checksummed sections.

use std::ops::Range;

use animc_core::{Diagnostic, Place, Result};

/// The first bytes of every file. The high bit and the line end show a transfer in text mode.
pub const MAGIC: [u8; 8] = *b"\x89ANIMC\r\n";

/// The version of the format that this crate writes, and the newest that it reads.
pub const VERSION: u8 = 1;

/// The name of a section.
pub type Tag = [u8; 4];

/// One section of an open file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its name.
    pub tag: Tag,
    /// Its content, without the tag, the length and the checksum.
    pub bytes: &'a [u8],
}

pub(crate) const META: Tag = *b"META";
pub(crate) const REST: Tag = *b"REST";
pub(crate) const MOTION: Tag = *b"MOTN";
pub(crate) const MODEL: Tag = *b"MODL";

impl Section<'_> {
    /// Whether this crate reads the section itself. Any other belongs to another crate or to a newer writer.
    pub fn is_built_in(&self) -> bool {
        [META, REST, MOTION, MODEL].contains(&self.tag)
    }
}

pub(crate) fn join(sections: &[(Tag, &[u8])]) -> Result<Vec<u8>> {
    let too_large = |_| Diagnostic::new("the sections do not fit in a file").with_cure("split the asset");
    let mut file = MAGIC.to_vec();
    file.extend([VERSION, u8::try_from(sections.len()).map_err(too_large)?]);
    for (tag, bytes) in sections {
        let start = file.len();
        file.extend(tag);
        file.extend(u32::try_from(bytes.len()).map_err(too_large)?.to_le_bytes());
        file.extend(*bytes);
        file.extend(crc32fast::hash(&file[start..]).to_le_bytes());
    }
    Ok(file)
}

/// The tag and the content of each section, with every checksum checked.
pub(crate) fn split(file: &[u8]) -> Result<Vec<(Tag, Range<usize>)>> {
    let damaged = |code, message: String, offset| {
        let help = "copy it again as a binary file, or convert it again from its source";
        Diagnostic::new(message).with_code(code).at(Place::Byte(offset)).with_cure(help)
    };
    let cut_short = || damaged("structure", "the file is cut short".into(), file.len());
    let word = |at: usize| file.get(at..).and_then(|rest| rest.first_chunk::<4>().copied()).ok_or_else(cut_short);

    if !file.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
        return Err(damaged("structure", "the file does not start as an .animc file does".into(), 0));
    }
    let &[version, count] = file.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
    if version != VERSION {
        let message = format!("the file has format version {version}, and this animc reads version {VERSION}");
        return Err(damaged("structure", message, MAGIC.len()).with_cure("update animc"));
    }

    let mut sections: Vec<(Tag, Range<usize>)> = Vec::new();
    let mut start = MAGIC.len() + 2;
    for _ in 0..count {
        let tag = word(start)?;
        let content = start + 8..(start + 8).saturating_add(u32::from_le_bytes(word(start + 4)?) as usize);
        if u32::from_le_bytes(word(content.end)?) != crc32fast::hash(&file[start..content.end]) {
            return Err(damaged("checksum", format!("section {} fails its checksum", tag.escape_ascii()), start));
        }
        if sections.iter().any(|(other, _)| *other == tag) {
            return Err(damaged("structure", format!("section {} comes twice", tag.escape_ascii()), start));
        }
        start = content.end + 4;
        sections.push((tag, content));
    }
    if start < file.len() {
        return Err(damaged("structure", "bytes follow the last section".into(), start));
    }
    Ok(sections)
}
