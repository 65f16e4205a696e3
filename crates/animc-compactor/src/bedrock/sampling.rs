//! Samples what each bone should do, by adaptive subdivision.
//!
//! Between two candidates every channel plays a straight line, in Euler angles for a rotation. A gap is halved where
//! the source *bends* too far from such a line: along a spline, in a fast rotation, or near a pole of the angles. What
//! is left of the bend is small and near to a parabola, so the fit can allow for it from the gap's middle alone.

use animc_bedrock::space::{angles_to_gltf, gltf_to_angles};
use animc_core::{Clip, Curve, Interpolation, KeyValue, Result, Rig, Tracks, Transform};
use glam::{DQuat, DVec3, DVec4};

use super::Armature;
use super::keys::round;
use super::motion::{Extent, LeverArms};
use super::sample_times::{SHORTEST_GAP, SampleTime, SampleTimes, check_size, first_candidates};

/// The share of the tolerance by which one bone may bend in a gap, and by which that may differ from a parabola.
const BEND: f64 = 0.2;
const SKEW: f64 = 0.02;
/// How far a bone may rotate in a gap, in radians; and how far an angle that bends may change, in degrees.
const MAX_ROTATION: f64 = 0.5;
const MAX_ANGLE_STEP: f64 = 15.0;
/// How often a gap may be halved for the sake of Euler angles, which noise at a pole always asks for, and in all.
const MAX_EULER_HALVINGS: u32 = 9;
const MAX_HALVINGS: u32 = 14;
/// At how many candidates the lever arms are estimated.
const ESTIMATES: usize = 24;

/// How closely a clip is sampled.
#[derive(Clone, Debug)]
pub struct Density {
    /// The least candidates a second.
    pub rate: f64,
    /// The error that one bone may have, in metres.
    pub tolerance: f64,
    /// Places in the time of a jump and in the clip's length.
    pub decimals: i32,
    /// Times at which an earlier try missed, rising, each with the longest that its gap may be.
    pub misses: Vec<(f64, f64)>,
}

/// The local transforms of the bones that may move, at one time.
struct Row {
    at: SampleTime,
    locals: Vec<Transform>,
}

/// The samples, and for each bone its local transform at each of them, or just one where it is plainly still.
///
/// # Errors
/// If they would not fit into memory.
pub fn sample(
    armature: &Armature,
    rig: &Rig,
    clip: &Clip,
    density: &Density,
) -> Result<(SampleTimes, Vec<Vec<Transform>>)> {
    let candidates = first_candidates(clip, density.rate, density.decimals);
    let width = rig.nodes.len().max(armature.len());
    check_size(clip, 2 * candidates.len(), width)?;
    let mut source =
        Source { rig, clip, nodes: (0..rig.nodes.len()).map(|node| (clip.tracks.get(&node), [0; 4])).collect() };
    let first =
        |bone| vec![armature.local(bone, (rig, clip), &armature.rest[bone], |node| source.drawn(node, candidates[0]))];
    let mut locals: Vec<Vec<Transform>> = (0..armature.len()).map(first).collect();
    let bones: Vec<usize> = (0..armature.len()).filter(|&bone| armature.may_move(bone, clip)).collect();
    let mut last = Row { at: candidates[0], locals: bones.iter().map(|&bone| locals[bone][0]).collect() };

    let has_splines = clip.tracks.values().any(has_spline);
    let mut sampler = Sampler { armature, source, density, bones, has_splines, gains: Vec::new() };
    sampler.estimate_gains(&candidates, &last, locals.clone());
    let mut all = vec![candidates[0]];
    for &bone in &sampler.bones {
        locals[bone].reserve(2 * candidates.len());
    }
    for &candidate in &candidates[1..] {
        // The ends still to be reached, nearest last, each with how often its gap has been halved.
        let mut ends = vec![(sampler.row(candidate, &last), 0)];
        while let Some((end, halvings)) = ends.pop() {
            let middle = sampler.row(last.at.towards(end.at, 0.5), &last);
            if sampler.must_halve([&last, &middle, &end], halvings) {
                ends.extend([(end, halvings + 1), (middle, halvings + 1)]);
                continue;
            }
            all.extend([middle.at, end.at]);
            check_size(clip, all.len(), width)?;
            for (index, &bone) in sampler.bones.iter().enumerate() {
                locals[bone].extend([middle.locals[index], end.locals[index]]);
            }
            last = end;
        }
    }
    Ok((SampleTimes { all, length: round(clip.duration, density.decimals) }, locals))
}

fn has_spline(tracks: &Tracks) -> bool {
    fn is_spline<T>(curve: &Option<Curve<T>>) -> bool {
        curve.as_ref().is_some_and(|curve| matches!(curve.interpolation, Interpolation::Cubic(_)))
    }
    is_spline(&tracks.translation) || is_spline(&tracks.rotation) || is_spline(&tracks.scale)
}

struct Source<'a> {
    rig: &'a Rig,
    clip: &'a Clip,
    /// Each node's tracks, and the key at which each was last sampled.
    nodes: Vec<(Option<&'a Tracks>, [usize; 4])>,
}

impl Source<'_> {
    /// The local transform of a node as Minecraft draws it: a hidden node has a scale of 0.
    #[inline]
    fn drawn(&mut self, node: usize, at: SampleTime) -> Transform {
        #[inline(always)]
        fn value<T: KeyValue>(curve: Option<&Curve<T>>, next: &mut usize, at: SampleTime, rest: T) -> T {
            let Some(curve) = curve else { return rest };
            *next = curve.next_key(*next, if at.before_jump { at.time.next_down() } else { at.time });
            curve.value_towards(*next, at.time)
        }
        let (tracks, [translation, rotation, scale, visibility]) = &mut self.nodes[node];
        let node = &self.rig.nodes[node];
        let shows = value(tracks.and_then(|tracks| tracks.visibility.as_ref()), visibility, at, node.visible);
        let scale = value(tracks.and_then(|tracks| tracks.scale.as_ref()), scale, at, node.rest.scale);
        Transform {
            translation: value(
                tracks.and_then(|tracks| tracks.translation.as_ref()),
                translation,
                at,
                node.rest.translation,
            ),
            rotation: value(tracks.and_then(|tracks| tracks.rotation.as_ref()), rotation, at, node.rest.rotation),
            scale: if shows { scale } else { DVec3::ZERO },
        }
    }
}

struct Sampler<'a> {
    armature: &'a Armature,
    source: Source<'a>,
    density: &'a Density,
    /// Those that may move.
    bones: Vec<usize>,
    has_splines: bool,
    /// For each of those: the tolerances by which a metre, a radian and a factor of 1 move a point.
    gains: Vec<[f64; 3]>,
}

impl Sampler<'_> {
    fn row(&mut self, at: SampleTime, near: &Row) -> Row {
        let source = (self.source.rig, self.source.clip);
        let local = |(&bone, near)| self.armature.local(bone, source, near, |node| self.source.drawn(node, at));
        Row { at, locals: self.bones.iter().zip(&near.locals).map(local).collect() }
    }

    /// `locals` has each bone's transform in the `first` row.
    fn estimate_gains(&mut self, candidates: &[SampleTime], first: &Row, mut locals: Vec<Vec<Transform>>) {
        for &candidate in candidates.iter().rev().step_by(candidates.len().div_ceil(ESTIMATES)) {
            let row = self.row(candidate, first);
            for (&bone, local) in self.bones.iter().zip(row.locals) {
                locals[bone].push(local);
            }
        }
        let lever_arms = LeverArms::of_bones(self.armature, &Extent::of_bones(self.armature, &locals));
        let gains = |&bone: &usize| lever_arms[bone].by_channel.map(|arm| arm / self.density.tolerance);
        self.gains = self.bones.iter().map(gains).collect();
    }

    fn must_halve(&mut self, [start, middle, end]: [&Row; 3], halvings: u32) -> bool {
        let width = end.at.time - start.at.time;
        if start.at.before_jump || width < 2.0 * SHORTEST_GAP {
            return false;
        }
        let misses = &self.density.misses;
        let later = &misses[misses.partition_point(|miss| miss.0 < start.at.time)..];
        if later.iter().take_while(|miss| miss.0 <= end.at.time).any(|miss| width > miss.1) {
            return true;
        } else if halvings >= MAX_HALVINGS {
            return false;
        }
        let quarter = self.has_splines.then(|| self.row(start.at.towards(end.at, 0.25), start));
        for (index, gains) in self.gains.iter().enumerate() {
            let [start, middle, end] = [start, middle, end].map(|row| &row.locals[index]);
            if halvings < MAX_EULER_HALVINGS && angles_bend(start.rotation, middle.rotation, end.rotation, gains[1]) {
                return true;
            }
            let whole = bend(start, middle, end);
            // On a parabola, half the gap has a quarter of the bend.
            let half = quarter.as_ref().map(|quarter| bend(start, &quarter.locals[index], middle));
            for kind in 0..3 {
                let skew = half.map_or(0.0, |half| (half[kind] - whole[kind] / 4.0).length_squared());
                let square = gains[kind] * gains[kind];
                if whole[kind].length_squared() * square > BEND * BEND || skew * square > SKEW * SKEW {
                    return true;
                }
            }
        }
        false
    }
}

/// How far `middle` is from half way between two transforms: in metres, radians and factors.
#[inline]
fn bend(start: &Transform, middle: &Transform, end: &Transform) -> [DVec3; 3] {
    let beside = |other: DQuat| DVec4::from(other) * start.rotation.dot(other).signum();
    let half_way = DQuat::from_vec4(DVec4::from(start.rotation) + beside(end.rotation));
    let rotation = half_way.conjugate() * DQuat::from_vec4(beside(middle.rotation));
    [
        middle.translation - start.translation.midpoint(end.translation),
        rotation.xyz() * (2.0 / half_way.length()),
        middle.scale - start.scale.midpoint(end.scale),
    ]
}

/// Whether straight Euler angles between two rotations go too far, or pass too far from `middle`.
#[inline]
fn angles_bend(start: DQuat, middle: DQuat, end: DQuat, gain: f64) -> bool {
    // Most steps are small and far from a pole, which shows with no trigonometry: the angles leave the arc by less than
    // a quarter of the step squared, over the cosine of the middle angle.
    let chord = 2.0 * (start.conjugate() * end).xyz().length();
    let sine = 2.0 * (middle.x * middle.z - middle.w * middle.y);
    let to_pole = (1.0 - sine * sine).max(0.0).sqrt();
    if chord * gain <= BEND {
        return false;
    } else if chord > MAX_ROTATION {
        return true;
    } else if to_pole > 3.0 * chord && chord * chord / 4.0 * gain <= BEND * to_pole {
        return false;
    }
    let first = gltf_to_angles(start, DVec3::ZERO);
    let last = gltf_to_angles(end, first);
    let miss = 2.0 * (angles_to_gltf(first.midpoint(last)).conjugate() * middle).xyz().length();
    miss * gain > BEND || (last - first).abs().max_element() > MAX_ANGLE_STEP
}
