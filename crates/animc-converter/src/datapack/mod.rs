//! Java Edition data packs out.

use animc_core::{Diagnostic, Result, Validated};

use crate::{Destination, WriteOptions, Written};

/// What only Java Edition data packs take.
#[derive(Clone, Debug, Default)]
pub struct Options {}

pub(crate) fn write(_asset: &Validated, _options: &WriteOptions, _destination: &Destination) -> Result<Written> {
    Err(Diagnostic::new("writing Java Edition data packs is not built yet"))
}
