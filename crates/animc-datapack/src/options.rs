//! What a user can choose about data packs.

use animc_core::{Diagnostic, Length, Result};
use animc_transform::cubes::{CubeColour, CubeOptions, Look};

use super::blocks;
pub use super::blocks::Block;
pub use super::game::Game;
use super::game::Turns;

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

impl Options {
    pub(crate) fn drawable(&self, game: Game, cubes: CubeOptions) -> Result<CubeOptions> {
        let (limit, help, cube_colour): (_, _, Option<CubeColour>) = match &self.parts {
            Parts::Items if game.turns() == Turns::Free => return Ok(cubes),
            Parts::Items => ("an item model before 1.21.11 cannot turn flat cubes freely", "a later --game", None),
            Parts::Blocks(None) => ("a block cannot be cut to shape", "--parts items", Some(blocks::colour)),
            Parts::Blocks(Some(_)) => ("a block cannot be cut to shape", "--parts items", Some(|_, _| None)),
        };
        if cubes.look == Some(Look::Surface) {
            let refusal = Diagnostic::new(format!("--look surface cannot be drawn: {limit}"));
            return Err(refusal.with_cure(format!("give {help}, or --look blocky")));
        }
        Ok(CubeOptions { look: Some(Look::Blocky), upright: self.parts == Parts::Items, cube_colour, ..cubes })
    }
}
