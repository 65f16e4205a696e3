//! `ik`: analytic two-bone inverse kinematics. The joints are named as those of a leg, and the knee bends to the pole.
//!
//! It is solved in a frame where the limb points to the front, bends up and hinges about X. A yaw and a pitch aim
//! that frame at the point, a roll turns it to the pole, and the law of cosines gives the angles at hip and knee.

use animc_bedrock::Skeleton;
use animc_bedrock::files::{ChannelKind, Geometry};
use animc_core::{Diagnostic, Result};
use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};

use super::aim::{rotations, yaw_and_pitch};
use super::builder::ScriptBuilder;
use super::code::Rotation;
use super::formula::{Point, Pole};
use super::term::{Term, Triple};

/// In pixels: pivots that are nearer to each other are one joint.
const SAME_PIVOT: f64 = 0.01;
/// In degrees, the bend at rest that shows which way a limb bends, and the bend that no pole overrules.
const HINT_OF_BEND: f64 = 2.0;
const CLEAR_BEND: f64 = 20.0;
const TRUNK_NAMES: [&str; 6] = ["body", "torso", "waist", "hips", "pelvis", "root"];

pub(super) struct Limb {
    pub hip: usize,
    pub knee: usize,
    pub foot: usize,
    rest: Vec<DAffine3>,
}

/// The knee and the hip above a foot. A bone that shares its child's pivot is passed over.
pub(super) fn knee_and_hip(skeleton: &Skeleton, foot: usize) -> Option<[usize; 2]> {
    let rest = skeleton.pose(&skeleton.rest_offsets());
    let above = |joint: usize| {
        let is_apart = |&ancestor: &usize| rest[ancestor].translation.distance(rest[joint].translation) > SAME_PIVOT;
        skeleton.lineage(joint).find(is_apart)
    };
    let knee = above(foot)?;
    Some([knee, above(knee)?])
}

/// Whether turning the hip would turn the whole body. A model that is one arm also hangs from its hip, so it takes
/// another sign: a body's name, pivots that were never set, or more beside the limb than in it.
fn is_trunk(geometry: &Geometry, skeleton: &Skeleton, [foot, knee, hip]: [usize; 3]) -> bool {
    let joints = skeleton.joints();
    let is_under = |joint: usize, top: usize| skeleton.lineage(joint).any(|link| link == top);
    let name = joints[hip].name.to_lowercase();
    let is_named_so =
        TRUNK_NAMES.iter().any(|trunk| name.trim_end_matches(|c: char| !c.is_alphabetic()).ends_with(trunk));
    let skips_a_bone = joints[foot].parent != Some(knee) || joints[knee].parent != Some(hip);
    let holds_by = |size: &dyn Fn(usize) -> f64| {
        let total = |test: &dyn Fn(usize) -> bool| (0..joints.len()).filter(|&it| test(it)).map(size).sum::<f64>();
        let (carried, left) = (total(&|it| is_under(it, hip)), total(&|it| !is_under(it, hip)));
        let has_branch = total(&|it| is_under(it, hip) && !is_under(it, knee) && !is_under(knee, it)) > 0.0;
        let is_mostly_beside = has_branch && carried > 2.0 * total(&|it| is_under(it, knee));
        (left == 0.0 && skips_a_bone) || (carried > left && (is_named_so || is_mostly_beside))
    };
    // The model is weighed by the surface of its cubes. Few cubes say little, so then each bone counts as 1.
    let cubes = |joint: usize| &geometry.bones[joints[joint].bone].cubes;
    if (0..joints.len()).filter(|&joint| !cubes(joint).is_empty()).count() >= 3 {
        holds_by(&|joint| cubes(joint).iter().map(|cube| cube.size.abs().dot(cube.size.abs().yzx())).sum())
    } else {
        holds_by(&|joint| f64::from(joint == hip || !is_under(hip, joint)))
    }
}

impl Limb {
    pub fn ending_at(
        builder: &ScriptBuilder,
        geometry: &Geometry,
        foot: usize,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let (rest, joints) = (builder.rest_pose(), builder.skeleton.joints());
        let Some([knee, hip]) = knee_and_hip(builder.skeleton, foot) else {
            let name = &joints[foot].name;
            let message = format!("bone {name:?} has no parent and grandparent with pivots of their own");
            let help = "name the bone at the end of the limb, such as the foot; for one segment, use look-at";
            return Err(Diagnostic::new(message).with_cure(help));
        };
        let skips_a_bone = joints[foot].parent != Some(knee) || joints[knee].parent != Some(hip);
        if is_trunk(geometry, builder.skeleton, [foot, knee, hip]) {
            let [foot, knee, hip] = [foot, knee, hip].map(|joint| &joints[joint].name);
            let why = if skips_a_bone { format!("bones above {foot:?} share a pivot, so ") } else { String::new() };
            let message = format!("{why}ik would turn {knee:?} and {hip:?}, and with that the whole body");
            let help = "give the limb two segments, each with its pivot on its joint; for one segment, use look-at";
            return Err(Diagnostic::new(message).with_cure(help));
        }
        if skips_a_bone {
            let [foot, knee, hip] = [foot, knee, hip].map(|joint| &joints[joint].name);
            let message = format!("bones above {foot:?} share a pivot, so the two that turn are {knee:?} and {hip:?}");
            warnings.push(Diagnostic::new(message));
        }
        Ok(Self { hip, knee, foot, rest })
    }

    /// From the hip to the knee and from the knee to the foot, in the model at rest.
    fn segments(&self) -> [DVec3; 2] {
        let [hip, knee, foot] = [self.hip, self.knee, self.foot].map(|joint| self.rest[joint].translation);
        [knee - hip, foot - knee]
    }

    /// The least and the greatest distance from the hip to the foot.
    pub fn reach(&self) -> (f64, f64) {
        let [upper, lower] = self.segments().map(DVec3::length);
        ((upper - lower).abs(), upper + lower)
    }

    /// From the model at rest to the frame of a joint's parent.
    fn model_to_parent(&self, builder: &ScriptBuilder, joint: usize) -> DMat3 {
        builder.skeleton.joints()[joint].parent.map_or(DMat3::IDENTITY, |parent| self.rest[parent].matrix3.transpose())
    }

    /// The way that the limb points at rest, the way that its knee faces, and the way that it is asked to face.
    fn rest_directions(&self, wish: Option<DVec3>) -> Result<[DVec3; 3]> {
        let [upper, lower] = self.segments().map(DVec3::normalize);
        let along = self.segments().iter().sum::<DVec3>().try_normalize().unwrap_or(upper);
        let across = |way: DVec3, least: f64| {
            Some(way.reject_from_normalized(along)).filter(|way| way.length() > least).map(DVec3::normalize)
        };
        let bent_by =
            |degrees: f64| across(upper - lower, 1e-6).filter(|_| upper.dot(lower) < libm::cos(degrees.to_radians()));
        let usual = bent_by(HINT_OF_BEND).or(across(DVec3::NEG_Z, 0.5)).or(across(DVec3::Y, 0.0));
        let wished = wish.map_or(usual, |wish| across(wish, 0.05)).ok_or_else(|| {
            Diagnostic::new("the pole runs along the limb").with_cure("give --pole as the way that the knee bends out")
        })?;
        Ok([along, bent_by(CLEAR_BEND).unwrap_or(wished), wished])
    }
}

/// The frame whose front is `segment`, and whose X is as near to `hinge` as can be.
fn frame(segment: DVec3, hinge: DVec3) -> DMat3 {
    let back = -segment.normalize();
    let side = hinge.reject_from_normalized(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
    DMat3::from_cols(side, back.cross(side), back)
}

pub(super) fn reach(builder: &mut ScriptBuilder, limb: &Limb, at: &Point, pole: Option<&Pole>) -> Result<()> {
    let point = builder.smooth_point("at", at);
    let to = builder.in_parent_space(limb.hip, &point)?;
    let to = builder.code.bind_triple("to", &to);
    let squared = builder.code.bind("squared", to.dot(&to));
    let [yaw, pitch] = yaw_and_pitch(&mut builder.code, &to);
    let [yaw, pitch] = rotations(&[builder.code.bind("yaw", yaw), builder.code.bind("pitch", pitch)]);

    let wish = if let Some(Pole::Direction(direction)) = pole { Some(direction.vector()) } else { None };
    let [along, facing, wished] = limb.rest_directions(wish)?;
    let towards_pole = if let Some(Pole::Point(point)) = pole {
        let point = builder.smooth_point("pole", point);
        builder.in_parent_space(limb.hip, &point)?
    } else {
        // The wished way, swung by the shortest arc from the rest pose to the point, less a part along the limb.
        let [along, wished] = [along, wished].map(|way| Triple::from(limb.model_to_parent(builder, limb.hip) * way));
        let ahead = builder.code.bind("ahead", squared.sqrt() + along.dot(&to));
        wished.scaled(&ahead).minus(&along.scaled(&builder.code.bind("aside", wished.dot(&to))))
    };
    let Triple([pole_x, pole_y, _]) = builder.code.unrotate(&[yaw.clone(), pitch.clone()], &towards_pole);
    let roll = Rotation::About(2, builder.code.bind("roll", (-pole_x).atan2(&pole_y)));

    let [lift, bend] = triangle(builder, limb, &squared);
    let [upper, lower] = limb.segments().map(|segment| frame(segment, along.cross(facing)));
    let into = |frame: DMat3, joint: usize| Rotation::Fixed(frame.transpose() * limb.rest[joint].matrix3);
    let mut hip = builder.ignored_rotation(limb.hip)?;
    hip.extend([yaw, pitch, roll, Rotation::About(0, lift), into(upper, limb.hip)]);
    let hip_angles = builder.code.angles(&hip, builder.rest_angles(limb.hip));
    let mut knee = builder.ignored_by_knee(limb.knee, limb.hip, &hip_angles)?;
    knee.push(Rotation::Fixed(limb.model_to_parent(builder, limb.knee) * upper));
    knee.extend([Rotation::About(0, -bend), into(lower, limb.knee)]);
    builder.write_angles(limb.hip, &hip_angles, &builder.weight.clone())?;
    let knee_angles = builder.code.angles(&knee, builder.rest_angles(limb.knee));
    builder.write_angles(limb.knee, &knee_angles, &builder.weight.clone())?;
    cancel_stretch(builder, limb)
}

/// The angle at the hip and the bend at the knee, for a foot at the root of `squared`. Heron's product keeps its
/// precision where the limb is straight or folded, as `acos` would not, and is 0 for a point that is out of reach.
fn triangle(builder: &mut ScriptBuilder, limb: &Limb, squared: &Term) -> [Term; 2] {
    let [upper, lower] = limb.segments().map(DVec3::length);
    let (least, most) = limb.reach();
    let area = ((-squared + most * most).at_least(0.0) * (squared - least * least).at_least(0.0)).sqrt();
    let bend = builder.code.bind("bend", area.atan2(&(squared - (upper * upper + lower * lower))));
    let (sin, cos) = builder.code.sin_cos(&bend);
    [builder.code.bind("lift", (sin * lower).atan2(&(cos * lower + upper))), bend]
}

/// Takes back whatever other animations do to the lengths of the segments.
fn cancel_stretch(builder: &mut ScriptBuilder, limb: &Limb) -> Result<()> {
    let inside = builder.skeleton.lineage(limb.foot).take_while(|&joint| joint != limb.hip).chain([limb.hip]);
    for joint in inside.collect::<Vec<_>>() {
        if ![limb.hip, limb.knee, limb.foot].contains(&joint) {
            builder.require_attached(joint);
        }
        for kind in ChannelKind::ALL {
            let matters = match kind {
                ChannelKind::Position => joint != limb.hip,
                ChannelKind::Rotation => ![limb.hip, limb.knee, limb.foot].contains(&joint),
                ChannelKind::Scale => joint != limb.foot,
            };
            if matters {
                builder.replace(joint, kind, &kind.neutral().into(), &builder.weight.clone())?;
            }
        }
    }
    Ok(())
}
