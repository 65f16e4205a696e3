//! One module for each command, with its `Args` and its `run`.

mod blend;
mod build;
mod compact;
mod completions;
mod convert;
mod diff;
mod explain;
mod init;
mod inspect;
mod molang;
mod preview;
mod validate;

use animc_core::{Diagnostic, Result};

use crate::report::{ReportFormat, Reporter, Status};

#[derive(Debug, clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "one is made in a run")]
pub enum Command {
    /// Convert animation to .animc, GLB, a Bedrock pack or a data pack
    Convert(convert::Args),
    /// Make an .animc or the animations of a Bedrock pack smaller
    Compact(compact::Args),
    /// Find faults in files and packs before the game does
    Validate(validate::Args),
    /// Describe a rule of `validate`
    Explain(explain::Args),
    /// Show a file's rig, clips, events and sizes
    Inspect(inspect::Args),
    /// Measure how far two files' motion is apart
    Diff(diff::Args),
    /// Generate Molang that aims bones at the world, or evaluate an expression
    Molang(molang::Args),
    /// Bake a mix of clips into a new clip
    Blend(blend::Args),
    /// Write an animc.toml for a file, as the place to go on from
    Init(init::Args),
    /// Build what animc.toml describes
    Build(build::Args),
    /// Show the motion as a web page, a contact sheet or a GIF
    Preview(preview::Args),
    /// Print the script that makes a shell complete animc's flags
    Completions(completions::Args),
}

impl Command {
    pub fn run(&self, reporter: &Reporter) -> Result<Status> {
        if matches!(reporter.format(), ReportFormat::Github | ReportFormat::Sarif) && !matches!(self, Self::Validate(_))
        {
            return Err(Diagnostic::new("only `validate` prints that format").with_cure("give --format text or json"));
        }
        match self {
            Self::Convert(args) => convert::run(args, reporter),
            Self::Compact(args) => compact::run(args, reporter),
            Self::Validate(args) => validate::run(args, reporter),
            Self::Explain(args) => explain::run(args, reporter),
            Self::Inspect(args) => inspect::run(args, reporter),
            Self::Diff(args) => diff::run(args, reporter),
            Self::Molang(args) => molang::run(args, reporter),
            Self::Blend(args) => blend::run(args, reporter),
            Self::Init(args) => init::run(args, reporter),
            Self::Build(args) => build::run(args, reporter),
            Self::Preview(args) => preview::run(args, reporter),
            Self::Completions(args) => Ok(completions::run(args, reporter)),
        }
    }
}
