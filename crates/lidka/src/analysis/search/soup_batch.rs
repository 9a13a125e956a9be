//! Running many soups at once, in *slots* far apart on one plane of tiles.
//!
//! One soup keeps about five tiles awake. That is too few to keep the processor busy, since each
//! step waits for the one before. Many soups together give long lists of independent tiles.
//!
//! A batch only finishes the soups that fall asleep early and within the limits, which is nearly
//! all. It never calls a soup unsettled: the others are run again from the start by `single_soup`,
//! so a result does not depend on which soups shared a batch.

use super::escaped_gliders::GliderRemover;
use super::single_soup::SAMPLE_GENERATIONS;
use super::small_box::SmallBox;
use super::soup::{SLOT_WIDTH_CELLS, SoupRows, slot_at};
use crate::analysis::Limits;
use crate::ash::PlacedObject;
use crate::ash::cells::Point;
use crate::ash::stepper::ListStepper;
use crate::engine::Setup;
use crate::engine::tiles::{Field, TileId};
use crate::{Control, Options, Result, Topology};

pub(super) const MAX_SOUPS: usize = 48;
/// Generations between checks for escaped gliders and sleeping soups.
const CHECK_GENERATIONS: u64 = SAMPLE_GENERATIONS / 2;
const MAX_GENERATIONS: u64 = 8000;
const MAX_TILES: usize = 16_384;
/// More than [`MAX_TILES`] tiles need.
pub(super) const MEMORY_BYTES: usize = 32 << 20;

/// The non-empty 8×8 blocks of a two-state pattern, by their corners.
pub(super) type BlockList = Vec<(Point, u64)>;

/// What became of one soup.
#[derive(Default)]
pub(super) struct SoupSlot {
    tiles: Vec<TileId>,
    /// The generations that the soup ran in its small box, before the batch started.
    head_start: u64,
    /// The last generation of the batch at which one of its tiles was seen awake.
    last_awake: u64,
    /// A generation by which it was asleep, or `None` if it must be run again alone.
    pub(super) asleep_by: Option<u64>,
    /// Its ash at an even generation and at the next, around the origin.
    pub(super) phases: [BlockList; 2],
    /// Whether the period of its ash is 1 or 2.
    pub(super) has_two_phases: bool,
    pub(super) gliders: Vec<PlacedObject>,
}

pub(super) struct SoupBatch {
    setup: Setup,
    field: Field,
    remover: GliderRemover,
    limits: Limits,
    slots: Vec<SoupSlot>,
    /// How many tiles have been assigned to their slots.
    known_tiles: usize,
}

impl SoupBatch {
    /// The rule has two states and a reach of 1.
    pub(super) fn new(stepper: &ListStepper, limits: Limits, options: &Options) -> Result<Self> {
        let setup = Setup::new(&stepper.rule, &Topology::PLANE, options);
        Ok(Self {
            field: Field::new(&setup)?,
            setup,
            remover: GliderRemover::new(stepper, options.simd()),
            limits,
            slots: std::iter::repeat_with(SoupSlot::default).take(MAX_SOUPS).collect(),
            known_tiles: 0,
        })
    }

    /// Runs at most [`MAX_SOUPS`] soups. Gives a slot for each.
    pub(super) fn run(
        &mut self,
        soups: impl Iterator<Item = SoupRows>,
        control: &mut Control,
    ) -> Result<&[SoupSlot]> {
        self.field.reset();
        self.field.keep_empty_tiles();
        self.known_tiles = 0;
        for slot in &mut self.slots {
            slot.tiles.clear();
            slot.last_awake = 0;
        }
        let mut count = 0;
        for soup in soups {
            let small_box = SmallBox::new(&soup, &self.setup, self.limits.generations / 2);
            small_box.add_to(&mut self.field, count as i64 * SLOT_WIDTH_CELLS)?;
            self.slots[count].head_start = small_box.generation;
            count += 1;
        }
        let last_generation = self.limits.generations.min(MAX_GENERATIONS);
        while self.field.generation() < last_generation && self.known_tiles < MAX_TILES {
            self.field.advance(CHECK_GENERATIONS, control)?;
            if !self.update_slots() {
                break;
            }
            let slots = &self.slots;
            self.remover
                .find(&self.field, |slot| slots[slot].tiles.iter().map(|&id| self.field.view(id)));
            self.remover.remove(&mut self.field)?;
        }
        self.collect_ash(count, control)?;
        Ok(&self.slots[..count])
    }

    /// Records new tiles and awake soups. Says whether to go on: some soup is awake, and none is
    /// over the limit on cells.
    fn update_slots(&mut self) -> bool {
        let (field, time) = (&self.field, self.field.generation());
        for tile in field.tiles_after(self.known_tiles) {
            self.slots[slot_at(tile.corner().0)].tiles.push(tile.id());
            self.known_tiles += 1;
        }
        for tile in field.awake() {
            self.slots[slot_at(tile.corner().0)].last_awake = time;
        }
        let is_too_large = |slot: &SoupSlot| {
            let tiles = || slot.tiles.iter().map(|&id| field.view(id));
            let room = tiles()
                .next()
                .map_or(0, |tile| tile.side().pow(2) as u64 * slot.tiles.len() as u64);
            slot.last_awake == time
                && room > self.limits.population
                && tiles().map(|tile| tile.population()).sum::<u64>() > self.limits.population
        };
        field.awake_tiles() > 0
            && !(time.is_multiple_of(SAMPLE_GENERATIONS) && self.slots.iter().any(is_too_large))
    }

    fn collect_ash(&mut self, count: usize, control: &mut Control) -> Result<()> {
        let (slots, end) = (&mut self.slots[..count], self.field.generation());
        // If a lack of memory made the engine free tiles, the slots' lists of tiles are stale.
        let is_sound = self.field.keeps_empty_tiles();
        for slot in slots.iter_mut() {
            let time = slot.head_start + slot.last_awake + CHECK_GENERATIONS;
            let is_asleep = is_sound && slot.last_awake < end;
            slot.asleep_by = (is_asleep && time <= self.limits.generations).then_some(time);
            slot.has_two_phases = true;
            slot.phases.iter_mut().for_each(Vec::clear);
            slot.gliders.clear();
        }
        for glider in self.remover.gliders.drain(..) {
            slots[slot_at(glider.origin[0])].gliders.push(glider);
        }
        for phase in 0..2 {
            self.field.for_each_block(|x, y, planes| {
                let slot = slot_at(x);
                slots[slot].phases[phase]
                    .push(([x - slot as i64 * SLOT_WIDTH_CELLS, y], planes[0]));
            });
            self.field.advance(1, control)?;
        }
        self.field.awake().for_each(|tile| slots[slot_at(tile.corner().0)].has_two_phases = false);
        Ok(())
    }
}
