//! `compact` on packs and animation files: the same text, less the keys that the motion does not need.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::files::{Animation, Bone, Cube, Definitions, Entity, Geometry};
use animc_bedrock::pack::{Found, Source, replace_in_archive};
use animc_bedrock::{Library, Skeleton};
use animc_compactor::decimate::{self, BoneError, TargetGeometry};
use animc_core::{Diagnostic, Length, PIXELS_PER_METRE, Result};
use animc_files::json::{Member, Span, Splice, encode_like, remove_members, splice};
use animc_files::{Accuracy, Content, Folder, Written, name_list};
use glam::DVec3;
use rayon::prelude::*;

use super::lookup::{bone_names, coverage, named_geometry};
use super::open_with_geometry;
use crate::{BedrockOptions, Input, ReadLog};

/// With no geometry, each bone is taken to carry this many px, and to share the tolerance with this many others.
const UNKNOWN_REACH: f64 = 32.0;
const UNKNOWN_DEPTH: f64 = 8.0;

/// A geometry, its skeleton, and how much its entity is enlarged.
type Shape = (Geometry, Skeleton, f64);

/// The decimated input, and its count of keys before and after. Of a folder it gives only the files that changed.
pub fn decimate(
    input: &Input,
    options: &BedrockOptions,
    tolerance: Length,
    shell: Length,
) -> Result<(Written, [usize; 2])> {
    let geometry = options.geometry.as_deref();
    let (library, own) = open_with_geometry(input, options, &mut ReadLog::default())?;
    let given = geometry.map(|wanted| named_geometry(&library, wanted, None)).transpose()?;
    let is_ours =
        |source: &&Source| library.roots()[source.root].pack == 0 && own.as_ref().is_none_or(|own| *own == source.name);
    let sources: Vec<&Source> = library.sources().iter().filter(is_ours).collect();
    let mut warnings = Vec::new();
    for error in sources.iter().filter_map(|source| source.json.as_ref().err()) {
        warnings.push(if own.is_some() { return Err(error.clone()) } else { error.clone().about("left as it is") });
    }
    let mut users: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entity in library.entities() {
        library
            .animations_of(entity)
            .for_each(|(_, found)| users.entry((found.source.index, found.span)).or_default().push(entity));
    }
    let decimator = Decimator { library: &library, users, given, tolerance: tolerance.px(), shell: shell.px() };
    let is_played =
        |source: &&&Source| !source.definitions.animations.is_empty() && !library.roots()[source.root].is_behaviour;
    let files: Vec<Result<Decimated<'_>>> =
        sources.par_iter().filter(is_played).map(|source| decimator.file(source)).collect();

    let (mut changed, mut keys, mut worst, mut guessed) =
        (BTreeMap::new(), [0, 0], (BoneError::default(), ""), Vec::new());
    for file in files {
        let file = file?;
        keys = [keys[0] + file.keys[0], keys[1] + file.keys[1]];
        warnings.extend(file.warnings);
        guessed.extend(file.guessed);
        worst = if file.worst.0.px > worst.0.px { file.worst } else { worst };
        if let Some(text) = file.text {
            changed.insert(file.source.name.clone(), encode_like(&library.packs()[0].read(&file.source.name)?, &text));
        }
    }
    if !guessed.is_empty() {
        let message = format!(
            "no geometry was found for these, so they are thinned with a wide margin and not proven: {}",
            name_list(guessed)
        );
        warnings.push(Diagnostic::new(message).with_cure("name it with --geometry").in_file(&input.path));
    }
    let mut written = Written::new(match input {
        _ if input.is_folder() => Content::Folder(Folder::from(changed)),
        _ if input.is_archive() => Content::File(replace_in_archive(&input.bytes, &changed)?),
        _ => Content::File(changed.into_values().next().unwrap_or_else(|| input.bytes.clone())),
    });
    let (BoneError { px, bone: node, time }, clip) = worst;
    written.accuracy = (px > 0.0).then(|| Accuracy {
        error: tolerance.same_unit(px / PIXELS_PER_METRE),
        tolerance,
        clip: clip.to_owned(),
        node,
        time,
    });
    written.summary.push(format!("{} -> {} keys", keys[0], keys[1]));
    written.details.extend([("input_keys".to_owned(), keys[0].into()), ("keys".to_owned(), keys[1].into())]);
    written.warnings = warnings;
    Ok((written, keys))
}

struct Decimator<'a> {
    library: &'a Library,
    /// The entities that list each animation, by its source and span.
    users: BTreeMap<(usize, Span), Vec<Found<'a, Entity>>>,
    given: Option<Found<'a, Geometry>>,
    tolerance: f64,
    shell: f64,
}

struct Decimated<'a> {
    source: &'a Source,
    /// `None` if nothing changed.
    text: Option<String>,
    keys: [usize; 2],
    worst: (BoneError, &'a str),
    /// The ids of the animations that lost keys with no geometry to judge by.
    guessed: Vec<&'a str>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Decimator<'a> {
    fn file(&self, source: &'a Source) -> Result<Decimated<'a>> {
        let animations = &source.definitions.animations;
        let count = animations.iter().map(Animation::key_count).sum();
        let mut file = Decimated {
            source,
            text: None,
            keys: [count; 2],
            worst: (BoneError::default(), ""),
            guessed: Vec::new(),
            warnings: Vec::new(),
        };
        let search = |item: &'a Animation| {
            source.require_sound(item.span)?;
            if item.channels().all(|(_, channel)| channel.keys.len() < 3) {
                return Ok((Vec::new(), false, BTreeSet::new()));
            }
            let (shapes, is_guess) = self.shapes(Found { source, item })?;
            let removed = decimate::removable_keys(item, &targets(&shapes), self.tolerance, self.shell)?;
            Ok((shapes, is_guess, removed))
        };
        let (mut splices, mut decimated) = (Vec::new(), Vec::new());
        for (index, found) in animations.par_iter().map(search).collect::<Vec<Result<_>>>().into_iter().enumerate() {
            let animation = &animations[index];
            match found {
                Ok((_, _, removed)) if removed.is_empty() => {}
                Ok((shapes, is_guess, removed)) => {
                    splices.extend(cut(source, animation, &removed));
                    file.guessed.extend(is_guess.then_some(animation.id.as_str()));
                    decimated.push((index, shapes));
                }
                Err(error) => file
                    .warnings
                    .push(error.about(format_args!("{} is left as it is", animation.id)).in_file(&source.path)),
            }
        }
        if splices.is_empty() {
            return Ok(file);
        }
        // The proof plays the text that will be written.
        let text = splice(&source.text, splices);
        let json = animc_files::json::Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?;
        let after = Definitions::read(&json).animations;
        for (index, shapes) in decimated {
            let (id, miss) = (
                &animations[index].id,
                decimate::measure(&animations[index], &after[index], &targets(&shapes), self.shell)?,
            );
            if miss.px > self.tolerance * (1.0 + 1e-9) {
                let message = format!("thinned, {id} would be {} px off at the bone {:?}", miss.px, miss.bone);
                return Err(Diagnostic::new(message)
                    .with_code("tolerance")
                    .with_cure("report this as a bug")
                    .in_file(&source.path));
            } else if miss.px > file.worst.0.px {
                file.worst = (miss, id);
            }
        }
        Ok(Decimated { text: Some(text), keys: [count, after.iter().map(Animation::key_count).sum()], ..file })
    }

    /// Every geometry of every entity that lists it; else those that have the most of its bones; else a guess.
    fn shapes(&self, animation: Found<'a, Animation>) -> Result<(Vec<Shape>, bool)> {
        let library = self.library;
        let users = self.users.get(&(animation.source.index, animation.span)).map_or(&[][..], Vec::as_slice);
        let worn = users
            .iter()
            .flat_map(|&entity| library.geometries_of(entity).map(move |found| (found, enlargement(&entity))));
        let mut worn: Vec<_> = self.given.map_or_else(|| worn.collect(), |given| vec![(given, 1.0)]);
        if worn.is_empty() {
            let bones = bone_names([animation]);
            let scored: Vec<_> =
                library.all(|file| &file.geometries).map(|found| (found, coverage(library, found, &bones))).collect();
            let best = scored.iter().map(|&(_, score)| score).max().unwrap_or_default().max(1);
            worn = scored.into_iter().filter(|&(_, score)| score == best).map(|(found, _)| (found, 1.0)).collect();
        }
        worn.sort_by(|(a, small), (b, large)| {
            (a.source.index, a.span).cmp(&(b.source.index, b.span)).then(large.total_cmp(small))
        });
        worn.dedup_by_key(|(found, _)| (found.source.index, found.span));
        if !worn.is_empty() {
            let shape =
                |(found, scale)| library.skeleton(found).map(|(geometry, skeleton)| (geometry, skeleton, scale));
            return Ok((worn.into_iter().map(shape).collect::<Result<_>>()?, false));
        }
        let cube =
            Cube { origin: DVec3::splat(-UNKNOWN_REACH / 2.0), size: DVec3::splat(UNKNOWN_REACH), ..Cube::default() };
        let bones = animation.bones.iter().map(|bone| Bone {
            name: bone.name.clone(),
            cubes: vec![cube.clone()],
            ..Bone::default()
        });
        let geometry = Geometry { bones: bones.collect(), ..Geometry::default() };
        let skeleton = Skeleton::new(&geometry).map_err(|problem| animation.source.diagnose(&problem))?;
        Ok((vec![(geometry, skeleton, UNKNOWN_DEPTH.min(animation.bones.len() as f64))], true))
    }
}

fn targets(shapes: &[Shape]) -> Vec<TargetGeometry<'_>> {
    shapes.iter().map(|(geometry, skeleton, scale)| TargetGeometry { geometry, skeleton, scale: *scale }).collect()
}

/// The entity's scale where that is a constant above 1.
fn enlargement(entity: &Entity) -> f64 {
    let constant = |scale: &animc_bedrock::files::Expr| {
        scale
            .as_number()
            .or_else(|| scale.as_molang()?.parse::<animc_molang::Program>().ok()?.constant().map(f64::from))
    };
    let largest = |scales: &[Option<_>]| scales.iter().flatten().filter_map(constant).map(f64::abs).fold(1.0, f64::max);
    largest(std::slice::from_ref(&entity.scale)) * largest(&entity.axis_scales)
}

/// The splices that take the `removed` keys out of the text, each with any earlier key of the same spelling.
fn cut(source: &Source, animation: &Animation, removed: &BTreeSet<Span>) -> Vec<Splice> {
    let bones = source.json.as_ref().ok().and_then(|json| json.at(&["animations", &animation.id, "bones"]));
    let channels = bones.into_iter().flat_map(|bones| bones.members()).flat_map(|bone| bone.value.members());
    let cut_channel = |channel: &Member| {
        let keys = channel.value.members();
        let gone: BTreeSet<&str> =
            keys.iter().filter(|key| removed.contains(&key.span())).map(|key| key.key.as_str()).collect();
        let (spans, kept): (Vec<_>, Vec<_>) =
            keys.iter().map(|key| (key.span(), !gone.contains(key.key.as_str()))).unzip();
        remove_members(&source.text, &spans, &kept)
    };
    channels.flat_map(cut_channel).collect()
}
