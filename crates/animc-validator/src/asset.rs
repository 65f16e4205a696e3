//! Checks `.animc` files, dumps and glTF.

use std::path::Path;

use animc_bedrock::files::ChannelKind;
use animc_converter::{Format, Input, ReadOptions};
use animc_core::measure::axis_lengths;
use animc_core::{Asset, Clip, Curve, KeyValue, LoopMode, PIXELS_PER_METRE, Result, Role, Validated, angle_between};

use crate::motion::{Course, Moment};
use crate::settings::overspent;
use crate::{Finding, Settings};

/// # Errors
/// If the file, or Blender for it, cannot be opened.
pub(crate) fn check(path: &Path, settings: &Settings) -> Result<Vec<Finding>> {
    let opened = Input::open(path);
    let (asset, size) = match opened.as_ref().map_err(Clone::clone).and_then(|input| Ok((read(input)?, input.size()))) {
        Ok(found) => found,
        Err(error) if error.code() == Some("blender") || (opened.is_err() && error.code() == Some("io")) => {
            return Err(error);
        }
        Err(error) => {
            let bytes =
                opened.map(|input| input.bytes).or_else(|_| animc_converter::read_file(path)).unwrap_or_default();
            let text = animc_core::text::decode(&bytes).unwrap_or_default();
            return Ok(vec![Finding::from_error(&error, path, &text)]);
        }
    };
    let budget = settings.budget(path);
    let count = |what, amount: u64, unit, limit: Option<u64>| {
        overspent(what, amount as f64, unit, limit.map(|limit| limit as f64))
    };
    let keys: usize = asset.clips.iter().map(Clip::key_count).sum();
    let mut faults = vec![
        ("budget-bytes", count("the file", size, "bytes", budget.bytes)),
        ("budget-keys", count("the file", keys as u64, "keys", budget.keys)),
        ("budget-bones", count("the rig", asset.rig.nodes.len() as u64, "nodes", budget.bones)),
    ];
    let (rest, seen) = (asset.rig.rest_world(), seen_nodes(&asset));
    for (index, clip) in asset.clips.iter().enumerate() {
        let label = format!("clip {:?}", asset.clip_label(index));
        faults.push(("budget-duration", overspent(&label, clip.duration, "s", budget.duration)));
        for (&node, tracks) in clip.tracks.iter().filter(|&(&node, _)| seen[node]) {
            let px = asset.rig.nodes[node].parent.map_or(1.0, |parent| axis_lengths(&rest[parent]).max_element())
                * PIXELS_PER_METRE;
            let judge = Judge { asset: &asset, clip, node };
            let found =
                (judge.curve(ChannelKind::Position, tracks.translation.as_ref(), |a, b| a.distance(b) * px))
                    .chain(judge.curve(ChannelKind::Rotation, tracks.rotation.as_ref(), |a, b| {
                        angle_between(a, b).to_degrees()
                    }))
                    .chain(judge.curve(ChannelKind::Scale, tracks.scale.as_ref(), |a, b| (a - b).abs().max_element()));
            faults.extend(
                found.map(|(code, what)| (code, Some(format!("in {label}, node {:?} {what}", asset.rig.label(node))))),
            );
        }
    }
    Ok(faults.into_iter().filter_map(|(code, message)| Some(Finding::new(code, path, message?))).collect())
}

fn read(input: &Input) -> Result<Validated> {
    let asset = animc_converter::read(input, &ReadOptions::default())?.asset;
    if input.format == Format::Animc
        && let Some(section) = animc_converter::animc::open(input)?.section(animc_mixer::SECTION_TAG)
    {
        animc_mixer::Graph::from_section(section, asset.rig.nodes.len(), asset.clips.len())?;
    }
    Ok(asset)
}

/// Cameras cut, and controls show nothing of their own.
fn seen_nodes(asset: &Asset) -> Vec<bool> {
    let mut seen = vec![false; asset.rig.nodes.len()];
    for (index, node) in asset.rig.nodes.iter().enumerate().rev() {
        seen[index] |= !matches!(node.role, Role::Camera | Role::Control);
        if let Some(parent) = node.parent {
            seen[parent] |= seen[index];
        }
    }
    seen
}

struct Judge<'a> {
    asset: &'a Asset,
    clip: &'a Clip,
    node: usize,
}

impl Judge<'_> {
    fn curve<T: KeyValue>(
        &self,
        kind: ChannelKind,
        curve: Option<&Curve<T>>,
        gap: impl Fn(T, T) -> f64,
    ) -> impl Iterator<Item = (&'static str, String)> {
        let faults = curve.map(|curve| {
            let mut times = curve.times.clone();
            times.dedup();
            let value = |(time, before): Moment| if before { curve.sample_before(time) } else { curve.sample(time) };
            let course = Course {
                kind,
                times: &times,
                gap: &|a, b| gap(value(a), value(b)),
                is_hidden: &|moment| self.is_hidden(moment),
            };
            let pop =
                (self.clip.looping == LoopMode::Loop).then(|| course.pop(self.clip.start, self.clip.end())).flatten();
            [pop.map(|what| ("loop-pop", what)), course.jump().map(|(_, what)| ("sudden-jump", what))]
        });
        faults.into_iter().flatten().flatten()
    }

    fn is_hidden(&self, (time, before): Moment) -> bool {
        let (rig, time) = (&self.asset.rig, if before { time - 1e-4 } else { time });
        let hides = |node| {
            !self.clip.is_visible(rig, node, time) || self.clip.local(rig, node, time).scale.abs().max_element() < 1e-3
        };
        rig.lineage(self.node).any(hides)
    }
}
