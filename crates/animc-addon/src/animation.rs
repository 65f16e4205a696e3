//! One entry of an animation file.

use animc_bedrock::Joint;
pub use animc_compactor::bedrock::time_key;
use animc_compactor::bedrock::{Keys, exact};
use animc_core::LoopMode;
use serde_json::{Map, Value};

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
    // The game refuses a whole file for one empty `bones`.
    let moved = keys.to_json(bones);
    if !moved.is_empty() {
        entry.insert("bones".into(), moved.into());
    }
    entry
}
