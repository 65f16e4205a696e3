//! Reads a Bedrock pack with its own keys and its target points, and without the animations that are only plumbing.
//! A held item and an emote are shown on the player.

use animc_converter::formats::bedrock::{self, OnPlayer};
use animc_converter::{Input, ReadLog, ReadOptions};
use animc_core::{Event, EventKind, Result};
use animc_project::Entity;

use super::built_pack::BuiltPack;
use crate::scene::{Subject, Target};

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
    let (mut library, own) = bedrock::open_with_geometry(input, &options.bedrock, log)?;
    let mut trial = ReadLog::default();
    if let Some(on_player) = OnPlayer::of_library(&mut library, own.as_deref(), options, &mut trial)? {
        log.files.append(&mut trial.files);
        log.warnings.append(&mut trial.warnings);
        log.euler = trial.euler;
        return Ok((Subject::on_player(name, on_player, trial.keys), false));
    }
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
        // Each state has a clip of its own, so nothing needs to be set to see it.
        for warning in log.warnings.iter_mut().filter(|warning| warning.code() == Some("unset")) {
            *warning = warning.clone().with_summary("the game's queries read as 0");
        }
    }
    asset.clips.iter_mut().flat_map(|clip| &mut clip.events).for_each(restore_marker);
    let mut subject = Subject::new(name, asset.validate()?);
    subject.use_file_keys(std::mem::take(&mut log.keys));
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
