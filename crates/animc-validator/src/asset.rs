//! Checks `.animc` files, dumps and glTF.

use std::borrow::Cow;
use std::path::Path;

use animc_bedrock::files::ChannelKind;
use animc_converter::{Family, Input, Loaded, ReadOptions};
use animc_core::measure::axis_lengths;
use animc_core::{Asset, Clip, Curve, Diagnostic, KeyValue, LoopMode, PIXELS_PER_METRE, Result, Role, angle_between};
use animc_files::read_file;

use crate::motion::{Course, Moment};
use crate::rules::Rule;
use crate::settings::overspent;
use crate::{Finding, Settings};

/// # Errors
/// If the file, or Blender for it, cannot be opened.
pub(crate) fn check(path: &Path, settings: &Settings) -> Result<Vec<Finding>> {
    let is_failure = |error: &Diagnostic| error.code() == Some("blender");
    let input = match Input::open(path) {
        Ok(input) => input,
        Err(error) if is_failure(&error) || error.code() == Some("io") => return Err(error),
        Err(error) => {
            return Ok(vec![Finding::from_error(&error, path, &text_of(&read_file(path).unwrap_or_default()))]);
        }
    };
    let Loaded { asset, warnings, .. } = match read(&input, &settings.read) {
        Ok(loaded) => loaded,
        Err(error) if is_failure(&error) => return Err(error),
        Err(error) => return Ok(vec![Finding::from_error(&error, path, &text_of(&input.bytes))]),
    };
    let mut findings = damaged_parts(&warnings, &input);
    findings.extend(check_asset(&asset, input.size(), path, settings));
    Ok(findings)
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    animc_files::text::decode(bytes).unwrap_or_default()
}

/// The reader's warnings that are faults of the file, and not things that animc has no use for.
fn damaged_parts(warnings: &[Diagnostic], input: &Input) -> Vec<Finding> {
    /// Each takes a pass over the text to be placed.
    const MOST: usize = 20;
    let rule_of = |warning: &Diagnostic| match warning.code()? {
        "unknown-key" => Some("unknown-field"),
        "structure" | "hierarchy" | "key-order" | "not-finite" => Some("damaged-part"),
        _ => None,
    };
    let faults = warnings.iter().filter_map(|warning| Some((warning, rule_of(warning)?))).take(MOST);
    let finding = |(warning, code)| Finding {
        rule: Rule::for_code(code),
        ..Finding::from_error(warning, &input.path, &text_of(&input.bytes))
    };
    faults.map(finding).collect()
}

fn check_asset(asset: &Asset, size: u64, path: &Path, settings: &Settings) -> Vec<Finding> {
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
    let (rest, seen) = (asset.rig.rest_world(), seen_nodes(asset));
    for (index, clip) in asset.clips.iter().enumerate() {
        let label = format!("clip {:?}", asset.clip_label(index));
        faults.push(("budget-duration", overspent(&label, clip.duration, "s", budget.duration)));
        for (&node, tracks) in clip.tracks.iter().filter(|&(&node, _)| seen[node]) {
            let px = asset.rig.nodes[node].parent.map_or(1.0, |parent| axis_lengths(&rest[parent]).max_element())
                * PIXELS_PER_METRE;
            let track_check = TrackCheck { asset, clip, node };
            let found = (track_check
                .curve(ChannelKind::Position, tracks.translation.as_ref(), |a, b| a.distance(b) * px))
            .chain(
                track_check
                    .curve(ChannelKind::Rotation, tracks.rotation.as_ref(), |a, b| angle_between(a, b).to_degrees()),
            )
            .chain(track_check.curve(ChannelKind::Scale, tracks.scale.as_ref(), |a, b| (a - b).abs().max_element()));
            faults.extend(
                found.map(|(code, what)| (code, Some(format!("in {label}, node {:?} {what}", asset.rig.label(node))))),
            );
        }
    }
    faults.into_iter().filter_map(|(code, message)| Some(Finding::new(code, path, message?))).collect()
}

fn read(input: &Input, options: &ReadOptions) -> Result<Loaded> {
    let loaded = animc_converter::load(input, options, &Default::default())?;
    if input.format.family == Family::Animc
        && let Some(section) = animc_converter::formats::animc::open(input)?.section(animc_mixer::SECTION_TAG)
    {
        animc_mixer::Graph::from_section(section, loaded.asset.rig.nodes.len(), loaded.asset.clips.len())?;
    }
    Ok(loaded)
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

struct TrackCheck<'a> {
    asset: &'a Asset,
    clip: &'a Clip,
    node: usize,
}

impl TrackCheck<'_> {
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
