//! Events as calls of function tags, which users fill.

use std::collections::{BTreeMap, BTreeSet};

use animc_core::{Diagnostic, EventKind, Validated};
use animc_display::Ticks;
use animc_files::{names, note_listing, warning_listing};
use serde_json::{Value, json};

use super::functions::Functions;
use super::playback::Timeline;
use super::snbt;

/// The calls of each clip, and the list of tags for `--json`.
pub fn commands(
    functions: &mut Functions,
    asset: &Validated,
    warnings: &mut Vec<Diagnostic>,
) -> (Vec<Timeline>, Vec<Value>) {
    let mut tags: BTreeMap<(&str, &str), String> = BTreeMap::new();
    let mut renames = Vec::new();
    for kind in EventKind::ALL.iter().filter(|&&kind| kind != EventKind::Molang) {
        let events = asset.clips.iter().flat_map(|clip| &clip.events).filter(|event| event.kind == *kind);
        let payloads: BTreeSet<&str> = events.map(|event| event.payload.as_str()).collect();
        for (&payload, name) in payloads.iter().zip(names::unique(payloads.iter().copied(), "event")) {
            let tag = functions.hook(&format!("{}/{name}", kind.name()));
            renames.extend((payload != name).then(|| format!("{payload} -> {tag}")));
            tags.insert((kind.name(), payload), tag);
        }
    }
    warnings.extend(note_listing(renames, "these events have other names as function tags", ["event", "renamed"]));

    let (mut scripts, mut outside) = (Vec::new(), Vec::new());
    let mut timelines = vec![Timeline::new(); asset.clips.len()];
    for (clip, timeline) in asset.clips.iter().zip(&mut timelines) {
        let ticks = Ticks::of(clip);
        for event in &clip.events {
            match tags.get(&(event.kind.name(), &event.payload)) {
                None => scripts.push(event.payload.clone()),
                Some(_) if !ticks.contains(event.time) => outside.push(event.payload.clone()),
                Some(tag) => {
                    let place = event.locator.map_or_else(String::new, |node| {
                        let position = clip.world_pose(&asset.rig, event.time)[node].translation;
                        format!("positioned {} ", snbt::model_to_local(position))
                    });
                    let tick = ticks.reaching(event.time).min(ticks.last());
                    timeline.entry(i64::from(tick)).or_default().push(format!("{place}run function {tag}"));
                }
            }
        }
    }
    warnings.extend(warning_listing(scripts, "Java Edition has no Molang, so these events are left out"));
    warnings.extend(warning_listing(outside, "these events lie outside their clips and are left out"));
    let listed = tags.iter().map(|((kind, payload), tag)| json!({"kind": kind, "payload": payload, "tag": tag}));
    (timelines, listed.collect())
}
