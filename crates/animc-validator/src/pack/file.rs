//! What can be told of one file by itself.

use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Geometry};
use animc_bedrock::pack::{Found, Source};
use animc_files::json::{Json, Member, Problem, Span, comma_after};
use animc_molang::{Site, Version, did_you_mean};

use super::molang::{Scanner, Uses};
use super::{Facts, animation, behaviour, controller, entity, fault, geometry, key};
use crate::Settings;
use crate::settings::overspent;

pub(super) fn check(library: &Library, source: &Source, settings: &Settings) -> Facts {
    let (mut facts, file) = (Facts::default(), &source.definitions);
    let Ok(json) = &source.json else { return facts };
    let mut problems = file.problems.clone();
    check_json(json, &source.text, &mut problems);
    check_kind(library, source, json, &mut problems);
    check_manifest_parts(source, json, &mut problems);
    check_budgets(source, settings, &mut problems);

    let (on_server, format) = (library.roots()[source.root].is_behaviour, format_of(source));
    let has_manifest = library.roots()[source.root].has_manifest;
    let mut scan = |span: Span, in_controller: bool, problems: &mut Vec<Problem>, visit: &dyn Fn(&mut Scanner<'_>)| {
        let mut scanner = Scanner {
            compiler: source.compiler(),
            site: Site { on_server, in_controller },
            runs_commands: on_server || !has_manifest,
            has_settled_precedence: has_manifest && source.version >= Version::C_PRECEDENCE,
            uses: Uses::default(),
            problems,
        };
        visit(&mut scanner);
        facts.uses.insert(key(source, span), scanner.uses);
    };
    for item in &file.animations {
        scan(item.span, false, &mut problems, &|scanner| animation::check(item, scanner));
    }
    for item in &file.controllers {
        scan(item.span, true, &mut problems, &|scanner| controller::check(item, format, scanner));
    }
    for item in &file.render_controllers {
        scan(item.span, false, &mut problems, &|scanner| entity::check_render_controller(item, scanner));
    }
    if let Some(item) = &file.entity {
        scan(item.span, false, &mut problems, &|scanner| entity::check(item, format, scanner));
    }
    for item in &file.geometries {
        let shape = geometry::check(library, Found { source, item }, format, &mut problems);
        facts.shapes.extend(shape.map(|shape| (key(source, item.span), shape)));
        let bindings = || item.bones.iter().filter_map(|bone| bone.binding.as_ref());
        scan(item.span, false, &mut problems, &|scanner| bindings().for_each(|text| scanner.foreign(text)));
    }
    if let Some(item) = &file.behaviour {
        scan(item.identifier.span, false, &mut problems, &|scanner| behaviour::check(item, json, scanner));
    }
    if source.name.ends_with(".molang.json") {
        scan(json.span, false, &mut problems, &|scanner| entity::check_targeting_script(json, scanner));
    }
    file.manifest.iter().for_each(|item| behaviour::check_manifest(item, &mut problems));
    facts.problems = problems.into_iter().map(|problem| (source.index, problem)).collect();
    facts
}

/// A version that is missing or malformed is reported once, and holds nothing back.
fn format_of(source: &Source) -> Version {
    source.definitions.format_version.as_ref().and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// Whether a key is one that people use for a comment.
fn is_note(key: &str) -> bool {
    key.starts_with(['_', '$', '/', '#']) || key.ends_with("comment")
}

fn check_json(json: &Json, text: &str, problems: &mut Vec<Problem>) {
    let mut seen = BTreeSet::new();
    for Member { key, .. } in json.members().iter().filter(|member| !seen.insert(member.key.as_str())) {
        if !is_note(key) {
            let message = format!("{key} comes twice in this object, and only the last counts");
            problems.push(fault("duplicate-key", key.span, message));
        }
    }
    let values = || json.members().iter().map(|member| &member.value).chain(json.items());
    if let Some(start) = values().next_back().and_then(|last| comma_after(text, last.span.end)) {
        problems.push(fault("trailing-comma", Span { start, end: start + 1 }, "a comma follows the last entry"));
    }
    values().for_each(|value| check_json(value, text, problems));
}

/// Whether the file is where the game looks for its kind, says its format, and holds what its folder is for.
fn check_kind(library: &Library, source: &Source, json: &Json, problems: &mut Vec<Problem>) {
    const KINDS: [(&str, &str); 7] = [
        ("animations", "animations"),
        ("animation_controllers", "animation_controllers"),
        ("render_controllers", "render_controllers"),
        ("minecraft:client_entity", "entity"),
        ("minecraft:attachable", "attachables"),
        ("minecraft:entity", "entities"),
        ("minecraft:geometry", "models"),
    ];
    let root = &library.roots()[source.root];
    let top = source.name[root.prefix.len()..].split_once('/').map_or("", |(top, _)| top);
    let kind_of = |member: &Member| {
        let name = if member.key.starts_with("geometry.") { "minecraft:geometry" } else { member.key.as_str() };
        KINDS.iter().find(|(key, _)| *key == name).map(|(_, folder)| (member.key.clone(), *folder))
    };
    let start = Span { start: json.span.start, end: json.span.start + 1 };
    let Some((key, folder)) = json.members().iter().find_map(kind_of).filter(|_| top != "ui") else {
        let named = [(".geo.json", "models"), (".animation.json", "animations")]
            .into_iter()
            .find_map(|(suffix, folder)| source.name.to_lowercase().ends_with(suffix).then_some(folder));
        let place = if root.has_manifest { Some(top) } else { named };
        let expected = KINDS.iter().find(|(_, folder)| Some(*folder) == place);
        // An object with nothing but a version is how packs blank out a file of another, and tools leave indexes.
        let is_meant = |kind: &str| {
            let keys = || json.members().iter().map(|member| member.key.as_str());
            let has_content = json.get("format_version").is_some() && keys().filter(|key| !is_note(key)).count() > 1;
            !json.is_object() || has_content || did_you_mean(kind, keys()).is_some()
        };
        if let Some((key, folder)) = expected.filter(|(kind, _)| is_meant(kind)) {
            let problem = fault("missing-field", start, format!("a file of {folder} needs {key:?}"));
            problems.push(Problem { help: format!("add {key:?}, or mend its spelling"), ..problem });
        }
        return;
    };
    let side = (folder == "entities").then_some(true).or(source.definitions.is_for_client().then_some(false));
    // The game takes animations and their controllers from either of the two folders.
    let is_in_place = top == folder || (folder.starts_with("animation") && top.starts_with("animation"));
    let is_skin_pack = || library.packs()[root.pack].contains(&format!("{}skins.json", root.prefix));
    if root.has_manifest
        && !is_skin_pack()
        && (!is_in_place || side.is_some_and(|on_server| on_server != root.is_behaviour))
    {
        let pack = side.map_or("", |on_server| if on_server { " of a behaviour pack" } else { " of a resource pack" });
        problems.push(fault("wrong-folder", key.span, format!("the game looks for {key} only in {folder}/{pack}")));
    }
    match json.get("format_version") {
        None => problems.push(fault("format-version", start, "the file has no \"format_version\"")),
        Some(found) if found.as_str().is_none_or(|text| text != "beta" && text.parse::<Version>().is_err()) => {
            problems.push(Problem::new(
                "wrong-type",
                found.span,
                "this is no version",
                "write a string like \"1.10.0\"",
            ));
        }
        Some(_) => {}
    }
}

/// A manifest that lacks one of its two parts is not read as one.
fn check_manifest_parts(source: &Source, json: &Json, problems: &mut Vec<Problem>) {
    let absent: Vec<_> = ["header", "modules"].into_iter().filter(|key| json.get(key).is_none()).collect();
    if let ([key], Some("manifest.json")) = (&absent[..], source.name.rsplit('/').next()) {
        let start = Span { start: json.span.start, end: json.span.start + 1 };
        problems.push(Problem::new(
            "missing-field",
            start,
            format!("a manifest needs {key:?}"),
            format!("add {key:?}"),
        ));
    }
}

fn check_budgets(source: &Source, settings: &Settings, problems: &mut Vec<Problem>) {
    let (budget, file) = (settings.budget(&source.path), &source.definitions);
    let mut count = |code, span, what: &str, amount: usize, unit, limit: Option<u64>| {
        let message = overspent(what, amount as f64, unit, limit.map(|limit| limit as f64));
        problems.extend(message.map(|message| fault(code, span, message)));
    };
    let keys = file.animations.iter().map(Animation::key_count).sum();
    count("budget-bytes", Span::default(), "the file", source.size, "bytes", budget.bytes);
    count("budget-keys", Span::default(), "the file", keys, "keys", budget.keys);
    for Geometry { identifier, bones, .. } in &file.geometries {
        count("budget-bones", identifier.span, identifier, bones.len(), "bones", budget.bones);
    }
    for animation in &file.animations {
        let message = overspent(&animation.id, animation.length(), "s", budget.duration);
        problems.extend(message.map(|message| fault("budget-duration", animation.id.span, message)));
    }
}
