//! Splitting cells into objects.
//!
//! Which cells belong together is only a guess, and each guess is checked: every *piece* must
//! repeat when it runs alone, and pieces of equal velocity must stay out of each other's reach.
//! A piece is an object of the plane if it can be. Otherwise it is run on the grid itself, as a
//! still life that leans on a dead edge must be, or a stripe that goes round a tube.

use super::cells::{DisjointSets, LiveCell, bounds_of, for_each_near, in_row_order, shift_between};
use super::grid::Grid;
use super::object::{Object, ObjectCache};
use super::stepper::WORK_PER_CELL;
use super::{Ash, PlacedObject};
use crate::geometry::SmallRect;
use crate::{Control, Result};
use hashbrown::HashSet;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Periods up to this are tried first, before the costlier grouping of cells over time.
pub(super) const SHORT_PERIOD: u64 = 16;
/// Of more cells than this, only those around the pieces that do not repeat are grouped at first.
const FEW_CELLS: usize = 4096;
/// How far the parts of one object are expected to lie from each other, in units of the reach.
const OBJECT_SPAN: i64 = 32;

type Piece = Vec<LiveCell>;

impl Ash {
    /// Tries to split `cells`, which stand on `grid` at `time`, into objects with periods up to
    /// `max_period`. Those of different velocities may still collide.
    pub(crate) fn partition(
        cache: &mut ObjectCache,
        grid: &Grid,
        cells: &[LiveCell],
        time: i64,
        max_period: u64,
        control: &mut Control,
    ) -> Result<Option<Self>> {
        cache.stepper.time.set(time);
        let objects = Partitioner { cache, grid, epoch: time, control }.split(cells, max_period)?;
        Ok(objects.map(|objects| Self { objects, time }))
    }
}

/// A piece that repeats.
pub(super) struct Found {
    pub(super) placed: PlacedObject,
    /// Whether it was run on the grid, which allows for its own images.
    pub(super) needs_edges: bool,
}

/// What some cells have become.
pub(super) struct Descent {
    pub(super) cells: Vec<LiveCell>,
    /// For each of those, the index of a cell of the start from which it descends.
    pub(super) ancestors: Vec<usize>,
    /// The cells of the start, joined if their descendants have interacted.
    pub(super) groups: DisjointSets,
}

pub(super) struct Partitioner<'a, 'b> {
    pub(super) cache: &'a mut ObjectCache,
    pub(super) grid: &'a Grid,
    pub(super) epoch: i64,
    pub(super) control: &'a mut Control<'b>,
}

impl Partitioner<'_, '_> {
    fn split(&mut self, cells: &[LiveCell], max_period: u64) -> Result<Option<Vec<PlacedObject>>> {
        let short_period = max_period.min(SHORT_PERIOD);
        let mut groups = DisjointSets::new(cells.len());
        self.join_near(cells, &mut groups, |index| index)?;
        let pieces = groups.gather(cells.iter().copied().enumerate());
        drop(groups);
        let objects = if cells.len() <= FEW_CELLS {
            self.place(Vec::new(), pieces, short_period)?
        } else {
            let (found, rest) = self.find_short_periods(pieces, short_period)?;
            if found.is_empty() {
                None
            } else {
                let pieces = self.pieces_over_time(&rest, max_period)?;
                self.place(found, pieces, max_period)?
            }
        };
        if objects.is_some() {
            return Ok(objects);
        }
        let pieces = self.pieces_over_time(cells, max_period)?;
        self.place(Vec::new(), pieces, max_period)
    }

    /// Joins the groups of any two cells that share a neighbour, also across an edge.
    pub(super) fn join_near(
        &mut self,
        cells: &[LiveCell],
        groups: &mut DisjointSets,
        group_of: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let (stepper, distance) = (&self.cache.stepper, self.cache.stepper.contact_distance());
        let (shown, source) = self.grid.with_images(cells, distance);
        let report = |work| stepper.report(work, self.control);
        for_each_near(&shown, &shown, distance, report, |a, b| {
            // Most near cells are of one group already, which saves finding two roots.
            if a < b
                && let [a, b] = [a, b].map(|index| group_of(source(index)))
                && a != b
            {
                groups.join(a, b);
            }
        })
    }

    /// The pieces that repeat and are far from all that do not, and the cells of the others.
    fn find_short_periods(
        &mut self,
        pieces: Vec<Piece>,
        max_period: u64,
    ) -> Result<(Vec<Found>, Vec<LiveCell>)> {
        let span = OBJECT_SPAN * self.cache.stepper.reach();
        let square_of = |position: [i64; 2]| position.map(|cells| cells.div_euclid(span));
        let (mut found, mut rest) = (Vec::with_capacity(pieces.len()), Vec::new());
        for piece in pieces {
            match self.find(&piece, false, max_period)? {
                Some(object) => found.push(object),
                None => rest.extend(piece),
            }
        }
        let mut squares = HashSet::new();
        for cell in &rest {
            for image in self.grid.images_of(bounds_of([cell]).grown(span / 2), 0) {
                let SmallRect { start, end } = image;
                let corners = [start, end, [start[0], end[1]], [end[0], start[1]]];
                squares.extend(corners.map(square_of));
            }
        }
        let is_near = |one: &mut Found| squares.contains(&square_of(one.placed.origin));
        for near in found.extract_if(.., is_near) {
            rest.extend(near.placed.at(self.epoch).map(|cell| self.grid.source(cell)));
        }
        Ok((found, in_row_order(rest)))
    }

    /// The piece's object, if it repeats.
    fn find(
        &mut self,
        piece: &[LiveCell],
        needs_edges: bool,
        max_period: u64,
    ) -> Result<Option<Found>> {
        let (grid, epoch, span) = (self.grid, self.epoch, OBJECT_SPAN * self.cache.stepper.reach());
        self.cache.stepper.report(piece.len() as u64 * WORK_PER_CELL, self.control)?;
        let is_near_edge = !grid.area.contains(bounds_of(piece).grown(span));
        if !needs_edges {
            let gathered = is_near_edge.then(|| grid.gathered(piece, 4 * span));
            let cells = gathered.as_deref().unwrap_or(piece);
            match self.cache.find(cells, max_period, self.control)? {
                Some((object, origin)) => {
                    let placed = PlacedObject { object, origin, epoch };
                    let (bounds, stepper) = (placed.bounds_at(epoch), &self.cache.stepper);
                    if grid.area.contains(bounds.grown(stepper.reach()))
                        || grid.room_for(&placed.object, stepper).is_none_or(|r| r.contains(bounds))
                    {
                        return Ok(Some(Found { placed, needs_edges }));
                    }
                }
                None if !is_near_edge => return Ok(None),
                None => {}
            }
        }
        let object =
            Object::find_on(grid, &self.cache.stepper, piece.to_vec(), max_period, self.control)?;
        let placed = |object| PlacedObject { object: Arc::new(object), origin: [0; 2], epoch };
        Ok(object.map(|object| Found { placed: placed(object), needs_edges: true }))
    }

    /// Adds each piece's object to `found`, and joins touching objects of equal velocity until none
    /// are left. Gives `None` if a piece does not repeat.
    fn place(
        &mut self,
        mut found: Vec<Found>,
        pieces: Vec<Piece>,
        max_period: u64,
    ) -> Result<Option<Vec<PlacedObject>>> {
        for piece in pieces {
            let Some(object) = self.find(&piece, false, max_period)? else { return Ok(None) };
            found.push(object);
        }
        let mut may_touch = true;
        while std::mem::take(&mut may_touch) {
            let mut groups = DisjointSets::new(found.len());
            let mut is_touched = vec![false; found.len()];
            for [a, b] in self.touching_pairs(&found)? {
                groups.join(a, b);
                (is_touched[a], is_touched[b]) = (true, true);
                found[a].needs_edges |= a == b;
            }
            let mut flags = is_touched.iter();
            let touched = found.extract_if(.., |_| flags.next() == Some(&true));
            let indices = (0..is_touched.len()).filter(|&index| is_touched[index]);
            for members in groups.gather(indices.zip(Vec::from_iter(touched))) {
                let cells = members.iter().flat_map(|one| one.placed.at(self.epoch));
                let piece = in_row_order(cells.map(|cell| self.grid.source(cell)));
                let needs_edges = members.iter().any(|one| one.needs_edges);
                let Some(whole) = self.find(&piece, needs_edges, max_period)? else {
                    return Ok(None);
                };
                may_touch |= self.grid.has_images() || !is_within(&whole.placed, &members);
                found.push(whole);
            }
        }
        Ok(Some(found.into_iter().map(|one| one.placed).collect()))
    }

    /// Pairs of objects of equal velocity whose envelopes share a neighbour, if there are any. An
    /// object of the plane that touches its own image is paired with itself.
    pub(super) fn touching_pairs(&mut self, found: &[Found]) -> Result<Vec<[usize; 2]>> {
        let (stepper, distance) = (&self.cache.stepper, self.cache.stepper.contact_distance());
        let mut images = BTreeMap::<_, Vec<_>>::new();
        for (index, Found { placed, .. }) in found.iter().enumerate() {
            // The envelope of a turned ship is rounded differently, which the margin allows for.
            for copy in self.grid.copies_near(placed.bounds_at(self.epoch), distance + 3) {
                let image = copy.object(placed);
                images.entry(image.object.motion.velocity()).or_default().push((index, image));
            }
        }
        let mut pairs = Vec::new();
        for alike in images.values() {
            let count = alike.iter().map(|(_, image)| image.object.envelope.len()).sum();
            let mut entries = Vec::with_capacity(count);
            for (number, (_, image)) in alike.iter().enumerate() {
                entries.extend(image.envelope().map(|cell| (cell.y, cell.x, number)));
            }
            stepper.report(count as u64 * WORK_PER_CELL, self.control)?;
            entries.sort_unstable();
            let mut add = |a: usize, b: usize| {
                if a != b {
                    let pair = [alike[a].0, alike[b].0];
                    let is_allowed = pair[0] == pair[1] && found[pair[0]].needs_edges;
                    if !is_allowed && pairs.last() != Some(&pair) {
                        pairs.push(pair);
                    }
                }
            };
            entries.dedup_by(|entry, kept| {
                let is_same_place = (entry.0, entry.1) == (kept.0, kept.1);
                is_same_place.then(|| add(kept.2, entry.2)).is_some()
            });
            let numbers: Vec<_> = entries.iter().map(|entry| entry.2).collect();
            let cells: Vec<_> = entries.into_iter().map(|(y, x, _)| LiveCell::live(x, y)).collect();
            let report = |work| stepper.report(work, self.control);
            for_each_near(&cells, &cells, distance, report, |a, b| add(numbers[a], numbers[b]))?;
        }
        Ok(pairs)
    }

    pub(super) fn descend(&mut self, cells: &[LiveCell], generations: u64) -> Result<Descent> {
        let mut groups = DisjointSets::new(cells.len());
        let (mut now, mut ancestors) = (cells.to_vec(), Vec::from_iter(0..cells.len()));
        for time in 0..generations {
            self.join_near(&now, &mut groups, |index| ancestors[index])?;
            let stepper = &self.cache.stepper;
            let next = self.grid.step(stepper, &now, time % 2 == 1);
            let mut next_ancestors = vec![0; next.len()];
            let (parents, source) = self.grid.with_images(&now, stepper.reach());
            let report = |work| stepper.report(work, self.control);
            for_each_near(&next, &parents, stepper.reach(), report, |child, parent| {
                next_ancestors[child] = ancestors[source(parent)];
            })?;
            (now, ancestors) = (next, next_ancestors);
        }
        Ok(Descent { cells: now, ancestors, groups })
    }

    /// Groups the cells whose descendants interact in the next `generations`. This finds objects
    /// that have distant parts in some phase, as a pentadecathlon or a shuttle does.
    pub(super) fn pieces_over_time(
        &mut self,
        cells: &[LiveCell],
        generations: u64,
    ) -> Result<Vec<Piece>> {
        let Descent { cells: now, ancestors, mut groups } = self.descend(cells, generations)?;
        // If the whole has come back, a cell belongs with whatever has taken its place. That links
        // a gun to its eater, however many periods the gliders take from one to the other.
        if shift_between(cells, &now).is_some() {
            for (index, &ancestor) in ancestors.iter().enumerate() {
                groups.join(index, ancestor);
            }
        }
        Ok(groups.gather(cells.iter().copied().enumerate()))
    }
}

/// Whether an object stays where its parts would be, so that it touches nothing that they did not.
fn is_within(whole: &PlacedObject, parts: &[Found]) -> bool {
    let parts = parts.iter().map(|part| &part.placed);
    let velocity = whole.object.motion.velocity();
    let places = in_row_order(parts.clone().flat_map(PlacedObject::envelope));
    parts.clone().all(|part| part.object.motion.velocity() == velocity)
        && whole.envelope().all(|cell| places.binary_search(&cell).is_ok())
}
