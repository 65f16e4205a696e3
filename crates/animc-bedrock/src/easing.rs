//! The easings of GeckoLib and AzureLib. An easing is written on the later key of the segment that it shapes.
//!
//! They have the names of Penner's easings, but Expo, Back, Elastic and Bounce are curves of GeckoLib's own.

use std::f64::consts::{FRAC_PI_2, PI};

/// How far the default Back overshoots.
const OVERSHOOT: f64 = 1.70158;
/// More steps than this are a ramp to any eye, and each costs a key.
const MAX_STEPS: f64 = 1000.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Easing {
    #[default]
    Linear,
    /// A staircase of this many equal steps, which starts at 0 and reaches 1 at the key.
    Step(u32),
    In(Shape),
    Out(Shape),
    InOut(Shape),
}

/// The curve of an easing in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Sine,
    Power(u8),
    Expo,
    Circ,
    Back { overshoot: f64 },
    Elastic { swings: f64 },
    Bounce { rebound: f64 },
}

impl Easing {
    /// The easing that `easing` names, in any case, with the first of `easingArgs`. `None` for an unknown name.
    ///
    /// Without an argument `step` has two steps, as in the mod. Blockbench's plugin then shows five.
    pub fn named(name: &str, argument: Option<f64>) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let argument = argument.filter(|argument| argument.is_finite());
        match name.as_str() {
            "linear" | "none" => return Some(Self::Linear),
            "step" => return Some(Self::Step(argument.unwrap_or(2.0).clamp(2.0, MAX_STEPS) as u32)),
            _ => {}
        }
        if let Some(shape) = name.strip_prefix("easeinout") {
            Shape::named(shape, argument).map(Self::InOut)
        } else if let Some(shape) = name.strip_prefix("easein") {
            Shape::named(shape, argument).map(Self::In)
        } else {
            Shape::named(name.strip_prefix("easeout")?, argument).map(Self::Out)
        }
    }

    /// The share of the way that is covered after the share `along` of the time, from 0 to 1.
    ///
    /// At 1 it gives the value that the segment arrives with: Step and Expo jump from there to the key.
    pub fn apply(self, along: f64) -> f64 {
        match self {
            Self::Linear => along,
            Self::Step(steps) => {
                let steps = f64::from(steps);
                (along * steps).floor().min(steps - 1.0) / steps
            }
            Self::In(shape) => shape.apply(along),
            Self::Out(shape) => 1.0 - shape.apply(1.0 - along),
            Self::InOut(shape) if along < 0.5 => shape.apply(2.0 * along) / 2.0,
            Self::InOut(shape) => 1.0 - shape.apply(2.0 - 2.0 * along) / 2.0,
        }
    }
}

impl Shape {
    fn named(name: &str, argument: Option<f64>) -> Option<Self> {
        Some(match name {
            "sine" => Self::Sine,
            "quad" => Self::Power(2),
            "cubic" => Self::Power(3),
            "quart" => Self::Power(4),
            "quint" => Self::Power(5),
            "expo" => Self::Expo,
            "circ" => Self::Circ,
            "back" => Self::Back { overshoot: OVERSHOOT * argument.unwrap_or(1.0) },
            "elastic" => Self::Elastic { swings: argument.unwrap_or(1.0) },
            "bounce" => Self::Bounce { rebound: argument.unwrap_or(0.5) },
            _ => return None,
        })
    }

    fn apply(self, t: f64) -> f64 {
        match self {
            Self::Sine => 1.0 - libm::cos(t * FRAC_PI_2),
            Self::Power(power) => libm::pow(t, power.into()),
            Self::Expo => libm::exp2(10.0 * (t - 1.0)),
            Self::Circ => 1.0 - (1.0 - t * t).max(0.0).sqrt(),
            Self::Back { overshoot } => t * t * (t + overshoot * (t - 1.0)),
            Self::Elastic { swings } => 1.0 - libm::pow(libm::cos(t * FRAC_PI_2), 3.0) * libm::cos(t * swings * PI),
            Self::Bounce { rebound } => {
                // The lowest of four parabolas. Each is given by its middle and half its width, in elevenths.
                let (mut lowest, mut depth) = (f64::INFINITY, 1.0);
                for (middle, half_width) in [(0.0, 4.0), (6.0, 2.0), (9.0, 1.0), (10.5, 0.5)] {
                    let across = (11.0 * t - middle) / half_width;
                    lowest = lowest.min(1.0 - depth * (1.0 - across * across));
                    depth *= rebound;
                }
                lowest
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_mods() {
        for (name, argument, along, expected) in [
            ("linear", None, 0.3, 0.3),
            ("easeInQuad", None, 0.5, 0.25),
            ("EASEOUTCUBIC", None, 0.5, 0.875),
            ("easeInOutQuart", None, 0.75, 0.96875),
            ("easeInSine", None, 2.0 / 3.0, 0.5),
            ("easeInExpo", None, 0.0, 1.0 / 1024.0),
            ("easeInCirc", None, 0.6, 0.2),
            ("easeInBack", Some(2.0), 0.5, 0.125 - 0.425395),
            ("easeInElastic", Some(3.0), 2.0 / 3.0, 0.875),
            ("easeInBounce", None, 6.0 / 11.0, 0.5),
            ("easeInBounce", Some(0.2), 9.0 / 11.0, 0.96),
            ("step", Some(4.0), 0.6, 0.5),
            ("step", None, 1.0, 0.5),
        ] {
            let value = Easing::named(name, argument).unwrap().apply(along);
            assert!((value - expected).abs() < 1e-9, "{name} gives {value}");
        }
        assert_eq!(Easing::named("easeInWobble", None), None);
    }
}
