//! Which clip and which node of one asset is which of another.

use std::collections::{BTreeMap, VecDeque};

use animc_core::{Asset, Rig};
use animc_files::names;

/// A partner on the other side for each item of one side, where it has one.
#[derive(Clone, Debug)]
pub(super) struct Pairs {
    pub partners: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairs {
    fn new(ours: usize, theirs: usize) -> Self {
        Self { partners: vec![None; ours], taken: vec![false; theirs] }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.partners.iter().enumerate().filter_map(|(ours, theirs)| Some((ours, (*theirs)?)))
    }

    /// The items of each side that have no partner.
    pub fn unpaired(&self) -> [Vec<usize>; 2] {
        [
            (0..self.partners.len()).filter(|&ours| self.partners[ours].is_none()).collect(),
            (0..self.taken.len()).filter(|&theirs| !self.taken[theirs]).collect(),
        ]
    }

    fn join(&mut self, ours: usize, theirs: usize) {
        (self.partners[ours], self.taken[theirs]) = (Some(theirs), true);
    }

    /// Pairs free items whose keys are equal, in their order. Our key may depend on the partners found so far.
    fn by_key<K: Ord>(&mut self, our_key: impl Fn(usize, &[Option<usize>]) -> K, their_key: impl Fn(usize) -> K) {
        let [ours, theirs] = self.unpaired();
        let mut waiting: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
        theirs.into_iter().for_each(|item| waiting.entry(their_key(item)).or_default().push_back(item));
        for item in ours {
            if let Some(found) = waiting.get_mut(&our_key(item, &self.partners)).and_then(VecDeque::pop_front) {
                self.join(item, found);
            }
        }
    }

    fn by_names(&mut self, ours: &[String], theirs: &[String]) {
        self.by_key(|item, _| &ours[item], |item| &theirs[item]);
    }
}

/// Pairs by name, and by the name that a writer would give. `renamed` tries the latter first.
pub(super) fn nodes(ours: &Rig, theirs: &Rig, renamed: bool) -> Pairs {
    let mut pairs = Pairs::new(ours.nodes.len(), theirs.nodes.len());
    let legal = [ours, theirs].map(names::of_nodes);
    if renamed {
        pairs.by_names(&legal[0], &legal[1]);
    }
    // Of nodes that share a name, the one under the same parent is meant.
    pairs.by_key(
        |node, partners| (&ours.nodes[node].name, ours.nodes[node].parent.map(|parent| partners[parent])),
        |node| (&theirs.nodes[node].name, theirs.nodes[node].parent.map(Some)),
    );
    pairs.by_key(|node, _| &ours.nodes[node].name, |node| &theirs.nodes[node].name);
    pairs.by_names(&legal[0], &legal[1]);
    pairs
}

/// Pairs by name, by the name that a writer would give, by the end of a Bedrock id, or as the only clips.
pub(super) fn clips(ours: &Asset, theirs: &Asset, renamed: bool) -> Pairs {
    let mut pairs = Pairs::new(ours.clips.len(), theirs.clips.len());
    let given = [ours, theirs].map(|asset| asset.clips.iter().map(|clip| clip.name.clone()).collect::<Vec<_>>());
    let legal = [ours, theirs].map(|asset| names::of_clips(&asset.clips));
    let short = [0, 1].map(|side| {
        let shorten = |(given, legal): (&String, &String)| match given.strip_prefix("animation.") {
            Some(id) => id.rsplit('.').next().unwrap_or(id).to_lowercase(),
            None => legal.clone(),
        };
        given[side].iter().zip(&legal[side]).map(shorten).collect::<Vec<_>>()
    });
    for names in if renamed { [&legal, &given, &short] } else { [&given, &legal, &short] } {
        pairs.by_names(&names[0], &names[1]);
    }
    if ours.clips.len() == 1 && theirs.clips.len() == 1 {
        pairs.join(0, 0);
    }
    pairs
}
