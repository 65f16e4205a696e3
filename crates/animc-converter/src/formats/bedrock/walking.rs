//! Animations that advance with the distance moved. At rest they stand still, so they are baked on an entity that walks.

use std::sync::Arc;

use animc_bedrock::player::{BoundAnimation, CompiledEntity, Player, Track};
use animc_core::Result;

use super::timing;
use crate::BedrockOptions;

/// The queries for the distance, and their units in a second. The game's mobs swing their legs by 38.17 degrees for
/// each unit of the first, and the player's hands bob by 180 for the second, so each cycle takes a second.
const DISTANCES: [(&str, f64); 2] = [("query.modified_distance_moved", 360.0 / 38.17), ("query.walk_distance", 2.0)];
/// What the game gives at that pace: the first distance in a tick, and about a quarter of it in blocks a second.
const PACE: [(&str, f32); 4] = [
    ("query.modified_move_speed", 0.47),
    ("query.ground_speed", 2.36),
    ("query.is_moving", 1.0),
    ("variable.gliding_speed_value", 1.0),
];
/// For how many seconds an animation is tried.
const TRIAL: f64 = 0.5;

/// The options for an entity that walks. What the user has set stays.
pub(super) struct Walk {
    pub moving: BedrockOptions,
    /// At the same pace, but getting nowhere.
    on_the_spot: BedrockOptions,
}

impl Walk {
    /// `None` if the user has set a distance.
    pub fn new(options: &BedrockOptions) -> Result<Option<Self>> {
        let is_set = |name: &str| options.inputs.names().any(|given| given == name);
        if DISTANCES.iter().any(|(name, _)| is_set(name)) {
            return Ok(None);
        }
        let mut on_the_spot = options.clone();
        for (name, value) in PACE.into_iter().filter(|(name, _)| !is_set(name)) {
            on_the_spot.inputs.set(name, value)?;
        }
        let mut moving = on_the_spot.clone();
        for (name, rate) in DISTANCES {
            moving.inputs.assign(&format!("{name}=q.life_time*{rate}"))?;
        }
        Ok(Some(Self { moving, on_the_spot }))
    }

    /// Whether the poses of `animation` depend on the distance. If its clock is the distance and it has a length, it is
    /// made to count seconds, in which its keys were authored.
    pub fn adopt(&self, compiled: &CompiledEntity, animation: &mut BoundAnimation) -> Result<bool> {
        let is_plain = animation.bones.iter().flat_map(|bone| &bone.tracks).all(Track::is_numeric);
        if is_plain && !animation.has_own_clock() && animation.constant_weight().is_some() {
            return Ok(false);
        }
        let playing = compiled.clone().playing_bound(Arc::new(animation.clone()));
        let start = |options: &BedrockOptions| {
            let mut player = Player::new(playing.clone());
            player.inputs = options.inputs.clone();
            player.advance(0.0).map(|()| player)
        };
        let (mut moving, mut staying) = (start(&self.moving)?, start(&self.on_the_spot)?);
        for time in timing::frames(TRIAL) {
            moving.advance_to(time)?;
            staying.advance_to(time)?;
            if moving.offsets() != staying.offsets() || moving.clock(0).time != staying.clock(0).time {
                if animation.length > 0.0 && timing::stands_still(start(&self.on_the_spot)?)? {
                    animation.count_seconds();
                }
                return Ok(true);
            }
        }
        Ok(false)
    }
}
