//! Telling ships from obstacles.
//!
//! Any split is sound in which each ship's cells are a ship when alone: a ship that is really part
//! of something else lies next to an obstacle, and stays in the field. So obstacles are only noted
//! by *zone*, a large square, and the first that is found in a zone ends the search there.

use crate::budget::{Budget, Lease};
use crate::engine::Setup;
use crate::engine::tiles::field::Field;
use crate::engine::tiles::kind::is_empty;
use crate::engine::tiles::ship::{Cluster, Ship, ShipKinds};
use crate::geometry::SmallRect;
use crate::kernel::Plan;
use crate::pattern::block::{live, padded, shifted};
use crate::{Error, ErrorKind, Int, Pattern, Rect, Result};
use hashbrown::{HashSet, HashTable};
use std::hash::BuildHasher;

const ZONE_BITS: u32 = 7;

/// Twice this covers the size of a tile and of a ship, and the distance at which cells interact.
const MARGIN_CELLS: u64 = 32;

/// A tile with more live cells than this is not searched for ships.
const MOST_TILE_CELLS: u64 = 48;

/// For a block and its place in the index, while both may be growing.
const BYTES_PER_BLOCK: usize = 64;

/// A pattern is judged by squares of this size around a sample of its blocks.
const SAMPLE_CELLS: i64 = if cfg!(test) { 32 } else { 512 };

/// A smaller pattern is loaded into the field whole.
const LEAST_BLOCKS: u64 = if cfg!(test) { 64 } else { 2048 };

/// Streams are looked for only among cells of one bit.
pub(super) fn suits_rule(setup: &Setup) -> bool {
    matches!(setup.plan, Plan::Bits(_)) && setup.states == 2
}

/// Whether most of a large pattern seems to be ships that are far from anything else.
pub(crate) fn is_mostly_streams(pattern: &Pattern, generation: u64, setup: &Setup) -> Result<bool> {
    let judge = || -> Result<bool> {
        let (mut kinds, mut failures) = (ShipKinds::new(setup)?, 0);
        let samples = pattern.survey().samples();
        let count = samples.len();
        for (x, y) in samples {
            let origin = [x - SAMPLE_CELLS / 2, y - SAMPLE_CELLS / 2];
            let region = Rect::new(&origin[0], &origin[1], SAMPLE_CELLS, SAMPLE_CELLS);
            let cells = pattern.inside(&region.grown(&16.into()), &setup.budget)?;
            let mut blocks = BlockMap::of_pattern(&cells, &origin, &setup.budget)?;
            // A ship that the crop has cut in two is no obstacle.
            blocks.searched = SmallRect::square((0, 0), SAMPLE_CELLS as usize);
            let mut obstacles = Obstacles::default();
            blocks.take_ships(&mut kinds, generation, &mut obstacles)?;
            failures += usize::from(!obstacles.zones.is_empty());
            if failures > count / 4 {
                return Ok(false);
            }
        }
        Ok(count > 0)
    };
    if !suits_rule(setup) || pattern.block_count() < LEAST_BLOCKS {
        return Ok(false);
    }
    judge().or_else(|error| if error.kind() == ErrorKind::Memory { Ok(false) } else { Err(error) })
}

/// The zones in which a tile or a block with an obstacle has its corner.
#[derive(Default)]
pub(super) struct Obstacles {
    zones: HashSet<(i64, i64)>,
}

/// Where a ship may be disturbed within some generations, as squares of `2^bits` cells.
pub(super) struct Reach {
    bits: u32,
    squares: HashSet<(i64, i64)>,
    /// The square that was last asked about, and the answer.
    latest: Option<((i64, i64), bool)>,
}

/// The squares that keep a ship and an obstacle apart for this long, if both move at full speed.
fn reach_bits(generations: u64) -> u32 {
    (2 * (generations + MARGIN_CELLS)).next_power_of_two().ilog2().max(ZONE_BITS)
}

/// The most generations that need no larger squares than these do, or 0 if these are too few.
pub(super) fn longest_within_reach(generations: u64) -> u64 {
    let longest = (1 << (reach_bits(generations) - 1)) - MARGIN_CELLS;
    if longest < 4 * generations { longest } else { 0 }
}

impl Obstacles {
    pub(super) fn add(&mut self, x: i64, y: i64) {
        self.zones.insert((x >> ZONE_BITS, y >> ZONE_BITS));
    }

    fn has_zone_of(&self, x: i64, y: i64) -> bool {
        self.zones.contains(&(x >> ZONE_BITS, y >> ZONE_BITS))
    }

    /// The reach of these obstacles and of `more`.
    pub(super) fn reach(&self, more: impl Iterator<Item = [i64; 2]>, generations: u64) -> Reach {
        let bits = reach_bits(generations);
        let zones = self.zones.iter().map(|(x, y)| [x << ZONE_BITS, y << ZONE_BITS]);
        let held: HashSet<_> = zones.chain(more).map(|[x, y]| (x >> bits, y >> bits)).collect();
        let around = |(x, y): (i64, i64)| (0..9).map(move |at| (x + at % 3 - 1, y + at / 3 - 1));
        Reach { bits, squares: held.into_iter().flat_map(around).collect(), latest: None }
    }
}

impl Reach {
    pub(super) fn contains(&mut self, [x, y]: [i64; 2]) -> bool {
        let square = (x >> self.bits, y >> self.bits);
        self.latest.take_if(|latest| latest.0 != square);
        self.latest.get_or_insert_with(|| (square, self.squares.contains(&square))).1
    }
}

/// Blocks of live cells that lie on one grid.
pub(super) struct BlockMap {
    /// Their corners and cells, in an order that keeps neighbours together.
    blocks: Vec<(i64, i64, u64)>,
    /// Their positions in `blocks`, by corner.
    index: HashTable<u32>,
    /// Only ships with a cell in a block that starts here are looked for.
    searched: SmallRect,
    lease: Lease,
}

fn hash(x: i64, y: i64) -> u64 {
    foldhash::fast::FixedState::default().hash_one((x, y))
}

impl BlockMap {
    fn new(budget: &Budget) -> Self {
        let (blocks, index) = Default::default();
        Self { blocks, index, searched: SmallRect::ALL, lease: budget.lease() }
    }

    fn add(&mut self, x: i64, y: i64, cells: u64) -> Result<()> {
        if self.blocks.len().is_multiple_of(64) {
            self.lease.count_item()?;
            self.lease.grow(64 * BYTES_PER_BLOCK)?;
        }
        self.blocks.push((x, y, cells));
        Ok(())
    }

    pub(super) fn of_pattern(
        pattern: &Pattern,
        [x, y]: &[Int; 2],
        budget: &Budget,
    ) -> Result<Self> {
        let (mut map, count) = (Self::new(budget), pattern.block_count());
        if count > (budget.available_bytes() / BYTES_PER_BLOCK).min(u32::MAX as usize) as u64
            || map.blocks.try_reserve(count as usize).is_err()
        {
            return Err(budget.exhausted());
        }
        pattern.for_each_block(x, y, |x, y, planes| map.add(x, y, live(planes)))?;
        Ok(map)
    }

    /// The blocks that may be ships. The others become `obstacles`.
    pub(super) fn of_field(field: &Field, obstacles: &mut Obstacles) -> Result<Self> {
        let (mut map, mut awake, mut last_zone) = (Self::new(&field.budget), Vec::new(), None);
        for (id, place) in field.graph.tiles() {
            let ((x, y), tile) = (field.corner(place), field.tile(field.phase, id));
            let zone = Some((x >> ZONE_BITS, y >> ZONE_BITS));
            if zone == last_zone || is_empty(tile) {
                continue;
            }
            let is_awake = field.work_lists.iter().any(|list| list.contains(id));
            if is_awake && field.kind.population(tile) <= MOST_TILE_CELLS {
                awake.push((id, x, y));
            } else {
                obstacles.add(x, y);
                last_zone = zone;
            }
        }
        for (id, ..) in awake.into_iter().filter(|&(_, x, y)| !obstacles.has_zone_of(x, y)) {
            let mut outcome = Ok(());
            field.for_each_block_of(id, |x, y, planes| {
                if outcome.is_ok() {
                    outcome = map.add(x, y, live(planes));
                }
            });
            outcome?;
        }
        Ok(map)
    }

    pub(super) fn len(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks that still have cells.
    pub(super) fn into_blocks(self) -> impl Iterator<Item = (i64, i64, u64)> {
        self.blocks.into_iter().filter(|block| block.2 != 0)
    }

    /// The blocks under `cells` of the block at (`x`, `y`), each with that one's offset from it.
    #[inline(always)]
    fn under(&self, x: i64, y: i64, cells: u64) -> [Option<(usize, i64, i64)>; 4] {
        let (grid_x, grid_y, _) = self.blocks[0];
        let (east, south) = ((x - grid_x) & 7, (y - grid_y) & 7);
        let find = |(east, south): (i64, i64)| {
            let (x, y) = (x - east, y - south);
            let is_here =
                |&at: &u32| matches!(self.blocks[at as usize], (a, b, _) if (a, b) == (x, y));
            let at =
                (shifted(cells, east, south) != 0).then(|| self.index.find(hash(x, y), is_here));
            Some((*at?? as usize, east, south))
        };
        [(east, south), (east - 8, south), (east, south - 8), (east - 8, south - 8)].map(find)
    }

    fn cells_at(&self, x: i64, y: i64) -> u64 {
        let parts = self.under(x, y, u64::MAX).into_iter().flatten();
        parts.fold(0, |cells, (at, east, south)| cells | shifted(self.blocks[at].2, -east, -south))
    }

    /// Removes the ships. Whatever stays is among the `obstacles`.
    pub(super) fn take_ships(
        &mut self,
        kinds: &mut ShipKinds,
        generation: u64,
        obstacles: &mut Obstacles,
    ) -> Result<Vec<Ship>> {
        let hash_of = |&at: &u32| hash(self.blocks[at as usize].0, self.blocks[at as usize].1);
        let count = u32::try_from(self.blocks.len()).map_err(|_| Error::out_of_memory())?;
        self.index.try_reserve(count as usize, hash_of).map_err(|_| Error::out_of_memory())?;
        (0..count).for_each(|at| _ = self.index.insert_unique(hash_of(&at), at, hash_of));
        let mut ships = Vec::new();
        for position in 0..self.blocks.len() {
            while let (x, y, cells @ 1..) = self.blocks[position]
                && self.searched.meets(SmallRect::square((x, y), 1))
                && !obstacles.has_zone_of(x, y)
            {
                self.lease.count_item()?;
                let first = i64::from(cells.trailing_zeros());
                let states = |x, y| padded(&[self.cells_at(x, y)]);
                let cluster = Cluster::around(states, x + first % 8, y + first / 8);
                let Some(ship) = kinds.identify(&cluster, generation) else {
                    obstacles.add(x, y);
                    break;
                };
                self.lease.reserve(&mut ships, 1)?;
                ships.push(ship);
                let [cells, ..] = cluster.planes;
                for (at, east, south) in
                    self.under(cluster.x, cluster.y, cells).into_iter().flatten()
                {
                    self.blocks[at].2 &= !shifted(cells, east, south);
                }
            }
        }
        Ok(ships)
    }
}
