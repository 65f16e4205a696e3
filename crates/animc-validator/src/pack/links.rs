//! Follows all that one client entity refers to.

use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Controller, Effect, Entity, Play, RenderController, ShortName, State};
use animc_bedrock::json::{Problem, Span, Text};
use animc_bedrock::pack::{Found, IMAGE_EXTENSIONS, Source};
use animc_bedrock::player::matches_bone;
use animc_molang::{Resource, did_you_mean};

use super::geometry::Shape;
use super::molang::Uses;
use super::registry::Registry;
use super::{Facts, Key, fault, key};
use crate::vanilla::Vanilla;

/// The game has many more textures in these folders than its entities name, so the built-in table cannot rule one out.
const OPEN_TEXTURE_FOLDERS: [&str; 8] = ["blocks", "items", "particle", "misc", "environment", "ui", "gui", "painting"];
/// How the names of the game's own sounds start.
const VANILLA_SOUNDS: [&str; 14] = [
    "ambient", "armor", "block", "damage", "dig", "fall", "fire", "game", "item", "mob", "note", "random", "step", "ui",
];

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
        links.check_ids();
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

    /// The id may stand in a file that is broken, which is reported already.
    fn is_in_broken_file(&self, id: &str) -> bool {
        self.registry.broken.iter().any(|broken| {
            let is_cut_short = broken.root == self.entity.source.root && broken.name.contains(folder_of(id));
            is_cut_short || broken.text.contains(id)
        })
    }

    fn require(&mut self, code: &'static str, id: &Text, is_defined: bool, vanilla: Vanilla, known: &BTreeSet<&str>) {
        if !is_defined && !vanilla.has(id) && !self.is_in_broken_file(id) {
            let problem = fault(code, id.span, format!("{id} is not defined"));
            self.report(self.entity.source, problem.suggesting(id, known.iter().copied().chain(vanilla.all())));
        }
    }

    fn check_ids(&mut self) {
        let (Found { source, item }, library, registry) = (self.entity, self.library, self.registry);
        for ShortName { target, .. } in &item.geometries {
            self.require(
                "missing-geometry",
                target,
                library.geometry(target, source).is_some(),
                Vanilla::Geometry,
                &registry.geometries,
            );
        }
        for ShortName { target, .. } in item.animations.iter().chain(&item.legacy_controllers) {
            let is_defined =
                library.animation(target, source).is_some() || library.controller(target, source).is_some();
            self.require("missing-animation", target, is_defined, Vanilla::Animation, &registry.animations);
        }
        for Play { name, .. } in &item.render_controllers {
            let is_defined = library.render_controller(name, source).is_some();
            self.require(
                "missing-render-controller",
                name,
                is_defined,
                Vanilla::RenderController,
                &registry.render_controllers,
            );
        }
        let textures = item.textures.iter().filter_map(|entry| self.check_texture(&entry.target));
        let particles = item.particles.iter().filter_map(|entry| self.check_particle(&entry.target));
        let problems: Vec<_> = textures
            .chain(particles)
            .chain(item.sounds.iter().filter_map(|entry| self.check_sound(&entry.target)))
            .collect();
        problems.into_iter().for_each(|problem| self.report(source, problem));
    }

    fn check_texture(&self, path: &Text) -> Option<Problem> {
        if let Some((_, name)) = self.library.image(path, self.entity.source) {
            let is_exact = name.ends_with(path.as_str())
                || name.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with(path.as_str()));
            return (!is_exact)
                .then(|| fault("texture-case", path.span, format!("the file of {path} is spelled {name}")));
        }
        let stem = IMAGE_EXTENSIONS
            .iter()
            .find_map(|extension| path.strip_suffix(extension)?.strip_suffix('.'))
            .unwrap_or(path);
        let is_open = stem.split('/').nth(1).is_some_and(|folder| OPEN_TEXTURE_FOLDERS.contains(&folder))
            || stem.starts_with("atlas.");
        let known = self.library.image_paths().chain(Vanilla::Texture.all());
        (!is_open && !Vanilla::Texture.has(stem))
            .then(|| fault("missing-texture", path.span, format!("there is no image {path}")).suggesting(stem, known))
    }

    fn check_particle(&self, id: &Text) -> Option<Problem> {
        let known = &self.registry.particles;
        let is_missing = !id.starts_with("minecraft:") && !known.contains(id.as_str()) && !self.is_in_broken_file(id);
        is_missing.then(|| {
            fault("missing-particle", id.span, format!("there is no particle effect {id}"))
                .suggesting(id, known.iter().copied())
        })
    }

    /// The game's own sounds are not known here, so only a name that is clearly meant to be the pack's is missed.
    fn check_sound(&self, id: &Text) -> Option<Problem> {
        let (known, family) =
            (&self.registry.sounds, |id: &'_ str| id.split(['.', ':']).next().unwrap_or_default().to_owned());
        let is_of_the_pack =
            || !VANILLA_SOUNDS.contains(&&*family(id)) && known.iter().any(|other| family(other) == family(id));
        let is_slip = || {
            did_you_mean(
                id,
                known
                    .iter()
                    .copied()
                    .filter(|other| other.rsplit_once('.').map(|it| it.0) == id.rsplit_once('.').map(|it| it.0)),
            )
            .is_some()
        };
        let is_missing = !known.contains(id.as_str()) && (is_of_the_pack() || is_slip());
        is_missing.then(|| {
            fault("missing-sound", id.span, format!("no sound_definitions.json defines {id}"))
                .suggesting(id, known.iter().copied())
        })
    }

    fn require_short(&mut self, source: &Source, kind: &str, (name, span): (&str, Span), table: &[ShortName]) {
        if ShortName::find(table, name).is_none() {
            let problem = fault(
                "missing-short-name",
                span,
                format!("{} lists no {kind} called {name:?}", self.entity.identifier),
            );
            self.report(source, problem.suggesting(name, table.iter().map(|entry| entry.name.as_str())));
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
            self.require_short(source, "animation", (name, name.span), &item.animations);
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
        let sounds = sounds.map(|effect| (effect, "sound effect", &entity.sounds));
        for (Effect { effect, locator, .. }, kind, table) in
            sounds.chain(particles.map(|effect| (effect, "particle effect", &entity.particles)))
        {
            self.require_short(source, kind, (effect, effect.span), table);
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
        let behaviour = self
            .library
            .behaviour(&entity.identifier, entity.source)
            .filter(|found| !entity.attachable && found.source.definitions.faults().next().is_none());
        for &(source, uses) in &parts {
            // One finding for each variable of a definition says enough.
            let mut told = BTreeSet::new();
            for (name, span) in &uses.reads {
                let is_given = || {
                    name.strip_prefix("v.").is_some_and(|name| Vanilla::Variable.has(name))
                        || self.registry.outside_variables.contains(name)
                };
                if !written.contains(name.as_str()) && !is_given() && told.insert(name) {
                    let problem =
                        fault("unset-variable", *span, format!("nothing in {} sets {name}", entity.identifier));
                    self.report(source, problem.suggesting(name, written.iter().copied()));
                }
            }
            for (resource, name, span) in &uses.resources {
                let table = match resource {
                    Resource::Geometry => &entity.item.geometries,
                    Resource::Material => &entity.item.materials,
                    Resource::Texture => &entity.item.textures,
                };
                self.require_short(source, resource.namespace(), (name, *span), table);
            }
            let Some(behaviour) = behaviour else { continue };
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

/// The folder in which an id of this kind is defined.
fn folder_of(id: &str) -> &'static str {
    let folders = [
        ("geometry.", "models/"),
        ("controller.render.", "render_controllers/"),
        ("controller.", "animation_controllers/"),
        ("animation.", "animations/"),
    ];
    folders.iter().find(|(prefix, _)| id.starts_with(prefix)).map_or("particles/", |(_, folder)| folder)
}
