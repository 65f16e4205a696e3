//! The ways from key to key that Blockbench has and Bedrock has not. Values are in the space of Bedrock's files.

use animc_bedrock::player::Interpolator;
use animc_bedrock::space::{angles_to_model, model_to_angles};
use animc_core::slerp;
use glam::DVec3;

/// For each axis, a cubic Bézier curve in time and value.
#[derive(Debug)]
pub(super) struct Bezier {
    /// Where the two inner control points lie in time, from 0 to 1.
    pub times: [DVec3; 2],
    /// Their values, less those of their keys.
    pub offsets: [DVec3; 2],
}

impl Interpolator for Bezier {
    fn value(&self, start: DVec3, end: DVec3, along: f64) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|axis| {
            let parameter = parameter_at([0.0, self.times[0][axis], self.times[1][axis], 1.0], along);
            let [first, last] = [start[axis], end[axis]];
            cubic([first, first + self.offsets[0][axis], last + self.offsets[1][axis], last], parameter)
        }))
    }
}

fn cubic([a, b, c, d]: [f64; 4], parameter: f64) -> f64 {
    let (t, s) = (parameter, 1.0 - parameter);
    s * s * (s * a + 3.0 * t * b) + t * t * (3.0 * s * c + t * d)
}

/// Bisection. With its control points between 0 and 1, the time never falls.
fn parameter_at(times: [f64; 4], time: f64) -> f64 {
    if time <= 0.0 || time >= 1.0 {
        return time;
    }
    let (mut low, mut high) = (0.0_f64, 1.0);
    for _ in 0..40 {
        let middle = low.midpoint(high);
        if cubic(times, middle) < time {
            low = middle;
        } else {
            high = middle;
        }
    }
    low.midpoint(high)
}

/// The shortest arc between two rotations, each of which is the sum of a key and the rest angles.
#[derive(Debug)]
pub(super) struct Slerp {
    pub rest: DVec3,
}

impl Interpolator for Slerp {
    fn value(&self, start: DVec3, end: DVec3, along: f64) -> DVec3 {
        let near = start.lerp(end, along);
        if along <= 0.0 || along >= 1.0 {
            return near;
        }
        let rotation = slerp(angles_to_model(self.rest + start), angles_to_model(self.rest + end), along);
        model_to_angles(rotation, self.rest + near) - self.rest
    }
}
