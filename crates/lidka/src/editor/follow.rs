//! A camera that moves with a spaceship, or else keeps the whole pattern in view.

use super::Editor;
use crate::analysis::{Limits, identify};
use crate::picture::{PeriodicMotion, Viewport};
use crate::{Control, Document, Edges, Int, Rect, Result, Topology};

/// Very roughly nanoseconds, for finding the ship's period.
const SEARCH_WORK: u64 = 300_000_000;
const SEARCH_GENERATIONS: u64 = 20_000;
const MOST_CELLS_SEARCHED: u64 = 200_000;

struct Ship {
    bounds: Rect,
    generation: Int,
    motion: PeriodicMotion,
    speed: String,
}

/// What the camera follows.
pub struct Follower(Option<Ship>);

impl Follower {
    /// Follows the selected cells, or all of them, if they are a spaceship.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn new(editor: &mut Editor) -> Result<Self> {
        if editor.selection().is_none() && *editor.population() > MOST_CELLS_SEARCHED.into() {
            return Ok(Self(None));
        }
        let (universe, options) = (editor.universe(), editor.options());
        let cells = universe.copy(editor.selection())?;
        let is_small = cells.population() <= MOST_CELLS_SEARCHED.into();
        let Some(bounds) = cells.bounds().filter(|_| is_small) else { return Ok(Self(None)) };
        let Ok(mut alone) = Document::new(cells, universe.rule().clone(), Topology::PLANE) else {
            return Ok(Self(None));
        };
        alone.set_generation(universe.generation());
        let limits = Limits::new().max_generations(SEARCH_GENERATIONS);
        let search = |control: &mut Control| identify(&alone, &limits, options, control);
        Ok(Self(Control::new().capped(SEARCH_WORK, search)?.and_then(|report| {
            let moves = report.displacement() != Some((0, 0));
            let (motion, speed) = (PeriodicMotion::of(&report).filter(|_| moves)?, report.speed()?);
            Some(Ship { bounds, generation: universe.generation(), motion, speed })
        })))
    }

    /// The speed of the ship that is followed, such as `c/4`.
    pub fn speed(&self) -> Option<&str> {
        self.0.as_ref().map(|ship| &*ship.speed)
    }

    /// Moves the view to the present generation. Returns false once nothing is left to follow.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn aim(&self, editor: &Editor, viewport: &mut Viewport) -> Result<bool> {
        let universe = editor.universe();
        let Some(ship) = &self.0 else {
            let Some(bounds) = universe.bounds() else { return Ok(false) };
            keep_in_view(&bounds, viewport);
            return Ok(true);
        };
        let (elapsed, grid) = (universe.generation() - &ship.generation, universe.topology());
        let [dx, dy] = ship.motion.offset_after(&elapsed, 1);
        let mut now = ship.bounds.moved(&dx, &dy);
        if grid.edges() == Some(Edges::Wrap) {
            let (area, (x, y)) = (grid.fit(&now), now.middle());
            let wrap = |at: Int, start: &Int, len| start + (&at - start).div_mod_floor(len).1 - at;
            now = now.moved(&wrap(x, area.x(), area.width()), &wrap(y, area.y(), area.height()));
        }
        viewport.look_at(&now);
        // Moving by parts of a cell keeps the ship from jumping where cells are large.
        viewport.pan_by_parts(ship.motion.part_of_cell_after(&elapsed, viewport.cell_pixels()));
        // Other phases of the ship may reach beyond the one that was measured.
        let margin = now.width().max(now.height()).clone();
        Ok(!universe.copy(Some(&now.grown(&margin)))?.is_empty())
    }
}

/// Moves only when some of `bounds` is out of sight, so that a pattern that pulses stays still.
fn keep_in_view(bounds: &Rect, viewport: &mut Viewport) {
    if viewport.shows_all(bounds) {
        return;
    }
    viewport.look_at(bounds);
    if !viewport.shows_all(&bounds.grown(&(bounds.width().min(bounds.height()) >> 4))) {
        fit_at_power_of_two(viewport, bounds, viewport.cell_pixels());
    }
}

/// Shows `region` with cells whose side is a power of two. Zooming is smooth only from such a size,
/// and rounding down to it leaves room for a pattern to grow into.
pub fn fit_at_power_of_two(viewport: &mut Viewport, region: &Rect, max_cell_pixels: u32) {
    viewport.fit_with_margin(region, max_cell_pixels);
    viewport.fit_with_margin(region, 1 << viewport.cell_pixels().ilog2());
}
