//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use super::{from_here, level_name};
use crate::rules::{self, Rule};
use crate::{Finding, Outcome};

pub fn sarif(outcome: &Outcome) -> Value {
    let rule = |rule: &Rule| {
        json!({
            "id": rule.code,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.reason},
            "help": {"text": rule.help},
            "defaultConfiguration": {"level": level_name(rule.level)},
        })
    };
    let driver = json!({"name": "animc", "version": env!("CARGO_PKG_VERSION"), "rules": rules::all().map(rule).collect::<Value>()});
    let results: Value = outcome.findings.iter().map(result).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    })
}

fn result(finding: &Finding) -> Value {
    let mut place = json!({"artifactLocation": {"uri": percent_encode(&from_here(&finding.file))}});
    if let Some(at) = &finding.location {
        place["region"] = json!({"startLine": at.line, "startColumn": at.column, "endColumn": at.end_column});
    }
    json!({
        "ruleId": finding.rule.code,
        "ruleIndex": rules::all().position(|rule| rule == finding.rule),
        "level": level_name(finding.level),
        "message": {"text": format!("{}\nhelp: {}", finding.message, finding.help)},
        "locations": [{"physicalLocation": place}],
    })
}

fn percent_encode(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}
