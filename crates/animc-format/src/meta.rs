//! The `META` section: names, hierarchy, and everything about a clip but its motion.

use std::ops::Range;

use animc_core::limits::{MAX_CLIPS, MAX_NODES, MAX_SCALAR_NAME_BYTES};
use animc_core::{Asset, Clip, Event, EventKind, LoopMode, Node, Result, Rig, Role};
use serde::{Deserialize, Serialize};

use crate::{malformed, wire};

/// An empty name is one byte in the file and 24 in memory, so this is well below the limit on other records.
const MAX_META_BYTES: usize = 8 << 20;

/// What a file says of a clip before it is decoded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo {
    /// Any Unicode; it may be empty or repeated.
    pub name: String,
    /// When the clip begins on its source's clock, which its events use too.
    pub start: f64,
    /// How long it lasts, in seconds.
    pub duration: f64,
    /// Frames per second, where the source has a rate.
    pub frame_rate: Option<f64>,
    /// What happens at its end.
    pub looping: LoopMode,
    /// In rising time.
    pub events: Vec<Event>,
    /// The bytes of motion that are this clip's alone: 0 if an earlier clip has the same motion.
    pub motion_bytes: usize,
    /// Where in the motion section its stream lies.
    pub(crate) stream: Range<usize>,
}

impl ClipInfo {
    /// The clip without its tracks.
    pub(crate) fn to_clip(&self) -> Clip {
        let mut clip = Clip::new(&self.name);
        (clip.start, clip.duration, clip.frame_rate) = (self.start, self.duration, self.frame_rate);
        (clip.looping, clip.events) = (self.looping, self.events.clone());
        clip
    }
}

/// Where a clip's motion is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum StreamPlace {
    /// The next so many bytes.
    Own(u32),
    /// That of an earlier clip.
    SameAs(u32),
}

/// Most times are whole frames at a rate that divides 600, and take two or three bytes as such.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Number {
    Ticks(u32),
    SingleTicks(u32),
    Double(f64),
}

impl Number {
    const TICKS: f64 = 600.0;

    fn new(value: f64) -> Self {
        let ticks = (value * Self::TICKS).round() as u32;
        let mut short = [Self::Ticks(ticks), Self::SingleTicks(ticks)].into_iter();
        short.find(|number| number.value() == value).unwrap_or(Self::Double(value))
    }

    fn value(self) -> f64 {
        match self {
            Self::Ticks(ticks) => f64::from(ticks) / Self::TICKS,
            Self::SingleTicks(ticks) => f64::from((f64::from(ticks) / Self::TICKS) as f32),
            Self::Double(value) => value,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct EventRecord {
    time: Number,
    kind: u8,
    payload: String,
    locator: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct ClipRecord {
    start: Number,
    frame_rate: Option<Number>,
    looping: u8,
    events: Vec<EventRecord>,
    duration: Number,
    stream: StreamPlace,
}

/// Like is kept with like, which deflates better.
#[derive(Serialize, Deserialize)]
struct Meta {
    node_names: Vec<String>,
    clip_names: Vec<String>,
    scalar_names: Vec<String>,
    /// How far back each node's parent is; 0 for a root.
    parents: Vec<u32>,
    /// Twice the role, plus 1 if hidden.
    flags: Vec<u8>,
    /// Node, name and value.
    rest_scalars: Vec<(u32, u32, f64)>,
    shared_bytes: u32,
    clips: Vec<ClipRecord>,
}

/// The section, read. The rig has no rest transforms yet.
pub(crate) struct Directory {
    pub rig: Rig,
    pub clips: Vec<ClipInfo>,
    pub scalar_names: Vec<String>,
    pub shared_stream: Range<usize>,
}

/// The name of every scalar in the asset, sorted. Files refer to a scalar by its place here.
pub fn scalar_names(asset: &Asset) -> Vec<String> {
    let resting = asset.rig.nodes.iter().flat_map(|node| node.scalars.keys());
    let keyed = asset.clips.iter().flat_map(|clip| clip.tracks.values()).flat_map(|tracks| tracks.scalars.keys());
    resting.chain(keyed).collect::<std::collections::BTreeSet<_>>().into_iter().cloned().collect()
}

fn place_in<T: PartialEq>(all: &[T], item: &T) -> usize {
    all.iter().position(|other| other == item).unwrap_or_default()
}

fn item_at<T: Clone>(all: &[T], place: impl Into<u32>, what: &str) -> Result<T> {
    let place = place.into();
    all.get(place as usize).cloned().ok_or_else(|| malformed(format_args!("there is no {what} {place}")))
}

pub(crate) fn write(asset: &Asset, shared_bytes: usize, streams: &[StreamPlace]) -> Result<Vec<u8>> {
    let nodes = &asset.rig.nodes;
    let scalar_names = scalar_names(asset);
    let mut rest_scalars = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let number = |name| scalar_names.partition_point(|other| other < name) as u32;
        rest_scalars.extend(node.scalars.iter().map(|(name, &value)| (index as u32, number(name), value)));
    }
    let event_record = |event: &Event| EventRecord {
        time: Number::new(event.time),
        kind: place_in(EventKind::ALL, &event.kind) as u8,
        payload: event.payload.clone(),
        locator: event.locator.map(|node| node as u32),
    };
    let clip_record = |(clip, &stream): (&Clip, &StreamPlace)| ClipRecord {
        start: Number::new(clip.start),
        frame_rate: clip.frame_rate.map(Number::new),
        looping: place_in(LoopMode::ALL, &clip.looping) as u8,
        events: clip.events.iter().map(event_record).collect(),
        duration: Number::new(clip.duration),
        stream,
    };
    let meta = Meta {
        node_names: nodes.iter().map(|node| node.name.clone()).collect(),
        clip_names: asset.clips.iter().map(|clip| clip.name.clone()).collect(),
        scalar_names,
        parents: (0..).zip(nodes).map(|(index, node)| node.parent.map_or(0, |parent| index - parent as u32)).collect(),
        flags: nodes.iter().map(|node| 2 * place_in(Role::ALL, &node.role) as u8 + u8::from(!node.visible)).collect(),
        rest_scalars,
        shared_bytes: shared_bytes as u32,
        clips: asset.clips.iter().zip(streams).map(clip_record).collect(),
    };
    let bytes = wire::encode(&meta)?;
    if bytes.len() > MAX_META_BYTES {
        let error = animc_core::Diagnostic::new(format!("names and events take more than {MAX_META_BYTES} bytes"));
        return Err(error.with_code("limit").with_cure("split the asset into several files"));
    }
    Ok(wire::deflate(&bytes))
}

pub(crate) fn read(section: &[u8], motion_bytes: usize) -> Result<Directory> {
    let meta: Meta = wire::decode(&wire::inflate(section, MAX_META_BYTES)?)?;
    let (node_count, clip_count) = (meta.node_names.len(), meta.clip_names.len());
    if node_count > MAX_NODES || clip_count > MAX_CLIPS {
        return Err(malformed(format_args!("{node_count} nodes and {clip_count} clips are over the limits")));
    }
    if [meta.parents.len(), meta.flags.len(), meta.clips.len()] != [node_count, node_count, clip_count] {
        return Err(malformed("its lists of nodes or clips differ in length"));
    }
    if !meta.scalar_names.is_sorted_by(|a, b| a < b)
        || meta.scalar_names.iter().any(|name| name.len() > MAX_SCALAR_NAME_BYTES)
    {
        return Err(malformed("its scalar names are out of order or too long"));
    }

    let mut rig = Rig::default();
    for (index, ((name, back), flags)) in meta.node_names.into_iter().zip(meta.parents).zip(meta.flags).enumerate() {
        let parent =
            index.checked_sub(back as usize).ok_or_else(|| malformed("a parent lies before the first node"))?;
        let mut node = Node::new(name, (back > 0).then_some(parent)).with_role(item_at(Role::ALL, flags / 2, "role")?);
        node.visible = flags % 2 == 0;
        rig.push(node);
    }
    for (node, name, value) in meta.rest_scalars {
        let node = rig.nodes.get_mut(node as usize).ok_or_else(|| malformed("a scalar has no node"))?;
        node.scalars.insert(item_at(&meta.scalar_names, name, "scalar")?, value);
    }

    let shared_stream = 0..meta.shared_bytes as usize;
    let mut end = shared_stream.end;
    let mut clips: Vec<ClipInfo> = Vec::with_capacity(clip_count);
    for (name, record) in meta.clip_names.into_iter().zip(meta.clips) {
        let (motion_bytes, stream) = match record.stream {
            StreamPlace::Own(bytes) => (bytes as usize, end..end.saturating_add(bytes as usize)),
            StreamPlace::SameAs(clip) => {
                (0, clips.get(clip as usize).ok_or_else(|| malformed("a clip repeats a later one"))?.stream.clone())
            }
        };
        end = end.max(stream.end);
        let event = |event: EventRecord| {
            let kind = item_at(EventKind::ALL, event.kind, "event kind")?;
            Ok(Event::new(event.time.value(), kind, event.payload)
                .with_locator(event.locator.map(|node| node as usize)))
        };
        let events: Vec<Event> = record.events.into_iter().map(event).collect::<Result<_>>()?;
        if !events.is_sorted_by_key(|event| event.time) {
            return Err(malformed("a clip's events are out of order"));
        }
        clips.push(ClipInfo {
            name,
            start: record.start.value(),
            duration: record.duration.value(),
            frame_rate: record.frame_rate.map(Number::value),
            looping: item_at(LoopMode::ALL, record.looping, "loop mode")?,
            events,
            motion_bytes,
            stream,
        });
    }
    if end != motion_bytes {
        return Err(malformed("its streams do not fill the motion section"));
    }
    Ok(Directory { rig, clips, scalar_names: meta.scalar_names, shared_stream })
}
