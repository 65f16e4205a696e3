//! Replaces files so that no failure leaves one half written.
//!
//! Every new file is first written whole under a hidden name beside its place, and a new folder likewise. Only when
//! all are there are they renamed into place, which needs no space. If a rename fails, the earlier ones are undone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use animc_core::Result;

use super::{Change, interrupt, real_path, unwritable};

/// A hidden file this old belongs to no commit that still runs: a killed process left it.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// The files that this process has changed. Its lock also lets only one commit run at a time.
static TOUCHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The real paths of the files that were written or removed since the last call.
pub fn take_touched() -> BTreeSet<PathBuf> {
    std::mem::take(&mut TOUCHED.lock().unwrap_or_else(PoisonError::into_inner))
}

/// One rename or removal, with what it takes to undo it.
struct Step {
    place: PathBuf,
    /// The hidden file or folder that takes the place; `None` empties it.
    staged: Option<PathBuf>,
    old: Option<Vec<u8>>,
}

impl Drop for Step {
    fn drop(&mut self) {
        self.staged.iter().for_each(|staged| remove(staged));
    }
}

pub(super) fn commit(files: &BTreeMap<PathBuf, Change>) -> Result<()> {
    let mut touched = TOUCHED.lock().unwrap_or_else(PoisonError::into_inner);
    let _held = interrupt::hold();
    let mut steps = Vec::new();
    for (path, change) in files {
        stage(path, change, &mut steps).map_err(|error| unwritable(path, &error))?;
    }
    // New files first and removals last: should the process be killed in between, nothing refers to a missing file.
    steps.sort_by_key(|step| (step.staged.is_none(), step.old.is_some()));
    for done in 0..steps.len() {
        if let Err(error) = steps[done].apply() {
            steps[..done].iter().for_each(Step::undo);
            return Err(unwritable(&steps[done].place, &error));
        }
    }
    for (path, change) in files {
        touched.insert(real_path(path));
        if change.bytes.is_none() {
            let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != change.output);
            // Stops at the first that still holds something.
            let _ = folders.try_for_each(fs::remove_dir);
        }
    }
    Ok(())
}

fn stage(path: &Path, change: &Change, steps: &mut Vec<Step>) -> io::Result<()> {
    let read_only = || Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    let Some(bytes) = &change.bytes else {
        if fs::metadata(path)?.permissions().readonly() {
            return read_only();
        }
        steps.push(Step { place: path.to_owned(), staged: None, old: fs::read(path).ok() });
        return Ok(());
    };
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => stage_new(path, bytes, &change.output, steps),
        Err(error) => Err(error),
        // A device or a pipe, such as /dev/null, must not be replaced by a file.
        Ok(found) if !found.is_file() => fs::write(path, bytes),
        Ok(found) => {
            let old = fs::read(path)?;
            if old == *bytes {
                return Ok(());
            }
            if found.permissions().readonly() {
                return read_only();
            }
            // The real path, so that a link stays a link.
            let place = real_path(path);
            let (staged, mut file) = create_hidden(&place, |path| File::create_new(path))?;
            steps.push(Step { place, staged: Some(staged), old: Some(old) });
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(found.permissions());
            file.write_all(bytes)?;
            if change.precious { file.sync_data() } else { Ok(()) }
        }
    }
}

fn stage_new(path: &Path, bytes: &[u8], output: &Path, steps: &mut Vec<Step>) -> io::Result<()> {
    let missing = path.ancestors().take_while(|folder| folder.starts_with(output) && !folder.exists());
    let place = missing.last().unwrap_or(path).to_owned();
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    let within = path.strip_prefix(&place).unwrap_or(path);
    if within.as_os_str().is_empty() {
        let (staged, mut file) = create_hidden(&place, |path| File::create_new(path))?;
        steps.push(Step { place, staged: Some(staged), old: None });
        return file.write_all(bytes);
    }
    let staged = match steps.iter().rfind(|step| step.place == place).and_then(|step| step.staged.clone()) {
        Some(staged) => staged,
        None => {
            let (staged, ()) = create_hidden(&place, |path| fs::create_dir(path))?;
            steps.push(Step { place, staged: Some(staged.clone()), old: None });
            staged
        }
    };
    let path = staged.join(within);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, bytes)
}

/// Creates a hidden neighbour of `place`. Its name is the same in every run, so that the next finds one that was left.
fn create_hidden<T>(place: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(PathBuf, T)> {
    let name: String = place.file_name().unwrap_or_default().to_string_lossy().chars().take(48).collect();
    let mut number = 0_u32;
    loop {
        let path = place.with_file_name(format!(".{name}.{number}.animc-tmp"));
        let age = fs::symlink_metadata(&path).and_then(|found| found.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > ABANDONED_AFTER) {
            remove(&path);
        }
        match create(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return Ok((path, created?)),
        }
    }
}

/// Removes a file or folder that this module made, as far as it can.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// On Windows, a virus scanner or an indexer holds a new file for a moment, in which it cannot be renamed.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let retries = if cfg!(windows) { 7 } else { 0 };
    for attempt in 0..retries {
        if fs::rename(from, to).is_ok() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(10 << attempt));
    }
    fs::rename(from, to)
}

impl Step {
    fn apply(&mut self) -> io::Result<()> {
        match &self.staged {
            Some(staged) => rename(staged, &self.place)?,
            None => return fs::remove_file(&self.place),
        }
        self.staged = None;
        Ok(())
    }

    fn undo(&self) {
        match &self.old {
            Some(old) => drop(fs::write(&self.place, old)),
            None => remove(&self.place),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_that_were_applied_can_be_undone() {
        let folder = tempfile::tempdir().unwrap();
        let [replaced, removed, added] = ["replaced", "removed", "new/added"].map(|name| folder.path().join(name));
        fs::write(&replaced, "old").unwrap();
        fs::write(&removed, "gone").unwrap();
        let mut steps = Vec::new();
        for (path, bytes) in [(&replaced, Some(b"new".to_vec())), (&removed, None), (&added, Some(b"more".to_vec()))] {
            stage(path, &Change { bytes, output: folder.path().to_owned(), precious: true }, &mut steps).unwrap();
        }
        let contents = || [&replaced, &removed, &added].map(|path| fs::read_to_string(path).unwrap_or_default());
        assert_eq!(contents(), ["old", "gone", ""]);
        steps.iter_mut().for_each(|step| step.apply().unwrap());
        assert_eq!(contents(), ["new", "", "more"]);
        steps.iter().for_each(Step::undo);
        assert_eq!(contents(), ["old", "gone", ""]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn what_a_killed_run_left_is_cleared_and_what_a_live_one_holds_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let create = || create_hidden(&folder.path().join("a.animc"), |path| File::create_new(path)).unwrap();
        let (first, file) = create();
        assert_ne!(create().0, first);
        file.set_modified(std::time::SystemTime::now() - ABANDONED_AFTER * 2).unwrap();
        drop(file);
        assert_eq!(create().0, first);
    }
}
