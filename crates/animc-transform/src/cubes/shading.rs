//! The colour of a point on a triangle.

use std::cell::{Cell, OnceCell};

use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::decode_image;
use glam::{DVec2, DVec3, Vec4};

use super::triangles::Triangle;
use crate::mesh::{Material, Scene, Wrap};

/// How many texels of a scene's images are decoded before the others are left out.
const MAX_DECODED_TEXELS: usize = 80 << 20;

/// A scene's materials, with each image decoded when a face first shows it.
pub(super) struct Shading<'a> {
    scene: &'a Scene,
    white: Material,
    images: Vec<OnceCell<Result<Texture>>>,
    decoded_texels: Cell<usize>,
}

impl<'a> Shading<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            white: Material::default(),
            images: vec![OnceCell::new(); scene.images.len()],
            decoded_texels: Cell::new(0),
        }
    }

    pub fn material(&self, triangle: &Triangle) -> &Material {
        triangle.primitive.material.map_or(&self.white, |index| &self.scene.materials[index])
    }

    pub fn image(&self, material: &Material) -> Option<&Texture> {
        let index = material.image?;
        let decoded = self.images.get(index)?.get_or_init(|| {
            if self.decoded_texels.get() > MAX_DECODED_TEXELS {
                let message = format!("the images hold more than the limit of {MAX_DECODED_TEXELS} texels");
                return Err(Diagnostic::new(message).with_code("limit").with_cure("scale them down"));
            }
            let texture = decode_image(&self.scene.images[index].name, &self.scene.images[index].bytes)?;
            self.decoded_texels.update(|texels| texels + texture.rgba.len() / 4);
            Ok(texture)
        });
        decoded.as_ref().ok()
    }

    /// The colour where the corners have these weights.
    pub fn colour(&self, triangle: &Triangle, weights: DVec3) -> [u8; 4] {
        let material = self.material(triangle);
        let texel = self.image(material).map_or([u8::MAX; 4], |image| {
            let uv: DVec2 = (0..3).map(|corner| triangle.uv(corner) * weights[corner]).sum();
            image.texel(DVec2::new(wrap(uv.x, material.wrap[0]), wrap(uv.y, material.wrap[1])) * texture_size(image))
        });
        let [a, b, c] = [0, 1, 2].map(|corner| triangle.colour(corner));
        let tint = material.colour * (a + (b - a) * weights.y as f32 + (c - a) * weights.z as f32);
        let [red, green, blue, alpha] = std::array::from_fn(|channel| tinted(texel[channel], tint, channel));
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
        Wrap::Clamp => coordinate,
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
    }
}

/// One channel of an sRGB texel under a linear tint.
pub(super) fn tinted(value: u8, tint: Vec4, channel: usize) -> u8 {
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
