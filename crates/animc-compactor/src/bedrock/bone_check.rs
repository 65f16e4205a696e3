//! The search's own estimate of one bone's error, at the candidates and between them.
//!
//! In a gap, a point's error is taken to follow the parabola through its errors at both ends and in the middle. The
//! *bulge* is how far that middle lies from the straight line between the ends.

use glam::{Affine3A, Vec3A};

use super::Armature;
use super::budget::Constraint;
use super::motion::ClipMotion;
use super::probes::ProbeSampler;
use super::region::ErrorPoint;
use super::wide::PointCloud;

/// What a bulge is multiplied by, for the part of the error that is no parabola.
const SAFETY: f32 = 1.2;
/// At how many steps a gap that comes near the limit is followed.
const STEPS: u8 = 8;

/// A point that is too far off at a candidate, or beside it.
pub struct Excess {
    pub candidate: usize,
    pub point: ErrorPoint,
    /// In tolerances: what the gap adds to its error at the candidate. It is 0 if the candidate itself is over.
    pub bulge: Vec3A,
}

pub struct BoneCheck {
    /// The points that keep their place in the bone's space.
    fixed: Vec<ErrorPoint>,
    cloud: PointCloud,
    /// Those that ride on other bones, with the place of each at each sample.
    riding: Vec<ErrorPoint>,
    riders: usize,
    /// In tolerances.
    limit: f32,
}

impl BoneCheck {
    pub fn new(
        armature: &Armature,
        motion: &ClipMotion,
        bone: usize,
        probes: Vec<Constraint>,
        (samples, limit): (usize, f64),
    ) -> Self {
        let (riding, fixed): (Vec<_>, Vec<_>) = probes.into_iter().partition(|probe| probe.rides_on.is_some());
        let riders = riding.len();
        let mut sampler = ProbeSampler::new(armature, motion, bone, riding);
        let mut riding = Vec::with_capacity(samples * riders);
        for sample in 0..if riders > 0 { samples } else { 0 } {
            riding.extend_from_slice(sampler.all(sample));
        }
        let fixed = ProbeSampler::new(armature, motion, bone, fixed).all(0).to_vec();
        let cloud = PointCloud::new(&fixed.iter().map(|point| point.point).collect::<Vec<_>>());
        Self { fixed, cloud, riding, riders, limit: limit as f32 }
    }

    fn riding_at(&self, sample: usize) -> &[ErrorPoint] {
        &self.riding[sample * self.riders..][..self.riders]
    }

    /// The square of the largest error that `errors` gives at a candidate.
    pub fn squared_error(&self, candidate: usize, errors: &Affine3A) -> f32 {
        let points = self.fixed.iter().chain(self.riding_at(2 * candidate));
        points.map(|point| errors.transform_point3a(point.point).length_squared()).fold(0.0, f32::max)
    }

    /// The point to which `errors` gives the largest error at a candidate, if that is over the limit.
    #[inline]
    pub fn at_candidate(&self, candidate: usize, errors: &Affine3A) -> Option<Excess> {
        let fixed = if self.cloud.is_within(errors, self.limit) { &[] } else { &self.fixed[..] };
        let mut most = self.limit * self.limit;
        let mut found = None;
        for &point in fixed.iter().chain(self.riding_at(2 * candidate)) {
            let square = errors.transform_point3a(point.point).length_squared();
            if square > most {
                most = square;
                found = Some(Excess { candidate, point, bulge: Vec3A::ZERO });
            }
        }
        found
    }

    /// The same in the gap after a candidate, whose ends are inside. It gives an excess for each end.
    #[inline]
    pub fn in_gap(&self, candidate: usize, errors: &[Affine3A; 3]) -> Option<[Excess; 2]> {
        // Each half of the parabola lies in the hull of its ends and one control point, and the middle between those.
        let [start, middle, end] = errors;
        let control = |near: &Affine3A, far: &Affine3A| {
            let [own, other] = [0.75 - SAFETY / 2.0, 0.25 - SAFETY / 2.0];
            Affine3A {
                matrix3: near.matrix3 * own + middle.matrix3 * SAFETY + far.matrix3 * other,
                translation: near.translation * own + middle.translation * SAFETY + far.translation * other,
            }
        };
        let is_safe = self.cloud.is_within(&control(start, end), self.limit)
            && self.cloud.is_within(&control(end, start), self.limit);
        let fixed = if is_safe { &[] } else { &self.fixed[..] };
        let riding = (0..self.riders).map(|rider| [0, 1, 2].map(|step| self.riding_at(2 * candidate + step)[rider]));

        let mut most = self.limit * self.limit;
        let mut found = None;
        for places in fixed.iter().map(|&point| [point; 3]).chain(riding) {
            let first = start.transform_point3a(places[0].point);
            let last = end.transform_point3a(places[2].point);
            let half_way = first.midpoint(last);
            let bulge = (middle.transform_point3a(places[1].point) - half_way) * SAFETY;
            let controls = [first, last].map(|end| (end.midpoint(half_way) + bulge).length_squared());
            if controls[0].max(controls[1]) <= most {
                continue;
            }
            for fraction in (1..STEPS).map(|step| f32::from(step) / f32::from(STEPS)) {
                let bulge = bulge * (4.0 * fraction * (1.0 - fraction));
                let square = (first.lerp(last, fraction) + bulge).length_squared();
                if square > most {
                    most = square;
                    found =
                        Some([0, 1].map(|side| Excess { candidate: candidate + side, point: places[2 * side], bulge }));
                }
            }
        }
        found
    }
}
