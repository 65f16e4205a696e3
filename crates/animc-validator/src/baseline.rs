//! Findings that are known and accepted, so that an old pack fails only on new ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Place, Result};
use serde::{Deserialize, Serialize};

use crate::settings::{absolute, relative};
use crate::{Finding, Outcome};

/// A finding is known by its file, its code and its message, so lines may move.
#[derive(Clone, Debug)]
pub struct Baseline {
    /// What the files are relative to.
    folder: PathBuf,
    counts: BTreeMap<(String, String, String), usize>,
}

#[derive(Deserialize, Serialize)]
struct File {
    known_findings: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    file: String,
    code: String,
    message: String,
    count: usize,
}

impl Baseline {
    /// A baseline of these findings, to be kept at `path`.
    pub fn of(findings: &[Finding], path: &Path) -> Self {
        let mut baseline = Self { folder: absolute(&path.join("..")), counts: BTreeMap::new() };
        for finding in findings {
            *baseline.counts.entry(baseline.key(finding)).or_default() += 1;
        }
        baseline
    }

    /// # Errors
    /// If the file cannot be read, or is no baseline.
    pub fn open(path: &Path) -> Result<Self> {
        let help = "write it with --write-baseline";
        let bytes = animc_files::read_file(path).map_err(|error| error.with_cure(help))?;
        let text = animc_files::text::decode(&bytes).map_err(|error| error.in_file(path))?;
        let file: File = serde_json::from_str(&text).map_err(|error| {
            let place = Place::Text { line: error.line(), column: error.column() };
            Diagnostic::new(format!("this is no baseline: {error}")).with_cure(help).at(place).in_file(path)
        })?;
        let counts =
            file.known_findings.into_iter().map(|entry| ((entry.file, entry.code, entry.message), entry.count));
        Ok(Self { counts: counts.collect(), ..Self::of(&[], path) })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let entries =
            self.counts.clone().into_iter().map(|((file, code, message), count)| Entry { file, code, message, count });
        let file = serde_json::json!(File { known_findings: entries.collect() });
        format!("{file:#}\n").into_bytes()
    }

    /// Takes the known findings out of `outcome`.
    pub fn apply(mut self, outcome: &mut Outcome) {
        let before = outcome.findings.len();
        outcome.findings.retain(|finding| {
            let key = self.key(finding);
            self.counts.get_mut(&key).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        outcome.known += before - outcome.findings.len();
    }

    fn key(&self, finding: &Finding) -> (String, String, String) {
        (relative(&finding.file, &self.folder), finding.rule.code.to_owned(), finding.message.clone())
    }
}
