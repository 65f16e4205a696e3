//! The edits of one clip, in the one order that `animc.toml` and `animc blend` share.

use animc_core::{Clip, Diagnostic, LoopMode, Result, Rig};
use animc_mixer::edit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClipEdit {
    Trim([f64; 2]),
    Speed(f64),
    Reverse,
    Mirror,
    /// Of this node, or else of the one that travels.
    StripRootMotion(Option<usize>),
    CloseLoop(f64),
    Looping(LoopMode),
}

impl ClipEdit {
    /// Gives a warning where the edit may not do what was meant.
    pub fn apply(self, clip: &mut Clip, rig: &Rig) -> Result<Option<Diagnostic>> {
        match self {
            Self::Trim([from, to]) => edit::trim(clip, from, to)?,
            Self::Speed(factor) => edit::speed(clip, factor)?,
            Self::Reverse => edit::reverse(clip),
            Self::Mirror => {
                let pairs = edit::mirror_pairs(rig);
                edit::mirror(clip, rig, &pairs);
                if rig.nodes.len() > 1 && pairs.iter().copied().eq(0..pairs.len()) {
                    let warning = Diagnostic::new("no bone has a twin on the other side, so each is mirrored alone");
                    return Ok(Some(warning.with_cure("name them like arm.L and arm.R, or left_arm and right_arm")));
                }
            }
            Self::StripRootMotion(node) => {
                let node = node.or_else(|| edit::root_of_motion(clip, rig));
                if node.is_none_or(|node| edit::take_root_motion(clip, rig, node).constant_value().is_some()) {
                    return Ok(Some(Diagnostic::new(format!("{:?} has no root motion to take out", clip.name))));
                }
            }
            Self::CloseLoop(seconds) => edit::close_loop(clip, seconds)?,
            Self::Looping(mode) => clip.looping = mode,
        }
        Ok(None)
    }
}
