//! Cameras: a player leaves their body for an empty display, the seat, and is put back afterwards.
//!
//! For the orbit they ride the seat, so that their mouse stays their own. For an authored path they spectate it. What
//! they were is kept in storage under their UUID, which outlasts a relog, a restart and a change of name.

use animc_core::{Length, Model, Validated};
use animc_transform::camera_path::View;
use glam::DVec3;

use super::earlier::NumberedClip;
use super::functions::{Case, Functions};
use super::snbt::{decimal, model_to_local};

/// How far a rider's eyes are above their vehicle, in blocks.
const RIDER_EYE_HEIGHT: f64 = 1.02;
/// The game's own third-person distance, in blocks.
const LEAST_DISTANCE: f64 = 4.0;

/// The orbit camera's place in the model's space.
pub struct Orbit {
    center: DVec3,
    distance: f64,
}

impl Orbit {
    /// About the middle of the model at rest, by default from far enough to see all of it.
    pub fn around(asset: &Validated, model: &Model, distance: Option<Length>) -> Self {
        let rest = asset.rig.rest_world();
        let corners = model.cubes.iter().flat_map(|cube| cube.corners().map(|at| rest[cube.node].transform_point3(at)));
        let bounds = corners.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = bounds.unwrap_or_default();
        let distance = distance.map_or_else(|| low.distance(high).clamp(LEAST_DISTANCE, 48.0), Length::metres);
        Self { center: low.midpoint(high), distance }
    }
}

/// `paths` are by clip, and empty where the rig has no camera. The `kept` clips have their paths.
pub fn write(functions: &mut Functions, orbit: &Orbit, [clips, kept]: [&[NumberedClip]; 2], paths: &[Vec<View>]) {
    write_entering(functions);
    write_following(functions);
    write_leaving(functions);

    // A viewer's `animc.clip` is the clip whose path they watch, or -1 for the orbit.
    functions.add("camera/orbit", "scoreboard players set #shot animc.clip -1\nfunction <name>/internal/camera/enter");
    let circle = format!(
        "positioned {} rotated as @a[tag=animc_viewer,limit=1] positioned ^ ^ ^{} run tp @s ~ ~{} ~",
        model_to_local(orbit.center),
        decimal(-orbit.distance),
        decimal(-RIDER_EYE_HEIGHT)
    );
    let mut shots = vec![Case::at(-1, vec![circle, "run ride @a[tag=animc_viewer,limit=1] mount @s".to_owned()])];
    for (NumberedClip { name, number }, views) in clips.iter().zip(paths) {
        let commands =
            format!("scoreboard players set #shot animc.clip {number}\nfunction <name>/internal/camera/enter");
        functions.add(&format!("camera/play/{name}"), &commands);
        functions.add_table(&format!("internal/clip/{name}/camera"), "#tick animc.tick", &moves(views));
    }
    for NumberedClip { name, number } in clips[..paths.len()].iter().chain(kept) {
        let path = format!("run function <name>/internal/clip/{name}/camera");
        shots.push(Case::at(*number, vec![path, "run spectate @s @a[tag=animc_viewer,limit=1]".to_owned()]));
    }
    shots.sort_by_key(|case| case.first);
    functions.add_table("internal/camera/shots", "#shot animc.clip", &shots);
}

/// The seat's commands by the root's next tick. A teleport takes a tick, so the seat arrives with the parts.
fn moves(views: &[View]) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (tick, view) in views.iter().enumerate() {
        // A cut waits for its own tick. Smoothing is switched off a tick ahead of it, because the client may get an
        // entity's move before its data.
        let after_cut = tick > 0 && views[tick - 1].cut;
        let view_shown = if view.cut { &views[tick.saturating_sub(1)] } else { view };
        let yaw = (view_shown.yaw + 180.0).rem_euclid(360.0) - 180.0;
        let place = model_to_local(view_shown.position);
        let mut commands = vec![format!("run tp @s {place} ~{} {}", decimal(yaw), decimal(view_shown.pitch))];
        if view.cut || (!after_cut && tick > 1 && views[tick - 2].cut) {
            commands.push(format!("run data merge entity @s {{teleport_duration:{}}}", u8::from(!view.cut)));
        }
        match cases.last_mut() {
            Some(last) if last.commands == commands => last.last += 1,
            _ => cases.push(Case::at(tick as i64, commands)),
        }
    }
    cases
}

fn write_entering(functions: &mut Functions) {
    functions.add(
        "internal/load",
        "scoreboard objectives add animc.root dummy
        scoreboard objectives add animc.leave trigger
        scoreboard objectives add animc.seen dummy
        scoreboard players add #<tag> animc.seen 1",
    );
    // The client ignores an order to spectate an entity that it does not track yet, so the instance must be near.
    let root = "@e[type=item_display,tag=<tag>,distance=..64,sort=nearest,limit=1]";
    let commands = format!(
        "execute unless entity @s[type=player] run return fail
        execute unless entity {root} run return fail
        function #animc:leave_camera
        function <name>/internal/camera/save
        tag @s add <tag>.viewer
        scoreboard players operation @s animc.seen = #<tag> animc.seen
        scoreboard players set @s animc.leave 0
        scoreboard players enable @s animc.leave
        scoreboard players operation @s animc.clip = #shot animc.clip
        scoreboard players operation @s animc.root = {root} animc.id
        execute store result score @s animc.id run scoreboard players add #last animc.id 1
        ride @s dismount
        gamemode spectator @s
        execute at {root} run tp @s ~ ~ ~
        execute as {root} at @s run function <name>/internal/camera/begin"
    );
    functions.add("internal/camera/enter", &commands);
    functions.add(
        "internal/camera/begin",
        "summon minecraft:item_display ~ ~ ~ {Tags:[\"<tag>.seat\",\"animc_new\"],teleport_duration:2}
        scoreboard players operation @e[type=item_display,tag=animc_new,distance=..1] animc.id = #last animc.id
        tag @e[type=item_display,tag=animc_new,distance=..1] remove animc_new
        execute if score #shot animc.clip matches -1 run return 0
        scoreboard players operation @s animc.clip = #shot animc.clip
        scoreboard players set @s animc.tick -1
        tag @s add animc_playing
        tag @s remove animc_looping",
    );

    let save = "internal/camera/save";
    let fields = [("uuid", "UUID"), ("dimension", "Dimension"), ("x", "Pos[0]"), ("y", "Pos[1]"), ("z", "Pos[2]")];
    for (key, source) in fields.into_iter().chain([("yaw", "Rotation[0]"), ("pitch", "Rotation[1]")]) {
        functions.add(save, &format!("data modify storage animc:camera player.{key} set from entity @s {source}"));
    }
    for mode in ["survival", "creative", "adventure", "spectator"] {
        let set = format!("data modify storage animc:camera player.mode set value \"{mode}\"");
        functions.add(save, &format!("execute if entity @s[gamemode={mode}] run {set}"));
    }
    functions.add(save, "data modify storage animc:camera saved append from storage animc:camera player");
}

fn write_following(functions: &mut Functions) {
    // A seat whose viewer has gone, to another camera or off the server, goes too.
    functions.add(
        "internal/tick",
        "execute as @a[tag=<tag>.viewer] run function <name>/internal/camera/follow
        scoreboard players add #<tag> animc.seen 1
        execute as @e[type=item_display,tag=<tag>.seat] run function <name>/internal/camera/sweep",
    );
    functions.add("internal/camera/sweep", "kill @s[tag=!animc_taken]\ntag @s remove animc_taken");
    // A viewer counts ticks along with the model. One who has missed a tick or a load has been off the server.
    functions.add(
        "internal/camera/follow",
        "execute unless score @s animc.seen = #<tag> animc.seen run return run function <name>/camera/stop
        scoreboard players add @s animc.seen 1
        execute unless score @s animc.leave matches 0 run return run function <name>/camera/stop
        scoreboard players operation #seat animc.id = @s animc.id
        scoreboard players operation #root animc.id = @s animc.root
        scoreboard players operation #shot animc.clip = @s animc.clip
        tag @s add animc_viewer
        execute as @e[type=item_display,tag=<tag>] if score @s animc.id = #root animc.id at @s run function <name>/internal/camera/at_root
        tag @s remove animc_viewer
        execute unless score #seat animc.id matches 0 run function <name>/camera/stop",
    );
    functions.add(
        "internal/camera/at_root",
        "execute if score #shot animc.clip matches 0.. unless entity @s[tag=animc_playing] run return 0
        execute if score #shot animc.clip matches 0.. unless score @s animc.clip = #shot animc.clip run return 0
        scoreboard players operation #tick animc.tick = @s animc.tick
        execute as @e[type=item_display,tag=<tag>.seat] if score @s animc.id = #seat animc.id run function <name>/internal/camera/seat",
    );
    functions.add(
        "internal/camera/seat",
        "scoreboard players set #seat animc.id 0
        tag @s add animc_taken
        function <name>/internal/camera/shots",
    );
}

fn write_leaving(functions: &mut Functions) {
    functions.list_in("animc:leave_camera", "camera/stop");
    functions.add(
        "camera/stop",
        "execute unless entity @s[tag=<tag>.viewer] run return 0
        tag @s remove <tag>.viewer
        scoreboard players reset @s animc.leave
        ride @s dismount
        spectate
        data modify storage animc:camera player.uuid set from entity @s UUID
        function <name>/internal/camera/recall with storage animc:camera player",
    );
    functions.add(
        "internal/camera/recall",
        "$function <name>/internal/camera/put_back with storage animc:camera saved[{uuid:$(uuid)}]
        $data remove storage animc:camera saved[{uuid:$(uuid)}]",
    );
    // A macro writes 5.0 as 5, which as an absolute coordinate would mean the middle of the block.
    functions.add(
        "internal/camera/put_back",
        "$execute in $(dimension) positioned 0.0 0.0 0.0 run tp @s ~$(x) ~$(y) ~$(z) $(yaw) $(pitch)
        $gamemode $(mode) @s",
    );
}
