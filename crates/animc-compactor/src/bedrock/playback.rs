//! Plays keys as the game does, and compares them with the source.

use animc_core::measure::Worst;
use animc_core::{Clip, Rig};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::moments::Moment;
use super::wide::Cloud;
use super::{Armature, Keys, Pin};

/// The part of the tolerance that a playback may use. The rest is for judges whose times differ by a rounding.
pub const ACCEPTED: f64 = 0.998;

/// A box along the axes of glTF space, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

/// Around nothing.
impl Default for Bounds {
    fn default() -> Self {
        Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY }
    }
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::default(), |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    fn moved(self, matrix: &DAffine3) -> Self {
        let middle = matrix.transform_point3(self.min.midpoint(self.max));
        let half = matrix.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: middle - half, max: middle + half }
    }
}

/// `played` less `source`, as a map from a point to its error.
#[inline]
pub fn difference(played: &DAffine3, source: &DAffine3) -> DAffine3 {
    DAffine3 { matrix3: played.matrix3 - source.matrix3, translation: played.translation - source.translation }
}

/// The worst error at any pin, and the space that the pins take.
pub fn measure(armature: &Armature, rig: &Rig, clip: &Clip, moments: &[Moment], keys: &Keys) -> (Worst, Bounds) {
    let mut judged = vec![false; rig.nodes.len()];
    for pin in &armature.pins {
        for node in rig.lineage(pin.node) {
            if std::mem::replace(&mut judged[node], true) {
                break;
            }
        }
    }
    let local = |bone: usize, clock: f64| armature.played(bone, &keys.bones[bone].play(clock));
    let still: Vec<_> = (0..armature.len()).map(|bone| keys.bones[bone].is_still().then(|| local(bone, 0.0))).collect();
    let shape = |pin: &Pin| (Bounds::around(pin.points.iter().copied()), Cloud::new(&pin.points));
    let shapes: Vec<_> = armature.pins.iter().map(shape).collect();
    let start = (Worst { time: clip.start, ..Worst::default() }, Bounds::default());

    let measure_some = |moments: &[Moment]| {
        let (mut worst, mut bounds) = start;
        let (mut nodes, mut bones) = (vec![DAffine3::IDENTITY; judged.len()], vec![DAffine3::IDENTITY; still.len()]);
        for moment in moments {
            for node in (0..judged.len()).filter(|&node| judged[node]) {
                let matrix = moment.drawn(rig, clip, node).to_affine();
                nodes[node] = rig.nodes[node].parent.map_or(matrix, |parent| nodes[parent] * matrix);
            }
            for (bone, still) in still.iter().enumerate() {
                let matrix = still.unwrap_or_else(|| local(bone, moment.clock));
                bones[bone] = armature.parent(bone).map_or(matrix, |parent| bones[parent] * matrix);
            }
            for (pin, (around, cloud)) in armature.pins.iter().zip(&shapes) {
                let gap = difference(&bones[pin.bone], &(nodes[pin.node] * pin.bone_to_node));
                if !cloud.is_well_within(&gap, worst.error) {
                    worst = worst.max(Worst { error: longest(&gap, pin), clip: 0, node: pin.node, time: moment.time });
                }
                bounds = bounds.union(around.moved(&bones[pin.bone]));
            }
        }
        (worst, bounds)
    };
    let parts: Vec<_> = moments.par_chunks(256).map(measure_some).collect();
    parts.into_iter().fold(start, |all, part| (all.0.max(part.0), all.1.union(part.1)))
}

/// The largest error that `gap` gives at a pin.
fn longest(gap: &DAffine3, pin: &Pin) -> f64 {
    if !gap.is_finite() {
        return f64::INFINITY;
    }
    pin.points.iter().map(|&point| gap.transform_point3(point).length_squared()).fold(0.0, f64::max).sqrt()
}
