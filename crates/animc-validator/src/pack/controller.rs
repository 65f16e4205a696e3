//! The states and transitions of one animation controller.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::files::{Controller, Expr};
use animc_files::json::Text;
use animc_molang::Version;

use super::fault;
use super::molang::Scanner;
use super::names::{check_id, check_name};

pub(super) fn check(controller: &Controller, format: Version, scanner: &mut Scanner<'_>) {
    let (id, mut places) = (&controller.id, BTreeMap::new());
    check_id(id, "controller.animation.", scanner.problems);
    for (index, state) in controller.states.iter().enumerate() {
        for condition in state.transitions.iter().filter_map(|transition| transition.condition.as_molang()) {
            scanner.condition(condition, format < Version([1, 17, 30]));
        }
        let inputs = state.variables.iter().map(|variable| &variable.input);
        let expressions = state.animations.iter().map(|play| &play.weight).chain(inputs).filter_map(Expr::as_molang);
        expressions.for_each(|text| drop(scanner.expression(text)));
        scanner.actions(&state.on_entry);
        scanner.actions(&state.on_exit);
        for script in state.particles.iter().filter_map(|particle| particle.pre_effect_script.as_ref()) {
            scanner.foreign(script);
        }
        for variable in &state.variables {
            scanner.uses.writes.extend([format!("v.{}", variable.name.to_lowercase())]);
        }

        check_name("state", &state.name, scanner.problems);
        if *places.entry(state.name.to_lowercase()).or_insert(index) != index {
            let message = format!("{id} has the state {} in another case too", state.name);
            scanner.problems.push(fault("case-clash", state.name.span, message));
        }
        let empty =
            |span| fault("empty-animations", span, format!("the state {} has an empty \"animations\"", state.name));
        scanner.problems.extend(state.empty_animations.map(empty));
    }

    let place = |name: &Text| places.get(&name.to_lowercase()).copied();
    let targets = controller.states.iter().flat_map(|state| &state.transitions).map(|transition| &transition.target);
    let missing: Vec<&Text> =
        controller.initial_state.iter().chain(targets).filter(|name| place(name).is_none()).collect();
    for name in &missing {
        let problem = fault("missing-state", name.span, format!("{id} has no state {name}"));
        scanner.problems.push(problem.suggesting(name, places.keys().map(String::as_str).take(1000)));
    }
    if controller.initial_state.is_none() && controller.initial().is_none() {
        let message = format!("{id} has no \"initial_state\" and no state \"default\"");
        scanner.problems.push(fault("no-initial-state", id.span, message));
    }
    // A misspelled target is the likely reason why a state cannot be reached.
    let Some(initial) = controller.initial().filter(|_| missing.is_empty()) else { return };
    let (mut reached, mut waiting) = (BTreeSet::from([initial]), vec![initial]);
    while let Some(state) = waiting.pop() {
        let next = controller.states[state].transitions.iter().filter_map(|transition| place(&transition.target));
        waiting.extend(next.filter(|&state| reached.insert(state)));
    }
    for state in
        controller.states.iter().filter(|state| place(&state.name).is_some_and(|index| !reached.contains(&index)))
    {
        let message = format!("no transition of {id} leads to {}", state.name);
        scanner.problems.push(fault("unreachable-state", state.name.span, message));
    }
}
