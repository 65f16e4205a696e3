//! Names with wildcards.

use std::fmt;
use std::str::FromStr;

use animc_core::{Diagnostic, Result};

/// A name in which `*` stands for any run of characters and `?` for one. Nothing else is special, since names such
/// as `Walk [loop]` and `Armature|Run` are common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(String);

impl Pattern {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn matches(&self, name: &str) -> bool {
        let (pattern, name): (Vec<char>, Vec<char>) = (self.0.chars().collect(), name.chars().collect());
        let (mut p, mut n, mut last_star) = (0, 0, None);
        while n < name.len() {
            match pattern.get(p) {
                Some('*') => (p, last_star) = (p + 1, Some((p + 1, n))),
                Some(&wanted) if wanted == '?' || wanted == name[n] => (p, n) = (p + 1, n + 1),
                _ => {
                    let Some((after_star, taken)) = last_star else { return false };
                    (p, n, last_star) = (after_star, taken + 1, Some((after_star, taken + 1)));
                }
            }
        }
        pattern[p..].iter().all(|&rest| rest == '*')
    }

    /// The places of the `names` that match. That none does is an error, which lists the nearest; `kind` is what they name.
    pub fn select(&self, names: &[String], kind: &str) -> Result<Vec<usize>> {
        let found: Vec<usize> = (0..names.len()).filter(|&index| self.matches(&names[index])).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        let wanted = self.0.to_lowercase();
        let mut ranked: Vec<_> = names.iter().map(|name| (strsim::jaro(&wanted, &name.to_lowercase()), name)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest: Vec<String> = ranked.iter().take(8).map(|(_, name)| format!("{name:?}")).collect();
        let help = match names.len() {
            0 => format!("the input has no {kind}s"),
            1..=8 => format!("its {kind}s are {}", nearest.join(", ")),
            _ => format!("the nearest are {}; `animc inspect` lists all", nearest.join(", ")),
        };
        Err(Diagnostic::new(format!("no {kind} matches {:?}", self.0)).with_cure(help))
    }
}

impl FromStr for Pattern {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::new(text))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
