//! Where the bytes of an input go.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::path::Path;

use animc_core::{Asset, Result};
use serde_json::Value;

use crate::{Format, Input, animc, files_under, is_hidden};

/// A share of an input's size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    pub bytes: u64,
}

/// The parts of an input that was read as `asset`. They add up to its size; a text file or a `.blend` has none.
pub fn parts(input: &Input, asset: &Asset) -> Result<Vec<Part>> {
    let (mut sizes, rest) = match input.format {
        Format::Animc => (animc_parts(input, asset)?, "header and checksums"),
        Format::Gltf => (glb_parts(&input.bytes).unwrap_or_default(), "meshes, skins and the rest"),
        Format::BedrockFolder => (folder_parts(&input.path)?, "other files"),
        Format::BedrockArchive => (archive_parts(&input.bytes).unwrap_or_default(), "the zip's own records"),
        Format::Dump | Format::Blend | Format::BedrockJson => return Ok(Vec::new()),
    };
    // Views or entries that overlap would count twice.
    let left = input.size().checked_sub(sizes.iter().fold(0, |sum, (_, bytes)| bytes.saturating_add(sum)));
    let Some(left) = left.filter(|_| !sizes.is_empty()) else { return Ok(Vec::new()) };
    sizes.push((rest.to_owned(), left));
    Ok(sizes.into_iter().filter(|&(_, bytes)| bytes > 0).map(|(name, bytes)| Part { name, bytes }).collect())
}

type Sizes = Vec<(String, u64)>;

fn animc_parts(input: &Input, asset: &Asset) -> Result<Sizes> {
    let file = animc::open(input)?;
    let mut sizes = Vec::new();
    for section in file.sections() {
        let name = match &section.tag {
            b"META" => "names, clip list and events".to_owned(),
            b"REST" => "rest pose".to_owned(),
            b"MODL" => "model".to_owned(),
            b"MOTN" => {
                sizes.push(("motion shared by clips".to_owned(), file.shared_motion_bytes() as u64));
                let own = file.clips().iter().enumerate();
                sizes.extend(
                    own.map(|(index, clip)| (format!("clip {}", asset.clip_label(index)), clip.motion_bytes as u64)),
                );
                continue;
            }
            tag => format!("section {}", tag.escape_ascii()),
        };
        sizes.push((name, section.bytes.len() as u64));
    }
    Ok(sizes)
}

fn glb_parts(bytes: &[u8]) -> Option<Sizes> {
    let length = u32::from_le_bytes(*bytes.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    let document: Value = serde_json::from_slice(bytes.get(20..)?.get(..length as usize)?).ok()?;
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let size = |views: &mut dyn Iterator<Item = &Value>| {
        let stored = |index: u64| {
            let view = &document["bufferViews"][index as usize];
            let packed = view["extensions"].as_object().and_then(|extensions| extensions.values().next());
            packed.and_then(|packed| packed["byteLength"].as_u64()).or(view["byteLength"].as_u64())
        };
        let views: BTreeSet<u64> = views.filter_map(|user| user["bufferView"].as_u64()).collect();
        views.into_iter().filter_map(stored).fold(0, u64::saturating_add)
    };
    let samplers = items(&document["animations"]).flat_map(|animation| items(&animation["samplers"]));
    let accessors = samplers.flat_map(|sampler| [&sampler["input"], &sampler["output"]]).filter_map(Value::as_u64);
    Some(vec![
        ("JSON".to_owned(), length.into()),
        ("animation".to_owned(), size(&mut accessors.map(|index| &document["accessors"][index as usize]))),
        ("images".to_owned(), size(&mut items(&document["images"]))),
    ])
}

fn folder_parts(root: &Path) -> Result<Sizes> {
    let files = files_under(root, |entry| !is_hidden(entry))?;
    Ok(by_folder(files.iter().filter_map(|file| {
        Some((file.strip_prefix(root).ok()?.to_string_lossy().into_owned(), file.metadata().ok()?.len()))
    })))
}

fn archive_parts(bytes: &[u8]) -> Option<Sizes> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    Some(by_folder((0..archive.len()).filter_map(|index| {
        let entry = archive.by_index_raw(index).ok()?;
        Some((String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.compressed_size()))
    })))
}

/// Sums files by the first two folders of their paths.
fn by_folder(files: impl Iterator<Item = (String, u64)>) -> Sizes {
    let mut sums: BTreeMap<String, u64> = BTreeMap::new();
    for (path, bytes) in files {
        let folders: Vec<&str> = path.split(['/', '\\']).collect();
        let sum = sums.entry(folders[..(folders.len() - 1).clamp(1, 2)].join("/")).or_default();
        *sum = sum.saturating_add(bytes);
    }
    sums.into_iter().collect()
}
