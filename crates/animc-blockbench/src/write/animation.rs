//! Keys and events as one animation of a project. Version 4 has the signs of Bedrock's files.

use animc_addon::Skeleton;
use animc_bedrock::files::ChannelKind;
use animc_compactor::bedrock::{Key, Keys, exact};
use animc_core::{Clip, Event, EventKind, JUMP_LEAD};
use animc_files::json::number;
use glam::DVec3;
use serde_json::{Map, Value, json};

use super::ids::Ids;

/// The grids that the timeline may snap to, in steps a second. Blockbench's own exports move keys onto it.
const SNAPPINGS: [f64; 6] = [20.0, 24.0, 30.0, 60.0, 120.0, 500.0];
/// Places in the numbers of a key that is added.
const DECIMALS: usize = 9;

/// A key with one value, which is all that BetterModel reads.
struct Keyframe {
    time: f64,
    value: DVec3,
    holds: bool,
}

/// The animation, and how many keys it has. `groups` has a name for each bone.
pub(super) fn animation(
    name: &str,
    clip: &Clip,
    keys: &Keys,
    skeleton: &Skeleton,
    groups: &[String],
    ids: &Ids,
) -> (Value, usize) {
    let mut animators = Map::new();
    let mut times = Vec::new();
    for (group, bone) in groups.iter().zip(&keys.bones) {
        let mut listed = Vec::new();
        for kind in ChannelKind::ALL {
            for keyframe in keyframes(bone.channel(kind), keys.length) {
                times.push(keyframe.time);
                listed.push(keyframe.to_json(kind));
            }
        }
        if !listed.is_empty() {
            animators.insert(ids.of("group", group), animator(group, "bone", listed));
        }
    }
    let effects = effects(clip, keys.length, skeleton);
    if !effects.is_empty() {
        animators.insert("effects".to_owned(), animator("Effects", "effect", effects));
    }
    let fits = |rate: &f64| times.iter().all(|time| (time - (time * rate).round() / rate).abs() < 1e-3);
    let mut rates =
        clip.frame_rate.map(f64::round).filter(|rate| (10.0..=500.0).contains(rate)).into_iter().chain(SNAPPINGS);
    let mut animation = json!({
        "uuid": ids.of("animation", name),
        "name": name,
        "loop": clip.looping.name(),
        "override": false,
        "length": exact(keys.length),
        "snapping": exact(rates.find(fits).unwrap_or(SNAPPINGS[SNAPPINGS.len() - 1])),
    });
    animation["animators"] = animators.into();
    (animation, times.len())
}

fn animator(name: &str, kind: &str, keyframes: Vec<Value>) -> Value {
    let mut animator = json!({"name": name, "type": kind});
    animator["keyframes"] = keyframes.into();
    animator
}

/// A jump becomes two keys. A channel that moves gets keys at both ends, since players differ on what lies beyond them.
fn keyframes(keys: &[Key], length: f64) -> Vec<Keyframe> {
    let linear = |time: f64, value: DVec3| Keyframe { time, value, holds: false };
    let Some(first) = keys.first() else { return Vec::new() };
    if keys.len() == 1 && first.pre == first.post {
        return vec![linear(0.0, first.post)];
    }
    let mut keyframes = Vec::with_capacity(keys.len() + 2);
    if first.time > 0.0 {
        keyframes.push(linear(0.0, first.pre));
    }
    for key in keys {
        if let Some(last) = keyframes.last().filter(|_| key.pre != key.post) {
            let time = (key.time - JUMP_LEAD).max(last.time.midpoint(key.time));
            let value = last.value.lerp(key.pre, (time - last.time) / (key.time - last.time));
            keyframes.push(Keyframe { time, value, holds: true });
        }
        keyframes.push(linear(key.time, key.post));
    }
    if let Some(last) = keys.last().filter(|last| last.time < length) {
        keyframes.push(linear(length, last.post));
    }
    keyframes
}

impl Keyframe {
    fn to_json(&self, kind: ChannelKind) -> Value {
        let spell = |value: f64| if self.holds { number(value, DECIMALS) } else { exact(value) };
        let [x, y, z] = self.value.to_array().map(spell);
        json!({
            "channel": kind.name(),
            "time": spell(self.time),
            "interpolation": if self.holds { "step" } else { "linear" },
            "data_points": [{"x": x, "y": y, "z": z}],
        })
    }
}

/// One key for all the events of a channel at one time.
fn effects(clip: &Clip, length: f64, skeleton: &Skeleton) -> Vec<Value> {
    let channels: [(&str, &[EventKind]); 3] = [
        ("sound", &[EventKind::Sound]),
        ("particle", &[EventKind::Particle]),
        ("timeline", &[EventKind::Marker, EventKind::Molang]),
    ];
    let effect = |event: &&Event| {
        let locator = event.locator.and_then(|node| skeleton.locator_of(node));
        json!({"effect": event.payload, "locator": locator.unwrap_or_default()})
    };
    let mut keyframes = Vec::new();
    for (channel, kinds) in channels {
        let events: Vec<&Event> = clip.events.iter().filter(|event| kinds.contains(&event.kind)).collect();
        for together in events.chunk_by(|a, b| a.time == b.time) {
            let points = if channel == "timeline" {
                let lines: Vec<&str> = together.iter().map(|event| event.payload.as_str()).collect();
                vec![json!({"script": lines.join("\n")})]
            } else {
                together.iter().map(effect).collect()
            };
            let time = exact((((together[0].time - clip.start) * 1e5).round() / 1e5).clamp(0.0, length));
            keyframes.push(json!({"channel": channel, "time": time, "interpolation": "linear", "data_points": points}));
        }
    }
    keyframes
}
