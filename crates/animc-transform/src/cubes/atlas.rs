//! One texture for all faces: source images, whole or in part, and drawn pictures.

use std::cmp::Reverse;
use std::collections::HashMap;

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Cube, Face, Texture};
use glam::{DVec2, UVec2};

use super::shading::{Shading, texture_size, tinted};
use crate::mesh::Material;

/// An image up to this many texels goes into a shared atlas whole, however little of it shows.
const SMALL_IMAGE: u32 = 256 * 256;

/// A side of a box: indices into the cubes and into their faces.
pub(super) type Slot = (usize, usize);

/// A part of the atlas, with the faces that show it, in its own texels.
struct Piece {
    texture: Texture,
    faces: Vec<(Slot, Face)>,
    /// Texels of its edge that are repeated around it, so that rounding never shows a neighbour.
    margin: u32,
}

#[derive(Default)]
pub(super) struct Atlas {
    /// Source images under a material's colour, with the faces that use them as they are.
    sheets: Vec<(Material, Vec<(Slot, Face)>)>,
    pictures: Vec<Piece>,
    known_pictures: HashMap<(u32, Vec<u8>), usize>,
    /// How many texels have been drawn.
    pub drawn: usize,
}

impl Atlas {
    pub fn use_image(&mut self, slot: Slot, material: &Material, face: Face) {
        let alike = |other: &Material| {
            (other.image, other.colour, other.opaque) == (material.image, material.colour, material.opaque)
        };
        match self.sheets.iter_mut().rfind(|(other, _)| alike(other)) {
            Some((_, faces)) => faces.push((slot, face)),
            None => self.sheets.push((material.clone(), vec![(slot, face)])),
        }
    }

    pub fn use_picture(&mut self, slot: Slot, mut picture: Texture) {
        self.drawn += picture.rgba.len() / 4;
        let texels = picture.rgba.as_chunks::<4>().0;
        if texels.iter().all(|texel| *texel == texels[0]) {
            picture = Texture::plain(1, 1, texels[0]);
        }
        let face = Face::upright(DVec2::ZERO, texture_size(&picture));
        self.add_picture(slot, picture, face);
    }

    fn add_picture(&mut self, slot: Slot, texture: Texture, face: Face) {
        let index = *self.known_pictures.entry((texture.width, texture.rgba.clone())).or_insert_with(|| {
            self.pictures.push(Piece { texture, faces: Vec::new(), margin: 1 });
            self.pictures.len() - 1
        });
        self.pictures[index].faces.push((slot, face));
    }

    /// Gives the cubes their faces. Also says by what factor the pieces had to shrink to fit.
    pub fn finish(mut self, cubes: &mut [Cube], shading: &Shading) -> (Texture, u32) {
        let alone = self.sheets.len() == 1 && self.pictures.is_empty();
        let mut pieces = Vec::new();
        for (material, faces) in std::mem::take(&mut self.sheets) {
            let Some(image) = shading.image(&material) else { continue };
            let shown: u64 = faces.iter().map(|(_, face)| u64::from(covered(face).1.element_product())).sum();
            let texels = image.width * image.height;
            let tint: [[u8; 256]; 4] = std::array::from_fn(|channel| {
                std::array::from_fn(|value| tinted(value as u8, material.colour, channel))
            });
            let cut = |start: UVec2, size: UVec2| {
                let rows = (start.y..start.y + size.y)
                    .map(|y| &image.rgba[(y * image.width + start.x) as usize * 4..][..size.x as usize * 4]);
                let rgba = rows.flatten().enumerate().map(|(at, &value)| tint[at % 4][usize::from(value)]).collect();
                Texture { width: size.x, height: size.y, rgba }
            };
            if alone || texels <= SMALL_IMAGE || shown * 2 >= u64::from(texels) {
                let mut texture = cut(UVec2::ZERO, UVec2::new(image.width, image.height));
                let see_through =
                    material.opaque && texture.rgba.iter().skip(3).step_by(4).any(|&alpha| alpha < u8::MAX);
                faces.iter().filter(|_| see_through).for_each(|(_, face)| make_opaque(&mut texture, face));
                pieces.push(Piece { texture, faces, margin: 0 });
                continue;
            }
            for (slot, face) in faces {
                let (start, size) = covered(&face);
                let (mut texture, face) = (cut(start, size), Face { uv: face.uv.map(|at| at - start.as_dvec2()) });
                if material.opaque {
                    make_opaque(&mut texture, &face);
                }
                self.add_picture(slot, texture, face);
            }
        }
        pieces.append(&mut self.pictures);
        compose(&pieces, alone, cubes)
    }
}

/// The first texel that a face touches, and how many it does.
fn covered(face: &Face) -> (UVec2, UVec2) {
    let start = face.uv[0].min(face.uv[2]).floor().as_uvec2();
    (start, face.uv[0].max(face.uv[2]).ceil().as_uvec2() - start)
}

fn make_opaque(texture: &mut Texture, face: &Face) {
    let (start, size) = covered(face);
    for y in start.y..start.y + size.y {
        let row = &mut texture.rgba.as_chunks_mut::<4>().0[(y * texture.width + start.x) as usize..][..size.x as usize];
        row.iter_mut().for_each(|texel| texel[3] = u8::MAX);
    }
}

fn compose(pieces: &[Piece], alone: bool, cubes: &mut [Cube]) -> (Texture, u32) {
    let mut shrink = 1;
    let (sizes, places, extent) = loop {
        let sizes = Vec::from_iter(
            pieces.iter().map(|piece| (UVec2::new(piece.texture.width, piece.texture.height) / shrink).max(UVec2::ONE)),
        );
        let (places, extent) =
            shelve(&Vec::from_iter(sizes.iter().zip(pieces).map(|(size, piece)| size + 2 * piece.margin)));
        if extent.max_element() <= MAX_TEXTURE_SIDE || shrink > MAX_TEXTURE_SIDE {
            break (sizes, places, if alone { extent } else { extent.map(|side| side.next_power_of_two().max(16)) });
        }
        shrink *= 2;
    };
    let mut atlas = Texture::plain(extent.x, extent.y, [0; 4]);
    for ((piece, size), place) in pieces.iter().zip(sizes).zip(places) {
        let (inside, scale) = ((place + piece.margin).as_dvec2(), size.as_dvec2() / texture_size(&piece.texture));
        let end = place + size + 2 * piece.margin;
        for (x, y) in (place.y..end.y).flat_map(|y| (place.x..end.x).map(move |x| (x, y))) {
            let texel = piece.texture.texel((UVec2::new(x, y).as_dvec2() + 0.5 - inside) / scale);
            atlas.rgba.as_chunks_mut().0[(y * extent.x + x) as usize] = texel;
        }
        for &((cube, side), face) in &piece.faces {
            cubes[cube].faces[side] = Some(Face { uv: face.uv.map(|at| inside + at * scale) });
        }
    }
    (atlas, shrink)
}

/// Places rectangles on shelves, tallest first. Gives their corners and the size that they take.
fn shelve(sizes: &[UVec2]) -> (Vec<UVec2>, UVec2) {
    let area: u64 = sizes.iter().map(|size| u64::from(size.element_product())).sum();
    let widest = sizes.iter().map(|size| size.x).max().unwrap_or(1);
    let width = widest.max(area.isqrt().min(MAX_TEXTURE_SIDE.into()) as u32).next_power_of_two();
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse(sizes[index].y));
    let (mut places, mut cursor, mut extent) = (vec![UVec2::ZERO; sizes.len()], UVec2::ZERO, UVec2::ONE);
    for index in order {
        if cursor.x + sizes[index].x > width {
            cursor = UVec2::new(0, extent.y);
        }
        places[index] = cursor;
        extent = extent.max(cursor.saturating_add(sizes[index]));
        cursor.x += sizes[index].x;
    }
    (places, extent)
}
