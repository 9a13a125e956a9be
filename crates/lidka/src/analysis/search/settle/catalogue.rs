//! The objects that a thread has met, so that each is proved and named once.
//!
//! It only remembers answers: a soup takes the same course whatever the catalogue holds.

use super::codes::{Code, Codes};
use super::shape::Shape;
use crate::ash::PlacedObject;
use crate::ash::cells::{LiveCell, Point, at_origin, sum};
use crate::ash::object::Object;
use crate::ash::orientation::turned;
use crate::ash::stepper::ListStepper;
use crate::{Control, Result};
use hashbrown::HashMap;
use std::sync::Arc;

/// The catalogue starts afresh when it holds about this much, which keeps a search's memory flat.
const MAX_BYTES: usize = 8 << 20;
const BYTES_PER_ENTRY: usize = 200;

/// One or more objects that repeat together, with their corner at the origin in generation 0.
pub(super) struct Known {
    objects: Vec<PlacedObject>,
    pub(super) codes: Vec<Code>,
    period: u64,
}

/// Something known, with its corner in this place in this generation.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) known: usize,
    pub(super) corner: Point,
    pub(super) time: u64,
}

#[derive(Clone, Copy)]
enum Answer {
    Known(usize),
    NotWithin { generations: u64 },
}

impl Answer {
    fn new(known: Option<usize>, max_period: u64) -> Self {
        known.map_or(Self::NotWithin { generations: max_period }, Self::Known)
    }
}

pub(super) struct Catalogue {
    pub(super) stepper: ListStepper,
    pub(super) codes: Codes,
    pub(super) known: Vec<Known>,
    shapes: HashMap<Box<[u64]>, Answer>,
    wide_shapes: HashMap<Vec<LiveCell>, Answer>,
    /// Each object by its least phase, so that its other phases share it and its codes.
    objects: HashMap<Vec<LiveCell>, (Arc<Object>, Vec<Code>)>,
    bytes: usize,
}

impl Catalogue {
    pub(super) fn new(stepper: ListStepper) -> Self {
        let (codes, known, shapes, wide_shapes, objects) = Default::default();
        Self { stepper, codes, known, shapes, wide_shapes, objects, bytes: 0 }
    }

    pub(super) fn objects_of(&self, found: Found) -> impl Iterator<Item = PlacedObject> {
        self.known[found.known].objects.iter().map(move |placed| PlacedObject {
            object: placed.object.clone(),
            origin: sum(placed.origin, found.corner),
            epoch: placed.epoch + found.time as i64,
        })
    }

    /// What a shape is, if alone it returns within `max_period` and never leaves its envelope.
    #[inline]
    pub(super) fn find(
        &mut self,
        shape: &Shape,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<usize>> {
        match self.recall(self.shapes.get(shape.words.as_slice()), max_period) {
            Some(known) => Ok(known),
            None => self.learn(shape, max_period, control),
        }
    }

    /// The same for cells at the origin that are too wide for a shape. They may go anywhere on
    /// their way back.
    pub(super) fn find_wide(
        &mut self,
        cells: Vec<LiveCell>,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<usize>> {
        if let Some(known) = self.recall(self.wide_shapes.get(&cells), max_period) {
            return Ok(known);
        }
        let known = self.find_in_place(cells.clone(), &|_| true, max_period, control)?;
        self.bytes += BYTES_PER_ENTRY + size_of_val(cells.as_slice());
        self.wide_shapes.insert(cells, Answer::new(known, max_period));
        Ok(known)
    }

    /// What an earlier answer says for this period, if it says anything.
    #[inline]
    #[allow(clippy::option_option)]
    fn recall(&self, answer: Option<&Answer>, max_period: u64) -> Option<Option<usize>> {
        match *answer? {
            Answer::Known(index) => Some((self.known[index].period <= max_period).then_some(index)),
            Answer::NotWithin { generations } => (generations >= max_period).then_some(None),
        }
    }

    #[cold]
    fn learn(
        &mut self,
        shape: &Shape,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<usize>> {
        let known = if !shape.has_envelope() {
            let ship = Object::find(&self.stepper, shape.cells(), max_period, control)?;
            ship.map(|ship| self.add(&ship, control)).transpose()?
        } else if let Some(known) = self.as_islands(shape, max_period, control)? {
            Some(known)
        } else {
            self.find_in_place(
                shape.cells(),
                &|cell| shape.envelope_has(cell),
                max_period,
                control,
            )?
        };
        self.bytes += BYTES_PER_ENTRY + size_of_val(shape.words.as_slice());
        self.shapes.insert(shape.words.as_slice().into(), Answer::new(known, max_period));
        Ok(known)
    }

    /// Most large shapes are several common ones that lie close. An island that keeps to its own
    /// envelope when alone does just the same among others, which are no neighbours of that.
    fn as_islands(
        &mut self,
        shape: &Shape,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<usize>> {
        let islands = shape.islands(self.stepper.rule.reach());
        if islands.len() == 1 {
            return Ok(None);
        }
        let mut all = Known { objects: Vec::new(), codes: Vec::new(), period: 1 };
        for (corner, island) in islands {
            let Some(known) = self.find(&island, max_period, control)? else { return Ok(None) };
            all.objects.extend(self.objects_of(Found { known, corner, time: 0 }));
            all.codes.extend(&self.known[known].codes);
            all.period = num_integer::lcm(all.period, self.known[known].period);
            // The places between the islands are known to stay dead only for that long.
            if all.period > max_period {
                return Ok(None);
            }
        }
        Ok(Some(self.push(all)))
    }

    /// What the cells are, if they are back in place within `max_period`, and all on the way are
    /// allowed.
    fn find_in_place(
        &mut self,
        first: Vec<LiveCell>,
        is_allowed: &dyn Fn(&LiveCell) -> bool,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<usize>> {
        let object = Object::find_in_place(&self.stepper, first, is_allowed, max_period, control)?;
        object.map(|object| self.add(&object, control)).transpose()
    }

    fn add(&mut self, object: &Object, control: &mut Control) -> Result<usize> {
        let phases = self.least_phases(object).map(|time| (at_origin(&object.phases[time]), time));
        let ((least, origin), time) = phases.min().expect("it has a phase");
        let (shared, codes) = self.object_from(least, object.motion.period, control)?;
        let objects = vec![PlacedObject { object: shared, origin, epoch: time as i64 }];
        Ok(self.push(Known { objects, codes, period: object.motion.period }))
    }

    /// The object with this least phase, and its codes. Those come from that phase, so they do not
    /// depend on which was met first. A single object shares its code with its turned copies.
    fn object_from(
        &mut self,
        least: Vec<LiveCell>,
        period: u64,
        control: &mut Control,
    ) -> Result<(Arc<Object>, Vec<Code>)> {
        if let Some(entry) = self.objects.get(&least) {
            return Ok(entry.clone());
        }
        let object = Object::find_repeating(&self.stepper, least.clone(), period, control)?;
        let symmetries = self.stepper.rule.window_table().map(|_| self.stepper.orientations());
        let turned_phases = self.least_phases(&object).flat_map(|time| {
            let phase = &object.phases[time];
            symmetries.into_iter().flatten().map(|&way| at_origin(&turned(phase, way)).0)
        });
        let turned = turned_phases.min().filter(|turned| *turned < least);
        let turned = turned.map(|turned| self.object_from(turned, period, control)).transpose()?;
        // Where there are several ways to split it, the choice depends on how it lies.
        let codes = match turned.filter(|(_, codes)| codes.len() == 1) {
            Some((_, codes)) => codes,
            None => {
                let parts = object.parts(&self.stepper, control)?;
                parts.iter().map(|apgcode| self.codes.number(apgcode)).collect()
            }
        };
        self.bytes += BYTES_PER_ENTRY + object.size_bytes() + size_of_val(least.as_slice());
        Ok(self.objects.entry(least).or_insert((Arc::new(object), codes)).clone())
    }

    /// The times of the phases with the fewest cells, of those that have the first one's
    /// background.
    fn least_phases<'a>(&self, object: &'a Object) -> impl Iterator<Item = usize> + use<'a> {
        let times = (0..object.phases.len()).step_by(self.stepper.background_period() as usize);
        let fewest = times.clone().map(|time| object.phases[time].len()).min();
        times.filter(move |&time| Some(object.phases[time].len()) == fewest)
    }

    fn push(&mut self, known: Known) -> usize {
        self.bytes += BYTES_PER_ENTRY + size_of_val(known.objects.as_slice());
        self.known.push(known);
        self.known.len() - 1
    }

    /// Forgets the shapes and objects if they are too many. No [`Found`] holds afterwards.
    pub(super) fn limit_size(&mut self) {
        if self.bytes > MAX_BYTES {
            (self.known, self.shapes, self.wide_shapes, self.objects, self.bytes) =
                Default::default();
        }
    }
}
