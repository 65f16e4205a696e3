//! The frames of a verification: random placements, and a random world for the entity's queries.

use std::collections::BTreeSet;

use animc_bedrock::files::{Property, PropertyKind};
use animc_bedrock::player::{NOT_FINITE, Player, Renderer};
use animc_bedrock::space::{angles_to_model, file_to_model, model_to_world};
use animc_core::{Diagnostic, Result};
use animc_molang::{Memory, Value};
use glam::{DAffine3, DVec3};

use super::judge::Posed;
use crate::code::AXES;
use crate::compile::{Compiled, Constraint};
use crate::formula::Point;
use crate::request::Request;
use crate::variants::Variant;

/// In blocks, how far from the origin the entity is placed, and how far from the points of its other scripts.
const RANGE: f64 = 1000.0;
const NEARBY: f64 = 3.0;
/// In pixels, the least and the greatest distance from the bone to the point.
const DISTANCES: (f64, f64) = (4.0, 160.0);
/// Below this scale a bone counts as hidden, and has no place to be judged by.
const HIDDEN: f64 = 0.02;
/// In blocks a second at a speed of 1, as `q.modified_distance_moved` counts them.
const FULL_SPEED: f64 = 4.0;

pub(super) struct Trials<'a> {
    pub player: Player,
    /// Those of the behavior entity.
    pub properties: &'a [Property],
    /// The requests of the entity's other scripts.
    pub others: &'a [&'a Request],
    /// With one, only the frames in which it draws this variant are judged.
    pub renderer: Option<Renderer<'a>>,
    /// What is being played, to follow the miss in a message.
    pub situation: String,
    /// Whether the clips that come and go, as by `/playanimation`, are on.
    pub plays_named_clips: bool,
    pub judged: usize,
    pub worst: f64,
    pub worst_situation: String,
    compiled: &'a Compiled,
    index: usize,
    constraint: &'a Constraint,
    random: Memory,
    /// The queries and variables that only the game would set.
    world: BTreeSet<String>,
    speed: f64,
    distance_moved: f64,
    /// The variant that was drawn in the last frame.
    last_drawn: usize,
    last_pose: Vec<DAffine3>,
}

fn as_in_game(number: f64) -> f64 {
    f64::from(number as f32)
}

impl<'a> Trials<'a> {
    pub fn new(compiled: &'a Compiled, index: usize, constraint: &'a Constraint, player: Player) -> Self {
        Self {
            last_pose: player.pose(),
            player,
            properties: &[],
            others: &[],
            renderer: None,
            situation: String::new(),
            plays_named_clips: true,
            judged: 0,
            worst: 0.0,
            worst_situation: String::new(),
            compiled,
            index,
            constraint,
            random: Memory::default().with_seed(index as u64),
            world: BTreeSet::new(),
            speed: 0.0,
            distance_moved: 0.0,
            last_drawn: index,
        }
    }

    fn variant(&self) -> &'a Variant {
        &self.compiled.variants[self.index]
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        as_in_game(low + (high - low) * f64::from(self.random.random()))
    }

    /// `fixed` if there is such a number; else `free`, which the script is given under `label`.
    fn choose(&mut self, label: &str, fixed: Option<f64>, free: f64) -> f64 {
        self.player.memory.set(&format!("verify_{label}"), fixed.unwrap_or(free) as f32);
        fixed.unwrap_or(as_in_game(free))
    }

    /// Sets the speed, and answers anew all that the entity has asked about the world: at random, or with 0.
    pub fn change_world(&mut self, speed: f64, is_random: bool) -> Result<()> {
        self.speed = speed;
        let is_ours =
            |name: &str| name == NOT_FINITE || name.starts_with("variable.animc_") || name.starts_with("temp.");
        self.world.extend(self.player.unset().iter().filter(|name| !is_ours(name)).cloned());
        for name in self.world.clone() {
            let share = if is_random && self.between(0.0, 1.0) < 0.5 { self.between(0.0, 1.0) } else { 0.0 };
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            let value = match () {
                () if has(&["is_moving"]) => f64::from(speed > 0.0),
                () if has(&["move_speed", "ground_speed"]) => speed,
                () if has(&[".is_", ".has_", ".can_"]) => share.ceil(),
                () if has(&["variant", "property", "index", "skin_id"]) => (share * 4.0).ceil(),
                () if has(&["rotation"]) => self.between(-60.0, 60.0),
                () => share,
            };
            match name.strip_prefix("variable.") {
                Some(path) => self.player.memory.set(path, value as f32),
                // A query with arguments that have no spelling stays 0.
                None => drop(self.player.inputs.set(&name, value as f32)),
            }
        }
        for property in self.properties.iter().filter(|_| is_random) {
            let bound = |end: usize| property.range.get(end).and_then(|it| it.as_f64()).unwrap_or(end as f64);
            let number = self.between(bound(0), bound(1));
            let value = match (property.kind, property.values.len()) {
                (PropertyKind::Enum, 1..) => {
                    let last = property.values.len() - 1;
                    Value::from(property.values[(number * (last + 1) as f64).min(last as f64) as usize].as_str())
                }
                (PropertyKind::Float, _) => (number as f32).into(),
                _ => (number.round() as f32).into(),
            };
            self.player.inputs.set_property(&property.name, value);
        }
        Ok(())
    }

    /// Puts the point on the pivot and straight above it, where the result need only be finite.
    pub fn try_singular_points(&mut self) -> Result<()> {
        [DVec3::ZERO, DVec3::Y].into_iter().try_for_each(|away| self.frame(0.0, Some(away)).map(drop))
    }

    /// Plays a frame `seconds` after the last, and judges it.
    pub fn run(&mut self, seconds: f64) -> Result<()> {
        let Some(miss) = self.frame(seconds, None)? else { return Ok(()) };
        self.judged += 1;
        if miss > self.worst {
            self.worst = miss;
            self.worst_situation.clone_from(&self.situation);
        }
        Ok(())
    }

    /// The points are placed around this, in the model: where the bone would be without the script.
    fn anchor(&self) -> DVec3 {
        let skeleton = &self.variant().skeleton;
        let joint = if let Constraint::Ik(limb) = self.constraint { limb.hip } else { self.variant().joint };
        let parent = skeleton.joints()[joint].parent.map_or(DAffine3::IDENTITY, |parent| self.last_pose[parent]);
        let posed = match self.constraint {
            Constraint::Target | Constraint::Line(_) => {
                parent.transform_point3(file_to_model(skeleton.pivot_from_parent(joint)))
            }
            _ => self.last_pose[joint].translation,
        };
        // Another script may hold a parent anywhere in the world.
        let resting = file_to_model(skeleton.joints()[joint].pivot);
        if posed.distance(resting) < DISTANCES.1 { posed } else { resting }
    }

    /// Places the entity and the points. Gives the model's transform to the world but for its scale, that scale, and
    /// the points. With `away`, the points lie that way from the bone.
    fn place(&mut self, away: Option<DVec3>) -> (DAffine3, DVec3, Vec<DVec3>) {
        let request = &self.compiled.request;
        let size = self.between(0.5, 2.0);
        self.choose("size", None, size);
        let scales = request.scale();
        let mut scale = DVec3::from(
            [0, 1, 2].map(|axis| self.choose(&format!("size{}", AXES[axis]), scales[axis].constant(), size)),
        );
        if self.compiled.has_own_scale {
            scale = self.player.scale();
        }
        let (pitch, yaw) = (self.between(-80.0, 80.0), self.between(-180.0, 180.0));
        let pitch = request.body_pitch.as_ref().map_or(0.0, |given| self.choose("bodypitch", given.constant(), pitch));
        let mut to_world =
            model_to_world(DVec3::ZERO, yaw, 1.0) * DAffine3::from_quat(angles_to_model(DVec3::X * pitch));

        let (near, far) = if let Constraint::Ik(limb) = self.constraint {
            (0.05 * limb.reach().1, 1.3 * limb.reach().1)
        } else {
            DISTANCES
        };
        let mut wanted = Vec::new();
        for (label, point) in request.goal.points() {
            let direction =
                angles_to_model(DVec3::new(self.between(-90.0, 90.0), self.between(-180.0, 180.0), 0.0)) * DVec3::Z;
            let in_model = self.anchor() + away.unwrap_or(direction) * self.between(near, far);
            wanted.push((label, point, to_world.transform_point3(in_model * scale)));
        }
        let fixed = |point: &Point, axis: usize| point.terms()[axis].constant();
        let other_points: Vec<&Point> =
            self.others.iter().flat_map(|other| other.goal.points()).map(|it| it.1).collect();
        for axis in 0..3 {
            let mut goals = wanted.iter().filter(|(label, ..)| *label != "pole");
            let beside = goals.find_map(|(_, point, offset)| Some(fixed(point, axis)? - offset[axis]));
            let middle = other_points.iter().find_map(|point| fixed(point, axis)).unwrap_or_default();
            let range = if other_points.is_empty() { RANGE } else { NEARBY };
            to_world.translation[axis] = as_in_game(beside.unwrap_or_else(|| middle + self.between(-range, range)));
        }
        let position = to_world.translation;
        for point in other_points {
            let nearby = position + DVec3::from([(); 3].map(|()| self.between(-NEARBY, NEARBY)));
            self.set_properties(point, nearby);
        }
        let mut points = Vec::new();
        for (label, point, offset) in wanted {
            let free = position + offset;
            let placed =
                [0, 1, 2].map(|axis| self.choose(&format!("{label}{}", AXES[axis]), fixed(point, axis), free[axis]));
            self.set_properties(point, placed.into());
            points.push(placed.into());
        }
        self.player.inputs.set_placement(position, yaw);
        (to_world, scale, points)
    }

    fn set_properties(&mut self, point: &Point, value: DVec3) {
        if let Point::Property(name) = point {
            for (axis, value) in AXES.iter().zip(value.as_vec3().to_array()) {
                self.player.inputs.set_property(&format!("{name}_{axis}"), value);
            }
        }
    }

    /// The miss of the next frame, if it can be judged.
    fn frame(&mut self, seconds: f64, away: Option<DVec3>) -> Result<Option<f64>> {
        let (compiled, variant) = (self.compiled, self.variant());
        let longest = compiled
            .clips
            .iter()
            .map(|clip| if clip.length > 0.0 { 1.2 * clip.length } else { 4.0 })
            .fold(0.0, f64::max);
        let time = if away.is_some() { 0.0 } else { self.between(0.0, longest) };
        self.choose("clock", compiled.request.time.as_ref().and_then(|time| time.constant()), time);
        self.choose("weight", None, 1.0);
        if compiled.clips.iter().any(|clip| clip.is_stamped) {
            let weight = self.choose("playing", None, f64::from(self.plays_named_clips));
            // Clips that play outside `animate` have no short name.
            self.player.inputs.forced_weights.insert(String::new(), weight);
        }
        self.choose("decay", None, 0.0);
        self.distance_moved += self.speed * FULL_SPEED * seconds;
        for name in ["q.modified_distance_moved", "q.walk_distance"] {
            self.player.inputs.set(name, self.distance_moved as f32)?;
        }
        let (to_world, scale, points) = self.place(away);
        self.player.advance(seconds)?;
        self.last_pose = self.player.pose();

        let memory = &self.player.memory;
        let value = |name: &str| memory.get(&name[2..]).map_or(f64::NAN, |value| value.number().into());
        let mut variables = compiled.script.initialize.iter().filter_map(|line| line.split(' ').next());
        if variables.any(|name| !value(name).is_finite()) {
            let message = format!(
                "the script for {:?} gives a number that is not finite{}",
                compiled.script.bone, self.situation
            );
            return Err(
                Diagnostic::new(message).with_cure("check the pivots, and the Molang of the entity's scale and clips")
            );
        }
        let points =
            compiled.script.variables.as_ref().map_or(points, |it| vec![it.each_ref().map(|name| value(name)).into()]);
        let scale = if compiled.has_own_scale { self.player.scale() } else { scale };
        let is_hidden =
            |joint: usize| DVec3::AXES.iter().any(|&axis| (self.last_pose[joint].matrix3 * axis).length() < HIDDEN);
        let is_hidden = scale.abs().min_element() < 1e-3 || variant.skeleton.lineage(variant.joint).any(is_hidden);
        if (is_hidden && !matches!(self.constraint, Constraint::Locate)) || !self.is_drawn()? || away.is_some() {
            return Ok(None);
        }
        let to_world = to_world * DAffine3::from_scale(scale);
        let posed = Posed { variant, offsets: self.player.offsets(), pose: &self.last_pose, to_world };
        Ok(posed.miss(self.constraint, &points).map(|miss| if miss.is_nan() { f64::INFINITY } else { miss }))
    }

    /// Whether this variant is drawn, and was in the last frame: a controller may switch it after `pre_animation`.
    fn is_drawn(&mut self) -> Result<bool> {
        let Some(renderer) = &self.renderer else { return Ok(true) };
        let layers = self.player.layers(renderer)?;
        let drawn = layers.iter().find_map(|layer| Variant::drawing(&self.compiled.variants, &layer.geometry?.target));
        let last = std::mem::replace(&mut self.last_drawn, drawn.unwrap_or(0));
        Ok(last == self.index && self.last_drawn == self.index)
    }
}
