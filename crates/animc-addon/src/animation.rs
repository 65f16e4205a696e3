//! One entry of an animation file.

use animc_bedrock::Joint;
use animc_bedrock::files::ChannelKind;
use animc_compactor::bedrock::{Key, Keys};
use animc_core::LoopMode;
use glam::DVec3;
use serde_json::{Map, Value, json};

pub const FORMAT_VERSION: &str = "1.8.0";

/// A number of the keys, every digit of which counts.
fn exact(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

fn triple(value: DVec3) -> Value {
    value.to_array().into_iter().map(exact).collect()
}

/// A time as the key of an object, always with a decimal point.
pub fn time_key(time: f64) -> String {
    if time.fract() == 0.0 { format!("{time:.1}") } else { time.to_string() }
}

fn channel(keys: &[Key]) -> Value {
    let entry = |key: &Key| match key.pre == key.post {
        true => triple(key.post),
        false => json!({"pre": triple(key.pre), "post": triple(key.post)}),
    };
    match keys {
        [only] if only.pre == only.post => entry(only),
        _ => keys.iter().map(|key| (time_key(key.time), entry(key))).collect(),
    }
}

/// The animation without its events.
pub fn entry(bones: &[Joint], keys: &Keys, looping: LoopMode) -> Map<String, Value> {
    let mut entry = Map::new();
    // A pose has no length, and would end at once.
    match looping {
        LoopMode::Hold if keys.length > 0.0 => entry.insert("loop".into(), "hold_on_last_frame".into()),
        LoopMode::Once if keys.length > 0.0 => None,
        _ => entry.insert("loop".into(), true.into()),
    };
    if keys.length > 0.0 {
        entry.insert("animation_length".into(), exact(keys.length));
    }
    let moved = bones.iter().zip(&keys.bones).filter_map(|(joint, bone)| {
        let kinds = ChannelKind::ALL.into_iter().filter(|&kind| !bone.channel(kind).is_empty());
        let channels: Map<_, _> = kinds.map(|kind| (kind.name().to_owned(), channel(bone.channel(kind)))).collect();
        (!channels.is_empty()).then(|| (joint.name.clone(), channels.into()))
    });
    // The game refuses a whole file for one empty `bones`.
    let moved: Map<_, _> = moved.collect();
    if !moved.is_empty() {
        entry.insert("bones".into(), moved.into());
    }
    entry
}
