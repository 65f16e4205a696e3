//! Error feedback down a hierarchy, by the backward pass of Featherstone's articulated-body algorithm.
//!
//! A node's error is a small rotation and a small translation: a *twist*. The weighted sum of squared point errors
//! below a node is a quadratic form in it, the *cost*. From the leaves up, each channel is set to whatever minimises
//! the cost and is then eliminated from it (a Schur complement), which leaves its *gain*. It takes linear time.

use glam::{DMat3, DVec3};

/// A small world-space motion of a node about its origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Twist {
    pub angular: DVec3,
    pub linear: DVec3,
}

impl Twist {
    #[inline]
    pub fn dot(&self, other: &Self) -> f64 {
        self.angular.dot(other.angular) + self.linear.dot(other.linear)
    }
}

/// The cost of a twist `(w, v)`: `w·(angular_terms w) + 2 w·(mixed_terms v) + v·(linear_terms v)`.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    angular_terms: DMat3,
    mixed_terms: DMat3,
    linear_terms: DMat3,
}

#[inline]
fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

#[inline]
fn crossed(by: DVec3, matrix: &DMat3) -> DMat3 {
    DMat3::from_cols(by.cross(matrix.x_axis), by.cross(matrix.y_axis), by.cross(matrix.z_axis))
}

impl Cost {
    /// That of a node's origin and its three outer points, which lie at the columns of `tips`.
    #[inline]
    pub fn of_points(tips: &DMat3, weight: f64) -> Self {
        let [a, b, c] = [tips.x_axis, tips.y_axis, tips.z_axis];
        let spread = outer(a, a) + outer(b, b) + outer(c, c);
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        let sum = (a + b + c) * weight;
        Self {
            angular_terms: (DMat3::from_diagonal(DVec3::splat(trace)) - spread) * weight,
            mixed_terms: DMat3::from_cols_array(&[0.0, sum.z, -sum.y, -sum.z, 0.0, sum.x, sum.y, -sum.x, 0.0]),
            linear_terms: DMat3::from_diagonal(DVec3::splat(4.0 * weight)),
        }
    }

    /// Adds the cost of a child whose origin lies `arm` from this node's.
    #[inline]
    pub fn add_child(&mut self, child: &Self, arm: DVec3) {
        let mixed_terms = child.mixed_terms + crossed(arm, &child.linear_terms);
        self.angular_terms += child.angular_terms
            + crossed(arm, &child.mixed_terms.transpose())
            + crossed(arm, &mixed_terms.transpose()).transpose();
        self.mixed_terms += mixed_terms;
        self.linear_terms += child.linear_terms;
    }

    /// The slope of the cost along a channel that turns about `axis`, and its curvature.
    #[inline]
    pub fn along_rotation(&self, axis: DVec3) -> (Twist, f64) {
        let slope = Twist { angular: self.angular_terms * axis, linear: self.mixed_terms.transpose_mul_vec3(axis) };
        (slope, slope.angular.dot(axis))
    }

    /// The same for a channel that shifts along `axis`.
    #[inline]
    pub fn along_translation(&self, axis: DVec3) -> (Twist, f64) {
        let slope = Twist { angular: self.mixed_terms * axis, linear: self.linear_terms * axis };
        (slope, slope.linear.dot(axis))
    }

    /// Takes out what a channel can make up for. It gives the gain: the channel should move by `-gain·error`.
    #[inline]
    pub fn eliminate(&mut self, slope: &Twist, curvature: f64) -> Twist {
        let inverse = 1.0 / curvature;
        let gain = Twist { angular: slope.angular * inverse, linear: slope.linear * inverse };
        self.angular_terms -= outer(slope.angular, gain.angular);
        self.mixed_terms -= outer(slope.angular, gain.linear);
        self.linear_terms -= outer(slope.linear, gain.linear);
        gain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(cost: &Cost, twist: Twist) -> f64 {
        twist.angular.dot(cost.angular_terms * twist.angular + 2.0 * (cost.mixed_terms * twist.linear))
            + twist.linear.dot(cost.linear_terms * twist.linear)
    }

    #[test]
    fn the_cost_is_the_sum_of_squared_point_errors_and_the_gain_minimises_it() {
        let tips = DMat3::from_cols(DVec3::new(0.1, 0.2, 0.0), DVec3::new(-0.3, 0.1, 0.2), DVec3::new(0.0, 0.1, 0.4));
        let (arm, axis) = (DVec3::new(0.5, -0.2, 0.3), DVec3::new(0.6, 0.0, 0.8));
        let twist = Twist { angular: DVec3::new(0.3, -0.1, 0.2), linear: DVec3::new(0.1, 0.4, -0.2) };
        let mut cost = Cost::of_points(&tips, 0.0);
        cost.add_child(&Cost::of_points(&tips, 2.0), arm);
        let points = [DVec3::ZERO, tips.x_axis, tips.y_axis, tips.z_axis];
        let sum: f64 =
            points.iter().map(|&tip| 2.0 * (twist.linear + twist.angular.cross(arm + tip)).length_squared()).sum();
        assert!((value(&cost, twist) - sum).abs() < 1e-12);

        let (before, (slope, curvature)) = (cost, cost.along_rotation(axis));
        let gain = cost.eliminate(&slope, curvature);
        let answered = |by: f64| value(&before, Twist { angular: twist.angular + axis * by, ..twist });
        let best = -gain.dot(&twist);
        assert!((value(&cost, twist) - answered(best)).abs() < 1e-12);
        assert!(answered(best) < answered(best + 0.01).min(answered(best - 0.01)));
    }
}
