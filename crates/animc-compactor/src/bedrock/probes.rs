//! Where the points that bound a channel are, moment by moment.

use glam::{DAffine3, Vec3A};

use super::budget::Probe;
use super::fit::Fitter;
use super::motion::at;
use super::tube::{Spot, Spots};

/// Points in a tube.
const MAX_SPOTS: usize = 16;

/// Probes in the space of one bone.
pub struct Placer<'a> {
    clip: &'a Fitter<'a>,
    bone: usize,
    probes: Vec<Probe>,
    /// Whether some of them move in that space.
    rides: bool,
    spots: Vec<Spot>,
    packed: Vec<Spots>,
}

impl<'a> Placer<'a> {
    pub fn new(clip: &'a Fitter<'a>, bone: usize, probes: Vec<Probe>) -> Self {
        let rides = probes.iter().any(|probe| probe.rides_on.is_some());
        Self { clip, bone, probes, rides, spots: Vec::new(), packed: Vec::new() }
    }

    /// How many [`Spots`] [`Self::packed`] gives.
    pub fn width(&self) -> usize {
        self.probes.len().min(MAX_SPOTS).div_ceil(4)
    }

    pub fn all(&mut self, moment: usize) -> &[Spot] {
        if !self.rides && self.spots.len() == self.probes.len() {
            return &self.spots;
        }
        let (armature, motion, bone) = (self.clip.armature, self.clip.motion, self.bone);
        let world = |bone: usize| at(&motion.bones[bone].worlds, moment);
        let is_solid = self.rides && world(bone).matrix3.determinant().abs() > 1e-9;
        let to_bone: Option<DAffine3> = is_solid.then(|| world(bone).inverse());
        self.spots.clear();
        for probe in &self.probes {
            let point = match (probe.rides_on, &to_bone) {
                (None, _) => probe.point,
                (Some(below), Some(to_bone)) => to_bone.transform_point3(world(below).transform_point3(probe.point)),
                (Some(below), None) => motion.relative(armature, bone, below, moment).transform_point3(probe.point),
            };
            self.spots.push(Spot { point: point.as_vec3a(), limit: probe.limit as f32, righted: probe.righted });
        }
        &self.spots
    }

    /// Those that a tube holds.
    pub fn packed(&mut self, moment: usize) -> &[Spots] {
        if self.rides || self.packed.is_empty() {
            self.all(moment);
            let kept = bring_outermost_forward(&mut self.spots);
            self.packed.clear();
            self.packed.extend(self.spots[..kept].chunks(4).map(Spots::new));
        }
        &self.packed
    }
}

/// Puts first the spots that stand out most, for their limits, in directions all around. Gives how many.
fn bring_outermost_forward(spots: &mut [Spot]) -> usize {
    if spots.len() <= MAX_SPOTS {
        return spots.len();
    }
    let mut kept = 0;
    // A spot scores by its place along a direction, its nearness to its limit, and its distance.
    let mut keep_best = |direction: Vec3A, tight: f32, far: f32| {
        let mut best = (kept, f32::MIN);
        for (index, spot) in spots.iter().enumerate().skip(kept) {
            let score = (spot.point.dot(direction) + tight) / spot.limit + far * spot.point.length_squared();
            if score > best.1 {
                best = (index, score);
            }
        }
        spots.swap(kept, best.0);
        kept += 1;
    };
    keep_best(Vec3A::ZERO, 1.0, 0.0);
    keep_best(Vec3A::ZERO, 0.0, 1.0);
    let diagonals = [Vec3A::ONE, Vec3A::new(-1.0, 1.0, 1.0), Vec3A::new(1.0, -1.0, 1.0), Vec3A::new(1.0, 1.0, -1.0)];
    for direction in diagonals.into_iter().chain(Vec3A::AXES) {
        keep_best(direction, 0.0, 0.0);
        keep_best(-direction, 0.0, 0.0);
    }
    MAX_SPOTS
}
