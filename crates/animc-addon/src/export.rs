//! One asset as packs.

use std::path::Path;

use animc_bedrock::ENTITY_SCALE;
use animc_core::{Diagnostic, Node, Result, Role, Validated};
use animc_files::names::{self, Identifier};
use animc_files::{Content, Written, warning_listing};

use crate::conversion::Conversion;
use crate::{Addon, Mixing, Options, PackBuilder, Packs, Precision, Skeleton, camera, mods, switching};

/// The form of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packaging<'a> {
    /// Both packs, as an `.mcaddon`.
    Archive,
    /// The resource pack, merged into the one in this folder if there is one.
    Folder(Option<&'a Path>),
}

/// Packs that are still open to additions, such as scripts that aim bones.
pub struct Export {
    pub packs: Packs,
    /// The name of the folders in an archive.
    archive_stem: Option<String>,
    report: Written,
}

impl Export {
    /// # Errors
    /// If the options do not fit the asset or each other, or the tolerance cannot be met.
    pub fn new(
        asset: &Validated,
        identifier: Identifier,
        options: &Options,
        precision: Precision,
        packaging: Packaging,
    ) -> Result<Self> {
        let is_archive = packaging == Packaging::Archive;
        if options.profile.is_some() && is_archive {
            return Err(Diagnostic::new("a mod cannot load an .mcaddon").with_cure("give --profile with --to bedrock"));
        }
        let archive_stem = is_archive.then(|| identifier.id().to_owned());
        let adjusted = adjusted(asset, options)?;
        let asset = adjusted.as_ref().unwrap_or(asset);
        let skeleton = Skeleton::of(asset, options, precision)?;
        let animated = skeleton.animate(&asset.rig, &asset.clips, precision, Mixing::Alone)?;
        let conversion = Conversion { asset, identifier, skeleton, shorts: names::of_clips(&asset.clips), animated };

        let mut packs = Packs::default();
        if let Packaging::Folder(existing) = packaging {
            packs.resources = PackBuilder::open(existing);
        }
        packs.resources.warnings.extend(conversion.skeleton.warnings().iter().cloned().chain(conversion.changes()));
        if let Some(profile) = options.profile {
            mods::add(&conversion, profile, &mut packs.resources)?;
        } else {
            for folder in ["animations", "animation_controllers", "models", "entity"] {
                packs.resources.index(folder)?;
            }
            let mut addon = assemble(&conversion, is_archive, &mut packs.resources.warnings);
            addon.animations_only = !is_archive && options.rig.is_some();
            packs.add(addon)?;
        }
        Ok(Self { packs, archive_stem, report: conversion.report(precision) })
    }

    /// # Errors
    /// If the packs are too large for an archive.
    pub fn finish(self) -> Result<Written> {
        let content = match &self.archive_stem {
            Some(stem) => Content::File(self.packs.zip(stem)?),
            None => Content::Folder(self.packs.resources.folder.output),
        };
        Ok(Written { content, warnings: self.packs.resources.warnings, ..self.report })
    }
}

/// The asset as the options change it, if they do.
fn adjusted(asset: &Validated, options: &Options) -> Result<Option<Validated>> {
    // The entity that wears a given rig applies its scale itself, so a source that was read from it must not.
    let is_scale = |node: &Node| options.rig.is_some() && node.parent.is_none() && node.name == ENTITY_SCALE;
    if !asset.rig.nodes.iter().any(is_scale) {
        return Ok(None);
    }
    let mut asset = asset.clone().into_inner();
    asset.rig.nodes.iter_mut().filter(|node| is_scale(node)).for_each(|node| node.rest.scale = glam::DVec3::ONE);
    asset.validate().map(Some)
}

/// The entity with its clips, their switcher and their cameras.
fn assemble(conversion: &Conversion, has_behavior: bool, warnings: &mut Vec<Diagnostic>) -> Addon {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    let mut addon = Addon::new(identifier.clone(), skeleton);
    for ((short, clip), animated) in shorts.iter().zip(&asset.clips).zip(animated) {
        addon.add_animation(short, skeleton, clip, &animated.keys);
    }
    switching::add(&mut addon, shorts, &asset.clips, has_behavior);
    if has_behavior {
        let ids: Vec<_> = shorts.iter().map(|short| Some(identifier.animation(short))).collect();
        let script = camera::script(asset, &identifier.to_string(), &ids, warnings);
        addon.scripts.extend(script.map(|script| (format!("{}_camera.js", identifier.id()), script)));
    } else {
        let cameras = asset.rig.nodes.iter().filter(|node| node.role == Role::Camera);
        let dropped =
            warning_listing(cameras.map(|node| node.name.clone()), "a resource pack cannot play these cameras");
        warnings.extend(dropped.map(|warning| warning.with_cure("--to mcaddon adds a script that does")));
    }
    addon
}
