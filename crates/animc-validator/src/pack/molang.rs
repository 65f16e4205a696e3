//! Checks Molang, and notes what it reads and sets.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::script::{Compiler, Parsed};
use animc_files::json::{Problem, Span, Text};
use animc_molang::{Access, Expr, Kind, Operator, ProblemKind, Program, Resource, Scope, Site};

use super::fault;

/// What the Molang of one definition refers to. Variables are spelled `v.name` and `t.name`, without their members.
#[derive(Default)]
pub(super) struct Uses {
    /// The first read of each: one finding for it says enough.
    pub reads: BTreeMap<String, Span>,
    pub writes: BTreeSet<String>,
    /// The names in `q.property`.
    pub properties: Vec<(String, Span)>,
    /// The names in `q.has_property`.
    pub probed: BTreeSet<String>,
    pub resources: Vec<(Resource, String, Span)>,
    /// With their `array.` prefix.
    pub arrays: Vec<(String, Span)>,
}

pub(super) struct Scanner<'a> {
    pub compiler: Compiler<'a>,
    pub site: Site,
    /// Whether a line of a timeline or a state may be a command.
    pub runs_commands: bool,
    /// Whether a manifest asks for an engine in which operators group as they do today.
    pub has_settled_precedence: bool,
    pub uses: Uses,
    pub problems: &'a mut Vec<Problem>,
}

impl Scanner<'_> {
    /// Molang whose value is used. Gives the program, if it parses.
    pub fn expression(&mut self, text: &Text) -> Option<Program> {
        self.condition(text, false)
    }

    /// [`Self::expression`], which the game may turn to lower case as it may a script.
    pub fn condition(&mut self, text: &Text, lowers_case: bool) -> Option<Program> {
        let lines = std::slice::from_ref(text);
        let program = self.take(self.compiler.expression(text), lines, lowers_case)?;
        if let Some(lost) = lost_value(&program) {
            let span = self.compiler.locate(lines, lost.span);
            self.problems.push(fault(
                "missing-return",
                span,
                "this value is lost: with a `;` and no `return`, Molang gives 0",
            ));
        } else if let Some(number) = program.constant().filter(|number| !number.is_finite()) {
            let help = "keep the arguments of sqrt, ln, acos and asin in range";
            self.problems.push(Problem::new("not-finite", text.span, format!("this Molang gives {number}"), help));
        }
        Some(program)
    }

    /// `lowers_case` says that the game turns this text to lower case before it reads it.
    pub fn script(&mut self, lines: &[Text], lowers_case: bool) {
        for parsed in self.compiler.script(lines) {
            self.take(parsed, lines, lowers_case);
        }
    }

    /// Lines among which may be commands and entity events.
    pub fn actions<'t>(&mut self, lines: impl IntoIterator<Item = &'t Text>) {
        let (commands, lines): (Vec<Text>, Vec<Text>) =
            lines.into_iter().cloned().partition(|line| line.trim_start().starts_with(['/', '@']));
        let misplaced =
            |line: &Text| fault("misplaced-command", line.span, "a resource pack cannot run commands or events");
        self.problems.extend(commands.iter().filter(|_| !self.runs_commands).map(misplaced));
        self.script(&lines, false);
    }

    /// Molang whose variables are not the entity's, such as that of a particle effect.
    pub fn foreign(&mut self, text: &Text) {
        let own = std::mem::take(&mut self.uses);
        self.script(std::slice::from_ref(text), false);
        self.uses = own;
    }

    fn take(&mut self, parsed: Result<Parsed<'_>, Problem>, all_lines: &[Text], lowers_case: bool) -> Option<Program> {
        let Parsed { program, lines } = match parsed {
            Ok(parsed) => parsed,
            Err(problem) => {
                // One slip should not also make every variable that the text meant to set look unset.
                self.uses.writes.extend(all_lines.iter().flat_map(|line| assigned_in(line)));
                self.problems.push(problem);
                return None;
            }
        };
        let (compiler, uses) = (self.compiler, &mut self.uses);
        let mut problems = program.check(self.site);
        problems.retain(|problem| problem.kind() != ProblemKind::Precedence || !self.has_settled_precedence);
        self.problems.extend(problems.iter().map(|problem| compiler.place(lines, problem)));
        program.body().walk_variables(&mut |variable, access, span| {
            let name = [if variable.scope == Scope::Temp { "t." } else { "v." }, &variable.name].concat();
            match access {
                Access::Read if variable.scope != Scope::Context => {
                    uses.reads.entry(name).or_insert_with(|| compiler.locate(lines, span));
                }
                Access::Write => drop(uses.writes.insert(name)),
                _ => {}
            }
        });
        let mut foreign_until = 0;
        program.body().walk(&mut |expr| {
            let span = || compiler.locate(lines, expr.span);
            match (&expr.kind, expr.children()) {
                (Kind::Arrow(_), _) => foreign_until = expr.span.end,
                (Kind::Query(query, _), [Expr { kind: Kind::Text(name), .. }]) if expr.span.start >= foreign_until => {
                    match &**query {
                        "property" => uses.properties.push((name.to_string(), span())),
                        "has_property" => drop(uses.probed.insert(name.to_string())),
                        _ => {}
                    }
                }
                (Kind::Resource(resource, name), _) => uses.resources.push((*resource, name.to_string(), span())),
                (Kind::Array(name), _) => uses.arrays.push((format!("array.{name}"), span())),
                (Kind::Binary(Operator::Equal | Operator::NotEqual, _), sides)
                    if lowers_case && sides.iter().any(has_capitals) =>
                {
                    let message = "this format version turns the string's capitals to lower case";
                    self.problems.push(fault("string-case", span(), message));
                }
                _ => {}
            }
        });
        Some(program)
    }
}

fn has_capitals(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Text(text) if text.contains(char::is_uppercase))
}

/// The last statement of a program that returns nothing, if all it does is to work out a value.
fn lost_value(program: &Program) -> Option<&Expr> {
    let returns = program.body().any(&|expr| matches!(expr.kind, Kind::Return(_)));
    let last = program.body().children().last().filter(|_| program.is_statements() && !returns)?;
    let has_effect = |expr: &Expr| match &expr.kind {
        Kind::Query(name, _) => ["log", "debug_output"].contains(&&**name),
        kind => matches!(kind, Kind::Assign(_)),
    };
    let is_zero = matches!(last.kind, Kind::Number(0.0));
    (!last.any(&has_effect) && !is_zero).then_some(last)
}

/// The variables that any text seems to set: Molang that does not parse, a script or a function.
pub(super) fn assigned_in(text: &str) -> impl Iterator<Item = String> {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    text.match_indices('=').filter(|&(at, _)| !text[at + 1..].starts_with('=')).filter_map(move |(at, _)| {
        let before = text[..at].trim_end();
        let target = before[before.trim_end_matches(is_part).len()..].to_lowercase();
        let mut parts = target.split('.');
        let namespace = parts.next().filter(|namespace| ["v", "variable", "t", "temp"].contains(namespace))?;
        Some(format!("{}.{}", &namespace[..1], parts.next()?))
    })
}
