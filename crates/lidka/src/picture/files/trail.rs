//! A run that can keep its history trail: every cell that has been in any state but 0.
//!
//! The trail is the union of all generations. Two unions are joined once they cover equally many,
//! as in a merge sort, so that a generation does not cost as much as the whole trail.

use crate::budget::Budget;
use crate::pattern::Operation;
use crate::{Control, Document, Error, Int, Options, Pattern, Rect, Result, Universe};

/// No generation can be skipped, so a longer trail would take hours.
const MAX_GENERATIONS: u64 = 10_000_000;

/// A bitmap with more cells than this for each live one is turned into a tree.
const SPARSE_BITMAP: u32 = 256;

const WORK_PER_GENERATION: u64 = 5000;
const WORK_PER_BYTE: u64 = 10;

/// Refuses a trail that would take too long, before any of it is made.
pub(super) fn check_length(generations: &Int) -> Result<()> {
    if *generations > MAX_GENERATIONS.into() {
        return Err(Error::limit(
            "a history trail looks at every generation, so it can cover at most 10,000,000",
        ));
    }
    Ok(())
}

pub(super) struct TrailRun {
    pub(super) universe: Universe,
    /// Unions of successive generations, with the count of each. Empty if no trail is kept.
    unions: Vec<(Pattern, u64)>,
    /// The cells whose trail is kept, if not all.
    region: Option<Rect>,
    budget: Budget,
}

impl TrailRun {
    pub(super) fn new(
        document: &Document,
        keeps_trail: bool,
        region: Option<Rect>,
        options: &Options,
    ) -> Result<Self> {
        // The engine and the trail count their memory apart, so each gets half.
        let half = options.clone().memory(options.budget().limit_bytes() as u64 / 2);
        let options = if keeps_trail { &half } else { options };
        let universe = Universe::new(document.clone(), options)?;
        let mut run = Self { universe, unions: Vec::new(), region, budget: options.budget() };
        if keeps_trail {
            run.unions.push((run.universe.copy(run.region.as_ref())?, 1));
        }
        Ok(run)
    }

    pub(super) fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        if self.unions.is_empty() {
            return self.universe.advance_to(generation, control);
        }
        while self.universe.generation() < *generation {
            self.universe.advance_to(self.universe.generation() + 1, control)?;
            let (mut cells, mut count) = (self.universe.copy(self.region.as_ref())?, 1);
            let work = WORK_PER_GENERATION + WORK_PER_BYTE * cells.size_bytes() as u64;
            while let Some((earlier, more)) = self.unions.pop_if(|last| last.1 <= count) {
                (cells, count) = (self.union(&earlier, &cells)?, count + more);
            }
            self.unions.push((cells, count));
            control.spend(work, || self.universe.generation())?;
        }
        Ok(())
    }

    /// The trail up to the present generation, if one is kept.
    pub(super) fn trail(&mut self) -> Result<Option<Pattern>> {
        let Some((mut cells, mut count)) = self.unions.pop() else { return Ok(None) };
        while let Some((earlier, more)) = self.unions.pop() {
            (cells, count) = (self.union(&earlier, &cells)?, count + more);
        }
        self.unions.push((cells.clone(), count));
        Ok(Some(cells))
    }

    fn union(&self, first: &Pattern, second: &Pattern) -> Result<Pattern> {
        let both = first.combine(second, Operation::Union, &self.budget)?;
        // A bitmap would stay one, and grow with the square of the distance that ships have flown.
        let is_sparse = |bounds: Rect| bounds.area() > both.population() * SPARSE_BITMAP;
        match both.as_bitmap().is_some() && both.bounds().is_some_and(is_sparse) {
            true => both.map_states(|_| 1, &self.budget),
            false => Ok(both),
        }
    }
}
