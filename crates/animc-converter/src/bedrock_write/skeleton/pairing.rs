//! Which node drives which bone of a skeleton that exists.

use std::path::Path;

use animc_bedrock::json::{Json, Problem};
use animc_bedrock::{Skeleton, names};
use animc_core::{Diagnostic, Result, Rig, Role};

/// Pairs of a source's node and a bone, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BoneMap(Vec<(String, String)>);

impl BoneMap {
    /// Adds `NODE=BONE`, or else the pairs in the JSON file of that name: `{"NODE": "BONE"}`.
    ///
    /// # Errors
    /// If the file cannot be read, or is not such an object.
    pub fn add(&mut self, pair_or_file: &str) -> Result<()> {
        let path = Path::new(pair_or_file);
        match pair_or_file.rsplit_once('=').filter(|_| !path.is_file()) {
            Some((node, bone)) => self.0.push((node.to_owned(), bone.to_owned())),
            None => {
                let bytes =
                    crate::read_file(path).map_err(|error| error.with_cure("give NODE=BONE, or a JSON file"))?;
                self.0.extend(parse_map(&bytes).map_err(|error| error.in_file(path))?);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn names_bone(&self, name: &str) -> bool {
        self.0.iter().any(|(_, bone)| bone.eq_ignore_ascii_case(name))
    }

    /// For each bone, the node that the map gives it.
    fn resolve(&self, rig: &Rig, legal: &[String], skeleton: &Skeleton) -> Result<Vec<Option<usize>>> {
        let unknown = |kind: &str, name: &str, known: Vec<&str>| {
            let help = animc_molang::did_you_mean(name, known.iter().copied()).map_or_else(
                || format!("the first {kind}s are {}", known[..known.len().min(12)].join(", ")),
                |like| format!("did you mean {like:?}?"),
            );
            Diagnostic::new(format!("--map names the {kind} {name:?}, which does not exist")).with_cure(help)
        };
        let mut nodes = vec![None; skeleton.joints().len()];
        for (from, to) in &self.0 {
            let spelled = by_preference(rig).find(|&node| rig.nodes[node].name == *from);
            let node = spelled.or_else(|| legal.iter().position(|name| *name == names::legal(from, "bone")));
            let node = node.ok_or_else(|| unknown("node", from, rig.nodes.iter().map(|node| &*node.name).collect()))?;
            let bones = || skeleton.joints().iter().map(|joint| &*joint.name).collect();
            let bone = skeleton.find(to).ok_or_else(|| unknown("bone", to, bones()))?;
            if nodes[bone].replace(node).is_some_and(|other| other != node) {
                let message = format!("--map gives the bone {to:?} two nodes");
                return Err(Diagnostic::new(message).with_cure("keep the one that it should follow"));
            }
        }
        Ok(nodes)
    }
}

fn parse_map(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let text = animc_core::text::decode(bytes)?;
    let root = Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?;
    let wrong = |json: &Json| {
        let help = "write it like {\"upper_arm.R\": \"rightArm\"}";
        Problem::new("structure", json.span, "a bone map is an object of names", help).to_diagnostic(&text)
    };
    if !root.is_object() {
        return Err(wrong(&root));
    }
    let pair = |member: &animc_bedrock::json::Member| {
        Ok((member.key.value.clone(), member.value.as_str().ok_or_else(|| wrong(&member.value))?.to_owned()))
    };
    root.members().iter().map(pair).collect()
}

/// Joints before other nodes, since a mesh often has the name of its joint.
fn by_preference(rig: &Rig) -> impl Iterator<Item = usize> + '_ {
    let with =
        |is_bone: bool| (0..rig.nodes.len()).filter(move |&node| (rig.nodes[node].role == Role::Bone) == is_bone);
    with(true).chain(with(false))
}

/// What is left of a name without its spelling: `arm.R`, `Right Arm`, `rightArm` and `rig:r_arm` are all `armright`.
pub fn gist(name: &str) -> String {
    let name = name.rsplit(':').next().unwrap_or(name);
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let (mut rest, mut side) = (String::new(), "");
    for word in names::legal(&spaced, "").split('_') {
        let named = ["left", "right"].into_iter().find(|side| word == &side[..1] || word.starts_with(side));
        side = named.unwrap_or(side);
        rest.push_str(named.map_or(word, |side| word.strip_prefix(side).unwrap_or("")));
    }
    rest + side
}

/// One way to spell a node, and the name of a bone, for comparing them.
type Spelling<'a> = (&'a dyn Fn(usize) -> String, &'a dyn Fn(&str) -> String);

/// For each bone its node: by the map, then by the name as the writer spells it, then by its [`gist`].
pub fn pair(rig: &Rig, skeleton: &Skeleton, map: &BoneMap) -> Result<Vec<Option<usize>>> {
    let legal = names::of_nodes(rig);
    let mut nodes = map.resolve(rig, &legal, skeleton)?;
    let mut is_free = vec![true; rig.nodes.len()];
    nodes.iter().flatten().for_each(|&node| is_free[node] = false);
    let lower = |name: &str| name.to_lowercase();
    let spellings: [Spelling<'_>; 3] = [
        (&|node| lower(&rig.nodes[node].name), &lower),
        (&|node| legal[node].clone(), &lower),
        (&|node| gist(&rig.nodes[node].name), &gist),
    ];
    for joints_only in [true, false] {
        for (of_node, of_bone) in spellings {
            let open = skeleton.joints().iter().enumerate().rev().filter(|(bone, _)| nodes[*bone].is_none());
            let mut open: std::collections::BTreeMap<_, _> =
                open.map(|(bone, joint)| (of_bone(&joint.name), bone)).collect();
            for node in (0..rig.nodes.len()).filter(|&node| !joints_only || rig.nodes[node].role == Role::Bone) {
                if let Some(bone) = is_free[node].then(|| open.remove(&of_node(node))).flatten() {
                    (nodes[bone], is_free[node]) = (Some(node), false);
                }
            }
        }
    }
    Ok(nodes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_side_have_one_gist() {
        for name in ["arm.R", "Right Arm", "rightArm", "rightarm", "mixamorig:RightArm", "R_arm", "arm_right"] {
            assert_eq!(gist(name), "armright", "{name}");
        }
        assert_ne!(gist("arm.L"), gist("arm.R"));
        assert_eq!(gist("leg0"), "leg0");
    }
}
