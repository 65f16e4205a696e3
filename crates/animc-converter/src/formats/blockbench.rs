//! Blockbench projects in and out, through `animc-blockbench`. Their animations are baked as Bedrock's are.

use std::collections::BTreeSet;

use animc_bedrock::Offsets;
use animc_bedrock::player::CompiledEntity;
use animc_blockbench::{Animation, Project};
use animc_core::{Asset, Diagnostic, Result, Validated};
use animc_files::names::Identifier;
use animc_files::{Written, has_extension};
use animc_transform::Source;
use rayon::prelude::*;

use super::bedrock::{Baked, Baker, Constraint, unset_warnings};
use crate::input::Sniffer;
use crate::{Destination, Input, ReadLog, ReadOptions, WriteOptions};

pub(super) const EXTENSIONS: &[&str] = &["bbmodel", "ajblueprint"];

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[],
    owns_key: |key, value| match key {
        "outliner" => true,
        "meta" => value.split('}').next().is_some_and(|meta| meta.contains("\"model_format\"")),
        // A Bedrock file has this key too, and sorting a project's keys puts it first.
        "animation_controllers" => value.starts_with('[') && value.contains("\"outliner\""),
        _ => false,
    },
    resembles: |path, text, keys| {
        keys.contains(&"meta") && keys.contains(&"elements") || has_extension(path, EXTENSIONS) && text.contains('{')
    },
};

pub(super) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    let wanted = animc_blockbench::ReadOptions {
        model: options.model,
        one_texture: options.texture.is_some(),
        inputs: options.bedrock.inputs.clone(),
        ..Default::default()
    };
    let Project { skeleton, rig, reaches, animations, ik, model, meshes, warnings } =
        Project::parse(&input.bytes, &wanted)?;
    log.warnings.extend(warnings);

    let compiled = CompiledEntity::new(skeleton);
    let solve = |offsets: &mut [Offsets]| ik.solve(compiled.skeleton(), offsets);
    let mut baker = Baker::new(None, &reaches, &compiled, (&rig, 0), None, &options.bedrock);
    baker.constraint = Some(Constraint { joints: ik.joints(), apply: &solve });
    let bake = |Animation { name, bound, events }| -> Result<Baked> {
        let about = |diagnostic: Diagnostic| diagnostic.about(format_args!("clip {name:?}"));
        let mut baked = baker.bound(&name, bound).map_err(about)?;
        baked.clip.events = events;
        baked.warnings = baked.warnings.into_iter().map(about).collect();
        Ok(baked)
    };
    let baked: Vec<Result<Baked>> = animations.into_par_iter().map(bake).collect();

    let (mut clips, mut unset) = (Vec::new(), BTreeSet::new());
    for baked in baked {
        let baked = baked?;
        // The angles are found by a clip's name, so clips that share one go without.
        log.euler.entry(baked.clip.name.clone()).and_modify(|euler| euler.clear()).or_insert(baked.euler);
        log.keys.entry(baked.clip.name.clone()).and_modify(|keys| keys.clear()).or_insert(baked.keys);
        clips.push(baked.clip);
        log.warnings.extend(baked.warnings);
        unset.extend(baked.unset);
    }
    log.warnings.extend(unset_warnings(unset));
    let mut asset = Asset::new(rig, clips);
    asset.model = model;
    Source::new(asset, meshes)
}

pub(super) fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    let identifier = Identifier::choose(options.name.as_deref(), &destination.stem)?;
    animc_blockbench::write(asset, &identifier, &options.bedrock, options.precision())
}
