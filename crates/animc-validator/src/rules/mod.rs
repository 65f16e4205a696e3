//! The one table of rules, which feeds the findings, `animc explain`, SARIF and `docs/reference/rules.md`.

use std::sync::LazyLock;

use animc_core::{Diagnostic, Result};

use crate::Level;

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Stable: settings and baselines refer to it.
    pub code: &'static str,
    pub level: Level,
    pub group: &'static str,
    pub summary: &'static str,
    /// What happens in the game, and when the rule fires.
    pub reason: &'static str,
    pub help: &'static str,
}

/// Paragraphs that are a `# group`, or a rule in four lines: its code and level, summary, reason and help.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let lines: Vec<&str> = include_str!("table.txt").lines().collect();
    let (mut rules, mut group) = (Vec::new(), "");
    for paragraph in lines.split(|line| line.is_empty()) {
        match *paragraph {
            [heading] => group = heading.trim_start_matches("# "),
            [head, summary, reason, help] => {
                let (code, level) = head.split_once(' ').unwrap_or_default();
                let level = if level == "error" { Level::Error } else { Level::Warning };
                rules.push(Rule { code, level, group, summary, reason, help });
            }
            _ => debug_assert!(false, "not a rule: {paragraph:?}"),
        }
    }
    rules
});

/// `error`, `warning` or `off`.
pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Off => "off",
        Level::Warning => "warning",
        Level::Error => "error",
    }
}

/// Every rule, group by group.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter()
}

impl Rule {
    /// # Errors
    /// If there is no rule of that code.
    pub fn find(code: &str) -> Result<&'static Self> {
        all().find(|rule| rule.code.eq_ignore_ascii_case(&code.replace('_', "-"))).ok_or_else(|| {
            let near = animc_molang::did_you_mean(code, all().map(|rule| rule.code));
            let help =
                near.map_or_else(|| "`animc explain` lists them".to_owned(), |near| format!("did you mean {near:?}?"));
            Diagnostic::new(format!("there is no rule {code:?}")).with_cure(help)
        })
    }

    /// The rule for the code of a check or of a reader's error. A fault with no rule of its own is one of structure.
    pub(crate) fn for_code(code: &str) -> &'static Self {
        let code = match code {
            "syntax" => "json-syntax",
            "format" | "version" => "unsupported",
            "io" | "uri" => "unreadable",
            other => other,
        };
        all().find(|rule| rule.code == code).unwrap_or(&RULES[0])
    }
}

/// The page `docs/reference/rules.md`.
pub fn markdown() -> String {
    let mut page =
        "# Rules\n\nWhat [`animc validate`](validate.md) checks. `animc explain CODE` gives a rule's reason and its \
        remedy, and\n`animc explain --markdown` prints this page.\n"
            .to_owned();
    for group in RULES.chunk_by(|a, b| a.group == b.group) {
        page += &format!("\n## {}\n\n", group[0].group);
        for Rule { code, level, summary, .. } in group {
            page += &format!("- `{code}` ({}): {summary}\n", level_name(*level));
        }
    }
    page
}
