//! All that a player needs and never changes: the skeleton, and the entity's compiled scripts and animations.

use std::collections::BTreeMap;
use std::sync::Arc;

use animc_core::{Diagnostic, EventKind, Result};
use animc_files::json::{Kind, Problem, Text};
use animc_molang::{Memory, NoHost, Program, Value};

use super::animation::BoundAnimation;
use super::frame::{Cue, EntityRig};
use super::track::Number;
use crate::Skeleton;
use crate::files::{Animation, Controller, Entity, Expr, Fade, Play, Property, PropertyKind, ShortName, State};
use crate::pack::{Found, Library, Source};
use crate::script::Compiler;

/// How deep controllers may play controllers.
const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct CompiledEntity {
    pub(super) rig: EntityRig,
    pub(super) initialize: Vec<Program>,
    pub(super) pre_animation: Vec<Program>,
    /// `scale`, then `scaleX`, `scaleY` and `scaleZ`.
    pub(super) scales: [Option<Number>; 4],
    pub(super) animate: Vec<Slot>,
}

/// Something to play, and its weight.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    /// In lower case.
    pub name: String,
    pub plays: Playable,
    pub weight: Number,
}

#[derive(Clone, Debug)]
pub(super) enum Playable {
    Animation(Arc<BoundAnimation>),
    Controller(Arc<StateMachine>),
}

#[derive(Debug)]
pub(super) struct StateMachine {
    pub initial: usize,
    pub states: Vec<CompiledState>,
}

#[derive(Debug)]
pub(super) struct CompiledState {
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

impl CompiledEntity {
    /// A skeleton with no client entity, on which nothing plays yet.
    pub fn new(skeleton: Skeleton) -> Self {
        Self { rig: EntityRig { skeleton, ..EntityRig::default() }, ..Self::default() }
    }

    /// A skeleton with the scripts and the properties of a client entity, on which nothing plays yet.
    ///
    /// # Errors
    /// If the entity is not sound, or its Molang does not parse.
    pub fn with_scripts(skeleton: Skeleton, library: &Library, entity: Found<'_, Entity>) -> Result<Self> {
        entity.source.require_sound(entity.span)?;
        let behaviour = library.behaviour(&entity.identifier, entity.source);
        let properties = behaviour.iter().flat_map(|found| &found.item.properties);
        let properties = properties.map(|property| (property.name.value.clone(), default_of(property))).collect();
        let compiler = entity.source.compiler();
        let compile = || {
            let [x, y, z] = entity.axis_scales.each_ref().map(|scale| Number::optional(scale.as_ref(), compiler));
            Ok(Self {
                initialize: compile_script(&entity.initialize, compiler)?,
                pre_animation: compile_script(&entity.pre_animation, compiler)?,
                scales: [Number::optional(entity.scale.as_ref(), compiler)?, x?, y?, z?],
                rig: EntityRig { skeleton, is_entity: true, properties },
                animate: Vec::new(),
            })
        };
        compile().map_err(|problem| entity.source.diagnose(&problem))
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
            Binder { library, entity, skeleton: self.skeleton(), bound: BTreeMap::new(), depth: 0, warnings };
        let mut slots = Vec::new();
        for ShortName { name, target } in &entity.legacy_controllers {
            let slot = |plays| Slot { name: name.to_lowercase(), plays, weight: Number::Constant(1.0) };
            slots.extend(binder.bind(target)?.map(slot));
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
        animations.into_iter().try_fold(self, |compiled, animation| {
            let bound = BoundAnimation::new(animation, compiled.skeleton(), Compiler::default())
                .map_err(|problem| Diagnostic::new(problem.message).with_cure(problem.help).about(&animation.id))?;
            Ok(compiled.playing_bound(Arc::new(bound)))
        })
    }

    /// Also plays an animation that is bound to [`Self::skeleton`].
    #[must_use]
    pub fn playing_bound(mut self, bound: Arc<BoundAnimation>) -> Self {
        let plays = Playable::Animation(bound);
        self.animate.push(Slot { name: String::new(), plays, weight: Number::Constant(1.0) });
        self
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.rig.skeleton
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
    bound: BTreeMap<String, Option<Playable>>,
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
            slots.extend(self.bind(&entry.target)?.map(|plays| Slot { name: name.to_lowercase(), plays, weight }));
        }
        Ok(slots)
    }

    fn bind(&mut self, id: &Text) -> Result<Option<Playable>> {
        if let Some(plays) = self.bound.get(id.as_str()) {
            return Ok(plays.clone());
        }
        let (library, from) = (self.library, self.entity.source);
        let plays = if let Some(Found { source, item }) = library.animation(id, from) {
            source.require_sound(item.span)?;
            let bound = BoundAnimation::new(item, self.skeleton, source.compiler())
                .map_err(|problem| source.diagnose(&problem))?;
            Some(Playable::Animation(Arc::new(bound)))
        } else if let Some(controller) = library.controller(id, from) {
            self.controller(controller)?.map(|compiled| Playable::Controller(Arc::new(compiled)))
        } else {
            let message = format!("{id} is not defined, so it is not played");
            let problem =
                Problem::new("missing-animation", id.span, message, "give the pack that defines it with --base");
            self.warnings.push(from.diagnose(&problem));
            None
        };
        self.bound.insert(id.value.clone(), plays.clone());
        Ok(plays)
    }

    fn controller(&mut self, controller: Found<'_, Controller>) -> Result<Option<StateMachine>> {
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
        Ok((!states.is_empty()).then(|| StateMachine { initial: controller.initial().unwrap_or_default(), states }))
    }

    fn state(&mut self, state: &State, controller: Found<'_, Controller>) -> Result<CompiledState> {
        let (slots, compiler) = (self.slots(&state.animations, controller.source)?, controller.source.compiler());
        let number = |expr: &Expr| Number::new(expr, compiler);
        let targets = state.transitions.iter().filter_map(|to| Some((controller.state(&to.target)?, &to.condition)));
        let sounds = state.sounds.iter().map(|effect| Cue::of_effect(EventKind::Sound, effect));
        let particles = state.particles.iter().map(|effect| Cue::of_effect(EventKind::Particle, effect));
        let compile = || {
            let mut variables = Vec::new();
            for variable in &state.variables {
                let (name, curve) = (variable.name.value.clone(), variable.remap_curve.clone());
                variables.push(Remap { name, input: number(&variable.input)?, curve });
            }
            let transitions = targets.map(|(to, when)| Ok((to, number(when)?))).collect::<Result<_, Problem>>()?;
            Ok(CompiledState {
                name: state.name.value.clone(),
                slots,
                transitions,
                fade: state.fade.clone(),
                via_shortest_path: state.via_shortest_path,
                on_entry: compile_script(&state.on_entry, compiler)?,
                on_exit: compile_script(&state.on_exit, compiler)?,
                variables,
                cues: sounds.chain(particles).collect(),
            })
        };
        compile().map_err(|problem| controller.source.diagnose(&problem))
    }
}
