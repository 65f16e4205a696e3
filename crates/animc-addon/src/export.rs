//! One asset as packs.

use std::collections::BTreeSet;
use std::path::Path;

use animc_core::{Diagnostic, Result, Role, Validated};
use animc_files::names::{self, Identifier};
use animc_files::{Content, OnEdit, Written, warning_listing};
use animc_transform::retarget::Method;
use serde_json::{Map, Value};

use crate::conversion::Conversion;
use crate::{Addon, Mixing, Options, PackBuilder, PackVersion, Packs, Precision, Profile, Skeleton, camera, mods};

/// Where the output goes.
#[derive(Clone, Copy, Debug)]
pub struct Packaging<'a> {
    /// Both packs as an `.mcaddon`, or else the resource pack as a folder.
    pub is_archive: bool,
    /// The output, if it exists.
    pub existing: Option<&'a Path>,
    pub on_edit: OnEdit,
}

/// Packs that are still open to additions, such as scripts that aim bones.
pub struct Export {
    pub packs: Packs,
    /// The name of the folders in an archive.
    archive_stem: Option<String>,
    version: Option<PackVersion>,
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
        let Packaging { is_archive, existing, on_edit } = packaging;
        if options.profile.is_some() && is_archive {
            return Err(Diagnostic::new("a mod cannot load an .mcaddon").with_cure("give --profile with --to bedrock"));
        }
        let archive_stem = is_archive.then(|| identifier.id().to_owned());
        let owner = identifier.to_string();
        let mut packs = Packs::for_archive(existing.filter(|_| is_archive), &owner);
        if !is_archive {
            let mut pack = PackBuilder::open(existing, &owner, on_edit);
            match options.profile {
                Some(profile) => mods::index(profile, &identifier, &mut pack)?,
                None => pack.index_all()?,
            }
            packs = Packs::for_resources(pack)?;
        }
        let shorts = names::of_clips(&asset.clips);
        let ids: BTreeSet<String> = shorts.iter().map(|short| identifier.animation(short)).collect();
        let earlier = packs.resources.earlier_animations(&identifier, |id| ids.contains(id))?;
        let skeleton = Skeleton::of(asset, &keeping_bones(options, asset, &earlier), precision)?;
        let animated = skeleton.animate(&asset.rig, &asset.clips, precision, Mixing::Alone)?;
        let conversion = Conversion { asset, identifier, skeleton, shorts, animated };

        packs.resources.warnings.extend(conversion.skeleton.warnings().iter().cloned().chain(conversion.changes()));
        if let Some(profile) = options.profile {
            mods::add(&conversion, profile, &mut packs.resources)?;
        } else {
            let mut addon = assemble(&conversion, is_archive, &mut packs.resources.warnings);
            addon.animations_only = !is_archive && options.rig.is_some();
            packs.add(addon)?;
            packs.warn_of_dropped_clips(&conversion.identifier, &conversion.shorts)?;
        }
        let version = options.pack_version.filter(|_| options.profile.is_none());
        let mut report = conversion.report(precision);
        let has_own_bones = options.rig.is_none() && options.profile != Some(Profile::Emotecraft);
        if let Some(retarget) = options.retarget.as_ref().filter(|own| own.method == Method::Humanoid && !has_own_bones)
        {
            conversion.remeasure(retarget).add_to(&mut report);
        }
        Ok(Self { packs, archive_stem, version, report })
    }

    /// # Errors
    /// If a file cannot be read, or the packs are too large for an archive.
    pub fn finish(self) -> Result<Written> {
        let Self { packs, archive_stem, version, mut report } = self;
        if let Some(stem) = archive_stem {
            report.content = Content::File(packs.into_archive(&stem, version, &mut report.warnings)?);
            return Ok(report);
        }
        let companion = packs.companion.folder.root().map(Path::to_owned);
        let [resources, behavior] = packs.into_folders(version, &mut report.warnings)?;
        report.companion = companion.filter(|_| !behavior.files.is_empty()).map(|path| (path, behavior));
        report.content = Content::Folder(resources);
        Ok(report)
    }
}

/// The options, with a bone for each node that the `earlier` animations move, though the asset's own clips may not.
fn keeping_bones(options: &Options, asset: &Validated, earlier: &Map<String, Value>) -> Options {
    let moved: BTreeSet<&String> =
        earlier.values().filter_map(|animation| animation["bones"].as_object()).flat_map(Map::keys).collect();
    let mut options = options.clone();
    options.keep.extend(names::of_nodes(&asset.rig).into_iter().filter(|name| moved.contains(name)));
    options
}

/// The entity with its clips, their switcher and their cameras.
fn assemble(conversion: &Conversion, has_behavior: bool, warnings: &mut Vec<Diagnostic>) -> Addon {
    let Conversion { asset, identifier, skeleton, shorts, animated } = conversion;
    let mut addon = Addon::new(identifier.clone(), skeleton);
    for ((short, clip), animated) in shorts.iter().zip(&asset.clips).zip(animated) {
        addon.add_animation(short, skeleton, clip, &animated.keys);
    }
    addon.switch_between(shorts, &asset.clips);
    let mut camera_warnings = Vec::new();
    match camera::script(asset, identifier, shorts, &mut camera_warnings) {
        Some(script) if has_behavior => {
            addon.scripts.insert(format!("{}_camera.js", identifier.id()), script);
            addon.script_api = camera::SCRIPT_API;
            warnings.append(&mut camera_warnings);
        }
        Some(_) => {
            let cameras = asset.rig.nodes.iter().filter(|node| node.role == Role::Camera);
            let dropped =
                warning_listing(cameras.map(|node| node.name.clone()), "a resource pack cannot play these cameras");
            warnings.extend(dropped.map(|warning| warning.with_cure("--to mcaddon adds a script that does")));
        }
        None => {}
    }
    addon
}
