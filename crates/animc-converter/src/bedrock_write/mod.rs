//! Bedrock packs out, and the same files for Java Edition mods.
//!
//! The stages can be called apart: a [`Skeleton`] maps nodes to bones, [`Skeleton::animate`] turns clips into keys, an
//! [`Addon`] gathers the definitions, and [`Packs`] holds its files, merged into a pack that exists or zipped.

mod addon;
mod animation;
mod events;
mod manifest;
mod merge;
mod mods;
mod packs;
mod skeleton;
pub mod switching;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use animc_bedrock::names::{self, Identifier};
use animc_core::measure::Worst;
use animc_core::{Diagnostic, Node, Result, Role, Validated};
use serde_json::{Value, json};

pub use addon::{Addon, Entity};
pub use animc_compactor::bedrock::{Animated, Mixing};
pub use mods::Profile;
pub use packs::Packs;
pub use skeleton::{BoneMap, GivenRig, Skeleton};

use crate::bedrock_read::ENTITY_SCALE;
use crate::datapack::bedrock_camera;
use crate::naming;
use crate::{Accuracy, Content, Destination, Folder, Pattern, Target, WriteOptions, Written};

/// What only Bedrock packs take.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Nodes that get a bone although they move nothing visible: patterns of their source names or legal names.
    pub keep: Vec<String>,
    /// The user's own geometry, to animate in place of one that is made from the source.
    pub rig: Option<GivenRig>,
    /// Pairs for [`Self::rig`] and [`Profile::Emotecraft`] that names alone do not give.
    pub map: BoneMap,
    /// Clips that loop, whatever the source says.
    pub looping: Vec<Pattern>,
    pub profile: Option<Profile>,
    pub hook: Option<Hook>,
}

/// A last change to the files of the packs, before they are zipped.
#[derive(Clone)]
pub struct Hook(Arc<HookFn>);

type HookFn = dyn Fn(&mut Packs) -> Result<()> + Send + Sync;

impl Hook {
    pub fn new(change: impl Fn(&mut Packs) -> Result<()> + Send + Sync + 'static) -> Self {
        Self(Arc::new(change))
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Hook")
    }
}

/// An asset whose clips have keys and names.
struct Conversion<'a> {
    asset: &'a Validated,
    identifier: Identifier,
    skeleton: Skeleton,
    /// The short name of each clip.
    shorts: Vec<String>,
    animated: Vec<Animated>,
}

pub(crate) fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    if options.bedrock.profile.is_some() && options.target == Target::Mcaddon {
        return Err(Diagnostic::new("a mod cannot load an .mcaddon").with_cure("give --profile with --to bedrock"));
    }
    let identifier = Identifier::choose(options.name.as_deref(), &destination.stem)?;
    let adjusted = adjusted(asset, &options.bedrock)?;
    let asset = adjusted.as_ref().unwrap_or(asset);
    let skeleton = Skeleton::of(asset, options)?;
    let animated = skeleton.animate(&asset.rig, &asset.clips, options, Mixing::Alone)?;
    let conversion = Conversion { asset, identifier, skeleton, shorts: names::of_clips(&asset.clips), animated };

    let mut warnings = conversion.skeleton.warnings().to_vec();
    warnings.extend(conversion.changes());
    let content = match options.bedrock.profile {
        Some(profile) => folder(mods::files(&conversion, profile, destination.existing.as_deref(), &mut warnings)?),
        None => conversion.packs(options, destination, &mut warnings)?,
    };
    Ok(Written { warnings, ..conversion.report(content, options) })
}

fn folder(files: packs::Files) -> Content {
    Content::Folder(Folder { files, owned: Vec::new() })
}

/// The asset as the options change it, if they do.
fn adjusted(asset: &Validated, options: &Options) -> Result<Option<Validated>> {
    // The entity that wears a given rig applies its scale itself, so a source that was read from it must not.
    let is_scale = |node: &Node| options.rig.is_some() && node.parent.is_none() && node.name == ENTITY_SCALE;
    if options.looping.is_empty() && !asset.rig.nodes.iter().any(is_scale) {
        return Ok(None);
    }
    let labels: Vec<String> = (0..asset.clips.len()).map(|clip| asset.clip_label(clip)).collect();
    let mut asset = asset.clone().into_inner();
    asset.rig.nodes.iter_mut().filter(|node| is_scale(node)).for_each(|node| node.rest.scale = glam::DVec3::ONE);
    for pattern in &options.looping {
        for clip in pattern.select(&labels, "clip")? {
            asset.clips[clip].looping = animc_core::LoopMode::Loop;
        }
    }
    asset.validate().map(Some)
}

impl Conversion<'_> {
    fn packs(&self, options: &WriteOptions, to: &Destination, warnings: &mut Vec<Diagnostic>) -> Result<Content> {
        let is_addon = options.target == Target::Mcaddon;
        let mut addon = Addon::new(self.identifier.clone(), &self.skeleton);
        for ((short, clip), animated) in self.shorts.iter().zip(&self.asset.clips).zip(&self.animated) {
            addon.add_animation(short, &self.skeleton, clip, &animated.keys);
        }
        switching::add(&mut addon, &self.shorts, &self.asset.clips, is_addon);
        if is_addon {
            let ids: Vec<_> = self.shorts.iter().map(|short| Some(self.identifier.animation(short))).collect();
            let script = bedrock_camera::script(self.asset, &self.identifier.to_string(), &ids, warnings);
            addon.scripts.extend(script.map(|script| (format!("{}_camera.js", self.identifier.id()), script)));
        } else {
            let cameras = self.asset.rig.nodes.iter().filter(|node| node.role == Role::Camera);
            let dropped = naming(cameras.map(|node| node.name.clone()), "a resource pack cannot play these cameras");
            warnings.extend(dropped.map(|warning| warning.with_cure("--to mcaddon adds a script that does")));
        }
        addon.animations_only = !is_addon && options.bedrock.rig.is_some();
        let mut packs = addon.packs(to.existing.as_deref().filter(|_| !is_addon))?;
        if let Some(Hook(change)) = &options.bedrock.hook {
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
        let dropped = naming(scalars, "bones cannot play these tracks, which are left out");
        naming(renames, "these clips have other names as animations").into_iter().chain(dropped)
    }

    fn report(&self, content: Content, options: &WriteOptions) -> Written {
        let Self { asset, identifier, skeleton, shorts, animated } = self;
        let worst = animated.iter().map(|clip| clip.worst).reduce(Worst::max);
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
            accuracy: worst.map(|worst| Accuracy::new(asset, worst, options.tolerance)),
            summary: counts
                .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
                .collect(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            ..Written::new(content)
        }
    }
}
