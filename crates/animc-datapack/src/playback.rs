//! The functions that play clips.
//!
//! A root's score `animc.tick` is the tick that it runs next. Tick -1 snaps every part to its first pose, one game
//! tick ahead of the first blends, which would otherwise start from the pose before.

use std::collections::BTreeMap;

use animc_compactor::display::{ClipTracks, Compacted};
use animc_core::Validated;
use animc_display::{Ticks, Update};

use super::earlier::NumberedClip;
use super::functions::{Case, Functions};
use super::instance::Display;

/// Commands by tick, each as it would follow `execute`.
pub type Timeline = BTreeMap<i64, Vec<String>>;

/// Gives the number of updates in one pass of every clip. `events` are by clip. The `kept` clips have their functions.
pub fn write(
    functions: &mut Functions,
    asset: &Validated,
    [clips, kept]: [&[NumberedClip]; 2],
    displays: &[Display],
    compacted: &Compacted,
    events: Vec<Timeline>,
) -> usize {
    functions.list_in("minecraft:tick", "internal/tick");
    functions.add(
        "internal/tick",
        "execute as @e[type=item_display,tag=<tag>,tag=animc_playing] at @s run function <name>/internal/step",
    );
    // Tables read copies of the root's scores, because an event's handler may start another clip.
    functions.add(
        "internal/step",
        "scoreboard players operation #clip animc.clip = @s animc.clip\nfunction <name>/internal/clips",
    );
    let step = |NumberedClip { name, number }: &NumberedClip| {
        Case::at(*number, vec![format!("run function <name>/internal/clip/{name}/step")])
    };
    let mut steps: Vec<Case> = clips.iter().chain(kept).map(step).collect();
    steps.sort_by_key(|case| case.first);
    functions.add_table("internal/clips", "#clip animc.clip", &steps);

    let ended = functions.hook("ended");
    let mut updates = 0;
    for (index, events) in events.into_iter().enumerate() {
        let NumberedClip { name, number } = &clips[index];
        let tracks = &compacted.clips[index];
        for (verb, change) in [("play", "remove"), ("loop", "add")] {
            let commands = format!(
                "scoreboard players set @s animc.clip {number}
                scoreboard players set @s animc.tick -1
                tag @s add animc_playing
                tag @s {change} animc_looping"
            );
            functions.add_on_instance(&format!("{verb}/{name}"), &commands);
        }

        let home = format!("internal/clip/{name}");
        let (past_the_end, again) = (Ticks::of(&asset.clips[index]).last() + 1, if tracks.seamless { 0 } else { -1 });
        let commands = format!(
            "scoreboard players operation #tick animc.tick = @s animc.tick
            scoreboard players add @s animc.tick 1
            function <name>/{home}/ticks
            execute unless score @s animc.tick matches {past_the_end}.. run return 0
            scoreboard players set @s animc.tick {again}
            execute if entity @s[tag=animc_looping] run return run function <name>/{home}/step
            tag @s remove animc_playing
            function {ended}"
        );
        functions.add(&format!("{home}/step"), &commands);

        let mut timeline = poses(displays, tracks);
        updates += timeline.values().map(Vec::len).sum::<usize>();
        for (tick, commands) in events {
            timeline.entry(tick).or_default().extend(commands);
        }
        let cases: Vec<Case> = timeline.into_iter().map(|(tick, commands)| Case::at(tick, commands)).collect();
        functions.add_table(&format!("{home}/ticks"), "#tick animc.tick", &cases);
    }
    updates
}

fn poses(displays: &[Display], tracks: &ClipTracks) -> Timeline {
    let mut timeline = Timeline::new();
    for (display, track) in displays.iter().zip(&tracks.tracks) {
        let mut send = |tick: i64, command: Option<String>| {
            command.into_iter().for_each(|command| timeline.entry(tick).or_default().push(command));
        };
        send(-1, display.send(&Update::snap(0, track.first), None));
        let mut last = &track.first;
        for update in &track.updates {
            // A snap on tick 0 is for a loop, whose last pass may have ended anywhere.
            let known = update.tick > 0 || update.duration > 0;
            send(i64::from(update.tick), display.send(update, known.then_some(last)));
            last = &update.fields;
        }
    }
    timeline
}
