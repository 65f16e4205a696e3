//! Findings for people, with ANSI colours that the printer strips where no terminal shows them.

use unicode_width::UnicodeWidthStr;

use super::level_name;
use crate::{Finding, Level, Outcome};

const BOLD: &str = "\x1B[1m";
const BLUE: &str = "\x1B[1;34m";
const RESET: &str = "\x1B[0m";

/// Each finding with its source line and its help.
pub fn text(outcome: &Outcome) -> String {
    outcome.findings.iter().map(render).collect()
}

/// The closing line, such as `12 files checked: 1 error, 3 warnings`.
pub fn summary(outcome: &Outcome) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let found = if outcome.findings.is_empty() {
        "no findings".to_owned()
    } else {
        [Level::Error, Level::Warning].map(|level| counted(outcome.count(level), level_name(level))).join(", ")
    };
    let known = if outcome.known > 0 { format!(" ({} more in the baseline)", outcome.known) } else { String::new() };
    format!("{} checked: {found}{known}", counted(outcome.files, "file"))
}

fn render(finding: &Finding) -> String {
    let colour = if finding.level == Level::Error { "\x1B[1;31m" } else { "\x1B[1;33m" };
    let (level, code, file) = (level_name(finding.level), finding.rule.code, tame(&finding.file.to_string_lossy()));
    let title = format!("{colour}{level}[{code}]{RESET}{BOLD}: {}{RESET}", tame(&finding.message));
    let help = format!("{BLUE}={RESET} help: {}", tame(&finding.help));
    let Some(at) = &finding.location else { return format!("{title}\n {BLUE}-->{RESET} {file}\n  {help}\n\n") };
    let [before, fault, after] = at.excerpt.each_ref().map(|part| tame(part));
    let (before, line) = (before.trim_start(), at.line);
    let margin = " ".repeat(line.to_string().len());
    let marks = format!("{}{colour}{}{RESET}", " ".repeat(before.width()), "^".repeat(fault.width().max(1)));
    format!(
        "{title}\n{margin}{BLUE}-->{RESET} {file}:{line}:{}\n{BLUE}{line} |{RESET} {before}{fault}{after}\n\
         {margin} {BLUE}|{RESET} {marks}\n{margin} {help}\n\n",
        at.column
    )
}

/// Text from a file must not steer the terminal.
fn tame(text: &str) -> String {
    text.replace('\t', " ").replace(char::is_control, "\u{FFFD}")
}
