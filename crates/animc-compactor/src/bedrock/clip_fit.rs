//! What the fits of all channels of a clip work from, and what their keys play.

use animc_bedrock::Offsets;
use animc_bedrock::files::ChannelKind;
use glam::DAffine3;

use super::budget::Budget;
use super::keys::play_all;
use super::motion::{ClipMotion, at};
use super::sample_times::SampleTimes;
use super::{Armature, BoneKeys, Options};

pub struct ClipFit<'a> {
    pub armature: &'a Armature,
    pub samples: &'a SampleTimes,
    pub motion: &'a ClipMotion,
    pub budget: Budget<'a>,
    pub options: &'a Options,
    /// Whether a channel that moves has keys at both ends of the clip.
    pub pin_ends: bool,
}

/// One bone as its keys play it, at each sample.
#[derive(Default)]
pub struct Played {
    offsets: Vec<Offsets>,
    pub worlds: Vec<DAffine3>,
}

impl Played {
    /// Plays `keys` under a parent that plays `parent`, and gives whether each sample has changed.
    pub fn update(&mut self, clip: &ClipFit<'_>, bone: usize, keys: &BoneKeys, parent: &[DAffine3]) -> Vec<bool> {
        let samples = &clip.samples.all;
        let is_first = self.worlds.is_empty();
        self.offsets.resize(samples.len(), Offsets::REST);
        self.worlds.resize(samples.len(), DAffine3::IDENTITY);
        let [positions, rotations, scales] = ChannelKind::ALL
            .map(|kind| play_all(keys.channel(kind), kind.neutral(), samples.iter().map(|sample| sample.clock)));
        let mut changed = vec![is_first; samples.len()];
        for (sample, ((position, rotation), scale)) in positions.zip(rotations).zip(scales).enumerate() {
            let offsets = Offsets { position, rotation, scale, ..Offsets::REST };
            if is_first || offsets != self.offsets[sample] {
                changed[sample] = true;
                self.offsets[sample] = offsets;
                self.worlds[sample] = *at(parent, sample) * clip.armature.played(bone, &offsets);
            }
        }
        changed
    }
}
