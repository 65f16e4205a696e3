//! The record of what animc wrote into a folder, by which a later run tells its own work from the user's.
//!
//! It holds no absolute path and no date, so it stays true when the folder is moved, copied or checked out.

use std::collections::BTreeMap;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha1_smol::Sha1;

use crate::text;

/// It holds JSON, but Mojang's checker and Emotecraft would each read a `.json` file as one of theirs.
pub const FILE_NAME: &str = ".animc-record";

/// A key is the name of a file, or `#`, a kind and an id for a definition, which may move from file to file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub written: BTreeMap<String, Entry>,
    /// For each model, the number of every clip that it has ever had. Worlds store these numbers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub clips: BTreeMap<String, BTreeMap<String, usize>>,
    /// What installed scripts have added to a definition, to be added again when it is written anew.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub additions: BTreeMap<String, Value>,
}

/// A [`fingerprint`], and the model or project that wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry(pub String, pub String);

impl Record {
    /// `None` if it is damaged.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut record: Self = serde_json::from_str(&text::decode(bytes).ok()?).ok()?;
        let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
        record.written.retain(|key, _| key.starts_with('#') || key.split('/').all(is_plain));
        record.clips.values_mut().for_each(|numbers| numbers.retain(|_, number| *number < 1 << 24));
        Some(record)
    }
}

/// Gives each of `clips` that has no number yet the next that was never used.
pub fn number_clips(numbers: &mut BTreeMap<String, usize>, clips: &[String]) {
    let mut next = numbers.values().max().map_or(0, |last| last + 1);
    for clip in clips {
        if !numbers.contains_key(clip) {
            numbers.insert(clip.clone(), next);
            next += 1;
        }
    }
}

/// A hash of a file that line ends, a byte order mark and the layout of JSON do not change.
pub fn fingerprint(bytes: &[u8]) -> String {
    if image::guess_format(bytes).is_ok_and(|format| format == image::ImageFormat::Png) {
        return hash(bytes);
    }
    match text::decode(bytes) {
        Ok(text) => json_fingerprint(&text).unwrap_or_else(|| hash(text.replace("\r\n", "\n").trim_end().as_bytes())),
        Err(_) => hash(bytes),
    }
}

/// The hash of the values and the comments, unless the text is no JSON object.
fn json_fingerprint(text: &str) -> Option<String> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut tokens = Vec::new();
    while let Some(token) = scanner.scan().ok()? {
        match token {
            Token::Comma => continue,
            Token::Number(digits) => tokens.extend((digits.parse::<f64>().ok()? + 0.0).to_le_bytes()),
            Token::String(text) => tokens.extend(b"\"".iter().chain(text.as_bytes())),
            Token::CommentLine(text) | Token::CommentBlock(text) => tokens.extend(text.replace('\r', "").bytes()),
            other => tokens.extend(other.as_str().bytes()),
        }
        tokens.push(0);
    }
    Some(hash(&tokens))
}

fn hash(bytes: &[u8]) -> String {
    Sha1::from(bytes).digest().to_string()[..16].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_content_changes_a_fingerprint() {
        let of = |text: &str| fingerprint(text.as_bytes());
        assert_eq!(of("{\"a\": [1.50, -0]}\n"), of("\u{FEFF}{\r\n\t\"a\": [1.5, 0.0]\r\n}"));
        assert_eq!(of("say hi\nsay ho\n"), of("say hi\r\nsay ho"));
        for other in ["{\"a\": [1.5, 1]}", "{\"a\": [1.5, 0] /* mine */}", "{\"a\": [\"1.5\", 0]}"] {
            assert_ne!(of(other), of("{\"a\": [1.5, 0]}"));
        }
    }

    #[test]
    fn a_record_cannot_name_a_file_outside_its_folder() {
        let record = Record::parse(br#"{"written": {"../a": ["0", "x"], "/b": ["0", "x"], "c/d": ["0", "x"]}}"#);
        assert_eq!(record.unwrap().written.into_keys().collect::<Vec<_>>(), ["c/d"]);
    }
}
