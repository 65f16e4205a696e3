//! The same animations for the Java Edition mods that read Bedrock's formats.

use animc_bedrock::files::ChannelKind;
use animc_compactor::bedrock::{Key, Keys};
use animc_core::{Clip, Diagnostic, Result};
use animc_files::image::encode_png;
use animc_files::warning_listing;
use serde_json::{Map, Value, json};

use super::animation;
use super::events::{self, Listener};
use super::skeleton::set_visible_bounds;
use crate::Profile;
use crate::builder::{Kind, PackBuilder};
use crate::conversion::Conversion;

pub(super) fn add(conversion: &Conversion<'_>, profile: Profile, pack: &mut PackBuilder) -> Result<()> {
    match profile {
        Profile::Geckolib => geckolib(conversion, ["geckolib/models", "geckolib/animations"], pack),
        Profile::Geckolib4 => geckolib(conversion, ["geo", "animations"], pack),
        Profile::Emotecraft => emotes(conversion, pack),
    }
}

fn entry(conversion: &Conversion<'_>, clip: &Clip, keys: &Keys, pack: &mut PackBuilder) -> Map<String, Value> {
    let mut entry = animation::entry(conversion.skeleton.bones(), keys, clip.looping);
    events::add(&mut entry, clip, &conversion.skeleton, Listener::Mod, &mut pack.warnings);
    entry
}

fn geckolib(conversion: &Conversion<'_>, [models, animations]: [&str; 2], pack: &mut PackBuilder) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    let (assets, id) = (format!("assets/{}", identifier.namespace()), identifier.id());
    if let Some(mut file) = skeleton.geometry(identifier) {
        let bounds = animated.iter().fold(skeleton.rest_bounds(), |bounds, clip| bounds.union(clip.keys.bounds));
        set_visible_bounds(&mut file, bounds);
        pack.index(&format!("{assets}/{models}"))?;
        pack.add_geometry(&format!("{assets}/{models}/{id}.geo.json"), &file)?;
        pack.folder.put(&format!("{assets}/textures/entity/{id}.png"), encode_png(&skeleton.texture)?);
    }
    let mut entries = Map::new();
    for ((clip, short), done) in asset.clips.iter().zip(shorts).zip(animated) {
        entries.insert(identifier.animation(short), entry(conversion, clip, &done.keys, pack).into());
    }
    pack.index(&format!("{assets}/{animations}"))?;
    pack.add_definitions(Kind::Animation, &format!("{assets}/{animations}/{id}.animation.json"), entries)
}

/// One file for each clip, as the mod's folder holds them.
fn emotes(conversion: &Conversion<'_>, pack: &mut PackBuilder) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    if asset.clips.is_empty() {
        return Err(Diagnostic::new("it has no clip to make an emote of").with_cure("export it with its animations"));
    }
    let mut with_particles = Vec::new();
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
        let mut entry = entry(conversion, clip, &keys, pack);
        with_particles.extend(entry.shift_remove("particle_effects").map(|_| clip.name.clone()));
        let name = if clip.name.is_empty() { short } else { &clip.name };
        let about = json!({"name": name, "author": identifier.namespace(), "description": identifier.id()});
        entry.insert("player_animation_library".to_owned(), about);
        let entries = Map::from_iter([(identifier.animation(short), entry.into())]);
        pack.add_definitions(Kind::Animation, &format!("{}_{short}.animation.json", identifier.id()), entries)?;
    }
    pack.warnings.extend(warning_listing(with_particles, "an emote plays no particles, so these clips lose theirs"));
    Ok(())
}
