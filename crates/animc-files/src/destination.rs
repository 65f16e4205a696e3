//! Where an output goes.

use std::path::PathBuf;

use crate::OnEdit;

/// What a writer may know about where its output goes.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The input's name without its extensions, in any Unicode: `boxer` for `boxer.dump.json`.
    pub stem: String,
    /// The output, if it exists. The writer reads it to merge into the user's files, and to carry on what worlds store.
    pub existing: Option<PathBuf>,
    pub on_edit: OnEdit,
    /// Whether the asset has only some of its source's clips, so that the others in a pack must stay.
    pub is_partial: bool,
}
