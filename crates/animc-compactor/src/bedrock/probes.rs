//! Where the points that bound a channel are, moment by moment.

use glam::Vec3A;

use super::budget::Probe;
use super::fit::Fitter;
use super::motion::at;
use super::tube::{Spot, Spots};
use super::wide::Cloud;

/// Points in a tube.
const MAX_SPOTS: usize = 16;
/// For how many moments one choice of them stands.
const CHOICE_SPAN: usize = 32;

/// Probes in the space of one bone.
pub struct Placer<'a> {
    clip: &'a Fitter<'a>,
    bone: usize,
    /// Those that are chosen for a tube come first.
    probes: Vec<Probe>,
    /// Whether some of them move in that space.
    rides: bool,
    /// One for each probe.
    spots: Vec<Spot>,
    packed: Vec<Spots>,
}

impl<'a> Placer<'a> {
    pub fn new(clip: &'a Fitter<'a>, bone: usize, probes: Vec<Probe>) -> Self {
        let rides = probes.iter().any(|probe| probe.rides_on.is_some());
        let spot =
            |probe: &Probe| Spot { point: probe.point.as_vec3a(), limit: probe.limit as f32, righted: probe.righted };
        Self { clip, bone, spots: probes.iter().map(spot).collect(), probes, rides, packed: Vec::new() }
    }

    /// How many [`Spots`] [`Self::packed`] gives.
    pub fn width(&self) -> usize {
        self.probes.len().min(MAX_SPOTS).div_ceil(4)
    }

    /// All of them, unless some move in the bone's space.
    pub fn cloud(&self) -> Option<Cloud> {
        (!self.rides).then(|| Cloud::new(&self.probes.iter().map(|probe| probe.point).collect::<Vec<_>>()))
    }

    pub fn all(&mut self, moment: usize) -> &[Spot] {
        self.place(moment, self.probes.len());
        &self.spots
    }

    /// Those that a tube holds.
    pub fn packed(&mut self, moment: usize) -> &[Spots] {
        let kept = self.probes.len().min(MAX_SPOTS);
        let chooses = self.packed.is_empty() || (self.rides && moment.is_multiple_of(CHOICE_SPAN));
        self.place(moment, if chooses { self.probes.len() } else { kept });
        if chooses {
            bring_outermost_forward(&mut self.spots, &mut self.probes);
        }
        if chooses || self.rides {
            self.packed.clear();
            self.packed.extend(self.spots[..kept].chunks(4).map(Spots::new));
        }
        &self.packed
    }

    /// Brings the first `count` spots to a moment.
    fn place(&mut self, moment: usize, count: usize) {
        let (armature, motion, bone) = (self.clip.armature, self.clip.motion, self.bone);
        let world = |bone: usize| at(&motion.bones[bone].worlds, moment);
        if !self.rides {
            return;
        }
        let to_bone = (world(bone).matrix3.determinant().abs() > 1e-9).then(|| world(bone).inverse());
        for (probe, spot) in self.probes.iter().zip(&mut self.spots).take(count) {
            let point = match (probe.rides_on, &to_bone) {
                (None, _) => continue,
                (Some(below), Some(to_bone)) => to_bone.transform_point3(world(below).transform_point3(probe.point)),
                (Some(below), None) => motion.relative(armature, bone, below, moment).transform_point3(probe.point),
            };
            spot.point = point.as_vec3a();
        }
    }
}

/// Puts first the spots that stand out most, for their limits, in directions all around, and their probes with them.
fn bring_outermost_forward(spots: &mut [Spot], probes: &mut [Probe]) {
    if spots.len() <= MAX_SPOTS {
        return;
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
        probes.swap(kept, best.0);
        kept += 1;
    };
    keep_best(Vec3A::ZERO, 1.0, 0.0);
    keep_best(Vec3A::ZERO, 0.0, 1.0);
    let diagonals = [Vec3A::ONE, Vec3A::new(-1.0, 1.0, 1.0), Vec3A::new(1.0, -1.0, 1.0), Vec3A::new(1.0, 1.0, -1.0)];
    for direction in diagonals.into_iter().chain(Vec3A::AXES) {
        keep_best(direction, 0.0, 0.0);
        keep_best(-direction, 0.0, 0.0);
    }
}
