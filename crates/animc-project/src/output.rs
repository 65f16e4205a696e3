//! What the outputs of a build share: their options, their report, and the search for a bound that holds in mixes.

use std::path::PathBuf;

use animc_converter::{OutputFormat, WriteOptions};
use animc_core::{Diagnostic, Length, Result};
use animc_files::Content;
use animc_transform::cubes::LookMatch;
use serde::{Deserialize, Serialize};

use crate::config::Effort;
use crate::{Entity, MixError, Project};

/// Mixed poses are measured at some moments only, so they must leave this share of the tolerance unused.
const HEADROOM: f64 = 0.1;
const MAX_TIGHTENINGS: usize = 6;

#[derive(Debug)]
pub struct Output {
    pub path: PathBuf,
    /// `None` if it is on disk already, and nothing that it was made from has changed.
    pub content: Option<Content>,
    /// Whether the project file names this very path, or an earlier build wrote there.
    pub is_known: bool,
    pub bytes: u64,
    pub reports: Vec<Report>,
}

/// How far one entity of an output strays from the mixer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub entity: String,
    /// As a user writes it.
    pub tolerance: String,
    /// The worst error of a clip played alone, in metres.
    pub clips: f64,
    pub gaps: Vec<MixError>,
    pub look: Option<LookMatch>,
}

impl Report {
    pub(crate) fn new(entity: &Entity, tolerance: Length, clips: f64, gaps: Vec<MixError>) -> Self {
        Self { entity: entity.name.value.clone(), tolerance: tolerance.to_string(), clips, gaps, look: entity.look }
    }
}

pub(crate) fn write_options(project: &Project, target: OutputFormat) -> WriteOptions {
    let (given, defaults) = (&project.config.tolerance, WriteOptions::new(target));
    let tolerance = if target == OutputFormat::Animc { given.animc } else { given.bedrock };
    WriteOptions {
        tolerance: tolerance.map_or(defaults.tolerance, |length| length.0),
        shell: given.shell.map_or(defaults.shell, |length| length.0),
        effort: match project.config.output.effort {
            Effort::Fast => animc_compactor::Effort::Fast,
            Effort::Normal => animc_compactor::Effort::Normal,
            Effort::Max => animc_compactor::Effort::Max,
        },
        ..defaults
    }
}

/// The error that must leave the [`HEADROOM`] unused. A bound needs none, so it counts for that much less.
pub(crate) fn counted_error(mix: &MixError) -> f64 {
    mix.error.max(mix.bound.unwrap_or(0.0) * (1.0 - HEADROOM))
}

/// Codes clips ever more finely until their mixes keep the tolerance too. `attempt` takes the bound for single clips,
/// and gives its result and the worst of the gaps that count.
pub(crate) fn tighten<T>(
    tolerance: Length,
    mut attempt: impl FnMut(Length) -> Result<(T, Option<MixError>)>,
) -> Result<T> {
    let goal = tolerance.metres() * (1.0 - HEADROOM);
    let (mut result, mut worst) = attempt(tolerance.same_unit(goal))?;
    let (mut bound, mut round) = (goal, 0);
    while let Some(mix) = worst.filter(|mix| counted_error(mix) > goal) {
        let error = counted_error(&mix);
        (bound, round) = (bound * (0.95 * goal / error).clamp(0.3, 0.9), round + 1);
        // An attempt that fails has asked for more than the format holds, which is no bound of the user's.
        let finer = (round <= MAX_TIGHTENINGS).then(|| attempt(tolerance.same_unit(bound)).ok()).flatten();
        (result, worst) = finer.ok_or_else(|| {
            let what = match mix.bound.filter(|_| mix.error <= goal) {
                Some(bound) => format!("a steady one may be {} off", tolerance.same_unit(bound)),
                None => {
                    format!("{:?} is {} off in {}", mix.node, tolerance.same_unit(mix.error), mix.states.join(" + "))
                }
            };
            let message = format!("the tolerance of {tolerance} cannot be met in a mix: {what}");
            Diagnostic::new(message).with_code("tolerance").with_cure("give a larger one under [tolerance]")
        })?;
    }
    Ok(result)
}
