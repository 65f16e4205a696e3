//! `--watch`: runs a command again whenever one of its inputs is saved.
//!
//! It compares sizes and times a few times a second. Unlike the systems' notifications, that also works on network
//! drives, in containers, and with editors that save by replacing the file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use animc_core::Result;
use animc_files::{files_under, is_hidden};

use crate::disk;
use crate::report::{Reporter, Status};

const PAUSE: Duration = Duration::from_millis(150);

/// When each file was changed, and its size.
type Snapshot = BTreeMap<PathBuf, (SystemTime, u64)>;

/// Runs `round` once, or with `watch` again after each change, until the user interrupts.
///
/// A round adds the files and folders that it reads to the list it is given, each as soon as it knows them, so that
/// mending a broken input starts the next round too. What `disk::Changes` writes starts none.
pub fn repeat(
    watch: bool,
    reporter: &Reporter,
    mut round: impl FnMut(&mut Vec<PathBuf>) -> Result<Status>,
) -> Result<Status> {
    repeat_on_changes(watch, reporter, |watched, _| round(watched))
}

/// [`repeat`], telling each round which files changed since the one before.
pub fn repeat_on_changes(
    watch: bool,
    reporter: &Reporter,
    mut round: impl FnMut(&mut Vec<PathBuf>, &BTreeSet<PathBuf>) -> Result<Status>,
) -> Result<Status> {
    let (mut watched, mut changed, mut before) = (Vec::new(), BTreeSet::new(), Snapshot::new());
    loop {
        let started = SystemTime::now();
        let outcome = round(&mut watched, &changed);
        if !watch || watched.is_empty() {
            return outcome;
        }
        watched.sort();
        watched.dedup();

        let (after, ours) = (snapshot(&watched), disk::take_touched());
        let round_time = started..=SystemTime::now();
        let saved_meanwhile = after.iter().filter(|&(path, stamp)| {
            before.get(path).map_or(round_time.contains(&stamp.0), |earlier| earlier != stamp)
                && !ours.contains(&disk::real_path(path))
        });
        changed = saved_meanwhile.map(|(path, _)| path.clone()).collect();
        reporter.finish(outcome);
        reporter.note("watching for changes; Ctrl-C stops");
        before = wait(&watched, after, &mut changed);
    }
}

/// Waits until something has changed and has then lain still for a moment, since a large save takes a while.
fn wait(watched: &[PathBuf], mut last: Snapshot, changed: &mut BTreeSet<PathBuf>) -> Snapshot {
    let mut pause = PAUSE;
    loop {
        sleep(pause);
        let started = Instant::now();
        let now = snapshot(watched);
        // A large folder is looked at less often, to leave the processor to the user.
        pause = PAUSE.max(started.elapsed() * 20);
        if now == last && !changed.is_empty() {
            return now;
        }
        changed.extend(last.keys().chain(now.keys()).filter(|&path| last.get(path) != now.get(path)).cloned());
        last = now;
    }
}

fn snapshot(watched: &[PathBuf]) -> Snapshot {
    let files = watched.iter().flat_map(|path| files_under(path, |entry| !is_hidden(entry)).unwrap_or_default());
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((path, (metadata.modified().ok()?, metadata.len())))
    };
    files.filter_map(stamp).collect()
}
