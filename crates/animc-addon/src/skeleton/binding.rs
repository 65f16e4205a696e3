//! Binds an asset to bones that exist.
//!
//! The retargeter pairs its bones with the nodes of an asset that rests in the same pose. Each paired bone then turns,
//! in the model's space, as its node does from rest, whatever the axes and the parents of either.

use std::collections::BTreeMap;

use animc_compactor::bedrock::{Armature, Drive};
use animc_core::{Asset, Clip, Rig, Texture};
use glam::{DAffine3, DVec3};

use super::frames::{parent_pose, pin, rest_pose, shell_points};
use super::geometry::Look;
use super::{Precision, Skeleton};

pub fn plain_texture() -> Texture {
    Texture::plain(16, 16, [200, 200, 200, 255])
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

    pub fn shift_onto_pivots(&mut self, rig: &Rig) {
        let (pose, mut gaps) = (rest_pose(rig), vec![DVec3::ZERO; rig.nodes.len()]);
        self.gaps(rig).into_iter().rev().for_each(|(_, node, gap)| gaps[node] = gap);
        let shift = |node: usize| {
            let inherited = rig.nodes[node].parent.map_or(DVec3::ZERO, |parent| gaps[parent]);
            parent_pose(rig, &pose, node).matrix3.inverse() * (gaps[node] - inherited)
        };
        self.shifts = (0..gaps.len()).map(shift).collect();
    }

    pub fn bind(self, asset: &Asset, precision: Precision, look: Look) -> Skeleton {
        let joints = self.joints.joints();
        let rig = shift_rig(&asset.rig, &self.shifts);
        let (pose, worlds) = (rest_pose(&rig), self.joints.to_rig().rest_world());
        // For each bone, the nearest paired bone at or above it, and that one's node.
        let mut leaders: Vec<Option<(usize, usize)>> = Vec::with_capacity(joints.len());
        let (mut drives, mut pins, mut bone_of) = (Vec::new(), Vec::new(), vec![None; pose.len()]);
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
                let parent = joint.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
                let before = parent.inverse() * above.map_or(DAffine3::IDENTITY, |(_, node)| pose[node]);
                let (up, down) = chains(&rig, above.map(|(_, node)| node), node);
                Drive::Between { before, up, down, after: pose[node].inverse() * worlds[bone] }
            }));
        }

        Skeleton {
            armature: Armature::new(self.joints.clone(), drives, pins),
            bone_of,
            locators: BTreeMap::new(),
            shifts: self.shifts,
            look,
            texture: plain_texture(),
            key_ends: false,
            strictness: 1.0,
            limitation: "its bone cannot follow it, as when an uneven scale acts along other axes than the bone's, \
                or the bone's parent is hidden",
            warnings: Vec::new(),
        }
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
