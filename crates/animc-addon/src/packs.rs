//! An add-on as files.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;

use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::encode_png;
use animc_files::json::print;
use animc_files::names::Identifier;
use animc_files::warning_listing;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::addon::{Geometry, texture_path};
use super::merge::{Merger, Table};
use super::{Addon, manifest};

/// By relative path, with `/` between the parts.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Debug)]
pub struct Packs {
    pub identifier: Identifier,
    /// Over a pack that exists, only the files that animc has a part in.
    pub resources: Files,
    pub behavior: Files,
    pub warnings: Vec<Diagnostic>,
}

impl Addon {
    /// The files of both packs. The resource pack is merged into the folder `existing`, where there is one.
    ///
    /// # Errors
    /// If a file there cannot be read, or is not what its place says.
    pub fn packs(mut self, existing: Option<&Path>) -> Result<Packs> {
        let identifier = self.identifier().clone();
        let (id, icon) = (identifier.id(), encode_png(&icon(&self.texture))?);
        let mut behavior = self.behavior_files();
        behavior.insert("pack_icon.png".to_owned(), icon.clone());

        let mut merger = Merger::open(existing, std::mem::take(&mut self.warnings))?;
        if merger.is_new_pack()? {
            merger.put("manifest.json", print(&manifest::resources(&identifier)).into_bytes());
            merger.put_if_absent("pack_icon.png", icon);
        }
        ["animations/", "animation_controllers/", "models/", "entity/"]
            .iter()
            .for_each(|folder| merger.look_in(folder));
        // It would play a clip on top of whatever the user's entity plays.
        if let Some(short) = self.switcher.take().filter(|short| merger.plays_without(&identifier, short)) {
            self.remove_controller(&short);
        }
        let stale = merger.other_animations(&identifier.animation(""), &self.animations);
        merger.entries(Table::Animations, &format!("animations/{id}.animation.json"), self.animations)?;
        if self.animations_only {
            let tables = ["sound_effects", "particle_effects"].map(|table| self.entities[0].client[table].as_object());
            let effects = tables.into_iter().flatten().flatten();
            let entries = effects.map(|(short, id)| format!("{short} = {}", id.as_str().unwrap_or_default()));
            merger.warnings.extend(warning_listing(entries, "your client entity must name these sounds and particles"));
        } else {
            let path = format!("models/entity/{id}.geo.json");
            match self.geometry {
                Geometry::Own(file) if merger.geometry(&path, &file)? => {
                    merger
                        .warnings
                        .extend(warning_listing(stale, "the geometry has changed under these earlier animations"));
                }
                Geometry::Own(_) => {}
                Geometry::Given(text) => {
                    merger.put_if_absent(&path, text.into_bytes());
                    merger.warnings.push(Diagnostic::new("a geometry names no texture, so the rig is plain grey here"));
                }
            }
            merger.put(&format!("{}.png", texture_path(&identifier)), encode_png(&self.texture)?);
            let path = format!("animation_controllers/{id}.animation_controllers.json");
            merger.entries(Table::Controllers, &path, self.controllers)?;
            self.entities.iter().try_for_each(|entity| merger.client_entity(entity))?;
        }
        Ok(Packs { identifier, resources: merger.files, behavior, warnings: merger.warnings })
    }

    fn behavior_files(&self) -> Files {
        let text = |value: &Value| print(value).into_bytes();
        let manifest = manifest::behavior(self.identifier(), !self.scripts.is_empty());
        let mut files = Files::from([("manifest.json".to_owned(), text(&manifest))]);
        let version = manifest::ENGINE.map(|part| part.to_string()).join(".");
        for entity in &self.entities {
            let (namespace, id) = (entity.identifier.namespace(), entity.identifier.id());
            let plain = format!("entities/{id}.json");
            let path = if files.contains_key(&plain) { format!("entities/{namespace}.{id}.json") } else { plain };
            files.insert(path, text(&json!({"format_version": version, "minecraft:entity": entity.behavior})));
        }
        if !self.scripts.is_empty() {
            let imports = self.scripts.keys().map(|name| format!("import {};\n", Value::from(format!("./{name}"))));
            files.insert(manifest::SCRIPT_ENTRY.to_owned(), imports.collect::<String>().into_bytes());
            files
                .extend(self.scripts.iter().map(|(name, text)| (format!("scripts/{name}"), text.clone().into_bytes())));
        }
        files
    }
}

/// The texture as a small square, by which to tell the pack in the game's list.
fn icon(texture: &Texture) -> Texture {
    const SIDE: u32 = 64;
    let step = glam::DVec2::new(texture.width.into(), texture.height.into()) / f64::from(SIDE);
    let texel = |at: u32| texture.texel(step * glam::DVec2::new((at % SIDE).into(), (at / SIDE).into()));
    Texture { width: SIDE, height: SIDE, rgba: (0..SIDE * SIDE).flat_map(texel).collect() }
}

impl Packs {
    /// The `.mcaddon`: the same bytes on every run and system.
    ///
    /// # Errors
    /// If a file is too large for a zip.
    pub fn zip(&self) -> Result<Vec<u8>> {
        let options = SimpleFileOptions::default().system(zip::System::Unix).last_modified_time(Default::default());
        let write = || -> zip::result::ZipResult<Vec<u8>> {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for (suffix, files) in [("bp", &self.behavior), ("rp", &self.resources)] {
                for (path, bytes) in files {
                    archive.start_file(format!("{}_{suffix}/{path}", self.identifier.id()), options)?;
                    archive.write_all(bytes)?;
                }
            }
            Ok(archive.finish()?.into_inner())
        };
        write().map_err(|error| Diagnostic::new(format!("cannot zip the add-on: {error}")))
    }
}
