//! Makes runs that merge into one output take turns, from reading it to replacing it.
//!
//! The lock is a file in the system's temporary folder, so that an output need not exist and gains no file. The system
//! releases it however the process ends.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use animc_core::Diagnostic;
use animc_files::record::fingerprint;
use animc_files::resolved;
use same_file::Handle;

use crate::report::Reporter;

/// Holds some outputs until it is dropped.
pub struct Lock(Vec<(PathBuf, Handle)>);

impl Lock {
    /// Waits until no other run holds any of `outputs`.
    pub fn take(outputs: &[PathBuf], reporter: &Reporter) -> Self {
        let file_for = |output: &Path| {
            let key = fingerprint(resolved(output).to_string_lossy().to_lowercase().as_bytes());
            std::env::temp_dir().join(format!("animc-{key}.lock"))
        };
        // In one order for all runs, so that no two wait for each other.
        let files: BTreeMap<PathBuf, &PathBuf> = outputs.iter().map(|output| (file_for(output), output)).collect();
        let mut lock = Self(Vec::new());
        for (path, output) in files {
            match acquire(&path, || reporter.note(&format!("waiting for another run that writes {}", output.display())))
            {
                Ok(handle) => lock.0.push((path, handle)),
                Err(error) => {
                    let warning =
                        Diagnostic::new(format!("cannot lock it against other runs, with {}: {error}", path.display()));
                    reporter.warn(&warning.with_cure("set TMPDIR to a folder that you can write to").in_file(output));
                }
            }
        }
        lock
    }
}

fn acquire(path: &Path, on_wait: impl FnOnce()) -> io::Result<Handle> {
    let mut on_wait = Some(on_wait);
    loop {
        // Another user's file can be locked, though not written.
        let file = File::open(path).or_else(|_| File::options().append(true).create(true).read(true).open(path))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                on_wait.take().into_iter().for_each(|tell| tell());
                file.lock()?;
            }
        }
        // The last holder may have removed the file meanwhile.
        let handle = Handle::from_file(file)?;
        if Handle::from_path(path).is_ok_and(|current| current == handle) {
            return Ok(handle);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Windows may refuse to open a file that was removed while another process has it open.
        for (path, _) in self.0.iter().filter(|_| cfg!(unix)) {
            let _ = fs::remove_file(path);
        }
    }
}
