//! The command line: flags, files, progress and printing.

mod batch;
mod commands;
mod conversion;
mod disk;
mod flags;
mod plan;
mod report;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::report::{ReportFormat, Reporter};

/// Takes animation from Blender or glTF into Minecraft, inside a measured tolerance.
#[derive(Debug, Parser)]
#[command(name = "animc", version, max_term_width = 110)]
#[command(after_help = "Exit status: 0 done or clean, 1 findings, 2 could not do it.")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print one JSON document instead of text
    #[arg(long, global = true, conflicts_with = "format", help_heading = "Printing")]
    json: bool,

    /// How to print the result; github and sarif are for `validate`
    #[arg(long, global = true, value_enum, value_name = "FORMAT", help_heading = "Printing")]
    format: Option<ReportFormat>,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let reporter = Reporter::new(if cli.json { ReportFormat::Json } else { cli.format.unwrap_or_default() });
    ExitCode::from(reporter.finish(batch::catching_bugs(|| cli.command.run(&reporter))) as u8)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_flags_of_a_command_clash() {
        super::Cli::command().debug_assert();
    }
}
