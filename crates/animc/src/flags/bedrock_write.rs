//! The flags for Bedrock outputs.

use animc_converter::bedrock_write::Options;
use animc_core::Result;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bedrock outputs")]
pub struct BedrockWriteArgs {}

impl BedrockWriteArgs {
    pub fn options(&self) -> Result<Options> {
        Ok(Options::default())
    }
}
