//! The files that an input names, such as buffers and images.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use animc_core::{Diagnostic, Result};

/// Opens files by their paths from an input's folder, and keeps the input from reaching out of it.
#[derive(Debug)]
pub struct LinkedFiles {
    folder: PathBuf,
    allow_outside: bool,
    opened: RefCell<Vec<PathBuf>>,
}

impl LinkedFiles {
    /// For the input at this path.
    pub fn beside(input: &Path, allow_outside: bool) -> Self {
        let folder = input.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self { folder: folder.to_owned(), allow_outside, opened: RefCell::default() }
    }

    /// At most `limit` bytes of the file, or `None` if there is no such file.
    ///
    /// # Errors
    /// If it lies outside the folder, or cannot be read.
    pub fn read(&self, name: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let Some(path) = self.locate(name)? else { return Ok(None) };
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes));
        read.map_err(|error| refuse(format!("cannot read {name:?}: {error}"), "check the file's permissions"))?;
        self.opened.borrow_mut().push(path);
        Ok(Some(bytes))
    }

    /// The files that were read.
    pub fn opened(&self) -> Vec<PathBuf> {
        self.opened.borrow().clone()
    }

    fn locate(&self, name: &str) -> Result<Option<PathBuf>> {
        let outside = || {
            let message = format!("{name:?} lies outside the folder of this file");
            refuse(message, "move it into the folder, or pass --allow-outside if you trust this file")
        };
        // Exporters on Windows write backslashes.
        let relative = PathBuf::from(name.replace('\\', "/"));
        // Judged before the disk is asked, since on Windows a mere look at `//host/share` goes to the network.
        if !self.allow_outside && climbs_out(&relative) {
            return Err(outside());
        }
        let Some(path) = self.folder.join(relative).canonicalize().ok().filter(|path| path.is_file()) else {
            return Ok(None);
        };
        let inside = self.folder.canonicalize().is_ok_and(|folder| path.starts_with(folder));
        if inside || self.allow_outside { Ok(Some(path)) } else { Err(outside()) }
    }
}

fn refuse(message: String, help: &str) -> Diagnostic {
    Diagnostic::new(message).with_code("uri").with_cure(help)
}

fn climbs_out(path: &Path) -> bool {
    let depth = path.components().try_fold(0_usize, |depth, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_none()
}
