//! The life of an instance: summon, move, stop and remove.

use animc_compactor::display::Compacted;
use animc_display::{Fields, Update};

use super::functions::Functions;
use super::game::Game;
use super::snbt::{self, Chosen};

/// The kind of a display, with the id of the block or the item model that it shows.
pub enum Look {
    Block(String),
    Item(String),
}

/// One passenger of the root.
pub struct Display {
    index: usize,
    look: Look,
    rest: Fields,
    /// The fields that some clip changes. The others are only ever summoned.
    varying: Chosen,
    pub is_ever_mirrored: bool,
}

impl Display {
    pub fn all(looks: Vec<Look>, compacted: &Compacted) -> Vec<Self> {
        let display = |(index, look)| {
            let rest: Fields = compacted.rest[index];
            let mut display = Self { index, look, rest, varying: [false; 4], is_ever_mirrored: false };
            for track in compacted.clips.iter().map(|clip| &clip.tracks[index]) {
                for fields in track.updates.iter().map(|update| &update.fields).chain([&track.first]) {
                    let differing = snbt::differing(&rest, fields);
                    display.varying = std::array::from_fn(|field| display.varying[field] || differing[field]);
                    display.is_ever_mirrored |= fields.scale.element_product() < 0.0;
                }
            }
            display
        };
        looks.into_iter().enumerate().map(display).collect()
    }

    fn transformation(&self, fields: &Fields, chosen: Chosen) -> String {
        match self.look {
            Look::Block(_) => snbt::transformation(fields, chosen),
            Look::Item(_) => snbt::transformation(&fields.block_to_item(), chosen),
        }
    }

    fn passenger(&self, game: Game) -> String {
        let (kind, content) = match &self.look {
            Look::Block(id) => ("block_display", format!("block_state:{{{}:\"{id}\"}}", game.block_key())),
            Look::Item(id) => {
                let item =
                    format!("{{id:\"minecraft:stick\",count:1,components:{{\"minecraft:item_model\":\"{id}\"}}}}");
                ("item_display", format!("item:{item},item_display:\"none\""))
            }
        };
        let (index, transformation) = (self.index, self.transformation(&self.rest, snbt::ALL));
        format!(
            "{{id:\"minecraft:{kind}\",Tags:[\"animc_part\",\"animc_{index}\"],teleport_duration:1,{content},{transformation}}}"
        )
    }

    /// What follows `execute` to send an update from the root. It holds the fields that differ from `last`, where the
    /// part's pose is known; and there is none if no field can differ.
    pub fn send(&self, update: &Update, last: Option<&Fields>) -> Option<String> {
        self.send_fields(update, last.map_or(self.varying, |last| snbt::differing(last, &update.fields)))
    }

    fn send_fields(&self, update: &Update, chosen: Chosen) -> Option<String> {
        chosen.contains(&true).then(|| {
            format!(
                "on passengers if entity @s[tag=animc_{}] run data merge entity @s \
                 {{{},start_interpolation:{},interpolation_duration:{}}}",
                self.index,
                self.transformation(&update.fields, chosen),
                update.delay,
                update.duration
            )
        })
    }
}

/// `has_others` is whether clips of another export play too, which move other fields than these know of.
pub fn write_stop(functions: &mut Functions, displays: &[Display], has_others: bool) {
    // Parts are on their way to keys of different ticks, so they cannot stay where they are.
    functions.add_on_instance("stop", "tag @s remove animc_playing\nscoreboard players set @s animc.tick -1");
    if has_others {
        functions.add("stop", "function <name>/internal/rest");
        functions.add("internal/step", "execute if score @s animc.tick matches -1 run function <name>/internal/rest");
    }
    for display in displays {
        let chosen = if has_others { snbt::ALL } else { display.varying };
        if let Some(tail) = display.send_fields(&Update::snap(0, display.rest), chosen) {
            functions.add(if has_others { "internal/rest" } else { "stop" }, &format!("execute {tail}"));
        }
    }
}

pub fn write(functions: &mut Functions, displays: &[Display], game: Game) {
    functions.list_in("minecraft:load", "internal/load");
    for objective in ["id", "clip", "tick"] {
        functions.add("internal/load", &format!("scoreboard objectives add animc.{objective} dummy"));
    }

    let passengers = displays.iter().map(|display| display.passenger(game)).collect::<Vec<_>>().join(",");
    functions.add(
        "summon",
        &format!(
            "summon minecraft:item_display ~ ~ ~ {{Tags:[\"<tag>\",\"animc_new\"],teleport_duration:1,Passengers:[{passengers}]}}
            execute as @e[type=item_display,tag=animc_new,distance=..1] run function <name>/internal/summoned"
        ),
    );
    let summoned = functions.hook("summoned");
    functions.add(
        "internal/summoned",
        &format!(
            "tag @s remove animc_new
            execute store result score @s animc.id run scoreboard players add #last animc.id 1
            scoreboard players set @s animc.tick -1
            function <name>/internal/turn
            execute at @s run function {summoned}"
        ),
    );
    // Passengers do not inherit their vehicle's yaw.
    functions.add(
        "internal/turn",
        "rotate @s ~ 0
        execute on passengers if entity @s[tag=animc_part] run rotate @s ~ 0",
    );
    functions.add_on_instance("move", "tp @s ~ ~ ~\nfunction <name>/internal/turn");

    functions.add_on_instance("remove", "execute on passengers run kill @s[tag=animc_part]\nkill @s");
    functions.add("remove_all", "execute as @e[type=item_display,tag=<tag>] run function <name>/remove");
}
