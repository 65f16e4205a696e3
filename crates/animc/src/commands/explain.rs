//! `animc explain`.

use animc_core::{Diagnostic, Result};

use crate::report::{Reporter, Status};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _reporter: &Reporter) -> Result<Status> {
    Err(Diagnostic::new("`explain` is not built yet"))
}
