//! One entity as an add-on of its own, verified against the mixer.

use std::collections::BTreeSet;

use animc_addon::{Addon, Packs, Precision, Skeleton};
use animc_bedrock::Offsets;
use animc_compactor::bedrock::{Animated, Bounds, Mixing, as_written};
use animc_converter::{OutputFormat, WriteOptions};
use animc_core::measure::{MaxError, Playback};
use animc_core::{Clip, Diagnostic, LoopMode, Result};
use animc_files::Pattern;
use animc_files::names::{self, Identifier};
use animc_mixer::{Graph, Reference, Tree};
use animc_transform::edits::size_warning;
use glam::DVec3;

use super::bounds::BoundingPoints;
use super::layers::{self, ClipKeys};
use super::parameters::{Input, read_property};
use super::playback::PackPlayback;
use super::program::Program;
use super::{euler_filter, gaze};
use crate::blend::select_bones;
use crate::output::{tighten, write_options};
use crate::verifier::{GraphVerifier, Output};
use crate::{Entity, MixError, Mixture, Project, Report, config, kinds};

/// A clip with a stride gets this share of the tolerance, down to so many pixels: a planted foot slides as its error changes.
const GAIT_STRICTNESS: f64 = 0.5;
const FINEST_GAIT_PX: f64 = 0.01;

/// Keys that were fitted for an earlier entity. A variant takes them for the clips that it has in common with it.
#[derive(Default)]
pub(super) struct KeyCache(Vec<(String, Clip, Animated)>);

pub(super) struct Character<'a> {
    entity: &'a Entity,
    id: &'a Identifier,
    pub skeleton: Skeleton,
    options: WriteOptions,
    gaze: Vec<(usize, f64)>,
}

/// The options for an add-on, with the nodes that must get a bone.
pub(super) fn skeleton_options(entity: &Entity, project: &Project) -> Result<WriteOptions> {
    let mut options = write_options(project, OutputFormat::Mcaddon);
    let targets = entity.written.targets.names().filter(|name| entity.asset.rig.find(name).is_some());
    options.bedrock.keep = targets.map(str::to_owned).collect();
    for name in &entity.written.keep {
        let found = select_bones(&entity.asset, &Pattern::new(name.as_str()));
        found.map_err(|error| project.source.locate(name.offset, error))?;
        options.bedrock.keep.push(name.value.clone());
    }
    Ok(options)
}

impl<'a> Character<'a> {
    pub fn new(entity: &'a Entity, id: &'a Identifier, project: &Project) -> Result<Self> {
        let mut options = skeleton_options(entity, project)?;
        let gaze = gaze::nodes(entity, &project.source)?;
        options.bedrock.keep.extend(gaze.iter().map(|(node, _)| entity.asset.rig.label(*node)));
        let skeleton = Skeleton::of(&entity.asset, &options.bedrock, options.precision())?;
        Ok(Self { entity, id, skeleton, options, gaze })
    }

    pub fn addon(&self, program: &Program, inputs: &[Input], fitted: &mut KeyCache) -> Result<(Addon, Report)> {
        let (entity, tolerance) = (self.entity, self.options.tolerance);
        let verifier = GraphVerifier::new(entity, self.options.shell)?;
        let (keys, worst_clip, gaps) = tighten(tolerance, |bound| {
            let (keys, worst_clip) = self.fit(&WriteOptions { tolerance: bound, ..self.options.clone() }, fitted)?;
            let gaps = self.mix_errors(&verifier, &keys)?;
            let steady = gaps.iter().find(|gap| gap.mixture == Mixture::Steady).cloned();
            Ok(((keys, worst_clip, gaps), steady))
        })?;

        let mut addon = self.assemble(&keys, program);
        gaze::add(&mut addon, &self.gaze, &self.skeleton, &self.first_poses(&keys))?;
        addon.cover(Bounds { min: verifier.bounds[0], max: verifier.bounds[1] });
        addon.warnings.extend(self.skeleton.warnings().iter().cloned().chain(self.losses(&keys)));
        addon.warnings.extend(size_warning(&entity.asset));
        let behavior = &mut addon.behavior;
        for (property, input) in inputs.iter().filter_map(|input| Some((input.property.as_ref()?, input))) {
            behavior["description"]["properties"][property] = input.declaration.clone();
            input.events.iter().for_each(|(name, event)| behavior["events"][name] = event.clone());
        }
        let config::Behavior { components, component_groups, events } = &entity.written.behavior;
        for (part, own) in [("components", components), ("component_groups", component_groups), ("events", events)] {
            own.iter().for_each(|(name, value)| behavior[part][name] = value.clone());
        }
        if let Some(plan) = &entity.plan {
            kinds::finish(plan, &mut addon, BoundingPoints::new(&self.skeleton, &entity.asset).around(&keys[&None]));
        }
        let mut report = Report::new(entity, tolerance, worst_clip.error, gaps);
        if worst_clip.clip < entity.asset.clips.len() {
            let MaxError { clip, node, time, .. } = worst_clip;
            report.worst_at = Some((entity.asset.clip_label(clip), entity.asset.rig.label(node), time));
        }
        Ok((addon, report))
    }

    fn mix_errors(&self, verifier: &GraphVerifier<'_>, keys: &ClipKeys) -> Result<Vec<MixError>> {
        let (clips, armature) = (&self.entity.asset.clips, self.skeleton.armature());
        if self.entity.graph.layers.is_empty() {
            return Ok(Vec::new());
        }
        let mut written = Vec::new();
        for (&clip, keys) in keys {
            written.push((clip, as_written(armature.skeleton(), keys)?, clip.map_or(0.0, |clip| -clips[clip].start)));
        }
        let output = Output {
            metric: armature.metric(self.options.tolerance.metres()),
            rig: &armature.skeleton().to_rig(),
            drivers: (0..self.skeleton.bones().len()).map(|bone| armature.driver(bone)).collect(),
            clips: written
                .iter()
                .map(|(clip, curves, shift)| (*clip, Playback { shift: *shift, ..curves.playback() }))
                .collect(),
            is_geometry: true,
        };
        verifier.gaps(&output, |graph| self.playback(graph, keys))
    }

    /// The clips that the layers name; all, where there are no layers.
    fn played_clips(&self) -> BTreeSet<usize> {
        let (layers, mut clips) = (&self.entity.graph.layers, BTreeSet::new());
        for state in layers.iter().flat_map(|layer| &layer.states) {
            state.tree.walk(&mut |node| match node {
                Tree::Add { reference: Reference::Clip(clip, _), .. } => clips.extend([*clip]),
                _ => clips.extend(node.clips()),
            });
        }
        if layers.is_empty() { (0..self.entity.asset.clips.len()).collect() } else { clips }
    }

    /// The keys, and the worst error of a clip alone.
    fn fit(&self, options: &WriteOptions, fitted: &mut KeyCache) -> Result<(ClipKeys, MaxError)> {
        let (asset, rest) = (&self.entity.asset, Clip::default());
        let mixing = if self.entity.graph.layers.is_empty() { Mixing::Alone } else { Mixing::Layered };
        let played = self.played_clips();
        let wanted = played.iter().map(|&clip| (Some(clip), &asset.clips[clip])).chain([(None, &rest)]);
        let cubes = asset.model.as_ref().map(|model| &model.cubes);
        let strides = self.entity.strides();
        let mut places = Vec::new();
        for (is_gait, share) in [(false, 1.0), (true, GAIT_STRICTNESS)] {
            let tolerance = options.tolerance.same_unit(options.tolerance.metres() * share);
            let tolerance = if is_gait && tolerance.px() < FINEST_GAIT_PX { options.tolerance } else { tolerance };
            let setting = format!("{:?}", (&asset.rig, cubes, self.skeleton.bones(), tolerance, mixing));
            let find = |fitted: &KeyCache, clip: &Clip| {
                fitted.0.iter().position(|known| known.0 == setting && known.1 == *clip)
            };
            let own = wanted.clone().filter(|(index, _)| index.is_some_and(|clip| strides[clip].is_some()) == is_gait);
            let new: Vec<Clip> =
                own.clone().map(|(_, clip)| clip).filter(|clip| find(fitted, clip).is_none()).cloned().collect();
            let precision = Precision { tolerance, ..options.precision() };
            let animated = self.skeleton.animate(&asset.rig, &new, precision, mixing)?;
            fitted.0.extend(new.into_iter().zip(animated).map(|(clip, animated)| (setting.clone(), clip, animated)));
            places.extend(own.filter_map(|(index, clip)| Some((index, find(fitted, clip)?))));
        }
        let found = places.iter().map(|&(index, place)| (index, &fitted.0[place].2));
        let errors = found.clone().map(|(index, animated)| MaxError { clip: index.unwrap_or(0), ..animated.worst });
        let worst = errors.max_by(|a, b| a.error.total_cmp(&b.error)).unwrap_or_default();
        let mut keys: ClipKeys = found.map(|(index, animated)| (index, animated.keys.clone())).collect();
        self.filter_angles(&mut keys);
        Ok((keys, worst))
    }

    /// The clip with which the character starts, if it has layers.
    fn first_clip(&self) -> Option<usize> {
        let mut first = None;
        self.entity.graph.layers.first()?.states[0].tree.walk(&mut |node| first = first.or(node.clips().next()));
        first
    }

    /// Poses from all through [`Self::first_clip`].
    fn first_poses(&self, keys: &ClipKeys) -> Vec<Vec<Offsets>> {
        const COUNT: u32 = 8;
        let clip = self.first_clip();
        let step = clip.map_or(0.0, |clip| self.entity.asset.clips[clip].duration / f64::from(COUNT));
        let pose = |time: f64| keys[&clip].bones.iter().map(|bone| bone.play(time)).collect();
        (0..COUNT).map(|index| pose(step * f64::from(index))).collect()
    }

    /// Brings the angles of all clips near to those with which the character starts.
    fn filter_angles(&self, keys: &mut ClipKeys) {
        if self.entity.graph.layers.is_empty() {
            return;
        }
        let anchors: Vec<DVec3> = keys[&self.first_clip()].bones.iter().map(|bone| bone.play(0.0).rotation).collect();
        for (clip, keys) in keys {
            let loops = clip.is_some_and(|clip| self.entity.asset.clips[clip].looping == LoopMode::Loop);
            for ((bone, joint), &anchor) in keys.bones.iter_mut().zip(self.skeleton.joints().joints()).zip(&anchors) {
                euler_filter::filter(&mut bone.rotation, joint.rotation, anchor, loops);
            }
        }
    }

    fn assemble(&self, keys: &ClipKeys, program: &Program) -> Addon {
        let asset = &self.entity.asset;
        let mut addon = Addon::new(self.id.clone(), &self.skeleton);
        if program.machines.is_empty() {
            let shorts = names::of_clips(&asset.clips);
            for (index, (short, clip)) in shorts.iter().zip(&asset.clips).enumerate() {
                addon.add_animation(short, &self.skeleton, clip, &keys[&Some(index)]);
            }
            addon.switch_between(&shorts, &asset.clips);
        } else {
            layers::add(&mut addon, program, asset, &self.skeleton, keys);
        }
        addon
    }

    /// A parameter that is Molang cannot be set from outside, so for the verifier all are properties.
    fn playback(&self, graph: &Graph, keys: &ClipKeys) -> Result<PackPlayback> {
        let properties: Vec<String> = (0..graph.parameters.len()).map(|index| format!("animc:p{index}")).collect();
        let inputs: Vec<String> = properties.iter().map(|name| read_property(name)).collect();
        let packs =
            Packs::of(self.assemble(keys, &Program::new(graph, &self.entity.asset.clips, Vec::new(), &inputs)))?;
        PackPlayback::new(packs, properties, &self.skeleton, &self.entity.asset.rig)
    }

    fn losses(&self, keys: &ClipKeys) -> impl Iterator<Item = Diagnostic> {
        let clips = self.entity.asset.clips.iter().enumerate();
        let (played, mut unplayed): (Vec<_>, Vec<_>) = clips.partition(|(index, _)| keys.contains_key(&Some(*index)));
        // A kind plays the clips that it has roles for, and says which.
        let edited = &self.entity.written.clips;
        unplayed.retain(|(_, clip)| self.entity.plan.is_none() || edited.names().any(|name| name == clip.name));
        let has_scalars = |clip: &Clip| {
            let mut curves = clip.tracks.values().flat_map(|tracks| tracks.scalars.values());
            curves.any(|curve| curve.constant_value().is_none())
        };
        let with_scalars = played.into_iter().filter(|(_, clip)| has_scalars(clip)).collect();
        let losses = [
            (unplayed, "no state plays these clips, so the packs leave them out"),
            (with_scalars, "bones cannot play the morph weights or lenses of these clips"),
        ];
        losses.into_iter().filter(|(clips, _)| !clips.is_empty()).map(|(clips, what)| {
            let names: Vec<String> = clips.iter().map(|(index, _)| self.entity.asset.clip_label(*index)).collect();
            Diagnostic::new(format!("{what}: {}", names.join(", ")))
        })
    }
}
