//! Decides which node of the source drives which of the target, and by which method.

use animc_core::Result;
use glam::DVec3;

use super::detect::{self, kind_of, limb};
use super::figure::Figure;
use super::followers::Follower;
use super::hierarchy::pair_by_hierarchy;
use super::humanoid::{Humanoid, Slot};
use super::similarity::{self, Placement};
use super::{BoneMap, TargetKind};

/// How far apart the joints of one build may be, in limb lengths: the slim player is roughly the wide one.
const ROUGHLY: f64 = 0.07;
const CLOSELY: f64 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The rigs are alike, and the curves are copied.
    Direct,
    /// Other creatures: each bone turns as its partner does, whatever lies between them.
    Hierarchy,
    /// Unlike humanoids: the stances are aligned, and the feet planted.
    Humanoid,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Hierarchy => "hierarchy",
            Self::Humanoid => "humanoid",
        }
    }
}

pub(super) struct Pairing {
    pub method: Method,
    /// For each node of the target, its node of the source.
    pub nodes: Vec<Option<usize>>,
    /// The same by the user's map and by names alone, and by the map alone.
    pub by_name: Vec<Option<usize>>,
    pub mapped: Vec<Option<usize>>,
    /// For each node of the source, whether the user left it out.
    pub is_dropped: Vec<bool>,
    /// Of the source and the target.
    pub bodies: [Option<Humanoid>; 2],
    /// Whether the bodies were paired as humanoids.
    pub as_humanoids: bool,
    pub placement: Placement,
    pub followers: Vec<Follower>,
}

pub(super) fn pair(source: &Figure, target: &Figure, kind: TargetKind, map: &BoneMap) -> Result<Pairing> {
    let (mapped, is_dropped) = map.resolve(source.rig, target.rig).map_err(|error| error.about("--map"))?;
    let mut by_name = map.pair(source.rig, target.rig)?;
    for node in &mut by_name {
        *node = node.filter(|&node| !is_dropped[node]);
    }
    let mut bodies = [detect::find(source, false), detect::find(target, kind != TargetKind::Character)];
    apply_map([source, target], &mut bodies, &mapped, &is_dropped);
    let (nodes, placement) = (by_name.clone(), Placement::NONE);
    let mut pairing = Pairing {
        method: Method::Direct,
        nodes,
        by_name,
        mapped,
        is_dropped,
        bodies,
        as_humanoids: false,
        placement,
        followers: Vec::new(),
    };
    let is_complete = pairing.bodies.each_ref().map(|body| body.as_ref().is_some_and(Humanoid::is_complete));

    if let [Some(from), Some(to)] = &pairing.bodies {
        let by_parts = by_parts([from, to], &pairing.by_name, &pairing.mapped);
        let fit =
            |nodes: &[Option<usize>], near| similarity::same_stance([source, target], [from, to], nodes, kind, near);
        // An emote's `body` is the whole player, and any other rig's is its chest.
        let by_name = if kind == TargetKind::Emote { None } else { fit(&pairing.by_name, ROUGHLY) };
        let placement =
            by_name.or_else(|| fit(&by_parts, if kind == TargetKind::Character { CLOSELY } else { ROUGHLY }));
        if by_name.is_none() {
            pairing.nodes = by_parts;
        }
        // One pair of limbs may as well be a bird's or a dog's.
        let is_plain = [from, to].iter().any(|body| body.limbs.iter().flatten().count() > 2);
        pairing.as_humanoids = placement.is_some() || is_plain;
        if pairing.as_humanoids && !kind.is_exact() {
            pairing.method = if placement.is_some() { Method::Direct } else { Method::Humanoid };
            pairing.placement = placement.unwrap_or(Placement::NONE);
        }
    }
    if pairing.as_humanoids || kind.is_exact() {
        return Ok(pairing);
    }
    let mut is_paired = pairing.is_dropped.clone();
    pairing.nodes.iter().flatten().for_each(|&node| is_paired[node] = true);
    let is_left_over =
        |node: usize| source.is_joint[node] && source.deforms[node] && source.moves[node] && !is_paired[node];
    if is_complete[0] == is_complete[1] && (0..source.len()).any(is_left_over) {
        pair_by_hierarchy(source, target, &mut pairing.nodes);
        for node in &mut pairing.nodes {
            *node = node.filter(|&node| !pairing.is_dropped[node]);
        }
    }
    pairing.placement.scale = similarity::growth(source, target, &pairing.nodes);
    let coincide = similarity::coincide(source, target, &pairing.nodes, pairing.placement.scale);
    if !coincide && !similarity::same_hierarchy(source, target, &pairing.nodes) {
        pairing.method = Method::Hierarchy;
    }
    Ok(pairing)
}

/// Pairs the parts of two bodies, and the nodes that are no parts by name.
fn by_parts([from, to]: [&Humanoid; 2], by_name: &[Option<usize>], mapped: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut nodes = vec![None; by_name.len()];
    for (from, to) in [(&from.spine, &to.spine), (&from.neck, &to.neck)] {
        for (index, &node) in to.iter().enumerate() {
            nodes[node] = from.get(index * from.len() / to.len()).copied();
        }
    }
    for slot in [Slot::Pelvis].into_iter().chain(Slot::all().filter(|&slot| slot != Slot::Pelvis)) {
        let partner = from.get(slot).or(from.get(Slot::Pelvis).filter(|_| slot == Slot::Base));
        to.get(slot).into_iter().for_each(|node| nodes[node] = partner);
    }
    let is_part = to.mask(by_name.len());
    let parts: Vec<usize> = from.parts().into_iter().map(|part| part.1).collect();
    for node in (0..nodes.len()).filter(|&node| !is_part[node]) {
        nodes[node] = mapped[node].or(by_name[node].filter(|source| !parts.contains(source)));
    }
    nodes
}

/// A node that the user pairs with a part of the other body becomes that part of its own.
fn apply_map(figures: [&Figure; 2], bodies: &mut [Option<Humanoid>; 2], mapped: &[Option<usize>], is_dropped: &[bool]) {
    let mut changes = Vec::new();
    for (target, source) in mapped.iter().enumerate().filter_map(|(target, source)| Some((target, (*source)?))) {
        let slot = |side: usize, node: usize| bodies[side].as_ref()?.slot_of(node);
        let change = slot(1, target).map(|slot| (0, slot, source)).or(slot(0, source).map(|slot| (1, slot, target)));
        changes.extend(change);
    }
    for (side, (figure, body)) in figures.into_iter().zip(bodies).enumerate() {
        let own = changes.iter().filter(|change| change.0 == side).map(|&(_, slot, node)| (slot, node));
        for (slot, node) in own.clone() {
            let Slot::Upper(index) = slot else { continue };
            let body = body.get_or_insert_with(|| Humanoid { up: DVec3::Y, ..Humanoid::default() });
            match body.slot_of(node) {
                Some(Slot::Upper(other)) if other == index => continue,
                Some(Slot::Upper(other)) => body.limbs.swap(index, other),
                _ => body.limbs[index] = limb::limb_at(figure, node, kind_of(index), true).map(|found| found.limb),
            }
            body.limbs[index].iter_mut().for_each(|found| limb::complete(figure, found, kind_of(index)));
            detect::refit_trunk(figure, body);
        }
        let Some(found) = body else { continue };
        own.for_each(|(slot, node)| assign(figure, found, slot, node));
        if side == 0 {
            for limb in &mut found.limbs {
                limb.take_if(|limb| is_dropped[limb.upper]);
            }
            found.head.take_if(|head| is_dropped[*head]);
        }
        body.take_if(|body| body.limbs.iter().all(Option::is_none));
    }
}

fn assign(figure: &Figure, body: &mut Humanoid, slot: Slot, node: usize) {
    let place = body.spine.iter().position(|&link| link == node);
    match slot {
        _ if body.get(slot) == Some(node) => {}
        Slot::Base => body.base = Some(node).filter(|_| place.is_none()),
        Slot::Pelvis => drop(body.spine.splice(..place.map_or(0, |place| place + 1), [node])),
        Slot::Chest => drop(body.spine.splice(place.unwrap_or(0).., [node])),
        Slot::Head => {
            body.neck.retain(|&link| link != node && figure.is_under(node, link));
            body.head = Some(node);
        }
        Slot::Upper(_) => {}
        Slot::Clavicle(index) | Slot::Lower(index) | Slot::End(index) | Slot::Extra(index) => {
            let Some(limb) = body.limbs[index].as_mut().filter(|limb| limb.upper != node) else { return };
            match slot {
                Slot::Clavicle(_) => limb.clavicle = Some(node),
                Slot::Lower(_) => limb.lower = Some(node),
                Slot::End(_) => limb.end = Some(node),
                _ => limb.extra = Some(node),
            }
        }
    }
}
