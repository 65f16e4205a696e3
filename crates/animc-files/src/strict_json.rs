//! What the readers of strict JSON share.

use std::fmt;
use std::marker::PhantomData;

use animc_core::Diagnostic;
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, SeqAccess, Unexpected, Visitor};

/// An index, a count or an offset. `2` may be written `2.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Whole(pub u32);

impl Whole {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct WholeVisitor;
        impl Visitor<'_> for WholeVisitor {
            type Value = Whole;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "a whole number from 0 to {}", u32::MAX)
            }

            fn visit_u64<E: de::Error>(self, value: u64) -> Result<Whole, E> {
                u32::try_from(value).map(Whole).map_err(|_| E::invalid_value(Unexpected::Unsigned(value), &self))
            }

            fn visit_f64<E: de::Error>(self, value: f64) -> Result<Whole, E> {
                let whole = value as u32;
                if f64::from(whole) == value {
                    Ok(Whole(whole))
                } else {
                    Err(E::invalid_value(Unexpected::Float(value), &self))
                }
            }
        }
        deserializer.deserialize_u64(WholeVisitor)
    }
}

/// Keeps one item more than `LIMIT` and skips the rest, so that a list is seen to be too long before it takes the memory.
pub fn capped<'de, D: Deserializer<'de>, T: Deserialize<'de>, const LIMIT: usize>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_seq(Capped::<T, LIMIT>(PhantomData))
}

struct Capped<T, const LIMIT: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for Capped<T, LIMIT> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
            if items.len() > LIMIT {
                IgnoredAny.visit_seq(list)?;
                break;
            }
        }
        Ok(items)
    }
}

/// The byte at which parsing `text` failed. It may lie inside a character.
pub fn offset(text: &str, error: &serde_json::Error) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    line_start + error.column().saturating_sub(1)
}

/// Serde's message, without its place and without Rust's names for numbers.
pub fn message(error: &serde_json::Error) -> String {
    let full = error.to_string();
    let message = full.rsplit_once(" at line ").map_or(&*full, |(message, _)| message);
    let number = message.strip_suffix("expected f64").or(message.strip_suffix("expected f32"));
    number.map_or_else(|| message.to_owned(), |found| format!("{found}expected a number"))
}

/// Names what is no JSON at the start of `rest`.
pub fn syntax_fault(rest: &str, error: &serde_json::Error) -> Diagnostic {
    if error.is_eof() {
        Diagnostic::new("the JSON is cut short").with_cure("copy or export the file again")
    } else if rest.starts_with("//") || rest.starts_with("/*") {
        Diagnostic::new("this format allows no comments").with_cure("remove the comment")
    } else if rest.starts_with("NaN") || rest.starts_with("Infinity") {
        Diagnostic::new("JSON has no NaN or Infinity").with_cure("give a finite number")
    } else {
        Diagnostic::new(format!("this is not JSON: {}", message(error))).with_cure("mend it, or export the file again")
    }
}
