//! Which probes are measured together, and on which intervals.

use glam::DVec3;

use super::checker::{Checker, Subset};
use super::lanes::Lanes;
use super::playback::{Playback, Posed};
use super::search::Interval;
use super::{ErrorMetric, Probe, axis_lengths};
use crate::{Curve, Interpolation, merge_times};

/// Keys that are nearer than this many seconds are at one time, but for the rounding of a shift.
const SAME_TIME: f64 = 1e-10;
/// Two halves of a subset are measured apart if that takes less than this share of the work.
const WORTH_SPLITTING: f64 = 0.8;

impl Checker<'_> {
    /// The probes at these places in the metric's list.
    pub fn subset(&self, probes: Vec<usize>) -> Subset {
        let slots = |side: usize| self.sides[side].with_ancestors(probes.iter().map(|&at| self.probes[at].slots[side]));
        Subset { slots: [slots(0), slots(1)], probes }
    }

    /// All probes.
    pub fn everything(&self) -> Subset {
        let slots = self.sides.each_ref().map(|side| (0..side.nodes.len()).collect());
        Subset { probes: (0..self.probes.len()).collect(), slots }
    }

    /// All probes, apart where their key times are unrelated, so that nodes and times do not multiply.
    pub(super) fn independent_subsets(&self) -> Vec<Subset> {
        let mut whole = self.everything();
        let (work, may_split) = self.work(&whole);
        if may_split {
            // In depth-first order, each half of the list is a few whole limbs.
            let nodes = &self.sides[0].nodes;
            whole.probes.sort_by_cached_key(|&probe| {
                let lineage = std::iter::successors(Some(self.probes[probe].slots[0]), |&slot| nodes[slot].parent);
                lineage.collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>()
            });
        }
        let mut subsets = Vec::new();
        let mut waiting = vec![(whole, (work, may_split))];
        while let Some((subset, (work, may_split))) = waiting.pop() {
            if may_split {
                let (first, second) = subset.probes.split_at(subset.probes.len() / 2);
                let halves = [second, first].map(|probes| self.subset(probes.to_vec()));
                let works = halves.each_ref().map(|half| self.work(half));
                if works[0].0 + works[1].0 < WORTH_SPLITTING * work {
                    waiting.extend(halves.into_iter().zip(works));
                    continue;
                }
            }
            subsets.push(subset);
        }
        subsets
    }

    /// Nodes times key times, and whether the subset has many more key times than any of its curves.
    fn work(&self, subset: &Subset) -> (f64, bool) {
        let mut times = 1;
        let mut longest = 1;
        for (side, slots) in self.sides.iter().zip(&subset.slots) {
            let lists = side.key_times(slots);
            longest = lists.iter().map(|list| list.len()).fold(longest, usize::max);
            times += merge_times(lists).len();
        }
        let nodes = subset.slots[0].len() + subset.slots[1].len();
        ((nodes * times) as f64, subset.probes.len() > 1 && times > 3 * longest)
    }

    /// The intervals that cover the metric's span but for the guards of jumps, rising. The last is its final instant.
    pub fn intervals(&self, subset: &Subset) -> Vec<Interval> {
        let mut times = Vec::new();
        let mut jumps = Vec::new();
        for (side, slots) in self.sides.iter().zip(&subset.slots) {
            times.extend(merge_times(side.key_times(slots)).into_iter().map(|time| time - side.shift));
            jumps.extend(side.jump_times(slots));
        }
        times.sort_by(f64::total_cmp);
        jumps.sort_by(f64::total_cmp);
        jumps.dedup();
        let mut all_keys = times.first().zip(times.last()).map_or([0.0; 2], |(&first, &last)| [first, last]);
        // The first key stands for the time before it, unless it is a jump.
        if jumps.first().is_some_and(|&jump| jump <= all_keys[0] + self.jump_guard) {
            all_keys[0] = all_keys[0].min(self.clip_start);
        }
        let [start, end] = self.span.unwrap_or(all_keys);
        times.extend(jumps.iter().map(|jump| jump - self.jump_guard));
        times.retain(|&time| start < time && time < end);
        times.sort_by(f64::total_cmp);
        times.push(end);

        let mut intervals = Vec::with_capacity(times.len() + 1);
        let mut later_jumps = jumps.into_iter().peekable();
        let mut from = start;
        for to in times {
            if to - from > SAME_TIME {
                let middle = from.midpoint(to);
                while later_jumps.next_if(|&jump| jump < middle).is_some() {}
                if later_jumps.peek().is_none_or(|jump| middle < jump - self.jump_guard) {
                    intervals.push([from, to]);
                }
                from = to;
            }
        }
        // A jump at the very end is measured from after it.
        let last = later_jumps.take_while(|&jump| jump <= end + self.jump_guard).fold(end, f64::max) + SAME_TIME;
        intervals.push([last, last]);
        intervals
    }
}

/// About the most that one node's world matrix does in a clip. It is sampled, so it is never too large.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    /// The longest that each of its axes gets.
    pub axes: DVec3,
    /// How far from the world's origin it gets.
    pub distance: f64,
}

/// The extent of each of `nodes`.
pub fn extents(source: Playback<'_>, nodes: &[usize]) -> Vec<Extent> {
    const RATE: f64 = 30.0;
    const MAX_PIECES: f64 = 32.0;
    /// A pose that a jump lands on may be gone at once, so it counts from this many seconds later.
    const LANDING: f64 = 2e-3;

    let probe = |&node: &usize| Probe { points: Vec::new(), ..Probe::shell(node, DVec3::ZERO, 1.0) };
    let mut checker = Checker::new(&ErrorMetric::new(0, nodes.iter().map(probe).collect()), source, source);
    let stretches = checker.sides[0].nodes.iter().any(|curves| {
        let rest = [source.rig.nodes[curves.index].rest.scale];
        let scales = curves.tracks.scale.as_ref().map_or(&rest[..], |curve| &curve.values);
        let size = scales[0].x.abs();
        let is_spline = |curve: &Curve<DVec3>| matches!(curve.interpolation, Interpolation::Cubic(_));
        let is_even = |scale: &DVec3| scale.abs_diff_eq(scales[0].signum() * size, size * 1e-4);
        curves.tracks.scale.as_ref().is_some_and(is_spline) || !scales.iter().all(is_even)
    });

    let mut extents = vec![Extent::default(); nodes.len()];
    let mut posed = vec![Posed::identity(); checker.sides[0].nodes.len()];
    let subsets = if stretches { checker.independent_subsets() } else { vec![checker.everything()] };
    for subset in subsets {
        let mut intervals = match stretches {
            true => checker.intervals(&subset),
            false => [0.0, 0.5, 1.0].map(|share| [source.clip.start + share * source.clip.duration; 2]).to_vec(),
        };
        let mut last_end = intervals[0][0];
        // A size that is only reached beside a jump must not shorten the shell for the rest of the clip.
        let is_lasting = |[start, end]: &Interval| end - start > 2.0 * super::WIDEST_JUMP_GUARD;
        if intervals.iter().any(is_lasting) {
            intervals.retain(is_lasting);
        }
        for [start, end] in intervals {
            let start = if start > last_end { (start + LANDING).min(start.midpoint(end)) } else { start };
            last_end = end;
            let pieces = ((end - start) * RATE - 0.5).ceil().clamp(1.0, MAX_PIECES);
            for piece in 0..pieces as u32 {
                let at = Lanes([f64::from(piece), f64::from(piece) + 0.5]) / pieces;
                checker.sides[0].pose::<2>(&subset.slots[0], [start, end], &[at; 3], &mut posed);
                for &probe in &subset.probes {
                    for lane in 0..2 {
                        let world = posed[checker.probes[probe].slots[0]].world[0].at(lane);
                        extents[probe].axes = extents[probe].axes.max(axis_lengths(&world));
                        extents[probe].distance = extents[probe].distance.max(world.translation.length());
                    }
                }
            }
        }
    }
    extents
}
