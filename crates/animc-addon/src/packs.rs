//! The two packs of an add-on.

use std::collections::BTreeMap;
use std::path::Path;

use animc_bedrock::pack::FOLDERS;
use animc_bedrock::{Library, Pack, SCRIPT_ENTRY};
use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::encode_png;
use animc_files::names::Identifier;
use animc_files::record::{self, Record, number_clips};
use animc_files::{Folder, OnEdit, read_file, warning_listing};
use serde_json::{Map, Value};

use crate::addon::{Addon, Geometry};
use crate::archive::{Files, unzip, zip};
use crate::builder::{Kind, PackBuilder, PackVersion, Side, Usage, is_own_manifest};
use crate::companion::companion_of;
use crate::installed::earlier_packs;
use crate::switching::{self, Numbers, SwitchedClip};
use crate::versions::{self, not_higher};

#[derive(Clone, Debug, Default)]
pub struct Packs {
    pub resources: PackBuilder,
    pub behavior: PackBuilder,
    /// Whether [`Self::behavior`] is left unwritten.
    is_resources_only: bool,
    /// The behavior pack on disk that goes with a lone resource pack. It is kept in step, and no more.
    pub(crate) companion: PackBuilder,
    /// The archive that these packs replace, and what it holds. Deployed packs have no archive.
    replaced: Option<(Option<Vec<u8>>, Box<Packs>)>,
}

impl Packs {
    /// Both packs of a project.
    pub fn new(resources: PackBuilder, behavior: PackBuilder) -> Self {
        Self { resources, behavior, ..Self::default() }
    }

    /// New packs with one entity.
    pub fn of(addon: Addon) -> Result<Self> {
        let mut packs = Self::default();
        packs.add(addon).map(|()| packs)
    }

    /// New packs for the archive at `path`. If there is one, or a deployed pack, its versions and its clips' numbers
    /// carry on.
    pub fn for_archive(path: Option<&Path>, owner: &str) -> Self {
        let open = || PackBuilder::open(None, owner, OnEdit::Replace);
        let bytes = path.filter(|path| path.is_file()).and_then(|path| read_file(path).ok());
        let archived = bytes.and_then(|bytes| unzip(&bytes).map(|files| (Some(bytes), Self::unpacked(&files))));
        let deployed =
            || path.and_then(earlier_packs).map(|[resources, behavior]| (None, Self::new(resources, behavior)));
        let replaced = archived.or_else(deployed).map(|(bytes, packs)| (bytes, Box::new(packs)));
        Self { replaced, ..Self::new(open(), open()) }
    }

    pub(crate) fn unpacked(files: &Files) -> Self {
        let mut packs = Self::default();
        for (prefix, manifest) in
            files.iter().filter_map(|(name, bytes)| Some((name.strip_suffix("manifest.json")?, bytes)))
        {
            let is_resources = String::from_utf8_lossy(manifest).contains("\"resources\"");
            let pack = if is_resources { &mut packs.resources } else { &mut packs.behavior };
            for (name, bytes) in files.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(prefix)?, bytes))) {
                pack.folder.put(name, bytes.clone());
                if name == record::FILE_NAME {
                    pack.folder.record = Record::parse(bytes).unwrap_or_default();
                } else if ["entities/", "items/", "animation_controllers/"].iter().any(|top| name.starts_with(top)) {
                    pack.index_file(name);
                }
            }
        }
        packs
    }

    /// A resource pack to write into. The behavior pack that depends on it is kept in step.
    pub fn for_resources(resources: PackBuilder) -> Result<Self> {
        let mut packs = Self { is_resources_only: true, ..Self::new(resources, PackBuilder::default()) };
        if let Some(behavior) = companion_of(&packs.resources) {
            packs.companion = behavior;
            packs.companion.index("entities")?;
        }
        Ok(packs)
    }

    /// Adds an entity with all that it needs. The first one names packs that are new.
    ///
    /// # Errors
    /// If a file there cannot be read, or is not what its place says.
    pub fn add(&mut self, mut addon: Addon) -> Result<()> {
        let (identifier, icon) = (addon.identifier.clone(), encode_png(&icon(&addon.texture))?);
        self.resources.warnings.append(&mut addon.warnings);
        if identifier.namespace() == "minecraft" {
            let warning = Diagnostic::new(format!(
                "{identifier} is in the game's own namespace, and replaces any mob of that name"
            ));
            self.resources.warnings.push(warning.with_cure("give it a namespace of your own"));
        }
        self.resources.add_manifest(&identifier, Usage::Summon, Side::Resources, &icon, &Value::Null)?;
        let shorts: Vec<String> = addon.switched.iter().map(|(short, _)| short.clone()).collect();
        // It would play a clip on top of whatever the user's entity plays.
        if addon.animations_only || self.resources.plays_without(&identifier, &switching::names(&shorts).0)? {
            addon.switched.clear();
        }
        for (short, _) in addon.switched.iter().filter(|(_, repeats)| *repeats) {
            addon
                .animations
                .get_mut(&identifier.animation(short))
                .into_iter()
                .for_each(switching::hold_for_late_events);
        }
        let home = self.resources.file_name(Kind::Animation, identifier.id());
        let earlier = self.resources.earlier_animations(&identifier, |id| addon.animations.contains_key(id))?;
        let mut conditions = repeat_conditions(&addon.animations);
        self.resources.add_definitions(Kind::Animation, &home, std::mem::take(&mut addon.animations))?;
        conditions.retain(|id, _| self.resources.has_generated(Kind::Animation, id));
        if addon.animations_only {
            let tables = ["sound_effects", "particle_effects"].map(|table| addon.client[table].as_object());
            let effects = tables.into_iter().flatten().flatten();
            let entries = effects.map(|(short, id)| format!("{short} = {}", id.as_str().unwrap_or_default()));
            self.resources
                .warnings
                .extend(warning_listing(entries, "your client entity must name these sounds and particles"));
            return Ok(());
        }
        let clips = self.add_switcher(&mut addon, conditions)?;
        add_client_side(&mut self.resources, &mut addon, earlier.keys().cloned().collect())?;
        let is_switched = || {
            self.server_entity(&identifier).map(|entity| !switching::numbers_of_events(&identifier, &entity).is_empty())
        };
        if self.is_resources_only && (self.companion.own_version().is_some() || is_switched()?) {
            self.companion
                .edit_server_entity(&identifier, |file| switching::update_choice(file, &identifier, &clips))?;
        }
        self.behavior.add_manifest(&identifier, Usage::Summon, Side::Behavior, &icon, &self.resources.manifest())?;
        add_server_side(&mut self.behavior, addon, &clips)
    }

    /// Gives both packs their manifests, unless they have them.
    pub(crate) fn add_manifests(&mut self, identifier: &Identifier, usage: Usage, picture: &Texture) -> Result<()> {
        let icon = encode_png(&icon(picture))?;
        self.resources.add_manifest(identifier, usage, Side::Resources, &icon, &Value::Null)?;
        self.behavior.add_manifest(identifier, usage, Side::Behavior, &icon, &self.resources.manifest())
    }

    /// Adds modules that the behavior pack runs, by their paths under `scripts`. It has a manifest by now.
    ///
    /// # Errors
    /// If that asks for a script API that is too old, or has its entry script elsewhere.
    pub fn add_scripts(&mut self, scripts: &BTreeMap<String, String>) -> Result<()> {
        add_scripts(&mut self.behavior, scripts, animc_bedrock::SCRIPT_API)
    }

    /// The server entity that the game will load; null if there is none yet.
    fn server_entity(&self, identifier: &Identifier) -> Result<Value> {
        let pack = if self.is_resources_only { &self.companion } else { &self.behavior };
        pack.definition(Kind::ServerEntity, &identifier.to_string())
    }

    /// The switchers that the resource pack has for an entity.
    fn switchers(&self, identifier: &Identifier) -> Result<Vec<Value>> {
        Ok(self.resources.definitions(Kind::Controller, &identifier.controller("clips"))?.into_values().collect())
    }

    /// The numbers that an entity's clips have in these packs. The server's count first, since they do the choosing.
    fn clip_numbers(&self, identifier: &Identifier) -> Result<Numbers> {
        let id = identifier.to_string();
        let mut found = switching::numbers_of_events(identifier, &self.server_entity(identifier)?);
        found.extend(self.resources.folder.record.clips.get(&id).cloned().unwrap_or_default());
        found.extend(self.switchers(identifier)?.iter().flat_map(switching::numbers_of_controller));
        let (mut numbers, mut taken) = (Numbers::new(), std::collections::BTreeSet::new());
        for (short, number) in found {
            if !numbers.contains_key(&short) && taken.insert(number) {
                numbers.insert(short, number);
            }
        }
        Ok(numbers)
    }

    /// Gives `addon` a controller for its clips and those of earlier exports, whose animations are in the pack by now.
    /// `conditions` has the [`repeat_conditions`] that are known without parsing the animations again.
    fn add_switcher(
        &mut self,
        addon: &mut Addon,
        mut conditions: BTreeMap<String, String>,
    ) -> Result<Vec<SwitchedClip>> {
        if addon.switched.is_empty() {
            return Ok(Vec::new());
        }
        let identifier = addon.identifier.clone();
        let mut numbers = self.replaced.as_ref().map_or(&*self, |(_, packs)| packs).clip_numbers(&identifier)?;
        number_clips(&mut numbers, &addon.switched.iter().map(|(short, _)| short.clone()).collect::<Vec<_>>());
        let switchers = self.switchers(&identifier)?;
        let mut clips = Vec::new();
        for (short, &number) in &numbers {
            let id =
                addon.client["animations"][short].as_str().map_or_else(|| identifier.animation(short), str::to_owned);
            let repeats = match addon.switched.iter().find(|(known, _)| known == short) {
                Some((_, repeats)) => *repeats,
                None if self.resources.keeps_animation(&identifier, &id) => {
                    switchers.iter().any(|old| old["states"][format!("{short}_again")]["animations"][0] == **short)
                }
                None => continue,
            };
            // It is an earlier export's, the user's version, or that of another entity of the project.
            if repeats && !conditions.contains_key(&id) {
                let family = id.trim_end_matches(|last| last != '.');
                conditions.extend(repeat_conditions(&self.resources.definitions(Kind::Animation, family)?));
            }
            let repeat = conditions.get(&id).filter(|_| repeats).cloned();
            addon.client["animations"][short] = id.into();
            clips.push(SwitchedClip { short: short.clone(), number, repeat });
        }
        clips.sort_by_key(|clip| clip.number);
        self.resources.folder.record.clips.insert(identifier.to_string(), numbers);
        let (short, _) = switching::names(&clips.iter().map(|clip| clip.short.clone()).collect::<Vec<_>>());
        addon.add_controller(&short, switching::controller(&identifier, &clips, !self.is_resources_only));
        Ok(clips)
    }

    /// The definitions that were written, as the game would find them. The resource pack is the first root.
    pub fn library(&self) -> Library {
        let mut library = Library::default();
        for pack in [&self.resources, &self.behavior] {
            let is_read = |name: &str| {
                name.split('/')
                    .next()
                    .is_some_and(|top| ["manifest.json", "textures"].contains(&top) || FOLDERS.contains(&top))
            };
            library.add(Pack::from_files(pack.folder.output.files.clone().into_iter().filter(|file| is_read(&file.0))));
        }
        library
    }

    /// The changes to the resource pack and to the behavior pack. A manifest of animc's gets the version that is
    /// `asked` for, or else a higher one if anything changes.
    pub fn into_folders(mut self, asked: Option<PackVersion>, warnings: &mut Vec<Diagnostic>) -> Result<[Folder; 2]> {
        if self.is_resources_only {
            self.behavior = std::mem::take(&mut self.companion);
        }
        self.resources.remove_stale()?;
        self.behavior.remove_stale()?;
        let outdated = versions::outdated(&[&mut self.resources, &mut self.behavior]);
        if let Some(version) = asked.or(outdated.map(PackVersion::next)) {
            warnings.extend(not_higher(version, outdated));
            // One that is asked for also goes into the user's own manifests.
            for (pack, is_written) in [(&mut self.resources, true), (&mut self.behavior, !self.is_resources_only)] {
                if asked.is_some() && is_written && pack.folder.contains("manifest.json") {
                    pack.set_version(version)?;
                }
            }
            versions::set(&mut [&mut self.resources, &mut self.behavior], version)?;
        }
        let is_untouched = self.is_resources_only && !self.behavior.folder.has_changes();
        Ok([
            self.resources.finish(warnings)?,
            if is_untouched { Folder::default() } else { self.behavior.finish(warnings)? },
        ])
    }

    /// The `.mcaddon`, with the packs in folders named after `stem`. Its version is the one that is `asked` for, or
    /// else that of the archive which it replaces, raised if the two differ.
    pub fn into_archive(
        mut self,
        stem: &str,
        asked: Option<PackVersion>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<u8>> {
        let Some((old_bytes, old)) = self.replaced.take().filter(|(_, old)| self.continues(old)) else {
            return self.zipped(stem, asked, warnings);
        };
        if self.uuid() != old.uuid() {
            self.behavior.keep_uuids(&old.behavior.manifest(), Some(&old.uuid()))?;
            self.resources.keep_uuids(&old.resources.manifest(), None)?;
        }
        self.behavior.keep_script_uuid(&old.behavior.manifest())?;
        let version_of = |pack: &PackBuilder| PackVersion::of(&pack.manifest()["header"]["version"]);
        let old = version_of(&old.resources).max(version_of(&old.behavior));
        let differs = match old_bytes {
            Some(old_bytes) => self.clone().zipped(stem, old, &mut Vec::new())? != old_bytes,
            None => false,
        };
        let version = asked.or(if differs { old.map(PackVersion::next) } else { old });
        warnings.extend(asked.and_then(|asked| not_higher(asked, old.filter(|_| differs))));
        self.zipped(stem, version, warnings)
    }

    fn uuid(&self) -> Value {
        self.resources.manifest()["header"]["uuid"].take()
    }

    /// Whether these packs are a new version of `old`. The entity that gave a project's packs their UUIDs may have gone.
    fn continues(&self, old: &Self) -> bool {
        let shares_an_entity = [Kind::ServerEntity, Kind::Item].into_iter().any(|kind| {
            self.behavior.definitions(kind, "").unwrap_or_default().keys().any(|id| old.behavior.defines(kind, id))
        });
        let is_own = [&old.resources, &old.behavior].iter().all(|pack| is_own_manifest(&pack.manifest(), []));
        self.uuid() == old.uuid() || (shares_an_entity && is_own)
    }

    /// Warns of the clips that the replaced archive plays, and that are not among `shorts`.
    pub(crate) fn warn_of_dropped_clips(&mut self, identifier: &Identifier, shorts: &[String]) -> Result<()> {
        let Some((_, old)) = &self.replaced else { return Ok(()) };
        let played: Numbers = old.switchers(identifier)?.iter().flat_map(switching::numbers_of_controller).collect();
        let dropped = played.into_keys().filter(|short| !shorts.contains(short));
        let warning = warning_listing(dropped, "the new add-on lacks these clips of the one that it replaces");
        self.resources.warnings.extend(warning.map(|warning| warning.with_cure("export them too, to keep them")));
        Ok(())
    }

    fn zipped(self, stem: &str, version: Option<PackVersion>, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
        let mut files = Files::new();
        for (suffix, pack) in ["rp", "bp"].into_iter().zip(self.into_folders(version, warnings)?) {
            for (name, bytes) in pack.files {
                // Nobody reads keys inside an archive, and they are most of what the game must parse.
                let bytes = if name.ends_with(".animation.json") { animc_files::json::minified(&bytes) } else { bytes };
                files.insert(format!("{stem}_{suffix}/{name}"), bytes);
            }
        }
        zip(&files)
    }
}

/// The geometry, the texture and the controllers. `earlier` are the ids of the animations that stay from earlier exports.
pub(crate) fn add_look(pack: &mut PackBuilder, addon: &mut Addon, earlier: Vec<String>) -> Result<()> {
    let identifier = &addon.identifier;
    let name = pack.file_name(Kind::Geometry, identifier.id());
    match &mut addon.geometry {
        Geometry::Own(file) => pack.add_geometry(&name, file.take(), earlier)?,
        Geometry::Given(text) => {
            pack.folder.put(&name, text.as_str());
            pack.warnings.push(Diagnostic::new("a geometry names no texture, so the rig is plain grey here"));
        }
    }
    let texture = pack.texture_name(identifier);
    pack.add_texture(&texture, &addon.texture)?;
    addon.client["textures"]["default"] = texture.trim_end_matches(".png").into();
    pack.add_definitions(
        Kind::Controller,
        &pack.file_name(Kind::Controller, identifier.id()),
        std::mem::take(&mut addon.controllers),
    )?;
    let home = pack.file_name(Kind::RenderController, identifier.id());
    pack.add_definitions(Kind::RenderController, &home, std::mem::take(&mut addon.render_controllers))
}

fn add_client_side(pack: &mut PackBuilder, addon: &mut Addon, earlier: Vec<String>) -> Result<()> {
    add_look(pack, addon, earlier)?;
    let identifier = &addon.identifier;
    pack.add_client_entity(identifier, &addon.client)?;
    // The game has its own names for its mobs.
    if identifier.namespace() != "minecraft" {
        pack.add_text(&format!("entity.{identifier}.name"), &identifier.title())?;
        if addon.client.get("spawn_egg").is_some() {
            pack.add_text(
                &format!("item.spawn_egg.entity.{identifier}.name"),
                &format!("Spawn {}", identifier.title()),
            )?;
        }
    }
    if addon.switched.len() > 1 {
        pack.add_text(switching::INTERACT_TEXT.0, switching::INTERACT_TEXT.1)?;
    }
    Ok(())
}

fn add_server_side(pack: &mut PackBuilder, mut addon: Addon, clips: &[SwitchedClip]) -> Result<()> {
    for (path, entry) in switching::choice(&addon.identifier, clips) {
        let slot = path.iter().fold(&mut addon.behavior, |value, step| &mut value[step]);
        // A project's own components and events come first.
        if slot.is_null() {
            *slot = entry;
        }
    }
    pack.add_server_entity(&addon.identifier, addon.behavior)?;
    add_scripts(pack, &addon.scripts, addon.script_api)
}

fn add_scripts(pack: &mut PackBuilder, scripts: &BTreeMap<String, String>, api: &str) -> Result<()> {
    if !scripts.is_empty() && pack.require_scripts(api)?.is_none() {
        let error = Diagnostic::new("its entry script is not under scripts/");
        return Err(error.with_cure(format!("make it {SCRIPT_ENTRY}")).in_file(pack.folder.path_of("manifest.json")));
    }
    for (module, text) in scripts.iter().rev() {
        pack.add_script(module, text)?;
        pack.import_script(module)?;
    }
    Ok(())
}

/// The texture as a small square, by which to tell the pack in the game's list.
fn icon(texture: &Texture) -> Texture {
    const SIDE: u32 = 64;
    let step = glam::DVec2::new(texture.width.into(), texture.height.into()) / f64::from(SIDE);
    let texel = |at: u32| texture.texel(step * glam::DVec2::new((at % SIDE).into(), (at / SIDE).into()));
    Texture { width: SIDE, height: SIDE, rgba: (0..SIDE * SIDE).flat_map(texel).collect() }
}

/// When each of these animations has ended, by id.
fn repeat_conditions(animations: &Map<String, Value>) -> BTreeMap<String, String> {
    animations.iter().map(|(id, animation)| (id.clone(), switching::repeat_condition(animation))).collect()
}
