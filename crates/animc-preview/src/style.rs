//! The colours and the light that the page and the pictures share.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

const fn rgb(hex: u32) -> Vec3 {
    Vec3::new((hex >> 16) as f32, (hex >> 8 & 0xFF) as f32, (hex & 0xFF) as f32)
}

pub const SKY: Vec3 = rgb(0xE9EEF4);
pub const GROUND: Vec3 = rgb(0xD8E0EA);
pub const GRID: Vec3 = rgb(0xAEBACA);
pub const INK: Vec3 = rgb(0x1D2733);
pub const FAINT_INK: Vec3 = rgb(0x5C6B7D);
pub const PAPER: Vec3 = rgb(0xFFFFFF);
pub const ACCENT: Vec3 = rgb(0x2563EB);
/// X, Y and Z.
pub const AXES: [Vec3; 3] = [rgb(0xDC5B5B), rgb(0x3F9F57), rgb(0x4C7FE0)];
/// In the order of [`crate::scene::BodySide`].
pub const LIMBS: [Vec3; 3] = [rgb(0x55657A), rgb(0x2F8FBF), rgb(0xE08A3C)];
pub const OTHER: Vec3 = rgb(0xD6249F);
pub const LOCATOR: Vec3 = rgb(0xF5B50A);
pub const TARGET: Vec3 = rgb(0x7C3AED);
/// Zones that are hit, and zones that hit.
pub const ZONES: [Vec3; 2] = [rgb(0x10A37F), rgb(0xEF4444)];

/// How much of the light a shadow takes.
pub const SHADOW: f32 = 0.14;
/// How far a shadow falls along X and Z for each metre of height.
pub const SHADOW_SLANT: [f64; 2] = [0.25, -0.3];
/// The brightness of faces along each axis, after Minecraft's; those that look down get [`UNDERSIDE`].
const LIGHT: DVec3 = DVec3::new(0.72, 1.0, 0.9);
const UNDERSIDE: f64 = 0.55;

pub fn brightness(normal: DVec3) -> f32 {
    (normal * normal).dot(if normal.y < 0.0 { LIGHT.with_y(UNDERSIDE) } else { LIGHT }) as f32
}

/// A texel whose channels are all above this would melt into the sky, so the edges of its face are drawn.
pub const PALE: f32 = 225.0;
/// How much ink those edges get.
pub const PALE_EDGE: f32 = 0.4;
/// The opacity of the other input's edges, where it has too many to draw them in full.
pub const DENSE_EDGE: f32 = 0.2;

/// All of the above, for the page.
pub fn to_json() -> Value {
    let bytes = |colour: Vec3| colour.to_array().map(|channel| channel as u8);
    json!({
        "sky": bytes(SKY), "ground": bytes(GROUND), "grid": bytes(GRID), "ink": bytes(INK), "faint": bytes(FAINT_INK),
        "paper": bytes(PAPER), "accent": bytes(ACCENT), "axes": AXES.map(bytes), "limbs": LIMBS.map(bytes),
        "other": bytes(OTHER), "locator": bytes(LOCATOR), "target": bytes(TARGET), "zones": ZONES.map(bytes),
        "pale": PALE, "paleEdge": PALE_EDGE, "denseEdge": DENSE_EDGE,
        "shadow": SHADOW, "slant": SHADOW_SLANT, "light": LIGHT.extend(UNDERSIDE).to_array(),
    })
}
