//! The command line: flags, files, progress and printing.

mod batch;
mod commands;
mod conversion;
mod deploy;
mod disk;
mod flags;
mod plan;
mod report;
mod watch;

use std::process::ExitCode;

use animc_core::Diagnostic;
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

    /// List what was renamed or left out, in place of a one-line note
    #[arg(long, global = true, help_heading = "Printing")]
    verbose: bool,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && asks_for_json() => {
            return ExitCode::from(Reporter::new(ReportFormat::Json, false).finish(Err(bad_flags(&error))) as u8);
        }
        Err(error) => error.exit(),
    };
    let format = if cli.json { ReportFormat::Json } else { cli.format.unwrap_or_default() };
    let reporter = Reporter::new(format, cli.verbose);
    ExitCode::from(reporter.finish(batch::catching_bugs(|| cli.command.run(&reporter))) as u8)
}

/// Read from the raw arguments, for a command line that clap refuses.
fn asks_for_json() -> bool {
    let arguments: Vec<_> = std::env::args_os().take_while(|argument| argument != "--").collect();
    arguments.iter().any(|argument| argument == "--json" || argument == "--format=json")
        || arguments.windows(2).any(|pair| pair == ["--format", "json"])
}

fn bad_flags(error: &clap::Error) -> Diagnostic {
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Diagnostic::new(cause).with_code("usage").with_cure("--help lists the flags")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_flags_of_a_command_clash() {
        super::Cli::command().debug_assert();
    }
}
