//! An aim constraint: a yaw about the parent's upright axis, then a pitch. `look-at` is this with limits.

use animc_bedrock::files::ChannelKind;
use animc_core::Result;
use glam::{DMat3, DVec3};

use super::builder::ScriptBuilder;
use super::code::{Code, Rotation, angles_to_file};
use super::formula::{Limit, Point};
use super::term::{Term, Triple, min_angle};

/// In pixels. A point that is on the pivot or straight above it counts as this far in front, so that the bone does
/// not swing round on the sign of a zero.
const NUDGE: f64 = 1e-5;
/// An axis nearer to the aim than this cosine (15 degrees) is no good to yaw about.
const TOO_PARALLEL: f64 = 0.966;
const LABELS: [&str; 2] = ["yaw", "pitch"];

/// The yaw (to the right) and the pitch (down) that take the front along `direction`.
pub(super) fn yaw_and_pitch(code: &mut Code, direction: &Triple) -> [Term; 2] {
    let [x, y, z] = code.bind_triple("to", direction).0;
    [(-&x).atan2(&(-&z + NUDGE)), (-y).atan2(&(&x * &x + &z * &z).sqrt())]
}

/// The rotation by a yaw and a pitch.
pub(super) fn rotations([yaw, pitch]: &[Term; 2]) -> [Rotation; 2] {
    [Rotation::About(1, yaw.clone()), Rotation::About(0, -pitch)]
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
    pub is_relative: bool,
}

impl Gimbal {
    /// `axis` is in the bone's own frame. With `is_relative`, the bone's angles count from the entity's axes.
    pub fn new(builder: &ScriptBuilder, joint: usize, axis: DVec3, is_relative: bool) -> Self {
        let rest_angles = builder.rest_angles(joint);
        let own = angles_to_file(rest_angles);
        let model_up =
            if is_relative { DVec3::Y } else { own * builder.rest_pose()[joint].matrix3.transpose() * DVec3::Y };
        let candidates = [DVec3::Y, DVec3::NEG_Y, DVec3::NEG_Z, DVec3::Z, DVec3::X, DVec3::NEG_X];
        let up = (candidates.into_iter().filter(|up| up.dot(own * axis).abs() < TOO_PARALLEL))
            .reduce(|best, up| if up.dot(model_up) > best.dot(model_up) + 1e-6 { up } else { best })
            .unwrap_or(DVec3::Y);
        let side = if up.x == 0.0 { DVec3::X } else { DVec3::Y };
        let base = DMat3::from_cols(side, up, side.cross(up));
        let rest = degrees_towards(base.transpose() * own * axis);
        Self { base, twist: (base * rotation(rest)).transpose() * own, rest, rest_angles, is_relative }
    }

    /// The yaw and the pitch that aim along a direction of the parent's frame.
    pub fn towards(&self, code: &mut Code, direction: &Triple) -> [Term; 2] {
        yaw_and_pitch(code, &direction.transformed(&self.base.transpose()))
    }

    pub fn rotations(&self, aim: &[Term; 2]) -> [Rotation; 4] {
        let [yaw, pitch] = rotations(aim);
        [Rotation::Fixed(self.base), yaw, pitch, Rotation::Fixed(self.twist)]
    }

    /// The bone's angles, its rest angles included.
    pub fn angles(&self, code: &mut Code, aim: &[Term; 2]) -> Triple {
        if [self.base, self.twist].iter().all(|matrix| matrix.abs_diff_eq(DMat3::IDENTITY, 1e-9)) {
            return Triple([aim[1].clone(), aim[0].clone(), Term::default()]);
        }
        code.angles(&self.rotations(aim), self.rest_angles)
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

/// A bone that some clip turns relative to the entity, as the game's head tracking does, is aimed in that way too.
/// A script that fades leaves that to the clip, and aims along whichever axes hold in the frame.
pub(super) fn look_at(
    builder: &mut ScriptBuilder,
    joint: usize,
    axis: DVec3,
    at: &Point,
    limits: [Option<Limit>; 2],
) -> Result<Gimbal> {
    let is_relative = builder.may_set_relative(joint)?;
    let gimbal = Gimbal::new(builder, joint, axis, is_relative);
    let point = builder.exact_point("at", at);
    let goals = turn_towards(builder, joint, &gimbal, &point, limits)?;
    // Smoothing is for moves of the point. What the parents' motion adds is made up for at once.
    let mut moves = builder.played(joint, ChannelKind::Position)? != Triple::default();
    for kind in ChannelKind::ALL {
        moves |= builder.parents_move(joint, kind)?;
    }
    let mut last_goals = [None, None];
    if builder.decay.is_some() && moves {
        let last = builder.last_point("at", &point);
        last_goals = turn_towards(builder, joint, &gimbal, &last, limits)?.map(Some);
    }
    let aim = [0, 1].map(|index| {
        let goes_round = index == 0 && limits[index].is_none();
        let turn = smooth(builder, LABELS[index], &goals[index], last_goals[index].as_ref(), goes_round);
        // Fading these two, and not the three angles, keeps the way there straight.
        builder.code.bind(LABELS[index], &builder.weight * turn) + gimbal.rest[index]
    });
    let angles = gimbal.angles(&mut builder.code, &aim);
    let written = builder.outputs.len();
    builder.replace(joint, ChannelKind::Rotation, &builder.offsets_to(joint, &angles), &builder.weight.clone())?;
    builder.outputs[written..].iter_mut().for_each(|output| output.is_relative_to_entity = is_relative);
    Ok(gimbal)
}

/// The yaw and the pitch from the rest pose to a point of the model, within the limits.
fn turn_towards(
    builder: &mut ScriptBuilder,
    joint: usize,
    gimbal: &Gimbal,
    point: &Triple,
    limits: [Option<Limit>; 2],
) -> Result<[Term; 2]> {
    let direction = if gimbal.is_relative {
        builder.in_entity_space(joint, point)?
    } else {
        let seen = builder.in_parent_space(joint, point)?;
        let ignored = builder.ignored_rotation(joint)?;
        builder.code.rotate(&ignored, &seen)
    };
    let wanted = gimbal.towards(&mut builder.code, &direction);
    Ok([0, 1].map(|index| {
        let turn = &wanted[index] - gimbal.rest[index];
        let turn = if index == 0 && gimbal.rest[index].abs() > 1e-9 { turn.min_angle() } else { turn };
        builder
            .code
            .bind(LABELS[index], limits[index].map_or(turn.clone(), |limit| turn.clamp(limit.least, limit.most)))
    }))
}

/// Exponential smoothing of an angle. `last_goal` is where the last frame's point lies in this frame's pose, if the
/// pose moves. Only an angle that is free to go all the way round takes the short way.
fn smooth(builder: &mut ScriptBuilder, label: &str, goal: &Term, last_goal: Option<&Term>, goes_round: bool) -> Term {
    let Some(decay) = &builder.decay else { return goal.clone() };
    let wrap = |angle: Term| if goes_round { angle.min_angle() } else { angle };
    let state = builder.code.variable(&format!("smooth{label}"));
    let previous = builder.code.previous(&state, goal);
    let Some(last_goal) = last_goal else {
        builder.code.set(&state, &wrap(goal + wrap(previous - goal) * decay));
        return state;
    };
    builder.code.set(&state, &(wrap(previous + last_goal * &builder.started - goal) * decay));
    wrap(goal + state)
}
