//! Codes residuals under contexts chosen by how large they are expected to be.
//!
//! Sizes are logarithms in 256ths of an octave, made from the integers alone. So no decoder's floating point can put
//! it out of step with the stream.

use animc_core::Result;

use super::Group;
use super::contexts::{BUCKET_WIDTH, Contexts, RESIDUALS};
use super::range::Coder;

const MAX_LENGTH: u32 = 48;
/// The first buckets for a track's first frame, and for the two visits after it, which have no history to go by.
const FIRST_BUCKETS: usize = 28;
const EARLY_BUCKETS: usize = 36;

pub static TUNE: [std::sync::atomic::AtomicI32; 16] = {
    use std::sync::atomic::AtomicI32 as A;
    [
        A::new(12),
        A::new(4),
        A::new(14),
        A::new(16),
        A::new(14),
        A::new(40),
        A::new(16),
        A::new(4),
        A::new(64),
        A::new(384),
        A::new(4),
        A::new(1),
        A::new(2),
        A::new(4),
        A::new(0),
        A::new(0),
    ]
};

/// `256 * log2(2 * |residual| + 1)`, linear within each octave.
#[inline]
fn size_of(residual: i64) -> i32 {
    let odd = residual.unsigned_abs() * 2 + 1;
    let octave = odd.ilog2();
    (octave * 256 + ((odd << 8 >> octave) as u32 & 255)) as i32
}

/// The bit length is coded outwards from the expected one; then come the lower bits and the sign.
#[inline]
fn code_residual(coder: &mut impl Coder, bucket: usize, expected: i32, residual: i64) -> i64 {
    let first = RESIDUALS + bucket * BUCKET_WIDTH;
    let pivot = ((expected >> 8) - 1).clamp(0, 40) as u32;
    let size = residual.unsigned_abs();
    let length = u64::BITS - size.leading_zeros();
    let length = if coder.bit(first, length > pivot) {
        pivot + 1 + coder.unary(Contexts::new(first + 1, 5), length.saturating_sub(pivot + 1), MAX_LENGTH - pivot - 1)
    } else {
        pivot - coder.unary(Contexts::new(first + 6, 4), pivot.saturating_sub(length), pivot)
    };
    let size = match length {
        0 => return 0,
        1 => 1,
        _ => {
            let second = coder.bit(first + 10 + usize::from(length > pivot + 1), size >> (length - 2) & 1 == 1);
            (2 + u64::from(second)) << (length - 2) | coder.even_bits(length - 2, size)
        }
    } as i64;
    if coder.even_bit(residual < 0) { -size } else { size }
}

/// A residual with only the sizes just before it to go by; `recent` is their running mean.
fn code_unforeseen(coder: &mut impl Coder, buckets: usize, recent: &mut i32, residual: i64) -> i64 {
    let residual = code_residual(coder, buckets + (*recent >> 8).min(7) as usize, *recent, residual);
    *recent = (*recent + size_of(residual)) >> 1;
    residual
}

pub(crate) fn code_first(coder: &mut impl Coder, recent: &mut i32, residual: i64) -> i64 {
    code_unforeseen(coder, FIRST_BUCKETS, recent, residual)
}

#[inline]
fn bucket_of(expected: i32) -> usize {
    (match expected {
        ..256 => expected >> 5,
        256..1280 => 4 + (expected >> 6),
        _ => 24 + (expected >> 6 & 3),
    }) as usize
}

/// The residuals of every visit but the first.
pub(crate) fn code_rows<C: Coder>(coder: &mut C, group: &mut Group) -> Result<()> {
    let t: [i32; 16] = std::array::from_fn(|i| TUNE[i].load(std::sync::atomic::Ordering::Relaxed));
    let moving = |track: &super::Track| track.channels.iter().filter(|channel| channel.moves).count();
    let closed: Vec<bool> =
        group.tracks.iter().flat_map(|track| std::iter::repeat_n(track.closed, moving(track))).collect();
    let width = closed.len();
    // A row for each visit, in their order.
    let mut sizes = vec![0_i16; width];
    let mut turn_of = vec![0; group.visits.len()];
    let (mut quick, mut slow) = (vec![0; width], vec![0; width]);

    for (turn, visit) in group.visits.iter().enumerate().skip(1) {
        coder.check()?;
        if C::READS {
            group.residuals.resize(turn * width, 0);
        }
        turn_of[visit.frame] = turn;
        sizes.resize((turn + 1) * width, 0);
        let (earlier, row) = sizes.split_at_mut(turn * width);
        let residuals = &mut group.residuals[(turn - 1) * width..][..width];

        if turn < 3 {
            let mut recent = 1024;
            for channel in (0..width).filter(|&channel| turn == 2 || !closed[channel]) {
                residuals[channel] = code_unforeseen(coder, EARLY_BUCKETS, &mut recent, residuals[channel]);
                let size = size_of(residuals[channel]);
                (row[channel], quick[channel], slow[channel]) = (size as i16, size, size);
            }
            continue;
        }

        // The end frames say little about the motion between them, so the first split stands in for them.
        let [outer, left, right, _] = visit.neighbours.map(|frame| turn_of[frame].max(2));
        let sizes_at = |turn: usize| &earlier[turn * width..][..width];
        let (newer, older, outer) = (sizes_at(left.max(right)), sizes_at(left.min(right)), sizes_at(outer));
        let (mut frame_miss, mut track_miss, mut seen) = (-t[14] * 16, 0, t[13]);
        for channel in 0..width {
            let history = (t[0] * i32::from(newer[channel])
                + t[1] * i32::from(older[channel])
                + t[2] * i32::from(outer[channel])
                + t[3] * quick[channel]
                + t[4] * slow[channel])
                >> 6;
            // A channel that has been silent neither follows the others nor says much about them.
            let liveliness = (history + t[8]).min(t[9]) * 256 / t[9];
            let expected = (history + (((t[5] * frame_miss + t[6] * track_miss) * liveliness) >> 14)).max(0);
            let residual = code_residual(coder, bucket_of(expected), expected, residuals[channel]);
            residuals[channel] = residual;

            let size = size_of(residual);
            row[channel] = size as i16;
            seen = (seen + 1).min(t[7] * 8);
            frame_miss += (size - history - ((frame_miss * liveliness) >> 8)) / seen;
            track_miss += (size - history - track_miss) >> t[11];
            quick[channel] += (size - quick[channel]) >> t[12];
            slow[channel] += (size - slow[channel]) / (turn as i32 / t[10] + 2).min(16 + t[15] * 4);
        }
    }
    coder.check()
}
