//! `animc completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::report::{Reporter, Status};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  bash        source <(animc completions bash)
  zsh         source <(animc completions zsh)
  fish        animc completions fish | source
  PowerShell  animc completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// The shell to print the script for
    shell: Shell,
}

pub fn run(args: &Args, reporter: &Reporter) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "animc", &mut script);
    let script = String::from_utf8_lossy(&script);
    reporter.text(&script);
    reporter.json(serde_json::json!({ "script": script }));
    Status::Done
}
