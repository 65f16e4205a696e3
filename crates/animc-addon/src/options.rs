//! What a user can choose about Bedrock outputs.

use std::fmt;
use std::sync::Arc;

use animc_core::Result;
use animc_transform::retarget::BoneMap;

use crate::{GivenRig, Packs, Profile};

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
    pub hook: Option<Hook>,
}

/// A last change to the files of the packs, before they are zipped.
#[derive(Clone)]
pub struct Hook(pub(crate) Arc<HookFn>);

type HookFn = dyn Fn(&mut Packs) -> Result<()> + Send + Sync;

impl Hook {
    pub fn new(change: impl Fn(&mut Packs) -> Result<()> + Send + Sync + 'static) -> Self {
        Self(Arc::new(change))
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Hook")
    }
}
