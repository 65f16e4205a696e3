//! `compact` on packs and animation files: the same text, less the keys that the motion does not need.

use std::collections::BTreeMap;

use animc_bedrock::files::{Animation, Bone, Cube, Definitions, Entity, Geometry};
use animc_bedrock::pack::{Found, Source, replace_in_archive};
use animc_bedrock::{Library, Skeleton, largest_scale};
use animc_compactor::decimate::{self, BoneError, TargetGeometry};
use animc_core::measure::PRECISION;
use animc_core::{Diagnostic, Length, PIXELS_PER_METRE, Result};
use animc_files::json::{Json, Member, Span, Splice, encode_like, remove_members, splice};
use animc_files::{Accuracy, Content, Folder, Written, name_list};
use glam::DVec3;
use rayon::prelude::*;

use super::lookup::{bone_names, coverage, named_geometry};
use super::open_with_geometry;
use crate::{BedrockOptions, Input, ReadLog};

/// With no geometry, each bone is taken to carry this many px, and to share the tolerance with this many others.
const UNKNOWN_REACH: f64 = 32.0;
const UNKNOWN_DEPTH: f64 = 8.0;

/// An entity whose scale has no bound counts as this much enlarged, so that only keys which change nothing go.
const UNKNOWN_SCALE: f64 = 1000.0;

/// A geometry, its skeleton, and how much its entity is enlarged.
type Shape = (Geometry, Skeleton, f64);

/// An entity, and the most that it is enlarged.
type User<'a> = (Found<'a, Entity>, f64);

/// The decimated input, and its count of keys before and after. Of a folder it gives only the files that changed.
pub fn decimate(
    input: &Input,
    options: &BedrockOptions,
    tolerance: Length,
    shell: Length,
) -> Result<(Written, [usize; 2])> {
    // On one worker from start to end, the search reuses the memory that parsing has freed: each thread has its own heap.
    rayon::scope(|_| decimate_files(input, options, tolerance, shell))
}

fn decimate_files(
    input: &Input,
    options: &BedrockOptions,
    tolerance: Length,
    shell: Length,
) -> Result<(Written, [usize; 2])> {
    let geometry = options.geometry.as_deref();
    let (mut library, own) = open_with_geometry(input, options, &mut ReadLog::default())?;
    let channels = library.take_animation_json().map(|(source, json)| (source, written_keys(&json))).collect();
    let given = geometry.map(|wanted| named_geometry(&library, wanted, None)).transpose()?;
    let is_ours =
        |source: &&Source| library.roots()[source.root].pack == 0 && own.as_ref().is_none_or(|own| *own == source.name);
    let sources: Vec<&Source> = library.sources().iter().filter(is_ours).collect();
    let mut warnings = Vec::new();
    for error in sources.iter().filter_map(|source| source.json.as_ref().err()) {
        warnings.push(if own.is_some() { return Err(error.clone()) } else { error.clone().about("left as it is") });
    }
    let mut users: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut unbounded = Vec::new();
    for entity in library.entities() {
        let scale = largest_scale(&library, entity);
        for (_, found) in library.animations_of(entity) {
            users
                .entry((found.source.index, found.span))
                .or_default()
                .push((entity, scale.unwrap_or(UNKNOWN_SCALE).max(1.0)));
            if scale.is_none() && is_ours(&found.source) && found.channels().any(|(_, channel)| channel.keys.len() > 2)
            {
                unbounded.push(entity.item.identifier.as_str());
            }
        }
    }
    if !unbounded.is_empty() {
        let message = format!(
            "the scale of these entities has no known bound, so they only lose keys that change nothing: {}",
            name_list(unbounded)
        );
        warnings.push(Diagnostic::new(message).with_cure("wrap it in math.clamp").in_file(&input.path));
    }
    let decimator =
        Decimator { library: &library, users, channels, given, tolerance: tolerance.px(), shell: shell.px() };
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
    users: BTreeMap<(usize, Span), Vec<User<'a>>>,
    /// By source.
    channels: BTreeMap<usize, Vec<WrittenKeys>>,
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
                return Ok((Vec::new(), false, Vec::new()));
            }
            let (shapes, is_guess) = self.shapes(Found { source, item })?;
            let removed = decimate::removable_keys(item, &targets(&shapes), self.tolerance, self.shell)?;
            Ok((shapes, is_guess, removed))
        };
        let (mut gone, mut decimated) = (Vec::new(), Vec::new());
        for (index, found) in animations.par_iter().map(search).collect::<Vec<Result<_>>>().into_iter().enumerate() {
            let animation = &animations[index];
            match found {
                Ok((_, _, removed)) if removed.is_empty() => {}
                Ok((shapes, is_guess, removed)) => {
                    gone.extend(removed);
                    file.guessed.extend(is_guess.then_some(animation.id.as_str()));
                    decimated.push((index, shapes));
                }
                Err(error) => file
                    .warnings
                    .push(error.about(format_args!("{} is left as it is", animation.id)).in_file(&source.path)),
            }
        }
        if gone.is_empty() {
            return Ok(file);
        }
        // The final check plays the text that will be written.
        gone.sort_unstable();
        let channels = self.channels.get(&source.index).into_iter().flatten();
        let text = splice(&source.text, channels.flat_map(|keys| keys.cut(&source.text, &gone)).collect());
        // The measurement is where memory peaks.
        drop(gone);
        let json = Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?;
        let after = Definitions::read_as(&json, source.definitions.dialect).animations;
        drop(json);
        for (index, shapes) in decimated {
            let id = &animations[index].id;
            let miss =
                decimate::measure([&animations[index], &after[index]], &targets(&shapes), self.tolerance, self.shell)?;
            if miss.px > self.tolerance * (1.0 - PRECISION) {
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
        let worn =
            users.iter().flat_map(|&(entity, scale)| library.geometries_of(entity).map(move |found| (found, scale)));
        let scale = users.iter().map(|&(_, scale)| scale).fold(1.0, f64::max);
        let mut worn: Vec<_> = self.given.map_or_else(|| worn.collect(), |given| vec![(given, scale)]);
        if worn.is_empty() {
            worn.extend(library.namesakes(animation.source).into_iter().map(|found| (found, scale)));
            let bones = bone_names([animation]);
            let scored: Vec<_> =
                library.all(|file| &file.geometries).map(|found| (found, coverage(library, found, &bones))).collect();
            let best = scored.iter().map(|&(_, score)| score).max().unwrap_or_default().max(1);
            worn.extend(scored.into_iter().filter(|&(_, score)| score == best).map(|(found, _)| (found, scale)));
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
        Ok((vec![(geometry, skeleton, scale * UNKNOWN_DEPTH.min(animation.bones.len() as f64))], true))
    }
}

fn targets(shapes: &[Shape]) -> Vec<TargetGeometry<'_>> {
    shapes.iter().map(|(geometry, skeleton, scale)| TargetGeometry { geometry, skeleton, scale: *scale }).collect()
}

/// The keys of one channel as the text has them.
struct WrittenKeys {
    spans: Vec<Span>,
    /// For each, the last key of the same spelling, which is the one that plays.
    playing: Vec<u32>,
}

fn written_keys(file: &Json) -> Vec<WrittenKeys> {
    let animations = file.get("animations").map(Json::members).unwrap_or_default();
    let bones = animations.iter().filter_map(|animation| animation.value.get("bones")).flat_map(Json::members);
    let channels = bones.flat_map(|bone| bone.value.members()).map(|channel| channel.value.members());
    let of_channel = |keys: &[Member]| {
        let last: BTreeMap<&str, u32> = keys.iter().map(|key| key.key.as_str()).zip(0..).collect();
        let playing = keys.iter().map(|key| last[key.key.as_str()]).collect();
        WrittenKeys { spans: keys.iter().map(|key| key.span()).collect(), playing }
    };
    channels.filter(|keys| keys.len() > 2).map(of_channel).collect()
}

impl WrittenKeys {
    /// The splices that take the keys that are `gone`, a rising list, out of the text.
    fn cut(&self, text: &str, gone: &[Span]) -> Vec<Splice> {
        let is_kept = |&key: &u32| gone.binary_search(&self.spans[key as usize]).is_err();
        let mut splices = remove_members(text, &self.spans, &self.playing.iter().map(is_kept).collect::<Vec<_>>());
        // Most keys go in long runs, which take less memory as one splice each.
        splices.dedup_by(|(next, added), (run, _)| {
            let joins = next.start == run.end && added.is_empty();
            run.end = if joins { next.end } else { run.end };
            joins
        });
        splices
    }
}
