//! All the page's long lists of numbers, as one array of 32-bit floats.

use std::collections::HashMap;

use animc_core::{Curve, Interpolation, KeyValue};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

/// A spline is cut into straight pieces at this rate, within these bounds for each segment.
const PIECES_PER_SECOND: f64 = 120.0;
const PIECES: (f64, f64) = (4.0, 64.0);

#[derive(Default)]
pub struct Pool {
    bytes: Vec<u8>,
    /// Equal lists are stored once.
    known: HashMap<Vec<u8>, usize>,
}

impl Pool {
    /// Gives `[start, length]`.
    pub fn add(&mut self, numbers: impl IntoIterator<Item = f64>) -> Value {
        self.add_bytes(numbers.into_iter().flat_map(|number| (number as f32).to_le_bytes()).collect())
    }

    /// For lists of integers, padded to the four bytes of a float.
    pub fn add_bytes(&mut self, mut bytes: Vec<u8>) -> Value {
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let length = bytes.len() / 4;
        let start = self.known.entry(bytes).or_insert_with_key(|bytes| {
            self.bytes.extend(bytes);
            self.bytes.len() / 4 - length
        });
        json!([start, length])
    }

    /// Gives `[times, values, steps]`, with times counted from `start`. The page only holds keys or joins them.
    pub fn curve<T: KeyValue, const N: usize>(
        &mut self,
        curve: &Curve<T>,
        start: f64,
        numbers: impl Fn(T) -> [f64; N],
    ) -> Value {
        let keys = match (curve.constant_value(), &curve.interpolation) {
            (Some(value), _) => vec![(start, value)],
            (_, Interpolation::Cubic(_)) => linearised(curve),
            _ => curve.times.iter().copied().zip(curve.values.iter().copied()).collect(),
        };
        let times = self.add(keys.iter().map(|(time, _)| time - start));
        let values = self.add(keys.iter().flat_map(|&(_, value)| numbers(value)));
        json!([times, values, u8::from(curve.interpolation == Interpolation::Step)])
    }

    pub fn to_base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}

/// `format` is `png` or `jpeg`.
pub fn data_url(format: &str, image: &[u8]) -> String {
    format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(image))
}

fn linearised<T: KeyValue>(curve: &Curve<T>) -> Vec<(f64, T)> {
    let mut keys = vec![(curve.times[0], curve.values[0])];
    for (ends, &value) in curve.times.windows(2).zip(&curve.values[1..]) {
        let span = ends[1] - ends[0];
        let pieces = if span > 0.0 { (span * PIECES_PER_SECOND).ceil().clamp(PIECES.0, PIECES.1) } else { 1.0 };
        let between = (1..pieces as u32).map(|piece| ends[0] + span * f64::from(piece) / pieces);
        keys.extend(between.map(|time| (time, curve.sample(time))));
        keys.push((ends[1], value));
    }
    keys
}
