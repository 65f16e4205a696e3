//! A skeleton made from the source itself.
//!
//! Geometry has no rest scale, so mirrors and scales are folded into pivots and cubes, and each bone plays only what
//! its node does beyond the rest pose. Bones rest along the model's axes, as in models made by hand: their angles then
//! start at 0, far from gimbal lock, and every bone's front is the model's.

use animc_bedrock::Joint;
use animc_bedrock::space::{angles_to_gltf, file_to_gltf, gltf_to_angles, gltf_to_file};
use animc_compactor::bedrock::{Armature, Drive, Follow};
use animc_core::{Asset, Diagnostic, Result, Role, Validated};
use animc_files::names::{self, Names};
use animc_files::{note_listing, warning_listing};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::cubes::{self, tidy};
use super::frames::{Polar, drawn_scale, nearest_axes, parent_pose, pin, rest_pose, shell_points};
use super::geometry::{Locator, Look, Shapes};
use super::selection::{Fate, Selection, ever};
use super::{Precision, Skeleton, sticks};

/// The part of the tolerance that unevenness and shear may take before a bone is built to play them.
const NEGLIGIBLE: f64 = 0.02;

pub fn skeleton(asset: &Validated, keep: &[String], precision: Precision) -> Result<Skeleton> {
    let rig = &asset.rig;
    let names = names::of_nodes(rig);
    let Selection { fates, locators } = Selection::new(asset, &names, keep)?;
    if !fates.contains(&Fate::Bone) {
        return Err(Diagnostic::new("it has no node to make a bone of").with_cure("export it with its objects"));
    }
    let (pose, shell) = (rest_pose(rig), precision.shell.metres());
    check_pose(asset, &pose, &fates)?;
    let mut warnings = Vec::new();
    let figure;
    let model = match &asset.model {
        Some(model) if !model.cubes.is_empty() => model,
        _ => {
            let note = Diagnostic::new("the source has no boxes, so sticks stand in for its bones");
            warnings.push(note.with_summary("drawn as sticks").with_cure("--rig player puts the motion on a model"));
            figure = sticks::figure(asset, &pose, &fates, shell);
            &figure
        }
    };

    // How far each node's points lie from it at rest, which turns an error of a matrix into a length.
    let mut reach = vec![shell; pose.len()];
    for cube in &model.cubes {
        let far = cube.corners().map(|corner| pose[cube.node].transform_vector3(corner).length());
        reach[cube.node] = far.into_iter().fold(reach[cube.node], f64::max);
    }
    for node in (0..pose.len()).rev().filter(|&node| fates[node] != Fate::LeftOut) {
        if let Some(parent) = rig.nodes[node].parent {
            reach[parent] = reach[parent].max(reach[node] + pose[node].translation.distance(pose[parent].translation));
        }
    }

    let taken = Names::without(names.iter().map(String::as_str));
    let mut bones = Bones { asset, pose: &pose, taken, ..Bones::empty(asset) };
    let mut bone_of: Vec<Option<usize>> = Vec::with_capacity(pose.len());
    for (node, fate) in fates.iter().enumerate() {
        let parent = rig.nodes[node].parent.and_then(|parent| bone_of[parent]);
        bone_of.push(match fate {
            Fate::LeftOut => None,
            Fate::Folded => parent,
            Fate::Bone => {
                Some(bones.add(node, &names[node], parent, NEGLIGIBLE * precision.tolerance.metres() / reach[node]))
            }
        });
    }

    let Bones { joints, drives, worlds, sheared, .. } = bones;
    let mut shapes = vec![Shapes::default(); joints.len()];
    let mut points: Vec<Vec<DVec3>> = pose.iter().map(|world| shell_points(world, shell).to_vec()).collect();
    let mut squared = Vec::new();
    for cube in &model.cubes {
        let Some(bone) = bone_of[cube.node] else { continue };
        let placed =
            cubes::place(cube, &model.texture, &(worlds[bone].inverse() * pose[cube.node]), joints[bone].pivot);
        points[cube.node].extend(placed.corners.map(|corner| worlds[bone].transform_point3(corner)));
        squared.extend((placed.misfit > precision.tolerance.metres()).then(|| rig.label(cube.node)));
        shapes[bone].cubes.push(placed.cube);
    }
    for &node in &locators {
        let Some(bone) = bone_of[node] else { continue };
        let local = worlds[bone].inverse() * pose[node];
        shapes[bone].locators.push(Locator {
            name: names[node].clone(),
            offset: tidy(joints[bone].pivot + gltf_to_file(local.translation)),
            rotation: tidy(gltf_to_angles(Polar::of(local.matrix3).turn, DVec3::ZERO)),
        });
    }
    let pins = points
        .into_iter()
        .enumerate()
        .filter_map(|(node, points)| bone_of[node].map(|bone| pin((node, &pose[node]), (bone, &worlds[bone]), points)));
    let armature = Armature::new(animc_bedrock::Skeleton::from_joints(joints), drives, pins.collect());

    let is_named = |node: &usize| fates[*node] == Fate::Bone || locators.contains(node);
    let renamed = (0..pose.len()).filter(is_named).filter(|&node| names[node] != rig.nodes[node].name);
    let renames = renamed.map(|node| format!("{} -> {}", rig.label(node), names[node]));
    warnings.extend(note_listing(renames, "these nodes have other names as bones", ["bone", "renamed"]));
    warnings.extend(warn_of_changes(asset, &fates, sheared, squared));
    let locators = locators.into_iter().map(|node| (node, names[node].clone())).collect();
    let (look, texture) = (Look::Own(shapes), model.texture.clone());
    let limitation = "it moves too fast, or grows too far from its rest size, for the decimals of a pack";
    Ok(Skeleton {
        armature,
        bone_of,
        locators,
        shifts: Vec::new(),
        look,
        texture,
        key_ends: false,
        strictness: 1.0,
        limitation,
        warnings,
    })
}

/// Scales multiply down a chain, and can leave the range in which a matrix can be undone.
fn check_pose(asset: &Asset, pose: &[DAffine3], fates: &[Fate]) -> Result<()> {
    let is_sound = |world: &DAffine3| world.inverse().is_finite() && world.abs_diff_eq(DAffine3::ZERO, 1e12);
    let Some(node) = (0..pose.len()).find(|&node| fates[node] != Fate::LeftOut && !is_sound(&pose[node])) else {
        return Ok(());
    };
    let message = format!("node {:?} rests at a size or a place that a geometry cannot hold", asset.rig.label(node));
    Err(Diagnostic::new(message).with_code("limit").with_cure("apply the scales of its parents, and export again"))
}

fn warn_of_changes(asset: &Asset, fates: &[Fate], sheared: Vec<String>, squared: Vec<String>) -> Vec<Diagnostic> {
    let nodes = &asset.rig.nodes;
    // The node of a skinned mesh is drawn through its joints, and a camera has a warning of its own.
    let moves = super::selection::moving_nodes(asset);
    let is_missed = |node: usize| nodes[node].role != Role::Camera && (nodes[node].role != Role::Object || moves[node]);
    let left_out = (0..nodes.len()).filter(|&node| fates[node] == Fate::LeftOut && is_missed(node));
    let warn = |subjects: Vec<String>, what: &str, help: &str| {
        warning_listing(subjects, what).map(|found| found.with_cure(help))
    };
    let labels = left_out.map(|node| asset.rig.label(node));
    let left_out =
        note_listing(labels, "these nodes move nothing visible, and are left out", ["unused node", "left out"]);
    let apply = "apply the parent's scale in the source";
    [
        left_out.map(|note| note.with_cure("--keep NAME gives one a bone")),
        warn(sheared, "these nodes turn under an uneven scale, so helper bones shear them, as Blockbench shows", apply),
        warn(squared, "a cube cannot be sheared, so the boxes of these nodes are squared", apply),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The bones so far.
struct Bones<'a> {
    asset: &'a Asset,
    pose: &'a [DAffine3],
    taken: Names,
    joints: Vec<Joint>,
    drives: Vec<Drive>,
    /// At rest, from the numbers as they are written.
    worlds: Vec<DAffine3>,
    sheared: Vec<String>,
}

impl<'a> Bones<'a> {
    fn empty(asset: &'a Asset) -> Self {
        let (joints, drives, worlds, sheared) = Default::default();
        Self { asset, pose: &[], taken: Names::default(), joints, drives, worlds, sheared }
    }

    fn world(&self, bone: Option<usize>) -> DAffine3 {
        bone.map_or(DAffine3::IDENTITY, |bone| self.worlds[bone])
    }

    /// Adds the bone of a node, after any helpers that it needs. Cells of a matrix may be off by `slack`.
    fn add(&mut self, node: usize, name: &str, parent: Option<usize>, slack: f64) -> usize {
        let rest = &self.asset.rig.nodes[node].rest;
        let outer = parent_pose(&self.asset.rig, self.pose, node).matrix3;
        let polar = Polar::of(outer);
        let shears = self.shears(node, &polar, slack);

        let unscale = DMat3::from_diagonal(drawn_scale(rest).recip());
        let is_uneven = |scale: DVec3| (unscale * scale).max_element() - (unscale * scale).min_element() > slack;
        let scales_unevenly = is_uneven(rest.scale) || self.tracks(node).any(|tracks| ever(&tracks.scale, is_uneven));
        // An uneven scale acts along the node's own axes, so the bone must lie along them.
        let (axes, scale) = if scales_unevenly {
            let own = DMat3::from_quat(polar.turn * rest.rotation);
            let order = nearest_axes(own);
            (DQuat::from_mat3(&(own * order)).normalize(), order.transpose().abs() * unscale)
        } else {
            (DQuat::IDENTITY, DMat3::from_cols_array(&[1.0 / 3.0; 9]) * unscale)
        };
        let none = Follow { node, translation: None, rotation: None, scale: None };
        let translation = Some(self.world(parent).matrix3.transpose() * outer);
        let turning = |bones: &Self, parent| {
            let rotation = Some(DQuat::from_mat3(&bones.world(parent).matrix3).inverse() * polar.turn);
            Follow { rotation, scale: Some(scale), ..none }
        };
        if !shears {
            let drive = Drive::Follow(Follow { translation, ..turning(self, parent) });
            return self.push(node, name.to_owned(), parent, axes, drive);
        }
        // The parent's stretch is put back, the node turns inside it, and it is taken off again.
        self.sheared.push(self.asset.rig.label(node));
        let [outer_name, inner_name] =
            ["stretch", "turn"].map(|job| self.taken.claim(&format!("{name}_{job}"), "bone"));
        let stretch = Drive::Stretch(Follow { translation, ..none }, polar.scale);
        let stretch = Some(self.push(node, outer_name, parent, polar.axes, stretch));
        let turn = Some(self.push(node, inner_name, stretch, axes, Drive::Follow(turning(self, stretch))));
        self.push(node, name.to_owned(), turn, polar.axes, Drive::Stretch(none, polar.scale.recip()))
    }

    fn tracks(&self, node: usize) -> impl Iterator<Item = &animc_core::Tracks> {
        self.asset.clips.iter().filter_map(move |clip| clip.tracks.get(&node))
    }

    /// Whether the uneven rest scale of a node's parents distorts its motion.
    fn shears(&self, node: usize, outer: &Polar, slack: f64) -> bool {
        if 1.0 - outer.scale.min_element() < slack {
            return false;
        }
        let rest = &self.asset.rig.nodes[node].rest;
        let into = DMat3::from_quat(outer.axes.inverse() * outer.turn);
        let undo = (DMat3::from_quat(rest.rotation) * DMat3::from_diagonal(drawn_scale(rest))).inverse();
        let distorts = |local: animc_core::Transform| {
            let motion = into * local.to_affine().matrix3 * undo * into.transpose();
            let stretched = DMat3::from_diagonal(outer.scale) * motion * DMat3::from_diagonal(outer.scale.recip());
            !stretched.abs_diff_eq(motion, slack)
        };
        self.tracks(node).any(|tracks| {
            let times = tracks.key_times().flat_map(|times| {
                let between = times.windows(2).map(|pair| pair[0] * 0.6 + pair[1] * 0.4);
                times.iter().copied().chain(between)
            });
            times.map(|time| tracks.sample(rest, time)).any(distorts)
        })
    }

    /// Adds a bone at the origin of `node` that rests along `axes` of the world.
    fn push(&mut self, node: usize, name: String, parent: Option<usize>, axes: DQuat, drive: Drive) -> usize {
        let (above, base) = (self.world(parent), parent.map_or(DVec3::ZERO, |parent| self.joints[parent].pivot));
        let pivot = tidy(base + gltf_to_file(above.inverse().transform_point3(self.pose[node].translation)));
        let rotation = tidy(gltf_to_angles(DQuat::from_mat3(&above.matrix3).inverse() * axes, DVec3::ZERO));
        self.worlds
            .push(above * DAffine3::from_rotation_translation(angles_to_gltf(rotation), file_to_gltf(pivot - base)));
        self.joints.push(Joint { name, parent, bone: self.joints.len(), pivot, rotation });
        self.drives.push(drive);
        self.joints.len() - 1
    }
}
