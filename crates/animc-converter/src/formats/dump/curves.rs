//! From a node's matrices to its rest transform and tracks, with no track for what only noise moves.

use animc_core::{Curve, KeyValue, Tracks, Transform};
use glam::{DAffine3, DQuat, DVec3};

use super::locals::{AXIS_NOISE, Local, Locals, longest};
use super::shear::Split;

/// How far Blender's matrix of a bone can be from a true rotation: it loses digits where a bone points back along its
/// parent. A turn or a scale that never changes by more is taken for noise.
const BONE_NOISE: f64 = 1e-4;
/// The same for shear, as a share of a node's size.
const SHEAR: f64 = 3.0 * BONE_NOISE;

/// One node of the rig, with its tracks in each clip.
pub struct Animated {
    pub rest: Transform,
    pub clips: Vec<(usize, Tracks)>,
}

/// A node, and the helper above it if it shears.
pub fn animate(locals: &Locals, frame_rate: f64) -> (Option<Animated>, Animated) {
    let shear = |local: &Local, split: &Transform| {
        longest(&(local.parent * (split.to_affine().matrix3 - local.matrix.matrix3)))
    };
    let rest = split_rest(locals);
    let mut sheared = shear(&locals.rest, &rest) > SHEAR * locals.size;
    let (mut plain, mut most_sheared) = (Vec::new(), Vec::new());
    for (_, _, samples) in &locals.clips {
        let (mut near, mut worst) = (rest, (0, 0.0));
        let splits = samples.iter().enumerate().map(|(key, local)| {
            near = Transform::from_affine(&local.matrix, &near);
            let error = shear(local, &near);
            worst = if error > worst.1 { (key, error) } else { worst };
            near
        });
        plain.push(splits.collect::<Vec<_>>());
        sheared |= worst.1 > SHEAR * locals.size;
        most_sheared.push(worst.0);
    }
    if !sheared {
        return (None, with_tracks(locals, rest, plain, frame_rate));
    }
    let rest = Split { helper: rest, ..Split::default() }.follow(&locals.rest.matrix);
    let (helpers, turns) = (locals.clips.iter().zip(most_sheared))
        .map(|((_, _, samples), start)| {
            let matrices: Vec<DAffine3> = samples.iter().map(|local| local.matrix).collect();
            rest.follow_all(&matrices, start).into_iter().map(|split| (split.helper, split.turn)).unzip()
        })
        .unzip();
    (Some(with_tracks(locals, rest.helper, helpers, frame_rate)), with_tracks(locals, rest.turn, turns, frame_rate))
}

/// A rest pose that is flat has lost its rotation, so it takes that of the node's fullest sample.
fn split_rest(locals: &Locals) -> Transform {
    let volume = |local: &&Local| local.matrix.matrix3.determinant().abs();
    let samples = locals.clips.iter().flat_map(|(_, _, samples)| samples).rev();
    let fullest =
        if volume(&&locals.rest) > 0.0 { None } else { samples.max_by(|a, b| volume(a).total_cmp(&volume(b))) };
    let near = fullest.map_or(Transform::IDENTITY, |local| Transform::from_affine(&local.matrix, &Transform::IDENTITY));
    Transform::from_affine(&locals.rest.matrix, &near)
}

/// Gives the exact 0 and 1 back that noise has blurred, so that an unscaled or unturned node reads as one.
fn tidy(rest: Transform) -> Transform {
    let unit = |value: f64| if (value.abs() - 1.0).abs() < BONE_NOISE { value.signum() } else { value };
    let zero = |value: f64| if value.abs() < AXIS_NOISE / 20.0 { 0.0 } else { value };
    let rotation = DQuat::from_array(rest.rotation.to_array().map(zero)).normalize();
    Transform { translation: rest.translation, rotation, scale: rest.scale.map(unit) }
}

fn with_tracks(locals: &Locals, rest: Transform, splits: Vec<Vec<Transform>>, frame_rate: f64) -> Animated {
    let rest = tidy(rest);
    let clips = locals.clips.iter().zip(splits).map(|((clip, frames, samples), splits)| {
        let same_place =
            |key: usize, a: DVec3, b: DVec3| (samples[key].parent * (a - b)).length() <= samples[key].noise;
        let same_turn = |_, a: DQuat, b: DQuat| (a.conjugate() * b).xyz().length() * 2.0 <= BONE_NOISE;
        let same_scale = |_, a: DVec3, b: DVec3| (a - b).abs().cmple(a.abs().max(b.abs()) * BONE_NOISE).all();
        let times: Vec<f64> = frames.iter().map(|frame| frame / frame_rate).collect();
        let mut tracks = Tracks::default();
        tracks.translation = curve(&times, splits.iter().map(|split| split.translation), rest.translation, same_place);
        tracks.rotation = curve(&times, splits.iter().map(|split| split.rotation), rest.rotation, same_turn);
        tracks.scale = curve(&times, splits.iter().map(|split| split.scale), rest.scale, same_scale);
        (*clip, tracks)
    });
    Animated { rest, clips: clips.collect() }
}

/// The simplest curve through the samples: none if they rest, one key if they stand still, steps if they only jump.
/// `same(key, a, b)` tells whether two values are alike at that sample.
pub fn curve<T: KeyValue>(
    times: &[f64],
    values: impl Iterator<Item = T>,
    rest: T,
    same: impl Fn(usize, T, T) -> bool,
) -> Option<Curve<T>> {
    let values: Vec<T> = values.collect();
    if values.iter().enumerate().all(|(key, &value)| same(key, value, rest)) {
        return None;
    }
    let (last, follows_twin) = (times.len() - 1, |key: usize| key > 0 && times[key] == times[key - 1]);
    let mut steps = Curve::constant(times[0], values[0]);
    let mut held = values[0];
    for key in 1..=last {
        if same(key, values[key], held) {
            continue;
        }
        if !follows_twin(key) {
            let kept = (0..=last).filter(|&key| !(follows_twin(key) && same(key, values[key], values[key - 1])));
            let (times, values) = kept.map(|key| (times[key], values[key])).unzip();
            return Some(Curve::linear(times, values));
        }
        held = values[key];
        steps.times.push(times[key]);
        steps.values.push(held);
    }
    Some(if steps.times.len() > 1 { held_until(steps, times[last]) } else { steps })
}

/// Adds a last key, for players that take the length of a clip from its keys.
pub fn held_until<T: KeyValue>(mut steps: Curve<T>, end: f64) -> Curve<T> {
    if steps.times.last().is_some_and(|&last| last < end) {
        steps.times.push(end);
        steps.values.extend(steps.values.last().copied());
    }
    steps
}
