//! Decides which entity, geometry and animations of an input are read.

use std::collections::BTreeSet;
use std::path::Path;

use animc_bedrock::files::{Animation, Bone, Entity, Geometry, ShortName};
use animc_bedrock::pack::{Found, Source};
use animc_bedrock::player::{CompiledEntity, Renderer};
use animc_bedrock::{Library, Pack, Skeleton};
use animc_core::{Diagnostic, Result};
use animc_files::json::{Problem, Span};
use animc_files::name_list;

use super::lookup::{
    bone_names, choice, coverage, label, named_by_id, named_entity, named_geometry, namesake_warning, newest_entities,
    nothing_to_read, owner_of,
};
use super::timing::{DEFAULT_LENGTH, frames};
use super::{mods, open, start, warn_of};
use crate::{BedrockOptions, Input, ReadLog};

/// What is read of an input.
#[derive(Default)]
pub struct Subject<'a> {
    pub entity: Option<Found<'a, Entity>>,
    /// Whether the entity itself was asked for, and not only found as the owner of a file.
    pub is_whole: bool,
    pub geometry: Option<Found<'a, Geometry>>,
    /// The other geometries that the entity's render controllers draw.
    pub also_drawn: Vec<Found<'a, Geometry>>,
    /// Each with the name of its clip.
    pub animations: Vec<(String, Found<'a, Animation>)>,
}

/// [`open`], with the file that `--geometry` names as a second pack, and the base packs.
pub fn open_with_geometry(
    input: &Input,
    options: &BedrockOptions,
    log: &mut ReadLog,
) -> Result<(Library, Option<String>)> {
    let (mut library, own) = open(input, options.allow_outside)?;
    if let Some(path) = options.geometry.as_deref().map(Path::new).filter(|path| path.is_file()) {
        library.add(Pack::open(path, true)?);
        log.files.push(path.to_owned());
    }
    for base in &options.bases {
        library.add_base(Pack::open(base, options.allow_outside)?);
    }
    Ok((library, own))
}

impl<'a> Subject<'a> {
    /// `own` names the input's file, where the input is one file.
    pub fn choose(
        library: &'a Library,
        own: Option<&str>,
        options: &BedrockOptions,
        log: &mut ReadLog,
    ) -> Result<Self> {
        let file = own.and_then(|name| library.source(name));
        let mut subject = match file {
            Some(file) => Self::of_file(library, file, options, log),
            None => Self::of_pack(library, options, log),
        }?;
        mods::drop_unreadable(&mut subject.animations, log);
        if let Some(wanted) = &options.geometry {
            subject.geometry = Some(named_geometry(library, wanted, subject.entity)?);
        } else if subject.is_whole {
            subject.follow_render_controllers(library, options)?;
        }
        log.warnings.extend(subject.entity.filter(|_| subject.is_whole).and_then(|it| namesake_warning(library, it)));
        if subject.geometry.is_none() {
            let wanted = subject.entity.and_then(|entity| ShortName::main(&entity.item.geometries));
            let what = wanted
                .map_or_else(|| "no geometry was found".to_owned(), |entry| format!("{} is not defined", entry.target));
            let warning = Diagnostic::new(format!("{what}, so the bones have no parents, pivots or boxes"));
            log.warnings.push(
                warning
                    .with_code("missing-geometry")
                    .with_cure("name its file with --geometry, or its pack with --base"),
            );
        }
        let used = subject.animations.iter().map(|(_, found)| found.source);
        let used =
            used.chain(subject.entity.map(|found| found.source)).chain(subject.geometry.map(|found| found.source));
        let on_disk =
            used.filter_map(|source| library.packs()[library.roots()[source.root].pack].on_disk(&source.name));
        log.files.extend(on_disk.collect::<BTreeSet<_>>().into_iter().map(Path::to_owned));
        Ok(subject)
    }

    pub(super) fn of_entity(library: &'a Library, entity: Found<'a, Entity>, log: &mut ReadLog) -> Self {
        let is_absent = |id: &&str| library.animation(id, entity.source).is_none() && !id.starts_with("controller.");
        let listed = entity.item.animations.iter().map(|entry| entry.target.as_str());
        let absent = name_list(listed.filter(is_absent));
        if !absent.is_empty() {
            let warning = Diagnostic::new(format!("the entity lists animations that are not defined: {absent}"));
            log.warnings.push(warning.with_code("missing-animation").with_cure("give their pack with --base"));
        }
        let animations = library.animations_of(entity).map(|(name, found)| (name.value.clone(), found)).collect();
        Self {
            entity: Some(entity),
            is_whole: true,
            geometry: library.geometries_of(entity).next(),
            animations,
            ..Self::default()
        }
    }

    fn of_pack(library: &'a Library, options: &BedrockOptions, log: &mut ReadLog) -> Result<Self> {
        // A broken file may be the very one that is wanted; where it is one of many, the rest can still be read.
        let mut broken = library
            .sources()
            .iter()
            .filter(|source| library.holds_definitions(source))
            .filter_map(|source| source.json.as_ref().err());
        let entities = newest_entities(library);
        if entities.len() <= 1
            && let Some(error) = broken.next()
        {
            return Err(error.clone());
        }
        log.warnings.extend(broken.map(|error| error.clone().about("left out")));

        let animations = || library.all(|file| &file.animations);
        let wanted_geometry = options.geometry.as_ref().map(|wanted| named_geometry(library, wanted, None));
        let entity = match (&options.entity, &entities[..], &wanted_geometry) {
            (Some(wanted), ..) => Some(named_entity(library, wanted)?),
            (None, [only], _) => Some(*only),
            (None, _, Some(Ok(geometry))) => owner_of(library, *geometry),
            (None, [], _) | (None, _, Some(Err(_))) => None,
            (None, several, None) => {
                let names = several.iter().map(|found| found.item.identifier.as_str());
                return Err(choice("client entities", names, "--entity"));
            }
        };
        if let Some(entity) = entity {
            let mut subject = Self::of_entity(library, entity, log);
            if entities.len() == 1 {
                // Commands and scripts play animations by id, with no entry in the entity.
                let listed: BTreeSet<_> = subject.animations.iter().map(|(_, found)| found.id.to_lowercase()).collect();
                let others: Vec<_> = animations().filter(|found| !listed.contains(&found.id.to_lowercase())).collect();
                subject.animations.extend(named_by_id(others));
            }
            return Ok(subject);
        }
        let geometries: Vec<_> = library.all(|file| &file.geometries).collect();
        let geometry = match (wanted_geometry, &geometries[..]) {
            (Some(wanted), _) => Some(wanted?),
            (None, [] | [_]) => geometries.first().copied(),
            (None, several) => {
                return Err(choice("geometries", several.iter().map(|&found| label(library, found)), "--geometry"));
            }
        };
        let fits = |found: &Found<'_, Animation>| {
            geometries.len() < 2
                || geometry.is_some_and(|geometry| coverage(library, geometry, &bone_names([*found])) > 0)
        };
        let is_its_own = |found: &Found<'_, Animation>| {
            let namesakes = library.namesakes(found.source);
            geometry.is_some_and(|geometry| namesakes.iter().any(|other| std::ptr::eq(other.item, geometry.item)))
        };
        let own: Vec<_> = animations().filter(is_its_own).collect();
        let animations = named_by_id(if own.is_empty() { animations().filter(fits).collect() } else { own });
        if geometry.is_none() && animations.is_empty() {
            return Err(nothing_to_read().with_cure("name a resource pack, a .geo.json or an .animation.json"));
        }
        Ok(Self { entity: None, is_whole: false, geometry, animations, ..Self::default() })
    }

    fn of_file(library: &'a Library, source: &'a Source, options: &BedrockOptions, log: &mut ReadLog) -> Result<Self> {
        source.json.as_ref().map_err(Clone::clone)?;
        source.require_sound(Span { start: 0, end: source.text.len() })?;
        let file = &source.definitions;
        if let Some(item) = &file.entity {
            return Ok(Self::of_entity(library, Found { source, item }, log));
        }
        let entity = options.entity.as_ref().map(|wanted| named_entity(library, wanted)).transpose()?;
        let mut animations: Vec<_> = file.animations.iter().map(|item| Found { source, item }).collect();
        animations.extend(mods::included(library, source, log));
        let first_geometry =
            file.geometries.iter().find(|geometry| !geometry.bones.is_empty()).or(file.geometries.first());
        if let Some(item) = first_geometry {
            let geometry = Found { source, item };
            if file.geometries.len() > 1 && options.geometry.is_none() {
                let ids = file.geometries.iter().map(|other| other.identifier.as_str());
                let others = ids.filter(|&id| id != item.identifier.as_str());
                let message = format!("{} is read, and these are not: {}", item.identifier, name_list(others));
                log.warnings.push(Diagnostic::new(message).with_cure("choose another with --geometry"));
            }
            let chosen = options.geometry.as_ref().and_then(|wanted| named_geometry(library, wanted, entity).ok());
            let entity = entity.or_else(|| owner_of(library, chosen.unwrap_or(geometry)));
            return Ok(Self {
                entity,
                is_whole: false,
                geometry: Some(geometry),
                animations: named_by_id(animations),
                ..Self::default()
            });
        }
        if animations.is_empty() {
            return Err(nothing_to_read().with_cure("name the pack, or the client entity that uses this file"));
        }
        let (bones, stem) = (bone_names(animations.iter().copied()), Input::stem_of(&source.path).to_lowercase());
        let is_ours = |found: Found<'_, Animation>| found.source.index == source.index;
        let uses =
            |entity: Found<'a, Entity>| library.animations_of(entity).filter(|(_, found)| is_ours(*found)).count();
        let is_namesake = |id: &str| id.rsplit([':', '.']).next().is_some_and(|last| last.eq_ignore_ascii_case(&stem));
        let users = newest_entities(library).into_iter().rev().filter(|&entity| uses(entity) > 0);
        let entity = entity.or_else(|| users.max_by_key(|&entity| (is_namesake(&entity.identifier), uses(entity))));
        let namesakes = library.namesakes(source);
        let candidates: Vec<_> = match entity {
            Some(entity) => library.geometries_of(entity).collect(),
            None if !namesakes.is_empty() => namesakes,
            None => library
                .all_with_bases(|file| &file.geometries)
                .filter(|&found| coverage(library, found, &bones) > 0)
                .collect(),
        };
        let rank = |&found: &Found<'_, Geometry>| {
            let is_twin = Input::stem_of(&found.source.path).eq_ignore_ascii_case(&stem);
            (coverage(library, found, &bones), entity.is_none() && (is_twin || is_namesake(&found.identifier)))
        };
        let geometry = candidates.iter().copied().rev().max_by_key(rank);
        if let Some(found) = geometry.filter(|_| entity.is_none() && options.geometry.is_none() && candidates.len() > 1)
        {
            let guess =
                Diagnostic::new(format!("it is played on {}, which has the most of its bones", label(library, found)));
            log.warnings.push(guess.with_cure("choose another with --geometry"));
        }
        Ok(Self { entity, is_whole: false, geometry, animations: named_by_id(animations), ..Self::default() })
    }

    /// Takes the geometries that the render controllers draw, at first or as the entity's scripts run on.
    pub(super) fn follow_render_controllers(&mut self, library: &'a Library, options: &BedrockOptions) -> Result<()> {
        let Some(entity) = self.entity.filter(|entity| entity.geometries.len() > 1) else { return Ok(()) };
        let renderer = Renderer::new(library, entity)?;
        let mut player = start(self.compiled(library, Skeleton::default())?, options)?;
        let seconds = if renderer.is_static() { 0.0 } else { options.bake_length.unwrap_or(DEFAULT_LENGTH) };
        let mut drawn: Vec<Found<'a, Geometry>> = Vec::new();
        for time in [0.0].into_iter().chain(frames(seconds)) {
            player.advance_to(time)?;
            for entry in player.layers(&renderer)?.iter().filter_map(|layer| layer.geometry) {
                let found = library.geometry(&entry.target, entity.source);
                drawn.extend(found.filter(|new| drawn.iter().all(|old| !std::ptr::eq(old.item, new.item))));
            }
        }
        if !drawn.is_empty() {
            self.geometry = Some(drawn.remove(0));
            self.also_drawn = drawn;
        }
        Ok(())
    }

    /// The whole geometry and its skeleton. With no geometry, each animated bone is a root at the origin.
    pub fn shape(&self, library: &Library) -> Result<(Geometry, Skeleton)> {
        if let Some(found) = self.geometry {
            return library.skeleton(found);
        }
        let mut seen = BTreeSet::new();
        let names = self.animations.iter().flat_map(|(_, found)| &found.item.bones).map(|bone| &bone.name);
        let bones = names
            .filter(|name| seen.insert(name.to_lowercase()))
            .map(|name| Bone { name: name.clone(), ..Bone::default() });
        let geometry = Geometry { bones: bones.collect(), ..Geometry::default() };
        let refuse =
            |problem: Problem| Diagnostic::new(problem.message).with_code(problem.code).with_cure(problem.help);
        Skeleton::new(&geometry).map(|skeleton| (geometry, skeleton)).map_err(refuse)
    }

    /// A geometry file by itself is read as it stands, without the scripts and the scale of an entity.
    pub fn compiled(&self, library: &Library, skeleton: Skeleton) -> Result<CompiledEntity> {
        match self.entity.filter(|_| self.is_whole || !self.animations.is_empty()) {
            Some(entity) => CompiledEntity::with_scripts(skeleton, library, entity),
            None => Ok(CompiledEntity::new(skeleton)),
        }
    }

    pub fn warn_of_missing_bones(&self, geometry: &Geometry, skeleton: &Skeleton, log: &mut ReadLog) {
        let bones = self.animations.iter().flat_map(|(_, found)| &found.item.bones).map(|bone| bone.name.as_str());
        let what = format!("the keys of bones that {} lacks are left out", geometry.identifier);
        warn_of(log, &what, bones.filter(|name| skeleton.find(name).is_none()));
    }
}
