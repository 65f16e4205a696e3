//! The fewest linear keys with which Bedrock plays a clip inside a tolerance.
//!
//! Bones are fitted parents first, each against what its parents really play. For one channel, the values that keep
//! every point below the bone in bounds form a [`tube`] through time, and [`polyline`] threads it with as few keys as
//! it can find. The rounded keys are then played by Bedrock's rules and compared with the source ([`playback`]).

mod armature;
mod budget;
mod channel;
mod decimals;
mod fit;
mod keys;
mod moments;
mod motion;
mod playback;
mod poles;
mod polyline;
mod probes;
mod relax;
#[cfg(test)]
mod tests;
mod tube;
mod wide;

use animc_core::measure::Worst;
use animc_core::{Clip, LoopMode, Result, Rig};
use rayon::prelude::*;

pub use armature::{Armature, Drive, Follow, Pin};
pub use keys::{BoneKeys, Key, Keys};
pub use playback::Bounds;

use crate::Effort;
use budget::{Budget, Plan};
use fit::Fitter;
use moments::Moments;
use motion::{Extent, Motion};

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
    pub worst: Worst,
}

/// The keys that make `armature` play each of the `clips` of `rig`.
///
/// # Errors
/// If a clip has more poses than fit into memory.
pub fn reduce(armature: &Armature, rig: &Rig, clips: &[Clip], options: &Options) -> Result<Vec<Animated>> {
    let sample = |clip: &Clip| {
        let moments = Moments::of(clip, rig, rig.nodes.len().max(armature.len()), options.tolerance)?;
        let locals = armature.sample(rig, clip, &moments);
        Ok((moments, locals))
    };
    let shared = match options.mixing {
        Mixing::Alone => None,
        Mixing::Layered => {
            let each = clips.par_iter().map(|clip| Ok(Extent::of_bones(armature, &sample(clip)?.1)));
            each.collect::<Vec<Result<_>>>().into_iter().reduce(|a, b| Ok(Extent::merge(a?, &b?))).transpose()?
        }
    };
    let animate = |(index, clip): (usize, &Clip)| {
        let (moments, locals) = sample(clip)?;
        let motion = Motion::new(armature, &moments, locals, shared.as_deref(), options.tolerance);
        let pin_ends = options.key_ends || clip.looping == LoopMode::Loop;
        let attempt = |plan: Plan, mixing: Mixing| {
            let budget = Budget::new(armature, &motion, mixing, plan);
            let keys = Fitter { armature, moments: &moments, motion: &motion, budget, options, pin_ends }.fit();
            let (worst, bounds) = playback::measure(armature, rig, clip, &moments, &keys);
            Animated { keys: Keys { bounds, ..keys }, worst: Worst { clip: index, ..worst } }
        };
        let accepted = options.tolerance * playback::ACCEPTED;
        let better = |a: Animated, b: Animated| {
            let rank = |clip: &Animated| (clip.worst.error.max(accepted), clip.keys.count());
            if rank(&b) < rank(&a) { b } else { a }
        };
        let explores = options.effort == Effort::Max && options.mixing == Mixing::Alone;
        let [mut plan, others @ ..] = Plan::ALL;
        let others = others.into_iter().filter(|_| explores).map(|plan| attempt(plan, options.mixing));
        let mut best = others.fold(attempt(plan, options.mixing), better);
        for (strictness, mixing) in RETRIES {
            if best.worst.error <= accepted {
                break;
            }
            plan = plan.stricter(strictness);
            best = better(best, attempt(plan, mixing.unwrap_or(options.mixing)));
        }
        Ok(best)
    };
    clips.par_iter().enumerate().map(animate).collect::<Vec<_>>().into_iter().collect()
}
