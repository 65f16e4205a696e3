//! Where the game's player has its hands, and the pose that puts an item into one.
//!
//! Points are in glTF space, at the size of the player's geometry. The figures are those of the vanilla player's
//! animations, but for the eye, which is that of Blockbench's preview of attachables.

use animc_bedrock::space::{angles_to_gltf, file_to_gltf, gltf_to_angles, gltf_to_file};
use animc_files::json::vector;
use glam::{DAffine3, DQuat, DVec2, DVec3};
use serde_json::{Value, json};

/// The point of a bound geometry that the game puts on the hand's pivot.
pub const BOUND_POINT: DVec3 = DVec3::new(0.0, 1.5, 0.0);
/// In first person the game turns the player round, so the eye looks along -Z, with +X on its right.
pub const EYE: DVec3 = DVec3::new(0.0, 27.41 / 16.0, 0.0);
/// Of the first-person view from top to bottom, in degrees.
pub const FIELD_OF_VIEW: f64 = 70.25;
/// How long the player's swing lasts, in seconds.
pub const SWING_SECONDS: f64 = 0.3;

/// The X and Y angles of an arm that holds something, at even steps through a swing in third person.
const SWING: [[f64; 2]; 13] = [
    [-18.0, 0.0],
    [-54.5, 41.8],
    [-68.9, 59.9],
    [-69.4, 45.4],
    [-64.9, 22.3],
    [-59.8, 2.0],
    [-55.0, -12.4],
    [-50.4, -21.5],
    [-45.4, -26.5],
    [-39.7, -28.9],
    [-33.1, -29.8],
    [-25.8, -30.0],
    [-18.0, 0.0],
];
/// From a hand's pivot to the middle of the fist, in file space.
const FIST: DVec3 = DVec3::new(0.0, -1.0, -1.0);
/// How far an item is turned towards the crosshair, and how far a long one leans away from the eye, in degrees.
const TOE_IN: f64 = 6.0;
const LEAN: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hand {
    Main,
    Off,
}

impl Hand {
    /// What `c.item_slot` holds.
    pub fn slot(self) -> &'static str {
        match self {
            Self::Main => "main_hand",
            Self::Off => "off_hand",
        }
    }

    /// Its bone in first person. The left arm stays at rest there, out of sight.
    pub fn in_first_person(self) -> DAffine3 {
        let (shoulder, angles, to_hand) = match self {
            Self::Main => (DVec3::new(8.5, 12.0, 12.0), DVec3::new(95.0, -45.0, 115.0), DVec3::new(-1.0, -7.0, 0.0)),
            Self::Off => (DVec3::new(5.0, 22.0, 0.0), DVec3::ZERO, DVec3::new(1.0, -7.0, 0.0)),
        };
        DAffine3::from_rotation_translation(angles_to_gltf(angles), file_to_gltf(shoulder))
            * DAffine3::from_translation(file_to_gltf(to_hand))
    }
}

/// The angles of an arm that holds something in third person. `attack_time` runs from 0 to 1 in a swing.
pub fn arm_angles(attack_time: f64) -> DVec3 {
    let step = attack_time.clamp(0.0, 1.0) * (SWING.len() - 1) as f64;
    let [before, after] = [step.floor(), step.ceil()].map(|step| DVec2::from(SWING[step as usize]));
    before.lerp(after, step.fract()).extend(0.0)
}

/// The channels of the bound bone in either hand: the handle runs through the fist, and the tip points forward.
pub(super) fn third_person() -> Value {
    channels(file_to_gltf(FIST), DQuat::from_rotation_x(90f64.to_radians()))
}

/// The channels of the bound bone: upright at the main hand, facing away from the eye, or the mirror image of that.
pub(super) fn first_person(hand: Hand, is_long: bool) -> Value {
    let side = if hand == Hand::Main { 1.0 } else { -1.0 };
    let place = Hand::Main.in_first_person().translation * DVec3::new(side, 1.0, 1.0);
    let heading = DQuat::from_rotation_y((180.0 + side * TOE_IN).to_radians());
    let lean = DQuat::from_rotation_x(if is_long { LEAN.to_radians() } else { 0.0 });
    let local = hand.in_first_person().inverse() * DAffine3::from_rotation_translation(heading * lean, place);
    channels(local.translation, DQuat::from_mat3(&local.matrix3))
}

fn channels(offset: DVec3, rotation: DQuat) -> Value {
    json!({"position": vector(gltf_to_file(offset), 3), "rotation": vector(gltf_to_angles(rotation, DVec3::ZERO), 3)})
}
