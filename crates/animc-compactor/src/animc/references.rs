//! Inter-channel prediction: finds, for each channel, an earlier one that moves like it, such as a twin limb.
//!
//! Candidates are ranked by correlation, and a gain is fitted by iteratively reweighted least squares.

use animc_format::codec::{Group, Reference, ladder};

/// The variance that quantising a channel and its neighbours puts into its residual, in steps squared.
const NOISE: f32 = 0.15;
/// How many channels back the search looks.
const WINDOW: usize = 127;
/// How many visits assess a reference; the first half of them find the candidates.
pub(super) const VISITS: usize = 512;
/// How many of the likest channels are tried.
const SHORTLIST: usize = 3;
/// The bits that naming a reference costs.
const HEADER_BITS: f32 = 9.0;
/// The share of an estimated saving that is believed.
const TRUST: f32 = 0.8;

/// About the bits that a residual costs, from its square in steps.
#[inline]
pub(super) fn bits(square: f32) -> f32 {
    log2(1.0 + square * (1.0 / NOISE)) / 2.0
}

/// The bits of a float that is at least 1 are its logarithm, near enough, and the same on every platform.
#[inline]
pub(super) fn log2(value: f32) -> f32 {
    (value.to_bits() - 1.0_f32.to_bits()) as f32 / (1 << 23) as f32
}

struct Signal {
    step: f64,
    /// The residual at each visit, in steps.
    misses: Vec<f32>,
    /// The first of those with their sizes evened out, at unit length.
    shape: Vec<f32>,
}

/// `residuals` has, for each track, what its prediction leaves at each visit, in steps.
pub(super) fn choose(group: &mut Group, residuals: &[Vec<[f32; 3]>]) {
    let mut signals: Vec<Signal> = Vec::new();
    let mut likeness = Vec::new();
    for (track, rows) in group.tracks.iter_mut().zip(residuals) {
        for (axis, channel) in track.channels.iter_mut().enumerate().filter(|(_, channel)| channel.moves) {
            let signal = Signal::new(channel.step(), rows.iter().map(|row| row[axis]).collect());
            let plain: f32 = signal.misses.iter().map(|miss| bits(miss * miss)).sum();
            likeness.clear();
            if plain > HEADER_BITS {
                let earlier = signals.iter().rev().take(WINDOW);
                likeness.extend(earlier.map(|other| dot(&signal.shape, &other.shape).abs()).zip(1_usize..));
            }
            if likeness.len() > SHORTLIST {
                likeness.select_nth_unstable_by(SHORTLIST, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                likeness.truncate(SHORTLIST);
            }
            let mut best = plain;
            for &(_, back) in &likeness {
                let Some((reference, cost)) = follow(&signal, &signals[signals.len() - back], back) else { continue };
                let cost = plain - (plain - cost) * TRUST + HEADER_BITS + back.ilog2() as f32;
                if cost < best {
                    (best, channel.reference) = (cost, reference);
                }
            }
            signals.push(signal);
        }
    }
}

impl Signal {
    fn new(step: f64, misses: Vec<f32>) -> Self {
        let even = |miss: &f32| miss / (miss.abs() + 1.0).sqrt();
        let mut shape: Vec<f32> = misses.iter().take(VISITS / 2).map(even).collect();
        shape.resize(shape.len().next_multiple_of(8), 0.0);
        let length = dot(&shape, &shape).sqrt().max(1e-9);
        shape.iter_mut().for_each(|part| *part /= length);
        Self { step, misses, shape }
    }
}

/// Eight running sums, which the compiler keeps in vector registers.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|input| sums[input] += a[input] * b[input]);
    }
    sums.iter().sum()
}

/// The best gain with which `signal` can follow `leader`, and the bits that are then left.
fn follow(signal: &Signal, leader: &Signal, back: usize) -> Option<(Reference, f32)> {
    let pairs = || signal.misses.iter().zip(&leader.misses);
    let mut gain = 0.0;
    for _ in 0..3 {
        let (mut above, mut below) = (0.0, 1e-9);
        for (&own, &searched) in pairs().take(VISITS / 2) {
            let weight = 1.0 / ((own - gain * searched) * (own - gain * searched) + 0.5);
            above += weight * own * searched;
            below += weight * (searched * searched + NOISE.min(searched * searched));
        }
        gain = above / below;
    }
    let size = f64::from(gain.abs()) * signal.step / leader.step;
    if !(1e-4..1e4).contains(&size) {
        return None;
    }
    // Half a rung up, so that the rung below is the nearest.
    let above = size * (1.0 + ladder(-1 - Reference::GAIN_BITS as i32, 0) * 0.7);
    let rung = ((above.to_bits() as i64 - 1.0_f64.to_bits() as i64) >> (52 - Reference::GAIN_BITS)) as i32;
    let reference = Reference { back, rung, negated: gain < 0.0 };
    let gain = (reference.gain() * leader.step / signal.step) as f32;
    // The leader's own quantisation noise comes along with its motion.
    let left = |(&own, &searched): (&f32, &f32)| {
        bits((own - gain * searched).powi(2) + gain * gain * NOISE.min(searched * searched))
    };
    Some((reference, pairs().map(left).sum()))
}
