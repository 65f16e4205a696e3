//! Parsing parts of the document, with faults placed by line or by JSON pointer.

use animc_core::{Diagnostic, Result, text};
use animc_files::strict_json;
use serde::Deserialize;
use serde_json::error::Category;

use super::document::Raw;
use super::fault;

/// The JSON text of a document.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    pub text: &'a str,
    /// Lines and columns mean nothing to the owner of a GLB.
    pub in_glb: bool,
}

impl<'a> Json<'a> {
    /// Parses `part`, which lies inside the text.
    pub fn parse<T: Deserialize<'a>>(self, part: &'a str) -> Result<T> {
        serde_json::from_str(part).map_err(|error| self.explain(part, &error))
    }

    /// A list that motion does not depend on, so that a fault in it is only a warning.
    pub fn list<T: Deserialize<'a>>(self, raw: Raw<'a>, what: &str, warnings: &mut Vec<Diagnostic>) -> Vec<T> {
        raw.map_or(Ok(Vec::new()), |raw| self.parse(raw.get())).unwrap_or_else(|error| {
            warnings.push(error.about(format_args!("the {what} are left out")));
            Vec::new()
        })
    }

    /// Our part of an `extras` object.
    pub fn extras<T: Deserialize<'a> + Default>(self, raw: Raw<'a>, warnings: &mut Vec<Diagnostic>) -> T {
        #[derive(Deserialize)]
        struct Extras<T> {
            animc: Option<T>,
        }
        let Some(object) = raw.map(|raw| raw.get()).filter(|text| text.starts_with('{')) else { return T::default() };
        match self.parse::<Extras<T>>(object) {
            Ok(extras) => extras.animc.unwrap_or_default(),
            Err(error) => {
                warnings.push(error.about("these extras are left out"));
                T::default()
            }
        }
    }

    fn explain(self, part: &str, error: &serde_json::Error) -> Diagnostic {
        let part_start = part.as_ptr().addr() - self.text.as_ptr().addr();
        let offset = self.text.floor_char_boundary(part_start + strict_json::offset(part, error));
        if error.classify() == Category::Data {
            return fault("structure", pointer_at(self.text, offset), strict_json::message(error));
        }
        let error = strict_json::syntax_fault(&self.text[offset..], error).with_code("syntax");
        if self.in_glb {
            error.at_pointer(pointer_at(self.text, offset))
        } else {
            error.at(text::place(self.text, offset))
        }
    }
}

/// The JSON pointer of the value that holds the byte at `offset`. A closing bracket belongs to what it closes.
fn pointer_at(text: &str, offset: usize) -> String {
    enum Step<'a> {
        Index(usize),
        Key(Option<&'a str>),
    }
    let mut path = Vec::new();
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) =
        bytes.next().filter(|&(at, byte)| at < offset || (at == offset && b"]}".contains(&byte)))
    {
        match (byte, path.last_mut()) {
            (b'[', _) => path.push(Step::Index(0)),
            (b'{', _) => path.push(Step::Key(None)),
            (b']' | b'}', _) => drop(path.pop()),
            (b',', Some(Step::Index(index))) => *index += 1,
            (b',', Some(Step::Key(key))) => *key = None,
            (b'"', step) => {
                let mut escaped = false;
                let end = bytes.find(|&(_, byte)| {
                    let closes = byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                if let (Some(Step::Key(key @ None)), Some((end, _))) = (step, end) {
                    *key = Some(&text[at + 1..end]);
                }
            }
            _ => {}
        }
    }
    let steps = path.iter().take(32).filter_map(|step| match step {
        Step::Index(index) => Some(format!("/{index}")),
        Step::Key(key) => key.map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))),
    });
    steps.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_not_misled_by_brackets_in_strings() {
        let text = r#"{"a": "[{\",", "b/c": [1, {"d": true}, {"e": 2}]}"#;
        assert_eq!(pointer_at(text, text.find("true").unwrap()), "/b~1c/1/d");
        assert_eq!(pointer_at(text, text.find("}]").unwrap()), "/b~1c/2");
    }
}
