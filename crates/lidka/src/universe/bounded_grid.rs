//! Edges for an engine of the unbounded plane, so that a huge, nearly empty grid costs only its
//! live cells.
//!
//! Far from the edges a grid is the plane. Next to one, each generation first surrounds the grid
//! with *ghost* cells, copies of those that its edges are joined to, and afterwards clears
//! everything outside the grid.

use crate::budget::Budget;
use crate::engine::Engine;
use crate::pattern::{BlockBuilder, block};
use crate::{Control, Edges, Int, Pattern, Rect, Result, Topology};

/// What the copying and clearing around one generation costs.
const EDGE_WORK: u64 = 30_000;
const WORK_PER_GHOST: u64 = 100;

/// Along x and along y, the cells between `bounds` and the two edges, if that side is finite.
pub(super) fn gaps_to_edges(topology: &Topology, bounds: &Rect) -> [Option<(Int, Int)>; 2] {
    let grid = topology.fit(bounds);
    [
        topology.width().map(|_| (bounds.x() - grid.x(), grid.right() - bounds.right())),
        topology.height().map(|_| (bounds.y() - grid.y(), grid.bottom() - bounds.bottom())),
    ]
}

/// The number of cells between `bounds` and the nearest edge of a grid that has one.
pub(super) fn clearance(topology: &Topology, bounds: &Rect) -> Int {
    let gaps = gaps_to_edges(topology, bounds).into_iter().flatten();
    gaps.map(|(before, after)| before.min(after)).min().unwrap_or_default()
}

/// The four strips along the inside of `outer`'s edges, `depth` cells deep.
fn strips(outer: &Rect, depth: usize) -> [Rect; 4] {
    [
        Rect::new(outer.x(), outer.y(), outer.width(), depth),
        Rect::new(outer.x(), outer.bottom() - depth, outer.width(), depth),
        Rect::new(outer.x(), outer.y(), depth, outer.height()),
        Rect::new(outer.right() - depth, outer.y(), depth, outer.height()),
    ]
}

/// The positions within `reach` outside the grid that need a ghost of the cell at (`x`, `y`).
fn ghost_positions(topology: &Topology, (x, y): (i64, i64), reach: i64) -> Vec<(i64, i64)> {
    let (left, top) = topology.corner();
    let [width, height] =
        [topology.width(), topology.height()].map(|side| side.unwrap_or(0) as i64);
    let around =
        |(x, y): (i64, i64)| (-1..=1).flat_map(move |dy| (-1..=1).map(move |dx| (x + dx, y + dy)));
    let mut candidates: Vec<_> = if topology.edges().is_some() {
        let turns =
            |size: i64| if size == 0 { 0..=0 } else { -(reach / size + 1)..=reach / size + 1 };
        turns(height)
            .flat_map(|down| {
                turns(width).map(move |across| (x + across * width, y + down * height))
            })
            .collect()
    } else {
        // Being neighbours is mutual, so a ghost lies beside one of the cell's own neighbours.
        let corners =
            [left - 1, left + width].into_iter().flat_map(|x| [(x, top - 1), (x, top + height)]);
        around((x, y))
            .filter_map(|(x, y)| topology.source(x, y))
            .flat_map(around)
            .chain(corners)
            .collect()
    };
    let near = |value: i64, corner: i64, size: i64| {
        size == 0 || (corner - reach..corner + size + reach).contains(&value)
    };
    candidates.retain(|&ghost| {
        ghost != (x, y)
            && near(ghost.0, left, width)
            && near(ghost.1, top, height)
            && topology.source(ghost.0, ghost.1) == Some((x, y))
    });
    candidates
}

/// Steps one generation of a pattern with these bounds on tiles.
pub(super) fn step_at_edge(
    engine: &mut dyn Engine,
    topology: &Topology,
    bounds: &Rect,
    reach: usize,
    control: &mut Control,
) -> Result<()> {
    // The margin keeps the strips of an infinite side beyond every cell that this step can touch.
    let grid = topology.fit(&bounds.grown(&(4 * reach).into()));
    // Along an infinite side, positions count from the pattern, which may be beyond 64 bits.
    let origin = |side: Option<u64>, start: &Int| side.map_or(start.clone(), |_| Int::ZERO);
    let (left, top) = (origin(topology.width(), bounds.x()), origin(topology.height(), bounds.y()));
    let mut ghosts = BlockBuilder::new(left.clone(), top.clone(), &Budget::default());
    let mut work = EDGE_WORK;
    if topology.edges() != Some(Edges::Dead) {
        for strip in strips(&grid, reach).iter().filter_map(|strip| strip.intersection(bounds)) {
            engine.copy(Some(&strip))?.for_each_block(&left, &top, |x, y, planes| {
                for bit in block::set_bits(block::live(planes)) {
                    let cell = (x + i64::from(bit % 8), y + i64::from(bit / 8));
                    for (x, y) in ghost_positions(topology, cell, reach as i64) {
                        ghosts.set_cell(x, y, block::state_at(planes, bit))?;
                        work += WORK_PER_GHOST;
                    }
                }
                Ok(())
            })?;
        }
    }
    let ghosts = ghosts.finish()?;
    let touched =
        ghosts.bounds().map_or(bounds.clone(), |ghosts| ghosts.union(bounds)).grown(&reach.into());
    let outside = strips(&grid.grown(&(2 * reach).into()), 2 * reach)
        .map(|strip| strip.intersection(&touched));
    let fill_outside = |engine: &mut dyn Engine, pattern: &Pattern| {
        outside.iter().flatten().try_for_each(|strip| engine.paste(strip, pattern))
    };
    // This is needed even with no ghosts: after a paste, tiles can clear cells without failing.
    let pasted = fill_outside(engine, &ghosts);
    // Clearing the ghosts discards an unfinished step, so a run that paused here might never end.
    let stepped = control.without_pause(engine.generation(), 0, |control| {
        pasted.and_then(|()| engine.advance_to(&(engine.generation() + 1), control))?;
        control.spend(work, Int::default)
    });
    fill_outside(engine, &Pattern::default())?;
    stepped
}
