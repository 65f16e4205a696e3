//! Inverse kinematics by FABRIK (Aristidou and Lasenby, 2011).
//!
//! A null object is the *goal* of a *chain* of bones that ends in a *tip*, its `ik_target`. For each pose:
//!
//! 1. The chain goes back to its rest rotations, as in Blockbench.
//! 2. Its pivots are dragged to the goal and back to the chain's root, again and again. The result depends on no
//!    earlier frame.
//! 3. Each bone turns by the shortest arc that points it at the next pivot.

use animc_bedrock::space::{angles_to_model, model_to_angles};
use animc_bedrock::{Offsets, Skeleton};
use animc_core::Transform;
use glam::{DAffine3, DQuat, DVec3};

use super::fields::{Result, over_limit};
use super::outliner::Outliner;

const ITERATIONS: usize = 64;
/// In px. It is so far below the precision of baked keys that stopping there makes no jump.
const REACHED: f64 = 1e-9;
/// In all chains together.
const MAX_BONES: usize = 256;
/// A straight chain is bent forwards by this share of the tip's way to the goal, or it could not fold along itself.
const BEND: f64 = 0.01;

#[derive(Clone, Debug)]
struct Chain {
    goal: usize,
    /// From the root down to the tip's parent. Never empty.
    bones: Vec<usize>,
    tip: usize,
    /// Whether the tip keeps the rotation in the world that it has without IK.
    locks_tip: bool,
}

/// The IK chains of a project, which hold in every animation.
#[derive(Clone, Debug, Default)]
pub struct IkChains(Vec<Chain>);

impl IkChains {
    pub(super) fn read(outliner: &Outliner<'_>, skeleton: &Skeleton) -> Result<Self> {
        let (mut chains, mut bone_count) = (Vec::new(), 0);
        for (goal, member) in outliner.members.iter().enumerate() {
            let Some(fields) = member.fields else { continue };
            if fields.text("type")? != "null_object" {
                continue;
            }
            let Some(&tip) = outliner.by_uuid.get(fields.text("ik_target")?) else { continue };
            // The chain starts at `ik_source`, or else below the goal's parent.
            let above_root = match fields.text("ik_source")? {
                "" => skeleton.joints()[goal].parent,
                source => match outliner.by_uuid.get(source) {
                    Some(&root) if skeleton.lineage(tip).any(|joint| joint == root) => skeleton.joints()[root].parent,
                    _ => continue,
                },
            };
            let is_below = above_root.is_none_or(|above| skeleton.lineage(tip).skip(1).any(|joint| joint == above));
            let mut bones: Vec<usize> =
                skeleton.lineage(tip).skip(1).take_while(|&joint| Some(joint) != above_root).collect();
            bones.reverse();
            if !is_below || bones.is_empty() {
                continue;
            }
            bone_count += bones.len();
            if bone_count > MAX_BONES {
                return Err(over_limit(fields.0, MAX_BONES, "bones in IK chains"));
            }
            chains.push(Chain { goal, bones, tip, locks_tip: fields.is_on("lock_ik_target_rotation")? });
        }
        Ok(Self(chains))
    }

    /// The null objects.
    pub(super) fn goals(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().map(|chain| chain.goal)
    }

    /// The joints that [`Self::solve`] turns.
    pub fn joints(&self) -> Vec<usize> {
        let of_chain = |chain: &Chain| [&chain.bones[..], chain.locks_tip.then_some(chain.tip).as_slice()].concat();
        self.0.iter().flat_map(of_chain).collect()
    }

    /// Turns each chain of a pose towards its goal.
    pub fn solve(&self, skeleton: &Skeleton, offsets: &mut [Offsets]) {
        for chain in &self.0 {
            chain.solve(skeleton, offsets);
        }
    }
}

impl Chain {
    fn solve(&self, skeleton: &Skeleton, offsets: &mut [Offsets]) {
        let rest = |joint: usize| skeleton.joints()[joint].rotation;
        let animated = skeleton.pose(offsets);
        let above_root = skeleton.joints()[self.bones[0]].parent.map_or(DAffine3::IDENTITY, |joint| animated[joint]);
        let joints: Vec<usize> = self.bones.iter().copied().chain([self.tip]).collect();
        for &bone in &self.bones {
            offsets[bone].rotation = DVec3::ZERO;
            offsets[bone].relative_to_entity = false;
        }
        let mut world = above_root;
        let mut pivots = Vec::with_capacity(joints.len());
        for &joint in &joints {
            world *= skeleton.local_matrix(joint, &offsets[joint]);
            pivots.push(world.translation);
        }
        fabrik(&mut pivots, animated[self.goal].translation);

        let mut parent = above_root;
        for (pair, &next_pivot) in joints.windows(2).zip(&pivots[1..]) {
            let (bone, child) = (pair[0], pair[1]);
            let local = skeleton.local_matrix(bone, &offsets[bone]);
            let along = local.transform_vector3(skeleton.local_matrix(child, &offsets[child]).translation);
            let wanted = parent.inverse().transform_point3(next_pivot) - local.translation;
            // A bone of no length, or under a scale of 0, has no direction.
            if let (Some(along), Some(wanted)) = (along.try_normalize(), wanted.try_normalize()) {
                let rotation = shortest_arc(along, wanted) * angles_to_model(rest(bone));
                offsets[bone].rotation = model_to_angles(rotation, rest(bone)) - rest(bone);
            }
            parent *= skeleton.local_matrix(bone, &offsets[bone]);
        }
        if self.locks_tip {
            let rotation = Transform::from_affine(&animated[self.tip], &Transform::IDENTITY).rotation;
            offsets[self.tip].rotation = model_to_angles(rotation, rest(self.tip)) - rest(self.tip);
            offsets[self.tip].relative_to_entity = true;
        }
    }
}

/// Between unit vectors. Unlike glam's, it has no dead zone around no turn.
fn shortest_arc(from: DVec3, to: DVec3) -> DQuat {
    let halfway = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    DQuat::from_vec4(from.cross(halfway).extend(from.dot(halfway)))
}

/// Moves all but the first of `pivots` so that the last comes near `goal`, and their distances stay.
fn fabrik(pivots: &mut [DVec3], goal: DVec3) {
    let (root, last) = (pivots[0], pivots.len() - 1);
    let lengths: Vec<f64> = pivots.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    if root.distance(pivots[last]) > lengths.iter().sum::<f64>() * (1.0 - 1e-9) {
        let direction = (pivots[last] - root).normalize_or_zero();
        let sideways = if direction.z.abs() < 0.9 { DVec3::NEG_Z } else { DVec3::Y };
        let bend = sideways * BEND * pivots[last].distance(goal);
        for pivot in &mut pivots[1..last] {
            *pivot += bend;
        }
    }
    let toward = |from: DVec3, to: DVec3, length: f64| from + (to - from).normalize_or_zero() * length;
    for iteration in 0..ITERATIONS {
        if iteration > 0 && pivots[last].distance(goal) < REACHED {
            break;
        }
        pivots[last] = goal;
        for index in (1..last).rev() {
            pivots[index] = toward(pivots[index + 1], pivots[index], lengths[index]);
        }
        for index in 0..last {
            pivots[index + 1] = toward(pivots[index], pivots[index + 1], lengths[index]);
        }
    }
}
