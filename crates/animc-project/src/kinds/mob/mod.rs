//! A mob that wanders, and plays the clip that fits what it does.

mod names;

use animc_addon::Addon;
use animc_core::{Asset, Diagnostic, LoopMode, Result};
use animc_transform::Edits;
use serde_json::json;

pub(super) use names::ROLES;

use super::{Cast, KindReport, Plan};
use crate::config::{self, Kind};

pub(super) fn place(_: &config::Entity, _: &animc_transform::Source, _: &mut Edits) -> Vec<(String, String)> {
    Vec::new()
}

pub(super) fn plan(_: &config::Entity, asset: &mut Asset, mut cast: Cast, _: &mut Vec<Diagnostic>) -> Result<Plan> {
    if asset.clips.len() == 1 && cast.filled().next().is_none() {
        cast.offer("idle", 0);
    }
    let mut clips = toml::Table::new();
    for (role, speed) in [("idle", 0.0), ("walk", 0.2), ("run", 0.8)] {
        let Some(clip) = cast.get(role) else { continue };
        asset.clips[clip].looping = LoopMode::Loop;
        clips.insert(asset.clips[clip].name.clone(), speed.into());
    }
    let keys = toml::toml! {
        parameters.speed = { range = [0, 1], molang = "q.modified_move_speed" }
        layers.body.states.move = { by = "speed", clips = clips }
        [behavior.components]
        "minecraft:movement" = { value = 0.25 }
        "minecraft:movement.basic" = {}
        "minecraft:navigation.walk" = {}
        "minecraft:jump.static" = {}
        "minecraft:behavior.random_stroll" = { priority = 6 }
    };
    Ok(Plan { keys, report: KindReport::new(Kind::Mob, &cast, &asset.clips) })
}

pub(super) fn finish(addon: &mut Addon) {
    addon.behavior["description"]["is_spawnable"] = json!(true);
}
