//! glTF 2.0 in, GLB out.

mod container;
mod extras;
mod read;

use animc_core::{Diagnostic, Result, Validated};
pub(crate) use read::read;

use crate::Written;

pub(crate) fn write(_asset: &Validated) -> Result<Written> {
    Err(Diagnostic::new("writing GLB is not built yet"))
}
