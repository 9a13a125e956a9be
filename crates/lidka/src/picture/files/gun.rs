//! Finding the loop of a gun.
//!
//! A gun never repeats as a whole, but the cells near it do once its stream has passed them. They
//! include the mechanism, so their period is the true one even where the stream has a shorter one.

use super::framing::longer_side;
use super::parts::parts_of;
use crate::{Control, Document, Int, Options, Pattern, Rect, Result, Universe};

/// Each round of the search starts at a power of two, and finds periods up to that number.
const ROUNDS: std::ops::RangeInclusive<u32> = 6..=16;

/// The most generations of one period in which the gun's extent is measured.
const EXTENT_SAMPLES: u64 = 256;

/// The number of periods through which a gun's population must be seen to rise.
const RISING_PERIODS: u32 = 8;

const WORK_PER_COPY: u64 = 5000;
const WORK_PER_CELL: u64 = 50;

pub(super) struct Gun {
    pub(super) period: u64,
    /// The gun in all its phases, and a stretch of each stream.
    pub(super) bounds: Rect,
}

/// A run of which only one rectangle is looked at.
struct WatchedRun<'a> {
    universe: Universe,
    view: &'a Rect,
}

impl<'a> WatchedRun<'a> {
    fn new(document: &Document, view: &'a Rect, options: &Options) -> Result<Self> {
        Ok(Self { universe: Universe::new(document.clone(), options)?, view })
    }

    /// Goes on by `generations`, and gives the cells in view.
    fn after(&mut self, generations: u64, control: &mut Control) -> Result<Pattern> {
        self.universe.advance_to(self.universe.generation() + generations, control)?;
        let cells = self.universe.copy(Some(self.view))?;
        let work = cells.population() * WORK_PER_CELL + WORK_PER_COPY;
        control.spend(work.saturating_u64(), || self.universe.generation())?;
        Ok(cells)
    }

    /// Runs until the view is as it was before, and gives the generations between the two.
    ///
    /// Keeping n views in a row and then looking at every nth finds a period of n² in 2n looks.
    fn find_repeat(&mut self, unit: u64, control: &mut Control) -> Result<Option<u64>> {
        self.after(1 << ROUNDS.start(), control)?;
        for round in ROUNDS {
            let count = 1 << (round / 2);
            let kept: Vec<_> =
                (0..count).map(|_| self.after(unit, control)).collect::<Result<_>>()?;
            for stride in 1..=(1 << round) / (count * unit) {
                let now = self.after(count * unit, control)?;
                if let Some(age) = kept.iter().rev().position(|earlier| *earlier == now) {
                    return Ok(Some((stride * count + age as u64) * unit));
                }
            }
        }
        Ok(None)
    }

    /// The least period of a view that repeats after `multiple`.
    fn least_period(&mut self, multiple: u64, unit: u64, control: &mut Control) -> Result<u64> {
        let (first, mut elapsed) = (self.after(0, control)?, 0);
        let divides =
            |period: &u64| multiple.is_multiple_of(*period) && period.is_multiple_of(unit);
        for period in (1..multiple).filter(divides) {
            if self.after(period - elapsed, control)? == first {
                return Ok(period);
            }
            elapsed = period;
        }
        Ok(multiple)
    }

    /// Whether the pattern grows from a source in view. A puffer or a rake, too, may leave behind a
    /// view that repeats.
    fn is_gun(&mut self, period: u64, options: &Options, control: &mut Control) -> Result<bool> {
        let before = self.universe.document()?;
        self.after(period, control)?;
        if self.universe.population() <= before.pattern().population() {
            return Ok(false);
        }
        // In a regular stream, each ship takes the place of the one ahead.
        if before.pattern().difference(&self.universe.copy(None)?)?.is_empty() {
            return Ok(true);
        }
        for _ in 1..RISING_PERIODS {
            let population = self.universe.population();
            self.after(period, control)?;
            if self.universe.population() <= population {
                return Ok(false);
            }
        }
        Ok(parts_of(&before, options, control)?.is_some_and(|parts| {
            parts.iter().all(|part| part.motion.is_some() || self.view.contains(&part.bounds))
        }))
    }
}

impl Gun {
    /// The gun that the document is, or soon becomes.
    pub(super) fn find(
        document: &Document,
        options: &Options,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        let Some(start) = document.pattern().bounds() else { return Ok(None) };
        let stretch = (longer_side(&start) >> 2) + (12 + 4 * document.rule().reach());
        let view = start.grown(&stretch);
        let unit = document.rule().background_period_on(document.topology());
        let mut run = WatchedRun::new(document, &view, options)?;
        let Some(multiple) = run.find_repeat(unit, control)? else { return Ok(None) };
        let period = run.least_period(multiple, unit, control)?;
        if !run.is_gun(period, options, control)? {
            return Ok(None);
        }
        let (stride, mut bounds) = (period.div_ceil(EXTENT_SAMPLES), start);
        for _ in 0..period.div_ceil(stride) {
            let now = run.after(stride, control)?.bounds();
            bounds = now.into_iter().fold(bounds, |all, now| all.union(&now));
        }
        Ok(Some(Self { period, bounds }))
    }

    /// The generations, in whole periods, after which one more period leaves `view` as it is.
    pub(super) fn generations_to_fill(
        &self,
        view: &Rect,
        document: &Document,
        options: &Options,
        control: &mut Control,
    ) -> Result<Int> {
        // A view apart from the gun would also repeat while the stream is still on its way.
        let view = view.union(&self.bounds);
        let mut run = WatchedRun::new(document, &view, options)?;
        let (mut cells, mut elapsed) = (run.after(0, control)?, Int::ZERO);
        loop {
            let next = run.after(self.period, control)?;
            if next == cells {
                return Ok(elapsed);
            }
            (cells, elapsed) = (next, elapsed + self.period);
        }
    }
}
