//! `animc validate`.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use animc_files::Content;
use animc_project::config::Project;
use animc_validator::{Baseline, Level, Settings, report};

use crate::disk::Changes;
use crate::plan;
use crate::report::{ReportFormat, Reporter, Status, counted};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc validate boxer.mcaddon
  animc validate RP BP --strict
  animc validate . --format github   marks the findings in a pull request")]
pub struct Args {
    /// Files, folders and archives; packs that are given together may refer to each other
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// A pack whose ids may be referred to; vanilla's are built in (repeatable)
    #[arg(long, value_name = "PACK")]
    base: Vec<PathBuf>,

    /// Silence a rule (repeatable)
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Make a rule a warning (repeatable)
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    warn: Vec<String>,

    /// Make a rule an error (repeatable)
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<String>,

    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Accept the present findings by listing them in this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,

    /// The file of settings and budgets [default: the animc.toml at or above the first path, or the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Follow the paths in a glTF, and the links in a pack, that lead out of its folder
    #[arg(long)]
    allow_outside: bool,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let project = args.project()?;
    let paths: Vec<PathBuf> = args.paths.iter().flat_map(|path| plan::expand_wildcards(path)).collect();
    let mut outcome = animc_validator::validate(&paths, &args.settings(project.as_ref())?);
    outcome.failures.iter().for_each(|failure| reporter.error(failure));
    let configured =
        project.as_ref().and_then(|project| Some(project.path_of(project.config.validate.baseline.as_ref()?)));
    if let Some(path) = &args.write_baseline {
        if !outcome.failures.is_empty() {
            return Err(
                Diagnostic::new("the baseline is not written, as it would lack what could not be read").in_file(path)
            );
        }
        if path.exists() {
            Baseline::open(path).map_err(|error| error.with_cure("name a new file, or an earlier baseline"))?;
        }
        let (baseline, mut changes) = (Baseline::of(&outcome.findings, path), Changes::default());
        changes.put(path, Content::File(baseline.to_bytes()))?;
        changes.commit()?;
        reporter.note(&format!("{}: {} accepted", path.display(), counted(outcome.findings.len(), "finding")));
        baseline.apply(&mut outcome);
    } else if let Some(path) = args.baseline.as_ref().or(configured.as_ref()) {
        Baseline::open(path)?.apply(&mut outcome);
    }
    if outcome.files == 0 && outcome.failures.is_empty() {
        reporter
            .warn(&Diagnostic::new("there is nothing to check").with_cure("name packs, .animc files, dumps or glTF"));
    }
    match reporter.format() {
        ReportFormat::Text => reporter.text(&report::text(&outcome)),
        ReportFormat::Json => reporter.json(report::json(&outcome)),
        ReportFormat::Github => reporter.text(&report::github(&outcome)),
        ReportFormat::Sarif => reporter.raw(&format!("{:#}\n", report::sarif(&outcome))),
    }
    reporter.line(report::summary(&outcome));
    let strict = args.strict || project.is_some_and(|project| project.config.validate.strict);
    Ok(if outcome.fails(strict) { Status::Findings } else { Status::Done })
}

impl Args {
    fn project(&self) -> Result<Option<Project>> {
        let near_input =
            || self.paths.first().and_then(|path| Project::find(if path.is_dir() { path } else { path.parent()? }));
        let path = self.config.clone().or_else(near_input).or_else(|| Project::find(Path::new("")));
        path.map(|path| Project::open(&path)).transpose()
    }

    fn settings(&self, project: Option<&Project>) -> Result<Settings> {
        let mut settings = match project {
            Some(project) => Settings::new(&project.path_of(""), &project.config.validate, &project.config.budget)
                .map_err(|error| error.in_file(&project.source.path))?,
            None => Settings::default(),
        };
        settings.read.allow_outside = self.allow_outside;
        settings.bases.extend(self.base.iter().cloned());
        for (codes, level) in [(&self.warn, Level::Warning), (&self.deny, Level::Error), (&self.ignore, Level::Off)] {
            codes.iter().try_for_each(|code| settings.set_level(code, level))?;
        }
        Ok(settings)
    }
}
