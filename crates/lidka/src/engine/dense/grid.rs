//! A board at its place on a finite grid, with Brent's method to find and skip its cycle.

use super::layout::PatchLayout;
use super::{BoardArea, DenseBoard, Joins, bit_board, byte_board};
use crate::budget::Budget;
use crate::engine::{Engine, Setup};
use crate::kernel::Plan;
use crate::pattern::Raster;
use crate::{Control, Int, Pattern, Rect, Result};

/// Copying a board to fresh memory costs up to a hundred generations, so shorter runs go without.
const SHORTEST_RUN_WITH_CYCLE_SEARCH: u64 = 8192;
const FIRST_SEARCH_GENERATIONS: u64 = 1024;

enum CycleState {
    Unknown,
    /// The board has a copy of its cells of `age` generations ago. It is renewed at `lifetime`.
    Searching {
        age: u64,
        lifetime: u64,
    },
    /// The board repeats after this many generations, though perhaps sooner too.
    Found(u64),
}

pub(super) struct FiniteGrid {
    /// `None` for a grid with no cells.
    board: Option<Box<dyn DenseBoard>>,
    pub(super) area: Rect,
    pub(super) generation: Int,
    cycle: CycleState,
    budget: Budget,
}

impl FiniteGrid {
    pub(super) fn new(
        pattern: &Pattern,
        generation: &Int,
        area: Rect,
        joins: &Joins,
        setup: &Setup,
    ) -> Result<Self> {
        let (generation, budget) = (generation.clone(), setup.budget.clone());
        let mut grid = Self { board: None, area, generation, cycle: CycleState::Unknown, budget };
        if grid.area.is_empty() {
            return Ok(grid);
        }
        if grid.area.area() >> 3
            > Int::from(setup.budget.available_bytes().min(isize::MAX as usize / 8))
        {
            return Err(setup.budget.exhausted());
        }
        let BoardArea { width, height, .. } = grid.on_board(&grid.area);
        grid.board = Some(match &setup.plan {
            Plan::Bits(plan) => {
                bit_board::boxed(width, height, joins, plan, setup, &PatchLayout::choose)?
            }
            Plan::Bytes(kernel) => {
                let corner_is_odd = grid.area.corner_is_odd();
                byte_board::boxed(width, height, corner_is_odd, joins, kernel, setup)?
            }
        });
        // A bitmap's own rectangle loads without a copy.
        let occupied = match pattern.as_bitmap() {
            Some((bitmap, x, y)) => Some(Rect::new(x, y, bitmap.width(), bitmap.height())),
            None => pattern.bounds(),
        };
        if let Some(occupied) = occupied {
            grid.paste(&occupied, pattern)?;
        }
        Ok(grid)
    }

    /// `region` lies within the grid.
    fn on_board(&self, region: &Rect) -> BoardArea {
        let size = |value: &Int| value.saturating_u64() as usize;
        BoardArea {
            x: size(&(region.x() - self.area.x())),
            y: size(&(region.y() - self.area.y())),
            width: size(region.width()),
            height: size(region.height()),
        }
    }

    /// Steps one batch toward `generation`, and gives the work done.
    fn step_batch(&mut self, generation: &Int) -> u64 {
        let Some(board) = &mut self.board else {
            self.generation = generation.clone();
            return 0;
        };
        let mut remaining = generation - &self.generation;
        if let CycleState::Found(period) = self.cycle {
            remaining = remaining.div_mod_floor(&period.into()).1;
            self.generation = generation - &remaining;
        }
        let remaining = remaining.saturating_u64();
        let new_lifetime = match self.cycle {
            CycleState::Unknown => Some(FIRST_SEARCH_GENERATIONS)
                .filter(|_| remaining >= SHORTEST_RUN_WITH_CYCLE_SEARCH),
            CycleState::Searching { age, lifetime } => {
                (age >= lifetime).then(|| lifetime.saturating_mul(2))
            }
            CycleState::Found(_) => None,
        };
        if let Some(lifetime) = new_lifetime {
            // Without memory for the copy, the run only goes without the search.
            self.cycle = board
                .save_copy(&self.budget)
                .map_or(CycleState::Unknown, |()| CycleState::Searching { age: 0, lifetime });
        }
        let mut count = remaining.min(board.batch_generations());
        let mut compare = false;
        if let CycleState::Searching { age, lifetime } = self.cycle {
            // Under B0 the parity is part of the state, so only even periods count.
            compare = age % 2 == 0;
            count = count.min(if compare { lifetime - age } else { 1 });
        }
        let stepped = board.step(count, self.generation.is_odd(), compare);
        self.generation += stepped.generations;
        if let CycleState::Searching { age, .. } = &mut self.cycle {
            match stepped.repeat_after {
                None => *age += stepped.generations,
                Some(after) => {
                    self.cycle = CycleState::Found(*age + after);
                    board.drop_copy();
                }
            }
        }
        stepped.work as u64 + 100
    }

    fn drop_cycle(&mut self) {
        self.cycle = CycleState::Unknown;
        if let Some(board) = &mut self.board {
            board.drop_copy();
        }
    }
}

impl Engine for FiniteGrid {
    fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        while self.generation < *generation {
            let work = self.step_batch(generation);
            if self.generation == *generation && matches!(self.cycle, CycleState::Searching { .. })
            {
                self.drop_cycle();
            }
            control.spend(work, || self.generation.clone())?;
        }
        Ok(())
    }

    fn generation(&self) -> Int {
        self.generation.clone()
    }

    fn population(&self) -> Int {
        self.board.as_ref().map_or(0, |board| board.population()).into()
    }

    fn bounds(&self) -> Option<Rect> {
        let BoardArea { x, y, width, height } = self.board.as_ref()?.bounds()?;
        Some(Rect::new(self.area.x() + x, self.area.y() + y, width, height))
    }

    fn copy(&self, region: Option<&Rect>) -> Result<Pattern> {
        let (Some(board), Some(region)) =
            (&self.board, self.area.intersection(region.unwrap_or(&self.area)))
        else {
            return Ok(Pattern::default());
        };
        let bitmap = board.read(self.on_board(&region), &self.budget)?;
        Ok(Pattern::from_bitmap(bitmap, region.x().clone(), region.y().clone()))
    }

    fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        self.drop_cycle();
        let Some(region) = self.area.intersection(region) else {
            return Ok(());
        };
        let (area, bitmap) = (self.on_board(&region), pattern.bitmap(&region, &self.budget)?);
        self.board.as_mut().map_or(Ok(()), |board| board.write(area, &bitmap, &self.budget))
    }

    fn draw(&self, raster: &mut Raster) -> Result<()> {
        raster.add_pattern(&self.copy(Some(&raster.region()))?)
    }
}
