//! Reads one entity of a project, with its layers, its hit zones and its targets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use animc_converter::formats::bedrock::OnPlayer;
use animc_converter::{FileKeys, Input, ReadLog, ReadOptions, formats};
use animc_core::{Diagnostic, Result};
use animc_files::names::legal;
use animc_files::{Pattern, has_extension};
use animc_project::{Entity, Loader, Project, Setup, config};
use animc_targeting::Point;
use animc_transform::{Facing, Transforms};

use super::file::{Opened, name_of};
use super::scenario::{self, Scenario};
use super::{retarget, zones};
use crate::scene::{Layers, Meshes, Subject, Target};

pub struct Character {
    pub entity: Entity,
    path: PathBuf,
    meshes: Option<Meshes>,
    /// The first file whose clips were put on its rig.
    source: Option<Subject>,
    /// If it is an item.
    in_hand: Option<OnPlayer>,
}

/// Which clips a project shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    /// Its timeline and its clips, with layers that the page can play.
    Everything,
    Clips,
    /// What its add-on can play too, and the clips that no state plays, which the add-on lacks.
    Scenarios,
}

impl Character {
    /// The entity that `--entity` names, or else the first. `None` if the path names no project.
    pub fn read(path: &Path, options: &ReadOptions, log: &mut ReadLog) -> Result<Option<Self>> {
        let inside = Some(path.join(config::FILE_NAME)).filter(|file| file.is_file());
        let Some(path) = inside.or_else(|| has_extension(path, &["toml"]).then(|| path.to_owned())) else {
            return Ok(None);
        };
        log.files.push(path.clone());
        let project = Project::open(&path)?;
        let mut options = options.clone();
        options.bedrock.live = false;
        let index = choose(&project, options.bedrock.entity.take()).map_err(|error| error.in_file(&path))?;
        Self::load(Loader::new(&project, options), index, &path, log).map(Some)
    }

    /// The entity that `--kind` makes of a file.
    pub fn of_setup(setup: &Setup, log: &mut ReadLog) -> Result<Self> {
        log.files.push(setup.input.clone());
        let project = setup.project()?;
        Self::load(setup.loader(&project), 0, &setup.input, log)
    }

    /// `path` is the file that errors are about.
    fn load(mut loader: Loader, index: usize, path: &Path, log: &mut ReadLog) -> Result<Self> {
        let entity = loader.entity(index);
        log.files.append(&mut loader.files);
        log.warnings.append(&mut loader.warnings);
        let entity = entity?;
        let meshes = loader.meshes.take().map(|(scene, scale)| Meshes { scene, scale });
        let source = loader.retargets.first().and_then(|(file, _)| unedited_source(file, loader.options(), &entity));
        let in_hand = entity.in_hand(loader.project()).map_err(|error| error.in_file(path))?;
        Ok(Self { entity, path: path.to_owned(), meshes, source, in_hand })
    }

    /// What a pack calls it.
    pub fn id(&self) -> String {
        self.entity.written.id.as_ref().map_or_else(|| legal(&self.entity.name, "model"), |id| id.value.clone())
    }

    pub fn open(self, shown: Shown, transforms: &Transforms, log: &mut ReadLog) -> Result<Opened> {
        if let Some(in_hand) = self.in_hand {
            let subject = Subject::on_player(self.entity.name.value, in_hand, FileKeys::new());
            return Opened::new(subject, formats::named("bedrock")).transformed(transforms, &self.path, log);
        }
        let mut subject = subject(&self.entity, shown).map_err(|error| error.in_file(&self.path))?;
        subject.meshes = self.meshes;
        let opened = Opened { source: self.source, ..Opened::new(subject, formats::named("animc")) };
        opened.transformed(transforms, &self.path, log)
    }
}

fn choose(project: &Project, wanted: Option<String>) -> Result<usize> {
    let entities = &project.config.entity;
    let Some(wanted) = wanted else {
        let none = || Diagnostic::new("the project has no entity").with_cure("add an [entity.NAME] with a source");
        return entities.first().map(|_| 0).ok_or_else(none);
    };
    let by_id = entities.iter().position(|(_, entity)| entity.id.as_ref().is_some_and(|id| id.value == wanted));
    let name = Pattern::new(wanted.rsplit(':').next().unwrap_or_default());
    by_id.map_or_else(|| Ok(name.select(&Vec::from_iter(entities.names().map(str::to_owned)), "character")?[0]), Ok)
}

/// The clips of a file that the entity plays for just as long. Others were trimmed or retimed, and would not keep step.
fn unedited_source(file: &Path, options: &ReadOptions, entity: &Entity) -> Option<Subject> {
    let mut source = animc_converter::read(&Input::open(file).ok()?, options).ok()?.source;
    let mut asset = source.asset.into_inner();
    asset.clips.retain(|clip| {
        entity.asset.clips.iter().any(|own| own.name == clip.name && (own.duration - clip.duration).abs() < 1e-3)
    });
    source.asset = asset.validate().ok().filter(|asset| !asset.clips.is_empty())?;
    retarget::source(name_of(file), source, Facing::PosZ).ok()
}

fn subject(entity: &Entity, shown: Shown) -> Result<Subject> {
    let scenarios = match shown {
        Shown::Everything => Vec::from_iter(Scenario::of_timeline(entity)),
        Shown::Clips => Vec::new(),
        Shown::Scenarios => scenario::of_project(entity),
    };
    let mut asset = entity.asset.clone().into_inner();
    if shown == Shown::Scenarios {
        let mut played = BTreeSet::new();
        for state in entity.graph.layers.iter().flat_map(|layer| &layer.states) {
            state.tree.walk(&mut |node| played.extend(node.clips().map(|clip| &entity.asset.clips[clip].name)));
        }
        asset.clips.retain(|clip| !played.contains(&clip.name));
    }
    let mut zones = zones::in_clips(&entity.graph, &entity.asset.clips);
    for (index, scenario) in scenarios.iter().enumerate() {
        asset.clips.insert(index, scenario.bake(entity)?);
        zones::add_scenario(&mut zones, entity, scenario)?;
    }

    let mut subject = Subject::new(entity.name.value.clone(), asset.validate()?);
    subject.zones = zones;
    subject.keys = scenarios.iter().map(|scenario| (scenario.name.clone(), Default::default())).collect();
    subject.layers =
        Layers::new(&entity.graph, &entity.asset.clips, (shown == Shown::Everything).then_some(scenarios.len()));
    subject.layers.iter_mut().for_each(|layers| layers.timeline.clone_from(&entity.timeline));
    for (bone, target) in entity.written.targets.iter() {
        let Some(point) = target.at.as_ref().and_then(|at| at.parse::<Point>().ok()?.constant()) else { continue };
        let node = entity.asset.rig.find(bone);
        subject.targets.push(Target { label: format!("target of {}", bone.value), point, node });
    }
    Ok(subject)
}
