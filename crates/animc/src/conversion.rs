//! What `convert`, `blend` and `compact` tell about one input.

use std::path::PathBuf;

use animc_converter::{OutputFormat, is_own_output};
use animc_core::{Asset, Diagnostic, Result};
use animc_files::{Content, Written};
use animc_transform::Report;
use serde_json::{Value, json};

use crate::disk::{self, Changes};
use crate::plan::Job;
use crate::report::{Reporter, accuracy_json, path_json, size};

#[derive(Debug)]
pub struct Conversion {
    line: String,
    entry: Value,
    warnings: Vec<Diagnostic>,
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
    pub fn stage(job: &Job, input_bytes: u64, written: Written, changes: &mut Changes) -> Result<Self> {
        let output_bytes = written.content.bytes();
        if job.is_named {
            changes.put(&job.output, written.content)?;
        } else {
            changes.put_unnamed(&job.output, written.content, is_own_output)?;
        }
        let mut beside: Vec<PathBuf> = Vec::new();
        for (suffix, content) in written.beside {
            let path = disk::beside(&job.output, &suffix);
            changes.put_unnamed(&path, content, is_own_output)?;
            beside.push(path);
        }
        if let Some((path, folder)) = written.companion {
            changes.put(&path, Content::Folder(folder))?;
            beside.push(path);
        }

        let (input, output) = (job.input.display(), job.output.display());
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
        Ok(Self { line: parts.join(", "), entry, warnings })
    }

    /// Prints the warnings and the closing line, and gives the entry for `--json`.
    pub fn report(self, reporter: &Reporter) -> Value {
        reporter.warn_all(&self.warnings);
        reporter.line(self.line);
        self.entry
    }
}
