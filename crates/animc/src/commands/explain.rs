//! `animc explain`.

use animc_core::Result;
use animc_validator::report::level_name;
use animc_validator::rules::{self, Rule};
use serde_json::{Value, json};

use crate::report::{Reporter, Status};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc explain
  animc explain unknown-query")]
pub struct Args {
    /// The code of a rule, as a finding shows it; without one, all rules are listed
    code: Option<String>,

    /// Print all rules as a Markdown page
    #[arg(long, conflicts_with = "code")]
    markdown: bool,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    if let Some(code) = &args.code {
        let rule = Rule::find(code)?;
        let Rule { code, level, summary, reason, help, .. } = rule;
        reporter.text(&format!("{code} ({})\n\n{summary}\n{reason}\n\nhelp: {help}\n", level_name(*level)));
        reporter.json(describe(rule));
        return Ok(Status::Done);
    }
    if args.markdown {
        reporter.text(&rules::markdown());
    } else {
        let row = |rule: &Rule| [rule.code, level_name(rule.level), rule.summary].map(str::to_owned).into();
        reporter.table("<<<", &rules::all().map(row).collect::<Vec<_>>());
    }
    reporter.json(json!({"rules": rules::all().map(describe).collect::<Value>()}));
    Ok(Status::Done)
}

fn describe(Rule { code, level, summary, reason, help, .. }: &Rule) -> Value {
    json!({"code": code, "severity": level_name(*level), "summary": summary, "reason": reason, "help": help})
}
