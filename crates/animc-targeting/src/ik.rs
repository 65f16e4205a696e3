//! `ik`: a limb of two segments reaches a point.
//!
//! It is solved in a frame where the limb points to the front, bends up and hinges about X. A yaw and a pitch aim
//! that frame at the point and a roll turns it to the pole, so it is a rotation even where one of them is undefined.

use animc_bedrock::files::ChannelKind;
use animc_core::{Diagnostic, Result};
use glam::{DAffine3, DMat3, DVec3};

use super::aim::{turns, yaw_and_pitch};
use super::code::Turn;
use super::scene::Scene;
use super::term::{Term, Triple};
use super::{Point, Pole};

/// In pixels: pivots that are nearer to each other are one joint.
const SAME_PIVOT: f64 = 0.01;
/// In degrees, the bend at rest that shows which way a limb bends, and the bend that no pole overrules.
const HINT_OF_BEND: f64 = 2.0;
const CLEAR_BEND: f64 = 20.0;

/// The joints of a limb, named as those of a leg.
pub(super) struct Limb {
    pub hip: usize,
    knee: usize,
    pub foot: usize,
    rest: Vec<DAffine3>,
}

impl Limb {
    pub fn ending_at(scene: &Scene, foot: usize, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let (rest, joints) = (scene.rest_pose(), scene.skeleton.joints());
        let above = |joint: usize| {
            let is_apart =
                |&ancestor: &usize| rest[ancestor].translation.distance(rest[joint].translation) > SAME_PIVOT;
            scene.skeleton.lineage(joint).find(is_apart)
        };
        let Some((knee, hip)) = above(foot).and_then(|knee| Some((knee, above(knee)?))) else {
            let name = &joints[foot].name;
            return Err(Diagnostic::new(format!(
                "bone {name:?} has no parent and grandparent with pivots of their own"
            ))
            .with_cure("name the bone at the end of the limb, such as the foot; for one segment, use look-at"));
        };
        if joints[foot].parent != Some(knee) || joints[knee].parent != Some(hip) {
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
    fn model_to_parent(&self, scene: &Scene, joint: usize) -> DMat3 {
        scene.skeleton.joints()[joint].parent.map_or(DMat3::IDENTITY, |parent| self.rest[parent].matrix3.transpose())
    }

    /// The way that the limb points at rest, the way that its knee faces, and the way that it is asked to face.
    fn bearing(&self, wish: Option<DVec3>) -> Result<[DVec3; 3]> {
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

pub(super) fn reach(scene: &mut Scene, limb: &Limb, at: &Point, pole: Option<&Pole>) -> Result<()> {
    let point = scene.smooth_point("at", at);
    let to = scene.seen_from(limb.hip, &point)?;
    let to = scene.code.bind_triple("to", &to);
    let squared = scene.code.bind("squared", to.dot(&to));
    let [yaw, pitch] = yaw_and_pitch(&mut scene.code, &to);
    let [yaw, pitch] = turns(&[scene.code.bind("yaw", yaw), scene.code.bind("pitch", pitch)]);

    let wish = if let Some(Pole::Direction(direction)) = pole { Some(direction.vector()) } else { None };
    let [along, facing, wished] = limb.bearing(wish)?;
    let towards_pole = if let Some(Pole::Point(point)) = pole {
        let point = scene.smooth_point("pole", point);
        scene.seen_from(limb.hip, &point)?
    } else {
        // The wished way, swung by the shortest arc from the rest pose to the point, less a part along the limb.
        let [along, wished] = [along, wished].map(|way| Triple::from(limb.model_to_parent(scene, limb.hip) * way));
        let ahead = scene.code.bind("ahead", squared.sqrt() + along.dot(&to));
        wished.scaled(&ahead).minus(&along.scaled(&scene.code.bind("aside", wished.dot(&to))))
    };
    let Triple([pole_x, pole_y, _]) = scene.code.turn_back(&[yaw.clone(), pitch.clone()], &towards_pole);
    let roll = Turn::About(2, scene.code.bind("roll", (-pole_x).atan2(&pole_y)));

    let [lift, bend] = triangle(scene, limb, &squared);
    let [upper, lower] = limb.segments().map(|segment| frame(segment, along.cross(facing)));
    let into = |frame: DMat3, joint: usize| Turn::Fixed(frame.transpose() * limb.rest[joint].matrix3);
    let hip = [yaw, pitch, roll, Turn::About(0, lift), into(upper, limb.hip)];
    let knee =
        [Turn::Fixed(limb.model_to_parent(scene, limb.knee) * upper), Turn::About(0, -bend), into(lower, limb.knee)];
    for (joint, turns) in [(limb.hip, &hip[..]), (limb.knee, &knee[..])] {
        let angles = scene.code.angles(turns, scene.rest_angles(joint));
        scene.write_angles(joint, &angles, &scene.weight.clone())?;
    }
    hold_rigid(scene, limb)
}

/// The angle at the hip and the bend at the knee, for a foot at the root of `squared`. Heron's product keeps its
/// precision where the limb is straight or folded, as `acos` would not, and is 0 for a point that is out of reach.
fn triangle(scene: &mut Scene, limb: &Limb, squared: &Term) -> [Term; 2] {
    let [upper, lower] = limb.segments().map(DVec3::length);
    let (least, most) = limb.reach();
    let area = ((-squared + most * most).at_least(0.0) * (squared - least * least).at_least(0.0)).sqrt();
    let bend = scene.code.bind("bend", area.atan2(&(squared - (upper * upper + lower * lower))));
    let (sin, cos) = scene.code.sin_cos(&bend);
    [scene.code.bind("lift", (sin * lower).atan2(&(cos * lower + upper))), bend]
}

/// Takes back whatever the clip does to the lengths of the segments.
fn hold_rigid(scene: &mut Scene, limb: &Limb) -> Result<()> {
    let inside = scene.skeleton.lineage(limb.foot).take_while(|&joint| joint != limb.hip).chain([limb.hip]);
    for joint in inside.collect::<Vec<_>>() {
        for kind in ChannelKind::ALL {
            let matters = match kind {
                ChannelKind::Position => joint != limb.hip,
                ChannelKind::Rotation => ![limb.hip, limb.knee, limb.foot].contains(&joint),
                ChannelKind::Scale => joint != limb.foot,
            };
            let neutral = Triple::from(kind.neutral());
            let played = if matters { scene.played(joint, kind)? } else { neutral.clone() };
            if played != neutral {
                let undone = played.map(|value| if kind == ChannelKind::Scale { value.reciprocal() } else { -value });
                scene.write(joint, kind, &undone.minus(&neutral).scaled(&scene.weight).plus(&neutral));
            }
        }
    }
    Ok(())
}
