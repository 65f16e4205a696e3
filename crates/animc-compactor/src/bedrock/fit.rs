//! Fits the bones of one clip, parents first.

use animc_bedrock::files::ChannelKind;
use animc_bedrock::space::{angles_to_gltf, file_to_gltf, gltf_to_angles, gltf_to_file};
use animc_core::{PIXELS_PER_METRE, Transform};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Mat3A, Vec3A};
use rayon::prelude::*;

use super::budget::{Budget, FULL, Probe};
use super::decimals::{round_value, to_keys};
use super::moments::Moments;
use super::motion::{Motion, State, at};
use super::playback::{ACCEPTED, difference};
use super::polyline::Threader;
use super::tube::{Sensitivity, Spot, Spots, Tube, Undo};
use super::{Armature, BoneKeys, Key, Keys, Options};

/// The parts of a channel's limit that rounding may cost in a key, and in a constant, which no tube watches.
const KEY_ROUNDING: f64 = 0.012;
const CONSTANT_ROUNDING: f64 = 0.002;
/// Degrees by which angles may always leave the source's. Far beyond that, errors are no longer linear in them.
const ANGLE_LEASH: f32 = 6.0;
/// A hidden bone keeps a scale of 0, not one that is merely small.
const HIDDEN_LEASH: f32 = 1e-3;
/// Points in a tube.
const MAX_SPOTS: usize = 16;
const MAX_MENDS: usize = 4;
/// The order of the fit: each channel makes up for those before it.
const ORDER: [ChannelKind; 3] = [ChannelKind::Position, ChannelKind::Scale, ChannelKind::Rotation];

pub struct Fitter<'a> {
    pub armature: &'a Armature,
    pub moments: &'a Moments,
    pub motion: &'a Motion,
    pub budget: Budget<'a>,
    pub options: &'a Options,
    pub pin_ends: bool,
}

impl Fitter<'_> {
    pub fn fit(&self) -> Keys {
        let mut bones = vec![BoneKeys::default(); self.armature.len()];
        // One level of the hierarchy at a time: each bone with the place of its parent's playback in `above`.
        let roots = (0..bones.len()).filter(|&bone| self.armature.parent(bone).is_none());
        let (mut level, mut above): (Vec<_>, _) =
            (roots.map(|bone| (bone, 0)).collect(), vec![vec![DAffine3::IDENTITY]]);
        while !level.is_empty() {
            let fitted: Vec<_> = level.par_iter().map(|&(bone, parent)| self.fit_bone(bone, &above[parent])).collect();
            let mut next = Vec::new();
            above.clear();
            for (&(bone, _), (keys, played)) in level.iter().zip(fitted) {
                next.extend(self.armature.children[bone].iter().map(|&child| (child, above.len())));
                above.push(played);
                bones[bone] = keys;
            }
            level = next;
        }
        Keys { length: self.moments.length, bones, ..Keys::default() }
    }

    /// The keys of a bone and the world matrices that they give, under a parent that plays `parent`.
    fn fit_bone(&self, bone: usize, parent: &[DAffine3]) -> (BoneKeys, Vec<DAffine3>) {
        let motion = &self.motion.bones[bone];
        let magnified = [DAffine3::from_scale(DVec3::splat(motion.gain))];
        let parent = if self.budget.closes_loop() { parent } else { &magnified };
        let mut fit = BoneFit { clip: self, bone, parent, keys: BoneKeys::default(), played: Vec::new() };
        for kind in ORDER.into_iter().filter(|&kind| motion.states[kind as usize] == State::Posed) {
            let value = fit.value_of(kind, &motion.locals[0], fit.rest(kind)) - fit.rest(kind);
            let key = Key::new(0.0, round_value(value, fit.lever(kind), CONSTANT_ROUNDING));
            fit.keys.channel_mut(kind).push(key);
        }
        let moving: Vec<_> = ORDER.into_iter().filter(|&kind| motion.moves(kind)).collect();
        for &kind in &moving {
            fit.fit_channel(kind, moving.last() == Some(&kind));
        }
        if moving.is_empty() && !self.armature.children[bone].is_empty() {
            fit.play();
        }
        (fit.keys, fit.played)
    }
}

struct BoneFit<'a> {
    clip: &'a Fitter<'a>,
    bone: usize,
    parent: &'a [DAffine3],
    keys: BoneKeys,
    played: Vec<DAffine3>,
}

impl BoneFit<'_> {
    /// What the geometry adds to a channel.
    fn rest(&self, kind: ChannelKind) -> DVec3 {
        let joint = &self.clip.armature.skeleton.joints()[self.bone];
        if kind == ChannelKind::Rotation { joint.rotation } else { DVec3::ZERO }
    }

    /// A bound on the tolerances by which one unit of a channel moves a point.
    fn lever(&self, kind: ChannelKind) -> f64 {
        let unit = [1.0 / PIXELS_PER_METRE, 1f64.to_radians(), 1.0][kind as usize];
        self.clip.motion.bones[self.bone].levers[kind as usize] * unit / self.clip.options.tolerance
    }

    /// A channel's value, with its rest value, for a local transform.
    fn value_of(&self, kind: ChannelKind, local: &Transform, near: DVec3) -> DVec3 {
        match kind {
            ChannelKind::Position => gltf_to_file(local.translation - self.clip.armature.rest[self.bone].translation),
            ChannelKind::Rotation => gltf_to_angles(local.rotation, near),
            ChannelKind::Scale => local.scale,
        }
    }

    fn play(&mut self) {
        let local = |clock: f64| self.clip.armature.played(self.bone, &self.keys.play(clock));
        self.played = if self.keys.is_still() {
            let local = local(0.0);
            self.parent.iter().map(|parent| *parent * local).collect()
        } else {
            let moments = self.clip.moments.iter().enumerate();
            moments.map(|(index, moment)| *at(self.parent, index) * local(moment.clock)).collect()
        };
    }

    /// The world matrix that the bone should have.
    fn wanted(&self, moment: usize) -> DAffine3 {
        let motion = &self.clip.motion.bones[self.bone];
        if self.clip.budget.closes_loop() {
            return *at(&motion.worlds, moment);
        }
        self.parent[0] * at(&motion.locals, moment).to_affine()
    }

    fn fit_channel(&mut self, kind: ChannelKind, is_last: bool) {
        let Fitter { moments, options, pin_ends, .. } = *self.clip;
        let probes = self.clip.budget.probes(self.bone, kind);
        let locals = &self.clip.motion.bones[self.bone].locals;
        let is_even = |local: &Transform| local.scale.max_element() - local.scale.min_element() < 1e-9;
        let channel = Channel { kind, even: kind == ChannelKind::Scale && locals.iter().all(is_even) };
        let mut tube = self.tube(channel, &probes);
        let tightest = probes.iter().map(|probe| probe.limit).fold(FULL, f64::min);
        let (rest, lever) = (self.rest(kind), self.lever(kind));

        let mut threader = Threader::new(&tube, options.effort, pin_ends);
        let mut line = threader.thread();
        threader.settle(&mut line);
        let neutral = rest + kind.neutral();
        if line.len() == 1 && (0..tube.len()).all(|moment| tube.strain(moment, neutral) <= 1.0) {
            line[0].value = neutral;
        }
        for mends in 0..=MAX_MENDS {
            let mut even = line.clone();
            even.iter_mut().filter(|_| channel.even).for_each(|knot| knot.value = DVec3::splat(knot.value.x));
            *self.keys.channel_mut(kind) = to_keys(&even, moments, rest, lever, KEY_ROUNDING * tightest);
            if !is_last {
                break;
            }
            self.play();
            if mends == MAX_MENDS || !self.amend(&mut tube, channel, &probes) {
                break;
            }
            Threader::new(&tube, options.effort, pin_ends).mend(&mut line);
        }
        if self.keys.channel(kind) == [Key::new(0.0, kind.neutral())] {
            self.keys.channel_mut(kind).clear();
        }
    }

    fn tube(&self, channel: Channel, probes: &[Probe]) -> Tube {
        let (kind, motion) = (channel.kind, &self.clip.motion.bones[self.bone]);
        let undo = match kind {
            ChannelKind::Position if motion.moves(ChannelKind::Rotation) => Undo::Shift,
            ChannelKind::Rotation => Undo::Turn,
            _ => Undo::Nothing,
        };
        let rides = probes.iter().any(|probe| probe.rides_on.is_some());
        let mut tube = Tube::new(self.clip.moments.len(), probes.len().min(MAX_SPOTS).div_ceil(4));
        let (mut spots, mut packed, mut value) = (Vec::new(), Vec::new(), self.rest(kind));
        for (index, moment) in self.clip.moments.iter().enumerate() {
            if rides || index == 0 {
                self.place(probes, index, &mut spots);
                keep_outermost(&mut spots);
                packed.clear();
                packed.extend(spots.chunks(4).map(Spots::new));
            }
            let mut local = *at(&motion.locals, index);
            value = self.value_of(kind, &local, value);
            if kind != ChannelKind::Position && (!self.keys.position.is_empty() || !self.keys.scale.is_empty()) {
                let fitted = self.keys.play(moment.clock);
                local.translation = self.clip.armature.rest[self.bone].translation + file_to_gltf(fitted.position);
                local.scale = if kind == ChannelKind::Rotation { fitted.scale } else { local.scale };
            }
            let map = self.sensitivity(channel, index, &local, value);
            let shows = map.slopes.iter().any(|slope| slope.matrix3 != Mat3A::ZERO);
            let leash = match kind {
                ChannelKind::Rotation if shows => ANGLE_LEASH.max(2.0 / self.lever(kind) as f32),
                ChannelKind::Scale if value == DVec3::ZERO => HIDDEN_LEASH.min(1.0 / self.lever(kind) as f32),
                ChannelKind::Position => 20.0 * (self.clip.options.tolerance * PIXELS_PER_METRE / motion.gain) as f32,
                _ => 1e4,
            };
            tube.push(moment.clock, value, &map, &packed, undo, leash);
        }
        tube
    }

    /// Where the probes are in the bone's space.
    fn place(&self, probes: &[Probe], moment: usize, spots: &mut Vec<Spot>) {
        let Fitter { armature, motion, .. } = *self.clip;
        let world = |bone: usize| at(&motion.bones[bone].worlds, moment);
        let (own, mut to_bone) = (world(self.bone), None);
        let is_solid = own.matrix3.determinant().abs() > 1e-9;
        spots.clear();
        spots.extend(probes.iter().map(|probe| {
            let point = match probe.rides_on {
                None => probe.point,
                Some(below) if is_solid => {
                    let to_bone: &DAffine3 = to_bone.get_or_insert_with(|| own.inverse());
                    to_bone.transform_point3(world(below).transform_point3(probe.point))
                }
                Some(below) => motion.relative(armature, self.bone, below, moment).transform_point3(probe.point),
            };
            Spot { point: point.as_vec3a(), limit: probe.limit as f32, righted: probe.righted }
        }));
    }

    /// The errors that `local` gives, and how they change with a channel whose value in it is `value`.
    fn sensitivity(&self, channel: Channel, moment: usize, local: &Transform, value: DVec3) -> Sensitivity {
        let (parent, per_metre) = (at(self.parent, moment), self.clip.options.tolerance.recip());
        let turn = DMat3::from_quat(local.rotation);
        let matrix = DAffine3 { matrix3: turn.mul_diagonal_scale(local.scale), translation: local.translation };
        let gap = difference(&(*parent * matrix), &self.wanted(moment));
        let narrow = |m: DMat3| Mat3A::from_cols(m.x_axis.as_vec3a(), m.y_axis.as_vec3a(), m.z_axis.as_vec3a());
        let linear = |matrix3: Mat3A| Affine3A { matrix3, translation: Vec3A::ZERO };
        let outer = narrow(parent.matrix3 * per_metre);
        let slopes = match channel.kind {
            ChannelKind::Position => DVec3::AXES
                .map(|axis| Affine3A { translation: outer * file_to_gltf(axis).as_vec3a(), ..Affine3A::ZERO }),
            ChannelKind::Scale if channel.even => [linear(outer * narrow(turn)), Affine3A::ZERO, Affine3A::ZERO],
            ChannelKind::Scale => {
                Vec3A::AXES.map(|axis| linear((outer * narrow(turn)).mul_diagonal_scale(axis.into())))
            }
            ChannelKind::Rotation => {
                // The axes about which the three angles turn, in the parent's space.
                let (sin_z, cos_z) = libm::sincosf((value.z % 360.0).to_radians() as f32);
                let inner = narrow(matrix.matrix3) * 1f32.to_radians();
                [turn.x_axis.as_vec3a(), Vec3A::new(-sin_z, -cos_z, 0.0), Vec3A::NEG_Z].map(|axis| {
                    let [x, y, z] = [inner.x_axis, inner.y_axis, inner.z_axis].map(|column| axis.cross(column));
                    linear(outer * Mat3A::from_cols(x, y, z))
                })
            }
        };
        let translation = (gap.translation * per_metre).as_vec3a();
        Sensitivity { error: Affine3A { matrix3: narrow(gap.matrix3 * per_metre), translation }, slopes }
    }

    /// Narrows the tube wherever the keys, as they play, put a point over its limit. Gives whether they do.
    fn amend(&self, tube: &mut Tube, channel: Channel, probes: &[Probe]) -> bool {
        let probes: Vec<Probe> = probes.iter().filter(|probe| probe.limit <= FULL && !probe.righted).copied().collect();
        let rides = probes.iter().any(|probe| probe.rides_on.is_some());
        let (mut spots, mut amended) = (Vec::new(), false);
        for (index, moment) in self.clip.moments.iter().enumerate() {
            if rides || index == 0 {
                self.place(&probes, index, &mut spots);
            }
            let gap = difference(at(&self.played, index), &self.wanted(index));
            // In a closed loop, what a pivot takes beyond its share is only lost to the bones below.
            let limit = |spot: &Spot| if self.clip.budget.closes_loop() { FULL } else { f64::from(spot.limit) };
            let strain = |spot: &Spot| {
                let allowed = limit(spot) / FULL * (ACCEPTED - 0.003) * self.clip.options.tolerance;
                gap.transform_point3(spot.point.as_dvec3()).length_squared() / (allowed * allowed)
            };
            let over = spots.iter().filter(|spot| strain(spot) > 1.0);
            let Some(spot) = over.max_by(|a, b| strain(a).total_cmp(&strain(b))) else { continue };
            let offsets = self.keys.play(moment.clock);
            let angles = self.rest(ChannelKind::Rotation) + offsets.rotation;
            let translation = self.clip.armature.rest[self.bone].translation + file_to_gltf(offsets.position);
            let local = Transform { translation, rotation: angles_to_gltf(angles), scale: offsets.scale };
            let mut value = [offsets.position, angles, offsets.scale][channel.kind as usize];
            if channel.even {
                value = tube.anchor(index).with_x(value.x);
            }
            let map = self.sensitivity(channel, index, &local, value);
            let apply = |map: &Affine3A| map.transform_point3a(spot.point) / spot.limit;
            tube.amend(index, value, apply(&map.error), map.slopes.each_ref().map(apply));
            amended = true;
        }
        amended
    }
}

#[derive(Clone, Copy)]
struct Channel {
    kind: ChannelKind,
    /// Whether it is a scale that is the same on all axes. It stays so, and only its X is fitted.
    even: bool,
}

/// Keeps [`MAX_SPOTS`] of the spots: those that stand out most, for their limits, in directions all around.
fn keep_outermost(spots: &mut Vec<Spot>) {
    if spots.len() <= MAX_SPOTS {
        return;
    }
    let corner = |index: usize| Vec3A::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let directions = (0..8).map(corner).chain(Vec3A::AXES).chain(Vec3A::AXES.map(|axis| -axis));
    let mut kept = 0;
    let mut keep_best = |score: &dyn Fn(&Spot) -> f32| {
        let best = (kept..spots.len()).max_by(|&a, &b| score(&spots[a]).total_cmp(&score(&spots[b])));
        spots.swap(kept, best.unwrap_or(kept));
        kept += 1;
    };
    keep_best(&|spot| -spot.limit);
    keep_best(&|spot| spot.point.length_squared());
    directions.for_each(|direction| keep_best(&|spot| spot.point.dot(direction) / spot.limit));
    spots.truncate(MAX_SPOTS);
}
