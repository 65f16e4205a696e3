//! FBX's takes as clips. ufbx folds layers, pivots, pre-rotations and Euler orders into linear keys.

use std::collections::BTreeMap;

use animc_core::limits::{MAX_CLIPS, MAX_KEYS, MAX_SECONDS};
use animc_core::{Clip, Curve, Diagnostic, KeyValue, Result};
use ufbx::{BakeOpts, BakedAnim};

use crate::nodes::{self, Nodes};
use crate::{load, maths};

/// Samples a second of a curve that is not straight. Keys that lie as close as frames do are kept as they are.
const RESAMPLE_RATE: f64 = 120.0;
/// The most samples between two keys: a minute's.
const MAX_SEGMENTS: usize = 7200;
/// What one baked key takes, in ufbx and in a clip.
const KEY_BYTES: usize = 48;
/// Values that differ by less are the same but for rounding.
const ROUNDING: f64 = 1e-7;

pub(crate) fn read(scene: &ufbx::Scene, nodes: &Nodes, stem: &str, budget: usize) -> Result<Vec<Clip>> {
    let over_limit = |message: String| {
        Diagnostic::new(message).with_code("limit").with_cure("export fewer or shorter takes to each file")
    };
    if scene.anim_stacks.len() > MAX_CLIPS {
        return Err(over_limit(format!("{} takes are over the limit of {MAX_CLIPS}", scene.anim_stacks.len())));
    }
    let (mut clips, mut keys) = (Vec::new(), 0);
    let most_keys = MAX_KEYS.min(budget / KEY_BYTES);
    for stack in &scene.anim_stacks {
        let about = |error: Diagnostic| error.about(format_args!("take {:?}", &*stack.element.name));
        if stack.time_end - stack.time_begin > MAX_SECONDS {
            return Err(about(over_limit(format!("it lasts longer than {MAX_SECONDS} s"))));
        }
        let options = BakeOpts {
            temp_allocator: load::allocator(budget),
            result_allocator: load::allocator(budget),
            resample_rate: RESAMPLE_RATE,
            max_keyframe_segments: MAX_SEGMENTS,
            step_handling: ufbx::BakeStepHandling::IdenticalTime,
            ..BakeOpts::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| about(load::fault(&error)))?;
        keys += baked.metadata.result_memory_used / KEY_BYTES;
        if keys > most_keys {
            return Err(about(over_limit(format!("the takes have more than {most_keys} keys"))));
        }
        if !(baked.nodes.is_empty() && baked.elements.is_empty()) {
            clips.push(clip(scene, nodes, &stack.element.name, &baked));
        }
    }
    if clips.iter().any(|clip| !is_placeholder(clip)) {
        clips.retain(|clip| !is_placeholder(clip));
    }
    name_clips(&mut clips, stem);
    Ok(clips)
}

/// The part of a take's clock that plays.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    end: f64,
}

impl Span {
    /// The take's own, or that of its keys if it states none that meets them.
    fn of(baked: &BakedAnim) -> Self {
        let stated = Self { start: baked.playback_time_begin, end: baked.playback_time_end };
        let keyed = Self { start: baked.key_time_min, end: baked.key_time_max };
        let meets_keys = stated.start < stated.end && keyed.start < stated.end && stated.start < keyed.end;
        if meets_keys || keyed.start >= keyed.end { stated } else { keyed }
    }

    /// The keys inside the span, from time 0. `None` if they never leave `rest`.
    fn curve<T: KeyValue>(
        self,
        keys: impl Iterator<Item = (f64, T)>,
        rest: T,
        is_near: fn(T, T) -> bool,
    ) -> Option<Curve<T>> {
        let (times, values) = keys.filter(|(time, _)| time.is_finite()).unzip();
        let whole: Curve<T> = Curve::linear(times, values);
        let (&first, &last) = whole.times.first().zip(whole.times.last())?;
        let mut cut = Curve::linear(Vec::new(), Vec::new());
        let mut push = |time: f64, value: T| {
            // A jump is two keys at one time, so of three the middle one goes.
            if cut.times.len() > 1 && cut.times[cut.times.len() - 2] == time - self.start {
                cut.times.pop();
                cut.values.pop();
            }
            cut.times.push(time - self.start);
            cut.values.push(value);
        };
        let (start, end) = (self.start + ROUNDING, self.end - ROUNDING);
        if first <= start || first >= end {
            push(self.start, whole.sample(self.start));
        }
        for (&time, &value) in whole.times.iter().zip(&whole.values).filter(|&(&time, _)| start < time && time < end) {
            push(time, value);
        }
        if last >= end && start < end {
            let (arriving, after) = (whole.sample_before(self.end), whole.sample(self.end));
            push(self.end, arriving);
            if after != arriving {
                push(self.end, after);
            }
        }
        let value = *cut.values.first()?;
        if cut.values.iter().all(|&other| is_near(other, value)) {
            return (!is_near(value, rest)).then(|| Curve::constant(0.0, value));
        }
        Some(cut)
    }
}

fn clip(scene: &ufbx::Scene, nodes: &Nodes, name: &str, baked: &BakedAnim) -> Clip {
    let span = Span::of(baked);
    let mut clip = Clip::new(name);
    clip.duration = span.end - span.start;
    clip.frame_rate = Some(scene.settings.frames_per_second).filter(|rate| (1e-3..=1e6).contains(rate));
    for moved in &baked.nodes {
        let Some(node) = nodes.place(&scene.nodes[moved.typed_id as usize]) else { continue };
        let (rest, (length, scale)) = (nodes.rig.nodes[node].rest, nodes.factors(node));
        let translations = moved.translation_keys.iter().map(|key| (key.time, maths::vector(key.value) * length));
        let rotations = moved.rotation_keys.iter().map(|key| (key.time, maths::quaternion(key.value)));
        let scales =
            moved.scale_keys.iter().map(|key| (key.time, nodes::without_noise(maths::vector(key.value) * scale)));
        let tracks = clip.tracks_mut(node);
        tracks.translation = span.curve(translations, rest.translation, |a, b| a.abs_diff_eq(b, ROUNDING));
        tracks.rotation = span.curve(rotations, rest.rotation, |a, b| a.abs_diff_eq(b, ROUNDING));
        tracks.scale = span.curve(scales, rest.scale, |a, b| a.abs_diff_eq(b, ROUNDING));
    }
    if !baked.elements.is_empty() {
        add_properties(scene, nodes, baked, span, &mut clip);
    }
    clip
}

/// Adds the tracks of visibility, lenses and blend shapes.
fn add_properties(scene: &ufbx::Scene, nodes: &Nodes, baked: &BakedAnim, span: Span, clip: &mut Clip) {
    let by_id: BTreeMap<u32, _> = baked.elements.iter().map(|element| (element.element_id, element)).collect();
    let property = |element: &ufbx::Element, name: &str, factor: f64, rest: f64| {
        let found = by_id.get(&element.element_id)?.props.iter().find(|property| property.name == name)?;
        span.curve(found.keys.iter().map(|key| (key.time, key.value.x * factor)), rest, |a, b| (a - b).abs() < ROUNDING)
    };
    for given in &scene.nodes {
        let Some(node) = nodes.place(given) else { continue };
        let mut scalars = Vec::new();
        if let Some((camera, lens)) = given.camera.as_ref().and_then(|it| Some((it, nodes::lens(it)?))) {
            let factor = Some(lens / camera.focal_length_mm).filter(|factor| factor.is_finite());
            let curve = factor.and_then(|factor| property(&camera.element, "FocalLength", factor, lens));
            scalars.extend(curve.map(|curve| (nodes::LENS.to_owned(), curve)));
        }
        for (target, channel) in nodes::morph_channels(given).enumerate() {
            let curve = property(&channel.element, "DeformPercent", 0.01, channel.weight);
            scalars.extend(curve.map(|curve| (nodes::weight_name(target), curve)));
        }
        if !scalars.is_empty() {
            clip.tracks_mut(node).scalars.extend(scalars);
        }
        let shown = property(&given.element, "Visibility", 1.0, given.visible.into());
        if let Some(shown) = shown.filter(|_| nodes.can_hide[node]) {
            let values = shown.values.iter().map(|&value| value > 0.0).collect();
            clip.tracks_mut(node).visibility = Some(Curve::step(shown.times, values));
        }
    }
}

/// Whether a program chose the name, as it does for every file that it writes.
fn is_default_name(name: &str) -> bool {
    let is_default = |part: &str| {
        let part = part.trim_end_matches(|letter: char| letter.is_ascii_digit() || " _".contains(letter));
        ["take", "mixamo.com", "unreal take", "default take"].contains(&part.to_lowercase().as_str())
    };
    // Blender calls the timeline's take after its scene.
    name.is_empty() || name == "Scene" || name.split('|').any(is_default)
}

/// A take that a program added, and in which nothing moves. A named one may well be a pose.
fn is_placeholder(clip: &Clip) -> bool {
    is_default_name(&clip.name) && clip.tracks.values().flat_map(|it| it.key_times()).all(|times| times.len() < 2)
}

/// A lone default name gives way to the file's, and Blender's `Armature|Walk` becomes `Walk` where that is clear.
fn name_clips(clips: &mut [Clip], stem: &str) {
    let is_lone = clips.len() == 1;
    let short = |clip: &Clip| match clip.name.split_once('|') {
        _ if clip.name.is_empty() || is_lone && is_default_name(&clip.name) => stem.to_owned(),
        Some((_, action)) if !action.is_empty() => action.to_owned(),
        _ => clip.name.clone(),
    };
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for clip in clips.iter() {
        *counts.entry(short(clip)).or_default() += 1;
    }
    for clip in clips {
        let name = short(clip);
        if counts[&name] == 1 {
            clip.name = name;
        }
    }
}
