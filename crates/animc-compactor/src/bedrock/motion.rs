//! What a clip asks of each bone: its poses, which channels move, and how far they move things.

use animc_bedrock::files::ChannelKind;
use animc_core::Transform;
use glam::{DAffine3, DVec3};

use super::sample_times::SampleTime;
use super::{Armature, Bounds};

/// A channel that moves no point by more than this part of the tolerance is noise.
const NOISE: f64 = 0.003;

/// The value at a sample, of a list that has one for each sample or one for all.
#[inline]
pub fn at<T>(list: &[T], sample: usize) -> &T {
    &list[sample.min(list.len() - 1)]
}

/// The most that the local transform of one bone does. Arrays are by [`ChannelKind`], in metres, radians and factors.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    /// From the parent's pivot.
    distance: f64,
    scale: f64,
    from_first: [f64; 3],
    from_rest: [f64; 3],
}

impl Extent {
    pub fn of_bones(armature: &Armature, locals: &[Vec<Transform>]) -> Vec<Self> {
        let of_bone = |(locals, rest): (&Vec<Transform>, &Transform)| {
            let each = locals.iter().map(|local| Self {
                distance: local.translation.length_squared(),
                scale: local.scale.abs().max_element(),
                from_first: squared_distances(local, &locals[0]),
                from_rest: [0.0; 3],
            });
            let squared = each.fold(Self::default(), Self::max);
            Self {
                distance: squared.distance.sqrt(),
                scale: squared.scale,
                from_first: squared.from_first.map(f64::sqrt),
                from_rest: squared_distances(&locals[0], rest).map(f64::sqrt),
            }
        };
        locals.iter().zip(&armature.rest).map(of_bone).collect()
    }

    /// The most of two clips, and of the rest pose.
    pub fn merge(ours: Vec<Self>, theirs: &[Self]) -> Vec<Self> {
        ours.into_iter().zip(theirs).map(|(a, &b)| a.max(b).max(Self { scale: 1.0, ..b })).collect()
    }

    fn max(self, other: Self) -> Self {
        let most = |a: [f64; 3], b: [f64; 3]| [0, 1, 2].map(|kind| a[kind].max(b[kind]));
        Self {
            distance: self.distance.max(other.distance),
            scale: self.scale.max(other.scale),
            from_first: most(self.from_first, other.from_first),
            from_rest: most(self.from_rest, other.from_rest),
        }
    }
}

/// Bounds on how far one bone moves things. [`BoneMotion`] explains the fields.
#[derive(Clone, Copy)]
pub struct LeverArms {
    reach: f64,
    gain: f64,
    pub by_channel: [f64; 3],
}

impl LeverArms {
    pub fn of_bones(armature: &Armature, extents: &[Extent]) -> Vec<Self> {
        let farthest = |points: &Vec<DVec3>| points.iter().map(|point| point.length()).fold(0.0, f64::max);
        let mut reaches: Vec<f64> = armature.points.iter().map(farthest).collect();
        for bone in (0..armature.len()).rev() {
            if let Some(parent) = armature.parent(bone) {
                reaches[parent] = reaches[parent].max(extents[bone].distance + extents[bone].scale * reaches[bone]);
            }
        }
        let mut all: Vec<Self> = Vec::with_capacity(reaches.len());
        for (bone, reach) in reaches.into_iter().enumerate() {
            let gain = armature.parent(bone).map_or(1.0, |parent| all[parent].gain * extents[parent].scale);
            all.push(Self { reach, gain, by_channel: [gain, gain * extents[bone].scale * reach, gain * reach] });
        }
        all
    }
}

fn squared_distances(a: &Transform, b: &Transform) -> [f64; 3] {
    let rotation = 4.0 * (a.rotation.conjugate() * b.rotation).xyz().length_squared();
    [a.translation.distance_squared(b.translation), rotation, (a.scale - b.scale).abs().max_element().powi(2)]
}

/// By [`ChannelKind`]: all changes of speed, times the clip's length. The keys for an error grow as its root.
fn bending(locals: &[Transform], samples: &[SampleTime]) -> [f64; 3] {
    const SPAN: f64 = 1.0 / 40.0;
    let (mut total, mut from, mut speeds) = ([0.0; 3], 0, None);
    for (index, (to, sample)) in locals.iter().zip(samples).enumerate() {
        let (last, span) = (&locals[from], sample.clock - samples[from].clock);
        if span >= SPAN {
            let rotation = last.rotation.conjugate() * to.rotation;
            let steps =
                [to.translation - last.translation, rotation.xyz() * 2f64.copysign(rotation.w), to.scale - last.scale];
            let before = speeds.replace(steps.map(|step| step / span));
            (0..3).for_each(|kind| total[kind] += before.map_or(0.0, |old| old[kind].distance(steps[kind] / span)));
            from = index;
        }
    }
    total.map(|sum| sum * samples[from].clock)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Rest,
    /// Away from rest, but still.
    Posed,
    Moving,
}

/// One bone in one clip.
pub struct BoneMotion {
    /// For each sample, or one for all.
    pub locals: Vec<Transform>,
    /// Likewise.
    pub worlds: Vec<DAffine3>,
    /// By [`ChannelKind`].
    pub states: [State; 3],
    /// How many of its channels move in any clip that may play at the same time.
    pub shared_channels: usize,
    /// A bound on how far a point below the bone is from its pivot, in the bone's space.
    pub reach: f64,
    /// A bound on how much its parents magnify it.
    pub gain: f64,
    /// By [`ChannelKind`]: a bound on how far a point moves for a metre, a radian or a factor of 1.
    pub lever_arms: [f64; 3],
    /// By [`ChannelKind`]: a guess at the keys that it needs if it has the whole tolerance.
    pub key_estimate: [f64; 3],
}

impl BoneMotion {
    pub fn moves(&self, kind: ChannelKind) -> bool {
        self.states[kind as usize] == State::Moving
    }

    pub fn is_still(&self) -> bool {
        !self.states.contains(&State::Moving)
    }
}

pub struct ClipMotion {
    pub bones: Vec<BoneMotion>,
}

impl ClipMotion {
    /// `shared` holds the extents over all clips, where they may be mixed.
    pub fn new(
        armature: &Armature,
        samples: &[SampleTime],
        locals: Vec<Vec<Transform>>,
        shared: Option<&[Extent]>,
        tolerance: f64,
    ) -> Self {
        let own = Extent::of_bones(armature, &locals);
        let extents = shared.unwrap_or(&own);
        let all_arms = LeverArms::of_bones(armature, extents);
        let mut bones: Vec<BoneMotion> = Vec::with_capacity(locals.len());
        for (bone, mut locals) in locals.into_iter().enumerate() {
            let parent = armature.parent(bone);
            let LeverArms { reach, gain, by_channel: lever_arms } = all_arms[bone];
            let matters = |amounts: [f64; 3], kind: usize| amounts[kind] * lever_arms[kind] > NOISE * tolerance;
            let states = [0, 1, 2].map(|kind| match &own[bone] {
                extent if matters(extent.from_first, kind) => State::Moving,
                extent if matters(extent.from_rest, kind) => State::Posed,
                _ => State::Rest,
            });
            if !states.contains(&State::Moving) {
                locals = vec![locals[0]];
            }
            let above = parent.map_or(&[DAffine3::IDENTITY][..], |parent| &bones[parent].worlds);
            let world = |sample: usize| *at(above, sample) * at(&locals, sample).to_affine();
            let worlds = (0..above.len().max(locals.len())).map(world).collect();
            let shared_channels = (0..3).filter(|&kind| matters(extents[bone].from_first, kind)).count();
            let bends = bending(&locals, samples);
            let keys = |kind: usize| 1.0 + (bends[kind] * lever_arms[kind] / (16.0 * tolerance)).sqrt();
            let key_estimate = [0, 1, 2].map(|kind| if states[kind] == State::Moving { keys(kind) } else { 0.0 });
            bones.push(BoneMotion { locals, worlds, states, shared_channels, reach, gain, lever_arms, key_estimate });
        }
        Self { bones }
    }

    /// A box around the points of all bones at all samples, with `room` on every side.
    pub fn bounds(&self, armature: &Armature, room: f64) -> Bounds {
        let mut bounds = Bounds::default();
        for (bone, points) in self.bones.iter().zip(&armature.points).filter(|(_, points)| !points.is_empty()) {
            let around = Bounds::around(points.iter().copied());
            bounds = bone.worlds.iter().fold(bounds, |bounds, world| bounds.union(around.moved(world)));
        }
        Bounds { min: bounds.min - room, max: bounds.max + room }
    }

    /// Takes the space of `below` to that of its ancestor `bone`, without inverting a matrix that may be flat.
    pub fn relative(&self, armature: &Armature, bone: usize, below: usize, sample: usize) -> DAffine3 {
        let chain = armature.skeleton.lineage(below).take_while(|&link| link != bone);
        chain.fold(DAffine3::IDENTITY, |rest, link| at(&self.bones[link].locals, sample).to_affine() * rest)
    }
}
