//! Working without the GIL, and stopping when a signal handler raises an exception.
//!
//! Python runs its handlers only when asked, with the GIL held. The library's progress reports, its
//! checks while it converts a pattern, and each read or write are the chances to ask.

use crate::convert::OrRaise;
use lidka::{CancelFlag, Control, Options};
use pyo3::prelude::*;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Taking the GIL from a busy thread costs 5 ms.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(50);

pub(crate) struct Watch {
    last_look: Mutex<Instant>,
    raised: Mutex<Option<PyErr>>,
    flag: CancelFlag,
}

/// Runs `job` with the GIL released.
pub(crate) fn run<T: Send>(
    py: Python,
    job: impl FnOnce(&Arc<Watch>) -> lidka::Result<T> + Send,
) -> PyResult<T> {
    let last_look = Mutex::new(Instant::now());
    let watch = Arc::new(Watch { last_look, raised: Mutex::new(None), flag: CancelFlag::new() });
    let outcome = py.detach(|| job(&watch));
    let raised = watch.raised.lock().unwrap_or_else(PoisonError::into_inner).take();
    raised.map_or_else(|| outcome.or_raise(), Err)
}

impl Watch {
    pub(crate) fn control(&self) -> Control<'_> {
        Control::new().cancel_flag(&self.flag).on_progress(|_| self.look_if_due())
    }

    pub(crate) fn options(self: &Arc<Self>, options: &Options) -> Options {
        let watch = self.clone();
        lidka::internal::cancelled_by(options, move || watch.is_interrupted())
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.look_if_due();
        self.flag.is_cancelled()
    }

    pub(crate) fn stream<S>(&self, stream: S) -> Watched<'_, S> {
        Watched { watch: self, stream }
    }

    fn look_if_due(&self) {
        let mut last_look = self.last_look.lock().unwrap_or_else(PoisonError::into_inner);
        if last_look.elapsed() >= TIME_BETWEEN_LOOKS {
            self.look();
            *last_look = Instant::now();
        }
    }

    fn look(&self) {
        // There is no attaching while the interpreter shuts down under a daemon thread.
        if let Some(Err(exception)) = Python::try_attach(|py| py.check_signals()) {
            self.raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(exception);
            self.flag.cancel();
        }
    }
}

/// A reader or writer that fails once the call is interrupted.
pub(crate) struct Watched<'a, S> {
    watch: &'a Watch,
    stream: S,
}

impl<S> Watched<'_, S> {
    fn pass<T>(&mut self, call: impl FnOnce(&mut S) -> io::Result<T>) -> io::Result<T> {
        if self.watch.is_interrupted() {
            return Err(io::Error::other("interrupted"));
        }
        // A signal that ends a wait on a pipe must be seen before the caller waits again.
        call(&mut self.stream).inspect_err(|_| self.watch.look())
    }
}

impl<S: Read> Read for Watched<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pass(|stream| stream.read(buffer))
    }
}

impl<S: Write> Write for Watched<'_, S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pass(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass(Write::flush)
    }
}
