//! Finds and decodes the textures of what is read, and lays them side by side in one atlas.

use std::collections::BTreeMap;
use std::path::Path;

use animc_bedrock::Library;
use animc_bedrock::atlas::{pack_shelves, size_of};
use animc_bedrock::files::ShortName;
use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::decode_image;
use animc_files::read_file;
use glam::DVec2;

use super::layers::{Drawing, DrawnPart};
use super::subject::Subject;
use crate::{Input, ReadLog};

const NO_TEXTURE: [u8; 4] = [176, 176, 176, 255];

pub(super) struct Atlas {
    pub texture: Texture,
    /// For each part, the top left and the size of its page, in texels.
    pub pages: Vec<(DVec2, DVec2)>,
}

/// One page for each set of textures that some part is drawn with.
pub(super) fn atlas(
    library: &Library,
    subject: &Subject<'_>,
    drawing: &Drawing,
    parts: &[DrawnPart<'_>],
    given: Option<&Path>,
    log: &mut ReadLog,
) -> Result<Atlas> {
    let given = given.map(|path| {
        log.files.push(path.to_owned());
        decode_image(&path.to_string_lossy(), &read_file(path)?).map_err(|error| error.in_file(path))
    });
    let given = given.transpose()?;
    let mut images: BTreeMap<Option<&str>, Option<Texture>> = BTreeMap::new();
    let mut pages: Vec<(&[&ShortName], Texture)> = Vec::new();
    let mut page_of = Vec::with_capacity(parts.len());
    for part in parts {
        // `--texture` stands for all that the first geometry is drawn with.
        let replacement = given.as_ref().filter(|_| part.geometry == 0);
        let key = if replacement.is_some() { &[] } else { &part.textures[..] };
        page_of.push(pages.iter().position(|page| page.0 == key).unwrap_or(pages.len()));
        if page_of.last() != Some(&pages.len()) {
            continue;
        }
        let mut page = replacement.cloned();
        let unnamed = (key.is_empty() && page.is_none()).then_some(None);
        for path in key.iter().map(|entry| Some(entry.target.as_str())).chain(unnamed) {
            if let Some(image) = images.entry(path).or_insert_with(|| find(library, subject, path, log)) {
                page = Some(page.map_or_else(|| image.clone(), |below| alpha_over(image, &below)));
            }
        }
        let stated = drawing.geometries[part.geometry].0.texture_size;
        let [width, height] =
            stated.map(|side| side.filter(|&side| side >= 1.0).map_or(64, |side| side.min(1024.0) as u32));
        pages.push((key, page.unwrap_or_else(|| Texture::plain(width, height, NO_TEXTURE))));
    }
    let (texture, places) = pack_shelves(pages.into_iter().map(|page| page.1).collect())
        .map_err(|error| error.with_cure("read one geometry, with --geometry"))?;
    Ok(Atlas { texture, pages: page_of.into_iter().map(|page| places[page]).collect() })
}

/// `top` composited over `below`, at the finer of their resolutions.
fn alpha_over(top: &Texture, below: &Texture) -> Texture {
    let mut both = Texture::plain(top.width.max(below.width), top.height.max(below.height), [0; 4]);
    let (width, size) = (both.width as usize, size_of(&both));
    for (index, texel) in both.rgba.chunks_mut(4).enumerate() {
        let at = (DVec2::new((index % width) as f64, (index / width) as f64) + 0.5) / size;
        let [upper, lower] = [top, below].map(|image| image.texel(at * size_of(image)).map(f64::from));
        let showing = lower[3] * (1.0 - upper[3] / 255.0);
        let alpha = upper[3] + showing;
        for channel in 0..3 {
            texel[channel] = ((upper[channel] * upper[3] + lower[channel] * showing) / alpha.max(1.0)).round() as u8;
        }
        texel[3] = alpha.round() as u8;
    }
    both
}

/// The texture that a render controller has `drawn`, or else the entity's, or an image named like the geometry's file,
/// or the only image.
fn find(library: &Library, subject: &Subject<'_>, drawn: Option<&str>, log: &mut ReadLog) -> Option<Texture> {
    let geometry = subject.geometry?;
    let listed = || {
        let entity = subject.entity?.item;
        let short = entity.geometries.iter().find(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier));
        short
            .and_then(|entry| ShortName::find(&entity.textures, &entry.name))
            .or_else(|| ShortName::main(&entity.textures))
    };
    let stem = Input::stem_of(&geometry.source.path).to_lowercase();
    let images = || library.image_paths().filter(|&path| path != "pack_icon");
    // A mod often has an item's icon under the name of its entity.
    let folder = geometry.source.name.rsplit('/').nth(1);
    let is_far = |path: &&str| {
        ![folder, Some("entity")].map(|wanted| path.split('/').any(|part| Some(part) == wanted)).contains(&true)
    };
    let namesake = || images().filter(|path| path.rsplit('/').next() == Some(&stem)).min_by_key(is_far);
    let only = || images().next().filter(|_| images().count() == 1);
    let path = drawn.or_else(|| Some(listed()?.target.as_str())).or_else(namesake).or_else(only);
    let from = subject.entity.map_or(geometry.source, |entity| entity.source);

    let failure = match path.and_then(|path| library.image(path, from)) {
        Some((pack, name)) => {
            log.files.extend(pack.on_disk(name).map(ToOwned::to_owned));
            match pack.read(name).and_then(|bytes| decode_image(name, &bytes)) {
                Ok(texture) => return Some(texture),
                Err(error) => error.about("the model is grey").in_file(pack.path_of(name)),
            }
        }
        None => {
            let what = path.map_or_else(
                || "no texture was found".to_owned(),
                |path| format!("the texture {path:?} is not in the pack"),
            );
            Diagnostic::new(format!("{what}, so the model is grey")).with_code("missing-texture")
        }
    };
    log.warnings.push(failure.with_cure("name a PNG with --texture"));
    None
}
