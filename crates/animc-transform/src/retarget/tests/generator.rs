//! Humanoids of many builds, stances and naming schemes, whose parts are known.

use animc_core::{Asset, Clip, Cube, Curve, Model, Node, Rig, Role, Texture, Transform};
use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;

/// A scheme's names for the pelvis, the spine, the neck and the head; for a clavicle, an upper arm, a forearm and a
/// hand; and for a thigh, a shin, a foot and its toes. `*` is the side.
const SCHEMES: [(&str, [&str; 2]); 5] = [
    ("Hips Spine Neck Head *Shoulder *Arm *ForeArm *Hand *UpLeg *Leg *Foot *ToeBase", ["Left", "Right"]),
    ("pelvis spine neck head clavicle_* upperarm_* lowerarm_* hand_* thigh_* calf_* foot_* ball_*", ["l", "r"]),
    (
        "DEF-spine DEF-spine DEF-spine DEF-spine DEF-shoulder.* DEF-upper_arm.* DEF-forearm.* DEF-hand.* DEF-thigh.* \
         DEF-shin.* DEF-foot.* DEF-toe.*",
        ["L", "R"],
    ),
    (
        "J_C_Hips J_C_Spine J_C_Neck J_C_Head J_*_Shoulder J_*_UpperArm J_*_LowerArm J_*_Hand J_*_UpperLeg J_*_LowerLeg \
         J_*_Foot J_*_ToeBase",
        ["L", "R"],
    ),
    ("Hips Chest Neck Head *Collar *Shoulder *Elbow *Wrist *Hip *Knee *Ankle *Toe", ["Left", "Right"]),
];
const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];

#[derive(Clone, Debug)]
pub struct Build {
    /// An index into [`SCHEMES`]; past its end, every bone is called like `Bone.017`.
    pub scheme: usize,
    /// The thigh, the shin, the trunk, the upper arm and the forearm, in metres.
    pub lengths: [f64; 5],
    /// From hanging to level, in radians.
    pub arm_angle: f64,
    pub quarter_turns: u8,
    pub unit: f64,
    pub origin: DVec3,
    /// Sets the bones' own axes.
    pub roll: f64,
    pub spine: usize,
    pub neck: usize,
    pub clavicles: bool,
    pub fingers: bool,
    /// 1 is a twist bone beside each lower segment, and 2 one in the middle of every segment.
    pub twist: u8,
    /// A tail, a cape, pigtails, a prop and IK targets.
    pub extras: bool,
    /// Whether the limbs hang on the root, as in an export of Rigify's deforming bones.
    pub flat: bool,
    pub boxes: bool,
}

pub fn build() -> impl Strategy<Value = Build> {
    let shape = (0..8usize, 0.3..0.5, 0.85..1.15, 0.4..0.6, 0.22..0.34, 0.75..1.1, 0.0..1.6);
    let place = (0..4u8, prop::sample::select(vec![1.0, 0.01, 3.0, 100.0]), prop::array::uniform3(-1.0..1.0), 0.0..3.0);
    let parts = (2..6usize, 0..3usize, 0..3u8, any::<[bool; 5]>());
    (shape, place, parts).prop_map(|(shape, (quarter_turns, unit, origin, roll), (spine, neck, twist, flags))| {
        let (scheme, thigh, shin, trunk, arm, forearm, arm_angle) = shape;
        let [clavicles, fingers, extras, flat, boxes] = flags;
        let lengths = [thigh, thigh * shin, trunk, arm, arm * forearm];
        let origin = DVec3::from_array(origin).with_y(0.0);
        Build {
            scheme,
            lengths,
            arm_angle,
            quarter_turns,
            unit,
            origin,
            roll,
            spine,
            neck,
            clavicles,
            fingers,
            twist,
            extras,
            flat,
            boxes,
        }
    })
}

impl Default for Build {
    fn default() -> Self {
        Self {
            scheme: 0,
            lengths: [0.42, 0.42, 0.5, 0.28, 0.26],
            arm_angle: std::f64::consts::FRAC_PI_2,
            quarter_turns: 0,
            unit: 1.0,
            origin: DVec3::ZERO,
            roll: 1.0,
            spine: 3,
            neck: 1,
            clavicles: true,
            fingers: true,
            twist: 0,
            extras: false,
            flat: false,
            boxes: false,
        }
    }
}

pub struct Generated {
    pub asset: Asset,
    pub pelvis: usize,
    pub head: usize,
    /// The three joints of the left and the right arm, and of the left and the right leg.
    pub limbs: [[usize; 3]; 4],
    /// From the upright body in metres to the world.
    pub world: DAffine3,
    build: Build,
    cubes: Vec<Cube>,
}

impl Generated {
    /// A bone at `place`, with a box from there to `reach`.
    fn bone(&mut self, name: &str, parent: Option<usize>, place: DVec3, reach: Option<DVec3>) -> usize {
        let rig = &mut self.asset.rig;
        let index = rig.nodes.len();
        let name =
            if self.build.scheme < SCHEMES.len() { name.to_owned() } else { format!("Bone.{:03}", index * 37 % 211) };
        let axes = DQuat::from_scaled_axis(
            DVec3::new(libm::sin(index as f64), 0.5, libm::cos(index as f64 * 3.0)) * self.build.roll,
        );
        let world = self.world * DAffine3::from_rotation_translation(axes, place);
        let above = parent.map_or(DAffine3::IDENTITY, |parent| rig.rest_world()[parent]);
        let rest = Transform::from_affine(&(above.inverse() * world), &Transform::IDENTITY);
        if let Some(reach) = reach {
            let mut cube = Cube::new(index, axes.inverse() * reach / 2.0, DVec3::new(0.06, reach.length(), 0.06));
            cube.rotation = axes.inverse() * DQuat::from_rotation_arc(DVec3::Y, reach.normalize());
            self.cubes.push(cube);
        }
        rig.push(Node::new(name, parent).with_rest(rest).with_role(Role::Bone))
    }

    fn chain(&mut self, name: &str, mut parent: usize, start: DVec3, step: DVec3, count: u8) {
        for link in 0..count {
            parent =
                self.bone(&format!("{name}{}", link + 1), Some(parent), start + step * f64::from(link), Some(step));
        }
    }

    /// Two segments and their end, which is at the place that is given back.
    fn limb(
        &mut self,
        names: &[String],
        mut parent: usize,
        mut place: DVec3,
        steps: [DVec3; 3],
    ) -> ([usize; 3], DVec3) {
        let mut joints = [0; 3];
        for (index, step) in steps.into_iter().enumerate() {
            parent = self.bone(&names[index], Some(parent), place, Some(step));
            joints[index] = parent;
            if index == 2 {
                break;
            } else if self.build.twist == 2 {
                parent =
                    self.bone(&format!("{}.001", names[index]), Some(parent), place + step / 2.0, Some(step / 2.0));
            } else if self.build.twist == 1 {
                self.bone(&format!("twist_{}", names[index]), Some(parent), place + step * 0.6, Some(step * 0.2));
            }
            place += step;
        }
        (joints, place)
    }

    pub fn new(build: &Build) -> Self {
        let heading = DQuat::from_rotation_y(f64::from(build.quarter_turns) * std::f64::consts::FRAC_PI_2);
        let world =
            DAffine3::from_scale_rotation_translation(DVec3::splat(build.unit), heading, build.origin * build.unit);
        let asset = Asset::new(Rig::default(), Vec::new());
        let mut made =
            Self { asset, pelvis: 0, head: 0, limbs: [[0; 3]; 4], world, build: build.clone(), cubes: Vec::new() };
        let (names, sides) = SCHEMES[build.scheme % SCHEMES.len()];
        let [thigh, shin, trunk, upper_arm, forearm] = build.lengths;
        let central: Vec<&str> = names.split(' ').collect();
        let hips = DVec3::Y * (thigh + shin + 0.08);
        let root = made.bone("root", None, DVec3::ZERO, None);
        let step = DVec3::Y * trunk / build.spine as f64;
        made.pelvis = made.bone(central[0], Some(root), hips + DVec3::Y * 0.04, Some(step));
        let mut chest = made.pelvis;
        for link in 1..build.spine {
            chest = made.bone(&format!("{}{link}", central[1]), Some(chest), hips + step * link as f64, Some(step));
        }
        let (mut top, mut place) = (chest, hips + DVec3::Y * (trunk + 0.04));
        for link in 0..build.neck {
            top = made.bone(&format!("{}{}", central[2], link + 7), Some(top), place, Some(DVec3::Y * 0.05));
            place.y += 0.05;
        }
        made.head = made.bone(&format!("{}9", central[3]), Some(top), place, Some(DVec3::Y * 0.25));

        for (side, x) in [1.0, -1.0].into_iter().enumerate() {
            let names: Vec<String> = central.iter().map(|name| name.replace('*', sides[side])).collect();
            let sided = |name: &str| format!("{}_{name}", sides[side]);
            let shoulder = hips + DVec3::new(0.17 * x, trunk, 0.0);
            let mut holder = if build.flat { root } else { chest };
            if build.clavicles {
                let start = shoulder + DVec3::new(-0.13 * x, 0.02, 0.01);
                holder = made.bone(&names[4], Some(holder), start, Some(shoulder - start));
            }
            let along = DQuat::from_rotation_z(build.arm_angle * x) * DVec3::NEG_Y;
            let (arm, wrist) =
                made.limb(&names[5..], holder, shoulder, [along * upper_arm, along * forearm, along * 0.08]);
            for (index, finger) in FINGERS.iter().enumerate().filter(|_| build.fingers) {
                let start = wrist + along * 0.08 + DVec3::Z * (0.04 - 0.02 * index as f64);
                made.chain(&sided(finger), arm[2], start, along * 0.028, 3);
            }
            let holder = if build.flat { root } else { made.pelvis };
            let steps = [DVec3::NEG_Y * thigh, DVec3::NEG_Y * shin, DVec3::new(0.0, -0.05, 0.12)];
            let (leg, ankle) = made.limb(&names[8..], holder, hips + DVec3::X * 0.09 * x, steps);
            made.bone(&names[11], Some(leg[2]), ankle + steps[2], Some(DVec3::Z * 0.06));
            (made.limbs[side], made.limbs[2 + side]) = (arm, leg);
            if build.extras {
                made.chain(
                    &sided("hair"),
                    made.head,
                    place + DVec3::new(0.09 * x, 0.2, -0.06),
                    DVec3::new(0.02 * x, -0.11, -0.01),
                    5,
                );
                made.chain(
                    &sided("skirt"),
                    made.pelvis,
                    hips + DVec3::X * 0.15 * x,
                    DVec3::new(0.02 * x, -0.13, 0.0),
                    3,
                );
                let target = made.bone(&sided("ik_foot"), Some(root), ankle, None);
                made.bone(&sided("pole"), Some(target), ankle + DVec3::new(0.0, shin, 0.5), None);
                made.bone(&sided("weapon"), Some(arm[2]), wrist + along * 0.06, Some(DVec3::Z * 0.7));
            }
        }
        if build.extras {
            made.chain("tail", made.pelvis, hips - DVec3::Z * 0.1, DVec3::new(0.0, -0.08, -0.14), 4);
            made.chain("cape", chest, hips + DVec3::new(0.0, trunk, -0.12), DVec3::new(0.0, -0.25, -0.03), 4);
        }
        made.asset.model = build.boxes.then(|| Model::new(made.cubes.clone(), Texture::plain(1, 1, [255; 4])));
        made
    }

    /// Adds a clip of a second, from a function that gives some nodes' rotations from rest in the upright body's axes,
    /// and the pelvis's travel. A node that is not listed turns with its parent.
    pub fn animate(&mut self, pose: impl Fn(&Self, f64) -> (Vec<(usize, DQuat)>, DVec3)) {
        let (rig, rest) = (&self.asset.rig, self.asset.rig.rest_world());
        let times: Vec<f64> = (0..=30).map(|frame| f64::from(frame) / 30.0).collect();
        let mut locals = vec![Vec::new(); rest.len()];
        for &time in &times {
            let (rotations, travel) = pose(self, time);
            let mut moves: Vec<DAffine3> = Vec::new();
            for (index, node) in rig.nodes.iter().enumerate() {
                // The limbs of a flat rig still go with the body.
                let carrier =
                    node.parent.map(|parent| if parent == 0 && index > self.pelvis { self.pelvis } else { parent });
                let mut own = carrier.map_or(DAffine3::IDENTITY, |carrier| moves[carrier]);
                let pivot = self.world.inverse().transform_point3(rest[index].translation);
                if let Some(&(_, rotation)) = rotations.iter().find(|found| found.0 == index) {
                    let place = own.transform_point3(pivot) + if index == self.pelvis { travel } else { DVec3::ZERO };
                    own = DAffine3::from_rotation_translation(rotation, place - rotation * pivot);
                }
                moves.push(own);
                let posed = |node: usize| self.world * moves[node] * self.world.inverse() * rest[node];
                let local = node.parent.map_or(DAffine3::IDENTITY, posed).inverse() * posed(index);
                locals[index].push(Transform::from_affine(&local, &node.rest));
            }
        }
        let mut clip = Clip::new("move");
        for (node, locals) in locals.iter().enumerate() {
            let tracks = clip.tracks_mut(node);
            tracks.rotation = Some(Curve::linear(times.clone(), locals.iter().map(|local| local.rotation).collect()));
            tracks.translation =
                Some(Curve::linear(times.clone(), locals.iter().map(|local| local.translation).collect()));
        }
        clip.span_keys();
        self.asset.clips.push(clip);
    }

    /// A joint in the upright body's axes, in metres.
    pub fn joint(&self, asset: &Asset, node: usize, time: f64) -> DVec3 {
        self.world.inverse().transform_point3(asset.clips[0].world_pose(&asset.rig, time)[node].translation)
    }
}
