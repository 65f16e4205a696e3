//! Pointing a bone: by a yaw about its parent's upright axis, then a pitch. `look-at` is this with limits.

use animc_bedrock::files::ChannelKind;
use animc_core::Result;
use glam::{DMat3, DVec3};

use super::code::{Code, Turn, angles_to_file};
use super::scene::Scene;
use super::term::{Term, Triple, min_angle};
use super::{Limit, Point};

/// In pixels. A point that is on the pivot or straight above it counts as this far in front, so that the bone does
/// not swing round on the sign of a zero.
const NUDGE: f64 = 1e-5;
/// An axis nearer to the aim than this cosine (15 degrees) is no good to yaw about.
const TOO_PARALLEL: f64 = 0.966;

/// The yaw (to the right) and the pitch (down) that take the front along `direction`.
pub(super) fn yaw_and_pitch(code: &mut Code, direction: &Triple) -> [Term; 2] {
    let [x, y, z] = code.bind_triple("to", direction).0;
    [(-&x).atan2(&(-&z + NUDGE)), (-y).atan2(&(&x * &x + &z * &z).sqrt())]
}

/// The rotation by a yaw and a pitch.
pub(super) fn turns([yaw, pitch]: &[Term; 2]) -> [Turn; 2] {
    [Turn::About(1, yaw.clone()), Turn::About(0, -pitch)]
}

/// How one bone is mounted: its rotation is `base`, a yaw, a pitch, and `twist`.
pub(super) struct Gimbal {
    /// Its Y is the parent's axis to yaw about.
    base: DMat3,
    /// Takes the aiming axis to the front, with the roll that the bone has at rest.
    twist: DMat3,
    /// The yaw and the pitch of the rest pose.
    rest: [f64; 2],
    rest_angles: DVec3,
}

impl Gimbal {
    /// `axis` is in the bone's own frame.
    pub fn new(scene: &Scene, joint: usize, axis: DVec3) -> Self {
        let rest_angles = scene.rest_angles(joint);
        let own = angles_to_file(rest_angles);
        let model_up = own * scene.rest_pose()[joint].matrix3.transpose() * DVec3::Y;
        let candidates = [DVec3::Y, DVec3::NEG_Y, DVec3::NEG_Z, DVec3::Z, DVec3::X, DVec3::NEG_X];
        let up = (candidates.into_iter().filter(|up| up.dot(own * axis).abs() < TOO_PARALLEL))
            .reduce(|best, up| if up.dot(model_up) > best.dot(model_up) + 1e-6 { up } else { best })
            .unwrap_or(DVec3::Y);
        let side = if up.x == 0.0 { DVec3::X } else { DVec3::Y };
        let base = DMat3::from_cols(side, up, side.cross(up));
        let rest = degrees_towards(base.transpose() * own * axis);
        Self { base, twist: (base * rotation(rest)).transpose() * own, rest, rest_angles }
    }

    /// The yaw and the pitch that aim along a direction of the parent's frame.
    pub fn towards(&self, code: &mut Code, direction: &Triple) -> [Term; 2] {
        yaw_and_pitch(code, &direction.transformed(&self.base.transpose()))
    }

    pub fn turns(&self, aim: &[Term; 2]) -> [Turn; 4] {
        let [yaw, pitch] = turns(aim);
        [Turn::Fixed(self.base), yaw, pitch, Turn::Fixed(self.twist)]
    }

    /// The bone's angles, its rest angles included.
    pub fn angles(&self, code: &mut Code, aim: &[Term; 2]) -> Triple {
        if [self.base, self.twist].iter().all(|matrix| matrix.abs_diff_eq(DMat3::IDENTITY, 1e-9)) {
            return Triple([aim[1].clone(), aim[0].clone(), Term::default()]);
        }
        code.angles(&self.turns(aim), self.rest_angles)
    }

    /// Where the bone should aim when the point lies along `direction`: there, unless a limit is in the way.
    pub fn allowed(&self, direction: DVec3, limits: [Option<Limit>; 2]) -> DVec3 {
        let free = degrees_towards(self.base.transpose() * direction);
        let held = [0, 1].map(|index| {
            let turn = min_angle(free[index] - self.rest[index]);
            let limit = limits[index].filter(|limit| !(limit.least..=limit.most).contains(&turn));
            limit.map_or(free[index], |limit| self.rest[index] + turn.clamp(limit.least, limit.most))
        });
        if held == free { direction } else { self.base * rotation(held) * DVec3::NEG_Z }
    }
}

fn degrees_towards(to: DVec3) -> [f64; 2] {
    [libm::atan2(-to.x, -to.z), libm::atan2(-to.y, libm::hypot(to.x, to.z))].map(f64::to_degrees)
}

fn rotation([yaw, pitch]: [f64; 2]) -> DMat3 {
    angles_to_file(DVec3::new(pitch, yaw, 0.0))
}

pub(super) fn look_at(
    scene: &mut Scene,
    joint: usize,
    gimbal: &Gimbal,
    at: &Point,
    limits: [Option<Limit>; 2],
) -> Result<()> {
    let point = scene.exact_point("at", at);
    let direction = scene.seen_from(joint, &point)?;
    let wanted = gimbal.towards(&mut scene.code, &direction);
    let aim = [0, 1].map(|index| {
        let (label, rest) = (["yaw", "pitch"][index], gimbal.rest[index]);
        let turn = &wanted[index] - rest;
        let turn = if index == 0 && rest.abs() > 1e-9 { turn.min_angle() } else { turn };
        let goal = limits[index].map_or(turn.clone(), |limit| turn.clamp(limit.least, limit.most));
        let goal = scene.code.bind(label, goal);
        let turn = follow(scene, label, goal, index == 0 && limits[index].is_none());
        // Fading these two, and not the three angles, keeps the way there straight.
        scene.code.bind(label, &scene.weight * turn) + rest
    });
    let angles = gimbal.angles(&mut scene.code, &aim);
    let played = scene.played(joint, ChannelKind::Rotation)?.scaled(&scene.weight);
    scene.write(joint, ChannelKind::Rotation, &scene.offsets_to(joint, &angles).minus(&played));
    Ok(())
}

/// With smoothing, an angle that closes in on `goal`. Only one that is free to go all the way round takes the short way.
fn follow(scene: &mut Scene, label: &str, goal: Term, goes_round: bool) -> Term {
    let Some(decay) = &scene.decay else { return goal };
    let wrap = |angle: Term| if goes_round { angle.min_angle() } else { angle };
    let now = scene.code.variable(&format!("smooth{label}"));
    scene.code.set(&now, &wrap(&goal + wrap(&now - &goal) * decay));
    now
}
