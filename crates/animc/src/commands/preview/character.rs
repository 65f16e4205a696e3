//! What a project adds to a preview: its timeline, its hit zones and its targets.

use std::ops::Range;
use std::path::{Path, PathBuf};

use animc_converter::{Input, ReadOptions};
use animc_core::{Asset, Clip, Diagnostic, Result};
use animc_files::Pattern;
use animc_mixer::{Character, Graph, Player, SECTION_TAG, Timeline, ZoneKind, bake};
use animc_preview::{Subject, Target, Zone};
use animc_project::{Entity, Loader, Project, Setup};
use animc_targeting::Point;

use crate::report::Reporter;

const TIMELINE: &str = "(timeline)";
/// Keys a second: two for each tick of the game.
const RATE: f64 = 40.0;

/// The entity that `--entity` names, or else the first. Adds all that it reads to `files`.
pub fn of_project(
    path: &Path,
    options: &ReadOptions,
    files: &mut Vec<PathBuf>,
    reporter: &Reporter,
) -> Result<Subject> {
    let (project, mut options) = (Project::open(path)?, options.clone());
    let index = choose(&project, options.bedrock.entity.take()).map_err(|error| error.in_file(path))?;
    let mut loader = Loader::new(&project, options);
    let entity = loader.entity(index);
    files.append(&mut loader.files);
    reporter.warn_all(&loader.warnings);
    subject(&entity?).map_err(|error| error.in_file(path))
}

/// The entity that `--kind` makes of an input. Adds all that it reads to `files`.
pub fn of_kind(setup: &Setup, files: &mut Vec<PathBuf>, reporter: &Reporter) -> Result<Subject> {
    let project = setup.project()?;
    let mut loader = setup.loader(&project);
    let entity = loader.entity(0);
    files.append(&mut loader.files);
    reporter.warn_all(&loader.warnings);
    subject(&entity?).map_err(|error| error.in_file(&setup.input))
}

fn choose(project: &Project, wanted: Option<String>) -> Result<usize> {
    let entities = &project.config.entity;
    let Some(wanted) = wanted else {
        let none = || Diagnostic::new("the project has no entity").with_cure("add an [entity.NAME] with a source");
        return entities.first().map(|_| 0).ok_or_else(none);
    };
    let by_id = entities.iter().position(|(_, entity)| entity.id.as_ref().is_some_and(|id| id.value == wanted));
    let name = Pattern::new(wanted.rsplit(':').next().unwrap_or_default());
    by_id.map_or_else(|| Ok(name.select(&Vec::from_iter(entities.names().map(str::to_owned)), "character")?[0]), Ok)
}

fn subject(entity: &Entity) -> Result<Subject> {
    let (mut asset, mut zones) = (entity.asset.clone().into_inner(), zones(&entity.graph, &entity.asset.clips));
    if let Some(timeline) = &entity.timeline {
        let character = entity.character()?;
        let mut clip = bake(&character, timeline, RATE)?;
        TIMELINE.clone_into(&mut clip.name);
        for (zone, played) in zones.iter_mut().zip(spans_on(&character, timeline, clip.frame_rate.unwrap_or(RATE))) {
            let Some(spans) = &mut zone.spans else { continue };
            spans.extend(played.into_iter().map(|span| (clip.name.clone(), span)));
        }
        asset.clips.insert(0, clip);
    }
    let targets = entity.written.targets.iter().filter_map(|(bone, target)| {
        let point = target.at.as_ref()?.parse::<Point>().ok()?.constant()?;
        let node = asset.rig.nodes.iter().position(|node| node.name == bone.value);
        Some(Target { label: format!("target of {}", bone.value), point, node })
    });
    let targets = targets.collect();
    Ok(Subject { name: entity.name.value.clone(), asset: asset.validate()?, zones, targets })
}

/// The zones of an `.animc` that a project built.
pub fn stored_zones(input: &Input, asset: &Asset) -> Result<Vec<Zone>> {
    let file = animc_converter::formats::animc::open(input)?;
    let Some(section) = file.section(SECTION_TAG) else { return Ok(Vec::new()) };
    Ok(zones(&Graph::from_section(section, asset.rig.nodes.len(), asset.clips.len())?, &asset.clips))
}

/// A zone that belongs to some states is on in the clips that those play.
fn zones(graph: &Graph, clips: &[Clip]) -> Vec<Zone> {
    let shown = |zone: &animc_mixer::Zone| {
        let mut spans = Vec::new();
        for &(layer, state) in &zone.states {
            let tree = &graph.layers[layer].states[state].tree;
            tree.walk(&mut |node| spans.extend(node.clips().map(|clip| (clips[clip].name.clone(), Zone::ALWAYS))));
        }
        Zone {
            name: zone.name.clone(),
            strikes: zone.kind == ZoneKind::Striker,
            node: zone.node,
            ends: zone.ends,
            radius: zone.radius,
            spans: (!zone.states.is_empty()).then_some(spans),
        }
    };
    graph.zones.iter().map(shown).collect()
}

/// For each zone, the seconds of the timeline in which one of its states is current.
fn spans_on(character: &Character<Clip>, timeline: &Timeline, rate: f64) -> Vec<Vec<Range<f64>>> {
    let (zones, mut player) = (&character.graph().zones, Player::new(character));
    let mut all: Vec<Vec<Range<f64>>> = vec![Vec::new(); zones.len()];
    for (tick, (seconds, changes)) in timeline.ticks(rate).enumerate() {
        changes.for_each(|(parameter, value)| player.set(parameter, value));
        player.advance(seconds, |_| {});
        let [now, next] = [tick, tick + 1].map(|tick| tick as f64 / rate);
        let is_current = |&(layer, state): &(usize, usize)| player.state(layer) == state;
        for (_, spans) in zones.iter().zip(&mut all).filter(|(zone, _)| zone.states.iter().any(is_current)) {
            match spans.last_mut() {
                Some(span) if span.end == now => span.end = next,
                _ => spans.push(now..next),
            }
        }
    }
    all
}
