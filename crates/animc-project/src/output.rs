//! What the outputs of a build share: their options, their report, and the search for a bound that holds in mixes.

use std::path::{Path, PathBuf};

use animc_converter::{OutputFormat, WriteOptions};
use animc_core::{Diagnostic, Length, Result};
use animc_files::{Accuracy, Content, Folder};
use animc_transform::cubes::LookMatch;
use serde::{Deserialize, Serialize};

use crate::config::Effort;
use crate::{Entity, KindReport, MixError, Project};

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
    /// The clip, the node and the second of that error.
    pub worst_at: Option<(String, String, f64)>,
    pub gaps: Vec<MixError>,
    pub look: Option<LookMatch>,
    pub kind: Option<KindReport>,
}

impl Report {
    pub(crate) fn new(entity: &Entity, tolerance: Length, clips: f64, gaps: Vec<MixError>) -> Self {
        let (name, kind) = (entity.name.value.clone(), entity.plan.as_ref().map(|plan| plan.report.clone()));
        Self { entity: name, tolerance: tolerance.to_string(), clips, worst_at: None, gaps, look: entity.look, kind }
    }

    pub(crate) fn accuracy(&self, tolerance: Length) -> Option<Accuracy> {
        let (clip, node, time) = self.worst_at.clone()?;
        Some(Accuracy { error: tolerance.same_unit(self.clips), tolerance, clip, node, time })
    }
}

/// A folder of packs is written pack by pack, since it may hold the other outputs too.
pub fn packs_of(path: &Path, content: Content) -> Vec<(PathBuf, Content)> {
    let Content::Folder(whole) = content else { return vec![(path.to_owned(), content)] };
    let part = |pack: &str| {
        let inside = |name: &String| Some(name.strip_prefix(pack)?.strip_prefix('/')?.to_owned());
        let files = whole.files.iter().filter_map(|(name, bytes)| Some((inside(name)?, bytes.clone()))).collect();
        let removed = whole.removed.iter().filter_map(inside).collect();
        let conflicts = whole.conflicts.iter().filter_map(inside).collect();
        (path.join(pack), Content::Folder(Folder { files, removed, conflicts }))
    };
    ["RP", "BP"].map(part).into()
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
