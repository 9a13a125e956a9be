//! Finding the loop of a gun.
//!
//! A gun never repeats as a whole, but the cells near it do once its stream has passed them. They
//! include the mechanism, so their period is the true one even where the stream has a shorter one.
//! A gun whose stream ends in an eater does repeat as a whole, once the stream has got there.

use super::escaped_ships::rest_of;
use super::framing::longer_side;
use super::loops::Loop;
use crate::picture::PeriodicMotion;
use crate::{Control, Document, Int, Options, Pattern, Rect, Result, Universe};

/// Each round of the search starts at a power of two, and finds periods up to that number.
const ROUNDS: std::ops::RangeInclusive<u32> = 6..=16;

/// The margins around a small pattern that are tried if a narrower one shows no gun. The mechanism
/// of such a gun may move far from where it starts.
const WIDER_MARGINS: [u32; 2] = [64, 256];

/// What repeats faster than this and emits nothing is taken for ash, not for a gun with an eater.
const LEAST_EATEN_PERIOD: u64 = 4;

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

    fn live_cells(&self, options: &Options) -> Result<Pattern> {
        live_cells(&self.universe.document()?, options)
    }

    /// Whether there is growth since `before`, a period ago, that comes from within the view. A
    /// puffer or a rake, too, may leave behind a view that repeats.
    fn has_source_in_view(
        &mut self,
        before: &Document,
        period: u64,
        options: &Options,
        control: &mut Control,
    ) -> Result<bool> {
        let (earlier, mut now) = (live_cells(before, options)?, self.live_cells(options)?);
        if now.population() <= earlier.population() {
            return Ok(false);
        }
        // In a regular stream, each ship takes the place of the one ahead.
        if earlier.difference(&now)?.is_empty() {
            return Ok(true);
        }
        for _ in 1..RISING_PERIODS {
            self.after(period, control)?;
            let population = std::mem::replace(&mut now, self.live_cells(options)?).population();
            if now.population() <= population {
                return Ok(false);
            }
        }
        // A stream that is catching up with a slower ship, as in a sawtooth, has not escaped.
        Ok(rest_of(before, options, control)?.is_some_and(|rest| self.view.contains(&rest)))
    }
}

/// The trail of a History pattern grows behind anything that moves, so it shows no gun.
fn live_cells(document: &Document, options: &Options) -> Result<Pattern> {
    Ok(document.live_cells(&options.budget())?.pattern().clone())
}

/// The gun that the document is or soon becomes, or the oscillator that it turns out to be.
pub(super) fn find_fixed_loop(
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Option<Loop>> {
    let Some(start) = document.pattern().bounds() else { return Ok(None) };
    if let Some(grid) = document.topology().area() {
        return find_within(&grid, document, options, control);
    }
    let least = (longer_side(&start) >> 2) + (12 + 4 * document.rule().reach());
    let wider = WIDER_MARGINS.map(Int::from).into_iter().filter(|wider| *wider > &least * 2);
    for margin in std::iter::once(least.clone()).chain(wider) {
        let found = find_within(&start.grown(&margin), document, options, control)?;
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

fn find_within(
    view: &Rect,
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Option<Loop>> {
    let unit = document.rule().background_period_on(document.topology());
    let mut run = WatchedRun::new(document, view, options)?;
    let Some(multiple) = run.find_repeat(unit, control)? else { return Ok(None) };
    let period = run.least_period(multiple, unit, control)?;

    // Only cells in the same phase can be compared with those of the start.
    let elapsed = (run.universe.generation() - document.generation()).saturating_u64();
    run.after(elapsed.next_multiple_of(period) - elapsed, control)?;
    let later = run.universe.document()?;
    let (start, end) = (document.pattern(), later.pattern());
    run.after(period, control)?;
    let is_gun = if run.universe.copy(None)? != *end {
        run.has_source_in_view(&later, period, options, control)?
    } else if start == end {
        return Ok(Some(Loop::Whole(PeriodicMotion::stationary(period))));
    } else {
        // Unlike a synthesis or a soup, a gun with an eater is there at the start and gains cells.
        let (start, end) = (live_cells(document, options)?, live_cells(&later, options)?);
        period >= LEAST_EATEN_PERIOD
            && end.population() > start.population()
            && start.difference(&end)?.population() * 4 <= start.population()
    };
    if !is_gun {
        return Ok(None);
    }
    let (stride, mut bounds) = (period.div_ceil(EXTENT_SAMPLES), document.extent());
    for _ in 0..period.div_ceil(stride) {
        let now = run.after(stride, control)?.bounds();
        bounds = now.into_iter().fold(bounds, |all, now| all.union(&now));
    }
    Ok(Some(Loop::Gun(Gun { period, bounds })))
}

impl Gun {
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
