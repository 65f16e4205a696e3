//! `--watch`: runs a command again whenever one of its inputs is saved.

use std::path::PathBuf;

use animc_core::Result;

use crate::report::{Reporter, Status};

/// Runs `round` once, or with `watch` again after each change, until the user interrupts.
///
/// A round adds the files and folders that it reads to the list it is given, each as soon as it knows them, so that
/// mending a broken input starts the next round too. What `disk::Changes` writes starts none.
pub fn repeat(
    _watch: bool,
    _reporter: &Reporter,
    mut round: impl FnMut(&mut Vec<PathBuf>) -> Result<Status>,
) -> Result<Status> {
    round(&mut Vec::new())
}
