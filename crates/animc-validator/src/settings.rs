//! What `animc.toml` and the flags say about rules, paths and budgets.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use animc_converter::ReadOptions;
use animc_core::{Diagnostic, Result};
use animc_project::checks::{Budget, Validate};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Level;
use crate::rules::Rule;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Packs whose ids may be referred to.
    pub bases: Vec<PathBuf>,
    /// How `.animc` files, dumps, glTF and `.blend` files are read.
    pub read: ReadOptions,
    /// The absolute path that globs are relative to.
    folder: PathBuf,
    exclude: GlobSet,
    /// The last that matches counts. With no globs, it is for every path.
    levels: Vec<(Option<GlobSet>, &'static Rule, Level)>,
    budgets: Vec<(Option<GlobSet>, Budget)>,
}

impl Settings {
    /// The tables of an `animc.toml` in `folder`.
    ///
    /// # Errors
    /// If a code or a glob is wrong.
    pub fn new(folder: &Path, validate: &Validate, budgets: &[Budget]) -> Result<Self> {
        let mut settings = Self {
            bases: validate.base.iter().map(|base| folder.join(base.replace('\\', "/"))).collect(),
            folder: absolute(folder),
            exclude: globs(&validate.exclude)?,
            ..Self::default()
        };
        settings.add_levels(None, &validate.rules)?;
        for special in &validate.overrides {
            settings.add_levels(Some(&globs(&special.paths)?), &special.rules)?;
        }
        for budget in budgets {
            let paths = (!budget.paths.is_empty()).then(|| globs(&budget.paths)).transpose()?;
            settings.budgets.push((paths, budget.clone()));
        }
        Ok(settings)
    }

    fn add_levels(&mut self, paths: Option<&GlobSet>, levels: &BTreeMap<String, Level>) -> Result<()> {
        for (code, &level) in levels {
            self.levels.push((paths.cloned(), Rule::find(code)?, level));
        }
        Ok(())
    }

    /// Sets the level of a rule everywhere, over all that was set before.
    ///
    /// # Errors
    /// If there is no such rule.
    pub fn set_level(&mut self, code: &str, level: Level) -> Result<()> {
        self.add_levels(None, &BTreeMap::from([(code.to_owned(), level)]))
    }

    pub(crate) fn level(&self, rule: &Rule, file: &Path) -> Level {
        let applies =
            |(paths, own, _): &&(_, &Rule, _)| own.code == rule.code && self.matches(Option::as_ref(paths), file);
        self.levels.iter().rfind(applies).map_or(rule.level, |&(.., level)| level)
    }

    pub(crate) fn excludes(&self, file: &Path) -> bool {
        !self.exclude.is_empty() && self.matches(Some(&self.exclude), file)
    }

    /// The limits that hold for a file.
    pub(crate) fn budget(&self, file: &Path) -> Budget {
        let matching = self.budgets.iter().filter(|(paths, _)| self.matches(paths.as_ref(), file));
        matching.fold(Budget::default(), |old, (_, new)| Budget {
            paths: Vec::new(),
            bytes: new.bytes.or(old.bytes),
            keys: new.keys.or(old.keys),
            bones: new.bones.or(old.bones),
            duration: new.duration.or(old.duration),
        })
    }

    /// A glob that matches a folder matches all in it.
    fn matches(&self, paths: Option<&GlobSet>, file: &Path) -> bool {
        paths.is_none_or(|paths| Path::new(&relative(file, &self.folder)).ancestors().any(|path| paths.is_match(path)))
    }
}

/// The message for an amount that is over its budget, if it is.
pub(crate) fn overspent(what: &str, amount: f64, unit: &str, limit: Option<f64>) -> Option<String> {
    // Durations are sums of floats, some of them of 32 bits.
    let limit = limit.filter(|&limit| amount > limit + 1e-6)?;
    Some(format!("{what} has {} {unit}, over the budget of {limit}", animc_files::json::decimal(amount, 3)))
}

/// As in `.gitignore`, a glob without a slash matches at any depth.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let refuse =
        |error: globset::Error| Diagnostic::new(error.to_string()).with_cure("write it like \"RP/animations/*.json\"");
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.iter().map(|pattern| pattern.replace('\\', "/")) {
        let plain = pattern.trim_end_matches('/');
        let anchored =
            if plain.contains('/') { plain.trim_start_matches("./").to_owned() } else { format!("**/{plain}") };
        set.add(GlobBuilder::new(&anchored).literal_separator(true).build().map_err(refuse)?);
    }
    set.build().map_err(refuse)
}

/// Without `.` and `..`, and without asking the disk, since a file may lie in an archive.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

/// `file` as seen from the absolute `folder`, with `/` between its parts.
pub(crate) fn relative(file: &Path, folder: &Path) -> String {
    let file = absolute(file);
    let shared = file.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    up.chain(file.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
}
