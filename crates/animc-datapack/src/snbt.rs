//! Numbers and transformations as commands spell them.

use animc_display::Fields;
use glam::DVec3;

/// With at most four decimals and never an exponent, which commands do not read.
pub fn decimal(value: f64) -> String {
    animc_files::json::decimal(value, 4)
}

/// A position in the model's space, as seen from a root: left, up and forwards are X, Y and Z.
pub fn model_to_local(point: DVec3) -> String {
    point.to_array().map(|value| format!("^{}", decimal(value))).join(" ")
}

/// Which of the four fields a command holds.
pub type Chosen = [bool; 4];

pub const ALL: Chosen = [true; 4];

pub fn differing(a: &Fields, b: &Fields) -> Chosen {
    [a.translation != b.translation, a.left != b.left, a.scale != b.scale, a.right != b.right]
}

/// The entry `transformation:{..}`.
pub fn transformation(fields: &Fields, chosen: Chosen) -> String {
    let all: [(&str, &[f64]); 4] = [
        ("translation", &fields.translation.to_array()),
        ("left_rotation", &fields.left.to_array()),
        ("scale", &fields.scale.to_array()),
        ("right_rotation", &fields.right.to_array()),
    ];
    let entries = all.into_iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|((key, values), _)| {
        let floats: Vec<String> = values.iter().map(|&value| format!("{}f", value as f32 + 0.0)).collect();
        format!("{key}:[{}]", floats.join(","))
    });
    format!("transformation:{{{}}}", entries.collect::<Vec<_>>().join(","))
}
