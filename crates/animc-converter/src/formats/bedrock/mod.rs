//! Bedrock geometry and animations out, and in from a file, a pack folder or an archive.

mod bake;
mod decimate;
mod fit;
mod layers;
mod lookup;
mod model;
mod mods;
mod on_player;
mod pairs;
mod sizes;
mod subject;
mod texture;
mod timing;
mod walking;
mod write;

use std::collections::BTreeSet;

use animc_bedrock::files::{Geometry, PropertyKind};
use animc_bedrock::player::{CompiledEntity, NOT_FINITE, Player, Renderer};
use animc_bedrock::space::{model_to_gltf, model_to_gltf_matrix, world_to_model};
use animc_bedrock::{ENTITY_SCALE, Library, Pack, Skeleton};
use animc_core::limits::MAX_CLIPS;
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Asset, Diagnostic, Node, Result, Rig, Role, Transform};
use animc_files::name_list;
use animc_transform::Source;
use glam::DVec3;
use rayon::prelude::*;

use crate::input::Sniffer;
use crate::{BedrockOptions, Input, ReadLog, ReadOptions};
pub(crate) use bake::{Baked, Baker, Constraint};
pub use decimate::decimate;
use layers::{Drawing, Visibility};
pub use on_player::OnPlayer;
pub(crate) use pairs::{Counterparts, counterparts};
pub use subject::{Subject, open_with_geometry};
pub use timing::LONGEST as LONGEST_BAKE;
pub use write::given_rig;
pub(crate) use {sizes::sizes, write::export, write::write};

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[b"PK\x03\x04", b"PK\x05\x06"],
    owns_key: |key, value| match key {
        "format_version" | "animation_controllers" | "render_controllers" => true,
        "animations" => value.starts_with('{'),
        _ => key.starts_with("minecraft:") || key.starts_with("geometry."),
    },
    resembles: |_, _, _| false,
};

/// The packs of an input, and the name of the input's own file if it is one JSON file.
pub fn open(input: &Input, allow_outside: bool) -> Result<(Library, Option<String>)> {
    let (pack, own) = if input.is_folder() {
        (Pack::from_folder(&input.path, allow_outside)?, None)
    } else if input.is_archive() {
        (Pack::from_bytes(&input.path, input.bytes.clone())?, None)
    } else {
        let (pack, own) = Pack::around(&input.path, input.bytes.clone(), allow_outside);
        (pack, Some(own))
    };
    Ok((Library::new(pack.inside()?), own))
}

pub(crate) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    let (library, own) = open_with_geometry(input, &options.bedrock, log)?;
    let subject = Subject::choose(&library, own.as_deref(), &options.bedrock, log)?;
    Source::new(read_subject(&library, &subject, options, log)?, Default::default())
}

/// The chosen entity, geometry and animations as an asset.
pub fn read_subject(
    library: &Library,
    subject: &Subject<'_>,
    options: &ReadOptions,
    log: &mut ReadLog,
) -> Result<Asset> {
    let (with_model, given_texture, options) = (options.model, options.texture.as_deref(), &options.bedrock);
    if subject.animations.len() > MAX_CLIPS {
        return Err(Diagnostic::new(format!("there are more than {MAX_CLIPS} animations")).with_code("limit"));
    }
    let drawing = Drawing::new(library, subject)?;
    let Drawing { merged: geometry, skeleton, .. } = &drawing;
    let compiled = subject.compiled(library, skeleton.clone())?;
    let mut first_frame = start(compiled.clone(), options)?;
    let (rig, first_joint) = build_rig(geometry, skeleton, first_frame.scale(), log);

    let with_model = with_model && geometry.bones.iter().any(|bone| !bone.cubes.is_empty());
    let rendered = subject.entity.filter(|_| with_model && subject.is_whole);
    let renderer = rendered.map(|entity| Renderer::new(library, entity)).transpose()?;
    let reaches = skeleton.reaches(geometry, DEFAULT_SHELL.px());
    let entity = subject.entity.map(|entity| entity.item);
    let baker_with = |options| Baker::new(entity, &reaches, &compiled, (&rig, first_joint), renderer.as_ref(), options);
    let walk = walking::Walk::new(options)?;
    let walker = walk.as_ref().map(|walk| baker_with(&walk.moving));
    let mut baker = baker_with(options);
    baker.walker = walk.as_ref().zip(walker.as_ref());
    let mut baked: Vec<Result<Baked>> =
        subject.animations.par_iter().map(|(name, found)| baker.animation(name, *found)).collect();
    if let Some(entity) = subject.entity.filter(|_| options.live) {
        baked.insert(0, baker.live(compiled.clone().animating(library, entity, &mut log.warnings)?));
    }
    let (mut clips, mut histories, mut unset) = (Vec::new(), Vec::new(), BTreeSet::new());
    for baked in baked {
        let baked = baked?;
        log.euler.insert(baked.clip.name.clone(), baked.euler);
        log.keys.insert(baked.clip.name.clone(), baked.keys);
        clips.push(baked.clip);
        histories.push(baked.layers);
        log.warnings.extend(baked.warnings);
        unset.extend(baked.unset);
    }
    log.warnings.extend(mods::unknown_easings(subject.animations.iter().map(|(_, found)| *found)));
    subject.warn_of_missing_bones(geometry, skeleton, log);

    let mut asset = Asset::new(rig.clone(), clips);
    if with_model {
        let at_rest = renderer.as_ref().map(|renderer| first_frame.layers(renderer)).transpose()?.unwrap_or_default();
        let visibility = Visibility::new(&drawing, at_rest, histories);
        if let Some((entity, renderer)) = rendered.zip(renderer.as_ref()).filter(|_| options.geometry.is_none()) {
            visibility.warn_of_what_is_left_out(entity.item, renderer, log);
        }
        let parts = visibility.parts(first_joint, &mut asset);
        let atlas = texture::atlas(library, subject, &drawing, &parts, given_texture, log)?;
        asset.model = Some(model::build(&drawing, &parts, atlas, log)?);
    }
    log.warnings.extend(unset_warnings(unset));
    Ok(asset)
}

/// The points that the entity's float properties `NAME_x`, `NAME_y` and `NAME_z` or its scripts give, in glTF space.
pub fn target_points(input: &Input, options: &BedrockOptions) -> Result<Vec<(String, DVec3)>> {
    let log = &mut ReadLog::default();
    let (library, own) = open_with_geometry(input, options, log)?;
    let subject = Subject::choose(&library, own.as_deref(), options, log)?;
    let behaviour = subject.entity.and_then(|entity| library.behaviour(&entity.identifier, entity.source));
    let declared =
        behaviour.iter().flat_map(|found| &found.item.properties).filter(|it| it.kind == PropertyKind::Float);
    let given = options.inputs.names().filter_map(|name| name.strip_prefix("query.property('")?.strip_suffix("')"));
    let names: BTreeSet<&str> = declared.map(|property| property.name.as_str()).chain(given).collect();

    let mut player = start(subject.compiled(&library, Skeleton::default())?, options)?;
    let mut ask = |text: String| {
        text.parse().ok().and_then(|program| player.evaluate(&program).ok()).map_or(0.0, |value| value.number().into())
    };
    let position = DVec3::from_array([0, 1, 2].map(|axis| ask(format!("q.position({axis})"))));
    let to_model = world_to_model(position, ask("q.body_y_rotation".to_owned()), 1.0);
    let is_point = |name: &&str| ["y", "z"].iter().all(|axis| names.contains(format!("{name}_{axis}").as_str()));
    let point = |name: &str| {
        let world = DVec3::from_array(["x", "y", "z"].map(|axis| ask(format!("q.property('{name}_{axis}')"))));
        (name.to_owned(), model_to_gltf(to_model.transform_point3(world)))
    };
    let mut points: Vec<_> =
        names.iter().filter_map(|name| name.strip_suffix("_x")).filter(is_point).map(point).collect();

    // The scripts that animc writes keep the way from the entity to their point.
    let statements = subject.entity.iter().flat_map(|entity| &entity.item.pre_animation);
    for name in
        statements.filter_map(|it| it.as_str().split_once(" = ")?.0.strip_prefix("v.animc_")?.strip_suffix("_dx"))
    {
        let way = DVec3::from_array(["x", "y", "z"].map(|axis| ask(format!("v.animc_{name}_d{axis}"))));
        let point = model_to_gltf(to_model.transform_point3(position + way));
        if points.iter().all(|(_, known)| known.distance(point) > 1e-3) {
            points.push((name.to_owned(), point));
        }
    }
    Ok(points)
}

/// A player that has shown its first frame.
fn start(compiled: CompiledEntity, options: &BedrockOptions) -> Result<Player> {
    let mut player = Player::new(compiled);
    player.inputs = options.inputs.clone();
    player.advance(0.0)?;
    Ok(player)
}

/// A node for the entity's scale if it has one, then the joints, then the locators. Gives the node of the first joint.
fn build_rig(geometry: &Geometry, skeleton: &Skeleton, scale: DVec3, log: &mut ReadLog) -> (Rig, usize) {
    let mut rig = Rig::default();
    if scale.cmpeq(DVec3::ZERO).any() {
        let vanishes = Diagnostic::new("the entity's scale works out as 0, so it is left out");
        log.warnings.push(vanishes.with_cure("give what its `scale` script reads with --set"));
    } else if scale != DVec3::ONE {
        rig.push(
            Node::new(ENTITY_SCALE, None).with_rest(Transform { scale, ..Transform::IDENTITY }).with_role(Role::Helper),
        );
    }
    let first_joint = rig.nodes.len();
    for mut node in skeleton.to_rig().nodes {
        node.parent = node.parent.map(|parent| parent + first_joint).or(first_joint.checked_sub(1));
        rig.push(node);
    }
    let mut unscaled = Vec::new();
    for (index, joint) in skeleton.joints().iter().enumerate() {
        let bone = &geometry.bones[joint.bone];
        for locator in &bone.locators {
            let rest =
                Transform::from_affine(&model_to_gltf_matrix(&bone.locator_matrix(locator)), &Transform::IDENTITY);
            let rest = Transform { scale: DVec3::ONE, ..rest };
            rig.push(
                Node::new(locator.name.as_str(), Some(first_joint + index)).with_rest(rest).with_role(Role::Locator),
            );
            unscaled.extend(locator.ignore_inherited_scale.then_some(locator.name.as_str()));
        }
    }
    warn_of(log, "these locators take their bones' scale, despite `ignore_inherited_scale`", unscaled);
    (rig, first_joint)
}

/// For the names that Molang read and nobody set, among which [`NOT_FINITE`] may be.
pub(crate) fn unset_warnings(mut unset: BTreeSet<String>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if unset.remove(NOT_FINITE) {
        let warning = Diagnostic::new("some Molang gives NaN or an infinity, which is baked as 0");
        warnings.push(warning.with_cure("clamp what goes into math.sqrt, math.acos and the like"));
    }
    let names = Vec::from_iter(unset);
    let message = match &names[..] {
        [] => return warnings,
        [name] => format!("{name} is not set, so it reads as 0"),
        several => format!("these are not set, so they read as 0: {}", several.join(", ")),
    };
    let first = &names[0];
    let flag = if first.contains('(') { format!("\"{first}=1\"") } else { format!("{first}=1") };
    warnings.push(Diagnostic::new(message).with_code("unset").with_cure(format!("give a value, like --set {flag}")));
    warnings
}

/// One warning for all `names`, unless there are none.
fn warn_of<'a>(log: &mut ReadLog, what: &str, names: impl IntoIterator<Item = &'a str>) {
    let names = name_list(names);
    if !names.is_empty() {
        log.warnings.push(Diagnostic::new(format!("{what}: {names}")));
    }
}
