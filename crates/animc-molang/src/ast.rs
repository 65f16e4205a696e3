//! The syntax tree.

use std::sync::Arc;

use crate::{Function, Name, Resource};

/// A range of bytes in the text that was parsed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of `last`.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// `variable.` or `v.`: as long as the entity.
    Entity,
    /// `temp.` or `t.`: for one evaluation.
    Temp,
    /// `context.` or `c.`: set by the game, read only.
    Context,
}

/// A variable, or a member of one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    /// Its namespace.
    pub scope: Scope,
    /// `a` of `v.a.b.c`.
    pub name: Name,
    /// `b` and `c` of `v.a.b.c`.
    pub members: Vec<Name>,
}

/// An operator between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    /// `??`
    Coalesce,
}

impl Operator {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::And => "&&",
            Self::Or => "||",
            Self::Coalesce => "??",
        }
    }

    pub(crate) fn level(self) -> Level {
        match self {
            Self::Multiply | Self::Divide => Level::Product,
            Self::Add | Self::Subtract => Level::Sum,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => Level::Comparison,
            Self::Equal | Self::NotEqual => Level::Equality,
            Self::And => Level::And,
            Self::Or => Level::Or,
            Self::Coalesce => Level::Coalesce,
        }
    }
}

/// How tightly operators bind in the latest engine, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Assignment,
    Coalesce,
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// An expression or a statement. Two are equal when they say the same, wherever they stand in their texts.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it says.
    pub kind: Kind,
    /// Where it says so.
    pub span: Span,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

/// The forms of [`Expr`].
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A finite number; `true` and `false` are 1 and 0.
    Number(f32),
    /// `'text'`
    Text(Arc<str>),
    /// `this`
    This,
    /// `v.a.b`, `t.a` or `c.a`
    Variable(Variable),
    /// `q.name` or `q.name(arguments)`
    Query(Name, Vec<Expr>),
    /// `math.name(arguments)`, with as many arguments as the function takes.
    Math(Function, Vec<Expr>),
    /// `texture.name`
    Resource(Resource, Name),
    /// `array.name`
    Array(Name),
    /// `array[index]`
    Index(Box<[Expr; 2]>),
    /// `q.spellcolor.r`: a member of something that is not a variable.
    Member(Box<Expr>, Name),
    /// `entity->v.name` or `entity->q.name`
    Arrow(Box<[Expr; 2]>),
    /// `-value`
    Negate(Box<Expr>),
    /// `!value`
    Not(Box<Expr>),
    /// `left operator right`
    Binary(Operator, Box<[Expr; 2]>),
    /// `condition ? then`
    If(Box<[Expr; 2]>),
    /// `condition ? then : otherwise`
    IfElse(Box<[Expr; 3]>),
    /// `target = value`. The target is a [`Kind::Variable`], or a [`Kind::Arrow`] to one.
    Assign(Box<[Expr; 2]>),
    /// `{ statement; ... }`, or the statements of a whole program.
    Block(Vec<Expr>),
    /// `loop(count, body)`
    Loop(Box<[Expr; 2]>),
    /// `for_each(variable, array, body)`
    ForEach(Box<[Expr; 3]>),
    /// `return value`
    Return(Box<Expr>),
    /// `break`
    Break,
    /// `continue`
    Continue,
}

/// What an expression does with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads it.
    Read,
    /// Reads it on the left of `??`, so that it need not be set.
    Guarded,
    /// Sets it.
    Write,
    /// Reads or sets another entity's variable, through `->`.
    Foreign,
}

impl Expr {
    /// The expressions directly inside this one, in the order of the text.
    pub fn children(&self) -> &[Self] {
        use Kind::*;
        match &self.kind {
            Query(_, list) | Math(_, list) | Block(list) => list,
            Member(one, _) | Negate(one) | Not(one) | Return(one) => std::slice::from_ref(one),
            Index(two) | Arrow(two) | Binary(_, two) | If(two) | Assign(two) | Loop(two) => two.as_slice(),
            IfElse(three) | ForEach(three) => three.as_slice(),
            Number(_) | Text(_) | This | Variable(_) | Resource(..) | Array(_) | Break | Continue => &[],
        }
    }

    pub(crate) fn children_mut(&mut self) -> &mut [Self] {
        use Kind::*;
        match &mut self.kind {
            Query(_, list) | Math(_, list) | Block(list) => list,
            Member(one, _) | Negate(one) | Not(one) | Return(one) => std::slice::from_mut(one),
            Index(two) | Arrow(two) | Binary(_, two) | If(two) | Assign(two) | Loop(two) => two.as_mut_slice(),
            IfElse(three) | ForEach(three) => three.as_mut_slice(),
            Number(_) | Text(_) | This | Variable(_) | Resource(..) | Array(_) | Break | Continue => &mut [],
        }
    }

    /// Visits this expression and all inside it, parents first, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children().iter().for_each(|child| child.walk(visit));
    }

    /// Whether this expression or any inside it passes `test`.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Visits each use of a variable, in the order of evaluation.
    pub fn walk_variables<'a>(&'a self, visit: &mut impl FnMut(&'a Variable, Access, Span)) {
        self.walk_variables_as(Access::Read, visit);
    }

    fn walk_variables_as<'a>(&'a self, access: Access, visit: &mut impl FnMut(&'a Variable, Access, Span)) {
        let order: &[(usize, Access)] = match &self.kind {
            Kind::Variable(variable) => return visit(variable, access, self.span),
            Kind::Assign(_) => &[(1, Access::Read), (0, Access::Write)],
            Kind::ForEach(_) => &[(1, Access::Read), (0, Access::Write), (2, Access::Read)],
            Kind::Arrow(_) => &[(0, Access::Read), (1, Access::Foreign)],
            Kind::Binary(Operator::Coalesce, _) => &[(0, Access::Guarded), (1, access)],
            _ => return self.children().iter().for_each(|child| child.walk_variables(visit)),
        };
        order.iter().for_each(|&(child, access)| self.children()[child].walk_variables_as(access, visit));
    }

    /// Whether it gives the same value whatever the entity and the time, and changes nothing.
    pub fn is_constant(&self) -> bool {
        !self.any(&|expr| !expr.is_pure())
    }

    /// Whether its value follows from its children's alone.
    pub(crate) fn is_pure(&self) -> bool {
        match &self.kind {
            Kind::Math(function, _) => !function.is_random(),
            Kind::Number(_) | Kind::Text(_) | Kind::Negate(_) | Kind::Not(_) => true,
            Kind::Binary(..) | Kind::If(_) | Kind::IfElse(_) => true,
            _ => false,
        }
    }
}
