//! Reads a model back from the functions that animc wrote, as the client plays them.
//!
//! Each display becomes a node with its translation, left rotation and scale. The client blends each field alone, as
//! curves do, so a key wherever a blend starts or ends gives its motion exactly.

mod commands;
mod files;
mod models;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use animc_core::{Asset, Clip, Curve, Diagnostic, KeyValue, LoopMode, Model, Node, Result, Rig, Role, Transform};
use animc_display::{Client, Fields, TICKS_PER_SECOND, Update};
use animc_files::{files_under, name_list, unknown_name, warning_listing};
use glam::DQuat;

use self::commands::{Interpreter, Passenger, Recording};
use self::files::PackFiles;
use crate::pack::{META, RESOURCE_PACK};

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The model to read from a pack that has several.
    pub model: Option<&'a str>,
    /// Where to look for item models, after the pack's own resource pack.
    pub resource_packs: &'a [PathBuf],
    /// Whether links that lead out of a pack are followed.
    pub allow_outside: bool,
}

/// The folder of the data pack that `path` names, if it names one.
pub fn folder_of(path: &Path) -> Option<PathBuf> {
    let folder = if path.ends_with(META) { path.with_file_name(".") } else { path.to_owned() };
    (folder.join(META).is_file() && folder.join("data").is_dir()).then_some(folder)
}

/// The name of the model, and the model.
pub fn read(folder: &Path, options: Options, warnings: &mut Vec<Diagnostic>) -> Result<(String, Asset)> {
    let name = choose_model(folder, options.model).map_err(|error| error.in_file(folder))?;
    let pack = PackFiles::new([folder.to_owned()], options.allow_outside);
    let mut interpreter = Interpreter::new(&pack, &name);
    let passengers = interpreter.passengers()?;
    let mut recordings = Vec::new();
    for clip in interpreter.clips()? {
        recordings.push(interpreter.record(clip, &passengers)?);
    }
    let skipped = warning_listing(interpreter.skipped, "these functions hold commands that the preview does not run");
    warnings.extend(skipped.map(|warning| warning.in_file(folder)));

    let roots = [folder.join(RESOURCE_PACK)].into_iter().chain(options.resource_packs.iter().cloned());
    let resources = PackFiles::new(roots, options.allow_outside);
    let (shapes, texture) = models::read(&passengers, &resources, warnings)?;

    let mut asset = Asset::new(Rig::default(), recordings.iter().map(empty_clip).collect());
    let mut cubes = Vec::new();
    for (index, (passenger, shape)) in passengers.iter().zip(shapes).enumerate() {
        let keys: Vec<_> = recordings.iter().map(|recording| keys(recording, index)).collect();
        let (node, rotation) = add_display(&mut asset, passenger, &keys);
        for mut cube in shape {
            cube.node = node;
            cube.center = rotation * cube.center;
            cube.rotation = rotation * cube.rotation;
            cubes.push(cube);
        }
    }
    asset.model = (!cubes.is_empty()).then(|| Model::new(cubes, texture));
    Ok((name, asset))
}

fn choose_model(folder: &Path, wanted: Option<&str>) -> Result<String> {
    let data = folder.join("data");
    let mut names = Vec::new();
    for file in files_under(&data, |_| true)? {
        let below = file.strip_prefix(&data).unwrap_or(&file).to_string_lossy().replace('\\', "/");
        let home = below.strip_suffix("/internal/step.mcfunction").and_then(|home| home.split_once("/function/"));
        names.extend(home.map(|(namespace, id)| format!("{namespace}:{id}")));
    }
    match (wanted, &names[..]) {
        (_, []) => Err(Diagnostic::new("this data pack holds no model that animc wrote")
            .with_cure("make one with `animc convert FILE --to datapack`")),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Err(Diagnostic::new(format!("there are several models: {}", name_list(&names)))
            .with_cure("choose one with --entity")),
        (Some(wanted), _) => {
            let found = names.iter().find(|name| *name == wanted || name.rsplit(':').next() == Some(wanted));
            found.cloned().ok_or_else(|| unknown_name("model", wanted, names.iter().map(String::as_str)))
        }
    }
}

fn empty_clip(recording: &Recording) -> Clip {
    let mut clip = Clip::new(&recording.name);
    clip.duration = f64::from(recording.last_tick) / TICKS_PER_SECOND;
    clip.frame_rate = Some(TICKS_PER_SECOND);
    clip.looping = if recording.is_seamless { LoopMode::Loop } else { LoopMode::Hold };
    clip.events.clone_from(&recording.events);
    clip
}

/// What the client draws of one display, at each tick on which that changes course. A snap is two keys at one time.
fn keys(recording: &Recording, display: usize) -> Vec<(f64, Fields)> {
    let updates: &BTreeMap<u32, Update> = &recording.updates[display];
    let mut ticks = BTreeSet::from([0]);
    for update in updates.values() {
        let start = i64::from(update.tick) + i64::from(update.delay);
        let turns = [update.tick.into(), start, start + i64::from(update.duration)];
        ticks.extend(turns.map(|tick| tick.clamp(update.tick.into(), recording.last_tick.into()) as u32));
    }
    let mut client = Client::showing(recording.first[display]);
    let mut keys = Vec::new();
    for tick in ticks {
        let (time, before) = (f64::from(tick) / TICKS_PER_SECOND, client.drawn(tick.into()));
        updates.get(&tick).into_iter().for_each(|update| client.receive(update));
        let after = client.drawn(tick.into());
        if tick > 0 && !after.to_affine().abs_diff_eq(before.to_affine(), 1e-9) {
            keys.push((time, before));
        }
        keys.push((time, after));
    }
    keys
}

/// Gives the node that carries the display's boxes, and the rotation that is still to be applied to them.
fn add_display(asset: &mut Asset, passenger: &Passenger, keys: &[Vec<(f64, Fields)>]) -> (usize, DQuat) {
    let Fields { translation, left, scale, right } = passenger.rest;
    let rest = Transform { translation, rotation: left, scale };
    let node = asset.rig.push(Node::new(passenger.name(), None).with_rest(rest).with_role(Role::Bone));
    for (clip, keys) in asset.clips.iter_mut().zip(keys) {
        let tracks = clip.tracks_mut(node);
        tracks.translation = curve(keys, |fields| fields.translation, translation);
        tracks.rotation = curve(keys, |fields| fields.left, left);
        tracks.scale = curve(keys, |fields| fields.scale, scale);
        if tracks.is_empty() {
            clip.tracks.remove(&node);
        }
    }
    if keys.iter().flatten().all(|(_, fields)| fields.right == right) {
        return (node, right.normalize());
    }
    let rest = Transform { rotation: right, ..Transform::IDENTITY };
    let name = format!("{}.right_rotation", passenger.name());
    let child = asset.rig.push(Node::new(name, Some(node)).with_rest(rest).with_role(Role::Helper));
    for (clip, keys) in asset.clips.iter_mut().zip(keys) {
        if let Some(curve) = curve(keys, |fields| fields.right, right) {
            clip.tracks_mut(child).rotation = Some(curve);
        }
    }
    (child, DQuat::IDENTITY)
}

fn curve<T: KeyValue>(keys: &[(f64, Fields)], field: impl Fn(&Fields) -> T, rest: T) -> Option<Curve<T>> {
    let curve = Curve::linear(keys.iter().map(|key| key.0).collect(), keys.iter().map(|key| field(&key.1)).collect());
    (curve.constant_value() != Some(rest)).then_some(curve)
}
