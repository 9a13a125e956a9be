//! Sharing a call's boards out to threads.
//!
//! Threads take chunks of whole groups from one [`WorkQueue`]. With fewer large boards than
//! threads, each board gets several threads of the dense engine.

use super::counts::Counts;
use super::grouping::Grouping;
use super::{Batch, Group, WORK_PER_COPIED_CELL};
use crate::parallel::WorkQueue;
use crate::{Control, Int, Result};

const WORK_PER_CHUNK: f64 = 20_000.0;
/// Starting a thread takes about 50 µs.
const WORK_PER_THREAD: f64 = 200_000.0;
/// The dense engine can share a board of this size among threads.
const MIN_DIVIDED_CELLS: usize = 1 << 18;

/// Some boards, and their place in each frame.
struct BoardChunk<'a> {
    /// `None` if the first frame holds them.
    source: Option<&'a [u8]>,
    frames: Vec<&'a mut [u8]>,
    /// Where they start among all the call's cells.
    first_cell: usize,
}

impl BoardChunk<'_> {
    fn take_front(&mut self, most_cells: usize) -> Option<Self> {
        let front = ..self.frames[0].len().min(most_cells);
        self.first_cell += front.end;
        (front.end > 0).then(|| Self {
            first_cell: self.first_cell - front.end,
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
            group.load(
                &self.source.unwrap_or(self.frames[0])[span.clone()],
                self.first_cell + start,
            )?;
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
    let grouping = Grouping::for_frames(batch, count, frames.len(), generations);
    let Sharing { threads, threads_per_group, chunk_groups } = Sharing::new(batch, grouping, count);
    let group_cells = grouping.boards * batch.shape.cells();
    let queue = WorkQueue::new(BoardChunk { source, frames, first_cell: 0 });
    queue.run(threads, control, &|_, control| {
        let mut group = grouping.group(batch, threads_per_group)?;
        while let Some(chunk) = queue.take(|rest| rest.take_front(chunk_groups * group_cells)) {
            chunk.run(&mut *group, group_cells, generations, control)?;
        }
        Ok(())
    })
}

/// Fills each board's share of `counts`.
pub(super) fn count(
    batch: &Batch,
    boards: &[u8],
    counts: &mut [Counts],
    control: &mut Control,
) -> Result<()> {
    if counts.is_empty() {
        return Ok(());
    }
    let count = boards.len() / batch.shape.cells();
    let length = counts.len() / count;
    let grouping = Grouping::for_series(batch, count, length);
    let Sharing { threads, threads_per_group, chunk_groups } = Sharing::new(batch, grouping, count);
    let (group_cells, group_counts) =
        (grouping.boards * batch.shape.cells(), grouping.boards * length);
    let queue = WorkQueue::new(counts.chunks_mut(chunk_groups * group_counts).enumerate());
    queue.run(threads, control, &|_, control| {
        let mut group = grouping.group(batch, threads_per_group)?;
        while let Some((chunk, counts)) = queue.take(Iterator::next) {
            for (index, counts) in (chunk * chunk_groups..).zip(counts.chunks_mut(group_counts)) {
                let start = index * group_cells;
                group.load(&boards[start..boards.len().min(start + group_cells)], start)?;
                group.series(counts, length, control)?;
            }
        }
        Ok(())
    })
}

struct Sharing {
    threads: usize,
    threads_per_group: usize,
    /// The groups that a thread takes at a time.
    chunk_groups: usize,
}

impl Sharing {
    fn new(batch: &Batch, grouping: Grouping, count: usize) -> Self {
        let groups = count.div_ceil(grouping.boards);
        let chunk_groups = ((WORK_PER_CHUNK / grouping.work) as usize).clamp(1, groups.max(1));
        let worth_threads = (groups as f64 * grouping.work / WORK_PER_THREAD) as usize;
        let is_divisible = grouping.is_dense() && batch.shape.cells() >= MIN_DIVIDED_CELLS;
        let (threads, threads_per_group) = match batch.setup.threads {
            all if groups < all && is_divisible => (groups.max(1), all / groups.max(1)),
            all => (all.min(groups).min(worth_threads).max(1), 1),
        };
        Self { threads, threads_per_group, chunk_groups }
    }
}
