//! Places in text.

use crate::Place;

/// The line and column of a byte offset in `text`.
pub fn place(text: &str, offset: usize) -> Place {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    Place::Text { line: breaks + 1, column: before[line_start..].chars().count() + 1 }
}
