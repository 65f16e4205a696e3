//! glTF's animations as clips.

use animc_core::limits::MAX_CLIPS;
use animc_core::{Clip, Curve, Diagnostic, Event, EventKind, Interpolation, LoopMode, Result, Tangents};
use glam::{DQuat, DVec3};

use super::document::{Animation, Camera, Target, Whole};
use super::nodes::{MAX_WEIGHTS, Nodes, find_node, weight_name};
use super::sampler::{Keys, Samplers};
use super::{Source, fault, lookup, over_limit};
use crate::extras::{ClipExtras, LENS};

/// What a channel drives.
#[derive(Clone, Copy)]
enum Property<'a> {
    Translation,
    Rotation,
    Scale,
    Visibility,
    Weights,
    Weight(usize),
    FieldOfView(&'a Camera),
}

pub(super) fn read(source: &Source, nodes: &Nodes, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Clip>> {
    let animations = &source.document.animations;
    if animations.len() > MAX_CLIPS {
        return Err(over_limit("/animations", animations.len(), MAX_CLIPS, "clips"));
    }
    let mut reader = Reader { source, nodes, samplers: Samplers::new(source), warnings };
    animations.iter().enumerate().map(|(index, animation)| reader.clip(index, animation)).collect()
}

struct Reader<'a> {
    source: &'a Source<'a>,
    nodes: &'a Nodes,
    samplers: Samplers<'a>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn clip(&mut self, index: usize, animation: &Animation<'a>) -> Result<Clip> {
        let mut clip = Clip::new(animation.name.clone().unwrap_or_default());
        let label = if clip.name.is_empty() { format!("clip #{index}") } else { format!("clip {:?}", clip.name) };
        let extras: ClipExtras = self.source.json.extras(animation.extras, self.warnings);
        let is_placeholder = extras.placeholder && animation.channels.len() == 1;
        let mut key_span = [f64::INFINITY, f64::NEG_INFINITY];
        for (number, channel) in animation.channels.iter().enumerate() {
            let pointer = || format!("/animations/{index}/channels/{number}");
            let sampler = lookup(&animation.samplers, channel.sampler, "sampler", pointer)?;
            let sampler_pointer = || format!("/animations/{index}/samplers/{}", channel.sampler.0);
            let targets = self.targets(&channel.target);
            if targets.is_empty() && !is_placeholder {
                self.warnings.push(unused_channel(&channel.target).at_pointer(pointer()).about(&label));
            }
            for (node, property) in targets {
                let place = *find_node(&self.nodes.places, node, pointer)?;
                let rig = &self.nodes.rig;
                let about = |error: Diagnostic| error.about(format_args!("{label}, node {:?}", rig.label(place)));
                let mut keys = self.samplers.open(sampler, sampler_pointer, self.warnings).map_err(about)?;
                key_span = [key_span[0].min(keys.times[0]), key_span[1].max(keys.times[keys.times.len() - 1])];
                if extras.shift != 0.0 {
                    keys.times.iter_mut().for_each(|time| *time -= extras.shift);
                }
                if self.set_track(&mut clip, node, property, keys).map_err(about)? {
                    let message = "an earlier channel drives the same property, and is dropped";
                    self.warnings.push(about(fault("structure", pointer(), message)));
                }
            }
        }
        clip.span_keys();
        let span = extras.span.filter(|span| span.keys == key_span || (is_placeholder && clip.tracks.is_empty()));
        if let Some(span) = span {
            (clip.start, clip.duration) = (span.start, span.duration);
            if is_placeholder {
                clip.tracks.clear();
            }
        }
        for dropped in apply_extras(&mut clip, extras, &self.nodes.places) {
            let message = format!("{label}: {dropped} is dropped");
            self.warnings.push(fault("structure", format!("/animations/{index}/extras/animc"), message));
        }
        Ok(clip)
    }

    /// The nodes and properties that a channel drives; several where nodes share a camera.
    fn targets(&self, target: &Target) -> Vec<(Whole, Property<'a>)> {
        let Some(pointer) = animation_pointer(target) else {
            return Vec::from_iter(target.node.zip(node_property(&target.path)));
        };
        let parts: Vec<&str> = pointer.splitn(4, '/').collect();
        match (&parts[..], parts.get(2).and_then(|index| index.parse().ok()).map(Whole)) {
            (["", "nodes", _, path], Some(node)) => {
                Vec::from_iter(node_property(path).map(|property| (node, property)))
            }
            (["", "cameras", _, "perspective/yfov"], Some(index)) => {
                let Some(camera) = self.source.cameras.get(index.get()) else { return Vec::new() };
                let users = (0..).zip(&self.source.document.nodes).filter(|(_, node)| node.camera == Some(index));
                users.map(|(node, _)| (Whole(node), Property::FieldOfView(camera))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Says whether the track replaced another.
    fn set_track(&self, clip: &mut Clip, node: Whole, property: Property, keys: Keys) -> Result<bool> {
        let tracks = clip.tracks_mut(self.nodes.places[node.get()]);
        let mut set_scalar = |name: String, curve| tracks.scalars.insert(name, curve).is_some();
        Ok(match property {
            Property::Translation => {
                tracks.translation.replace(keys.into_curve("translations", DVec3::from_array)?).is_some()
            }
            Property::Scale => tracks.scale.replace(keys.into_curve("scales", DVec3::from_array)?).is_some(),
            Property::Rotation => {
                keys.output.fractional("rotations")?;
                tracks.rotation.replace(keys.into_curve("rotations", DQuat::from_array)?).is_some()
            }
            Property::Visibility => {
                tracks.visibility.replace(keys.into_curve("flags", |[flag]| flag != 0.0)?).is_some()
            }
            Property::Weight(target) => set_scalar(weight_name(target), keys.into_curve("weights", |[weight]| weight)?),
            Property::FieldOfView(camera) => {
                set_scalar(LENS.into(), fov_to_lens(keys.into_curve("angles", |[angle]| angle)?, camera))
            }
            Property::Weights => {
                let mesh =
                    self.source.document.nodes[node.get()].mesh.and_then(|mesh| self.source.meshes.get(mesh.get()));
                let declared = mesh.and_then(|mesh| mesh.primitives.iter().map(|part| part.targets.len()).max());
                let targets = declared.filter(|&count| count > 0).unwrap_or_else(|| keys.columns());
                if targets > MAX_WEIGHTS {
                    return Err(over_limit(keys.output.pointer(), targets, MAX_WEIGHTS, "morph targets"));
                }
                let weights = keys.rows::<1>("weights", targets)?.into_flattened();
                (0..targets).fold(false, |replaced, target| {
                    let rows = weights.iter().skip(target).step_by(targets).copied().collect();
                    set_scalar(weight_name(target), keys.curve(keys.times.clone(), rows)) | replaced
                })
            }
        })
    }
}

fn animation_pointer<'a>(target: &'a Target) -> Option<&'a str> {
    Some(&target.extensions.as_ref()?.pointer.as_ref()?.pointer)
}

fn node_property(path: &str) -> Option<Property<'static>> {
    Some(match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        "extensions/KHR_node_visibility/visible" => Property::Visibility,
        _ => Property::Weight(path.strip_prefix("weights/")?.parse().ok()?),
    })
}

fn unused_channel(target: &Target) -> Diagnostic {
    let path = &target.path;
    let (code, message) = match animation_pointer(target) {
        Some(pointer) => ("unsupported", format!("the channel for {pointer:?} is dropped, as it moves no node")),
        None if target.node.is_none() => ("unsupported", format!("a {path:?} channel names no node, and is dropped")),
        None => ("structure", format!("a channel has the unknown path {path:?}, and is dropped")),
    };
    Diagnostic::new(message)
        .with_code(code)
        .with_cure("animate a node's translation, rotation, scale, weights or visibility")
}

fn fov_to_lens(mut curve: Curve<f64>, camera: &Camera) -> Curve<f64> {
    if let Interpolation::Cubic(tangents) = &mut curve.interpolation {
        for (key, &angle) in tangents.iter_mut().zip(&curve.values) {
            let slope = -camera.lens(angle) / libm::sin(angle).max(1e-6);
            *key = Tangents { arrive: key.arrive * slope, leave: key.leave * slope };
        }
    }
    curve.values.iter_mut().for_each(|value| *value = camera.lens(*value));
    curve
}

/// Gives the names of what does not fit the document.
fn apply_extras(clip: &mut Clip, extras: ClipExtras, places: &[usize]) -> Vec<String> {
    let mut dropped = Vec::new();
    clip.frame_rate = extras.frame_rate;
    if let Some(name) = extras.looping {
        match LoopMode::from_name(&name) {
            Some(mode) => clip.looping = mode,
            None => dropped.push(format!("the unknown loop mode {name:?}")),
        }
    }
    for event in extras.events {
        let locator = event.node.and_then(|node| places.get(node).copied());
        if locator.is_none() && event.node.is_some() {
            dropped.push(format!("the unknown node of the event {:?}", event.payload));
        }
        match EventKind::from_name(&event.kind) {
            Some(kind) => clip.events.push(Event::new(event.time, kind, event.payload).with_locator(locator)),
            None => dropped.push(format!("an event of the unknown kind {:?}", event.kind)),
        }
    }
    for scalar in extras.scalars {
        let Some(&node) = places.get(scalar.node) else {
            dropped.push(format!("the scalar {:?} of an unknown node", scalar.name));
            continue;
        };
        let interpolation = match scalar.tangents {
            Some(slopes) => {
                Interpolation::Cubic(slopes.iter().map(|&[arrive, leave]| Tangents { arrive, leave }).collect())
            }
            None if scalar.step => Interpolation::Step,
            None => Interpolation::Linear,
        };
        clip.tracks_mut(node)
            .scalars
            .insert(scalar.name, Curve { times: scalar.times, values: scalar.values, interpolation });
    }
    dropped
}
