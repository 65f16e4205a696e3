//! A whole piece of Molang, and all that can be done with it.

use std::fmt;
use std::str::FromStr;

use crate::{Expr, Host, Kind, Memory, NoHost, Problem, Site, Value, Version, check, eval, fold, parser, print};

/// One expression, or a list of statements, as an engine version reads it.
///
/// It prints with short namespaces and the parentheses that make every version read it alike;
/// `{:#}` parenthesises fully.
#[derive(Clone, Debug)]
pub struct Program {
    body: Expr,
    version: Version,
    remarks: Vec<Problem>,
}

impl Program {
    /// Parses `source`. Empty text gives 0. Unknown queries pass here; [`Program::check`] finds them.
    ///
    /// # Errors
    /// At the first thing for which the game would refuse the text.
    pub fn parse(source: &str, version: Version) -> Result<Self, Problem> {
        let (body, remarks) = parser::parse(source, version)?;
        Ok(Self { body, version, remarks })
    }

    /// The tree. That of a list of statements is a [`Kind::Block`].
    pub fn body(&self) -> &Expr {
        &self.body
    }

    /// Whether it is a list of statements, which gives 0 unless it returns something.
    pub fn is_statements(&self) -> bool {
        matches!(self.body.kind, Kind::Block(_))
    }

    /// What is wrong or doubtful about it at `site`, in the order of the text.
    pub fn check(&self, site: Site) -> Vec<Problem> {
        let mut problems = self.remarks.clone();
        check::check(&self.body, self.version, site, &mut problems);
        problems.sort_by_key(|problem| problem.span().start);
        problems
    }

    /// The same program with its constant parts worked out.
    #[must_use]
    pub fn folded(&self) -> Self {
        let mut folded = self.clone();
        fold::fold(&mut folded.body, self.version);
        folded
    }

    /// Its value, if that is a number which depends on nothing.
    pub fn constant(&self) -> Option<f32> {
        match self.body.is_constant().then(|| self.evaluate(&mut Memory::default(), &mut NoHost, 0.0)) {
            Some(Ok(Value::Number(number))) => Some(number),
            _ => None,
        }
    }

    /// Runs it for the entity that `memory` belongs to. Temporaries start unset.
    ///
    /// # Errors
    /// Only at a limit: on the steps of its loops, or on the size of a struct.
    pub fn evaluate(&self, memory: &mut Memory, host: &mut dyn Host, this: f32) -> Result<Value, Problem> {
        eval::evaluate(&self.body, self.version, memory, host, this)
    }

    /// Like [`Program::evaluate`], where a number is wanted: anything else counts as 0.
    ///
    /// # Errors
    /// As for [`Program::evaluate`].
    pub fn number(&self, memory: &mut Memory, host: &mut dyn Host, this: f32) -> Result<f32, Problem> {
        self.evaluate(memory, host, this).map(|value| value.number())
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.body == other.body
    }
}

impl FromStr for Program {
    type Err = Problem;

    /// Parses by the rules of the latest engine.
    fn from_str(source: &str) -> Result<Self, Problem> {
        Self::parse(source, Version::LATEST)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.body.kind {
            Kind::Block(statements) => print::statements(f, statements),
            _ => self.body.fmt(f),
        }
    }
}
