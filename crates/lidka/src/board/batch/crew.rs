//! Dealing a call's boards out to threads.
//!
//! Threads take parcels of whole groups from one queue. Only the calling thread has the caller's
//! [`Control`]; whichever thread fails raises a flag that stops the others.

use super::{Batch, Group, WORK_PER_COPIED_CELL};
use crate::{CancelFlag, Control, ErrorKind, Int, Result, parallel};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const WORK_PER_PARCEL: f64 = 20_000.0;
/// Starting a thread takes about 50 µs.
const WORK_PER_THREAD: f64 = 200_000.0;
/// The dense engine can share a board of this size among threads.
const LEAST_DIVIDED_CELLS: usize = 1 << 18;
const WAIT_BETWEEN_REPORTS: Duration = Duration::from_millis(5);

/// Some boards, and their place in each frame.
struct Parcel<'a> {
    /// `None` if the first frame holds them.
    source: Option<&'a [u8]>,
    frames: Vec<&'a mut [u8]>,
}

impl Parcel<'_> {
    fn take_front(&mut self, most_cells: usize) -> Option<Self> {
        let front = ..self.frames[0].len().min(most_cells);
        (front.end > 0).then(|| Self {
            source: self.source.as_mut().and_then(|source| source.split_off(front)),
            frames: self.frames.iter_mut().flat_map(|frame| frame.split_off_mut(front)).collect(),
        })
    }

    fn run(
        mut self,
        group: &mut dyn Group,
        group_cells: usize,
        generations: &Int,
        control: &mut Control,
    ) -> Result<()> {
        let cells = self.frames[0].len();
        for start in (0..cells).step_by(group_cells) {
            let span = start..cells.min(start + group_cells);
            group.load(&self.source.unwrap_or(self.frames[0])[span.clone()])?;
            for frame in &mut self.frames {
                group.advance(generations, control)?;
                let copying = span.len() as f64 * WORK_PER_COPIED_CELL;
                control.spend(copying as u64, || generations.clone())?;
                group.store(&mut frame[span.clone()])?;
            }
        }
        Ok(())
    }
}

/// Fills each of `frames` with the boards `generations` after the frame before it.
pub(super) fn run<'a>(
    batch: &Batch,
    source: Option<&'a [u8]>,
    frames: Vec<&'a mut [u8]>,
    generations: &Int,
    control: &mut Control,
) -> Result<()> {
    let Some(count) = frames.first().and_then(|frame| frame.len().checked_div(batch.shape.cells()))
    else {
        return Ok(());
    };
    let grouping = batch.grouping(count, frames.len(), generations);
    let groups = count.div_ceil(grouping.boards);
    let group_cells = grouping.boards * batch.shape.cells();
    let parcel_groups = ((WORK_PER_PARCEL / grouping.work) as usize).clamp(1, groups.max(1));
    let worth_threads = (groups as f64 * grouping.work / WORK_PER_THREAD) as usize;
    let (threads, threads_per_group) = match batch.setup.threads {
        all if groups < all && !grouping.is_shared && group_cells >= LEAST_DIVIDED_CELLS => {
            (groups.max(1), all / groups.max(1))
        }
        all => (all.min(groups).min(worth_threads).max(1), 1),
    };

    let (queue, stop) = (Mutex::new(Parcel { source, frames }), CancelFlag::new());
    let next_parcel = || {
        let mut rest = queue.lock().unwrap_or_else(PoisonError::into_inner);
        rest.take_front(parcel_groups * group_cells).filter(|_| !stop.is_cancelled())
    };
    let serve = |control: &mut Control| {
        let mut group = batch.group(grouping, threads_per_group)?;
        std::iter::from_fn(next_parcel)
            .try_for_each(|parcel| parcel.run(&mut *group, group_cells, generations, control))
    };
    if threads > 1
        && let Some(outcome) = share(threads, &serve, &stop, control)
    {
        return outcome;
    }
    serve(control)
}

/// Runs `serve` on this many threads. Gives `None` if the system refuses one.
fn share(
    threads: usize,
    serve: &(dyn Fn(&mut Control) -> Result<()> + Sync),
    stop: &CancelFlag,
    control: &mut Control,
) -> Option<Result<()>> {
    // Nothing is sent: the channel closes when the last helper has finished.
    let (at_work, finished) = channel::<()>();
    let helpers = std::iter::repeat_n(at_work, threads - 1).map(|at_work| (None, Some(at_work)));
    let roles = [(Some((control, finished)), None)].into_iter().chain(helpers);
    let outcomes = parallel::together(roles, |(caller, _at_work)| {
        let outcome = match caller {
            None => serve(&mut Control::new().cancel_flag(stop)),
            Some((control, finished)) => serve(control).and_then(|()| {
                // A helper's last board may take hours, and the caller must be able to stop it.
                while finished.recv_timeout(WAIT_BETWEEN_REPORTS) == Err(RecvTimeoutError::Timeout)
                {
                    control.spend(WAIT_BETWEEN_REPORTS.as_nanos() as u64, || Int::ZERO)?;
                }
                Ok(())
            }),
        };
        outcome.inspect_err(|_| stop.cancel())
    })?;
    let errors = outcomes.into_iter().filter_map(Result::err);
    Some(errors.min_by_key(|error| error.kind() == ErrorKind::Cancelled).map_or(Ok(()), Err))
}
