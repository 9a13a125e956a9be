//! One generation of a list of cells. Objects are tiny and short-lived, so setting up an engine
//! for each would cost more than stepping it.

use super::cells::{LiveCell, bounds_of};
use super::orientation::{Orientation, orientations};
use super::rectangle::RectangleKernel;
use crate::geometry::SmallRect;
use crate::rule::WindowTable;
use crate::simd::InstructionSet;
use crate::{Control, Result, Rule, Topology};
use std::cell::{Cell, OnceCell};

/// Kernels compute a whole rectangle, and are given none larger than this.
const MAX_RECTANGLE_CELLS: i64 = 1 << 22;

/// Roughly the nanoseconds that stepping and sorting one listed cell takes.
pub(crate) const WORK_PER_CELL: u64 = 50;

const WORK_PER_RECTANGLE: u64 = 500;

pub(crate) struct ListStepper {
    pub(crate) rule: Rule,
    /// `None` for a rule that has a [`WindowTable`].
    kernel: Option<RectangleKernel>,
    orientations: OnceCell<Vec<Orientation>>,
    unreported_work: Cell<u64>,
    /// The generation that progress reports give.
    pub(crate) time: Cell<i64>,
}

impl ListStepper {
    pub(crate) fn new(rule: &Rule, simd: InstructionSet) -> Self {
        Self {
            rule: rule.clone(),
            kernel: rule.window_table().is_none().then(|| RectangleKernel::new(rule, simd)),
            orientations: OnceCell::new(),
            unreported_work: 0.into(),
            time: 0.into(),
        }
    }

    pub(crate) fn orientations(&self) -> &[Orientation] {
        self.orientations.get_or_init(|| orientations(&self.rule))
    }

    pub(crate) fn reach(&self) -> i64 {
        self.rule.reach() as i64
    }

    /// Cells that are farther apart than this share no neighbour.
    pub(crate) fn contact_distance(&self) -> i64 {
        2 * self.reach()
    }

    pub(crate) fn background_period(&self) -> u64 {
        self.rule.background_period_on(&Topology::PLANE)
    }

    /// Reports the work of all steps since the last report, and `more`.
    pub(crate) fn report(&self, more: u64, control: &mut Control) -> Result<()> {
        control.spend(self.unreported_work.take() + more, || self.time.get().into())
    }

    /// The generation after `cells`, which stand at an odd or an even one.
    pub(crate) fn step(&self, cells: &[LiveCell], is_odd: bool) -> Vec<LiveCell> {
        self.unreported_work.update(|work| work + (cells.len() as u64 + 4) * WORK_PER_CELL);
        let mut next = Vec::with_capacity(cells.len() + 8);
        match (self.rule.window_table(), &self.kernel) {
            (Some(table), _) => self.step_rows(table, cells, is_odd, &mut next),
            (_, kernel) => {
                let kernel = kernel.as_ref().expect("every other family has one");
                let target = bounds_of(cells).grown(self.reach());
                self.step_rectangle(kernel, cells, target, is_odd, &mut next);
                next.sort_unstable();
            }
        }
        next
    }

    fn step_rows(
        &self,
        table: &WindowTable,
        cells: &[LiveCell],
        is_odd: bool,
        next: &mut Vec<LiveCell>,
    ) {
        let inversion = if self.rule.background_is_live(is_odd) { 511 } else { 0 };
        let next_background = self.rule.background_is_live(!is_odd);
        let states = self.rule.states();
        for_each_window(cells, |LiveCell { y, x, state }, window| {
            if state <= 1 && table.get(window ^ inversion) != next_background {
                next.push(LiveCell::live(x, y));
            } else if state != 0 && u16::from(state) + 1 < states {
                next.push(LiveCell { y, x, state: state + 1 });
            }
        });
    }

    /// Computes the cells in `target`, halving it while it is large so that gaps cost nothing.
    fn step_rectangle(
        &self,
        kernel: &RectangleKernel,
        cells: &[LiveCell],
        target: SmallRect,
        generation_is_odd: bool,
        next: &mut Vec<LiveCell>,
    ) {
        let source = target.grown(self.reach());
        let cells: Vec<LiveCell> =
            cells.iter().copied().filter(|cell| cell.is_in(source)).collect();
        if cells.is_empty() {
            return;
        }
        let [width, height] = [0, 1].map(|axis| target.end[axis] - target.start[axis]);
        let allowed = MAX_RECTANGLE_CELLS.min(1024 * self.reach().pow(2) + 64 * cells.len() as i64);
        let is_too_wide = width > kernel.max_width();
        if is_too_wide || width.saturating_mul(height) > allowed {
            let axis = usize::from(height > width && !is_too_wide);
            let (mut first, mut second) = (target, target);
            first.end[axis] = target.start[axis] + [width, height][axis] / 2;
            second.start[axis] = first.end[axis];
            self.step_rectangle(kernel, &cells, first, generation_is_odd, next);
            return self.step_rectangle(kernel, &cells, second, generation_is_odd, next);
        }
        let border = 2 * self.reach();
        let work = WORK_PER_RECTANGLE + ((width + border) * (height + border)) as u64;
        self.unreported_work.update(|unreported| unreported + work);
        kernel.step(&cells, target, generation_is_odd, next);
    }
}

/// Slides a 3×3 window along each row that has cells in or beside it, jumping the gaps. `visit` is
/// given the middle cell, which may be in state 0, and the window of the cells in state 1.
#[inline(always)]
pub(crate) fn for_each_window(cells: &[LiveCell], mut visit: impl FnMut(LiveCell, usize)) {
    let mut unread = cells;
    let mut rows: [&[LiveCell]; 3] = [&[]; 3];
    let mut y = 0;
    while let Some(first) = rows[1].first().or(rows[2].first()).or(unread.first()) {
        y = if rows[1].is_empty() && rows[2].is_empty() { first.y - 1 } else { y + 1 };
        let south;
        (south, unread) = unread.split_at(unread.iter().take_while(|c| c.y == y + 1).count());
        rows = [rows[1], rows[2], south];

        let mut ahead = rows;
        let (mut x, mut window, mut east_state) = (0, 0, 0);
        loop {
            if window & 0b011_011_011 != 0 || east_state != 0 {
                x += 1;
            } else if let Some(cell) =
                ahead.iter().filter_map(|row| row.first()).min_by_key(|c| c.x)
            {
                x = cell.x - 1;
            } else {
                break;
            }
            window = window << 1 & 0b110_110_110;
            let state = std::mem::take(&mut east_state);
            for (row, bit) in ahead.iter_mut().zip([6, 3, 0]) {
                if let Some(cell) = row.first().filter(|cell| cell.x == x + 1) {
                    window |= usize::from(cell.state == 1) << bit;
                    east_state |= if bit == 3 { cell.state } else { 0 };
                    *row = &row[1..];
                }
            }
            visit(LiveCell { y, x, state }, window);
        }
    }
}
