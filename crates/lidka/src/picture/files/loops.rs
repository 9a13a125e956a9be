//! A short search for what an animation can loop on: a cycle of the whole pattern, or a gun.

use super::Picture;
use super::gun::{Gun, find_fixed_loop};
use crate::analysis::{Limits, identify};
use crate::picture::PeriodicMotion;
use crate::{Control, Document, Int, Options, Result};

/// A longer loop is made only on request.
pub(super) const MAX_LOOP_FRAMES: u64 = 10_000;

/// The work allowed for finding the period: a second or two.
pub(super) const SEARCH_WORK: u64 = 2_000_000_000;

/// With a given number of frames, the period only steers the camera. The search may then take about
/// as much work as drawing the frames, and a little more for a small ship.
const SEARCH_WORK_PER_FRAME: u64 = 10_000_000;
const LEAST_SEARCH_WORK: u64 = 100_000_000;

/// A search that has less work than this for each cell could not follow the pattern for long.
const LEAST_SEARCH_WORK_PER_CELL: u64 = 200;

/// A pattern with more cells than this, which fill an eighth of its bounds, is a soup or an agar.
const SOUP_CELLS: u32 = 10_000;

pub(super) enum Loop {
    Whole(PeriodicMotion),
    Gun(Gun),
}

impl Picture {
    pub(super) fn find_loop(
        &self,
        document: &Document,
        options: &Options,
        control: &mut Control,
    ) -> Result<Option<Loop>> {
        let is_bounded = document.topology().area().is_some();
        let population = document.pattern().population();
        let is_crowded = &population * 8 > document.extent().area();
        let is_soup = is_crowded && population > SOUP_CELLS.into();
        let work = match self.frames {
            Some(frames) if frames == 1 || is_bounded || self.region.is_some() => return Ok(None),
            Some(frames) => frames.saturating_mul(SEARCH_WORK_PER_FRAME),
            // An agar soon shows its period, and a soup has none.
            None if is_soup => 2 * LEAST_SEARCH_WORK,
            None => SEARCH_WORK,
        };
        let work = work.clamp(LEAST_SEARCH_WORK, SEARCH_WORK);
        let is_too_large = population > Int::from(work / LEAST_SEARCH_WORK_PER_CELL);
        if self.frames.is_some() && is_too_large {
            return Ok(None);
        }
        let may_be_gun = !is_soup && !is_too_large;
        let may_cut_stream = self.region.is_some() || !self.escaped_ships;
        if self.frames.is_none() && may_be_gun && may_cut_stream {
            let found = control.attempt(work, |it| find_fixed_loop(document, options, it))?;
            if found.is_some() {
                return Ok(found);
            }
        }
        let limits = Limits::new().max_generations(4 * MAX_LOOP_FRAMES);
        control.attempt(work, |control| {
            let report = identify(document, &limits, options, control)?;
            Ok(PeriodicMotion::of(&report).map(Loop::Whole))
        })
    }
}
