//! Several textures side by side in one, since a model has only one.

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Diagnostic, Result, Texture};
use glam::DVec2;

pub fn size_of(texture: &Texture) -> DVec2 {
    DVec2::new(texture.width.into(), texture.height.into())
}

/// Shelf packing: the pages go left to right in rows. Gives the top left and the size of each.
pub fn pack_shelves(pages: Vec<Texture>) -> Result<(Texture, Vec<(DVec2, DVec2)>)> {
    let area: f64 = pages.iter().map(|page| size_of(page).element_product()).sum();
    let row_length = pages.iter().map(|page| page.width).fold(area.sqrt() as u32, u32::max);
    let (mut left, mut top, mut width, mut height) = (0, 0, 1, 1);
    let mut corners = Vec::new();
    for page in &pages {
        if left + page.width > row_length {
            (left, top) = (0, height);
        }
        corners.push((left, top));
        left += page.width;
        (width, height) = (width.max(left), height.max(top + page.height));
    }
    if width.max(height) > MAX_TEXTURE_SIDE {
        let error = Diagnostic::new(format!("the textures together are over {MAX_TEXTURE_SIDE} texels a side"));
        return Err(error.with_code("limit").with_cure("scale them down"));
    }
    let (mut atlas, mut places) = (Texture::plain(width, height, [0; 4]), Vec::new());
    for (page, (left, top)) in pages.iter().zip(corners) {
        for (row, texels) in page.rgba.chunks(page.width as usize * 4).enumerate() {
            let start = ((top as usize + row) * width as usize + left as usize) * 4;
            atlas.rgba[start..start + texels.len()].copy_from_slice(texels);
        }
        places.push((DVec2::new(left.into(), top.into()), size_of(page)));
    }
    Ok((atlas, places))
}
