//! The Molang of one client entity or render controller.

use animc_bedrock::files::{Entity, Expr, RenderController};
use animc_files::json::{Json, Problem, Text};
use animc_molang::Version;

use super::fault;
use super::molang::Scanner;
use super::names::{check_id, check_namespaced};

pub(super) fn check(entity: &Entity, format: Version, scanner: &mut Scanner<'_>) {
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

pub(super) fn check_render_controller(controller: &RenderController, scanner: &mut Scanner<'_>) {
    check_id(&controller.id, "controller.render.", scanner.problems);
    controller.expressions().for_each(|text| drop(scanner.expression(text)));
    let declared: Vec<String> = controller.arrays.iter().map(|array| array.name.to_lowercase()).collect();
    for (name, span) in scanner.uses.arrays.iter().filter(|(name, _)| !declared.contains(name)) {
        let problem = fault("missing-array", *span, format!("{} declares no {name}", controller.id));
        scanner.problems.push(problem.suggesting(name, declared.iter().map(String::as_str)));
    }
}

/// The file that `convert --target` writes.
pub(super) fn check_targeting_script(root: &Json, scanner: &mut Scanner<'_>) {
    let strings = |list: &Json| -> Vec<Text> { list.items().iter().filter_map(Json::as_text).collect() };
    for lines in ["initialize", "pre_animation"].into_iter().filter_map(|key| root.get(key)) {
        scanner.script(&strings(lines), false);
    }
    let channels = root.get("bones").into_iter().flat_map(Json::members).flat_map(|bone| bone.value.members());
    channels.flat_map(|channel| strings(&channel.value)).for_each(|text| drop(scanner.expression(&text)));
}
