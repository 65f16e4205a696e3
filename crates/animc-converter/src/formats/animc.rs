//! `.animc` in and out.

use std::collections::BTreeMap;

use animc_compactor::animc as search;
use animc_core::{Asset, Clip, Diagnostic, Length, Result, Validated};
use animc_files::{Accuracy, Content, Written};
use animc_format::File;
use animc_transform::Source;
use glam::DVec3;

use crate::input::{Sizes, Sniffer};
use crate::{Destination, Input, OutputFormat, ReadLog, ReadOptions, WriteOptions};

pub(super) const SNIFFER: Sniffer =
    Sniffer::Content { signatures: &[&animc_format::MAGIC], owns_key: |_, _| false, resembles: |_, _, _| false };

/// Opens an input as an `.animc` file, without decoding its motion.
pub fn open(input: &Input) -> Result<File> {
    File::open(input.bytes.clone()).map_err(|error| error.in_file(&input.path))
}

pub(crate) fn read(input: &Input, _: &ReadOptions, _: &mut ReadLog) -> Result<Source> {
    Ok(Source { asset: open(input)?.to_asset()?, meshes: Default::default() })
}

pub(super) fn sizes(input: &Input, asset: &Asset) -> Result<Sizes> {
    let file = open(input)?;
    let mut sizes = Vec::new();
    for section in file.sections() {
        let name = match &section.tag {
            b"META" => "names, clip list and events".to_owned(),
            b"REST" => "rest pose".to_owned(),
            b"MODL" => "model".to_owned(),
            b"MOTN" => {
                sizes.push(("motion shared by clips".to_owned(), file.shared_motion_bytes() as u64));
                let own = file.clips().iter().enumerate();
                sizes.extend(
                    own.map(|(index, clip)| (format!("clip {}", asset.clip_label(index)), clip.motion_bytes as u64)),
                );
                continue;
            }
            tag => format!("section {}", tag.escape_ascii()),
        };
        sizes.push((name, section.bytes.len() as u64));
    }
    Ok((sizes, "header and checksums"))
}

/// The usual tolerance, or a hundredth of the rig's size if that is less, so that a tiny model keeps its motion.
///
/// The size is how far apart the nodes get, or how far they travel if they all share one origin.
pub fn default_tolerance(asset: &Asset) -> Length {
    const SHARE: f64 = 0.01;
    const POSES: u32 = 32;
    /// In metres. A size below it is noise, and a tolerance below it is more than the format is made for.
    const FINEST: f64 = 1e-6;
    let usual = OutputFormat::Animc.default_tolerance();
    let nothing = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let grown = |[low, high]: [DVec3; 2], point: DVec3| [low.min(point), high.max(point)];
    let diagonal = |[low, high]: [DVec3; 2]| (high - low).max(DVec3::ZERO).length();
    let (mut spread, mut travel) = (0.0_f64, nothing);
    for clip in [&Clip::default()].into_iter().chain(&asset.clips) {
        for pose in 0..=if clip.duration > 0.0 { POSES } else { 0 } {
            let worlds = clip.world_pose(&asset.rig, clip.start + clip.duration * f64::from(pose) / f64::from(POSES));
            let around = worlds.iter().map(|world| world.translation).fold(nothing, grown);
            spread = spread.max(diagonal(around));
            travel = [travel[0].min(around[0]), travel[1].max(around[1])];
            if spread * SHARE >= usual.metres() {
                return usual;
            }
        }
    }
    let Some(size) = [spread, diagonal(travel)].into_iter().find(|&size| size > FINEST) else { return usual };
    let distance = travel[0].abs().max(travel[1].abs()).length();
    // One digit is enough, and makes a copy of the rig ask for the same.
    let wanted = (size * SHARE).max(FINEST * distance.max(1.0));
    let unit =
        (0..4).map(|digits| FINEST * f64::from(10_i32.pow(digits))).rfind(|&unit| unit <= wanted).unwrap_or(FINEST);
    usual.same_unit(((wanted / unit).round() * unit).min(usual.metres()))
}

pub(crate) fn write(asset: &Validated, options: &WriteOptions, _: &Destination) -> Result<Written> {
    let labels: Vec<String> = (0..asset.rig.nodes.len()).map(|node| asset.rig.label(node)).collect();
    let mut node_tolerances = BTreeMap::new();
    for (pattern, tolerance) in &options.animc.node_tolerances {
        node_tolerances.extend(pattern.select(&labels, "node")?.into_iter().map(|node| (node, *tolerance)));
    }
    let search = search::Options {
        tolerance: if options.animc.scales_tolerance { default_tolerance(asset) } else { options.tolerance },
        shell: options.shell,
        effort: options.effort,
        open_loop: options.animc.open_loop,
        node_tolerances,
        from_blender: options.from_blender,
        with_model: options.animc.with_model,
        sections: options.animc.sections.clone(),
    };
    let compacted = search::compact(asset, &search)?;
    let tolerance = search.node_tolerances.get(&compacted.worst.node).copied().unwrap_or(search.tolerance);
    let mut written = Written::new(Content::File(compacted.bytes));
    written.accuracy = Some(Accuracy::new(asset, compacted.worst, tolerance));
    if options.animc.with_model && asset.model.is_none() {
        written.warnings.push(Diagnostic::new("it has no boxes or meshes, so --with-model keeps none"));
    }
    Ok(written)
}

/// The warnings for converting an `.animc` with these options: what of it the output will not hold.
pub fn losses(input: &Input, options: &WriteOptions) -> Result<Vec<Diagnostic>> {
    let file = open(input)?;
    let dropped = |what: String, help| Diagnostic::new(format!("{what} is left out")).with_cure(help);
    let mut warnings: Vec<Diagnostic> = (file.sections().filter(|section| !section.is_built_in()))
        .map(|section| dropped(format!("section {}", section.tag.escape_ascii()), "only `animc compact` keeps it"))
        .collect();
    if !options.needs_model() && file.model()?.is_some() {
        warnings.push(dropped("the model".to_owned(), "give --with-model to keep it"));
    }
    if options.format.is_lossy() {
        warnings.push(errors_add_up());
    }
    Ok(warnings)
}

fn errors_add_up() -> Diagnostic {
    Diagnostic::new("errors add up: the new one is measured against this file, which has its own against its source")
        .with_code("lossy-twice")
        .with_cure("convert the source instead, if you have it")
}

/// Codes an `.animc` again with its model and its other sections. If that is no smaller, it stays as it is.
pub fn compact(input: &Input, options: &WriteOptions) -> Result<Written> {
    let file = open(input)?;
    let asset = file.to_asset()?;
    let others = file.sections().filter(|section| !section.is_built_in());
    let mut options = options.clone();
    options.animc.sections = others.map(|section| (section.tag, section.bytes.to_vec())).collect();
    options.animc.with_model = asset.model.is_some();
    // A section of layers masks and mixes the clips.
    options.animc.open_loop |= !options.animc.sections.is_empty();
    match write(&asset, &options, &Destination::default()).and_then(Written::within_tolerance) {
        Ok(mut written) if written.content.bytes() < input.size() => {
            written.warnings.push(errors_add_up());
            return Ok(written);
        }
        // The file as it is meets any tolerance.
        Err(error) if error.code() != Some("tolerance") => return Err(error),
        _ => {}
    }
    let mut kept = Written::new(Content::File(input.bytes.clone()));
    kept.summary.push("already as small as this tolerance allows".to_owned());
    Ok(kept)
}
