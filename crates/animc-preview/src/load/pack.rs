//! Reads a Bedrock pack with its own keys and its target points, and without the animations that are only plumbing.

use std::collections::BTreeMap;

use animc_bedrock::Library;
use animc_bedrock::player::{BoundAnimation, Track};
use animc_converter::formats::bedrock;
use animc_converter::{Input, ReadLog, ReadOptions};
use animc_core::{Asset, Event, EventKind, Result, merge_times};
use animc_project::Entity;

use super::built_pack::{BuiltPack, node_of_bone};
use crate::scene::{FileKeys, Subject, Target};

pub fn is_pack(input: &Input) -> bool {
    input.format.name == "bedrock"
}

/// Also says whether a project with layers built it.
pub fn read(
    input: &Input,
    name: String,
    options: &ReadOptions,
    project: Option<&Entity>,
    log: &mut ReadLog,
) -> Result<(Subject, bool)> {
    let (library, own) = bedrock::open_with_geometry(input, &options.bedrock, log)?;
    let mut chosen = bedrock::Subject::choose(&library, own.as_deref(), &options.bedrock, log)?;
    let built = chosen.entity.filter(|_| chosen.is_whole).and_then(|entity| BuiltPack::find(&library, entity));
    if chosen.is_whole {
        chosen.animations.retain(|(name, found)| {
            let is_targeting = found.id.rsplit('.').next().is_some_and(|last| last.starts_with("animc_"));
            !is_targeting && !built.as_ref().is_some_and(|built| built.mixes(name))
        });
    }
    let mut asset = bedrock::read_subject(&library, &chosen, options, log)?;
    if let Some(built) = &built {
        let clips = built.play(&asset.rig, project, &options.bedrock.inputs)?;
        asset.clips.extend(clips);
    }
    asset.clips.iter_mut().flat_map(|clip| &mut clip.events).for_each(restore_marker);
    let keys = file_keys(&library, &chosen, &asset)?;
    let mut subject = Subject::new(name, asset.validate()?);
    subject.keys = keys;
    let mut points = bedrock::target_points(input, &options.bedrock)?;
    // Properties that nobody has set are no point.
    points.retain(|(_, point)| point.length() > 1e-9);
    subject.targets.extend(points.into_iter().map(|(label, point)| Target { label, point, node: None }));
    Ok((subject, built.is_some()))
}

/// A marker is written as Molang that counts it.
fn restore_marker(event: &mut Event) {
    let Some((name, _)) = event.payload.strip_prefix("v.marker_").and_then(|rest| rest.split_once(" = ")) else {
        return;
    };
    if event.kind == EventKind::Molang && event.payload == format!("v.marker_{name} = (v.marker_{name} ?? 0) + 1;") {
        *event = Event::new(event.time, EventKind::Marker, name);
    }
}

/// A clip that the entity plays as a whole has none, and neither has one whose clock does not count seconds.
fn file_keys(library: &Library, chosen: &bedrock::Subject, asset: &Asset) -> Result<FileKeys> {
    let mut keys: FileKeys = asset.clips.iter().map(|clip| (clip.name.clone(), BTreeMap::new())).collect();
    let (_, skeleton) = chosen.shape(library)?;
    let nodes: Vec<_> = skeleton.joints().iter().map(|joint| node_of_bone(&asset.rig, &joint.name)).collect();
    for (name, found) in &chosen.animations {
        let bound = BoundAnimation::new(found.item, &skeleton, found.source.compiler());
        let Some(bound) = bound.ok().filter(|bound| !bound.has_own_clock()) else { continue };
        for bone in &bound.bones {
            let Some(node) = nodes[bone.joint] else { continue };
            let times = keys.entry(name.clone()).or_default().entry(node).or_default();
            *times = merge_times(bone.tracks.iter().map(Track::times).chain([&times[..]]));
        }
    }
    Ok(keys)
}
