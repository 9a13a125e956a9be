//! Ctrl-C.
//!
//! It ends the process at once, unless a [`DeferredInterrupt`] is alive. Then the first press only
//! raises a flag, so that the command can stop at a whole generation and save it. A second press
//! gives up on that too.

use crate::failure::INTERRUPTED_CODE;
use lidka::CancelFlag;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// After a second press, the time that a write gets to remove its temporary file.
const CLEAN_UP_TIME: Duration = Duration::from_millis(500);

static FIRST_PRESS: LazyLock<CancelFlag> = LazyLock::new(CancelFlag::new);
static SECOND_PRESS: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

/// Takes over Ctrl-C for the rest of the process.
pub(crate) fn catch_interrupts() {
    // Without a handler Ctrl-C still ends the process, which is no reason to refuse the job.
    let _ = ctrlc::set_handler(|| {
        if DEFERRALS.load(SeqCst) > 0 {
            if !FIRST_PRESS.is_cancelled() {
                return FIRST_PRESS.cancel();
            }
            SECOND_PRESS.store(true, SeqCst);
            std::thread::sleep(CLEAN_UP_TIME);
        }
        std::process::exit(INTERRUPTED_CODE.into());
    });
}

pub(crate) fn pressed_twice() -> bool {
    SECOND_PRESS.load(SeqCst)
}

/// While this is alive, the first Ctrl-C raises a flag and does not end the process.
#[derive(Debug)]
pub(crate) struct DeferredInterrupt(());

impl DeferredInterrupt {
    /// Starts deferring.
    pub(crate) fn begin() -> Self {
        DEFERRALS.fetch_add(1, SeqCst);
        Self(())
    }

    /// The flag that Ctrl-C raises.
    pub(crate) fn flag(&self) -> &'static CancelFlag {
        &FIRST_PRESS
    }
}

impl Drop for DeferredInterrupt {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}
