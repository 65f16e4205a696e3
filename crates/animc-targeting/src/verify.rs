//! Randomised verification: plays a script for many placements of the entity and the point, and measures its miss.

use std::sync::Arc;

use animc_bedrock::Skeleton;
use animc_bedrock::player::{CompiledEntity, NOT_FINITE, Player};
use animc_bedrock::space::{angles_to_model, file_to_model, model_to_file, model_to_world};
use animc_core::{Diagnostic, PIXELS_PER_METRE, Result};
use animc_files::json::decimal;
use animc_molang::Memory;
use glam::{DAffine3, DVec3};

use super::clip::{Clip, compile_entity, playing};
use super::code::{AXES, Statement};
use super::{Constraint, MaxError, Point, Request, Script};

/// In degrees, how far a bone may aim off.
const ALLOWED_ANGLE: f64 = 0.05;
/// In blocks, how far from the origin the entity is placed.
const RANGE: f64 = 1000.0;
/// In pixels, the least and the greatest distance from the bone to the point.
const DISTANCES: (f64, f64) = (4.0, 160.0);
/// Below this scale a bone counts as hidden, and has no place to be judged by.
const HIDDEN: f64 = 0.02;

pub(super) struct Verifier<'a> {
    pub skeleton: &'a Skeleton,
    pub request: &'a Request,
    pub clip: Option<&'a Clip<'a>>,
    pub joint: usize,
}

/// One placement. It stands in for whatever Molang the user wrote, and keeps the numbers that the user gave.
struct Trial {
    random: Memory,
    player: Player,
}

impl Trial {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        as_in_game(low + (high - low) * f64::from(self.random.random()))
    }

    /// `fixed` if there is such a number; else `free`, which the script is given under `label`.
    fn choose(&mut self, label: &str, fixed: Option<f64>, free: f64) -> f64 {
        self.player.memory.set(&format!("verify_{label}"), free as f32);
        fixed.unwrap_or(as_in_game(free))
    }

    fn direction(&mut self) -> DVec3 {
        angles_to_model(DVec3::new(self.between(-90.0, 90.0), self.between(-180.0, 180.0), 0.0)) * DVec3::Z
    }
}

fn as_in_game(number: f64) -> f64 {
    f64::from(number as f32)
}

impl Verifier<'_> {
    /// An entity that runs these scripts, and plays the clip.
    fn entity(&self, initialize: &[String], pre_animation: &[String]) -> Result<CompiledEntity> {
        let entity = compile_entity(self.skeleton, initialize, pre_animation)?;
        let motion = self.clip.map(|clip| clip.motion("v.verify_clock")).transpose()?;
        Ok(motion.into_iter().map(Arc::new).fold(entity, CompiledEntity::playing_bound))
    }

    /// A player of the clip alone, for [`Self::pose_at`].
    pub fn clip_player(&self) -> Result<Player> {
        Ok(Player::new(self.entity(&[], &[])?))
    }

    pub fn pose_at(player: &mut Player, time: f64) -> Result<Vec<DAffine3>> {
        // Rounding down would show the instant before a key that jumps.
        let rounded = time as f32;
        player.memory.set("verify_clock", if f64::from(rounded) < time { rounded.next_up() } else { rounded });
        player.advance(0.0)?;
        Ok(player.pose())
    }

    /// # Errors
    /// If the script misses by more than is allowed, or gives a number that is not finite.
    pub fn verify(&self, script: &Script, statements: &[Statement], constraint: &Constraint) -> Result<MaxError> {
        let line = |Statement { variable, value, input }: &Statement| match input {
            Some(label) => format!("{variable} = v.verify_{label};"),
            None => format!("{variable} = {value};"),
        };
        let entity = self.entity(&script.initialize, &statements.iter().map(line).collect::<Vec<_>>())?;
        let (player, mut clip_player) = (Player::new(playing(entity, &script.animation())?), self.clip_player()?);

        let is_angle = matches!(constraint, Constraint::LookAt { .. });
        let (unit, allowed) = if is_angle { ("degrees", ALLOWED_ANGLE) } else { ("px", self.request.allowed_miss()) };
        let mut miss = MaxError { unit, ..MaxError::default() };
        for index in 0..if self.clip.is_some() { 256 } else { 64 } {
            let mut trial = Trial { random: Memory::default().with_seed(index), player: player.clone() };
            let found = self.run(&mut trial, index, &mut clip_player, script, constraint)?;
            if trial.player.unset().contains(NOT_FINITE) || found.is_some_and(f64::is_nan) {
                let message = format!("the script for {:?} gives a number that is not finite", script.bone);
                return Err(Diagnostic::new(message).with_cure("check the pivots, and the Molang of the clip"));
            }
            miss.trials += usize::from(found.is_some());
            miss.worst = miss.worst.max(found.unwrap_or_default());
        }
        if miss.trials == 0 {
            let message = format!("the clip hides {:?} all the time", script.bone);
            return Err(Diagnostic::new(message).with_cure("name another"));
        }
        if miss.worst > allowed {
            let message =
                format!("the script for {:?} is not within {} {unit}: {miss}", script.bone, decimal(allowed, 6));
            return Err(Diagnostic::new(message).with_code("tolerance").with_cure(
                "32-bit numbers give out over great distances and scales: bring them down, or raise --tolerance",
            ));
        }
        Ok(miss)
    }

    /// The miss of one trial, if it can be judged.
    fn run(
        &self,
        trial: &mut Trial,
        index: u64,
        clip_player: &mut Player,
        script: &Script,
        constraint: &Constraint,
    ) -> Result<Option<f64>> {
        let request = self.request;
        let time =
            trial.between(0.0, self.clip.map_or(0.0, |clip| if clip.length > 0.0 { 1.2 * clip.length } else { 4.0 }));
        let time = self.clip.and_then(Clip::fixed_time).unwrap_or(time);
        let before = Self::pose_at(clip_player, time)?;
        trial.choose("weight", None, 1.0);
        let size = trial.between(0.5, 2.0);
        trial.choose("size", None, size);
        let scale = [0, 1, 2]
            .map(|axis| trial.choose(&format!("size{}", AXES[axis]), request.entity_scale[axis].constant(), size));
        let (pitch, yaw) = (trial.between(-80.0, 80.0), trial.between(-180.0, 180.0));
        let pitch = request.body_pitch.as_ref().map_or(0.0, |given| trial.choose("bodypitch", given.constant(), pitch));
        let body =
            DAffine3::from_scale_rotation_translation(scale.into(), angles_to_model(DVec3::X * pitch), DVec3::ZERO);
        let mut to_world = model_to_world(DVec3::ZERO, yaw, 1.0) * body;

        // The first two trials put the point on the pivot and straight above it.
        let (anchor, (near, far)) = match constraint {
            Constraint::Ik(limb) => (limb.hip, (0.05 * limb.reach().1, 1.3 * limb.reach().1)),
            _ => (self.joint, DISTANCES),
        };
        let mut offset = || {
            let away = [DVec3::ZERO, DVec3::Y].get(index as usize).copied().unwrap_or_else(|| trial.direction());
            to_world.transform_point3(before[anchor].translation + away * trial.between(near, far))
        };
        let wanted: Vec<_> = request.goal.points().into_iter().map(|(label, point)| (label, point, offset())).collect();
        let fixed = |point: &Point, axis: usize| point.terms()[axis].constant();
        for axis in 0..3 {
            let mut goals = wanted.iter().filter(|(label, ..)| *label != "pole");
            let beside = goals.find_map(|(_, point, offset)| Some(as_in_game(fixed(point, axis)? - offset[axis])));
            to_world.translation[axis] = beside.unwrap_or_else(|| trial.between(-RANGE, RANGE));
        }
        let position = to_world.translation;
        let place = |(label, point, offset): &(&str, &Point, DVec3)| {
            let free = position + *offset;
            DVec3::from(
                [0, 1, 2].map(|axis| trial.choose(&format!("{label}{}", AXES[axis]), fixed(point, axis), free[axis])),
            )
        };
        let points: Vec<DVec3> = wanted.iter().map(place).collect();

        trial.player.inputs.set_placement(position, yaw);
        let mut pose = Self::pose_at(&mut trial.player, time)?;
        if request.smoothing > 0.0 {
            trial.player.advance(20.0 * request.smoothing)?;
            pose = trial.player.pose();
        }
        let is_hidden = |joint: usize| DVec3::AXES.iter().any(|&axis| (before[joint].matrix3 * axis).length() < HIDDEN);
        if !matches!(constraint, Constraint::Locate(_))
            && (index < 2 || self.skeleton.lineage(self.joint).any(is_hidden))
        {
            return Ok(None);
        }
        let told = |variable: &String| trial.player.memory.get(&variable[2..]).map_or(f64::NAN, |v| v.number().into());
        let points = script.variables.as_ref().map_or(points, |names| vec![names.each_ref().map(told).into()]);
        Ok(Some(self.judge(constraint, &pose, &to_world, &points)))
    }

    /// `points` are in the world, in the order of [`super::Goal::points`].
    fn judge(&self, constraint: &Constraint, pose: &[DAffine3], to_world: &DAffine3, points: &[DVec3]) -> f64 {
        let bone = *to_world * pose[self.joint];
        let off =
            |place: DVec3, point: DVec3| bone.transform_point3(file_to_model(place)).distance(point) * PIXELS_PER_METRE;
        // The axes of a joint's parent, at the joint's pivot.
        let mount = |joint: usize| {
            let parent = self.skeleton.joints()[joint].parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]);
            *to_world * DAffine3 { translation: pose[joint].translation, ..parent }
        };
        match constraint {
            Constraint::Target => off(DVec3::ZERO, points[0]),
            Constraint::Locate(place) => off(*place, points[0]),
            Constraint::Line(shape) => off(shape.ends[1], points[0]).max(off(shape.ends[0], points[1])),
            Constraint::Ik(limb) => {
                let ((least, most), hip) = (limb.reach(), mount(limb.hip));
                let reachable = hip.inverse().transform_point3(points[0]).clamp_length(least, most);
                off(DVec3::ZERO, hip.transform_point3(reachable))
            }
            Constraint::LookAt { gimbal, axis, limits } => {
                let mount = mount(self.joint);
                let allowed = gimbal.allowed(model_to_file(mount.inverse().transform_point3(points[0])), *limits);
                let wanted = mount.transform_vector3(file_to_model(allowed));
                let aim = bone.transform_vector3(file_to_model(*axis));
                libm::atan2(aim.cross(wanted).length(), aim.dot(wanted)).to_degrees()
            }
        }
    }
}
