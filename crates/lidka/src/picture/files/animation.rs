//! Animated GIFs that loop without a jump wherever the pattern allows it.
//!
//! The pattern is run twice: first to learn its bounds, then to draw it. The camera follows a
//! spaceship, and after whole periods has moved exactly as far as the ship.

use super::indexed::GifWriter;
use super::{Picture, framing};
use crate::analysis::{Limits, identify};
use crate::picture::PeriodicMotion;
use crate::{Control, Document, Error, Int, Options, Rect, Result, Universe};
use std::io::Write;

const DEFAULT_FRAMES: u64 = 100;

/// A longer loop is made only on request.
const MAX_LOOP_FRAMES: u64 = 10_000;

/// The work allowed for finding the period: a second or two.
const SEARCH_WORK: u64 = 2_000_000_000;

/// With a given number of frames, the period only steers the camera. The search may then take about
/// as much work as drawing the frames, and a little more for a small ship.
const SEARCH_WORK_PER_FRAME: u64 = 10_000_000;
const LEAST_SEARCH_WORK: u64 = 100_000_000;

/// A search that has less work than this for each cell could not follow the pattern for long.
const LEAST_SEARCH_WORK_PER_CELL: u64 = 200;

impl PeriodicMotion {
    fn stationary() -> Self {
        Self { period: 1.into(), shift: [Int::ZERO, Int::ZERO] }
    }

    /// The fewest steps that make whole periods.
    fn steps_per_loop(&self, step: &Int) -> Int {
        let (mut divisor, mut rest) = (self.period.clone(), step.clone());
        while !rest.is_zero() {
            (rest, divisor) = (divisor.div_mod_floor(&rest).1, rest);
        }
        self.period.div_mod_floor(&divisor).0
    }
}

/// The cycle that the document is in, if a short search finds one.
fn find_cycle(
    document: &Document,
    frames: Option<u64>,
    options: &Options,
    control: &mut Control,
) -> Result<Option<PeriodicMotion>> {
    let work = frames.map_or(SEARCH_WORK, |frames| {
        frames.saturating_mul(SEARCH_WORK_PER_FRAME).clamp(LEAST_SEARCH_WORK, SEARCH_WORK)
    });
    let most_cells = Int::from(work / LEAST_SEARCH_WORK_PER_CELL);
    if frames.is_some() && document.pattern().population() > most_cells {
        return Ok(None);
    }
    let limits = Limits::new().max_generations(4 * MAX_LOOP_FRAMES);
    // Whether the loop is found within this work must not depend on how busy the machine is.
    let may_use_clock = std::mem::take(&mut control.may_use_clock);
    let report = control.capped(work, |control| identify(document, &limits, options, control));
    control.may_use_clock = may_use_clock;
    Ok(report?.as_ref().and_then(PeriodicMotion::of))
}

impl Picture {
    /// Writes an animated GIF that starts at the document's generation, and returns warnings.
    ///
    /// Without [`frames`](Self::frames), an oscillator, a spaceship or a cycling grid gets exactly
    /// one loop. The camera follows a spaceship, unless both the frames and the
    /// [`region`](Self::region) are given. A call that `control` stops cannot be resumed.
    ///
    /// # Errors
    /// If a setting is out of range, the picture would be too large, or running or writing fails.
    pub fn write_gif(
        &self,
        document: &Document,
        options: &Options,
        control: &mut Control,
        mut output: impl Write,
    ) -> Result<Vec<String>> {
        self.animate(document, options, control, &mut output)
    }

    fn animate(
        &self,
        document: &Document,
        options: &Options,
        control: &mut Control,
        output: &mut dyn Write,
    ) -> Result<Vec<String>> {
        let step = self.step.clone().unwrap_or_else(|| 1.into());
        if self.frames == Some(0) || step <= Int::ZERO {
            return Err(Error::invalid(
                "an animation needs a frame count and a step of at least 1",
            ));
        }
        let options = &options.cancelled_by(control.cancel_check());
        let topology = document.topology();
        let camera_is_fixed = self.region.is_some() || topology.area().is_some();
        let cycle = match self.frames {
            Some(frames) if camera_is_fixed || frames == 1 => None,
            frames => find_cycle(document, frames, options, control)?,
        };
        let (frames, warning) = self.frame_count(cycle.as_ref(), &step);
        let delay = self.delay_centiseconds(frames)?;
        let camera = cycle.unwrap_or_else(PeriodicMotion::stationary);

        // `visit` gets each frame and the generations since the first, and returns the work it did.
        let mut for_each_frame = |visit: &mut dyn FnMut(&Universe, &Int) -> Result<u64>| {
            let mut universe = Universe::new(document.clone(), options)?;
            (0..frames).try_for_each(|index| {
                let elapsed = &step * index;
                universe.advance_to(document.generation() + &elapsed, control)?;
                let work = visit(&universe, &elapsed)?;
                control.spend(work, || universe.generation())
            })
        };
        let mut bounds: Option<Rect> = None;
        if self.fixed_region(topology).is_none() {
            for_each_frame(&mut |universe, elapsed| {
                if let Some(now) = universe.bounds() {
                    let [x, y] = camera.offset_after(elapsed, 1);
                    let seen = now.moved(&-x, &-y);
                    bounds = Some(bounds.as_ref().map_or(seen.clone(), |all| all.union(&seen)));
                }
                Ok(1000)
            })?;
        }
        let start = self.viewport(bounds, document, framing::MOVING)?;
        let palette = self.palette(document, &start);
        let mut gif = GifWriter::new(output, &start, delay)?;
        for_each_frame(&mut |universe, elapsed| {
            let [x, y] = camera.offset_after(elapsed, 1);
            let mut viewport = start.clone();
            viewport.pan_by_parts(camera.part_of_cell_after(elapsed, start.cell_pixels()));
            let cells_are_whole_pixels = start.scale() == 0 && start.lattice().is_none();
            let frame = if !(cells_are_whole_pixels || x.is_zero() && y.is_zero()) {
                // The camera cannot move by a part of a pixel, so the cells move instead.
                let cells = universe.copy(None)?.moved(&-x, &-y, &options.budget())?;
                viewport.frame(topology, &|raster| raster.add_pattern(&cells))?
            } else {
                viewport.pan(x * start.cell_pixels(), y * start.cell_pixels());
                viewport.frame(topology, &|raster| universe.draw_raster(raster))?
            };
            gif.add(&frame, &palette)?;
            Ok(10 * u64::from(start.width()) * u64::from(start.height()))
        })?;
        gif.finish()?;
        Ok(warning.into_iter().collect())
    }

    fn frame_count(&self, cycle: Option<&PeriodicMotion>, step: &Int) -> (u64, Option<String>) {
        let reason = match (self.frames, cycle.map(|cycle| cycle.steps_per_loop(step))) {
            (Some(frames), _) => return (frames, None),
            (None, Some(steps)) if steps <= MAX_LOOP_FRAMES.into() => {
                return (steps.saturating_u64(), None);
            }
            (None, Some(steps)) => format!("one loop would take {steps} frames"),
            (None, None) => "the pattern was not seen to repeat".into(),
        };
        let warning = format!("{reason}, so the animation stops after {DEFAULT_FRAMES} frames");
        (DEFAULT_FRAMES, Some(warning))
    }

    fn delay_centiseconds(&self, frames: u64) -> Result<u16> {
        match self.delay_milliseconds {
            None => Ok((120 / frames).clamp(6, 40) as u16),
            Some(milliseconds @ 20..=600_000) => Ok(((milliseconds + 5) / 10) as u16),
            Some(_) => {
                Err(Error::invalid("a frame's delay must be from 20 to 600,000 milliseconds"))
            }
        }
    }
}
