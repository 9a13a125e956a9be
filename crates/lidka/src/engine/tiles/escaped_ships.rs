//! Escaping ships, taken out of the field so that they cost nothing.
//!
//! Now and then a *scan* splits the field's cells into ships that can never meet each other, and a
//! *core* of all the rest. The core spreads by at most one cell a generation, so a ship that is `n`
//! cells clear of it, and not coming closer, is undisturbed for `n` generations. Such a ship is
//! removed from the field, and its cells are computed when asked for. The next scan comes before
//! that time is up, and puts back any ship that the core is catching up with.

use super::field::Field;
use super::kind::is_empty;
use super::ship::{Cluster, PERIOD, Ship, ShipKinds, Trajectory};
use crate::engine::Setup;
use crate::geometry::SmallRect;
use crate::kernel::Plan;
use crate::pattern::block::{live, shifted};
use crate::{Int, Result};

/// Scans are spaced so that stepping does this many times their work.
const STEP_WORK_PER_SCAN_WORK: u64 = 12;

/// A ship is put back once its clearance is this many times less than removing it would need.
const PUT_BACK_RATIO: i64 = 3;

/// The least distance of a removed ship from the core, which strays at most 8 cells while asleep.
const LEAST_CLEARANCE: i64 = 16;

/// This many ships can be removed even when the field has taken all the memory, because a ship that
/// stays keeps the field awake for ever.
const UNCHARGED_SHIPS: usize = 256;

/// Recognising ships adds at most this much to the cost of a scan, in deciding how far out to remove
/// them. Otherwise the ships that stay make scans costlier, and that makes more ships stay.
const MOST_COUNTED_SHIP_WORK: u64 = 20_000;

/// A scan looks at about this many awake tiles first.
const FIRST_TILES: usize = if cfg!(test) { 16 } else { 1024 };

const WORK_PER_TILE: u64 = 4;
const WORK_PER_CLUSTER: u64 = 500;
const WORK_PER_TRAJECTORY: u64 = 3;

pub(super) struct EscapedShips {
    /// Made at the first scan.
    kinds: Option<ShipKinds>,
    setup: Setup,
    pub(super) removed: Vec<Ship>,
    /// The number of their cells, by the generation's remainder after whole periods.
    populations: [u64; PERIOD as usize],
    /// The last generation up to which the removed ships are known to be undisturbed.
    safe_until: u64,
    /// No ship is removed before this generation, so that an edit can be undone without memory.
    no_scan_before: u64,
    /// The field's work count at the end of the last scan.
    last_scan_work: u64,
    work_between_scans: u64,
}

/// What a scan finds.
struct ShipScan {
    core: SmallRect,
    /// The ships that are in the field.
    ships: Vec<Ship>,
    /// Those of the removed ships, and then those of `ships`.
    trajectories: Vec<Trajectory>,
    /// For each velocity, one trajectory that holds all the removed ships.
    by_velocity: Vec<Trajectory>,
    work: u64,
    /// The part of `work` that does not go into recognising ships.
    base_work: u64,
}

impl EscapedShips {
    pub(super) fn new(setup: &Setup, field: &Field) -> Self {
        Self {
            kinds: None,
            setup: setup.clone(),
            removed: Vec::new(),
            populations: Default::default(),
            safe_until: u64::MAX,
            no_scan_before: 0,
            last_scan_work: field.work,
            work_between_scans: match &setup.plan {
                Plan::Bits(plan) if plan.has_window_table() => {
                    (field.graph.id_limit() as u64 * WORK_PER_TILE + 2000) * STEP_WORK_PER_SCAN_WORK
                }
                _ => u64::MAX,
            },
        }
    }

    /// The number of cells in the removed ships.
    pub(super) fn population(&self, generation: u64) -> u64 {
        self.populations[(generation % PERIOD) as usize]
    }

    /// Whether the removed ships will never be disturbed, as long as nobody edits the field.
    pub(super) fn is_safe_for_ever(&self) -> bool {
        self.safe_until == u64::MAX
    }

    /// Scans the field if that is due. Gives the generations that the field may then run, which are
    /// whole periods, and the work after which to call again. `stream_area` holds the pattern's other
    /// cells that are not in the field.
    pub(super) fn update_if_due(
        &mut self,
        field: &mut Field,
        stream_area: SmallRect,
    ) -> Result<(u64, u64)> {
        if field.generation < self.no_scan_before {
            return Ok((PERIOD, u64::MAX));
        }
        let work_since =
            |ships: &Self, field: &Field| field.work.wrapping_sub(ships.last_scan_work);
        if self.safe_until - field.generation < PERIOD
            || work_since(self, field) >= self.work_between_scans
        {
            self.update(field, stream_area)?;
        }
        let generations = (self.safe_until - field.generation) / PERIOD * PERIOD;
        Ok((generations, self.work_between_scans - work_since(self, field)))
    }

    /// Puts every ship back into the field, which must come before an edit.
    pub(super) fn put_all_back(&mut self, field: &mut Field) -> Result<()> {
        self.removed
            .iter()
            .try_for_each(|ship| ship.cells(field.generation).area().check_range())?;
        // If this fails half way, the ships put back may hit the others, so a scan must be due.
        self.safe_until = field.generation;
        while let Some(last) = self.removed.len().checked_sub(1) {
            self.put_back(last, field)?;
        }
        (self.safe_until, self.no_scan_before) = (u64::MAX, field.generation + 1);
        Ok(())
    }

    /// Moves every ship on by periods that the field does not count.
    pub(super) fn skip(&mut self, periods: &Int) {
        self.removed.iter_mut().for_each(|ship| ship.skip(periods));
    }

    fn put_back(&mut self, index: usize, field: &mut Field) -> Result<()> {
        self.removed[index].add_to(field)?;
        let ship = self.removed.swap_remove(index);
        self.populations.iter_mut().zip(ship.populations()).for_each(|(all, own)| *all -= own);
        Ok(())
    }

    fn update(&mut self, field: &mut Field, stream_area: SmallRect) -> Result<()> {
        field.add_missing_tiles()?;
        let is_asleep = field.is_asleep() && stream_area == SmallRect::EMPTY;
        let ShipScan { core, ships, trajectories, work, base_work, .. } =
            self.scan(field, stream_area);
        field.work = field.work.wrapping_add(work);
        self.last_scan_work = field.work;
        self.work_between_scans = work * STEP_WORK_PER_SCAN_WORK;

        // Removing a ship pays if its clearance lasts until the next scan would come anyway.
        let steps_per_period = PERIOD.div_ceil(field.step_generations as u64);
        let work_per_period =
            (field.awake_tiles() as u64 + 1) * field.work_per_visit * steps_per_period;
        let counted_work = work.min(base_work + MOST_COUNTED_SHIP_WORK);
        let wanted = (counted_work * STEP_WORK_PER_SCAN_WORK * PERIOD / work_per_period) as i64;
        let wanted = wanted.max(PUT_BACK_RATIO * LEAST_CLEARANCE);
        let needed = if is_asleep { LEAST_CLEARANCE } else { wanted / PUT_BACK_RATIO };
        let core_trajectory = Trajectory::at_rest(core);
        let clearance = |trajectory: &Trajectory| match core {
            SmallRect::EMPTY => i64::MAX,
            _ => trajectory.clearance(&core_trajectory),
        };

        self.safe_until = field.generation;
        let (mut least, removed_before) = (i64::MAX, self.removed.len());
        for (index, trajectory) in trajectories[..removed_before].iter().enumerate().rev() {
            match clearance(trajectory) {
                clearance if clearance < needed => self.put_back(index, field)?,
                clearance => least = least.min(clearance),
            }
        }
        for (ship, trajectory) in ships.into_iter().zip(&trajectories[removed_before..]) {
            if clearance(trajectory) >= wanted
                && (self.removed.len() < UNCHARGED_SHIPS
                    || field.lease.reserve(&mut self.removed, 1).is_ok())
            {
                let Cluster { x, y, planes } = ship.cells(field.generation);
                field.erase_block(x, y, live(&planes))?;
                least = least.min(clearance(trajectory));
                let populations = self.populations.iter_mut().zip(ship.populations());
                populations.for_each(|(all, own)| *all += own);
                self.removed.push(ship);
            }
        }
        self.safe_until =
            if is_asleep || least == i64::MAX { u64::MAX } else { field.generation + least as u64 };
        Ok(())
    }

    fn scan(&mut self, field: &Field, stream_area: SmallRect) -> ShipScan {
        let trajectories = self.removed.iter().map(|ship| ship.trajectory(field.generation));
        let mut scan = ShipScan {
            core: stream_area,
            ships: Vec::new(),
            trajectories: trajectories.collect(),
            by_velocity: Vec::new(),
            work: 1000 + (field.graph.id_limit() + 2 * self.removed.len()) as u64 * WORK_PER_TILE,
            base_work: 0,
        };
        for trajectory in &scan.trajectories {
            if !scan.by_velocity.iter_mut().any(|merged| merged.absorb(trajectory)) {
                scan.by_velocity.push(*trajectory);
            }
        }
        let is_outside = |core: SmallRect, id, place| {
            !core.contains(field.area_of(place)) && !is_empty(field.tile(field.phase, id))
        };
        let work_list = &field.work_lists[1 - field.phase];
        for (id, place) in field.graph.tiles() {
            if !work_list.contains(id) && is_outside(scan.core, id, place) {
                scan.core = scan.core.union(field.area_of(place));
            }
        }
        scan.work += WORK_PER_TILE * work_list.len() as u64;
        scan.base_work = scan.work;
        // A scan that runs out of work counts the remaining ships as core. The next one gets more.
        let work_limit = self.work_between_scans / 4;
        // In a scattered order, a few tiles give the extent of the core, and the rest are skipped.
        let stride = work_list.len() / FIRST_TILES + 1;
        for is_first in [true, false] {
            let parts = work_list.ids().chunks(stride);
            let mut candidates: Vec<_> = parts
                .flat_map(|ids| if is_first { &ids[..1] } else { &ids[1..] })
                .filter_map(|&id| Some((id, field.graph.place(id)?)))
                .filter(|&(id, place)| is_outside(scan.core, id, place))
                .collect();
            candidates.sort_unstable_by_key(|&(id, _)| id.wrapping_mul(0x9e37_79b9));
            let sort_work = 3 * WORK_PER_TILE * candidates.len() as u64;
            (scan.work, scan.base_work) = (scan.work + sort_work, scan.base_work + sort_work);
            for (id, place) in candidates {
                if !scan.core.contains(field.area_of(place))
                    && (scan.work - scan.base_work > work_limit
                        || self.find_ships(field, id, &mut scan).is_none())
                {
                    scan.core = scan.core.union(field.area_of(place));
                }
            }
        }
        scan
    }

    /// Adds a tile's ships to `scan`. `None` unless all its cells are in ships that meet no other.
    fn find_ships(&mut self, field: &Field, id: u32, scan: &mut ShipScan) -> Option<()> {
        let mut blocks = Vec::with_capacity(9);
        field.for_each_block_of(id, |x, y, planes| blocks.push((x, y, live(planes))));
        if self.kinds.is_none() {
            self.kinds = ShipKinds::new(&self.setup).ok();
        }
        for (x, y, mut cells) in blocks {
            let mut checked = 0;
            loop {
                for ship in &scan.ships[checked..] {
                    let ship = ship.cells(field.generation);
                    if (ship.x - x).abs() < 8 && (ship.y - y).abs() < 8 {
                        cells &= !shifted(live(&ship.planes), ship.x - x, ship.y - y);
                    }
                }
                scan.work += (scan.ships.len() - checked) as u64 * WORK_PER_TRAJECTORY;
                checked = scan.ships.len();
                if cells == 0 {
                    break;
                }
                scan.work += WORK_PER_CLUSTER;
                let first = i64::from(cells.trailing_zeros());
                let cluster =
                    Cluster::around(|x, y| field.states(x, y), x + first % 8, y + first / 8);
                let ship = self.kinds.as_mut()?.identify(&cluster, field.generation)?;
                let trajectory = ship.trajectory(field.generation);
                let may_meet = |other: &Trajectory| trajectory.clearance(other) < 0;
                let cleared =
                    if scan.by_velocity.iter().any(may_meet) { 0 } else { self.removed.len() };
                let others = &scan.trajectories[cleared..];
                scan.work += others.len() as u64 * WORK_PER_TRAJECTORY;
                if others.iter().any(may_meet) {
                    return None;
                }
                scan.ships.push(ship);
                scan.trajectories.push(trajectory);
            }
        }
        Some(())
    }
}
