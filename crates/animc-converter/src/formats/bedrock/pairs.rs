//! Pairs all that two packs define, for `diff`.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, Geometry};
use animc_bedrock::pack::{Found, Source};
use animc_core::Result;
use animc_files::json::{Json, Span};
use serde_json::Value;

use super::lookup::{bone_names, coverage};
use super::subject::Subject;
use crate::{BedrockOptions, ReadLog};

/// What goes by one name in two packs.
#[derive(Default)]
pub(crate) struct Counterparts<'a> {
    /// Whether each pack has it.
    pub is_in: [bool; 2],
    /// What is measured of it: an entity, or a geometry or an animation that no entity has.
    pub subjects: [Option<Subject<'a>>; 2],
    /// What is compared as it is written: a controller, or an entity's scripts.
    pub logic: [Option<Value>; 2],
}

impl Counterparts<'_> {
    /// Whether the two subjects are made of the same text, so that there is nothing to measure.
    pub fn are_written_alike(&self, libraries: [&Library; 2]) -> bool {
        let [ours, theirs] = [0, 1].map(|side| self.subjects[side].as_ref().map(|it| texts(libraries[side], it)));
        ours == theirs
    }
}

fn texts<'a>(library: &'a Library, subject: &Subject<'a>) -> Vec<&'a str> {
    let text = |source: &'a Source, span: Span| &source.text[span.range()];
    let mut texts: Vec<_> = subject.entity.iter().map(|found| text(found.source, found.span)).collect();
    texts.extend(subject.animations.iter().map(|(_, found)| text(found.source, found.span)));
    for &geometry in subject.geometry.iter().chain(&subject.also_drawn) {
        let parent = |child: &Found<'a, Geometry>| library.geometry(child.inherits.as_ref()?, child.source);
        // The limit ends a chain that inherits from itself.
        texts
            .extend(std::iter::successors(Some(geometry), parent).take(64).map(|found| text(found.source, found.span)));
    }
    texts
}

/// By identifier or id.
pub(crate) fn counterparts<'a>(
    libraries: [&'a Library; 2],
    options: &BedrockOptions,
) -> Result<BTreeMap<String, Counterparts<'a>>> {
    let mut all: BTreeMap<String, Counterparts<'a>> = BTreeMap::new();
    let mut add = |side: usize, name: &str, subject: Option<Subject<'a>>, logic: Option<&Json>| {
        let pair = all.entry(name.to_lowercase()).or_default();
        pair.is_in[side] = true;
        pair.subjects[side] = subject;
        pair.logic[side] = logic.map(Json::to_value);
    };
    // What is measured with an entity is not measured again by itself.
    let mut covered = [BTreeSet::new(), BTreeSet::new()];
    for (side, library) in libraries.into_iter().enumerate() {
        for entity in library.newest_entities() {
            let mut subject = Subject::of_entity(library, entity, &mut ReadLog::default());
            subject.follow_render_controllers(library, options)?;
            let geometries = subject.geometry.iter().chain(&subject.also_drawn);
            covered[side].extend(geometries.map(|found| found.identifier.to_lowercase()));
            covered[side].extend(subject.animations.iter().map(|(_, found)| found.id.to_lowercase()));
            let root = if entity.attachable { "minecraft:attachable" } else { "minecraft:client_entity" };
            let scripts = entity.source.json.as_ref().ok().and_then(|json| json.at(&[root, "description", "scripts"]));
            let suffix = if entity.attachable { " (attachable)" } else { "" };
            add(side, &format!("{}{suffix}", entity.identifier.as_str()), Some(subject), scripts);
        }
    }
    let is_covered = |id: &str| covered.iter().all(|ids| ids.contains(&id.to_lowercase()));
    for (side, library) in libraries.into_iter().enumerate() {
        for found in library.all(|file| &file.geometries).filter(|found| !is_covered(&found.identifier)) {
            add(side, &found.identifier, Some(Subject { geometry: Some(found), ..Subject::default() }), None);
        }
        for found in library.all(|file| &file.animations).filter(|found| !is_covered(&found.id)) {
            add(side, &found.id, Some(by_itself(library, found)), None);
        }
        let written = |source: &'a Source, table: &str, id: &str| source.json.as_ref().ok()?.at(&[table, id]);
        for found in library.all(|file| &file.controllers) {
            add(side, &found.id, None, written(found.source, "animation_controllers", &found.id));
        }
        for found in library.all(|file| &file.render_controllers) {
            add(side, &found.id, None, written(found.source, "render_controllers", &found.id));
        }
    }
    Ok(all)
}

/// An animation on the geometry that has the most of its bones.
fn by_itself<'a>(library: &'a Library, animation: Found<'a, Animation>) -> Subject<'a> {
    let bones = bone_names([animation]);
    let has_one =
        |found: &Found<'_, Geometry>| found.bones.iter().any(|bone| bones.contains(&bone.name.to_lowercase()));
    let candidates = library.all_with_bases(|file| &file.geometries).filter(has_one);
    let geometry = candidates.max_by_key(|&found| (coverage(library, found, &bones), found.item.identifier.as_str()));
    Subject { geometry, animations: vec![(animation.id.value.clone(), animation)], ..Subject::default() }
}
