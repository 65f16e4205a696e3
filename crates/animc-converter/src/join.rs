//! Puts the clips of several inputs on one rig.

use std::collections::BTreeMap;

use animc_core::{Asset, Clip, Diagnostic, Result};
use animc_transform::retarget::{self, Target, TargetKind};
use animc_transform::{Edits, Source, Transforms};
use rayon::prelude::*;

use crate::{Input, Loaded, ReadLog, ReadOptions, motion_file};

/// The clips of one input, on the rig.
struct Retargeted {
    asset: Asset,
    report: retarget::Report,
}

/// Reads each input, retargets it to [`Transforms::rig`], and makes one asset with all their clips.
///
/// # Errors
/// If any input fails, or none has a clip.
pub fn load_joined(inputs: &[Input], options: &ReadOptions, transforms: &Transforms) -> Result<Loaded> {
    let target = transforms.rig.as_ref().ok_or_else(|| Diagnostic::new("several inputs are joined only with --rig"))?;
    let is_character = target.kind == TargetKind::Character;
    // Clips are chosen by the names that they end up with.
    let each = Transforms {
        edits: Edits { clips: Vec::new(), looping: Vec::new(), ..transforms.edits.clone() },
        map: transforms.map.clone(),
        ..Transforms::default()
    };
    let read = |input: &Input| {
        let mut log = ReadLog::default();
        let made = retargeted(input, options, &each, target, &mut log).map_err(|error| error.in_file(&input.path));
        (made, log)
    };
    let results: Vec<_> = inputs.par_iter().map(read).collect();

    let (mut log, mut joined, mut stems) = (ReadLog::default(), None::<Retargeted>, Vec::new());
    for (input, (made, own)) in inputs.iter().zip(results) {
        log.warnings.extend(own.warnings.into_iter().map(|warning| warning.in_file(&input.path)));
        log.files.extend(own.files);
        let Some(made) = made? else { continue };
        stems.extend(made.asset.clips.iter().map(|_| (Input::stem_of(&input.path), made.asset.clips.len())));
        match &mut joined {
            Some(joined) => joined.append(made).map_err(|error| error.in_file(&input.path))?,
            None => joined = Some(made),
        }
    }
    let nothing = || Diagnostic::new("none of the inputs holds a clip").with_cure("export them with their animations");
    let Retargeted { mut asset, mut report } = joined.ok_or_else(nothing)?;
    tell_names_apart(&mut asset.clips, &stems);
    for ((name, _), clip) in report.clips.iter_mut().zip(&asset.clips) {
        name.clone_from(&clip.name);
    }

    let Edits { clips, looping, scale, height, ground, .. } = transforms.edits.clone();
    let mut edits = Edits { clips, looping, ..Edits::default() };
    if is_character {
        edits = Edits { scale, height, ground, facing: report.facing, ..edits };
    }
    let whole = Transforms {
        edits,
        cubes: transforms.cubes.clone(),
        measure_look: transforms.measure_look,
        ..Default::default()
    };
    let meshes = if is_character { target.meshes.clone() } else { Default::default() };
    let (asset, mut measured) = whole.apply(Source::new(asset, meshes)?, &mut log.warnings)?;
    report.clips.retain(|(name, _)| asset.clips.iter().any(|clip| clip.name == *name));
    measured.retarget = Some(report);
    Ok(Loaded { asset, report: measured, warnings: log.warnings, files: log.files, euler: log.euler })
}

/// `None` for an input in which nothing is animated, such as the character itself among its motions.
fn retargeted(
    input: &Input,
    options: &ReadOptions,
    transforms: &Transforms,
    target: &Target,
    log: &mut ReadLog,
) -> Result<Option<Retargeted>> {
    let document = crate::read(input, &ReadOptions { model: true, ..options.clone() })?;
    (log.warnings, log.files) = (document.warnings, document.files);
    if document.source.asset.clips.iter().all(|clip| clip.tracks.is_empty()) {
        if document.source.asset.rig != target.asset.rig {
            let warning = Diagnostic::new("nothing is animated, so it adds no clip").with_code("no-animation");
            log.warnings.push(warning.with_cure("export it with its animations"));
        }
        return Ok(None);
    }
    let source = motion_file::prepare(document.source, target, &mut log.warnings)?;
    let (asset, report) = transforms.retarget(source, target, &mut log.warnings)?;
    Ok(Some(Retargeted { asset, report }))
}

impl Retargeted {
    fn append(&mut self, other: Self) -> Result<()> {
        let (own, new) = (&mut self.report, other.report);
        let is_bound_alike = own.nodes.iter().zip(&new.nodes).all(|(a, b)| a.zip(*b).is_none_or(|(a, b)| a == b));
        // A Bedrock writer follows the source's own rig where that is like the geometry.
        if self.asset.rig != other.asset.rig || own.keeps_path != new.keeps_path || !is_bound_alike {
            let message = "its rig is not that of the inputs before it, and they cannot share one file";
            return Err(Diagnostic::new(message).with_cure("give -o a folder, or --rig a character with a model"));
        }
        for (node, other) in own.nodes.iter_mut().zip(new.nodes) {
            *node = node.or(other);
        }
        // Only humanoids are measured, and a list with gaps would not line up with the clips.
        let is_whole = own.clips.len() == self.asset.clips.len() && new.clips.len() == other.asset.clips.len();
        own.clips.extend(new.clips);
        own.clips.retain(|_| is_whole);
        self.asset.clips.extend(other.asset.clips);
        Ok(())
    }
}

/// Clips that share a name are called after their files. `stems` has each one's, and how many clips that holds.
fn tell_names_apart(clips: &mut [Clip], stems: &[(String, usize)]) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for clip in clips.iter() {
        *counts.entry(clip.name.clone()).or_default() += 1;
    }
    let mut taken: BTreeMap<String, usize> = BTreeMap::new();
    for (clip, (stem, siblings)) in clips.iter_mut().zip(stems) {
        if counts[&clip.name] > 1 {
            clip.name = if *siblings == 1 { stem.clone() } else { format!("{stem}_{}", clip.name) };
        }
        let repeats = taken.entry(clip.name.clone()).or_default();
        *repeats += 1;
        if *repeats > 1 {
            clip.name = format!("{}_{repeats}", clip.name);
        }
    }
}
