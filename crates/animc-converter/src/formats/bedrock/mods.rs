//! What is read differently in the files of GeckoLib and AzureLib.

use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Dialect, UNKNOWN_FIELD};
use animc_bedrock::pack::{Found, Source};
use animc_core::Diagnostic;
use animc_files::json::Json;

use crate::ReadLog;

/// The animations that an AzureLib file takes from others by its `includes`.
pub(super) fn included<'a>(library: &'a Library, source: &'a Source, log: &mut ReadLog) -> Vec<Found<'a, Animation>> {
    let includes = source.json.as_ref().ok().and_then(|json| json.get("includes"));
    let mut names: BTreeSet<&str> = source.definitions.animations.iter().map(|item| item.id.as_str()).collect();
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for include in includes.map(Json::items).unwrap_or_default() {
        let id = include.get("file_id").and_then(Json::as_str).unwrap_or_default();
        let name = format!("{}{}", library.roots()[source.root].prefix, id.rsplit(':').next().unwrap_or(id));
        let file = library.source(&name);
        let wanted = include.get("animations").map(Json::items).unwrap_or_default().iter().filter_map(Json::as_str);
        for wanted in wanted.filter(|wanted| names.insert(wanted)) {
            let item = file.and_then(|file| file.definitions.animations.iter().find(|item| item.id.as_str() == wanted));
            match file.zip(item) {
                Some((source, item)) => found.push(Found { source, item }),
                None => missing.push(wanted),
            }
        }
    }
    if !missing.is_empty() {
        let message = format!("these included animations were not found: {}", animc_files::name_list(missing));
        let help = "keep the file in its mod's folder, with the files that it names";
        log.warnings.push(Diagnostic::new(message).with_code("missing-animation").with_cure(help));
    }
    found
}

/// Leaves out the animations whose Molang cannot be read, as the mod does, unless none would be left.
pub(super) fn drop_unreadable(animations: &mut Vec<(String, Found<'_, Animation>)>, log: &mut ReadLog) {
    let fault = |found: &Found<'_, Animation>| {
        let mut expressions = found.item.expressions().filter(|_| found.dialect == Dialect::GeckoLib);
        expressions.find_map(|text| found.source.compiler().expression(text).err())
    };
    if animations.iter().all(|(_, found)| fault(found).is_some()) {
        return;
    }
    animations.retain(|(name, found)| {
        let Some(problem) = fault(found) else { return true };
        log.warnings.push(found.source.diagnose(&problem).about(format_args!("clip {name:?} is left out")));
        false
    });
}

/// A warning for each easing that is not known, at its first use in these animations.
pub(super) fn unknown_easings<'a>(animations: impl Iterator<Item = Found<'a, Animation>>) -> Vec<Diagnostic> {
    /// Each takes a pass over the text to be placed.
    const MOST: usize = 20;
    let (mut seen, mut warnings) = (BTreeSet::new(), Vec::new());
    for Found { source, item } in animations.filter(|found| found.dialect == Dialect::GeckoLib) {
        for problem in source.definitions.problems.iter().filter(|problem| item.span.contains(problem.span)) {
            if problem.code == UNKNOWN_FIELD && seen.len() < MOST && seen.insert(&problem.message) {
                warnings.push(source.diagnose(problem));
            }
        }
    }
    warnings
}
