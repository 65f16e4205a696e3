//! The flags for data packs.

use animc_converter::datapack::Options;
use animc_core::Result;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Data packs")]
pub struct DatapackArgs {}

impl DatapackArgs {
    pub fn options(&self) -> Result<Options> {
        Ok(Options::default())
    }
}
