//! Many boards of one size, as bytes.
//!
//! Boards are taken a [`Group`] at a time. A group is loaded, runs through all its generations
//! while it is in the cache, and is stored. Small boards share vectors (`bit_boards`) or one block
//! of bytes (`byte_boards`). A large board, or one that runs long enough for its cycle to matter,
//! is a group of its own in the dense engine (`single`). `threads` shares the groups out.

mod bit_boards;
mod byte_boards;
mod single;
mod threads;

use crate::engine::{Setup, dense};
use crate::kernel::Plan;
use crate::{Control, Edges, Error, Int, Options, Rect, Result, Rule, Topology};
use std::fmt;

/// A larger group would not stay in the second-level cache.
const MAX_GROUP_BYTES: usize = 1 << 20;
const WORK_BETWEEN_POLLS: f64 = 500_000.0;
/// Loading and storing one cell.
const WORK_PER_COPIED_CELL: f64 = 0.05;

/// Steps any number of boards of one size, under any rule.
///
/// A cell is a byte that holds its state. Boards follow one another, each row by row. Making a
/// batch compiles the rule, so keep it for repeated calls.
///
/// ```
/// use lidka::board::Batch;
/// use lidka::{Control, Edges, Options, Rule};
///
/// let batch = Batch::new(3, 3, &Rule::default(), Edges::Dead, &Options::new())?;
/// let mut boards = [[0, 1, 0, 0, 1, 0, 0, 1, 0], [1, 1, 0, 1, 0, 0, 0, 0, 0]];
/// batch.step_in_place(boards.as_flattened_mut(), 101, &mut Control::new())?;
/// assert_eq!(boards, [[0, 0, 0, 1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 1, 0, 0, 0, 0]]);
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone)]
pub struct Batch {
    shape: BoardShape,
    rule: Rule,
    setup: Setup,
    /// The dense engine's work for one cell and one generation.
    work_per_cell: f64,
}

#[derive(Clone, Copy, Debug)]
struct BoardShape {
    width: usize,
    height: usize,
    wraps: bool,
}

impl BoardShape {
    fn cells(self) -> usize {
        self.width * self.height
    }

    fn area(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    fn topology(self) -> Topology {
        let edges = if self.wraps { Edges::Wrap } else { Edges::Dead };
        Topology::board(self.width as u64, self.height as u64, edges)
    }
}

/// Boards that are stepped together.
trait Group {
    /// Takes at most as many boards as the group was made for.
    fn load(&mut self, boards: &[u8]) -> Result<()>;

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()>;

    /// Writes the boards that were loaded.
    fn store(&mut self, boards: &mut [u8]) -> Result<()>;
}

/// How a call forms its groups.
#[derive(Clone, Copy)]
struct Grouping {
    /// Whether boards share a group, which keeps them out of the dense engine.
    is_shared: bool,
    boards: usize,
    /// For one group, from loading it to storing its last frame.
    work: f64,
}

impl Batch {
    /// A stepper for boards of `height` rows of `width` cells. Of `options`, the engine is unused.
    ///
    /// # Errors
    /// If `edges` is [`Edges::Open`], or such a board could not exist.
    pub fn new(
        width: usize,
        height: usize,
        rule: &Rule,
        edges: Edges,
        options: &Options,
    ) -> Result<Self> {
        if edges == Edges::Open {
            return Err(Error::invalid("a board keeps its size, so its edges are dead or wrap"));
        }
        if width.checked_mul(height).is_none_or(|cells| isize::try_from(cells).is_err()) {
            return Err(Error::limit(format!("a board of {width} x {height} cells is too large")));
        }
        let shape = BoardShape { width, height, wraps: edges == Edges::Wrap };
        let setup = Setup::new(rule, &shape.topology(), options);
        let work = dense::work_per_generation(&shape.area(), &shape.topology(), &setup);
        let work_per_cell = work / shape.cells().max(1) as f64;
        Ok(Self { shape, rule: rule.clone(), setup, work_per_cell })
    }

    /// Writes to `next` what `boards` become after this many generations. The count may be huge:
    /// once a board repeats, its cycle is skipped.
    ///
    /// # Errors
    /// Before anything is written: if `boards` is not whole boards or has a state that the rule
    /// lacks, `next` has another length, or `generations` is negative. Later: if memory runs out or
    /// `control` stops the call. Only some boards have been written then, each of them whole, and
    /// calling again starts afresh.
    pub fn step(
        &self,
        boards: &[u8],
        next: &mut [u8],
        generations: impl Into<Int>,
        control: &mut Control,
    ) -> Result<()> {
        if next.len() != boards.len() {
            let (found, wanted) = (next.len(), boards.len());
            return Err(Error::invalid(format!("the result has {found} cells, not {wanted}")));
        }
        let generations = generations.into();
        self.check(boards, &generations)?;
        threads::run(self, Some(boards), vec![next], &generations, control)
    }

    /// Like [`step`](Self::step), and replaces the boards.
    ///
    /// # Errors
    /// As for [`step`](Self::step). After a stop, some boards are finished and the rest untouched,
    /// so calling again would step the finished ones twice. To be able to retry, use `step`.
    pub fn step_in_place(
        &self,
        boards: &mut [u8],
        generations: impl Into<Int>,
        control: &mut Control,
    ) -> Result<()> {
        let generations = generations.into();
        self.check(boards, &generations)?;
        threads::run(self, None, vec![boards], &generations, control)
    }

    /// Fills `frames`, each of which is as long as `boards`. The first is a copy of them, and every
    /// other is `step` generations after the one before it.
    ///
    /// # Errors
    /// As for [`step`](Self::step), or if `frames` is not a whole number of frames.
    pub fn trajectory(
        &self,
        boards: &[u8],
        frames: &mut [u8],
        step: impl Into<Int>,
        control: &mut Control,
    ) -> Result<()> {
        if !frames.len().is_multiple_of(boards.len()) {
            let (found, frame) = (frames.len(), boards.len());
            return Err(Error::invalid(format!("{found} cells are not whole frames of {frame}")));
        }
        let generations = step.into();
        self.check(boards, &generations)?;
        let mut frames = frames.chunks_mut(boards.len().max(1));
        if let Some(first) = frames.next() {
            first.copy_from_slice(boards);
        }
        threads::run(self, Some(boards), frames.collect(), &generations, control)
    }

    fn check(&self, boards: &[u8], generations: &Int) -> Result<()> {
        let BoardShape { width, height, .. } = self.shape;
        if generations.is_negative() {
            return Err(Error::invalid(format!("cannot step {generations} generations")));
        }
        if !boards.len().is_multiple_of(self.shape.cells()) {
            let cells = boards.len();
            let message = format!("{cells} cells are not whole boards of {height} rows of {width}");
            return Err(Error::invalid(message));
        }
        // A search that can stop early does not vectorise, so it runs only if there is a bad state.
        let highest = self.setup.simd.enabled(
            #[inline(always)]
            || boards.iter().fold(0, |highest, &state| state.max(highest)),
        );
        let last_state = (self.rule.states() - 1) as u8;
        if highest <= last_state {
            return Ok(());
        }
        let index = boards.iter().take_while(|&&state| state <= last_state).count();
        Err(Error::invalid(format!(
            "board {}, row {}, column {}: the rule {} has states 0 to {last_state}, not {}",
            index / self.shape.cells(),
            index / width % height,
            index % width,
            self.rule,
            boards[index]
        )))
    }

    /// The cheaper way to take `count` boards through this many frames.
    fn grouping(&self, count: usize, frames: usize, step: &Int) -> Grouping {
        let (frames, generations) = (frames as f64, step.to_f64());
        let cells = self.shape.cells() as f64;
        let work = single::work(cells, self.work_per_cell, frames, generations);
        let alone = Grouping { is_shared: false, boards: 1, work };
        let size = match &self.setup.plan {
            // A board that stands beside another could have its triangles turned over.
            plan if plan.is_triangular() => return alone,
            Plan::Bits(plan) => bit_boards::size(self.shape, plan, self.setup.simd),
            Plan::Bytes(kernel) => byte_boards::size(self.shape, kernel, count),
        };
        let stepping = generations * size.computed_cells as f64 * self.work_per_cell;
        let copying = size.boards.min(count) as f64 * cells * WORK_PER_COPIED_CELL;
        let shared =
            Grouping { is_shared: true, boards: size.boards, work: frames * (stepping + copying) };
        let total = |grouping: Grouping| count.div_ceil(grouping.boards) as f64 * grouping.work;
        if size.bytes <= MAX_GROUP_BYTES && total(shared) < total(alone) { shared } else { alone }
    }

    /// `threads` is for this group alone.
    fn group(&self, grouping: Grouping, threads: usize) -> Result<Box<dyn Group>> {
        let Self { shape, setup, work_per_cell, .. } = self;
        match &setup.plan {
            _ if !grouping.is_shared => {
                Ok(single::boxed(*shape, Setup { threads, ..setup.clone() }))
            }
            Plan::Bits(plan) => bit_boards::boxed(*shape, plan, setup, *work_per_cell),
            Plan::Bytes(kernel) => {
                byte_boards::boxed(*shape, kernel, grouping.boards, &setup.budget)
            }
        }
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("rule", &self.rule)
            .field("topology", &self.shape.topology())
            .finish_non_exhaustive()
    }
}

/// The size of a group of several boards.
struct GroupSize {
    boards: usize,
    /// In one generation, with borders and unused room.
    computed_cells: usize,
    bytes: usize,
}

/// Calls `step` with numbers of generations that add up to `generations`, reporting in between.
fn step_with_reports(
    generations: &Int,
    work_per_generation: f64,
    control: &mut Control,
    mut step: impl FnMut(u64),
) -> Result<()> {
    let (goal, mut done) = (generations.saturating_u64(), 0);
    while done < goal {
        let count = (goal - done).min((WORK_BETWEEN_POLLS / work_per_generation) as u64 + 1);
        step(count);
        done += count;
        control.spend((count as f64 * work_per_generation) as u64, || done.into())?;
    }
    Ok(())
}
