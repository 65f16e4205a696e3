//! Bedrock bones, and how each follows the nodes of a source.

use animc_bedrock::{Offsets, Skeleton};
use animc_core::measure::Probe;
use animc_core::{Clip, Rig, Transform};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;

use super::sample_times::SampleTime;

/// The parts of one node's motion that a bone takes. All is in glTF space.
#[derive(Clone, Debug, PartialEq)]
pub struct Follow {
    pub node: usize,
    /// Takes a move in the space of the node's parent to that of the bone's parent.
    pub translation: Option<DMat3>,
    /// The same for a rotation.
    pub rotation: Option<DQuat>,
    /// What the node's scale is multiplied by to give the bone's. Visibility goes with it.
    pub scale: Option<DMat3>,
}

/// Where a bone's local transform comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Drive {
    /// It never moves.
    #[default]
    Still,
    Follow(Follow),
    /// It follows, and has this constant scale in each clip that touches the node.
    Stretch(Follow, DVec3),
    /// It is `before * up^-1 * down * after`, where `up` and `down` are chains of nodes from a common ancestor.
    Between {
        before: DAffine3,
        up: Vec<usize>,
        down: Vec<usize>,
        after: DAffine3,
    },
}

/// A skeleton that is bound to a source's rig.
#[derive(Clone, Debug)]
pub struct Armature {
    pub(super) skeleton: Skeleton,
    drives: Vec<Drive>,
    pub(super) probes: Vec<Probe>,
    /// The local transform of each bone at rest.
    pub(super) rest: Vec<Transform>,
    pub(super) children: Vec<Vec<usize>>,
    /// Those of all its probes, each once, for each bone.
    pub(super) points: Vec<Vec<DVec3>>,
}

impl Armature {
    /// `drives` has one for each joint.
    pub fn new(skeleton: Skeleton, drives: Vec<Drive>, probes: Vec<Probe>) -> Self {
        let rig = skeleton.to_rig();
        let mut points = vec![Vec::new(); drives.len()];
        for pin in &probes {
            points[pin.played].extend_from_slice(&pin.points);
        }
        for list in &mut points {
            let cell = |point: &DVec3| point.to_array().map(|value| (value * 1e7).round() as i64);
            list.sort_by_key(cell);
            list.dedup_by_key(|point| cell(point));
        }
        let (rest, children) = (rig.nodes.iter().map(|node| node.rest).collect(), rig.children());
        Self { skeleton, drives, probes, rest, children, points }
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    pub fn probes(&self) -> &[Probe] {
        &self.probes
    }

    pub fn is_driven(&self, bone: usize) -> bool {
        self.drives[bone] != Drive::Still
    }

    pub(super) fn len(&self) -> usize {
        self.drives.len()
    }

    pub(super) fn parent(&self, bone: usize) -> Option<usize> {
        self.skeleton.joints()[bone].parent
    }

    /// The matrix with which the game plays these offsets, in glTF space.
    #[inline]
    pub(super) fn played(&self, bone: usize, offsets: &Offsets) -> DAffine3 {
        animc_bedrock::space::model_to_gltf_matrix(&self.skeleton.local_matrix(bone, offsets))
    }

    /// The local transform that each bone should have at each sample, or just one where it is plainly still.
    pub(super) fn sample(&self, rig: &Rig, clip: &Clip, samples: &[SampleTime]) -> Vec<Vec<Transform>> {
        let touched = |node: &usize| clip.tracks.contains_key(node);
        let while_moving = |moves: bool| if moves { samples } else { &samples[..1] };
        let sample = |(drive, rest): (&Drive, &Transform)| match drive {
            Drive::Follow(follow) => {
                while_moving(touched(&follow.node)).iter().map(|sample| follow.local(rig, clip, sample, rest)).collect()
            }
            Drive::Stretch(follow, scale) if touched(&follow.node) => samples
                .iter()
                .map(|sample| Transform { scale: *scale, ..follow.local(rig, clip, sample, rest) })
                .collect(),
            Drive::Still | Drive::Stretch(..) => vec![*rest],
            Drive::Between { before, up, down, after } => {
                let split = |near: &mut Transform, sample: &SampleTime| {
                    let chain = |nodes: &[usize]| -> DAffine3 {
                        let locals = nodes.iter().map(|&node| sample.drawn(rig, clip, node).to_affine());
                        locals.fold(DAffine3::IDENTITY, |chain, local| chain * local)
                    };
                    let matrix = *before * chain(up).inverse() * chain(down) * *after;
                    // Under a parent of no size, the last pose is as good as any.
                    if matrix.is_finite() {
                        let scale = near.scale.map(|axis| if axis.abs() < 1e-9 { 1.0 } else { axis });
                        *near = Transform::from_affine(&matrix, &Transform { scale, ..*near });
                    }
                    Some(*near)
                };
                while_moving(up.iter().chain(down).any(touched)).iter().scan(*rest, split).collect()
            }
        };
        self.drives.par_iter().zip(&self.rest).map(sample).collect()
    }
}

impl Follow {
    #[inline]
    fn local(&self, rig: &Rig, clip: &Clip, sample: &SampleTime, rest: &Transform) -> Transform {
        let (posed, node_rest) = (sample.drawn(rig, clip, self.node), &rig.nodes[self.node].rest);
        let moved = |carry: DMat3| carry * (posed.translation - node_rest.translation);
        let rotated = |carry: DQuat| carry * posed.rotation * (carry * node_rest.rotation).conjugate() * rest.rotation;
        Transform {
            translation: rest.translation + self.translation.map_or(DVec3::ZERO, moved),
            rotation: self.rotation.map_or(rest.rotation, rotated),
            scale: self.scale.map_or(DVec3::ONE, |carry| carry * posed.scale),
        }
    }
}
