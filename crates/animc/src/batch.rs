//! Many inputs at once, reported in their order.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use animc_core::{Diagnostic, Result};

use crate::report::Reporter;

/// Turns a panic into an error, so that the exit status and the JSON document keep their promises.
pub fn catching_bugs<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Diagnostic::new("animc failed through a fault of its own")
            .with_cure("report it, with the input and the lines above"))
    })
}

/// Runs `work` on each job, on all cores if `parallel`, and hands the results to `report` in the jobs' order. It
/// reports errors itself.
pub fn run<J: AsRef<Path> + Sync, R: Send>(
    jobs: &[J],
    parallel: bool,
    reporter: &Reporter,
    work: impl Fn(&J) -> Result<R> + Sync,
    mut report: impl FnMut(&J, R),
) {
    let bar = reporter.progress(jobs.len());
    let work = |job: &J| {
        bar.set_message(job.as_ref().display().to_string());
        // Should one input meet a bug, the others are still done.
        let result = catching_bugs(|| work(job));
        bar.inc(1);
        result
    };
    let mut report = |job: &J, result: Result<R>| match result {
        Ok(done) => report(job, done),
        Err(error) => reporter.error(&error.in_file(job)),
    };
    if jobs.len() < 2 || !parallel {
        return jobs.iter().for_each(|job| report(job, work(job)));
    }
    // Threads of its own: a rayon worker that waits for one job's clips would start further jobs, and hold them all.
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for sender in vec![sender; rayon::current_num_threads().min(jobs.len())] {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                taken
                    .take_while(|&index| index < jobs.len())
                    .try_for_each(|index| sender.send((index, work(&jobs[index]))))
            });
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                report(&jobs[due], result);
                due += 1;
            }
        }
    });
}
