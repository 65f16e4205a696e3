//! Reads `.gltf` and `.glb`. A fault in the nodes or the animation is an error; one in the look is a warning.

mod accessor;
mod animation;
mod buffers;
mod document;
mod extensions;
mod json;
mod materials;
mod meshes;
mod nodes;
mod sampler;
mod uri;

use animc_core::{Asset, Diagnostic, Result};
use animc_files::text;
use animc_reader::{LinkedFiles, ReadLog};

use self::buffers::Buffers;
use self::document::{Camera, Document, Mesh, Skin, Whole};
use self::json::Json;
use super::container;

/// A parsed document and its data.
struct Source<'a> {
    json: Json<'a>,
    document: &'a Document<'a>,
    buffers: &'a Buffers<'a>,
    meshes: Vec<Mesh>,
    skins: Vec<Skin>,
    cameras: Vec<Camera>,
}

/// Reads a file, and its meshes and materials if `with_model`.
pub fn read(bytes: &[u8], files: &LinkedFiles, with_model: bool, log: &mut ReadLog) -> Result<animc_transform::Source> {
    let chunks = container::split(bytes)?;
    let text = text::decode(chunks.json)?;
    let json = Json { text: &text, in_glb: container::is_glb(bytes) };
    let document: Document = json.parse(&text)?;
    let warnings = &mut log.warnings;
    extensions::check(&document, warnings)?;

    let buffers = Buffers::new(&document, chunks.binary, files);
    let source = Source {
        json,
        document: &document,
        buffers: &buffers,
        meshes: json.list(document.meshes, "meshes", warnings),
        skins: json.list(document.skins, "skins", warnings),
        cameras: json.list(document.cameras, "cameras", warnings),
    };
    let asset = read_asset(&source, with_model, warnings);
    log.files.extend(files.opened());
    asset
}

fn read_asset(source: &Source, with_model: bool, warnings: &mut Vec<Diagnostic>) -> Result<animc_transform::Source> {
    let nodes = nodes::read(source, warnings)?;
    let clips = animation::read(source, &nodes, warnings)?;
    if source.document.scenes.len() > 1 {
        let message = format!("the file's {} scenes are read as one", source.document.scenes.len());
        warnings.push(fault("unsupported", "/scenes", message).with_cure("export only the scene that you want"));
    }
    let sound = meshes::check(source, warnings);
    let scene = if with_model { meshes::read(source, &nodes, &sound, warnings) } else { Default::default() };
    animc_transform::Source::new(Asset::new(nodes.rig, clips), scene)
}

fn fault(code: &'static str, pointer: impl Into<String>, message: impl Into<String>) -> Diagnostic {
    let help = "mend it in the program that made the file, and export again";
    Diagnostic::new(message).with_code(code).at_pointer(pointer).with_cure(help)
}

fn over_limit(pointer: impl Into<String>, count: usize, limit: usize, what: &str) -> Diagnostic {
    let message = format!("{count} or more {what} are over the limit of {limit}");
    fault("limit", pointer, message).with_cure("split the asset into several files")
}

/// An item of one of the document's lists. `owner` gives the pointer of what names it.
fn lookup<'a, T>(items: &'a [T], index: Whole, what: &str, owner: impl Fn() -> String) -> Result<&'a T> {
    let missing =
        || fault("structure", owner(), format!("there is no {what} {}: the list has {}", index.0, items.len()));
    items.get(index.get()).ok_or_else(missing)
}
