//! The dump as it is written; `docs/internals/dump-format.md` says what each field means.

use std::collections::BTreeMap;

use animc_core::limits::{MAX_CLIPS, MAX_NODES};
use animc_core::{Diagnostic, Result, text};
use animc_files::strict_json::{self, Whole, capped};
use serde::{Deserialize, Deserializer};

use super::numbers::Numbers;

const FORMAT: &str = "animc-dump";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<Whole>,
}

#[derive(Deserialize)]
pub struct Document<'a> {
    format: String,
    version: Whole,
    #[serde(rename = "generator")]
    _generator: Option<String>,
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    pub up: Up,
    pub frame_rate: f64,
    #[serde(borrow, deserialize_with = "capped::<_, _, MAX_NODES>")]
    pub nodes: Vec<Node<'a>>,
    #[serde(borrow, deserialize_with = "capped::<_, _, MAX_CLIPS>")]
    pub clips: Vec<Clip<'a>>,
    #[serde(borrow, default)]
    pub meshes: Vec<Mesh<'a>>,
    #[serde(default)]
    pub materials: Vec<Material>,
    #[serde(default)]
    pub images: Vec<Image>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    Y,
    Z,
}

#[derive(Deserialize)]
pub struct Node<'a> {
    pub name: String,
    #[serde(default, deserialize_with = "optional_index")]
    pub parent: Option<usize>,
    pub role: Option<String>,
    #[serde(borrow)]
    pub rest: Option<Numbers<'a>>,
    pub visible: Option<bool>,
    #[serde(default)]
    pub scalars: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
pub struct Clip<'a> {
    pub name: String,
    pub length: f64,
    #[serde(rename = "loop")]
    pub looping: Option<String>,
    #[serde(borrow)]
    pub tracks: Vec<Track<'a>>,
    #[serde(default)]
    pub events: Vec<Event>,
}

#[derive(Deserialize)]
pub struct Track<'a> {
    #[serde(deserialize_with = "index")]
    pub node: usize,
    #[serde(borrow)]
    pub frames: Option<Numbers<'a>>,
    #[serde(borrow)]
    pub world: Option<Numbers<'a>>,
    #[serde(borrow)]
    pub visible: Option<Series<'a, Vec<bool>>>,
    #[serde(borrow, default)]
    pub scalars: BTreeMap<String, Series<'a, Numbers<'a>>>,
}

#[derive(Deserialize)]
pub struct Series<'a, Values> {
    #[serde(borrow)]
    pub frames: Option<Numbers<'a>>,
    pub values: Values,
}

#[derive(Deserialize)]
pub struct Event {
    pub frame: f64,
    pub kind: Option<String>,
    pub payload: String,
    #[serde(default, deserialize_with = "optional_index")]
    pub locator: Option<usize>,
}

#[derive(Deserialize)]
pub struct Mesh<'a> {
    #[serde(deserialize_with = "index")]
    pub node: usize,
    #[serde(borrow)]
    pub positions: Numbers<'a>,
    #[serde(borrow)]
    pub parts: Vec<Primitive<'a>>,
    #[serde(borrow)]
    pub joints: Option<Numbers<'a>>,
    #[serde(borrow)]
    pub weights: Option<Numbers<'a>>,
}

#[derive(Deserialize)]
pub struct Primitive<'a> {
    #[serde(borrow)]
    pub triangles: Numbers<'a>,
    #[serde(default, deserialize_with = "optional_index")]
    pub material: Option<usize>,
    #[serde(borrow)]
    pub uvs: Option<Numbers<'a>>,
    #[serde(borrow)]
    pub colours: Option<Numbers<'a>>,
}

#[derive(Deserialize)]
pub struct Material {
    pub colour: Option<[f32; 4]>,
    #[serde(default, deserialize_with = "optional_index")]
    pub image: Option<usize>,
    #[serde(default)]
    pub wrap: Wrap,
    #[serde(default)]
    pub opaque: bool,
    pub double_sided: Option<bool>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Deserialize)]
pub struct Image {
    pub name: String,
    pub data: String,
}

#[derive(Deserialize)]
pub struct Warning {
    pub message: String,
    #[serde(rename = "cure")]
    pub help: Option<String>,
}

/// Parses a dump. A key that this version does not know is a warning, since it may be a typing mistake.
pub fn parse<'a>(text: &'a str, warnings: &mut Vec<Diagnostic>) -> Result<Document<'a>> {
    let mut unknown = BTreeMap::new();
    let mut reader = serde_json::Deserializer::from_str(text);
    let parsed: serde_json::Result<Document> = serde_ignored::deserialize(&mut reader, |path| {
        if let serde_ignored::Path::Map { key, .. } = &path {
            unknown.entry(key.clone()).or_insert_with(|| pointer(&path));
        }
    });
    let document = match parsed.and_then(|document| reader.end().map(|()| document)) {
        Ok(document) => document,
        Err(error) => {
            // Another format, or a later version, explains any other fault.
            if let Ok(Header { format, version }) = serde_json::from_str(text) {
                check_header(format.as_deref(), version)?;
            }
            return Err(json_fault(&error, text));
        }
    };
    check_header(Some(&document.format), Some(document.version))?;
    warnings.extend(unknown.into_iter().map(|(key, pointer)| {
        let warning = Diagnostic::new(format!("the key {key:?} is unknown and ignored")).with_code("unknown-key");
        warning
            .at_pointer(pointer)
            .with_cure("check its spelling against docs/internals/dump-format.md, or update animc")
    }));
    Ok(document)
}

fn pointer(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}/{index}", pointer(parent)),
        Path::Map { parent, key } => format!("{}/{}", pointer(parent), key.replace('~', "~0").replace('/', "~1")),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => pointer(parent),
    }
}

fn check_header(format: Option<&str>, version: Option<Whole>) -> Result<()> {
    if format != Some(FORMAT) {
        let help = format!("a dump starts with \"format\": \"{FORMAT}\"");
        return Err(Diagnostic::new("this JSON is no animc dump").with_code("format").with_cure(help));
    }
    match version {
        Some(Whole(found)) if found != VERSION => {
            let error =
                Diagnostic::new(format!("the dump has version {found}, and this animc reads version {VERSION}"));
            Err(error.with_code("version").at_pointer("/version").with_cure("update animc, or export the dump again"))
        }
        _ => Ok(()),
    }
}

fn json_fault(error: &serde_json::Error, source: &str) -> Diagnostic {
    let offset = source.floor_char_boundary(strict_json::offset(source, error));
    let fault = if error.is_data() {
        super::fault("structure", strict_json::message(error))
    } else {
        strict_json::syntax_fault(&source[offset..], error).with_code("json")
    };
    fault.at(text::place(source, offset))
}

fn index<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    Whole::deserialize(deserializer).map(Whole::get)
}

fn optional_index<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Whole::get))
}
