//! Text files as people save them.

use std::borrow::Cow;

pub use animc_core::text::place;
use animc_core::{Diagnostic, Result};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// The text of a file in UTF-8 or UTF-16, without its byte order mark.
///
/// # Errors
/// If the bytes are in neither encoding, with the code `encoding` and the place of the first that does not fit.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let refuse = |message: String, readable: &str| {
        let error = Diagnostic::new(message).with_code("encoding").with_cure("save the file as UTF-8");
        Err(error.at(place(readable, readable.len())))
    };
    // For a file with no mark. Every format that we read starts with ASCII.
    let unmarked = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return refuse("the text is UTF-32".to_owned(), ""),
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ => UTF_8,
    };
    match unmarked.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let readable = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            refuse(format!("the text is not {}", encoding.name()), readable)
        }
    }
}

#[cfg(test)]
mod tests {
    use animc_core::Place;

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
