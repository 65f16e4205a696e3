//! Compares a data pack with its source.
//!
//! Block displays have no names, so each display is *pinned* to the node of the source that it follows best: its
//! corners are fixed in that node's space where both rest. The error is how far the corners then drift from their pins.

use animc_core::measure::hull_vertices;
use animc_core::{Asset, Clip, Cube, Length, Tracks, merge_times};
use animc_display::{TICKS_PER_SECOND, Ticks};
use animc_files::Accuracy;
use glam::{DAffine3, DMat3, DVec3};

use crate::scene::ClipComparison;

/// The moments of each tick that are plotted.
const SAMPLES_PER_TICK: u32 = 4;
/// A pin is given up once it has drifted this many metres further than twice the best.
const HOPELESS: f64 = 0.1;

/// The world matrices of the source and of the pack at one moment.
type Poses = [Vec<DAffine3>; 2];

struct Display {
    node: usize,
    corners: Vec<DVec3>,
    /// The best first.
    pins: Vec<Pin>,
}

struct Pin {
    node: usize,
    /// From the display's space into the node's; `None` until both have been seen.
    matrix: Option<DAffine3>,
    drift: f64,
}

fn is_hidden(matrix: &DAffine3) -> bool {
    matrix.matrix3.abs_diff_eq(DMat3::ZERO, 1e-9)
}

impl Pin {
    fn error(&self, display: &DAffine3, corners: &[DVec3], source: &[DAffine3]) -> f64 {
        let node = source[self.node];
        if is_hidden(display) && is_hidden(&node) {
            return 0.0;
        }
        let pinned = self.matrix.map_or(DAffine3 { matrix3: DMat3::ZERO, ..node }, |matrix| node * matrix);
        let gap = |&corner: &DVec3| pinned.transform_point3(corner).distance(display.transform_point3(corner));
        corners.iter().map(gap).fold(0.0, f64::max)
    }
}

impl Display {
    fn follow(&mut self, [source, pack]: &Poses) {
        let own = &pack[self.node];
        for pin in &mut self.pins {
            if pin.matrix.is_none() && !is_hidden(own) {
                pin.matrix = Some(source[pin.node].inverse() * *own).filter(DAffine3::is_finite);
            }
            pin.drift = pin.drift.max(pin.error(own, &self.corners, source));
        }
        let best = self.pins.iter().map(|pin| pin.drift).fold(f64::INFINITY, f64::min);
        self.pins.retain(|pin| pin.drift <= 2.0 * best + HOPELESS);
    }
}

/// Each display with a pin on each node that draws something.
fn displays(source: &Asset, pack: &Asset) -> Vec<Display> {
    let drawn = source.model.as_ref().map(|model| model.drawn_nodes()).filter(|drawn| !drawn.is_empty());
    let candidates = drawn.unwrap_or_else(|| (0..source.rig.nodes.len()).collect());
    // Without its item models a pack has no boxes, so a small one stands in for each.
    let stand_in = Cube::new(0, DVec3::ZERO, DVec3::splat(0.1)).corners().to_vec();
    let mut corners = vec![if pack.model.is_some() { Vec::new() } else { stand_in }; pack.rig.nodes.len()];
    for cube in pack.model.iter().flat_map(|model| &model.cubes) {
        corners[cube.node].extend(cube.corners());
    }
    let mut displays = Vec::new();
    for (node, corners) in corners.into_iter().enumerate().filter(|(_, corners)| !corners.is_empty()) {
        let pins = candidates.iter().map(|&node| Pin { node, matrix: None, drift: 0.0 }).collect();
        displays.push(Display { node, corners: hull_vertices(corners), pins });
    }
    displays
}

/// Even steps, and the source's keys between them, where the error peaks.
fn plotted_ticks(source: &Clip, last_tick: u32) -> Vec<f64> {
    let steps = (0..=last_tick * SAMPLES_PER_TICK).map(|step| f64::from(step) / f64::from(SAMPLES_PER_TICK));
    let keys = merge_times(source.tracks.values().flat_map(Tracks::key_times));
    let keys = keys.iter().map(|time| (time - source.start) * TICKS_PER_SECOND);
    let mut ticks = Vec::from_iter(steps.chain(keys.filter(|ticks| (0.0..last_tick.into()).contains(ticks))));
    ticks.sort_by(f64::total_cmp);
    ticks.dedup();
    ticks
}

/// `assets` are the shown one and the other.
pub fn compare(assets: [&Asset; 2], shown_is_source: bool, tolerance: Length) -> Vec<ClipComparison> {
    let order = if shown_is_source { [0, 1] } else { [1, 0] };
    let [source, pack] = order.map(|side| assets[side]);
    let partners = super::partners(assets[0], assets[1]).into_iter().enumerate();
    let pairs: Vec<[usize; 2]> = partners.filter_map(|(clip, partner)| Some([clip, partner?])).collect();
    let clips_of = |pair: [usize; 2]| order.map(|side| &assets[side].clips[pair[side]]);
    let last_tick = |clips: [&Clip; 2]| Ticks::of(clips[0]).last().max(Ticks::of(clips[1]).last());
    let poses = |clips: [&Clip; 2], ticks: f64| -> Poses {
        let time = |clip: &Clip| (clip.start + ticks / TICKS_PER_SECOND).min(clip.end());
        [clips[0].drawn_pose(&source.rig, time(clips[0])), clips[1].drawn_pose(&pack.rig, time(clips[1]))]
    };

    let mut displays = displays(source, pack);
    let rest = Clip::default();
    for clips in [[&rest; 2]].into_iter().chain(pairs.iter().map(|&pair| clips_of(pair))) {
        for tick in 0..=last_tick(clips) {
            let poses = poses(clips, tick.into());
            displays.iter_mut().for_each(|display| display.follow(&poses));
        }
    }
    for Display { corners, pins, .. } in &mut displays {
        // Of nodes that move alike, the nearest is meant.
        let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let rank = |pin: &Pin| pin.drift + 1e-6 * pin.matrix.map_or(0.0, |it| it.transform_point3(middle).length());
        pins.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    }

    let mut comparisons = Vec::new();
    for pair in pairs {
        let clips = clips_of(pair);
        let mut errors = Vec::new();
        // Of the source and of the pack.
        let mut worst_nodes = None;
        let (mut worst, mut worst_time) = (0.0, 0.0);
        for ticks in plotted_ticks(clips[0], last_tick(clips)) {
            let [source_pose, pack_pose] = poses(clips, ticks);
            let mut largest: f64 = 0.0;
            for display in &displays {
                let Some(pin) = display.pins.first() else { continue };
                let error = pin.error(&pack_pose[display.node], &display.corners, &source_pose);
                largest = largest.max(error);
                if ticks.fract() == 0.0 && error > worst {
                    (worst, worst_time) = (error, ticks / TICKS_PER_SECOND);
                    worst_nodes = Some([pin.node, display.node]);
                }
            }
            errors.push((ticks / TICKS_PER_SECOND, largest));
        }
        let between = tolerance.same_unit(errors.iter().map(|sample| sample.1).fold(0.0, f64::max));
        comparisons.push(ClipComparison {
            clip: pair[0],
            partner: pair[1],
            shift: assets[1].clips[pair[1]].start - assets[0].clips[pair[0]].start,
            errors,
            worst: Accuracy {
                error: tolerance.same_unit(worst),
                tolerance,
                clip: source.clip_label(pair[order[0]]),
                node: worst_nodes.map(|nodes| source.rig.label(nodes[0])).unwrap_or_default(),
                time: clips[0].start + worst_time,
            },
            worst_time,
            worst_node: worst_nodes.map(|nodes| nodes[order[0]]),
            differences: vec![format!("between ticks up to {between}")],
        });
    }
    comparisons
}
