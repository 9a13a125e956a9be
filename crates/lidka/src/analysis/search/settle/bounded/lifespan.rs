//! The exact generation at which a soup became its ash, from running it again.

use super::super::catalogue::Catalogue;
use super::BoundedRun;
use crate::ash::Ash;
use crate::ash::cells::{LiveCell, in_row_order};
use crate::{Control, Result};

/// A soup is compared with its ash at most this many generations apart.
const STRIDE: u64 = 6;
/// That is slow, so it first begins this long before the ash was proved, which is seldom too late.
const USUAL_DELAY: u64 = 200;

#[derive(Clone, Copy)]
pub(in crate::analysis::search::settle) enum Lifespan {
    Exactly(u64),
    /// It is less than the least that was asked for.
    Shorter,
}

impl Lifespan {
    pub(in crate::analysis::search::settle) fn exact(self) -> Option<u64> {
        if let Self::Exactly(generations) = self { Some(generations) } else { None }
    }
}

impl BoundedRun {
    /// The lifespan of a soup that is `ash` at that one's time. `None` if it leaves the area.
    pub(super) fn measure(
        &mut self,
        soup: &[LiveCell],
        ash: &Ash,
        least: u64,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<Lifespan>> {
        // Run backward, the objects may pass through each other. After the last time that they do,
        // a soup that equals them once does so for good.
        let disturbance = ash.last_disturbance(&catalogue.stepper, 0..=ash.time, control)?;
        let earliest = disturbance.map_or(0, |time| time as u64 + 1);
        let cells_at =
            |time: u64| in_row_order(ash.objects.iter().flat_map(|it| it.at(time as i64)));
        let first_compared = earliest.max(least.saturating_sub(STRIDE));
        let is_ash = |run: &Self| {
            let (plane, time) = (&run.plane, run.plane.time as i64);
            let ships = plane.escaped.ships.iter().map(|it| it.ship.population_at(time));
            plane.population_in(plane.extent) + ships.sum::<u64>() == ash.population_at(time)
                && plane.all_cells() == cells_at(plane.time)
        };
        let likely =
            first_compared.max((ash.time as u64).saturating_sub(USUAL_DELAY)).next_multiple_of(2);
        let mut end = self.run_until(soup, likely, is_ash, catalogue, control)?;
        if end == Some(likely) && likely > first_compared + 1 {
            end = self.run_until(soup, first_compared, is_ash, catalogue, control)?;
        }
        let Some(end) = end else { return Ok(None) };
        if end < least {
            return Ok(Some(Lifespan::Shorter));
        }
        let before = end.saturating_sub(2 * STRIDE);
        let Some(mut time) = self.run_until(soup, before, |_| true, catalogue, control)? else {
            return Ok(None);
        };
        let mut cells = self.plane.all_cells();
        while time < earliest || cells != cells_at(time) {
            (cells, time) = (catalogue.stepper.step(&cells, time % 2 == 1), time + 1);
            catalogue.stepper.report(0, control)?;
        }
        Ok(Some(if time < least { Lifespan::Shorter } else { Lifespan::Exactly(time) }))
    }

    /// Runs a soup from its start to the first step from `earliest` on at which `holds`, and gives
    /// that time. `None` if it leaves the area first.
    fn run_until(
        &mut self,
        soup: &[LiveCell],
        earliest: u64,
        holds: impl Fn(&Self) -> bool,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        self.load(soup);
        while self.plane.time < earliest || !holds(self) {
            let most = if self.plane.time < earliest { earliest - self.plane.time } else { STRIDE };
            if self.advance(most, catalogue, control)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(self.plane.time))
    }
}
