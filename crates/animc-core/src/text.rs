//! Text files as people save them.

use std::borrow::Cow;

use crate::{Diagnostic, Place, Result};

/// The text of a file in UTF-8 or UTF-16, without its byte order mark.
///
/// # Errors
/// If the bytes are in neither encoding, with the code `encoding` and the place of the first that does not fit.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => decode_utf8(rest),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err(refuse("the text is UTF-32", "")),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        // Every format that we read starts with ASCII, which shows UTF-16 that has no mark.
        [1..=0x7F, 0, ..] => decode_utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => decode_utf16(bytes, u16::from_be_bytes),
        _ => decode_utf8(bytes),
    }
}

/// The line and column of a byte offset in `text`.
pub fn place(text: &str, offset: usize) -> Place {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    Place::Text { line: breaks + 1, column: before[line_start..].chars().count() + 1 }
}

fn refuse(message: &str, readable: &str) -> Diagnostic {
    let error = Diagnostic::new(message).with_code("encoding").with_cure("save the file as UTF-8");
    error.at(place(readable, readable.len()))
}

fn decode_utf8(bytes: &[u8]) -> Result<Cow<'_, str>> {
    str::from_utf8(bytes)
        .map(Cow::Borrowed)
        .map_err(|error| refuse("the text is not UTF-8", &String::from_utf8_lossy(&bytes[..error.valid_up_to()])))
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| refuse("the UTF-16 text holds half a character", &text))?);
    }
    if odd.is_empty() { Ok(Cow::Owned(text)) } else { Err(refuse("the UTF-16 text is cut short", &text)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unicode_spelling_gives_the_same_text() {
        let text = "{\"剑\": 1}";
        for mark in ["", "\u{FEFF}"] {
            let marked = format!("{mark}{text}");
            assert_eq!(decode(marked.as_bytes()).unwrap(), text);
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(decode(&marked.encode_utf16().flat_map(order).collect::<Vec<_>>()).unwrap(), text);
            }
        }
    }

    #[test]
    fn a_legacy_code_page_is_refused_where_it_shows() {
        let error = decode(b"{\r\n \"caf\xE9\"}").unwrap_err();
        assert_eq!(error.place(), Some(&Place::Text { line: 2, column: 6 }));
    }
}
