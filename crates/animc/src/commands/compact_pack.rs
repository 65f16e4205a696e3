//! `animc compact` on Bedrock packs and animation files.

use animc_converter::Input;
use animc_converter::formats::bedrock;
use animc_core::{Length, Result};
use animc_files::Written;

/// The flags of `compact` that only packs take.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bedrock inputs")]
pub struct PackArgs {
    /// The geometry to measure on, by identifier or file [default: those of the entities that play each animation]
    #[arg(long, value_name = "ID|FILE")]
    geometry: Option<String>,
}

impl PackArgs {
    /// The decimated input, and its count of keys before and after. Of a folder it gives only the files that changed.
    pub fn decimate(&self, input: &Input, tolerance: Length, shell: Length) -> Result<(Written, [usize; 2])> {
        bedrock::decimate(input, self.geometry.as_deref(), tolerance, shell)
    }
}
