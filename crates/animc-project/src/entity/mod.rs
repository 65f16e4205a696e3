//! From an entity's table and its files to its asset and its graph.

mod clips;
mod condition;
mod layers;
mod paint;
mod zones;

use std::collections::BTreeMap;
use std::path::PathBuf;

use animc_converter::{Edits, Input, Loaded, ReadOptions};
use animc_core::{Clip, Diagnostic, Result, Rig, Validated, text};
use animc_mixer::{Character, Graph, Timeline};

pub use zones::facing_origin;

use crate::config::{self, Name, Project, Source};

/// A character of the project, ready to play or to write.
#[derive(Clone, Debug)]
pub struct Entity {
    pub name: Name,
    pub written: config::Entity,
    /// With the edited clips, and with the model if it was asked for.
    pub asset: Validated,
    pub graph: Graph,
    pub timeline: Option<Timeline>,
}

impl Entity {
    pub fn character(&self) -> Result<Character<Clip>> {
        Character::new(self.asset.rig.clone(), self.asset.clips.clone(), self.graph.clone())
    }
}

/// Loads entities. A source that several of them name is read once.
#[derive(Debug)]
pub struct Loader<'a> {
    project: &'a Project,
    options: ReadOptions,
    sources: BTreeMap<PathBuf, Loaded>,
    /// Every file that was read or tried, as often as it was asked for.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    pub fn new(project: &'a Project, options: ReadOptions) -> Self {
        Self { project, options, sources: BTreeMap::new(), files: Vec::new(), warnings: Vec::new() }
    }

    pub fn project(&self) -> &'a Project {
        self.project
    }

    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// The entity at this place in [`config::Config::entity`].
    pub fn entity(&mut self, index: usize) -> Result<Entity> {
        let ((name, written), source) = (&self.project.config.entity[index], &self.project.source);
        let about = |error: Diagnostic| source.locate(name.offset, error);
        let file = written.source.as_ref().ok_or_else(|| {
            source.fault(
                name,
                format!("the entity {name:?} has no source"),
                "give it one, like source = \"model.blend\"",
            )
        })?;
        let (scale, facing) = (written.scale.as_ref(), written.facing.map(|facing| facing.0).unwrap_or_default());
        let edits = Edits { scale: scale.map(|scale| scale.value), facing, ..Edits::default() };
        let scaled = edits.apply(self.read(file)?);
        let mut asset =
            scaled.map_err(|error| source.locate(scale.map_or(name.offset, |at| at.offset), error))?.into_inner();

        clips::apply(written, &mut asset, self)?;
        paint::apply(written, &mut asset, self)?;
        let mut asset = asset.validate().map_err(about)?.into_inner();
        let mut graph = layers::graph(written, &asset, source)?;
        graph.zones = zones::zones(written, &asset.rig, source)?;
        graph.check(asset.rig.nodes.len(), asset.clips.len()).map_err(about)?;
        zones::add_hit_windows(written, &mut asset, &graph, source, &mut self.warnings)?;

        let timeline = written.timeline.as_ref().map(|file| {
            Timeline::parse(&self.read_text(file)?, &graph).map_err(|error| error.in_file(self.project.path_of(file)))
        });
        let (asset, timeline) = (asset.validate().map_err(about)?, timeline.transpose()?);
        Ok(Entity { name: name.clone(), written: written.clone(), asset, graph, timeline })
    }

    fn read(&mut self, file: &Name) -> Result<Validated> {
        let path = self.existing(file)?;
        let loaded = match self.sources.get(&path) {
            Some(loaded) => loaded,
            None => {
                let loaded = animc_converter::read(&Input::open(&path)?, &self.options)?;
                self.warnings.extend_from_slice(&loaded.warnings);
                self.sources.entry(path).or_insert(loaded)
            }
        };
        self.files.extend_from_slice(&loaded.files);
        Ok(loaded.asset.clone())
    }

    pub(crate) fn read_text(&mut self, file: &Name) -> Result<String> {
        let path = self.existing(file)?;
        Ok(text::decode(&animc_converter::read_file(&path)?).map_err(|error| error.in_file(&path))?.into_owned())
    }

    fn existing(&mut self, file: &Name) -> Result<PathBuf> {
        let path = self.project.path_of(file);
        self.files.push(path.clone());
        if !path.exists() {
            let message = format!("there is no file {}", path.display());
            return Err(self.project.source.fault(file, message, "paths are relative to this file"));
        }
        Ok(path)
    }
}

pub(crate) fn bone(rig: &Rig, name: &Name, source: &Source) -> Result<usize> {
    source.find("bone", name, rig.nodes.iter().map(|node| &node.name[..]))
}
