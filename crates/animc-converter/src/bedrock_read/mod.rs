//! Bedrock geometry and animations in.

use animc_core::{Asset, Diagnostic, Result};

use crate::{Input, ReadLog, ReadOptions};

/// How Bedrock inputs are read.
#[derive(Clone, Debug, Default)]
pub struct Options {}

pub(crate) fn read(_input: &Input, _options: &ReadOptions, _log: &mut ReadLog) -> Result<Asset> {
    Err(Diagnostic::new("reading Bedrock is not built yet"))
}
