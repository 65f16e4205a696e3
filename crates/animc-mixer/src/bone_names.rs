//! The one matcher of bone names.

use std::collections::BTreeMap;

use animc_core::{Rig, Role};

/// A node as the matcher sees it.
#[derive(Clone, Copy, Debug)]
pub struct Bone<'a> {
    name: &'a str,
    /// The name that a writer gives it.
    alias: &'a str,
    is_joint: bool,
}

impl<'a> Bone<'a> {
    /// The nodes of a rig. One that has no entry in `aliases` has only its name.
    pub fn all_of(rig: &'a Rig, aliases: &'a [String]) -> Vec<Self> {
        let nodes = rig.nodes.iter().enumerate();
        let bones = nodes.map(|(index, node)| Self {
            name: &node.name,
            alias: aliases.get(index).unwrap_or(&node.name),
            is_joint: node.role == Role::Bone,
        });
        bones.collect()
    }
}

/// What is left of a name without its spelling: `arm.R`, `Right Arm`, `rightArm` and `rig:r_arm` are all `armright`.
pub fn canonical_bone_name(name: &str) -> String {
    let name = name.rsplit(':').next().unwrap_or(name);
    // Programs that allow no colon turn Mixamo's `mixamorig1:Hips` into `mixamorig1_Hips` or `mixamorig1Hips`.
    let name = name.strip_prefix("mixamorig").map_or(name, |rest| rest.trim_start_matches(char::is_numeric));
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    let (mut rest, mut side) = (String::new(), "");
    for word in spaced.split(|letter: char| !letter.is_alphanumeric()) {
        let named = ["left", "right"].into_iter().find(|side| word == &side[..1] || word.starts_with(side));
        side = named.unwrap_or(side);
        rest.push_str(named.map_or(word, |side| word.strip_prefix(side).unwrap_or("")));
    }
    rest + side
}

/// Gives each bone of `to` that has no partner in `partners` yet a free one of `from`, by ever looser spellings.
/// Joints choose and are chosen first, since a mesh often has the name of its joint. Equal names pair in their order.
pub fn match_by_name(from: &[Bone], to: &[Bone], partners: &mut [Option<usize>]) {
    let spellings: [fn(&Bone) -> String; 5] = [
        |bone| bone.name.to_owned(),
        |bone| bone.name.to_lowercase(),
        |bone| bone.alias.to_lowercase(),
        |bone| canonical_bone_name(bone.name),
        |bone| canonical_bone_name(bone.alias),
    ];
    let mut is_free = vec![true; from.len()];
    partners.iter().flatten().for_each(|&node| is_free[node] = false);
    let mut targets: Vec<usize> = (0..to.len()).collect();
    targets.sort_by_key(|&bone| !to[bone].is_joint);
    for joints_only in [true, false] {
        for spelling in spellings {
            let mut open: BTreeMap<String, Vec<usize>> = BTreeMap::new();
            for &bone in targets.iter().rev().filter(|&&bone| partners[bone].is_none()) {
                open.entry(spelling(&to[bone])).or_default().push(bone);
            }
            for (node, source) in from.iter().enumerate().filter(|(_, source)| source.is_joint || !joints_only) {
                if is_free[node]
                    && let Some(bone) = open.get_mut(&spelling(source)).and_then(Vec::pop)
                {
                    partners[bone] = Some(node);
                    is_free[node] = false;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_side_have_one_canonical_name() {
        for name in ["arm.R", "Right Arm", "rightArm", "rightarm", "mixamorig:RightArm", "R_arm", "arm_right"] {
            assert_eq!(canonical_bone_name(name), "armright", "{name}");
        }
        assert_ne!(canonical_bone_name("arm.L"), canonical_bone_name("arm.R"));
        assert_eq!(canonical_bone_name("leg0"), "leg0");
    }
}
