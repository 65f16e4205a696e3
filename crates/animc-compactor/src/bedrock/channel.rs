//! Fits one channel of one bone.

use animc_bedrock::files::ChannelKind;
use animc_bedrock::space::{angles_to_gltf, file_to_gltf, gltf_to_angles, gltf_to_file};
use animc_core::measure::difference;
use animc_core::{PIXELS_PER_METRE, Transform};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Mat3A, Vec3, Vec3A};

use super::bone_check::{BoneCheck, Excess};
use super::budget::FULL;
use super::clip_fit::{ClipFit, Played};
use super::cutting_planes::Knot;
use super::decimals::{round_value, to_keys};
use super::motion::{BoneMotion, at};
use super::polyline::PolylineFitter;
use super::probes::ProbeSampler;
use super::region::{FeasibleRegion, Sensitivity, Undo};
use super::{BoneKeys, Key};

/// The parts of a channel's limit that rounding may cost in a key, and in a constant, which no region watches.
const KEY_ROUNDING: f64 = 0.012;
const CONSTANT_ROUNDING: f64 = 0.002;
/// Degrees by which angles may always leave the source's. Far beyond that, errors are no longer linear in them.
const ANGLE_RADIUS: f32 = 6.0;
/// A hidden bone keeps a scale of 0, not one that is merely small.
const HIDDEN_RADIUS: f32 = 1e-3;
/// Tolerances by which a position may leave the source's under a parent that has shrunk away.
const POSITION_RADIUS: f32 = 20.0;
/// The share of the tolerance that a bone may use by the search's own estimate. The rest is for rounded times.
const ESTIMATED_SHARE: f64 = 0.992;
const MAX_REPAIRS: usize = 8;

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
    /// Tolerances in a metre.
    per_metre: f32,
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
        Self {
            clip,
            bone,
            motion,
            parent,
            kind,
            even,
            rest,
            lever_arm,
            per_metre: clip.options.tolerance.recip() as f32,
        }
    }

    /// The one key of a channel that does not move.
    pub fn constant(&self) -> Key {
        let value = self.value_of(&self.motion.locals[0], self.rest) - self.rest;
        Key::new(0.0, round_value(value, self.lever_arm, CONSTANT_ROUNDING))
    }

    /// Adds the channel to `keys`. The bone's last channel is played, repaired until it holds, and gives its playback.
    pub fn fit(&self, keys: &mut BoneKeys, is_last: bool) -> Option<Vec<DAffine3>> {
        let ClipFit { armature, samples, motion, options, pin_ends, .. } = *self.clip;
        let probes = self.clip.budget.probes(self.bone, self.kind);
        let rounding = KEY_ROUNDING * probes.iter().map(|probe| probe.limit).fold(FULL, f64::min);
        // In a closed loop, what a pivot takes beyond its share is only lost to the bones below.
        let share = if self.clip.budget.closes_loop() { self.clip.budget.point_limit() } else { probes[0].limit };
        let binding = probes.iter().filter(|probe| probe.limit <= FULL && !probe.pivot_only).copied().collect();
        let mut sampler = ProbeSampler::new(armature, motion, self.bone, probes);

        let clocks = samples.all.iter().step_by(2).map(|sample| sample.clock).collect();
        let mut region = FeasibleRegion::new(clocks, sampler.width());
        let mut value = self.rest;
        for candidate in 0..samples.candidate_count() {
            let local = self.as_fitted(keys, 2 * candidate);
            value = self.value_of(&local, value);
            self.build(&mut region, candidate, &mut sampler, &local, value, true);
        }
        let mut fitter = PolylineFitter::new(&region, options.effort, pin_ends);
        let mut line = fitter.fit();
        fitter.snap_to_source(&mut line);
        let neutral = self.rest + self.kind.neutral();
        if line.len() == 1 && (0..region.len()).all(|candidate| region.squared_error(candidate, neutral) <= 1.0) {
            line[0].value = neutral;
        }
        *keys.channel_mut(self.kind) = self.keys_of(&line, rounding);
        if !is_last {
            return None;
        }

        let limit = share / FULL * ESTIMATED_SHARE;
        let check = BoneCheck::new(armature, motion, self.bone, binding, (samples.all.len(), limit));
        let mut played = Played::default();
        let mut excesses: Vec<Excess> = Vec::new();
        for repairs in 0.. {
            let mut changed = played.update(self.clip, self.bone, keys, self.parent);
            for excess in &excesses {
                changed[2 * excess.candidate] = true;
            }
            excesses = self.excesses(&check, &played.worlds, &changed);
            if excesses.is_empty() || repairs == MAX_REPAIRS {
                break;
            }
            for excess in &excesses {
                let is_in_gap = excess.bulge != Vec3A::ZERO;
                // A gap that stays over may lie between two centres that are far apart.
                let is_stubborn = is_in_gap && repairs == MAX_REPAIRS / 2;
                let may_recentre = !is_in_gap || is_stubborn;
                if !(may_recentre
                    && self.recentre(&mut region, excess.candidate, &mut sampler, keys, &check, is_stubborn))
                {
                    self.relinearise(
                        &mut region,
                        keys,
                        excess,
                        if is_in_gap { share as f32 } else { excess.point.limit },
                    );
                }
            }
            PolylineFitter::new(&region, options.effort, pin_ends).repair(&mut line);
            *keys.channel_mut(self.kind) = self.keys_of(&line, rounding);
        }
        Some(played.worlds)
    }

    fn keys_of(&self, line: &[Knot], rounding: f64) -> Vec<Key> {
        let spread = |knot: &Knot| if self.even { Knot { value: DVec3::splat(knot.value.x), ..*knot } } else { *knot };
        let line: Vec<Knot> = line.iter().map(spread).collect();
        let keys = to_keys(&line, self.clip.samples, self.rest, self.lever_arm, rounding);
        if keys == [Key::new(0.0, self.kind.neutral())] { Vec::new() } else { keys }
    }

    /// What is over the limit, at and around the samples that have `changed`.
    fn excesses(&self, check: &BoneCheck, played: &[DAffine3], changed: &[bool]) -> Vec<Excess> {
        let errors = |sample: usize| self.errors(&played[sample], sample);
        let mut excesses = Vec::new();
        // The last candidate that was looked at, its errors, and whether it is over.
        let mut last: Option<(usize, Affine3A, bool)> = None;
        for candidate in 0..self.clip.samples.candidate_count() {
            let sample = 2 * candidate;
            if !changed[sample.saturating_sub(2)..changed.len().min(sample + 3)].contains(&true) {
                continue;
            }
            let here = errors(sample);
            let excess = check.at_candidate(candidate, &here);
            if let Some((previous, before, false)) = last
                && previous + 1 == candidate
                && excess.is_none()
            {
                excesses.extend(check.in_gap(previous, &[before, errors(sample - 1), here]).into_iter().flatten());
            }
            last = Some((candidate, here, excess.is_some()));
            excesses.extend(excess);
        }
        excesses
    }

    /// The map from a point of the bone to its error in tolerances, if the bone has the matrix `played`.
    #[inline]
    fn errors(&self, played: &DAffine3, sample: usize) -> Affine3A {
        let Affine3A { matrix3, translation } = difference(played, &self.wanted(sample)).as_affine3a();
        Affine3A { matrix3: matrix3 * self.per_metre, translation: translation * self.per_metre }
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
            let fitted = keys.play(self.clip.samples.all[sample].clock);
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

    /// Sets one candidate of the region, around `local`, in which the channel has `value`. If it
    /// `corrects`, its centre is the value that undoes the error of the parents.
    fn build(
        &self,
        region: &mut FeasibleRegion,
        candidate: usize,
        sampler: &mut ProbeSampler<'_>,
        local: &Transform,
        value: DVec3,
        corrects: bool,
    ) {
        let map = self.sensitivity(2 * candidate, local, value);
        let (shows, unit) = (map.slopes[0].matrix3 != Mat3A::ZERO, self.lever_arm.recip() as f32);
        let (undo, trust_radius) = match self.kind {
            ChannelKind::Position if self.motion.moves(ChannelKind::Rotation) => {
                (Undo::Translation, POSITION_RADIUS * unit)
            }
            ChannelKind::Rotation if shows => (Undo::Rotation, ANGLE_RADIUS.max(2.0 * unit)),
            ChannelKind::Scale if value == DVec3::ZERO => (Undo::Nothing, HIDDEN_RADIUS.min(unit)),
            _ => (Undo::Nothing, 1e4),
        };
        region.set(
            candidate,
            value,
            &map,
            sampler.packed(2 * candidate),
            if corrects { undo } else { Undo::Nothing },
            trust_radius,
        );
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

    /// Near gimbal lock or under a flat parent, no small change of angles undoes the wrong rotation of the parents, and
    /// the very centre of the region may be over a limit. If so, builds it anew around better angles: those that do
    /// undo it, or else the source's. If it `prefers_source`, it takes those wherever they are inside the limit.
    fn recentre(
        &self,
        region: &mut FeasibleRegion,
        candidate: usize,
        sampler: &mut ProbeSampler<'_>,
        keys: &BoneKeys,
        check: &BoneCheck,
        prefers_source: bool,
    ) -> bool {
        if self.kind != ChannelKind::Rotation {
            return false;
        }
        let sample = 2 * candidate;
        let (parent, centre) = (at(self.parent, sample), region.centre(candidate));
        let source = self.as_fitted(keys, sample);
        let errors = |rotation| self.errors(&(*parent * Transform { rotation, ..source }.to_affine()), sample);
        let is_inside = |rotation| check.at_candidate(candidate, &errors(rotation)).is_none();
        let rank = |rotation| check.squared_error(candidate, &errors(rotation));
        let middle = angles_to_gltf(centre);
        let mut best = source.rotation;
        if !(prefers_source && is_inside(best)) {
            if is_inside(middle) {
                return false;
            }
            let right = parent.inverse() * self.wanted(sample);
            let undoing = right.is_finite().then(|| Transform::from_affine(&right, &source).rotation);
            best = undoing.filter(|&undoing| rank(undoing) < rank(best)).unwrap_or(best);
            if rank(best) >= rank(middle) * 0.999 {
                return false;
            }
        }
        let local = Transform { rotation: best, ..source };
        self.build(region, candidate, sampler, &local, self.value_of(&local, region.source[candidate]), false);
        true
    }

    /// Makes the region keep a point, with its bulge, within `limit`, exactly at the value that the keys play.
    fn relinearise(&self, region: &mut FeasibleRegion, keys: &BoneKeys, excess: &Excess, limit: f32) {
        let &Excess { candidate, point, bulge } = excess;
        let sample = 2 * candidate;
        let offsets = keys.play(self.clip.samples.all[sample].clock);
        let mut local = self.clip.armature.rest[self.bone];
        let angles = self.clip.armature.skeleton.joints()[self.bone].rotation + offsets.rotation;
        (local.rotation, local.scale) = (angles_to_gltf(angles), offsets.scale);
        local.translation += file_to_gltf(offsets.position);
        let value = [offsets.position, angles, offsets.scale][self.kind as usize];
        let value = if self.even { region.centre(candidate).with_x(value.x) } else { value };
        let map = self.sensitivity(sample, &local, value);
        let apply = |map: &Affine3A| map.transform_point3a(point.point) / limit;
        region.relinearise(candidate, value, apply(&map.error) + bulge / limit, map.slopes.each_ref().map(apply));
    }
}
