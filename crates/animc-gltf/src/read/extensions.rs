//! Which versions and extensions a document may have.

use animc_core::{Diagnostic, Result};

use super::document::Document;
use super::{fault, over_limit};

const MAX_EXTENSIONS: usize = 256;
const UNDERSTOOD: [&str; 2] = ["KHR_animation_pointer", "KHR_node_visibility"];
/// Words in the names of extensions that cannot change how a node moves. `mesh` covers meshopt, which we decode.
const MOTIONLESS: [&str; 18] = [
    "audio",
    "draco",
    "environment",
    "hoverability",
    "image",
    "light",
    "material",
    "mesh",
    "mtoon",
    "primitive",
    "quantiz",
    "selectability",
    "shader",
    "splat",
    "technique",
    "texture",
    "variants",
    "xmp",
];

pub(super) fn check(document: &Document, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let Some(version) = document.asset.as_ref().map(|asset| &asset.version) else {
        return Err(fault("structure", "", "there is no \"asset\" with a version, so this is not glTF"));
    };
    if version.split('.').next() != Some("2") {
        let error = fault("unsupported", "/asset/version", format!("this is glTF {version:?}, not 2.0"));
        return Err(error.with_cure("export it as glTF 2.0"));
    }
    let (required, used) = (&document.extensions_required, &document.extensions_used);
    let count = required.len().max(used.len());
    if count > MAX_EXTENSIONS {
        return Err(over_limit("/extensionsUsed", count, MAX_EXTENSIONS, "extensions"));
    }
    let unknown = |list: &str, index: usize, message: String| {
        fault("unsupported", format!("/{list}/{index}"), message).with_cure("export the file without that extension")
    };
    if let Some(index) = required.iter().position(|name| may_move_nodes(document, name)) {
        let message = format!("the file requires the extension {:?}, which animc does not know", required[index]);
        return Err(unknown("extensionsRequired", index, message));
    }
    for (index, name) in used.iter().enumerate().filter(|(_, name)| may_move_nodes(document, name)) {
        warnings.push(unknown("extensionsUsed", index, format!("the unknown extension {name:?} is ignored")));
    }
    Ok(())
}

fn may_move_nodes(document: &Document, name: &str) -> bool {
    let (lower, quoted) = (name.to_ascii_lowercase(), format!("\"{name}\""));
    let looks = [document.meshes, document.materials, document.textures, document.samplers, document.images];
    !(UNDERSTOOD.contains(&name)
        || MOTIONLESS.iter().any(|word| lower.contains(word))
        || looks.iter().flatten().any(|part| part.get().contains(&quoted)))
}
