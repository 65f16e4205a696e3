//! Numbers and transformations as commands spell them.

use animc_display::Fields;
use glam::DVec3;

/// With at most four decimals and never an exponent, which commands do not read.
pub fn decimal(value: f64) -> String {
    animc_files::json::decimal(value, 4)
}

/// A position in the model's space, as seen from a root: left, up and forwards are X, Y and Z.
pub fn model_to_local(point: DVec3) -> String {
    point.to_array().map(|value| format!("^{}", decimal(value))).join(" ")
}

/// Which of the four fields a command holds.
pub type Chosen = [bool; 4];

pub const ALL: Chosen = [true; 4];

pub fn differing(a: &Fields, b: &Fields) -> Chosen {
    [a.translation != b.translation, a.left != b.left, a.scale != b.scale, a.right != b.right]
}

/// The entry `transformation:{..}`.
pub fn transformation(fields: &Fields, chosen: Chosen) -> String {
    let all: [(&str, &[f64]); 4] = [
        ("translation", &fields.translation.to_array()),
        ("left_rotation", &fields.left.to_array()),
        ("scale", &fields.scale.to_array()),
        ("right_rotation", &fields.right.to_array()),
    ];
    let entries = all.into_iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|((key, values), _)| {
        let floats: Vec<String> = values.iter().map(|&value| format!("{}f", value as f32 + 0.0)).collect();
        format!("{key}:[{}]", floats.join(","))
    });
    format!("transformation:{{{}}}", entries.collect::<Vec<_>>().join(","))
}

/// Reads a compound by respelling it as JSON: bare words get quotes, and numbers lose the letter of their type.
pub fn parse(text: &str) -> Option<serde_json::Value> {
    let is_bare = |character: char| character.is_ascii_alphanumeric() || "_-.+".contains(character);
    let mut json = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' => quoted_length(rest, first)?,
            _ if is_bare(first) => rest.find(|character| !is_bare(character)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        let number = token.trim_end_matches(|letter| "bslfdBSLFD".contains(letter)).parse::<f64>().ok();
        match number.filter(|number| number.is_finite() && !rest.starts_with(':')) {
            Some(number) => json.push_str(&number.to_string()),
            None if first == '\'' => json.push_str(&serde_json::to_string(&token[1..length - 1]).ok()?),
            None if is_bare(first) => json.push_str(&format!("\"{token}\"")),
            None => json.push_str(token),
        }
    }
    serde_json::from_str(&json).ok()
}

/// The bytes of the string that `text` starts with, both quotes included.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if character == quote && !is_escaped {
            return Some(at + 1);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}
