//! Distance between capsules, and their time of impact by conservative advancement: find the closest points, step as
//! far as the plane between them must still separate the two, and repeat until they touch or the tick is over.

use animc_core::glam::{DAffine3, DVec3};
use animc_core::measure::axis_lengths;

use crate::Zone;

/// A gap this small is a touch, in metres; it is what rounding leaves of a gap of 0.
const TOUCH: f64 = 1e-9;
/// The least that a sweep advances, as a part of the tick. It bounds the work for shapes that graze each other.
const LEAST_STEP: f64 = 1.0 / 1024.0;

/// The points within `radius` of a segment. With both ends at one point it is a sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capsule {
    /// The centres of its two ends.
    pub ends: [DVec3; 2],
    /// Never negative.
    pub radius: f64,
}

impl Capsule {
    /// A zone whose node has the matrix `world`.
    pub fn of_zone(zone: &Zone, world: &DAffine3) -> Self {
        let radius = zone.radius * axis_lengths(world).max_element();
        Self { ends: zone.ends.map(|end| world.transform_point3(end)), radius }
    }

    /// The gap between the two surfaces: at most 0 where they touch.
    pub fn distance(&self, other: &Self) -> f64 {
        let (own, theirs) = closest_points(self.ends, other.ends);
        own.distance(theirs) - self.radius - other.radius
    }

    fn lerp(&self, to: &Self, fraction: f64) -> Self {
        let ends = [0, 1].map(|end| self.ends[end] + (to.ends[end] - self.ends[end]) * fraction);
        Self { ends, radius: self.radius + (to.radius - self.radius) * fraction }
    }
}

fn closest_points(first: [DVec3; 2], second: [DVec3; 2]) -> (DVec3, DVec3) {
    let (u, v, w) = (first[1] - first[0], second[1] - second[0], first[0] - second[0]);
    let (uu, vv, uv, uw, vw) = (u.dot(u), v.dot(v), u.dot(v), u.dot(w), v.dot(w));
    let part = |top: f64, bottom: f64| if bottom > 1e-18 { (top / bottom).clamp(0.0, 1.0) } else { 0.0 };
    // The nearest point of the two lines, and then the best answer of each segment to the other.
    let s = part(uv * vw - vv * uw, uu * vv - uv * uv);
    let t = part(uv * s + vw, vv);
    let s = part(uv * t - uw, uu);
    (first[0] + u * s, second[0] + v * t)
}

/// The part of the tick at which two capsules first touch, and the point on the target, while their ends and radii go
/// in straight lines from the first of each pair to the second.
pub(super) fn time_of_impact(striker: &[Capsule; 2], target: &[Capsule; 2]) -> Option<(f64, DVec3)> {
    let growth = striker[1].radius - striker[0].radius + target[1].radius - target[0].radius;
    let travel = |path: &[Capsule; 2], end: usize| path[1].ends[end] - path[0].ends[end];
    let mut fraction = 0.0;
    loop {
        let (a, b) = (striker[0].lerp(&striker[1], fraction), target[0].lerp(&target[1], fraction));
        let (on_a, on_b) = closest_points(a.ends, b.ends);
        let (apart, reach) = (on_a.distance(on_b), a.radius + b.radius);
        if apart - reach <= TOUCH {
            return Some((fraction, if reach > 0.0 { on_b + (on_a - on_b) * (b.radius / reach) } else { on_b }));
        }
        // They cannot touch while a plane parts them, and the gap of each pair of ends across it shrinks evenly.
        let normal = (on_a - on_b) / apart;
        let mut safe = f64::INFINITY;
        for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let closing = (travel(target, j) - travel(striker, i)).dot(normal) + growth;
            if closing > 0.0 {
                safe = safe.min(((a.ends[i] - b.ends[j]).dot(normal) - reach) / closing);
            }
        }
        if fraction == 1.0 || fraction + safe > 1.0 + LEAST_STEP {
            return None;
        }
        fraction = (fraction + safe.max(LEAST_STEP)).min(1.0);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn capsule() -> impl Strategy<Value = Capsule> {
        let point = || prop::array::uniform3(-1.0..1.0).prop_map(DVec3::from_array);
        (point(), point(), any::<bool>(), 0.0..0.3)
            .prop_map(|(a, b, sphere, radius)| Capsule { ends: [a, if sphere { a } else { b }], radius })
    }

    fn steps(count: u32) -> impl Iterator<Item = f64> {
        (0..=count).map(move |step| f64::from(step) / f64::from(count))
    }

    #[test]
    fn parallel_capsules_are_as_far_apart_as_their_axes() {
        let upright =
            |x: f64, y: f64| Capsule { ends: [DVec3::new(x, y, 0.0), DVec3::new(x, y + 1.0, 0.0)], radius: 0.25 };
        assert_eq!(upright(0.0, 0.0).distance(&upright(1.0, 0.5)), 0.5);
        assert_eq!(upright(0.0, 0.0).distance(&upright(0.0, 3.0)), 1.5);
        assert_eq!(time_of_impact(&[upright(0.0, 0.0); 2], &[upright(0.5, 0.5); 2]).unwrap().0, 0.0);
    }

    #[test]
    fn shapes_that_are_not_numbers_never_touch() {
        let lost = Capsule { ends: [DVec3::NAN; 2], radius: 1.0 };
        assert_eq!(time_of_impact(&[lost; 2], &[Capsule::default(); 2]), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_two_points_are_nearer_than_the_distance(a in capsule(), b in capsule()) {
            let points = |c: Capsule| steps(40).map(move |step| c.ends[0].lerp(c.ends[1], step));
            let nearest = points(a).flat_map(|p| points(b).map(move |q| p.distance(q))).fold(f64::MAX, f64::min);
            prop_assert!(a.distance(&b) + a.radius + b.radius <= nearest + 1e-12);
        }

        #[test]
        fn a_sweep_finds_what_small_steps_find(a in [capsule(), capsule()], b in [capsule(), capsule()]) {
            let gap = |at: f64| a[0].lerp(&a[1], at).distance(&b[0].lerp(&b[1], at));
            let swept = time_of_impact(&a, &b).map(|touch| touch.0);
            prop_assert!(swept.is_none_or(|at| gap(at) <= TOUCH));
            if let Some(stepped) = steps(1000).find(|&at| gap(at) < -0.005) {
                prop_assert!(swept.is_some_and(|at| at <= stepped));
            }
        }
    }
}
