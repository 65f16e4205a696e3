//! Robert Penner's easing curves. Each is given as its "in" form, from which the other two follow.

use std::f32::consts::{FRAC_PI_2, TAU};

use libm::{cosf, exp2f, sinf};

/// A curve from (0, 0) to (1, 1), and its shape for each half of an in-out ease.
#[derive(Clone, Copy)]
pub(crate) struct Curve {
    whole: fn(f32) -> f32,
    half: fn(f32) -> f32,
}

const fn plain(curve: fn(f32) -> f32) -> Curve {
    Curve { whole: curve, half: curve }
}

const OVERSHOOT: f32 = 1.70158;

pub(crate) const BACK: Curve = Curve { whole: |t| back(t, OVERSHOOT), half: |t| back(t, OVERSHOOT * 1.525) };
pub(crate) const BOUNCE: Curve = plain(|t| 1.0 - bounce_out(1.0 - t));
pub(crate) const CIRC: Curve = plain(|t| 1.0 - (1.0 - t * t).sqrt());
pub(crate) const CUBIC: Curve = plain(|t| t * t * t);
pub(crate) const ELASTIC: Curve = Curve { whole: |t| elastic(t, 0.3), half: |t| elastic(t, 0.45) };
/// The game is reported not to pin this one to 0 at the start.
pub(crate) const EXPO: Curve = plain(|t| exp2f(10.0 * (t - 1.0)));
pub(crate) const QUAD: Curve = plain(|t| t * t);
pub(crate) const QUART: Curve = plain(|t| t * t * t * t);
pub(crate) const QUINT: Curve = plain(|t| t * t * t * t * t);
pub(crate) const SINE: Curve = plain(|t| 1.0 - cosf(t * FRAC_PI_2));

impl Curve {
    pub(crate) fn ease_in(self, t: f32) -> f32 {
        (self.whole)(t)
    }

    pub(crate) fn ease_out(self, t: f32) -> f32 {
        1.0 - (self.whole)(1.0 - t)
    }

    pub(crate) fn ease_in_out(self, t: f32) -> f32 {
        if t < 0.5 { (self.half)(2.0 * t) / 2.0 } else { 1.0 - (self.half)(2.0 - 2.0 * t) / 2.0 }
    }
}

fn back(t: f32, overshoot: f32) -> f32 {
    t * t * ((overshoot + 1.0) * t - overshoot)
}

fn elastic(t: f32, period: f32) -> f32 {
    if t == 0.0 || t == 1.0 { t } else { -exp2f(10.0 * (t - 1.0)) * sinf((t - 1.0 - period / 4.0) * TAU / period) }
}

fn bounce_out(t: f32) -> f32 {
    let (centre, floor) = match t * 2.75 {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984375),
    };
    let offset = t * 2.75 - centre;
    offset * offset + floor
}
