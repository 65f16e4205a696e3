//! Reads `animc.toml`, without touching the files that it names.

mod types;
mod values;
mod variants;

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result, text};
use animc_molang::did_you_mean;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;

pub use types::*;
pub use values::{At, Name, NameOr, Table, Text};

pub const FILE_NAME: &str = "animc.toml";

/// A project file and what it says.
#[derive(Clone, Debug)]
pub struct Project {
    pub source: Source,
    /// With each variant already laid over its base.
    pub config: Config,
}

impl Project {
    /// The `animc.toml` in `folder` or in the nearest folder above it.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        let here = folder.join(FILE_NAME);
        if here.is_file() {
            return Some(here);
        }
        let whole = std::path::absolute(folder.join(".")).ok()?;
        whole.ancestors().map(|above| above.join(FILE_NAME)).find(|path| path.is_file())
    }

    /// Reads a project file, or the `animc.toml` in a folder.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let bytes = animc_converter::read_file(&path)?;
        let text = text::decode(&bytes).map_err(|error| error.in_file(&path))?.into_owned();
        Self::parse(path, text)
    }

    pub fn parse(path: PathBuf, text: String) -> Result<Self> {
        let source = Source { path, text };
        let mut document = toml::de::DeTable::parse(&source.text).map_err(|error| source.explain(&error))?;
        variants::expand(document.get_mut(), &source)?;
        let config = Config::deserialize(toml::de::Deserializer::from(document));
        Ok(Self { config: config.map_err(|error| source.explain(&error))?, source })
    }

    /// A path that the file gives. Either slash parts it, so that a project works on every system.
    pub fn path_of(&self, relative: &str) -> PathBuf {
        self.source.path.parent().unwrap_or(Path::new("")).join(relative.replace('\\', "/"))
    }
}

/// The text of a project file, for errors that point into it.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    text: String,
}

impl Source {
    /// Places an error at a byte of this file, unless it is about another file.
    pub fn locate(&self, offset: usize, error: Diagnostic) -> Diagnostic {
        if error.file().is_some() { error } else { error.in_file(&self.path).at(text::place(&self.text, offset)) }
    }

    pub fn fault<T>(&self, at: &At<T>, message: impl Into<String>, cure: impl Into<String>) -> Diagnostic {
        self.locate(at.offset, Diagnostic::new(message).with_cure(cure))
    }

    /// The place of `name` among the `known` names of a `kind`.
    pub fn find<'a>(&self, kind: &str, name: &Name, known: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
        let found = known.clone().position(|candidate| candidate == name.as_str());
        found.ok_or_else(|| self.locate(name.offset, unknown(kind, name, known)))
    }

    /// Checks a name that becomes part of file names, Molang variables and conditions.
    pub fn check_name(&self, kind: &str, name: &Name) -> Result<()> {
        let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
        if name.starts_with(|first: char| first.is_ascii_lowercase()) && name.chars().all(plain) && name.len() <= 32 {
            return Ok(());
        }
        let cure = "use up to 32 lower-case letters, digits and _, with a letter first";
        Err(self.fault(name, format!("{name:?} is no name for {kind}"), cure))
    }

    fn explain(&self, error: &toml::de::Error) -> Diagnostic {
        let message = error.message();
        // Serde writes "unknown field `a`, expected one of `b`, `c`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "choice")];
        let diagnostic = match (kind.iter().find(|kind| message.starts_with(kind.0)), quoted.next()) {
            (Some((_, kind)), Some(name)) => unknown(kind, name, quoted),
            _ => match message.split_once(values::CURE_MARK) {
                Some((message, cure)) => Diagnostic::new(message).with_cure(cure),
                None => Diagnostic::new(
                    message.trim_end().replace("f64", "a number").replace("missing field", "missing key"),
                )
                .with_cure("docs/animc-toml.md describes every key"),
            },
        };
        self.locate(error.span().map_or(0, |span| span.start), diagnostic.with_code("config"))
    }
}

/// The error for a name that is none of the `known` ones.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Diagnostic {
    const LISTED: usize = 24;
    let listed: Vec<String> = known.clone().take(LISTED).map(|name| format!("{name:?}")).collect();
    let more = if known.clone().nth(LISTED).is_some() { " and more" } else { "" };
    let cure = match did_you_mean(name, known) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None if listed.is_empty() => "there are none yet".to_owned(),
        None => format!("choose from {}{more}", listed.join(", ")),
    };
    Diagnostic::new(format!("there is no {kind} {name:?}")).with_cure(cure)
}

/// The JSON schema of `animc.toml`, for editors.
pub fn schema() -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>().to_value();
    drop_nulls(&mut schema);
    schema
}

/// TOML has no null: a key that is optional is left out.
fn drop_nulls(schema: &mut Value) {
    match schema {
        Value::Array(items) => {
            items.retain(|item| item != "null" && item.get("type").is_none_or(|kind| kind != "null"));
            items.iter_mut().for_each(drop_nulls);
        }
        Value::Object(keys) => {
            keys.retain(|_, value| !value.is_null());
            keys.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
