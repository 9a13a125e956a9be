//! One rank's rows, in a universe of their own with ghost rows above and below.
//!
//! The ghosts are copies of the neighbours' rows. The universe's own top and bottom edges are
//! wrong, and the error spreads inward by the rule's reach in each generation. So `k * reach`
//! ghost rows keep the band exact for `k` generations, after which they are copied afresh. At a
//! dead edge of the grid there are no ghosts, and the universe's edge is the real one.

use crate::grid::{Grid, GridRect};
use crate::world::World;
use lidka::{Control, Document, ErrorKind, Options, Pattern, Rect, Universe};
use lidka_cli_shared::{Failure, Outcome, interrupt_flag};

/// An exchange's fixed cost, as the number of cells that a rank could step in that time, or more.
const EXCHANGE_CELLS: u64 = 1 << 26;
/// The dense engine steps up to this many generations in one pass over memory.
const MIN_GHOST_ROWS: u64 = 16;
/// MPI has a message's length in 32 bits.
const MAX_MESSAGE_WORDS: u64 = 1 << 30;

/// The generations between exchanges: as `wanted` or else chosen, and no more than the thinnest
/// band can supply ghosts for.
pub fn generations_per_exchange(grid: &Grid, wanted: Option<u64>) -> u64 {
    let reach = grid.description.rule().reach() as u64;
    // With an exchange every k generations, each wastes 2 * k * reach * width cells on ghosts and
    // EXCHANGE_CELLS / k on exchanges. The sum is least where the two are equal.
    let cheapest = (EXCHANGE_CELLS / 2 / reach / grid.whole.width).isqrt();
    let chosen = cheapest.max(MIN_GHOST_ROWS / reach).next_power_of_two();
    let thinnest = grid.whole.height / grid.band_count as u64;
    let most = thinnest.min(MAX_MESSAGE_WORDS / grid.whole.row_words()) / reach;
    wanted.unwrap_or(chosen).min(most).max(1)
}

pub struct Band {
    /// The rows of this rank, without the ghosts.
    pub own: GridRect,
    /// `None` on a rank that has no rows.
    universe: Option<Universe>,
    /// A rectangle whose top-left cell is the grid's, in the universe's coordinates.
    frame: Rect,
    ghost_rows: u64,
    /// The ghosts above and below.
    ghosts: [Option<GridRect>; 2],
}

impl Band {
    /// An empty band, with ghosts for `generations` at a time.
    pub fn new(grid: &Grid, rank: usize, generations: u64, options: &Options) -> Outcome<Self> {
        let (own, rule) = (grid.band(rank), grid.description.rule());
        let is_shared = grid.band_count > 1 && own.height > 0;
        let ghost_rows = if is_shared { generations * rule.reach() as u64 } else { 0 };
        let ghosts = [own.y - ghost_rows as i64, own.bottom()].map(|y| {
            let ghosts = GridRect { y, height: ghost_rows, ..own };
            (is_shared && (grid.wraps || ghosts.within_rows_of(grid.whole) == ghosts))
                .then_some(ghosts)
        });
        let mut band = Self { own, universe: None, frame: grid.area.clone(), ghost_rows, ghosts };
        if own.height > 0 {
            let height = own.height + ghosts.iter().flatten().map(|rect| rect.height).sum::<u64>();
            let topology = grid.with_height(height)?;
            let area = topology.area().expect("both sides are finite");
            band.frame = Rect::new(area.x(), area.y() - ghosts[0].unwrap_or(own).y, 0, 0);
            let mut document = Document::new(Pattern::default(), rule.clone(), topology)?;
            document.set_generation(grid.description.generation());
            let what = format!("a band of {} by {height} cells", own.width);
            let universe = Universe::new(document, options);
            band.universe = Some(universe.map_err(|error| Failure::from(error).about(what))?);
        }
        Ok(band)
    }

    /// The cells of `rect`, as rows of words.
    pub fn read(&self, rect: GridRect) -> lidka::Result<Vec<u64>> {
        let (region, mut words) = (rect.to_absolute(&self.frame), rect.zeroed_words());
        if let Some(universe) = &self.universe {
            universe.copy(Some(&region))?.to_bits(&region, &mut words)?;
        }
        Ok(words)
    }

    /// Replaces `rect` by `cells`, which have their corner at (0, 0).
    pub fn write(&mut self, rect: GridRect, cells: &Pattern) -> lidka::Result<()> {
        let region = rect.to_absolute(&self.frame);
        let cells = cells.translate(region.x(), region.y())?;
        self.universe.as_mut().map_or(Ok(()), |universe| universe.paste(&region, &cells))
    }

    /// Exchanges rows with the neighbours, and steps. It sends its messages even after an error.
    /// Gives the generations done, which are fewer only if the grid's only band is interrupted.
    pub fn advance(&mut self, world: &World, grid: &Grid, generations: u64) -> Outcome<u64> {
        if self.ghost_rows > 0 {
            let above = (world.rank + grid.band_count - 1) % grid.band_count;
            let below = (world.rank + 1) % grid.band_count;
            let top = GridRect { height: self.ghost_rows, ..self.own };
            let bottom = GridRect { y: self.own.bottom() - self.ghost_rows as i64, ..top };
            let downward = self.exchange_rows(world, bottom, [below, above], self.ghosts[0]);
            let upward = self.exchange_rows(world, top, [above, below], self.ghosts[1]);
            downward.and(upward)?;
        }
        let Some(universe) = &mut self.universe else { return Ok(generations) };
        let (start, mut control) = (universe.generation(), Control::new());
        if grid.band_count == 1 {
            control = control.cancel_flag(interrupt_flag());
        }
        match universe.advance_to(&start + generations, &mut control) {
            Err(error) if error.kind() != ErrorKind::Cancelled => Err(error.into()),
            _ => Ok(u64::try_from(&(universe.generation() - start))?),
        }
    }

    /// The ranks always form a ring. What crosses a dead edge is thrown away.
    fn exchange_rows(
        &mut self,
        world: &World,
        rows: GridRect,
        [to, from]: [usize; 2],
        ghosts: Option<GridRect>,
    ) -> lidka::Result<()> {
        let (mut words, outcome) = match self.read(rows) {
            Ok(words) => (words, Ok(())),
            Err(error) => (rows.zeroed_words(), Err(error)),
        };
        world.send_receive(&mut words, to, from);
        outcome?;
        ghosts.map_or(Ok(()), |ghosts| self.write(ghosts, &ghosts.pattern(&words)?))
    }

    /// The population and bounds of the band's own rows. It clears the ghosts to count them.
    pub fn measure(&mut self) -> lidka::Result<(u64, Option<GridRect>)> {
        for ghosts in self.ghosts.into_iter().flatten() {
            self.write(ghosts, &Pattern::default())?;
        }
        let Some(universe) = &self.universe else { return Ok((0, None)) };
        let bounds = universe.bounds().map(|bounds| GridRect::from_absolute(&bounds, &self.frame));
        Ok(((&universe.population()).try_into()?, bounds.transpose()?))
    }
}
