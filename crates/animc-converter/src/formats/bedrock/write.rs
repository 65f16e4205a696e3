//! Bedrock packs out, through `animc-addon`.

use animc_addon::{Export, GivenRig, Packaging};
use animc_core::{Result, Validated};
use animc_files::Written;
use animc_files::names::Identifier;

use super::open;
use crate::{Destination, Input, OutputFormat, WriteOptions};

pub(crate) fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    export(asset, options, destination)?.finish()
}

pub(crate) fn export(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Export> {
    let identifier = Identifier::choose(options.name.as_deref(), &destination.stem)?;
    let is_archive = options.format == OutputFormat::Mcaddon;
    let packaging = Packaging { is_archive, existing: destination.existing.as_deref(), on_edit: destination.on_edit };
    Export::new(asset, identifier, &options.bedrock, options.precision(), packaging)
}

/// The geometry `id` of a file, a pack or an archive; without an id, the only one there.
pub fn given_rig(input: &Input, id: Option<&str>) -> Result<GivenRig> {
    // The rest of the pack comes along, since a legacy geometry may inherit from one in another file.
    let (library, own) = open(input, true)?;
    GivenRig::choose(&input.path, &library, own, id)
}
