//! The same animations for the Java Edition mods that read Bedrock's formats.

use animc_bedrock::files::ChannelKind;
use animc_compactor::bedrock::{Bounds, Key, Keys};
use animc_core::{Clip, Diagnostic, EventKind, Result};
use animc_files::names::Identifier;
use animc_files::warning_listing;
use serde_json::{Map, Value, json};

use super::animation;
use super::events::{self, Listener};
use super::skeleton::set_visible_bounds;
use crate::Profile;
use crate::builder::{Kind, PackBuilder};
use crate::conversion::Conversion;

/// The only format that every GeckoLib takes without complaint. It reads `uv_rotation` in any.
const GECKOLIB_GEOMETRY: &str = "1.12.0";
/// What the ids of Java Edition's own sounds start with.
const JAVA_SOUND_KINDS: [&str; 11] =
    ["ambient", "block", "enchant", "entity", "event", "item", "music", "music_disc", "particle", "ui", "weather"];

/// The folders for a model and for its animations, in which `DefaultedEntityGeoModel` looks.
fn geckolib_folders(profile: Profile, identifier: &Identifier) -> Option<[String; 2]> {
    let folders = match profile {
        Profile::Geckolib => ["geckolib/models", "geckolib/animations"],
        Profile::Geckolib4 => ["geo", "animations"],
        Profile::Emotecraft => return None,
    };
    Some(folders.map(|folder| format!("assets/{}/{folder}/entity", identifier.namespace())))
}

pub(super) fn index(profile: Profile, identifier: &Identifier, pack: &mut PackBuilder) -> Result<()> {
    let Some(folders) = geckolib_folders(profile, identifier) else { return Ok(()) };
    for (folder, suffix) in folders.iter().zip(["geo", "animation"]) {
        pack.index(folder)?;
        let old = format!("{}/{}.{suffix}.json", folder.trim_end_matches("/entity"), identifier.id());
        if pack.folder.is_on_disk(&old) {
            let warning = Diagnostic::new("this file is no longer updated: its place is now under entity/");
            let help = "load the model with DefaultedEntityGeoModel, or from the new paths; then delete this file";
            pack.warnings.push(warning.with_cure(help).in_file(pack.folder.path_of(&old)));
        }
    }
    Ok(())
}

pub(super) fn add(conversion: &Conversion<'_>, profile: Profile, pack: &mut PackBuilder) -> Result<()> {
    match geckolib_folders(profile, &conversion.identifier) {
        Some(folders) => geckolib(conversion, folders, pack),
        None => emotes(conversion, pack),
    }
}

fn entry(conversion: &Conversion<'_>, clip: &Clip, keys: &Keys, pack: &mut PackBuilder) -> Map<String, Value> {
    let mut entry = animation::entry(conversion.skeleton.bones(), keys, clip.looping);
    events::add(&mut entry, clip, &conversion.skeleton, Listener::Mod, &mut pack.warnings);
    entry
}

fn geckolib(conversion: &Conversion<'_>, [models, animations]: [String; 2], pack: &mut PackBuilder) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    let id = identifier.id();
    let mut entries = Map::new();
    for ((clip, short), done) in asset.clips.iter().zip(shorts).zip(animated) {
        entries.insert(identifier.animation(short), entry(conversion, clip, &done.keys, pack).into());
    }
    if let Some(mut file) = skeleton.geometry(identifier) {
        let covered = animated.iter().map(|clip| clip.keys.bounds);
        set_visible_bounds(&mut file, covered.fold(skeleton.rest_bounds(), Bounds::union));
        file["format_version"] = GECKOLIB_GEOMETRY.into();
        let earlier = pack.earlier_animations(identifier, |id| entries.contains_key(id))?;
        pack.add_geometry(&format!("{models}/{id}.geo.json"), file, earlier.keys().cloned().collect())?;
        pack.add_texture(&format!("assets/{}/textures/entity/{id}.png", identifier.namespace()), &skeleton.texture)?;
    }
    pack.add_definitions(Kind::Animation, &format!("{animations}/{id}.animation.json"), entries)
}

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
fn emotes(conversion: &Conversion<'_>, pack: &mut PackBuilder) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    if asset.clips.is_empty() {
        return Err(Diagnostic::new("it has no clip to make an emote of").with_cure("export it with its animations"));
    }
    let (mut with_particles, mut unknown_sounds) = (Vec::new(), Vec::new());
    for ((clip, short), done) in asset.clips.iter().zip(shorts).zip(animated) {
        // An axis with no keys would keep the player's own walking, looking and swaying.
        let mut keys = done.keys.clone();
        for (_, bone) in keys.bones.iter_mut().enumerate().filter(|(bone, _)| skeleton.is_driven(*bone)) {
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
        }
        let mut clip = clip.clone();
        clip.events.retain_mut(|event| {
            if event.kind != EventKind::Sound {
                return true;
            }
            let translated = java_sound(&event.payload).map(|id| event.payload = id);
            unknown_sounds.extend(translated.is_none().then(|| event.payload.clone()));
            translated.is_some()
        });
        let mut entry = entry(conversion, &clip, &keys, pack);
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
