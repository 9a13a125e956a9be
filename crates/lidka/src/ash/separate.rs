//! Picking the objects out of cells that need not have settled.
//!
//! Cells that share a neighbour form a *piece*. Most objects are one piece, which soon repeats when
//! it runs alone. The pieces that do not are run together with those around them, for longer and
//! longer. If the descendants of some then repeat, that object is run back to the start, and it
//! counts if its cells are whole pieces there. So a pentadecathlon is found with its loose sparks,
//! and a shuttle with its blocks.

use super::PlacedObject;
use super::cells::{DisjointSets, LiveCell, bounds_of, in_row_order};
use super::grid::Grid;
use super::object::ObjectCache;
use super::partition::{Found, Partitioner, SHORT_PERIOD};
use crate::{Control, Result};
use hashbrown::HashSet;

/// No object with a longer period is found.
pub(crate) const MAX_SEPARATE_PERIOD: u64 = 1024;
/// The search for objects of several pieces may take this much work, and this much for each cell.
const SEARCH_WORK: u64 = 1_000_000_000;
const SEARCH_WORK_PER_CELL: u64 = 300;

/// Groups of cells that share no neighbour with the others, each put together if an edge parts it.
pub(crate) fn pieces(
    cache: &mut ObjectCache,
    grid: &Grid,
    cells: &[LiveCell],
    control: &mut Control,
) -> Result<Vec<Vec<LiveCell>>> {
    let mut groups = DisjointSets::new(cells.len());
    Partitioner { cache, grid, epoch: 0, control }.join_near(cells, &mut groups, |index| index)?;
    let pieces = groups.gather(cells.iter().copied().enumerate());
    Ok(pieces.into_iter().map(|piece| gathered(grid, piece)).collect())
}

/// Groups of cells of the plane whose descendants do not meet in so many generations.
pub(crate) fn independent_groups(
    cache: &mut ObjectCache,
    cells: &[LiveCell],
    generations: u64,
    control: &mut Control,
) -> Result<Vec<Vec<LiveCell>>> {
    Partitioner { cache, grid: &Grid::PLANE, epoch: 0, control }
        .pieces_over_time(cells, generations)
}

fn gathered(grid: &Grid, piece: Vec<LiveCell>) -> Vec<LiveCell> {
    const MARGIN_CELLS: i64 = 1 << 10;
    let bounds = bounds_of(&piece);
    let may_be_parted = |axis: usize| {
        grid.wraps(axis) && 2 * (bounds.end[axis] - bounds.start[axis]) > grid.area.end[axis]
    };
    let is_inside = grid.area.contains(bounds.grown(MARGIN_CELLS.min(grid.area.end[0] / 4)));
    if !is_inside && (0..2).any(may_be_parted) {
        grid.gathered(&piece, MARGIN_CELLS)
    } else {
        piece
    }
}

/// The objects among `cells`, which stand at time 0, an even generation. Each repeats when it is
/// alone on the plane. `pieces` are theirs.
pub(crate) fn objects_among(
    cache: &mut ObjectCache,
    grid: &Grid,
    (cells, pieces): (&[LiveCell], Vec<Vec<LiveCell>>),
    control: &mut Control,
) -> Result<Vec<PlacedObject>> {
    let (mut objects, mut owners) = (Vec::new(), Vec::with_capacity(pieces.len()));
    for piece in &pieces {
        let object = find_alone(cache, piece, 0, SHORT_PERIOD, control)?;
        owners.push(object.is_some().then_some(objects.len()));
        objects.extend(object.map(Some));
    }
    let mut search = Search { grid, cells, pieces, owners, objects };
    let work = SEARCH_WORK + SEARCH_WORK_PER_CELL * cells.len() as u64;
    control.capped(work, |control| {
        let mut generations = SHORT_PERIOD;
        while generations <= MAX_SEPARATE_PERIOD && search.owners.contains(&None) {
            search.follow_the_rest(cache, generations, control)?;
            generations *= 2;
        }
        Ok(())
    })?;
    join_touching(cache, grid, search.objects.into_iter().flatten().collect(), control)
}

fn find_alone(
    cache: &mut ObjectCache,
    cells: &[LiveCell],
    epoch: u64,
    max_period: u64,
    control: &mut Control,
) -> Result<Option<PlacedObject>> {
    cache.stepper.report(10 * cells.len() as u64, control)?;
    let found = cache.find(cells, max_period, control)?;
    Ok(found.map(|(object, origin)| PlacedObject { object, origin, epoch: epoch as i64 }))
}

struct Search<'a> {
    grid: &'a Grid,
    cells: &'a [LiveCell],
    pieces: Vec<Vec<LiveCell>>,
    /// For each piece, the index of the object that it is in.
    owners: Vec<Option<usize>>,
    /// `None` for those that have turned out to be parts of another.
    objects: Vec<Option<PlacedObject>>,
}

impl Search<'_> {
    /// Runs the pieces that are in no object, and those near them, for this many generations.
    fn follow_the_rest(
        &mut self,
        cache: &mut ObjectCache,
        generations: u64,
        control: &mut Control,
    ) -> Result<()> {
        let (grid, span) = (self.grid, generations as i64 * cache.stepper.reach());
        let square_of = |position: [i64; 2]| position.map(|cells| cells.div_euclid(span));
        let loose = self.pieces.iter().zip(&self.owners).filter(|(_, owner)| owner.is_none());
        let held: HashSet<_> =
            loose.flat_map(|it| it.0).map(|it| square_of(it.position())).collect();
        let around = |[x, y]: [i64; 2]| (0..9).map(move |i| [x + i % 3 - 1, y + i / 3 - 1]);
        let squares: HashSet<_> = held.into_iter().flat_map(around).collect();
        let is_near = |cell: &LiveCell| squares.contains(&square_of(cell.position()));
        let mut near = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            if piece.iter().any(is_near) {
                near.extend(piece.iter().map(|&cell| (grid.source(cell), index)));
            }
        }
        near.sort_unstable();
        let (cells, piece_of): (Vec<_>, Vec<_>) = near.into_iter().unzip();
        cache.stepper.report(20 * self.cells.len() as u64, control)?;

        let mut descent =
            Partitioner { cache, grid, epoch: 0, control }.descend(&cells, generations)?;
        let is_loose = |&index: &usize| self.owners[piece_of[index]].is_none();
        let loose: HashSet<_> =
            (0..cells.len()).filter(is_loose).map(|index| descent.groups.root(index)).collect();
        let mut descendants: Vec<_> = descent.ancestors.into_iter().zip(descent.cells).collect();
        descendants.retain(|&(ancestor, _)| loose.contains(&descent.groups.root(ancestor)));
        for group in descent.groups.gather(descendants) {
            let group = gathered(grid, group);
            if let Some(object) = find_alone(cache, &group, generations, generations, control)? {
                let place = |cell| Some(piece_of[cells.binary_search(&grid.source(cell)).ok()?]);
                let members: Option<Vec<usize>> = object.at(0).map(place).collect();
                members.into_iter().for_each(|members| self.adopt(&object, members));
            }
        }
        Ok(())
    }

    /// Takes `object`, whose cells lie in these pieces, if it has all of each, and all of any
    /// object that they are in.
    fn adopt(&mut self, object: &PlacedObject, mut members: Vec<usize>) {
        let count = members.len() as u64;
        members.sort_unstable();
        members.dedup();
        let mut owners: Vec<usize> = members.iter().filter_map(|&at| self.owners[at]).collect();
        owners.sort_unstable();
        owners.dedup();
        let size = |&piece: &usize| self.pieces[piece].len() as u64;
        let loose: u64 = members.iter().filter(|&&at| self.owners[at].is_none()).map(size).sum();
        let owned = owners.iter().flat_map(|&owner| &self.objects[owner]);
        if loose > 0
            && members.iter().map(size).sum::<u64>() == count
            && loose + owned.map(|placed| placed.population_at(0)).sum::<u64>() == count
        {
            owners.into_iter().for_each(|owner| self.objects[owner] = None);
            members.into_iter().for_each(|piece| self.owners[piece] = Some(self.objects.len()));
            self.objects.push(Some(object.clone()));
        }
    }
}

/// Makes one object of those that move alike and touch in some phase, if they repeat together.
/// Their sparks may then make cells that neither has alone.
fn join_touching(
    cache: &mut ObjectCache,
    grid: &Grid,
    objects: Vec<PlacedObject>,
    control: &mut Control,
) -> Result<Vec<PlacedObject>> {
    let (mut kept, mut found) = (Vec::new(), Vec::new());
    for placed in objects {
        // An envelope is placed by its epoch, so all need the same one.
        let max_period = placed.object.motion.period;
        let at_start = match placed.epoch {
            0 => None,
            _ => find_alone(cache, &Vec::from_iter(placed.at(0)), 0, max_period, control)?,
        };
        found.push(Found { placed: at_start.unwrap_or(placed), needs_edges: false });
    }
    let (mut groups, mut is_touched) = (DisjointSets::new(found.len()), vec![false; found.len()]);
    for [a, b] in (Partitioner { cache, grid, epoch: 0, control }).touching_pairs(&found)? {
        groups.join(a, b);
        (is_touched[a], is_touched[b]) = (true, true);
    }
    let mut touched = Vec::new();
    for (index, Found { placed, .. }) in found.into_iter().enumerate() {
        if is_touched[index] { touched.push((index, placed)) } else { kept.push(placed) }
    }
    for members in groups.gather(touched) {
        let cells = members.iter().flat_map(|placed| placed.at(0)).map(|cell| grid.source(cell));
        let periods = members.iter().map(|placed| placed.object.motion.period);
        let period = periods.fold(1, |a, b| num_integer::lcm(a, b).min(MAX_SEPARATE_PERIOD));
        match find_alone(cache, &gathered(grid, in_row_order(cells)), 0, period, control)? {
            Some(whole) => kept.push(whole),
            None => kept.extend(members),
        }
    }
    Ok(kept)
}
