//! Streams of ships, taken out of the field while they fly from one part of a pattern to another.
//!
//! A *scan* splits the cells into ships and *obstacles*, which are all the rest. A ship that may
//! meet another within some generations counts as an obstacle for that long. Obstacles spread by at
//! most one cell a generation, so every ship that is far enough from all of them flies undisturbed.
//! Such ships leave the field as a [`ShipGroup`], and their cells are computed when asked for.
//!
//! The further a ship is from any obstacle, the longer its group lasts. When a group's time is up,
//! a scan puts its ships into shorter groups, or back into the field. A scan can ignore the groups
//! that go on, since nothing touches them. So a long stream costs little more than its two ends.

mod collisions;
mod find;
#[cfg(test)]
mod tests;

pub(crate) use find::is_mostly_streams;

use super::field::Field;
use super::ship::{PERIOD, Ship, ShipKinds};
use crate::budget::Lease;
use crate::engine::Setup;
use crate::geometry::SmallRect;
use crate::pattern::block::live;
use crate::{Int, Pattern, Result};
use find::{BlockMap, Obstacles};

/// No group is made for fewer generations than this, or for more than that.
const SHORTEST_GENERATIONS: u64 = 32;
const LONGEST_GENERATIONS: u64 = 1 << 32;

/// Each group lasts about this many times as long as the next. With less than 4,
/// [`find::longest_within_reach`] could round a length up to that of the group before.
const GROUP_RATIO: u64 = 4;

/// Fewer ships than this are left to the field, and to the scans for ships that escape for good.
const LEAST_SHIPS: usize = if cfg!(test) { 8 } else { 256 };

/// Unless a group's time is up, scans are spaced so that stepping does this many times their work.
const STEP_WORK_PER_SCAN_WORK: u64 = if cfg!(test) { 1 } else { 48 };

const WORK_PER_TILE: u64 = 8;
const WORK_PER_SHIP: u64 = 300;

/// What a group must save for each ship that its scan will look at. With much less, a pattern whose
/// ships mostly fly near obstacles is scanned every few generations. With more, streams stay awake.
const WORK_PER_RESCANNED_SHIP: u64 = WORK_PER_SHIP / 2;

/// What a scan needs for each ship while it runs: two more copies, its trajectory, and its entries
/// in the lists that are sorted.
const SCAN_BYTES_PER_SHIP: usize = 2 * size_of::<Ship>() + 160;

/// Ships that nothing disturbs up to some generation.
struct ShipGroup {
    safe_until: u64,
    ships: Vec<Ship>,
    /// The number of their cells, by the generation's remainder after whole periods.
    populations: [u64; PERIOD as usize],
    /// Holds them for all that time.
    area: SmallRect,
}

pub(super) struct Streams {
    setup: Setup,
    /// Made at the first scan.
    kinds: Option<ShipKinds>,
    /// The one that lasts longest comes first.
    groups: Vec<ShipGroup>,
    /// Ships on their way back into the field. They wait here after an edit, or if memory runs out.
    returning: Vec<Ship>,
    /// The field's work count at the end of the last scan.
    last_scan_work: u64,
    work_between_scans: u64,
    /// No ship is removed before this generation, so that an edit can be undone without memory.
    no_scan_before: u64,
    /// Pays for every ship that is out of the field.
    lease: Lease,
    /// Whether scans have stopped, to leave all ships to those that look for escaped ones.
    pub(super) is_suspended: bool,
}

/// A ship that a scan may put into a group.
struct Candidate {
    ship: Ship,
    is_in_field: bool,
}

impl Streams {
    /// Fills the empty `field` with `pattern`, less any streams that make up most of it.
    pub(super) fn load(
        pattern: &Pattern,
        origin: &[Int; 2],
        field: &mut Field,
        setup: &Setup,
    ) -> Result<Self> {
        let mut streams = Self {
            setup: setup.clone(),
            kinds: None,
            groups: Vec::new(),
            returning: Vec::new(),
            last_scan_work: 0,
            work_between_scans: u64::MAX,
            no_scan_before: 0,
            lease: setup.budget.lease(),
            is_suspended: false,
        };
        if is_mostly_streams(pattern, field.generation, setup)? {
            let mut blocks = BlockMap::of_pattern(pattern, origin, &setup.budget)?;
            let (kinds, mut obstacles) = (streams.kinds()?, Obstacles::default());
            let ships = blocks.take_ships(kinds, field.generation, &mut obstacles)?;
            streams.lease.grow(size_of_val(&*ships))?;
            blocks.into_blocks().try_for_each(|(x, y, cells)| field.add_block(x, y, &[cells]))?;
            field.postpone_sweep();
            streams.returning = ships;
            streams.regroup(Vec::new(), &obstacles, field)?;
            streams.put_back(SmallRect::ALL, field)?;
        } else {
            field.load(pattern, origin)?;
        }
        streams.schedule(field, field.graph.id_limit() as u64 * WORK_PER_TILE);
        Ok(streams)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.returning.is_empty()
    }

    pub(super) fn ships(&self) -> impl Iterator<Item = &Ship> {
        self.groups.iter().flat_map(|group| &group.ships).chain(&self.returning)
    }

    pub(super) fn population(&self, generation: u64) -> u64 {
        let phase = (generation % PERIOD) as usize;
        let grouped = self.groups.iter().map(|group| group.populations[phase]);
        grouped.chain(self.returning.iter().filter_map(|ship| ship.populations().nth(phase))).sum()
    }

    /// A rectangle that holds every ship, after a successful [`update_if_due`](Self::update_if_due).
    pub(super) fn area(&self) -> SmallRect {
        self.groups.iter().fold(SmallRect::EMPTY, |area, group| area.union(group.area))
    }

    /// Scans the field if that is due. Gives the generations that the field may then run, which are
    /// whole periods. `escaped` are the pattern's other ships that are not in the field.
    pub(super) fn update_if_due(&mut self, field: &mut Field, escaped: &[Ship]) -> Result<u64> {
        let left = |streams: &Self, field: &Field| {
            streams.groups.last().map_or(u64::MAX, |group| group.safe_until - field.generation)
        };
        let has_worked = field.work.wrapping_sub(self.last_scan_work) >= self.work_between_scans;
        let may_scan = field.generation >= self.no_scan_before && !self.is_suspended;
        if left(self, field) < PERIOD || has_worked && may_scan {
            field.add_missing_tiles()?;
            let is_due =
                |group: &mut ShipGroup| group.safe_until - field.generation < SHORTEST_GENERATIONS;
            while let Some(group) = self.groups.pop_if(is_due) {
                self.returning.extend(group.ships);
            }
            // If the scan fails, for lack of memory or through a cancel, all these ships return.
            let work = self.scan(field, escaped).unwrap_or(self.work_between_scans / 16);
            field.work = field.work.wrapping_add(work);
            self.schedule(field, work);
        }
        self.put_back(SmallRect::ALL, field)?;
        Ok(left(self, field) / PERIOD * PERIOD)
    }

    pub(super) fn put_all_back(&mut self, field: &mut Field) -> Result<()> {
        self.prepare_edit(SmallRect::ALL, field)
    }

    /// Ends every group, since an edit of `area` may disturb any. Only the ships in `area` go back
    /// into the field now. The others, which would make the edit slow, do before the next step.
    pub(super) fn prepare_edit(&mut self, area: SmallRect, field: &mut Field) -> Result<()> {
        self.no_scan_before = field.generation + 1;
        if !self.is_empty() {
            self.groups.drain(..).for_each(|group| self.returning.extend(group.ships));
            self.schedule(field, self.returning.len() as u64 * WORK_PER_SHIP);
        }
        self.put_back(area, field)
    }

    /// Leaves every ship in the field from now on.
    #[cfg(test)]
    pub(super) fn turn_off(&mut self, field: &mut Field) {
        self.put_all_back(field).unwrap();
        self.no_scan_before = u64::MAX;
    }

    /// Puts the returning ships that may have cells in `area` into the field.
    fn put_back(&mut self, area: SmallRect, field: &mut Field) -> Result<()> {
        for index in (0..self.returning.len()).rev() {
            if self.returning[index].block_meets(area, field.generation) {
                self.returning[index].add_to(field)?;
                self.returning.swap_remove(index);
                self.lease.shrink(size_of::<Ship>());
            }
        }
        self.returning.shrink_to_fit();
        Ok(())
    }

    fn kinds(&mut self) -> Result<&mut ShipKinds> {
        let kinds = self.kinds.take().map_or_else(|| ShipKinds::new(&self.setup), Ok)?;
        Ok(self.kinds.insert(kinds))
    }

    fn schedule(&mut self, field: &Field, scan_work: u64) {
        if find::suits_rule(&self.setup) {
            let work = scan_work.max(LEAST_SHIPS as u64 * WORK_PER_SHIP);
            self.last_scan_work = field.work;
            self.work_between_scans = work.saturating_mul(STEP_WORK_PER_SCAN_WORK);
        }
    }

    /// Puts those of the field's ships and of the returning ones that it can into groups, and gives
    /// the work done.
    fn scan(&mut self, field: &mut Field, escaped: &[Ship]) -> Result<u64> {
        let mut obstacles = Obstacles::default();
        for cells in escaped.iter().map(|ship| ship.cells(field.generation)) {
            obstacles.add(cells.x, cells.y);
        }
        let mut blocks = BlockMap::of_field(field, &mut obstacles)?;
        let found = blocks.take_ships(self.kinds()?, field.generation, &mut obstacles)?;
        let ships = found.len() + self.returning.len();
        let tiles = field.graph.id_limit() + escaped.len() + 8 * blocks.len();
        if ships >= LEAST_SHIPS || !self.groups.is_empty() {
            self.regroup(found, &obstacles, field)?;
        }
        Ok(tiles as u64 * WORK_PER_TILE + ships as u64 * WORK_PER_SHIP)
    }

    /// Makes groups of ships `in_field` and of the returning ones, from the longest down. The field
    /// must lack no tiles. Nothing changes if memory runs out.
    fn regroup(
        &mut self,
        in_field: Vec<Ship>,
        obstacles: &Obstacles,
        field: &mut Field,
    ) -> Result<()> {
        let (now, mut scan_lease) = (field.generation, field.budget.lease());
        scan_lease.grow((in_field.len() + self.returning.len()) * SCAN_BYTES_PER_SHIP)?;
        self.lease.grow(size_of_val(&*in_field))?;
        let returning = self.returning.drain(..).map(|ship| Candidate { ship, is_in_field: false });
        let in_field = in_field.into_iter().map(|ship| Candidate { ship, is_in_field: true });
        let candidates: Vec<_> = returning.chain(in_field).collect();
        let trajectories: Vec<_> = candidates.iter().map(|it| it.ship.trajectory(now)).collect();
        let clear_for = collisions::generations_apart(&trajectories);

        // By candidate, the generations that its group lasts, or 0 if it has none.
        let mut lasts = vec![0; candidates.len()];
        let mut generations =
            self.groups.last().map_or(LONGEST_GENERATIONS, |group| group.safe_until - now);
        let first_new = self.groups.len();
        // A ship keeps about two tiles awake. A group brings one more scan, of the tiles and of all
        // the ships that are in no longer group.
        let tile_work = field.graph.id_limit() as u64 * WORK_PER_TILE;
        let pays = |ships: usize, scanned_ships: usize, generations: u64| {
            (ships as u64 * 2 * field.work_per_visit).saturating_mul(generations / PERIOD)
                > tile_work + scanned_ships as u64 * WORK_PER_RESCANNED_SHIP
        };
        let mut open: Vec<_> = (0..candidates.len()).collect();
        while generations >= SHORTEST_GENERATIONS && !open.is_empty() {
            let position = |index: usize| trajectories[index].corner();
            let colliding = open.iter().filter(|&&index| clear_for[index] < generations);
            let mut reach = obstacles.reach(colliding.map(|&index| position(index)), generations);
            let (near, free): (Vec<_>, Vec<_>) =
                open.iter().partition(|&&index| reach.contains(position(index)));
            if pays(free.len(), open.len(), generations) {
                free.iter().for_each(|&index: &usize| lasts[index] = generations);
                self.groups.push(ShipGroup {
                    safe_until: now + generations,
                    ships: Vec::with_capacity(free.len()),
                    populations: Default::default(),
                    area: SmallRect::EMPTY,
                });
                open = near;
            }
            generations = find::longest_within_reach(generations / GROUP_RATIO);
        }
        for (Candidate { ship, is_in_field }, lasts) in candidates.into_iter().zip(lasts) {
            let mut new_groups = self.groups[first_new..].iter_mut();
            match new_groups.find(|group| group.safe_until == now + lasts) {
                Some(group) => group.add(ship, is_in_field, field),
                None if is_in_field => self.lease.shrink(size_of::<Ship>()),
                None => self.returning.push(ship),
            }
        }
        Ok(())
    }
}

impl ShipGroup {
    fn add(&mut self, ship: Ship, is_in_field: bool, field: &mut Field) {
        let cells = ship.cells(field.generation);
        if is_in_field {
            field.erase_block(cells.x, cells.y, live(&cells.planes)).expect("no tile is missing");
        }
        let path = [field.generation, self.safe_until].map(|at| ship.trajectory(at).area());
        self.area = self.area.union(path[0]).union(path[1]);
        self.populations.iter_mut().zip(ship.populations()).for_each(|(all, own)| *all += own);
        self.ships.push(ship);
    }
}
