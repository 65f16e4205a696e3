//! What a request is made of: Molang expressions, points and directions, as users spell them.

use std::fmt;
use std::str::FromStr;

use animc_bedrock::files::Expr;
use animc_core::{Diagnostic, Result};
use animc_molang::{Access, Kind, ProblemKind, Program, Site, Span, Version};
use glam::DVec3;

use super::code::AXES;
use super::term::Term;

/// How far from the origin a world reaches, in blocks.
pub(super) const WORLD_EDGE: f64 = 30_000_000.0;

/// One Molang expression that the game accepts, or a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// Fully parenthesised.
    text: String,
    constant: Option<f64>,
}

impl Formula {
    /// Reads Molang of a pack by the rules of its engine version.
    pub fn parse(source: &str, version: Version) -> Result<Self> {
        let program = Program::parse(source, version).map_err(|problem| problem.to_diagnostic(source))?;
        let problems = program.check(Site::default());
        let refused = [ProblemKind::UnknownQuery, ProblemKind::QueryArguments, ProblemKind::Misplaced];
        if let Some(problem) = problems.iter().find(|problem| refused.contains(&problem.kind())) {
            return Err(problem.to_diagnostic(source));
        }
        let constant = program.constant().map(f64::from);
        let fault = match &program.body().kind {
            Kind::Block(statements) if statements.is_empty() => "is empty",
            Kind::Block(_) => "is a list of statements",
            Kind::Text(_) => "is a string",
            _ if constant.is_some_and(|number| !number.is_finite()) => "is not a finite number",
            _ => return Ok(Self { text: format!("{:#}", program.folded()), constant }),
        };
        Err(Diagnostic::new(format!("`{source}` {fault}")).with_cure("write a number, or one Molang expression"))
    }

    /// A number or Molang of a pack.
    pub(super) fn of(expr: &Expr, version: Version) -> Result<Self> {
        match expr {
            Expr::Number(number) => Ok((*number).into()),
            Expr::Molang(text) => Self::parse(text, version),
        }
    }

    pub fn constant(&self) -> Option<f64> {
        self.constant
    }

    pub(super) fn term(&self) -> Term {
        self.term_with(&[])
    }

    /// As a term, with `this` or queries that have no arguments replaced. A variable of the user's reads as 0 while
    /// it is unset, where it might otherwise end the script.
    pub(super) fn term_with(&self, replacements: &[(&str, &Term)]) -> Term {
        let (None, Ok(program)) = (self.constant, self.text.parse::<Program>()) else {
            return self.constant.unwrap_or_default().into();
        };
        let mut edits: Vec<(Span, String)> = Vec::new();
        program.body().walk(&mut |expr| {
            let spelling = &self.text[expr.span.start..expr.span.end];
            edits.extend(
                replacements.iter().find(|pair| pair.0 == spelling).map(|pair| (expr.span, pair.1.to_string())),
            );
        });
        program.body().walk_variables(&mut |variable, access, span| {
            if access == Access::Read && variable.members.is_empty() && !self.text[span.end..].starts_with(['-', '[']) {
                edits.push((span, format!("({variable} ?? 0)")));
            }
        });
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = self.text.clone();
        edits.iter().for_each(|(span, new)| text.replace_range(span.start..span.end, new));
        let is_atom = matches!(program.body().kind, Kind::Variable(_) | Kind::Query(..) | Kind::Math(..) | Kind::This);
        Term::atom(if is_atom { text } else { format!("({text})") })
    }

    pub(super) fn mentions(&self, word: &str) -> bool {
        super::code::words(&self.text).any(|found| found == word)
    }
}

impl From<f64> for Formula {
    fn from(number: f64) -> Self {
        Self { text: (number as f32).to_string(), constant: Some(number) }
    }
}

impl FromStr for Formula {
    type Err = Diagnostic;

    fn from_str(source: &str) -> Result<Self> {
        let formula = Self::parse(source, Version::LATEST)?;
        if formula.mentions("this") {
            return Err(Diagnostic::new("`this` has no value in an entity's scripts").with_cure("use a variable"));
        }
        Ok(formula)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A position in the world, in blocks.
#[derive(Clone, Debug, PartialEq)]
pub enum Point {
    Coordinates([Formula; 3]),
    /// `NS:NAME`, for the three entity properties `NS:NAME_x`, `_y` and `_z`.
    Property(String),
}

impl Point {
    /// The position, if it is three numbers.
    pub fn constant(&self) -> Option<DVec3> {
        let Self::Coordinates([x, y, z]) = self else { return None };
        Some(DVec3::new(x.constant?, y.constant?, z.constant?))
    }

    pub(super) fn terms(&self) -> [Term; 3] {
        match self {
            Self::Coordinates(formulas) => formulas.each_ref().map(Formula::term),
            Self::Property(name) => AXES.map(|axis| Term::atom(format!("q.property('{name}_{axis}')"))),
        }
    }

    fn property(name: &str) -> Result<Self> {
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.'))
        };
        match name.split_once(':') {
            Some((namespace, rest)) if is_word(namespace) && is_word(rest) => Ok(Self::Property(name.to_owned())),
            _ => Err(Diagnostic::new(format!("the property {name:?} is not NAMESPACE:NAME"))
                .with_cure("start each part with a letter, and use only a-z, 0-9, _ and ., like property:demo:aim")),
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Coordinates([x, y, z]) => write!(f, "{x}, {y}, {z}"),
            Self::Property(name) => write!(f, "property:{name}"),
        }
    }
}

impl FromStr for Point {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        if let Some(name) = text.trim().strip_prefix("property:") {
            return Self::property(name);
        }
        let parts = split_at_top_level_commas(text);
        let [x, y, z] = parts[..] else {
            return Err(Diagnostic::new(format!("a point has 3 coordinates, and this has {}", parts.len()))
                .with_cure("write X,Y,Z, each a number or Molang, or property:NAMESPACE:NAME"));
        };
        let formulas: [Formula; 3] = [x.parse()?, y.parse()?, z.parse()?];
        match formulas.iter().filter_map(Formula::constant).find(|number| number.abs() > WORLD_EDGE) {
            Some(number) => Err(Diagnostic::new(format!("the coordinate {number:e} lies outside any world"))
                .with_cure(format!("stay within {WORLD_EDGE} blocks of the origin"))),
            None => Ok(Self::Coordinates(formulas)),
        }
    }
}

/// The parts of a list of Molang expressions.
pub fn split_at_top_level_commas(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0isize, false);
    let splits = |character| {
        match character {
            '\'' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth <= 0 && !is_quoted
    };
    text.split(splits).collect()
}

/// A unit vector of file space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction(DVec3);

impl Direction {
    pub const FRONT: Self = Self(DVec3::NEG_Z);

    /// The direction of a vector that is not zero.
    pub fn of(vector: DVec3) -> Option<Self> {
        vector.try_normalize().map(Self)
    }

    pub fn vector(self) -> DVec3 {
        self.0
    }

    fn named(name: &str) -> Option<Self> {
        Some(Self(match name.trim().to_ascii_lowercase().as_str() {
            "left" | "+x" | "x" => DVec3::X,
            "right" | "-x" => DVec3::NEG_X,
            "up" | "+y" | "y" => DVec3::Y,
            "down" | "-y" => DVec3::NEG_Y,
            "back" | "+z" | "z" => DVec3::Z,
            "front" | "-z" => DVec3::NEG_Z,
            _ => return None,
        }))
    }
}

impl FromStr for Direction {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        Self::named(text).or_else(|| Self::of(text.parse::<Point>().ok()?.constant()?)).ok_or_else(|| {
            Diagnostic::new(format!("{text:?} is not a direction"))
                .with_cure("write front, back, up, down, left or right; +x to -z; or three numbers that are not all 0")
        })
    }
}

/// Where the middle joint of a limb bends to.
#[derive(Clone, Debug, PartialEq)]
pub enum Pole {
    /// That way in the model at rest. It swings along with the limb.
    Direction(Direction),
    Point(Point),
}

impl FromStr for Pole {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        match Direction::named(text) {
            Some(direction) => Ok(Self::Direction(direction)),
            None if text.contains([',', ':']) => text.parse().map(Self::Point),
            None => Err(Diagnostic::new(format!("{text:?} is neither a point nor a direction"))
                .with_cure("write X,Y,Z, property:NAMESPACE:NAME, or front, back, up, down, left or right")),
        }
    }
}

/// The degrees by which a bone may turn from its rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Limit {
    pub fn new(least: f64, most: f64) -> Result<Self> {
        if -180.0 <= least && least <= most && most <= 180.0 {
            return Ok(Self { least, most });
        }
        Err(Diagnostic::new(format!("{least} to {most} degrees is not a range within -180 to 180"))
            .with_cure("write one angle for both sides, like 60, or the least and the most, like -30,60"))
    }
}

impl FromStr for Limit {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let degrees = |text: &str| {
            let refusal = || Diagnostic::new(format!("{text:?} is not a number of degrees"));
            text.trim().parse::<f64>().map_err(|_| refusal().with_cure("write it like 60 or -30,60"))
        };
        match text.split_once(',') {
            Some((least, most)) => Self::new(degrees(least)?, degrees(most)?),
            None => Self::new(-degrees(text)?, degrees(text)?),
        }
    }
}
