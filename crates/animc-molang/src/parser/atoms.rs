//! What operators act on: literals, names, calls, groups and loops.

use super::{Parsed, Parser, Result, require_writable};
use crate::ast::Level;
use crate::lexer::Token;
use crate::problem::describe_arity;
use crate::{
    Function, Kind, MAX_MEMBERS, Name, Problem, ProblemKind, Query, Resource, Scope, Span, Variable, did_you_mean,
};

const NAMESPACES: [&str; 9] =
    ["query", "variable", "temp", "context", "math", "geometry", "material", "texture", "array"];
const KEYWORDS: [&str; 8] = ["this", "true", "false", "return", "loop", "for_each", "break", "continue"];

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn atom(&mut self) -> Result<Parsed> {
        match self.peek() {
            Token::Number(number) => {
                let span = self.advance();
                if self.text(span).starts_with('.') {
                    let help = format!("write 0{:.40}", self.text(span));
                    self.remark(span, "Blockbench reads a number that starts with its point as 0", &help);
                }
                Parsed::leaf(Kind::Number(number), span)
            }
            Token::Text => {
                let span = self.advance();
                Parsed::leaf(Kind::Text(self.text(span).trim_matches('\'').into()), span)
            }
            Token::Word => self.word(),
            Token::Mark(b'(') => {
                let start = self.advance();
                let inner = self.expression(Level::Assignment)?;
                Ok(Parsed { level: Level::Atom, ..inner }.spanning(start.to(self.expect(b')')?)))
            }
            Token::Mark(b'{') => {
                let start = self.advance();
                let statements = self.statements(Token::Mark(b'}'))?;
                Parsed::list(statements, start.to(self.advance()), Kind::Block)
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    /// `value` with the indices, members and arrows that follow it.
    #[inline(never)]
    pub(super) fn suffixed(&mut self, mut value: Parsed) -> Result<Parsed> {
        loop {
            value = match (self.peek(), &value.expr.kind) {
                (Token::Mark(b'['), Kind::Array(_) | Kind::Variable(_) | Kind::Query(..)) => {
                    self.advance();
                    let index = self.expression(Level::Assignment)?;
                    let span = value.expr.span.to(self.expect(b']')?);
                    Parsed::join([value, index], Level::Atom, Kind::Index)?.spanning(span)
                }
                (Token::Mark(b'.'), Kind::Index(_)) => self.members_after_dot(value)?,
                (Token::Arrow, Kind::Variable(_) | Kind::Query(..) | Kind::Member(..) | Kind::Index(_)) => {
                    self.arrow(value)?
                }
                (Token::Arrow, Kind::Arrow(_)) => {
                    let problem = Problem::syntax(self.span(), "`->` cannot be chained");
                    return Err(problem.with_cure("keep the entity between the arrows in a variable"));
                }
                _ => return Ok(value),
            };
        }
    }

    #[inline(never)]
    fn arrow(&mut self, entity: Parsed) -> Result<Parsed> {
        self.advance();
        let expected = self.unexpected("a `v.` variable or a query");
        if self.peek() != Token::Word {
            return Err(expected);
        }
        let read = self.word()?;
        match &read.expr.kind {
            Kind::Variable(Variable { scope: Scope::Entity, .. }) | Kind::Query(..) | Kind::Member(..) => {
                Parsed::join([entity, read], Level::Atom, Kind::Arrow)
            }
            _ => Err(expected),
        }
    }

    fn word(&mut self) -> Result<Parsed> {
        let span = self.advance();
        let word = self.text(span).to_ascii_lowercase();
        let Some((namespace, path)) = word.split_once('.') else { return self.keyword(&word, span) };
        require_names(path, span)?;
        let kind = match namespace {
            "q" | "query" => return self.query(path, span),
            "math" => return self.math(path, span),
            "v" | "variable" => variable(Scope::Entity, path),
            "t" | "temp" => variable(Scope::Temp, path),
            "c" | "context" => variable(Scope::Context, path),
            "geometry" => Kind::Resource(Resource::Geometry, Name::new(path)),
            "material" => Kind::Resource(Resource::Material, Name::new(path)),
            "texture" => Kind::Resource(Resource::Texture, Name::new(path)),
            "array" => Kind::Array(Name::new(path)),
            _ => return Err(unknown_namespace(namespace, path, span)),
        };
        Parsed::leaf(kind, span)
    }

    #[inline(never)]
    fn keyword(&mut self, word: &str, span: Span) -> Result<Parsed> {
        let kind = match word {
            "this" => Kind::This,
            "true" => Kind::Number(1.0),
            "false" => Kind::Number(0.0),
            "break" | "continue" if self.loops == 0 => {
                return Err(Problem::syntax(span, format!("`{word}` stands outside any loop")));
            }
            "break" => Kind::Break,
            "continue" => Kind::Continue,
            "loop" => return self.repeat(span, "loop(count, { ... })", Kind::Loop),
            "for_each" => return self.repeat(span, "for_each(variable, array, { ... })", Kind::ForEach),
            "return" => {
                let value = self.expression(Level::Assignment)?;
                let span = span.to(value.expr.span);
                return Parsed::new(Kind::Return(Box::new(value.expr)), span, value.height, Level::Assignment);
            }
            _ => return Err(unknown_word(word, span)),
        };
        Parsed::leaf(kind, span)
    }

    fn repeat<const N: usize>(
        &mut self,
        keyword: Span,
        form: &str,
        kind: fn(Box<[crate::Expr; N]>) -> Kind,
    ) -> Result<Parsed> {
        let (arguments, span) = self.arguments(keyword, Some(N - 1))?;
        let parts = <[Parsed; N]>::try_from(arguments)
            .map_err(|_| Problem::syntax(span, format!("this loop is not of the form `{form}`")))?;
        let parsed = Parsed::join(parts, Level::Atom, kind)?.spanning(span);
        if let Kind::ForEach(parts) = &parsed.expr.kind {
            require_writable(&parts[0])?;
        }
        Ok(parsed)
    }

    /// The arguments after `name`, if any, and the span of the whole call. Argument number `body` is a loop's.
    fn arguments(&mut self, name: Span, body: Option<usize>) -> Result<(Vec<Parsed>, Span)> {
        let mut arguments = Vec::new();
        if self.eat(b'(').is_none() {
            return Ok((arguments, name));
        }
        if let Some(end) = self.eat(b')') {
            self.remark(name.to(end), "empty parentheses may be refused by the game", "remove them");
            return Ok((arguments, name.to(end)));
        }
        loop {
            let inside = usize::from(body == Some(arguments.len()));
            self.loops += inside;
            arguments.push(self.expression(Level::Assignment)?);
            self.loops -= inside;
            if self.eat(b',').is_none() {
                return Ok((arguments, name.to(self.expect(b')')?)));
            }
        }
    }

    #[inline(never)]
    fn query(&mut self, path: &str, span: Span) -> Result<Parsed> {
        if let Some((name, members)) = path.split_once('.') {
            return with_members(Parsed::leaf(Kind::Query(Name::new(name), Vec::new()), span)?, members, span);
        }
        let (arguments, span) = self.arguments(span, None)?;
        let call = Parsed::list(arguments, span, |arguments| Kind::Query(Name::new(path), arguments))?;
        if self.peek() == Token::Mark(b'.') { self.members_after_dot(call) } else { Ok(call) }
    }

    fn members_after_dot(&mut self, value: Parsed) -> Result<Parsed> {
        self.advance();
        if self.peek() != Token::Word {
            return Err(self.unexpected("the name of a member"));
        }
        let span = self.advance();
        require_names(self.text(span), span)?;
        with_members(value, self.text(span), span)
    }

    #[inline(never)]
    fn math(&mut self, name: &str, span: Span) -> Result<Parsed> {
        let function = Function::find(name).ok_or_else(|| unknown_function(name, span))?;
        let (arguments, span) = self.arguments(span, None)?;
        if arguments.len() != function.arity() {
            let arity = describe_arity(function.arity(), Some(function.arity()), arguments.len());
            return Err(Problem::new(ProblemKind::FunctionArguments, span, format!("`math.{name}` {arity}")));
        }
        arguments.iter().try_for_each(|argument| self.require_number(&argument.expr))?;
        Parsed::list(arguments, span, |arguments| Kind::Math(function, arguments))
    }
}

fn require_names(path: &str, span: Span) -> Result<()> {
    if path.split('.').any(str::is_empty) {
        return Err(Problem::syntax(span, "expected a name after the `.`"));
    }
    if path.split('.').count() > MAX_MEMBERS { Err(Problem::too_deep(span)) } else { Ok(()) }
}

fn variable(scope: Scope, path: &str) -> Kind {
    let (name, members) = crate::value::split_path(path);
    Kind::Variable(Variable { scope, name, members })
}

fn with_members(value: Parsed, path: &str, end: Span) -> Result<Parsed> {
    path.split('.').try_fold(value, |value, member| {
        let span = value.expr.span.to(end);
        Parsed::new(Kind::Member(Box::new(value.expr), Name::new(member)), span, value.height, Level::Atom)
    })
}

fn unknown_function(name: &str, span: Span) -> Problem {
    let problem = Problem::new(ProblemKind::UnknownFunction, span, format!("there is no function `math.{name:.60}`"));
    match name {
        "tan" => problem.with_cure("write `math.sin(a) / math.cos(a)`"),
        "log" => problem.suggesting("math.", Some("ln")),
        _ => problem.suggesting("math.", did_you_mean(name, Function::all().map(Function::name))),
    }
}

fn unknown_namespace(namespace: &str, path: &str, span: Span) -> Problem {
    let problem = Problem::syntax(span, format!("`{namespace:.60}` is not a namespace"));
    match did_you_mean(namespace, NAMESPACES) {
        Some(namespace) => problem.suggesting(&format!("{namespace}."), Some(path)),
        None => problem.with_cure(format!("names start with one of: {}", NAMESPACES.join(", "))),
    }
}

fn unknown_word(word: &str, span: Span) -> Problem {
    let problem = Problem::syntax(span, format!("`{word:.60}` has no namespace"));
    if Function::find(word).is_some() {
        problem.suggesting("math.", Some(word))
    } else if Query::find(word).is_some() {
        problem.suggesting("q.", Some(word))
    } else if let Some(keyword) = did_you_mean(word, KEYWORDS) {
        problem.suggesting("", Some(keyword))
    } else {
        problem.with_cure(format!("write `v.{word:.60}` for a variable, or `'{word:.60}'` for a string"))
    }
}
