//! The dense engine: every cell of a rectangle is computed in every generation.
//!
//! A [`DenseBoard`] holds and steps the cells, as bits or as bytes. [`FiniteGrid`] places one on a
//! finite grid and skips cycles; [`MovingWindow`] moves one about on a grid with an infinite side.

mod bit_board;
mod bit_cells;
mod byte_board;
mod ghosts;
mod grid;
mod layout;
mod schedule;
mod slab;
mod slab_copy;
mod slab_step;
#[cfg(test)]
mod tests;
mod window;

use super::{Engine, Setup};
use crate::budget::Budget;
use crate::kernel::Plan;
use crate::pattern::Bitmap;
use crate::{Edges, Int, Pattern, Rect, Result, Topology};
use grid::FiniteGrid;
use window::MovingWindow;
pub(crate) use window::fitted as window;

/// A dense engine for any topology.
pub(crate) fn boxed(
    pattern: &Pattern,
    generation: &Int,
    topology: &Topology,
    setup: &Setup,
) -> Result<Box<dyn Engine>> {
    let Some(area) = topology.area() else {
        let window = MovingWindow::new(pattern, pattern.bounds(), generation, topology, setup)?;
        return Ok(Box::new(window));
    };
    let joins = match topology.edges() {
        Some(edges) => Joins::Straight([edges == Edges::Wrap; 2]),
        None => Joins::Twisted(topology.clone()),
    };
    Ok(Box::new(FiniteGrid::new(pattern, generation, area, &joins, setup)?))
}

/// Roughly the work of a generation, for a pattern with these bounds.
pub(crate) fn work_per_generation(bounds: &Rect, topology: &Topology, setup: &Setup) -> f64 {
    let area = window::fitted(bounds, topology, setup);
    let (width, height) = (area.width().to_f64(), area.height().to_f64());
    let border_work = if topology.edges().is_none() {
        bit_board::WORK_PER_BORDER_CELL * 2.0 * (width + height)
    } else {
        0.0
    };
    let per_cell = match &setup.plan {
        Plan::Bits(plan) => bit_board::work_per_cell(plan, setup.simd),
        Plan::Bytes(kernel) => f64::from(kernel.work_per_cell()),
    };
    width * height * per_cell + border_work
}

/// What lies beyond a board's edges.
#[derive(Clone)]
enum Joins {
    /// Whether the board wraps across, and whether it wraps down; other edges are dead.
    Straight([bool; 2]),
    /// A shifted torus, Klein bottle, cross-surface or sphere.
    Twisted(Topology),
}

/// The border of one cell around a twisted grid, each with the cell of the grid that it copies.
/// Positions count from the border's top-left corner.
fn twisted_border(
    topology: &Topology,
    width: usize,
    height: usize,
) -> impl Iterator<Item = ([usize; 2], Option<[usize; 2]>)> {
    let (left, top) = topology.corner();
    let rows = (0..width + 2).flat_map(move |x| [[x, 0], [x, height + 1]]);
    let columns = (1..=height).flat_map(move |y| [[0, y], [width + 1, y]]);
    rows.chain(columns).map(move |[x, y]| {
        let source = topology.source(left + x as i64 - 1, top + y as i64 - 1);
        ([x, y], source.map(|(x, y)| [(x - left + 1) as usize, (y - top + 1) as usize]))
    })
}

/// A rectangle of a board's cells.
#[derive(Clone, Copy, Debug)]
struct BoardArea {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
}

impl BoardArea {
    fn transposed(self) -> Self {
        Self { x: self.y, y: self.x, width: self.height, height: self.width }
    }
}

/// The outcome of [`DenseBoard::step`].
struct Stepped {
    generations: u64,
    work: f64,
    /// After how many of them the cells equalled the saved copy, if they did.
    repeat_after: Option<u64>,
}

trait DenseBoard: Send {
    /// Steps `generations`, or fewer if it finds a repeat. With `compare`, it looks for one after
    /// some even numbers of generations. It may also do only a part of one generation, which
    /// changes no cell, and go on with that in the next call.
    fn step(&mut self, generations: u64, first_is_odd: bool, compare: bool) -> Stepped;

    fn work_per_generation(&self) -> f64;

    /// How many generations to step at a time: a power of two.
    fn batch_generations(&self) -> u64;

    /// Keeps a copy of the cells to compare with.
    fn save_copy(&mut self, budget: &Budget) -> Result<()>;

    fn drop_copy(&mut self);

    fn population(&self) -> u64;

    fn bounds(&self) -> Option<BoardArea>;

    fn read(&self, area: BoardArea, budget: &Budget) -> Result<Bitmap>;

    /// Replaces `area` by a bitmap of that size.
    fn write(&mut self, area: BoardArea, cells: &Bitmap, budget: &Budget) -> Result<()>;
}

/// The most generations, as a power of two, that take no more than `work`; at least `least`.
fn generations_within(work: f64, work_per_generation: f64, least: u64) -> u64 {
    1 << ((work / work_per_generation) as u64).max(least).ilog2()
}
