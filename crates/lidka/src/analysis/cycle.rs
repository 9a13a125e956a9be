//! The figures of a pattern that repeats: heat, mod, rotor, stator and range of rules. All come
//! from one walk through its phases.

use super::grid::unroll;
use super::growth::prime_factors;
use crate::ash::cells::{LiveCell, Motion, Point, shift_between};
use crate::ash::grid::Grid;
use crate::ash::orientation::turned;
use crate::ash::stepper::{ListStepper, WORK_PER_CELL, for_each_window};
use crate::budget::Budget;
use crate::rule::WindowTable;
use crate::{Control, Result, Rule, Topology};
use hashbrown::HashMap;

/// The figures are left out if the phases together have more cells than this,
const MAX_CELLS_IN_ALL_PHASES: u64 = 1 << 26;
/// where each counts as this many more.
const CELLS_PER_PHASE: u64 = 64;
/// Turning an object this many times brings it back, on squares or on hexagons.
const TURNS: [u64; 4] = [2, 3, 4, 6];

#[derive(Clone, Debug)]
pub(super) struct CycleFigures {
    pub(super) heat: f64,
    pub(super) min_population: u64,
    pub(super) max_population: u64,
    /// Triangles have none.
    pub(super) modulus: Option<u64>,
    /// These three count nothing for a spaceship.
    pub(super) rotor: u64,
    pub(super) stator: u64,
    /// The cells of the rotor that have the whole period.
    pub(super) strict_rotor: u64,
    /// The least and the greatest isotropic rule.
    pub(super) rules: Option<[Rule; 2]>,
}

/// The generations in which one cell changes, each with its new state.
type Changes = Vec<(u32, u8)>;

impl CycleFigures {
    pub(super) fn is_affordable(motion: Motion, population: u64) -> bool {
        motion.period.saturating_mul(population.saturating_add(CELLS_PER_PHASE))
            <= MAX_CELLS_IN_ALL_PHASES
    }

    /// `first` stands on `grid` at an even generation. `None` if later phases are too large.
    pub(super) fn measure(
        first: &[LiveCell],
        motion: Motion,
        (grid, topology): (&Grid, &Topology),
        stepper: &ListStepper,
        budget: &Budget,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let (rule, period, mut lease) = (&stepper.rule, motion.period, budget.lease());
        let (mut changes, mut change_count) = (HashMap::<Point, Changes>::new(), 0);
        let (mut least, mut most, mut total_cells) = (u64::MAX, 0, 0);
        let (mut modulus, mut is_used) = (period, [false; 512]);
        // The listed cells mean what they do only while empty space behaves as it does now.
        is_used[0] = true;
        let mut cells = first.to_vec();
        for time in 0..period {
            let (is_odd, population) = (time % 2 == 1, cells.len() as u64);
            (least, most) = (least.min(population), most.max(population));
            total_cells += population;
            if total_cells > 2 * MAX_CELLS_IN_ALL_PHASES {
                return Ok(None);
            }
            if modulus == period
                && TURNS.iter().any(|turns| turns * time == period)
                && time.is_multiple_of(stepper.background_period())
                && is_turned_copy([first, &cells], topology, stepper)
            {
                modulus = time;
            }
            if rule.window_table().is_some() {
                let background = if rule.background_is_live(is_odd) { 511 } else { 0 };
                is_used[background] = true;
                for_each_window(&grid.with_images(&cells, 1).0, |centre, window| {
                    is_used[window ^ background] |= centre.state <= 1 && centre.is_in(grid.area);
                });
            }
            let next = grid.step(stepper, &cells, is_odd);
            for cell in changed_cells(&cells, &next) {
                change_count += 1;
                if !motion.moves() {
                    let list = changes.entry(cell.position()).or_default();
                    lease.reserve(list, 1)?;
                    list.push((time as u32, cell.state));
                }
            }
            stepper.report(population * WORK_PER_CELL, control)?;
            cells = next;
        }
        let primes = prime_factors(period);
        let is_strict = |changes: &&Changes| {
            primes
                .iter()
                .all(|&prime| !repeats_in(changes, prime as usize, (period / prime) as u32))
        };
        let is_still =
            |cell: &&LiveCell| !motion.moves() && !changes.contains_key(&cell.position());
        Ok(Some(Self {
            heat: change_count as f64 / period as f64,
            min_population: least,
            max_population: most,
            modulus: (!rule.is_triangular()).then_some(modulus),
            rotor: changes.len() as u64,
            stator: first.iter().filter(is_still).count() as u64,
            strict_rotor: changes.values().filter(is_strict).count() as u64,
            rules: rule.isotropic_range(&WindowTable::from_fn(|window| is_used[window])),
        }))
    }
}

/// The cells whose states differ, each with its state in `after`.
fn changed_cells<'a>(
    before: &'a [LiveCell],
    after: &'a [LiveCell],
) -> impl Iterator<Item = LiveCell> + 'a {
    let (mut before, mut after) = (before.iter().peekable(), after.iter().peekable());
    std::iter::from_fn(move || {
        loop {
            let place = |cell: &&LiveCell| (cell.y, cell.x);
            let (y, x) = before.peek().into_iter().chain(after.peek()).map(place).min()?;
            let [old, new] = [&mut before, &mut after]
                .map(|cells| cells.next_if(|cell| place(cell) == (y, x)).map_or(0, |it| it.state));
            if old != new {
                return Some(LiveCell { y, x, state: new });
            }
        }
    })
}

/// Whether the changes are `parts` equal stretches of this many generations.
fn repeats_in(changes: &Changes, parts: usize, generations: u32) -> bool {
    let later = changes[changes.len() / parts..].iter();
    changes.len().is_multiple_of(parts)
        && later.zip(changes).all(|(later, early)| *later == (early.0 + generations, early.1))
}

/// Whether one phase is the other, turned or mirrored, anywhere.
fn is_turned_copy(phases: [&[LiveCell]; 2], topology: &Topology, stepper: &ListStepper) -> bool {
    let [first, other] = phases.map(|phase| {
        let mut cells = phase.to_vec();
        unroll(&mut cells, topology, 0);
        cells
    });
    let fits = |&orientation| shift_between(&turned(&first, orientation), &other).is_some();
    stepper.orientations().iter().any(fits)
}
