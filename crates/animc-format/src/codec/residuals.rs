//! Codes residuals under contexts chosen by how large they are expected to be.
//!
//! Sizes are logarithms in 256ths of an octave, made from the integers alone. So no decoder's floating point can put
//! it out of step with the stream.

use animc_core::Result;

use super::contexts::{BUCKET_WIDTH, Contexts, RESIDUALS};
use super::range::Coder;
use super::{Group, Track, schedule};

const MAX_LENGTH: u32 = 48;
/// The size expected of a residual with none before it.
pub(crate) const FIRST_GUESS: i32 = 1024;
/// The first buckets for a track's first frame, and for the two visits after it, which have no history to go by.
const FIRST_BUCKETS: usize = 28;
const EARLY_BUCKETS: usize = 36;

/// `256 * log2(2 * |residual| + 1)`, linear within each octave.
#[inline]
fn size_of(residual: i64) -> i32 {
    let odd = residual.unsigned_abs() * 2 + 1;
    let octave = odd.ilog2();
    (octave * 256 + ((odd << 8 >> octave) as u32 & 255)) as i32
}

/// The bit length is coded outwards from the expected one; then come the lower bits and the sign.
#[inline(always)]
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
    let moving = |track: &Track| track.channels.iter().filter(|channel| channel.moves).count();
    let closed: Vec<bool> =
        group.tracks.iter().flat_map(|track| std::iter::repeat_n(track.closed, moving(track))).collect();
    let width = closed.len();
    // A row for each visit, in their order.
    let mut sizes = vec![0_i16; width];
    let mut visit_of = vec![0; group.refines.len()];
    // Two running means of each channel's sizes.
    let mut means = vec![(0, 0); width];

    for (visit_index, visit) in schedule(group.refines.len()).iter().enumerate().skip(1) {
        coder.check()?;
        if C::READS {
            group.residuals.resize(visit_index * width, 0);
        }
        visit_of[visit.frame] = visit_index;
        sizes.resize((visit_index + 1) * width, 0);
        let (earlier, row) = sizes.split_at_mut(visit_index * width);
        let residuals = &mut group.residuals[(visit_index - 1) * width..][..width];

        if visit_index < 3 {
            let mut recent = FIRST_GUESS;
            for channel in (0..width).filter(|&channel| visit_index == 2 || !closed[channel]) {
                residuals[channel] = code_unforeseen(coder, EARLY_BUCKETS, &mut recent, residuals[channel]);
                let size = size_of(residuals[channel]);
                (row[channel], means[channel]) = (size as i16, (size, size));
            }
            continue;
        }

        // The end frames say little about the motion between them, so the first split stands in for them.
        let [outer, left, right, _] = visit.neighbours.map(|frame| visit_of[frame].max(2));
        let [parent, outer] = [left.max(right), outer].map(|visit_index| &earlier[visit_index * width..][..width]);
        let slow_shift = (visit_index / 4 + 2).ilog2().min(4);
        // By how much the channels so far, and the last few, have been larger than their own past suggested.
        let (mut frame_surprise, mut near_surprise) = (0, 0);
        for (channel, (quick, slow)) in means.iter_mut().enumerate() {
            let past = (3 * i32::from(parent[channel]) + 2 * i32::from(outer[channel]) + 5 * *quick + 4 * *slow) >> 4;
            // A channel that has been silent neither follows the others nor says much about them.
            let liveliness = (past * 3 / 4 + 40).min(256);
            let expected = (past + (((5 * frame_surprise + 2 * near_surprise) * liveliness) >> 11)).max(0);
            residuals[channel] = code_residual(coder, bucket_of(expected), expected, residuals[channel]);

            let size = size_of(residuals[channel]);
            row[channel] = size as i16;
            frame_surprise += (size - past - ((frame_surprise * liveliness) >> 8)) >> if channel < 8 { 3 } else { 4 };
            near_surprise += (size - past - near_surprise) >> 1;
            *quick += (size - *quick) >> 2;
            *slow += (size - *slow) >> slow_shift;
        }
    }
    coder.check()
}
