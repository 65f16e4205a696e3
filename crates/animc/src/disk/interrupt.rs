//! Holds back Ctrl-C, `kill` and the closing of the terminal while files are being replaced.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::signal;
use signal_hook::{flag, low_level};

struct Signals {
    /// Whether a signal may end the process at once.
    idle: Arc<AtomicBool>,
    /// The signal that came, or 0.
    pending: Arc<AtomicUsize>,
}

// Without a handler a signal acts as it always does, so a failure to register one is no reason to stop.
static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { idle: Arc::new(AtomicBool::new(true)), pending: Arc::default() };
    for number in ending_signals() {
        let _ = flag::register_usize(number, Arc::clone(&signals.pending), number as usize);
        let _ = flag::register_conditional_default(number, Arc::clone(&signals.idle));
    }
    // With a handler, a file that grows past `ulimit -f` gives an error instead of ending the process.
    #[cfg(unix)]
    let _ = flag::register(signal::SIGXFSZ, Arc::default());
    signals
});

#[cfg(not(unix))]
fn ending_signals() -> impl Iterator<Item = i32> {
    [signal::SIGINT, signal::SIGTERM].into_iter()
}

/// One that is ignored, as SIGHUP is under `nohup`, must stay so.
#[cfg(unix)]
#[allow(unsafe_code)]
fn ending_signals() -> impl Iterator<Item = i32> {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let is_ignored = |number: i32| unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
    };
    [signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT]
        .into_iter()
        .filter(move |&number| !is_ignored(number))
}

/// Delivers a signal that was held back when it is dropped.
pub(super) struct Held(());

pub(super) fn hold() -> Held {
    SIGNALS.idle.store(false, Ordering::SeqCst);
    Held(())
}

impl Drop for Held {
    fn drop(&mut self) {
        SIGNALS.idle.store(true, Ordering::SeqCst);
        if let number @ 1.. = SIGNALS.pending.swap(0, Ordering::SeqCst) {
            let _ = low_level::emulate_default_handler(number as i32);
        }
    }
}
