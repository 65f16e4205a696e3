//! Emotes for Emotecraft, which reads Bedrock's animation files through the Player Animation Library.

use animc_bedrock::files::ChannelKind;
use animc_compactor::bedrock::{BoneKeys, Key, Keys};
use animc_core::{Diagnostic, EventKind, Result};
use animc_files::warning_listing;
use glam::DVec3;
use serde_json::{Map, Value, json};

use crate::Skeleton;
use crate::builder::{Kind, PackBuilder};
use crate::conversion::Conversion;

/// The mod skips an item's turn about Y while its Z is exactly 0, and the reverse.
const NEARLY_ZERO: f64 = 0.001;
/// What the ids of Java Edition's own sounds start with.
const JAVA_SOUND_KINDS: [&str; 11] =
    ["ambient", "block", "enchant", "entity", "event", "item", "music", "music_disc", "particle", "ui", "weather"];

/// The id under which Java Edition plays a sound. `None` for one of Bedrock's with no known counterpart.
fn java_sound(id: &str) -> Option<String> {
    for line in include_str!("java_sounds.txt").lines().skip(1) {
        let words: Vec<&str> = line.split(' ').collect();
        let [bedrock, java, stems @ ..] = &words[..] else { continue };
        if let Some(stem) = stems.iter().chain(&[""]).find(|stem| bedrock.replace('*', stem) == id) {
            return Some(java.replace('*', stem));
        }
    }
    let is_java = id.contains(':') || id.split('.').next().is_some_and(|kind| JAVA_SOUND_KINDS.contains(&kind));
    is_java.then(|| id.to_owned())
}

/// One file for each clip, as the mod's folder holds them.
pub(super) fn add(conversion: &Conversion<'_>, pack: &mut PackBuilder) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    if asset.clips.is_empty() {
        return Err(Diagnostic::new("it has no clip to make an emote of").with_cure("export it with its animations"));
    }
    let (mut with_particles, mut unknown_sounds) = (Vec::new(), Vec::new());
    for ((clip, short), done) in asset.clips.iter().zip(shorts).zip(animated) {
        let mut clip = clip.clone();
        clip.events.retain_mut(|event| {
            if event.kind != EventKind::Sound {
                return true;
            }
            let translated = java_sound(&event.payload).map(|id| event.payload = id);
            unknown_sounds.extend(translated.is_none().then(|| event.payload.clone()));
            translated.is_some()
        });
        let mut entry = conversion.mod_entry(&clip, &mod_keys(skeleton, &done.keys), &mut pack.warnings);
        if let Some(Value::Object(bones)) = entry.get_mut("bones") {
            fold_bends(bones);
        }
        with_particles.extend(entry.shift_remove("particle_effects").map(|_| clip.name.clone()));
        let name = if clip.name.is_empty() { short } else { &clip.name };
        let about = json!({"name": name, "author": identifier.namespace(), "description": identifier.id()});
        entry.insert("player_animation_library".to_owned(), about);
        let entries = Map::from_iter([(identifier.animation(short), entry.into())]);
        pack.add_definitions(Kind::Animation, &format!("{}_{short}.animation.json", identifier.id()), entries)?;
    }
    pack.warnings.extend(warning_listing(with_particles, "an emote plays no particles, so these clips lose theirs"));
    let silent = warning_listing(unknown_sounds, "Java Edition has no sounds of these ids, so they are left out");
    pack.warnings
        .extend(silent.map(|warning| warning.with_cure("name one of its own, like minecraft:entity.cow.ambient")));
    Ok(())
}

fn mod_keys(skeleton: &Skeleton, keys: &Keys) -> Keys {
    let mut keys = keys.clone();
    for (index, bone) in keys.bones.iter_mut().enumerate().filter(|(bone, _)| skeleton.is_driven(*bone)) {
        // An axis with no keys would keep the player's own walking, looking and swaying.
        for kind in ChannelKind::ALL {
            let unkeyed = (kind != ChannelKind::Scale).then(|| Key::new(0.0, kind.neutral()));
            let held = match bone.channel(kind) {
                [] => unkeyed,
                [only] if only.pre == only.post => Some(*only),
                _ => None,
            };
            if let Some(key) = held {
                *bone.channel_mut(kind) = vec![key, Key { time: keys.length, ..key }];
            }
        }
        let name = &skeleton.bones()[index].name;
        if name.ends_with("_item") {
            to_arm_axes(bone);
        } else if name.ends_with("_bend") {
            for key in &mut bone.rotation {
                [key.pre, key.post] = [key.pre, key.post].map(|angles| DVec3::new(angles.x, 0.0, 0.0));
            }
        }
    }
    keys
}

/// An item's keys are found in the item's frame. The mod names that frame's axes as the arm's.
fn to_arm_axes(item: &mut BoneKeys) {
    let nonzero = |angle: f64| if angle == 0.0 { NEARLY_ZERO } else { angle };
    for key in &mut item.rotation {
        [key.pre, key.post] = [key.pre, key.post].map(|own| DVec3::new(own.x, nonzero(own.z), nonzero(-own.y)));
    }
    for key in &mut item.position {
        [key.pre, key.post] = [key.pre, key.post].map(|own| DVec3::new(own.x, 0.0 - own.z, own.y));
    }
}

/// The lower half of a limb is no bone to the mod: its turn about X is the limb's `bend`.
fn fold_bends(bones: &mut Map<String, Value>) {
    let halves: Vec<String> = bones.keys().filter(|name| name.ends_with("_bend")).cloned().collect();
    for half in halves {
        if let Some(mut channels) = bones.shift_remove(&half) {
            let limb = bones.entry(half.trim_end_matches("_bend")).or_insert(json!({}));
            limb["bend"] = channels["rotation"].take();
        }
    }
}
