//! The dump that the Blender addon writes.

use animc_core::{Asset, Diagnostic, Result};

use crate::{Input, ReadLog, ReadOptions};

pub(crate) fn read(_input: &Input, _options: &ReadOptions, _log: &mut ReadLog) -> Result<Asset> {
    Err(Diagnostic::new("reading dumps is not built yet"))
}
