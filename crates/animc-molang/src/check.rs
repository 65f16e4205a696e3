//! What parses, but is wrong or doubtful all the same.

use crate::problem::describe_arity;
use crate::queries::withdrawn;
use crate::{Domain, Expr, Kind, Operator, Problem, ProblemKind, Query, Span, Version, did_you_mean};

/// Where a piece of Molang stands. The default is a resource pack, outside any animation controller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// In a behavior pack.
    pub on_server: bool,
    /// In an animation controller.
    pub in_controller: bool,
}

pub(crate) fn check(body: &Expr, version: Version, site: Site, problems: &mut Vec<Problem>) {
    body.walk(&mut |expr| match &expr.kind {
        Kind::Query(name, arguments) => problems.extend(match Query::find(name) {
            Some(query) => check_query(query, arguments.len(), expr.span, version, site),
            None => Some(unknown_query(name, expr.span)),
        }),
        Kind::Binary(Operator::Coalesce, operands) if !is_plain_variable(&operands[0]) => problems.push(doubt(
            operands[0].span,
            "the game is reported to accept only a plain variable on the left of `??`",
            "copy the value to a variable first",
        )),
        Kind::Assign(parts) if matches!(parts[0].kind, Kind::Arrow(_)) => problems.push(doubt(
            parts[0].span,
            "the game is reported to refuse setting a variable through `->`",
            "let the other entity read this one's public variable",
        )),
        _ => {}
    });
}

fn is_plain_variable(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Variable(variable) if variable.members.is_empty())
}

fn doubt(span: Span, message: &str, help: &str) -> Problem {
    Problem::new(ProblemKind::Doubtful, span, message).with_cure(help)
}

fn unknown_query(name: &str, span: Span) -> Problem {
    if let Some(replacement) = withdrawn(name) {
        let help = replacement
            .map_or("have a script set an entity property instead".to_owned(), |new| format!("use `q.{new}`"));
        let message = format!("`q.{name}` was experimental, and was removed from the game");
        return Problem::new(ProblemKind::UnknownQuery, span, message).with_cure(help);
    }
    let current = || Query::all().filter(|query| !query.is_deprecated).map(|query| query.name);
    let lacks_a_word = || current().find(|known| known.split_once('_').is_some_and(|(_, rest)| rest == name));
    Problem::new(ProblemKind::UnknownQuery, span, format!("there is no query `q.{name:.60}`"))
        .suggesting("q.", lacks_a_word().or_else(|| did_you_mean(name, current())))
}

fn check_query(query: &Query, arguments: usize, span: Span, version: Version, site: Site) -> Option<Problem> {
    let problem = |kind, fault: &str| Problem::new(kind, span, format!("`q.{}` {fault}", query.name));
    let with_replacement = |problem: Problem| match query.replacement {
        Some(name) => problem.with_cure(format!("use `q.{name}`")),
        None => problem,
    };
    let only_in = match query.domain {
        Domain::Client if site.on_server => Some("resource packs"),
        Domain::Server if !site.on_server => Some("behavior packs"),
        Domain::Controller if !site.in_controller => Some("animation controllers"),
        Domain::WorldGeneration => Some("world generation"),
        Domain::Tags => Some("item and block descriptors"),
        _ => None,
    };
    if let Some(last) = query.last_version.filter(|&last| version > last) {
        Some(with_replacement(problem(ProblemKind::UnknownQuery, &format!("was removed after engine version {last}"))))
    } else if let Some(place) = only_in {
        Some(problem(ProblemKind::Misplaced, &format!("works only in {place}")))
    } else if arguments < query.least_arguments || query.most_arguments.is_some_and(|most| arguments > most) {
        let arity = describe_arity(query.least_arguments, query.most_arguments, arguments);
        Some(problem(ProblemKind::QueryArguments, &arity))
    } else {
        query.is_deprecated.then(|| with_replacement(problem(ProblemKind::Deprecated, "is deprecated")))
    }
}
