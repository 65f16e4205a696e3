//! Keyframe reduction for Bedrock: the fewest linear keys that play a clip inside a tolerance at every instant.
//!
//! 1. Sample the source, more closely where it bends ([`sampling`]), and share the tolerance out ([`budget`]).
//! 2. Parents first, find the values that keep a channel's points in bounds, given what the parents play ([`region`]).
//! 3. Fit a polyline with few knots inside those ([`polyline`]), and round its numbers ([`decimals`]).
//! 4. Play the bone, and narrow the region wherever it is over, at a sample or between two ([`bone_check`]).
//! 5. Measure the printed keys ([`playback`]). If they miss, try again more strictly, with more samples there.

mod armature;
mod bone_check;
mod budget;
mod channel;
mod clip_fit;
mod cutting_planes;
mod decimals;
mod fit;
mod keys;
mod motion;
mod playback;
mod polyline;
mod probes;
mod region;
mod sample_times;
mod sampling;
#[cfg(test)]
mod tests;
mod wide;

use animc_core::measure::MaxError;
use animc_core::{Clip, LoopMode, Result, Rig};
use rayon::prelude::*;

pub use armature::{Armature, Drive, Follow};
pub use keys::{BoneKeys, Bounds, Key, Keys, exact, time_key};
pub use playback::as_written;

use crate::Effort;
use budget::{Budget, Plan};
use clip_fit::ClipFit;
use motion::{ClipMotion, Extent};
use sample_times::SampleTimes;
use sampling::Density;

/// The strictness of each further try, before the tolerance counts as out of reach. In the last ones no bone makes up
/// for its parents, which can go wrong under a parent that is almost flat.
const RETRIES: [(f64, Option<Mixing>); 10] = [
    (0.98, None),
    (0.92, None),
    (0.8, None),
    (0.6, None),
    (0.3, None),
    (0.9, Some(Mixing::Layered)),
    (0.5, Some(Mixing::Layered)),
    (0.2, Some(Mixing::Layered)),
    (0.1, Some(Mixing::Layered)),
    (0.05, Some(Mixing::Layered)),
];
/// The least number of samples in a second.
const RATE: f64 = 30.0;
/// Places in the time of a jump and in a clip's length: at first, and once a try has missed.
const TIME_DECIMALS: [i32; 2] = [5, 8];
/// Misses stop adding samples once there are this many more than twice the first try's.
const SPARE_SAMPLES: usize = 20_000;

/// Whether other animations play on the same bones at the same time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mixing {
    /// Each clip plays alone, so a bone may make up for the errors of its parents.
    #[default]
    Alone,
    /// Each bone keeps to a share of its own, so the tolerance holds whichever clip drives which bone.
    Layered,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// In metres.
    pub tolerance: f64,
    pub effort: Effort,
    pub mixing: Mixing,
    /// Whether a channel that moves has keys at both ends of the clip. Those of a loop always do.
    pub key_ends: bool,
}

/// One clip as keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Animated {
    pub keys: Keys,
    /// Of the keys as they are written. Its share is above 1 if the tolerance cannot be met.
    pub worst: MaxError,
}

/// The keys that make `armature` play each of the `clips` of `rig`.
///
/// # Errors
/// If a clip has more poses than fit into memory.
pub fn reduce(armature: &Armature, rig: &Rig, clips: &[Clip], options: &Options) -> Result<Vec<Animated>> {
    let shared = match options.mixing {
        Mixing::Alone => None,
        Mixing::Layered => {
            let density = Density { tolerance: f64::MAX, ..first_density(armature, options) };
            let extents = |clip| Ok(Extent::of_bones(armature, &sampling::sample(armature, rig, clip, &density)?.1));
            let each: Vec<Result<_>> = clips.par_iter().map(extents).collect();
            each.into_iter().reduce(|a, b| Ok(Extent::merge(a?, &b?))).transpose()?
        }
    };
    let shared = shared.as_deref();
    let animate = |(index, clip)| {
        let search = ClipSearch { armature, rig, clip, index, shared, options };
        let found = search.run(RATE)?;
        if options.effort != Effort::Max {
            return Ok(found);
        }
        // The searches are greedy, so neither more candidates nor more care always gives fewer keys.
        let normal = ClipSearch { options: &Options { effort: Effort::Normal, ..*options }, ..search }.run(RATE)?;
        Ok(search.run(3.0 * RATE)?.or_better(found).or_better(normal))
    };
    clips.par_iter().enumerate().map(animate).collect::<Vec<_>>().into_iter().collect()
}

fn first_density(armature: &Armature, options: &Options) -> Density {
    let tolerance = bone_tolerance(armature, options.tolerance, options.mixing);
    Density { rate: RATE, tolerance, decimals: TIME_DECIMALS[0], misses: Vec::new() }
}

/// About the error that one bone may have.
fn bone_tolerance(armature: &Armature, tolerance: f64, mixing: Mixing) -> f64 {
    let mut depths = vec![1.0_f64; armature.len()];
    for bone in 0..armature.len() {
        depths[bone] += armature.parent(bone).map_or(0.0, |parent| depths[parent]);
    }
    if mixing == Mixing::Alone { tolerance } else { tolerance / depths.into_iter().fold(1.0, f64::max) }
}

/// The tries at one clip.
struct ClipSearch<'a> {
    armature: &'a Armature,
    rig: &'a Rig,
    clip: &'a Clip,
    index: usize,
    /// The extents of the bones over all clips, where those may be mixed.
    shared: Option<&'a [Extent]>,
    options: &'a Options,
}

impl ClipSearch<'_> {
    fn run(&self, rate: f64) -> Result<Animated> {
        let Options { tolerance, effort, mixing, .. } = *self.options;
        let mut density = Density { rate, ..first_density(self.armature, self.options) };
        let mut sampled = self.sample(&density)?;
        let most_samples = 2 * sampled.0.all.len() + SPARE_SAMPLES;
        let [mut plan, others @ ..] = Plan::ALL;
        let (mut best, mut misses) = self.attempt(&sampled, plan, mixing)?;
        for other in others.into_iter().filter(|_| effort == Effort::Max && mixing == Mixing::Alone) {
            best = best.or_better(self.attempt(&sampled, other, mixing)?.0);
        }
        let mut fresh_plan = Some(plan);
        for (strictness, fallback) in RETRIES {
            if best.worst.share <= 1.0 {
                break;
            }
            let mixing = fallback.unwrap_or(mixing);
            if sampled.0.all.len() < most_samples {
                density.tolerance = bone_tolerance(self.armature, tolerance, mixing) * strictness;
                density.decimals = TIME_DECIMALS[1];
                density.misses.extend(misses.iter().map(|miss| (miss.time, sampled.0.gap_at(miss.time) / 3.0)));
                density.misses.sort_by(|a, b| a.0.total_cmp(&b.0));
                sampled = self.sample(&density).unwrap_or(sampled);
            }
            // Strictness did not help before the fallback, so that starts afresh.
            plan = fresh_plan.take_if(|_| fallback.is_some()).unwrap_or(plan).stricter(strictness);
            let (next, missed) = self.attempt(&sampled, plan, mixing)?;
            best = best.or_better(next);
            misses = missed;
        }
        Ok(best)
    }

    fn sample(&self, density: &Density) -> Result<(SampleTimes, ClipMotion)> {
        let (samples, locals) = sampling::sample(self.armature, self.rig, self.clip, density)?;
        let motion = ClipMotion::new(self.armature, &samples.all, locals, self.shared, self.options.tolerance);
        Ok((samples, motion))
    }

    /// The keys, and where they miss.
    fn attempt(
        &self,
        sampled: &(SampleTimes, ClipMotion),
        plan: Plan,
        mixing: Mixing,
    ) -> Result<(Animated, Vec<MaxError>)> {
        let &Self { armature, options, .. } = self;
        let (samples, motion) = sampled;
        let pin_ends = options.key_ends || self.clip.looping == LoopMode::Loop;
        let budget = Budget::new(armature, motion, mixing, plan);
        let mut keys = ClipFit { armature, samples, motion, budget, options, pin_ends }.fit();
        let found = playback::measure(armature, (self.rig, self.clip), self.index, &keys, options.tolerance)?;
        keys.bounds = motion.bounds(armature, found.max.error);
        Ok((Animated { keys, worst: found.max }, found.misses))
    }
}

impl Animated {
    /// The one that is inside the tolerance with fewer keys, or else nearer to it.
    fn or_better(self, other: Self) -> Self {
        let rank = |clip: &Self| (clip.worst.share.max(1.0), clip.keys.count());
        if rank(&other) < rank(&self) { other } else { self }
    }
}
