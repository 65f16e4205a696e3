//! The same animations for the Java Edition mods that read Bedrock's formats.

use animc_compactor::bedrock::Bounds;
use animc_core::{Diagnostic, Result};
use animc_files::names::Identifier;
use serde_json::Map;

use super::skeleton::set_visible_bounds;
use crate::builder::{Kind, PackBuilder};
use crate::conversion::Conversion;
use crate::{Profile, emotecraft};

/// The only format that every GeckoLib takes without complaint. It reads `uv_rotation` in any.
const GECKOLIB_GEOMETRY: &str = "1.12.0";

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
        None => emotecraft::add(conversion, pack),
    }
}

fn geckolib(conversion: &Conversion<'_>, [models, animations]: [String; 2], pack: &mut PackBuilder) -> Result<()> {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    let id = identifier.id();
    let mut entries = Map::new();
    for ((clip, short), done) in asset.clips.iter().zip(shorts).zip(animated) {
        entries.insert(identifier.animation(short), conversion.mod_entry(clip, &done.keys, &mut pack.warnings).into());
    }
    if let Some(mut file) = skeleton.geometry(identifier) {
        let covered = animated.iter().map(|clip| clip.keys.bounds);
        set_visible_bounds(&mut file, covered.fold(skeleton.rest_bounds(), Bounds::union));
        if skeleton.is_translucent() || !skeleton.translucent_bones().is_empty() {
            let warning = Diagnostic::new("GeckoLib draws half-transparent texels opaque or not at all by default");
            pack.warnings.push(warning.with_cure("give the entity's renderer a translucent render type"));
        }
        file["format_version"] = GECKOLIB_GEOMETRY.into();
        let earlier = pack.earlier_animations(identifier, |id| entries.contains_key(id))?;
        pack.add_geometry(&format!("{models}/{id}.geo.json"), file, earlier.keys().cloned().collect())?;
        pack.add_texture(&format!("assets/{}/textures/entity/{id}.png", identifier.namespace()), &skeleton.texture)?;
    }
    pack.add_definitions(Kind::Animation, &format!("{animations}/{id}.animation.json"), entries)
}
