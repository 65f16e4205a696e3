//! What a user can choose about cubes, and what they are told.

use std::fmt;
use std::str::FromStr;

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Cube, Diagnostic, Texture};
use serde::{Deserialize, Serialize};

/// The most that [`CubeOptions::max_cubes`] may be.
pub const MAX_BUDGET: usize = 20_000;
/// The side of the atlas of a model with fitted cubes, unless another is asked for.
pub const DEFAULT_ATLAS_SIZE: u32 = 1024;

/// What becomes of meshes that are not boxes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    /// Flat cubes that follow the surface, cut to shape by the texture's alpha.
    #[default]
    Surface,
    /// Solid cubes with large texels.
    Blocky,
}

impl Look {
    pub fn name(self) -> &'static str {
        match self {
            Self::Surface => "surface",
            Self::Blocky => "blocky",
        }
    }
}

impl FromStr for Look {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let found = [Self::Surface, Self::Blocky].into_iter().find(|look| look.name() == text);
        found.ok_or_else(|| Diagnostic::new(format!("{text:?} is no look")).with_cure("give surface or blocky"))
    }
}

/// The one colour in which an output draws a whole cube, if that is known.
pub type CubeColour = fn(&Cube, &Texture) -> Option<[u8; 3]>;

#[derive(Clone, Debug, Default)]
pub struct CubeOptions {
    pub look: Option<Look>,
    /// Exact boxes count, but are never dropped. The default is 1,500 faces, or 200 cubes for [`Look::Blocky`].
    pub max_cubes: Option<usize>,
    /// The largest side of the atlas, in texels. By default a model of exact boxes alone keeps its images whole.
    pub atlas_size: Option<u32>,
    /// For an output that cannot turn a cube freely on its node.
    pub upright: bool,
    /// For an output that shows no texture.
    pub cube_colour: Option<CubeColour>,
}

/// # Errors
/// If `side` cannot be [`CubeOptions::atlas_size`].
pub fn check_atlas_size(side: u32) -> Result<u32, Diagnostic> {
    let refusal = Diagnostic::new("no atlas has that size")
        .with_cure(format!("give a power of two from 64 to {MAX_TEXTURE_SIDE}"));
    if side.is_power_of_two() && (64..=MAX_TEXTURE_SIDE).contains(&side) { Ok(side) } else { Err(refusal) }
}

/// How much fitted cubes look like their meshes, over pictures of both in poses from the clips.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookMatch {
    pub look: Look,
    /// Of the pixels that either covers, the share that both cover.
    pub outline: f64,
    /// Of the same pixels, the share where both have about the same colour. `None` if the output's colours are unknown.
    pub colour: Option<f64>,
    /// Of the pixels well inside the source's outline, the share that no cube covers.
    pub holes: f64,
}

impl fmt::Display for LookMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |share: f64| (share * 100.0).floor();
        write!(f, "{} look matches {}% of the outline", self.look.name(), percent(self.outline))?;
        self.colour.map_or(Ok(()), |colour| write!(f, " and {}% of the colour", percent(colour)))
    }
}
