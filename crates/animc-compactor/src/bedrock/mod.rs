//! Keyframe reduction for Bedrock: the fewest linear keys that play a clip inside a tolerance.
//!
//! 1. Sample the source ([`sample_times`]), and share the tolerance out over the hierarchy ([`budget`]).
//! 2. Parents first, find the values that keep each channel's points in bounds, given what the parents play ([`region`]).
//! 3. Fit a polyline with few knots inside those ([`polyline`]), and round its numbers ([`decimals`]).
//! 4. Measure the printed keys ([`playback`]), and try again more strictly if they miss.

mod armature;
mod budget;
mod channel;
mod cutting_planes;
mod decimals;
mod fit;
mod keys;
mod motion;
mod playback;
mod poles;
mod polyline;
mod probes;
mod region;
mod sample_times;
#[cfg(test)]
mod tests;
mod wide;

use animc_core::measure::MaxError;
use animc_core::{Clip, LoopMode, Result, Rig};
use rayon::prelude::*;

pub use armature::{Armature, Drive, Follow};
pub use keys::{BoneKeys, Bounds, Key, Keys, exact, time_key};

use crate::Effort;
use budget::{Budget, Plan};
use channel::ClipFit;
use motion::{ClipMotion, Extent};
use sample_times::SampleTimes;

/// The strictness of each further try, before the tolerance counts as out of reach. In the last ones no bone makes up
/// for its parents, which can go wrong under a parent that is almost flat.
const RETRIES: [(f64, Option<Mixing>); 5] =
    [(0.85, None), (0.6, None), (0.3, None), (0.5, Some(Mixing::Layered)), (0.05, Some(Mixing::Layered))];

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
    /// Of the keys as they are written. It is above the tolerance if that cannot be met.
    pub worst: MaxError,
}

/// The keys that make `armature` play each of the `clips` of `rig`.
///
/// # Errors
/// If a clip has more poses than fit into memory.
pub fn reduce(armature: &Armature, rig: &Rig, clips: &[Clip], options: &Options) -> Result<Vec<Animated>> {
    let sample = |clip: &Clip| {
        let samples = SampleTimes::of(clip, rig, rig.nodes.len().max(armature.len()), options.tolerance)?;
        let locals = armature.sample(rig, clip, &samples);
        Ok((samples, locals))
    };
    let shared = match options.mixing {
        Mixing::Alone => None,
        Mixing::Layered => {
            let each = clips.par_iter().map(|clip| Ok(Extent::of_bones(armature, &sample(clip)?.1)));
            each.collect::<Vec<Result<_>>>().into_iter().reduce(|a, b| Ok(Extent::merge(a?, &b?))).transpose()?
        }
    };
    let animate = |(index, clip): (usize, &Clip)| {
        let (samples, locals) = sample(clip)?;
        let motion = ClipMotion::new(armature, &samples, locals, shared.as_deref(), options.tolerance);
        let pin_ends = options.key_ends || clip.looping == LoopMode::Loop;
        let attempt = |plan: Plan, mixing: Mixing| {
            let budget = Budget::new(armature, &motion, mixing, plan);
            let keys = ClipFit { armature, samples: &samples, motion: &motion, budget, options, pin_ends }.fit();
            let (worst, bounds) = playback::measure(armature, rig, clip, &samples, &keys)?;
            Result::Ok(Animated { keys: Keys { bounds, ..keys }, worst: MaxError { clip: index, ..worst } })
        };
        let accepted = options.tolerance * playback::ACCEPTED;
        let better = |a: Animated, b: Animated| {
            let rank = |clip: &Animated| (clip.worst.error.max(accepted), clip.keys.count());
            if rank(&b) < rank(&a) { b } else { a }
        };
        let explores = options.effort == Effort::Max && options.mixing == Mixing::Alone;
        let [mut plan, others @ ..] = Plan::ALL;
        let mut best = attempt(plan, options.mixing)?;
        for other in others.into_iter().filter(|_| explores) {
            best = better(best, attempt(other, options.mixing)?);
        }
        for (strictness, mixing) in RETRIES {
            if best.worst.error <= accepted {
                break;
            }
            plan = plan.stricter(strictness);
            best = better(best, attempt(plan, mixing.unwrap_or(options.mixing))?);
        }
        Ok(best)
    };
    clips.par_iter().enumerate().map(animate).collect::<Vec<_>>().into_iter().collect()
}
