//! Reads the dump, in which the Blender addon or a user's script lists world matrices frame by frame.

mod curves;
mod document;
mod locals;
mod model;
mod numbers;
mod shear;
#[cfg(test)]
mod tests;
mod world;

use std::fmt::Display;

use animc_core::{Asset, Clip, Curve, Diagnostic, Event, EventKind, LoopMode, Node, Result, Role};
use animc_files::text;
use animc_transform::Source;
use rayon::prelude::*;

use self::curves::Animated;
use self::document::Document;
use self::locals::Solver;
use self::world::WorldNode;
use crate::input::Sniffer;
use crate::{Input, ReadLog, ReadOptions};

const SEE_THE_FORMAT: &str = "export it again, or mend the script that wrote it: see docs/internals/dump-format.md";

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[],
    owns_key: |key, value| key == "format" && value.starts_with("\"animc"),
    resembles: |path, _, keys| keys.contains(&"clips") || path.to_string_lossy().to_lowercase().ends_with(".dump.json"),
};

/// Where a node of the dump went in the rig.
#[derive(Clone, Copy, Default)]
struct Placed {
    node: usize,
    /// What carries its visibility and its mesh: the node, or a leaf under it if it has children that stay visible.
    shown: usize,
}

pub(crate) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    read_bytes(&input.bytes, options.model, &mut log.warnings)
}

pub(crate) fn read_bytes(bytes: &[u8], with_model: bool, warnings: &mut Vec<Diagnostic>) -> Result<Source> {
    let text = text::decode(bytes)?;
    let document = document::parse(&text, warnings)?;
    warnings.extend(document.warnings.iter().map(|warning| {
        let diagnostic = Diagnostic::new(&warning.message);
        warning.help.iter().fold(diagnostic, Diagnostic::with_cure)
    }));
    let nodes = world::read(&document)?;
    let order = world::parents_first(&nodes)?;
    let solver = Solver::new(&document, &nodes, &order)?;

    let mut asset = Asset::default();
    asset.clips = document.clips.iter().map(|clip| Clip::new(&clip.name)).collect();
    let placed = add_nodes(&mut asset, &document, &nodes, &order, &solver, warnings)?;
    for (index, clip) in asset.clips.iter_mut().enumerate() {
        complete_clip(clip, &document, index, &placed)?;
    }
    let meshes = model::Meshes { document: &document, nodes: &nodes, solver: &solver, placed: &placed };
    Source::new(asset, if with_model { meshes.scene()? } else { Default::default() })
}

/// Adds the rig, with its helpers, and the tracks that move it.
fn add_nodes(
    asset: &mut Asset,
    document: &Document,
    nodes: &[WorldNode],
    order: &[usize],
    solver: &Solver,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Placed>> {
    let solve = |&index: &usize| {
        solver.locals(index).map(|locals| (locals.parent, curves::animate(&locals, document.frame_rate)))
    };
    let solved: Vec<_> = order.par_iter().map(solve).collect();
    let mut hides: Vec<bool> = document.nodes.iter().map(|node| node.visible == Some(false)).collect();
    for track in document.clips.iter().flat_map(|clip| &clip.tracks) {
        hides[track.node] |= track.visible.as_ref().is_some_and(|series| series.values.contains(&false));
    }
    let mut has_children = vec![false; nodes.len()];
    nodes.iter().filter_map(|node| node.parent).for_each(|parent| has_children[parent] = true);

    let mut placed = vec![Placed::default(); nodes.len()];
    for (&index, solved) in order.iter().zip(solved) {
        let ((parent, (helper, own)), source) = (solved?, &document.nodes[index]);
        if let Some(left) = source.parent.filter(|_| parent != source.parent) {
            let (name, left) = (&source.name, &document.nodes[left].name);
            let message = format!("{name:?} is taken out from under {left:?}, whose scale of 0 it does not follow");
            warnings.push(Diagnostic::new(message).with_cure("its motion is kept; to keep its parent, avoid that 0"));
        }
        let mut parent = parent.map(|parent| placed[parent].node);
        if let Some(helper) = helper {
            parent =
                Some(add(asset, Node::new(format!("{}.shear", source.name), parent).with_role(Role::Helper), helper));
        }
        let node = add(asset, Node::new(&source.name, parent).with_role(nodes[index].role), own);
        asset.rig.nodes[node].scalars = source.scalars.clone();
        let leaf = || Node::new(format!("{}.visible", source.name), Some(node)).with_role(Role::Helper);
        let shown = if hides[index] && has_children[index] { asset.rig.push(leaf()) } else { node };
        asset.rig.nodes[shown].visible = source.visible.unwrap_or(true);
        placed[index] = Placed { node, shown };
    }
    Ok(placed)
}

fn add(asset: &mut Asset, node: Node, animated: Animated) -> usize {
    let index = asset.rig.push(node.with_rest(animated.rest));
    for (clip, tracks) in animated.clips {
        asset.clips[clip].tracks.insert(index, tracks);
    }
    index
}

/// Adds all but the motion: timing, visibility, scalars and events.
fn complete_clip(clip: &mut Clip, document: &Document, index: usize, placed: &[Placed]) -> Result<()> {
    let (source, rate) = (&document.clips[index], document.frame_rate);
    (clip.duration, clip.frame_rate) = (source.length / rate, Some(rate));
    clip.looping = named(source.looping.as_deref(), LoopMode::Once, LoopMode::ALL, LoopMode::name)
        .map_err(|error| error.at_pointer(format!("/clips/{index}/loop")))?;
    let times = |listed, count| -> Result<Vec<f64>> {
        Ok(world::frames(listed, count, source.length)?.iter().map(|frame| frame / rate).collect())
    };
    for (number, track) in source.tracks.iter().enumerate() {
        let (at, node) =
            (|key| move |error| in_track(error, document, index, number, key), &document.nodes[track.node]);
        if let Some(series) = &track.visible {
            let times = times(series.frames.as_ref(), series.values.len()).map_err(at("visible"))?;
            let mut keys: Vec<(f64, bool)> = times.into_iter().zip(series.values.iter().copied()).collect();
            keys.dedup_by_key(|key| key.1);
            if keys.iter().any(|key| key.1 != node.visible.unwrap_or(true)) {
                let (times, values) = keys.into_iter().unzip();
                let curve = curves::held_until(Curve::step(times, values), clip.duration);
                clip.tracks_mut(placed[track.node].shown).visibility = Some(curve);
            }
        }
        for (name, series) in &track.scalars {
            let fault = |error: Diagnostic| at("scalars")(error.about(name));
            let values = series.values.floats(1).map_err(fault)?;
            let times = times(series.frames.as_ref(), values.len()).map_err(fault)?;
            let rest = node.scalars.get(name).copied().unwrap_or_default();
            let curve = curves::curve(&times, values.iter().copied(), rest, |_, a, b| a == b);
            clip.tracks_mut(placed[track.node].node).scalars.extend(curve.map(|curve| (name.clone(), curve)));
        }
    }
    for (number, event) in source.events.iter().enumerate() {
        let at = |key| move |error: Diagnostic| error.at_pointer(format!("/clips/{index}/events/{number}/{key}"));
        let kind =
            named(event.kind.as_deref(), EventKind::Marker, EventKind::ALL, EventKind::name).map_err(at("kind"))?;
        let locator = event.locator.map(|node| placed.get(node).ok_or_else(|| no_such("node", node, placed.len())));
        let locator = locator.transpose().map_err(at("locator"))?.map(|placed| placed.node);
        clip.events.push(Event::new(event.frame / rate, kind, &event.payload).with_locator(locator));
    }
    Ok(())
}

fn fault(code: &'static str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).with_code(code).with_cure(SEE_THE_FORMAT)
}

fn no_such(what: &str, index: impl Display, count: usize) -> Diagnostic {
    fault("hierarchy", format!("there is no {what} {index}: the dump has {count}, counted from 0"))
}

fn over_limit(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        let error = fault("limit", format!("the dump holds more than the limit of {limit} {what}"));
        return Err(error.with_cure("export fewer clips, or one collection at a time"));
    }
    Ok(())
}

fn in_track(error: Diagnostic, document: &Document, clip: usize, track: usize, key: &str) -> Diagnostic {
    let (source, pointer) = (&document.clips[clip], format!("/clips/{clip}/tracks/{track}/{key}"));
    let node = &document.nodes[source.tracks[track].node];
    error.about(format_args!("clip {:?}: node {:?}", source.name, node.name)).at_pointer(pointer)
}

/// The one of `all` that is called `word`.
fn named<T: Copy>(word: Option<&str>, default: T, all: &[T], name: fn(T) -> &'static str) -> Result<T> {
    let Some(word) = word else { return Ok(default) };
    all.iter().copied().find(|&item| name(item) == word).ok_or_else(|| {
        let names: Vec<&str> = all.iter().copied().map(name).collect();
        fault("structure", format!("{word:?} is unknown")).with_cure(format!("write one of {}", names.join(", ")))
    })
}
