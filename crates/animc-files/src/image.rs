//! PNG, JPEG and TGA files.

use std::fmt::Display;
use std::io::Cursor;

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Diagnostic, Result, Texture};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba};
use png::ColorType;

fn unreadable(why: impl Display) -> Diagnostic {
    Diagnostic::new(format!("the image cannot be read: {why}")).with_code("image").with_cure("save it again as a PNG")
}

/// The texels of an image file. A TGA has no signature, so only its `name` tells it.
pub fn decode_image(name: &str, bytes: &[u8]) -> Result<Texture> {
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name));
    let format =
        format.ok().filter(ImageFormat::reading_enabled).ok_or_else(|| unreadable("it is neither PNG nor JPEG"))?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if width.min(height) == 0 || width.max(height) > MAX_TEXTURE_SIDE {
        let error =
            unreadable(format_args!("it has {width} x {height} texels, and the limit is {MAX_TEXTURE_SIDE} a side"));
        return Err(error.with_code("limit").with_cure("scale it down"));
    }
    Ok(Texture {
        width,
        height,
        rgba: DynamicImage::from_decoder(decoder).map_err(unreadable)?.to::<Rgba<u8>>().into_raw(),
    })
}

/// A texture as a PNG file.
pub fn encode_png(texture: &Texture) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, texture.width, texture.height);
    encoder.set_color(ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&texture.rgba)?;
        writer.finish()
    });
    written.map_err(|error| Diagnostic::new(format!("cannot write a PNG: {error}")))?;
    Ok(bytes)
}

/// Whether a file is just as [`encode_png`] writes its texels. One that a paint program has saved is not.
pub fn is_as_encoded(bytes: &[u8]) -> bool {
    decode_image("", bytes).and_then(|texture| encode_png(&texture)).is_ok_and(|again| again == bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_length_tga_is_read_from_the_bottom_up_and_no_prefix_of_it_is() {
        let file =
            [&[0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0][..], &[0x82, 3, 2, 1], &[0, 6, 5, 4]].concat();
        assert_eq!(
            decode_image("a.tga", &file).unwrap().rgba,
            [[1, 2, 3, 255], [4, 5, 6, 255], [1, 2, 3, 255], [1, 2, 3, 255]].concat()
        );
        assert!((0..file.len()).all(|length| decode_image("a.tga", &file[..length]).is_err()));
    }
}
