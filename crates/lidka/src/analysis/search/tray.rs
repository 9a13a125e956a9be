//! Running many soups at once, in plots far apart on one field.
//!
//! A soup alone keeps about five tiles awake, too few to fill the processor: each step waits for
//! the one before. A tray of them gives long batches. It takes only the soups that fall asleep
//! soon, which is nearly all; the others start again in a dish, whose limits and verdicts the tray
//! never anticipates.

use super::dish::SAMPLE_INTERVAL;
use super::escape::Escapes;
use super::nursery::Sprout;
use super::soup::{SPACING, Soup, plot_at};
use crate::analysis::Limits;
use crate::analysis::ash::Placed;
use crate::analysis::cells::Point;
use crate::analysis::stepper::Stepper;
use crate::engine::Setup;
use crate::engine::tiles::{Field, TileId};
use crate::{Control, Options, Result};

pub(super) const MAX_PLOTS: usize = 48;
/// Generations between looks for gliders and sleepers.
const LEAP: u64 = SAMPLE_INTERVAL / 2;
const MAX_GENERATIONS: u64 = 8000;
const MAX_TILES: usize = 16_384;
/// Ample for that many tiles.
pub(super) const MEMORY_BYTES: usize = 32 << 20;

/// The non-empty 8×8 blocks of a two-state pattern, by their corners.
pub(super) type Blocks = Vec<(Point, u64)>;

/// What became of one soup.
#[derive(Default)]
pub(super) struct Plot {
    tiles: Vec<TileId>,
    /// The soup's generation at the field's first.
    head_start: u64,
    /// The field's last generation at which it was seen awake.
    last_awake: u64,
    /// A generation by which it was asleep, unless it is left for a dish.
    pub(super) asleep_by: Option<u64>,
    /// Its ash at an even generation and at the next, around the origin.
    pub(super) phases: [Blocks; 2],
    /// Whether those two phases are all that it has.
    pub(super) has_two_phases: bool,
    pub(super) gliders: Vec<Placed>,
}

pub(super) struct Tray {
    setup: Setup,
    field: Field,
    escapes: Escapes,
    limits: Limits,
    plots: Vec<Plot>,
    /// How many tiles have been dealt to their plots.
    known_tiles: usize,
}

impl Tray {
    /// The rule has two states and a reach of 1.
    pub(super) fn new(stepper: &Stepper, limits: Limits, options: &Options) -> Result<Self> {
        let setup = Setup::new(stepper.rule(), false, options);
        Ok(Self {
            field: Field::new(&setup)?,
            setup,
            escapes: Escapes::new(stepper, options.simd()),
            limits,
            plots: std::iter::repeat_with(Plot::default).take(MAX_PLOTS).collect(),
            known_tiles: 0,
        })
    }

    /// Runs at most [`MAX_PLOTS`] soups. Gives a plot for each.
    pub(super) fn run(
        &mut self,
        soups: impl Iterator<Item = Soup>,
        control: &mut Control,
    ) -> Result<&[Plot]> {
        self.field.reset();
        self.field.keep_empty_tiles();
        self.known_tiles = 0;
        for plot in &mut self.plots {
            plot.tiles.clear();
            plot.last_awake = 0;
        }
        let mut count = 0;
        for soup in soups {
            let sprout = Sprout::new(&soup, &self.setup, self.limits.generations / 2);
            sprout.sow(&mut self.field, count as i64 * SPACING)?;
            self.plots[count].head_start = sprout.age;
            count += 1;
        }
        let last_generation = self.limits.generations.min(MAX_GENERATIONS);
        while self.field.generation() < last_generation && self.known_tiles < MAX_TILES {
            self.field.advance(LEAP, control)?;
            if !self.take_stock() {
                break;
            }
            let plots = &self.plots;
            self.escapes
                .find(&self.field, |plot| plots[plot].tiles.iter().map(|&id| self.field.view(id)));
            self.escapes.remove(&mut self.field)?;
        }
        self.harvest(count, control)?;
        Ok(&self.plots[..count])
    }

    /// Notes new tiles and awake plots. Says whether to go on: some are awake, and none too large.
    fn take_stock(&mut self) -> bool {
        let (field, time) = (&self.field, self.field.generation());
        for tile in field.tiles_after(self.known_tiles) {
            self.plots[plot_at(tile.corner().0)].tiles.push(tile.id());
            self.known_tiles += 1;
        }
        for tile in field.awake() {
            self.plots[plot_at(tile.corner().0)].last_awake = time;
        }
        let is_too_large = |plot: &Plot| {
            let tiles = || plot.tiles.iter().map(|&id| field.view(id));
            let room = tiles()
                .next()
                .map_or(0, |tile| tile.side().pow(2) as u64 * plot.tiles.len() as u64);
            plot.last_awake == time
                && room > self.limits.population
                && tiles().map(|tile| tile.population()).sum::<u64>() > self.limits.population
        };
        field.awake_tiles() > 0
            && !(time.is_multiple_of(SAMPLE_INTERVAL) && self.plots.iter().any(is_too_large))
    }

    fn harvest(&mut self, count: usize, control: &mut Control) -> Result<()> {
        let (plots, end) = (&mut self.plots[..count], self.field.generation());
        // Had tiles been freed for want of memory, the plots' lists would have misled.
        let is_sound = self.field.keeps_empty_tiles();
        for plot in plots.iter_mut() {
            let time = plot.head_start + plot.last_awake + LEAP;
            let is_asleep = is_sound && plot.last_awake < end;
            plot.asleep_by = (is_asleep && time <= self.limits.generations).then_some(time);
            plot.has_two_phases = true;
            plot.phases.iter_mut().for_each(Vec::clear);
            plot.gliders.clear();
        }
        for glider in self.escapes.gliders.drain(..) {
            plots[plot_at(glider.origin[0])].gliders.push(glider);
        }
        for phase in 0..2 {
            self.field.for_each_block(|x, y, planes| {
                let plot = plot_at(x);
                plots[plot].phases[phase].push(([x - plot as i64 * SPACING, y], planes[0]));
            });
            self.field.advance(1, control)?;
        }
        self.field.awake().for_each(|tile| plots[plot_at(tile.corner().0)].has_two_phases = false);
        Ok(())
    }
}
