//! What a preview shows.

use std::borrow::Cow;
use std::ops::Range;

use animc_converter::diff::{ClipComparison, Comparison};
use animc_core::{Asset, Clip, Role, Side, Validated};
use glam::{DVec2, DVec3};

/// One input.
#[derive(Clone, Debug)]
pub struct Subject {
    /// What the user calls it.
    pub name: String,
    pub asset: Validated,
    pub zones: Vec<Zone>,
    pub targets: Vec<Target>,
}

/// A sphere or a capsule in a node's space.
#[derive(Clone, Debug)]
pub struct Zone {
    pub name: String,
    /// Whether it hits, rather than is hit.
    pub strikes: bool,
    pub node: usize,
    pub ends: [DVec3; 2],
    pub radius: f64,
    /// The clips in which it is on, by name, each with a stretch of seconds from its start. `None` is always.
    pub spans: Option<Vec<(String, Range<f64>)>>,
}

impl Zone {
    /// The stretches of a clip in which it is on.
    pub(crate) fn spans_in(&self, clip: &Clip) -> Vec<Range<f64>> {
        let Some(spans) = &self.spans else { return vec![Self::ALWAYS] };
        spans.iter().filter(|(name, _)| *name == clip.name).map(|(_, span)| span.clone()).collect()
    }

    pub const ALWAYS: Range<f64> = 0.0..f64::MAX;
}

/// A point in the world that a script aims a bone at.
#[derive(Clone, Debug)]
pub struct Target {
    pub label: String,
    pub point: DVec3,
    /// The bone, where it is known.
    pub node: Option<usize>,
}

/// A second input, laid over the first.
#[derive(Clone, Debug)]
pub struct Against {
    pub subject: Subject,
    /// With the shown subject as its first side.
    pub comparison: Comparison,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub subject: Subject,
    pub against: Option<Against>,
    /// Whether locators, hit zones and targets are drawn. A page can switch them on again.
    pub markers: bool,
}

/// One visible side of a box, in its node's space, counter-clockwise from outside.
pub(crate) struct Quad {
    pub node: usize,
    pub corners: [DVec3; 4],
    /// In texels.
    pub uv: [DVec2; 4],
}

/// Where a bone rests, as seen by the model itself.
#[derive(Clone, Copy)]
pub(crate) enum BodySide {
    Middle,
    Left,
    Right,
}

/// A bone as it is drawn: from one node to a child.
pub(crate) struct Segment {
    pub from: usize,
    pub to: usize,
    pub limb: BodySide,
}

impl Subject {
    pub fn new(name: String, asset: Validated) -> Self {
        Self { name, asset, zones: Vec::new(), targets: Vec::new() }
    }

    /// The clips, or the rest pose if there are none.
    pub(crate) fn clips(&self) -> Cow<'_, [Clip]> {
        if self.asset.clips.is_empty() { vec![Clip::new("rest pose")].into() } else { self.asset.clips[..].into() }
    }

    pub(crate) fn clip_label(&self, clip: usize) -> String {
        if self.asset.clips.is_empty() { self.clips()[0].name.clone() } else { self.asset.clip_label(clip) }
    }

    pub(crate) fn quads(&self) -> Vec<Quad> {
        let cubes = self.asset.model.iter().flat_map(|model| &model.cubes);
        let sides = cubes.flat_map(|cube| {
            let corners = cube.corners();
            Side::ALL.into_iter().zip(cube.faces).filter_map(move |(side, face)| {
                let corners = side.corners().map(|corner| corners[corner]);
                Some(Quad { node: cube.node, corners, uv: face?.uv })
            })
        });
        sides.collect()
    }

    /// The skeleton: between bones where the rig has any, else between all nodes.
    pub(crate) fn links(&self) -> Vec<Segment> {
        let Asset { rig, clips, .. } = &*self.asset;
        let has_bones = rig.nodes.iter().any(|node| node.role == Role::Bone);
        let is_joint = |index: usize| match rig.nodes[index].role {
            Role::Bone | Role::Helper => true,
            // A root that never moves only holds the rig.
            Role::Object => {
                !has_bones
                    && (rig.nodes[index].parent.is_some() || clips.iter().any(|clip| clip.tracks.contains_key(&index)))
            }
            _ => false,
        };
        let rest = Vec::from_iter(rig.rest_world().iter().map(|world| world.translation));
        let across = || (0..rest.len()).filter(|&node| is_joint(node)).map(|node| rest[node].x);
        let (low, high) = (across().fold(f64::INFINITY, f64::min), across().fold(f64::NEG_INFINITY, f64::max));
        let limb = |node: usize| match (rest[node].x - low.midpoint(high)) / (high - low) {
            0.05.. => BodySide::Left,
            ..-0.05 => BodySide::Right,
            _ => BodySide::Middle,
        };
        let pairs = (0..rest.len()).filter_map(|to| Some((rig.nodes[to].parent?, to)));
        pairs
            .filter(|&(from, to)| is_joint(from) && is_joint(to))
            .map(|(from, to)| Segment { from, to, limb: limb(to) })
            .collect()
    }
}

impl Against {
    /// How one of the shown subject's clips compares, if it has a partner.
    pub(crate) fn pairing(&self, clip: usize) -> Option<&ClipComparison> {
        self.comparison.clips.iter().find(|pairing| pairing.indices[0] == clip)
    }

    /// What to add to the time of an error to put it on the shown subject's clock.
    pub(crate) fn error_shift(&self, pairing: &ClipComparison) -> f64 {
        if self.comparison.source == 0 { 0.0 } else { -pairing.shift }
    }
}
