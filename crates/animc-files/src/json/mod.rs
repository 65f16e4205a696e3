//! JSON as packs hold it: with comments and duplicate keys, and with the place of everything.

mod edit;
mod print;
mod problem;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::{Deref, Range};

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

pub use edit::{Editor, Splice, comma_after, encode_like, remove_members, splice};
pub use print::{decimal, minified, number, print, vector};
pub use problem::Problem;

/// Byte offsets into the decoded text of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl From<jsonc_parser::common::Range> for Span {
    fn from(range: jsonc_parser::common::Range) -> Self {
        Self { start: range.start, end: range.end }
    }
}

/// A string of a file. Its span includes the quotes, and it displays in quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// Where byte `offset` of the value stands in `source`, the text of its file, escapes allowed for.
    pub fn offset_in(&self, source: &str, offset: usize) -> usize {
        let Some(raw) = source.get(self.span.start + 1..self.span.end) else { return self.span.start };
        let mut at = 0;
        for (_, character) in self.value.char_indices().take_while(|&(index, _)| index < offset) {
            at += match raw.as_bytes().get(at..) {
                Some([b'\\', b'u', ..]) => 6 * character.len_utf16(),
                Some([b'\\', ..]) => 2,
                _ => character.len_utf8(),
            };
        }
        (self.span.start + 1 + at).min(self.span.end)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self { value: value.to_owned(), span: Span::default() }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.value)
    }
}

/// A value and where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Json {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<Json>),
    /// In the order of the file, duplicates included.
    Object(Vec<Member>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub key: Text,
    pub value: Json,
}

impl Member {
    /// From the key to the end of the value.
    pub fn span(&self) -> Span {
        Span { start: self.key.span.start, end: self.value.span.end }
    }
}

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Json {
    /// Parses text from [`crate::text::decode`]. Comments and trailing commas pass.
    ///
    /// # Errors
    /// With the code `json-syntax`.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let refuse = |span, message: &str, help| Problem::new("json-syntax", span, message, help);
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS).map_err(|error| {
            let help = match error.kind() {
                ParseErrorKind::UnterminatedArray | ParseErrorKind::UnterminatedObject => {
                    "close the bracket; the file may have been cut short"
                }
                ParseErrorKind::ExpectedComma => "put a comma between the two entries",
                ParseErrorKind::NestingDepthExceeded => "nest less deeply",
                _ => "mend the JSON here; strings and keys take straight double quotes",
            };
            refuse(error.range().into(), &format!("not JSON: {}", error.kind().to_string().to_lowercase()), help)
        })?;
        let empty = || refuse(Span::default(), "the file holds no JSON value", "fill the file or delete it");
        parsed.value.map(Self::from_ast).ok_or_else(empty)
    }

    fn from_ast(value: ast::Value<'_>) -> Self {
        let member = |property: ast::ObjectProp<'_>| {
            let span = match &property.name {
                ast::ObjectPropName::String(name) => name.range.into(),
                ast::ObjectPropName::Word(name) => name.range.into(),
            };
            Member { key: Text { value: property.name.into_string(), span }, value: Self::from_ast(property.value) }
        };
        let (range, kind) = match value {
            ast::Value::NullKeyword(null) => (null.range, Kind::Null),
            ast::Value::BooleanLit(flag) => (flag.range, Kind::Bool(flag.value)),
            ast::Value::NumberLit(number) => (number.range, Kind::Number(number.value.parse().unwrap_or(f64::NAN))),
            ast::Value::StringLit(text) => (text.range, Kind::String(text.value.into_owned())),
            ast::Value::Array(list) => {
                // A file of keys is mostly arrays of three, which would each keep the parser's room for four.
                let mut items = Vec::with_capacity(list.elements.len());
                items.extend(list.elements.into_iter().map(Self::from_ast));
                (list.range, Kind::Array(items))
            }
            ast::Value::Object(map) => (map.range, Kind::Object(map.properties.into_iter().map(member).collect())),
        };
        Self { span: range.into(), kind }
    }

    /// The last member with that key, as the game takes it.
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members().iter().rfind(|member| member.key.value == key)
    }

    /// The value of [`Self::member`].
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.member(key).map(|member| &member.value)
    }

    /// Follows keys through objects; a step into an array is an index in decimal.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |json, step| match &json.kind {
            Kind::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => json.get(step),
        })
    }

    /// The members of an object; none for any other value.
    pub fn members(&self) -> &[Member] {
        if let Kind::Object(members) = &self.kind { members } else { &[] }
    }

    /// [`Self::members`] without those whose key comes again later.
    pub fn unique_members(&self) -> Vec<&Member> {
        let mut seen = BTreeSet::new();
        let mut unique: Vec<_> =
            self.members().iter().rev().filter(|member| seen.insert(member.key.as_str())).collect();
        unique.reverse();
        unique
    }

    /// The items of an array; none for any other value.
    pub fn items(&self) -> &[Self] {
        if let Kind::Array(items) = &self.kind { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_text(&self) -> Option<Text> {
        self.as_str().map(|value| Text { value: value.to_owned(), span: self.span })
    }

    pub fn as_f64(&self) -> Option<f64> {
        if let Kind::Number(number) = self.kind { Some(number) } else { None }
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_))
    }

    /// The plain value. Whole numbers become integers, however they were spelled.
    pub fn to_value(&self) -> serde_json::Value {
        match &self.kind {
            Kind::Null => serde_json::Value::Null,
            Kind::Bool(flag) => (*flag).into(),
            Kind::Number(value) => print::plain(*value),
            Kind::String(text) => text.as_str().into(),
            Kind::Array(items) => items.iter().map(Self::to_value).collect(),
            Kind::Object(all) => all.iter().map(|member| (member.key.as_str(), member.value.to_value())).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_trailing_commas_pass_and_the_last_duplicate_counts() {
        let json = Json::parse("// note\n{\"a\": 1, /* x */ \"a\": [2, 3,],}").unwrap();
        assert_eq!((json.members().len(), json.unique_members().len()), (2, 1));
        assert_eq!(json.at(&["a", "1"]).and_then(Json::as_f64), Some(3.0));
    }

    #[test]
    fn loose_spellings_and_deep_nesting_are_refused() {
        for text in ["{a: 1}", "[1 2]", "['a']", "[.5]", "[NaN]", "", &"[".repeat(100_000)] {
            assert_eq!(Json::parse(text).unwrap_err().code, "json-syntax", "{text:.9}");
        }
    }

    #[test]
    fn offsets_inside_a_string_allow_for_escapes() {
        let source = r#" "a\n\u00e9\ud83d\ude00é!""#;
        let text = Json::parse(source).unwrap().as_text().unwrap();
        assert_eq!(text.offset_in(source, text.find('!').unwrap()), source.find('!').unwrap());
    }
}
