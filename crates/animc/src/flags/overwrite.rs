//! The flags for what happens to the user's work in an output.

use std::path::PathBuf;

use animc_files::OnEdit;

use crate::disk::Changes;

#[derive(Debug, clap::Args)]
pub struct ForceArgs {
    /// Replace or delete files that animc did not write, or that were changed since
    #[arg(long, help_heading = "Outputs")]
    pub force: bool,
}

impl ForceArgs {
    pub fn on_edit(&self) -> OnEdit {
        if self.force { OnEdit::Replace } else { OnEdit::Stop }
    }

    /// Changes that refuse to touch `inputs`.
    pub fn changes(&self, inputs: &[PathBuf], allow_outside: bool) -> Changes {
        let mut changes = Changes::protecting(inputs);
        (changes.force, changes.allow_outside) = (self.force, allow_outside);
        changes
    }
}

#[derive(Debug, clap::Args)]
pub struct OverwriteArgs {
    #[command(flatten)]
    force: ForceArgs,

    /// In a pack, leave such files and definitions as they are, and write the rest
    #[arg(long, conflicts_with = "force", help_heading = "Outputs")]
    keep_edits: bool,
}

impl OverwriteArgs {
    pub fn on_edit(&self) -> OnEdit {
        if self.keep_edits { OnEdit::Keep } else { self.force.on_edit() }
    }

    /// As for [`ForceArgs::changes`].
    pub fn changes(&self, inputs: &[PathBuf], allow_outside: bool) -> Changes {
        let mut changes = self.force.changes(inputs, allow_outside);
        changes.offers_to_keep = true;
        changes
    }
}
