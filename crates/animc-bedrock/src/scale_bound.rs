//! The most that an entity's `scale` scripts can enlarge it, by interval arithmetic on their Molang.

use std::collections::BTreeMap;

use animc_molang::{Expr, Kind, Operator, Variable};

use crate::Library;
use crate::files::{self, Entity, PropertyKind};
use crate::pack::Found;

/// The least and the most that a value can be.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Range(f64, f64);

const ANY: Range = Range(f64::NEG_INFINITY, f64::INFINITY);
const FLAG: Range = Range(0.0, 1.0);
const ZERO: Range = Range(0.0, 0.0);

impl Range {
    fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn largest(self) -> f64 {
        self.0.abs().max(self.1.abs())
    }

    /// For an operation that is largest and smallest at the ends of its operands.
    fn at_corners(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        let values = corners.map(|(a, b)| operation(a, b));
        let ranges = values.map(|value| if value.is_nan() { ANY } else { Self(value, value) });
        ranges.into_iter().fold(ranges[0], Self::union)
    }
}

/// A bound on the entity's scale along any axis, or `None` if that depends on something that has no bound.
pub fn largest_scale(library: &Library, entity: Found<'_, Entity>) -> Option<f64> {
    let compiler = entity.source.compiler();
    let mut analysis = Analysis { library, entity, variables: BTreeMap::new(), returned: None };
    let is_scripted = entity.axis_scales.iter().chain([&entity.scale]).flatten().any(|it| it.as_molang().is_some());
    if is_scripted {
        let run = |analysis: &mut Analysis<'_>, lines| {
            for statement in compiler.script(lines).into_iter().flatten() {
                analysis.range(statement.program.body(), true);
            }
        };
        run(&mut analysis, &entity.item.initialize);
        run(&mut analysis, &entity.item.pre_animation);
        // What still changes from one frame to the next may grow for ever.
        loop {
            let before = analysis.variables.clone();
            run(&mut analysis, &entity.item.pre_animation);
            for (name, range) in &mut analysis.variables {
                let old = before.get(name).copied().unwrap_or(ANY);
                *range = if old.union(*range) == old { old } else { ANY };
            }
            if analysis.variables == before {
                break;
            }
        }
    }
    let mut largest = |scale: &Option<files::Expr>| match scale {
        None => 1.0,
        Some(files::Expr::Number(number)) => number.abs(),
        Some(files::Expr::Molang(text)) => compiler.expression(text).map_or(f64::INFINITY, |parsed| {
            analysis.returned = None;
            let value = analysis.range(parsed.program.body(), true);
            analysis.returned.map_or(value, |returned| returned.union(value)).largest()
        }),
    };
    let along_axes = entity.axis_scales.iter().map(&mut largest).fold(0.0, f64::max);
    Some(largest(&entity.scale) * along_axes).filter(|scale| scale.is_finite())
}

struct Analysis<'a> {
    library: &'a Library,
    entity: Found<'a, Entity>,
    /// One that is not listed may be set by the game.
    variables: BTreeMap<Variable, Range>,
    returned: Option<Range>,
}

impl Analysis<'_> {
    /// `is_sure` says that the expression runs whatever any condition is, so that what it sets loses its old value.
    fn range(&mut self, expr: &Expr, is_sure: bool) -> Range {
        match &expr.kind {
            Kind::Number(number) => Range((*number).into(), (*number).into()),
            Kind::Variable(variable) if self.is_set_by_animations(variable) => ANY,
            Kind::Variable(variable) => self.variables.get(variable).copied().unwrap_or(ANY),
            Kind::Query(name, arguments) => self.query(name, arguments),
            Kind::Math(function, arguments) => {
                let arguments: Vec<Range> = arguments.iter().map(|argument| self.range(argument, is_sure)).collect();
                math(function.name(), &arguments)
            }
            Kind::Negate(value) => self.range(value, is_sure).at_corners(ZERO, |value, _| -value),
            Kind::Binary(operator, sides) => {
                let left = self.range(&sides[0], is_sure);
                binary(*operator, left, self.range(&sides[1], false))
            }
            Kind::Not(_) | Kind::If(_) | Kind::IfElse(_) => {
                let parts: Vec<Range> = expr.children().iter().map(|part| self.range(part, false)).collect();
                match parts[..] {
                    [_, then] => then.union(ZERO),
                    [_, then, otherwise] => then.union(otherwise),
                    _ => FLAG,
                }
            }
            Kind::Assign(sides) => {
                let value = self.range(&sides[1], is_sure);
                if let Kind::Variable(variable) = &sides[0].kind {
                    let old = self.variables.get(variable).copied().unwrap_or(ZERO);
                    let is_sure = is_sure && self.returned.is_none();
                    self.variables.insert(variable.clone(), if is_sure { value } else { old.union(value) });
                }
                value
            }
            Kind::Block(statements) => {
                for statement in statements {
                    self.range(statement, is_sure);
                }
                ZERO
            }
            Kind::Return(value) => {
                let value = self.range(value, is_sure);
                self.returned = Some(self.returned.map_or(value, |earlier| earlier.union(value)));
                value
            }
            _ => {
                // Loops and the like: whatever they set or give is unknown.
                expr.walk(&mut |inner| match &inner.kind {
                    Kind::Variable(variable) => drop(self.variables.insert(variable.clone(), ANY)),
                    Kind::Return(_) => self.returned = Some(ANY),
                    _ => {}
                });
                ANY
            }
        }
    }

    fn query(&self, name: &str, arguments: &[Expr]) -> Range {
        if let ("property", [Expr { kind: Kind::Text(wanted), .. }]) = (name, arguments) {
            let behaviour = self.library.behaviour(&self.entity.identifier, self.entity.source);
            let mut declared = behaviour.iter().flat_map(|found| &found.item.properties);
            return declared.find(|property| *property.name == **wanted).map_or(ANY, |property| {
                match &property.range[..] {
                    _ if property.kind == PropertyKind::Bool => FLAG,
                    [low, high] => low.as_f64().zip(high.as_f64()).map_or(ANY, |(low, high)| Range(low, high)),
                    _ => ANY,
                }
            });
        }
        if ["is_", "has_", "can_"].iter().any(|prefix| name.starts_with(prefix)) { FLAG } else { ANY }
    }

    /// Whether a file of animations or controllers assigns to a variable of that name.
    fn is_set_by_animations(&self, variable: &Variable) -> bool {
        let name = format!(".{}", &*variable.name);
        let assigns = |text: &str| {
            let mut uses = text.match_indices(&name).map(|(at, _)| text[at + name.len()..].trim_start());
            uses.any(|rest| rest.starts_with('=') && !rest.starts_with("=="))
        };
        let mut others = self
            .library
            .sources()
            .iter()
            .filter(|source| source.definitions.animations.len() + source.definitions.controllers.len() > 0);
        let has_scripts = |text: &str| text.contains("\"timeline\"") || text.contains("\"on_e");
        others.any(|source| has_scripts(&source.text) && assigns(&source.text.to_ascii_lowercase()))
    }
}

fn binary(operator: Operator, left: Range, right: Range) -> Range {
    match operator {
        Operator::Add => left.at_corners(right, |a, b| a + b),
        Operator::Subtract => left.at_corners(right, |a, b| a - b),
        Operator::Multiply => left.at_corners(right, |a, b| a * b),
        Operator::Divide if right.0 <= 0.0 && right.1 >= 0.0 => ANY,
        Operator::Divide => left.at_corners(right, |a, b| a / b),
        Operator::Coalesce => left.union(right),
        _ => FLAG,
    }
}

fn math(name: &str, arguments: &[Range]) -> Range {
    match (name, arguments) {
        ("pi", _) => Range(3.0, 3.2),
        ("sin" | "cos" | "sign", _) => Range(-1.0, 1.0),
        ("abs", &[value]) => Range(0.0, value.largest()),
        ("sqrt", &[value]) => Range(0.0, value.largest().sqrt()),
        ("floor" | "ceil" | "round" | "trunc", &[value]) => Range(value.0.floor(), value.1.ceil()),
        ("min", &[a, b]) => a.at_corners(b, f64::min),
        ("max", &[a, b]) => a.at_corners(b, f64::max),
        ("clamp", &[value, low, high]) => value.at_corners(low, f64::max).at_corners(high, f64::min).union(low),
        ("mod", &[_, divisor]) => Range(-divisor.largest(), divisor.largest()),
        ("random" | "random_integer", &[low, high]) => low.union(high),
        ("lerp", &[from, to, along]) if along.union(FLAG) == FLAG => from.union(to),
        _ => ANY,
    }
}
