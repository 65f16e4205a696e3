//! An entity as an `.animc` file, with its graph.

use animc_converter::{Destination, OutputFormat};
use animc_core::{Clip, Result, measure};
use animc_files::Content;
use animc_format::{DecodedClip, File};
use animc_mixer::{Character, Player, SECTION_TAG};
use glam::DAffine3;

use crate::output::{counted_error, tighten, write_options};
use crate::verifier::{GraphVerifier, Output, Playback};
use crate::{Entity, Loader, Report};

pub(crate) fn write(entity: &Entity, loader: &mut Loader) -> Result<(Content, Report)> {
    let project = loader.project();
    let mut options = write_options(project, OutputFormat::Animc);
    let has_layers = !entity.graph.layers.is_empty();
    options.from_blender = entity.from_blender;
    options.animc.open_loop = has_layers;
    options.animc.with_model = project.config.output.with_model;
    options.animc.sections = vec![(SECTION_TAG, entity.graph.to_section()?)];
    if project.config.tolerance.animc.is_none() {
        options.tolerance = animc_converter::formats::animc::default_tolerance(&entity.asset);
    }
    let (tolerance, verifier) = (options.tolerance, GraphVerifier::new(entity, options.shell)?);

    let outcome = tighten(tolerance, |bound| {
        options.tolerance = bound;
        let written = animc_converter::write(&entity.asset, &options, &Destination::default())?;
        let gaps = match &written.content {
            Content::File(bytes) => {
                let file = File::open(bytes.clone())?;
                let (decoded, at_rest) = (file.to_asset()?, Clip::default());
                let clips =
                    decoded.clips.iter().enumerate().map(|(index, clip)| (Some(index), clip)).chain([(None, &at_rest)]);
                let output = Output {
                    metric: verifier.metric(tolerance),
                    rig: &decoded.rig,
                    drivers: (0..decoded.rig.nodes.len()).map(Some).collect(),
                    clips: clips.map(|(index, clip)| (index, measure::Playback::new(&decoded.rig, clip))).collect(),
                    is_geometry: false,
                };
                verifier.gaps(&output, |graph| {
                    let clips = (0..file.clips().len()).map(|clip| file.decode_clip(clip)).collect::<Result<_>>()?;
                    Ok(Player::new(&Character::new(file.rig().clone(), clips, graph.clone())?))
                })?
            }
            Content::Folder(_) => Vec::new(),
        };
        let worst = gaps.iter().max_by(|a, b| counted_error(a).total_cmp(&counted_error(b))).cloned();
        Ok(((written, gaps), worst))
    });
    let (written, gaps) = outcome.map_err(|error| project.source.locate(entity.name.offset, error))?;
    loader
        .warnings
        .extend(written.warnings.into_iter().map(|warning| project.source.locate(entity.name.offset, warning)));
    let clips = written.accuracy.map_or(0.0, |accuracy| accuracy.error.metres());
    Ok((written.content, Report::new(entity, tolerance, clips, gaps)))
}

impl Playback for Player<DecodedClip> {
    fn step(&mut self, seconds: f64, parameters: &[f64], pose: &mut [Option<DAffine3>]) -> Result<()> {
        parameters.iter().enumerate().for_each(|(parameter, &value)| self.set(parameter, value));
        self.advance(seconds, |_| {});
        pose.iter_mut().zip(self.world_pose()).for_each(|(played, &world)| *played = Some(world));
        Ok(())
    }
}
