//! All printing: results on standard output, warnings, errors and progress on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use animc_core::{Diagnostic, Place, Result};
use animc_files::Accuracy;
pub use animc_files::counted;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

/// How a command ended, which is its exit status. The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    Findings = 1,
    Failed = 2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
}

/// Prints a run as text or as one JSON document. A command calls both [`Self::line`] and [`Self::json`], and the
/// format decides which of them shows.
#[derive(Debug)]
pub struct Reporter {
    format: ReportFormat,
    /// Whether notes are printed whole.
    verbose: bool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    document: Map<String, Value>,
    warnings: Vec<Value>,
    errors: Vec<Value>,
    /// The summaries of the notes since the last line of the result.
    notes: Vec<String>,
    bar: Option<ProgressBar>,
    /// Why standard output took no more.
    broken: Option<io::Error>,
}

impl Reporter {
    pub fn new(format: ReportFormat, verbose: bool) -> Self {
        Self { format, verbose, state: Mutex::default() }
    }

    pub fn format(&self) -> ReportFormat {
        self.format
    }

    /// Prints one line of the result, unless the format is JSON or SARIF. Control characters are escaped, so a name
    /// from an input cannot steer the terminal.
    pub fn line(&self, text: impl Display) {
        self.text(&format!("{}\n", printable(&text.to_string())));
    }

    /// Prints text as it is, unless the format is JSON or SARIF. Colours are stripped where no terminal shows them.
    pub fn text(&self, text: &str) {
        self.print_notes();
        if matches!(self.format, ReportFormat::Text | ReportFormat::Github) {
            self.raw(text);
        }
    }

    /// Prints text as it is, in any format.
    pub fn raw(&self, text: &str) {
        let mut state = self.state();
        if state.broken.is_none() {
            let mut out = anstream::stdout().lock();
            state.broken = state.above_bar(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())).err();
        }
    }

    /// Adds the keys of an object to the JSON document. `warnings` and `errors` are the reporter's own.
    pub fn json(&self, object: Value) {
        if let Value::Object(keys) = object {
            self.state().document.extend(keys);
        }
    }

    pub fn warn(&self, warning: &Diagnostic) {
        let mut entry = diagnostic_json(warning);
        entry["level"] = if warning.summary().is_some() { "note" } else { "warning" }.into();
        let mut state = match warning.summary() {
            None => self.complain("warning", AnsiColor::Yellow, warning),
            Some(_) if self.verbose => self.complain("note", AnsiColor::Cyan, warning),
            Some(summary) => {
                let mut state = self.state();
                if !state.notes.iter().any(|known| known == summary) {
                    state.notes.push(summary.to_owned());
                }
                state
            }
        };
        state.warnings.push(entry);
    }

    /// Prints the summaries that are waiting, as one line.
    fn print_notes(&self) {
        let notes = std::mem::take(&mut self.state().notes);
        if !notes.is_empty() {
            let line = Diagnostic::new(format!("{} (--verbose says more)", notes.join(", ")));
            drop(self.complain("note", AnsiColor::Cyan, &line));
        }
    }

    pub fn warn_all(&self, warnings: &[Diagnostic]) {
        warnings.iter().for_each(|warning| self.warn(warning));
    }

    /// Reports an error after which the command goes on. The run then ends as [`Status::Failed`].
    pub fn error(&self, error: &Diagnostic) {
        self.complain("error", AnsiColor::Red, error).errors.push(diagnostic_json(error));
    }

    /// Says what the command is doing, on standard error.
    pub fn note(&self, text: &str) {
        let _ = self.state().above_bar(|| writeln!(anstream::stderr(), "{}", printable(text)));
    }

    /// Prints rows in columns, each row indented. `align` has a `<` or a `>` for each column.
    pub fn table(&self, align: &str, rows: &[Vec<String>]) {
        let width = |cell: &String| console::measure_text_width(&printable(cell));
        let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(width).max().unwrap_or(0);
        // One very long name must not widen every row.
        let widths: Vec<usize> = (0..align.len()).map(|column| widest(column).min(48)).collect();
        for row in rows {
            let pad = |((cell, side), &room): ((&String, char), &usize)| {
                let gap = " ".repeat(room.saturating_sub(width(cell)));
                if side == '>' { format!("  {gap}{cell}") } else { format!("  {cell}{gap}") }
            };
            self.line(row.iter().zip(align.chars()).zip(&widths).map(pad).collect::<String>().trim_end());
        }
    }

    /// Shows a bar of `steps` steps until the run ends, on a terminal only.
    pub fn progress(&self, steps: usize) -> ProgressBar {
        if !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template(match steps {
            0 | 1 => "{spinner} {wide_msg}",
            _ => "{spinner} [{bar:24}] {pos}/{len} {wide_msg}",
        });
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ").tick_chars("|/-\\ ");
        let bar = ProgressBar::new(steps as u64).with_style(style);
        bar.enable_steady_tick(std::time::Duration::from_millis(120));
        self.state().bar = Some(bar.clone());
        bar
    }

    /// Ends a run, or one round of `--watch`: prints its error and its JSON document.
    pub fn finish(&self, outcome: Result<Status>) -> Status {
        if let Some(bar) = self.state().bar.take() {
            bar.finish_and_clear();
        }
        self.print_notes();
        let status = outcome.unwrap_or_else(|error| {
            self.error(&error);
            Status::Failed
        });
        let State { mut document, warnings, errors, mut broken, .. } = std::mem::take(&mut *self.state());
        let status = if errors.is_empty() { status } else { Status::Failed };
        if self.format == ReportFormat::Json {
            document.extend([("warnings".to_owned(), warnings.into()), ("errors".to_owned(), errors.into())]);
            self.raw(&format!("{:#}\n", Value::Object(document)));
            broken = self.state().broken.take();
        }
        // A reader that has seen enough, such as `head`, is no fault.
        match broken.filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            Some(error) => {
                drop(self.complain("error", AnsiColor::Red, &Diagnostic::new(format!("cannot print: {error}"))));
                Status::Failed
            }
            None => status,
        }
    }

    fn complain(&self, severity: &str, colour: AnsiColor, diagnostic: &Diagnostic) -> MutexGuard<'_, State> {
        let style = Style::new().bold().fg_color(Some(colour.into()));
        let lines: Vec<String> = diagnostic.to_string().split('\n').map(printable).collect();
        let state = self.state();
        // There is nowhere left to report a failure of standard error.
        let _ = state.above_bar(|| writeln!(anstream::stderr(), "{style}{severity}:{style:#} {}", lines.join("\n")));
        state
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn above_bar<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    let mut object = json!({
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "file": diagnostic.file().map(path_json),
        "help": diagnostic.cure(),
    });
    match diagnostic.place() {
        Some(&Place::Text { line, column }) => (object["line"], object["column"]) = (line.into(), column.into()),
        Some(Place::Pointer(pointer)) => object["pointer"] = pointer.as_str().into(),
        Some(&Place::Byte(offset)) => object["byte"] = offset.into(),
        _ => {}
    }
    object
}

/// A path in JSON, which has no place for bytes that are not Unicode.
pub fn path_json(path: &Path) -> Value {
    path.to_string_lossy().into()
}

/// A worst error in JSON, with lengths in metres.
pub fn accuracy_json(accuracy: &Accuracy) -> Value {
    json!({
        "error": accuracy.error.metres(),
        "tolerance": accuracy.tolerance.metres(),
        "clip": accuracy.clip,
        "node": accuracy.node,
        "time": accuracy.time,
    })
}

/// A size in the decimal unit that suits it, like `9.41 kB`.
pub fn size(bytes: u64) -> String {
    let (amount, unit) = match bytes {
        0..1000 => return format!("{bytes} B"),
        1000..999_500 => (bytes as f64 / 1e3, "kB"),
        _ => (bytes as f64 / 1e6, "MB"),
    };
    let decimals = usize::from(amount < 99.95) + usize::from(amount < 9.995);
    format!("{amount:.decimals$} {unit}")
}
