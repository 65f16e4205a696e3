//! Checks Bedrock files: each by itself, then what entities refer to, then how animations move.

mod animation;
mod behaviour;
mod bounds;
mod clips;
mod controller;
mod entity;
mod file;
mod geometry;
mod ids;
mod items;
mod javascript;
mod links;
mod molang;
mod movement;
mod names;
mod registry;
mod scripts;
mod server;

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Dialect, is_emote};
use animc_bedrock::pack::{Found, Source};
use animc_files::json::{Problem, Span};
use rayon::prelude::*;

use crate::{Finding, Settings};
use geometry::Shape;
use molang::Uses;

/// The rules that hold for the files of Java Edition's mods, since they do not rest on what Bedrock accepts.
const RULES_FOR_MODS: [&str; 14] = [
    "trailing-comma",
    "duplicate-key",
    "wrong-type",
    "missing-field",
    "unknown-field",
    "key-time",
    "missing-parent",
    "parent-cycle",
    "duplicate-bone",
    "unsorted-keys",
    "missing-bone",
    "loop-pop",
    "sudden-jump",
    "long-way",
];
/// Those of them that do not hold for an emote, which has channels and values of its own.
const RULES_OF_FORM: [&str; 3] = ["wrong-type", "missing-field", "key-time"];

/// A definition, by its source and the start of its span.
type Key = (usize, usize);

fn key(source: &Source, span: Span) -> Key {
    (source.index, span.start)
}

/// A problem with its rule's own help.
fn fault(code: &'static str, span: Span, message: impl Into<String>) -> Problem {
    Problem::new(code, span, message, "")
}

/// The one fault in Molang that every mod refuses. Each has functions and names of its own.
fn unpaired_brackets(animations: &[Animation]) -> impl Iterator<Item = Problem> {
    let expressions = animations.iter().flat_map(Animation::expressions);
    let unpaired = expressions.filter(|text| text.matches('(').count() != text.matches(')').count());
    unpaired.map(|text| fault("molang-syntax", text.span, "the brackets of this expression do not pair up"))
}

/// Looking for a likely spelling takes a pass over all names, so only an entity's first faults get one.
const MOST_SUGGESTIONS: usize = 100;

/// What checking files by themselves gives.
#[derive(Default)]
struct Facts {
    /// By source.
    problems: Vec<(usize, Problem)>,
    uses: BTreeMap<Key, Uses>,
    /// Of the geometries that can be posed.
    shapes: BTreeMap<Key, Shape>,
}

impl Facts {
    fn shape(&self, geometry: Found<'_, animc_bedrock::files::Geometry>) -> Option<&Shape> {
        self.shapes.get(&key(geometry.source, geometry.span))
    }
}

pub(crate) fn check(library: &Library, checked: &BTreeSet<usize>, settings: &Settings) -> Vec<Finding> {
    let mut facts = Facts::default();
    for own in library.sources().par_iter().map(|source| file::check(library, source, settings)).collect::<Vec<_>>() {
        facts.problems.extend(own.problems);
        facts.uses.extend(own.uses);
        facts.shapes.extend(own.shapes);
    }
    let registry = registry::Registry::new(library);
    let entities: Vec<_> = library.entities().collect();
    let links: Vec<_> = entities.par_iter().map(|&entity| links::follow(library, entity, &facts, &registry)).collect();
    let of_movement = movement::check(library, checked, &links, &facts);

    let mut by_source: BTreeMap<usize, Vec<Problem>> = checked.iter().map(|&source| (source, Vec::new())).collect();
    let linked = links.iter().flat_map(|links| &links.problems).cloned();
    for (source, problem) in facts
        .problems
        .iter()
        .cloned()
        .chain(linked)
        .chain(of_movement)
        .chain(server::check(library, &facts, &registry))
        .chain(entities.iter().flat_map(|&entity| clips::check(library, entity)))
        .chain(items::check(library))
        .chain(registry::clashes(library))
    {
        by_source.entry(source).and_modify(|problems| problems.push(problem));
    }
    let place = |(source, mut problems): (usize, Vec<Problem>)| {
        let Source { path, text, json, definitions, .. } = &library.sources()[source];
        if definitions.dialect == Dialect::GeckoLib {
            problems.retain(|problem| RULES_FOR_MODS.contains(&problem.code) || problem.code.starts_with("budget-"));
            problems.extend(unpaired_brackets(&definitions.animations));
            if json.as_ref().is_ok_and(is_emote) {
                problems.retain(|problem| !RULES_OF_FORM.contains(&problem.code));
            }
        }
        let unreadable = json.as_ref().err().map(|error| Finding::from_error(error, path, text));
        unreadable.into_iter().chain(Finding::from_problems(problems, path, text))
    };
    let mut findings: Vec<Finding> = by_source.into_par_iter().flat_map_iter(place).collect();
    findings.extend(registry::case_clashes(library, checked).filter(|finding| !settings.excludes(&finding.file)));
    for source in
        checked.iter().map(|&index| &library.sources()[index]).filter(|source| source.definitions.manifest.is_some())
    {
        findings
            .extend(scripts::check(library, source).into_iter().filter(|finding| !settings.excludes(&finding.file)));
    }
    findings
}
