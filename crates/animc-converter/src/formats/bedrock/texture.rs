//! Finds and decodes the texture of what is read.

use std::path::Path;

use animc_bedrock::Library;
use animc_bedrock::files::ShortName;
use animc_bedrock::player::Layer;
use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::decode_image;
use animc_files::read_file;

use super::subject::Subject;
use super::warn_of;
use crate::{Input, ReadLog};

/// `--texture`, or the one that the entity draws, or an image named like the geometry's file, or the only image.
pub(super) fn find(
    library: &Library,
    subject: &Subject<'_>,
    layers: &[Layer<'_>],
    given: Option<&Path>,
    log: &mut ReadLog,
) -> Result<Option<Texture>> {
    if let Some(path) = given {
        log.files.push(path.to_owned());
        return decode_image(&path.to_string_lossy(), &read_file(path)?).map(Some).map_err(|error| error.in_file(path));
    }
    let Some(geometry) = subject.geometry else { return Ok(None) };
    let mut drawn = layers.iter().filter_map(|layer| layer.texture);
    let listed = drawn.next().or_else(|| {
        let entity = subject.entity?.item;
        let short = entity.geometries.iter().find(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier));
        short
            .and_then(|entry| ShortName::find(&entity.textures, &entry.name))
            .or_else(|| ShortName::main(&entity.textures))
    });
    warn_of(log, "only the first texture layer is read, and not these", drawn.map(|entry| entry.target.as_str()));
    let stem = Input::stem_of(&geometry.source.path).to_lowercase();
    let images = || library.image_paths().filter(|&path| path != "pack_icon");
    let namesake = || images().find(|path| path.rsplit('/').next() == Some(&stem));
    let only = || images().next().filter(|_| images().count() == 1);
    let path = listed.map(|entry| entry.target.as_str()).or_else(namesake).or_else(only);
    let from = subject.entity.map_or(geometry.source, |entity| entity.source);

    let failure = match path.and_then(|path| library.image(path, from)) {
        Some((pack, name)) => {
            log.files.extend(pack.on_disk(name).map(ToOwned::to_owned));
            match pack.read(name).and_then(|bytes| decode_image(name, &bytes)) {
                Ok(texture) => return Ok(Some(texture)),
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
    Ok(None)
}
