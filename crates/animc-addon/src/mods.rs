//! The same animations for the Java Edition mods that read Bedrock's formats.

use std::path::Path;

use animc_bedrock::files::ChannelKind;
use animc_compactor::bedrock::{Key, Keys};
use animc_core::{Clip, Diagnostic, Result};
use animc_files::image::encode_png;
use animc_files::warning_listing;
use serde_json::{Map, Value, json};

use super::animation;
use super::events::{self, Listener};
use super::export::Conversion;
use super::merge::{Merger, Table};
use super::packs::Files;
use super::skeleton::set_visible_bounds;

/// A mod's names, layout and limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// GeckoLib 5.
    Geckolib,
    /// GeckoLib 4, which looks in other folders.
    Geckolib4,
    Emotecraft,
}

pub(super) fn files(
    conversion: &Conversion<'_>,
    profile: Profile,
    existing: Option<&Path>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Files> {
    let mut merger = Merger::open(existing, std::mem::take(warnings))?;
    match profile {
        Profile::Geckolib => geckolib(conversion, ["geckolib/models", "geckolib/animations"], &mut merger)?,
        Profile::Geckolib4 => geckolib(conversion, ["geo", "animations"], &mut merger)?,
        Profile::Emotecraft => emotes(conversion, &mut merger)?,
    }
    *warnings = merger.warnings;
    Ok(merger.files)
}

fn entry(conversion: &Conversion<'_>, clip: &Clip, keys: &Keys, merger: &mut Merger) -> Map<String, Value> {
    let mut entry = animation::entry(conversion.skeleton.bones(), keys, clip.looping);
    events::add(&mut entry, clip, &conversion.skeleton, Listener::Mod, &mut merger.warnings);
    entry
}

fn geckolib(conversion: &Conversion<'_>, [models, animations]: [&str; 2], merger: &mut Merger) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    let (assets, id) = (format!("assets/{}", identifier.namespace()), identifier.id());
    if let Some(mut file) = skeleton.geometry(identifier) {
        let bounds = animated.iter().fold(skeleton.rest_bounds(), |bounds, clip| bounds.union(clip.keys.bounds));
        set_visible_bounds(&mut file, bounds);
        merger.look_in(&format!("{assets}/{models}/"));
        merger.geometry(&format!("{assets}/{models}/{id}.geo.json"), &file)?;
        merger.put(&format!("{assets}/textures/entity/{id}.png"), encode_png(&skeleton.texture)?);
    }
    let mut entries = Map::new();
    for ((clip, short), done) in asset.clips.iter().zip(shorts).zip(animated) {
        entries.insert(identifier.animation(short), entry(conversion, clip, &done.keys, merger).into());
    }
    merger.look_in(&format!("{assets}/{animations}/"));
    merger.entries(Table::Animations, &format!("{assets}/{animations}/{id}.animation.json"), entries)
}

/// One file for each clip, as the mod's folder holds them.
fn emotes(conversion: &Conversion<'_>, merger: &mut Merger) -> Result<()> {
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
        let mut entry = entry(conversion, clip, &keys, merger);
        with_particles.extend(entry.shift_remove("particle_effects").map(|_| clip.name.clone()));
        let name = if clip.name.is_empty() { short } else { &clip.name };
        let about = json!({"name": name, "author": identifier.namespace(), "description": identifier.id()});
        entry.insert("player_animation_library".to_owned(), about);
        let entries = Map::from_iter([(identifier.animation(short), entry.into())]);
        merger.entries(Table::Animations, &format!("{}_{short}.animation.json", identifier.id()), entries)?;
    }
    merger.warnings.extend(warning_listing(with_particles, "an emote plays no particles, so these clips lose theirs"));
    Ok(())
}
