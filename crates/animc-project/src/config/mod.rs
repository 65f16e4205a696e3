//! Reads `animc.toml`, without touching the files that it names.

pub(crate) mod inline;
mod kind;
mod types;
mod values;
mod variants;

use std::path::{Path, PathBuf};

use animc_core::limits::MAX_SECONDS;
use animc_core::{Diagnostic, Result};
use animc_files::{text, unknown_name};
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use kind::{Kind, Temper};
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
        let bytes = animc_files::read_file(&path)?;
        let text = text::decode(&bytes).map_err(|error| error.in_file(&path))?.into_owned();
        Self::parse(path, text)
    }

    pub fn parse(path: PathBuf, text: String) -> Result<Self> {
        Self::of(Source { path, text, is_implied: false })
    }

    /// The project that flags imply for the `input`. Its paths are relative to the current folder.
    pub(crate) fn implied(input: PathBuf, text: String) -> Result<Self> {
        Self::of(Source { path: input, text, is_implied: true })
    }

    fn of(source: Source) -> Result<Self> {
        Ok(Self { config: source.config(source.document()?)?, source })
    }

    /// The entity at this place, laid over the `keys` of its kind. An error in those points at `offset`.
    pub(crate) fn entity_over(&self, index: usize, keys: &toml::Table, offset: usize) -> Result<Entity> {
        let source = &self.source;
        let text = Vec::from_iter(keys.iter().map(|(name, value)| inline::entry(name, value))).join("\n");
        let base = DeTable::parse(&text).map_err(|error| source.locate(offset, Diagnostic::new(error.message())))?;
        let mut document = source.document()?;
        let name = self.config.entity[index].0.as_str();
        variants::underlay(document.get_mut(), name, base.into_inner(), offset, source)?;
        Ok(source.config(document)?.entity.0.swap_remove(index).1)
    }

    /// A path that the file gives. Either slash parts it, so that a project works on every system.
    pub fn path_of(&self, relative: &str) -> PathBuf {
        if self.source.is_implied {
            // TOML has no place for a name that is not Unicode.
            let is_input = self.source.path.to_string_lossy() == relative;
            return if is_input { self.source.path.clone() } else { relative.into() };
        }
        self.source.path.parent().unwrap_or(Path::new("")).join(relative.replace('\\', "/"))
    }
}

/// The text of a project file, for errors that point into it.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    text: String,
    /// Whether flags gave the text. Then `path` is their input.
    is_implied: bool,
}

impl Source {
    pub(crate) fn is_implied(&self) -> bool {
        self.is_implied
    }

    /// The text as tables, with each variant laid over its base.
    fn document(&self) -> Result<Spanned<DeTable<'_>>> {
        let mut document = DeTable::parse(&self.text).map_err(|error| self.explain_syntax(&error))?;
        document.get_ref().values().try_for_each(|value| self.check_numbers(value))?;
        variants::expand(document.get_mut(), self)?;
        Ok(document)
    }

    fn config(&self, document: Spanned<DeTable<'_>>) -> Result<Config> {
        Config::deserialize(toml::de::Deserializer::from(document)).map_err(|error| self.explain(&error))
    }

    /// Places an error at a byte of this file, unless it is about another file.
    pub fn locate(&self, offset: usize, error: Diagnostic) -> Diagnostic {
        if error.file().is_some() {
            return error;
        }
        if self.is_implied {
            return error.in_file(&self.path);
        }
        in_keys(error).in_file(&self.path).at(text::place(&self.text, offset))
    }

    pub fn fault<T>(&self, at: &At<T>, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.locate(at.offset, Diagnostic::new(message).with_cure(help))
    }

    /// The place of `name` among the `known` names of a `kind`.
    pub fn find<'a>(&self, kind: &str, name: &Name, known: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
        let found = known.clone().position(|candidate| candidate == name.as_str());
        found.ok_or_else(|| self.locate(name.offset, unknown_name(kind, name, known)))
    }

    /// Checks a name that becomes part of file names, Molang variables and conditions.
    pub fn check_name(&self, kind: &str, name: &Name) -> Result<()> {
        let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
        if name.starts_with(|first: char| first.is_ascii_lowercase()) && name.chars().all(plain) && name.len() <= 32 {
            return Ok(());
        }
        let help = "use up to 32 lower-case letters, digits and _, with a letter first";
        Err(self.fault(name, format!("{name:?} is no name for {kind}"), help))
    }

    pub fn seconds(&self, written: Option<&At<f64>>, default: f64) -> Result<f64> {
        match written {
            Some(time) if !(0.0..=MAX_SECONDS).contains(&time.value) => {
                Err(self.fault(time, format!("{time:?} is no time"), "give seconds, from 0 up"))
            }
            _ => Ok(written.map_or(default, |time| time.value)),
        }
    }

    /// TOML has `nan` and `inf`, and no key has a use for them.
    fn check_numbers(&self, value: &Spanned<DeValue<'_>>) -> Result<()> {
        match value.get_ref() {
            DeValue::Float(number) if !number.as_str().parse().is_ok_and(f64::is_finite) => {
                let error = Diagnostic::new(format!("{number} is not a finite number")).with_code("config");
                Err(self.locate(value.span().start, error.with_cure("write it in digits, like 1.5")))
            }
            DeValue::Array(items) => items.iter().try_for_each(|item| self.check_numbers(item)),
            DeValue::Table(table) => table.values().try_for_each(|item| self.check_numbers(item)),
            _ => Ok(()),
        }
    }

    /// Text that was pasted from a page or a document holds characters that only look like TOML's.
    fn explain_syntax(&self, error: &toml::de::Error) -> Diagnostic {
        let at = self.text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        let code = self.text[start..].split(['\n', '#']).next().unwrap_or_default();
        let found = code.char_indices().find_map(|(offset, letter)| match letter {
            '\u{2018}'..='\u{201F}' => Some((offset, letter, "a curly quote", "write a straight one, \"")),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => Some((offset, letter, "a dash", "write a plain minus, -")),
            '\u{200B}' | '\u{FEFF}' => Some((offset, letter, "an invisible character", "delete it")),
            _ if letter.is_whitespace() && !letter.is_ascii() => {
                Some((offset, letter, "a special space", "write a plain one"))
            }
            _ => None,
        });
        let Some((offset, letter, what, help)) = found else { return self.explain(error) };
        let message = format!("TOML does not take {what} (U+{:04X}) here", u32::from(letter));
        self.locate(start + offset, Diagnostic::new(message).with_cure(help).with_code("config"))
    }

    fn explain(&self, error: &toml::de::Error) -> Diagnostic {
        let message = error.message();
        // Serde writes "unknown field `a`, expected one of `b`, `c`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "choice")];
        let diagnostic = match (kind.iter().find(|kind| message.starts_with(kind.0)), quoted.next()) {
            (Some((_, kind)), Some(name)) => unknown_name(kind, name, quoted),
            _ => match message.split_once(values::HELP_MARK) {
                Some((message, help)) => Diagnostic::new(message).with_cure(help),
                None => {
                    Diagnostic::new(plain_words(message)).with_cure("docs/reference/animc-toml.md describes every key")
                }
            },
        };
        self.locate(error.span().map_or(0, |span| span.start), diagnostic.with_code("config"))
    }
}

/// Serde and the TOML parser speak of Rust's types.
fn plain_words(message: &str) -> String {
    const WORDS: [(&str, &str); 7] = [
        ("f64", "a number"),
        ("u64", "a whole number"),
        ("missing field", "missing key"),
        ("wanted string or table", "expected a choice in quotes"),
        ("a sequence", "a list"),
        ("type: sequence", "type: list"),
        ("type: map", "type: table"),
    ];
    let message = message
        .split_once("expected struct")
        .map_or(message.to_owned(), |(found, _)| format!("{found}expected a table"));
    WORDS.iter().fold(message.trim_end().to_owned(), |message, (rust, plain)| message.replace(rust, plain))
}

/// The writers' help texts speak of the flags of `convert`, which a project gives as keys.
fn in_keys(error: Diagnostic) -> Diagnostic {
    const KEYS: &[(&str, &str)] = &[
        ("--keep NAME", "keep = [\"NAME\"]"),
        ("--tolerance", "[tolerance]"),
        ("--with-model", "with_model"),
        ("--kind mob", "kind = \"mob\""),
        ("--role ROLE=CLIP", "roles.ROLE = \"CLIP\""),
        ("--height 2m", "height = \"2m\""),
    ];
    let reword = |help: &str| KEYS.iter().fold(help.to_owned(), |help, (flag, key)| help.replace(flag, key));
    match error.cure().map(reword) {
        Some(help) => error.with_cure(help),
        None => error,
    }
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
