//! From an entity's table and its files to its asset and its graph.

mod clips;
mod condition;
mod layers;
mod lints;
mod motions;
mod paint;
mod zones;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use animc_converter::{ClipsFrom, Document, Input, ReadOptions, motion_file};
use animc_core::{Asset, Clip, Diagnostic, Result, Rig, Validated};
use animc_files::{Pattern, text};
use animc_mixer::{Character, Graph, Timeline};
use animc_transform::cubes::{LookMatch, MAX_BUDGET, check_atlas_size};
use animc_transform::retarget::player::{self, Player};
use animc_transform::retarget::{self, Target, TargetKind};
use animc_transform::{Edits, Transforms};

pub use zones::facing_origin;

use crate::config::{self, At, Name, NameOr, Origin, Project, Source, Table};
use crate::kinds::{self, Plan};

/// A character of the project, ready to play or to write.
#[derive(Clone, Debug)]
pub struct Entity {
    pub name: Name,
    /// Laid over the keys of its kind.
    pub written: config::Entity,
    /// What its kind made of it.
    pub plan: Option<Plan>,
    /// With the edited clips, and with the model if it was asked for.
    pub asset: Validated,
    pub from_blender: bool,
    /// Where cubes were fitted to its meshes.
    pub look: Option<LookMatch>,
    pub graph: Graph,
    pub timeline: Option<Timeline>,
}

impl Entity {
    /// For each clip, the blocks that one cycle of it covers, where the project says.
    pub fn strides(&self) -> Vec<Option<f64>> {
        let keys = |clip: &Clip| self.written.clips.iter().find(|(name, _)| name.value == clip.name);
        self.asset.clips.iter().map(|clip| Some(keys(clip)?.1.stride.as_ref()?.value)).collect()
    }

    pub fn character(&self) -> Result<Character<Clip>> {
        Character::new(self.asset.rig.clone(), self.asset.clips.clone(), self.graph.clone())
    }
}

/// A file as it was read, and the edits that the project asks for.
struct Opened {
    source: animc_transform::Source,
    edits: Edits,
    from_blender: bool,
    path: PathBuf,
    /// Where the project names it.
    offset: usize,
}

/// An entity's asset, before its own clips and its kind.
struct Made {
    asset: Asset,
    look: Option<LookMatch>,
    from_blender: bool,
}

/// Loads entities. A source that several of them name is read once.
#[derive(Debug)]
pub struct Loader<'a> {
    project: &'a Project,
    options: ReadOptions,
    /// By path, and by how it was read.
    sources: BTreeMap<(PathBuf, String), (Document, bool)>,
    /// The files that the source stands for, if a command line named several.
    pub(crate) joined: Vec<PathBuf>,
    /// Every file that was read or tried, as often as it was asked for.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// Each file whose clips were put on another rig.
    pub retargets: Vec<(PathBuf, retarget::Report)>,
    /// The meshes of the last entity, and what their lengths were multiplied by.
    pub meshes: Option<(animc_transform::mesh::Scene, f64)>,
}

impl<'a> Loader<'a> {
    pub fn new(project: &'a Project, options: ReadOptions) -> Self {
        Self {
            project,
            options,
            sources: BTreeMap::new(),
            joined: Vec::new(),
            files: Vec::new(),
            warnings: Vec::new(),
            retargets: Vec::new(),
            meshes: None,
        }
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
            let message = format!("the entity {name:?} has no source");
            source.fault(name, message, "give it one, like source = \"model.blend\"")
        })?;
        kinds::check(written, source)?;
        let earlier_retargets = self.retargets.len();
        // A retarget needs the character's shape, even for an output that holds none.
        let rig = kinds::rig_of(written);
        let retargets = rig.is_some() || written.clips.iter().any(|(_, clip)| clip.source.is_some());
        let needs_model = retargets || written.height.is_some() || written.ground || written.kind.is_some();
        let mut own = self.open(rig.as_ref().unwrap_or(file), written.scale.as_ref(), needs_model)?;
        let notes = kinds::place(written, &own.source, &mut own.edits);
        let motions = if rig.is_some() { self.motion_files(file)? } else { Vec::new() };
        let Made { mut asset, look, from_blender } = if motions.is_empty() {
            // Before its cubes are made, so that they are fitted to the clips that it will play.
            if rig.is_some() {
                let motion = self.open(file, None, true)?;
                own.from_blender = motion.from_blender;
                let mut character = own.source.asset.into_inner();
                let target = Target::new(character.clone(), own.source.meshes.clone(), TargetKind::Character);
                character.clips = self.retarget(motion, target, &written.map)?;
                own.source.asset = character.validate().map_err(about)?;
            }
            self.transform(own, written)?
        } else {
            self.join(own, file, &motions, written)?
        };

        clips::apply(written, &mut asset, self)?;
        let mut asset = asset.validate().map_err(about)?.into_inner();
        let mut plan = kinds::plan(written, &mut asset, source, &mut self.warnings)?;
        let mut whole = None;
        if let Some((plan, kind)) = plan.as_mut().zip(written.kind.as_ref()) {
            plan.report.notes.splice(0..0, notes);
            for (clip, measured) in self.retargets[earlier_retargets..].iter_mut().flat_map(|(_, it)| &mut it.clips) {
                if let Some((_, slide)) = plan.slides.iter().find(|(name, _)| name == clip) {
                    measured.error.slide = measured.error.slide.max(*slide);
                }
            }
            whole = Some(self.project.entity_over(index, &plan.keys, kind.offset)?);
        }
        let written = whole.as_ref().unwrap_or(written);
        asset.model.take_if(|_| needs_model && !self.options.model);
        paint::apply(written, &mut asset, self)?;
        let mut asset = asset.validate().map_err(about)?.into_inner();
        let mut graph = layers::graph(written, &asset, source, &mut self.warnings)?;
        graph.zones = zones::zones(written, &asset.rig, &graph, source)?;
        graph.check(asset.rig.nodes.len(), asset.clips.len()).map_err(about)?;
        zones::add_hit_windows(written, &mut asset, &graph, source, &mut self.warnings)?;

        let timeline = written.timeline.as_ref().map(|file| {
            Timeline::parse(&self.read_text(file)?, &graph).map_err(|error| error.in_file(self.project.path_of(file)))
        });
        let (asset, timeline) = (asset.validate().map_err(about)?, timeline.transpose()?);
        Ok(Entity { name: name.clone(), written: written.clone(), plan, asset, from_blender, look, graph, timeline })
    }

    /// The file that `origin` names, how to read it, and the edits that make it face +Z and `size` times as large.
    fn reading(&mut self, origin: &Origin, size: Option<&At<f64>>) -> Result<(Name, ReadOptions, Edits)> {
        let source = &self.project.source;
        let (mut options, mut edits) = (self.options.clone(), Edits::default());
        let (file, unit) = match &origin.value {
            NameOr::Name(path) => (Some(layers::named(origin, path)), None),
            NameOr::Other(given) => {
                given.lay_over(&mut options);
                options.texture = given.texture.as_ref().map(|file| self.existing(file)).transpose()?;
                options.bedrock.bases.extend(given.base.iter().map(|base| self.project.path_of(base)));
                edits.clips = given.clips.iter().map(Pattern::new).collect();
                edits.looping = given.looping.iter().map(Pattern::new).collect();
                edits.strip_root_motion = match &given.strip_root_motion {
                    Some(NameOr::Name(bone)) => Some(Some(Pattern::new(bone))),
                    Some(NameOr::Other(true)) => Some(None),
                    _ => None,
                };
                edits.facing = given.facing.map(|facing| facing.0).unwrap_or_default();
                (given.file.clone(), given.scale.as_ref())
            }
        };
        let file = file.ok_or_else(|| source.fault(origin, "the source names no file", "add file = \"PATH\""))?;
        for factor in unit.into_iter().chain(size) {
            if factor.value <= 0.0 {
                return Err(source.fault(factor, format!("{factor:?} is no scale"), "give a number above 0"));
            }
            edits.scale = Some(edits.scale.unwrap_or(1.0) * factor.value);
        }
        Ok((file, options, edits))
    }

    /// A file, or a built-in player.
    fn open(&mut self, origin: &Origin, size: Option<&At<f64>>, needs_model: bool) -> Result<Opened> {
        let (file, mut options, edits) = self.reading(origin, size)?;
        options.model |= needs_model;
        let offset = origin.offset;
        if let Some(player) = Player::named(&file) {
            let source = animc_transform::Source::new(player::asset(&player.bones()), Default::default())?;
            return Ok(Opened { source, edits, from_blender: false, path: file.value.into(), offset });
        }
        let path = self.existing(&file)?;
        let (document, from_blender) = match self.sources.entry((path.clone(), format!("{options:?}"))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let input = Input::open(&path)?;
                let document = animc_converter::read(&input, &options)?;
                self.warnings.extend_from_slice(&document.warnings);
                new.insert((document, input.format.from_blender))
            }
        };
        self.files.extend_from_slice(&document.files);
        Ok(Opened { source: document.source.clone(), edits, from_blender: *from_blender, path, offset })
    }

    fn transform(
        &mut self,
        Opened { source, edits, path, offset, from_blender }: Opened,
        entity: &config::Entity,
    ) -> Result<Made> {
        let mut transforms = Transforms { edits, ..Transforms::default() };
        entity.lay_over(&mut transforms, &self.project.source)?;
        let mut warnings = Vec::new();
        let meshes = source.meshes.clone();
        let made = transforms.apply(source, &mut warnings);
        warnings = warnings.into_iter().map(|warning| warning.in_file(&path)).collect();
        warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.append(&mut warnings);
        let (asset, report) = made.map_err(|error| self.project.source.locate(offset, error))?;
        self.meshes = Some((meshes, report.scale));
        Ok(Made { asset: asset.into_inner(), look: report.look, from_blender })
    }

    /// The clips of a file, on another rig.
    fn retarget(&mut self, motion: Opened, target: Target, pairs: &Table<Name>) -> Result<Vec<Clip>> {
        let locate = |diagnostic| self.project.source.locate(motion.offset, diagnostic);
        let mut transforms = Transforms { edits: motion.edits, ..Transforms::default() };
        pairs.iter().for_each(|(node, bone)| transforms.map.insert(node, bone));
        let mut warnings = Vec::new();
        let source = motion_file::prepare(motion.source, &target, &mut self.warnings).map_err(locate)?;
        let (asset, report) = transforms.retarget(source, &target, &mut warnings).map_err(locate)?;
        self.warnings.extend(warnings.into_iter().map(locate));
        self.retargets.push((motion.path, report));
        Ok(asset.clips)
    }

    pub(crate) fn read_text(&mut self, file: &Name) -> Result<String> {
        let path = self.existing(file)?;
        Ok(text::decode(&animc_files::read_file(&path)?).map_err(|error| error.in_file(&path))?.into_owned())
    }

    fn existing(&mut self, file: &Name) -> Result<PathBuf> {
        let path = self.project.path_of(file);
        self.files.push(path.clone());
        // The reader says what is wrong with a path that a flag gave.
        if !path.exists() && !self.project.source.is_implied() {
            let message = format!("there is no file {}", path.display());
            return Err(self.project.source.fault(file, message, "paths are relative to this file"));
        }
        Ok(path)
    }
}

impl config::Entity {
    fn lay_over(&self, transforms: &mut Transforms, source: &Source) -> Result<()> {
        if let Some(count) = self.max_cubes.as_ref().filter(|count| !(1..=MAX_BUDGET).contains(&count.value)) {
            return Err(source.fault(count, "no model has that many cubes", format!("give 1 to {MAX_BUDGET}")));
        }
        let check = |side: &At<u32>| check_atlas_size(side.value).map_err(|error| source.locate(side.offset, error));
        transforms.cubes.atlas_size = self.atlas_size.as_ref().map(check).transpose()?;
        transforms.cubes.max_cubes = self.max_cubes.as_ref().map(|count| count.value);
        transforms.cubes.look = self.look.map(|look| look.0);
        transforms.edits.ground |= self.ground;
        // An item has turned its height into a scale.
        let is_item = self.kind.as_ref().is_some_and(|kind| kind.value == config::Kind::Item);
        if let Some(height) = self.height.filter(|_| !is_item) {
            // The source's unit no longer matters.
            transforms.edits.height = Some(height.0);
            transforms.edits.scale = self.scale.as_ref().map(|factor| factor.value);
        }
        transforms.measure_look = true;
        Ok(())
    }
}

impl config::File {
    fn lay_over(&self, options: &mut ReadOptions) {
        options.blend.clips_from = self.clips_from.map_or(options.blend.clips_from, |given| match given {
            config::ClipsFrom::Auto => ClipsFrom::Auto,
            config::ClipsFrom::Actions => ClipsFrom::Actions,
            config::ClipsFrom::Scene => ClipsFrom::Scene,
            config::ClipsFrom::Nla => ClipsFrom::Nla,
            config::ClipsFrom::Markers => ClipsFrom::Markers,
        });
        options.blend.collection = self.collection.clone().or(options.blend.collection.take());
        options.bvh.unit = self.unit.map(|unit| unit.0).or(options.bvh.unit);
        options.bvh.up = self.up.map(|up| up.0).or(options.bvh.up);
        options.bedrock.entity = self.entity.clone().or(options.bedrock.entity.take());
    }
}

/// The layer and the state of each of `names`, which are written `LAYER.STATE`.
pub(crate) fn states(graph: &Graph, names: &[Name], source: &Source) -> Result<Vec<(usize, usize)>> {
    let mut known = Vec::new();
    for (layer, own) in graph.layers.iter().enumerate() {
        let states = own.states.iter().enumerate();
        known.extend(states.map(|(index, state)| (format!("{}.{}", own.name, state.name), (layer, index))));
    }
    names.iter().map(|name| Ok(known[source.find("state", name, known.iter().map(|state| &state.0[..]))?].1)).collect()
}

pub(crate) fn bone(rig: &Rig, name: &Name, source: &Source) -> Result<usize> {
    source.find("bone", name, rig.nodes.iter().map(|node| &node.name[..]))
}
