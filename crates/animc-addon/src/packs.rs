//! The two packs of an add-on.

use std::io::{Cursor, Write};

use animc_bedrock::pack::FOLDERS;
use animc_bedrock::{Library, Pack, SCRIPT_ENTRY};
use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::encode_png;
use animc_files::warning_listing;
use zip::write::SimpleFileOptions;

use crate::addon::{Addon, Geometry, texture_path};
use crate::builder::{Kind, PackBuilder, Side};

#[derive(Clone, Debug, Default)]
pub struct Packs {
    pub resources: PackBuilder,
    pub behavior: PackBuilder,
}

impl Packs {
    /// New packs with one entity.
    pub fn of(addon: Addon) -> Result<Self> {
        let mut packs = Self::default();
        packs.add(addon).map(|()| packs)
    }

    /// Adds an entity with all that it needs. The first one names packs that are new.
    ///
    /// # Errors
    /// If a file there cannot be read, or is not what its place says.
    pub fn add(&mut self, mut addon: Addon) -> Result<()> {
        let Self { resources, behavior } = self;
        let (identifier, icon) = (addon.identifier.clone(), encode_png(&icon(&addon.texture))?);
        let id = identifier.id();
        resources.warnings.append(&mut addon.warnings);
        resources.add_manifest(&identifier, Side::Resources, &icon)?;
        behavior.add_manifest(&identifier, Side::Behavior, &icon)?;
        // It would play a clip on top of whatever the user's entity plays.
        if let Some(short) = addon.switcher.take()
            && resources.plays_without(&identifier, &short)?
        {
            addon.remove_controller(&short);
        }
        let prefix = identifier.animation("");
        let is_earlier = |id: &&String| id.starts_with(&prefix) && !addon.animations.contains_key(*id);
        let earlier: Vec<String> = resources.ids(Kind::Animation).filter(is_earlier).cloned().collect();
        resources.add_definitions(Kind::Animation, &resources.file_name(Kind::Animation, id), addon.animations)?;
        if addon.animations_only {
            let tables = ["sound_effects", "particle_effects"].map(|table| addon.client[table].as_object());
            let effects = tables.into_iter().flatten().flatten();
            let entries = effects.map(|(short, id)| format!("{short} = {}", id.as_str().unwrap_or_default()));
            resources
                .warnings
                .extend(warning_listing(entries, "your client entity must name these sounds and particles"));
            return Ok(());
        }
        let name = resources.file_name(Kind::Geometry, id);
        match addon.geometry {
            Geometry::Own(file) if resources.add_geometry(&name, &file)? => {
                resources
                    .warnings
                    .extend(warning_listing(earlier, "the geometry has changed under these earlier animations"));
            }
            Geometry::Own(_) => {}
            Geometry::Given(text) => {
                resources.folder.put(&name, text);
                resources.warnings.push(Diagnostic::new("a geometry names no texture, so the rig is plain grey here"));
            }
        }
        resources.folder.put(&format!("{}.png", texture_path(&identifier)), encode_png(&addon.texture)?);
        resources.add_definitions(Kind::Controller, &resources.file_name(Kind::Controller, id), addon.controllers)?;
        resources.add_client_entity(&identifier, &addon.client)?;
        behavior.add_server_entity(&identifier, addon.behavior)?;
        for (module, text) in addon.scripts.iter().rev() {
            behavior.add_script(module, text);
            if !behavior.import_script(module)? {
                let error = Diagnostic::new("its entry script is not under scripts/");
                return Err(error
                    .with_cure(format!("make it {SCRIPT_ENTRY}"))
                    .in_file(behavior.folder.path_of("manifest.json")));
            }
        }
        Ok(())
    }

    /// The definitions that were written, as the game would find them. The resource pack is the first root.
    pub fn library(&self) -> Library {
        let mut library = Library::default();
        for pack in [&self.resources, &self.behavior] {
            let is_read =
                |name: &str| name.split('/').next().is_some_and(|top| top == "manifest.json" || FOLDERS.contains(&top));
            library.add(Pack::from_files(pack.folder.output.files.clone().into_iter().filter(|file| is_read(&file.0))));
        }
        library
    }

    /// The `.mcaddon`, with the packs in folders named after `stem`: the same bytes on every run and system.
    ///
    /// # Errors
    /// If a file is too large for a zip.
    pub fn zip(&self, stem: &str) -> Result<Vec<u8>> {
        let options = SimpleFileOptions::default().system(zip::System::Unix).last_modified_time(Default::default());
        let write = || -> zip::result::ZipResult<Vec<u8>> {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for (suffix, pack) in [("bp", &self.behavior), ("rp", &self.resources)] {
                for (path, bytes) in &pack.folder.output.files {
                    archive.start_file(format!("{stem}_{suffix}/{path}"), options)?;
                    archive.write_all(bytes)?;
                }
            }
            Ok(archive.finish()?.into_inner())
        };
        write().map_err(|error| Diagnostic::new(format!("cannot zip the add-on: {error}")))
    }
}

/// The texture as a small square, by which to tell the pack in the game's list.
fn icon(texture: &Texture) -> Texture {
    const SIDE: u32 = 64;
    let step = glam::DVec2::new(texture.width.into(), texture.height.into()) / f64::from(SIDE);
    let texel = |at: u32| texture.texel(step * glam::DVec2::new((at % SIDE).into(), (at / SIDE).into()));
    Texture { width: SIDE, height: SIDE, rgba: (0..SIDE * SIDE).flat_map(texel).collect() }
}
