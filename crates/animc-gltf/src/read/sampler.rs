//! Animation samplers as curves.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use animc_core::limits::MAX_KEYS;
use animc_core::{Curve, Diagnostic, Interpolation, Result, Tangents};
use gltf::json::animation::Interpolation as Kind;
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::document::Sampler;
use super::{Source, fault, over_limit};
use crate::extras::{SamplerExtras, WIDEST_JUMP};

/// Reads samplers, decoding each list of times once and counting keys against the limit.
pub(super) struct Samplers<'a> {
    source: &'a Source<'a>,
    times: HashMap<u32, Vec<f64>>,
    keys: usize,
}

/// A sampler whose times have been read.
pub(super) struct Keys<'a> {
    pub times: Vec<f64>,
    pub output: Accessor<'a>,
    kind: Kind,
    /// Keys that are no part of the curve as animc had it, rising.
    approaches: Vec<usize>,
}

impl<'a> Samplers<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self { source, times: HashMap::new(), keys: 0 }
    }

    pub fn open(
        &mut self,
        sampler: &Sampler<'a>,
        pointer: impl Fn() -> String,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Keys<'a>> {
        let Checked::Valid(kind) = sampler.interpolation else {
            return Err(fault("structure", pointer(), "the interpolation is not STEP, LINEAR or CUBICSPLINE"));
        };
        let input = Accessor::find(self.source.buffers, sampler.input, &pointer)?;
        let output = Accessor::find(self.source.buffers, sampler.output, &pointer)?;
        self.keys = self.keys.saturating_add(input.count().max(output.count()));
        if self.keys > MAX_KEYS {
            return Err(over_limit(pointer(), self.keys, MAX_KEYS, "keys"));
        }
        let mut times = match self.times.entry(sampler.input.0) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(read_times(input, warnings)?).clone(),
        };
        let SamplerExtras { jumps, mut approaches } = self.source.json.extras(sampler.extras, warnings);
        for key in jumps {
            if let Some([before, after, ..]) = times.get_mut(key..)
                && *after - *before <= WIDEST_JUMP
            {
                *before = *after;
            }
        }
        approaches.retain(|&key| {
            matches!(times.get(key..), Some([time, before, after, ..]) if before == after && after - time <= 2.0 * WIDEST_JUMP)
        });
        approaches.sort_unstable();
        Ok(Keys { times, output, kind, approaches })
    }
}

fn read_times(input: Accessor, warnings: &mut Vec<Diagnostic>) -> Result<Vec<f64>> {
    let times = input.fractional("key times")?.read::<1>("key times")?.into_flattened();
    if let Some(key) = times.iter().position(|time| !time.is_finite()) {
        return Err(fault("not-finite", input.pointer(), format!("the time of key {key} is {}", times[key])));
    }
    let out_of_order = |key: usize, outcome: &str| {
        let (time, earlier) = (times[key + 1] as f32, times[key] as f32);
        let message = format!("key {} at {time:?} s is not after {earlier:?} s{outcome}", key + 1);
        fault("key-order", input.pointer(), message)
    };
    if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
        return Err(out_of_order(key, "; key times must rise"));
    }
    if let Some(key) = times.windows(2).position(|pair| pair[1] == pair[0]) {
        warnings.push(out_of_order(key, "; the two are read as a jump"));
    }
    Ok(times)
}

impl Keys<'_> {
    fn rows_per_key(&self) -> usize {
        if self.kind == Kind::CubicSpline { 3 } else { 1 }
    }

    /// How many curves the output holds side by side, as morph weights do.
    pub fn columns(&self) -> usize {
        (self.output.count() / (self.times.len() * self.rows_per_key())).max(1)
    }

    /// The output, once it is known to hold `columns` finite values for each key.
    pub fn rows<const N: usize>(&self, what: &str, columns: usize) -> Result<Vec<[f64; N]>> {
        let rows = self.output.read::<N>(what)?;
        let (keys, per_key) = (self.times.len(), self.rows_per_key() * columns);
        if rows.len() != keys * per_key {
            let message = format!("{keys} key times need a count of {} {what}, not {}", keys * per_key, rows.len());
            return Err(self.output.fault(message));
        }
        match rows.as_flattened().iter().position(|value| !value.is_finite()) {
            Some(at) => {
                let message = format!("key {} holds {}", at / (N * per_key), rows.as_flattened()[at]);
                Err(fault("not-finite", self.output.pointer(), message))
            }
            None => Ok(rows),
        }
    }

    /// The one curve of this sampler.
    pub fn into_curve<T: Copy, const N: usize>(
        mut self,
        what: &str,
        value: impl Fn([f64; N]) -> T,
    ) -> Result<Curve<T>> {
        let rows = self.rows(what, 1)?.into_iter().map(value).collect();
        let times = std::mem::take(&mut self.times);
        Ok(self.curve(times, rows))
    }

    /// A curve of rows as glTF orders them.
    pub fn curve<T: Copy>(&self, mut times: Vec<f64>, mut rows: Vec<T>) -> Curve<T> {
        if !self.approaches.is_empty() {
            let mut keys = 0..;
            times.retain(|_| keys.next().is_some_and(|key| self.approaches.binary_search(&key).is_err()));
            let mut keys = (0..).map(|row| row / self.rows_per_key());
            rows.retain(|_| keys.next().is_some_and(|key| self.approaches.binary_search(&key).is_err()));
        }
        let (values, interpolation) = match self.kind {
            Kind::Step => (rows, Interpolation::Step),
            Kind::Linear => (rows, Interpolation::Linear),
            Kind::CubicSpline => {
                let keys = rows.as_chunks::<3>().0.iter();
                let (values, tangents) =
                    keys.map(|&[arrive, value, leave]| (value, Tangents { arrive, leave })).unzip();
                (values, Interpolation::Cubic(tangents))
            }
        };
        let mut curve = Curve { times, values, interpolation };
        drop_buried_keys(&mut curve);
        curve
    }
}

/// Of three or more keys at one time, only the first and the last ever show.
fn drop_buried_keys<T: Copy>(curve: &mut Curve<T>) {
    fn pick<T: Copy>(list: &mut Vec<T>, kept: &[usize]) {
        *list = kept.iter().map(|&key| list[key]).collect();
    }
    let times = &curve.times;
    let buried = |key: usize| key > 0 && times.get(key + 1) == Some(&times[key - 1]);
    if (0..times.len()).any(buried) {
        let kept: Vec<usize> = (0..times.len()).filter(|&key| !buried(key)).collect();
        pick(&mut curve.times, &kept);
        pick(&mut curve.values, &kept);
        if let Interpolation::Cubic(tangents) = &mut curve.interpolation {
            pick(tangents, &kept);
        }
    }
}
