//! One asset as packs.

use std::collections::BTreeSet;
use std::path::Path;

use animc_bedrock::ENTITY_SCALE;
use animc_core::measure::MaxError;
use animc_core::{Diagnostic, Node, Result, Role, Validated};
use animc_files::names::{self, Identifier};
use animc_files::{Accuracy, Content, Folder, Written, warning_listing};
use serde_json::{Value, json};

use crate::{Addon, Animated, Hook, Mixing, Options, Precision, Skeleton, camera, mods, packs, switching};

/// The form of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packaging<'a> {
    /// Both packs, as an `.mcaddon`.
    Archive,
    /// The resource pack, merged into the one in this folder if there is one.
    Folder(Option<&'a Path>),
}

/// An asset whose clips have keys and names.
pub(crate) struct Conversion<'a> {
    pub asset: &'a Validated,
    pub identifier: Identifier,
    pub skeleton: Skeleton,
    /// The short name of each clip.
    pub shorts: Vec<String>,
    pub animated: Vec<Animated>,
}

/// # Errors
/// If the options do not fit the asset or each other, or the tolerance cannot be met.
pub fn export(
    asset: &Validated,
    identifier: Identifier,
    options: &Options,
    precision: Precision,
    packaging: Packaging,
) -> Result<Written> {
    if options.profile.is_some() && packaging == Packaging::Archive {
        return Err(Diagnostic::new("a mod cannot load an .mcaddon").with_cure("give --profile with --to bedrock"));
    }
    let existing = if let Packaging::Folder(existing) = packaging { existing } else { None };
    let adjusted = adjusted(asset, options)?;
    let asset = adjusted.as_ref().unwrap_or(asset);
    let skeleton = Skeleton::of(asset, options, precision)?;
    let animated = skeleton.animate(&asset.rig, &asset.clips, precision, Mixing::Alone)?;
    let conversion = Conversion { asset, identifier, skeleton, shorts: names::of_clips(&asset.clips), animated };

    let mut warnings = conversion.skeleton.warnings().to_vec();
    warnings.extend(conversion.changes());
    let content = match options.profile {
        Some(profile) => folder(mods::files(&conversion, profile, existing, &mut warnings)?),
        None => conversion.packs(options, packaging, &mut warnings)?,
    };
    Ok(Written { warnings, ..conversion.report(content, precision) })
}

fn folder(files: packs::Files) -> Content {
    Content::Folder(Folder { files, owned: Vec::new() })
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

impl Conversion<'_> {
    fn packs(&self, options: &Options, packaging: Packaging, warnings: &mut Vec<Diagnostic>) -> Result<Content> {
        let is_addon = packaging == Packaging::Archive;
        let mut addon = Addon::new(self.identifier.clone(), &self.skeleton);
        for ((short, clip), animated) in self.shorts.iter().zip(&self.asset.clips).zip(&self.animated) {
            addon.add_animation(short, &self.skeleton, clip, &animated.keys);
        }
        switching::add(&mut addon, &self.shorts, &self.asset.clips, is_addon);
        if is_addon {
            let ids: Vec<_> = self.shorts.iter().map(|short| Some(self.identifier.animation(short))).collect();
            let script = camera::script(self.asset, &self.identifier.to_string(), &ids, warnings);
            addon.scripts.extend(script.map(|script| (format!("{}_camera.js", self.identifier.id()), script)));
        } else {
            let cameras = self.asset.rig.nodes.iter().filter(|node| node.role == Role::Camera);
            let dropped =
                warning_listing(cameras.map(|node| node.name.clone()), "a resource pack cannot play these cameras");
            warnings.extend(dropped.map(|warning| warning.with_cure("--to mcaddon adds a script that does")));
        }
        addon.animations_only = !is_addon && options.rig.is_some();
        let mut packs = addon.packs(if let Packaging::Folder(existing) = packaging { existing } else { None })?;
        if let Some(Hook(change)) = &options.hook {
            change(&mut packs)?;
        }
        warnings.append(&mut packs.warnings);
        Ok(if is_addon { Content::File(packs.zip()?) } else { folder(packs.resources) })
    }

    /// The clips that have another name, and the tracks that bones cannot play.
    fn changes(&self) -> impl Iterator<Item = Diagnostic> {
        let Self { asset, shorts, .. } = self;
        let renamed = asset.clips.iter().zip(shorts).filter(|(clip, short)| clip.name != **short);
        let renames = renamed.map(|(clip, short)| format!("{} -> {short}", clip.name));
        let mut scalars = BTreeSet::new();
        for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
            let moving =
                tracks.scalars.iter().filter(|(name, curve)| *name != "lens" && curve.constant_value().is_none());
            scalars.extend(moving.map(|(name, _)| format!("{} {name}", asset.rig.label(node))));
        }
        let dropped = warning_listing(scalars, "bones cannot play these tracks, which are left out");
        warning_listing(renames, "these clips have other names as animations").into_iter().chain(dropped)
    }

    fn report(&self, content: Content, precision: Precision) -> Written {
        let Self { asset, identifier, skeleton, shorts, animated } = self;
        let worst = animated.iter().map(|clip| clip.worst).reduce(MaxError::max);
        let keys: usize = animated.iter().map(|clip| clip.keys.count()).sum();
        let counts = [(skeleton.bones().len(), "bone"), (skeleton.cube_count(), "cube"), (keys, "key")];
        let counts = counts.into_iter().filter(|&(count, noun)| count > 0 || noun == "key");
        let nodes = (0..asset.rig.nodes.len()).map(|node| {
            let (bone, locator) = (skeleton.bone_of(node), skeleton.locator_of(node));
            json!({"node": asset.rig.nodes[node].name, "bone": bone, "locator": locator})
        });
        let animations = asset.clips.iter().zip(shorts).zip(animated).map(|((clip, short), done)| {
            json!({"clip": clip.name, "animation": identifier.animation(short), "keys": done.keys.count()})
        });
        let details: [(&str, Value); 6] = [
            ("name", identifier.to_string().into()),
            ("keys", keys.into()),
            ("bones", skeleton.bones().len().into()),
            ("cubes", skeleton.cube_count().into()),
            ("node_bones", nodes.collect()),
            ("animations", animations.collect()),
        ];
        Written {
            accuracy: worst.map(|worst| Accuracy::new(asset, worst, precision.tolerance)),
            summary: counts
                .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
                .collect(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            ..Written::new(content)
        }
    }
}
