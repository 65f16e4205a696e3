//! What tracks drive, and the arithmetic of their values.

use animc_core::Rig;
use glam::{DQuat, DVec3, DVec4, Vec4Swizzles};

/// What a track drives. Its values are `DVec4`s with the unused parts 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    #[default]
    Translation,
    Rotation,
    Scale,
    Visibility,
    /// By its place in the file's scalar names.
    Scalar(usize),
}

impl Property {
    pub fn width(self) -> usize {
        if self < Self::Visibility { 3 } else { 1 }
    }

    /// The value `fraction` of the way along a straight segment.
    pub fn between(self, from: DVec4, to: DVec4, fraction: f64) -> DVec4 {
        match self {
            Self::Rotation => animc_core::slerp(DQuat::from_vec4(from), DQuat::from_vec4(to), fraction).into(),
            _ => from + (to - from) * fraction,
        }
    }

    /// The differences from each neighbour to the next, with quaternions brought to the side of the second.
    #[inline]
    fn differences(self, [a, b, c, d]: [DVec4; 4]) -> [DVec4; 3] {
        if self != Self::Rotation {
            return [b - a, c - b, d - c];
        }
        // Half turns are common, so the edge lies a little away from them.
        let beside = |this: DVec4, other: DVec4| if this.dot(other) < -1e-7 { -this } else { this };
        let c = beside(c, b);
        [b - beside(a, b), c - b, beside(d, c) - c]
    }

    /// The left neighbour plus shares of the differences, so that a value that holds stays exact.
    #[inline]
    pub fn predict(self, around: [DVec4; 4], weights: [f64; 3]) -> DVec4 {
        let [first, second, third] = self.differences(around);
        let sum = around[1] + first * weights[0] + second * weights[1] + third * weights[2];
        match (self, sum.length_squared()) {
            (Self::Rotation, square) if square > 1e-6 => sum * (1.0 / square.sqrt()),
            (Self::Rotation, _) => around[1],
            _ => sum,
        }
    }

    /// `value` moved by `offset`. A rotation turns about its own axes, by about `offset` radians while that is small.
    #[inline]
    pub fn apply(self, value: DVec4, offset: DVec3) -> DVec4 {
        if self != Self::Rotation {
            return value + offset.extend(0.0);
        }
        // Modified Rodrigues parameters reach every rotation with no trigonometry.
        let square = offset.length_squared() / 16.0;
        let step = (offset * 0.5).extend(1.0 - square) * (1.0 / (1.0 + square));
        (DQuat::from_vec4(value) * DQuat::from_vec4(step)).into()
    }

    /// The offset that [`Self::apply`] needs to get from one value to another.
    #[inline]
    pub fn offset(self, from: DVec4, to: DVec4) -> DVec3 {
        if self != Self::Rotation {
            return (to - from).xyz();
        }
        let step = DQuat::from_vec4(from).conjugate() * DQuat::from_vec4(to);
        step.xyz() * (4.0 / (step.w + 1.0_f64.copysign(step.w)))
    }
}

/// What slots refer to.
#[derive(Debug)]
pub struct RestPose {
    pub rig: Rig,
    pub scalar_names: Vec<String>,
}

impl RestPose {
    pub fn rest_value(&self, node: usize, property: Property) -> DVec4 {
        let node = &self.rig.nodes[node];
        match property {
            Property::Translation => node.rest.translation.extend(0.0),
            Property::Rotation => node.rest.rotation.into(),
            Property::Scale => node.rest.scale.extend(0.0),
            Property::Visibility => DVec4::X * f64::from(u8::from(node.visible)),
            Property::Scalar(name) => DVec4::X * node.scalars.get(&self.scalar_names[name]).copied().unwrap_or(0.0),
        }
    }
}
