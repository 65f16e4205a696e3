//! The order of an entity's scripts. Each reads what has played before it, so those of parents go first.

use std::collections::BTreeSet;

use animc_bedrock::files::ChannelKind;

use crate::ik::knee_and_hip;
use crate::request::Goal;
use crate::variants::Variant;

/// The channels that a script depends on and those that it takes over, each by its bone's name in lower case.
#[derive(Clone, Debug, Default)]
pub(super) struct Footprint {
    /// Scripts play in the order of this: the depth of the highest bone that they move, then positions first.
    pub rank: (usize, u8),
    pub reads: BTreeSet<(String, ChannelKind)>,
    writes: BTreeSet<(String, ChannelKind)>,
}

impl Footprint {
    pub fn new(variants: &[Variant], goal: &Goal) -> Self {
        use ChannelKind::{Position, Rotation};
        let mut footprint = Self::default();
        for (index, variant) in variants.iter().enumerate() {
            let (skeleton, joint) = (&variant.skeleton, variant.joint);
            let name = |joint: usize| skeleton.joints()[joint].name.to_lowercase();
            let (written, tier) = match goal {
                Goal::Target { .. } => (vec![(joint, Position)], 0),
                Goal::LookAt { .. } => (vec![(joint, Rotation)], 1),
                Goal::Ik { .. } => {
                    (knee_and_hip(skeleton, joint).into_iter().flatten().map(|it| (it, Rotation)).collect(), 1)
                }
                Goal::Line { .. } => (ChannelKind::ALL.map(|kind| (joint, kind)).into(), 2),
                Goal::Locate => (Vec::new(), 3),
            };
            if index == 0 {
                let depths = written.iter().map(|&(joint, _)| skeleton.lineage(joint).count());
                footprint.rank = (depths.min().unwrap_or(usize::MAX), tier);
            }
            // Where a locator is depends on all of its bone.
            let read = skeleton.lineage(joint).skip(usize::from(!matches!(goal, Goal::Locate)));
            footprint.reads.extend(read.flat_map(|link| ChannelKind::ALL.map(|kind| (name(link), kind))));
            footprint.reads.insert((name(joint), Position));
            footprint.writes.extend(written.into_iter().map(|(joint, kind)| (name(joint), kind)));
        }
        footprint.reads.extend(footprint.writes.clone());
        footprint
    }

    /// A bone through which this script changes what `other` depends on.
    pub fn disturbs(&self, other: &Self) -> Option<&str> {
        self.writes.iter().find(|channel| other.reads.contains(channel)).map(|channel| channel.0.as_str())
    }
}
