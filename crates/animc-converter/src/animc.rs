//! `.animc` in and out.

use animc_core::{Asset, Diagnostic, Length, Result, Validated};

use crate::{Input, Pattern, ReadLog, ReadOptions, WriteOptions, Written};

/// What only `.animc` outputs take.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether each node is coded apart from its parents' errors, for clips that will be masked or mixed.
    pub open_loop: bool,
    /// Tolerances for the nodes whose names match. The last match counts.
    pub node_tolerances: Vec<(Pattern, Length)>,
    pub with_model: bool,
    /// Further sections to store, by tag.
    pub sections: Vec<([u8; 4], Vec<u8>)>,
}

pub(crate) fn read(_: &Input, _: &ReadOptions, _: &mut ReadLog) -> Result<Asset> {
    Err(Diagnostic::new("reading .animc is not built yet"))
}

pub(crate) fn write(_: &Validated, _: &WriteOptions) -> Result<Written> {
    Err(Diagnostic::new("writing .animc is not built yet"))
}
