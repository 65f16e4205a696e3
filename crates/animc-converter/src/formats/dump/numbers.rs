//! A list of numbers: a JSON array, or base64 of 32-bit little-endian values.

use std::borrow::Cow;
use std::fmt;

use animc_core::Result;
use animc_core::limits::MAX_MAGNITUDE;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use super::fault;

pub enum Numbers<'a> {
    Plain(Vec<f64>),
    Base64(Cow<'a, str>),
}

impl Numbers<'_> {
    /// The numbers, which must fill whole groups of `width`.
    pub fn floats(&self, width: usize) -> Result<Cow<'_, [f64]>> {
        let values = self.decode(width, |word| f32::from_le_bytes(word).into())?;
        match values.iter().position(|value| value.is_nan() || value.abs() > MAX_MAGNITUDE) {
            Some(index) => {
                let message = format!("number {index} is {:e}, not within {MAX_MAGNITUDE:e} of 0", values[index]);
                Err(fault("not-finite", message).with_cure("mend what gives that value, and export again"))
            }
            None => Ok(values),
        }
    }

    /// The numbers as indices into a list of `count` of `what`.
    pub fn indices(&self, width: usize, count: usize, what: &str) -> Result<Vec<usize>> {
        let check = |&value: &f64| {
            let valid = value >= 0.0 && value < count as f64 && value.fract() == 0.0;
            valid.then_some(value as usize).ok_or_else(|| super::no_such(what, value, count))
        };
        self.decode(width, |word| u32::from_le_bytes(word).into())?.iter().map(check).collect()
    }

    fn decode(&self, width: usize, from_word: impl Fn([u8; 4]) -> f64) -> Result<Cow<'_, [f64]>> {
        let values: Cow<[f64]> = match self {
            Self::Plain(values) => values.into(),
            Self::Base64(text) => {
                let bytes = decode_base64(text)?;
                let (words, []) = bytes.as_chunks() else {
                    return Err(fault("structure", format!("{} bytes are no list of 32-bit numbers", bytes.len())));
                };
                words.iter().copied().map(from_word).collect()
            }
        };
        if !values.len().is_multiple_of(width) {
            return Err(fault("structure", format!("{} numbers are no whole groups of {width}", values.len())));
        }
        Ok(values)
    }
}

pub fn decode_base64(text: &str) -> Result<Vec<u8>> {
    STANDARD.decode(text).map_err(|error| {
        let error = fault("structure", format!("this is not base64: {}", error.to_string().trim_end_matches('.')));
        error.with_cure("use the standard alphabet, with padding and without line breaks")
    })
}

impl<'de: 'a, 'a> Deserialize<'de> for Numbers<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Either)
    }
}

struct Either;

impl<'de> Visitor<'de> for Either {
    type Value = Numbers<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a flat array of numbers, or a base64 string")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Numbers::Base64(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Numbers::Base64(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Numbers::Plain)
    }
}
