//! Ctrl-C, SIGTERM and SIGHUP, which all mean the same but for the exit code.
//!
//! They end the process at once, unless a [`DeferredInterrupt`] is alive. Then the first only
//! raises a flag, so that the command can tidy up or save its work. A second Ctrl-C gives up on
//! that. Other signals do not, since `timeout` and a closing terminal each send theirs twice.

use lidka::CancelFlag;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// The exit code after Ctrl-C. Like that of any signal, it is 128 more than the signal's number.
pub const CTRL_C_CODE: u8 = 130;

/// The time that a command gets to end by itself when it has nothing to save, or may not save it.
const CLEAN_UP_TIME: Duration = Duration::from_millis(700);

/// A Ctrl-C that follows this soon is the same one, passed on by a parent process.
const ECHO_TIME: Duration = Duration::from_millis(100);

static FLAG: LazyLock<CancelFlag> = LazyLock::new(CancelFlag::new);
/// The exit code of the first signal, and when it came.
static FIRST_SIGNAL: OnceLock<(u8, Instant)> = OnceLock::new();
static PRESSED_TWICE: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static SAVERS: AtomicUsize = AtomicUsize::new(0);

/// Takes over the signals for the rest of the process. Without a handler they still end it, which
/// is no reason to refuse the job.
#[cfg(unix)]
pub fn catch_interrupts() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let caught = [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP));
    let (ready, is_ready) = std::sync::mpsc::channel::<()>();
    // Only a thread that has started may take the signals over.
    let _ = std::thread::Builder::new().spawn(move || {
        let Ok(mut signals) = signal_hook::iterator::Signals::new(caught) else { return };
        drop(ready);
        signals.forever().for_each(|signal| answer(128 + signal as u8));
    });
    let _ = is_ready.recv();
}

/// Takes over Ctrl-C for the rest of the process.
#[cfg(not(unix))]
pub fn catch_interrupts() {
    let _ = ctrlc::set_handler(|| answer(CTRL_C_CODE));
}

/// Whether SIGHUP was to be ignored. Only Linux tells that to safe code, but `nohup` also takes
/// standard error off the terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    ignored.map_or_else(|| !std::io::stderr().is_terminal(), |mask| mask & 1 == 1)
}

fn answer(code: u8) {
    let &(first_code, first_time) = FIRST_SIGNAL.get_or_init(|| (code, Instant::now()));
    if code == CTRL_C_CODE && first_time.elapsed() > ECHO_TIME {
        PRESSED_TWICE.store(true, SeqCst);
    }
    FLAG.cancel();
    if is_abandoned() {
        if DEFERRALS.load(SeqCst) > 0 {
            std::thread::sleep(CLEAN_UP_TIME);
        }
        std::process::exit(first_code.into());
    }
}

/// The exit code of the signal that has come, if one has.
pub fn signal_code() -> Option<u8> {
    FIRST_SIGNAL.get().map(|&(code, _)| code)
}

/// The flag that the first signal raises.
pub fn interrupt_flag() -> &'static CancelFlag {
    &FLAG
}

/// Whether a write is to be given up.
pub(crate) fn is_abandoned() -> bool {
    FLAG.is_cancelled() && (SAVERS.load(SeqCst) == 0 || PRESSED_TWICE.load(SeqCst))
}

/// While this is alive, a signal raises the flag and does not end the process at once.
#[derive(Debug)]
pub struct DeferredInterrupt {
    is_saving: bool,
}

impl DeferredInterrupt {
    /// The command gets a moment to say where it stopped, or to remove a temporary file.
    pub fn briefly() -> Self {
        DEFERRALS.fetch_add(1, SeqCst);
        Self { is_saving: false }
    }

    /// The command gets as long as it needs to save its work.
    pub fn until_saved() -> Self {
        SAVERS.fetch_add(1, SeqCst);
        DEFERRALS.fetch_add(1, SeqCst);
        Self { is_saving: true }
    }
}

impl Drop for DeferredInterrupt {
    fn drop(&mut self) {
        SAVERS.fetch_sub(self.is_saving.into(), SeqCst);
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}
