//! Keys as a file holds them, and how Bedrock plays them.

use animc_bedrock::Offsets;
use animc_bedrock::files::ChannelKind;
use glam::DVec3;

use super::Bounds;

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

    /// Whether the bone stays in one pose.
    pub(super) fn is_still(&self) -> bool {
        ChannelKind::ALL.iter().all(|&kind| is_constant(self.channel(kind)))
    }
}

fn is_constant(keys: &[Key]) -> bool {
    keys.len() < 2 && keys.iter().all(|key| key.pre == key.post)
}

#[inline]
fn play(keys: &[Key], time: f64) -> Option<DVec3> {
    let (passed, ahead) = keys.split_at(keys.partition_point(|key| key.time <= time));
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
}
