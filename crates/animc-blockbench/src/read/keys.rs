//! The keyframes of one channel, as a track.

use std::sync::Arc;

use animc_bedrock::easing::Easing;
use animc_bedrock::files::{Channel, ChannelKind, Expr, Key, Vector};
use animc_bedrock::player::{Interpolator, Segment, Track};
use animc_bedrock::script::Compiler;
use animc_core::limits::MAX_SECONDS;
use animc_files::json::{Problem, Span};
use glam::DVec3;

use super::fields::{Fields, Result, to_number};
use super::molang::Placeholders;
use super::segments::{Bezier, Slerp};

/// The length of a Bézier handle that is not written, in seconds.
const DEFAULT_HANDLE: f64 = 0.1;
/// The steps that Blockbench's plugins show of a `step` easing with no argument.
const DEFAULT_STEPS: f64 = 5.0;

#[derive(Clone, Copy)]
pub(super) struct Keyframe<'a> {
    pub time: f64,
    pub fields: Fields<'a>,
}

impl<'a> Keyframe<'a> {
    pub fn read(fields: Fields<'a>) -> Result<Self> {
        Ok(Self { time: seconds(fields, "time")?, fields })
    }

    /// Before version 3.7 a key holds its one point itself.
    pub fn data_points(self) -> Result<Vec<Fields<'a>>> {
        let points = self.fields.objects("data_points")?;
        Ok(if points.is_empty() { vec![self.fields] } else { points })
    }

    fn interpolation(self) -> Result<&'a str> {
        let name = self.fields.text("interpolation")?;
        if ["", "linear", "step", "catmullrom", "bezier"].contains(&name) {
            return Ok(name);
        }
        let span = self.fields.get("interpolation").map(|json| json.span).unwrap_or_default();
        let help = "write \"linear\", \"step\", \"catmullrom\" or \"bezier\"";
        Err(Problem::new("wrong-type", span, format!("there is no interpolation {name:.40?}"), help))
    }
}

pub(super) fn seconds(fields: Fields<'_>, key: &str) -> Result<f64> {
    let Some(json) = fields.get(key) else { return Ok(0.0) };
    let seconds = to_number(json)?;
    if seconds.abs() > MAX_SECONDS {
        let message = format!("a {key} of {seconds} s is beyond the limit of {MAX_SECONDS} s");
        return Err(Problem::new("limit", json.span, message, "shorten the animation"));
    }
    // Adding 0 turns -0 into 0.
    Ok(seconds + 0.0)
}

/// What is played otherwise than it is written.
#[derive(Default)]
pub(super) struct Findings {
    /// They play as linear.
    pub unknown_easings: Vec<String>,
    pub molang_faults: Vec<Problem>,
}

/// How the keys of one channel are to be read.
pub(super) struct ChannelReader<'a> {
    pub kind: ChannelKind,
    pub signs: DVec3,
    pub loops: bool,
    /// The joint's rest angles, if the channel is a rotation that is interpolated as quaternions.
    pub slerps_from: Option<DVec3>,
    pub placeholders: &'a Placeholders,
}

impl ChannelReader<'_> {
    /// `None` for no keys.
    pub fn track(&self, mut keyframes: Vec<Keyframe<'_>>, findings: &mut Findings) -> Result<Option<Track>> {
        // Of two keys at one time, Blockbench plays the first.
        keyframes.sort_by(|a, b| a.time.total_cmp(&b.time));
        keyframes.dedup_by_key(|keyframe| keyframe.time);
        let keys =
            keyframes.iter().map(|&keyframe| self.key(keyframe, &mut findings.molang_faults)).collect::<Result<_>>()?;
        let mut segments = Vec::with_capacity(keyframes.len());
        for pair in keyframes.windows(2) {
            segments.push(self.segment(pair[0], pair[1], &mut findings.unknown_easings)?);
        }
        let channel = Channel { kind: self.kind, keys, keyed: true, span: Span::default() };
        Ok(Track::new(&channel, self.loops, Compiler::default())?.map(|track| track.with_segments(segments)))
    }

    fn key(&self, keyframe: Keyframe<'_>, faults: &mut Vec<Problem>) -> Result<Key> {
        let points = keyframe.data_points()?;
        let mut key = Key::plain(self.vector(points[points.len().min(2) - 1], faults)?, keyframe.fields.0.span);
        key.time = keyframe.time;
        key.smooth = keyframe.interpolation()? == "catmullrom";
        if points.len() > 1 {
            key.pre = Some(Box::new(self.vector(points[0], faults)?));
        }
        Ok(key)
    }

    fn vector(&self, point: Fields<'_>, faults: &mut Vec<Problem>) -> Result<Vector> {
        let point = point.object("values")?.unwrap_or(point);
        let neutral = self.kind.neutral().x;
        let mut component = |axis: usize| match point.get(["x", "y", "z"][axis]) {
            Some(json) => self.placeholders.expression(json, self.signs[axis], neutral, faults),
            None => Ok(Expr::Number(neutral)),
        };
        Ok(Vector([component(0)?, component(1)?, component(2)?]))
    }

    /// `None` where Bedrock's own rule holds: a Catmull-Rom spline if either key is smooth, and else a line.
    fn segment(&self, from: Keyframe<'_>, to: Keyframe<'_>, unknown: &mut Vec<String>) -> Result<Option<Segment>> {
        fn custom(interpolator: impl Interpolator + 'static) -> Option<Segment> {
            Some(Segment::Custom(Arc::new(interpolator)))
        }
        let kinds = [from.interpolation()?, to.interpolation()?];
        if kinds[0] == "step" {
            return Ok(Some(Segment::Hold));
        }
        if let Some(rest) = self.slerps_from {
            return Ok(custom(Slerp { rest }));
        }
        if kinds.contains(&"catmullrom") {
            return Ok(None);
        }
        if kinds.contains(&"bezier") {
            return Ok(custom(self.bezier(from, to)?));
        }
        let name = to.fields.text("easing")?;
        let argument = to.fields.list("easingArgs")?.first().and_then(|json| to_number(json).ok());
        let argument = argument.or((name == "step").then_some(DEFAULT_STEPS));
        Ok(match Easing::named(name, argument) {
            Some(Easing::Linear) => None,
            Some(easing) => custom(easing),
            None => {
                unknown.extend((!name.is_empty()).then(|| name.to_owned()));
                None
            }
        })
    }

    fn bezier(&self, from: Keyframe<'_>, to: Keyframe<'_>) -> Result<Bezier> {
        let duration = to.time - from.time;
        let leave = from.fields.vector_or("bezier_right_time", DVec3::splat(DEFAULT_HANDLE))? / duration;
        let arrive = to.fields.vector_or("bezier_left_time", DVec3::splat(-DEFAULT_HANDLE))? / duration;
        let offsets = [from.fields.vector("bezier_right_value")?, to.fields.vector("bezier_left_value")?];
        Ok(Bezier {
            times: [leave, 1.0 + arrive].map(|time| time.clamp(DVec3::ZERO, DVec3::ONE)),
            offsets: offsets.map(|offset| offset * self.signs),
        })
    }
}
