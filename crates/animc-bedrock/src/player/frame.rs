//! What Molang sees during one frame.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use animc_core::{Diagnostic, EventKind, PIXELS_PER_METRE, Result};
use animc_molang::{EntityId, Host, Memory, Program, Value, Variable};
use glam::DVec3;

use super::inputs::{Inputs, spell_query, spell_variable};
use super::track::Number;
use crate::Skeleton;
use crate::files::{ChannelKind, Effect};

/// The height in px from which the game counts the position of a root bone.
const MODEL_HEIGHT: f64 = 24.0;
/// A script can make up any number of arguments, and each would be remembered.
const MAX_UNSET: usize = 256;

/// A sound, a particle effect or a timeline entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    pub kind: EventKind,
    /// The short name of the effect, or the Molang.
    pub payload: String,
    pub locator: Option<String>,
}

impl Cue {
    pub(super) fn of_effect(kind: EventKind, effect: &Effect) -> Self {
        Self { kind, payload: effect.effect.value.clone(), locator: effect.locator.as_deref().map(str::to_owned) }
    }
}

/// What queries and `this` tell of an entity, whatever it plays.
#[derive(Clone, Debug, Default)]
pub(super) struct EntityRig {
    pub skeleton: Skeleton,
    /// Whether `this` holds a bone's rest position, as it does in the game. Blockbench leaves that out.
    pub is_entity: bool,
    /// The default of each entity property.
    pub properties: BTreeMap<String, Value>,
}

pub(super) struct Queries<'a> {
    pub rig: &'a EntityRig,
    pub inputs: &'a mut Inputs,
    pub unset: &'a mut BTreeSet<String>,
    pub life_time: f64,
    pub delta_time: f64,
    pub anim_time: f64,
    pub key_frame_lerp_time: f64,
    pub state_time: f64,
    /// Whether all of the state's animations have finished, and whether any has.
    pub finished: (bool, bool),
    /// Those of the render controller that is running, by lower-case name.
    pub arrays: Vec<(String, Arc<[Value]>)>,
}

impl Queries<'_> {
    fn miss(&mut self, name: String) -> Option<Value> {
        if self.unset.len() < MAX_UNSET {
            self.unset.insert(name);
        }
        None
    }

    fn bone_query(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let skeleton = &self.rig.skeleton;
        let joint = &skeleton.joints()[skeleton.find(arguments.first()?.text()?)?];
        let vector =
            |v: DVec3| Value::structure(["x", "y", "z"].into_iter().zip(v.to_array().map(|part| (part as f32).into())));
        match name {
            "bone_origin" => Some(vector(joint.pivot)),
            "bone_rotation" => Some(vector(joint.rotation)),
            "get_default_bone_pivot" => Some((joint.pivot[(arguments.get(1)?.number() as usize).min(2)] as f32).into()),
            _ => None,
        }
    }
}

impl Host for Queries<'_> {
    fn query(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let clock = match name {
            "anim_time" => Some(self.anim_time),
            "life_time" => Some(self.life_time),
            "delta_time" => Some(self.delta_time),
            "key_frame_lerp_time" => Some(self.key_frame_lerp_time),
            "state_time" => Some(self.state_time),
            "all_animations_finished" => Some(self.finished.0.into()),
            "any_animation_finished" => Some(self.finished.1.into()),
            _ => None,
        };
        if let Some(clock) = clock {
            return Some((clock as f32).into());
        }
        let (spelled, values) = (spell_query(name, arguments), &self.inputs.values);
        if let Some(value) = values.get(&spelled).or_else(|| values.get(&spell_query(name, &[]))) {
            return Some(value.clone());
        }
        let default = || self.rig.properties.get(arguments.first()?.text()?).cloned();
        let known = match name {
            "model_scale" => Some((1.0 / PIXELS_PER_METRE as f32).into()),
            "is_alive" => Some(true.into()),
            "frame_alpha" => Some(Value::ZERO),
            "property" => default(),
            "has_property" => {
                Some((default().is_some() || values.contains_key(&spell_query("property", arguments))).into())
            }
            _ => self.bone_query(name, arguments),
        };
        known.or_else(|| self.miss(spelled))
    }

    fn context(&mut self, name: &str) -> Option<Value> {
        if name == "owning_entity" && self.inputs.owner.is_some() {
            return Some(Value::Entity(EntityId(0)));
        }
        self.inputs.values.get(&["context.", name].concat()).cloned()
    }

    fn entity_memory(&mut self, _: EntityId) -> Option<&mut Memory> {
        self.inputs.owner.as_mut()
    }

    fn array(&mut self, name: &str) -> Option<Arc<[Value]>> {
        self.arrays.iter().find(|(known, _)| known == name).map(|(_, items)| items.clone())
    }

    fn unset(&mut self, variable: &Variable) {
        self.miss(spell_variable(variable));
    }
}

pub(super) struct Frame<'a> {
    pub queries: Queries<'a>,
    pub memory: &'a mut Memory,
    pub cues: &'a mut Vec<Cue>,
    /// How many animations and controllers have played in this frame.
    pub played: usize,
}

impl Frame<'_> {
    pub fn evaluate(&mut self, program: &Program, this: f64) -> Result<Value> {
        program.evaluate(self.memory, &mut self.queries, this as f32).map_err(|problem| {
            Diagnostic::new(format!("{problem}, in `{:.80}`", program.to_string()))
                .with_code("limit")
                .with_cure("make the script do less")
        })
    }

    /// What is not a finite number counts as 0, and is noted among the unset.
    pub fn number(&mut self, number: &Number, this: f64) -> Result<f64> {
        let value = match number {
            Number::Constant(value) => return Ok(*value),
            Number::Program(program) => self.evaluate(program, this)?.number(),
        };
        if !value.is_finite() {
            self.queries.unset.insert(super::NOT_FINITE.to_owned());
        }
        Ok(if value.is_finite() { value.into() } else { 0.0 })
    }

    pub fn run(&mut self, script: &[Program]) -> Result<()> {
        script.iter().try_for_each(|program| self.evaluate(program, 0.0).map(drop))
    }

    /// Runs the inputs that are Molang.
    pub fn refresh_inputs(&mut self) -> Result<()> {
        let scripts = std::mem::take(&mut self.queries.inputs.scripts);
        let outcome = scripts.iter().try_for_each(|(name, program)| {
            let value = self.evaluate(program, 0.0)?;
            self.queries.inputs.values.insert(name.clone(), value);
            self.pin_variables();
            Ok(())
        });
        self.queries.inputs.scripts = scripts;
        self.pin_variables();
        outcome
    }

    pub fn pin_variables(&mut self) {
        for (name, value) in &self.queries.inputs.values {
            if let Some(path) = name.strip_prefix("variable.") {
                self.memory.set(path, value.clone());
            }
        }
    }

    /// What `this` holds of a channel before any animation has added to it.
    pub fn rest(&self, joint: usize, kind: ChannelKind) -> DVec3 {
        let skeleton = &self.queries.rig.skeleton;
        match kind {
            ChannelKind::Rotation => skeleton.joints()[joint].rotation,
            ChannelKind::Position if self.queries.rig.is_entity => {
                let is_root = skeleton.joints()[joint].parent.is_none();
                skeleton.pivot_from_parent(joint) - DVec3::Y * if is_root { MODEL_HEIGHT } else { 0.0 }
            }
            _ => DVec3::ZERO,
        }
    }
}
