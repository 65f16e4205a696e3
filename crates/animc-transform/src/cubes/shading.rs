//! The colour of a point on a triangle.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use animc_core::{Cube, Diagnostic, Result, Texture};
use animc_files::image::decode_image;
use glam::{DVec2, DVec3, Vec4};

use super::triangles::Triangle;
use crate::mesh::{Material, Scene, Wrap};

/// How many texels of a scene's images are decoded before the others are left out.
const MAX_DECODED_TEXELS: usize = 80 << 20;

/// A texel with less alpha than this is not drawn.
pub(super) const CLEAR: u8 = 8;

/// What each value of each channel becomes under one tint.
pub(super) type TintTable = [[u8; 256]; 4];

/// Whether an alpha is neither clear nor opaque to the eye.
pub(super) fn is_translucent(alpha: u8) -> bool {
    (CLEAR..=u8::MAX - CLEAR).contains(&alpha)
}

/// Whether a good part of what a cube draws is translucent. The soft edge of a cut-out is not enough.
pub fn is_translucent_cube(cube: &Cube, texture: &Texture) -> bool {
    const GRID: u32 = 7;
    let (mut drawn, mut translucent) = (0, 0);
    for face in cube.faces.iter().flatten() {
        for cell in 0..GRID * GRID {
            let place = (DVec2::new(f64::from(cell % GRID), f64::from(cell / GRID)) + 0.5) / f64::from(GRID);
            let alpha = texture.texel(face.uv[0] + (face.uv[2] - face.uv[0]) * place)[3];
            drawn += u32::from(alpha >= CLEAR);
            translucent += u32::from(is_translucent(alpha));
        }
    }
    8 * translucent > drawn
}

/// A scene's materials, with each image decoded when a face first shows it.
pub(super) struct Shading<'a> {
    scene: &'a Scene,
    white: Material,
    images: Vec<OnceLock<Result<Texture>>>,
    /// For each material, and then for white.
    tints: Vec<OnceLock<Box<TintTable>>>,
    decoded_texels: AtomicUsize,
}

impl<'a> Shading<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            white: Material::default(),
            images: vec![OnceLock::new(); scene.images.len()],
            tints: vec![OnceLock::new(); scene.materials.len() + 1],
            decoded_texels: AtomicUsize::new(0),
        }
    }

    pub fn material(&self, triangle: &Triangle) -> &Material {
        triangle.primitive.material.map_or(&self.white, |index| &self.scene.materials[index])
    }

    pub fn image(&self, material: &Material) -> Option<&Texture> {
        let index = material.image?;
        let decoded = self.images.get(index)?.get_or_init(|| {
            if self.decoded_texels.load(Ordering::Relaxed) > MAX_DECODED_TEXELS {
                let message = format!("the images hold more than the limit of {MAX_DECODED_TEXELS} texels");
                return Err(Diagnostic::new(message).with_code("limit").with_cure("scale them down"));
            }
            let texture = decode_image(&self.scene.images[index].name, &self.scene.images[index].bytes)?;
            self.decoded_texels.fetch_add(texture.rgba.len() / 4, Ordering::Relaxed);
            Ok(texture)
        });
        decoded.as_ref().ok()
    }

    /// Decodes a triangle's image now, so that threads do not decide which images come within the limit.
    pub fn load(&self, triangle: &Triangle) {
        self.image(self.material(triangle));
    }

    /// The colour of a triangle that is known to have only one.
    pub fn plain_colour(&self, triangle: &Triangle) -> Option<[u8; 4]> {
        let size = self.image(self.material(triangle)).map_or(DVec2::ZERO, texture_size);
        let is_like_first = |corner: usize| {
            triangle.colour(corner) == triangle.colour(0)
                && (triangle.uv(corner) * size).floor() == (triangle.uv(0) * size).floor()
        };
        (is_like_first(1) && is_like_first(2)).then(|| self.colour(triangle, DVec3::splat(1.0 / 3.0)))
    }

    /// The colour where the corners have these weights.
    pub fn colour(&self, triangle: &Triangle, weights: DVec3) -> [u8; 4] {
        let material = self.material(triangle);
        let texel = self.image(material).map_or([u8::MAX; 4], |image| {
            let uv: DVec2 = (0..3).map(|corner| triangle.uv(corner) * weights[corner]).sum();
            image.texel(DVec2::new(wrap(uv.x, material.wrap[0]), wrap(uv.y, material.wrap[1])) * texture_size(image))
        });
        let [red, green, blue, alpha] = if triangle.primitive.colours.is_empty() {
            let table = &self.tints[triangle.primitive.material.unwrap_or(self.scene.materials.len())];
            let table = table.get_or_init(|| Box::new(tint_table(material)));
            std::array::from_fn(|channel| table[channel][usize::from(texel[channel])])
        } else {
            let [a, b, c] = [0, 1, 2].map(|corner| triangle.colour(corner));
            let tint = material.colour * (a + (b - a) * weights.y as f32 + (c - a) * weights.z as f32);
            std::array::from_fn(|channel| tinted(texel[channel], tint, material.cutoff, channel))
        };
        [red, green, blue, if material.opaque { u8::MAX } else { alpha }]
    }

    /// A warning for each image that was wanted and could not be read.
    pub fn failures(&self) -> impl Iterator<Item = Diagnostic> {
        self.images.iter().zip(&self.scene.images).filter_map(|(decoded, image)| {
            Some(decoded.get()?.as_ref().err()?.clone().about(format_args!("the texture {:?} is left out", image.name)))
        })
    }
}

/// The width and the height, in texels.
pub fn texture_size(texture: &Texture) -> DVec2 {
    DVec2::new(texture.width.into(), texture.height.into())
}

fn wrap(coordinate: f64, mode: Wrap) -> f64 {
    match mode {
        _ if (0.0..1.0).contains(&coordinate) => coordinate,
        Wrap::Clamp => coordinate,
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
    }
}

pub(super) fn tint_table(material: &Material) -> TintTable {
    std::array::from_fn(|channel| {
        std::array::from_fn(|value| tinted(value as u8, material.colour, material.cutoff, channel))
    })
}

/// One channel of an sRGB texel under a linear tint.
fn tinted(value: u8, tint: Vec4, cutoff: Option<f32>, channel: usize) -> u8 {
    if let (Some(cutoff), 3) = (cutoff, channel) {
        return if f32::from(value) / 255.0 * tint.w < cutoff { 0 } else { u8::MAX };
    }
    if tint[channel] == 1.0 {
        return value;
    }
    let stored = f32::from(value) / 255.0;
    let result = if channel == 3 { stored * tint.w } else { linear_to_srgb(srgb_to_linear(stored) * tint[channel]) };
    (result * 255.0).round() as u8
}

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}
