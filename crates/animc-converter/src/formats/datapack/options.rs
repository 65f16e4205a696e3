//! What a user can choose about data packs.

use animc_core::Length;

pub use super::blocks::Block;
pub use super::game::Game;

/// What the parts are drawn as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parts {
    /// A block display for each box: of this block, or else of the one nearest in colour.
    Blocks(Option<Block>),
    /// Item displays, with a resource pack that keeps the texture.
    Items,
}

impl Default for Parts {
    fn default() -> Self {
        Self::Blocks(None)
    }
}

/// What only Java Edition data packs take.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default that of the pack which is there, or else the newest.
    pub game: Option<Game>,
    pub parts: Parts,
    /// How far the orbit camera is from the model's middle. By default it follows the model's size.
    pub orbit_distance: Option<Length>,
}
