//! How far a posed bone is from what was asked of it. It shares no maths with the generated Molang.

use animc_bedrock::Offsets;
use animc_bedrock::space::{angles_to_model, file_to_model, model_to_file};
use animc_core::PIXELS_PER_METRE;
use glam::{DAffine3, DMat3, DVec3};

use crate::compile::Constraint;
use crate::variants::Variant;

/// In pixels. Nearer to a pivot than this, a point has no direction to speak of.
const TOO_NEAR: f64 = 2.0;

/// One frame, as the player gave it.
pub(super) struct Posed<'a> {
    pub variant: &'a Variant,
    pub offsets: &'a [Offsets],
    pub pose: &'a [DAffine3],
    pub to_world: DAffine3,
}

impl Posed<'_> {
    /// In pixels, from a place of the bone's frame to a point of the world.
    fn distance(&self, place: DVec3, point: DVec3) -> f64 {
        let bone = self.to_world * self.pose[self.variant.joint];
        bone.transform_point3(file_to_model(place)).distance(point) * PIXELS_PER_METRE
    }

    /// The axes of a joint's parent, at the joint's pivot, in the world.
    fn mount(&self, joint: usize) -> DAffine3 {
        let parent =
            self.variant.skeleton.joints()[joint].parent.map_or(DAffine3::IDENTITY, |parent| self.pose[parent]);
        self.to_world * DAffine3 { translation: self.pose[joint].translation, ..parent }
    }

    /// The axes from which the bone's angles count, which `relative_to` makes other than its parent's.
    fn angle_axes(&self) -> DAffine3 {
        let (joint, own) = (self.variant.joint, &self.offsets[self.variant.joint]);
        let angles = self.variant.skeleton.joints()[joint].rotation + own.rotation;
        let local = DMat3::from_quat(angles_to_model(angles)) * DMat3::from_diagonal(own.scale);
        self.to_world * DAffine3 { matrix3: self.pose[joint].matrix3 * local.inverse(), ..self.pose[joint] }
    }

    /// In pixels or degrees, unless it is not defined. `points` are in the world, in the order of `Goal::points`.
    pub fn miss(&self, constraint: &Constraint, points: &[DVec3]) -> Option<f64> {
        match constraint {
            Constraint::Target => Some(self.distance(DVec3::ZERO, points[0])),
            Constraint::Locate => Some(self.distance(self.variant.place, points[0])),
            Constraint::Line(shape) => {
                Some(self.distance(shape.ends[1], points[0]).max(self.distance(shape.ends[0], points[1])))
            }
            Constraint::Ik(limb) => {
                let ((least, most), hip) = (limb.reach(), self.mount(limb.hip));
                let seen = hip.inverse().transform_point3(points[0]);
                let reachable = hip.transform_point3(seen.clamp_length(least, most));
                (seen.length() > 0.04 * most).then(|| self.distance(DVec3::ZERO, reachable))
            }
            Constraint::LookAt { gimbal, axis, limits } => {
                let axes = self.angle_axes();
                let seen = axes.inverse().transform_point3(points[0]);
                let wanted = axes.transform_vector3(file_to_model(gimbal.allowed(model_to_file(seen), *limits)));
                let aim = (self.to_world * self.pose[self.variant.joint]).transform_vector3(file_to_model(*axis));
                (seen.length() > TOO_NEAR)
                    .then(|| libm::atan2(aim.cross(wanted).length(), aim.dot(wanted)).to_degrees())
            }
        }
    }
}
