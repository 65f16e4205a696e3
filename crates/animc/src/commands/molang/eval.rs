//! `animc molang eval`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use animc_core::{Diagnostic, Result};
use animc_molang::{Host, Kind, Memory, ProblemKind, Program, Scope, Site, Value, Variable, Version};
use serde_json::json;

use crate::report::{Reporter, Status};

/// Room for two nested loops of the greatest length, and a second or so of work.
const STEP_LIMIT: u64 = 50_000_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// One expression, or statements that each end in ;
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,

    /// Give a value, itself Molang, to v.a, q.b, q.position(1), c.d or this; or a list to array.e (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,

    /// The min_engine_version whose rules hold
    #[arg(long, value_name = "VERSION", default_value_t)]
    engine: Version,

    /// Choose another sequence of random numbers
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    /// Print the expression with its constants worked out, and do not evaluate it
    #[arg(long)]
    fold: bool,
}

/// What `--set` gave, and what was read without it, both by the way that a name is printed.
#[derive(Default)]
struct World {
    values: BTreeMap<String, Value>,
    unset: BTreeSet<String>,
}

impl World {
    fn get(&mut self, name: String) -> Option<Value> {
        let found = self.values.get(&name).cloned();
        self.unset.extend(found.is_none().then_some(name));
        found
    }
}

fn spell_query(name: &str, arguments: &[Value]) -> String {
    let list = arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
    if list.is_empty() { format!("q.{name}") } else { format!("q.{name}({list})") }
}

impl Host for World {
    /// A query that is set without arguments answers for any.
    fn query(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let (exact, any) = (spell_query(name, arguments), spell_query(name, &[]));
        self.get(if self.values.contains_key(&any) && !self.values.contains_key(&exact) { any } else { exact })
    }

    fn context(&mut self, name: &str) -> Option<Value> {
        self.values.get(&format!("c.{name}")).cloned()
    }

    fn array(&mut self, name: &str) -> Option<Arc<[Value]>> {
        if let Value::Array(items) = self.get(format!("array.{name}"))? { Some(items) } else { None }
    }

    fn unset(&mut self, variable: &Variable) {
        self.unset.insert(variable.to_string());
    }
}

struct Session<'a> {
    engine: Version,
    memory: Memory,
    world: World,
    this: f32,
    reporter: &'a Reporter,
}

impl Session<'_> {
    fn parse(&self, source: &str, warns: bool) -> Result<Program> {
        let program = Program::parse(source, self.engine).map_err(|problem| problem.to_diagnostic(source))?;
        for problem in program.check(Site { in_controller: true, on_server: false }) {
            match problem.kind() {
                ProblemKind::UnknownQuery => return Err(problem.to_diagnostic(source)),
                _ if warns => self.reporter.warn(&problem.to_diagnostic(source)),
                _ => {}
            }
        }
        Ok(program)
    }

    fn evaluate(&mut self, source: &str) -> Result<Value> {
        let value = self.parse(source, true)?.evaluate(&mut self.memory, &mut self.world, self.this);
        value.map_err(|problem| problem.to_diagnostic(source))
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        let refusal =
            |what| Diagnostic::new(what).with_cure("write it like v.speed=2, q.position(1)=64 or array.a=1,2");
        let parts = setting.split_once('=').filter(|(_, value)| !value.trim().is_empty());
        let (name, value) = parts.ok_or_else(|| refusal("it has no value"))?;
        let (name, value) = match &self.parse(name, false)?.body().kind {
            Kind::This => return self.evaluate(value).map(|value| self.this = value.number()),
            Kind::Variable(variable) if variable.scope == Scope::Entity => {
                return self.evaluate(value).map(|value| self.memory.set(&variable.to_string()[2..], value));
            }
            Kind::Variable(variable) if variable.scope == Scope::Context && variable.members.is_empty() => {
                (variable.to_string(), self.evaluate(value)?)
            }
            Kind::Query(name, arguments) => {
                let arguments: Result<Vec<_>> = arguments.iter().map(|it| self.evaluate(&it.to_string())).collect();
                (spell_query(name, &arguments?), self.evaluate(value)?)
            }
            Kind::Array(name) => {
                let items = animc_targeting::split_at_top_level_commas(value).into_iter();
                (format!("array.{name}"), Value::Array(items.map(|item| self.evaluate(item)).collect::<Result<_>>()?))
            }
            _ => return Err(refusal("that cannot be set from outside")),
        };
        self.world.values.insert(name, value);
        Ok(())
    }
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let memory = Memory::default().with_seed(args.seed).with_step_limit(STEP_LIMIT);
    let mut session = Session { engine: args.engine, memory, world: World::default(), this: 0.0, reporter };
    if args.expression.trim().is_empty() {
        return Err(Diagnostic::new("the expression is empty").with_cure("put it in quotes, like \"math.sin(30)\""));
    }
    if args.fold {
        let folded = session.parse(&args.expression, true)?.folded().to_string();
        reporter.line(&folded);
        reporter.json(json!({ "folded": folded }));
        return Ok(Status::Done);
    }
    for setting in &args.settings {
        session.set(setting).map_err(|error| error.about(format_args!("--set {setting}")))?;
    }
    let value = session.evaluate(&args.expression)?;
    for name in &session.world.unset {
        let warning = Diagnostic::new(format!("{name} is not set, so it reads as 0")).with_code("unset");
        reporter.warn(&if name.starts_with("t.") {
            warning
        } else {
            warning.with_cure(format!("give --set \"{name}=1\""))
        });
    }
    let variables = session.memory.variables().map(|(name, value)| (name, to_json(value)));
    reporter.line(&value);
    reporter.json(json!({ "value": to_json(&value), "variables": serde_json::Value::from_iter(variables) }));
    Ok(Status::Done)
}

/// A number is the shortest decimal of its 32 bits. What JSON has no form for, such as NaN, is a string.
fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Text(text) => json!(**text),
        Value::Array(items) => items.iter().map(to_json).collect(),
        Value::Struct(members) => members.iter().map(|(name, value)| (&**name, to_json(value))).collect(),
        _ => value.to_string().parse().map_or_else(|_| json!(value.to_string()), serde_json::Value::Number),
    }
}
