//! glTF 2.0 in, GLB out.

mod checksum;
mod container;
mod extras;
mod read;
mod sizes;
#[cfg(test)]
mod tests;
mod write;

use animc_files::has_extension;
pub(crate) use checksum::is_own_glb;
pub(super) use read::read;
pub(super) use sizes::sizes;
pub(super) use write::write;

use crate::input::Sniffer;

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[b"glTF"],
    owns_key: |key, _| key == "asset",
    resembles: |path, text, keys| {
        keys.contains(&"accessors") || keys.contains(&"scenes") || has_extension(path, &["gltf"]) && text.contains('{')
    },
};
