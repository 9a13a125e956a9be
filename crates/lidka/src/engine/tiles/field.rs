//! The tiles of one plane, and stepping them.
//!
//! Every tile has cells for two *phases*. A step reads one phase and writes the other, so a step
//! that stops half way leaves the present generation whole. The cells that a step reads for one
//! tile, from it and three neighbours, are the tile's *window*.
//!
//! Invariants, after [`Field::add_missing_tiles`]:
//! - A tile that is not on the work list of a phase has the cells that a step into that phase would
//!   give it.
//! - A missing tile has an empty window in both phases.

use super::batch::{Sources, TileBatch, TileStepper};
use super::kind::{TileKind, is_empty};
use super::neighbours::{Change, TileGraph};
use super::work_list::WorkList;
use crate::budget::{Budget, Lease};
use crate::engine::Setup;
use crate::simd::Line;
use crate::simd::memory::Pages;
use crate::{Error, Result};

/// Empty tiles are not worth looking for among fewer than this.
const FIRST_SWEEP_TILES: usize = 256;

/// The work of one thread between two reports to the caller's control.
pub(super) const WORK_BETWEEN_REPORTS: u64 = 2_000_000;

/// Fresh memory is slow to touch, so clearing it checks for a cancel after this many cache lines.
const CLEARED_LINES: usize = (if cfg!(test) { 4 << 10 } else { 64 << 20 }) / size_of::<Line>();

const STEP_WORK: u64 = 15;
pub(super) const NEW_TILE_WORK: u64 = 60;

/// An unbounded plane of cells with `i64` coordinates, which must stay within ±2^58.
pub(super) struct Field {
    pub(super) kind: TileKind,
    pub(super) stepper: Box<dyn TileStepper>,
    pub(super) graph: TileGraph,
    /// By phase, the cells of every id.
    pub(super) cells: [Pages<Line>; 2],
    /// By phase, the tiles whose cells may be out of date.
    pub(super) work_lists: [WorkList; 2],
    /// Tiles that the last step changed beside a missing neighbour, which must now be added.
    pub(super) frontier: Vec<(u32, Change)>,
    /// The phase from which that step started.
    pub(super) frontier_phase: usize,
    /// The phase that holds the present generation.
    pub(super) phase: usize,
    /// The work lists are right only for steps of this many generations.
    pub(super) step_generations: usize,
    pub(super) generation: u64,
    pub(super) work_per_visit: u64,
    pub(super) batch_len: usize,
    /// All the work done so far, wrapping around.
    pub(super) work: u64,
    pub(super) next_sweep_tiles: usize,
    pub(super) budget: Budget,
    pub(super) lease: Lease,
}

impl Field {
    pub(super) fn new(setup: &Setup) -> Result<Self> {
        let kind = TileKind::new(setup);
        let stepper = kind.stepper();
        let work_per_visit = stepper.work_per_visit().max(1);
        let mut field = Self {
            step_generations: kind.max_step_generations,
            kind,
            batch_len: stepper.batch_len(),
            stepper,
            graph: TileGraph::new(),
            cells: [Pages::new(), Pages::new()],
            work_lists: Default::default(),
            frontier: Vec::new(),
            frontier_phase: 0,
            phase: 0,
            generation: 0,
            work_per_visit,
            work: 0,
            next_sweep_tiles: FIRST_SWEEP_TILES,
            budget: setup.budget.clone(),
            lease: setup.budget.lease(),
        };
        field.grow(1)?;
        Ok(field)
    }

    /// Goes back to an empty generation 0, and keeps the memory.
    pub(super) fn reset(&mut self) {
        let used_lines = self.graph.id_limit() * self.kind.tile_lines;
        for (cells, work_list) in self.cells.iter_mut().zip(&mut self.work_lists) {
            cells[..used_lines].fill(Line::default());
            work_list.drain();
        }
        self.graph.clear();
        self.frontier.clear();
        (self.phase, self.generation, self.step_generations) =
            (0, 0, self.kind.max_step_generations);
        self.next_sweep_tiles = FIRST_SWEEP_TILES;
    }

    /// The number of tiles that the next step would visit. With none, the whole field repeats
    /// after two steps.
    pub(super) fn awake_tiles(&self) -> usize {
        self.work_lists[1 - self.phase].len()
    }

    /// Runs to `generation`, but stops as soon as it has done more than `allowance` work.
    pub(super) fn run_to(&mut self, generation: u64, allowance: u64) -> Result<()> {
        let work_before = self.work;
        self.add_missing_tiles()?;
        while self.generation < generation {
            self.prepare_step(generation - self.generation);
            if self.is_asleep() {
                let period = 2 * self.step_generations as u64;
                let skipped = (generation - self.generation) / period * period;
                if skipped > 0 {
                    self.generation += skipped;
                    continue;
                }
            }
            loop {
                self.step_batch();
                let finished = self.awake_tiles() == 0;
                if finished {
                    self.finish_step();
                }
                self.add_missing_tiles()?;
                if self.work.wrapping_sub(work_before) > allowance {
                    return Ok(());
                }
                if finished {
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) fn is_asleep(&self) -> bool {
        self.work_lists[0].len() + self.work_lists[1].len() == 0
    }

    /// Chooses a step of at most `generations`, and frees empty tiles when that is due. The
    /// frontier must be empty.
    #[inline]
    pub(super) fn prepare_step(&mut self, generations: u64) {
        if self.graph.tile_count() >= self.next_sweep_tiles {
            self.sweep();
        }
        let longest = self.kind.max_step_generations;
        if self.step_generations != longest || generations < longest as u64 {
            self.choose_step_generations(generations);
        }
    }

    /// Changing the step wakes every tile, so a short step is kept if few of them reach the goal.
    fn choose_step_generations(&mut self, generations: u64) {
        let steps = generations / self.step_generations as u64;
        let visits = steps.saturating_mul(self.awake_tiles() as u64);
        if generations.is_multiple_of(self.step_generations as u64)
            && (steps <= 4 || visits <= 4 * self.graph.tile_count() as u64)
        {
            return;
        }
        self.step_generations = generations.min(self.kind.max_step_generations as u64) as usize;
        for (id, _) in self.graph.tiles() {
            self.work_lists.iter_mut().for_each(|work_list| work_list.wake(id));
        }
    }

    #[inline]
    fn step_batch(&mut self) {
        let phase = self.phase;
        let (source, target) = this_and_other(&mut self.cells, phase);
        let (next_list, work_list) = this_and_other(&mut self.work_lists, phase);
        let tiles = work_list.take(self.batch_len);
        self.work =
            self.work.wrapping_add(STEP_WORK + tiles.ids.len() as u64 * self.work_per_visit);
        self.frontier_phase = phase;
        self.stepper.step(&mut TileBatch {
            tiles,
            phase,
            generations: self.step_generations,
            from_odd_generation: self.generation % 2 == 1,
            sources: Sources { links: &self.graph.links[phase], lines: source },
            target,
            first_target_id: 0,
            next_list,
            frontier: &mut self.frontier,
        });
    }

    #[inline]
    fn finish_step(&mut self) {
        self.work_lists[self.phase].sort(self.graph.id_limit());
        self.phase ^= 1;
        self.generation += self.step_generations as u64;
    }

    /// Adds and wakes the missing tiles next to the frontier. After an error it can be tried again.
    #[inline]
    pub(super) fn add_missing_tiles(&mut self) -> Result<()> {
        while let Some(&change) = self.frontier.last() {
            self.make_room(3).or_else(|error| self.sweep_for_room(3).ok_or(error))?;
            let work_list = &mut self.work_lists[self.frontier_phase];
            self.graph.extend(self.frontier_phase, change, |id| work_list.wake(id));
            self.frontier.pop();
            self.work = self.work.wrapping_add(NEW_TILE_WORK);
        }
        Ok(())
    }

    /// The last resort when memory is short. It fails if it frees little, so sweeps stay rare.
    #[cold]
    fn sweep_for_room(&mut self, tiles: usize) -> Option<()> {
        self.sweep();
        (self.graph.room() >= tiles + self.graph.tile_count() / 64).then_some(())
    }

    #[inline]
    pub(super) fn make_room(&mut self, tiles: usize) -> Result<()> {
        if self.graph.room() >= tiles {
            return Ok(());
        }
        self.grow_by(tiles - self.graph.room())
    }

    /// Makes room for at least `tiles` more. Small fields double, since they are copied to grow.
    #[cold]
    fn grow_by(&mut self, tiles: usize) -> Result<()> {
        let (capacity, tile_bytes) =
            (self.graph.capacity(), self.kind.tile_lines * size_of::<Line>());
        let ample = capacity.clamp(4096 / tile_bytes, (256 << 10) / tile_bytes).max(capacity / 8);
        let affordable = self.budget.available_bytes() / (8 * tile_bytes);
        self.grow(capacity + tiles.max(ample.min(affordable)))
    }

    fn grow(&mut self, capacity: usize) -> Result<()> {
        let lines = capacity.saturating_mul(self.kind.tile_lines);
        for (cells, work_list) in self.cells.iter_mut().zip(&mut self.work_lists) {
            let (kept, bytes) =
                (cells.len(), lines.saturating_sub(cells.len()).saturating_mul(size_of::<Line>()));
            if bytes > 0 {
                self.lease.grow(bytes)?;
                if cells.resize(lines, kept).is_none() {
                    self.lease.shrink(bytes);
                    return Err(Error::out_of_memory());
                }
                for start in (kept..lines).step_by(CLEARED_LINES) {
                    // A cancel gives the new memory back. If that fails, it must still be cleared.
                    if start > kept
                        && let Err(error) = self.budget.fail_if_cancelled()
                        && cells.resize(kept, kept).is_some()
                    {
                        self.lease.shrink(bytes);
                        return Err(error);
                    }
                    cells[start..lines.min(start + CLEARED_LINES)].fill(Line::default());
                }
            }
            work_list.grow(capacity, &mut self.lease)?;
        }
        self.graph.grow(capacity, &mut self.lease)
    }

    #[inline]
    pub(super) fn tile(&self, phase: usize, id: u32) -> &[Line] {
        &self.cells[phase][id as usize * self.kind.tile_lines..][..self.kind.tile_lines]
    }

    /// Frees the tiles that read only empty ones, in both phases.
    #[cold]
    pub(super) fn sweep(&mut self) {
        // Going down leaves the lowest ids to be used again first.
        for id in (1..self.graph.id_limit() as u32).rev() {
            let reads_nothing = |phase: usize| {
                let neighbours = self.graph.links[phase][id as usize].neighbours;
                is_empty(self.tile(phase, id))
                    && neighbours.iter().all(|&id| is_empty(self.tile(phase, id)))
            };
            if self.graph.place(id).is_some() && reads_nothing(0) && reads_nothing(1) {
                self.graph.remove(id);
            }
        }
        self.work = self.work.wrapping_add(self.graph.id_limit() as u64 * 20);
        self.postpone_sweep();
    }

    /// Puts off the next sweep until so many tiles are new that its cost is small beside theirs.
    pub(super) fn postpone_sweep(&mut self) {
        let tiles = self.graph.tile_count();
        let next = (tiles + tiles / 2).max(self.graph.id_limit() * 3 / 4);
        self.next_sweep_tiles = next.max(FIRST_SWEEP_TILES);
    }
}

#[inline(always)]
pub(super) fn this_and_other<T>([first, second]: &mut [T; 2], phase: usize) -> (&mut T, &mut T) {
    if phase == 0 { (first, second) } else { (second, first) }
}
