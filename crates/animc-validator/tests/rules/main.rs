//! Every rule against a fixture that fires it and a near miss that does not.
#![allow(clippy::unwrap_used)]

mod cases;
mod project;

use std::collections::BTreeSet;

use animc_project::checks::Override;
use animc_validator::{Level, rules};
use project::{ANIMATION, ENTITY, Project, edit, good};

#[test]
fn each_rule_fires_alone_and_passes_its_near_miss() {
    assert_eq!(good().findings(), []);
    let all =
        [cases::files(), cases::packs(), cases::references(), cases::server(), cases::animations(), cases::scripts()]
            .concat();
    let is_wrong = |(code, fires, passes): &&cases::Case| fires.codes() != [*code] || !passes.codes().is_empty();
    let messages =
        |project: &Project| project.findings().into_iter().map(|it| (it.rule.code, it.message)).collect::<Vec<_>>();
    let wrong: Vec<_> = all
        .iter()
        .filter(is_wrong)
        .map(|(code, fires, passes)| format!("{code}: {:?} / {:?}", messages(fires), messages(passes)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(all.iter().map(|case| case.0).collect::<BTreeSet<_>>(), rules::all().map(|rule| rule.code).collect());
}

#[test]
fn a_finding_points_inside_the_molang_string() {
    let findings = edit(ENTITY, "* 16;\"", "* 16;\", \"v.b =\\t q.is_babe;\"").findings();
    let at = findings[0].location.clone().unwrap();
    assert_eq!((at.line, &*at.excerpt[1], &*findings[0].help), (6, "q.is_babe", "did you mean `q.is_baby`?"));
}

#[test]
fn levels_follow_the_last_setting_that_matches_the_path() {
    let levels = |paths: &[&str]| {
        let mut project = edit(ANIMATION, "v.reach", "v.other");
        project.validate.rules.insert("unset-variable".to_owned(), Level::Error);
        let rules = [("unset-variable".to_owned(), Level::Off)].into();
        project.validate.overrides.push(Override { paths: paths.iter().map(|&path| path.to_owned()).collect(), rules });
        project.findings().iter().map(|finding| finding.level).collect::<Vec<_>>()
    };
    assert_eq!(levels(&["rp/entity", "rp/*.json"]), [Level::Error]);
    for matching in ["rp", "animations/", "./rp/*/arm.json", "rp\\animations\\**", "*.json"] {
        assert_eq!(levels(&[matching]), [], "{matching}");
    }
}

#[test]
fn the_docs_page_is_current() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference/rules.md")).unwrap();
    assert!(
        page.replace("\r\n", "\n") == rules::markdown(),
        "run `animc explain --markdown > docs/reference/rules.md`"
    );
}
