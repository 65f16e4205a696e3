//! The evaluator. Every operation rounds to 32 bits, as in the game.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::math::divide;
use crate::{
    EntityId, Expr, Kind, MAX_LOOP, MAX_MEMBERS, Memory, Name, Operator, Problem, ProblemKind, Scope, Span, Value,
    Variable, Version,
};

/// The world around an expression. Names come in lower case, without their namespace. `None` reads as 0.
#[allow(unused_variables)]
pub trait Host {
    /// `q.name(arguments)`. Those that only compute (`all`, `any`, `approx_eq`, `count`, `in_range`) are built in.
    fn query(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        None
    }

    /// `c.name`.
    fn context(&mut self, name: &str) -> Option<Value> {
        None
    }

    /// The elements of `array.name`.
    fn array(&mut self, name: &str) -> Option<Arc<[Value]>> {
        None
    }

    /// `entity->q.name(arguments)`.
    fn entity_query(&mut self, entity: EntityId, name: &str, arguments: &[Value]) -> Option<Value> {
        None
    }

    /// The variables that `entity->v.name` reaches.
    fn entity_memory(&mut self, entity: EntityId) -> Option<&mut Memory> {
        None
    }

    /// Reports that a variable was read while it had no value, and not on the left of `??`.
    fn unset(&mut self, variable: &Variable) {}
}

/// A world in which everything is 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoHost;

impl Host for NoHost {}

/// Why an expression gave no value to its parent.
enum Exit {
    Break,
    Continue,
    Return(Box<Value>),
    Failed(Problem),
}

type Flow<T> = Result<T, Exit>;

pub(crate) fn evaluate(
    body: &Expr,
    version: Version,
    memory: &mut Memory,
    host: &mut dyn Host,
    this: f32,
) -> Result<Value, Problem> {
    match (Evaluator { version, memory, host, this, temps: BTreeMap::new(), steps: 0 }).value(body) {
        Ok(value) => Ok(value),
        Err(Exit::Return(value)) => Ok(*value),
        Err(Exit::Break | Exit::Continue) => Ok(Value::ZERO),
        Err(Exit::Failed(problem)) => Err(problem),
    }
}

struct Evaluator<'a> {
    version: Version,
    memory: &'a mut Memory,
    host: &'a mut dyn Host,
    this: f32,
    temps: BTreeMap<Name, Value>,
    steps: u64,
}

impl Evaluator<'_> {
    /// The arithmetic that most expressions consist of, without making a [`Value`] for each step.
    fn number(&mut self, expr: &Expr) -> Flow<f32> {
        self.steps += 1;
        Ok(match &expr.kind {
            Kind::Number(number) => *number,
            Kind::This => self.this,
            Kind::Negate(operand) => -self.number(operand)?,
            Kind::Not(operand) => truth(!self.is_true(operand)?),
            Kind::Binary(operator, operands) => self.binary(*operator, operands)?,
            Kind::Math(function, arguments) => {
                let mut numbers = [0.0; 3];
                for (number, argument) in numbers.iter_mut().zip(arguments) {
                    *number = self.number(argument)?;
                }
                function.apply(numbers, self.memory, &mut self.steps)
            }
            _ => self.value(expr)?.number(),
        })
    }

    fn is_true(&mut self, expr: &Expr) -> Flow<bool> {
        Ok(self.value(expr)?.is_true())
    }

    fn binary(&mut self, operator: Operator, operands: &[Expr; 2]) -> Flow<f32> {
        let [left, right] = operands;
        Ok(match operator {
            Operator::Add => self.number(left)? + self.number(right)?,
            Operator::Subtract => self.number(left)? - self.number(right)?,
            Operator::Multiply => self.number(left)? * self.number(right)?,
            Operator::Divide if loses_sign(right, self.version) => {
                divide(self.number(left)?, self.number(right)?.abs())
            }
            Operator::Divide => divide(self.number(left)?, self.number(right)?),
            Operator::Less => truth(self.number(left)? < self.number(right)?),
            Operator::LessOrEqual => truth(self.number(left)? <= self.number(right)?),
            Operator::Greater => truth(self.number(left)? > self.number(right)?),
            Operator::GreaterOrEqual => truth(self.number(left)? >= self.number(right)?),
            Operator::Equal | Operator::NotEqual => truth(self.are_equal(operands)? == (operator == Operator::Equal)),
            Operator::And => truth(self.is_true(left)? && self.is_true(right)?),
            Operator::Or => truth(self.is_true(left)? || self.is_true(right)?),
            Operator::Coalesce => self.coalesce(operands)?.number(),
        })
    }

    fn are_equal(&mut self, [left, right]: &[Expr; 2]) -> Flow<bool> {
        Ok(self.value(left)? == self.value(right)?)
    }

    fn value(&mut self, expr: &Expr) -> Flow<Value> {
        self.steps += 1;
        match &expr.kind {
            Kind::Binary(Operator::Coalesce, operands) => self.coalesce(operands),
            Kind::Number(_) | Kind::This | Kind::Negate(_) | Kind::Not(_) | Kind::Binary(..) | Kind::Math(..) => {
                self.number(expr).map(Value::Number)
            }
            Kind::Text(text) => Ok(Value::Text(text.clone())),
            Kind::Resource(resource, name) => Ok(Value::Resource(*resource, name.clone())),
            Kind::Variable(variable) => Ok(self.read(variable).unwrap_or_else(|| {
                self.host.unset(variable);
                Value::ZERO
            })),
            Kind::Query(..) | Kind::Array(_) | Kind::Index(_) | Kind::Member(..) | Kind::Arrow(_) => {
                Ok(self.look_up(expr, None)?.unwrap_or(Value::ZERO))
            }
            Kind::If(_) | Kind::IfElse(_) => {
                let parts = expr.children();
                let chosen = parts.get(if self.is_true(&parts[0])? { 1 } else { 2 });
                chosen.map_or(Ok(Value::ZERO), |arm| self.value(arm))
            }
            Kind::Assign(parts) => self.value(&parts[1]).and_then(|value| self.assign(&parts[0], value)),
            Kind::Block(statements) => {
                statements.iter().try_for_each(|statement| self.value(statement).map(drop)).map(|()| Value::ZERO)
            }
            Kind::Loop(parts) => self.repeat(parts, expr.span).map(|()| Value::ZERO),
            Kind::ForEach(parts) => self.for_each(parts, expr.span).map(|()| Value::ZERO),
            Kind::Return(value) => Err(Exit::Return(Box::new(self.value(value)?))),
            Kind::Break => Err(Exit::Break),
            Kind::Continue => Err(Exit::Continue),
        }
    }

    fn coalesce(&mut self, [first, fallback]: &[Expr; 2]) -> Flow<Value> {
        let found = match &first.kind {
            Kind::Query(..) => Some(self.value(first)?),
            _ => self.look_up(first, None)?,
        };
        found.map_or_else(|| self.value(fallback), Ok)
    }

    /// The value of something that may be missing, on another `entity` or on this one.
    fn look_up(&mut self, expr: &Expr, entity: Option<EntityId>) -> Flow<Option<Value>> {
        Ok(match (&expr.kind, entity) {
            (Kind::Variable(variable), None) => self.read(variable),
            (Kind::Variable(variable), Some(entity)) => {
                self.host.entity_memory(entity).and_then(|memory| read_from(&memory.variables, variable))
            }
            (Kind::Query(name, arguments), _) => self.query(name, arguments, entity)?,
            (Kind::Array(name), _) => self.host.array(name).map(Value::Array),
            (Kind::Member(owner, name), _) => {
                self.look_up(owner, entity)?.and_then(|owner| owner.member(std::slice::from_ref(name)).cloned())
            }
            (Kind::Index(parts), _) => match (self.value(&parts[0])?, self.number(&parts[1])?) {
                // The cast truncates, and floors at 0.
                (Value::Array(items), index) if !items.is_empty() => Some(items[index as usize % items.len()].clone()),
                _ => None,
            },
            (Kind::Arrow(parts), _) => match self.value(&parts[0])? {
                Value::Entity(other) => self.look_up(&parts[1], Some(other))?,
                _ => None,
            },
            _ => Some(self.value(expr)?),
        })
    }

    fn query(&mut self, name: &str, arguments: &[Expr], entity: Option<EntityId>) -> Flow<Option<Value>> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.value(argument)?);
        }
        Ok(computed_query(name, &values).or_else(|| match entity {
            Some(entity) => self.host.entity_query(entity, name, &values),
            None => self.host.query(name, &values),
        }))
    }

    fn read(&mut self, variable: &Variable) -> Option<Value> {
        match variable.scope {
            Scope::Entity => read_from(&self.memory.variables, variable),
            Scope::Temp => read_from(&self.temps, variable),
            Scope::Context => self.host.context(&variable.name)?.member(&variable.members).cloned(),
        }
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Flow<Value> {
        let (store, variable) = match (&target.kind, target.children()) {
            (Kind::Variable(variable), _) if variable.scope == Scope::Temp => (&mut self.temps, variable),
            (Kind::Variable(variable), _) => (&mut self.memory.variables, variable),
            (Kind::Arrow(_), [owner, Expr { kind: Kind::Variable(variable), .. }]) => {
                let Value::Entity(entity) = self.value(owner)? else { return Ok(value) };
                let Some(memory) = self.host.entity_memory(entity) else { return Ok(value) };
                (&mut memory.variables, variable)
            }
            _ => return Ok(value),
        };
        let slot = store.entry(variable.name.clone()).or_insert(Value::ZERO);
        slot.set_member(&variable.members, value.clone());
        // A struct that is copied into itself doubles each time.
        let members = slot.member_count();
        self.steps += members as u64;
        if members > MAX_MEMBERS {
            *slot = Value::ZERO;
            let message = format!("this makes a struct of more than {MAX_MEMBERS} members");
            return Err(Exit::Failed(Problem::new(ProblemKind::Limit, target.span, message)));
        }
        Ok(value)
    }

    fn repeat(&mut self, [count, body]: &[Expr; 2], span: Span) -> Flow<()> {
        for _ in 0..(self.number(count)?.ceil() as usize).min(MAX_LOOP) {
            if !self.goes_on_after(body, span)? {
                break;
            }
        }
        Ok(())
    }

    fn for_each(&mut self, [variable, array, body]: &[Expr; 3], span: Span) -> Flow<()> {
        let Value::Array(items) = self.value(array)? else { return Ok(()) };
        for item in items.iter() {
            self.assign(variable, item.clone())?;
            if !self.goes_on_after(body, span)? {
                break;
            }
        }
        Ok(())
    }

    /// Runs a loop's body once. Without loops the steps are bounded by the text, so only this checks them.
    fn goes_on_after(&mut self, body: &Expr, span: Span) -> Flow<bool> {
        if self.steps > self.memory.step_limit {
            let message = format!("this loop is still running after {} steps", self.memory.step_limit);
            return Err(Exit::Failed(Problem::new(ProblemKind::Limit, span, message).with_cure("loop fewer times")));
        }
        match self.value(body) {
            Ok(_) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(exit) => Err(exit),
        }
    }
}

/// Whether this engine version divides by the size of `divisor` alone.
pub(crate) fn loses_sign(divisor: &Expr, version: Version) -> bool {
    version < Version::SIGNED_DIVISION && !divisor.is_constant()
}

fn truth(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

fn read_from(store: &BTreeMap<Name, Value>, variable: &Variable) -> Option<Value> {
    store.get(&variable.name)?.member(&variable.members).cloned()
}

fn computed_query(name: &str, arguments: &[Value]) -> Option<Value> {
    let (first, rest) = arguments.split_first()?;
    let size = |value: &Value| if let Value::Array(items) = value { items.len() } else { 1 };
    Some(match (name, rest) {
        ("all", _) => rest.iter().all(|other| other == first).into(),
        ("any", _) => rest.contains(first).into(),
        ("approx_eq", _) => rest.iter().all(|other| (other.number() - first.number()).abs() <= f32::EPSILON).into(),
        ("count", _) => (arguments.iter().map(size).sum::<usize>() as f32).into(),
        ("in_range", [low, high]) => (low.number()..=high.number()).contains(&first.number()).into(),
        _ => return None,
    })
}
