//! The changes to a whole document that the command and Python offer, within a memory limit.

use crate::ash::orientation::orientations;
use crate::pattern::Operation;
use crate::{Document, Int, Options, Pattern, Rect, Result, Transform};

/// One change to a document's cells.
pub enum Edit {
    /// Keeps the cells in a rectangle.
    Crop(Rect),
    /// Moves them right and down.
    Move(Int, Int),
    /// Turns them about (0, 0), or a bounded grid as a whole about its middle.
    Turn(Transform),
    /// Turns them so that the corner of their bounds stays.
    TurnInPlace(Transform),
    /// Adds cells, which replace any in their places.
    Add(Pattern),
}

/// The changed document. Cells that leave its grid are dropped, with a warning.
///
/// # Errors
/// If memory runs out, or a new cell has a state that the rule lacks.
pub fn edit(document: &Document, change: &Edit, options: &Options) -> Result<Document> {
    let (cells, budget) = (document.pattern(), &options.budget());
    document.with_cells(match change {
        Edit::Crop(region) => cells.inside(region, budget)?,
        Edit::Move(dx, dy) => cells.moved(dx, dy, budget)?,
        Edit::TurnInPlace(transform) => cells.transformed_in_place(*transform, budget)?,
        Edit::Add(other) => other.combine(cells, Operation::Union, budget)?,
        Edit::Turn(transform) => {
            let (_, flips_x, flips_y) = transform.steps();
            let (topology, _) = document.topology().turned(transform.steps());
            // A side of even length has one cell more before 0 than after it, and a board has none.
            let shift = |flips: bool, side: Option<u64>| match side.filter(|_| flips) {
                Some(side) if topology.is_board() => Int::from(side) - 1,
                Some(side) => Int::from(side % 2) - 1,
                None => Int::ZERO,
            };
            let (dx, dy) = (shift(flips_x, topology.width()), shift(flips_y, topology.height()));
            let turned = cells.transformed(*transform, budget)?.moved(&dx, &dy, budget)?;
            return Document { topology, ..document.clone() }.with_cells(turned)?.checked();
        }
    })
}

/// Whether patterns evolve alike after `transform`, as far as can be told from the rule and grid.
pub fn keeps_rule(transform: Transform, document: &Document) -> bool {
    let (rule, (_, keeps_grid)) = (document.rule(), document.topology().turned(transform.steps()));
    let (swaps, flips_x, flips_y) = transform.steps();
    let [x, y] = [flips_x, flips_y].map(|flips| if flips { -1 } else { 1 });
    let is_skewed = rule.is_hexagonal() && x != y;
    keeps_grid
        && !is_skewed
        && orientations(rule).contains(&if swaps { [0, x, y, 0] } else { [x, 0, 0, y] })
}
