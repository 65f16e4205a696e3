//! Straight-line code for a script, with common subexpression and dead code elimination.
//!
//! A statement is *early* if it can run in `pre_animation`, and *late* if it must wait for the entity's animations.
//! Each late statement belongs to the solver of one variant of the geometry.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::space::{angles_to_model, file_to_model};
use glam::{DMat3, DVec3};

use super::term::{Term, Triple};

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];

/// `variable = value;`
#[derive(Clone, Debug)]
pub(super) struct Statement {
    pub variable: String,
    pub value: String,
    /// For a value that the user wrote, what it stands for. Verification tries its own values there.
    pub input: Option<String>,
    /// The variant whose solver runs it, if it is late.
    pub solver: Option<usize>,
}

impl Statement {
    pub fn line(&self) -> String {
        format!("{} = {};", self.variable, self.value)
    }
}

/// One factor of a rotation of file space.
#[derive(Clone, Debug)]
pub(super) enum Rotation {
    /// By degrees about an axis, as the usual matrix does it.
    About(usize, Term),
    Fixed(DMat3),
}

impl Rotation {
    /// The factors of the rotation that a file's angles mean, outermost first.
    pub fn of_angles(Triple([x, y, z]): &Triple) -> [Self; 3] {
        [Self::About(2, -z), Self::About(1, y.clone()), Self::About(0, -x)]
    }
}

/// The rotation of file space that a file's angles mean.
pub(super) fn angles_to_file(angles: DVec3) -> DMat3 {
    model_to_file_axes(DMat3::from_quat(angles_to_model(angles)))
}

pub(super) fn model_to_file_axes(axes: DMat3) -> DMat3 {
    let mirror = DMat3::from_diagonal(file_to_model(DVec3::ONE));
    mirror * axes * mirror
}

/// Every variable is `v.animc_NAME_LABEL`. A label has no underscore, so two scripts never share a variable.
pub(super) fn prefix(script_name: &str) -> String {
    format!("v.animc_{script_name}_")
}

/// The names in a piece of Molang, with their namespaces.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').filter(|word| !word.is_empty())
}

pub(super) struct Code {
    prefix: String,
    statements: Vec<Statement>,
    label_counts: BTreeMap<String, usize>,
    /// The variable that holds each expression already.
    known: BTreeMap<String, Term>,
    /// The variables that have their values only after `pre_animation`.
    late: BTreeSet<String>,
    variant: usize,
}

impl Code {
    pub fn new(script_name: &str) -> Self {
        Self {
            prefix: prefix(script_name),
            statements: Vec::new(),
            label_counts: BTreeMap::new(),
            known: BTreeMap::new(),
            late: BTreeSet::new(),
            variant: 0,
        }
    }

    /// A new variable. It starts at 0 and keeps its value from frame to frame.
    pub fn variable(&mut self, label: &str) -> Term {
        let count = self.label_counts.entry(label.to_owned()).or_default();
        *count += 1;
        Term::atom(format!("{}{label}{}", self.prefix, if *count > 1 { count.to_string() } else { String::new() }))
    }

    /// Goes on to another variant. All of its code is late, so that it costs nothing while another is drawn.
    pub fn start_variant(&mut self, variant: usize) {
        self.variant = variant;
        let late = &self.late;
        self.known.retain(|_, variable| !late.contains(&variable.bare()));
    }

    /// Notes a variable that an animation sets.
    pub fn mark_late(&mut self, variable: &Term) {
        self.late.insert(variable.bare());
    }

    fn is_late(&self, value: &Term) -> bool {
        self.variant > 0 || words(&value.to_string()).any(|word| self.late.contains(word))
    }

    pub fn set(&mut self, variable: &Term, value: &Term) {
        let solver = self.is_late(value).then_some(self.variant);
        self.statements.push(Statement { variable: variable.bare(), value: value.bare(), input: None, solver });
        if solver.is_some() {
            self.mark_late(variable);
        }
    }

    /// [`Self::set`] in `pre_animation`, where a late variable still has its value of the last frame.
    pub fn set_early(&mut self, variable: &Term, value: &Term) {
        self.statements.push(Statement { variable: variable.bare(), value: value.bare(), input: None, solver: None });
    }

    /// The last frame's value of a variable that is about to follow `source`. A late one is copied early, so that a
    /// solver gives the same result however often the game runs it in one frame.
    pub fn previous(&mut self, variable: &Term, source: &Term) -> Term {
        if !self.is_late(source) {
            return variable.clone();
        }
        let copy = self.variable("previous");
        self.set_early(&copy, variable);
        copy
    }

    /// A new variable with this value.
    pub fn name(&mut self, label: &str, value: &Term) -> Term {
        let variable = self.variable(label);
        self.set(&variable, value);
        variable
    }

    /// `value` in a form that is cheap to use many times.
    pub fn bind(&mut self, label: &str, value: Term) -> Term {
        if value.is_simple() {
            return value;
        }
        let text = value.bare();
        let variable = self.known.get(&text).cloned().unwrap_or_else(|| self.name(label, &value));
        self.known.insert(text, variable.clone());
        variable
    }

    pub fn bind_triple(&mut self, label: &str, value: &Triple) -> Triple {
        Triple::from_fn(|axis| self.bind(&format!("{label}{}", AXES[axis]), value.0[axis].clone()))
    }

    /// `value` in a form that a chain of bones can pass on without its nesting ever deeper.
    pub fn shorten(&mut self, value: Triple) -> Triple {
        if value.0.iter().any(Term::is_long) { self.bind_triple("", &value) } else { value }
    }

    /// Molang that comes from the user, evaluated once a frame.
    pub fn input(&mut self, label: &str, value: Term) -> Term {
        if value.constant().is_some() {
            return value;
        }
        let variable = self.variable(label);
        let input = Some(label.to_owned());
        self.statements.push(Statement { variable: variable.bare(), value: value.bare(), input, solver: None });
        variable
    }

    pub fn sin_cos(&mut self, degrees: &Term) -> (Term, Term) {
        let (degrees, sign) = degrees.unsigned();
        (self.bind("sin", degrees.sin()) * sign, self.bind("cos", degrees.cos()))
    }

    /// `vector` turned by the product of `turns`.
    pub fn rotate(&mut self, rotations: &[Rotation], vector: &Triple) -> Triple {
        rotations.iter().rev().fold(vector.clone(), |vector, turn| match turn {
            Rotation::About(axis, degrees) => self.rotate_about(*axis, degrees, vector),
            Rotation::Fixed(matrix) => vector.transformed(matrix),
        })
    }

    /// The inverse of [`Self::rotate`].
    pub fn unrotate(&mut self, rotations: &[Rotation], vector: &Triple) -> Triple {
        rotations.iter().fold(vector.clone(), |vector, turn| match turn {
            Rotation::About(axis, degrees) => self.rotate_about(*axis, &-degrees, vector),
            Rotation::Fixed(matrix) => vector.transformed(&matrix.transpose()),
        })
    }

    fn rotate_about(&mut self, axis: usize, degrees: &Term, mut vector: Triple) -> Triple {
        let (sin, cos) = self.sin_cos(degrees);
        let plane = [(axis + 1) % 3, (axis + 2) % 3];
        let [a, b] = plane.map(|axis| match (vector.0[axis].clone(), degrees.constant()) {
            (value, Some(_)) => value,
            (value, None) => self.bind(AXES[axis], value),
        });
        vector.0[plane[0]] = &cos * &a - &sin * &b;
        vector.0[plane[1]] = &sin * &a + &cos * &b;
        vector
    }

    /// The angles of a file that mean the product of `turns`, on the same side of gimbal lock as `near`.
    pub fn angles(&mut self, rotations: &[Rotation], near: DVec3) -> Triple {
        let [first, second, third] = DVec3::AXES.map(|axis| {
            let column = self.rotate(rotations, &axis.into());
            self.bind_triple("axis", &column).0
        });
        let side = libm::cos(near.y.to_radians()).signum();
        let x = self.bind("eulerx", (&second[2] * side).atan2(&(&third[2] * side)));
        // Y and Z come from what is left once X is undone, so the three are right however ill-conditioned X was.
        let (sin, cos) = self.sin_cos(&x);
        let y = (-&first[2]).atan2(&(&second[2] * &sin + &third[2] * &cos));
        let up = |axis: usize| &second[axis] * &cos - &third[axis] * &sin;
        Triple([-x, y, up(0).atan2(&up(1))])
    }

    /// The statements on which `results` depend, and all the names that they and `results` hold.
    pub fn needed_for<'a>(
        &'a self,
        results: impl IntoIterator<Item = &'a String>,
    ) -> (Vec<Statement>, BTreeSet<&'a str>) {
        let mut needed: BTreeSet<&str> = results.into_iter().flat_map(|result| words(result)).collect();
        // A variable that is read before it is set, to carry a value over from the last frame, takes another pass.
        let mut count = 0;
        while count != needed.len() {
            count = needed.len();
            for statement in self.statements.iter().rev() {
                if needed.contains(statement.variable.as_str()) {
                    needed.extend(words(&statement.value));
                }
            }
        }
        let statements = self.statements.iter().filter(|statement| needed.contains(statement.variable.as_str()));
        (statements.cloned().collect(), needed)
    }
}
