//! Telling one object from several that only lie close together (a pseudo-object).
//!
//! An *island* is a set of cells, over all phases, that are linked by being neighbours in one
//! generation or in two consecutive ones. An object splits if its islands can be partitioned into
//! groups that each evolve alone just as they do together. A bi-block splits. A snake does not, nor
//! does a still life in which one island stabilises another.

use crate::ash::cells::{DisjointSets, LiveCell, for_each_near, in_row_order};
use crate::ash::stepper::ListStepper;
use crate::{Control, Result};

/// Every subset of islands is tried while that means stepping no more cells than this.
const MAX_SEARCH_CELLS: usize = 1 << 25;
const MAX_SEARCH_ISLANDS: usize = 16;

/// An island's cells in each generation from the first phase to its return, both included.
type Island = Vec<Vec<LiveCell>>;

/// Splits the object that goes through `phases`, of which the last is the return of the first.
/// Gives the first phases of two or more independent pieces, which may split further, or none.
pub(super) fn split(
    stepper: &ListStepper,
    phases: Vec<Vec<LiveCell>>,
    control: &mut Control,
) -> Result<Vec<Vec<LiveCell>>> {
    let period = phases.len() - 1;
    let object_cells: usize = phases[..period].iter().map(Vec::len).sum();
    let islands = islands(stepper, phases, control)?;
    let count = islands.len();
    if count == 1 {
        return Ok(Vec::new());
    }
    let cells_at = |members: &[usize], time: usize| {
        in_row_order(members.iter().flat_map(|&i| &islands[i][time]).copied())
    };
    let mut stands_alone = |members: &[usize]| {
        let stands = (0..period).all(|time| {
            stepper.step(&cells_at(members, time), time % 2 == 1) == cells_at(members, time + 1)
        });
        stepper.report(0, control).map(|()| stands)
    };
    let mut free = Vec::new();
    for island in 0..count {
        free.extend(stands_alone(&[island])?.then_some(island));
    }
    let groups = if free.len() == count {
        free.iter().map(|&island| vec![island]).collect()
    } else if count <= MAX_SEARCH_ISLANDS && object_cells << count <= MAX_SEARCH_CELLS {
        fewest_groups(count, stands_alone)?
    } else {
        let mut pair = Vec::new();
        for &island in free.iter().take(MAX_SEARCH_CELLS / object_cells) {
            let others: Vec<_> = (0..count).filter(|&other| other != island).collect();
            if stands_alone(&others)? {
                pair = vec![vec![island], others];
                break;
            }
        }
        pair
    };
    Ok(groups.iter().map(|members| cells_at(members, 0)).collect())
}

/// The islands, with any two joined where one has a birth that only the other can prevent.
fn islands(
    stepper: &ListStepper,
    phases: Vec<Vec<LiveCell>>,
    control: &mut Control,
) -> Result<Vec<Island>> {
    let period = phases.len() - 1;
    // Cells are numbered through all phases, and the last phase shares the numbers of the first.
    let mut starts = vec![0];
    for phase in &phases[..period] {
        starts.push(starts[starts.len() - 1] + phase.len());
    }
    let mut groups = DisjointSets::new(std::mem::take(&mut starts[period]));
    let mut report = |work| stepper.report(work, control);
    for time in 0..period {
        for other in [time, time + 1] {
            for_each_near(&phases[time], &phases[other], stepper.reach(), &mut report, |a, b| {
                groups.join(starts[time] + a, starts[other] + b);
            })?;
        }
    }
    loop {
        let mut has_joined = false;
        for (time, phase) in phases[..period].iter().enumerate() {
            let numbered =
                (starts[time]..).zip(phase).map(|(number, &cell)| (number, (number, cell)));
            for island in groups.gather(numbered) {
                let cells: Vec<LiveCell> = island.iter().map(|&(_, cell)| cell).collect();
                let mut births = stepper.step(&cells, time % 2 == 1);
                births.retain(|cell| phases[time + 1].binary_search(cell).is_err());
                let own = groups.root(island[0].0);
                let mut inhibitors = vec![Vec::new(); births.len()];
                for_each_near(&births, phase, stepper.reach(), &mut report, |birth, index| {
                    let inhibitor = groups.root(starts[time] + index);
                    if inhibitor != own && !inhibitors[birth].contains(&inhibitor) {
                        inhibitors[birth].push(inhibitor);
                    }
                })?;
                for only in inhibitors.iter().filter(|inhibitors| inhibitors.len() == 1) {
                    has_joined |= groups.join(own, only[0]);
                }
            }
        }
        if !has_joined {
            break;
        }
    }
    let timed = phases.iter().enumerate().flat_map(|(time, phase)| {
        (starts[time]..).zip(phase).map(move |(number, &cell)| (number, (time, cell)))
    });
    let by_time = |cells: Vec<(usize, LiveCell)>| {
        let mut island = vec![Vec::new(); period + 1];
        cells.into_iter().for_each(|(time, cell)| island[time].push(cell));
        island
    };
    Ok(groups.gather(timed).into_iter().map(by_time).collect())
}

/// Partitions `count` islands into the fewest groups, but at least two, that all stand alone.
fn fewest_groups(
    count: usize,
    mut stands_alone: impl FnMut(&[usize]) -> Result<bool>,
) -> Result<Vec<Vec<usize>>> {
    let members = |set: usize| (0..count).filter(|i| set >> i & 1 == 1).collect::<Vec<_>>();
    let all = (1 << count) - 1;
    let mut independent = Vec::new();
    for set in 1..all {
        independent.extend(stands_alone(&members(set))?.then_some(set));
    }
    // Breadth first over the sets covered so far; each new group takes the first island left.
    let mut last_group = vec![0; all + 1];
    let mut queue = std::collections::VecDeque::from([0usize]);
    while let Some(covered) = queue.pop_front().filter(|_| last_group[all] == 0) {
        for &set in &independent {
            if set & covered == 0
                && set >> covered.trailing_ones() & 1 == 1
                && last_group[covered | set] == 0
            {
                last_group[covered | set] = set;
                queue.push_back(covered | set);
            }
        }
    }
    let mut groups = Vec::new();
    let mut covered = all;
    while last_group[covered] != 0 {
        groups.push(members(last_group[covered]));
        covered ^= last_group[covered];
    }
    Ok(groups)
}
