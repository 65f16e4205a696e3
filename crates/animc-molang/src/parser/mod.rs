//! Tokens to a tree, by precedence climbing: statements and operators.
//!
//! The rules are kept from being inlined into each other, so that a level of nesting takes little stack.

mod atoms;

use crate::ast::Level;
use crate::lexer::{Token, tokenise};
use crate::{Expr, Kind, MAX_DEPTH, Operator, Problem, ProblemKind, Scope, Span, Version};

type Result<T> = std::result::Result<T, Problem>;

/// The tree of `source`, and the remarks that only its spelling shows.
pub(crate) fn parse(source: &str, version: Version) -> Result<(Expr, Vec<Problem>)> {
    let tokens = tokenise(source)?;
    let mut parser = Parser { source, tokens, next: 0, version, recursion: 0, loops: 0, remarks: Vec::new() };
    Ok((parser.program()?.expr, parser.remarks))
}

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<(Token, Span)>,
    next: usize,
    version: Version,
    recursion: usize,
    /// How many loop bodies enclose the next token.
    loops: usize,
    remarks: Vec<Problem>,
}

/// An expression with what its parent needs to know.
struct Parsed {
    expr: Expr,
    height: usize,
    /// The level of its outermost operator; that of an atom if it stands in parentheses.
    level: Level,
}

impl Parsed {
    fn new(kind: Kind, span: Span, height_of_children: usize, level: Level) -> Result<Self> {
        if height_of_children >= MAX_DEPTH {
            return Err(Problem::too_deep(span));
        }
        Ok(Self { expr: Expr { kind, span }, height: height_of_children + 1, level })
    }

    fn leaf(kind: Kind, span: Span) -> Result<Self> {
        Self::new(kind, span, 0, Level::Atom)
    }

    fn join<const N: usize>(parts: [Self; N], level: Level, kind: impl FnOnce(Box<[Expr; N]>) -> Kind) -> Result<Self> {
        let span = parts[0].expr.span.to(parts[N - 1].expr.span);
        let height = parts.iter().map(|part| part.height).max().unwrap_or(0);
        Self::new(kind(Box::new(parts.map(|part| part.expr))), span, height, level)
    }

    fn list(parts: Vec<Self>, span: Span, kind: impl FnOnce(Vec<Expr>) -> Kind) -> Result<Self> {
        let height = parts.iter().map(|part| part.height).max().unwrap_or(0);
        Self::new(kind(parts.into_iter().map(|part| part.expr).collect()), span, height, Level::Atom)
    }

    fn spanning(mut self, span: Span) -> Self {
        self.expr.span = span;
        self
    }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token {
        self.tokens[self.next].0
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn text(&self, span: Span) -> &'a str {
        &self.source[span.start..span.end]
    }

    /// Passes a token, unless it is the end, and gives its span.
    fn advance(&mut self) -> Span {
        let span = self.span();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        span
    }

    fn eat(&mut self, mark: u8) -> Option<Span> {
        (self.peek() == Token::Mark(mark)).then(|| self.advance())
    }

    fn expect(&mut self, mark: u8) -> Result<Span> {
        self.eat(mark).ok_or_else(|| self.unexpected(&format!("an operator or `{}`", char::from(mark))))
    }

    #[inline(never)]
    fn unexpected(&self, expected: &str) -> Problem {
        if self.peek() == Token::End {
            let last = self.tokens[self.next.saturating_sub(1)].1;
            return Problem::syntax(last, format!("expected {expected} after `{:.40}`", self.text(last)));
        }
        Problem::syntax(self.span(), format!("expected {expected}, found `{:.40}`", self.text(self.span())))
    }

    fn remark(&mut self, span: Span, message: &str, help: &str) {
        self.remarks.push(Problem::new(ProblemKind::Doubtful, span, message).with_cure(help));
    }

    fn program(&mut self) -> Result<Parsed> {
        let whole = Span { start: 0, end: self.source.len() };
        if self.peek() == Token::End || self.tokens.iter().any(|(token, _)| matches!(token, Token::Mark(b';' | b'='))) {
            return Parsed::list(self.statements(Token::End)?, whole, Kind::Block);
        }
        let value = self.expression(Level::Assignment)?;
        if matches!(value.expr.kind, Kind::Return(_)) {
            self.remark(whole, "`return` makes this a statement, but it has no `;`", "remove `return`, or add the `;`");
            return Parsed::list(vec![value], whole, Kind::Block).and_then(|block| self.finish(block));
        }
        self.finish(value)
    }

    fn finish(&mut self, program: Parsed) -> Result<Parsed> {
        if self.peek() != Token::End {
            if self.version >= Version::STRICT_SYNTAX {
                return Err(self.unexpected("an operator"));
            }
            let message = format!("the text from here on is ignored, and an error from {}", Version::STRICT_SYNTAX);
            self.remark(self.span(), &message, "add the missing operator");
        }
        Ok(program)
    }

    fn statements(&mut self, end: Token) -> Result<Vec<Parsed>> {
        let mut statements = Vec::new();
        while self.peek() != end {
            if self.eat(b';').is_some() {
                continue;
            }
            statements.push(self.expression(Level::Assignment)?);
            if self.peek() == end {
                let problem = Problem::syntax(self.tokens[self.next - 1].1, "this statement does not end in `;`");
                return Err(
                    problem.with_cure("add `;`: where there is an `=`, a `;` or a `{`, each statement needs one")
                );
            }
            self.expect(b';')?;
        }
        Ok(statements)
    }

    /// The level at which an operator binds in this engine version.
    fn level_of(&self, operator: Operator) -> Level {
        match operator.level() {
            level if self.version >= Version::C_PRECEDENCE => level,
            Level::And => Level::Or,
            Level::Or => Level::And,
            Level::Comparison => Level::Equality,
            level => level,
        }
    }

    /// An expression whose operators bind at `least` or tighter.
    fn expression(&mut self, least: Level) -> Result<Parsed> {
        // Each level of the tree may come with a pair of parentheses.
        self.recursion += 1;
        if self.recursion > 2 * MAX_DEPTH {
            return Err(Problem::too_deep(self.span()));
        }
        let mut left = self.prefixed()?;
        loop {
            left = match self.peek() {
                Token::Operator(operator) if self.level_of(operator) >= least => self.binary(left, operator)?,
                Token::Mark(b'?') if Level::Conditional >= least => self.conditional(left)?,
                Token::Mark(b'=') if Level::Assignment >= least => self.assignment(left)?,
                _ => break,
            };
        }
        self.recursion -= 1;
        Ok(left)
    }

    #[inline(never)]
    fn binary(&mut self, left: Parsed, operator: Operator) -> Result<Parsed> {
        let symbol = self.advance();
        let right = self.expression(match self.level_of(operator) {
            Level::Coalesce => Level::Coalesce,
            Level::Or => Level::And,
            Level::And => Level::Equality,
            Level::Equality => Level::Comparison,
            Level::Comparison => Level::Sum,
            Level::Sum => Level::Product,
            _ => Level::Prefix,
        })?;
        self.check_binary(operator, symbol, [&left, &right])?;
        Parsed::join([left, right], operator.level(), |operands| Kind::Binary(operator, operands))
    }

    #[inline(never)]
    fn check_binary(&mut self, operator: Operator, symbol: Span, operands: [&Parsed; 2]) -> Result<()> {
        use Level::*;
        if operator.level() >= Comparison {
            operands.iter().try_for_each(|operand| self.require_number(&operand.expr))?;
        }
        match (operands[0].level, operator.level(), operands[1].level) {
            (And, Or, _) | (_, Or, And) | (Or, And, _) | (_, And, Or) => {
                self.note_precedence(symbol, "`&&` and `||`", Version::C_PRECEDENCE);
            }
            (_, Equality, Comparison) | (Equality, Comparison, _) => {
                self.note_precedence(symbol, "an equality and the comparison after it", Version::C_PRECEDENCE);
            }
            _ => {}
        }
        Ok(())
    }

    fn require_number(&mut self, operand: &Expr) -> Result<()> {
        const MESSAGE: &str = "a string stands where a number is needed";
        const HELP: &str = "strings can only be compared, with `==` and `!=`";
        match operand.kind {
            Kind::Text(_) if self.version >= Version::STRICT_SYNTAX => {
                return Err(Problem::syntax(operand.span, MESSAGE).with_cure(HELP));
            }
            Kind::Text(_) => self.remark(operand.span, MESSAGE, HELP),
            _ => {}
        }
        Ok(())
    }

    fn note_precedence(&mut self, span: Span, what: &str, since: Version) {
        let message = format!("{what} group the other way in packs whose min_engine_version is below {since}");
        self.remarks.push(Problem::new(ProblemKind::Precedence, span, message).with_cure("add parentheses"));
    }

    #[inline(never)]
    fn conditional(&mut self, condition: Parsed) -> Result<Parsed> {
        let symbol = self.advance();
        let then = self.expression(Level::Assignment)?;
        if self.eat(b':').is_none() {
            return Parsed::join([condition, then], Level::Conditional, Kind::If);
        }
        let nests_right = self.version >= Version::RIGHT_CONDITIONALS;
        let mut otherwise = self.expression(if nests_right { Level::Conditional } else { Level::Or })?;
        if self.peek() == Token::Mark(b'=') {
            otherwise = self.assignment(otherwise)?;
        }
        if condition.level == Level::Conditional || otherwise.level == Level::Conditional {
            self.note_precedence(symbol, "chained `?:`", Version::RIGHT_CONDITIONALS);
        }
        Parsed::join([condition, then, otherwise], Level::Conditional, Kind::IfElse)
    }

    #[inline(never)]
    fn assignment(&mut self, target: Parsed) -> Result<Parsed> {
        self.advance();
        match &target.expr.kind {
            Kind::Arrow(parts) => require_writable(&parts[1])?,
            _ => require_writable(&target.expr)?,
        }
        let value = self.expression(Level::Assignment)?;
        Parsed::join([target, value], Level::Assignment, Kind::Assign)
    }

    #[inline(never)]
    fn prefixed(&mut self) -> Result<Parsed> {
        let sign = self.peek();
        if !matches!(sign, Token::Mark(b'!') | Token::Operator(Operator::Subtract | Operator::Add)) {
            return self.atom().and_then(|atom| self.suffixed(atom));
        }
        let start = self.advance();
        let operand = self.expression(Level::Prefix)?;
        self.require_number(&operand.expr)?;
        let span = start.to(operand.expr.span);
        let kind = match (sign, &operand.expr.kind) {
            (Token::Operator(Operator::Add), _) => return Ok(operand.spanning(span)),
            (Token::Operator(_), Kind::Number(number)) => return Parsed::leaf(Kind::Number(-number), span),
            (Token::Operator(_), _) => Kind::Negate,
            _ => Kind::Not,
        };
        Parsed::new(kind(Box::new(operand.expr)), span, operand.height, Level::Prefix)
    }
}

fn require_writable(target: &Expr) -> Result<()> {
    let (message, help) = match &target.kind {
        Kind::Variable(variable) => match variable.scope {
            Scope::Context => ("context variables cannot be set", "use a `v.` or `t.` variable"),
            Scope::Temp if !variable.members.is_empty() => {
                ("a member of a temporary cannot be set", "use a flat name such as `t.a_b`, or a `v.` struct")
            }
            _ => return Ok(()),
        },
        _ => ("only a variable can be set", "to compare, write `==`"),
    };
    Err(Problem::syntax(target.span, message).with_cure(help))
}
