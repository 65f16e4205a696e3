//! The flags for data packs.

use animc_core::{Diagnostic, Length, Result};
use animc_datapack::{Block, Game, Options, Parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum PartKind {
    /// A block for each box, with no resource pack
    Blocks,
    /// Items from a generated resource pack, which keeps the texture
    Items,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Data pack outputs")]
pub struct DatapackArgs {
    /// The version of Java Edition, from 1.21.4 on [default: that of the pack, if it exists; else the newest]
    #[arg(long, value_name = "VERSION")]
    game: Option<Game>,

    /// What the model is drawn with
    #[arg(long, value_name = "KIND", default_value = "blocks")]
    parts: PartKind,

    /// Draw every box as this block, not as the one nearest in colour
    #[arg(long, value_name = "ID")]
    block: Option<Block>,

    /// How far the orbit camera is from the model's middle [default: 4m, or more for a large model]
    #[arg(long, value_name = "LEN")]
    orbit_distance: Option<Length>,
}

impl DatapackArgs {
    /// The flags that were given another value than their default.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--game", self.game.is_some()),
            ("--parts", self.parts != PartKind::Blocks),
            ("--block", self.block.is_some()),
            ("--orbit-distance", self.orbit_distance.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn options(&self) -> Result<Options> {
        let parts = match (self.parts, &self.block) {
            (PartKind::Blocks, block) => Parts::Blocks(block.clone()),
            (PartKind::Items, None) => Parts::Items,
            (PartKind::Items, Some(_)) => {
                return Err(Diagnostic::new("--block has no use with --parts items").with_cure("leave out one of them"));
            }
        };
        Ok(Options { game: self.game, parts, orbit_distance: self.orbit_distance })
    }
}
