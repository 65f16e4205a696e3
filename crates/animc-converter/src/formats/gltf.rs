//! glTF 2.0, which `animc-gltf` reads.

use animc_core::{Asset, Result};
use animc_files::has_extension;
use animc_reader::{LinkedFiles, ReadLog, Source};

use crate::input::{Sizes, Sniffer};
use crate::{Input, ReadOptions};

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[b"glTF"],
    owns_key: |key, _| key == "asset",
    resembles: |path, text, keys| {
        keys.contains(&"accessors") || keys.contains(&"scenes") || has_extension(path, &["gltf"]) && text.contains('{')
    },
};

pub(super) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    animc_gltf::read(&input.bytes, &LinkedFiles::beside(&input.path, options.allow_outside), options.model, log)
}

pub(super) fn sizes(input: &Input, _: &Asset) -> Result<Sizes> {
    Ok((animc_gltf::glb_sizes(&input.bytes).unwrap_or_default(), "meshes, skins and the rest"))
}
