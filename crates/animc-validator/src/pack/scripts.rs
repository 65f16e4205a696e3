//! The modules that a behavior pack's entry script loads: what they import, and what they need of the script API.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use animc_bedrock::pack::{Source, has_extension};
use animc_bedrock::{Library, Pack};
use animc_files::json::{Json, Problem, Span};
use animc_files::text::decode;
use animc_molang::Version;

use super::fault;
use super::javascript::{Token, tokens};
use crate::Finding;

const API: &str = "@minecraft/server";

/// The first stable version of the API with each export, member or method.
static FIRST_VERSIONS: LazyLock<BTreeMap<&str, Version>> = LazyLock::new(|| {
    let sections = include_str!("script_api.txt").split('[').filter_map(|section| section.split_once(']'));
    let versions = sections.filter_map(|(version, names)| Some((version.parse().ok()?, names)));
    versions.flat_map(|(version, names)| names.split_whitespace().map(move |name| (name, version))).collect()
});

/// Checks the scripts of the pack whose manifest is `source`.
pub(super) fn check(library: &Library, source: &Source) -> Vec<Finding> {
    let (Ok(manifest), root) = (&source.json, &library.roots()[source.root]) else { return Vec::new() };
    let (pack, folder) = (&library.packs()[root.pack], format!("{}scripts/", root.prefix));
    let list = |key: &str| manifest.get(key).map_or(&[][..], Json::items);
    let Some(entry) = list("modules").iter().find_map(|module| module.get("entry")?.as_text()) else {
        return Vec::new();
    };
    let Some(first) = resolve(pack, &root.prefix, &entry).or_else(|| resolve(pack, &folder, &entry)) else {
        // Scripts that are compiled or bundled are not there yet.
        let has = |extension| pack.names_under(&folder).any(|name| has_extension(name, &[extension]));
        let problem = fault("missing-import", entry.span, format!("the pack has no entry script {entry}"));
        return Finding::from_problems(
            Vec::from_iter((has("js") && !has("ts")).then_some(problem)),
            &source.path,
            &source.text,
        );
    };
    let dependencies: BTreeMap<&str, &Json> =
        list("dependencies").iter().filter_map(|item| Some((item.get("module_name")?.as_str()?, item))).collect();
    // Old manifests name the game's modules by UUID.
    let are_all_named = !dependencies.is_empty()
        || list("dependencies").iter().all(|item| item.get("version").is_none_or(Json::is_array));

    let (mut texts, mut waiting) = (BTreeMap::new(), vec![first]);
    let mut problems: BTreeMap<String, Vec<Problem>> = BTreeMap::new();
    while let Some(name) = waiting.pop() {
        let text = pack.read(&name).ok().and_then(|bytes| Some(decode(&bytes).ok()?.into_owned()));
        let Some(text) = text.filter(|_| !texts.contains_key(&name)) else { continue };
        let own_folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        for (specifier, span) in imports(&tokens(&text)) {
            let found = resolve(pack, own_folder, specifier)
                .or_else(|| resolve(pack, &folder, specifier).filter(|_| !specifier.starts_with('.')));
            let problem = match found {
                Some(module) => {
                    waiting.push(module);
                    continue;
                }
                None if !specifier.starts_with("@minecraft/") && !specifier.starts_with("mojang-") => {
                    fault("missing-import", span, format!("the pack has no module {specifier:?}"))
                }
                None if dependencies.contains_key(specifier) || !are_all_named || specifier == "@minecraft/common" => {
                    continue;
                }
                None => {
                    let message = format!("the manifest does not depend on {specifier}");
                    Problem::new("missing-import", span, message, "add it to the manifest's \"dependencies\"")
                }
            };
            problems.entry(name.clone()).or_default().push(problem);
        }
        texts.insert(name, text);
    }
    if let Some(stated) = dependencies.get(API).and_then(|api| stable_version(api.get("version")?)) {
        let modules: Vec<(&String, Vec<Token>)> = texts.iter().map(|(name, text)| (name, tokens(text))).collect();
        let own = modules.iter().flat_map(|(_, tokens)| own_names(tokens)).collect();
        for (name, tokens) in &modules {
            problems.entry((*name).clone()).or_default().extend(check_api(tokens, stated, &own));
        }
    }
    let place = |(name, problems): (String, _)| Finding::from_problems(problems, &pack.path_of(&name), &texts[&name]);
    problems.into_iter().flat_map(place).collect()
}

/// A beta has members that became stable only later, so nothing can be said of it.
fn stable_version(version: &Json) -> Option<Version> {
    let parts: Vec<String> = version.items().iter().filter_map(Json::as_f64).map(|part| part.to_string()).collect();
    version
        .as_str()
        .map_or_else(|| parts.join("."), str::to_owned)
        .parse()
        .ok()
        .filter(|_| !version.as_str().is_some_and(|text| text.contains('-')))
}

/// The file that `specifier` means from `folder`. The game adds a missing `.js`.
fn resolve(pack: &Pack, folder: &str, specifier: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(specifier.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    let name = parts.join("/");
    [format!("{name}.js"), name].into_iter().rfind(|name| pack.contains(name))
}

/// The specifier of each `import "x"` and `from "x"`. A dynamic import may be meant to fail.
fn imports<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, Span)> {
    let pairs = tokens.windows(2).filter(|pair| matches!(pair[0].text, "import" | "from"));
    pairs.filter_map(|pair| Some((pair[1].string()?, pair[1].span))).collect()
}

/// The names that a module may define itself: all but the members that it only reads.
fn own_names<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let is_own = |near: &&[Token]| !matches!(near[0].text, "." | "?.") || near[2].text == "=";
    tokens.windows(3).filter(is_own).map(|near| near[1].text).collect()
}

/// The first use of each thing that the `stated` version lacks. One that `?.` guards passes.
fn check_api(tokens: &[Token], stated: Version, own: &BTreeSet<&str>) -> Vec<Problem> {
    let text = |at: Option<usize>| at.and_then(|at| tokens.get(at)).map_or("", |token| token.text);
    let mut uses: Vec<(String, Span)> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.string() == Some(API) && text(at.checked_sub(2)) == "}" {
            let listed = (0..at - 2).rev().take_while(|&before| tokens[before].text != "{");
            let exported = listed.filter(|&name| text(name.checked_sub(1)) != "as");
            uses.extend(exported.map(|name| (tokens[name].text.to_owned(), tokens[name].span)));
        }
        if !token.is_name() || text(at.checked_sub(1)) != "." || text(Some(at + 1)) == "?." {
            continue;
        }
        let [parent, dot, grandparent] = [2, 3, 4].map(|back| text(at.checked_sub(back)));
        // A variable called `camera` may be anything, but a member of that name is the player's.
        if parent != "camera" || dot == "." {
            uses.push((format!("{parent}.{}", token.text), token.span));
        }
        uses.push((format!("{grandparent}{dot}{parent}.{}", token.text), token.span));
        if text(Some(at + 1)) == "(" && !own.contains(token.text) {
            uses.push((format!(".{}", token.text), token.span));
        }
    }
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for (name, span) in uses {
        let is_new =
            |first: &&Version| **first > stated && problems.last().is_none_or(|last: &Problem| last.span != span);
        if let Some(first) = FIRST_VERSIONS.get(&*name).filter(is_new).filter(|_| seen.insert(name.clone())) {
            let message =
                format!("{} needs {API} {first}, and the manifest asks for {stated}", name.trim_start_matches('.'));
            problems.push(fault("script-api", span, message));
        }
    }
    problems
}
