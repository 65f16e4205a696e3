//! The bones of a geometry as a hierarchy that can be posed.

use std::collections::BTreeMap;

use animc_core::limits::{MAX_DEPTH, MAX_NODES};
use animc_core::{Node, Rig, Role, Transform};
use animc_files::json::Problem;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::files::Geometry;
use crate::space::{angles_to_gltf, angles_to_model, file_to_gltf, file_to_model, model_to_gltf_rotation};

/// What animations have added to one bone, in the numbers of an animation file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offsets {
    pub position: DVec3,
    pub rotation: DVec3,
    pub scale: DVec3,
    /// Whether the bone ignores the rotation of its parents (`relative_to`).
    pub relative_to_entity: bool,
}

impl Offsets {
    pub const REST: Self =
        Self { position: DVec3::ZERO, rotation: DVec3::ZERO, scale: DVec3::ONE, relative_to_entity: false };
}

/// One bone of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub name: String,
    /// An earlier joint.
    pub parent: Option<usize>,
    /// Its place in [`Geometry::bones`].
    pub bone: usize,
    /// In file space, absolute, before any rotation.
    pub pivot: DVec3,
    /// The rest angles.
    pub rotation: DVec3,
}

/// Bones with parents first, and otherwise in the order of the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    joints: Vec<Joint>,
    by_name: BTreeMap<String, usize>,
    /// The joints that animations move under another name than their own, which is in lower case.
    aliases: BTreeMap<String, Vec<usize>>,
}

impl Skeleton {
    /// The skeleton of a geometry whose inheritance is resolved.
    ///
    /// # Errors
    /// If a parent is missing or its own descendant, or the rig is beyond the limits.
    pub fn new(geometry: &Geometry) -> Result<Self, Problem> {
        let bones = &geometry.bones;
        let too_many = |what: String| Problem::new("limit", geometry.identifier.span, what, "split the model");
        if bones.len() > MAX_NODES {
            return Err(too_many(format!("{} bones are more than the limit of {MAX_NODES}", bones.len())));
        }
        let by_name: BTreeMap<_, _> = bones.iter().enumerate().rev().map(|(i, b)| (b.name.to_lowercase(), i)).collect();
        let mut parents = Vec::with_capacity(bones.len());
        for (index, bone) in bones.iter().enumerate() {
            let parent = bone.parent.as_ref().and_then(|parent| by_name.get(&parent.to_lowercase()).copied());
            if parent.is_none() && bone.parent.is_some() {
                let known: Vec<&str> = bones.iter().map(|bone| bone.name.as_str()).collect();
                bone.missing_parent(&known).map_or(Ok(()), Err)?;
            }
            // A root of vanilla's legacy pufferfish names itself as its parent.
            parents.push(parent.filter(|&parent| parent != index || !geometry.is_legacy()));
        }
        let mut joints = Vec::with_capacity(bones.len());
        let mut placed: Vec<Option<(usize, usize)>> = vec![None; bones.len()];
        for start in 0..bones.len() {
            let lineage = std::iter::successors(Some(start), |&bone| parents[bone]);
            let waiting: Vec<_> = lineage.take_while(|&bone| placed[bone].is_none()).take(bones.len() + 1).collect();
            if let Some(&member) = waiting.get(bones.len()) {
                let bone = &bones[member];
                let span = bone.parent.as_ref().unwrap_or(&bone.name).span;
                let message = format!("bone {} is its own ancestor", bone.name);
                return Err(Problem::new("parent-cycle", span, message, "give one bone of the cycle another parent"));
            }
            for &index in waiting.iter().rev() {
                let (bone, parent) = (&bones[index], parents[index].and_then(|parent| placed[parent]));
                let depth = parent.map_or(1, |(_, depth)| depth + 1);
                if depth > MAX_DEPTH {
                    return Err(too_many(format!("bone {} has more than {MAX_DEPTH} levels of parents", bone.name)));
                }
                placed[index] = Some((joints.len(), depth));
                let (name, parent) = (bone.name.value.clone(), parent.map(|(joint, _)| joint));
                joints.push(Joint { name, parent, bone: index, pivot: bone.pivot(), rotation: bone.rotation() });
            }
        }
        Ok(Self::from_joints(joints))
    }

    /// A skeleton of joints whose parents come first.
    pub fn from_joints(joints: Vec<Joint>) -> Self {
        let by_name = joints.iter().enumerate().rev().map(|(index, joint)| (joint.name.to_lowercase(), index));
        Self { by_name: by_name.collect(), joints, aliases: BTreeMap::new() }
    }

    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The first joint of that name, ignoring case as the game does.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(&name.to_lowercase()).copied()
    }

    /// Lets animations of the bone `name` move `joint` too, as they move its namesake in a second geometry.
    pub fn add_alias(&mut self, name: &str, joint: usize) {
        self.aliases.entry(name.to_lowercase()).or_default().push(joint);
    }

    /// The joints that an animation's bone of this name moves.
    pub fn moved_by(&self, name: &str) -> impl Iterator<Item = usize> + '_ {
        self.find(name).into_iter().chain(self.aliases.get(&name.to_lowercase()).into_iter().flatten().copied())
    }

    /// `joint`, its parent, and so on up to its root.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// Offsets that leave every joint at rest.
    pub fn rest_offsets(&self) -> Vec<Offsets> {
        vec![Offsets::REST; self.joints.len()]
    }

    /// From the parent's pivot to the joint's, in file space.
    pub fn pivot_from_parent(&self, joint: usize) -> DVec3 {
        let joint = &self.joints[joint];
        joint.pivot - joint.parent.map_or(DVec3::ZERO, |parent| self.joints[parent].pivot)
    }

    /// For each joint, a bound in px on how far from its pivot lies anything that it carries: the corners of cubes,
    /// locators, and points `shell` px from each pivot.
    pub fn reaches(&self, geometry: &Geometry, shell: f64) -> Vec<f64> {
        let own = |joint: &Joint| {
            let bone = &geometry.bones[joint.bone];
            let corners = bone.cubes.iter().flat_map(|cube| bone.cube_corners(cube)).map(DVec3::length);
            let locators = bone.locators.iter().map(|locator| locator.offset.distance(joint.pivot) + shell);
            corners.chain(locators).fold(shell, f64::max)
        };
        self.with_children(self.joints.iter().map(own).collect())
    }

    /// Widens the reach of what each joint carries itself by that of the joints below it.
    pub fn with_children(&self, mut reaches: Vec<f64>) -> Vec<f64> {
        for (index, joint) in self.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                reaches[parent] = reaches[parent].max(reaches[index] + self.pivot_from_parent(index).length());
            }
        }
        reaches
    }

    /// A joint's matrix in its parent's frame, in model space. It takes no account of `relative_to`.
    #[inline]
    pub fn local_matrix(&self, joint: usize, offsets: &Offsets) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(
            offsets.scale,
            angles_to_model(self.joints[joint].rotation + offsets.rotation),
            file_to_model(self.pivot_from_parent(joint) + offsets.position),
        )
    }

    /// The matrix of each joint in model space, with its origin at the joint's pivot.
    pub fn pose(&self, offsets: &[Offsets]) -> Vec<DAffine3> {
        let mut pose: Vec<DAffine3> = Vec::with_capacity(self.joints.len());
        for (index, (joint, own)) in self.joints.iter().zip(offsets).enumerate() {
            let mut local = self.local_matrix(index, own);
            if own.relative_to_entity {
                local.matrix3 = DMat3::from_quat(self.inherited_turn(index, offsets).inverse()) * local.matrix3;
            }
            pose.push(joint.parent.map_or(local, |parent| pose[parent] * local));
        }
        pose
    }

    /// The rotation that the parents of `joint` hand down to it, in model space.
    fn inherited_turn(&self, joint: usize, offsets: &[Offsets]) -> DQuat {
        let mut turn = DQuat::IDENTITY;
        for ancestor in self.lineage(joint).skip(1) {
            turn = angles_to_model(self.joints[ancestor].rotation + offsets[ancestor].rotation) * turn;
            if offsets[ancestor].relative_to_entity {
                break;
            }
        }
        turn
    }

    /// A joint's transform as a node of [`Self::to_rig`], given the offsets of all joints.
    pub fn gltf_transform(&self, joint: usize, offsets: &[Offsets]) -> Transform {
        let own = &offsets[joint];
        let mut rotation = angles_to_gltf(self.joints[joint].rotation + own.rotation);
        if own.relative_to_entity {
            rotation = model_to_gltf_rotation(self.inherited_turn(joint, offsets)).inverse() * rotation;
        }
        Transform {
            translation: file_to_gltf(self.pivot_from_parent(joint) + own.position),
            rotation,
            scale: own.scale,
        }
    }

    /// One node for each joint, in the same order, in glTF space.
    pub fn to_rig(&self) -> Rig {
        let rest = self.rest_offsets();
        let node = |(index, joint): (usize, &Joint)| {
            Node::new(&joint.name, joint.parent).with_rest(self.gltf_transform(index, &rest)).with_role(Role::Bone)
        };
        Rig::new(self.joints.iter().enumerate().map(node).collect())
    }
}
