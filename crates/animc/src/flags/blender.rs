//! The flags for `.blend` inputs.

use animc_converter::blend::Options;
use animc_core::Result;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Blender inputs")]
pub struct BlenderArgs {}

impl BlenderArgs {
    pub fn options(&self) -> Result<Options> {
        Ok(Options::default())
    }
}
