//! Replacing the parts that are found.

use super::far_cells::FarCells;
use super::finder::{Finder, corner_of};
use super::{BYTES_PER_VARIANT_CELL, Variant};
use crate::ash::cells::{moved, negated, sum};
use crate::ash::orientation::turned;
use crate::ash::stepper::ListStepper;
use crate::pattern::Operation;
use crate::{Control, Document, Options, Result};
use hashbrown::HashMap;

/// Replaces each place that [`find`](super::find) lists for `part` by `new`.
///
/// Each copy of `new` is advanced and turned as the part is there, and stands to it as it does in
/// their own coordinates. An empty `new` removes the part. In a History or Super pattern, `new`
/// keeps any marks that it has.
///
/// # Errors
/// As [`find`](super::find).
pub fn replace(
    part: &Document,
    new: &Document,
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Document> {
    let budget = &options.cancelled_by(control.cancel_check()).budget();
    let mut finder = Finder::new(document, options, budget)?;
    let plain = new.live_cells(budget)?;
    let keeps_marks = document.rule().history_rule().is_some() && plain.pattern() != new.pattern();
    let (cells, rule) = match keeps_marks {
        true => (new.pattern(), document.rule().clone()),
        false => (plain.pattern(), finder.document.rule().clone()),
    };
    let mut phases =
        vec![finder.listed(cells, &rule, &corner_of(part.pattern()), "the replacement")?];
    let matches = finder.find(part, control)?;
    let Finder { lease, grid, .. } = &mut finder;
    let (stepper, starts_odd) = (ListStepper::new(&rule, options.simd()), part.is_at_odd_phase());

    let (mut removed, mut added) = (FarCells::new(budget), FarCells::new(budget));
    let mut turned_phases = HashMap::new();
    for found in &matches {
        let Variant { orientation, phase, corner, .. } = *found.variant;
        while phases.len() as u64 <= phase {
            let next =
                stepper.step(&phases[phases.len() - 1], (phases.len() % 2 == 0) != starts_odd);
            lease.grow(next.len() * BYTES_PER_VARIANT_CELL)?;
            stepper.report(0, control)?;
            phases.push(next);
        }
        let cells = turned_phases
            .entry((orientation, phase))
            .or_insert_with(|| turned(&phases[phase as usize], orientation));
        let placed = moved(cells, sum(found.corner, negated(corner)));
        let inside = |cell| grid.as_ref().map_or(cell, |grid| grid.source(cell));
        removed.add(&found.origin, found.cells().map(inside))?;
        added.add(&found.origin, placed.map(inside))?;
        stepper.report((cells.len() + found.variant.cells.len()) as u64 * 10, control)?;
    }
    let kept = document.pattern().combine(&removed.finish()?, Operation::Difference, budget)?;
    document.with_cells(added.finish()?.combine(&kept, Operation::Union, budget)?)
}
