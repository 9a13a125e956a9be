//! Choosing how a call forms its groups, by their estimated work.

use super::board_rules::{self, BoardRule};
use super::lane_layout::LaneLayout;
use super::{
    Batch, Group, GroupSize, WORK_PER_COPIED_CELL, bit_boards, byte_boards, single, stepwise,
};
use crate::engine::Setup;
use crate::kernel::Plan;
use crate::{Int, Result};

/// A larger group would not stay in the second-level cache.
const MAX_GROUP_BYTES: usize = 1 << 20;
/// Compiling a rule that is not B3/S23.
pub(super) const WORK_PER_RULE: f64 = 500_000.0;
/// How many times B3/S23's work it takes to step a Life-like rule from masks.
const MASK_WORK_FACTOR: f64 = 2.5;
const WORK_PER_NOISY_CELL: f64 = 0.05;

#[derive(Clone, Copy)]
enum GroupKind {
    Dense,
    Bits(LaneLayout),
    Bytes,
    /// One board, as a batch of its own rule would step it.
    OwnRule,
}

#[derive(Clone, Copy)]
pub(super) struct Grouping {
    kind: GroupKind,
    /// Whether the boards are counted, or get noise, after every generation.
    is_stepwise: bool,
    pub(super) boards: usize,
    /// For one group, from loading it to storing its last frame.
    pub(super) work: f64,
}

impl Batch {
    /// The work for one cell and one generation where boards share a group.
    pub(super) fn work_per_shared_cell(&self) -> f64 {
        self.work_per_cell * self.own_rules.as_ref().map_or(1.0, |_| MASK_WORK_FACTOR)
            + self.noise.as_ref().map_or(0.0, |_| WORK_PER_NOISY_CELL)
    }
}

impl Grouping {
    /// The cheapest way to take `count` boards through this many frames.
    pub(super) fn for_frames(batch: &Batch, count: usize, frames: usize, step: &Int) -> Self {
        Self::cheapest(batch, count, frames as f64, step.to_f64(), batch.noise.is_some())
    }

    pub(super) fn for_series(batch: &Batch, count: usize, length: usize) -> Self {
        Self::cheapest(batch, count, 1.0, length as f64, true)
    }

    fn cheapest(
        batch: &Batch,
        count: usize,
        frames: f64,
        generations: f64,
        is_stepwise: bool,
    ) -> Self {
        let Batch { shape, setup, own_rules, .. } = batch;
        let cells = shape.cells() as f64;
        let work = match is_stepwise {
            true => single::work(cells, batch.work_per_cell, frames * generations, 1.0),
            false => single::work(cells, batch.work_per_cell, frames, generations),
        };
        let alone = match own_rules {
            Some(_) => Self {
                kind: GroupKind::OwnRule,
                is_stepwise,
                boards: 1,
                work: work + WORK_PER_RULE,
            },
            None => Self { kind: GroupKind::Dense, is_stepwise, boards: 1, work },
        };
        let mut shared: Vec<(GroupKind, GroupSize)> = Vec::new();
        match &setup.plan {
            // A board that stands beside another could have its triangles turned over.
            plan if plan.is_triangular() => {}
            _ if own_rules
                .as_ref()
                .is_some_and(|rules| !rules.iter().all(BoardRule::is_life_like)) => {}
            Plan::Bits(plan) => {
                // The dense engine is faster than bands, if it can run without a break.
                let bands = LaneLayout::in_bands(*shape, setup.simd.lanes());
                let bands = bands.filter(|_| is_stepwise || own_rules.is_some());
                for layout in [LaneLayout::new(*shape)].into_iter().chain(bands) {
                    shared.push((
                        GroupKind::Bits(layout),
                        bit_boards::size(layout, plan, setup.simd),
                    ));
                }
            }
            Plan::Bytes(kernel) => {
                shared.push((GroupKind::Bytes, byte_boards::size(*shape, kernel, count)))
            }
        }
        // Without the dense engine, a group that is too large for the cache is still the best.
        let most_bytes = match shared.iter().map(|(_, size)| size.bytes).min() {
            Some(least) if is_stepwise => least.max(MAX_GROUP_BYTES),
            _ => MAX_GROUP_BYTES,
        };
        let fitting = shared.into_iter().filter(|(_, size)| size.bytes <= most_bytes);
        let shared = fitting.map(|(kind, size)| {
            let stepping = generations * size.computed_cells as f64 * batch.work_per_shared_cell();
            let copying = size.boards.min(count) as f64 * cells * WORK_PER_COPIED_CELL;
            Self { kind, is_stepwise, boards: size.boards, work: frames * (stepping + copying) }
        });
        let total = |grouping: &Self| count.div_ceil(grouping.boards) as f64 * grouping.work;
        let choices = [alone].into_iter().chain(shared);
        choices.min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(alone)
    }

    /// Whether the dense engine runs each board without a break, and so can use several threads.
    pub(super) fn is_dense(self) -> bool {
        matches!(self.kind, GroupKind::Dense | GroupKind::OwnRule) && !self.is_stepwise
    }

    /// `threads` is for this group alone.
    pub(super) fn group(self, batch: &Batch, threads: usize) -> Result<Box<dyn Group>> {
        let Batch { shape, setup, .. } = batch;
        let group = match (self.kind, &setup.plan) {
            (GroupKind::OwnRule, _) => {
                return Ok(board_rules::boxed(batch, self.is_stepwise, threads));
            }
            (GroupKind::Bits(layout), Plan::Bits(plan)) => {
                return bit_boards::boxed(layout, plan, batch);
            }
            (GroupKind::Bytes, Plan::Bytes(kernel)) => {
                byte_boards::boxed(*shape, kernel, self.boards, &setup.budget)?
            }
            _ => single::boxed(*shape, Setup { threads, ..setup.clone() }),
        };
        if self.is_stepwise { stepwise::boxed(group, self.boards, batch) } else { Ok(group) }
    }
}
