//! Many boards of one size, as bytes.
//!
//! Boards are taken a [`Group`] at a time. A group is loaded, runs through all its generations
//! while it is in the cache, and is stored. Small boards share vectors (`bit_boards`) or one block
//! of bytes (`byte_boards`). A large board, or one that runs long enough for its cycle to matter,
//! is a group of its own in the dense engine (`single`). `threads` shares the groups out.
//!
//! `counts` and `noise` work between generations: within `bit_boards`, which then takes boards of
//! any size, or through `stepwise` for the others. `board_rules` gives each board its own rule.

mod bands;
mod bit_boards;
mod board_rules;
mod byte_boards;
mod counts;
mod grouping;
mod lane_layout;
mod noise;
mod single;
mod stepwise;
mod streams;
mod threads;

use crate::engine::{Setup, dense};
use crate::error::counted;
use crate::{Control, Edges, Error, Int, Options, Rect, Result, Rule, Topology};
use counts::Counts;
use noise::Noise;
use std::fmt;
use std::sync::Arc;

pub(crate) use board_rules::BoardRule;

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
    /// One for each board, in place of `rule`, which is then B3/S23.
    own_rules: Option<Arc<[BoardRule]>>,
    noise: Option<Noise>,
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
    /// Takes at most as many boards as the group was made for, which start at this cell of the
    /// call.
    fn load(&mut self, boards: &[u8], first_cell: usize) -> Result<()>;

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()>;

    /// Writes the boards that were loaded.
    fn store(&mut self, boards: &mut [u8]) -> Result<()>;

    /// Advances the loaded boards, and writes this many counts for each, from the present ones on.
    fn series(&mut self, _counts: &mut [Counts], _length: usize, _: &mut Control) -> Result<()> {
        Err(Error::unsupported("these boards are counted one generation at a time"))
    }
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
        Ok(Self::with_setup(shape, rule, Setup::new(rule, &shape.topology(), options)))
    }

    fn with_setup(shape: BoardShape, rule: &Rule, setup: Setup) -> Self {
        let work = dense::work_per_generation(&shape.area(), &shape.topology(), &setup);
        let work_per_cell = work / shape.cells().max(1) as f64;
        Self { shape, rule: rule.clone(), setup, work_per_cell, own_rules: None, noise: None }
    }

    /// Gives each board its own rule, in place of the batch's. Every call must then have as many
    /// boards as there are rules. Life-like rules are stepped together, and need no compiling.
    #[must_use]
    pub fn rules(self, rules: &[Rule]) -> Self {
        self.with_own_rules(rules.iter().map(BoardRule::from).collect())
    }

    /// After each generation, flips each cell with this probability: a dead one gets state 1, and
    /// any other dies.
    ///
    /// The flips depend only on the seed, the generation within the call and the cell's index among
    /// all the boards. They are the same on every machine and at any thread count. No cycle is
    /// skipped.
    ///
    /// # Errors
    /// If the probability is not from 0 to 1.
    pub fn noise(mut self, probability: f64, seed: u64) -> Result<Self> {
        self.noise = Noise::new(probability, seed)?;
        Ok(self)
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

    /// Fills `counts` with the population, births and deaths of each board in each generation, and
    /// keeps no cells. Each board has an equal share of `counts`, whose first entry is the board as
    /// given, with no births or deaths.
    ///
    /// The population is the cells in any state but 0. A birth leaves that state and a death enters
    /// it, whether by the rule or by [noise](Self::noise).
    ///
    /// # Errors
    /// As for [`step`](Self::step), or if `counts` cannot be shared equally.
    pub fn series(
        &self,
        boards: &[u8],
        counts: &mut [[u64; 3]],
        control: &mut Control,
    ) -> Result<()> {
        self.check(boards, &Int::ZERO)?;
        let count = boards.len() / self.shape.cells().max(1);
        if !counts.len().is_multiple_of(count) {
            let found = counts.len();
            return Err(Error::invalid(format!(
                "{found} counts cannot be shared among {count} boards"
            )));
        }
        threads::count(self, boards, counts, control)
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
        let (cells, count) = (self.shape.cells(), boards.len() / self.shape.cells().max(1));
        if let Some(rules) =
            self.own_rules.as_ref().filter(|rules| cells > 0 && rules.len() != count)
        {
            let [rules, boards] =
                [(rules.len(), "rule"), (count, "board")].map(|(n, noun)| counted(n, noun));
            return Err(Error::invalid(format!(
                "each board needs its own rule, but {rules} came with {boards}"
            )));
        }
        // A search that can stop early does not vectorise, so it runs only if there may be a bad
        // state.
        let highest = self.setup.simd.enabled(
            #[inline(always)]
            || boards.iter().fold(0, |highest, &state| state.max(highest)),
        );
        if u16::from(highest) < self.rule.states() {
            return Ok(());
        }
        for (index, board) in boards.chunks(cells).enumerate() {
            let rule =
                self.own_rules.as_ref().map_or_else(|| self.rule.clone(), |all| all[index].rule());
            let last_state = (rule.states() - 1) as u8;
            if let Some(cell) = board.iter().position(|&state| state > last_state) {
                let (row, column, state) = (cell / width, cell % width, board[cell]);
                return Err(Error::invalid(format!(
                    "board {index}, row {row}, column {column}: the rule {rule} has states 0 to \
                     {last_state}, not {state}"
                )));
            }
        }
        Ok(())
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
