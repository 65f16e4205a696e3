//! Which nodes get a bone, share one, or are left out.

use std::collections::{BTreeMap, BTreeSet};

use animc_core::{Asset, Curve, EventKind, Interpolation, KeyValue, Result, Role};
use animc_files::{Pattern, names};
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    LeftOut,
    /// It never moves on its parent, whose bone takes its cubes or its locator.
    Folded,
    Bone,
}

pub struct Selection {
    pub fates: Vec<Fate>,
    pub locators: BTreeSet<usize>,
}

/// The nodes that sounds, particles and scripts can name.
pub fn locator_nodes(asset: &Asset) -> BTreeSet<usize> {
    let events = asset.clips.iter().flat_map(|clip| &clip.events);
    let placed = events.filter(|event| matches!(event.kind, EventKind::Sound | EventKind::Particle));
    let marked = (0..asset.rig.nodes.len()).filter(|&node| asset.rig.nodes[node].role == Role::Locator);
    marked.chain(placed.filter_map(|event| event.locator)).collect()
}

impl Selection {
    /// `names` holds the legal name of each node.
    pub fn new(asset: &Asset, names: &[String], keep: &[String]) -> Result<Self> {
        let nodes = &asset.rig.nodes;
        let labels = (0..nodes.len()).map(|node| asset.rig.label(node));
        let spellings: Vec<String> = labels.chain(names.iter().cloned()).collect();
        let mut asked = BTreeSet::new();
        for pattern in keep {
            asked.extend(Pattern::new(pattern).select(&spellings, "node")?.into_iter().map(|at| at % nodes.len()));
        }
        let mut drawn = asset.model.as_ref().map(|model| model.drawn_nodes()).unwrap_or_default();
        if drawn.is_empty() {
            drawn.extend((0..nodes.len()).filter(|&node| nodes[node].role != Role::Control));
        }
        let locators = locator_nodes(asset);
        let moves = moving_nodes(asset);
        let mut name_counts: BTreeMap<String, usize> = BTreeMap::new();
        nodes.iter().for_each(|node| *name_counts.entry(names::legal(&node.name, "")).or_default() += 1);

        let mut fates = vec![Fate::LeftOut; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let is_wanted = [&drawn, &asked, &locators].iter().any(|set| set.contains(&index));
            if fates[index] == Fate::LeftOut && !is_wanted {
                continue;
            }
            // A part that has a name of its own in a rig of plain objects stays a bone, for scripts to move.
            let is_part = node.parent.is_some_and(|parent| match node.role {
                Role::Bone => false,
                Role::Locator | Role::Helper => true,
                _ => nodes[parent].role == Role::Bone || name_counts[&names::legal(&node.name, "")] > 1,
            });
            let folds = is_part && fates[index] != Fate::Bone && !moves[index] && !asked.contains(&index);
            fates[index] = if folds { Fate::Folded } else { Fate::Bone };
            if let Some(parent) = node.parent.filter(|&parent| fates[parent] != Fate::Bone) {
                fates[parent] = fates[index];
            }
        }
        Ok(Self { fates, locators })
    }
}

/// For each node, whether it ever differs from the geometry by more than a 32-bit float's noise.
pub fn moving_nodes(asset: &Asset) -> Vec<bool> {
    const NOISE: f64 = 1e-6;
    let nodes = &asset.rig.nodes;
    let hidden = |node: &animc_core::Node| !node.visible || super::frames::drawn_scale(&node.rest) != node.rest.scale;
    let mut moves: Vec<bool> = nodes.iter().map(hidden).collect();
    for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        let rest = &nodes[node].rest;
        let differs = |rest: DVec3| move |value: DVec3| value.distance(rest) > NOISE * rest.length();
        moves[node] = moves[node]
            || ever(&tracks.translation, differs(rest.translation))
            || ever(&tracks.scale, differs(rest.scale))
            || ever(&tracks.rotation, |value| (value.conjugate() * rest.rotation).xyz().length() > NOISE)
            || ever(&tracks.visibility, |visible| !visible);
    }
    moves
}

/// Whether a curve passes a test at a key, or, if it is a spline, between two.
pub fn ever<T: KeyValue>(curve: &Option<Curve<T>>, test: impl Fn(T) -> bool) -> bool {
    let Some(curve) = curve else { return false };
    let bends = matches!(curve.interpolation, Interpolation::Cubic(_));
    let mut between = curve.times.windows(2).flat_map(|pair| [0.3, 0.7].map(|part| pair[0].lerp(pair[1], part)));
    curve.values.iter().any(|&value| test(value)) || (bends && between.any(|time| test(curve.sample(time))))
}
