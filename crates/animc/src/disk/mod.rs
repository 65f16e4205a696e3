//! The only code that writes outputs: all of a run's files or none, never over an input, and never over the
//! user's work unless that is asked for.

mod commit;
mod interrupt;
mod lock;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use animc_bedrock::pack::link_leads_outside;
use animc_converter::OutputFormat;
use animc_core::{Diagnostic, Result};
use animc_files::{Content, Folder, read_file, resolved, warning_listing};

pub use commit::take_touched;
pub use lock::Lock;

/// Files to write and to remove together. Nothing on disk changes before [`Self::commit`].
#[derive(Debug, Default)]
pub struct Changes {
    inputs: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Change>,
    /// The files that hold work of the user's which these changes would destroy.
    conflicts: Vec<PathBuf>,
    /// Whether a file that the user did not name is replaced, whoever wrote it.
    pub force: bool,
    /// Whether files are written through links that lead out of their pack.
    pub allow_outside: bool,
    /// Whether `--keep-edits` would get past a conflict.
    pub offers_to_keep: bool,
}

#[derive(Debug)]
struct Change {
    /// `None` removes the file.
    bytes: Option<Vec<u8>>,
    /// The output that the file is, or is part of.
    output: PathBuf,
    /// Whether the file may hold the user's own work, which no later run could make again.
    precious: bool,
}

impl Changes {
    /// Changes that refuse to touch `inputs`, files or packs. `Changes::default()` protects nothing, for `--in-place`
    /// and `--into`.
    pub fn protecting(inputs: &[PathBuf]) -> Self {
        Self { inputs: inputs.to_vec(), ..Self::default() }
    }

    /// Adds a file, or the files of a folder. Missing folders are made.
    pub fn put(&mut self, path: &Path, content: Content) -> Result<()> {
        match content {
            Content::File(_) if path.is_dir() => Err(refuse(path, "it is a folder, and the output is a file")),
            Content::File(bytes) => {
                let change = Change { bytes: Some(bytes), output: path.to_owned(), precious: self.inputs.is_empty() };
                self.add(path.to_owned(), change)
            }
            Content::Folder(_) if path.exists() && !path.is_dir() => {
                Err(refuse(path, "it is a file, and the output is a folder"))
            }
            Content::Folder(folder) => self.put_folder(path, folder),
        }
    }

    /// The files that a commit would write or remove: those that are not yet as they should be.
    pub fn stale(&self) -> Vec<PathBuf> {
        let differing = self.files.iter().filter(|(path, change)| fs::read(path).ok() != change.bytes);
        differing.map(|(path, _)| path.clone()).collect()
    }

    /// Makes all the changes or none. A file that is as it should be is not touched.
    pub fn commit(self) -> Result<()> {
        self.check_inputs()?;
        self.check_conflicts()?;
        commit::commit(&self.files)
    }

    /// [`Self::put`] at a path that the user did not name. A file there must be one that `is_own`.
    pub fn put_unnamed(&mut self, path: &Path, content: Content, is_own: fn(&[u8]) -> bool) -> Result<()> {
        if let Content::File(bytes) = &content
            && !self.force
            && path.is_file()
            && !read_file(path).is_ok_and(|old| old == *bytes || is_own(&old))
        {
            self.conflicts.push(path.to_owned());
            self.offers_to_keep = false;
        }
        self.put(path, content)
    }

    fn put_folder(&mut self, root: &Path, folder: Folder) -> Result<()> {
        let real_root = resolved(root);
        let removed = folder.removed.into_iter().map(|name| (name, None));
        for (name, bytes) in folder.files.into_iter().map(|(name, bytes)| (name, Some(bytes))).chain(removed) {
            let path = inside(root, &name)?;
            for step in path.ancestors().take_while(|step| *step != root) {
                let leads_out =
                    step.is_symlink() && !step.canonicalize().is_ok_and(|real| real.starts_with(&real_root));
                if leads_out && !self.allow_outside && (bytes.is_none() || fs::read(&path).ok() != bytes) {
                    return Err(link_leads_outside(step));
                }
            }
            // Functions come by the thousand, and hold nothing of the user's.
            let precious = !name.ends_with(".mcfunction");
            self.add(path, Change { bytes, output: root.to_owned(), precious })?;
        }
        for name in &folder.conflicts {
            self.conflicts.push(inside(root, name)?);
        }
        Ok(())
    }

    fn check_conflicts(&self) -> Result<()> {
        let names = self.conflicts.iter().map(|path| path.display().to_string().replace('\\', "/"));
        let Some(error) =
            warning_listing(names, "this would destroy what was changed by hand, or what another program wrote")
        else {
            return Ok(());
        };
        let keep =
            if self.offers_to_keep { ", or --keep-edits to write all the rest" } else { ", or choose another output" };
        let error =
            error.with_code("output").with_cure(format!("give --force to overwrite it{keep}; no output was changed"));
        Err(error.in_file(&self.conflicts[0]))
    }

    fn add(&mut self, path: PathBuf, change: Change) -> Result<()> {
        if self.files.get(&path).is_some_and(|earlier| earlier.bytes.is_some() && earlier.bytes != change.bytes) {
            return Err(refuse(&path, "two outputs have this path"));
        }
        self.files.insert(path, change);
        Ok(())
    }

    fn check_inputs(&self) -> Result<()> {
        let inputs: Vec<PathBuf> = self.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        for (path, change) in &self.files {
            let Ok(real) = path.canonicalize() else { continue };
            // An output may lie inside a pack that was read, but must not be written over that pack.
            let covers = |input: &Path| change.output.canonicalize().is_ok_and(|output| input.starts_with(output));
            if inputs.iter().any(|input| real.starts_with(input) && (real == *input || covers(input))) {
                return Err(overwrites_input(path));
            }
        }
        Ok(())
    }
}

/// The refusal to write to `path`, which is an input.
pub fn overwrites_input(path: &Path) -> Diagnostic {
    refuse(path, "it is an input, and the output would overwrite it")
}

fn refuse(path: &Path, why: &str) -> Diagnostic {
    Diagnostic::new(why).with_code("output").with_cure("choose another output with -o").in_file(path)
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let help = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space; no output was changed",
        io::ErrorKind::PermissionDenied => "make it writable and close programs that hold it; no output was changed",
        _ => "choose another output with -o; no output was changed",
    };
    Diagnostic::new(format!("cannot write it: {error}")).with_code("io").with_cure(help).in_file(path)
}

/// `name` under `root`. Names derive from inputs, so one that could lead elsewhere on any system is refused.
fn inside(root: &Path, name: &str) -> Result<PathBuf> {
    let plain = |part: &str| {
        !part.contains('\\') && matches!(Path::new(part).components().collect::<Vec<_>>()[..], [Component::Normal(_)])
    };
    let parts = name.trim_end_matches('/').split('/');
    if !parts.clone().all(plain) {
        return Err(Diagnostic::new(format!("the name {name:?} leads out of the output folder")).in_file(root));
    }
    Ok(parts.fold(root.to_owned(), |path, part| path.join(part)))
}

/// The path of an output that goes beside `output`: `out/boxer.molang.json` for `out/boxer.animc` and `.molang.json`.
pub fn beside(output: &Path, suffix: &str) -> PathBuf {
    let output = with_name(output);
    let name = if OutputFormat::of_path(&output).is_some() { output.file_stem() } else { output.file_name() };
    let mut name = name.unwrap_or_default().to_owned();
    name.push(suffix);
    output.with_file_name(name)
}

/// The path spelled so that it ends in a name, which `.` and `..` do not.
pub fn with_name(path: &Path) -> PathBuf {
    if path.file_name().is_some() { path.to_owned() } else { real_path(path) }
}

/// The one spelling of a path that exists, through any links; else the path as it is.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests;
