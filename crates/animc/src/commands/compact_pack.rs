//! `animc compact` on Bedrock packs and animation files.

use animc_converter::{Input, Written};
use animc_core::{Diagnostic, Length, Result};

/// The flags of `compact` that only packs take.
#[derive(Debug, clap::Args)]
pub struct PackArgs {}

impl PackArgs {
    /// The thinned input, and its count of keys before and after. A file or an archive gives `Content::File`. A folder
    /// gives `Content::Folder` with at least the files that changed; the caller copies the others.
    pub fn thin(&self, _input: &Input, _tolerance: Length, _shell: Length) -> Result<(Written, [usize; 2])> {
        Err(Diagnostic::new("`compact` on packs is not built yet"))
    }
}
