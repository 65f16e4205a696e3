//! The bounding box of the model while one animation plays alone, as it does in an editor.

use animc_addon::Skeleton;
use animc_bedrock::Skeleton as Joints;
use animc_bedrock::space::model_to_gltf_matrix;
use animc_compactor::bedrock::{Bounds, Keys};
use animc_core::Asset;
use glam::DVec3;

use super::playback::frames;

const POSES: u8 = 48;

pub(super) struct BoundingPoints<'a> {
    joints: &'a Joints,
    /// The origins of nodes and the corners of boxes, each in the frame of its bone.
    points: Vec<(usize, DVec3)>,
}

impl<'a> BoundingPoints<'a> {
    pub fn new(skeleton: &'a Skeleton, asset: &Asset) -> Self {
        let (joints, cubes) = (skeleton.joints(), asset.model.iter().flat_map(|model| &model.cubes));
        let frames = frames(joints, skeleton, &asset.rig);
        let origins = (0..frames.len()).map(|node| (node, DVec3::ZERO));
        let points = origins.chain(cubes.flat_map(|cube| cube.corners().map(|corner| (cube.node, corner))));
        let points =
            points.filter_map(|(node, point)| frames[node].map(|(bone, frame)| (bone, frame.transform_point3(point))));
        Self { joints, points: points.collect() }
    }

    pub fn around(&self, keys: &Keys) -> Bounds {
        let of_pose = |step: u8| {
            let time = keys.length * f64::from(step) / f64::from(POSES);
            let pose = self.joints.pose(&keys.bones.iter().map(|bone| bone.play(time)).collect::<Vec<_>>());
            let pose: Vec<_> = pose.iter().map(model_to_gltf_matrix).collect();
            Bounds::around(self.points.iter().map(|&(bone, point)| pose[bone].transform_point3(point)))
        };
        (0..=POSES).map(of_pose).fold(Bounds::default(), Bounds::union)
    }
}
