//! The module that plays an entity's emotes: their data, and then `emote.js`.

use animc_core::{Clip, Event, EventKind, LoopMode, Rig};
use animc_files::json::{decimal, number};
use animc_files::names::Identifier;
use glam::DVec3;
use serde_json::json;

use super::{FACING, STOP, is_effect};

const CODE: &str = include_str!("emote.js");
const TYPES: &str = "/** @typedef {{ tick: number, isSound: boolean, id: string, at: number[] }} Effect */
/** @type {Map<string, { animation: string, ticks: number, mode: string, fade: number, effects: Effect[] }>} */";
/// The first version of the script API with custom commands.
pub const SCRIPT_API: &str = "2.1.0";
/// The variable through which the script tells the client which way the figure faces.
pub const YAW: &str = "v.animc_emote_yaw";
const TICKS_PER_SECOND: f64 = 20.0;
/// The size at which the game draws the player's geometry.
const PLAYER_SCALE: f64 = 0.9375;
const FADE_SECONDS: f64 = 0.2;

/// One entry of the table of emotes.
pub fn entry(name: &str, identifier: &Identifier, clip: &Clip, rig: &Rig, fades: bool) -> String {
    // A pose has no length, and would end at once.
    let looping = if clip.duration > 0.0 { clip.looping } else { LoopMode::Hold };
    let mut effects = String::new();
    for event in clip.events.iter().filter(|event| is_effect(event.kind)) {
        let tick = (event.time - clip.start).clamp(0.0, clip.duration) * TICKS_PER_SECOND;
        let is_sound = event.kind == EventKind::Sound;
        let at = place(event, clip, rig).to_array().map(|part| number(part, 3));
        let effect = json!({"tick": number(tick, 3), "isSound": is_sound, "id": event.payload, "at": at});
        effects.push_str(&format!("    {effect},\n"));
    }
    format!(
        "  [{}, {{ animation: {}, ticks: {}, mode: {}, fade: {}, effects: [\n{effects}  ] }}],\n",
        json!(name),
        json!(identifier.animation(name)),
        decimal(clip.duration * TICKS_PER_SECOND, 3),
        json!(looping.name()),
        if fades { FADE_SECONDS } else { 0.0 },
    )
}

/// Where an effect plays, in blocks from the feet of a player who faces south: at the far end of its limb, or in the
/// middle of any other part. One with no locator plays on the ground under the hips.
fn place(event: &Event, clip: &Clip, rig: &Rig) -> DVec3 {
    let pose = clip.world_pose(rig, event.time);
    let Some(node) = event.locator else {
        return rig.find("waist").map_or(DVec3::ZERO, |hips| pose[hips].translation.with_y(0.0)) * PLAYER_SCALE;
    };
    let px = match rig.nodes[node].name.as_str() {
        "rightArm" => DVec3::new(-1.0, -9.0, 0.0),
        "leftArm" => DVec3::new(1.0, -9.0, 0.0),
        "rightLeg" | "leftLeg" => DVec3::new(0.0, -12.0, 0.0),
        "head" => DVec3::new(0.0, 4.0, 0.0),
        "body" => DVec3::new(0.0, -6.0, 0.0),
        "root" => DVec3::new(0.0, 12.0, 0.0),
        _ => DVec3::ZERO,
    };
    pose[node].transform_point3(px / 16.0) * PLAYER_SCALE
}

pub fn module(identifier: &Identifier, entries: &[String]) -> String {
    let (head, code) = CODE.split_once("\n\n").unwrap_or_default();
    format!(
        "{head}\n\nconst NAME = {};\nconst FACING = {};\nconst STOP = {};\nconst YAW = {};\n{TYPES}\nconst EMOTES = new Map([\n{}]);\n\n{code}",
        json!(identifier.to_string()),
        json!(identifier.animation(FACING)),
        json!(identifier.animation(STOP)),
        json!(YAW),
        entries.concat(),
    )
}
