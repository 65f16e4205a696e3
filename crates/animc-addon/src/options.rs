//! What a user can choose about Bedrock outputs.

use animc_transform::retarget::{Report, Target};

use crate::skeleton::emote_target;
use crate::{GivenRig, PackVersion};

/// What only Bedrock packs take.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Nodes that get a bone although they move nothing visible: patterns of their source names or legal names.
    pub keep: Vec<String>,
    /// The user's own geometry, to animate in place of one that is made from the source.
    pub rig: Option<GivenRig>,
    /// What bound the asset to [`Self::target`].
    pub retarget: Option<Report>,
    pub profile: Option<Profile>,
    /// The version of the packs, in place of one above that of the output which they replace.
    pub pack_version: Option<PackVersion>,
}

impl Options {
    /// The bones that exist already, to which an asset must be retargeted before it is written.
    pub fn target(&self) -> Option<Target> {
        match (&self.rig, self.profile) {
            (_, Some(Profile::Emotecraft)) => Some(emote_target()),
            (rig, _) => rig.as_ref().map(GivenRig::target),
        }
    }
}

/// A mod's names, layout and limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// GeckoLib 5.
    Geckolib,
    /// GeckoLib 4, which looks in other folders.
    Geckolib4,
    Emotecraft,
}
