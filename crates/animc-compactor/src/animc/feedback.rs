//! The closed loop: how each channel should answer the error that it inherits.
//!
//! A node's error is a small turn and a small shift, six numbers. The weighted sum of squared point errors below a node
//! is a quadratic form in those. Going from the leaves up, each channel is set to whatever minimises that form and is
//! then eliminated from it, as in the articulated-body algorithm. It takes time linear in the nodes.

use glam::{DMat3, DVec3};

/// A small world-space motion of a node about its origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Twist {
    pub turn: DVec3,
    pub shift: DVec3,
}

impl Twist {
    #[inline]
    pub fn dot(&self, other: &Self) -> f64 {
        self.turn.dot(other.turn) + self.shift.dot(other.shift)
    }
}

/// The cost of a twist: `turn·(turns turn) + 2 turn·(mixed shift) + shift·(shifts shift)`.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    turns: DMat3,
    mixed: DMat3,
    shifts: DMat3,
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
            turns: (DMat3::from_diagonal(DVec3::splat(trace)) - spread) * weight,
            mixed: DMat3::from_cols_array(&[0.0, sum.z, -sum.y, -sum.z, 0.0, sum.x, sum.y, -sum.x, 0.0]),
            shifts: DMat3::from_diagonal(DVec3::splat(4.0 * weight)),
        }
    }

    /// Adds the cost of a child whose origin lies `arm` from this node's.
    #[inline]
    pub fn add_child(&mut self, child: &Self, arm: DVec3) {
        let mixed = child.mixed + crossed(arm, &child.shifts);
        self.turns +=
            child.turns + crossed(arm, &child.mixed.transpose()) + crossed(arm, &mixed.transpose()).transpose();
        self.mixed += mixed;
        self.shifts += child.shifts;
    }

    /// The slope of the cost along a channel that turns about `axis`, and its curvature.
    #[inline]
    pub fn along_turn(&self, axis: DVec3) -> (Twist, f64) {
        let slope = Twist { turn: self.turns * axis, shift: self.mixed.transpose_mul_vec3(axis) };
        (slope, slope.turn.dot(axis))
    }

    /// The same for a channel that shifts along `axis`.
    #[inline]
    pub fn along_shift(&self, axis: DVec3) -> (Twist, f64) {
        let slope = Twist { turn: self.mixed * axis, shift: self.shifts * axis };
        (slope, slope.shift.dot(axis))
    }

    /// Takes out what a channel can make up for. It gives the gain: the channel should move by `-gain·error`.
    #[inline]
    pub fn eliminate(&mut self, slope: &Twist, curvature: f64) -> Twist {
        let inverse = 1.0 / curvature;
        let gain = Twist { turn: slope.turn * inverse, shift: slope.shift * inverse };
        self.turns -= outer(slope.turn, gain.turn);
        self.mixed -= outer(slope.turn, gain.shift);
        self.shifts -= outer(slope.shift, gain.shift);
        gain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(cost: &Cost, twist: Twist) -> f64 {
        twist.turn.dot(cost.turns * twist.turn + 2.0 * (cost.mixed * twist.shift))
            + twist.shift.dot(cost.shifts * twist.shift)
    }

    #[test]
    fn the_cost_is_the_sum_of_squared_point_errors_and_the_gain_minimises_it() {
        let tips = DMat3::from_cols(DVec3::new(0.1, 0.2, 0.0), DVec3::new(-0.3, 0.1, 0.2), DVec3::new(0.0, 0.1, 0.4));
        let (arm, axis) = (DVec3::new(0.5, -0.2, 0.3), DVec3::new(0.6, 0.0, 0.8));
        let twist = Twist { turn: DVec3::new(0.3, -0.1, 0.2), shift: DVec3::new(0.1, 0.4, -0.2) };
        let mut cost = Cost::of_points(&tips, 0.0);
        cost.add_child(&Cost::of_points(&tips, 2.0), arm);
        let points = [DVec3::ZERO, tips.x_axis, tips.y_axis, tips.z_axis];
        let sum: f64 =
            points.iter().map(|&tip| 2.0 * (twist.shift + twist.turn.cross(arm + tip)).length_squared()).sum();
        assert!((value(&cost, twist) - sum).abs() < 1e-12);

        let (before, (slope, curvature)) = (cost, cost.along_turn(axis));
        let gain = cost.eliminate(&slope, curvature);
        let answered = |by: f64| value(&before, Twist { turn: twist.turn + axis * by, ..twist });
        let best = -gain.dot(&twist);
        assert!((value(&cost, twist) - answered(best)).abs() < 1e-12);
        assert!(answered(best) < answered(best + 0.01).min(answered(best - 0.01)));
    }
}
