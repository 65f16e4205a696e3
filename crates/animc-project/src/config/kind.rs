//! The choices of the keys `kind` and `temper`. The comments here are the descriptions in the JSON schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It wanders, and plays the clip that fits what it does.
    Mob,
    /// The player holds it, uses it and swings it.
    Item,
    /// The player acts out its clips, by a command.
    Emote,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Mob, Self::Item, Self::Emote];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mob => "mob",
            Self::Item => "item",
            Self::Emote => "emote",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Temper {
    /// It flees when it is hurt.
    Passive,
    /// It attacks whoever hurts it.
    Neutral,
    /// It also attacks players on sight.
    Hostile,
}

impl Temper {
    pub const ALL: [Self; 3] = [Self::Passive, Self::Neutral, Self::Hostile];

    pub fn name(self) -> &'static str {
        match self {
            Self::Passive => "passive",
            Self::Neutral => "neutral",
            Self::Hostile => "hostile",
        }
    }
}
