//! From clips to poses in the world, and back.

use animc_core::limits::MAX_KEYS;
use animc_core::{Clip, Curve, Diagnostic, KeyValue, Result, Transform, angle_between};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::figure::{Figure, mirror_of, shown};

/// Keys up to this far apart are frames, and anything sparser is sampled at [`RATE`].
const LONGEST_FRAME: f64 = 1.0 / 23.0;
const RATE: f64 = 60.0;
const SHORTEST_STEP: f64 = 1.0 / 250.0;
/// The most that a node may turn from one sample to the next, in radians.
const LARGEST_ROTATION: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub time: f64,
    /// Whether it is the side of a jump that the clip arrives at.
    before: bool,
}

impl Moment {
    pub fn at(time: f64) -> Self {
        Self { time, before: false }
    }

    fn local(self, figure: &Figure, clip: &Clip, node: usize) -> Transform {
        let rest = &figure.rig.nodes[node].rest;
        match clip.tracks.get(&node) {
            Some(tracks) if self.before => tracks.sample_before(rest, self.time),
            Some(tracks) => tracks.sample(rest, self.time),
            None => *rest,
        }
    }
}

/// The clip's keys, both sides of its jumps, and more where it is sparse or fast. Each takes a pose of `nodes` nodes.
pub(super) fn moments(figure: &Figure, clip: &Clip, nodes: usize) -> Result<Vec<Moment>> {
    let jumps = clip.jump_times();
    let mut keys = clip.key_times();
    keys.retain(|&time| clip.start < time && time < clip.end());
    keys.extend((clip.duration > 0.0).then_some(clip.end()));

    let mut moments = vec![Moment::at(clip.start)];
    let mut last = clip.start;
    for time in keys {
        let is_jump = jumps.binary_search_by(|jump| jump.total_cmp(&time)).is_ok();
        let gap = time - last;
        if gap < SHORTEST_STEP && !is_jump && time < clip.end() {
            continue;
        }
        let arrival = Moment { time, before: true };
        let rotation = |&node: &usize| {
            angle_between(
                Moment::at(last).local(figure, clip, node).rotation,
                arrival.local(figure, clip, node).rotation,
            )
        };
        let for_speed = clip.tracks.keys().map(rotation).fold(0.0, f64::max) / LARGEST_ROTATION;
        let for_length = if gap > LONGEST_FRAME { gap * RATE - 0.01 } else { 1.0 };
        let steps = for_speed.min(gap / SHORTEST_STEP).max(for_length).ceil() as usize;
        if (moments.len() + steps) * nodes > MAX_KEYS / 2 {
            let message = format!("the clip {:?} is too long to retarget between rigs of {nodes} nodes", clip.name);
            return Err(Diagnostic::new(message).with_code("limit").with_cure("cut it up with `animc blend --trim`"));
        }
        moments.extend((1..steps).map(|step| Moment::at(last + gap * step as f64 / steps as f64)));
        moments.extend(is_jump.then_some(arrival));
        moments.push(Moment::at(time));
        last = time;
    }
    Ok(moments)
}

/// Every node in the world.
#[derive(Clone, Debug)]
pub(super) struct Pose {
    /// How each has turned from its rest pose.
    pub rotations: Vec<DQuat>,
    pub positions: Vec<DVec3>,
}

impl Pose {
    pub fn rest(figure: &Figure) -> Self {
        let positions = figure.rest.iter().map(|world| world.translation).collect();
        Self { rotations: vec![DQuat::IDENTITY; figure.len()], positions }
    }

    /// Without `scaled`, the clip's scale tracks are left out.
    pub fn of(figure: &Figure, clip: &Clip, moment: Moment, scaled: bool) -> Self {
        let mut pose = Self::rest(figure);
        let mut worlds: Vec<(DAffine3, DMat3)> = Vec::with_capacity(figure.len());
        for (index, node) in figure.rig.nodes.iter().enumerate() {
            let mut local = moment.local(figure, clip, index);
            if !scaled {
                local.scale = node.rest.scale;
            }
            let (above, above_axes) =
                node.parent.map_or((DAffine3::IDENTITY, DMat3::IDENTITY), |parent| worlds[parent]);
            let world = above * shown(local, node.rest.scale).to_affine();
            let axes = above_axes * DMat3::from_quat(local.rotation) * mirror_of(&node.rest);
            pose.rotations[index] = DQuat::from_mat3(&(axes * figure.axes[index].transpose())).normalize();
            pose.positions[index] = world.translation;
            worlds.push((world, axes));
        }
        pose
    }

    /// Where a node takes a point of the rest pose.
    pub fn carry(&self, figure: &Figure, node: usize, point: DVec3) -> DVec3 {
        self.positions[node] + self.rotations[node] * (point - figure.position(node))
    }

    /// Turns the whole world about its origin.
    pub fn rotated(mut self, rotation: DQuat) -> Self {
        for (own, position) in self.rotations.iter_mut().zip(&mut self.positions) {
            *own = rotation * *own;
            *position = rotation * *position;
        }
        self
    }
}

/// Gives `clip` the rotation and translation tracks that put the `keyed` nodes where `poses` has them.
pub(super) fn bake(figure: &Figure, keyed: &[bool], times: &[f64], poses: impl Iterator<Item = Pose>, clip: &mut Clip) {
    let mut locals: Vec<Vec<Transform>> = vec![Vec::new(); figure.len()];
    for pose in poses {
        let mut worlds: Vec<(DAffine3, DMat3)> = Vec::with_capacity(figure.len());
        for (index, node) in figure.rig.nodes.iter().enumerate() {
            let (above, above_axes) =
                node.parent.map_or((DAffine3::IDENTITY, DMat3::IDENTITY), |parent| worlds[parent]);
            let mut local = shown(node.rest, DVec3::ONE);
            if keyed[index] {
                let axes = DMat3::from_quat(pose.rotations[index]) * figure.axes[index];
                let rotation = DQuat::from_mat3(&(above_axes.transpose() * axes * mirror_of(&node.rest))).normalize();
                let previous = locals[index].last().map_or(local.rotation, |last| last.rotation);
                local.rotation = if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
                local.translation = above.inverse().transform_point3(pose.positions[index]);
                locals[index].push(local);
            }
            let axes = above_axes * DMat3::from_quat(local.rotation) * mirror_of(&node.rest);
            worlds.push((above * local.to_affine(), axes));
        }
    }
    for (node, locals) in locals.iter().enumerate().filter(|(node, _)| keyed[*node]) {
        let rest = figure.rig.nodes[node].rest;
        let unit = figure.parent(node).map_or(1.0, |parent| figure.rest[parent].matrix3.x_axis.length());
        let tracks = clip.tracks_mut(node);
        let translations = locals.iter().map(|local| local.translation).collect();
        tracks.translation = curve(times, translations, rest.translation, |a, b| a.distance(b) * unit);
        tracks.rotation =
            curve(times, locals.iter().map(|local| local.rotation).collect(), rest.rotation, angle_between);
    }
    clip.tracks.retain(|_, tracks| !tracks.is_empty());
}

/// No curve for values that stay at rest, and one key for values that stay anywhere else.
fn curve<T: KeyValue>(times: &[f64], values: Vec<T>, rest: T, distance: impl Fn(T, T) -> f64) -> Option<Curve<T>> {
    let stays_at = |fixed: T| values.iter().all(|&value| distance(value, fixed) < 1e-6);
    if stays_at(rest) {
        None
    } else if stays_at(values[0]) {
        Some(Curve::constant(times[0], values[0]))
    } else {
        Some(Curve::linear(times.to_vec(), values))
    }
}
