//! Bedrock bones, and how each follows the nodes of a source.

use animc_bedrock::{Offsets, Skeleton};
use animc_core::measure::{ErrorMetric, Probe, hull_vertices};
use animc_core::{Clip, Rig, Transform};
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// How long before a jump nothing is measured, in seconds: its rounded time stands for all that is that near.
const JUMP_GUARD: f64 = 5e-5;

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
    /// For each bone, those of its probes at which the error can be largest.
    pub(super) points: Vec<Vec<DVec3>>,
}

impl Armature {
    /// `drives` has one for each joint.
    pub fn new(skeleton: Skeleton, drives: Vec<Drive>, mut probes: Vec<Probe>) -> Self {
        let rig = skeleton.to_rig();
        let mut points = vec![Vec::new(); drives.len()];
        for probe in &mut probes {
            probe.points = outer_points(std::mem::take(&mut probe.points));
            points[probe.played].extend_from_slice(&probe.points);
        }
        let points = points.into_iter().map(outer_points).collect();
        let (rest, children) = (rig.nodes.iter().map(|node| node.rest).collect(), rig.children());
        Self { skeleton, drives, probes, rest, children, points }
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    pub fn probes(&self) -> &[Probe] {
        &self.probes
    }

    /// The metric that holds every probe to `limit`, in metres.
    pub fn metric(&self, limit: f64) -> ErrorMetric {
        let probes = self.probes.iter().map(|probe| Probe { limit, ..probe.clone() }).collect();
        ErrorMetric { jump_guard: JUMP_GUARD, ..ErrorMetric::new(0, probes) }
    }

    /// The node whose motion a bone plays.
    pub fn driver(&self, bone: usize) -> Option<usize> {
        match &self.drives[bone] {
            Drive::Still => None,
            Drive::Follow(follow) | Drive::Stretch(follow, _) => Some(follow.node),
            Drive::Between { down, .. } => down.last().copied(),
        }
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

    /// Whether a clip can move a bone at all.
    pub(super) fn may_move(&self, bone: usize, clip: &Clip) -> bool {
        let is_touched = |node: &usize| clip.tracks.contains_key(node);
        match &self.drives[bone] {
            Drive::Still => false,
            Drive::Follow(follow) | Drive::Stretch(follow, _) => is_touched(&follow.node),
            Drive::Between { up, down, .. } => up.iter().chain(down).any(is_touched),
        }
    }

    /// The local transform that a bone should have, where the nodes have those of `drawn`. Of several that give the
    /// same matrix, it is the one most like `near`.
    #[inline]
    pub(super) fn local(
        &self,
        bone: usize,
        (rig, clip): (&Rig, &Clip),
        near: &Transform,
        mut drawn: impl FnMut(usize) -> Transform,
    ) -> Transform {
        let rest = &self.rest[bone];
        match &self.drives[bone] {
            Drive::Follow(follow) => follow.local(rig, drawn(follow.node), rest),
            Drive::Stretch(follow, scale) if clip.tracks.contains_key(&follow.node) => {
                Transform { scale: *scale, ..follow.local(rig, drawn(follow.node), rest) }
            }
            Drive::Still | Drive::Stretch(..) => *rest,
            Drive::Between { before, up, down, after } => {
                let mut chain = |nodes: &[usize]| {
                    nodes.iter().fold(DAffine3::IDENTITY, |chain, &node| chain * drawn(node).to_affine())
                };
                let matrix = *before * chain(up).inverse() * chain(down) * *after;
                // Under a parent of no size, the last pose is as good as any.
                if !matrix.is_finite() {
                    return *near;
                }
                let scale = near.scale.map(|axis| if axis.abs() < 1e-9 { 1.0 } else { axis });
                Transform::from_affine(&matrix, &Transform { scale, ..*near })
            }
        }
    }
}

/// The vertices of the hull of some points, each once.
fn outer_points(mut points: Vec<DVec3>) -> Vec<DVec3> {
    let cell = |point: &DVec3| point.to_array().map(|value| (value * 1e7).round() as i64);
    points.sort_by_cached_key(cell);
    points.dedup_by_key(|point| cell(point));
    hull_vertices(points)
}

impl Follow {
    #[inline]
    fn local(&self, rig: &Rig, posed: Transform, rest: &Transform) -> Transform {
        let node_rest = &rig.nodes[self.node].rest;
        let moved = |carry: DMat3| carry * (posed.translation - node_rest.translation);
        let rotated = |carry: DQuat| carry * posed.rotation * (carry * node_rest.rotation).conjugate() * rest.rotation;
        Transform {
            translation: rest.translation + self.translation.map_or(DVec3::ZERO, moved),
            rotation: self.rotation.map_or(rest.rotation, rotated),
            scale: self.scale.map_or(DVec3::ONE, |carry| carry * posed.scale),
        }
    }
}
