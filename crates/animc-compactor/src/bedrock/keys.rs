//! Keys as a file holds them, and how Bedrock plays them.

use animc_bedrock::files::ChannelKind;
use animc_bedrock::{Joint, Offsets};
use glam::{DAffine3, DVec3};
use serde_json::{Map, Value, json};

/// One key, in the units of an animation file. Its numbers are short decimals, and must be printed in full.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// Seconds from the clip's start.
    pub time: f64,
    /// The value with which the channel arrives.
    pub pre: DVec3,
    /// The value from which it goes on; other than `pre` at a jump.
    pub post: DVec3,
}

impl Key {
    pub fn new(time: f64, value: DVec3) -> Self {
        Self { time, pre: value, post: value }
    }
}

/// The channels of one bone, as offsets from its rest pose. A channel with no keys rests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoneKeys {
    pub position: Vec<Key>,
    pub rotation: Vec<Key>,
    pub scale: Vec<Key>,
}

impl BoneKeys {
    pub fn channel(&self, kind: ChannelKind) -> &[Key] {
        [&self.position, &self.rotation, &self.scale][kind as usize]
    }

    pub fn channel_mut(&mut self, kind: ChannelKind) -> &mut Vec<Key> {
        match kind {
            ChannelKind::Position => &mut self.position,
            ChannelKind::Rotation => &mut self.rotation,
            ChannelKind::Scale => &mut self.scale,
        }
    }

    /// The offsets that the game plays at `time`.
    #[inline]
    pub fn play(&self, time: f64) -> Offsets {
        let [position, rotation, scale] =
            ChannelKind::ALL.map(|kind| play(self.channel(kind), time).unwrap_or(kind.neutral()));
        Offsets { position, rotation, scale, ..Offsets::REST }
    }
}

/// What a channel plays at each of some `times` that never fall.
pub(super) fn play_all(keys: &[Key], neutral: DVec3, times: impl Iterator<Item = f64>) -> impl Iterator<Item = DVec3> {
    let mut next = 0;
    times.map(move |time| {
        while keys.get(next).is_some_and(|key| key.time <= time) {
            next += 1;
        }
        play_towards(keys, next, time).unwrap_or(neutral)
    })
}

#[inline]
fn play(keys: &[Key], time: f64) -> Option<DVec3> {
    play_towards(keys, keys.partition_point(|key| key.time <= time), time)
}

#[inline]
fn play_towards(keys: &[Key], next: usize, time: f64) -> Option<DVec3> {
    let (passed, ahead) = keys.split_at(next);
    match (passed.last(), ahead.first()) {
        (Some(from), Some(to)) => Some(from.post + (to.pre - from.post) * ((time - from.time) / (to.time - from.time))),
        (last, first) => last.map(|key| key.post).or(first.map(|key| key.pre)),
    }
}

/// The keys of one animation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keys {
    /// `animation_length`, in seconds.
    pub length: f64,
    /// In the order of the skeleton's joints.
    pub bones: Vec<BoneKeys>,
    /// What the model covers in all poses.
    pub bounds: Bounds,
}

impl Keys {
    pub fn count(&self) -> usize {
        self.bones.iter().flat_map(|bone| ChannelKind::ALL.map(|kind| bone.channel(kind).len())).sum()
    }

    /// The `bones` of an animation file.
    pub fn to_json(&self, joints: &[Joint]) -> Map<String, Value> {
        let moved = joints.iter().zip(&self.bones).filter_map(|(joint, bone)| {
            let kinds = ChannelKind::ALL.into_iter().filter(|&kind| !bone.channel(kind).is_empty());
            let channels: Map<_, _> = kinds.map(|kind| (kind.name().to_owned(), channel(bone.channel(kind)))).collect();
            (!channels.is_empty()).then(|| (joint.name.clone(), channels.into()))
        });
        moved.collect()
    }
}

/// The number nearest to `value` that has this many decimals, as a parser reads it.
pub fn round(value: f64, decimals: i32) -> f64 {
    let unit = (0..decimals).fold(1.0, |unit, _| unit * 10.0);
    // Adding 0 turns -0 into 0.
    (value * unit).round() / unit + 0.0
}

/// A number of the keys, every digit of which counts.
pub fn exact(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

fn triple(value: DVec3) -> Value {
    value.to_array().into_iter().map(exact).collect()
}

/// A time as the key of an object, always with a decimal point.
pub fn time_key(time: f64) -> String {
    if time.fract() == 0.0 { format!("{time:.1}") } else { time.to_string() }
}

fn channel(keys: &[Key]) -> Value {
    let entry = |key: &Key| match key.pre == key.post {
        true => triple(key.post),
        false => json!({"pre": triple(key.pre), "post": triple(key.post)}),
    };
    match keys {
        [only] if only.pre == only.post => entry(only),
        _ => keys.iter().map(|key| (time_key(key.time), entry(key))).collect(),
    }
}

/// A box along the axes of glTF space, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

/// Around nothing.
impl Default for Bounds {
    fn default() -> Self {
        Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY }
    }
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::default(), |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(super) fn moved(self, matrix: &DAffine3) -> Self {
        let middle = matrix.transform_point3(self.min.midpoint(self.max));
        let half = matrix.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: middle - half, max: middle + half }
    }
}
