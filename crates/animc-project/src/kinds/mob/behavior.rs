//! The components of a mob. Each is one that the game's own mobs have, with values from this one's body and clips.

use serde_json::{Map, Value, json};

use super::body::{Body, Pose};
use super::rounded;
use super::strike::Strike;
use crate::config::Temper;
use crate::kinds::Cast;

/// A walking mob makes about this many blocks a second, times the square of its `minecraft:movement`.
const SPEED_PER_MOVEMENT: f64 = 43.2;
/// Seconds. A victim takes no damage for this long after a hit.
const SHORTEST_ATTACK: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Habitat {
    Land,
    /// It walks, and flies too.
    LandAndAir,
    Water,
    Air,
}

impl Habitat {
    pub fn of(cast: &Cast) -> Self {
        let has = |role: &str| cast.get(role).is_some();
        match (has("walk") || has("run"), has("fly")) {
            (true, true) => Self::LandAndAir,
            (false, true) => Self::Air,
            (false, false) if has("swim") => Self::Water,
            _ => Self::Land,
        }
    }
}

/// Blocks a second.
pub(super) struct Speeds {
    pub stroll: f64,
    /// When it chases or flees.
    pub hurry: f64,
}

impl Speeds {
    /// As near to the speeds at which its clips were made as the pace of the game allows.
    pub fn new(walk: Option<f64>, run: Option<f64>) -> Self {
        let walk = walk.or(run.map(|run| run / 2.0)).unwrap_or(1.2);
        let stroll = walk.clamp((2.5 * walk).min(0.7), 2.5);
        let hurry = run.unwrap_or(2.0 * walk).clamp((3.0 * stroll).min(2.5), 5.0).max(1.6 * stroll);
        Self { stroll, hurry }
    }
}

/// The width and the height of the collision box. It is square, so it leaves out tails, wings and weapons.
pub(super) fn collision_box(body: &Body, standing: &Pose) -> [f64; 2] {
    let extent = |axis: usize| body.quantile(standing, axis, 0.9) - body.quantile(standing, axis, 0.1);
    let width = (extent(0) * extent(2)).sqrt() * 1.15;
    // Just under a whole number of blocks, it fits through a gap of that many.
    let fit = |length: f64| if length > 1.0 && length.fract() < 0.08 { length.floor() - 0.05 } else { length };
    [width, body.quantile(standing, 1, 0.99)].map(|length| rounded(fit(rounded(length)).max(0.2)))
}

/// What the components depend on.
pub(super) struct Traits {
    pub temper: Temper,
    pub habitat: Habitat,
    pub swims: bool,
    pub size: [f64; 2],
    pub speeds: Speeds,
    /// With the seconds of its clip.
    pub strike: Option<(Strike, f64)>,
}

impl Traits {
    pub fn components(&self) -> Map<String, Value> {
        let [width, height] = self.size;
        let health = (self.bulk() * 20.0).round().clamp(4.0, 100.0) as u32;
        let family = if self.temper == Temper::Hostile { json!(["mob", "monster"]) } else { json!(["mob"]) };
        let in_lava = json!({"test": "in_lava", "subject": "self", "operator": "==", "value": true});
        let lava = json!({"filters": in_lava, "cause": "lava", "damage_per_tick": 4});
        let mut all = vec![
            ("type_family", json!({"family": family})),
            ("collision_box", json!({"width": width, "height": height})),
            ("health", json!({"value": health, "max": health})),
            ("nameable", json!({})),
            // It has no spawn rules, so each one was put there by someone who wants it to stay.
            ("persistent", json!({})),
            ("is_hidden_when_invisible", json!({})),
            ("hurt_on_condition", json!({"damage_conditions": [lava]})),
            ("pushable", json!({"is_pushable": true, "is_pushable_by_piston": true})),
        ];
        all.extend(self.movement());
        all.extend(self.fighting());
        all.push(("behavior.look_at_player", json!({"priority": 8, "look_distance": 8.0})));
        all.push(("behavior.random_look_around", json!({"priority": 9})));
        all.into_iter().map(|(name, value)| (format!("minecraft:{name}"), value)).collect()
    }

    /// 1 for a body like the player's.
    fn bulk(&self) -> f64 {
        (self.size[0] * self.size[1] / (0.6 * 1.8)).sqrt()
    }

    /// The `speed_multiplier` of a mob in a hurry.
    fn haste(&self) -> f64 {
        rounded((self.speeds.hurry / self.speeds.stroll).sqrt())
    }

    fn movement(&self) -> Vec<(&'static str, Value)> {
        let walking = json!({"value": ((self.speeds.stroll / SPEED_PER_MOVEMENT).sqrt() * 1e3).round() / 1e3});
        let mut all = vec![("jump.static", json!({}))];
        if self.habitat != Habitat::Water {
            all.push(("breathable", json!({"total_supply": 15, "suffocate_time": 0})));
            all.push(("behavior.float", json!({"priority": 0})));
        }
        if matches!(self.habitat, Habitat::Air | Habitat::LandAndAir) {
            all.push(("can_fly", json!({})));
            all.push(("damage_sensor", json!({"triggers": [{"cause": "fall", "deals_damage": "no"}]})));
        }
        let in_air = json!({"can_path_over_water": true, "can_path_from_air": true, "avoid_damage_blocks": true});
        all.extend(match self.habitat {
            Habitat::Land => vec![
                ("movement", walking),
                ("movement.basic", json!({})),
                (
                    "navigation.walk",
                    json!({"can_path_over_water": true, "avoid_water": !self.swims, "avoid_damage_blocks": true}),
                ),
                ("behavior.random_stroll", json!({"priority": 6})),
            ],
            // As the parrot.
            Habitat::LandAndAir => vec![
                ("movement", json!({"value": 0.4})),
                ("movement.fly", json!({})),
                ("navigation.fly", in_air),
                ("behavior.random_fly", json!({"priority": 6, "xz_dist": 15, "y_dist": 1, "can_land_on_trees": false})),
            ],
            // As the allay.
            Habitat::Air => vec![
                ("physics", json!({"has_gravity": false})),
                ("movement", json!({"value": 0.1})),
                ("flying_speed", json!({"value": 0.1})),
                ("movement.hover", json!({})),
                ("navigation.hover", in_air),
                (
                    "behavior.random_hover",
                    json!({"priority": 6, "xz_dist": 8, "y_dist": 8, "y_offset": -1, "interval": 1, "hover_height": [1, 4]}),
                ),
            ],
            // As the guardian, which also lives on out of water.
            Habitat::Water => vec![
                ("breathable", json!({"breathes_water": true})),
                ("movement", json!({"value": 0.12})),
                ("underwater_movement", json!({"value": 0.12})),
                ("movement.sway", json!({"sway_amplitude": 0.0})),
                ("navigation.generic", json!({"can_swim": true, "can_walk": false, "can_breach": true, "can_sink": false})),
                ("behavior.random_swim", json!({"priority": 6, "interval": 0, "xz_dist": 16, "y_dist": 4})),
            ],
        });
        all
    }

    fn fighting(&self) -> Vec<(&'static str, Value)> {
        if self.temper == Temper::Passive {
            return vec![("behavior.panic", json!({"priority": 1, "speed_multiplier": self.haste()}))];
        }
        let mut all = vec![
            ("attack", json!({"damage": (self.bulk() * 3.0).round().clamp(1.0, 12.0) as u32})),
            ("behavior.hurt_by_target", json!({"priority": 1})),
        ];
        if self.temper == Temper::Hostile {
            let players =
                json!({"filters": {"test": "is_family", "subject": "other", "value": "player"}, "max_dist": 16});
            all.push((
                "behavior.nearest_attackable_target",
                json!({"priority": 2, "must_see": true, "entity_types": [players]}),
            ));
        }
        let mut chase = json!({"priority": 3, "speed_multiplier": self.haste(), "track_target": true});
        let Some((strike, seconds)) = &self.strike else {
            all.push(("behavior.melee_box_attack", chase));
            return all;
        };
        let duration = rounded(seconds.max(SHORTEST_ATTACK));
        chase["attack_duration"] = duration.into();
        chase["hit_delay_pct"] = rounded((strike.seconds / duration).clamp(0.05, 0.95)).into();
        // In widths of the mob, from its middle to that of a player whom the blow touches.
        chase["reach_multiplier"] = rounded(((strike.reach + 0.3).max(1.2) / self.size[0]).max(1.5)).into();
        all.push(("behavior.delayed_attack", chase));
        all
    }
}
