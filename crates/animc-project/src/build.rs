//! Decides which outputs are stale, and makes them.

use std::path::PathBuf;

use animc_addon::{Deployed, Deployment, Game, PackVersion};
use animc_core::{Diagnostic, Result};
use animc_files::{Content, Folder, OnEdit, read_file};

use crate::cache::Cache;
use crate::config;
use crate::{Entity, Loader, Output, Project, animc, bedrock};

#[derive(Debug)]
pub struct Build {
    pub outputs: Vec<Output>,
    /// The changes to the game, whose folder is the last of the outputs.
    pub deployed: Option<Deployed>,
    /// To be written after the outputs.
    pub cache: Option<(PathBuf, Content)>,
}

/// What the command line adds to the project file.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// A folder with the packs `RP` and `BP` to merge into, in place of the project's own outputs.
    pub into: Option<PathBuf>,
    pub pack_version: Option<PackVersion>,
    pub on_edit: OnEdit,
    /// The game to deploy to.
    pub game: Option<Game>,
}

impl BuildOptions {
    /// Follows the project's `deploy`. The same file serves machines that have no game, so there it gives a warning.
    pub fn deploy_if_asked(&mut self, project: &Project) -> Option<Diagnostic> {
        if !project.config.output.deploy || self.game.is_some() || self.into.is_some() {
            return None;
        }
        match Game::find() {
            Ok(game) => self.game = Some(game),
            Err(error) => return Some(error),
        }
        None
    }

    /// The packs and archives that a build reads before it replaces them.
    pub fn packs(&self, project: &Project) -> Vec<PathBuf> {
        let mut packs = Vec::from_iter(self.game.iter().map(|game| game.folder.clone()));
        for unit in units(project, self).unwrap_or_default() {
            let Unit::Bedrock(forms) = unit else { continue };
            for (form, path) in forms {
                match form {
                    bedrock::Form::Archive => packs.push(path),
                    bedrock::Form::Folder => packs.extend(["RP", "BP"].map(|pack| path.join(pack))),
                }
            }
        }
        packs
    }
}

/// Outputs that are made together.
enum Unit {
    /// Of the entity at this place.
    Animc(usize, PathBuf),
    Bedrock(Vec<(bedrock::Form, PathBuf)>),
}

impl Unit {
    fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::Animc(_, path) => vec![path.clone()],
            Self::Bedrock(forms) => forms.iter().map(|(_, path)| path.clone()).collect(),
        }
    }
}

/// Makes the outputs that are stale. Whether it succeeds or not, `loader` has the warnings and the files that count.
pub fn build(loader: &mut Loader, options: &BuildOptions) -> Result<Build> {
    let project = loader.project();
    let mut cache = options.into.is_none().then(|| Cache::open(project));
    let mut entities: Vec<Option<(Entity, Vec<PathBuf>)>> = vec![None; project.config.entity.len()];
    let mut outputs = Vec::new();
    let output = &project.config.output;
    let version = options.pack_version.or(output.pack_version.map(|text| text.0));
    let on_edit = if options.on_edit == OnEdit::Stop && output.keep_edits { OnEdit::Keep } else { options.on_edit };
    let units = units(project, options)?;
    let deployment = match &options.game {
        Some(game) => Some(Deployment::plan(game, &bedrock::identifiers(project)?, &project.source.path)),
        None => None,
    };
    for unit in &units {
        let settings = (settings(project, unit), unit.paths().len(), loader.options(), version, on_edit);
        let key = cache.as_ref().map_or(0, |cache| cache.key(settings));
        if let Some(record) = cache.as_mut().and_then(|cache| cache.reuse(key)) {
            loader.files.extend(record.inputs.keys().cloned());
            let kept = unit.paths().into_iter().zip(record.results.iter().cloned());
            outputs.extend(kept.map(|(path, (bytes, reports))| Output {
                path,
                content: None,
                is_known: true,
                bytes,
                reports,
            }));
            continue;
        }
        let (mut members, mut inputs) = (Vec::new(), Vec::new());
        let wanted = if let Unit::Animc(index, _) = *unit { index..index + 1 } else { 0..entities.len() };
        for index in wanted {
            let known = loader.files.len();
            let (entity, files) = match entities[index].take() {
                Some(loaded) => loaded,
                None => (loader.entity(index)?, loader.files[known..].to_vec()),
            };
            inputs.extend_from_slice(&files);
            members.push(entity.clone());
            entities[index] = Some((entity, files));
        }
        let known = loader.files.len();
        let (contents, reports) = match unit {
            Unit::Animc(..) => {
                animc::write(&members[0], loader).map(|(content, report)| (vec![content], vec![report]))?
            }
            Unit::Bedrock(forms) => {
                let forms = carrying_on(forms, deployment.as_ref(), project);
                bedrock::write(&members, &forms, version, on_edit, loader)?
            }
        };
        inputs.extend_from_slice(&loader.files[known..]);
        let mut made = Vec::new();
        for (path, content) in unit.paths().into_iter().zip(contents) {
            let is_known = matches!(unit, Unit::Bedrock(_)) || cache.as_ref().is_some_and(|cache| cache.knows(&path));
            made.push(Output {
                path,
                is_known,
                bytes: content.bytes(),
                content: Some(content),
                reports: reports.clone(),
            });
        }
        if let Some(cache) = &mut cache {
            cache.record(key, &inputs, &made);
        }
        outputs.extend(made);
    }
    let mut deployed = None;
    if let (Some(deployment), Some(cache)) = (&deployment, &mut cache) {
        let unpack = |archive: &[u8]| deployment.unpack(archive, version, on_edit);
        deployed = Some(deploy(project, &mut outputs, cache, unpack)?);
    }
    Ok(Build { outputs, deployed, cache: cache.map(Cache::into_content) })
}

/// Where the add-on is kept: among the outputs, or else in the cache.
fn addon_path(project: &Project) -> PathBuf {
    project.config.output.mcaddon.as_ref().map_or_else(|| Cache::addon_path(project), |path| project.path_of(path))
}

/// The forms, with the deployed packs as what the add-on replaces unless the user has a file of it.
fn carrying_on(
    forms: &[(bedrock::Form, PathBuf)],
    deployment: Option<&Deployment>,
    project: &Project,
) -> Vec<(bedrock::Form, PathBuf)> {
    let mut forms = forms.to_vec();
    let Some(earlier) = deployment.and_then(Deployment::earlier) else { return forms };
    for (form, path) in &mut forms {
        if matches!(form, bedrock::Form::Archive) && (project.config.output.mcaddon.is_none() || !path.exists()) {
            path.clone_from(&earlier);
        }
    }
    forms
}

/// Unpacks the add-on, and lists the game as an output. An add-on that is no output of the project's goes to the cache.
fn deploy(
    project: &Project,
    outputs: &mut Vec<Output>,
    cache: &mut Cache,
    unpack: impl FnOnce(&[u8]) -> Result<Deployed>,
) -> Result<Deployed> {
    let path = addon_path(project);
    let index = outputs.iter().position(|output| output.path == path).unwrap_or_default();
    let Output { content, reports, .. } = &outputs[index];
    let archive = if let Some(Content::File(made)) = content { made.clone() } else { read_file(&path)? };
    let deployed = unpack(&archive)?;
    let content = content.as_ref().map(|_| Content::Folder(Folder::default()));
    outputs.push(Output {
        path: deployed.game.folder.clone(),
        content,
        is_known: true,
        bytes: deployed.bytes(),
        reports: reports.clone(),
    });
    if project.config.output.mcaddon.is_none() {
        outputs.remove(index);
        cache.addon = Some(archive);
    }
    Ok(deployed)
}

fn units(project: &Project, options: &BuildOptions) -> Result<Vec<Unit>> {
    let (config, output) = (&project.config, &project.config.output);
    let refuse = |message: &str, help: &str| Diagnostic::new(message).with_cure(help).in_file(&project.source.path);
    if config.entity.is_empty() {
        let help = "add a table like [entity.golem] with source = \"golem.blend\"";
        return Err(refuse("the project has no entity", help));
    }
    for (name, _) in config.entity.iter() {
        project.source.check_name("an entity", name).map_err(|error| match name.split_once(':') {
            Some((_, plain)) => error.with_cure(format!("call it {plain}, and give it id = {name:?}")),
            None => error,
        })?;
    }
    if let Some(folder) = options.into.clone() {
        return Ok(vec![Unit::Bedrock(vec![(bedrock::Form::Folder, folder)])]);
    }
    let mut units = Vec::new();
    if let Some(folder) = &output.animc {
        for (index, name) in config.entity.names().enumerate() {
            units.push(Unit::Animc(index, project.path_of(folder).join(format!("{name}.animc"))));
        }
    }
    let mut forms = Vec::new();
    if output.mcaddon.is_some() || options.game.is_some() {
        forms.push((bedrock::Form::Archive, addon_path(project)));
    }
    forms.extend(output.bedrock.iter().map(|folder| (bedrock::Form::Folder, project.path_of(folder))));
    units.extend((!forms.is_empty()).then_some(Unit::Bedrock(forms)));
    if units.is_empty() {
        let help = "add [output] with animc = \"build\" or mcaddon = \"build/pack.mcaddon\"";
        return Err(refuse("the project has no output", help));
    }
    Ok(units)
}

/// All that a unit takes from the project file.
fn settings(project: &Project, unit: &Unit) -> String {
    let config::Config { output, tolerance, entity, .. } = &project.config;
    let shared = (tolerance.shell, output.effort);
    match unit {
        Unit::Bedrock(_) => format!("{:?}", (&output.mcaddon, &output.bedrock, tolerance.bedrock, shared, entity)),
        Unit::Animc(index, _) => {
            let (name, mut own) = entity[*index].clone();
            (own.id, own.targets, own.gaze, own.keep, own.behavior, own.scripts) = Default::default();
            format!("{:?}", (&output.animc, output.with_model, tolerance.animc, shared, name, own))
        }
    }
}
