//! When a transition is taken.

use super::Value;

/// How two numbers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
}

impl Comparison {
    /// Every comparison. Files store one as its place in this list.
    pub const ALL: [Self; 6] = [Self::Less, Self::AtMost, Self::Equal, Self::Unequal, Self::AtLeast, Self::Greater];

    /// The operator, as Rust, JavaScript and Molang write it.
    pub fn symbol(self) -> &'static str {
        ["<", "<=", "==", "!=", ">=", ">"][self as usize]
    }

    fn holds(self, left: f64, right: f64) -> bool {
        [left < right, left <= right, left == right, left != right, left >= right, left > right][self as usize]
    }
}

/// A test of the parameters and of the current state's clips.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// Every one-shot clip of the current state has ended; in a state of loops alone, each has gone round once.
    End,
    /// The two values compare so.
    Compare(Value, Comparison, Value),
    /// This does not hold.
    Not(Box<Condition>),
    /// All of these hold; true if there is none.
    All(Vec<Condition>),
    /// At least one of these holds.
    Any(Vec<Condition>),
}

impl Condition {
    /// A parameter against a fixed number.
    pub fn compare(parameter: usize, comparison: Comparison, number: f64) -> Self {
        Self::Compare(Value::Parameter(parameter), comparison, Value::Fixed(number))
    }

    /// The conditions that this one is made of.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::End | Self::Compare(..) => &[],
            Self::Not(part) => std::slice::from_ref(part),
            Self::All(parts) | Self::Any(parts) => parts,
        }
    }

    pub(crate) fn holds(&self, parameters: &[f64], ended: bool) -> bool {
        match self {
            Self::End => ended,
            Self::Compare(left, comparison, right) => comparison.holds(left.get(parameters), right.get(parameters)),
            Self::Not(part) => !part.holds(parameters, ended),
            Self::All(parts) => parts.iter().all(|part| part.holds(parameters, ended)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(parameters, ended)),
        }
    }
}
