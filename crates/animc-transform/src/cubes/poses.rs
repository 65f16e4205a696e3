//! Poses drawn from the clips, in which cubes are fitted and judged.

use animc_core::{Asset, Clip, Rig, Transform};
use glam::DAffine3;

/// Matrices in all poses together.
const MAX_MATRICES: usize = 1 << 20;
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// The world matrix of each node.
pub(super) type Pose = Vec<DAffine3>;

/// The pose in which cubes are built: the rest pose, but a node that is shrunk to hide has the size at which it shows.
pub(super) fn shown_rest(asset: &Asset) -> Pose {
    /// A node is shrunk to hide if the clips make it this many times as large.
    const HIDING: f64 = 8.0;
    let mut largest = vec![0.0_f64; asset.rig.nodes.len()];
    for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        let scales = tracks.scale.iter().flat_map(|curve| &curve.values);
        largest[node] = scales.map(|scale| scale.abs().min_element()).fold(largest[node], f64::max);
    }
    asset.rig.local_to_world(|node| {
        let rest = asset.rig.nodes[node].rest;
        let scale = rest.scale.map(|axis| if axis.abs() < 1e-7 { 1.0 } else { axis });
        let growth = largest[node] / scale.abs().max_element();
        Transform { scale: if growth > HIDING { scale * growth } else { scale }, ..rest }.to_affine()
    })
}

/// Up to `count` poses spread evenly over the clips that move, or the rest pose if none does. Another `phase` gives
/// other moments.
pub(super) fn spread(rig: &Rig, clips: &[&Clip], count: usize, phase: f64) -> Vec<Pose> {
    let moving: Vec<_> = clips.iter().filter(|clip| !clip.tracks.is_empty()).collect();
    if moving.is_empty() {
        return vec![rig.rest_world()];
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
    /// The determinant of each of those.
    volumes: Vec<Vec<f64>>,
}

impl Poses {
    /// Enough to meet the deepest bends. Averages take only [`Self::typical`] ones.
    const COUNT: usize = 96;

    pub fn of(asset: &Asset) -> Self {
        let rest = shown_rest(asset);
        let mut worlds = spread(&asset.rig, &Vec::from_iter(&asset.clips), Self::COUNT, 0.0);
        worlds.insert(0, rest.clone());
        let undo: Pose = rest.iter().map(DAffine3::inverse).collect();
        let motions = worlds.iter().map(|pose| pose.iter().zip(&undo).map(|(world, undo)| *world * *undo).collect());
        let motions: Vec<Pose> = motions.collect();
        let volumes =
            motions.iter().map(|pose| pose.iter().map(|it| it.matrix3.determinant().abs()).collect()).collect();
        Self { rest, worlds, motions, volumes }
    }

    /// Whether two nodes have about the same scale in a pose. If not, one is shrunk to hide, and no cube can follow both.
    pub fn are_alike(&self, pose: usize, a: usize, b: usize) -> bool {
        (0.01..=100.0).contains(&(self.volumes[pose][a] / self.volumes[pose][b]))
    }

    /// A quarter of the poses, with the rest pose.
    pub fn typical(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.worlds.len()).step_by(4)
    }
}
