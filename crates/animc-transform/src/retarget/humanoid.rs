//! Which node of a rig is which part of a body.

use glam::DVec3;

/// The places of the limbs in [`Humanoid::limbs`]. Left comes before right.
pub(super) const ARMS: [usize; 2] = [0, 1];
pub(super) const LEGS: [usize; 2] = [2, 3];
pub(super) const LIMB_NAMES: [&str; 4] = ["left arm", "right arm", "left leg", "right leg"];

/// An arm or a leg.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Limb {
    pub clavicle: Option<usize>,
    /// The upper arm or the thigh; all of a rigid limb.
    pub upper: usize,
    /// The forearm or the shin.
    pub lower: Option<usize>,
    /// The hand or the foot. It need not be a child of the limb.
    pub end: Option<usize>,
    /// What a hand holds, or a foot's toes.
    pub extra: Option<usize>,
    /// The wrist or the ankle at rest, in the world.
    pub tip: DVec3,
}

impl Limb {
    pub fn rigid(upper: usize, tip: DVec3) -> Self {
        Self { clavicle: None, upper, lower: None, end: None, extra: None, tip }
    }

    /// The node that carries the tip.
    pub fn last(&self) -> usize {
        self.lower.unwrap_or(self.upper)
    }
}

/// One part of a body. A number is a place in [`Humanoid::limbs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Base,
    Pelvis,
    Chest,
    Head,
    Clavicle(usize),
    Upper(usize),
    Lower(usize),
    End(usize),
    Extra(usize),
}

impl Slot {
    pub fn all() -> impl Iterator<Item = Self> {
        let of_limb = |limb| [Self::Clavicle, Self::Upper, Self::Lower, Self::End, Self::Extra].map(|slot| slot(limb));
        [Self::Chest, Self::Pelvis, Self::Base, Self::Head].into_iter().chain((0..4).flat_map(of_limb))
    }
}

/// Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Humanoid {
    /// The node that holds the whole body, where that is not the pelvis: the player's `root`.
    pub base: Option<usize>,
    /// From the pelvis to the chest. A trunk in one piece is one node.
    pub spine: Vec<usize>,
    pub neck: Vec<usize>,
    pub head: Option<usize>,
    pub limbs: [Option<Limb>; 4],
    /// The axis along which it stands at rest.
    pub up: DVec3,
}

impl Humanoid {
    pub fn is_complete(&self) -> bool {
        self.limbs.iter().all(Option::is_some)
    }

    pub fn get(&self, slot: Slot) -> Option<usize> {
        match slot {
            Slot::Base => self.base,
            Slot::Pelvis => self.spine.first().copied(),
            Slot::Chest => self.spine.last().copied(),
            Slot::Head => self.head,
            Slot::Clavicle(limb) => self.limbs[limb].as_ref()?.clavicle,
            Slot::Upper(limb) => Some(self.limbs[limb].as_ref()?.upper),
            Slot::Lower(limb) => self.limbs[limb].as_ref()?.lower,
            Slot::End(limb) => self.limbs[limb].as_ref()?.end,
            Slot::Extra(limb) => self.limbs[limb].as_ref()?.extra,
        }
    }

    pub fn slot_of(&self, node: usize) -> Option<Slot> {
        Slot::all().find(|&slot| self.get(slot) == Some(node))
    }

    /// Each node with the name of its part, from the trunk outwards.
    pub fn parts(&self) -> Vec<(String, usize)> {
        let mut parts: Vec<(String, usize)> = self.base.iter().map(|&node| ("root".to_owned(), node)).collect();
        for (index, &node) in self.spine.iter().enumerate() {
            let name = match index {
                _ if self.spine.len() == 1 => "trunk",
                0 => "pelvis",
                _ if index + 1 == self.spine.len() => "chest",
                _ => "spine",
            };
            parts.push((name.to_owned(), node));
        }
        parts.extend(self.neck.iter().map(|&node| ("neck".to_owned(), node)));
        parts.extend(self.head.map(|node| ("head".to_owned(), node)));
        for (index, limb) in self.limbs.iter().enumerate() {
            let Some(limb) = limb else { continue };
            let names = match (ARMS.contains(&index), limb.lower.is_some()) {
                (true, true) => ["clavicle", "upper arm", "forearm", "hand", "item"],
                (true, false) => ["clavicle", "arm", "", "hand", "item"],
                (false, true) => ["", "thigh", "shin", "foot", "toes"],
                (false, false) => ["", "leg", "", "foot", "toes"],
            };
            let nodes = [limb.clavicle, Some(limb.upper), limb.lower, limb.end, limb.extra];
            for (name, node) in names.into_iter().zip(nodes) {
                parts.extend(node.map(|node| (format!("{} {name}", ["left", "right"][index % 2]), node)));
            }
        }
        parts
    }

    /// For each node of a rig of `count`, whether it is a part.
    pub fn mask(&self, count: usize) -> Vec<bool> {
        let mut mask = vec![false; count];
        for (_, node) in self.parts() {
            mask[node] = true;
        }
        mask
    }
}
