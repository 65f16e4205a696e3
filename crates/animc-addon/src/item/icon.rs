//! Draws the inventory's icon: an orthographic view by point splatting, supersampled, with the hard edges of a sprite.

use animc_core::{Asset, Texture};
use animc_transform::mesh::bounds;
use glam::{DQuat, DVec3, DVec4, Vec3Swizzles};

use super::surface::{self, Surfel};

/// In texels: twice the game's own icons, so that a thin blade still has some shape.
const SIDE: usize = 32;
/// Samples along a texel.
const SAMPLES: usize = 4;
/// The share of a texel that the model must cover. It is low, so that thin parts stay whole.
const COVERAGE: f64 = 0.3;
/// What the colours along the lower right of the outline are multiplied by, as in the game's own icons.
const SHADOW: f64 = 0.6;
const LIGHT: DVec3 = DVec3::new(-0.36, 0.6, 0.71);

/// `surfels` are those of `asset`, which is held.
pub fn draw(asset: &Asset, surfels: &[Surfel], is_long: bool) -> Texture {
    let view = view(surfels, is_long);
    let [low, high] = bounds(surfels.iter().map(|surfel| view * surfel.point));
    let size = SIDE * SAMPLES;
    let step = (high - low).xy().max_element() / (size - SAMPLES) as f64;
    let mut samples: Vec<Option<(f64, DVec3)>> = vec![None; size * size];
    surface::visit(asset, step * 0.6, |Surfel { point, normal, colour, .. }| {
        let seen = (view * point - low.midpoint(high)) / step;
        let [x, y] = [seen.x, -seen.y].map(|offset| ((offset + size as f64 / 2.0) as usize).min(size - 1));
        let sample = &mut samples[y * size + x];
        if sample.is_none_or(|(nearness, _)| seen.z > nearness) {
            let normal = view * normal;
            let light = 0.62 + 0.5 * (normal * normal.z.signum()).dot(LIGHT).max(0.0);
            *sample = Some((seen.z, DVec4::from_array(colour.map(f64::from)).truncate() * light));
        }
    });

    let texel = |x: usize, y: usize| {
        let block = (0..SAMPLES * SAMPLES).map(|at| (y * SAMPLES + at / SAMPLES) * size + x * SAMPLES + at % SAMPLES);
        let colours: Vec<DVec3> = block.filter_map(|at| Some(samples[at]?.1)).collect();
        let count = colours.len() as f64;
        (count >= COVERAGE * (SAMPLES * SAMPLES) as f64).then(|| colours.iter().sum::<DVec3>() / count)
    };
    let is_empty = |x: usize, y: usize| x == SIDE || y == SIDE || texel(x, y).is_none();
    let mut icon = Texture::plain(SIDE as u32, SIDE as u32, [0; 4]);
    for (index, rgba) in icon.rgba.chunks_exact_mut(4).enumerate() {
        let (x, y) = (index % SIDE, index / SIDE);
        let Some(colour) = texel(x, y) else { continue };
        let shade = if is_empty(x + 1, y) || is_empty(x, y + 1) { SHADOW } else { 1.0 };
        rgba.copy_from_slice(&(colour * shade).extend(255.0).to_array().map(|channel| channel.round() as u8));
    }
    icon
}

/// To the icon's axes, with +Z towards the eye. A flat model shows its broad side, a long one lies along the diagonal as
/// the game's tools do, and any other is seen from a corner as blocks are.
fn view(surfels: &[Surfel], is_long: bool) -> DQuat {
    let [low, high] = bounds(surfels.iter().map(|surfel| surfel.point));
    let size = high - low;
    let degrees = |axis: DVec3, angle: f64| DQuat::from_axis_angle(axis, angle.to_radians());
    if is_long {
        degrees(DVec3::Z, -45.0) * degrees(DVec3::Y, if size.z >= size.x { -90.0 } else { 0.0 })
    } else if size.x < 0.5 * size.z {
        degrees(DVec3::Y, 90.0)
    } else if size.z < 0.5 * size.x {
        DQuat::IDENTITY
    } else {
        degrees(DVec3::X, 30.0) * degrees(DVec3::Y, -40.0)
    }
}
