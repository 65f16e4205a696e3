//! What animc authors for Java Edition: data packs. Internal to animc: it may change freely.
//!
//! An instance is an empty item display, the root, with one display for each part as its passengers. Functions that
//! users call only set the root's scores; the tick function sends every pose, so that no two meet in one packet.
//! No text of the source reaches a command or a path, other than as a legal name.

mod blocks;
mod camera;
mod earlier;
mod elements;
mod events;
mod functions;
mod game;
mod instance;
mod options;
mod pack;
mod parts;
mod playback;
pub mod read;
mod resource_pack;
mod snbt;

use std::path::Path;

use animc_compactor::Precision;
use animc_compactor::display::{self, Compacted, DisplayEntity, ErrorLimits};
use animc_core::{Diagnostic, LoopMode, Result, Validated};
use animc_display::{TICKS_PER_SECOND, Ticks};
use animc_files::names::{self, Identifier};
use animc_files::{Accuracy, Content, Destination, FolderBuilder, Written, note_listing, warning_listing};
use animc_transform::camera_path;
use animc_transform::cubes::CubeOptions;
use serde_json::{Value, json};

use self::earlier::Earlier;
use self::functions::Functions;
use self::instance::{Display, Look};
pub use self::options::{Block, Game, Options, Parts};

/// Displays in one instance. One command summons them all, and the game takes 2,000,000 characters in a command.
const MAX_PARTS: usize = 4096;
/// Parts times ticks, over all clips. It bounds the search's time and the pack's size.
const MAX_POSES: u64 = 20_000_000;
/// Ticks in one clip: half an hour.
const MAX_TICKS: u32 = 36_000;

/// The cubes that the pack in the folder `existing`, or a new one, can draw.
pub fn drawable(options: &Options, existing: Option<&Path>, cubes: CubeOptions) -> Result<CubeOptions> {
    let pack = FolderBuilder::open(existing, "", Default::default());
    options.drawable(pack::choose_game(&pack, options.game, &mut Vec::new())?, cubes)
}

pub fn write(
    asset: &Validated,
    name: Identifier,
    options: &Options,
    precision: Precision,
    destination: &Destination,
) -> Result<Written> {
    let mut warnings = Vec::new();
    let mut pack = FolderBuilder::open(destination.existing.as_deref(), &name.to_string(), destination.on_edit);
    let game = pack::choose_game(&pack, options.game, &mut warnings)?;
    let clips = names::of_clips(&asset.clips);
    let earlier = Earlier::read(&pack, &name)?;
    let others = if destination.is_partial { earlier.other_clips(&clips) } else { Vec::new() };
    let model = parts::drawn_model(asset, &mut warnings);
    let (parts, looks): (Vec<_>, Vec<_>) = match &options.parts {
        Parts::Blocks(_) if parts::has_surface_look(&model) => {
            let refusal = Diagnostic::new("the model has the surface look, and a block cannot be cut to shape");
            return Err(refusal.with_cure("give --parts items, or convert the file that has the meshes"));
        }
        Parts::Blocks(block) => {
            let look = |cube| blocks::look(block.as_ref(), cube, &model.texture);
            parts::blocks(asset, &model).into_iter().zip(model.cubes.iter().map(look)).unzip()
        }
        Parts::Items => {
            let items = parts::items(
                asset,
                &model,
                game,
                &if others.is_empty() { Default::default() } else { earlier.item_names() },
            );
            let looks = resource_pack::write(&mut pack, &name, asset, &items, &model.texture, game)?;
            items.into_iter().map(|item| item.part).zip(looks).unzip()
        }
    };
    check_size(asset, parts.len())?;
    let bounds = ErrorLimits { tolerance: precision.tolerance.metres(), shell: precision.shell.metres() };
    let compacted = display::compact(asset, &parts, bounds, precision.effort);

    let listed: Vec<Value> = parts.iter().zip(&looks).map(|(part, look)| part_json(asset, part, look)).collect();
    let displays = Display::all(looks, &compacted);
    let mut functions = Functions::new(&name);
    instance::write(&mut functions, &displays, game);
    let mut kept = earlier.clips_to_keep(others, &functions.bodies["summon"], destination.on_edit)?;
    earlier.keep(&mut pack, &name, &kept);
    let numbered = earlier.number(&mut pack, &clips);
    instance::write_stop(&mut functions, &displays, !kept.is_empty());
    let (events, event_tags) = events::commands(&mut functions, asset, &mut warnings);
    let updates = playback::write(&mut functions, asset, [&numbered, &kept], &displays, &compacted, events);
    let orbit = camera::Orbit::around(asset, &model, options.orbit_distance);
    kept.retain(|clip| earlier.has_camera(&clip.name));
    camera::write(&mut functions, &orbit, [&numbered, &kept], &camera_path::of_clips(asset, false, &mut warnings));
    earlier.adopt(&mut pack, &name, &functions)?;
    pack::add_data(&mut pack, &name, functions, game)?;

    warn_of_changes(asset, &clips, &mut warnings);
    let mirrored = parts.iter().zip(&displays).filter(|(_, display)| display.is_ever_mirrored);
    let labels = mirrored.map(|(part, _)| asset.rig.label(part.node));
    warnings.extend(warning_listing(labels, "a negative scale may draw these inside out"));

    let between = Accuracy::new(asset, compacted.between_ticks, precision.tolerance);
    let mut written = Written::new(Content::Folder(pack.finish(&mut warnings)?));
    written.accuracy = Some(Accuracy::new(asset, compacted.on_ticks, precision.tolerance));
    written.warnings = warnings;
    let dense = dense_updates(asset, &compacted);
    written.summary = vec![
        format!("{} {}", parts.len(), if parts.len() == 1 { "display" } else { "displays" }),
        format!("{updates} updates in place of {dense}"),
        format!("between ticks {between}"),
    ];
    let details = json!({
        "name": name.to_string(),
        "game": game.to_string(),
        "parts": listed,
        "functions": (0..clips.len()).map(|clip| json!({"clip": asset.clips[clip].name, "name": clips[clip]})).collect::<Vec<_>>(),
        "event_tags": event_tags,
        "updates": updates,
        "dense_updates": dense,
        "between_ticks": {"error": between.error.metres(), "clip": between.clip, "node": between.node, "time": between.time},
    });
    if let Value::Object(details) = details {
        written.details = details;
    }
    Ok(written)
}

/// What a plugin needs to draw the same part from an `.animc` file of the same source.
fn part_json(asset: &Validated, part: &DisplayEntity, look: &Look) -> Value {
    let (key, id) = match look {
        Look::Block(id) => ("block", id),
        Look::Item(id) => ("item_model", id),
    };
    json!({"node": asset.rig.label(part.node), "node_index": part.node, key: id, "matrix": part.frame.to_cols_array()})
}

fn check_size(asset: &Validated, parts: usize) -> Result<()> {
    let refuse = |message: String, help: &str| Err(Diagnostic::new(message).with_code("limit").with_cure(help));
    if parts > MAX_PARTS {
        let message = format!("{parts} displays are more than the {MAX_PARTS} that one command can summon");
        return refuse(message, "use --parts items with --game 1.21.11 or later, which draws a bone as one display");
    }
    if let Some(clip) = asset.clips.iter().position(|clip| Ticks::of(clip).last() > MAX_TICKS) {
        let message = format!("the clip {:?} lasts more than the limit of {MAX_TICKS} ticks", asset.clip_label(clip));
        return refuse(message, "split it into clips of at most half an hour");
    }
    let ticks: u64 = asset.clips.iter().map(|clip| u64::from(Ticks::of(clip).last())).sum();
    if ticks * parts.max(1) as u64 > MAX_POSES {
        let message = format!("{parts} displays over {ticks} ticks are more than the limit of {MAX_POSES} poses");
        return refuse(message, "choose fewer clips with --clip");
    }
    Ok(())
}

/// The updates of a pack that sends every moving part on every tick, from 0 to the last.
fn dense_updates(asset: &Validated, compacted: &Compacted) -> usize {
    asset
        .clips
        .iter()
        .zip(&compacted.clips)
        .map(|(clip, done)| done.moving * (Ticks::of(clip).last() as usize + 1))
        .sum()
}

fn warn_of_changes(asset: &Validated, clips: &[String], warnings: &mut Vec<Diagnostic>) {
    let renamed = asset.clips.iter().zip(clips).filter(|(clip, name)| clip.name != **name);
    let renames = renamed.map(|(clip, name)| format!("{} -> {name}", clip.name));
    warnings.extend(note_listing(renames, "these clips have other names as functions", ["clip", "renamed"]));

    let uneven = asset.clips.iter().enumerate().filter(|(_, clip)| {
        let period = f64::from(Ticks::of(clip).last()) / TICKS_PER_SECOND;
        clip.looping == LoopMode::Loop && clip.duration > 0.0 && period - clip.duration > 1e-3
    });
    let labels = uneven.map(|(index, _)| asset.clip_label(index));
    warnings.extend(note_listing(
        labels,
        "these loops last no whole number of ticks, so each pass ends on the next tick",
        ["loop", "rounded up to whole ticks"],
    ));

    let tracks = asset.clips.iter().flat_map(|clip| &clip.tracks);
    let scalars =
        tracks.flat_map(|(&node, tracks)| tracks.scalars.iter().map(move |(name, curve)| (node, name, curve)));
    let dropped = scalars.filter(|(_, name, curve)| *name != "lens" && curve.constant_value().is_none());
    let labels = dropped.map(|(node, name, _)| format!("{} {name}", asset.rig.label(node)));
    let warning = warning_listing(labels, "displays cannot play these tracks, which are left out");
    warnings.extend(
        warning.map(|it| it.with_cure("to keep the motion of a shape key or a property, animate it with bones")),
    );
}
