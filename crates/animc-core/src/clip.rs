//! Clips: tracks and events over a span of time.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::{Curve, Rig, Transform};

/// What a player does at the end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopMode {
    /// The clip ends.
    #[default]
    Once,
    /// It starts again.
    Loop,
    /// Its last pose stays.
    Hold,
}

impl LoopMode {
    /// Every mode. Files store a mode as its place in this list, so new ones go last.
    pub const ALL: &[Self] = &[Self::Once, Self::Loop, Self::Hold];

    /// The mode's name in files and messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::Loop => "loop",
            Self::Hold => "hold",
        }
    }

    /// The mode that [`Self::name`] calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|mode| mode.name() == name)
    }
}

/// What an [`Event`]'s payload means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A label for the game's own code.
    Marker,
    /// The id of a sound.
    Sound,
    /// The id of a particle effect.
    Particle,
    /// Molang statements.
    Molang,
    /// A cut to the camera that is the event's locator; the payload is the cut's label.
    Camera,
}

impl EventKind {
    /// Every kind. Files store a kind as its place in this list, so new ones go last.
    pub const ALL: &[Self] = &[Self::Marker, Self::Sound, Self::Particle, Self::Molang, Self::Camera];

    /// The kind's name in files and messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Marker => "marker",
            Self::Sound => "sound",
            Self::Particle => "particle",
            Self::Molang => "molang",
            Self::Camera => "camera",
        }
    }

    /// The kind that [`Self::name`] calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }
}

/// Something that happens at one moment of a clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// On the same clock as the clip's keys.
    pub time: f64,
    /// What the payload means.
    pub kind: EventKind,
    /// A label, an id or a script.
    pub payload: String,
    /// The node at which it happens.
    pub locator: Option<usize>,
}

impl Event {
    /// An event at no particular node.
    pub fn new(time: f64, kind: EventKind, payload: impl Into<String>) -> Self {
        Self { time, kind, payload: payload.into(), locator: None }
    }

    /// The same event at a node.
    #[must_use]
    pub fn with_locator(self, locator: Option<usize>) -> Self {
        Self { locator, ..self }
    }
}

/// The tracks of one node in one clip. Values are local and absolute; what has no track rests.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tracks {
    /// In the parent's space.
    pub translation: Option<Curve<DVec3>>,
    /// Unit quaternions.
    pub rotation: Option<Curve<DQuat>>,
    /// May be zero or negative.
    pub scale: Option<Curve<DVec3>>,
    /// Always stepped.
    pub visibility: Option<Curve<bool>>,
    /// By the names of [`crate::Node::scalars`].
    pub scalars: BTreeMap<String, Curve<f64>>,
}

impl Tracks {
    /// Whether the node has no track at all.
    pub fn is_empty(&self) -> bool {
        self.key_times().next().is_none()
    }

    /// Whether a track sets the node's transform.
    pub fn moves(&self) -> bool {
        self.translation.is_some() || self.rotation.is_some() || self.scale.is_some()
    }

    /// The local transform at `time`.
    #[inline]
    pub fn sample(&self, rest: &Transform, time: f64) -> Transform {
        Transform {
            translation: self.translation.as_ref().map_or(rest.translation, |curve| curve.sample(time)),
            rotation: self.rotation.as_ref().map_or(rest.rotation, |curve| curve.sample(time)),
            scale: self.scale.as_ref().map_or(rest.scale, |curve| curve.sample(time)),
        }
    }

    /// The local transform that the tracks arrive with at `time`, before any jump there.
    pub fn sample_before(&self, rest: &Transform, time: f64) -> Transform {
        Transform {
            translation: self.translation.as_ref().map_or(rest.translation, |curve| curve.sample_before(time)),
            rotation: self.rotation.as_ref().map_or(rest.rotation, |curve| curve.sample_before(time)),
            scale: self.scale.as_ref().map_or(rest.scale, |curve| curve.sample_before(time)),
        }
    }

    /// The key times of each track.
    pub fn key_times(&self) -> impl Iterator<Item = &[f64]> {
        let fixed = [
            self.translation.as_ref().map(|curve| &curve.times[..]),
            self.rotation.as_ref().map(|curve| &curve.times[..]),
            self.scale.as_ref().map(|curve| &curve.times[..]),
            self.visibility.as_ref().map(|curve| &curve.times[..]),
        ];
        fixed.into_iter().flatten().chain(self.scalars.values().map(|curve| &curve.times[..]))
    }

    /// The times at which the transform or the visibility changes at once, in no order.
    pub fn jump_times(&self) -> impl Iterator<Item = f64> + '_ {
        (self.translation.iter().chain(&self.scale).flat_map(Curve::jump_times))
            .chain(self.rotation.iter().flat_map(Curve::jump_times))
            .chain(self.visibility.iter().flat_map(Curve::jump_times))
    }
}

/// One animation of a rig.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Any Unicode; it may be empty or repeated.
    pub name: String,
    /// When it begins. Keys and events are on this clock, not counted from here.
    pub start: f64,
    /// How long it lasts; 0 for a pose.
    pub duration: f64,
    /// Frames per second, where the source has a rate.
    pub frame_rate: Option<f64>,
    /// What happens at the end.
    pub looping: LoopMode,
    /// By node. A node that is not listed rests, so clips can be layered.
    pub tracks: BTreeMap<usize, Tracks>,
    /// In rising time, once validated.
    pub events: Vec<Event>,
}

impl Clip {
    /// A clip with no tracks and no length.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// When the clip ends.
    pub fn end(&self) -> f64 {
        self.start + self.duration
    }

    /// The tracks of `node`, added if it has none yet.
    pub fn tracks_mut(&mut self, node: usize) -> &mut Tracks {
        self.tracks.entry(node).or_default()
    }

    /// Sets the start and the duration to run from the first key to the last.
    pub fn span_keys(&mut self) {
        let ends = self.tracks.values().flat_map(Tracks::key_times).filter_map(|times| times.first().zip(times.last()));
        let span = ends.map(|(&first, &last)| (first, last)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (first, last) = span.unwrap_or_default();
        (self.start, self.duration) = (first, last - first);
    }

    /// How many keys all tracks hold.
    pub fn key_count(&self) -> usize {
        self.tracks.values().flat_map(Tracks::key_times).map(<[f64]>::len).sum()
    }

    /// Every time at which some track has a key, rising, each once.
    pub fn key_times(&self) -> Vec<f64> {
        merge_times(self.tracks.values().flat_map(Tracks::key_times))
    }

    /// Every time at which a transform or a visibility changes at once, rising, each once.
    pub fn jump_times(&self) -> Vec<f64> {
        merge_times([&self.tracks.values().flat_map(Tracks::jump_times).collect::<Vec<_>>()[..]])
    }

    /// The local transform of one node at `time`. Times outside the keys clamp; looping is the player's job.
    #[inline]
    pub fn local(&self, rig: &Rig, node: usize, time: f64) -> Transform {
        let rest = &rig.nodes[node].rest;
        self.tracks.get(&node).map_or(*rest, |tracks| tracks.sample(rest, time))
    }

    /// Whether `node` itself is switched on at `time`, whatever its parents are.
    pub fn is_visible(&self, rig: &Rig, node: usize, time: f64) -> bool {
        let curve = self.tracks.get(&node).and_then(|tracks| tracks.visibility.as_ref());
        curve.map_or(rig.nodes[node].visible, |curve| curve.sample(time))
    }

    /// A named scalar of `node` at `time`, if it has a track or a rest value.
    pub fn scalar(&self, rig: &Rig, node: usize, name: &str, time: f64) -> Option<f64> {
        let curve = self.tracks.get(&node).and_then(|tracks| tracks.scalars.get(name));
        curve.map(|curve| curve.sample(time)).or_else(|| rig.nodes[node].scalars.get(name).copied())
    }

    /// The world matrix of every node at `time`, hidden or not.
    pub fn world_pose(&self, rig: &Rig, time: f64) -> Vec<DAffine3> {
        rig.local_to_world(|node| self.local(rig, node, time).to_affine())
    }

    /// The world matrix of every node at `time` as Minecraft draws it: a hidden node has a scale of 0.
    pub fn drawn_pose(&self, rig: &Rig, time: f64) -> Vec<DAffine3> {
        rig.local_to_world(|node| {
            let matrix = self.local(rig, node, time).to_affine();
            if self.is_visible(rig, node, time) { matrix } else { DAffine3 { matrix3: DMat3::ZERO, ..matrix } }
        })
    }
}

/// The union of some lists of times, rising, each once.
pub fn merge_times<'a>(lists: impl IntoIterator<Item = &'a [f64]>) -> Vec<f64> {
    let mut merged: Vec<f64> = Vec::new();
    // Most tracks of a baked clip share one of a few lists.
    let mut recent: [&[f64]; 2] = [&[], &[]];
    for list in lists {
        if !recent.contains(&list) {
            merged.extend_from_slice(list);
            recent = [list, recent[0]];
        }
    }
    merged.sort_by(f64::total_cmp);
    merged.dedup();
    merged
}
