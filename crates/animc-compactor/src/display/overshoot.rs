//! Off-curve keys, as further vertices for the search.
//!
//! A chord between exact keys errs only to the inside of a bend. Keys that lie outside it, by as much as the tolerance
//! allows, let the chord err to both sides, and so be longer.

use animc_display::Fields;
use glam::{DQuat, DVec3};

use super::motion::{DisplayMotion, Sample};

/// A small change of the four fields: the rotations as rotation vectors.
#[derive(Clone, Copy)]
struct Offset([DVec3; 4]);

impl Offset {
    fn between(from: &Fields, to: &Fields) -> Self {
        let rotation_vector = |from: DQuat, to: DQuat| {
            let rotation_vector = to * from.conjugate();
            rotation_vector.xyz() * 2.0_f64.copysign(rotation_vector.w)
        };
        Self([
            to.translation - from.translation,
            rotation_vector(from.left, to.left),
            to.scale - from.scale,
            rotation_vector(from.right, to.right),
        ])
    }

    fn added_to(self, fields: &Fields, amount: f64) -> Fields {
        let [translation, left, scale, right] = self.0.map(|vector| vector * amount);
        let rotated = |by: DVec3, rotation: DQuat| (DQuat::from_vec4((by / 2.0).extend(1.0)) * rotation).normalize();
        Fields {
            translation: fields.translation + translation,
            left: rotated(left, fields.left),
            scale: fields.scale + scale,
            right: rotated(right, fields.right),
        }
    }
}

/// Poses that are off by `share` of the error allowed at one sample: outside the bend before it, the bend after it,
/// and both. Poses that begin or end a hold stay exact.
pub(super) fn overshoots(motion: &DisplayMotion, samples: &[Sample], index: usize, share: f64) -> Vec<Fields> {
    let sample = &samples[index];
    let is_held =
        |other: Option<usize>| other.and_then(|at| samples.get(at)).is_none_or(|other| other.fields == sample.fields);
    if is_held(index.checked_sub(1)) || is_held(Some(index + 1)) {
        return Vec::new();
    }
    let error = |offset: Offset, amount: f64| {
        motion.shape.error(&sample.wanted, &offset.added_to(&sample.fields, amount).to_affine())
    };
    let scaled = |offset: Offset| {
        // The error is nearly in proportion to the amount.
        let amount = (0..2).fold(1.0, |amount, _| amount * share * sample.limit / error(offset, amount));
        Offset(offset.0.map(|vector| vector * amount))
    };
    let [before, after] = [-1, 1].map(|way| bend(motion, samples, index, way).map(scaled));
    let both = before.zip(after).map(|(a, b)| scaled(Offset(std::array::from_fn(|field| a.0[field] + b.0[field]))));
    let poses = [both, before, after]
        .into_iter()
        .flatten()
        .map(|offset| offset.added_to(&sample.fields, 1.0).rounded(motion.decimals));
    poses.filter(|fields| motion.fits(sample, &fields.to_affine())).collect()
}

/// The miss of the shortest chord from one sample, in one direction, that misses the path.
fn bend(motion: &DisplayMotion, samples: &[Sample], index: usize, way: isize) -> Option<Offset> {
    let chords = [2, 3, 4, 6, 9, 14, 22, 34].into_iter().map_while(|span: isize| {
        let end = samples.get(index.checked_add_signed(way * span)?)?;
        let misses = (1..span).filter_map(|step| {
            let passed = &samples[index.checked_add_signed(way * step)?];
            let chord = samples[index].fields.blend(&end.fields, step as f64 / span as f64);
            Some((motion.shape.error(&passed.wanted, &chord.to_affine()), chord, passed))
        });
        misses.max_by(|a, b| a.0.total_cmp(&b.0))
    });
    let (_, chord, passed) = chords.into_iter().find(|(miss, _, passed)| *miss > passed.limit)?;
    Some(Offset::between(&chord, &passed.fields))
}
