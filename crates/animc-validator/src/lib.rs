//! Finds faults in animation files and Bedrock packs: the rule table, the checks and the reports. Internal to animc: it
//! may change freely.

mod asset;
mod baseline;
mod finding;
mod inputs;
mod motion;
mod pack;
pub mod report;
pub mod rules;
mod settings;
mod vanilla;

use std::path::PathBuf;

use animc_core::Diagnostic;
pub use animc_project::checks::Level;
use rayon::prelude::*;

pub use baseline::Baseline;
pub use finding::{Finding, Location};
pub use settings::Settings;

/// What one run found.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// By file, then by place.
    pub findings: Vec<Finding>,
    /// How many files were checked.
    pub files: usize,
    /// How many findings the baseline took out.
    pub known: usize,
    /// The paths that could not be read at all. A file that is malformed is a finding.
    pub failures: Vec<Diagnostic>,
}

impl Outcome {
    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    pub fn fails(&self, strict: bool) -> bool {
        self.count(Level::Error) > 0 || (strict && !self.findings.is_empty())
    }
}

/// Checks files, folders and archives. Packs that are given together may refer to each other.
pub fn validate(paths: &[PathBuf], settings: &Settings) -> Outcome {
    let inputs::Inputs { library, checked, assets, mut findings, mut failures } = inputs::gather(paths, settings);
    let files = checked.len() + assets.len() + findings.len();
    findings.extend(pack::check(&library, &checked, settings));
    for found in assets.par_iter().map(|path| asset::check(path, settings)).collect::<Vec<_>>() {
        match found {
            Ok(found) => findings.extend(found),
            Err(failure) => failures.push(failure),
        }
    }
    for finding in &mut findings {
        finding.level = settings.level(finding.rule, &finding.file);
    }
    findings.retain(|finding| finding.level != Level::Off);
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    findings.dedup();
    Outcome { findings, files, known: 0, failures }
}
