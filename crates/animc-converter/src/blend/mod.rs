//! Reads a `.blend` by running Blender.

use animc_core::{Asset, Diagnostic, Result};

use crate::{Input, ReadLog, ReadOptions};

/// How Blender is run.
#[derive(Clone, Debug, Default)]
pub struct Options {}

pub(crate) fn read(_input: &Input, _options: &ReadOptions, _log: &mut ReadLog) -> Result<Asset> {
    Err(Diagnostic::new("reading .blend is not built yet"))
}
