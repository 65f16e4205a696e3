//! An asset straight into the game.

use std::path::Path;

use animc_addon::{Deployed, Deployment, Game};
use animc_core::{Diagnostic, Result, Validated};
use animc_files::names::Identifier;
use animc_files::{Content, Written};

use crate::{Destination, OutputFormat, WriteOptions, write};

/// Refuses an output that Bedrock Edition cannot load.
pub fn check_deployable(options: &WriteOptions) -> Result<()> {
    if matches!(options.format, OutputFormat::Bedrock | OutputFormat::Mcaddon) && options.bedrock.profile.is_none() {
        return Ok(());
    }
    let error = Diagnostic::new("only an add-on for Bedrock Edition can be deployed, and this output is none");
    Err(error.with_cure("leave out --deploy, or write an .mcaddon"))
}

/// [`write`], and the same add-on as changes to the game's folders. `source` is the file that it is known by there.
pub fn write_and_deploy(
    asset: &Validated,
    options: &WriteOptions,
    destination: &Destination,
    game: &Game,
    source: &Path,
) -> Result<(Written, Deployed)> {
    let identifier = Identifier::choose(options.name.as_deref(), &destination.stem)?;
    let deployment = Deployment::plan(game, &[identifier], source);
    let is_archive = options.format == OutputFormat::Mcaddon;
    let existing = destination.existing.clone().filter(|_| is_archive).or_else(|| deployment.earlier());
    let archive_options = WriteOptions { format: OutputFormat::Mcaddon, ..options.clone() };
    let archive = write(asset, &archive_options, &Destination { existing, ..destination.clone() })?;
    let Content::File(bytes) = &archive.content else { return Err(Diagnostic::new("this output is no add-on")) };
    let deployed = deployment.unpack(bytes, options.bedrock.pack_version, destination.on_edit)?;
    // A resource pack is merged with what its folder holds, so it is not that of the add-on.
    let written = if is_archive { archive } else { write(asset, options, destination)? };
    Ok((written, deployed))
}
