//! Finding the shifts of a growing pattern's parts, from two late samples.
//!
//! The plane is cut into large squares. A shift *explains* a square if the later sample there is
//! the earlier one, moved. A part's shift explains the part, and the trails and fields that touch
//! it. So the first square in row order that no known shift explains holds a new part, and that
//! part's distance from the origin, over the number of periods, is its shift.

use crate::ash::cells::{Motion, Point, sum};
use crate::budget::Budget;
use crate::pattern::Operation;
use crate::{Control, Int, Pattern, Rect, Result};

const MAX_PARTS: usize = 64;
/// Roughly the nanoseconds that moving and comparing a byte of a quadtree takes.
const WORK_PER_BYTE: u64 = 20;
/// Parts lie at simple fractions of the time, and so would often be on the edges of squares. The
/// samples are moved by these shares of a square.
const OFFSET_SHARES: [f64; 2] = [0.27, 0.41];
/// How many squares a part may be from where its shift alone would put it.
const TOLERANCE_SQUARES: f64 = 4.0;

/// Two states that are one period apart.
pub(super) struct SamplePair<'a> {
    pub(super) before: Pattern,
    /// Moved by `offset`.
    pub(super) after: Pattern,
    offset: Point,
    pub(super) period: u64,
    /// The time of the later sample, in periods.
    pub(super) periods: f64,
    square_level: u32,
    /// The squares that hold a cell of the later sample.
    pub(super) occupied: Pattern,
    pub(super) budget: &'a Budget,
}

pub(super) struct Part {
    pub(super) shift: Point,
    /// The squares that its shift does not explain, as one cell each.
    pub(super) unexplained: Pattern,
}

pub(super) enum PartSearch {
    Found(Vec<Part>),
    /// A part takes this many periods to move by whole cells.
    Fractional {
        denominator: u64,
    },
    /// A part moves by whole cells, but does not repeat.
    LongerPeriod {
        speed_denominator: u64,
    },
    Unclear,
}

impl<'a> SamplePair<'a> {
    pub(super) fn new(
        before: Pattern,
        after: &Pattern,
        period: u64,
        periods: f64,
        square_level: u32,
        budget: &'a Budget,
    ) -> Result<Self> {
        let offset = OFFSET_SHARES.map(|share| (share * (1_u64 << square_level) as f64) as i64);
        let after = after.moved(&offset[0].into(), &offset[1].into(), budget)?;
        let occupied = after.coarsened(square_level, budget)?;
        Ok(Self { before, after, offset, period, periods, square_level, occupied, budget })
    }

    /// The side of a square.
    pub(super) fn square_cells(&self) -> f64 {
        (1_u64 << self.square_level) as f64
    }

    /// One cell for each square that holds any of `cells`.
    pub(super) fn squares_of(&self, cells: &Pattern) -> Result<Pattern> {
        cells.coarsened(self.square_level, self.budget)
    }

    pub(super) fn find_parts(&self, control: &mut Control) -> Result<PartSearch> {
        let (mut parts, mut rest) = (Vec::<Part>::new(), self.occupied.clone());
        let cells_per_period = self.square_cells() / self.periods;
        let tolerance = TOLERANCE_SQUARES * cells_per_period;
        while let Some(bounds) = rest.bounds() {
            let top_row = Rect::new(bounds.x(), bounds.y(), bounds.width(), 1);
            let first = rest.inside(&top_row, self.budget)?.bounds().expect("it has a cell");
            let estimate = [first.x(), first.y()].map(|at| at.to_f64() * cells_per_period);
            let is_whole = |&times: &u64| {
                let scaled = estimate.map(|cells| cells * times as f64);
                scaled.iter().all(|cells| (cells - cells.round()).abs() <= tolerance * times as f64)
            };
            if std::env::var_os("DBG").is_some() {
                eprint!("DBG[{:.3} {:.3}] ", estimate[0], estimate[1]);
            }
            match (1..=(2.0 / tolerance.sqrt()) as u64).find(is_whole) {
                Some(1) if parts.len() < MAX_PARTS => {}
                Some(denominator @ 2..) => return Ok(PartSearch::Fractional { denominator }),
                _ => return Ok(PartSearch::Unclear),
            }
            let shift = estimate.map(|cells| cells.round() as i64);
            if parts.iter().any(|part| part.shift == shift) {
                let motion = Motion { period: self.period, shift };
                return Ok(PartSearch::LongerPeriod { speed_denominator: motion.velocity().1 });
            }
            let [dx, dy] = sum(shift, self.offset).map(Int::from);
            let moved = self.before.moved(&dx, &dy, self.budget)?;
            let mismatch = moved.combine(&self.after, Operation::Mismatch, self.budget)?;
            let unexplained = self.squares_of(&mismatch)?;
            rest = rest.combine(&unexplained, Operation::Intersection, self.budget)?;
            parts.push(Part { shift, unexplained });
            let bytes = moved.size_bytes() + mismatch.size_bytes();
            control.spend(bytes as u64 * WORK_PER_BYTE, || Int::ZERO)?;
        }
        Ok(PartSearch::Found(parts))
    }
}
