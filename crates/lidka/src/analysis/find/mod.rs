//! Finding a part within a pattern, in any orientation and phase, and replacing it.

mod far_cells;
mod finder;
mod replace;

pub use replace::replace;

use super::table::write_table;
use crate::ash::cells::{LiveCell, Point, moved};
use crate::ash::orientation::Orientation;
use crate::json::{Field, json_records};
use crate::{Control, Document, Int, Options, Result};
use finder::Finder;
use std::fmt;
use std::sync::Arc;

/// A listed cell, its dead neighbours, and its share of the windows that hold them.
const BYTES_PER_VARIANT_CELL: usize = 2 * size_of::<LiveCell>();

/// One place where [`find`] found the part.
#[derive(Clone, Debug)]
pub struct Match {
    origin: Arc<[Int; 2]>,
    /// The corner of its bounds, from the origin.
    corner: Point,
    variant: Arc<Variant>,
}

/// The part in one orientation and phase.
#[derive(Debug)]
struct Variant {
    /// With the corner of their bounds at (0, 0).
    cells: Vec<LiveCell>,
    /// Where that corner is when the part is turned about its own (0, 0).
    corner: Point,
    orientation: Orientation,
    name: &'static str,
    phase: u64,
}

impl Match {
    /// The leftmost column of its cells.
    pub fn x(&self) -> Int {
        &self.origin[0] + self.corner[0]
    }

    /// The top row of its cells.
    pub fn y(&self) -> Int {
        &self.origin[1] + self.corner[1]
    }

    /// How the part is turned there: `identity`, `rotate-90`, `rotate-180` or `rotate-270`, which
    /// are clockwise, or `flip-x`, `flip-y`, `transpose` or `anti-transpose`. Hexagons also have
    /// `rotate-60` and so on, and `mirror-0` and so on for the angle of an axis.
    pub fn orientation(&self) -> &'static str {
        self.variant.name
    }

    /// How many generations the part has been advanced.
    pub fn phase(&self) -> u64 {
        self.variant.phase
    }

    fn cells(&self) -> impl Iterator<Item = LiveCell> {
        moved(&self.variant.cells, self.corner)
    }
}

/// What [`find`] found, in reading order. It prints as a table.
#[derive(Clone, Debug)]
pub struct Matches(Vec<Match>);

impl std::ops::Deref for Matches {
    type Target = [Match];

    fn deref(&self) -> &[Match] {
        &self.0
    }
}

impl Matches {
    /// One JSON object on one line.
    pub fn to_json(&self) -> String {
        json_records("matches", self.iter(), |found| {
            [
                ("x", Field::Integer(found.x())),
                ("y", Field::Integer(found.y())),
                ("orientation", Field::Text(Some(found.orientation()))),
                ("phase", Field::Small(Some(found.phase() as i64))),
            ]
        })
    }
}

impl fmt::Display for Matches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("No matches.");
        }
        let row = |found: &Match| {
            let [x, y, phase] =
                [found.x(), found.y(), found.phase().into()].map(|it| it.to_string());
            [x, y, phase, found.orientation().to_owned()]
        };
        write_table(f, ["x", "y", "phase", "orientation"], 3, self.iter().map(row))
    }
}

/// Lists each place where `part` stands in a pattern with dead cells all around it.
///
/// The part may be in any orientation that the pattern's rule cannot tell apart and, if it repeats
/// under that rule within 1,024 generations, in any phase. Of several names for one place, a
/// rotation comes before a reflection, and then the lowest phase. History and Super patterns are
/// compared by their live cells.
///
/// ```
/// use lidka::{Control, Options, analysis::find};
///
/// let (block, gun) = ("block".parse()?, "gosper-gun".parse()?);
/// let found = find(&block, &gun, &Options::new(), &mut Control::new())?;
/// assert_eq!((found.len(), found[0].x(), found[0].y()), (2, 34.into(), 2.into()));
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If the part is empty, is too large or has a state that the rule lacks, the matches do not fit in
/// memory, or `control` stops the call.
pub fn find(
    part: &Document,
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Matches> {
    let budget = &options.cancelled_by(control.cancel_check()).budget();
    Finder::new(document, options, budget)?.find(part, control).map(Matches)
}
