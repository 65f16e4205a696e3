//! Findings as text, JSON, GitHub annotations and SARIF.

mod sarif;
mod text;

use std::path::Path;

use serde_json::{Value, json};

pub use crate::rules::level_name;
pub use sarif::sarif;
pub use text::{summary, text};

use crate::{Finding, Outcome};

pub fn json(outcome: &Outcome) -> Value {
    let entry = |finding: &Finding| {
        let at = finding.location.as_ref();
        json!({
            "code": finding.rule.code,
            "severity": level_name(finding.level),
            "message": finding.message,
            "file": finding.file.to_string_lossy(),
            "line": at.map(|at| at.line),
            "column": at.map(|at| at.column),
            "source": at.map(|at| at.excerpt.concat()),
            "help": finding.help,
        })
    };
    json!({"findings": outcome.findings.iter().map(entry).collect::<Value>(), "files": outcome.files, "known": outcome.known})
}

/// One workflow command for each finding. GitHub shows only the first ten of each level on the diff.
pub fn github(outcome: &Outcome) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Finding| {
        let place = finding
            .location
            .as_ref()
            .map(|at| format!(",line={},col={},endColumn={}", at.line, at.column, at.end_column - 1));
        let (level, file) = (level_name(finding.level), property(&from_here(&finding.file)));
        let message = data(&format!("{}\nhelp: {}", finding.message, finding.help));
        format!("::{level} file={file}{},title={}::{message}\n", place.unwrap_or_default(), finding.rule.code)
    };
    outcome.findings.iter().map(command).collect()
}

/// Code hosts want paths from the top of the checkout, which is where they run a job.
fn from_here(file: &Path) -> String {
    crate::settings::relative(file, &crate::settings::absolute(Path::new("")))
}
