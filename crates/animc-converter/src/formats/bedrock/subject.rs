//! Decides which entity, geometry and animations of an input are read.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use animc_bedrock::files::{Animation, Bone, Entity, Geometry, ShortName};
use animc_bedrock::pack::{FOLDERS, Found, Source};
use animc_bedrock::player::{CompiledEntity, Layer, Player};
use animc_bedrock::{Library, Pack, Skeleton};
use animc_core::{Diagnostic, Result};
use animc_files::json::{Problem, Span};
use animc_files::{name_list, unknown_name};

use super::{open, start, warn_of};
use crate::{BedrockOptions, Input, ReadLog};

/// What is read of an input.
pub struct Subject<'a> {
    pub entity: Option<Found<'a, Entity>>,
    /// Whether the entity itself was asked for, and not only found as the owner of a file.
    pub is_whole: bool,
    pub geometry: Option<Found<'a, Geometry>>,
    /// Each with the name of its clip.
    pub animations: Vec<(String, Found<'a, Animation>)>,
}

/// [`open`], with the file that `--geometry` names as a second pack.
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
        if let Some(wanted) = &options.geometry {
            subject.geometry = Some(named_geometry(library, wanted, subject.entity)?);
        } else if subject.is_whole {
            subject.follow_render_controllers(library, options)?;
        }
        if subject.geometry.is_none() {
            let wanted = subject.entity.and_then(|entity| ShortName::main(&entity.item.geometries));
            let what = wanted
                .map_or_else(|| "no geometry was found".to_owned(), |entry| format!("{} is not defined", entry.target));
            let warning = Diagnostic::new(format!("{what}, so the bones have no parents, pivots or boxes"));
            log.warnings.push(warning.with_code("missing-geometry").with_cure("name its file with --geometry"));
        }
        let used = subject.animations.iter().map(|(_, found)| found.source);
        let used =
            used.chain(subject.entity.map(|found| found.source)).chain(subject.geometry.map(|found| found.source));
        let on_disk =
            used.filter_map(|source| library.packs()[library.roots()[source.root].pack].on_disk(&source.name));
        log.files.extend(on_disk.collect::<BTreeSet<_>>().into_iter().map(Path::to_owned));
        Ok(subject)
    }

    fn of_entity(library: &'a Library, entity: Found<'a, Entity>, log: &mut ReadLog) -> Self {
        let is_absent = |id: &&str| library.animation(id, entity.source).is_none() && !id.starts_with("controller.");
        let listed = entity.item.animations.iter().map(|entry| entry.target.as_str());
        warn_of(log, "the entity lists animations that are not defined", listed.filter(is_absent));
        let animations = library.animations_of(entity).map(|(name, found)| (name.value.clone(), found)).collect();
        Self { entity: Some(entity), is_whole: true, geometry: library.geometries_of(entity).next(), animations }
    }

    fn of_pack(library: &'a Library, options: &BedrockOptions, log: &mut ReadLog) -> Result<Self> {
        // A broken file may be the very one that is wanted; where it is one of many, the rest can still be read.
        let is_relevant = |source: &&Source| {
            let inside = &source.name[library.roots()[source.root].prefix.len()..];
            let in_known_folder = inside.split_once('/').is_none_or(|(top, _)| FOLDERS.contains(&top));
            in_known_folder && !library.roots()[source.root].is_behaviour
        };
        let mut broken = library.sources().iter().filter(is_relevant).filter_map(|source| source.json.as_ref().err());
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
                return Err(choice(
                    "geometries",
                    several.iter().map(|found| found.item.identifier.as_str()),
                    "--geometry",
                ));
            }
        };
        let fits = |found: &Found<'_, Animation>| {
            geometries.len() < 2
                || geometry.is_some_and(|geometry| coverage(library, geometry, &bone_names([*found])) > 0)
        };
        let animations = named_by_id(animations().filter(fits).collect());
        if geometry.is_none() && animations.is_empty() {
            return Err(nothing_to_read().with_cure("name a resource pack, a .geo.json or an .animation.json"));
        }
        Ok(Self { entity: None, is_whole: false, geometry, animations })
    }

    fn of_file(library: &'a Library, source: &'a Source, options: &BedrockOptions, log: &mut ReadLog) -> Result<Self> {
        source.json.as_ref().map_err(Clone::clone)?;
        source.require_sound(Span { start: 0, end: source.text.len() })?;
        let file = &source.definitions;
        if let Some(item) = &file.entity {
            return Ok(Self::of_entity(library, Found { source, item }, log));
        }
        let entity = options.entity.as_ref().map(|wanted| named_entity(library, wanted)).transpose()?;
        let animations: Vec<_> = file.animations.iter().map(|item| Found { source, item }).collect();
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
            return Ok(Self { entity, is_whole: false, geometry: Some(geometry), animations: named_by_id(animations) });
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
        let candidates: Vec<_> = match entity {
            Some(entity) => library.geometries_of(entity).collect(),
            None => {
                library.all(|file| &file.geometries).filter(|&found| coverage(library, found, &bones) > 0).collect()
            }
        };
        let rank = |&found: &Found<'_, Geometry>| {
            let is_twin = Input::stem_of(&found.source.path).eq_ignore_ascii_case(&stem);
            (coverage(library, found, &bones), entity.is_none() && (is_twin || is_namesake(&found.identifier)))
        };
        let geometry = candidates.iter().copied().rev().max_by_key(rank);
        if let Some(found) = geometry.filter(|_| entity.is_none() && options.geometry.is_none() && candidates.len() > 1)
        {
            let guess =
                Diagnostic::new(format!("it is played on {}, which has the most of its bones", found.identifier));
            log.warnings.push(guess.with_cure("choose another with --geometry"));
        }
        Ok(Self { entity, is_whole: false, geometry, animations: named_by_id(animations) })
    }

    fn follow_render_controllers(&mut self, library: &'a Library, options: &BedrockOptions) -> Result<()> {
        let Some(entity) = self.entity.filter(|entity| entity.geometries.len() > 1) else { return Ok(()) };
        let layers = start(self.compiled(library, Skeleton::default())?, options)?.layers(library, entity)?;
        let chosen = layers.iter().find_map(|layer| library.geometry(&layer.geometry?.target, entity.source));
        self.geometry = chosen.or(self.geometry);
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

    /// The render controllers that draw the chosen geometry.
    pub fn layers(&self, library: &Library, player: &mut Player) -> Result<Vec<Layer<'a>>> {
        let Some((entity, geometry)) = self.entity.zip(self.geometry).filter(|_| self.is_whole) else {
            return Ok(Vec::new());
        };
        let mut layers = player.layers(library, entity)?;
        layers.retain(|layer| {
            layer.geometry.is_some_and(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier))
        });
        Ok(layers)
    }

    pub fn warn_of_missing_bones(&self, geometry: &Geometry, skeleton: &Skeleton, log: &mut ReadLog) {
        let bones = self.animations.iter().flat_map(|(_, found)| &found.item.bones).map(|bone| bone.name.as_str());
        let what = format!("the keys of bones that {} lacks are left out", geometry.identifier);
        warn_of(log, &what, bones.filter(|name| skeleton.find(name).is_none()));
    }
}

/// Of the entities with one identifier, the one that the newest game takes. Attachables count only where there is
/// nothing else.
fn newest_entities(library: &Library) -> Vec<Found<'_, Entity>> {
    let mut entities: Vec<_> = library.entities().collect();
    if entities.iter().any(|entity| !entity.attachable) {
        entities.retain(|entity| !entity.attachable);
    }
    entities.sort_by_key(|entity| (entity.item.identifier.as_str(), Reverse(entity.min_engine_version)));
    entities.dedup_by_key(|entity| entity.item.identifier.as_str());
    entities
}

fn owner_of<'a>(library: &'a Library, geometry: Found<'_, Geometry>) -> Option<Found<'a, Entity>> {
    let lists_it = |entity: &Found<'_, Entity>| {
        entity.geometries.iter().any(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier))
    };
    newest_entities(library).into_iter().chain(library.entities()).find(lists_it)
}

fn named_entity<'a>(library: &'a Library, wanted: &str) -> Result<Found<'a, Entity>> {
    let all = || newest_entities(library).into_iter().chain(library.entities());
    let short = |entity: Found<'a, Entity>| entity.item.identifier.as_str().rsplit(':').next().unwrap_or_default();
    (all().find(|entity| entity.identifier.eq_ignore_ascii_case(wanted)))
        .or_else(|| all().find(|&entity| short(entity).eq_ignore_ascii_case(wanted)))
        .or_else(|| all().find(|entity| Input::stem_of(&entity.source.path) == Input::stem_of(Path::new(wanted))))
        .ok_or_else(|| {
            let names =
                all().map(|entity| if wanted.contains(':') { entity.item.identifier.as_str() } else { short(entity) });
            unknown_name("client entity", wanted, names)
        })
}

pub(super) fn named_geometry<'a>(
    library: &'a Library,
    wanted: &str,
    entity: Option<Found<'a, Entity>>,
) -> Result<Found<'a, Geometry>> {
    let all = || library.all(|file| &file.geometries);
    if library.packs().len() > 1 && Path::new(wanted).is_file() {
        let in_file = |source: &Source| library.roots()[source.root].pack > 0;
        for source in library.sources().iter().filter(|source| in_file(source)) {
            source.json.as_ref().map_err(Clone::clone)?;
        }
        let missing = || Diagnostic::new("this file holds no geometry").with_cure("name a .geo.json").in_file(wanted);
        return all().find(|found| in_file(found.source)).ok_or_else(missing);
    }
    let listed = entity.and_then(|entity| ShortName::find(&entity.item.geometries, wanted));
    let id = listed.map_or(wanted, |entry| &entry.target);
    let bare = |id: &str| id.to_lowercase().trim_start_matches("geometry.").to_owned();
    (all().filter(|found| bare(&found.identifier) == bare(id)).last())
        .ok_or_else(|| unknown_name("geometry or file", id, all().map(|found| found.item.identifier.as_str())))
}

fn choice<'a>(kind: &str, names: impl Iterator<Item = &'a str>, flag: &str) -> Diagnostic {
    Diagnostic::new(format!("the pack has several {kind}: {}", name_list(names)))
        .with_cure(format!("choose one with {flag}"))
}

fn nothing_to_read() -> Diagnostic {
    Diagnostic::new("there is no geometry, animation or client entity in it")
}

pub(super) fn bone_names<'a>(animations: impl IntoIterator<Item = Found<'a, Animation>>) -> BTreeSet<String> {
    animations.into_iter().flat_map(|found| &found.item.bones).map(|bone| bone.name.to_lowercase()).collect()
}

/// How many of `bones` a geometry has.
pub(super) fn coverage(library: &Library, geometry: Found<'_, Geometry>, bones: &BTreeSet<String>) -> usize {
    let count = |whole: Geometry| whole.bones.iter().filter(|bone| bones.contains(&bone.name.to_lowercase())).count();
    library.inherit(geometry).map_or(0, count)
}

/// Names clips by their ids, less the dotted prefix that all share: `walk` for `animation.cow.walk`.
fn named_by_id(animations: Vec<Found<'_, Animation>>) -> Vec<(String, Found<'_, Animation>)> {
    let first = animations.first().map_or("", |found| found.item.id.as_str());
    let is_word = |rest: &str| rest.trim_start_matches('v').starts_with(|next: char| !next.is_ascii_digit());
    let is_shared = |prefix: &&str| animations.iter().all(|found| found.id.strip_prefix(prefix).is_some_and(is_word));
    let shared = first.rmatch_indices('.').map(|(dot, _)| &first[..=dot]).find(is_shared).map_or(0, str::len);
    animations.into_iter().map(|found| (found.id[shared..].to_owned(), found)).collect()
}
