//! Which node of one rig drives which bone of another.

use std::path::Path;

use animc_core::{Diagnostic, Result, Rig, Role};
use animc_files::json::{Json, Problem};
use animc_files::{names, unknown_name};
use animc_mixer::bone_names::{Bone, match_by_name};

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
            Some((node, bone)) => self.insert(node, bone),
            None => {
                let bytes =
                    animc_files::read_file(path).map_err(|error| error.with_cure("give NODE=BONE, or a JSON file"))?;
                self.0.extend(parse_map(&bytes).map_err(|error| error.in_file(path))?);
            }
        }
        Ok(())
    }

    /// Pairs a node with a bone. An empty `bone` leaves the node out, with all below it.
    pub fn insert(&mut self, node: &str, bone: &str) {
        self.0.push((node.to_owned(), bone.to_owned()));
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    /// For each bone of `to`, its node of `rig`: by this map, and then by name.
    ///
    /// # Errors
    /// If the map names what does not exist, or gives a bone two nodes.
    pub(super) fn pair(&self, rig: &Rig, to: &Rig) -> Result<Vec<Option<usize>>> {
        let legal = [rig, to].map(names::of_nodes);
        let mut nodes = self.resolve(rig, to)?.0;
        match_by_name(&Bone::all_of(rig, &legal[0]), &Bone::all_of(to, &legal[1]), &mut nodes);
        Ok(nodes)
    }

    /// The node that this map gives each bone of `target`, and for each node whether it is left out.
    pub(super) fn resolve(&self, rig: &Rig, target: &Rig) -> Result<(Vec<Option<usize>>, Vec<bool>)> {
        let legal = names::of_nodes(rig);
        let mut is_dropped = vec![false; rig.nodes.len()];
        let mut nodes = vec![None; target.nodes.len()];
        for (from, to) in &self.0 {
            let spelled = by_preference(rig).find(|&node| rig.nodes[node].name == *from);
            let node = spelled.or_else(|| legal.iter().position(|name| *name == names::legal(from, "bone")));
            let node = node.ok_or_else(|| unknown_name("node", from, rig.nodes.iter().map(|node| &*node.name)))?;
            if to.is_empty() {
                is_dropped[node] = true;
                continue;
            }
            let bones = || target.nodes.iter().map(|bone| &*bone.name);
            let bone = by_preference(target).find(|&bone| target.nodes[bone].name.eq_ignore_ascii_case(to));
            let bone = bone.ok_or_else(|| unknown_name("bone", to, bones()))?;
            if nodes[bone].replace(node).is_some_and(|other| other != node) {
                let message = format!("the bone {to:?} is given two nodes");
                return Err(Diagnostic::new(message).with_cure("keep the one that it should follow"));
            }
        }
        for (index, node) in rig.nodes.iter().enumerate() {
            is_dropped[index] |= node.parent.is_some_and(|parent| is_dropped[parent]);
        }
        Ok((nodes, is_dropped))
    }
}

fn parse_map(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let text = animc_files::text::decode(bytes)?;
    let root = Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?;
    let wrong = |json: &Json| {
        let help = "write it like {\"upper_arm.R\": \"rightArm\"}";
        Problem::new("structure", json.span, "a bone map is an object of names", help).to_diagnostic(&text)
    };
    if !root.is_object() {
        return Err(wrong(&root));
    }
    let pair = |member: &animc_files::json::Member| {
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
