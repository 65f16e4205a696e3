//! A tree back to text, which every engine version groups in the same way.
//!
//! `{}` writes only the parentheses needed for that; `{:#}` puts them around every inner operation.

use std::fmt::{self, Display, Formatter};

use crate::ast::Level;
use crate::{Expr, Kind, Operator, Scope, Variable};

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let namespace = match self.scope {
            Scope::Entity => 'v',
            Scope::Temp => 't',
            Scope::Context => 'c',
        };
        write!(f, "{namespace}.{}", self.name)?;
        self.members.iter().try_for_each(|member| write!(f, ".{member}"))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts = self.children();
        match &self.kind {
            // Rust writes the shortest decimal that reads back to the same bits, and never an exponent.
            Kind::Number(number) => f.write_str(&number.to_string()),
            Kind::Text(text) => write!(f, "'{text}'"),
            Kind::This => f.write_str("this"),
            Kind::Break => f.write_str("break"),
            Kind::Continue => f.write_str("continue"),
            Kind::Variable(variable) => variable.fmt(f),
            Kind::Resource(resource, name) => write!(f, "{}.{name}", resource.namespace()),
            Kind::Array(name) => write!(f, "array.{name}"),
            Kind::Query(name, _) => call(f, "q.", name, parts),
            Kind::Math(function, _) => call(f, "math.", function.name(), parts),
            Kind::Loop(_) => call(f, "", "loop", parts),
            Kind::ForEach(_) => call(f, "", "for_each", parts),
            Kind::Index(_) => sequence(f, parts, &["", "["], Level::Assignment, "]"),
            Kind::Member(_, name) => sequence(f, parts, &[""], Level::Assignment, &format!(".{name}")),
            Kind::Arrow(_) => sequence(f, parts, &["", "->"], Level::Assignment, ""),
            Kind::Negate(_) => sequence(f, parts, &["-"], Level::Atom, ""),
            Kind::Not(_) => sequence(f, parts, &["!"], Level::Atom, ""),
            Kind::If(_) | Kind::IfElse(_) => sequence(f, parts, &["", " ? ", " : "], Level::Or, ""),
            Kind::Assign(_) => sequence(f, parts, &["", " = "], Level::Assignment, ""),
            Kind::Return(_) => sequence(f, parts, &["return "], Level::Assignment, ""),
            Kind::Binary(operator, operands) => binary(f, *operator, operands),
            Kind::Block(_) if parts.is_empty() => f.write_str("{}"),
            Kind::Block(_) => {
                f.write_str("{ ")?;
                statements(f, parts)?;
                f.write_str(" }")
            }
        }
    }
}

pub(crate) fn statements(f: &mut Formatter<'_>, statements: &[Expr]) -> fmt::Result {
    sequence(f, statements, &["", "; "], Level::Assignment, ";")
}

fn call(f: &mut Formatter<'_>, namespace: &str, name: &str, arguments: &[Expr]) -> fmt::Result {
    write!(f, "{namespace}{name}")?;
    if arguments.is_empty() { Ok(()) } else { sequence(f, arguments, &["(", ", "], Level::Assignment, ")") }
}

/// Writes each part after its lead, the last of which repeats. Parts that bind looser than `least` get parentheses.
fn sequence(f: &mut Formatter<'_>, parts: &[Expr], leads: &[&str], least: Level, end: &str) -> fmt::Result {
    let least = if f.alternate() && least > Level::Assignment { Level::Atom } else { least };
    for (index, part) in parts.iter().enumerate() {
        f.write_str(leads[index.min(leads.len() - 1)])?;
        operand(f, part, level(part) >= least)?;
    }
    f.write_str(end)
}

fn binary(f: &mut Formatter<'_>, operator: Operator, [left, right]: &[Expr; 2]) -> fmt::Result {
    let least = match operator.level() {
        _ if f.alternate() => Level::Atom,
        Level::Product => Level::Prefix,
        Level::Sum => Level::Product,
        Level::Comparison | Level::Equality => Level::Sum,
        _ => Level::Equality,
    };
    // The game is reported to divide before it multiplies, so `(a * b) / c` keeps its parentheses.
    let is_chain = match left.kind {
        Kind::Binary(inner, _) if !f.alternate() => match operator.level() {
            Level::Sum => inner.level() == Level::Sum,
            Level::Product | Level::And | Level::Or => inner == operator,
            _ => false,
        },
        _ => false,
    };
    operand(f, left, is_chain || level(left) >= least)?;
    write!(f, " {} ", operator.symbol())?;
    operand(f, right, level(right) >= least)
}

fn operand(f: &mut Formatter<'_>, expr: &Expr, is_bare: bool) -> fmt::Result {
    if is_bare {
        return expr.fmt(f);
    }
    f.write_str("(")?;
    expr.fmt(f)?;
    f.write_str(")")
}

fn level(expr: &Expr) -> Level {
    match &expr.kind {
        Kind::Assign(_) | Kind::Return(_) => Level::Assignment,
        Kind::If(_) | Kind::IfElse(_) => Level::Conditional,
        Kind::Binary(operator, _) => operator.level(),
        Kind::Negate(_) | Kind::Not(_) => Level::Prefix,
        Kind::Number(number) if number.is_sign_negative() => Level::Prefix,
        _ => Level::Atom,
    }
}
