//! glTF 2.0 in, GLB out.

use animc_core::{Asset, Diagnostic, Result, Validated};

use crate::{Input, ReadLog, ReadOptions, Written};

pub(crate) fn read(_input: &Input, _options: &ReadOptions, _log: &mut ReadLog) -> Result<Asset> {
    Err(Diagnostic::new("reading glTF is not built yet"))
}

pub(crate) fn write(_asset: &Validated) -> Result<Written> {
    Err(Diagnostic::new("writing GLB is not built yet"))
}
