//! A tighter remainder for the quintic, from ten more instants.
//!
//! The bounds on derivatives add up the speeds of all bones in a chain, as if they all turned one way, so on a chain of
//! hundreds they ask for many halvings. Raising the degree is cheaper. The quintic's six fractions are every third of
//! the sixteen Chebyshev-Lobatto points, and the polynomial of degree 15 through those has a far smaller remainder. It
//! differs from the quintic by at most Lebesgue's constant times the quintic's largest miss at the other ten.

use glam::Vec4;

use super::bernstein::Wide;
use super::lanes::Lanes;
use super::playback::{Posed, Poser};

/// The other ten points, in pairs.
pub const FRACTIONS: [[Lanes; 3]; 2] = [
    [mirrored(0.010_926_199_633_1), mirrored(0.043_227_271_178_7), mirrored(0.165_434_696_820_6)],
    [mirrored(0.25), mirrored(0.447_735_768_366_2), Lanes([0.0; 2])],
];
/// Rounded up, for sixteen points.
pub const LEBESGUE: f64 = 2.7;
/// By Markov's inequality, a polynomial of degree 15 leaves each end at no more than 450 times its largest value.
pub const TAPER: f32 = 100.0;

const fn mirrored(fraction: f64) -> Lanes {
    Lanes([fraction, 1.0 - fraction])
}

/// For each of `slots`, Lagrange's remainder at degree 15: that of its origin, and what each metre from there adds.
pub fn remainders(poser: &Poser<'_>, slots: &[usize], posed: &[Posed], out: &mut Vec<[f64; 2]>) {
    /// The largest product of distances from the sixteen points, over 16!.
    const FACTOR: f64 = 1.0 / (1_u64 << 30) as f64 / 20_922_789_888_000.0;
    // The 15th and the 16th derivative of a node's axes.
    let derivatives = |posed: &Posed| {
        let [size, speed] = [posed.axes_bound.0[0], posed.axes_bound.0[1]];
        let rate = if speed > 0.0 { speed / size } else { 0.0 };
        let fifth = rate * rate * rate * rate * rate;
        let fifteenth = size * fifth * fifth * fifth;
        [fifteenth, fifteenth * rate]
    };
    out.resize(posed.len(), [0.0; 2]);
    for &slot in slots {
        let origin = poser.nodes[slot].parent.map_or(0.0, |parent| {
            let [fifteenth, sixteenth] = derivatives(&posed[parent]);
            let [distance, speed] = posed[slot].translation_bound;
            out[parent][0] + (sixteenth * distance + 16.0 * fifteenth * speed) * FACTOR
        });
        let is_known = posed[slot].is_linear;
        out[slot] = if is_known { [origin, derivatives(&posed[slot])[1] * FACTOR] } else { [f64::INFINITY; 2] };
    }
}

/// A bound on how far the quintic with these `controls` is from `value` at a fraction, for points within `radius`.
#[inline(always)]
pub fn miss(controls: &[Wide; 6], fraction: f64, value: &Wide, radius: f64) -> f64 {
    let [u, v] = [fraction as f32, (1.0 - fraction) as f32];
    let [uu, vv] = [u * u, v * v];
    let weights =
        [vv * vv * v, 5.0 * vv * vv * u, 10.0 * vv * v * uu, 10.0 * vv * uu * u, 5.0 * v * uu * uu, uu * uu * u];
    let mut squares = Vec4::ZERO;
    for row in 0..3 {
        let mut apart = value[row];
        for (control, weight) in controls.iter().zip(weights) {
            apart -= control[row] * weight;
        }
        squares += apart * apart;
    }
    f64::from(squares.w.sqrt()) + f64::from((squares.x + squares.y + squares.z).sqrt()) * radius
}
