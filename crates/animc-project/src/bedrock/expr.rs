//! Molang arithmetic that folds its constants, so that bones of equal weight have equal text.

use std::fmt;
use std::ops::{Add, Mul};

use animc_files::json::decimal;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Number(f64),
    /// A name, a call, or something in brackets.
    Code(String),
    /// 1 less this.
    Complement(Box<Expr>),
}

impl Expr {
    pub const ZERO: Self = Self::Number(0.0);
    pub const ONE: Self = Self::Number(1.0);

    /// 1 where this weight is above 0, else 0.
    pub fn shows(self) -> Self {
        self.test("> 0", |weight| weight > 0.0)
    }

    /// 1 where this weight is at least a half, else 0.
    pub fn outweighs(self) -> Self {
        self.test(">= 0.5", |weight| weight >= 0.5)
    }

    fn test(self, comparison: &str, holds: fn(f64) -> bool) -> Self {
        match self {
            Self::Number(number) => Self::Number(f64::from(holds(number))),
            code => Self::Code(format!("({code} {comparison})")),
        }
    }

    pub fn complement(self) -> Self {
        match self {
            Self::Number(number) => Self::Number(1.0 - number),
            Self::Complement(inner) => *inner,
            code => Self::Complement(Box::new(code)),
        }
    }
}

impl Mul for Expr {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Self::Number(a * b),
            (Self::Number(0.0), _) | (_, Self::Number(0.0)) => Self::ZERO,
            (Self::Number(1.0), factor) | (factor, Self::Number(1.0)) => factor,
            (a, b) => Self::Code(format!("({a} * {b})")),
        }
    }
}

impl Add for Expr {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Self::Number(a + b),
            (Self::Number(0.0), term) | (term, Self::Number(0.0)) => term,
            (a, b) => Self::Code(format!("({a} + {b})")),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if *number < 0.0 => write!(f, "({})", decimal(*number, 9)),
            Self::Number(number) => f.write_str(&decimal(*number, 9)),
            Self::Code(code) => f.write_str(code),
            Self::Complement(inner) => write!(f, "(1 - {inner})"),
        }
    }
}
