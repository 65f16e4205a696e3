//! Poses drawn from the clips, in which cubes are fitted and judged.

use animc_core::{Asset, Clip, Rig, Transform};
use glam::DAffine3;

/// Matrices in all poses together.
const MAX_MATRICES: usize = 1 << 20;
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// The world matrix of each node.
pub(super) type Pose = Vec<DAffine3>;

/// The pose in which cubes are built: the rest pose, where a node that hides at a scale of 0 is shown at 1.
pub(crate) fn shown_rest(rig: &Rig) -> Pose {
    rig.local_to_world(|node| {
        let rest = rig.nodes[node].rest;
        Transform { scale: rest.scale.map(|axis| if axis.abs() < 1e-7 { 1.0 } else { axis }), ..rest }.to_affine()
    })
}

/// Up to `count` poses spread evenly over the clips that move, or the rest pose if none does. Another `phase` gives
/// other moments.
pub(super) fn spread(rig: &Rig, clips: &[&Clip], count: usize, phase: f64) -> Vec<Pose> {
    let moving: Vec<_> = clips.iter().filter(|clip| !clip.tracks.is_empty()).collect();
    if moving.is_empty() {
        return vec![shown_rest(rig)];
    }
    let count = count.min(MAX_MATRICES / rig.nodes.len().max(1));
    let pose = |index: usize| {
        let clip = moving[((index as f64 + phase) * moving.len() as f64 / count as f64) as usize];
        clip.drawn_pose(rig, clip.start + clip.duration * (phase + index as f64 * GOLDEN_RATIO).fract())
    };
    (0..count).map(pose).collect()
}

/// The poses that cubes are fitted to.
pub(super) struct Poses {
    pub rest: Pose,
    /// [`Self::rest`] comes first.
    pub worlds: Vec<Pose>,
    /// In each pose, how each node has moved from [`Self::rest`], in the world.
    pub motions: Vec<Pose>,
}

impl Poses {
    /// Enough to meet the deepest bends. Averages take only [`Self::typical`] ones.
    const COUNT: usize = 96;

    pub fn of(asset: &Asset) -> Self {
        let rest = shown_rest(&asset.rig);
        let mut worlds = spread(&asset.rig, &Vec::from_iter(&asset.clips), Self::COUNT, 0.0);
        worlds.insert(0, rest.clone());
        let undo: Pose = rest.iter().map(DAffine3::inverse).collect();
        let motions = worlds.iter().map(|pose| pose.iter().zip(&undo).map(|(world, undo)| *world * *undo).collect());
        Self { motions: motions.collect(), rest, worlds }
    }

    /// The inverse of a node's motion, unless the node is shrunk to hide.
    pub fn undo(&self, pose: usize, node: usize) -> Option<DAffine3> {
        let motion = &self.motions[pose][node];
        Self::is_shown(motion).then(|| motion.inverse())
    }

    pub fn is_shown(motion: &DAffine3) -> bool {
        motion.matrix3.determinant().abs() > 0.01
    }

    /// A quarter of the poses, with the rest pose.
    pub fn typical(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.worlds.len()).step_by(4)
    }
}
