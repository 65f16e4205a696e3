//! Sparse keys for display entities, chosen under the client's own interpolation.
//!
//! Displays have no hierarchy, so each part is searched alone, in the model's space. The tolerance is held on every
//! tick. Between ticks nothing can be sent, so the error there is only measured.

mod motion;
mod overshoot;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use animc_core::measure::{MaxError, sample_times};
use animc_core::{Clip, LoopMode, Rig, Validated};
use animc_display::{Client, Fields, Ticks, Update};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use self::motion::{DisplayMotion, NodeMotion, Shape};
use crate::Effort;

/// One display entity.
#[derive(Clone, Debug)]
pub struct DisplayEntity {
    /// The node that carries it.
    pub node: usize,
    /// From the space that the display draws in to the node's.
    pub frame: DAffine3,
    /// The corners of its boxes, in the space that the display draws in.
    pub corners: Vec<DVec3>,
    /// From each node whose boxes it shows to the space that the display draws in.
    pub node_spaces: Vec<DAffine3>,
}

/// In metres.
#[derive(Clone, Copy, Debug)]
pub struct ErrorLimits {
    pub tolerance: f64,
    pub shell: f64,
}

/// How one part plays one clip.
#[derive(Clone, Debug)]
pub struct Track {
    /// The pose in which it must be when tick 0 comes.
    pub first: Fields,
    /// In rising ticks.
    pub updates: Vec<Update>,
}

impl Track {
    /// What the client draws at each of the rising `ticks`.
    pub fn play(&self, ticks: impl Iterator<Item = f64>) -> impl Iterator<Item = Fields> {
        let mut client = Client::showing(self.first);
        let mut updates = self.updates.iter().peekable();
        ticks.map(move |tick| {
            while let Some(update) = updates.next_if(|update| f64::from(update.tick) <= tick) {
                client.receive(update);
            }
            client.drawn(tick)
        })
    }
}

/// How all parts play one clip.
#[derive(Clone, Debug)]
pub struct ClipTracks {
    /// By part.
    pub tracks: Vec<Track>,
    /// Whether tick 0 may run in place of the last tick. If not, the parts must snap to their first poses and wait
    /// one tick before the clip runs again.
    pub seamless: bool,
    /// How many parts leave their first pose.
    pub moving: usize,
}

#[derive(Clone, Debug)]
pub struct Compacted {
    /// By part.
    pub rest: Vec<Fields>,
    pub clips: Vec<ClipTracks>,
    pub on_ticks: MaxError,
    pub between_ticks: MaxError,
}

/// Finds few updates that keep every corner and shell within the tolerance on every tick of every clip.
pub fn compact(asset: &Validated, parts: &[DisplayEntity], limits: ErrorLimits, effort: Effort) -> Compacted {
    let rest_pose = asset.rig.rest_world();
    let shows = |node: usize| asset.rig.lineage(node).all(|node| asset.rig.nodes[node].visible);
    let rest: Vec<Fields> =
        parts.iter().map(|part| motion::rest(part, &rest_pose[part.node], shows(part.node), limits)).collect();
    let mut by_node: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, part) in parts.iter().enumerate() {
        by_node.entry(part.node).or_default().push(index);
    }
    let job = Job { rig: &asset.rig, parts, rest: &rest, by_node, limits, effort };
    let done: Vec<_> = asset.clips.par_iter().enumerate().map(|(index, clip)| job.clip(index, clip)).collect();
    let [on_ticks, between_ticks] =
        [0, 1].map(|kind| done.iter().map(|(_, worst)| worst[kind]).fold(MaxError::default(), MaxError::max));
    Compacted { clips: done.into_iter().map(|(tracks, _)| tracks).collect(), rest, on_ticks, between_ticks }
}

struct Job<'a> {
    rig: &'a Rig,
    parts: &'a [DisplayEntity],
    rest: &'a [Fields],
    by_node: BTreeMap<usize, Vec<usize>>,
    limits: ErrorLimits,
    effort: Effort,
}

impl Job<'_> {
    /// The tracks of a clip, with their worst errors on ticks and between them.
    fn clip(&self, index: usize, clip: &Clip) -> (ClipTracks, [MaxError; 2]) {
        let ticks = Ticks::of(clip);
        let seamless = clip.looping == LoopMode::Loop || self.ends_as_it_starts(clip);
        let on_ticks: Vec<(f64, f64)> = (0..=ticks.last()).map(|tick| (ticks.time(tick), f64::from(tick))).collect();
        // A time that only rounding keeps from a tick is on it, and so after that tick's update.
        let between_ticks: Vec<(f64, f64)> = (sample_times(clip).into_iter().filter(|&time| ticks.contains(time)))
            .map(|time| (time, ticks.fraction(time)))
            .filter(|(_, tick)| (tick - tick.round()).abs() > 1e-3)
            .collect();

        let mut done: Vec<_> = (self.by_node.par_iter())
            .flat_map_iter(|(&node, parts)| {
                let source = NodeMotion::new(self.rig, clip, node);
                let sampled = [&on_ticks, &between_ticks]
                    .map(|times| (times, times.iter().map(|&(time, _)| source.at(time)).collect::<Vec<_>>()));
                let jumps = source.jumps();
                parts.iter().map(move |&part| {
                    let shape = &Shape::new(&self.parts[part], &sampled[0].1, self.limits.shell);
                    let motion =
                        DisplayMotion::new(shape, &sampled[0].1, &jumps, &self.rest[part], self.limits.tolerance);
                    let track = search::track(&motion, seamless, self.effort);
                    let worst = sampled.each_ref().map(|(times, poses)| {
                        let played = track.play(times.iter().map(|&(_, tick)| tick));
                        (times.iter().zip(poses).zip(played))
                            .map(|((&(time, _), pose), fields)| {
                                let error = shape.error(&shape.place(pose), &fields.to_affine());
                                MaxError { error, share: error, clip: index, node, time }
                            })
                            .fold(MaxError::default(), MaxError::max)
                    });
                    (part, track, motion.moves(), worst)
                })
            })
            .collect();
        done.sort_by_key(|(part, ..)| *part);
        let worst =
            [0, 1].map(|kind| done.iter().map(|(.., worst)| worst[kind]).fold(MaxError::default(), MaxError::max));
        let moving = done.iter().filter(|(_, _, moves, _)| *moves).count();
        (ClipTracks { tracks: done.into_iter().map(|(_, track, ..)| track).collect(), seamless, moving }, worst)
    }

    fn ends_as_it_starts(&self, clip: &Clip) -> bool {
        self.parts.iter().all(|part| {
            let source = NodeMotion::new(self.rig, clip, part.node);
            let ends = [source.at(clip.start), source.at(clip.end())];
            Shape::new(part, &ends, self.limits.shell).distance(&ends[0], &ends[1]) <= self.limits.tolerance
        })
    }
}
