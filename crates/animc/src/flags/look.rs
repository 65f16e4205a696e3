//! The flags for turning meshes into cubes.

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_transform::cubes::{CubeOptions, Look, MAX_BUDGET, check_atlas_size};

use super::write::one_of;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Meshes that are not boxes")]
pub struct LookArgs {
    /// Flat cubes that follow the surface, or solid ones with large texels [default: surface, where it can be drawn]
    #[arg(long, value_parser = one_of([Look::Surface, Look::Blocky].map(|look| (look.name(), look))))]
    look: Option<Look>,

    /// The most cubes in the model [default: 1500 faces' worth; 200 for blocky]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_BUDGET as i64))]
    max_cubes: Option<u32>,

    /// The most texels along a side of the texture, a power of two [default: 1024]
    #[arg(long, value_name = "N", value_parser = |text: &str| check_atlas_size(text.parse().unwrap_or(MAX_TEXTURE_SIDE + 1)))]
    atlas_size: Option<u32>,
}

impl LookArgs {
    pub fn options(&self) -> CubeOptions {
        let max_cubes = self.max_cubes.map(|count| count as usize);
        CubeOptions { look: self.look, max_cubes, atlas_size: self.atlas_size, ..CubeOptions::default() }
    }
}
