//! Stopping a long call and hearing how it is going.
//!
//! Allowances and reports go by counted *work*, in units of very roughly a nanosecond on one core.

use crate::{Error, ErrorKind, Int, Result};
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const WORK_BETWEEN_REPORTS: u64 = 10_000_000;

/// A flag that any thread, or a signal handler, can raise to stop a call.
#[derive(Clone, Debug, Default)]
pub struct CancelFlag(Arc<AtomicBool>);

impl CancelFlag {
    /// A flag that is not raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Raises the flag, for good and for all its clones.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether the flag has been raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Says whether the call has been cancelled, to work that has no [`Control`] to ask.
#[derive(Clone)]
pub(crate) struct CancelCheck(pub(crate) Arc<dyn Fn() -> bool + Send + Sync>);

// Public types hold a check and must keep these traits. A check that panics leaves no state here.
impl UnwindSafe for CancelCheck {}
impl RefUnwindSafe for CancelCheck {}

impl fmt::Debug for CancelCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CancelCheck")
    }
}

/// How far a call has come.
#[derive(Clone, Debug)]
pub struct Progress {
    reached: Int,
    work: u64,
}

impl Progress {
    /// The last finished generation or, in a soup search, the number of finished soups.
    pub fn reached(&self) -> &Int {
        &self.reached
    }

    /// The work done under this [`Control`], in units of very roughly a nanosecond. It grows even
    /// while one leap of many generations is unfinished.
    pub fn work(&self) -> u64 {
        self.work
    }
}

type Callback<'a> = Box<dyn FnMut(&Progress) + Send + 'a>;

/// Cancellation, a work allowance and progress reports for a long call.
///
/// ```
/// use lidka::{CancelFlag, Control};
///
/// let flag = CancelFlag::new();
/// let control = Control::new()
///     .cancel_flag(&flag)
///     .on_progress(|progress| eprintln!("generation {}", progress.reached()));
/// ```
pub struct Control<'a> {
    flag: Option<CancelFlag>,
    callback: Option<Callback<'a>>,
    work: u64,
    work_limit: u64,
    next_report: u64,
    /// The work that may still be done after the flag has been raised.
    grace: u64,
    /// Reported in place of how far an inner job has come.
    outer_progress: Option<Int>,
    /// Whether the choice of engine may go by the clock, which makes the work of a call vary.
    pub(crate) may_use_clock: bool,
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self {
            flag: None,
            callback: None,
            work: 0,
            work_limit: u64::MAX,
            next_report: WORK_BETWEEN_REPORTS,
            grace: 0,
            outer_progress: None,
            may_use_clock: true,
        }
    }
}

impl<'a> Control<'a> {
    /// Lets a call run to its end, unobserved.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops with [`ErrorKind::Cancelled`] soon after `flag` is raised.
    #[must_use]
    pub fn cancel_flag(mut self, flag: &CancelFlag) -> Self {
        self.flag = Some(flag.clone());
        self
    }

    /// Stops with [`ErrorKind::Paused`] soon after this much more [work](Progress::work).
    ///
    /// [`Universe::advance_to`](crate::Universe::advance_to) and
    /// [`search`](crate::analysis::search) make some headway each time and keep it, so with fresh
    /// allowances they come to the end. Every other call would start afresh.
    ///
    /// Under an allowance, engines are compared by their work and not by the clock. So on one
    /// thread, a call pauses at the same point however busy the machine is.
    #[must_use]
    pub fn allowance(mut self, work: u64) -> Self {
        (self.work_limit, self.may_use_clock) = (self.work.saturating_add(work), false);
        self
    }

    /// Calls `callback` about a hundred times a second, on the calling thread.
    #[must_use]
    pub fn on_progress(mut self, callback: impl FnMut(&Progress) + Send + 'a) -> Self {
        self.callback = Some(Box::new(callback));
        self
    }

    /// Counts work that has just been done, and says whether to go on. Call it after the work, not
    /// before, so that a call with no allowance left still makes headway.
    #[inline]
    pub(crate) fn spend(&mut self, work: u64, reached: impl FnOnce() -> Int) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work >= self.next_report {
            self.next_report = self.work.saturating_add(WORK_BETWEEN_REPORTS);
            if let Some(callback) = &mut self.callback {
                let reached = self.outer_progress.clone().unwrap_or_else(reached);
                callback(&Progress { reached, work: self.work });
            }
        }
        if self.is_cancelled() {
            self.grace = self.grace.saturating_sub(work);
            if self.grace == 0 {
                return Err(Error::cancelled());
            }
        }
        if self.is_used_up() {
            Err(Error::new(ErrorKind::Paused, "the work allowance is used up"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.flag.as_ref().is_some_and(CancelFlag::is_cancelled)
    }

    /// A check of the flag. There is none while [`without_pause`](Self::without_pause) lets a job
    /// work on after a cancel.
    pub(crate) fn cancel_check(&self) -> Option<CancelCheck> {
        let flag = self.flag.clone().filter(|_| self.grace == 0)?;
        Some(CancelCheck(Arc::new(move || flag.is_cancelled())))
    }

    pub(crate) fn work_done(&self) -> u64 {
        self.work
    }

    pub(crate) fn work_left(&self) -> u64 {
        self.work_limit.saturating_sub(self.work)
    }

    pub(crate) fn is_used_up(&self) -> bool {
        self.work > self.work_limit
    }

    /// Runs `job` with at most `work` more. `Ok(None)` means that this cap stopped it, rather than
    /// the caller's own allowance.
    pub(crate) fn capped<T>(
        &mut self,
        work: u64,
        job: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let outer_limit = self.work_limit;
        self.work_limit = outer_limit.min(self.work.saturating_add(work));
        let outcome = job(self);
        self.work_limit = outer_limit;
        match outcome {
            Err(error) if error.kind() == ErrorKind::Paused && !self.is_used_up() => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs a search that the call can do without. It gives up after `work`, or at a limit on
    /// memory or size.
    pub(crate) fn attempt<T>(
        &mut self,
        work: u64,
        search: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        // Whether the search ends within this work must not depend on how busy the machine is.
        let may_use_clock = std::mem::take(&mut self.may_use_clock);
        let outcome = self.capped(work, search);
        self.may_use_clock = may_use_clock;
        match outcome {
            Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::Limit) => Ok(None),
            outcome => outcome.map(Option::flatten),
        }
    }

    /// Runs `job` while reports say that the call has come to `reached`.
    pub(crate) fn reporting<T>(&mut self, reached: Int, job: impl FnOnce(&mut Self) -> T) -> T {
        let is_outermost = self.outer_progress.replace(reached).is_none();
        let outcome = job(self);
        self.outer_progress.take_if(|_| is_outermost);
        outcome
    }

    /// Runs a job that cannot be taken up again, so the allowance does not stop it. A cancel does,
    /// after `grace` more work. Meanwhile, reports say that the call has come to `reached`.
    pub(crate) fn without_pause<T>(
        &mut self,
        reached: Int,
        grace: u64,
        job: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (outer_limit, outer_grace) = (self.work_limit, self.grace);
        (self.work_limit, self.grace) = (u64::MAX, self.grace.max(grace));
        let outcome = self.reporting(reached, job);
        (self.work_limit, self.grace) = (outer_limit, self.grace.min(outer_grace));
        outcome
    }
}

impl fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("work", &self.work).finish_non_exhaustive()
    }
}
