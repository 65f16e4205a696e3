//! Follows all that one client entity refers to.

use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Controller, Effect, Entity, Play, RenderController, ShortName, State};
use animc_bedrock::pack::{Found, Source};
use animc_bedrock::player::matches_bone;
use animc_files::json::{Problem, Span, Text};
use animc_molang::Resource;

use super::behaviour::described;
use super::geometry::Shape;
use super::molang::Uses;
use super::registry::Registry;
use super::{Facts, Key, MOST_SUGGESTIONS, fault, ids, key};
use crate::vanilla::Vanilla;

/// One of an entity's tables of short names.
#[derive(Clone, Copy)]
enum Table {
    Animations,
    Sounds,
    Particles,
    Of(Resource),
}

pub(super) struct Links<'a> {
    pub entity: Found<'a, Entity>,
    /// Its geometries, the default first. `None` if it has none, or one of them is not known.
    pub shapes: Option<Vec<&'a Shape>>,
    pub animations: Vec<Found<'a, Animation>>,
    pub render_controllers: Vec<Found<'a, RenderController>>,
    /// By source.
    pub problems: Vec<(usize, Problem)>,
    controllers: Vec<Found<'a, Controller>>,
    library: &'a Library,
    registry: &'a Registry<'a>,
}

pub(super) fn follow<'a>(
    library: &'a Library,
    entity: Found<'a, Entity>,
    facts: &'a Facts,
    registry: &'a Registry<'a>,
) -> Links<'a> {
    let (Found { source, item }, shape) = (entity, |found| facts.shape(found));
    let shapes: Option<Vec<_>> = library.geometries_of(entity).map(shape).collect();
    let listed = || item.animations.iter().chain(&item.legacy_controllers);
    let mut links = Links {
        entity,
        shapes: shapes.filter(|shapes| !shapes.is_empty() && shapes.len() == item.geometries.len()),
        animations: library.animations_of(entity).map(|(_, found)| found).collect(),
        controllers: listed().filter_map(|entry| library.controller(&entry.target, source)).collect(),
        render_controllers: item
            .render_controllers
            .iter()
            .filter_map(|play| library.render_controller(&play.name, source))
            .collect(),
        problems: Vec::new(),
        library,
        registry,
    };
    // Where part of the entity could not be read, much would seem to be missing from it.
    if source.require_sound(item.span).is_ok() {
        let missing = ids::check(library, registry, entity);
        links.problems.extend(missing.into_iter().map(|problem| (source.index, problem)));
        links.check_short_names();
        links.check_controller_cycles();
        links.check_molang(facts);
    }
    links
}

impl<'a> Links<'a> {
    fn report(&mut self, source: &Source, problem: Problem) {
        self.problems.push((source.index, problem));
    }

    /// Reports a `name` that is none of the `known` ones.
    fn report_unknown<'n>(
        &mut self,
        source: &Source,
        problem: Problem,
        name: &str,
        known: impl Iterator<Item = &'n str>,
    ) {
        let suggests = self.problems.len() < MOST_SUGGESTIONS;
        self.report(source, if suggests { problem.suggesting(name, known) } else { problem });
    }

    fn require_short(&mut self, source: &Source, table: Table, (name, span): (&str, Span)) {
        let entity = self.entity.item;
        let (kind, key, entries) = match table {
            Table::Animations => ("animation", "animations", &entity.animations),
            Table::Sounds => ("sound effect", "sound_effects", &entity.sounds),
            Table::Particles => ("particle effect", "particle_effects", &entity.particles),
            Table::Of(Resource::Geometry) => ("geometry", "geometry", &entity.geometries),
            Table::Of(Resource::Material) => ("material", "materials", &entity.materials),
            Table::Of(Resource::Texture) => ("texture", "textures", &entity.textures),
        };
        if ShortName::find(entries, name).is_none() {
            let message = format!("{} lists no {kind} called {name:?}", entity.identifier);
            let problem = Problem::new("missing-short-name", span, message, format!("add it to the entity's {key:?}"));
            self.report_unknown(source, problem, name, entries.iter().map(|entry| entry.name.as_str()));
        }
    }

    fn check_short_names(&mut self) {
        let Found { source, item } = self.entity;
        let mut plays: Vec<(&Source, &Play)> = item.animate.iter().map(|play| (source, play)).collect();
        for Found { source, item: controller } in self.controllers.clone() {
            for state in &controller.states {
                plays.extend(state.animations.iter().map(|play| (source, play)));
                self.check_effects(source, state.sounds.iter(), state.particles.iter());
                self.check_fade(source, controller, state);
            }
        }
        for (source, Play { name, .. }) in plays.into_iter().filter(|(_, play)| item.animation(&play.name).is_none()) {
            self.require_short(source, Table::Animations, (name, name.span));
        }
        for Play { name, .. } in &item.render_controllers {
            let is_for_items = name.eq_ignore_ascii_case("controller.render.item_default");
            let is_known = is_for_items || name.eq_ignore_ascii_case("controller.render.default");
            if !is_known || self.library.render_controller(name, source).is_some() {
                continue;
            }
            for resource in [Resource::Geometry, Resource::Material, Resource::Texture] {
                self.require_short(source, Table::Of(resource), ("default", name.span));
                if is_for_items && resource != Resource::Geometry {
                    self.require_short(source, Table::Of(resource), ("enchanted", name.span));
                }
            }
        }
        for Found { source, item } in self.animations.clone() {
            self.check_effects(
                source,
                item.sounds.iter().map(|sound| &sound.value),
                item.particles.iter().map(|particle| &particle.value),
            );
        }
    }

    fn check_effects(
        &mut self,
        source: &Source,
        sounds: impl Iterator<Item = &'a Effect>,
        particles: impl Iterator<Item = &'a Effect>,
    ) {
        let entity = self.entity.item;
        let sounds = sounds.map(|effect| (effect, Table::Sounds));
        for (Effect { effect, locator, .. }, table) in sounds.chain(particles.map(|effect| (effect, Table::Particles)))
        {
            self.require_short(source, table, (effect, effect.span));
            let (Some(locator), Some(shapes)) = (locator, &self.shapes) else { continue };
            let known = shapes
                .iter()
                .flat_map(|shape| &shape.geometry.bones)
                .flat_map(|bone| &bone.locators)
                .map(|known| known.name.as_str());
            if !known.clone().any(|name| name.eq_ignore_ascii_case(locator)) {
                let problem = fault(
                    "missing-locator",
                    locator.span,
                    format!("no geometry of {} has a locator {locator}", entity.identifier),
                );
                let problem = problem.suggesting(locator, known);
                self.report(source, problem);
            }
        }
    }

    /// The states fade in order, so an override in the one that is entered wipes out the one that is left.
    fn check_fade(&mut self, source: &Source, controller: &Controller, state: &State) {
        let ways = state.transitions.iter().filter(|_| state.fade.seconds() > 0.0);
        let entered = ways
            .filter_map(|way| controller.state(&way.target))
            .flat_map(|target| &controller.states[target].animations);
        for Play { name, .. } in entered.chain(state.animations.iter().filter(|_| state.fade.seconds() > 0.0)) {
            let animation = self
                .entity
                .item
                .animation(name)
                .and_then(|entry| self.library.animation(&entry.target, self.entity.source));
            if animation.is_some_and(|animation| animation.override_previous) {
                let message = format!(
                    "{name} is cross-faded, but \"override_previous_animation\" resets its bones in full at any weight"
                );
                self.report(source, fault("override-in-fade", name.span, message));
            }
        }
    }

    /// Takes away the controllers that play no other until none is left, or only those that lead into a cycle.
    fn check_controller_cycles(&mut self) {
        let (entity, library) = (self.entity, self.library);
        let played = |controller: Found<'a, Controller>| -> Vec<(Key, &'a Text)> {
            let plays = controller.item.states.iter().flat_map(|state| &state.animations);
            let target = |name: &Text| library.controller(&entity.item.animation(name)?.target, entity.source);
            plays
                .filter_map(|play| target(&play.name).map(|found| (key(found.source, found.span), &play.name)))
                .collect()
        };
        let mut left: Vec<_> = self.controllers.iter().map(|&found| (found, played(found))).collect();
        loop {
            let (before, keys) =
                (left.len(), left.iter().map(|(found, _)| key(found.source, found.span)).collect::<BTreeSet<_>>());
            left.iter_mut().for_each(|(_, plays)| plays.retain(|(target, _)| keys.contains(target)));
            left.retain(|(_, plays)| !plays.is_empty());
            if left.len() == before {
                break;
            }
        }
        if let Some((found, plays)) = left.last() {
            let (_, name) = plays[0];
            self.report(
                found.source,
                fault(
                    "controller-cycle",
                    name.span,
                    format!("through {name}, controllers play each other without end"),
                ),
            );
        }
    }

    fn check_molang(&mut self, facts: &'a Facts) {
        let entity = self.entity;
        let parts = (self.animations.iter().map(|found| (found.source, found.span)))
            .chain(self.controllers.iter().map(|found| (found.source, found.span)))
            .chain(self.render_controllers.iter().map(|found| (found.source, found.span)))
            .chain([(entity.source, entity.span)]);
        let parts: Vec<(&Source, &Uses)> =
            parts.filter_map(|(source, span)| Some((source, facts.uses.get(&key(source, span))?))).collect();
        let written: BTreeSet<&str> = parts.iter().flat_map(|(_, uses)| &uses.writes).map(String::as_str).collect();
        let probed: BTreeSet<&String> = parts.iter().flat_map(|(_, uses)| &uses.probed).collect();
        let behaviour = self.library.behaviour(&entity.identifier, entity.source).filter(|_| !entity.attachable);
        let runs_as = behaviour.and_then(|found| described(found.source.json.as_ref().ok()?, "runtime_identifier"));
        let is_the_games_mob = entity.identifier.starts_with("minecraft:") || runs_as.is_some();
        let registry = self.registry;
        let is_given = |name: &str| {
            let by_game = |name| Vanilla::Variable.has(name) || (is_the_games_mob && Vanilla::MobVariable.has(name));
            name.strip_prefix("v.").is_some_and(by_game) || registry.outside_variables.contains(name)
        };
        let behaviour = behaviour.filter(|found| found.source.definitions.faults().next().is_none());
        for &(source, uses) in &parts {
            for (name, span) in &uses.reads {
                if !written.contains(name.as_str()) && !is_given(name) {
                    let problem =
                        fault("unset-variable", *span, format!("nothing in {} sets {name}", entity.identifier));
                    self.report_unknown(source, problem, name, written.iter().copied());
                }
            }
            for (resource, name, span) in &uses.resources {
                self.require_short(source, Table::Of(*resource), (name, *span));
            }
            let Some(behaviour) = behaviour else { continue };
            let mut told = BTreeSet::new();
            for (name, span) in uses.properties.iter().filter(|(name, _)| !probed.contains(name) && told.insert(name)) {
                let problem = match behaviour.properties.iter().find(|property| property.name.value == *name) {
                    Some(property) if property.client_sync => continue,
                    Some(_) => {
                        fault("property-not-synced", *span, format!("the property {name:?} is not sent to the client"))
                    }
                    None => fault("missing-property", *span, format!("{} has no property {name:?}", entity.identifier))
                        .suggesting(name, behaviour.properties.iter().map(|property| property.name.as_str())),
                };
                self.report(source, problem);
            }
        }
    }

    /// Whether a pattern of a render controller matches one of its bones; `None` where they are not known.
    pub fn has_bone(&self, pattern: &str, ignore_case: bool) -> Option<bool> {
        let fold = |name: &str| if ignore_case { name.to_lowercase() } else { name.to_owned() };
        let mut bones = self.shapes.as_ref()?.iter().flat_map(|shape| shape.skeleton.joints());
        let pattern = fold(pattern);
        Some(bones.any(|joint| matches_bone(&pattern, &fold(&joint.name))))
    }
}
