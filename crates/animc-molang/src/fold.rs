//! Constant folding. It changes no bit of any result, so it never regroups sums or drops a factor of 0.

use crate::eval::{evaluate, loses_sign};
use crate::{Expr, Kind, Memory, NoHost, Operator, Value, Version};

pub(crate) fn fold(expr: &mut Expr, version: Version) {
    if let Kind::Binary(Operator::Divide, operands) = &mut expr.kind
        && loses_sign(&operands[1], version)
    {
        // A divisor that became a constant would get its sign back.
        return fold(&mut operands[0], version);
    }
    if let Kind::Binary(Operator::Coalesce, operands) = &mut expr.kind
        && !operands[0].is_constant()
    {
        // Likewise, an expression that became a plain variable could be unset.
        return fold(&mut operands[1], version);
    }
    expr.children_mut().iter_mut().for_each(|child| fold(child, version));
    if let Some(kind) = computed(expr, version).or_else(|| decided(expr)) {
        expr.kind = kind;
    }
}

/// The value of an operation on literals. NaN and infinity have no spelling, so what gives them stays.
fn computed(expr: &Expr, version: Version) -> Option<Kind> {
    if !expr.is_pure() || !expr.children().iter().all(|child| matches!(child.kind, Kind::Number(_) | Kind::Text(_))) {
        return None;
    }
    match evaluate(expr, version, &mut Memory::default(), &mut NoHost, 0.0) {
        Ok(Value::Number(number)) if number.is_finite() => Some(Kind::Number(number)),
        _ => None,
    }
}

/// What is left of a choice whose condition is a number. A string would not parse as an operand, so it stays inside.
fn decided(expr: &Expr) -> Option<Kind> {
    let [Expr { kind: Kind::Number(condition), .. }, arms @ ..] = expr.children() else { return None };
    let holds = *condition != 0.0;
    match expr.kind {
        Kind::Binary(Operator::And, _) if !holds => Some(Kind::Number(0.0)),
        Kind::Binary(Operator::Or, _) if holds => Some(Kind::Number(1.0)),
        Kind::If(_) | Kind::IfElse(_) => {
            let chosen = arms.get(usize::from(!holds)).map_or(Kind::Number(0.0), |arm| arm.kind.clone());
            (!matches!(chosen, Kind::Text(_))).then_some(chosen)
        }
        _ => None,
    }
}
