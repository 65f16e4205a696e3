//! What can be told of one file by itself.

use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Entity, Expr, RenderController};
use animc_bedrock::json::{Json, Member, Problem, Span, Text, comma_after};
use animc_bedrock::pack::{Found, Source};
use animc_molang::{Site, Version};

use super::molang::{Scanner, Uses};
use super::{Facts, animation, behaviour, controller, fault, geometry, key};
use crate::Settings;
use crate::settings::overspent;

pub(super) fn check(library: &Library, source: &Source, settings: &Settings) -> Facts {
    let (mut facts, file) = (Facts::default(), &source.definitions);
    let Ok(json) = &source.json else { return facts };
    let mut problems = file.problems.clone();
    check_json(json, &source.text, &mut problems);
    check_kind(library, source, json, &mut problems);
    check_budgets(source, settings, &mut problems);

    let (on_server, format) = (library.roots()[source.root].is_behaviour, format_of(source));
    let mut scan = |span: Span, in_controller: bool, problems: &mut Vec<Problem>, visit: &dyn Fn(&mut Scanner<'_>)| {
        let mut scanner = Scanner {
            compiler: source.compiler(),
            site: Site { on_server, in_controller },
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
        scan(item.span, false, &mut problems, &|scanner| check_render_controller(item, scanner));
    }
    if let Some(item) = &file.entity {
        scan(item.span, false, &mut problems, &|scanner| check_entity(item, format, scanner));
    }
    for item in &file.geometries {
        let shape = geometry::check(library, Found { source, item }, format, &mut problems);
        facts.shapes.extend(shape.map(|shape| (key(source, item.span), shape)));
    }
    file.behaviour.iter().for_each(|item| behaviour::check(item, &source.text, &mut problems));
    file.manifest.iter().for_each(|item| behaviour::check_manifest(item, &mut problems));
    facts.problems = problems.into_iter().map(|problem| (source.index, problem)).collect();
    facts
}

/// A version that is missing or malformed is reported once, and holds nothing back.
fn format_of(source: &Source) -> Version {
    source.definitions.format_version.as_ref().and_then(|text| text.parse().ok()).unwrap_or_default()
}

fn check_json(json: &Json, text: &str, problems: &mut Vec<Problem>) {
    let mut seen = BTreeSet::new();
    for Member { key, .. } in json.members().iter().filter(|member| !seen.insert(member.key.as_str())) {
        if !key.starts_with(['_', '/', '#']) && !key.ends_with("comment") {
            problems.push(fault(
                "duplicate-key",
                key.span,
                format!("{key} comes twice in this object, and only the last counts"),
            ));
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
        let expected = KINDS.iter().find(|(_, folder)| *folder == top && root.has_manifest);
        // An empty object is how packs blank out a file of another.
        if let Some((key, _)) = expected.filter(|_| !json.is_object() || json.members().len() > 1) {
            let problem = fault("missing-field", start, format!("a file in {top}/ needs {key:?}"));
            problems.push(Problem { cure: format!("add {key:?}, or mend its spelling"), ..problem });
        }
        return;
    };
    let side = (folder == "entities").then_some(true).or(source.definitions.is_for_client().then_some(false));
    // The game takes animations and their controllers from either of the two folders.
    let is_in_place = top == folder || (folder.starts_with("animation") && top.starts_with("animation"));
    if root.has_manifest && (!is_in_place || side.is_some_and(|on_server| on_server != root.is_behaviour)) {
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

fn check_budgets(source: &Source, settings: &Settings, problems: &mut Vec<Problem>) {
    let (budget, file) = (settings.budget(&source.path), &source.definitions);
    let mut count = |code, span, what: &str, amount: usize, unit, limit: Option<u64>| {
        problems.extend(
            overspent(what, amount as f64, unit, limit.map(|limit| limit as f64)).map(|text| fault(code, span, text)),
        );
    };
    count("budget-bytes", Span::default(), "the file", source.size, "bytes", budget.bytes);
    count(
        "budget-keys",
        Span::default(),
        "the file",
        file.animations.iter().map(Animation::key_count).sum(),
        "keys",
        budget.keys,
    );
    for geometry in &file.geometries {
        count(
            "budget-bones",
            geometry.identifier.span,
            &geometry.identifier,
            geometry.bones.len(),
            "bones",
            budget.bones,
        );
    }
    for animation in &file.animations {
        let message = overspent(&animation.id, animation.length(), "s", budget.duration);
        problems.extend(message.map(|message| fault("budget-duration", animation.id.span, message)));
    }
}

/// Checks an id that should start with `prefix`.
pub(super) fn check_id(id: &Text, prefix: &str, problems: &mut Vec<Problem>) {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-' | ':');
    let (code, what) = if !id.is_ascii() || id.is_empty() {
        ("illegal-id", "is empty or not ASCII".to_owned())
    } else if !id.to_lowercase().starts_with(prefix) {
        ("unsafe-name", format!("does not start with {prefix:?}"))
    } else if let Some(odd) = id.chars().find(|&letter| !is_plain(letter)) {
        ("unsafe-name", format!("has the character {odd:?}"))
    } else if prefix == "animation." && id.contains(|letter: char| letter.is_ascii_uppercase()) {
        ("unsafe-name", "has capitals".to_owned())
    } else {
        return;
    };
    problems.push(fault(code, id.span, format!("the id {id} {what}")));
}

/// Checks the name of a bone or a state.
pub(super) fn check_name(kind: &str, name: &Text, problems: &mut Vec<Problem>) {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(is_plain) {
        problems.push(fault(
            "unsafe-name",
            name.span,
            format!("the {kind} {name} is not a letter followed by letters, digits, _, . or -"),
        ));
    }
}

/// Checks the id of an entity or a property.
pub(super) fn check_namespaced(id: &Text, problems: &mut Vec<Problem>) {
    if id.is_ascii() && !id.split_once(':').is_some_and(|(namespace, name)| !namespace.is_empty() && !name.is_empty()) {
        problems.push(fault("unsafe-name", id.span, format!("the id {id} is not of the form namespace:name")));
    } else {
        check_id(id, "", problems);
    }
}

fn check_entity(entity: &Entity, format: Version, scanner: &mut Scanner<'_>) {
    check_namespaced(&entity.identifier, scanner.problems);
    for lines in [&entity.initialize, &entity.pre_animation] {
        scanner.script(lines, format < Version([1, 18, 20]));
    }
    scanner.script(&entity.parent_setup, false);
    let lines = || entity.initialize.iter().chain(&entity.pre_animation);
    let opens_block = lines().find(|line| line.matches('{').count() > line.matches('}').count());
    if let Some(line) = opens_block.filter(|_| format < Version([1, 26, 0])) {
        let message =
            format!("a block spans several strings, which is known to work only from format 1.26.0, not in {format}");
        scanner.problems.push(Problem::new("format-version", line.span, message, "put the whole block in one string"));
    }
    let weights = entity.animate.iter().chain(&entity.render_controllers).map(|play| &play.weight);
    let expressions =
        weights.chain(&entity.scale).chain(entity.axis_scales.iter().flatten()).filter_map(Expr::as_molang);
    expressions.chain(&entity.other_expressions).for_each(|text| drop(scanner.expression(text)));
}

fn check_render_controller(controller: &RenderController, scanner: &mut Scanner<'_>) {
    check_id(&controller.id, "controller.render.", scanner.problems);
    controller.expressions().for_each(|text| drop(scanner.expression(text)));
    let declared: Vec<String> = controller.arrays.iter().map(|array| array.name.to_lowercase()).collect();
    for (name, span) in scanner.uses.arrays.iter().filter(|(name, _)| !declared.contains(name)) {
        let problem = fault("missing-array", *span, format!("{} declares no {name}", controller.id));
        scanner.problems.push(problem.suggesting(name, declared.iter().map(String::as_str)));
    }
}
