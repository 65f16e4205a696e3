//! `locate`: where a bone or a locator is in the world, for the client and for the server.

use std::sync::Arc;

use animc_bedrock::player::Player;
use animc_bedrock::space::{file_to_model, model_to_file};
use animc_core::{Diagnostic, LoopMode, Result};
use animc_files::json::number;
use glam::DVec3;
use serde_json::{Value, json};

use super::builder::ScriptBuilder;
use super::clip::{Clip, compile_entity};
use super::request::Request;
use super::server;
use super::term::Term;
use super::variants::Variant;

/// Samples in a second, and in a whole clip, before those that sharp turns add.
const RATE: f64 = 120.0;
const MAX_SAMPLES: f64 = 50_000.0;
/// In seconds: how long before a key the table holds the value that it may jump from.
const INSTANT: f64 = 1e-5;
/// Rows that are decimated together, which bounds the time that takes.
const BATCH: usize = 512;

/// Sets three variables to a place of a joint's frame, in world coordinates.
pub(super) fn publish(builder: &mut ScriptBuilder, variant: &Variant, variables: &[Term; 3]) -> Result<()> {
    let point = builder.in_model(variant.joint, variant.place)?;
    let world = builder.model_to_world(&point);
    variables.iter().zip(&world.0).for_each(|(variable, value)| builder.code.set(variable, value));
    Ok(())
}

/// A time and a point of file space.
type Row = (f64, DVec3);

/// A script-API module that tells the same from a table, within `allowed` px, while `clip` alone plays.
pub(super) fn module(
    request: &Request,
    variant: &Variant,
    clip: Option<&Clip>,
    allowed: f64,
    warnings: &mut Vec<Diagnostic>,
) -> Result<String> {
    let mut entity = compile_entity(&variant.skeleton, &[], &[])?;
    if let Some(clip) = clip {
        entity = entity.playing_bound(Arc::new(clip.bound(&variant.skeleton, "v.clock")?));
    }
    let mut player = Player::new(entity);
    let scale = server::constant_scale(request, warnings);
    let allowed = allowed / scale.abs().max_element();
    let mut row_at = |time: f64| -> Result<Row> {
        // Rounding down would show the instant before a key that jumps.
        let rounded = time as f32;
        player.memory.set("clock", if f64::from(rounded) < time { rounded.next_up() } else { rounded });
        player.advance(0.0)?;
        Ok((time, model_to_file(player.pose()[variant.joint].transform_point3(file_to_model(variant.place)))))
    };
    let mut rows = vec![row_at(0.0)?];
    for time in sample_times(variant, clip) {
        let mut ahead = vec![row_at(time)?];
        while let (Some(&last), Some(&next)) = (rows.last(), ahead.last()) {
            let middle = row_at((last.0 + next.0) / 2.0)?;
            if next.0 - last.0 > 2.0 * INSTANT && gap(last, next, middle) > allowed / 4.0 {
                ahead.push(middle);
            } else {
                rows.extend(ahead.pop());
            }
        }
    }
    let mut kept = vec![rows[0]];
    (0..rows.len())
        .step_by(BATCH)
        .for_each(|at| decimate(&rows[at..rows.len().min(at + BATCH + 1)], allowed / 2.0, &mut kept));

    let (length, fixed_time) = clip.map_or((0.0, None), |clip| (clip.length, clip.fixed_time()));
    if let Some(end) = clip.and_then(|clip| clip.end()) {
        kept.extend([(end, kept[kept.len() - 1].1), (end, row_at(end + 1.0)?.1)]);
    }
    if length == 0.0 && row_at(0.37)?.1.distance(kept[0].1) > allowed {
        let warning = Diagnostic::new("the clip has no length, so the script-API module knows only its start");
        warnings.push(warning.with_cure("give the clip an animation_length"));
    }
    for name in player.unset() {
        warnings.push(Diagnostic::new(format!("the script-API module takes {name} as 0")));
    }
    let loops = clip.is_some_and(|clip| clip.during.animation.looping == LoopMode::Loop);
    let row =
        |&(time, point): &Row| json!([number(time, 6), number(point.x, 4), number(point.y, 4), number(point.z, 4)]);
    let constants = [
        ("NAME", json!(request.bone)),
        ("PERIOD", number(if loops { length } else { 0.0 }, 6)),
        ("DEFAULT_SECONDS", number(fixed_time.unwrap_or_default(), 6)),
        ("PATH", Value::from_iter(kept.iter().map(row))),
    ];
    Ok(server::module(include_str!("js/locate.js"), &constants, scale, request.body_pitch.is_some()))
}

/// Rising times after 0: a grid, each key of the bone and its parents, and the instant before each.
fn sample_times(variant: &Variant, clip: Option<&Clip>) -> Vec<f64> {
    let Some(clip) = clip else { return Vec::new() };
    let lineage: Vec<_> = variant.skeleton.lineage(variant.joint).collect();
    let channels = clip.during.animation.channels();
    let channels = channels.filter(|(bone, _)| variant.skeleton.find(&bone.name).is_some_and(|j| lineage.contains(&j)));
    let keys = channels.flat_map(|(_, channel)| &channel.keys).flat_map(|key| [key.time - INSTANT, key.time]);
    let steps = (clip.length * RATE).ceil().min(MAX_SAMPLES);
    let grid = (1..=steps as usize).map(|step| clip.length * step as f64 / steps);
    // At its length, a loop shows its start again.
    let last = clip.length - if clip.during.animation.looping == LoopMode::Loop { INSTANT } else { 0.0 };
    let mut times: Vec<f64> = keys.chain(grid).map(|time| time.min(last)).filter(|&time| time > 0.0).collect();
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < INSTANT / 10.0);
    times
}

/// How far `row` lies from the straight way between two others.
fn gap(from: Row, to: Row, row: Row) -> f64 {
    from.1.lerp(to.1, (row.0 - from.0) / (to.0 - from.0)).distance(row.1)
}

/// Adds those rows after the first that are needed to stay within `allowed` of all (Ramer-Douglas-Peucker).
fn decimate(rows: &[Row], allowed: f64, kept: &mut Vec<Row>) {
    let &[first, ref inner @ .., last] = rows else { return };
    let gaps = inner.iter().enumerate().map(|(index, &row)| (gap(first, last, row), index + 1));
    match gaps.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|worst| worst.0 > allowed) {
        Some((_, split)) => [&rows[..=split], &rows[split..]].iter().for_each(|half| decimate(half, allowed, kept)),
        None => kept.push(last),
    }
}
