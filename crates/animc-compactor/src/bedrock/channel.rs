//! Fits one channel of one bone.

use animc_bedrock::files::ChannelKind;
use animc_bedrock::space::{angles_to_gltf, file_to_gltf, gltf_to_angles, gltf_to_file};
use animc_core::measure::difference;
use animc_core::{PIXELS_PER_METRE, Transform};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Mat3A, Vec3, Vec3A};

use super::budget::{Budget, FULL};
use super::cutting_planes::Knot;
use super::decimals::{round_value, to_keys};
use super::motion::{BoneMotion, ClipMotion, at};
use super::playback::ACCEPTED;
use super::polyline::PolylineFitter;
use super::probes::ProbeSampler;
use super::region::{ErrorPoint, FeasibleRegion, Sensitivity, Undo};
use super::sample_times::SampleTimes;
use super::{Armature, BoneKeys, Key, Options};

/// The parts of a channel's limit that rounding may cost in a key, and in a constant, which no region watches.
const KEY_ROUNDING: f64 = 0.012;
const CONSTANT_ROUNDING: f64 = 0.002;
/// Degrees by which angles may always leave the source's. Far beyond that, errors are no longer linear in them.
const ANGLE_RADIUS: f32 = 6.0;
/// A hidden bone keeps a scale of 0, not one that is merely small.
const HIDDEN_RADIUS: f32 = 1e-3;
/// Tolerances by which a position may leave the source's under a parent that has shrunk away.
const POSITION_RADIUS: f32 = 20.0;
const MAX_REPAIRS: usize = 6;

/// What the fits of all channels of a clip work from.
pub struct ClipFit<'a> {
    pub armature: &'a Armature,
    pub samples: &'a SampleTimes,
    pub motion: &'a ClipMotion,
    pub budget: Budget<'a>,
    pub options: &'a Options,
    pub pin_ends: bool,
}

impl ClipFit<'_> {
    /// The world matrix that keys give a bone at each sample, or one for all.
    pub fn play(&self, bone: usize, keys: &BoneKeys, parent: &[DAffine3]) -> Vec<DAffine3> {
        let local = |clock: f64| self.armature.played(bone, &keys.play(clock));
        if keys.is_still() {
            let local = local(0.0);
            return parent.iter().map(|parent| *parent * local).collect();
        }
        self.samples.iter().enumerate().map(|(index, sample)| *at(parent, index) * local(sample.clock)).collect()
    }
}

pub struct Channel<'a> {
    clip: &'a ClipFit<'a>,
    bone: usize,
    motion: &'a BoneMotion,
    /// As it is played.
    parent: &'a [DAffine3],
    kind: ChannelKind,
    /// Whether it is a scale that is the same on all axes. It stays so, and only its X is fitted.
    even: bool,
    /// What the geometry adds to it. A *value* includes this.
    rest: DVec3,
    /// A bound on the tolerances by which one unit of it moves a point.
    lever_arm: f64,
}

impl<'a> Channel<'a> {
    pub fn new(clip: &'a ClipFit<'a>, bone: usize, parent: &'a [DAffine3], kind: ChannelKind) -> Self {
        let motion = &clip.motion.bones[bone];
        let is_even = |local: &Transform| local.scale.max_element() - local.scale.min_element() < 1e-9;
        let even = kind == ChannelKind::Scale && motion.locals.iter().all(is_even);
        let rest =
            if kind == ChannelKind::Rotation { clip.armature.skeleton.joints()[bone].rotation } else { DVec3::ZERO };
        let unit = [1.0 / PIXELS_PER_METRE, 1f64.to_radians(), 1.0][kind as usize];
        let lever_arm = motion.lever_arms[kind as usize] * unit / clip.options.tolerance;
        Self { clip, bone, motion, parent, kind, even, rest, lever_arm }
    }

    /// The one key of a channel that does not move.
    pub fn constant(&self) -> Key {
        let value = self.value_of(&self.motion.locals[0], self.rest) - self.rest;
        Key::new(0.0, round_value(value, self.lever_arm, CONSTANT_ROUNDING))
    }

    /// Adds the channel to `keys`. The bone's last channel is played, repaired until it holds, and gives its playback.
    pub fn fit(&self, keys: &mut BoneKeys, is_last: bool) -> Option<Vec<DAffine3>> {
        let ClipFit { samples, options, pin_ends, .. } = *self.clip;
        let probes = self.clip.budget.probes(self.bone, self.kind);
        let rounding = KEY_ROUNDING * probes.iter().map(|probe| probe.limit).fold(FULL, f64::min);
        // In a closed loop, what a pivot takes beyond its share is only lost to the bones below.
        let share = probes.first().filter(|_| !self.clip.budget.closes_loop()).map_or(FULL, |probe| probe.limit);
        let allowed = share / FULL * (ACCEPTED - 0.003) * options.tolerance;
        let binding = probes.iter().filter(|probe| probe.limit <= FULL && !probe.pivot_only).copied().collect();
        let mut sampler = ProbeSampler::new(self.clip.armature, self.clip.motion, self.bone, probes);
        let mut binding = ProbeSampler::new(self.clip.armature, self.clip.motion, self.bone, binding);

        let mut region = FeasibleRegion::new(samples.iter().map(|sample| sample.clock).collect(), sampler.width());
        let mut value = self.rest;
        for sample in 0..samples.len() {
            let local = self.as_fitted(keys, sample);
            value = self.value_of(&local, value);
            self.build(&mut region, sample, &mut sampler, &local, value);
        }
        let mut fitter = PolylineFitter::new(&region, options.effort, pin_ends);
        let mut line = fitter.fit();
        fitter.snap_to_source(&mut line);
        let neutral = self.rest + self.kind.neutral();
        if line.len() == 1 && (0..region.len()).all(|sample| region.squared_error(sample, neutral) <= 1.0) {
            line[0].value = neutral;
        }
        let cloud = binding.cloud();
        for repairs in 0.. {
            let spread =
                |knot: &Knot| if self.even { Knot { value: DVec3::splat(knot.value.x), ..*knot } } else { *knot };
            let found =
                to_keys(&line.iter().map(spread).collect::<Vec<_>>(), samples, self.rest, self.lever_arm, rounding);
            *keys.channel_mut(self.kind) =
                if found == [Key::new(0.0, self.kind.neutral())] { Vec::new() } else { found };
            if !is_last {
                break;
            }
            let played = self.clip.play(self.bone, keys, self.parent);
            let over = |sample: usize| {
                let gap = difference(at(&played, sample), &self.wanted(sample));
                let is_safe = cloud.as_ref().is_some_and(|cloud| cloud.is_well_within(&gap, allowed));
                Some((sample, if is_safe { None } else { most_over(&gap, binding.all(sample), allowed) }?))
            };
            let over: Vec<_> = (0..samples.len()).filter_map(over).collect();
            if over.is_empty() || repairs == MAX_REPAIRS {
                return Some(played);
            }
            for (sample, point) in over {
                let is_over = |gap: &DAffine3| most_over(gap, binding.all(sample), allowed).is_some();
                if !self.recentre(&mut region, sample, &mut sampler, keys, is_over) {
                    self.relinearise(&mut region, sample, keys, &point);
                }
            }
            PolylineFitter::new(&region, options.effort, pin_ends).repair(&mut line);
        }
        None
    }

    fn value_of(&self, local: &Transform, near: DVec3) -> DVec3 {
        match self.kind {
            ChannelKind::Position => gltf_to_file(local.translation - self.clip.armature.rest[self.bone].translation),
            ChannelKind::Rotation => gltf_to_angles(local.rotation, near),
            ChannelKind::Scale => local.scale,
        }
    }

    /// The source's local transform, with the channels that are fitted before this one as they play.
    fn as_fitted(&self, keys: &BoneKeys, sample: usize) -> Transform {
        let mut local = *at(&self.motion.locals, sample);
        if self.kind != ChannelKind::Position && !(keys.position.is_empty() && keys.scale.is_empty()) {
            let fitted = keys.play(self.clip.samples[sample].clock);
            local.translation = self.clip.armature.rest[self.bone].translation + file_to_gltf(fitted.position);
            local.scale = if self.kind == ChannelKind::Rotation { fitted.scale } else { local.scale };
        }
        local
    }

    /// The world matrix that the bone should have.
    #[inline]
    fn wanted(&self, sample: usize) -> DAffine3 {
        if self.clip.budget.closes_loop() {
            return *at(&self.motion.worlds, sample);
        }
        self.parent[0] * at(&self.motion.locals, sample).to_affine()
    }

    /// Sets one sample of the region, around `local`, in which the channel has `value`.
    fn build(
        &self,
        region: &mut FeasibleRegion,
        sample: usize,
        sampler: &mut ProbeSampler<'_>,
        local: &Transform,
        value: DVec3,
    ) {
        let map = self.sensitivity(sample, local, value);
        let (shows, unit) = (map.slopes[0].matrix3 != Mat3A::ZERO, self.lever_arm.recip() as f32);
        let (undo, trust_radius) = match self.kind {
            ChannelKind::Position if self.motion.moves(ChannelKind::Rotation) => {
                (Undo::Translation, POSITION_RADIUS * unit)
            }
            ChannelKind::Rotation if shows => (Undo::Rotation, ANGLE_RADIUS.max(2.0 * unit)),
            ChannelKind::Scale if value == DVec3::ZERO => (Undo::Nothing, HIDDEN_RADIUS.min(unit)),
            _ => (Undo::Nothing, 1e4),
        };
        region.set(sample, value, &map, sampler.packed(sample), undo, trust_radius);
    }

    /// The errors that `local` gives, and how they change with the channel.
    fn sensitivity(&self, sample: usize, local: &Transform, value: DVec3) -> Sensitivity {
        let (parent, per_metre) = (at(self.parent, sample), self.clip.options.tolerance.recip());
        let rotation = DMat3::from_quat(local.rotation);
        let matrix = DAffine3 { matrix3: rotation.mul_diagonal_scale(local.scale), translation: local.translation };
        let gap = difference(&(*parent * matrix), &self.wanted(sample));
        let narrow = |m: DMat3| Mat3A::from_cols(m.x_axis.as_vec3a(), m.y_axis.as_vec3a(), m.z_axis.as_vec3a());
        let linear = |matrix3: Mat3A| Affine3A { matrix3, translation: Vec3A::ZERO };
        let outer = narrow(parent.matrix3 * per_metre);
        let slopes = match self.kind {
            ChannelKind::Position => DVec3::AXES
                .map(|axis| Affine3A { translation: outer * file_to_gltf(axis).as_vec3a(), ..Affine3A::ZERO }),
            ChannelKind::Scale if self.even => [linear(outer * narrow(rotation)), Affine3A::ZERO, Affine3A::ZERO],
            ChannelKind::Scale => Vec3::AXES.map(|axis| linear((outer * narrow(rotation)).mul_diagonal_scale(axis))),
            ChannelKind::Rotation => {
                let Mat3A { x_axis, y_axis, z_axis } = narrow(matrix.matrix3) * 1f32.to_radians();
                let about = |axis: Vec3A| {
                    linear(outer * Mat3A::from_cols(axis.cross(x_axis), axis.cross(y_axis), axis.cross(z_axis)))
                };
                // The axes about which the three angles rotate, in the parent's space.
                let (sin_z, cos_z) = libm::sincosf(value.z.to_radians() as f32);
                [about(rotation.x_axis.as_vec3a()), about(Vec3A::new(-sin_z, -cos_z, 0.0)), about(Vec3A::NEG_Z)]
            }
        };
        let translation = (gap.translation * per_metre).as_vec3a();
        Sensitivity { error: Affine3A { matrix3: narrow(gap.matrix3 * per_metre), translation }, slopes }
    }

    /// Near gimbal lock, no small change of angles undoes the wrong rotation of the parents, and the very middle of the
    /// region may be over a limit. If so, builds it anew around the angles that do undo it.
    fn recentre(
        &self,
        region: &mut FeasibleRegion,
        sample: usize,
        sampler: &mut ProbeSampler<'_>,
        keys: &BoneKeys,
        is_over: impl FnOnce(&DAffine3) -> bool,
    ) -> bool {
        if self.kind != ChannelKind::Rotation {
            return false;
        }
        let (parent, centre) = (at(self.parent, sample), region.centre(sample));
        let middle = Transform { rotation: angles_to_gltf(centre), ..self.as_fitted(keys, sample) };
        let right = parent.inverse() * self.wanted(sample);
        if !right.is_finite() || !is_over(&difference(&(*parent * middle.to_affine()), &self.wanted(sample))) {
            return false;
        }
        let local = Transform { rotation: Transform::from_affine(&right, &middle).rotation, ..middle };
        self.build(region, sample, sampler, &local, self.value_of(&local, region.source[sample]));
        true
    }

    /// Makes the region exact for a point at the value that the keys play.
    fn relinearise(&self, region: &mut FeasibleRegion, sample: usize, keys: &BoneKeys, point: &ErrorPoint) {
        let offsets = keys.play(self.clip.samples[sample].clock);
        let mut local = self.clip.armature.rest[self.bone];
        let angles = self.clip.armature.skeleton.joints()[self.bone].rotation + offsets.rotation;
        (local.rotation, local.scale) = (angles_to_gltf(angles), offsets.scale);
        local.translation += file_to_gltf(offsets.position);
        let value = [offsets.position, angles, offsets.scale][self.kind as usize];
        let value = if self.even { region.centre(sample).with_x(value.x) } else { value };
        let map = self.sensitivity(sample, &local, value);
        let apply = |map: &Affine3A| map.transform_point3a(point.point) / point.limit;
        region.relinearise(sample, value, apply(&map.error), map.slopes.each_ref().map(apply));
    }
}

/// The point to which `gap` gives the largest error, if that is above `allowed`.
fn most_over(gap: &DAffine3, points: &[ErrorPoint], allowed: f64) -> Option<ErrorPoint> {
    let (mut most, mut found) = (allowed * allowed, None);
    for point in points {
        let square = gap.transform_point3(point.point.as_dvec3()).length_squared();
        if square > most {
            (most, found) = (square, Some(*point));
        }
    }
    found
}
