//! Symbolic arithmetic with constant folding, which yields Molang. A chain of resting bones becomes one matrix, and an
//! unrotated bone costs nothing.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use glam::{DMat3, DVec3};

/// Smaller numbers are what rounding left of a zero.
const NEGLIGIBLE: f64 = 1e-10;

/// A constant plus multiples of atoms. An atom is a name, a call, or an expression in parentheses.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Term {
    constant: f64,
    parts: Vec<(f64, String)>,
}

impl Term {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { constant: 0.0, parts: vec![(1.0, text.into())] }
    }

    pub fn constant(&self) -> Option<f64> {
        self.parts.is_empty().then_some(self.constant)
    }

    /// Whether it is a constant or a multiple of one variable, and so cheap to write out again and again.
    pub fn is_simple(&self) -> bool {
        match self.parts.as_slice() {
            [] => true,
            [(_, atom)] => self.constant == 0.0 && atom.starts_with("v."),
            _ => false,
        }
    }

    /// Whether it is more than a matrix row over three variables.
    pub fn is_long(&self) -> bool {
        self.parts.len() > 3 || self.parts.iter().any(|(_, atom)| !atom.starts_with("v."))
    }

    /// Without the outermost parentheses, for where it stands alone.
    pub fn bare(&self) -> String {
        let text = self.to_string();
        text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(&text).to_owned()
    }

    /// The same value as one atom, so that no factor is multiplied into it.
    pub fn as_atom(&self) -> Self {
        if self.parts.is_empty() { self.clone() } else { Self::atom(self.to_string()) }
    }

    fn call<const N: usize>(name: &str, arguments: [&Self; N], function: impl Fn([f64; N]) -> f64) -> Self {
        if arguments.iter().all(|argument| argument.parts.is_empty()) {
            return function(arguments.map(|argument| argument.constant)).into();
        }
        Self::atom(format!("math.{name}({})", arguments.map(Self::bare).join(", ")))
    }

    /// The term or its negative, whichever starts with a plus, and the sign between them. Turning by an angle and
    /// turning back then share a sine and a cosine.
    pub fn unsigned(&self) -> (Self, f64) {
        let sign = self.parts.first().map_or(1.0, |(factor, _)| factor.signum());
        (self * sign, sign)
    }

    pub fn sin(&self) -> Self {
        Self::call("sin", [self], |[degrees]| libm::sin(degrees.to_radians()))
    }

    pub fn cos(&self) -> Self {
        Self::call("cos", [self], |[degrees]| libm::cos(degrees.to_radians()))
    }

    pub fn atan2(&self, x: &Self) -> Self {
        Self::call("atan2", [self, x], |[y, x]| libm::atan2(y, x).to_degrees())
    }

    pub fn sqrt(&self) -> Self {
        Self::call("sqrt", [self], |[x]| x.sqrt())
    }

    pub fn exp(&self) -> Self {
        Self::call("exp", [self], |[x]| libm::exp(x))
    }

    pub fn min_angle(&self) -> Self {
        Self::call("min_angle", [self], |[degrees]| min_angle(degrees))
    }

    pub fn at_least(&self, least: f64) -> Self {
        self.max(&least.into())
    }

    pub fn max(&self, other: &Self) -> Self {
        Self::call("max", [self, other], |[x, y]| x.max(y))
    }

    pub fn clamp(&self, least: f64, most: f64) -> Self {
        Self::call("clamp", [self, &least.into(), &most.into()], |[x, least, most]| x.max(least).min(most))
    }

    pub fn modulo(&self, divisor: f64) -> Self {
        Self::call("mod", [self, &divisor.into()], |[x, divisor]| x % divisor)
    }

    /// `1 / self`, or 0 for 0. The divisor is never tiny or negative, on which engines differ.
    pub fn reciprocal(&self) -> Self {
        match self.constant() {
            Some(0.0) => Self::default(),
            Some(constant) => constant.recip().into(),
            None => Self::atom(format!("({self} / {})", (self * self).at_least(1e-6))),
        }
    }

    /// `self != 0 ? then : otherwise`.
    pub fn select(&self, then: Self, otherwise: Self) -> Self {
        match self.constant() {
            Some(0.0) => otherwise,
            None if then != otherwise => Self::atom(format!("({self} ? {then} : {otherwise})")),
            _ => then,
        }
    }

    pub fn trunc(&self) -> Self {
        Self::call("trunc", [self], |[x]| x.trunc())
    }

    /// `self < limit ? below : otherwise`.
    pub fn split_at(&self, limit: f64, below: Self, otherwise: Self) -> Self {
        match self.constant() {
            Some(constant) if constant >= limit => otherwise,
            None if below != otherwise => {
                Self::atom(format!("(({self} < {}) ? {below} : {otherwise})", Self::from(limit)))
            }
            _ => below,
        }
    }
}

/// The same angle, from -180 up to 180 degrees.
pub(super) fn min_angle(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

impl fmt::Display for Term {
    /// Fully parenthesised, with each number as the shortest decimal of its 32 bits.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let product = |(factor, atom): &(f64, String)| match factor.abs() as f32 {
            1.0 => (*factor < 0.0, atom.clone()),
            size => (*factor < 0.0, format!("({size} * {atom})")),
        };
        let mut summands: Vec<_> = self.parts.iter().map(product).collect();
        if self.constant != 0.0 || summands.is_empty() {
            summands.push((self.constant < 0.0, (self.constant.abs() as f32).to_string()));
        }
        let (is_negative, first) = summands.remove(summands.iter().position(|summand| !summand.0).unwrap_or(0));
        let first = if is_negative { format!("(-{first})") } else { first };
        let join = |sum, (is_negative, next)| format!("({sum} {} {next})", if is_negative { '-' } else { '+' });
        f.write_str(&summands.into_iter().fold(first, join))
    }
}

impl From<f64> for Term {
    fn from(constant: f64) -> Self {
        Self { constant: if constant.abs() < NEGLIGIBLE { 0.0 } else { constant }, parts: Vec::new() }
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

fn sum(left: Term, right: Term) -> Term {
    let mut parts = left.parts;
    for (factor, atom) in right.parts {
        match parts.iter_mut().find(|part| part.1 == atom) {
            Some(part) => part.0 += factor,
            None => parts.push((factor, atom)),
        }
    }
    parts.retain(|part| part.0.abs() >= NEGLIGIBLE);
    Term { parts, ..Term::from(left.constant + right.constant) }
}

fn product(left: Term, right: Term) -> Term {
    match (left.constant(), right.constant()) {
        (Some(_), None) => product(right, left),
        (_, Some(by)) => {
            let parts = left.parts.into_iter().map(|(factor, atom)| (factor * by, atom)).collect();
            sum(Term::default(), Term { constant: left.constant * by, parts })
        }
        (None, None) => {
            let ((left, left_sign), (right, right_sign)) = (left.unsigned(), right.unsigned());
            Term::atom(format!("({left} * {right})")) * (left_sign * right_sign)
        }
    }
}

macro_rules! operators {
    ($($left:ty),*) => {$(
        impl<T: Into<Term>> Add<T> for $left {
            type Output = Term;

            fn add(self, right: T) -> Term {
                sum(self.into(), right.into())
            }
        }

        impl<T: Into<Term>> Sub<T> for $left {
            type Output = Term;

            fn sub(self, right: T) -> Term {
                sum(self.into(), -right.into())
            }
        }

        impl<T: Into<Term>> Mul<T> for $left {
            type Output = Term;

            fn mul(self, right: T) -> Term {
                product(self.into(), right.into())
            }
        }

        impl Neg for $left {
            type Output = Term;

            fn neg(self) -> Term {
                self * -1.0
            }
        }
    )*};
}

operators!(Term, &Term);

/// A vector of terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Triple(pub [Term; 3]);

impl Triple {
    pub fn from_fn(component: impl FnMut(usize) -> Term) -> Self {
        Self(std::array::from_fn(component))
    }

    pub fn map(&self, function: impl FnMut(&Term) -> Term) -> Self {
        Self(self.0.each_ref().map(function))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_fn(|axis| &self.0[axis] + &other.0[axis])
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self::from_fn(|axis| &self.0[axis] - &other.0[axis])
    }

    /// Component by component.
    pub fn times(&self, other: &Self) -> Self {
        Self::from_fn(|axis| &self.0[axis] * &other.0[axis])
    }

    pub fn scaled(&self, factor: &Term) -> Self {
        self.map(|component| factor * component)
    }

    pub fn dot(&self, other: &Self) -> Term {
        self.times(other).0.into_iter().fold(Term::default(), sum)
    }

    pub fn transformed(&self, matrix: &DMat3) -> Self {
        Self::from_fn(|row| self.dot(&matrix.row(row).into()))
    }
}

impl From<DVec3> for Triple {
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array().map(Term::from))
    }
}

/// The value of the last piece that starts at or before `at`, by bisection: a frame costs a few comparisons, and the
/// nesting stays shallow.
pub(super) fn piecewise(pieces: &[(f64, Term)], at: &Term) -> Term {
    match pieces.split_at(pieces.len() / 2) {
        ([], only) => only.first().map(|piece| piece.1.clone()).unwrap_or_default(),
        (earlier, later) => at.split_at(later[0].0, piecewise(earlier, at), piecewise(later, at)),
    }
}
