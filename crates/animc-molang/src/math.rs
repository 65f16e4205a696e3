//! The `math` functions, in 32 bits. Angles are in degrees.

use std::fmt;

use crate::easing::{self, Curve};
use crate::{MAX_LOOP, Memory};

/// One of the `math` functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Function(usize);

#[derive(Clone, Copy)]
enum Body {
    Constant(f32),
    One(fn(f32) -> f32),
    Two(fn(f32, f32) -> f32),
    Three(fn(f32, f32, f32) -> f32),
    Ease(fn(Curve, f32) -> f32, Curve),
    /// Takes a low end, a high end and a random fraction.
    Random(fn(f32, f32, f32) -> f32),
    /// The sum of some random numbers.
    Dice(fn(f32, f32, f32) -> f32),
}

use Body::*;

static FUNCTIONS: [(&str, Body); 61] = [
    ("abs", One(f32::abs)),
    ("acos", One(|x| libm::acos(x.into()).to_degrees() as f32)),
    ("asin", One(|x| libm::asin(x.into()).to_degrees() as f32)),
    ("atan", One(|x| libm::atan(x.into()).to_degrees() as f32)),
    ("atan2", Two(|y, x| libm::atan2(y.into(), x.into()).to_degrees() as f32)),
    ("ceil", One(f32::ceil)),
    ("clamp", Three(|x, low, high| if x > high { high } else { x.max(low) })),
    ("copy_sign", Two(f32::copysign)),
    ("cos", One(|degrees| sine(f64::from(degrees % 360.0) + 90.0))),
    ("die_roll", Dice(lerp)),
    ("die_roll_integer", Dice(pick_integer)),
    ("exp", One(libm::expf)),
    ("floor", One(f32::floor)),
    ("hermite_blend", One(|t| 3.0 * t * t - 2.0 * t * t * t)),
    ("inverse_lerp", Three(|from, to, x| divide(x - from, to - from))),
    ("lerp", Three(lerp)),
    ("lerprotate", Three(|from, to, t| from + min_angle(to - from) * t)),
    ("ln", One(libm::logf)),
    ("max", Two(f32::max)),
    ("min", Two(f32::min)),
    ("min_angle", One(min_angle)),
    ("mod", Two(|x, divisor| if divisor == 0.0 { 0.0 } else { x % divisor })),
    ("pi", Constant(std::f32::consts::PI)),
    ("pow", Two(libm::powf)),
    ("random", Random(lerp)),
    ("random_integer", Random(pick_integer)),
    ("round", One(f32::round)),
    ("sign", One(|x| if x > 0.0 { 1.0 } else { -1.0 })),
    ("sin", One(|degrees| sine(degrees.into()))),
    ("sqrt", One(f32::sqrt)),
    ("trunc", One(f32::trunc)),
    ("ease_in_back", Ease(Curve::ease_in, easing::BACK)),
    ("ease_in_bounce", Ease(Curve::ease_in, easing::BOUNCE)),
    ("ease_in_circ", Ease(Curve::ease_in, easing::CIRC)),
    ("ease_in_cubic", Ease(Curve::ease_in, easing::CUBIC)),
    ("ease_in_elastic", Ease(Curve::ease_in, easing::ELASTIC)),
    ("ease_in_expo", Ease(Curve::ease_in, easing::EXPO)),
    ("ease_in_quad", Ease(Curve::ease_in, easing::QUAD)),
    ("ease_in_quart", Ease(Curve::ease_in, easing::QUART)),
    ("ease_in_quint", Ease(Curve::ease_in, easing::QUINT)),
    ("ease_in_sine", Ease(Curve::ease_in, easing::SINE)),
    ("ease_out_back", Ease(Curve::ease_out, easing::BACK)),
    ("ease_out_bounce", Ease(Curve::ease_out, easing::BOUNCE)),
    ("ease_out_circ", Ease(Curve::ease_out, easing::CIRC)),
    ("ease_out_cubic", Ease(Curve::ease_out, easing::CUBIC)),
    ("ease_out_elastic", Ease(Curve::ease_out, easing::ELASTIC)),
    ("ease_out_expo", Ease(Curve::ease_out, easing::EXPO)),
    ("ease_out_quad", Ease(Curve::ease_out, easing::QUAD)),
    ("ease_out_quart", Ease(Curve::ease_out, easing::QUART)),
    ("ease_out_quint", Ease(Curve::ease_out, easing::QUINT)),
    ("ease_out_sine", Ease(Curve::ease_out, easing::SINE)),
    ("ease_in_out_back", Ease(Curve::ease_in_out, easing::BACK)),
    ("ease_in_out_bounce", Ease(Curve::ease_in_out, easing::BOUNCE)),
    ("ease_in_out_circ", Ease(Curve::ease_in_out, easing::CIRC)),
    ("ease_in_out_cubic", Ease(Curve::ease_in_out, easing::CUBIC)),
    ("ease_in_out_elastic", Ease(Curve::ease_in_out, easing::ELASTIC)),
    ("ease_in_out_expo", Ease(Curve::ease_in_out, easing::EXPO)),
    ("ease_in_out_quad", Ease(Curve::ease_in_out, easing::QUAD)),
    ("ease_in_out_quart", Ease(Curve::ease_in_out, easing::QUART)),
    ("ease_in_out_quint", Ease(Curve::ease_in_out, easing::QUINT)),
    ("ease_in_out_sine", Ease(Curve::ease_in_out, easing::SINE)),
];

impl Function {
    /// Every function.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FUNCTIONS.len()).map(Self)
    }

    /// The function of this name, given in lower case and without `math.`.
    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|function| function.name() == name)
    }

    /// Its name, without `math.`.
    pub fn name(self) -> &'static str {
        FUNCTIONS[self.0].0
    }

    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        match FUNCTIONS[self.0].1 {
            Constant(_) => 0,
            One(_) => 1,
            Two(_) | Random(_) => 2,
            Three(_) | Ease(..) | Dice(_) => 3,
        }
    }

    /// Whether it gives another number each time.
    pub fn is_random(self) -> bool {
        matches!(FUNCTIONS[self.0].1, Random(_) | Dice(_))
    }

    /// Its value. Dice add their rolls to `steps`.
    pub(crate) fn apply(self, [a, b, c]: [f32; 3], memory: &mut Memory, steps: &mut u64) -> f32 {
        match FUNCTIONS[self.0].1 {
            Constant(value) => value,
            One(function) => function(a),
            Two(function) => function(a, b),
            Three(function) => function(a, b, c),
            Ease(direction, curve) => lerp(a, b, direction(curve, c)),
            Random(pick) => pick(a, b, memory.random()),
            Dice(pick) => {
                let rolls = (a as usize).min(MAX_LOOP);
                *steps += rolls as u64;
                (0..rolls).map(|_| pick(b, c, memory.random())).sum()
            }
        }
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "math.{}", self.name())
    }
}

/// Dividing by zero, or by next to nothing, gives 0.
pub(crate) fn divide(dividend: f32, divisor: f32) -> f32 {
    if divisor.abs() < f32::EPSILON { 0.0 } else { dividend / divisor }
}

/// Correctly rounded, and exactly 0 at each half turn.
fn sine(degrees: f64) -> f32 {
    if degrees % 180.0 == 0.0 { 0.0 } else { libm::sin((degrees % 360.0).to_radians()) as f32 }
}

fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

fn min_angle(degrees: f32) -> f32 {
    match degrees % 360.0 {
        angle @ 180.0.. => angle - 360.0,
        angle @ ..-180.0 => angle + 360.0,
        angle => angle,
    }
}

fn pick_integer(low: f32, high: f32, fraction: f32) -> f32 {
    let (low, high) = (low.min(high).round(), low.max(high).round());
    lerp(low, high + 1.0, fraction).floor().min(high)
}
