//! PNG and JPEG files.

use std::fmt::Display;
use std::io::Cursor;

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Diagnostic, Result, Texture};
use png::{ColorType, Transformations};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

fn unreadable(why: impl Display) -> Diagnostic {
    Diagnostic::new(format!("the image cannot be read: {why}")).with_code("image").with_cure("save it again as a PNG")
}

/// The texels of a PNG or JPEG file.
pub fn decode_image(bytes: &[u8]) -> Result<Texture> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => decode_png(bytes),
        [0xFF, 0xD8, ..] => decode_jpeg(bytes),
        _ => Err(unreadable("it is neither PNG nor JPEG")),
    }
}

fn check_size(width: u32, height: u32) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > MAX_TEXTURE_SIDE {
        let error =
            unreadable(format_args!("it has {width} x {height} texels, and the limit is {MAX_TEXTURE_SIDE} a side"));
        return Err(error.with_code("limit").with_cure("scale it down"));
    }
    Ok(())
}

fn decode_png(bytes: &[u8]) -> Result<Texture> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(unreadable)?;
    check_size(reader.info().width, reader.info().height)?;
    let mut rgba = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut rgba).map_err(unreadable)?;
    rgba.truncate(frame.buffer_size());
    if frame.color_type == ColorType::GrayscaleAlpha {
        rgba = rgba.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    whole(Texture { width: frame.width, height: frame.height, rgba })
}

fn decode_jpeg(bytes: &[u8]) -> Result<Texture> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(unreadable)?;
    let (width, height) = decoder.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    check_size(width, height)?;
    whole(Texture { width, height, rgba: decoder.decode().map_err(unreadable)? })
}

/// Refuses a texture whose bytes do not match its size.
pub(super) fn whole(texture: Texture) -> Result<Texture> {
    check_size(texture.width, texture.height)?;
    let complete = texture.rgba.len() == texture.width as usize * texture.height as usize * 4;
    if complete { Ok(texture) } else { Err(unreadable("its texels do not fill its size")) }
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
