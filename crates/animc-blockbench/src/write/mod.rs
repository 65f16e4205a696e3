//! Writes a generic project of version 4.10, which Blockbench 4 and 5 play alike and the server plugins read.
//!
//! The bones, cubes and keys are those of a Bedrock pack. The written bytes are then read again and measured.

mod animation;
mod checksum;
mod groups;
mod ids;
mod model;

use std::collections::BTreeSet;

use animc_addon::{Mixing, Options, Precision, Skeleton, dropped_tracks};
use animc_bedrock::player::AnimationCurves;
use animc_core::measure::{ErrorMetric, MaxError, Playback};
use animc_core::{Clip, Diagnostic, Result, Role, Texture, Validated};
use animc_files::image::encode_png;
use animc_files::json::{minified, print};
use animc_files::names::{self, Identifier};
use animc_files::{Accuracy, Content, Written, counted, note_listing, warning_listing};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::read::{Project, ReadOptions};
pub use checksum::is_own_project;
use ids::Ids;

/// Each group nests two levels of JSON, and the plugins' parser refuses more than 255.
const MAX_DEPTH: usize = 120;
/// Models that are made by hand for servers have far fewer.
const MANY_GROUPS: usize = 256;

/// An asset as a `.bbmodel`. Of the `options`, only those that choose among the source's own bones count.
///
/// # Errors
/// If the tolerance cannot be met, or the bones nest too deeply.
pub fn write(asset: &Validated, identifier: &Identifier, options: &Options, precision: Precision) -> Result<Written> {
    let keep = options.keep.iter().cloned().chain(groups::markers(&asset.rig)).collect();
    let options = Options { keep, retarget: options.retarget.clone(), ..Options::default() };
    let skeleton = Skeleton::of(asset, &options, precision)?;
    if (0..skeleton.bones().len()).any(|bone| skeleton.joints().lineage(bone).count() > MAX_DEPTH) {
        let message = format!("the bones nest more than {MAX_DEPTH} deep, which a project's readers refuse");
        return Err(Diagnostic::new(message).with_code("limit").with_cure("shorten the longest chain"));
    }
    let animated = skeleton.animate(&asset.rig, &asset.clips, precision, Mixing::Alone)?;
    let ids = Ids::new(identifier.id());
    let groups = groups::group_names(&skeleton);
    let tree = model::tree(&skeleton, &groups, identifier, &ids)?;
    let names = clip_names(&asset.clips);
    let (mut animations, mut key_count) = (Vec::new(), 0);
    for ((name, clip), done) in names.iter().zip(&asset.clips).zip(&animated) {
        let (animation, keys) = animation::animation(name, clip, &done.keys, &skeleton, &groups, &ids);
        animations.push(animation);
        key_count += keys;
    }

    let image = skeleton.texture();
    let mut project = json!({
        "meta": {"format_version": "4.10", "model_format": "free", "box_uv": false, checksum::KEY: checksum::UNSIGNED},
        "name": identifier.id(),
        "model_identifier": identifier.id(),
        "resolution": {"width": image.width, "height": image.height},
    });
    project["elements"] = tree.elements.into();
    project["outliner"] = tree.outliner.into();
    project["textures"] = vec![texture(image, identifier.id(), &ids)?].into();
    project["animations"] = animations.into();
    let text = String::from_utf8_lossy(&minified(print(&project).as_bytes())).into_owned();
    let bytes = checksum::sign(&text).unwrap_or(text).into_bytes();

    let worst = measure(&bytes, asset, &skeleton, &groups, precision)?;
    let mut written = Written::new(Content::File(bytes));
    written.accuracy = worst.map(|worst| Accuracy::new(asset, worst, precision.tolerance));
    for (count, noun) in [(tree.group_count, "group"), (skeleton.cube_count(), "cube"), (key_count, "key")] {
        written.summary.push(counted(count, noun));
        written.details.insert(format!("{noun}s"), count.into());
    }
    written.warnings = warnings(asset, &skeleton, &names, tree.oversized);
    if tree.group_count > MANY_GROUPS {
        let message = format!("a server plugin spawns an entity for each of its {} groups", tree.group_count);
        let note = Diagnostic::new(message).with_cure("for a server, convert the meshes with --look blocky");
        written.warnings.push(note.with_summary("too many groups for a server plugin"));
    }
    Ok(written)
}

/// Legal names, since the plugins play `idle` and `walk` by name. A Bedrock id gives its last part, if that is enough.
fn clip_names(clips: &[Clip]) -> Vec<String> {
    let last_parts = clips.iter().map(|clip| match clip.name.strip_prefix("animation.") {
        Some(id) => id.rsplit('.').next().unwrap_or(id),
        None => &clip.name,
    });
    if last_parts.clone().collect::<BTreeSet<_>>().len() < clips.len() {
        return names::of_clips(clips);
    }
    names::unique(last_parts, "clip")
}

fn texture(image: &Texture, name: &str, ids: &Ids) -> Result<Value> {
    Ok(json!({
        "name": format!("{name}.png"),
        "uuid": ids.of("texture", name),
        "id": "0",
        "path": "",
        "folder": "",
        "namespace": "",
        "width": image.width,
        "height": image.height,
        "uv_width": image.width,
        "uv_height": image.height,
        "particle": false,
        "render_mode": "default",
        "frame_time": 1,
        "frame_order_type": "loop",
        "frame_order": "",
        "frame_interpolate": false,
        "visible": true,
        "internal": true,
        "saved": false,
        "source": format!("data:image/png;base64,{}", STANDARD.encode(encode_png(image)?)),
    }))
}

/// The largest error of the project in `bytes` at any instant; `None` if there is no clip.
fn measure(
    bytes: &[u8],
    asset: &Validated,
    skeleton: &Skeleton,
    groups: &[String],
    precision: Precision,
) -> Result<Option<MaxError>> {
    let project = Project::parse(bytes, &ReadOptions { keep_rotated_groups: true, ..ReadOptions::default() })?;
    let mut metric = skeleton.armature().metric(precision.tolerance.metres());
    for probe in &mut metric.probes {
        let name = &groups[probe.played];
        // A locator may be named after its bone, but comes later.
        probe.played = (project.skeleton.find(name))
            .ok_or_else(|| Diagnostic::new(format!("the written project lacks the bone {name:?}")))?;
    }
    let mut worst: Option<MaxError> = None;
    for (index, (clip, animation)) in asset.clips.iter().zip(&project.animations).enumerate() {
        let metric = ErrorMetric { clip: index, span: Some([clip.start, clip.end()]), ..metric.clone() };
        let curves = AnimationCurves::new(&animation.bound, &project.skeleton, 1.0);
        let source = Playback { hides: true, ..Playback::new(&asset.rig, clip) };
        let found = metric.measure(source, Playback { shift: -clip.start, ..curves.playback() }).max;
        worst = Some(worst.map_or(found, |worst| worst.max(found)));
    }
    Ok(worst)
}

fn warnings(asset: &Validated, skeleton: &Skeleton, names: &[String], oversized: Vec<String>) -> Vec<Diagnostic> {
    let renamed = asset.clips.iter().zip(names).filter(|(clip, name)| clip.name != **name);
    let renames = renamed.map(|(clip, name)| format!("{} -> {name}", clip.name));
    let cameras = asset.rig.nodes.iter().filter(|node| node.role == Role::Camera).map(|node| node.name.clone());
    let too_large = format!("ModelEngine takes no group over {} px, and these bones have one", model::LARGEST_GROUP);
    let found = [
        note_listing(renames, "these clips have other names as animations", ["clip", "renamed"]),
        dropped_tracks(asset),
        warning_listing(cameras, "a project cannot play these cameras"),
        warning_listing(oversized, &too_large).map(|warning| warning.with_cure("make the model smaller with --height")),
    ];
    skeleton.warnings().iter().cloned().chain(found.into_iter().flatten()).collect()
}
