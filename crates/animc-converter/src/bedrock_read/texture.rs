//! Finds and decodes the texture of what is read.

use animc_bedrock::Library;
use animc_bedrock::files::ShortName;
use animc_bedrock::pack::has_extension;
use animc_bedrock::player::Layer;
use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Diagnostic, Result, Texture};

use super::subject::Subject;
use super::{Options, warn_of};
use crate::mesh::decode_image;
use crate::{Input, ReadLog, read_file};

/// `--texture`, or the one that the entity draws, or an image named like the geometry's file, or the only image.
pub(super) fn find(
    library: &Library,
    subject: &Subject<'_>,
    layers: &[Layer<'_>],
    options: &Options,
    log: &mut ReadLog,
) -> Result<Option<Texture>> {
    if let Some(path) = &options.texture {
        log.files.push(path.clone());
        return decode(&path.to_string_lossy(), &read_file(path)?).map(Some).map_err(|error| error.in_file(path));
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
            match pack.read(name).and_then(|bytes| decode(name, &bytes)) {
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

fn decode(name: &str, bytes: &[u8]) -> Result<Texture> {
    if !has_extension(name, &["tga"]) {
        return decode_image(bytes);
    }
    decode_tga(bytes)
        .ok_or_else(|| Diagnostic::new("the TGA is damaged, or not of 24 or 32 bits").with_cure("save it as a PNG"))
}

/// True-colour TGA, plain or run-length coded.
fn decode_tga(bytes: &[u8]) -> Option<Texture> {
    let (header, rest) = bytes.split_first_chunk::<18>()?;
    let [width, height] = [12, 14].map(|at| u32::from(u16::from_le_bytes([header[at], header[at + 1]])));
    let fits = |side| (1..=MAX_TEXTURE_SIDE).contains(&side);
    if !(header[1] == 0 && matches!(header[2], 2 | 10) && matches!(header[16], 24 | 32) && fits(width) && fits(height))
    {
        return None;
    }
    let (mut data, depth) = (rest.get(usize::from(header[0])..)?, usize::from(header[16] / 8));
    let (count, mut texels) = ((width * height) as usize, Vec::new());
    while texels.len() < count {
        let packet = if header[2] == 10 { *data.split_off_first()? } else { 0 };
        let length = usize::from(packet & 0x7F) + 1;
        let (stored, repeats) = if packet & 0x80 == 0 { (length, 1) } else { (1, length) };
        for texel in data.split_off(..stored * depth)?.chunks(depth) {
            texels.extend(std::iter::repeat_n([texel[2], texel[1], texel[0], *texel.get(3).unwrap_or(&255)], repeats));
        }
    }
    let mut rows: Vec<_> = texels[..count].chunks_mut(width as usize).collect();
    if header[17] & 0x10 != 0 {
        rows.iter_mut().for_each(|row| row.reverse());
    }
    if header[17] & 0x20 == 0 {
        rows.reverse();
    }
    Some(Texture { width, height, rgba: rows.iter().flat_map(|row| row.as_flattened()).copied().collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_length_tga_is_read_from_the_bottom_up_and_no_prefix_of_it_is() {
        let file =
            [&[0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0][..], &[0x82, 3, 2, 1], &[0, 6, 5, 4]].concat();
        assert_eq!(
            decode_tga(&file).unwrap().rgba,
            [[1, 2, 3, 255], [4, 5, 6, 255], [1, 2, 3, 255], [1, 2, 3, 255]].concat()
        );
        assert!((0..file.len()).all(|length| decode_tga(&file[..length]).is_none()));
    }
}
