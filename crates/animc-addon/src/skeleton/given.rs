//! Animating a geometry that exists.
//!
//! The rest poses of source and geometry are taken to be the same pose. Each paired bone then turns, in the model's
//! space, as its node does from rest, whatever the axes and the parents of either.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use animc_bedrock::Library;
use animc_compactor::bedrock::{Armature, Drive};
use animc_core::{Asset, Clip, Diagnostic, Result, Rig, Role, Texture, Validated};
use animc_files::warning_listing;
use animc_mixer::bone_names::canonical_bone_name;
use animc_transform::retarget::BoneMap;
use glam::{DAffine3, DVec3};

use super::frames::{parent_pose, pin, rest_pose, shell_points};
use super::geometry::Look;
use super::selection::{locator_nodes, moving_nodes};
use super::{Precision, Skeleton};

/// The user's own geometry.
#[derive(Clone, Debug)]
pub struct GivenRig {
    path: PathBuf,
    /// Whether bones keep the source's path through space, in place of turning about their own pivots.
    pub exact: bool,
    look: Look,
    joints: animc_bedrock::Skeleton,
    /// The corners of each joint's cubes, in its own space.
    corners: Vec<Vec<DVec3>>,
    locators: Vec<String>,
}

impl GivenRig {
    /// The geometry `id` of the file `own` or of the whole library; without an id, the only one there.
    ///
    /// # Errors
    /// If it cannot be read, or there is no such geometry.
    pub fn choose(path: &Path, library: &Library, own: Option<String>, id: Option<&str>) -> Result<Self> {
        if let Some(source) = library.sources().iter().find(|source| Some(&source.name) == own.as_ref()) {
            source.json.as_ref().map_err(Clone::clone)?;
        }
        let all = library.all(|file| &file.geometries);
        let all: Vec<_> = all.filter(|found| own.as_ref().is_none_or(|own| found.source.name == *own)).collect();
        let is_meant = |name: &str| {
            let short = name.strip_prefix("geometry.").unwrap_or(name);
            id.map_or(all.len() == 1, |id| id.eq_ignore_ascii_case(name) || id.eq_ignore_ascii_case(short))
        };
        let Some(&found) = all.iter().find(|geometry| is_meant(&geometry.identifier)) else {
            let what = id.map_or("--rig-geometry must choose one of its geometries".to_owned(), |id| {
                format!("it has no geometry {id:?}, only")
            });
            let listed = warning_listing(all.iter().map(|geometry| geometry.identifier.value.clone()), &what);
            return Err(listed.unwrap_or_else(no_geometry).in_file(path));
        };
        let (geometry, joints) = library.skeleton(found)?;
        let corners = joints.joints().iter().map(|joint| {
            let bone = &geometry.bones[joint.bone];
            let corners = bone.drawn_cubes().iter().flat_map(|cube| bone.cube_corners(cube));
            corners.map(animc_bedrock::space::model_to_gltf).collect()
        });
        let locators = geometry.bones.iter().flat_map(|bone| &bone.locators).map(|locator| locator.name.value.clone());
        let look = Look::Given { id: geometry.identifier.value.clone(), file: found.source.text.clone() };
        let (corners, locators) = (corners.collect(), locators.collect());
        Ok(Self { path: path.to_owned(), exact: false, look, joints, corners, locators })
    }

    pub(super) fn skeleton(&self, asset: &Validated, map: &BoneMap, precision: Precision) -> Result<Skeleton> {
        let nodes = map.pair(&asset.rig, &self.joints.to_rig())?;
        let mut binding = Binding { joints: &self.joints, corners: &self.corners, nodes, shifts: Vec::new() };
        let apart = binding.pivots_apart(&asset.rig, precision.tolerance.metres());
        if !self.exact {
            binding.shift_onto_pivots(&asset.rig);
        }
        let mut skeleton =
            binding.bind(asset, precision, self.look.clone()).map_err(|error| error.in_file(&self.path))?;
        let warning = warning_listing(apart, "these bones turn about the rig's pivots, which are not the source's");
        let warning = warning.map(|warning| warning.with_cure("--rig-exact keeps the source's path through space"));
        skeleton.warnings.extend(warning.filter(|_| !self.exact));
        let by_name: BTreeMap<String, &String> =
            self.locators.iter().map(|name| (canonical_bone_name(name), name)).collect();
        let named =
            |node: usize| Some((node, (*by_name.get(&canonical_bone_name(&asset.rig.nodes[node].name))?).clone()));
        skeleton.locators = locator_nodes(asset).into_iter().filter_map(named).collect();
        Ok(skeleton)
    }
}

fn no_geometry() -> Diagnostic {
    Diagnostic::new("it holds no geometry").with_cure("give --rig a .geo.json file")
}

/// Bones that exist, and the nodes that they follow.
pub struct Binding<'a> {
    pub joints: &'a animc_bedrock::Skeleton,
    /// The corners of each joint's cubes, in its own space.
    pub corners: &'a [Vec<DVec3>],
    /// For each joint.
    pub nodes: Vec<Option<usize>>,
    /// See [`Skeleton::shifts`].
    pub shifts: Vec<DVec3>,
}

impl Binding<'_> {
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.nodes.iter().enumerate().filter_map(|(bone, node)| Some((bone, (*node)?)))
    }

    /// From each paired node to its bone's pivot, in the world.
    fn gaps(&self, rig: &Rig) -> Vec<(usize, usize, DVec3)> {
        let (pose, worlds) = (rest_pose(rig), self.joints.to_rig().rest_world());
        self.pairs().map(|(bone, node)| (bone, node, worlds[bone].translation - pose[node].translation)).collect()
    }

    /// The bones whose pivots are farther than `limit` from their nodes.
    pub fn pivots_apart(&self, rig: &Rig, limit: f64) -> Vec<String> {
        let far = self.gaps(rig).into_iter().filter(|(.., gap)| gap.length() > limit);
        far.map(|(bone, ..)| self.joints.joints()[bone].name.clone()).collect()
    }

    fn shift_onto_pivots(&mut self, rig: &Rig) {
        let (pose, mut gaps) = (rest_pose(rig), vec![DVec3::ZERO; rig.nodes.len()]);
        self.gaps(rig).into_iter().rev().for_each(|(_, node, gap)| gaps[node] = gap);
        let shift = |node: usize| {
            let inherited = rig.nodes[node].parent.map_or(DVec3::ZERO, |parent| gaps[parent]);
            parent_pose(rig, &pose, node).matrix3.inverse() * (gaps[node] - inherited)
        };
        self.shifts = (0..gaps.len()).map(shift).collect();
    }

    pub fn bind(self, asset: &Asset, precision: Precision, look: Look) -> Result<Skeleton> {
        let joints = self.joints.joints();
        if self.pairs().next().is_none() {
            let bones =
                warning_listing(joints.iter().map(|joint| joint.name.clone()), "no node has the name of any bone");
            let error = bones.unwrap_or_else(|| Diagnostic::new("it has no bones"));
            return Err(error.with_cure("pair them with --map NODE=BONE"));
        }
        let rig = shift_rig(&asset.rig, &self.shifts);
        let (pose, worlds) = (rest_pose(&rig), self.joints.to_rig().rest_world());
        // For each bone, the nearest paired bone at or above it, and that one's node.
        let mut leaders: Vec<Option<(usize, usize)>> = Vec::with_capacity(joints.len());
        let (mut drives, mut pins, mut bone_of) = (Vec::new(), Vec::new(), vec![None; pose.len()]);
        let mut is_followed = vec![false; pose.len()];
        for (bone, joint) in joints.iter().enumerate() {
            let above = joint.parent.and_then(|parent| leaders[parent]);
            leaders.push(self.nodes[bone].map(|node| (bone, node)).or(above));
            let Some((_, leader)) = leaders[bone] else {
                drives.push(Drive::Still);
                continue;
            };
            let corners = self.corners[bone].iter().map(|&corner| worlds[bone].transform_point3(corner));
            let shell = shell_points(
                if self.nodes[bone].is_some() { &pose[leader] } else { &worlds[bone] },
                precision.shell.metres(),
            );
            pins.push(pin((leader, &pose[leader]), (bone, &worlds[bone]), corners.chain(shell)));
            drives.push(self.nodes[bone].map_or(Drive::Still, |node| {
                bone_of[node] = Some(bone);
                rig.lineage(node).for_each(|link| is_followed[link] = true);
                let parent = joint.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
                let before = parent.inverse() * above.map_or(DAffine3::IDENTITY, |(_, node)| pose[node]);
                let (up, down) = chains(&rig, above.map(|(_, node)| node), node);
                Drive::Between { before, up, down, after: pose[node].inverse() * worlds[bone] }
            }));
        }

        let moves = moving_nodes(asset);
        let is_missed = |&node: &usize| moves[node] && !is_followed[node] && rig.nodes[node].role != Role::Control;
        let lost = (0..pose.len()).filter(is_missed).map(|node| rig.label(node));
        let resting =
            joints.iter().zip(&self.nodes).filter(|(_, node)| node.is_none()).map(|(joint, _)| joint.name.clone());
        let warnings = [
            warning_listing(lost, "these nodes pair with no bone, so their motion is left out"),
            warning_listing(resting, "these bones pair with no node, so they get no keys"),
        ];
        Ok(Skeleton {
            armature: Armature::new(self.joints.clone(), drives, pins),
            bone_of,
            locators: BTreeMap::new(),
            shifts: self.shifts,
            look,
            texture: Texture::plain(16, 16, [200, 200, 200, 255]),
            key_ends: false,
            limitation: "its bone cannot follow it, as when an uneven scale acts along other axes than the bone's, \
                or the bone's parent is hidden",
            warnings: warnings
                .into_iter()
                .flatten()
                .map(|found| found.with_cure("--map NODE=BONE pairs two"))
                .collect(),
        })
    }
}

/// The nodes from below the last common ancestor down to `from`, and down to `to`.
fn chains(rig: &Rig, from: Option<usize>, to: usize) -> (Vec<usize>, Vec<usize>) {
    let from_root = |node: Option<usize>| {
        let mut chain: Vec<usize> = node.into_iter().flat_map(|node| rig.lineage(node)).collect();
        chain.reverse();
        chain
    };
    let (mut up, mut down) = (from_root(from), from_root(Some(to)));
    let shared = up.iter().zip(&down).take_while(|(a, b)| a == b).count();
    (up.split_off(shared), down.split_off(shared))
}

pub fn shift_rig(rig: &Rig, shifts: &[DVec3]) -> Rig {
    let mut rig = rig.clone();
    rig.nodes.iter_mut().zip(shifts).for_each(|(node, shift)| node.rest.translation += *shift);
    rig
}

pub fn shift_clip(clip: &Clip, shifts: &[DVec3]) -> Clip {
    let mut clip = clip.clone();
    for (&node, tracks) in &mut clip.tracks {
        tracks.translation.iter_mut().flat_map(|curve| &mut curve.values).for_each(|value| *value += shifts[node]);
    }
    clip
}
