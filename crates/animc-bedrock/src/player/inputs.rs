//! What the caller says of the world around an entity.

use std::collections::BTreeMap;

use animc_core::{Diagnostic, Result};
use animc_molang::{Expr, Kind, Memory, NoHost, Problem, ProblemKind, Program, Scope, Site, Value, Variable};
use glam::DVec3;

/// The queries that the player answers whatever is set.
const CLOCKS: [&str; 5] = ["anim_time", "life_time", "delta_time", "key_frame_lerp_time", "state_time"];

/// Values for queries, entity properties, context and variables. What is not set reads as 0.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// By the spelling of [`spell_query`] and [`spell_variable`].
    pub(super) values: BTreeMap<String, Value>,
    /// Run at the start of each frame, in this order, to give values.
    pub(super) scripts: Vec<(String, Program)>,
    /// By short name in lower case: the state that a controller goes to and stays in, whatever its transitions say.
    pub forced_states: BTreeMap<String, usize>,
    /// By short name in lower case: the weight that an entry plays with, whatever its own is.
    pub forced_weights: BTreeMap<String, f64>,
    /// For an attachable: the variables that `c.owning_entity->` reaches.
    pub owner: Option<Memory>,
}

impl Inputs {
    /// Sets `q.is_baby`, `query.position(1)`, `q.property('ns:name')`, `c.is_first_person` or `v.speed`. A query that is
    /// set without arguments answers for any. A variable keeps its value whatever the entity's scripts set it to.
    ///
    /// # Errors
    /// If `name` is none of those.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        self.values.insert(spell(name)?, value.into());
        Ok(())
    }

    /// [`Self::set`] with Molang that is run on each frame, such as `q.life_time * 4`.
    ///
    /// # Errors
    /// As for [`Self::set`].
    pub fn set_program(&mut self, name: &str, program: Program) -> Result<()> {
        let name = spell(name)?;
        self.scripts.retain(|(other, _)| *other != name);
        self.scripts.push((name, program));
        Ok(())
    }

    /// [`Self::set_program`] from `NAME=VALUE`, as a user types it.
    ///
    /// # Errors
    /// If either side is not Molang, or names a query that does not exist or that the player answers itself.
    pub fn assign(&mut self, setting: &str) -> Result<()> {
        let (name, value) = setting.split_once('=').filter(|(_, value)| !value.trim().is_empty()).ok_or_else(|| {
            Diagnostic::new("it has no value").with_cure("write NAME=VALUE, like q.is_baby=1 or v.speed=0.5")
        })?;
        let check = |text: &str| {
            let program: Program = text.parse().map_err(|problem: Problem| problem.to_diagnostic(text))?;
            let unknown = program.check(Site::default()).into_iter().find(|it| it.kind() == ProblemKind::UnknownQuery);
            unknown.map_or(Ok(program), |problem| Err(problem.to_diagnostic(text)))
        };
        if CLOCKS.contains(&spell(name)?.trim_start_matches("query.")) {
            return Err(Diagnostic::new("that query follows the animation's own time").with_cure("leave it out"));
        }
        check(name)?;
        self.set_program(name, check(value)?)
    }

    /// Sets what `q.property(name)` gives.
    pub fn set_property(&mut self, name: &str, value: impl Into<Value>) {
        self.values.insert(spell_query("property", &[name.into()]), value.into());
    }

    /// Sets `q.position` and `q.body_y_rotation`.
    pub fn set_placement(&mut self, position: DVec3, yaw: f64) {
        for axis in 0..3_u8 {
            let value = position[usize::from(axis)] as f32;
            self.values.insert(spell_query("position", &[f32::from(axis).into()]), value.into());
        }
        self.values.insert(spell_query("body_y_rotation", &[]), (yaw as f32).into());
    }

    /// The names that are set, spelled as [`super::Player::unset`] spells them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().chain(self.scripts.iter().map(|(name, _)| name)).map(String::as_str)
    }
}

pub(super) fn spell_query(name: &str, arguments: &[Value]) -> String {
    if arguments.is_empty() {
        return ["query.", name].concat();
    }
    format!("query.{name}({})", arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
}

pub(super) fn spell_variable(variable: &Variable) -> String {
    let namespace = match variable.scope {
        Scope::Entity => "variable",
        Scope::Temp => "temp",
        Scope::Context => "context",
    };
    [namespace, &variable.name]
        .into_iter()
        .chain(variable.members.iter().map(|member| &**member))
        .collect::<Vec<_>>()
        .join(".")
}

fn spell(name: &str) -> Result<String> {
    let constant = |argument: &Expr| {
        argument.to_string().parse::<Program>().ok()?.evaluate(&mut Memory::default(), &mut NoHost, 0.0).ok()
    };
    let spelled = name.parse::<Program>().ok().and_then(|program| match &program.body().kind {
        Kind::Variable(variable) if variable.scope != Scope::Temp => Some(spell_variable(variable)),
        Kind::Query(query, arguments) if arguments.iter().all(Expr::is_constant) => {
            Some(spell_query(query, &arguments.iter().map(constant).collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    });
    spelled.ok_or_else(|| {
        Diagnostic::new(format!("{name:?} is not a query or a variable"))
            .with_cure("write it like q.is_baby, q.position(1), q.property('ns:name') or v.speed")
    })
}
