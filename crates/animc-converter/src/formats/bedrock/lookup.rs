//! Finds the entities, geometries and animations of a library by what users call them.

use std::collections::BTreeSet;
use std::path::Path;

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Entity, Geometry, ShortName};
use animc_bedrock::pack::{Found, Source};
use animc_core::{Diagnostic, Result};
use animc_files::{name_list, unknown_name};

use crate::Input;

/// The entities that the newest game takes. Attachables count only where there is nothing else.
pub(super) fn newest_entities(library: &Library) -> Vec<Found<'_, Entity>> {
    let mut entities = library.newest_entities();
    if entities.iter().any(|entity| !entity.attachable) {
        entities.retain(|entity| !entity.attachable);
    }
    entities
}

/// A warning if other files define the entity's identifier too.
pub(super) fn namesake_warning(library: &Library, entity: Found<'_, Entity>) -> Option<Diagnostic> {
    let is_namesake = |other: &Found<'_, Entity>| {
        other.source.index != entity.source.index
            && other.attachable == entity.attachable
            && other.identifier.as_str() == entity.identifier.as_str()
    };
    let others: Vec<_> = library.entities().filter(is_namesake).collect();
    let help = if others.iter().any(|other| other.min_engine_version == entity.min_engine_version) {
        "the game may take either: remove one, or give it another identifier"
    } else {
        "the game takes the highest min_engine_version that it supports; give another's file to use that one"
    };
    let files = name_list(others.iter().map(|other| other.source.name.as_str()));
    let warning = Diagnostic::new(format!("{} is also defined in {files}; this file is used", entity.identifier));
    (!others.is_empty()).then(|| warning.with_code("duplicate-id").with_cure(help).in_file(&entity.source.path))
}

pub(super) fn owner_of<'a>(library: &'a Library, geometry: Found<'_, Geometry>) -> Option<Found<'a, Entity>> {
    let lists_it = |entity: &Found<'_, Entity>| {
        entity.geometries.iter().any(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier))
    };
    newest_entities(library).into_iter().chain(library.entities()).find(lists_it)
}

pub(super) fn named_entity<'a>(library: &'a Library, wanted: &str) -> Result<Found<'a, Entity>> {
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
    let all = || library.all_with_bases(|file| &file.geometries);
    if library.packs().len() > 1 && Path::new(wanted).is_file() {
        let in_file = |source: &Source| library.roots()[source.root].pack > 0 && !library.is_base(source);
        for source in library.sources().iter().filter(|source| in_file(source)) {
            source.json.as_ref().map_err(Clone::clone)?;
        }
        let missing = || Diagnostic::new("this file holds no geometry").with_cure("name a .geo.json").in_file(wanted);
        return all().find(|found| in_file(found.source)).ok_or_else(missing);
    }
    let listed = entity.and_then(|entity| ShortName::find(&entity.item.geometries, wanted));
    let id = listed.map_or(wanted, |entry| &entry.target);
    let bare = |id: &str| id.to_lowercase().trim_start_matches("geometry.").to_owned();
    (all().filter(|found| bare(&found.identifier) == bare(id)).max_by_key(|found| !library.is_base(found.source)))
        .or_else(|| all().find(|&found| label(library, found) == id))
        .ok_or_else(|| unknown_name("geometry or file", id, all().map(|found| label(library, found))))
}

/// What `--geometry` calls it. In a mod that is its file, since the ids there are mostly `geometry.unknown`.
pub(super) fn label<'a>(library: &Library, geometry: Found<'a, Geometry>) -> &'a str {
    if !library.roots()[geometry.source.root].is_mod {
        return geometry.item.identifier.as_str();
    }
    let file = geometry.source.name.rsplit('/').next().unwrap_or_default();
    file.trim_end_matches(".json").trim_end_matches(".geo")
}

pub(super) fn choice<'a>(kind: &str, names: impl Iterator<Item = &'a str>, flag: &str) -> Diagnostic {
    Diagnostic::new(format!("the pack has several {kind}: {}", name_list(names)))
        .with_cure(format!("choose one with {flag}"))
}

pub(super) fn nothing_to_read() -> Diagnostic {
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
pub(super) fn named_by_id(animations: Vec<Found<'_, Animation>>) -> Vec<(String, Found<'_, Animation>)> {
    let first = animations.first().map_or("", |found| found.item.id.as_str());
    let is_word = |rest: &str| rest.trim_start_matches('v').starts_with(|next: char| !next.is_ascii_digit());
    let is_shared = |prefix: &&str| animations.iter().all(|found| found.id.strip_prefix(prefix).is_some_and(is_word));
    let shared = first.rmatch_indices('.').map(|(dot, _)| &first[..=dot]).find(is_shared).map_or(0, str::len);
    animations.into_iter().map(|found| (found.id[shared..].to_owned(), found)).collect()
}
