//! All that a player needs and never changes: the skeleton, and the entity's compiled scripts and animations.

use std::collections::BTreeMap;
use std::sync::Arc;

use animc_core::{Diagnostic, EventKind, Result};
use animc_files::json::{Kind, Problem, Text};
use animc_molang::{Memory, NoHost, Program, Value};

use super::motion::{Cue, Motion};
use super::track::Number;
use crate::Skeleton;
use crate::files::{Animation, Controller, Entity, Expr, Fade, Play, Property, PropertyKind, ShortName, State};
use crate::pack::{Found, Library, Source};
use crate::script::Compiler;

/// How deep controllers may play controllers.
const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub(super) skeleton: Skeleton,
    /// Whether `this` holds a bone's rest position, as it does in the game. Blockbench leaves that out.
    pub(super) is_entity: bool,
    pub(super) initialize: Vec<Program>,
    pub(super) pre_animation: Vec<Program>,
    /// `scale`, then `scaleX`, `scaleY` and `scaleZ`.
    pub(super) scales: [Option<Number>; 4],
    /// The default of each entity property.
    pub(super) properties: BTreeMap<String, Value>,
    pub(super) animate: Vec<Slot>,
}

/// Something to play, and its weight.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    pub part: Part,
    pub weight: Number,
}

#[derive(Clone, Debug)]
pub(super) enum Part {
    Motion(Arc<Motion>),
    Machine(Arc<Machine>),
}

#[derive(Debug)]
pub(super) struct Machine {
    pub initial: usize,
    pub states: Vec<MachineState>,
}

#[derive(Debug)]
pub(super) struct MachineState {
    pub name: String,
    pub slots: Vec<Slot>,
    pub transitions: Vec<(usize, Number)>,
    pub fade: Fade,
    pub via_shortest_path: bool,
    pub on_entry: Vec<Program>,
    pub on_exit: Vec<Program>,
    pub variables: Vec<Remap>,
    pub cues: Vec<Cue>,
}

#[derive(Debug)]
pub(super) struct Remap {
    pub name: String,
    pub input: Number,
    pub curve: Vec<(f64, f64)>,
}

impl Stage {
    /// A skeleton with no client entity, on which nothing plays yet.
    pub fn new(skeleton: Skeleton) -> Self {
        Self { skeleton, ..Self::default() }
    }

    /// A skeleton with the scripts and the properties of a client entity, on which nothing plays yet.
    ///
    /// # Errors
    /// If the entity is not sound, or its Molang does not parse.
    pub fn with_scripts(skeleton: Skeleton, library: &Library, entity: Found<'_, Entity>) -> Result<Self> {
        entity.source.require_sound(entity.span)?;
        let compiler = entity.source.compiler();
        let compile = || {
            let [x, y, z] = entity.axis_scales.each_ref().map(|scale| Number::optional(scale.as_ref(), compiler));
            Ok(Self {
                initialize: compile_script(&entity.initialize, compiler)?,
                pre_animation: compile_script(&entity.pre_animation, compiler)?,
                scales: [Number::optional(entity.scale.as_ref(), compiler)?, x?, y?, z?],
                is_entity: true,
                ..Self::new(skeleton)
            })
        };
        let mut stage = compile().map_err(|problem| entity.source.diagnose(&problem))?;
        let behaviour = library.behaviour(&entity.identifier, entity.source);
        let properties = behaviour.iter().flat_map(|found| &found.item.properties);
        stage.properties = properties.map(|property| (property.name.value.clone(), default_of(property))).collect();
        Ok(stage)
    }

    /// Also plays what the entity lists in `animate`. As in the game, a name that leads nowhere plays nothing: each
    /// such name is a warning.
    ///
    /// # Errors
    /// If an animation or a controller is not sound, or a controller plays itself.
    pub fn animating(
        mut self,
        library: &Library,
        entity: Found<'_, Entity>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut binder =
            Binder { library, entity, skeleton: &self.skeleton, parts: BTreeMap::new(), depth: 0, warnings };
        let mut slots = Vec::new();
        for ShortName { name, target } in &entity.legacy_controllers {
            let slot = |part| Slot { name: name.value.clone(), part, weight: Number::Constant(1.0) };
            slots.extend(binder.part(target)?.map(slot));
        }
        slots.extend(binder.slots(&entity.animate, entity.source)?);
        self.animate.extend(slots);
        Ok(self)
    }

    /// Also plays these animations, together and in this order.
    ///
    /// # Errors
    /// If their Molang does not parse.
    pub fn playing<'a>(self, animations: impl IntoIterator<Item = &'a Animation>) -> Result<Self> {
        animations.into_iter().try_fold(self, |stage, animation| {
            let motion = Motion::new(animation, &stage.skeleton, Compiler::default())
                .map_err(|problem| Diagnostic::new(problem.message).with_cure(problem.help).about(&animation.id))?;
            Ok(stage.playing_motion(Arc::new(motion)))
        })
    }

    /// Also plays a motion that was made for [`Self::skeleton`].
    #[must_use]
    pub fn playing_motion(mut self, motion: Arc<Motion>) -> Self {
        self.animate.push(Slot { name: String::new(), part: Part::Motion(motion), weight: Number::Constant(1.0) });
        self
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }
}

fn compile_script(lines: &[Text], compiler: Compiler<'_>) -> Result<Vec<Program>, Problem> {
    compiler.script(lines).into_iter().map(|parsed| Ok(parsed?.program.folded())).collect()
}

fn default_of(property: &Property) -> Value {
    let run = |text: &str| text.parse::<Program>().ok()?.evaluate(&mut Memory::default(), &mut NoHost, 0.0).ok();
    let first_value = || property.values.first().map_or(Value::ZERO, |value| value.as_str().into());
    match property.default.as_ref().map(|default| &default.kind) {
        Some(Kind::Number(number)) => (*number as f32).into(),
        Some(Kind::Bool(flag)) => (*flag).into(),
        Some(Kind::String(text))
            if property.kind == PropertyKind::Enum && property.values.iter().any(|value| value.value == *text) =>
        {
            text.as_str().into()
        }
        Some(Kind::String(text)) => run(text).unwrap_or_else(first_value),
        _ => first_value(),
    }
}

/// Follows an entity's short names to its animations and controllers, and compiles each once.
struct Binder<'a> {
    library: &'a Library,
    entity: Found<'a, Entity>,
    skeleton: &'a Skeleton,
    parts: BTreeMap<String, Option<Part>>,
    depth: usize,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Binder<'_> {
    fn slots(&mut self, plays: &[Play], source: &Source) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        for Play { name, weight } in plays {
            let Some(entry) = self.entity.item.animation(name) else {
                let message = format!("{} has no animation called {name}, so it is not played", self.entity.identifier);
                let problem =
                    Problem::new("missing-short-name", name.span, message, "add it to the entity's animations");
                self.warnings.push(source.diagnose(&problem));
                continue;
            };
            let weight = Number::new(weight, source.compiler()).map_err(|problem| source.diagnose(&problem))?;
            slots.extend(self.part(&entry.target)?.map(|part| Slot { name: name.value.clone(), part, weight }));
        }
        Ok(slots)
    }

    fn part(&mut self, id: &Text) -> Result<Option<Part>> {
        if let Some(part) = self.parts.get(id.as_str()) {
            return Ok(part.clone());
        }
        let (library, from) = (self.library, self.entity.source);
        let part = if let Some(Found { source, item }) = library.animation(id, from) {
            source.require_sound(item.span)?;
            let motion =
                Motion::new(item, self.skeleton, source.compiler()).map_err(|problem| source.diagnose(&problem))?;
            Some(Part::Motion(Arc::new(motion)))
        } else if let Some(controller) = library.controller(id, from) {
            self.machine(controller)?.map(|machine| Part::Machine(Arc::new(machine)))
        } else {
            let message = format!("{id} is not defined, so it is not played");
            self.warnings.push(from.diagnose(&Problem::new(
                "missing-animation",
                id.span,
                message,
                "add the pack that defines it",
            )));
            None
        };
        self.parts.insert(id.value.clone(), part.clone());
        Ok(part)
    }

    fn machine(&mut self, controller: Found<'_, Controller>) -> Result<Option<Machine>> {
        controller.source.require_sound(controller.span)?;
        if self.depth == MAX_NESTING {
            let message = format!("{} plays itself, or nests more than {MAX_NESTING} deep", controller.id);
            let problem =
                Problem::new("controller-cycle", controller.id.span, message, "take it out of its own states");
            return Err(controller.source.diagnose(&problem));
        }
        self.depth += 1;
        let states: Vec<_> =
            controller.states.iter().map(|state| self.state(state, controller)).collect::<Result<_>>()?;
        self.depth -= 1;
        Ok((!states.is_empty()).then(|| Machine { initial: controller.initial().unwrap_or_default(), states }))
    }

    fn state(&mut self, state: &State, controller: Found<'_, Controller>) -> Result<MachineState> {
        let (slots, compiler) = (self.slots(&state.animations, controller.source)?, controller.source.compiler());
        let number = |expr: &Expr| Number::new(expr, compiler);
        let targets = state.transitions.iter().filter_map(|way| Some((controller.state(&way.target)?, &way.condition)));
        let sounds = state.sounds.iter().map(|effect| Cue::of_effect(EventKind::Sound, effect));
        let compile = || {
            let mut variables = Vec::new();
            for variable in &state.variables {
                let (name, curve) = (variable.name.value.clone(), variable.remap_curve.clone());
                variables.push(Remap { name, input: number(&variable.input)?, curve });
            }
            Ok(MachineState {
                name: state.name.value.clone(),
                slots,
                transitions: targets
                    .map(|(to, condition)| Ok((to, number(condition)?)))
                    .collect::<Result<_, Problem>>()?,
                fade: state.fade.clone(),
                via_shortest_path: state.via_shortest_path,
                on_entry: compile_script(&state.on_entry, compiler)?,
                on_exit: compile_script(&state.on_exit, compiler)?,
                variables,
                cues: sounds
                    .chain(state.particles.iter().map(|effect| Cue::of_effect(EventKind::Particle, effect)))
                    .collect(),
            })
        };
        compile().map_err(|problem| controller.source.diagnose(&problem))
    }
}
