//! Clips as glTF animations.

use animc_core::measure::{DEFAULT_SHELL, ErrorMetric, MaxError, Playback, WIDEST_JUMP_GUARD};
use animc_core::{Clip, Curve, Interpolation, LoopMode, Rig, Role, Tangents};
use glam::{DQuat, DVec3};
use gltf::json::accessor::UNSIGNED_BYTE;
use serde_json::{Value, json};

use super::binary::{Binary, Usage};
use super::keys::{Keys, Stored};
use super::{Uses, lens_to_fov, named, with_extras};
use crate::extras::{ClipExtras, EventExtras, LENS, SamplerExtras, ScalarExtras, Span};

/// How much longer than its keys a clip must be to get keys at its ends.
const SPAN_SLACK: f64 = 1e-5;
/// The limit, in metres, that gives the measure a precision of a micrometre.
const MEASURED_AGAINST: f64 = 1e-3;

/// A value that a sampler can put out.
trait Output: Stored {
    fn store(rows: &[Self], binary: &mut Binary) -> usize;
}

impl Output for DVec3 {
    fn store(rows: &[Self], binary: &mut Binary) -> usize {
        binary.floats(Usage::Values, &Vec::from_iter(rows.iter().map(|row| row.as_vec3().to_array())))
    }
}

impl Output for DQuat {
    fn store(rows: &[Self], binary: &mut Binary) -> usize {
        binary.floats(Usage::Values, &Vec::from_iter(rows.iter().map(|row| row.as_quat().to_array())))
    }
}

impl Output for f64 {
    fn store(rows: &[Self], binary: &mut Binary) -> usize {
        binary.floats(Usage::Values, &Vec::from_iter(rows.iter().map(|&row| [row as f32])))
    }
}

impl Output for bool {
    fn store(rows: &[Self], binary: &mut Binary) -> usize {
        binary.accessor(Usage::Values, UNSIGNED_BYTE, 1, rows.len(), rows.iter().map(|&row| row.into()).collect())
    }
}

struct Channels<'a> {
    binary: &'a mut Binary,
    shift: f64,
    /// The ends of the clip that no key reaches. The next channel takes them, so that others see the clip's length.
    bare_ends: [Option<f64>; 2],
    key_span: [f64; 2],
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Channels<'_> {
    /// Gives the curve that other programs will play.
    fn add<T: Output>(&mut self, curve: Option<&Curve<T>>, target: impl FnOnce() -> Value) -> Option<Curve<T>> {
        let keys = Keys::new(curve?, self.shift, std::mem::take(&mut self.bare_ends));
        let [first, last] = [keys.times[0], keys.times[keys.times.len() - 1]].map(f64::from);
        self.key_span = [self.key_span[0].min(first), self.key_span[1].max(last)];
        let input = self.binary.floats(Usage::Times, keys.times.as_chunks::<1>().0);
        let sampler =
            json!({"input": input, "output": T::store(&keys.rows(), self.binary), "interpolation": keys.kind});
        self.channels.push(json!({"sampler": self.samplers.len(), "target": target()}));
        let played = keys.played();
        self.samplers.push(with_extras(sampler, &SamplerExtras { jumps: keys.jumps, approaches: keys.approaches }));
        Some(played)
    }
}

fn pointer_target(pointer: String) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
}

/// The animation, and how far other programs play it from the clip. `cameras` lists the nodes that have one, rising.
pub(super) fn animation(
    clip: &Clip,
    rig: &Rig,
    cameras: &[usize],
    binary: &mut Binary,
    uses: &mut Uses,
) -> (Value, MaxError) {
    let zoom = |node: usize| clip.tracks[&node].scalars.get(LENS).filter(|_| rig.nodes[node].role == Role::Camera);
    let [mut first, mut last] = [f64::INFINITY, f64::NEG_INFINITY];
    for (&node, tracks) in &clip.tracks {
        let plain = tracks.key_times().count() - tracks.scalars.len();
        for times in tracks.key_times().take(plain).chain(zoom(node).map(|curve| &curve.times[..])) {
            [first, last] = [first.min(times[0]), last.max(times[times.len() - 1])];
        }
    }
    let placeholder = first > last;
    if placeholder {
        [first, last] = [clip.start; 2];
    }
    let shift = (-first.min(clip.start)).max(0.0);
    let bare_ends = [
        (first - clip.start > SPAN_SLACK).then_some(clip.start),
        (clip.end() - last > SPAN_SLACK).then_some(clip.end()),
    ];
    let key_span = [f64::INFINITY, f64::NEG_INFINITY];
    let mut out = Channels { binary, shift, bare_ends, key_span, samplers: Vec::new(), channels: Vec::new() };
    let mut played = Clip::default();
    for (&node, tracks) in &clip.tracks {
        let written = played.tracks_mut(node);
        let path = |path: &'static str| move || json!({"node": node, "path": path});
        written.translation = out.add(tracks.translation.as_ref(), path("translation"));
        written.rotation = out.add(tracks.rotation.as_ref(), path("rotation"));
        written.scale = out.add(tracks.scale.as_ref(), path("scale"));
        out.add(tracks.visibility.as_ref(), || {
            pointer_target(format!("/nodes/{node}/extensions/KHR_node_visibility/visible"))
        });
        let camera = cameras.partition_point(|&other| other < node);
        out.add(zoom(node).map(zoom_to_fov).as_ref(), || pointer_target(format!("/cameras/{camera}/perspective/yfov")));
        uses.pointer |= tracks.visibility.is_some() || zoom(node).is_some();
    }
    if placeholder {
        let rest = rig.nodes.first().map(|node| node.rest.translation);
        let target =
            if rest.is_some() { json!({"node": 0, "path": "translation"}) } else { json!({"path": "translation"}) };
        out.add(Some(&Curve::constant(clip.start, rest.unwrap_or_default())), || target);
    }
    let span = Span { start: clip.start, duration: clip.duration, keys: out.key_span };
    let extras = ClipExtras { span: Some(span), shift, placeholder, ..clip_extras(clip) };
    let mut animation = named(&clip.name);
    animation["channels"] = out.channels.into();
    animation["samplers"] = out.samplers.into();
    (with_extras(animation, &extras), measure(rig, clip, played, shift))
}

fn measure(rig: &Rig, clip: &Clip, mut played: Clip, shift: f64) -> MaxError {
    let rotations = played.tracks.values_mut().filter_map(|tracks| tracks.rotation.as_mut());
    for curve in rotations.filter(|curve| !matches!(curve.interpolation, Interpolation::Cubic(_))) {
        curve.map_linear(DQuat::normalize);
    }
    let source = Playback::new(rig, clip);
    let metric = ErrorMetric::of_nodes(0, source, DEFAULT_SHELL.metres(), MEASURED_AGAINST);
    let metric = ErrorMetric { jump_guard: WIDEST_JUMP_GUARD, ..metric };
    metric.measure(source, Playback { shift, ..Playback::new(rig, &played) }).max
}

/// For other programs only: it agrees with the lens at the keys, and the lens itself goes in the extras.
fn zoom_to_fov(lens: &Curve<f64>) -> Curve<f64> {
    let values = lens.values.iter().map(|&lens| lens_to_fov(lens)).collect();
    let interpolation =
        if lens.interpolation == Interpolation::Step { Interpolation::Step } else { Interpolation::Linear };
    Curve { times: lens.times.clone(), values, interpolation }
}

fn clip_extras(clip: &Clip) -> ClipExtras {
    let events = clip.events.iter().map(|event| EventExtras {
        time: event.time,
        kind: event.kind.name().into(),
        payload: event.payload.clone(),
        node: event.locator,
    });
    let scalars = clip.tracks.iter().flat_map(|(&node, tracks)| {
        tracks.scalars.iter().map(move |(name, curve)| ScalarExtras {
            node,
            name: name.clone(),
            times: curve.times.clone(),
            values: curve.values.clone(),
            step: curve.interpolation == Interpolation::Step,
            tangents: match &curve.interpolation {
                Interpolation::Cubic(keys) => {
                    Some(keys.iter().map(|&Tangents { arrive, leave }| [arrive, leave]).collect())
                }
                _ => None,
            },
        })
    });
    ClipExtras {
        looping: (clip.looping != LoopMode::Once).then(|| clip.looping.name().into()),
        frame_rate: clip.frame_rate,
        events: events.collect(),
        scalars: scalars.collect(),
        ..ClipExtras::default()
    }
}
