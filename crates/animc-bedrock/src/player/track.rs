//! One channel of one bone, ready to be sampled.

use std::fmt::Debug;
use std::sync::Arc;

use animc_core::{Curve, Interpolation, Result, Tangents};
use animc_files::json::Problem;
use animc_molang::{Host, Memory, Program, Value};
use glam::DVec3;

use crate::easing::Easing;
use crate::files::{Channel, ChannelKind, Expr, Vector};
use crate::script::Compiler;

/// Times that differ by less than this are one, so that a clock which is a sum of steps meets its keys.
pub(super) const SAME_TIME: f64 = 1e-9;

/// A number, or the program that gives it.
#[derive(Clone, Debug)]
pub(super) enum Number {
    Constant(f64),
    Program(Box<Program>),
}

impl Number {
    pub fn new(expr: &Expr, compiler: Compiler<'_>) -> Result<Self, Problem> {
        let program = match expr {
            Expr::Number(number) => return Ok(Self::Constant(*number)),
            Expr::Molang(text) => compiler.expression(text)?.program,
        };
        Ok(match program.constant().filter(|number| number.is_finite()) {
            Some(number) => Self::Constant(number.into()),
            None => Self::Program(Box::new(program.folded())),
        })
    }

    pub fn optional(expr: Option<&Expr>, compiler: Compiler<'_>) -> Result<Option<Self>, Problem> {
        expr.map(|expr| Self::new(expr, compiler)).transpose()
    }

    pub fn constant(&self) -> Option<f64> {
        if let Self::Constant(number) = self { Some(*number) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Triple {
    Constant(DVec3),
    Scripted(Box<[Number; 3]>),
}

impl Triple {
    fn new(Vector([x, y, z]): &Vector, compiler: Compiler<'_>) -> Result<Self, Problem> {
        let parts = [Number::new(x, compiler)?, Number::new(y, compiler)?, Number::new(z, compiler)?];
        Ok(match parts.each_ref().map(Number::constant) {
            [Some(x), Some(y), Some(z)] => Self::Constant(DVec3::new(x, y, z)),
            _ => Self::Scripted(Box::new(parts)),
        })
    }

    fn constant(&self) -> Option<DVec3> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }
}

#[derive(Clone, Debug)]
struct Key {
    pre: Triple,
    post: Triple,
    smooth: bool,
    jumps: bool,
}

/// A way from one key to the next that editors have, and the game has not.
#[derive(Clone, Debug)]
pub enum Segment {
    /// The earlier key's value stays until the later key.
    Hold,
    Custom(Arc<dyn Interpolator>),
}

pub trait Interpolator: Debug + Send + Sync {
    /// The value after the share `along` of the time from one key to the next.
    fn value(&self, start: DVec3, end: DVec3, along: f64) -> DVec3;
}

impl Interpolator for Easing {
    fn value(&self, start: DVec3, end: DVec3, along: f64) -> DVec3 {
        start.lerp(end, self.apply(along))
    }
}

/// The keys of a channel in rising time.
#[derive(Clone, Debug)]
pub struct Track {
    pub kind: ChannelKind,
    times: Vec<f64>,
    keys: Vec<Key>,
    /// Whether a spline borrows keys from its other end.
    wraps: bool,
    /// For each key, what replaces the way on from it. May be empty.
    segments: Vec<Option<Segment>>,
}

impl Track {
    /// `None` for a channel with no key.
    ///
    /// # Errors
    /// If its Molang does not parse.
    pub fn new(channel: &Channel, looping: bool, compiler: Compiler<'_>) -> Result<Option<Self>, Problem> {
        let sorted = channel.sorted_keys();
        let mut keys = Vec::with_capacity(sorted.len());
        for key in &sorted {
            let (pre, post) = (Triple::new(key.pre(), compiler)?, Triple::new(&key.post, compiler)?);
            keys.push(Key { jumps: pre.constant() != post.constant(), pre, post, smooth: key.smooth });
        }
        let (times, wraps) = (sorted.iter().map(|key| key.time).collect(), looping && keys.len() >= 3);
        let mut segments = Vec::new();
        for (index, pair) in sorted.windows(2).enumerate() {
            if let Some(easing) = pair[1].easing.filter(|_| !pair[0].smooth) {
                segments.resize(index, None);
                segments.push(Some(Segment::Custom(Arc::new(easing))));
            }
        }
        Ok((!keys.is_empty()).then_some(Self { kind: channel.kind, times, keys, wraps, segments }))
    }

    /// The same track with other ways on from some of its keys, in the order of [`Self::times`].
    #[must_use]
    pub fn with_segments(self, segments: Vec<Option<Segment>>) -> Self {
        Self { segments, ..self }
    }

    fn segment_to(&self, next: usize) -> Option<&Segment> {
        self.segments.get(next.checked_sub(1)?)?.as_ref()
    }

    /// Whether [`Self::to_curve`] can hold it.
    pub fn has_exact_curve(&self) -> bool {
        self.is_numeric() && !self.segments.iter().any(|segment| matches!(segment, Some(Segment::Custom(_))))
    }

    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Whether no key needs Molang to be run.
    pub fn is_numeric(&self) -> bool {
        self.keys.iter().all(|key| key.pre.constant().and(key.post.constant()).is_some())
    }

    /// The value of a numeric track at `time`; at a jump, the value after it.
    pub fn value(&self, time: f64) -> DVec3 {
        self.numeric(self.next_key(time), time)
    }

    /// The value that a numeric track arrives with at `time`.
    pub fn value_before(&self, time: f64) -> DVec3 {
        self.numeric(self.times.partition_point(|&key| key < time - SAME_TIME), time)
    }

    /// The value at `time` if the Molang knows only the time, and reads 0 for all else.
    pub fn value_by_time_alone(&self, time: f64) -> DVec3 {
        struct OnlyTime(f32);
        impl Host for OnlyTime {
            fn query(&mut self, name: &str, _: &[Value]) -> Option<Value> {
                matches!(name, "anim_time" | "life_time").then(|| self.0.into())
            }
        }
        let number = |number: &Number| match number {
            Number::Constant(value) => *value,
            Number::Program(program) => {
                let value = program.evaluate(&mut Memory::default(), &mut OnlyTime(time as f32), 0.0);
                value.ok().map(|value| value.number()).filter(|value| value.is_finite()).map_or(0.0, f64::from)
            }
        };
        let value = self.between(self.next_key(time), time, |triple, _| match triple {
            Triple::Constant(value) => Ok(*value),
            Triple::Scripted(parts) => Ok(parts.each_ref().map(number).into()),
        });
        value.unwrap_or_default()
    }

    /// A track that [`Self::has_exact_curve`], as a curve that plays the same at every instant.
    pub fn to_curve(&self) -> Curve<DVec3> {
        let mut curve = Curve::linear(Vec::with_capacity(self.keys.len()), Vec::with_capacity(self.keys.len()));
        let has_splines = self.keys.iter().any(|key| key.smooth);
        let mut tangents = Vec::new();
        for (index, (key, &time)) in self.keys.iter().zip(&self.times).enumerate() {
            let is_held = matches!(self.segment_to(index), Some(Segment::Hold));
            let arrival = if is_held { &self.keys[index - 1].post } else { &key.pre };
            let sides = if key.jumps || is_held { &[arrival, &key.post][..] } else { &[&key.post] };
            for side in sides {
                curve.times.push(time);
                curve.values.push(side.constant().unwrap_or(self.kind.neutral()));
                if has_splines {
                    tangents.push(Tangents { arrive: self.slopes(index)[1], leave: self.slopes(index + 1)[0] });
                }
            }
        }
        if has_splines {
            curve.interpolation = Interpolation::Cubic(tangents);
        }
        curve
    }

    /// The slopes at both ends of the way to key `next`. That is at most cubic, so four values give them.
    fn slopes(&self, next: usize) -> [DVec3; 2] {
        let Some(&[start, end]) = next.checked_sub(1).and_then(|key| self.times.get(key..=next)) else {
            return [DVec3::ZERO; 2];
        };
        let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|third| self.numeric(next, start + (end - start) * third / 3.0));
        [9.0 * (b - a) - 4.5 * (c - a) + (d - a), 9.0 * (d - c) - 4.5 * (d - b) + (d - a)]
            .map(|rise| rise / (end - start))
    }

    fn numeric(&self, next: usize, time: f64) -> DVec3 {
        let value = self.between(next, time, |triple, _| Ok(triple.constant().unwrap_or(self.kind.neutral())));
        value.unwrap_or_default()
    }

    pub(super) fn next_key(&self, time: f64) -> usize {
        self.times.partition_point(|&key| key <= time + SAME_TIME)
    }

    /// The value on the way to key `next`. `run` gives the value of a key, and is told how far along the segment is.
    pub(super) fn between(
        &self,
        next: usize,
        time: f64,
        mut run: impl FnMut(&Triple, f64) -> Result<DVec3>,
    ) -> Result<DVec3> {
        let (keys, count) = (&self.keys, self.keys.len());
        let Some(from) = next.checked_sub(1).map(|key| &keys[key]) else { return run(&keys[0].pre, 0.0) };
        let Some(to) = keys.get(next) else { return run(&from.post, 0.0) };
        let along = ((time - self.times[next - 1]) / (self.times[next] - self.times[next - 1])).clamp(0.0, 1.0);
        let (start, end) = (run(&from.post, along)?, run(&to.pre, along)?);
        match self.segment_to(next) {
            Some(Segment::Hold) => return Ok(start),
            Some(Segment::Custom(interpolator)) => return Ok(interpolator.value(start, end, along)),
            None => {}
        }
        let step = end - start;
        if !(from.smooth || to.smooth) {
            return Ok(start + step * along);
        }
        // Uniform Catmull-Rom, as Blockbench plays it. A jump ends the spline.
        let earlier = next.checked_sub(2).or(self.wraps.then(|| count - 2)).filter(|_| !from.jumps);
        let later = Some(next + 1).filter(|&key| key < count).or(self.wraps.then_some(1)).filter(|_| !to.jumps);
        let before = earlier.map_or(Ok(start), |key| run(&keys[key].post, along))?;
        let after = later.map_or(Ok(end), |key| run(&keys[key].pre, along))?;
        let (leave, arrive) = ((end - before) / 2.0, (after - start) / 2.0);
        let cubic = leave + arrive - 2.0 * step;
        Ok(start + (leave + (3.0 * step - 2.0 * leave - arrive + cubic * along) * along) * along)
    }
}
