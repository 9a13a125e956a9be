//! Escaping ships, taken out of the field so that they cost nothing.
//!
//! Now and then a *survey* splits the field's cells into ships that can never meet each other, and
//! a *core* of all the rest. Whatever the core does spreads by at most a cell a generation, so a
//! ship that is `n` cells clear of it, and not coming closer, flies undisturbed for `n` generations.
//! Such a ship is *parked*: it is erased, and its cells are worked out when asked for. The next
//! survey comes before that time is up, and puts back any ship that the core is catching up with.

use super::field::Field;
use super::kind::is_empty;
use super::ship::{Cluster, Course, PERIOD, Shapes, Ship};
use crate::engine::Setup;
use crate::geometry::SmallRect;
use crate::kernel::Plan;
use crate::pattern::block::{live, shifted};
use crate::{Int, Result};

/// Stepping gets this many times the work of the surveys.
const STEPPING_PER_SURVEY: u64 = 12;

/// How much more often than that the surveys may come, before a ship is put back.
const PATIENCE: i64 = 3;

/// No parked ship is closer to the core. A sleeping core stays within 8 cells of where it is.
const LEAST_CLEARANCE: i64 = 16;

/// So many ships are parked even when the field has taken all the memory. One that is not keeps the
/// field awake for good.
const UNCHARGED_SHIPS: usize = 256;

const WORK_PER_TILE: u64 = 4;
const WORK_PER_CLUSTER: u64 = 500;
const WORK_PER_COURSE: u64 = 3;

pub(super) struct Fleet {
    /// Made at the first survey.
    shapes: Option<Shapes>,
    setup: Setup,
    parked: Vec<Ship>,
    /// The last generation up to which the parked ships are known to be undisturbed.
    safe_until: u64,
    /// No ship is parked before this generation, so that an edit can be undone without memory.
    grounded_until: u64,
    /// The field's work count at the end of the last survey.
    surveyed_at_work: u64,
    work_between_surveys: u64,
}

/// What a survey finds.
struct Survey {
    core: SmallRect,
    /// The ships that are in the field.
    ships: Vec<Ship>,
    /// Those of the parked ships, and then those of `ships`.
    courses: Vec<Course>,
    work: u64,
}

impl Fleet {
    pub(super) fn new(setup: &Setup, field: &Field) -> Self {
        Self {
            shapes: None,
            setup: setup.clone(),
            parked: Vec::new(),
            safe_until: u64::MAX,
            grounded_until: 0,
            surveyed_at_work: field.work,
            work_between_surveys: match setup.plan {
                Plan::Bits(_) => {
                    (field.mesh.id_limit() as u64 * WORK_PER_TILE + 2000) * STEPPING_PER_SURVEY
                }
                Plan::Bytes(_) => u64::MAX,
            },
        }
    }

    pub(super) fn parked(&self) -> &[Ship] {
        &self.parked
    }

    /// Whether the parked ships will never be disturbed, as long as nobody edits the field.
    pub(super) fn is_safe_for_ever(&self) -> bool {
        self.safe_until == u64::MAX
    }

    /// Surveys the field if that is due. Gives the generations that the field may then run, which
    /// are whole periods, and the work after which to call again.
    pub(super) fn keep_watch(&mut self, field: &mut Field) -> Result<(u64, u64)> {
        if field.generation < self.grounded_until {
            return Ok((PERIOD, u64::MAX));
        }
        let work_since =
            |fleet: &Self, field: &Field| field.work.wrapping_sub(fleet.surveyed_at_work);
        if self.safe_until - field.generation < PERIOD
            || work_since(self, field) >= self.work_between_surveys
        {
            self.review(field)?;
        }
        let generations = (self.safe_until - field.generation) / PERIOD * PERIOD;
        Ok((generations, self.work_between_surveys - work_since(self, field)))
    }

    /// Puts every ship back into the field, which must come before an edit.
    pub(super) fn recall(&mut self, field: &mut Field) -> Result<()> {
        self.parked
            .iter()
            .try_for_each(|ship| ship.cells(field.generation).area().check_range())?;
        // If this fails half way, the ships put back are a danger to the rest.
        self.safe_until = field.generation;
        while let Some(last) = self.parked.len().checked_sub(1) {
            self.put_back(last, field)?;
        }
        (self.safe_until, self.grounded_until) = (u64::MAX, field.generation + 1);
        Ok(())
    }

    /// Moves every ship on by periods that the field does not count.
    pub(super) fn skip(&mut self, periods: &Int) {
        self.parked.iter_mut().for_each(|ship| ship.skip(periods));
    }

    fn put_back(&mut self, index: usize, field: &mut Field) -> Result<()> {
        let Cluster { x, y, planes } = self.parked[index].cells(field.generation);
        field.prepare_block(x, y, &planes)?;
        field.add_block(x, y, &planes)?;
        self.parked.swap_remove(index);
        Ok(())
    }

    fn review(&mut self, field: &mut Field) -> Result<()> {
        field.settle()?;
        let is_asleep = field.is_asleep();
        let Survey { core, ships, courses, work } = self.survey(field);
        field.work = field.work.wrapping_add(work);
        self.surveyed_at_work = field.work;
        self.work_between_surveys = work * STEPPING_PER_SURVEY;

        // Parking pays if it does not call for surveys more often than they would come anyway.
        let work_per_period = (field.awake_tiles() as u64 + 1) * field.work_per_visit;
        let wanted = (self.work_between_surveys * PERIOD / work_per_period) as i64;
        let wanted = wanted.max(PATIENCE * LEAST_CLEARANCE);
        let needed = if is_asleep { LEAST_CLEARANCE } else { wanted / PATIENCE };
        let core_course = Course::at_rest(core);
        let clearance = |course: &Course| match core {
            SmallRect::EMPTY => i64::MAX,
            _ => course.clearance(&core_course),
        };

        self.safe_until = field.generation;
        let (mut least, parked_before) = (i64::MAX, self.parked.len());
        for (index, course) in courses[..parked_before].iter().enumerate().rev() {
            match clearance(course) {
                clearance if clearance < needed => self.put_back(index, field)?,
                clearance => least = least.min(clearance),
            }
        }
        for (ship, course) in ships.into_iter().zip(&courses[parked_before..]) {
            if clearance(course) >= wanted
                && (self.parked.len() < UNCHARGED_SHIPS
                    || field.lease.reserve(&mut self.parked, 1).is_ok())
            {
                let Cluster { x, y, planes } = ship.cells(field.generation);
                field.erase_block(x, y, live(&planes))?;
                least = least.min(clearance(course));
                self.parked.push(ship);
            }
        }
        self.safe_until =
            if is_asleep || least == i64::MAX { u64::MAX } else { field.generation + least as u64 };
        Ok(())
    }

    fn survey(&mut self, field: &Field) -> Survey {
        let mut survey = Survey {
            core: SmallRect::EMPTY,
            ships: Vec::new(),
            courses: self.parked.iter().map(|ship| ship.course(field.generation)).collect(),
            work: 1000 + (field.mesh.id_limit() + 2 * self.parked.len()) as u64 * WORK_PER_TILE,
        };
        let is_outside = |core: SmallRect, id, place| {
            !core.contains(field.area_of(place)) && !is_empty(field.tile(field.phase, id))
        };
        let agenda = &field.agendas[1 - field.phase];
        for (id, place) in field.mesh.tiles() {
            if !agenda.contains(id) && is_outside(survey.core, id, place) {
                survey.core = survey.core.union(field.area_of(place));
            }
        }
        let mut candidates: Vec<_> = (agenda.ids().iter())
            .filter_map(|&id| Some((id, field.mesh.place(id)?)))
            .filter(|&(id, place)| is_outside(survey.core, id, place))
            .collect();
        // Scattered order finds the extent of a wide core after few tiles.
        candidates.sort_unstable_by_key(|&(id, _)| id.wrapping_mul(0x9e37_79b9));
        survey.work += 3 * WORK_PER_TILE * candidates.len() as u64;
        // A survey that runs out of work counts the remaining ships as core, and the next one gets
        // more.
        let work_limit = survey.work + self.work_between_surveys / 4;
        for (id, place) in candidates {
            if !survey.core.contains(field.area_of(place))
                && (survey.work > work_limit || self.find_ships(field, id, &mut survey).is_none())
            {
                survey.core = survey.core.union(field.area_of(place));
            }
        }
        survey
    }

    /// `None` unless all the cells of a tile belong to ships that meet no other.
    fn find_ships(&mut self, field: &Field, id: u32, survey: &mut Survey) -> Option<()> {
        let mut blocks = Vec::with_capacity(9);
        field.for_each_block_of(id, |x, y, planes| blocks.push((x, y, live(planes))));
        if self.shapes.is_none() {
            self.shapes = Shapes::new(&self.setup).ok();
        }
        for (x, y, mut cells) in blocks {
            let mut checked = 0;
            loop {
                for ship in &survey.ships[checked..] {
                    let ship = ship.cells(field.generation);
                    if (ship.x - x).abs() < 8 && (ship.y - y).abs() < 8 {
                        cells &= !shifted(live(&ship.planes), ship.x - x, ship.y - y);
                    }
                }
                survey.work += (survey.ships.len() - checked) as u64 * WORK_PER_COURSE;
                checked = survey.ships.len();
                if cells == 0 {
                    break;
                }
                survey.work += WORK_PER_CLUSTER + survey.courses.len() as u64 * WORK_PER_COURSE;
                let first = i64::from(cells.trailing_zeros());
                let cluster = Cluster::around(field, x + first % 8, y + first / 8);
                let ship = self.shapes.as_mut()?.identify(&cluster, field.generation)?;
                let course = ship.course(field.generation);
                if survey.courses.iter().any(|other| course.clearance(other) < 0) {
                    return None;
                }
                survey.ships.push(ship);
                survey.courses.push(course);
            }
        }
        Some(())
    }
}
