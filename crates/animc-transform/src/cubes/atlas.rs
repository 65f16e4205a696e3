//! One texture for all faces: source images, whole or in part, and drawn pictures.

use std::cmp::Reverse;
use std::collections::HashMap;

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Cube, Face, Texture};
use glam::{DVec2, UVec2};

use super::shading::{Shading, texture_size, tint_table};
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

pub(super) struct Atlas {
    /// Source images under a material's colour, with the faces that use them as they are.
    sheets: Vec<(Material, Vec<(Slot, Face)>)>,
    pieces: Vec<Piece>,
    known_pictures: HashMap<(u32, Vec<u8>), usize>,
    /// The most texels along a side.
    side: u32,
    /// Whether it is one source image, which keeps its size.
    is_one_image: bool,
    is_shrunk: bool,
    /// How many texels have been drawn.
    pub drawn: usize,
}

impl Piece {
    fn size(&self) -> UVec2 {
        UVec2::new(self.texture.width, self.texture.height)
    }

    fn halve(&mut self) {
        let size = (self.size() / 2).max(UVec2::ONE);
        let scale = size.as_dvec2() / self.size().as_dvec2();
        let centres = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y).as_dvec2() + 0.5));
        let rgba = centres.flat_map(|centre| self.texture.texel(centre / scale)).collect();
        self.texture = Texture { width: size.x, height: size.y, rgba };
        self.faces.iter_mut().flat_map(|(_, face)| &mut face.uv).for_each(|corner| *corner *= scale);
    }
}

impl Atlas {
    pub fn new(side: u32) -> Self {
        let (sheets, pieces, known_pictures) = Default::default();
        Self { sheets, pieces, known_pictures, side, is_one_image: false, is_shrunk: false, drawn: 0 }
    }

    pub fn use_image(&mut self, slot: Slot, material: &Material, face: Face) {
        let alike = |other: &Material| {
            (other.image, other.colour, other.opaque, other.cutoff)
                == (material.image, material.colour, material.opaque, material.cutoff)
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
            self.pieces.push(Piece { texture, faces: Vec::new(), margin: 1 });
            self.pieces.len() - 1
        });
        self.pieces[index].faces.push((slot, face));
    }

    /// Cuts what the faces show out of the source's images. With `more_to_come`, half of the atlas is kept free.
    pub fn close_images(&mut self, shading: &Shading, side: u32, more_to_come: bool) {
        let alone = self.sheets.len() == 1 && self.pieces.is_empty() && !more_to_come;
        (self.side, self.is_one_image) = (side, alone);
        let mut pieces = Vec::new();
        for (material, faces) in std::mem::take(&mut self.sheets) {
            let Some(image) = shading.image(&material) else { continue };
            let shown: u64 = faces.iter().map(|(_, face)| u64::from(covered(face).1.element_product())).sum();
            let texels = image.width * image.height;
            let tint = tint_table(&material);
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
        self.pieces.splice(0..0, pieces);
        self.known_pictures.clear();
        if more_to_come {
            self.shrink_for(&[UVec2::new(side - 2, side / 2 - 2)]);
        }
    }

    /// Whether more pictures of these sizes would fit.
    pub fn has_room(&self, pictures: &[UVec2]) -> bool {
        self.arrange(pictures).1.max_element() <= self.side
    }

    fn arrange(&self, pictures: &[UVec2]) -> (Vec<UVec2>, UVec2) {
        let pieces = self.pieces.iter().map(|piece| piece.size() + 2 * piece.margin);
        // No larger picture fits either, and sums of such sizes would overflow.
        let padded = pictures.iter().map(|size| size.min(UVec2::splat(MAX_TEXTURE_SIDE)) + 2);
        shelve(&Vec::from_iter(pieces.chain(padded)), self.side)
    }

    fn shrink_for(&mut self, pictures: &[UVec2]) {
        while !self.has_room(pictures) && self.pieces.iter().any(|piece| piece.size() != UVec2::ONE) {
            // The largest go first, so that pixel art beside a large image keeps its texels.
            let largest = self.pieces.iter().map(|piece| piece.size().element_product()).max().unwrap_or_default();
            self.pieces.iter_mut().filter(|piece| piece.size().element_product() * 3 > largest).for_each(Piece::halve);
            self.is_shrunk = true;
        }
    }

    /// Gives the cubes their faces. Also says whether pieces had to shrink to fit.
    pub fn finish(mut self, cubes: &mut [Cube]) -> (Texture, bool) {
        self.shrink_for(&[]);
        // Single texels cannot shrink, so very many of them get a larger atlas than was asked for.
        while !self.has_room(&[]) && self.side < MAX_TEXTURE_SIDE {
            self.side *= 2;
        }
        let (places, extent) = self.arrange(&[]);
        let extent = if self.is_one_image { extent } else { extent.map(|side| side.next_power_of_two().max(16)) };
        let mut atlas = Texture::plain(extent.x, extent.y, [0; 4]);
        for (piece, place) in self.pieces.iter().zip(places) {
            let (size, margin) = (piece.size(), piece.margin as usize);
            let rows: Vec<&[[u8; 4]]> = piece.texture.rgba.as_chunks().0.chunks(size.x as usize).collect();
            for y in 0..rows.len() + 2 * margin {
                let row = rows[y.saturating_sub(margin).min(rows.len() - 1)];
                let start = (place.y as usize + y) * extent.x as usize + place.x as usize;
                let padded = &mut atlas.rgba.as_chunks_mut().0[start..][..row.len() + 2 * margin];
                padded[..margin].fill(row[0]);
                padded[margin..][..row.len()].copy_from_slice(row);
                padded[margin + row.len()..].fill(row[row.len() - 1]);
            }
            for &((cube, side), face) in &piece.faces {
                cubes[cube].faces[side] = Some(Face { uv: face.uv.map(|at| (place + piece.margin).as_dvec2() + at) });
            }
        }
        (atlas, self.is_shrunk)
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

/// Places rectangles on shelves, tallest first. Gives their corners and the size that they take.
fn shelve(sizes: &[UVec2], side: u32) -> (Vec<UVec2>, UVec2) {
    let area: u64 = sizes.iter().map(|size| u64::from(size.x) * u64::from(size.y)).sum();
    let widest = sizes.iter().map(|size| size.x).max().unwrap_or(1);
    let width = widest.max(area.isqrt().min(side.into()) as u32).next_power_of_two();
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

#[test]
fn a_picture_of_any_size_is_refused_without_overflow() {
    assert!(!Atlas::new(MAX_TEXTURE_SIDE).has_room(&[UVec2::MAX, UVec2::new(u32::MAX, 1)]));
}
