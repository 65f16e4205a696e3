//! An image to draw flat things on.

use animc_core::Texture;
use glam::{DVec2, Vec3};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

/// Colours from 0 to 255, row by row.
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Vec3>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, colour: Vec3) -> Self {
        Self { width, height, pixels: vec![colour; width * height] }
    }

    /// The index and the middle of each pixel between two corners.
    pub fn within(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = (usize, DVec2)> + use<> {
        let (width, columns) = (self.width, low.x as usize..((high.x + 1.0) as usize).min(self.width));
        let rows = low.y as usize..((high.y + 1.0) as usize).min(self.height);
        rows.flat_map(move |y| {
            columns.clone().map(move |x| (y * width + x, DVec2::new(x as f64 + 0.5, y as f64 + 0.5)))
        })
    }

    pub fn blend(&mut self, index: usize, colour: Vec3, opacity: f32) {
        self.pixels[index] = self.pixels[index].lerp(colour, opacity);
    }

    /// A stroke with round ends of these radii. `opacity` gets each pixel's index, its share of the way along, and how
    /// far inside the edge it lies.
    pub fn stroke(
        &mut self,
        ends: [DVec2; 2],
        radii: [f64; 2],
        colour: Vec3,
        opacity: impl Fn(usize, f64, f64) -> f32,
    ) {
        let ([from, to], reach) = (ends, radii[0].max(radii[1]));
        for (index, at) in self.within(from.min(to) - reach, from.max(to) + reach) {
            let along = ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
            let inside = radii[0] + (radii[1] - radii[0]) * along - at.distance(from.lerp(to, along));
            if inside > 0.0 {
                self.blend(index, colour, opacity(index, along, inside));
            }
        }
    }

    pub fn fill(&mut self, [x, y]: [usize; 2], [width, height]: [usize; 2], colour: Vec3) {
        for row in self.pixels.chunks_mut(self.width).skip(y).take(height) {
            row.iter_mut().skip(x).take(width).for_each(|pixel| *pixel = colour);
        }
    }

    /// One line from its top left, cut short at `room` pixels, in ASCII as the font has no more. Gives its right end.
    pub fn write(&mut self, [x, y]: [usize; 2], room: usize, text: &str, colour: Vec3) -> usize {
        let mut letters: Vec<char> = deunicode::deunicode(text).chars().collect();
        let fitting = room.min(self.width.saturating_sub(x)) / LETTER_WIDTH;
        if letters.len() > fitting {
            letters.truncate(fitting);
            letters.iter_mut().rev().take(2).for_each(|letter| *letter = '.');
        }
        for (place, &letter) in letters.iter().enumerate() {
            let Some(glyph) = get_raster(letter, FontWeight::Regular, RasterHeight::Size16) else { continue };
            for (row, coverage) in (y..self.height).zip(glyph.rows()) {
                for (column, &ink) in (x + place * LETTER_WIDTH..self.width).zip(coverage) {
                    self.blend(row * self.width + column, colour, f32::from(ink) / 255.0);
                }
            }
        }
        x + letters.len() * LETTER_WIDTH
    }

    pub fn paste(&mut self, [x, y]: [usize; 2], other: &Self) {
        for (row, source) in self.pixels.chunks_mut(self.width).skip(y).zip(other.pixels.chunks(other.width)) {
            row[x..x + other.width].copy_from_slice(source);
        }
    }

    /// Half as wide and high, which smooths edges.
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let mean = |x: usize, y: usize| {
            [0, 1, self.width, self.width + 1]
                .map(|step| self.pixels[2 * (y * self.width + x) + step])
                .iter()
                .sum::<Vec3>()
                / 4.0
        };
        Self { width, height, pixels: (0..height).flat_map(|y| (0..width).map(move |x| mean(x, y))).collect() }
    }

    pub fn bytes(&self) -> impl Iterator<Item = [u8; 3]> {
        self.pixels.iter().map(|pixel| (pixel + 0.5).to_array().map(|channel| channel as u8))
    }

    pub fn to_texture(&self) -> Texture {
        let rgba = self.bytes().flat_map(|[red, green, blue]| [red, green, blue, u8::MAX]).collect();
        Texture { width: self.width as u32, height: self.height as u32, rgba }
    }
}
