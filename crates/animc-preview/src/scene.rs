//! What a preview shows.

use std::borrow::Cow;
use std::ops::Range;

use animc_converter::FileKeys;
use animc_converter::formats::bedrock::OnPlayer;
use animc_core::{Asset, Clip, Length, Result, Rig, Role, Side, Validated};
use animc_files::Accuracy;
use animc_mixer::{Graph, Timeline};
use animc_transform::mesh;
use glam::{DVec2, DVec3};

/// The outlines of more cubes than this would hide the model.
const MAX_OUTLINED_CUBES: usize = 300;

/// One input.
#[derive(Clone, Debug)]
pub struct Subject {
    /// What the user calls it.
    pub name: String,
    pub asset: Validated,
    pub zones: Vec<Zone>,
    pub targets: Vec<Target>,
    /// For the clips whose curves were baked, and so have other keys than the file.
    pub(crate) keys: FileKeys,
    pub(crate) layers: Option<Layers>,
    pub(crate) meshes: Option<Meshes>,
    /// For an item in the player's hand, the names of the clips that are seen through the player's eye.
    pub(crate) first_person: Vec<String>,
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

/// The triangles that a model's cubes were fitted to. They move with the same nodes.
#[derive(Clone, Debug)]
pub(crate) struct Meshes {
    pub scene: mesh::Scene,
    /// What their lengths must be multiplied by.
    pub scale: f64,
}

/// The name of the clip in which a project's timeline is played.
pub(crate) const TIMELINE: &str = "(timeline)";

/// A character's state machines.
#[derive(Clone, Debug)]
pub(crate) struct Layers {
    pub graph: Graph,
    /// The graph's clips, without their tracks.
    pub clips: Vec<Clip>,
    /// Where those start among the subject's clips, if it has them all.
    pub first_clip: Option<usize>,
    pub timeline: Option<Timeline>,
}

impl Layers {
    /// `None` for a graph without layers.
    pub fn new(graph: &Graph, clips: &[Clip], first_clip: Option<usize>) -> Option<Self> {
        let mut clips = clips.to_vec();
        clips.iter_mut().for_each(|clip| clip.tracks.clear());
        (!graph.layers.is_empty()).then(|| Self { graph: graph.clone(), clips, first_clip, timeline: None })
    }
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub subject: Subject,
    pub against: Option<Against>,
    /// The same motion on another rig, such as the source of a retarget.
    pub beside: Option<Subject>,
    /// Whether locators, hit zones and targets are drawn. A page can switch them on again.
    pub markers: bool,
}

impl Scene {
    /// What stands in for an input that cannot be read.
    pub fn empty(name: String) -> Result<Self> {
        let subject = Subject::new(name, Asset::new(Rig::default(), Vec::new()).validate()?);
        Ok(Self { subject, against: None, beside: None, markers: false })
    }
}

/// A second input, laid over the first.
#[derive(Clone, Debug)]
pub struct Against {
    pub subject: Subject,
    pub tolerance: Length,
    /// If not, nothing was measured, and it plays beside the first.
    pub is_same_rig: bool,
    /// `None` where nothing was compared.
    pub worst: Option<Accuracy>,
    /// Where the worst error is that on ticks, as for a data pack.
    pub between_ticks: Option<Length>,
    /// How far the two models' bounds lie apart at rest, where that is far and the figures leave it out.
    pub rest_gap: Option<Length>,
    pub clips: Vec<ClipComparison>,
    /// The clips that have no partner: those of the shown subject, and then this one's.
    pub unpaired: [Vec<usize>; 2],
    /// Sentences on what the figures leave out.
    pub notes: Vec<String>,
}

/// One of the shown subject's clips against its partner. Times are seconds from the shown clip's start.
#[derive(Clone, Debug)]
pub struct ClipComparison {
    pub clip: usize,
    pub partner: usize,
    /// The partner's clock less the shown clip's.
    pub shift: f64,
    /// Pairs of a time and the error in metres, in rising time.
    pub errors: Vec<(f64, f64)>,
    pub worst: Accuracy,
    pub worst_time: f64,
    /// The node of the shown subject, whatever the other calls it.
    pub worst_node: Option<usize>,
    /// What differs besides the motion.
    pub differences: Vec<String>,
}

impl Against {
    pub(crate) fn comparison_of(&self, clip: usize) -> Option<&ClipComparison> {
        self.clips.iter().find(|comparison| comparison.clip == clip)
    }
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
        Self {
            name,
            asset,
            zones: Vec::new(),
            targets: Vec::new(),
            keys: FileKeys::new(),
            layers: None,
            meshes: None,
            first_person: Vec::new(),
        }
    }

    /// The player with a held item or with emotes.
    pub(crate) fn on_player(name: String, OnPlayer { asset, first_person }: OnPlayer, keys: FileKeys) -> Self {
        let mut subject = Self { first_person, ..Self::new(name, asset) };
        subject.use_file_keys(keys);
        subject
    }

    /// The clips that `keys` lacks were recorded from controllers, and so have no keys in the file.
    pub(crate) fn use_file_keys(&mut self, keys: FileKeys) {
        self.keys = keys;
        for clip in &self.asset.clips {
            self.keys.entry(clip.name.clone()).or_default();
        }
    }

    /// Whether its boxes are few enough for their outlines to be drawn in full.
    pub(crate) fn is_outlined(&self) -> bool {
        self.asset.model.as_ref().is_none_or(|model| model.cubes.len() <= MAX_OUTLINED_CUBES)
    }

    /// Whether it is an item in the player's hand.
    pub(crate) fn is_held(&self) -> bool {
        !self.first_person.is_empty()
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
