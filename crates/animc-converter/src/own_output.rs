//! Tells the files that animc wrote from others of the same name, which it must not replace unasked.

use animc_files::json::Editor;

/// Whether a file is a single-file output of any writer, with no sign of a later change.
pub fn is_own_output(bytes: &[u8]) -> bool {
    if bytes.starts_with(&animc_format::MAGIC) {
        return animc_format::File::open(bytes).is_ok();
    }
    if bytes.starts_with(b"glTF") {
        return animc_gltf::is_own_glb(bytes);
    }
    if bytes.starts_with(b"PK") {
        return animc_addon::is_own_archive(bytes);
    }
    let is_script = |file: Editor| {
        ["pre_animation", "miss"].iter().all(|key| file.root().get(key).is_some()) && file.is_as_printed(&[])
    };
    animc_blockbench::is_own_project(bytes) || Editor::open(bytes).is_ok_and(is_script)
}
