//! What `convert`, `blend` and `compact` tell about one input.

use std::path::PathBuf;

use animc_addon::Deployed;
use animc_converter::{OutputFormat, is_own_output};
use animc_core::{Asset, Diagnostic, Result};
use animc_files::{Content, Written};
use animc_transform::Report;
use serde_json::{Value, json};

use crate::deploy::DeployReport;
use crate::disk::{self, Changes};
use crate::plan::Job;
use crate::report::{Reporter, accuracy_json, path_json, size};

#[derive(Debug)]
pub struct Conversion {
    line: String,
    /// A table to print under the line.
    pub rows: Vec<Vec<String>>,
    entry: Value,
    warnings: Vec<Diagnostic>,
    deployed: Option<DeployReport>,
}

/// Adds the kind of output, its count of clips and what the transforms measured.
pub fn add_kind(written: &mut Written, target: OutputFormat, asset: &Asset, report: &Report) {
    report.retarget.iter().for_each(|retarget| retarget.add_to(written));
    written.summary.extend(report.look.map(|look| look.to_string()));
    let keys = [("to", target.name().into()), ("clips", asset.clips.len().into()), ("look", json!(report.look))];
    written.details.extend(keys.map(|(key, value)| (key.to_owned(), value)));
}

impl Conversion {
    /// Adds what was written to `changes`, and keeps what there is to say about it.
    pub fn stage(job: &Job, input_bytes: u64, mut written: Written, changes: &mut Changes) -> Result<Self> {
        let output_bytes = written.content.bytes();
        let content = std::mem::replace(&mut written.content, Content::File(Vec::new()));
        if job.is_named {
            changes.put(&job.output, content)?;
        } else {
            changes.put_unnamed(&job.output, content, is_own_output)?;
        }
        let mut beside: Vec<PathBuf> = Vec::new();
        for (suffix, content) in std::mem::take(&mut written.beside) {
            let path = disk::beside(&job.output, &suffix);
            changes.put_unnamed(&path, content, is_own_output)?;
            beside.push(path);
        }
        if let Some((path, folder)) = written.companion.take() {
            changes.put(&path, Content::Folder(folder))?;
            beside.push(path);
        }
        Ok(Self::describe(job, &job.output.display().to_string(), [input_bytes, output_bytes], &beside, written))
    }

    /// What there is to say of an input that goes only into the game.
    pub fn of_deployed(job: &Job, input_bytes: u64, written: Written, deployed: &Deployed) -> Self {
        Self::describe(job, "the game", [input_bytes, deployed.bytes()], &[], written)
    }

    /// Adds the packs in the game to `changes` too.
    pub fn deploy(&mut self, deployed: Deployed, changes: &mut Changes) -> Result<()> {
        let report = DeployReport::stage(deployed, changes)?;
        self.entry["deployed"] = report.entry.clone();
        self.deployed = Some(report);
        Ok(())
    }

    fn describe(
        job: &Job,
        output: &str,
        [input_bytes, output_bytes]: [u64; 2],
        beside: &[PathBuf],
        written: Written,
    ) -> Self {
        let input = job.input.display();
        let mut parts = vec![format!("{input} {} -> {output} {}", size(input_bytes), size(output_bytes))];
        parts.extend(beside.iter().map(|path| path.display().to_string()));
        parts.extend(written.summary);
        let is_retargeted = written.details.contains_key("retarget");
        let lossless = if is_retargeted { "exact keys" } else { "no motion lost" };
        parts.push(written.accuracy.as_ref().map_or_else(|| lossless.to_owned(), ToString::to_string));
        let mut entry = json!({
            "input": path_json(&job.input),
            "input_bytes": input_bytes,
            "output": path_json(&job.output),
            "output_bytes": output_bytes,
            "beside": beside.iter().map(|path| path_json(path)).collect::<Value>(),
            "worst": written.accuracy.as_ref().map(accuracy_json),
        });
        written.details.into_iter().for_each(|(key, value)| entry[key] = value);
        let warnings = written.warnings.into_iter().map(|warning| warning.in_file(&job.input)).collect();
        Self { line: parts.join(", "), rows: Vec::new(), entry, warnings, deployed: None }
    }

    /// Prints the warnings and the closing line, and gives the entry for `--json`.
    pub fn report(self, reporter: &Reporter) -> Value {
        reporter.warn_all(&self.warnings);
        reporter.line(self.line);
        reporter.table("<<", &self.rows);
        if let Some(deployed) = self.deployed {
            deployed.print(reporter);
        }
        self.entry
    }
}
