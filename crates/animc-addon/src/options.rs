//! What a user can choose about Bedrock outputs.

use animc_transform::retarget::BoneMap;

use crate::{GivenRig, PackVersion};

/// What only Bedrock packs take.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Nodes that get a bone although they move nothing visible: patterns of their source names or legal names.
    pub keep: Vec<String>,
    /// The user's own geometry, to animate in place of one that is made from the source.
    pub rig: Option<GivenRig>,
    /// Pairs for [`Self::rig`] and [`Profile::Emotecraft`] that names alone do not give.
    pub map: BoneMap,
    pub profile: Option<Profile>,
    /// The version of the packs, in place of one above that of the output which they replace.
    pub pack_version: Option<PackVersion>,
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
