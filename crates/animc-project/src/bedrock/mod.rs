//! A project's entities as one Bedrock add-on.

mod bounds;
mod character;
mod euler_filter;
mod expr;
mod fades;
mod folder;
mod for_player;
mod gaze;
mod layers;
mod parameters;
mod playback;
mod program;
mod server;
mod terms;

use std::collections::BTreeMap;
use std::path::PathBuf;

use animc_addon::{Addon, PackVersion, Packs};
use animc_core::{Diagnostic, Result};
use animc_files::names::Identifier;
use animc_files::{Content, OnEdit};
use animc_targeting::{Installer, Subject};
use serde_json::Value;

use crate::config::{self, Name};
use crate::{Entity, Loader, Project, Report};
use character::{Character, KeyCache};
use for_player::ForPlayer;
use program::Program;
use server::Module;
pub use server::{PLAYER_SCRIPTS, layers_json};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Archive,
    Folder,
}

/// One content for each form, and one report for each entity.
pub(crate) fn write(
    entities: &[Entity],
    forms: &[(Form, PathBuf)],
    version: Option<PackVersion>,
    on_edit: OnEdit,
    loader: &mut Loader,
) -> Result<(Vec<Content>, Vec<Report>)> {
    let (project, ids) = (loader.project(), identifiers(loader.project())?);
    let source = &project.source;
    let (mut fitted, mut module) = (KeyCache::default(), Module::default());
    let (mut addons, mut reports, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    let mut for_player = Vec::new();
    for (entity, id) in entities.iter().zip(&ids) {
        let about = |error: Diagnostic| source.locate(entity.name.offset, error);
        if let Some((made, report)) = ForPlayer::new(entity, id, loader).map_err(about)? {
            for_player.push(made);
            reports.push(report);
            continue;
        }
        let inputs = parameters::inputs(entity, id, source)?;
        let character = Character::new(entity, id, project).map_err(about)?;
        let expressions: Vec<String> = inputs.iter().map(|input| input.expression.clone()).collect();
        let program = Program::new(&entity.graph, &entity.asset.clips, entity.strides(), &expressions);
        for target in entity.written.targets.iter() {
            let request = parameters::target(entity, target, id, &character.skeleton, &program, source)?;
            targets.push((id, &target.0, request));
        }
        let (mut addon, report) = character.addon(&program, &inputs, &mut fitted).map_err(about)?;
        for warning in std::mem::take(&mut addon.warnings) {
            loader.warnings.push(
                source.locate(entity.written.source.as_ref().map_or(entity.name.offset, |file| file.offset), warning),
            );
        }
        addons.iter().for_each(|earlier| share(earlier, &mut addon));
        // The layers of a kind run on the client alone, unless a script wants to follow them.
        let is_followed = entity.plan.is_none() || entities.iter().any(|other| !other.written.scripts.is_empty());
        if is_followed && !entity.graph.layers.is_empty() || !entity.graph.zones.is_empty() {
            module.add(entity, &id.to_string(), &inputs).map_err(about)?;
        }
        addons.push(addon);
        reports.push(report);
    }
    let scripts = scripts(entities, &module, &for_player, loader)?;

    let mut contents = Vec::new();
    for (form, path) in forms {
        let mut packs = match form {
            Form::Archive => Packs::for_archive(Some(path), "project"),
            Form::Folder => folder::open(path, &source.path, &ids, on_edit)?,
        };
        let home = folder::script_home(&packs.behavior, &ids)?;
        addons.iter().try_for_each(|addon| packs.add(addon.clone()))?;
        for_player.iter().try_for_each(|made| made.add_to(&mut packs))?;
        packs.add_scripts(&scripts.iter().map(|(name, text)| (format!("{home}/{name}"), text.clone())).collect())?;
        for own in targets.chunk_by(|a, b| a.0 == b.0) {
            let library = packs.library();
            let mut installer = Installer::new(&Subject::of_entity(&library, &own[0].0.to_string())?)?;
            for (_, name, request) in own {
                let about = |diagnostic| source.locate(name.offset, diagnostic);
                let mut scripts =
                    installer.add(&mut [&mut packs.resources, &mut packs.behavior], request).map_err(about)?;
                loader.warnings.extend(scripts.swap_remove(0).warnings.into_iter().map(about));
            }
        }
        contents.push(match form {
            Form::Archive => Content::File(packs.into_archive(ids[0].id(), version, &mut loader.warnings)?),
            Form::Folder => Content::Folder(folder::side_by_side(packs.into_folders(version, &mut loader.warnings)?)),
        });
    }
    Ok((contents, reports))
}

/// The identifier of each entity.
pub(crate) fn identifiers(project: &Project) -> Result<Vec<Identifier>> {
    let entities = &project.config.entity;
    let mut ids: Vec<Identifier> = Vec::new();
    for (name, entity) in entities.iter() {
        let base = |own: &&config::Entity| {
            entities.iter().find(|(base, _)| own.extends.as_deref() == Some(&base.value)).map(|(_, base)| base)
        };
        let given = std::iter::successors(Some(entity), base).find_map(|own| own.id.as_ref());
        let parse =
            |id: &Name| Identifier::choose(Some(id), "").map_err(|error| project.source.locate(id.offset, error));
        let id = match given.map(parse).transpose()? {
            Some(id) if entity.id.is_some() => id,
            Some(base) => parse(&Name { value: format!("{}:{}", base.namespace(), name.value), ..*name })?,
            None => Identifier::choose(None, name)?,
        };
        // Files are named by the part after the colon.
        if let Some(other) = ids.iter().find(|other| other.id() == id.id()) {
            let place = entity.id.as_ref().unwrap_or(name);
            let message = format!("{id} is named like {other}");
            return Err(project.source.fault(place, message, "give each entity an id of its own"));
        }
        ids.push(id);
    }
    Ok(ids)
}

/// Points `addon` at the animations and controllers that `earlier` has too, in place of its own copies.
fn share(earlier: &Addon, addon: &mut Addon) {
    for (own, theirs) in [(&mut addon.animations, &earlier.animations), (&mut addon.controllers, &earlier.controllers)]
    {
        let Some(Value::Object(listed)) = addon.client.get_mut("animations") else { return };
        for id in listed.values_mut() {
            let definition = id.as_str().and_then(|id| own.get(id));
            if let Some((known, _)) = theirs.iter().find(|(_, other)| Some(*other) == definition) {
                own.shift_remove(id.as_str().unwrap_or_default());
                *id = known.as_str().into();
            }
        }
    }
}

/// The module, the emotes' scripts and the user's, side by side.
fn scripts(
    entities: &[Entity],
    module: &Module,
    for_player: &[ForPlayer],
    loader: &mut Loader,
) -> Result<BTreeMap<String, String>> {
    let (project, files) = (loader.project(), entities.iter().flat_map(|entity| &entity.written.scripts));
    let mut scripts: BTreeMap<_, _> = for_player.iter().filter_map(ForPlayer::script).collect();
    if !module.is_empty() || files.clone().next().is_some() {
        scripts.extend(module.files());
    }
    for file in files {
        let (text, name) =
            (loader.read_text(file)?.replace("\r\n", "\n"), file.rsplit(['/', '\\']).next().unwrap_or_default());
        let is_plain = name.strip_suffix(".js").is_some_and(|stem| stem != "main" && !stem.contains([':', '"']));
        if !is_plain || scripts.insert(name.to_owned(), text.clone()).is_some_and(|other| other != text) {
            let help = "give it a name of its own that ends in .js, and is not main.js";
            return Err(project.source.fault(file, format!("the pack cannot take a script called {name:?}"), help));
        }
    }
    Ok(scripts)
}
