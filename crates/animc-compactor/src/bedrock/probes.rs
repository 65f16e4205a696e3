//! Where the points that bound a channel are, sample by sample.

use glam::Vec3A;

use super::Armature;
use super::budget::Constraint;
use super::motion::{ClipMotion, at};
use super::region::{ErrorPoint, ErrorPoints};

/// Points in a region.
const MAX_POINTS: usize = 16;
/// For how many samples one choice of them stands.
const CHOICE_SPAN: usize = 64;

/// Probes in the space of one bone.
pub struct ProbeSampler<'a> {
    armature: &'a Armature,
    motion: &'a ClipMotion,
    bone: usize,
    /// Those that are chosen for a region come first.
    probes: Vec<Constraint>,
    /// Whether some of them move in that space.
    rides: bool,
    /// One for each probe.
    points: Vec<ErrorPoint>,
    packed: Vec<ErrorPoints>,
}

impl<'a> ProbeSampler<'a> {
    pub fn new(armature: &'a Armature, motion: &'a ClipMotion, bone: usize, probes: Vec<Constraint>) -> Self {
        let rides = probes.iter().any(|probe| probe.rides_on.is_some());
        let point = |probe: &Constraint| ErrorPoint {
            point: probe.point.as_vec3a(),
            limit: probe.limit as f32,
            pivot_only: probe.pivot_only,
        };
        Self { armature, motion, bone, points: probes.iter().map(point).collect(), probes, rides, packed: Vec::new() }
    }

    /// How many [`ErrorPoints`] [`Self::packed`] gives.
    pub fn width(&self) -> usize {
        self.probes.len().min(MAX_POINTS).div_ceil(4)
    }

    pub fn all(&mut self, sample: usize) -> &[ErrorPoint] {
        self.place(sample, self.probes.len());
        &self.points
    }

    /// Those that a region holds.
    pub fn packed(&mut self, sample: usize) -> &[ErrorPoints] {
        let kept = self.probes.len().min(MAX_POINTS);
        let chooses = self.packed.is_empty() || (self.rides && sample.is_multiple_of(CHOICE_SPAN));
        self.place(sample, if chooses { self.probes.len() } else { kept });
        if chooses {
            bring_outermost_forward(&mut self.points, &mut self.probes);
        }
        if chooses || self.rides {
            self.packed.clear();
            self.packed.extend(self.points[..kept].chunks(4).map(ErrorPoints::new));
        }
        &self.packed
    }

    /// Brings the first `count` points to a sample.
    fn place(&mut self, sample: usize, count: usize) {
        let Self { armature, motion, bone, .. } = *self;
        let world = |bone: usize| at(&motion.bones[bone].worlds, sample);
        if !self.rides {
            return;
        }
        let to_bone = (world(bone).matrix3.determinant().abs() > 1e-9).then(|| world(bone).inverse());
        for (probe, point) in self.probes.iter().zip(&mut self.points).take(count) {
            let placed = match (probe.rides_on, &to_bone) {
                (None, _) => continue,
                (Some(below), Some(to_bone)) => to_bone.transform_point3(world(below).transform_point3(probe.point)),
                (Some(below), None) => motion.relative(armature, bone, below, sample).transform_point3(probe.point),
            };
            point.point = placed.as_vec3a();
        }
    }
}

/// Puts first the points that stand out most, for their limits, in directions all around, and their probes with them.
fn bring_outermost_forward(points: &mut [ErrorPoint], probes: &mut [Constraint]) {
    if points.len() <= MAX_POINTS {
        return;
    }
    let mut kept = 0;
    // A point scores by its place along a direction, its nearness to its limit, and its distance.
    let mut keep_best = |direction: Vec3A, tight: f32, far: f32| {
        let mut best = (kept, f32::MIN);
        for (index, point) in points.iter().enumerate().skip(kept) {
            let score = (point.point.dot(direction) + tight) / point.limit + far * point.point.length_squared();
            if score > best.1 {
                best = (index, score);
            }
        }
        points.swap(kept, best.0);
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
