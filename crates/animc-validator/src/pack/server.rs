//! Follows what the entities of behaviour packs refer to: their own animations, controllers and properties.

use std::collections::BTreeMap;

use animc_bedrock::Library;
use animc_bedrock::files::{Behaviour, Controller};
use animc_bedrock::pack::Source;
use animc_files::json::{Json, Problem, Span, Text};

use super::behaviour::{animated, described};
use super::registry::Registry;
use super::{Facts, fault, key};

/// An animation or a controller of a behaviour pack.
#[derive(Clone, Copy)]
struct Definition<'a> {
    source: &'a Source,
    span: Span,
    controller: Option<&'a Controller>,
}

/// By id in lower case.
type Definitions<'a> = BTreeMap<String, Vec<Definition<'a>>>;

pub(super) fn check(library: &Library, facts: &Facts, registry: &Registry<'_>) -> Vec<(usize, Problem)> {
    let sources = || library.sources().iter().filter(|source| library.roots()[source.root].is_behaviour);
    let mut definitions = Definitions::new();
    for source in sources() {
        let animations = source.definitions.animations.iter().map(|item| (&item.id, item.span, None));
        let controllers = source.definitions.controllers.iter().map(|item| (&item.id, item.span, Some(item)));
        for (id, span, controller) in animations.chain(controllers) {
            definitions.entry(id.to_lowercase()).or_default().push(Definition { source, span, controller });
        }
    }
    let mut problems = Vec::new();
    for source in sources().filter(|source| source.definitions.faults().next().is_none()) {
        if let (Ok(root), Some(entity)) = (&source.json, &source.definitions.behaviour) {
            let mut links = Links { source, root, entity, problems: &mut problems };
            let used = links.check_animations(&definitions, registry);
            links.check_properties(&used, facts);
        }
    }
    problems
}

struct Links<'a> {
    source: &'a Source,
    root: &'a Json,
    entity: &'a Behaviour,
    /// By source.
    problems: &'a mut Vec<(usize, Problem)>,
}

impl<'a> Links<'a> {
    /// Gives the definitions that the entity lists.
    fn check_animations(&mut self, definitions: &Definitions<'a>, registry: &Registry<'_>) -> Vec<Definition<'a>> {
        let (source, mut used) = (self.source, Vec::new());
        let table = described(self.root, "animations").map_or(&[][..], Json::members);
        for id in table.iter().filter_map(|entry| entry.value.as_text()) {
            match definitions.get(&id.to_lowercase()) {
                Some(found) => used.extend(found.iter().max_by_key(|found| found.source.root == source.root)),
                None if registry.may_be_in_a_broken_file(&id, source) => {}
                None => {
                    let problem = fault("missing-animation", id.span, format!("no behaviour pack defines {id}"));
                    self.problems.push((source.index, problem.suggesting(&id, definitions.keys().map(String::as_str))));
                }
            }
        }
        let mut plays: Vec<(usize, Text)> = animated(self.root).map(|(name, _)| (source.index, name)).collect();
        for &Definition { source, controller, .. } in &used {
            let states = controller.iter().flat_map(|controller| &controller.states);
            plays.extend(states.flat_map(|state| &state.animations).map(|play| (source.index, play.name.clone())));
        }
        let names = || table.iter().map(|entry| entry.key.as_str());
        for (file, name) in plays.iter().filter(|(_, name)| !names().any(|known| known.eq_ignore_ascii_case(name))) {
            let message = format!("the behaviour entity {} lists no animation called {name}", self.entity.identifier);
            let problem =
                Problem::new("missing-short-name", name.span, message, "add it to the entity's \"animations\"");
            self.problems.push((*file, problem.suggesting(name, names())));
        }
        used
    }

    fn check_properties(&mut self, used: &[Definition<'a>], facts: &Facts) {
        let (source, Behaviour { identifier, properties }) = (self.source, self.entity);
        let places = used.iter().map(|found| (found.source, found.span)).chain([(source, identifier.span)]);
        let uses: Vec<_> =
            places.filter_map(|(source, span)| Some((source.index, facts.uses.get(&key(source, span))?))).collect();
        let mut wanted: Vec<(usize, &str, Span)> = Vec::new();
        for &(file, own) in &uses {
            let is_blind = |name: &String| uses.iter().all(|(_, other)| !other.probed.contains(name));
            let read = own.properties.iter().filter(|(name, _)| is_blind(name));
            wanted.extend(read.map(|(name, span)| (file, name.as_str(), *span)));
        }
        let mut set = Vec::new();
        self.root.at(&["minecraft:entity", "events"]).into_iter().for_each(|events| note_set(events, &mut set));
        wanted.extend(set.iter().map(|name| (source.index, name.as_str(), name.span)));

        let names = || properties.iter().map(|property| property.name.as_str());
        for (file, name, span) in wanted.into_iter().filter(|(_, name, _)| !names().any(|known| known == *name)) {
            let problem = fault("missing-property", span, format!("{identifier} has no property {name:?}"));
            self.problems.push((file, problem.suggesting(name, names())));
        }
    }
}

/// Notes the properties that `set_property` names, at any depth of an event.
fn note_set<'a>(json: &'a Json, names: &mut Vec<&'a Text>) {
    names.extend(json.get("set_property").into_iter().flat_map(Json::members).map(|member| &member.key));
    json.members().iter().map(|member| &member.value).chain(json.items()).for_each(|inner| note_set(inner, names));
}
