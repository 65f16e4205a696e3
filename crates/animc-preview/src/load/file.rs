//! Reads an input that is no project, and transforms any.

use std::path::Path;

use animc_converter::formats::animc;
use animc_converter::{EulerClips, Family, Format, Input, ReadLog, ReadOptions, motion_file};
use animc_core::{Asset, Result};
use animc_datapack::read as datapack;
use animc_mixer::{Graph, SECTION_TAG};
use animc_project::Entity;
use animc_transform::{Facing, Source, Transforms};

use super::{pack, retarget, zones};
use crate::compare::Side;
use crate::scene::{Layers, Meshes, Subject};

pub struct Opened {
    pub subject: Subject,
    /// `None` for a data pack.
    pub format: Option<&'static Format>,
    pub euler: EulerClips,
    /// What its clips were retargeted from.
    pub source: Option<Subject>,
    /// Whether it is a pack that a project with layers built.
    pub has_layers: bool,
}

impl Opened {
    pub fn new(subject: Subject, format: Option<&'static Format>) -> Self {
        Self { subject, format, euler: EulerClips::new(), source: None, has_layers: false }
    }

    pub fn side(&self) -> Side<'_> {
        Side { subject: &self.subject, format: self.format, euler: &self.euler }
    }

    /// Applies the transforms, and keeps of all that lies beside the asset what still holds afterwards.
    pub fn transformed(mut self, transforms: &Transforms, path: &Path, log: &mut ReadLog) -> Result<Self> {
        let subject = &mut self.subject;
        // A project's cubes are made already, and its meshes only kept for show.
        let (for_show, to_fit) = match subject.meshes.take() {
            Some(meshes) if subject.asset.model.is_none() => (Some(meshes.clone()), meshes.scene),
            meshes => (meshes, Default::default()),
        };
        let mut source = Source { asset: subject.asset.clone(), meshes: to_fit };
        let nodes = source.asset.rig.nodes.len();
        subject.meshes = for_show;
        if let Some(target) = &transforms.rig {
            source = motion_file::prepare(source, target, &mut log.warnings).map_err(|error| error.in_file(path))?;
            self.source = Some(retarget::source(subject.name.clone(), source.clone(), transforms.edits.facing)?);
            *subject = Subject::new(subject.name.clone(), subject.asset.clone());
            subject.meshes = Some(Meshes { scene: target.meshes.clone(), scale: 1.0 });
        }
        let mut warnings = Vec::new();
        let (asset, report) = transforms.apply(source, &mut warnings).map_err(|error| error.in_file(path))?;
        log.warnings.extend(warnings.into_iter().map(|warning| warning.in_file(path)));
        subject.asset = asset;

        subject.meshes.take_if(|meshes| !is_approximated(&subject.asset, meshes));
        subject.meshes.iter_mut().for_each(|meshes| meshes.scale *= report.scale);
        for zone in &mut subject.zones {
            zone.ends = zone.ends.map(|end| end * report.scale);
            zone.radius *= report.scale;
        }
        if let Some(layers) = subject.layers.as_mut().filter(|_| !transforms.edits.clips.is_empty()) {
            layers.first_clip = None;
        }
        // The angles hold for as long as the nodes keep their places in the rig and their axes.
        if transforms.rig.is_some() || transforms.edits.facing != Facing::PosZ || subject.asset.rig.nodes.len() != nodes
        {
            self.euler.clear();
        }
        Ok(self)
    }
}

/// Whether the cubes only come near the meshes, so that those are worth seeing too.
fn is_approximated(asset: &Asset, meshes: &Meshes) -> bool {
    let has_fitted_cubes = asset.model.iter().flat_map(|model| &model.cubes).any(|cube| cube.stand_in);
    has_fitted_cubes && !meshes.scene.meshes.is_empty() && meshes.scene.fitted.is_empty()
}

pub fn name_of(path: &Path) -> String {
    path.file_name().map_or_else(|| Input::stem_of(path), |name| name.to_string_lossy().into_owned())
}

/// `project` is what the input is compared with, if that is a project's entity.
pub fn open(
    path: &Path,
    options: &ReadOptions,
    transforms: &Transforms,
    project: Option<&Entity>,
    log: &mut ReadLog,
) -> Result<Opened> {
    if let Some(folder) = datapack::folder_of(path) {
        log.files.push(folder.clone());
        let bedrock = &options.bedrock;
        let options = datapack::Options {
            model: bedrock.entity.as_deref(),
            resource_packs: &bedrock.bases,
            allow_outside: options.allow_outside,
        };
        let read = datapack::read(&folder, options, &mut log.warnings);
        let subject = read.and_then(|(name, asset)| Ok(Subject::new(name, asset.validate()?)));
        return Opened::new(subject.map_err(|error| error.in_file(path))?, None).transformed(transforms, path, log);
    }
    log.files.push(path.to_owned());
    let input = Input::open(path)?;
    let opened = if pack::is_pack(&input) {
        let mut own = ReadLog::default();
        let opened = pack::read(&input, name_of(path), options, project, &mut own);
        log.files.append(&mut own.files);
        log.warnings.extend(own.warnings.into_iter().map(|warning| warning.in_file(path)));
        opened.map(|(subject, has_layers)| Opened {
            euler: own.euler,
            has_layers,
            ..Opened::new(subject, Some(input.format))
        })
    } else {
        read(&input, options, log)
    };
    opened.map_err(|error| error.in_file(path))?.transformed(transforms, path, log)
}

fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Opened> {
    let document = animc_converter::read(input, options)?;
    log.warnings.extend(document.warnings);
    log.files.extend(document.files);
    let mut subject = Subject::new(name_of(&input.path), document.source.asset);
    subject.meshes = Some(Meshes { scene: document.source.meshes, scale: 1.0 });
    if input.format.family == Family::Animc
        && let Some(section) = animc::open(input)?.section(SECTION_TAG)
    {
        let clips = &subject.asset.clips;
        let graph = Graph::from_section(section, subject.asset.rig.nodes.len(), clips.len())?;
        subject.zones = zones::in_clips(&graph, clips);
        subject.layers = Layers::new(&graph, clips, Some(0));
    }
    // Rotations that the file holds as Euler angles were baked to more keys than it has.
    for clip in subject.asset.clips.iter().filter(|clip| !document.keys.contains_key(&clip.name)) {
        let Some(euler) = document.euler.get(&clip.name).filter(|euler| !euler.is_empty()) else { continue };
        let keys = subject.keys.entry(clip.name.clone()).or_default();
        for (&node, tracks) in &clip.tracks {
            let mut tracks = tracks.clone();
            let angles = euler.get(&node).filter(|_| tracks.rotation.take().is_some()).map(|curve| &curve.times[..]);
            keys.insert(node, animc_core::merge_times(tracks.key_times().chain(angles)));
        }
    }
    subject.keys.extend(document.keys);
    Ok(Opened { euler: document.euler, ..Opened::new(subject, Some(input.format)) })
}
