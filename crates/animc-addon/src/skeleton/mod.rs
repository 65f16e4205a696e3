//! From the nodes of a source to the bones of a geometry.

mod binding;
mod cubes;
mod frames;
mod geometry;
mod given;
mod own;
mod player;
mod selection;
mod sticks;

use std::collections::BTreeMap;

use animc_bedrock::Joint;
pub use animc_compactor::Precision;
use animc_compactor::bedrock::{self as search, Animated, Armature, Mixing, reduce};
use animc_core::{Clip, Diagnostic, Length, Result, Rig, Texture, Validated};
use animc_transform::retarget::Method;
use glam::DVec3;

pub(super) use geometry::{Look, set_visible_bounds};
pub use given::GivenRig;
pub(super) use player::emote_target;
pub use player::player_geometry;

use crate::{Options, Profile};

/// The bones that an asset has on Bedrock, and how they follow its nodes.
#[derive(Clone, Debug)]
pub struct Skeleton {
    armature: Armature,
    /// For each node, the bone that moves as it does.
    bone_of: Vec<Option<usize>>,
    /// By node.
    locators: BTreeMap<usize, String>,
    /// For each node, how far its origin moves in its parent's space to sit on the pivot of a given rig. May be empty.
    shifts: Vec<DVec3>,
    pub(super) look: Look,
    pub(super) texture: Texture,
    /// Whether each channel has a key at both ends of its clip, as the mods need.
    key_ends: bool,
    /// The share of the tolerance that the keys aim for.
    strictness: f64,
    /// Why a tolerance may be out of reach.
    limitation: &'static str,
    warnings: Vec<Diagnostic>,
}

impl Skeleton {
    /// The skeleton that the writer gives `asset`. It depends on the clips too: on which nodes they move, and how.
    ///
    /// # Errors
    /// If a name in the options matches nothing.
    pub fn of(asset: &Validated, options: &Options, precision: Precision) -> Result<Self> {
        let retarget =
            || options.retarget.as_ref().ok_or_else(|| Diagnostic::new("the clips were not retargeted to the rig"));
        let skeleton = match (&options.rig, options.profile) {
            (_, Some(Profile::Emotecraft)) => player::emote_skeleton(asset, retarget()?, precision),
            (Some(rig), _) => rig.skeleton(asset, retarget()?, precision),
            (None, _) => own::skeleton(asset, &options.keep, precision)?,
        };
        let plants_feet = options.retarget.as_ref().is_some_and(|report| report.method == Method::Humanoid);
        Ok(Self {
            key_ends: options.profile.is_some(),
            strictness: if plants_feet { PLANTED_FEET } else { 1.0 },
            ..skeleton
        })
    }

    /// In the order of [`animc_compactor::bedrock::Keys::bones`].
    pub fn bones(&self) -> &[Joint] {
        self.joints().joints()
    }

    /// The bones as the game poses them.
    pub fn joints(&self) -> &animc_bedrock::Skeleton {
        self.armature.skeleton()
    }

    /// The bones with the nodes that they follow.
    pub fn armature(&self) -> &Armature {
        &self.armature
    }

    /// The bone that moves as `node` does, unless the node is left out. A still mesh shares its parent's.
    pub fn bone_of(&self, node: usize) -> Option<&str> {
        self.bone_of.get(node)?.map(|bone| self.bones()[bone].name.as_str())
    }

    /// Whether a bone follows some node.
    pub(super) fn is_driven(&self, bone: usize) -> bool {
        self.armature.is_driven(bone)
    }

    /// The locator that stands for `node`.
    pub fn locator_of(&self, node: usize) -> Option<&str> {
        self.locators.get(&node).map(String::as_str)
    }

    /// The image that the cubes show.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// What was renamed, changed or left out.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The keys of each of the `clips` of `rig`, which is the rig that the skeleton was made of.
    ///
    /// # Errors
    /// If a clip is too long, or the tolerance cannot be met.
    pub fn animate(&self, rig: &Rig, clips: &[Clip], precision: Precision, mixing: Mixing) -> Result<Vec<Animated>> {
        let (tolerance, key_ends) = (precision.tolerance, self.key_ends);
        // A bend turns about one axis, so it cannot make up for the errors of the bones above it.
        let bends =
            (0..self.bones().len()).any(|bone| self.is_driven(bone) && self.bones()[bone].name.ends_with("_bend"));
        let mixing = if bends && matches!(self.look, Look::Player) { Mixing::Layered } else { mixing };
        let search = search::Options {
            tolerance: tolerance.metres() * self.strictness,
            effort: precision.effort,
            mixing,
            key_ends,
        };
        let animated = if self.shifts.is_empty() {
            reduce(&self.armature, rig, clips, &search)?
        } else {
            let clips: Vec<Clip> = clips.iter().map(|clip| binding::shift_clip(clip, &self.shifts)).collect();
            reduce(&self.armature, &binding::shift_rig(rig, &self.shifts), &clips, &search)?
        };
        let worst = animated.iter().map(|clip| clip.worst).fold(Default::default(), animc_core::measure::MaxError::max);
        if worst.share <= 1.0 {
            return Ok(animated);
        }
        let (error, node, clip) = (tolerance.same_unit(worst.error), rig.label(worst.node), &clips[worst.clip].name);
        let why =
            if tolerance.px() < FINEST.px() { "it is finer than the decimals of a pack" } else { self.limitation };
        let message = format!(
            "the tolerance of {tolerance} cannot be met: {node:?} is {error} off in clip {clip:?} at {:.3} s; {why}",
            worst.time
        );
        Err(Diagnostic::new(message)
            .with_code("tolerance")
            .with_cure("change that motion, or give a larger --tolerance"))
    }
}

/// Keys that stray within the whole tolerance would make a planted foot slide by about ten times that a second.
const PLANTED_FEET: f64 = 0.5;
/// Below this, the rounding of pivots and times takes much of a tolerance.
const FINEST: Length = Length::from_px(0.001);
