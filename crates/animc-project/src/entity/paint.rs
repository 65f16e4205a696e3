//! Another look for the same boxes.

use animc_core::{Asset, Result};
use animc_files::image::decode_image;
use animc_transform::textures::repaint;

use super::Loader;
use crate::config;

pub(super) fn apply(entity: &config::Entity, asset: &mut Asset, loader: &mut Loader) -> Result<()> {
    let source = &loader.project.source;
    let Some(model) = &mut asset.model else { return Ok(()) };
    if let Some(file) = &entity.texture {
        let path = loader.existing(file)?;
        let texture = decode_image(file, &animc_files::read_file(&path)?).map_err(|error| error.in_file(&path))?;
        let (width, height) = (model.texture.width, model.texture.height);
        if texture.width * height != texture.height * width {
            let message =
                format!("{} x {} texels do not fit an atlas of {width} x {height}", texture.width, texture.height);
            return Err(source.fault(file, message, "paint over the texture of a build without this key"));
        }
        repaint(model, texture);
    }
    if let Some(tint) = &entity.tint {
        let digits =
            tint.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let colour = digits.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let colour =
            colour.ok_or_else(|| source.fault(tint, format!("{tint:?} is no colour"), "write it like \"#88aaff\""))?;
        for texel in model.texture.rgba.chunks_exact_mut(4) {
            for (channel, &factor) in texel.iter_mut().zip(&colour.to_be_bytes()[1..]) {
                *channel = (u16::from(*channel) * u16::from(factor) / 255) as u8;
            }
        }
    }
    Ok(())
}
