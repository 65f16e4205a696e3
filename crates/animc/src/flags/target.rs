//! `convert --target`.

use animc_converter::{Destination, WriteOptions, Written};
use animc_core::{Result, Validated};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Molang")]
pub struct TargetArgs {}

impl TargetArgs {
    /// Adds `NAME.molang.json` to what was written, if a target is asked for.
    pub fn add_scripts(
        &self,
        _asset: &Validated,
        _options: &WriteOptions,
        _destination: &Destination,
        _written: &mut Written,
    ) -> Result<()> {
        Ok(())
    }
}
