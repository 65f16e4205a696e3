//! The flags for Bedrock inputs.

use animc_converter::bedrock_read::Options;
use animc_core::Result;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bedrock inputs")]
pub struct BedrockReadArgs {}

impl BedrockReadArgs {
    pub fn options(&self) -> Result<Options> {
        Ok(Options::default())
    }
}
