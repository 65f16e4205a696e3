//! Moves clips from one rig to another.

mod bone_map;

use animc_core::{Clip, Diagnostic, Result, Rig};
use animc_mixer::edit::retarget_pairs;

pub use bone_map::BoneMap;

/// Makes clips of the rig `from` clips of the rig `to`. The warnings name the bones whose motion is lost.
///
/// # Errors
/// If the map is wrong, or a clip loses all its motion.
pub fn retarget(clips: &mut [Clip], from: &Rig, to: &Rig, map: &BoneMap) -> Result<Vec<Diagnostic>> {
    let mut pairs = vec![None; from.nodes.len()];
    for (bone, node) in map.pair(from, to)?.into_iter().enumerate() {
        node.into_iter().for_each(|node| pairs[node] = Some(bone));
    }
    let help = "give the bones of both rigs the same names";
    let mut warnings = Vec::new();
    for clip in clips {
        let lost: Vec<String> =
            retarget_pairs(clip, from, to, &pairs).into_iter().map(|node| from.label(node)).collect();
        if lost.is_empty() {
            continue;
        }
        if clip.tracks.is_empty() {
            return Err(
                Diagnostic::new(format!("the rig has none of the bones that {:?} moves", clip.name)).with_cure(help)
            );
        }
        let message = format!("{:?} loses the motion of bones that the rig lacks: {}", clip.name, lost.join(", "));
        warnings.push(Diagnostic::new(message).with_cure(help));
    }
    Ok(warnings)
}
