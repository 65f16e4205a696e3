//! `.animc` in and out.

use std::collections::BTreeMap;

use animc_compactor::animc as search;
use animc_core::{Asset, Diagnostic, Length, Result, Validated};
use animc_format::{File, Tag};

use crate::{Accuracy, Content, Input, Pattern, ReadLog, ReadOptions, Target, WriteOptions, Written};

/// What only `.animc` outputs take.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether each node is coded apart from its parents' errors, for clips that will be masked or mixed.
    pub open_loop: bool,
    /// Tolerances for the nodes whose names match. The last match counts.
    pub node_tolerances: Vec<(Pattern, Length)>,
    /// Whether the source is Blender, so that the error is bounded along its objects' own axes too.
    pub from_blender: bool,
    pub with_model: bool,
    /// Further sections to store, by tag.
    pub sections: Vec<(Tag, Vec<u8>)>,
}

/// Opens an input as an `.animc` file, without decoding its motion.
pub fn open(input: &Input) -> Result<File> {
    File::open(input.bytes.clone()).map_err(|error| error.in_file(&input.path))
}

pub(crate) fn read(input: &Input, _: &ReadOptions, _: &mut ReadLog) -> Result<Asset> {
    Ok(open(input)?.to_asset()?.into_inner())
}

pub(crate) fn write(asset: &Validated, options: &WriteOptions) -> Result<Written> {
    let labels: Vec<String> = (0..asset.rig.nodes.len()).map(|node| asset.rig.label(node)).collect();
    let mut node_tolerances = BTreeMap::new();
    for (pattern, tolerance) in &options.animc.node_tolerances {
        node_tolerances.extend(pattern.select(&labels, "node")?.into_iter().map(|node| (node, *tolerance)));
    }
    let search = search::Options {
        tolerance: options.tolerance,
        shell: options.shell,
        effort: options.effort,
        open_loop: options.animc.open_loop,
        node_tolerances,
        from_blender: options.animc.from_blender,
        with_model: options.animc.with_model,
        sections: options.animc.sections.clone(),
    };
    let compacted = search::compact(asset, &search)?;
    let tolerance = search.node_tolerances.get(&compacted.worst.node).copied().unwrap_or(options.tolerance);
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
    if options.target != Target::Glb {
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
    let mut written = crate::write(&asset, &options, &crate::Destination::default())?;
    if written.content.bytes() < input.size() {
        written.warnings.push(errors_add_up());
        return Ok(written);
    }
    let mut kept = Written::new(Content::File(input.bytes.clone()));
    kept.summary.push("already as small as this tolerance allows".to_owned());
    Ok(kept)
}
