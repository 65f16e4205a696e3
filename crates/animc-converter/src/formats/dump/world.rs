//! The dump's nodes and world matrices, checked and in the model's space.

use std::borrow::Cow;
use std::collections::BTreeMap;

use animc_core::limits::{MAX_CLIPS, MAX_DEPTH, MAX_NODES, MAX_SECONDS};
use animc_core::{Result, Role};
use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use super::document::{Document, Up};
use super::numbers::Numbers;
use super::{fault, named, no_such, over_limit};

/// How far past the end of a clip a frame may lie, since frames may be 32-bit floats.
const ROUNDING: f64 = 1e-6;

/// The world matrices of one node in one clip.
pub struct Path<'a> {
    pub frames: Cow<'a, [f64]>,
    pub matrices: Vec<DAffine3>,
    /// Its place among the clip's tracks.
    pub track: usize,
}

pub struct WorldNode<'a> {
    pub parent: Option<usize>,
    pub role: Role,
    pub rest: Option<DAffine3>,
    /// By clip.
    pub paths: BTreeMap<usize, Path<'a>>,
}

/// The turn from the dump's world axes to the model's.
pub fn dump_to_model(up: Up) -> DMat3 {
    if up == Up::Z { DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y) } else { DMat3::IDENTITY }
}

/// The same for a node's own axes. An unturned object stays unturned, but a bone goes on pointing along its Y and a
/// camera on looking along its -Z.
pub fn dump_to_model_local(up: Up, role: Role) -> DMat3 {
    if matches!(role, Role::Bone | Role::Control | Role::Camera) { DMat3::IDENTITY } else { dump_to_model(up) }
}

fn matrices(numbers: &Numbers, up: Up, role: Role) -> Result<Vec<DAffine3>> {
    let (world, local) = (dump_to_model(up), dump_to_model_local(up, role).transpose());
    let convert = |rows: &[f64; 12]| {
        let [x, y, z, origin] = [0, 1, 2, 3].map(|column| DVec3::new(rows[column], rows[column + 4], rows[column + 8]));
        DAffine3 { matrix3: world * DMat3::from_cols(x, y, z) * local, translation: world * origin }
    };
    Ok(numbers.floats(12)?.as_chunks().0.iter().map(convert).collect())
}

/// The frame of each of `count` samples: those listed, or else every frame of the clip.
pub fn frames<'a>(listed: Option<&'a Numbers>, count: usize, length: f64) -> Result<Cow<'a, [f64]>> {
    let Some(listed) = listed else {
        let expected = length.ceil() + 1.0;
        if count != 1 && count as f64 != expected {
            let message = format!("there are {count} samples, but a clip of length {length} has {expected} frames");
            return Err(fault("structure", message).with_cure(
                "give one sample for each frame from 0 to the length (12 numbers a matrix), or list \"frames\"",
            ));
        }
        return Ok((0..count).map(|frame| length.min(frame as f64)).collect());
    };
    let frames = listed.floats(1).map_err(|error| error.about("frames"))?;
    if frames.len() != count || count == 0 {
        return Err(fault("structure", format!("there are {} frames and {count} samples", frames.len())));
    }
    for (key, &frame) in frames.iter().enumerate() {
        if frame < 0.0 || frame > length * (1.0 + ROUNDING) {
            let error = fault("key-order", format!("frame {frame} is not between 0 and the clip's length, {length}"));
            return Err(error.with_cure("count frames from the start of the clip"));
        }
        if key > 0 && (frame < frames[key - 1] || (key > 1 && frame == frames[key - 2])) {
            let error = fault("key-order", format!("frame {frame}, sample {key}, is not after {}", frames[key - 1]));
            return Err(error.with_cure("list frames in rising order, and twice only for a step"));
        }
    }
    Ok(frames)
}

pub fn read<'a>(document: &'a Document) -> Result<Vec<WorldNode<'a>>> {
    let count = document.nodes.len();
    over_limit(count, MAX_NODES, "nodes").map_err(|error| error.at_pointer("/nodes"))?;
    over_limit(document.clips.len(), MAX_CLIPS, "clips").map_err(|error| error.at_pointer("/clips"))?;
    if !(1e-3..=1e6).contains(&document.frame_rate) {
        let message = format!("the frame rate is {}, not between 0.001 and 1,000,000", document.frame_rate);
        return Err(fault("not-finite", message).at_pointer("/frame_rate"));
    }
    let mut nodes = (0..count).map(|index| read_node(document, index)).collect::<Result<Vec<_>>>()?;
    for (index, clip) in document.clips.iter().enumerate() {
        if !(0.0..=MAX_SECONDS).contains(&(clip.length / document.frame_rate)) {
            let message = format!("a length of {} frames is not between 0 and {MAX_SECONDS} s", clip.length);
            return Err(fault("limit", message).at_pointer(format!("/clips/{index}/length")));
        }
        let mut listed = BTreeMap::new();
        for (track, source) in clip.tracks.iter().enumerate() {
            let error = match listed.insert(source.node, track) {
                _ if source.node >= count => no_such("node", source.node, count),
                Some(other) => fault("structure", format!("track {other} is of the same node")),
                None => continue,
            };
            return Err(error.at_pointer(format!("/clips/{index}/tracks/{track}/node")));
        }
        let paths: Vec<Result<Option<Path>>> = (clip.tracks.par_iter().enumerate())
            .map(|(track, source)| {
                let Some(world) = &source.world else { return Ok(None) };
                let matrices = matrices(world, document.up, nodes[source.node].role)?;
                Ok(Some(Path { frames: frames(source.frames.as_ref(), matrices.len(), clip.length)?, matrices, track }))
            })
            .collect();
        for (track, path) in paths.into_iter().enumerate() {
            let path = path.map_err(|error| super::in_track(error, document, index, track, "world"))?;
            nodes[clip.tracks[track].node].paths.extend(path.map(|path| (index, path)));
        }
    }
    Ok(nodes)
}

fn read_node<'a>(document: &Document, index: usize) -> Result<WorldNode<'a>> {
    let (node, count) = (&document.nodes[index], document.nodes.len());
    let at = |key: &'static str| move |error: animc_core::Diagnostic| error.at_pointer(format!("/nodes/{index}/{key}"));
    if let Some(parent) = node.parent.filter(|&parent| parent >= count) {
        return Err(at("parent")(no_such("node", parent, count)));
    }
    let role = named(node.role.as_deref(), Role::Object, Role::ALL, Role::name).map_err(at("role"))?;
    let rest = node.rest.as_ref().map(|numbers| match matrices(numbers, document.up, role)?[..] {
        [matrix] => Ok(matrix),
        _ => Err(fault("structure", "a rest pose is one matrix of 12 numbers")),
    });
    Ok(WorldNode { parent: node.parent, role, rest: rest.transpose().map_err(at("rest"))?, paths: BTreeMap::new() })
}

/// The nodes in their own order, but with each parent moved ahead of its children.
pub fn parents_first(nodes: &[WorldNode]) -> Result<Vec<usize>> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut depths = vec![0; nodes.len()];
    for start in 0..nodes.len() {
        let lineage = std::iter::successors(Some(start), |&node| nodes[node].parent);
        let unplaced: Vec<usize> = lineage.take_while(|&node| depths[node] == 0).take(MAX_DEPTH + 1).collect();
        for &node in unplaced.iter().rev() {
            let above = nodes[node].parent.map(|parent| depths[parent]);
            if above.is_some_and(|depth| depth == 0 || depth >= MAX_DEPTH) {
                let message = format!("its parents form a loop, or a chain of more than {MAX_DEPTH}");
                return Err(fault("hierarchy", message).at_pointer(format!("/nodes/{start}/parent")));
            }
            depths[node] = above.unwrap_or(0) + 1;
            order.push(node);
        }
    }
    Ok(order)
}
