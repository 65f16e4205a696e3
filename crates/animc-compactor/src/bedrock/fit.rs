//! Fits the bones of one clip, parents first.

use std::sync::{Arc, OnceLock};

use animc_bedrock::files::ChannelKind;
use glam::{DAffine3, DVec3};
use rayon::Scope;

use super::channel::Channel;
use super::clip_fit::ClipFit;
use super::motion::State;
use super::{BoneKeys, Keys};

/// The order of the fit: each channel makes up for those before it.
const ORDER: [ChannelKind; 3] = [ChannelKind::Position, ChannelKind::Scale, ChannelKind::Rotation];

impl ClipFit<'_> {
    pub fn fit(&self) -> Keys {
        let fitted = vec![OnceLock::new(); self.armature.len()];
        let roots = (0..fitted.len()).filter(|&bone| self.armature.parent(bone).is_none());
        rayon::scope(|scope| self.spawn(scope, roots, vec![DAffine3::IDENTITY], &fitted));
        let bones = fitted.into_iter().map(|keys| keys.into_inner().unwrap_or_default()).collect();
        Keys { length: self.samples.length, bones, ..Keys::default() }
    }

    /// Fits `bones`, whose parent plays `parent`, and all below them. Each is a task, so no limb waits for another.
    fn spawn<'s>(
        &'s self,
        scope: &Scope<'s>,
        bones: impl Iterator<Item = usize>,
        parent: Vec<DAffine3>,
        fitted: &'s [OnceLock<BoneKeys>],
    ) {
        let parent = Arc::new(parent);
        for (bone, parent) in bones.zip(std::iter::repeat(parent)) {
            scope.spawn(move |scope| {
                let (keys, played) = self.fit_bone(bone, &parent);
                fitted[bone].get_or_init(|| keys);
                self.spawn(scope, self.armature.children[bone].iter().copied(), played, fitted);
            });
        }
    }

    /// The keys of a bone and the world matrices that they give, under a parent that plays `parent`.
    fn fit_bone(&self, bone: usize, parent: &[DAffine3]) -> (BoneKeys, Vec<DAffine3>) {
        let motion = &self.motion.bones[bone];
        let magnified = [DAffine3::from_scale(DVec3::splat(motion.gain))];
        let parent = if self.budget.closes_loop() { parent } else { &magnified };
        let (mut keys, mut played) = (BoneKeys::default(), None);
        for kind in ORDER.into_iter().filter(|&kind| motion.states[kind as usize] == State::Posed) {
            *keys.channel_mut(kind) = vec![Channel::new(self, bone, parent, kind).constant()];
        }
        let mut moving = ORDER.into_iter().filter(|&kind| motion.moves(kind)).peekable();
        while let Some(kind) = moving.next() {
            played = Channel::new(self, bone, parent, kind).fit(&mut keys, moving.peek().is_none());
        }
        let still = || {
            let local = self.armature.played(bone, &keys.play(0.0));
            parent.iter().map(|parent| *parent * local).collect()
        };
        let played = if self.armature.children[bone].is_empty() { Vec::new() } else { played.unwrap_or_else(still) };
        (keys, played)
    }
}
